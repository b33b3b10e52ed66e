//! Cases with arguments, files to start with, files to leave and an exit code.

use crate::support::{Folder, column, has};

/// Copies its first argument to its second in capitals, and fails with 2 if it has none.
const UPPER: &str = "[ $# = 2 ] || { echo usage; exit 2; }\nmkdir -p out; tr a-z A-Z < \"$1\" > \"$2\"; echo done\n";

fn with_problem() -> Folder {
    let folder = Folder::new();
    folder.put("p/sample/1.args", "'my file' out/a.txt\n").put("p/sample/1.ans", "done\n");
    folder
        .put("p/sample/1.files/my file", "open\n")
        .put("p/sample/1.ans.files/out/a.txt", "OPEN\n");
    folder.put("p/2.args", ".hush hush.bak").put("p/2.files/.hush", "secret\n");
    folder.put("p/2.ans.files/hush.bak", "SECRET\n");
    folder.put("p/3.args", "").put("p/3.ans", "usage\n").put("p/3.exit", "2\n");
    folder.put("p/submissions/accepted/upper.sh", UPPER);
    folder
}

#[track_caller]
fn verdicts(folder: &Folder, source: &str, flags: &str) -> String {
    folder.put("a.sh", source).json(&format!("run p -s a.sh {flags}")).cases("verdict").join(" ")
}

#[test]
fn each_part_of_a_case_bears_on_its_verdict() {
    let folder = with_problem();
    for (from, to, expected) in [
        ("done", "done", "AC AC AC"),
        ("done", "other", "WA AC AC"),
        ("A-Z", "a-z", "WA WA AC"),
        ("> \"$2\"", "> other", "WA WA AC"),
        ("exit 2", "exit 0", "AC AC WA"),
        ("exit 2", "exit 3", "AC AC RE"),
        ("exit 2", "kill -INT $$", "AC AC RE"),
        ("usage", "other", "AC AC WA"),
        ("done", "done; exit 2", "RE RE AC"),
    ] {
        assert_eq!(verdicts(&folder, &UPPER.replace(from, to), ""), expected, "{to}");
    }
    assert_eq!(verdicts(&folder, &UPPER.replace("A-Z", "a-z"), "--ignore-case"), "AC AC AC");
    folder.judge("verify p").never_says("3.exit").never_says("the same input");
    folder.put("a.sh", UPPER.replace("A-Z", "b-z"));
    let run = folder.judge("run p -s a.sh --junit j.xml --html r.html");
    run.says("in the file out/a.txt")
        .says("args    'my file' out/a.txt")
        .says("judge debug p sample/1 -s a.sh");
    assert!(["j.xml", "r.html"].iter().all(|name| folder.read(name).contains("my file")));
    folder.judge("debug p sample/1 -s a.sh").exits(1).says("in the file out/a.txt");
    folder.judge("debug p p/3.args").exits(0);
    for case in ["sample/1", "2", "3"] {
        folder.judge(&format!("debug p {case} --wrap env")).exits(0).says("AC");
    }
    folder.judge("debug p 2 -s a.sh --wrap env").exits(1).says("hush.bak");
    let request = serde_json::json!({"id": 1, "language": "shell", "source": UPPER, "target": "p"});
    let answer = folder.put("requests", request.to_string()).judge("batch requests").report();
    assert_eq!(column(&answer["cases"], "verdict"), ["AC"; 3]);
}

#[test]
fn a_checker_program_judges_each_file() {
    let folder = with_problem();
    folder.put("p/tools/checker.sh", "[ \"$(wc -c < \"$2\")\" = \"$(wc -c < \"$3\")\" ]");
    assert_eq!(verdicts(&folder, &UPPER.replace("A-Z", "b-z"), ""), "AC AC AC");
    assert_eq!(verdicts(&folder, &UPPER.replace("tr a-z A-Z", "head -c 2"), ""), "WA WA AC");
}

#[test]
fn the_files_to_leave_are_out_of_the_programs_reach() {
    let folder = Folder::new();
    folder.put("p/1.args", "").put("p/1.ans.files/out/a.sh", "echo secret\n");
    let answers = folder.path("p/1.ans.files").display().to_string();
    for source in [
        format!("cp -r {answers}/out ."),
        format!("ln -s {answers}/out out"),
        format!("mkdir out; ln -s {answers}/out/a.sh out/a.sh"),
        "mkdir out; mkfifo out/a.sh".into(),
    ] {
        assert_ne!(verdicts(&folder, &source, ""), "AC", "{source}");
    }
    folder
        .json("run p --cmd 'cp -r p/1.ans.files/out .'")
        .never_says("\"verdict\":\"AC\"")
        .exits(1);
    // The program's own folder may hold the cases, or what a trial run left.
    folder.put("p/main.sh", "cp -r 1.ans.files/out .; true").json("run p -s p").gets("WA");
    folder.put("q/1.args", "").put("q/1.ans.files/out/a.txt", "1");
    folder.put("ann/src/main.sh", "true").put("ann/out/a.txt", "1").json("run q -s ann").gets("WA");
    assert_eq!(verdicts(&folder, "mkdir out; echo echo secret > out/a.sh", ""), "AC");
}

