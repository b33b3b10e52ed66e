//! A problem's tools are proved before they give a mark, and a sound problem is never refused.

use crate::support::*;

const SAME: &str = "cmp -s $2 $3";
/// The answer holds only a hint: the number that the output must be a proper factor of.
const FACTOR: &str =
    "read n < $3; read f < $2; [ \"$f\" -gt 1 ] && [ $f -lt $n ] && [ $((n % f)) = 0 ] || exit 1";

/// The problem `p`, where 3 4 gives 7, and a class of one right and one wrong student.
fn class(tool: &str, source: &str) -> Folder {
    let folder = Folder::new();
    folder.case("p/1", "3 4\n", "7\n").put(&format!("p/tools/{tool}"), source);
    folder.put("class/ann.sh", "echo 7").put("class/bob.sh", "echo 8");
    folder
}

#[track_caller]
fn refused(folder: &Folder, flags: &str, why: &str) {
    folder.judge(&format!("grade class p {flags}")).exits(3).says("nobody was graded").says(why);
}

fn scores(run: &Run) -> Vec<f64> {
    let report = run.report();
    let results = report["results"].as_array().unwrap().iter();
    results.map(|result| result["score"].as_f64().unwrap()).collect()
}

fn batch(folder: &Folder, sources: &[&str]) -> Run {
    let request = |source| {
        format!(
            "{}\n",
            serde_json::json!({"id": 1, "language": "shell", "source": source, "target": "p"})
        )
    };
    folder.put("requests", sources.iter().map(request).collect::<String>()).judge("batch requests")
}

#[test]
fn a_checker_that_passes_junk_gives_no_marks() {
    for (checker, flags, why) in [
        ("exit 0", "", "gives junk the full score"),
        ("exit 42", "--protocol kattis", "gives junk the full score"),
        ("! cmp -s $2 $3", "", "gives junk the full score"),
        ("echo points 10 >&2; exit 7", "", "gives junk the full score"),
        ("cmp -s $2 $3 && echo OK || echo WRONG", "", "its message tells"),
        ("cmp -s $2 $3 && echo 1.0 || echo 0.0", "--protocol testlib", "its message tells"),
        ("cmp -s $2 $3 && echo 1.0 || echo 0.0", "", "--protocol cms"),
        ("cmp -s - $2 && exit 42; exit 43", "", "--protocol kattis"),
    ] {
        let folder = class("checker.sh", checker);
        refused(&folder, flags, why);
        folder.judge(&format!("run p -s class/ann.sh {flags}")).says("checker.sh").says(why);
    }
    batch(&class("checker.sh", "exit 0"), &["echo 8"]).exits(3).says("junk").never_says("\"AC\"");
}

#[test]
fn each_kind_of_junk_must_lose_points() {
    let prefix = "[ ! -s $2 ] || cmp -s $2 $3";
    for flags in ["", "--protocol testlib"] {
        refused(&class("checker.sh", prefix), flags, "gives an empty output the full score");
    }
    let folder = class("checker.sh", "[ -s $2 ]");
    refused(&folder, "", "nonsense");
    folder.json("grade class p --protocol testlib").exits(0).gets("AC AC");
    let folder = class("checker.sh", "grep -qx -- '-*[0-9][0-9]*' $2");
    refused(&folder, "", "every wrong output that it was given and could parse");
    folder.json("grade class p --protocol testlib").exits(0).gets("AC AC");
    let until_eof = "while read reply; do [ \"$reply\" = 7 ] || exit 1; done";
    refused(&class("interactor.sh", until_eof), "", "a program that says nothing");

    let folder = class("checker.sh", SAME);
    folder.put("p/1.ans", "").put("class/ann.sh", "true");
    folder.json("grade class p").exits(0).gets("AC WA");
    folder.case("p/2", "a longer input\n", "7\n").json("grade class p").exits(0).gets("WA WA");
}

#[test]
fn to_reject_another_form_or_range_proves_no_checker() {
    let remark = "cmp -s $2 $3 && echo OK || echo WRONG";
    let in_range = "grep -qx '[1-9]' $2 || exit 1";
    let folder = class("checker.sh", &format!("{in_range}; {remark}"));
    refused(&folder, "", "wrong outputs of the answer's form");
    folder.json("grade class p --protocol testlib").exits(0).gets("AC AC");
    refused(&class("checker.sh", "grep -qx '[0-9][0-9]*' $2"), "", "could parse");

    let folder = class("checker.sh", &format!("grep -qx 'YES\\|NO' $2 || exit 1; {remark}"));
    folder.put("p/1.ans", "YES\n").case("p/2", "5 6\n", "NO\n");
    refused(&folder, "", "wrong outputs of the answer's form");

    // 8 is another right output on the first case alone.
    let folder = class("checker.sh", &format!("{in_range}; {remark}; [ $(cat $2) -ge 7 ]"));
    folder.case("p/2", "10 20\n", "9\n").json("grade class p").exits(0).gets("AC AC");
}

