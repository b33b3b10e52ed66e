//! `judge grade`.

use rustix::process::Signal;

use crate::support::*;

/// Two problems, `sum` and `twice`.
pub fn course() -> Folder {
    let folder = Folder::new();
    folder.put("judge.toml", "").case("cases/sum/sample/1", "1 2\n", "3\n").case(
        "cases/sum/hidden/zebra",
        "40000 1234\n",
        "41234\n",
    );
    folder.case("cases/twice/1", "4\n", "8\n");
    folder
}

pub const TWICE_SH: &str = "read n; echo $((2 * n))";

/// Each result as `student problem verdict score`.
pub fn marks(report: &serde_json::Value) -> Vec<String> {
    let line = |result: &serde_json::Value| {
        let [student, problem, verdict] =
            ["student", "problem", "verdict"].map(|key| result[key].as_str().unwrap());
        format!("{student} {problem} {verdict} {}", result["score"])
    };
    report["results"].as_array().unwrap().iter().map(line).collect()
}

#[test]
fn everyone_gets_a_row_and_a_reason() {
    let folder = course();
    folder.put("class/ann/sum.sh", SUM_SH).put("class/ann/src/Twice.SH", TWICE_SH);
    folder.put("class/bob/sum.sh", "if").put("class/bob/twice.docx", "").put("class/cy/.keep", "");
    folder
        .put("class/dee/hw1_sum.sh", SUM_SH)
        .put("class/dee/sum_old.sh", "echo 3")
        .put("class/dee/other.sh", "");
    folder.put(
        "class/eve.zip",
        zip(&[("work/sum/main.sh", b"echo 3"), ("work/twice.sh", TWICE_SH.as_bytes())]),
    );
    folder
        .put("class/fay.zip", "damaged")
        .put("class/gus_twice.sh", TWICE_SH)
        .put("class/grades.csv", "");
    let run = folder.json("grade class");
    #[rustfmt::skip]
    assert_eq!(marks(&run.exits(0).report()), [
        "ann sum AC 100", "ann twice AC 100", "bob sum CE 0", "bob twice SKIP 0", "cy sum SKIP 0", "cy twice SKIP 0",
        "dee sum AC 100", "dee twice SKIP 0", "eve sum WA 50", "eve twice AC 100", "fay sum SKIP 0", "fay twice SKIP 0",
        "gus sum SKIP 0", "gus twice AC 100",
    ]);
    for reason in [
        "does not compile",
        "twice.docx is not source code",
        "nothing was handed in",
        "took hw1_sum.sh, not sum_old.sh",
        "other.sh cannot serve",
        "cannot unpack fay.zip",
        "grades.csv",
    ] {
        assert!(run.stderr.contains(reason), "{reason}: {run}");
    }
}

#[test]
fn downloads_and_flat_folders_are_understood() {
    let (right, wrong) = (SUM_SH.as_bytes(), &b"echo 3"[..]);
    let moodle = zip(&[
        ("Zoë Ng_11_assignsubmission_file_/work.sh", right),
        ("Al Li_12_assignsubmission_file/a.sh", wrong),
        ("Al Li_13_assignsubmission_file_sum.sh", right),
        ("Bo_14_assignsubmission_onlinetext_/onlinetext.html", b""),
    ]);
    let canvas = zip(&[
        ("lial_12_901_sum.sh", wrong),
        ("lial_12_902_sum-1.sh", right),
        ("ngzoe_LATE_11_903_my_work.sh", wrong),
    ]);
    let flat = zip(&[("hw/s10.sh", right), ("hw/s9.sh", wrong), ("__MACOSX/hw/._s9.sh", b"")]);
    let graded = |class: Vec<u8>| {
        marks(&course().put("class.zip", class).json("grade class.zip sum").exits(0).report())
    };
    assert_eq!(
        graded(moodle),
        ["Al Li (12) sum WA 50", "Al Li (13) sum AC 100", "Bo sum SKIP 0", "Zoë Ng sum AC 100"]
    );
    assert_eq!(graded(canvas), ["lial sum AC 100", "ngzoe sum WA 50"]);
    assert_eq!(graded(flat), ["s9 sum WA 50", "s10 sum AC 100"]);
}

