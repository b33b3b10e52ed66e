//! The built-in checkers, and checker programs in each protocol.

use crate::support::*;

fn verdict(answer: &str, output: impl AsRef<[u8]>, flags: &str) -> String {
    let folder = Folder::new();
    folder
        .case("1", output, answer)
        .json(&format!("run --cmd cat --raw-input {flags}"))
        .cases("verdict")
        .remove(0)
}

#[test]
fn built_in_checkers() {
    for (answer, output, flags, expected) in [
        ("1 2\r\n", "1 2\n", "", "AC"),
        ("1 2\n", "1 2\r\n", "--checker lines", "AC"),
        ("1 2\n", "1 2\r\n", "--checker exact", "PE"),
        ("1 2\n", "1\n2\n", "", "AC"),
        ("1 2\n", "1\n2\n", "--checker lines", "PE"),
        ("1 2\n", "12\n", "", "WA"),
        ("YES\n", "yes\n", "", "WA"),
        ("YES\n", "yes\n", "--ignore-case", "AC"),
        ("1.5\n", "1.5000001\n", "--checker float", "AC"),
        ("1.5\n", "1.51\n", "--tolerance 1e-3", "WA"),
        ("1.5\n", "nan\n", "--checker float", "WA"),
        ("a\nb\nb\n", "b\na\nb\n", "--checker unordered", "AC"),
        ("a\nb\nb\n", "b\na\na\n", "--checker unordered", "WA"),
    ] {
        assert_eq!(verdict(answer, output, flags), expected, "{answer:?} {output:?} {flags}");
    }
    Folder::with_case().judge("run --cmd cat --tolerance 1e6").exits(2).says("1e-6");
}

#[test]
fn a_late_difference_is_placed_and_shown_briefly() {
    let (folder, lines) = (Folder::new(), "7 7\n".repeat(999_999));
    let run = folder.case("1", lines.clone() + "7 8\n", lines + "7 7\n").judge("run --cmd cat");
    run.exits(1).says("line 1000000, token 2").says("+ 7 8");
    assert!(run.stdout.len() < 2000);
}

fn checked(protocol: &str, checker: &str) -> Run {
    let folder = Folder::with_case();
    folder
        .put("my.sh", checker)
        .json(&format!("run --cmd 'echo 4' --checker my.sh --protocol {protocol}"))
}

#[test]
fn each_protocol_has_its_own_order_of_files() {
    checked("testlib", "cat $1 $2 $3 | xargs >&2; exit 1").gets("WA").says("1 2 4 3");
    checked("kattis", "cat $1 $2 - | xargs > $3judgemessage.txt; exit 43")
        .gets("WA")
        .says("1 2 3 4");
    checked("cms", "cat $1 $2 $3 | xargs >&2; echo 0.0").gets("WA").says("1 2 3 4");
}

#[test]
fn verdicts_and_partial_scores() {
    for (protocol, checker, verdict, score) in [
        ("testlib", "exit 0", "AC", 100),
        ("testlib", "exit 2", "PE", 0),
        ("testlib --full-score 1", "seq 20 >&2; echo 'points 0.25 meh' >&2; exit 7", "WA", 25),
        ("testlib", "echo 'partially correct (40) so so' >&2; exit 40", "WA", 40),
        ("kattis", "exit 42", "AC", 100),
        ("kattis", "echo 0.5 > $3/score_multiplier.txt; exit 42", "AC", 50),
        ("cms", "echo 1.0", "AC", 100),
        ("cms", "echo 0.3", "WA", 30),
    ] {
        assert_eq!(checked(protocol, checker).gets(verdict).result()["score"], score, "{checker}");
    }
}

#[test]
fn a_broken_checker_is_not_charged_to_the_submission() {
    for (protocol, checker) in [
        ("testlib", "exit 3"),
        ("testlib", "kill -ABRT $$"),
        ("testlib", "sleep 60"),
        ("testlib", "if then"),
        ("testlib", "seq 20 >&2; echo 'Traceback (most recent call last):' >&2; exit 1"),
        ("kattis", "exit 0"),
        ("cms", "echo lots"),
    ] {
        checked(protocol, checker).gets("JE").exits(3).says("the checker");
    }
}

#[test]
fn a_header_beside_the_checker_is_found() {
    if has(&["gcc"]) {
        let folder = Folder::with_case();
        folder
            .put("tools/testlib.h", "#define WRONG 1")
            .put("tools/checker.c", "#include <testlib.h>\nint main() { return WRONG; }");
        folder.json("run --cmd 'echo 3'").gets("WA");
    }
}

