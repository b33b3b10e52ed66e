//! `judge strengthen`.

use crate::support::*;

/// Accepts 1 to 40 numbers from -50 to 70.
const VALIDATOR: &str = r#"read n; read -a all; read rest && exit 1
((1 <= n && n <= 40 && n == ${#all[@]})) || exit 1
for x in ${all[@]}; do ((${#x} < 4 && -50 <= x && x <= 70)) || exit 1; done"#;

/// Prints the greatest number, starting from `start`.
fn greatest_sh(start: i32) -> String {
    format!(
        "read n; read -a all; b={start}; for x in ${{all[@]}}; do ((b = x > b ? x : b)); done; echo $b"
    )
}

/// Its cases have only positive numbers, and the greatest is never the last.
fn problem(at: &str) -> Folder {
    let folder = Folder::new();
    folder.case(&format!("{at}few/1"), "3\n4 9 2\n", "9\n").case(
        &format!("{at}many/1"),
        "5\n8 1 3 3 6\n",
        "8\n",
    );
    folder.put(&format!("{at}tools/validator.sh"), VALIDATOR);
    folder
}

#[test]
fn a_named_program_is_caught_with_no_generator_and_nothing_is_written_unasked() {
    let folder = problem("");
    folder.put("submissions/accepted/a.sh", greatest_sh(-99)).put("zero.sh", greatest_sh(0));
    let run = folder.judge("strengthen zero.sh --for 10m");
    run.exits(1).says("zero.sh passes every case, but gets WA").says("`1\\n-1`: fails 1 suspect");
    run.says("line 1, token 1: the greatest, 40").says("line 2, token 1: the least, -50");
    assert_eq!(std::fs::read_dir(folder.root()).unwrap().count(), 5);

    let saved = folder.judge("strengthen zero.sh --for 10m --save new -j 3");
    assert_eq!(saved.exits(1).stdout.lines().count(), run.stdout.lines().count());
    assert_eq!([folder.read("new/1.in"), folder.read("new/1.ans")], ["1\n-1\n", "-1\n"]);
    folder.judge("verify").exits(0).says("0 warnings");
    folder.judge("strengthen --save ../out").exits(2);
    folder.put("broken.sh", "if").judge("strengthen broken.sh").exits(2).says("syntax error");
}

#[test]
fn with_no_suspects_the_new_cases_fail_programs_that_it_never_saw() {
    let folder = Folder::new();
    folder.case("1", "bcd\n", "0\n").case("2", "one  and 3!\n", "3\n").case("3", "a u\n", "2\n");
    let count = |set: &str| format!("IFS= read -r s; s=${{s//[^{set}]/}}; echo ${{#s}}");
    folder.put("submissions/accepted/a.sh", count("aeiou"));
    folder.put("tools/validator.sh", "IFS= read -r s; read && exit 1; ((0 < ${#s} && ${#s} < 41))");
    folder
        .put("y.sh", count("aeiouy"))
        .put("upper.sh", count("aeiouE"))
        .put("at.sh", count("aeiou@"));
    let wrong = "run -s y.sh -s upper.sh -s at.sh";
    folder.json(wrong).gets("AC AC AC");
    folder.judge("strengthen --for 10m --save new").exits(0).says("the greatest, 40");
    folder.json(wrong).gets("WA WA WA");
}

#[test]
fn accepted_solutions_that_disagree_are_the_finding() {
    let folder = problem("");
    folder
        .put("submissions/accepted/a.sh", greatest_sh(-99))
        .put("submissions/accepted/b.sh", greatest_sh(0));
    folder
        .judge("strengthen --for 10m --save new")
        .exits(1)
        .says("the accepted solutions disagree");
    folder.judge("verify").exits(0);
}

#[test]
fn a_case_goes_only_into_the_subtasks_whose_limits_it_meets() {
    let folder = problem("cases/p/");
    let subtask = |name| format!("[[problem.p.subtask]]\nname = '{name}'\npoints = 50\n");
    folder.put("judge.toml", subtask("few") + &subtask("many"));
    folder.put("cases/p/submissions/accepted/a.sh", greatest_sh(-99));
    folder.put("short.sh", greatest_sh(-99).replace("all[@]", "all[@]:0:30"));
    folder.judge("strengthen p short.sh --for 10m --save new").exits(1);
    let result = folder.json("run p -s short.sh").gets("WA").result();
    assert_eq!(column(&result["subtasks"], "verdict"), ["AC", "WA"]);
    folder.judge("verify").exits(0).says("0 warnings");
}

/// `mutant` passes the problem's cases and is wrong, and `survivor` is right.
fn finds_mutants(file: &str, source: &str, mutant: &str, survivor: &str) {
    let folder = problem("");
    folder.put(&format!("submissions/accepted/{file}"), source);
    let run = folder.judge("strengthen --for 20m");
    let (wrong, right) =
        run.exits(1).stdout.split_once("these survive").unwrap_or_else(|| panic!("{run}"));
    assert!(wrong.contains(mutant) && right.contains(survivor), "{run}");
}

#[test]
fn mutants_of_c_are_found() {
    let source = r#"#include <stdio.h>
        int all[80];
        int main(void) {
            int n, best = -99;
            scanf("%d", &n);
            for (int i = 0; i < n; i++) {
                scanf("%d", all + i);
                if (all[i] > best) best = all[i];
            }
            printf("%d\n", best);
        }"#;
    if has(&["gcc"]) {
        finds_mutants("a.c", source, "best = -49;  (WA", "if (all[i] >= best)");
    }
}

#[test]
fn a_mutant_that_leaves_a_variable_unset_is_judged_as_it_would_be_alone() {
    if !has(&["gcc"]) {
        return;
    }
    let source = r#"#include <stdio.h>
        int main(void) {
            int n, extra;
            extra = 7777;
            scanf("%d", &n);
            printf("%d\n", n + extra);
            fflush(stdout);
        }"#;
    let folder = Folder::new();
    folder.case("1", "1\n", "7778\n").put("submissions/accepted/a.c", source);
    let run = folder.judge("strengthen --for 20m");
    run.exits(0).says("fflush(stdout);  →  ;");
    assert!(!run.stdout.contains("extra = 7777;  →  ;"), "{run}");
}

#[test]
fn an_empty_input_can_be_changed() {
    let folder = Folder::new();
    folder.case("1", "", "0\n").case("2", "4\n9\n2\n", "3\n").case("3", "5\n7\n", "2\n");
    folder.put("submissions/accepted/a.sh", "wc -w").judge("strengthen --for 10m").exits(0);
}

#[test]
fn the_validator_can_be_named() {
    let folder = Folder::new();
    folder.case("p/1", "3\n4 9 2\n", "9\n").case("p/2", "5\n8 1 3 3 6\n", "8\n");
    folder.put("p/submissions/accepted/a.sh", greatest_sh(-99)).put("legal.sh", VALIDATOR);
    folder.put("zero.sh", greatest_sh(0));
    let run = folder.judge("strengthen p zero.sh --validator legal.sh --for 10m");
    run.exits(1).says("zero.sh passes every case, but gets WA").says("the least, -50");
}

#[test]
fn mutants_of_rust_are_found() {
    let source = r#"fn main() {
            let text = std::io::read_to_string(std::io::stdin()).unwrap();
            let mut best = i32::MIN;
            for x in text.split_whitespace().skip(1).map(|x| x.parse().unwrap()) {
                if x > best { best = x; }
            }
            println!("{best}");
        }"#;
    finds_mutants("a.rs", source, "let mut best = 0;  (WA", "if x >= best");
}

#[test]
fn a_slow_submission_that_passes_gets_an_input_that_it_fails() {
    let folder = problem("");
    let spins = format!("{}; while ((n > 30)); do :; done", greatest_sh(-99));
    folder
        .put("submissions/accepted/a.sh", greatest_sh(-99))
        .put("submissions/time_limit_exceeded/s.sh", spins);
    folder
        .judge("strengthen --for 10m --time 200ms --save new")
        .exits(1)
        .says("slows submissions/time_limit_exceeded/s.sh");
    folder.json("run -s submissions/time_limit_exceeded/s.sh --time 200ms --fail-fast").gets("TLE");
}