#[test]
fn points_below_1_need_a_scale_like_any_others() {
    let checker = |for_answer| {
        format!(
            "case $(cat $2) in 7) {for_answer};; 8) echo points 0.25;; *) exit 1;; esac >&2; exit 7"
        )
    };
    let folder = class("checker.sh", &checker("echo points 0.5"));
    assert_eq!(scores(folder.json("grade class p").exits(0).gets("AC WA")), [100.0, 50.0]);
    folder.put("p/tools/checker.sh", checker("exit"));
    folder.json("grade class p").exits(3).gets("AC JE").says("--full-score");
    assert_eq!(scores(folder.json("grade class p --full-score 1").exits(0)), [100.0, 25.0]);
}

#[test]
fn points_give_no_mark_until_their_scale_is_known() {
    let checker = "read n < $2; case $n in 7) echo points 10;; 8) echo points 1;; *) exit 1;; esac >&2; exit 7";
    let folder = class("checker.sh", checker);
    folder.put("p/1.ans", "possible\n");
    folder.json("grade class p").exits(3).gets("JE JE").says("full_score");
    assert_eq!(scores(folder.json("grade class p --full-score 10").exits(0)), [100.0, 10.0]);
    folder.put("p/submissions/accepted/a.sh", "echo 7");
    assert_eq!(scores(folder.json("grade class p").exits(0)), [100.0, 10.0]);
}

#[test]
fn what_an_interactor_leaves_to_a_checker_is_compared_with_the_answer() {
    for check in ["", "[ \"$reply\" -gt 0 ] || exit 1;"] {
        let folder = class("interactor.sh", &format!("read reply; {check} echo $reply > $2"));
        for flags in ["", "--protocol testlib"] {
            folder.json(&format!("grade class p {flags}")).exits(0).gets("AC WA");
        }
        folder.put("p/2.in", "1 6\n");
        refused(&folder, "--protocol testlib", "no checker program and 2 has no answer");
    }
    let keeps_a_log = "read reply; echo one query > $2; [ \"$reply\" = 7 ]";
    class("interactor.sh", keeps_a_log).json("grade class p").exits(0).gets("AC WA");
}

#[test]
fn an_interactors_output_file_counts_only_where_that_is_shown() {
    let takes = |then: &str| {
        let read = "read mark n; [ \"$mark\" = = ] || exit 1";
        let folder = class("interactor.sh", &format!("{read}; {then}"));
        folder.put("class/ann.sh", "echo = 7").put("class/bob.sh", "echo = 8");
        folder
    };
    let folder = takes("echo $n > $2");
    folder.json("grade class p").exits(3).gets("AC JE").says("--checker tokens");
    folder.json("grade class p --checker tokens").exits(0).gets("AC WA");
    folder.put("p/submissions/accepted/a.sh", "echo = 7");
    folder.json("grade class p").exits(0).gets("AC WA");

    let folder = takes("echo 1 > $2; [ $n = 7 ]");
    folder.json("grade class p").exits(3).gets("JE WA").says("only a log");
    folder.put("p/submissions/accepted/a.sh", "echo = 7");
    folder.json("grade class p").exits(0).gets("AC WA");
    takes("[ $n = 7 ]").json("grade class p").exits(0).gets("AC WA");

    let in_range = "read n; [ \"$n\" -gt 5 ] || exit 1; echo $n > $2";
    class("interactor.sh", in_range).json("grade class p").exits(0).gets("AC WA");
}

#[test]
fn a_score_with_exit_code_0_is_not_the_full_score() {
    for prefix in ["", "points "] {
        let checker = format!(
            "case $(cat $2) in 7) echo {prefix}100;; 8) echo {prefix}40;; *) exit 1;; esac"
        );
        class("checker.sh", &checker)
            .json("grade class p")
            .exits(3)
            .gets("AC JE")
            .says("exit with 7");
    }
}

