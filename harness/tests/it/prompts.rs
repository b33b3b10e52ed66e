//! `ignore_prompts`, the `numbers` checker, and the hints that name a setting.

use crate::support::{Folder, has};

const FAIR: &str = "--ignore-prompts --checker numbers --time 10s";

fn tens() -> Folder {
    let folder = Folder::new();
    folder.case("1", "4\n6\n", "10\n");
    folder
}

#[test]
fn a_beginners_python_passes_and_candidates_do_not() {
    if !has(&["python3"]) {
        return;
    }
    let folder = tens();
    let asks = "print('Adder 2.0')\na = int(input('Enter a number from 1 to 9:'))\nprint('And 1 more?')\nb = int(input())\n";
    let source = format!("{asks}print(f'The sum is {{a + b}}.')\ninput('Press Enter to exit')\n");
    folder.grade("a.py", &source, FAIR).gets("AC");
    folder
        .grade("plain.py", "print(10); input(); input(); input('Press Enter')", "")
        .gets("RE")
        .says("--ignore-prompts");
    folder.grade("b.py", &format!("{asks}print(9, 10, 11)"), FAIR).gets("WA");
    folder.grade("c.py", "input(); print(10); input(); print(11)", FAIR).gets("WA");
    folder.grade("d.py", "input('10'); input('11')", FAIR).gets("WA");
    folder.grade("e.py", "print(10); input(); 1 / 0", FAIR).gets("RE").never_says("judgedriver");
}

#[test]
fn answers_between_prompts_are_kept_and_a_recorded_answer_has_none() {
    if !has(&["python3"]) {
        return;
    }
    let folder = tens();
    folder.put("a.py", "for _ in 'ab': print(2 * int(input('n ')))").put("new.txt", "1\n2\n");
    folder.judge("add . 1 --force --input new.txt -s a.py --ignore-prompts").exits(0);
    assert_eq!(folder.read("1.ans"), "2\n4\n");
    folder.json("run -s a.py --ignore-prompts --checker exact").gets("AC");
    folder.put("1.ans", "Enter n: 2\nEnter n: 4\n").json("run -s a.py --ignore-prompts").gets("AC");
}

#[test]
fn prompts_are_found_in_c_and_cpp() {
    if !has(&["gcc", "g++"]) {
        return;
    }
    let folder = Folder::new();
    folder.case("1", "4 6\n", "10\n");
    let c = r#"#include <stdio.h>
        int main() { int a, b; puts("Enter a number from 1 to 9"); scanf("%d", &a); fflush(stdin);
            printf("Numero 2 "); scanf("%d", &b); printf("The sum is %d.\nPress Enter", a + b); getchar(); getchar(); }"#;
    folder.grade("a.c", c, FAIR).gets("AC");
    let cpp = r#"#include <iostream>
        int main() { int a, b; std::cout << "Number 1: "; std::cin >> a;
            std::cout << "Number 2: "; std::cin >> b; std::cout << a + b; }"#;
    folder.grade("a.cpp", cpp, FAIR).gets("AC");
    folder
        .grade(
            "b.cpp",
            &cpp.replace("int a, b;", "int a, b; std::ios::sync_with_stdio(false);"),
            FAIR,
        )
        .gets("AC");
}

#[test]
fn prompts_are_found_in_java() {
    if !has(&["javac", "java"]) {
        return;
    }
    let source = r#"class Sum { public static void main(String[] args) {
        java.util.Scanner in = new java.util.Scanner(System.in); int sum = 0;
        for (int i = 1; i <= 2; i++) { System.out.print("Number " + i + ": "); sum += in.nextInt(); }
        System.out.println("The sum is " + sum + ".\nPress Enter to exit"); in.nextLine(); in.nextLine(); } }"#;
    tens().grade("Sum.java", source, FAIR).gets("AC");
}

#[test]
fn an_answer_with_no_number_is_compared_as_words() {
    let folder = Folder::new();
    folder.case("1", "", "impossible\n");
    folder.grade("a.sh", "echo impossible", "--checker numbers").gets("AC");
    folder.grade("b.sh", "true", "--checker numbers").gets("WA");
}

#[test]
fn a_failure_shows_its_own_test_and_the_flag_that_would_accept_it() {
    let folder = Folder::new();
    folder.case("1", "6\n1 1\n2 2\n3 3\n4 4\n5 5\n6 7\n", "Y\nY\nY\nY\nY\nN\n");
    let run = folder.grade("a.sh", "printf 'Y\\nY\\nY\\nY\\nY\\nn\\n'", "");
    assert_eq!(run.result()["cases"][0]["detail"]["input"], "(test 6 of 6, from line 7)\n6 7");
    run.says("only the letter case differs; --ignore-case would accept it");
}

#[test]
fn the_class_summary_names_the_setting_when_many_need_it() {
    let folder = Folder::new();
    folder.case("sum/1", "", "10\n").put("class/ann/sum.sh", "echo The sum is 10.");
    folder.put("class/bob/sum.sh", "echo 11");
    folder.judge("grade class sum").never_says("form of their output");
    folder.put("class/cy/sum.sh", "echo Enter 2 numbers: 10");
    folder
        .judge("grade class sum")
        .says("sum: 2 of 3 students")
        .says("--checker numbers --ignore-prompts");
}