#[test]
fn subtasks_score_by_their_rule_and_their_dependencies() {
    let folder = Folder::new();
    for group in ["whole", "sum", "min", "late"] {
        folder.case(&format!("cases/p/{group}/1"), "1", "1").case(
            &format!("cases/p/{group}/2"),
            if group == "late" { "1" } else { "0.5" },
            "1",
        );
    }
    folder.put("cases/p/tools/checker.sh", "cat $3");
    let subtask = |name: &str, more: &str| {
        format!("[[problem.p.subtask]]\nname = '{name}'\npoints = 20\n{more}\n")
    };
    let tables = [
        subtask("whole", ""),
        subtask("sum", "rule = 'sum'"),
        subtask("min", "rule = 'min'"),
        subtask("late", "requires = 'whole'"),
    ];
    folder.put("judge.toml", format!("[problem.p]\nprotocol = 'cms'\n{}", tables.concat()));
    let result = folder.json("run p --cmd cat").result();
    let scores: Vec<_> = result["subtasks"]
        .as_array()
        .unwrap()
        .iter()
        .map(|subtask| subtask["score"].as_i64().unwrap())
        .collect();
    assert_eq!(
        (scores, &result["score"], &result["max_score"]),
        (vec![0, 15, 10, 0], &25.into(), &80.into())
    );
}

/// The verdicts that a Python checker gives to these outputs, where the answer is 3.
fn python_checked(body: &str, outputs: &[&str]) -> Run {
    let folder = Folder::with_case();
    folder.put(
        "tools/checker.py",
        format!("import sys\nout, ans = (open(p).read() for p in sys.argv[2:4])\n{body}\n"),
    );
    let mut line = String::from("run");
    for (at, output) in outputs.iter().enumerate() {
        folder.put(&format!("s{at}.sh"), format!("printf '{output}'"));
        line += &format!(" -s s{at}.sh");
    }
    folder.json(&line)
}

#[test]
fn words_that_a_checker_quotes_are_neither_a_score_nor_a_crash() {
    if has(&["python3"]) {
        let trace =
            r#"Traceback (most recent call last):\n  File "checker.py", line 1\nNameError: x"#;
        let outputs =
            ["partially correct (100)", r"x\npartially correct (1)", r"x\n    at y", trace];
        for body in ["sys.exit(out)", "sys.exit(f'found {out}')", "assert out == ans, out"] {
            let run = python_checked(body, &outputs);
            let report = run.gets("WA WA WA WA").report();
            assert!(
                report["results"].as_array().unwrap().iter().all(|result| result["score"] == 0),
                "{run}"
            );
        }
    }
}

#[test]
fn a_plain_checker_may_reject_by_an_exception_if_it_accepts_the_answer() {
    if has(&["python3"]) {
        python_checked("assert int(out.split()[0]) == int(ans)", &["3", "4", "x", ""])
            .gets("AC WA WA WA")
            .says("IndexError");
        python_checked("assert int(out.split()[1]) == int(ans)", &["3"]).gets("JE").exits(3);
        python_checked("if int(out) != 3: rejct()", &["3", "4"]).gets("AC JE").says("NameError");
    }
}

#[test]
fn points_past_the_scale_are_not_cut_in_silence() {
    checked("testlib", "echo points 60000 >&2; exit 7").gets("JE").says("--objective");
}

#[test]
fn the_diff_marks_only_what_the_checker_rejected() {
    for (answer, output, flags, shown) in [
        ("1.0\n2.0\n3.0\n", "1.00\n2.5\n3.00\n", "--tolerance 1e-3", ["2.0\n", "2.5\n"]),
        ("YES\nNO\nNO\n", "yes\nyes\nNO\n", "--ignore-case", ["NO\nNO\n", "yes\nNO\n"]),
        ("1\r\n2\r\n3\r\n", "1 \n4\n5\n", "", ["1\n2\n3\n", "1\n4\n5\n"]),
        ("1\n2\n", "1\n2 \n", "--checker exact", ["1\n2\n", "1\n2 \n"]),
    ] {
        let run = Folder::new().case("1", output, answer).json(&format!("run --cmd cat {flags}"));
        let detail = &run.result()["cases"][0]["detail"];
        assert_eq!([&detail["expected"], &detail["output"]], shown);
    }
    Folder::new().case("1", "\u{2212}1", "-1").judge("run --cmd cat").says("is U+2212");
}

#[test]
fn a_case_with_no_answer_is_run_once_and_shows_its_output() {
    let folder = Folder::with_case();
    let log = folder.path("log");
    folder.put("2.in", "new\n").put("a.sh", format!("cat >> {}; echo 3", log.display()));
    let run = folder.json("run a.sh --sandbox off");
    assert_eq!(run.cases("verdict"), ["AC", "JE"], "{run}");
    assert!(run.cases("message")[1].ends_with("the program printed:\n3"), "{run}");
    assert_eq!(folder.read("log").matches("new").count(), 1);
}