/// The checker accepts 7, fails a check on 8 and has a bug on 9.
#[test]
fn a_checkers_runtime_tells_what_it_died_of() {
    let python = "import sys, threading\nclass Own(ValueError): pass\ndef main():
    try: n = int(open(sys.argv[2]).read())\n    except ValueError: raise Own()
    if n == 9: rejct()\n    assert n == 7\nthreading.Thread(target=main).start()";
    let java = "public class Checker { public static void main(String[] a) { new Thread(() -> {
        int n; System.err.println(\"checking\");
        try { n = new java.util.Scanner(new java.io.File(a[1])).nextInt(); }
        catch (java.io.IOException e) { throw new Error(e); }
        if (n == 9) ((String) null).length(); assert n == 7; }).start(); } }";
    let node = "const n = JSON.parse(require('fs').readFileSync(process.argv[3], 'utf8'));
        if (n == 9) rejct(); require('assert')(n == 7);";
    let ocaml = "let n = int_of_string (input_line (open_in Sys.argv.(2)))
        let () = if n = 9 then raise Exit; assert (n = 7)";
    let ruby = "n = Integer(File.read(ARGV[1])); rejct if n == 9; raise 'no' if n != 7";
    let csharp = "class C { static int Main(string[] a) {
        int n = int.Parse(System.IO.File.ReadAllText(a[1]));
        if (n == 9) throw new System.Exception(); return n == 7 ? 0 : 1; } }";
    let plain = "import sys\nn = int(open(sys.argv[2]).read())\nif n == 9: rejct()\nassert n == 7";
    for (tool, name, source) in [
        ("python3", "checker.py", python),
        ("python3", "checker.py", plain),
        ("javac", "Checker.java", java),
        ("node", "checker.js", node),
        ("ruby", "checker.rb", ruby),
        ("ocamlopt", "checker.ml", ocaml),
        ("mcs", "checker.cs", csharp),
    ] {
        if has(&[tool]) {
            let folder = class(name, source);
            folder.put("class/cy.sh", "echo 9").put("class/di.sh", "echo x");
            folder.json("grade class p").exits(3).gets("AC WA JE WA").says("died of");
        }
    }
    if has(&["python3"]) {
        let catches = "import sys, traceback\ntry: {'7\\n': 0}[open(sys.argv[2]).read()]
except KeyError:\n    try: own_trace\n    except NameError: traceback.print_exc(); sys.exit(1)";
        class("checker.py", catches).json("grade class p").exits(0).gets("AC WA");
    }
}

/// A class for a checker that wants two factors of 12, and runs `slip` if the larger comes first.
fn factors_class(slip: &str, answer: &str) -> Folder {
    let read = "import sys\na, b = map(int, open(sys.argv[2]).read().split()[:2])";
    let folder = class("checker.py", &format!("{read}\nif a > b: {slip}\nsys.exit(a * b != 12)"));
    folder.put("p/1.ans", answer).put("class/ann.sh", "echo 6 2").put("class/bob.sh", "echo x");
    folder
}

#[test]
fn a_checkers_own_crash_is_no_mark() {
    if has(&["python3"]) {
        let folder = factors_class("[][0]", "3 4\n");
        folder.json("grade class p").exits(3).gets("JE WA").says("the answer's form");
        folder.put("class/ann.sh", "echo 6 2 1").put("class/bob.sh", "echo 4 3 1");
        folder.put("roster.csv", "name\nann\nbob\n");
        let run = folder.json("grade class p --roster roster.csv --gradebook out.csv");
        run.exits(3).says("the checker crashed on the output of 2").says("IndexError");
        assert!(!folder.path("out.csv").exists());

        // This checker rejects any number that is out of range by crashing.
        let by_index = "import sys\nsys.exit(([1] * 7 + [0])[int(open(sys.argv[2]).read())])";
        class("checker.py", by_index).json("grade class p").exits(0).gets("AC WA");
    }
}

#[test]
fn a_student_who_passes_shows_that_a_checker_with_hints_can_parse() {
    if has(&["python3"]) {
        let folder = factors_class("pass", "possible\n");
        folder.json("grade class p").exits(0).gets("AC WA");
        batch(&folder, &["echo x"]).exits(3).never_says("\"WA\"");
        folder.put("class/ann.sh", "echo 5 5").json("grade class p").exits(3);
    }
}

#[test]
fn to_crash_on_junk_does_not_make_up_for_a_missing_exit_code() {
    if has(&["python3"]) {
        let checker = "import sys\nprint(int(open(sys.argv[2]).read()) == 7)";
        refused(&class("checker.py", checker), "", "its message tells");
    }
}

#[test]
fn a_reply_in_another_protocol_is_never_a_verdict() {
    let folder = class("checker.sh", "echo 1; cmp -s $2 $3");
    folder.json("run p -s class/ann.sh").gets("JE").says("--protocol cms");
    folder.json("grade class p --protocol testlib").exits(0).gets("AC WA");
}