#[test]
fn wrappers_and_odd_names_neither_merge_nor_split_students() {
    let (right, wrong) = (SUM_SH.as_bytes(), &b"echo 3"[..]);
    let inner = zip(&[("ann.sh", right), ("bob.sh", wrong)]);
    let classes: [&[(&str, &[u8])]; 10] = [
        &[("submissions.zip", &inner)],
        &[("README.md", b""), ("hw/ann_sum.sh", right), ("hw/bob_sum.sh", wrong)],
        &[("hw/ann/a.sh", right), ("hw/bob/a.sh", wrong), ("hw/sum.pdf", b"")],
        &[("cs1_2031_1_work/ann.sh", right), ("cs1_2031_1_work/bob.sh", wrong)],
        &[("class/q1.sh", right), ("class/q2.sh", wrong)],
        &[("hw_1_0101_ann.sh", right), ("hw_1_0102_bob.sh", wrong)],
        &[
            ("ann_sum.sh", wrong),
            ("Ann_sum (2).sh", right),
            ("ann_twice.sh", wrong),
            ("bob_sum.sh", wrong),
        ],
        &[("ann/twice.sh", wrong), ("ann/work.sh", right), ("bob/sum.sh", wrong)],
        &[
            ("de_ann_1_7_a.sh", wrong),
            ("de_ann_1_8_a-1.sh", right),
            ("de_bob_2_9_a.sh", wrong),
            ("de_bob_2_text.html", b""),
        ],
        &[
            ("A_1_assignsubmission_file_/a.sh", right),
            ("B_2_assignsubmission_file_/a.sh", wrong),
            ("B_2_assignfeedback_file_/a.sh", right),
        ],
    ];
    for class in classes {
        course().put("class.zip", zip(class)).json("grade class.zip sum").gets("AC WA");
    }
}

#[test]
fn a_numbered_copy_is_neither_a_new_student_nor_a_new_version() {
    let folder = course();
    folder.put("class/di (1).sh", SUM_SH).put("class/ed.sh", SUM_SH);
    folder.json("grade class sum").gets("AC AC");
    folder
        .put("class/di.sh", "")
        .judge("grade class sum")
        .exits(2)
        .says("class/di (1).sh is more work by di");
}

#[test]
fn a_checker_beside_judge_toml_is_not_ignored() {
    let folder = Folder::new();
    folder.put("judge.toml", "").case("cases/sum/1", "1 2", "3").put("class/ann.sh", "echo 3");
    folder.put("tools/checker.sh", "exit 1").judge("grade class").exits(2).says("tools/checker.sh");
    folder.put("judge.toml", "[problem.sum]\nchecker = 'tokens'").json("grade class").gets("AC");
}