#[test]
fn a_regrade_sees_a_change_in_any_part_and_feedback_shows_only_samples() {
    let folder = with_problem();
    folder.put("class/ann.sh", UPPER).put("class/bob.sh", "cat \"$1\"; echo \"$@\" >&2; exit 4");
    folder.put("p/tools/data/x", "a\n").link("p/4.files/data", "../tools/data");
    folder.put("p/4.args", "data/x y").put("p/4.ans.files/y", "A\n");
    folder.json("grade class p --feedback out").gets("AC RE");
    let page = folder.read("out/bob.txt");
    for shown in ["'my file' out/a.txt", "the file my file\n    open", "to leave\n    OPEN"] {
        assert!(page.contains(shown), "{page}");
    }
    assert!(
        !["hush", "secret", "SECRET", "usage"].iter().any(|word| page.contains(word)),
        "{page}"
    );
    for name in ["4.args", "tools/data/x", "4.ans.files/y", "3.exit"] {
        let (name, changed) = (format!("p/{name}"), "7");
        let before = folder.read(&name);
        let run = folder.put(&name, changed).json("grade class p");
        assert_ne!(run.result()["verdict"], "AC", "{name}");
        folder.put(&name, before);
    }
}

#[test]
fn an_uncaught_exception_is_not_the_exit_code_that_a_case_expects() {
    let java = "public class a { static int n = 1 / (System.getProperty(\"x\") == null ? 1 : 0);\n\
        public static void main(String[] a) { System.exit(a[0].equals(\"exit\") ? 1 : a[9].length()); } }";
    let csharp =
        "class A { static int Main(string[] a) { return a[0] == \"exit\" ? 1 : a[9].Length; } }";
    let go = "package main\nimport \"os\"\nfunc main() { if os.Args[1] == \"exit\" { os.Exit(2) }; os.Exit(len(os.Args[9])) }";
    let python = "import sys\nsys.exit(1 if sys.argv[1] == 'exit' else sys.argv[9])";
    for (tool, name, code, flags, source) in [
        ("python3", "a.py", "1", "", python),
        ("python3", "a.py", "1", "--ignore-prompts", python),
        ("python3", "a.py", "1", "--prelude leetcode", python),
        ("pypy3", "a.py", "1", "--language pypy", python),
        ("node", "a.js", "1", "", "process.exit(process.argv[2] == 'exit' ? 1 : null.x)"),
        ("ruby", "a.rb", "1", "", "ARGV[0] == 'exit' ? abort('no') : nil.x"),
        ("php", "a.php", "255", "", "<?php if ($argv[1] == 'exit') exit(-1); throw new Error();"),
        ("javac", "a.java", "1", "", java),
        ("mcs", "a.cs", "1", "", csharp),
        ("go", "a.go", "2", "", go),
    ] {
        if !has(&[tool]) {
            continue;
        }
        let folder = Folder::new();
        for case in ["crash", "exit"] {
            folder.put(&format!("{case}.args"), case).put(&format!("{case}.exit"), code);
        }
        let run = folder.grade(name, source, &format!("--time 10s {flags}"));
        assert_eq!(run.cases("verdict"), ["RE", "AC"], "{name} {flags}: {run}");
    }
}

#[test]
fn python_gets_its_arguments_and_files_whether_or_not_it_is_forked() {
    if !has(&["python3"]) {
        return;
    }
    let (folder, long) = (Folder::new(), "x".repeat(60_000));
    for (case, last) in [("1", "é"), ("2", "-c"), ("3", &long)] {
        folder
            .put(&format!("{case}.args"), format!("'' 'a b' {last}"))
            .put(&format!("{case}.exit"), "3");
        folder.put(&format!("{case}.files/log"), "old\n");
        folder.put(&format!("{case}.ans.files/log"), format!("old\n|a b|{last}\n"));
    }
    let source =
        "import sys\nlog = open('log', 'a')\nlog.write('|'.join(sys.argv[1:]))\nsys.exit(3)\n";
    folder.grade("a.py", source, "").gets("AC");
    folder.grade("a.py", &format!("{source}# inspect"), "").gets("AC");
}

#[test]
fn a_command_that_cannot_honour_such_a_case_says_so() {
    let folder = with_problem();
    folder.put("p/tools/generator.sh", "echo $1");
    for line in [
        "stress p",
        "strengthen p",
        "export p --format cms --to to",
        "export p --format kattis --to to",
    ] {
        folder.judge(line).exits(2).says("sample/1 has");
    }
    folder.judge("run p --function f").exits(2).says("sample/1 has");
    folder.put("q/1.in", "").judge("add q more --input p").exits(2).says("sample/1.ans.files");
    folder.judge("add p 3 --input q/1.in --force").exits(2).says("3.args");
    folder.judge("export p --format cases --to copy").exits(0);
    folder.json("run copy").gets("AC");
    let wrong = folder.put("a.sh", UPPER.replace("A-Z", "a-z").replace("exit 2", "exit"));
    assert_eq!(wrong.json("run copy -s a.sh").cases("verdict"), ["WA"; 3]);
    folder.put("p/3.rc", "2").judge("run p").exits(2).says("3.rc: put the exit code in NAME.exit");
}