#[test]
fn a_checker_may_accept_anything_on_some_cases_or_when_that_is_said() {
    let folder = class("checker.sh", "[ ! -s $3 ] || cmp -s $2 $3");
    folder.case("p/free", "", "");
    folder.json("grade class p").exits(0).gets("AC WA");
    folder.json("grade class p --case free").exits(0).gets("AC AC");
    let folder = class("checker.sh", "exit 0");
    folder.json("grade class p --protocol testlib").exits(0).gets("AC AC");
    refused(class("checker.sh", "exit 0").case("p/2", "", ""), "--case 1", "junk");
}

#[test]
fn a_checker_that_can_pass_nothing_gives_no_marks() {
    let folder = class("checker.sh", "no-such-tool $2 $3 || exit 1");
    refused(&folder, "", "never reads the output");
    batch(&folder, &["echo 7"]).exits(3).never_says("\"WA\"");

    let folder = class("checker.sh", "cat $2; exit 1");
    folder.put("roster.csv", "name\nann\nbob\n");
    let run = folder.json("grade class p --roster roster.csv --gradebook out.csv --feedback notes");
    run.exits(3).gets("WA WA").says("does not accept the answer of 1").says("passed no student");
    assert!(!folder.path("out.csv").exists() && folder.path("notes").exists());
    batch(&folder, &["echo 7"]).exits(3).says("does not accept the answer");
    refused(folder.put("p/submissions/accepted/a.sh", "echo 7"), "", "accepted/a.sh fails 1");
}

#[test]
fn answers_may_be_only_hints() {
    let folder = class("checker.sh", FACTOR);
    folder.put("p/1.ans", "21\n");
    folder.json("grade class p").exits(0).gets("AC WA").says("only hints");
    batch(&folder, &["echo 8", "echo 3"]).exits(0);
    folder.put("p/submissions/accepted/a.sh", "echo 3").put("class/ann.sh", "echo 9");
    folder.json("grade class p").exits(0).gets("WA WA").never_says("only hints");
    if has(&["python3"]) {
        let checker =
            "import sys\na, b = map(int, open(sys.argv[2]).read().split())\nassert a * b == 21";
        let folder = class("checker.py", checker);
        folder.put("p/submissions/accepted/a.sh", "echo 3 7").put("class/ann.sh", "echo 7 3");
        folder.json("grade class p").exits(0).gets("AC WA");
    }
}

#[test]
fn a_rerun_makes_no_control_runs() {
    let folder = class("checker.sh", "");
    let log = folder.path("log");
    folder.put("p/tools/checker.sh", format!("echo >> {}; {SAME}", log.display()));
    let calls = |flags: &str| {
        folder.put("log", "").json(&format!("grade class p --sandbox off {flags}")).gets("AC WA");
        folder.read("log").len()
    };
    // Two students, the answer, and three kinds of junk.
    assert_eq!([calls(""), calls(""), calls("--fresh")], [6, 0, 6]);
}

#[test]
fn an_interactor_is_proved_with_or_without_a_reference() {
    let sound = "echo go; read reply; [ \"$reply\" = 7 ]";
    class("interactor.sh", sound).json("grade class p").exits(0).gets("AC WA");
    let forgetful = "echo go; read reply; [ \"$reply\" = 7 ] || echo wrong >&2";
    refused(&class("interactor.sh", forgetful), "", "interactor.sh gives junk the full score");
    refused(&class("interactor.sh", "no-such-tool || exit 1"), "", "before a program had said");
    let folder = class("interactor.sh", &sound.replace('7', "9"));
    folder.json("grade class p").exits(3).gets("WA WA").says("no reference");
    refused(folder.put("p/submissions/accepted/a.sh", "echo 7"), "", "accepted/a.sh");
}

#[test]
fn a_manager_is_proved_on_either_channel() {
    let manager = |score: &str| format!("exec 4> $2 3< $1; read reply <&3; {score}");
    for channel in ["stdio", "fifo"] {
        let flags = &format!("--channel {channel}");
        refused(&class("manager.sh", &manager("echo 1")), flags, "manager.sh gives junk");
    }
    let sound = manager("[ \"$reply\" = 7 ] && echo 1 || echo 0");
    class("manager.sh", &sound).json("grade class p").exits(0).gets("AC WA");
}

