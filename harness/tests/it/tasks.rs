//! Graders, output-only tasks, communication and run-twice.

use crate::support::*;

#[test]
fn a_c_grader_is_linked_and_errors_are_their_owners() {
    if has(&["gcc"]) {
        let folder = Folder::with_case();
        let grader = "#include <stdio.h>\n#include \"add.h\"\nint main() { int a, b; scanf(\"%d%d\", &a, &b); printf(\"%d\", add(a, b)); }";
        folder.put("tools/grader.c", grader).put("tools/add.h", "int add(int, int);");
        folder
            .grade("a.c", "#include \"add.h\"\nint add(int a, int b) { return a + b; }", "")
            .gets("AC");
        folder.grade("b.c", "\nint add(int a, int b) { return c; }", "").gets("CE").says("b.c:2");
        folder.grade("c.c", "int sum(int a, int b) { return a + b; }", "").gets("CE");
        folder.put("tools/grader.c", grader.replace("int a, b;", "int a b;"));
        folder.json("run a.c").gets("JE").exits(3).says("the grader grader.c");
    }
}

#[test]
fn a_grader_finds_the_submission_under_the_name_that_it_uses() {
    for (tool, end, grader, right, broken) in [
        (
            "python3",
            "py",
            "import sys\nfrom adder import add\nimport math\nprint(add(*map(int, input().split())))",
            "def add(a, b): return a + b",
            "def add(a, b) 1",
        ),
        (
            "rustc",
            "rs",
            "mod adder;\nfn main() { println!(\"{}\", adder::add(1, 2)); }",
            "pub fn add(a: i32, b: i32) -> i32 { a + b }",
            "pub fn sum() {}",
        ),
        (
            "g++",
            "cpp",
            "#include <cstdio>\n#include \"adder.cpp\"\nint main() { printf(\"%d\", add(1, 2)); }",
            "int add(int a, int b) { return a + b; }",
            "int sum;",
        ),
        (
            "javac",
            "java",
            "public class grader { public static void main(String[] x) { System.out.println(adder.add(1, 2)); } }",
            "public class adder { static int add(int a, int b) { return a + b; } }",
            "public class other {}",
        ),
    ] {
        if has(&[tool]) {
            let folder = Folder::with_case();
            folder
                .put(&format!("own/grader.{end}"), grader)
                .put(&format!("a.{end}"), right)
                .put(&format!("b.{end}"), broken);
            folder.json(&format!("run a.{end} b.{end} --grader own")).gets("AC CE");
        }
    }
}

fn output_only() -> Folder {
    let folder = Folder::new();
    for number in 0..3 {
        folder.put(&format!("cases/p/input{number}.txt"), format!("{number} 1\n"));
        folder.put(&format!("cases/p/output{number}.txt"), format!("{}\n", number + 1));
    }
    folder.put("judge.toml", "[problem.p]\ntask = 'output-only'\n");
    folder
}

#[test]
fn any_subset_of_the_outputs_may_be_handed_in() {
    let folder = output_only();
    folder
        .put("mine/output_000.txt", "\u{feff}1\r\n")
        .put("mine/2.out", "9")
        .put("mine/input1.txt", "2")
        .put("mine/notes.md", "");
    let run = folder.json("run p -s mine");
    assert_eq!(run.says("notes.md").cases("verdict"), ["AC", "WA", "WA"]);
    folder
        .put("all.zip", zip(&[("me/0.ans", b"1"), ("me/1.ans", b"2"), ("me/2.ans", b"3")]))
        .put("a.sh", SUM_SH);
    folder.json("compare p all.zip a.sh mine").gets("AC AC WA");
    folder.link("thief/0.out", "../cases/p/output0.txt");
    assert_eq!(folder.json("run p -s thief").result()["score"], 0);
}

#[test]
fn a_class_hands_in_outputs() {
    let folder = output_only();
    folder.put("class/ann/output0.txt", "1").put("class/ann/solve.sh", "exit 1");
    folder.put("class/bob.zip", zip(&[("0.out", b"1"), ("1.out", b"2"), ("2.out", b"3")]));
    let scores = || -> Vec<_> {
        let report = folder.json("grade class p").exits(0).report();
        report["results"]
            .as_array()
            .unwrap()
            .iter()
            .map(|result| result["score"].as_f64().unwrap().round())
            .collect()
    };
    assert_eq!(scores(), [33.0, 100.0]);
    folder.put("class/ann/output1.txt", "2");
    assert_eq!(scores(), [67.0, 100.0]);
}