#[test]
fn a_folder_that_may_hold_students_is_neither_split_nor_marked_as_one() {
    let classes: [(&str, &[&str]); 13] = [
        ("ann", &["ann/hw.sh", "ann/scrap.sh"]),
        ("hw", &["hw/ann/sum.sh", "hw/bob/sum.sh", "starter/sum.sh"]),
        ("submissions", &["submissions/ann.sh", "submissions/bob.sh", "given/sum.sh"]),
        ("late", &["ann/sum.sh", "bob/sum.sh", "late/cy/sum.sh"]),
        ("late", &["ann.sh", "bob.sh", "late/cy.sh"]),
        ("Late work", &["ann.sh", "bob.sh", "Late work/cy.sh", "Late work/di.sh"]),
        ("am", &["am/ann.sh", "am/bob.sh", "am/cy.sh", "pm/di.sh", "pm/ed.sh", "pm/fay.sh"]),
        ("am", &["am/class/ann/a.sh", "am/class/bob/a.sh", "pm/class/cy/a.sh", "pm/class/di/a.sh"]),
        ("sum", &["sum/ann.sh", "sum/bob.sh", "twice/ann.sh", "twice/bob.sh"]),
        ("am", &["am/ann/sum.sh", "am/bob/sum.sh", "pm/cy/sum.sh", "pm/di/sum.sh"]),
        ("all", &["all/ann/sum.sh", "all/bob/sum.sh", "notes.txt"]),
        ("late", &["all/A_1_assignsubmission_file_/a.sh", "late/B_2_assignsubmission_file_/a.sh"]),
        (
            "all",
            &["all/a/a.sh", "all/b/a.sh", "all/c/a.sh", "all/d/a.sh", "all/e/a.sh", "key/a.sh"],
        ),
    ];
    let graded = |names: &[&str]| {
        let files = Vec::from_iter(names.iter().map(|name| (*name, SUM_SH.as_bytes())));
        course().put("class.zip", zip(&files)).json("grade class.zip sum")
    };
    for (doubtful, names) in classes {
        graded(names).exits(2).says(&format!("cannot tell whether class.zip/{doubtful} holds"));
    }
    graded(&["ann/app/a.sh", "ann/lib/a.sh", "bob/app/a.sh", "bob/lib/a.sh"]).gets("AC AC");
    graded(&["ann/app/a.sh", "ann/lib/a.sh", "bob/a.sh"]).gets("AC AC");
    graded(&["ann_late/hw.sh", "ann_late/scrap.sh", "late/sum.sh"]).gets("AC AC");

    let section = |names: [&str; 2]| zip(&names.map(|name| (name, SUM_SH.as_bytes())));
    let (am, pm) = (section(["ann/a.sh", "bob/a.sh"]), section(["cy/a.sh", "di/a.sh"]));
    let folder = course();
    folder.put("class/am.zip", &am).put("class/pm.zip", &pm);
    folder.judge("grade class sum").exits(2).says("cannot tell whether class/am.zip holds");
    folder.put("moved/am/am.zip", &am).put("moved/pm/pm.zip", &pm);
    folder.json("grade moved sum").gets("AC AC");
}

#[test]
fn what_a_lone_folder_holds_is_told_by_its_files_or_else_asked() {
    if !has(&["python3"]) {
        return;
    }
    let folder = course();
    let work = "import zed\nprint(sum(map(int, input().split())))";
    folder.put("class/ann/week1/hw.py", work).put("class/ann/week1/zed.py", "N = 0");
    assert_eq!(marks(&folder.json("grade class sum").report()), ["ann sum AC 100"]);
    folder.put("class/ann/week1/scrap.py", "print(0)");
    folder.judge("grade class sum").exits(2).says("cannot tell whether class/ann/week1 holds");
    let run = folder.json("grade class/ann sum --one-student");
    assert_eq!(marks(&run.report()), ["ann sum AC 100"]);
    // Students may have the names of a project's parts.
    folder.put("wrapped/a/app/a.sh", SUM_SH).put("wrapped/a/lib/a.sh", "echo 3");
    folder.json("grade wrapped sum").gets("AC WA");
}

#[test]
fn a_class_of_one_is_not_split_into_its_files() {
    for others in [["venv/pyvenv.cfg", "utils.sh"], ["src/aid.sh", "aid.sh"], ["data/a", "old.sh"]]
    {
        let folder = course();
        for name in others {
            folder.put(&format!("class/ann/{name}"), "");
        }
        let run = folder.put("class/ann/work.sh", SUM_SH).json("grade class sum");
        assert_eq!(marks(&run.report()), ["ann sum AC 100"]);
    }
    let folder = course();
    folder.put("class/hw/venv/pyvenv.cfg", "").put("class/hw/ann/a.sh", SUM_SH);
    folder.put("class/hw/bob/a.sh", "echo 3").json("grade class sum").gets("AC WA");
}