#[test]
fn the_full_score_is_what_the_answer_or_the_reference_earns() {
    let points = "read n < $2; case $n in ''|*[!0-9]*) exit 1;; esac; echo points $n >&2; exit 7";
    let folder = class("checker.sh", points);
    folder.put("p/1.ans", "8\n").put("class/ann.sh", "echo 1");
    assert_eq!(scores(folder.json("grade class p").gets("WA AC")), [12.5, 100.0]);
    assert_eq!(scores(&folder.json("grade class p --full-score 10")), [10.0, 80.0]);
    folder.put("p/submissions/accepted/a.sh", "echo 16");
    assert_eq!(scores(&folder.json("run p -s class/bob.sh")), [50.0]);

    let folder = class("checker.sh", &format!("{SAME} && exit; {points}"));
    folder.json("run p --cmd 'echo 1' --cmd 'echo 50'").gets("JE JE").says("--full-score");
    assert_eq!(scores(&folder.json("run p --cmd 'echo 50' --full-score 200")), [25.0]);

    let kattis = "read n; case $n in [0-9]) echo $n > $3/score.txt; exit 42;; esac; exit 43";
    let folder = class("checker.sh", kattis);
    folder.put("p/1.ans", "8\n").put("class/ann.sh", "echo 2");
    assert_eq!(scores(&folder.json("grade class p --protocol kattis")), [25.0, 100.0]);
}

#[test]
fn points_info_is_a_verdict_by_what_the_answer_gets() {
    let checker = "echo \"points points_info=got=$(cat $2) fine\" >&2; exit 7";
    class("checker.sh", checker).json("grade class p").exits(0).gets("AC WA");
}

const ADD_PY: &str = "def add(a, b): return a + b";

/// A class in Python, of one right and one wrong student.
fn python_class(grader: &str) -> Folder {
    let folder = Folder::new();
    folder.case("p/1", "3 4\n", "7\n").put("p/tools/grader.py", grader);
    folder.put("class/ann.py", ADD_PY).put("class/bob.py", ADD_PY.replace('+', "*"));
    folder
}

#[test]
fn python_says_which_module_a_grader_lacks() {
    if !has(&["python3"]) {
        return;
    }
    for imports in [
        "import adder, zipfile, wave",
        "\"\"\"Use it so:\nimport zzz\n\"\"\"\nimport adder",
        "try:\n    import zzz_fast\nexcept ImportError:\n    pass\nimport adder",
        "from xml.dom import minidom\nimport reading\nimport adder",
        "from kit.runner import adder",
    ] {
        let folder = python_class(&format!("{imports}\nprint(adder.add(3, 4))"));
        folder
            .put("p/tools/reading.py", "import zlib")
            .put("p/tools/kit/runner.py", "import adder");
        folder.json("grade class p").exits(0).gets("AC WA");
    }
    python_class("import adder, zzz\nprint(adder.add(3, 4))")
        .json("grade class p")
        .exits(3)
        .gets("JE JE")
        .says("adder, zzz");
}

#[test]
fn a_solution_beside_the_grader_does_not_do_the_work() {
    if has(&["python3"]) {
        for name in ["solution", "adder"] {
            let folder = python_class(&format!("import {name}\nprint({name}.add(3, 4))"));
            folder.put(&format!("p/tools/{name}.py"), ADD_PY);
            folder.json("grade class p").exits(0).gets("AC WA");
        }
    }
}

#[test]
fn a_graders_helper_replaces_only_a_file_that_the_student_can_do_without() {
    if has(&["python3"]) {
        let folder = python_class("import solution, util\nprint(solution.add(*util.read()))");
        folder.put("p/tools/util.py", "def read(): return 3, 4");
        folder.put("class/cy/p.py", "from util import plus\ndef add(a, b): return plus(a, b)");
        folder.put("class/cy/util.py", "def plus(a, b): return a + b");
        folder.put("class/di/p.py", ADD_PY);
        folder.put("class/di/util.py", "def read(): return 0, 0\ndef spare(): pass");
        folder.json("grade class p").exits(3).gets("AC WA JE AC").says("util.py would replace");
    }
}

#[test]
fn a_grader_is_proved_by_the_reference_and_an_empty_submission() {
    if !has(&["python3"]) {
        return;
    }
    let folder = python_class("import solution\nprnt(solution.add(3, 4))");
    folder.json("grade class p").exits(3).gets("RE RE").says("2 of 2 got RE: NameError");
    refused(folder.put("p/submissions/accepted/a.py", ADD_PY), "", "grader.py");
    folder.json("run p -s class/ann.py").gets("JE").says("prnt");

    let careless = "import solution\ntry:\n    assert solution.add(3, 4) == 7\nexcept Exception:\n    pass\nprint(7)";
    refused(&python_class(careless), "", "a submission that does nothing passes");
    let deaf = "from solution import add\nadd(3, 4)\nprint(7)";
    refused(&python_class(deaf), "", "a submission that does nothing passes");
    python_class("import solution\nprint(").json("run p -s class/ann.py").gets("JE");
}

