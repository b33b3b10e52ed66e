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
fn a_prompt_on_a_line_of_its_own_needs_no_known_word() {
    if !has(&["python3"]) {
        return;
    }
    let folder = Folder::new();
    folder.case("1", "3\n4\n", "3 is odd\n4 is even\n").case("2", "1\n0\n", "0 is even\n");
    let asks =
        |says: &str| format!("for i in 1, 2:\n print('Getal', i)\n n = int(input())\n {says}");
    let says = "print(n, 'is odd' if n % 2 else 'is even')";
    folder.grade("a.py", &asks(&format!("if n != 1: {says}")), "--ignore-prompts").gets("AC");
    // "1 is odd" stands before a read, but the other answer shows that it is a result.
    assert_eq!(
        folder.grade("b.py", &asks(says), "--ignore-prompts").cases("verdict"),
        ["AC", "WA"]
    );
}

#[test]
fn one_case_can_show_that_a_line_before_a_read_is_a_result_on_all() {
    if has(&["python3"]) {
        let folder = Folder::new();
        folder.case("1", "4\n0\n", "4 is even\n").case("2", "3\n0\n", "").case("3", "5\n0\n", "");
        let source =
            "print('Go')\nwhile n := int(input()): print(n, 'is odd' if n % 2 else 'is even')";
        let run = folder.grade("a.py", source, "--ignore-prompts");
        assert_eq!(run.cases("verdict"), ["AC", "WA", "WA"]);
    }
}

#[test]
fn words_that_may_be_prompts_give_no_mark_where_reads_are_not_seen() {
    let folder = tens();
    for (source, verdict) in [
        ("printf 'Getal 1: '; read a; printf 'Getal 2: '; read b; echo $((a + b))", "JE"),
        ("echo Geef twee getallen; echo 10", "JE"),
        ("printf 'Getal: '; echo 11", "WA"),
        ("echo 10; echo Klaar", "WA"),
        ("echo 9; echo 10", "WA"),
    ] {
        folder.grade("a.sh", source, "--ignore-prompts").gets(verdict);
    }
    if has(&["python3"]) {
        folder.grade("a.py", "print('Som: 10')", "--ignore-prompts").gets("WA");
    }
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
    folder.grade("c.sh", "echo impossible.", "--checker numbers").gets("AC");
    folder.grade("c.sh", "echo impossible.", "").gets("WA").says("only the punctuation differs");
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

#[test]
fn the_class_summary_names_no_setting_that_could_pass_another_meaning() {
    let folder = Folder::new();
    folder.case("p/1", "", "9 is odd\n");
    folder.put("class/ann.sh", "echo 9 is odd.").put("class/bob.sh", "echo So 9 is odd");
    folder.judge("grade class p").says("try --checker numbers");
    let run = folder.put("class/cy.sh", "echo 9 is even").judge("grade class p");
    run.says("1 student whose words may mean").never_says("--checker numbers");
}

#[test]
fn words_that_vary_count_even_if_one_case_is_run_or_one_is_added_later() {
    let folder = Folder::new();
    folder.case("p/1", "9\n", "9 is odd\n").put("class/bob.sh", "read n; echo Odd: $n");
    folder.put("class/ann.sh", "read n; echo $n is even");
    folder.json("grade class p").gets("WA WA").never_says("--checker numbers");
    folder.json("grade class p --checker numbers").gets("AC AC");
    folder.case("p/2", "8\n", "8 is even\n");
    folder.json("grade class p --checker numbers --case 1").gets("WA AC");
}

#[test]
fn one_reading_holds_for_all_the_cases() {
    if !has(&["python3"]) {
        return;
    }
    let folder = Folder::new();
    folder.case("1", "7\n", "PRIME\n").case("2", "8\n", "NOT PRIME\n").case("3", "5\n", "PRIME\n");
    for source in ["input('NOT '); print('PRIME')", "print('NOT'); input(); print('PRIME')"] {
        let run = folder.grade("a.py", source, "--ignore-prompts");
        assert_eq!(run.cases("verdict"), ["AC", "WA", "AC"], "{source}");
    }
}

#[test]
fn an_answer_that_was_captured_with_its_prompts_takes_any_others() {
    if !has(&["python3"]) {
        return;
    }
    for typed in [["", ""], ["Al\n", "Bo\n"]] {
        let folder = Folder::new();
        folder.case("1", "Al\n", format!("What is your name? {}Greeting: Hi Al\n", typed[0]));
        folder.case("2", "Bo\n", format!("What is your name? {}Greeting: Hi Bo\n", typed[1]));
        for (name, source, verdict) in [
            ("a.py", "print('Greeting: Hi', input('Name>'))", "AC"),
            ("b.py", "print('Greeting: Hi', input())", "AC"),
            ("c.sh", "read n; echo Enter a name: Greeting: Hi $n", "AC"),
            ("d.py", "input('What is your name? '); print('Greeting: Hi Al')", "WA"),
        ] {
            folder.grade(name, source, "--ignore-prompts").gets(verdict);
        }
    }
}

#[test]
fn trimmed_forgives_only_the_ends() {
    let folder = Folder::new();
    folder.case("1", "", " *\r\n***\r\n");
    let padded = r"printf ' * \n***\t\n\n'";
    folder.grade("a.sh", padded, "--checker trimmed").gets("AC");
    folder.grade("b.sh", r"printf '*\n***\n'", "--checker trimmed").gets("PE");
    folder.grade("a.sh", padded, "--checker exact").gets("PE").says("--checker trimmed would");
}

#[test]
fn the_way_an_answer_was_saved_fails_nobody() {
    let folder = Folder::new();
    for answer in [&b"\xef\xbb\xbf7\n"[..], b"\xff\xfe7\0\n\0"] {
        folder.case("1", "", answer);
        let bytes = String::from_iter(answer.iter().map(|byte| format!("\\{byte:03o}")));
        folder.grade("a.sh", &format!("printf '{bytes}'"), "--checker exact").gets("AC");
        folder.grade("b.sh", "echo 7", "").gets("AC");
    }
    folder.case("1", "", b"caf\xe9\n");
    folder.grade("c.sh", "echo café", "").gets("JE").says("save it as UTF-8");
    folder.grade("d.sh", "echo tea", "").gets("WA");
}

#[test]
fn programs_that_work_at_home_are_told_why_they_fail() {
    if !has(&["gcc", "g++", "javac", "java"]) {
        return;
    }
    let folder = tens();
    let c = "#include <stdio.h>\nvoid main() { printf(\"%d\\n\", 10); }";
    folder.grade("a.c", c, "").gets("RE").says("the output was right").says("write `int main`");
    let java = "class A { static int ask() { return new java.util.Scanner(System.in).nextInt(); }
        public static void main(String[] words) { System.out.println(ask() + ask()); } }";
    folder.grade("A.java", java, "--time 10s").gets("RE").says("make one and use it");
    let cpp =
        "#include <istream>\nvoid f(std::istream &in, char *s) { in >> s + 1; }\nint main() {}";
    folder.grade("a.cpp", cpp, "").gets("CE").says("builds as C++17");
}