#[test]
fn the_teachers_files_and_the_students_stay_apart() {
    let folder = Folder::with_case();
    folder.put("class/ann/a.sh", SUM_SH).put("class/bob/a.sh", SUM_SH).case(
        "class/bob/planted",
        "1 1",
        "no",
    );
    (0..2).for_each(|_| _ = folder.json("grade class --feedback class/out").gets("AC AC"));
    course().put("ann.sh", SUM_SH).put("bob.sh", "echo 3").json("grade . sum").gets("AC WA");
}

#[test]
fn the_program_is_told_from_its_tests_scripts_and_helpers() {
    if !has(&["gcc", "python3", "pypy3", "javac"]) {
        return;
    }
    let folder = course();
    folder
        .put("class/a/twice.py", "print(8)")
        .put("class/a/test_twice.py", "import twice; exit(1)");
    folder
        .put("class/b/work.py", "print(8)")
        .put("class/b/run.sh", "exit 1")
        .put("class/b/__init__.py", "");
    folder.put(
        "class/c/src/main.c",
        "int eight(), printf(); int main() { printf(\"%d\", eight()); }",
    );
    folder
        .put("class/c/twice.c", "// main() calls this\nint eight() { return 8; }")
        .put("class/c/old/twice.c", "int eight() { return 7; }");
    folder.put("class/d/Main.java", format!("public class {} {{}}", "A".repeat(300)));
    let report =
        folder.json("grade class twice --language pypy").gets("AC AC AC CE").exits(0).report();
    assert_eq!([0, 2].map(|at| report["results"][at]["language"].clone()), ["pypy", "c"]);
}

#[test]
fn work_in_several_files_is_built_whole() {
    if !has(&["gcc", "python3", "javac"]) {
        return;
    }
    let folder = course();
    folder.put(
        "class/c/main.c",
        "#include <stdio.h>\n#include \"eight.h\"\nint main() { printf(\"%d\", eight()); }",
    );
    folder
        .put("class/c/eight.h", "int eight();")
        .put("class/c/eight.c", "int eight() { return 8; }")
        .put("class/c/scrap.c", "broken");
    folder.put(
        "class/j/App.java",
        "class App { public static void main(String[] a) { System.out.println(Aid.N); } }",
    );
    folder.put("class/j/Aid.java", "class Aid { static int N = 8; }");
    folder.put("class/p/work.py", "import aid\nprint(aid.N)").put("class/p/aid.py", "N = 8");
    folder.json("grade class twice").gets("AC AC AC");
}

#[test]
fn no_student_can_use_or_disturb_another() {
    if !has(&["python3"]) {
        return;
    }
    let folder = course();
    let ann = folder.put("class/ann.py", "print(8)").path("class/ann.py").display().to_string();
    folder
        .put("class/imports.py", "import ann")
        .put("class/reads.sh", format!("python3 {ann}"))
        .put("class/spoils.sh", format!("echo > {ann}"));
    folder
        .link("class/links.py", "ann.py")
        .link("class/nested/twice.py", "../ann.py")
        .put("class/bomb.zip", zip(&[("../ann.py", b"")]));
    folder.json("grade class twice").exits(0).gets("AC SKIP RE SKIP SKIP RE RE");
    assert_eq!(folder.read("class/ann.py"), "print(8)");
}