#[test]
fn shards_are_joined_before_a_grader_is_blamed() {
    if has(&["python3"]) {
        let folder = python_class("import solution\nprint(solution.add(3, 4))");
        let joined = || {
            for shard in [1, 2] {
                folder
                    .judge(&format!("grade class p --shard {shard}/2 --json {shard}.json"))
                    .exits(0);
            }
            folder.judge("report 1.json 2.json")
        };
        joined().exits(0);
        folder.put("class/ann.py", "def add(a, b): return 0");
        joined().exits(3).says("passed no student");
    }
}

#[test]
fn in_a_class_a_language_with_no_grader_gets_no_mark() {
    if has(&["python3"]) {
        let folder = python_class("import solution\nprint(solution.add(3, 4))");
        folder.put("class/cy.sh", "echo 7").json("grade class p").exits(3).gets("AC WA JE");
        folder.json("run p -s class/cy.sh").gets("AC");
    }
}

/// The Kattis package `p`, and a class in Python of one right and one wrong student.
fn kattis_class() -> Folder {
    let folder = Folder::new();
    folder.put("p/problem.yaml", "name: P\n").put("p/.timelimit", "2");
    folder.case("p/data/secret/1", "3 4\n", "7\n");
    folder.put("class/ann.py", ADD_PY).put("class/bob.py", ADD_PY.replace('+', "*"));
    folder
}

#[test]
fn an_included_driver_is_a_grader() {
    if !has(&["python3"]) {
        return;
    }
    let (folder, driver) = (kattis_class(), "p/include/python3/main.py");
    folder.put(driver, "import adder\nprint(adder.add(3, 4))");
    folder.json("grade class p").exits(0).gets("AC WA");
    folder.put("class/cy.sh", "echo 7").json("grade class p").exits(3).gets("AC WA JE");
    refused(folder.put(driver, "import adder\nprint(7)"), "", "does nothing passes");
    folder.put(driver, "import adder\nprnt(adder.add(3, 4))");
    folder.json("grade class p").exits(3).says("passed no student");
    refused(folder.put("p/submissions/accepted/a.py", ADD_PY), "", "the grader main.py");

    let (folder, work) = (kattis_class(), "import helper\nprint(helper.SUM)");
    folder.put("p/include/python3/helper.py", "SUM = sevn").put("class/ann.py", work);
    refused(folder.put("p/submissions/accepted/a.py", work), "", "helper.py");
}

#[test]
fn no_mark_is_given_on_a_package_of_which_a_part_was_skipped() {
    for (path, text, named) in [
        ("data/secret/2.in", "", "secret/2.in"),
        ("data/secret/2.ans", "", "secret/2.ans"),
        ("data/hidden/2.in", "", "hidden"),
        ("output_validators/v/v.sh", "exit 43", "validation: custom"),
        ("problem.yaml", "limits: {memroy: 64}", "memroy"),
    ] {
        let folder = kattis_class();
        folder.put(&format!("p/{path}"), text);
        folder.judge("grade class p").exits(2).says("nobody was graded").says(named);
        batch(&folder, &["echo 7"]).exits(2).says(named).never_says("\"AC\"");
        folder.json("run p --cmd 'echo 7'").gets("AC").says(named);
    }
}

#[test]
fn no_mark_is_given_beside_a_tool_that_is_not_used() {
    for path in [
        "tools/check.sh",
        "tools/my_checker.sh",
        "tools/checker.sh.txt",
        "tool/checker.sh",
        "Checker.sh",
        "grader.sh",
    ] {
        let folder = class("notes.txt", "");
        folder.put(&format!("p/{path}"), SAME).judge("grade class p").exits(2).says(path);
        batch(&folder, &["echo 7"]).exits(2).says(path);
    }
}

#[test]
fn a_students_own_main_beside_a_grader_is_explained() {
    if has(&["gcc", "python3"]) {
        let folder =
            python_class("import solution\nprint(solution.add(*map(int, input().split())))");
        folder.put("class/bob.py", format!("{ADD_PY}\nprint(add(1, 2))"));
        let grader =
            "#include <stdio.h>\nint add(int, int);\nint main() { printf(\"%d\", add(3, 4)); }";
        folder.put("p/tools/grader.c", grader).case("p/sample1", "3 4\n", "7\n");
        folder.put("class/cy.c", "int add(int a, int b) { return a + b; }\nint main() {}");
        folder.json("grade class p --feedback notes").exits(0).gets("AC WA CE");
        assert!(folder.read("notes/bob.txt").contains("line 2 calls `print`"));
        assert!(folder.read("notes/cy.txt").contains("cy.c:2: error: remove this `main`"));
    }
}