/// Sends the input's number to the first copy, and that copy's reply to the second. It wants the number plus 2.
const MANAGER: &str = r#"read n; m=$n
while [ $# -gt 0 ]; do exec 4> $2 3< $1; echo $m >&4; read m <&3; exec 3<&- 4>&-; shift 2; done
if [ "$m" = $((n + 2)) ]; then echo 1; elif [ "$m" = $((n + 1)) ]; then echo 0.5; else echo 0; echo "got $m" >&2; fi"#;

fn communication(settings: &str) -> Folder {
    let folder = Folder::new();
    folder.put("cases/p/1.in", "5\n").put("cases/p/tools/interactor.sh", MANAGER);
    folder.put("judge.toml", format!("[problem.p]\nprocesses = 2\ntime = '300ms'\n{settings}"));
    folder
}

#[test]
fn a_manager_talks_to_each_copy_over_its_streams() {
    let folder = communication("");
    let run = |source: &str| folder.put("a.sh", source).json("run p -s a.sh");
    run("read n; echo $((n + 1))").gets("AC");
    assert_eq!(run("read n; echo $((n + $1))").gets("WA").result()["score"], 50);
    run("read n; echo $((n + 1)); [ $1 = 0 ] || exit 3").gets("RE");
    run("read n; read more").gets("TLE").says("flush");
    run("exit 0").gets("WA");
    folder.put("cases/p/tools/interactor.sh", "exit 9");
    run("read n || exit 1").gets("JE").exits(3).says("the manager");
}

#[test]
fn when_both_sides_fail_the_order_of_their_exits_does_not_decide() {
    let folder = communication("");
    let run = |manager: &str, copy: &str| {
        let manager = format!("exec 4> $2 3< $1; {manager}; echo typo >&2; exit 9");
        folder.put("cases/p/tools/interactor.sh", manager).put("a.sh", copy);
        folder.json("run p -s a.sh --processes 1 --time 5s")
    };
    for hangs_up in ["exec 3<&- 4>&-", "exec 4>&-"] {
        let run = run(&format!("{hangs_up}; sleep 0.2"), "read n || exit 1");
        run.gets("JE").says("the manager").says("typo");
    }
    run("read reply <&3", "exit 1").gets("RE").says("also, the manager");
    let fails_late = "echo junk; for ((i = 0; i < 20000; i++)); do :; done; exit 1";
    run("read reply <&3", fails_late).gets("RE");
}

#[test]
fn copies_over_fifos_share_nothing_but_the_manager() {
    let folder = communication("channel = 'fifo'");
    let run = |source: &str| folder.put("a.sh", source).json("run p -s a.sh");
    run("exec < $1 > $2; read n; echo $((n + 1))").gets("AC");
    run("exec < $1 > $2; read n; echo 7 > $1.note; cat ${1%-*}-0.note || echo 0").gets("WA");
    run("exit 4").gets("RE");
}

#[test]
fn a_polygon_solution_is_run_twice() {
    let folder = Folder::new();
    let xml = |assets: &str| {
        format!(
            r#"<problem><judging run-count="2"><testset name="tests"><time-limit>1000</time-limit><memory-limit>268435456</memory-limit>
            <input-path-pattern>tests/%02d</input-path-pattern><answer-path-pattern>tests/%02d.a</answer-path-pattern>
            <tests><test method="manual"/></tests></testset></judging><assets>{assets}</assets></problem>"#
        )
    };
    folder
        .put("p/tests/01", "3\n")
        .put("p/tests/01.a", "12\n")
        .put("a.sh", "read n; echo $((n * 2))")
        .put("b.sh", "read n; echo $((n * 4))");
    folder.put("p/problem.xml", xml("")).json("run p -s a.sh -s b.sh").gets("AC WA");
    folder
        .put("p/i.sh", "cat $1; read n; echo $((n / 4)) > $2")
        .put("p/problem.xml", xml(r#"<interactor><source path="i.sh"/></interactor>"#));
    folder.json("run p -s a.sh -s b.sh").gets("WA AC");
}