#[test]
fn only_what_changed_runs_again() {
    let folder = course();
    let grade = |flags: &str| {
        Run::of(
            folder
                .command(&format!("grade class sum {flags}"))
                .env("XDG_CACHE_HOME", folder.path(".cache")),
        )
    };
    folder.put("class/ann.sh", SUM_SH).put("class/bob.sh", "echo 3");
    grade("").says("4 runs made, 0 kept");
    grade("").says("0 runs made, 4 kept");
    folder.put("class/bob.sh", SUM_SH);
    grade("").says("2 runs made, 2 kept").says("mean 100");
    folder.put("cases/sum/sample/1.ans", "4");
    grade("").says("2 runs made, 2 kept").says("mean 50");
    folder.put("cases/sum/tools/checker.sh", "read a < $2; read b < $3; [ ${#a} = ${#b} ]");
    grade("").says("4 runs made").says("mean 100");
    folder.put("cases/sum/tools/checker.sh", "cmp -s -n 1 $2 $3");
    grade("").says("4 runs made").says("mean 50");
    grade("--time 3s").says("4 runs made");
    grade("--fresh").says("4 runs made");
}

#[test]
fn a_killed_run_resumes_where_it_was() {
    let (folder, gate) = (course(), Folder::new());
    let closed = gate.put("closed", "").path("closed").display().to_string();
    folder.put("class/ann.sh", SUM_SH);
    folder.put(
        "class/bob.sh",
        format!("read a b; [ $a != 1 -a -e {closed} ] && sleep 57.0171; echo $((a + b))"),
    );
    let line = format!("grade class sum -j 1 --time 100s --allow-read {}", gate.root().display());
    let mut judge = folder.start(&line, "log");
    eventually("the last case starts", || is_running("57.0171"));
    judge.signal(Signal::KILL);
    judge.0.wait().unwrap();
    std::fs::remove_file(closed).unwrap();
    folder.json(&line).gets("AC AC").says("1 run made, 3 kept");
}

#[test]
fn feedback_shows_the_samples_and_nothing_hidden() {
    let folder = course();
    folder
        .put("class/../class/ann.sh", "read a b; echo seen $a; echo seen $b >&2")
        .put("class/bob.sh", "read a b; exit $((b % 256))");
    folder
        .put("cases/sum/tools/checker.sh", "cat $1 $2 $3 >&2; cmp -s $2 $3")
        .judge("grade class sum --feedback out")
        .exits(0);
    let (ann, bob) = (folder.read("out/ann.txt"), folder.read("out/bob.txt"));
    assert!(
        ["1 2", "seen 1", "seen 2", "Hidden cases: 1 wrong answer"]
            .iter()
            .all(|part| ann.contains(part)),
        "{ann}"
    );
    assert!(bob.contains("exit code 2") && bob.contains("1 crashed"), "{bob}");
    assert!(
        !["40000", "1234", "210", "zebra"]
            .iter()
            .any(|secret| ann.contains(secret) || bob.contains(secret))
    );
    folder
        .put("out/ann.txt", "my notes")
        .judge("grade class sum --feedback out")
        .exits(2)
        .says("kept");
}

#[test]
fn a_broken_problem_grades_nobody() {
    course()
        .put("class/ann.sh", SUM_SH)
        .put("cases/sum/2.in", "")
        .judge("grade class sum")
        .exits(3)
        .says("2.in has no answer");
    course().put("class/.keep", "").judge("grade class").exits(2).says("no students");
}

/// A program for `sum` that stops at the hidden case until the file `gate/open` is made.
fn waits_at_gate(gate: &Folder, mark: &str) -> String {
    let open = gate.path("open").display().to_string();
    format!(
        "read a b; [ $a = 1 ] || for _ in $(seq 900); do [ -e {open} ] || sleep {mark}; done; echo $((a + b))"
    )
}

#[test]
fn a_case_that_is_edited_during_grading_leaves_no_result_behind() {
    let (folder, gate) = (course(), Folder::new());
    folder.put("class/ann.sh", waits_at_gate(&gate, "0.10731")).put("class/bob.sh", SUM_SH);
    let line = format!("grade class sum -j 1 --time 100s --allow-read {}", gate.root().display());
    let mut judge = folder.start(&line, "log");
    eventually("the hidden case starts", || is_running("0.10731"));
    folder.put("cases/sum/hidden/zebra.ans", "99\n");
    gate.put("open", "");
    assert_eq!(judge.0.wait().unwrap().code(), Some(3));
    assert!(folder.read("log").contains("the case was changed"), "{}", folder.read("log"));
    folder
        .put("cases/sum/hidden/zebra.ans", "41234\n")
        .json(&line)
        .gets("AC AC")
        .says("2 runs made, 2 kept");
}