#[test]
fn a_compiled_grader_must_look_at_the_result() {
    if !has(&["g++"]) {
        return;
    }
    for extension in ["c", "cpp"] {
        let folder = Folder::new();
        let with_test = |test: &str| {
            let main =
                format!("int main() {{ int got = even(3); puts({test} ? \"ok\" : \"no\"); }}");
            let grader = format!("#include <stdio.h>\nint even(int);\n{main}");
            folder.put(&format!("p/tools/grader.{extension}"), grader)
        };
        folder
            .case("p/1", "", "ok\n")
            .put(&format!("class/ann.{extension}"), "int even(int n) { return n % 2 == 0; }");
        refused(with_test("!(got = 0)"), "", "does nothing passes");
        with_test("got == 0").json("grade class p").exits(0).gets("AC");

        let expect = "#include <stdlib.h>\nvoid expect(int holds) { if (!holds) abort(); }";
        let grader = "#include <stdio.h>\n#include \"expect.h\"\nint even(int);
            int main() { expect(even(3) == 0); puts(\"ok\"); }";
        folder.put("p/tools/expect.h", "void expect(int);");
        folder.put(&format!("p/tools/expect.{extension}"), expect);
        folder.put(&format!("p/tools/grader.{extension}"), grader);
        folder.json("grade class p").exits(0).gets("AC");
    }
}

#[test]
fn a_c_grader_brings_its_helpers_but_no_solution() {
    if has(&["gcc"]) {
        let folder = Folder::new();
        folder.case("p/1", "", "7").put("p/tools/show.h", "void show(int);");
        folder.put("p/tools/show.c", "#include <stdio.h>\nvoid show(int n) { printf(\"%d\", n); }");
        let (add, grader) = (
            "int add(int a, int b) { return a + b; }",
            "#include \"add.h\"\n#include \"show.h\"\nint main() { show(add(3, 4)); }",
        );
        folder.put("p/tools/add.h", "int add(int, int);").put("p/tools/add.c", add);
        folder.put("p/tools/Grader.c", grader).put("class/ann.c", add);
        folder.put("class/bob.c", "#error Grader.c:1:1: error: expected\n");
        folder.put("class/cy.c", "int sum(int a, int b) { return a + b; }");
        folder.json("grade class p").exits(0).gets("AC CE CE");
    }
}

#[test]
fn a_star_import_brings_only_what_the_grader_asks_for() {
    if !has(&["python3"]) {
        return;
    }
    let add = "def add(a, b): return a + b\n";
    let with_grader = |grader: &str, students: &[&str]| {
        let folder = Folder::new();
        folder.case("p/1", "3 4", "7").put("p/tools/grader.py", grader);
        for (at, code) in students.iter().enumerate() {
            folder.put(&format!("class/s{at}.py"), format!("{add}{code}"));
        }
        folder
    };
    let grade = "grade class p --time 10s";
    let reads = "def read(): return list(map(int, input().split()))\nfrom solution import *\n";
    let helpers = ["def read(file): pass", "list = [1]", "from os import *", "def map(): pass"];
    let folder = with_grader(&format!("{reads}print(add(*read()))"), &helpers);
    folder.json(grade).exits(3).gets("JE AC AC JE").says("map replaces the one");
    folder.put("p/submissions/accepted/a.py", add).json(grade).exits(0).gets("AC AC AC AC");

    // A built-in's namesake may be part of the task.
    let (right, wrong) = ("def abs(n): return n", "def abs(n): return 0");
    let folder = with_grader(&format!("{reads}print(abs(add(*read())))"), &[right, wrong]);
    folder.json(grade).gets("AC JE");
    folder.put("p/submissions/accepted/a.py", format!("{add}{right}")).json(grade).gets("AC WA");

    let stand_in = format!("def add(a, b): pass\n{reads}print(add(*read()))");
    let folder = with_grader(&stand_in, &["", "add = max"]);
    folder.put("p/submissions/accepted/a.py", add).json(grade).gets("AC WA");
}

#[test]
fn a_grader_and_a_submission_may_use_the_same_names() {
    if !has(&["gcc", "g++", "javac"]) {
        return;
    }
    let (in_c, add) = ("int main() { printf(\"%d\", add(3, get())); }", "int add(int a, int b)");
    let linked =
        format!("#include <stdio.h>\nint n; int get() {{ return n + 4; }}\n{add};\n{in_c}");
    let inline =
        linked.replace("int n; int get", "static int n; inline __attribute__((noinline)) int get");
    let own =
        format!("int n = 1; int get() {{ return n - 1; }}\n{add} {{ return a + b + get(); }}");
    let java = "class N { int n = 4; } public class Grader { public static void main(String[] a) {
        System.out.println(Adder.add(3, new N().n)); } }";
    for (name, grader, right) in [
        ("grader.c", linked.clone(), own.clone()),
        ("grader.c", format!("#include \"solution.c\"\n{linked}"), format!("static {own}")),
        ("grader.cpp", inline, own.replace("int get", "inline __attribute__((noinline)) int get")),
        (
            "grader.cpp",
            linked.replace("get", "size"),
            format!(
                "#include <string>\n{}",
                own.replace("1; }", "std::string(\"a\").size(); }").replace("get", "size")
            ),
        ),
        (
            "Grader.java",
            java.into(),
            format!("class N {{}} class Adder {{ static {add} {{ return a + b; }} }}"),
        ),
    ] {
        let (folder, extension) = (Folder::new(), name.split_once('.').unwrap().1);
        folder.case("p/1", "", "7").put(&format!("p/tools/{name}"), grader);
        folder.put(&format!("class/ann.{extension}"), &right);
        folder.put(&format!("class/bob.{extension}"), right.replace("a + b", "a * b"));
        folder.json("grade class p --time 10s").exits(0).gets("AC WA");
    }

    let (folder, right) = (Folder::new(), format!("{add} {{ return a + b; }}"));
    folder.case("p/1", "", "7").put("p/tools/grader.c", &linked);
    folder.put("class/ann.c", format!("int get() {{ return 0; }} {right}"));
    folder.json("grade class p").exits(3).gets("JE").says("both define get");

    folder.put("p/tools/get.h", "int get();").put("p/tools/get.c", "int get() { return 4; }");
    folder
        .put("p/tools/grader.c", format!("#include <stdio.h>\n#include \"get.h\"\n{add};\n{in_c}"));
    folder.put("class/ann.c", own).json("grade class p").exits(3).gets("JE").says("get.c");
    folder.put("p/submissions/accepted/a.c", right).json("grade class p").exits(0).gets("AC");
}

#[test]
fn java_assertions_are_on_in_tools_and_off_in_submissions() {
    if has(&["javac"]) {
        let checker =
            "public class Checker { public static void main(String[] a) throws Exception {
            assert new java.util.Scanner(new java.io.File(a[1])).nextInt() == 7; } }";
        class("Checker.java", checker).json("grade class p").exits(0).gets("AC WA");

        let folder = Folder::new();
        let grader = "public class Grader { public static void main(String[] a) {
            assert Adder.add(3, 4) == Known.SUM; System.out.println(\"ok\"); } }";
        let adder =
            "public class Adder { static int add(int a, int b) { assert false; return a + b; } }";
        folder.case("p/1", "", "ok").put("p/tools/Grader.java", grader);
        folder.put("p/tools/Known.java", "class Known { static int SUM = 7; }");
        folder.put("a.java", adder).put("b.java", adder.replace('+', "*"));
        folder.json("run p -s a.java -s b.java").gets("AC RE");
        folder
            .put("p/tools/Grader.java", grader.replace("assert Adder", "boolean isRight = Adder"));
        refused(folder.put("class/ann.java", adder), "", "does nothing passes");
    }
}

#[test]
fn a_tool_is_found_in_any_letter_case_with_its_data() {
    let folder = class("CHECKER.sh", "grep -qxFf $2 allowed.txt");
    folder.put("p/tools/allowed.txt", "7\n8\n").put("class/cy.sh", "echo 9");
    folder.json("grade class p").exits(0).gets("AC AC WA");
    folder.put("p/tools/scorer.sh", SAME).judge("grade class p").exits(2).says("keep one");
    class("checker.lisp", "").judge("grade class p").exits(2).says("no language");
}

#[test]
fn control_runs_show_whether_a_validator_takes_the_group() {
    let verify = |validator: &str| {
        let folder = Folder::new();
        folder.case("cases/p/small/1", "50\n", "50\n").put("cases/p/tools/validator.sh", validator);
        folder.put("judge.toml", "[[problem.p.subtask]]\nname = 'small'\npoints = 30\n");
        folder.judge("verify p")
    };
    let limit = "read n; [ \"$n\" -le $most ] || { echo usage: --group broken >&2; exit 1; }";
    verify(&format!("most=100; [ \"$1\" = --group ] && most=10; {limit}")).exits(1).says("small/1");
    for refusal in ["exit 1", "{ echo no file $1 >&2; exit 2; }"] {
        verify(&format!("most=100; [ $# = 0 ] || {refusal}; {limit}")).exits(0);
    }
}

#[test]
fn a_scorer_may_refuse_a_third_argument_with_any_exit_code() {
    let folder = Folder::new();
    let scorer = "[ $# = 2 ] || exit 2; echo \"Score = $(cat $2)\"";
    folder.put("p/1.in", "").put("p/tools/scorer.sh", scorer).put("class/ann.sh", "echo 12");
    assert_eq!(scores(folder.json("grade class p --objective max").exits(0)), [12.0]);
}