#[test]
fn long_work_reports_progress_and_shows_what_it_has_when_interrupted() {
    let (folder, gate) = (course(), Folder::new());
    folder.put("class/ann.sh", "echo 4").put("class/bob.sh", waits_at_gate(&gate, "0.10732"));
    let commands = [
        ("grade class sum", "ann  sum  0 WA"),
        ("run sum -s class/ann.sh -s class/bob.sh", "sum  class/bob.sh  1 AC of 2 cases"),
        ("compare sum class/ann.sh class/bob.sh", "2 WA of 2 cases\n  sample/1: WA: line 1"),
    ];
    let start = |at: usize| {
        folder.start(
            &format!("{} -j 1 --time 100s --allow-read {}", commands[at].0, gate.root().display()),
            &format!("{at}.log"),
        )
    };
    for (at, mut judge) in [0, 1, 2].map(start).into_iter().enumerate() {
        let log = || folder.read(&format!("{at}.log"));
        eventually("progress is reported", || log().contains("3 of 4 runs"));
        judge.signal(Signal::INT);
        assert_eq!(judge.0.wait().unwrap().code(), Some(130));
        let shown = log().split_once("interrupted: 3 of 4 runs\n").map(|(_, rest)| rest.to_owned());
        assert!(
            shown.is_some_and(|shown| shown.contains(commands[at].1) && !shown.contains("JE")),
            "{}",
            log()
        );
    }
}

#[test]
fn what_a_person_wrote_in_the_marks_or_the_feedback_is_kept() {
    let folder = course();
    let grade = |ann: &str| {
        folder.put("class/ann.sh", ann).judge("grade class sum --feedback out --csv marks.csv")
    };
    folder.put("class/bob.sh", "echo 3");
    grade("echo 3");
    grade("echo 4").exits(0).never_says("edited");
    for copy in ["edited", "edited-2"] {
        let (notes, marks) =
            (folder.read("out/ann.txt") + copy, folder.read("marks.csv").replace(",50,", ",77,"));
        folder.put("out/ann.txt", &notes).put("marks.csv", &marks);
        grade(SUM_SH).exits(0).says(&format!("kept as marks.{copy}.csv")).never_says("bob.txt");
        assert_eq!(folder.read(&format!("out/ann.{copy}.txt")), notes);
        assert_eq!(folder.read(&format!("marks.{copy}.csv")), marks);
        assert!(folder.read("out/ann.txt").contains("100 of 100"));
    }
}

#[test]
fn a_crashs_reason_is_its_exception() {
    if !has(&["python3"]) {
        return;
    }
    let folder = course();
    folder
        .put("class/ann.py", "1 / 0")
        .put("class/bob.py", "raise type('N' + input().split()[0] + 'Error', (Exception,), {})");
    folder
        .judge("grade class sum --csv - --feedback out")
        .says("ZeroDivisionError: division by zero")
        .never_says("exit code");
    assert!(folder.read("out/ann.txt").contains("Hidden cases: 1 crashed (ZeroDivisionError)"));
    assert!(!folder.read("out/bob.txt").contains("40000"));
}

#[test]
fn folders_that_may_be_separate_problems_are_not_joined_in_silence() {
    let folder = Folder::new();
    folder.case("cases/ex1/1", "1 2\n", "3\n").case("cases/ex2/1", "1 2\n", "2\n");
    folder.put("class/s01/ex1.sh", SUM_SH);
    folder.judge("grade class").says("cases/ (ex1, ex2) are judged as one problem");
    folder.put("judge.toml", "").judge("grade class").never_says("as one problem");
}
