//! Time, memory and output limits, and what is left when a case ends.

use rustix::process::Signal;

use crate::support::*;

const PROGRAM: &str = include_str!("../programs/limits.c");

/// Each row is an input of the program, its verdict, and words of the message.
#[track_caller]
fn check(flags: &str, rows: &[(&str, &str, &str)]) -> Option<serde_json::Value> {
    if !has(&["gcc"]) {
        return None;
    }
    let folder = Folder::new();
    for (at, row) in rows.iter().enumerate() {
        folder.case(&at.to_string(), row.0, "done\n");
    }
    let run = folder.grade("limits.c", PROGRAM, flags);
    for ((input, verdict, words), (got, message)) in
        rows.iter().zip(run.cases("verdict").iter().zip(run.cases("message")))
    {
        assert!(got == verdict && message.contains(words), "{input}: {got}: {message}");
    }
    Some(run.result()["cases"].take())
}

#[test]
fn time_is_cpu_time_of_every_thread_and_child() {
    let slow = ["spin 60000", "threads 200", "children 200", "unwaited 200"]
        .map(|input| (input, "TLE", "time limit"));
    check(
        "--time 500ms",
        &[
            &slow[..],
            &[("threads 50", "AC", ""), ("children 50", "AC", ""), ("sleep 60", "TLE", "idle")],
        ]
        .concat(),
    );
}

#[test]
fn load_never_decides_a_verdict() {
    check("--time 400ms -j 16", &[("spin 320", "AC", ""), ("spin 500", "TLE", "")].repeat(8));
}

#[test]
fn a_close_call_is_marked() {
    let Some(cases) =
        check("--time 500ms -j 2", &[("spin 560", "TLE", ""), ("spin 100", "AC", "")])
    else {
        return;
    };
    assert_eq!((cases[0]["close"].as_bool(), cases[1]["close"].as_bool()), (Some(true), None));
}

#[test]
fn memory_is_counted_however_it_is_taken() {
    let rows = [
        ("touch 2048", "MLE", "64 MiB"),
        ("hogs 40", "MLE", ""),
        ("shared 256", "MLE", ""),
        ("unshared 256", "AC", ""),
        ("touch 40", "AC", ""),
        ("reserve 2048", "AC", ""),
    ];
    check("--memory 64MiB --time 10s", &[&rows[..], &[("touch 128", "MLE", ""); 10]].concat());
}

#[test]
fn the_stack_may_use_all_the_memory() {
    check("--time 10s", &[("recurse 100", "AC", ""), ("recurse 100000", "MLE", "stack")]);
}

#[test]
fn one_huge_stack_frame_is_charged_for_what_it_touches() {
    let source = r#"#include <stdio.h>
int main(void) {
    volatile char frame[200 << 20];
    int mib;
    scanf("%d", &mib);
    for (int at = 0; at < mib << 20; at += 4096) frame[at] = 1;
    puts("done");
}"#;
    if has(&["gcc"]) {
        let folder = Folder::new();
        let run = folder.case("1", "200", "done").grade("a.c", source, "--memory 64MiB --time 10s");
        run.gets("MLE");
    }
}

#[test]
fn a_raised_stack_limit_is_still_within_the_memory_limit() {
    let source = "import resource, sys
resource.setrlimit(resource.RLIMIT_STACK, (resource.RLIM_INFINITY, resource.RLIM_INFINITY))
sys.setrecursionlimit(10**8)
def down(n): return n and down(n - 1)
print(down(int(input())))";
    if has(&["python3"]) {
        let folder = Folder::new();
        folder.case("1", "10000", "0").case("2", "3000000", "0");
        let run = folder.grade("a.py", source, "--memory 64MiB --time 10s");
        assert_eq!(run.cases("verdict"), ["AC", "MLE"], "{run}");
    }
}

#[test]
fn a_thread_that_ran_out_of_memory_explains_a_failure_but_never_makes_one() {
    let source = "import threading
thread = threading.Thread(target=lambda: [0] * 2**42)
thread.start(); thread.join()
print(input())";
    if has(&["python3"]) {
        let folder = Folder::new();
        let run = folder.case("1", "a", "a").case("2", "a", "b").grade("a.py", source, "");
        assert_eq!(run.cases("verdict"), ["AC", "MLE"], "{run}");
        folder.grade("b.py", "import sys; print('MemoryError', file=sys.stderr)", "").gets("WA");
    }
}

#[test]
fn a_crash_is_named() {
    check(
        "",
        &[
            ("null 0", "RE", "SIGSEGV"),
            ("assert 0", "RE", "SIGABRT"),
            ("exit 3", "RE", "exit code 3"),
        ],
    );
}

#[test]
fn the_output_limit_is_passed_by_one_byte_and_not_before() {
    let folder = Folder::new();
    folder.case("at", "1024", "").case("over", "1025", "");
    folder.put("a.sh", "read n; printf \"%${n}s\" ''");
    // The first checker reads the output as it comes, and the second from a file.
    for checker in ["tokens", "unordered"] {
        let run = folder.json(&format!("run a.sh --output-limit 1KiB --checker {checker}"));
        assert_eq!(run.cases("verdict"), ["AC", "OLE"], "{run}");
    }
}

#[test]
fn output_files_and_processes_are_bounded() {
    let rows = [
        ("print 10000", "OLE", "output limit"),
        ("files 200", "OLE", "files"),
        ("stderr 10", "AC", ""),
        ("crowd 700", "RE", ""),
    ];
    check("--output-limit 1MiB --time 10s --memory 2GiB", &rows);
}

#[test]
fn a_child_may_finish_after_its_parent_and_costs_no_tle_if_it_never_does() {
    let rows = [("late 200", "AC", ""), ("late-spin 50", "AC", ""), ("runaway 20000", "AC", "")];
    check("--time 1s", &rows);
}

#[test]
fn a_sleeping_child_does_not_survive_the_case() {
    if check("--time 100s", &[("orphan 0", "AC", "")]).is_some() {
        assert!(!is_running("59.0417"));
    }
}

#[test]
fn large_streams_pass_and_the_output_limit_grows_with_the_answer() {
    let (folder, text) = (Folder::new(), "0123456789abcde\n".repeat(4_400_000));
    folder.case("echo/1", &text, &text).case("unread/1", &text[..10 << 20], "ok\n");
    folder.json("run echo --cmd cat --time 20s").gets("AC");
    folder.json("run unread --cmd 'echo ok'").gets("AC");
}

#[test]
fn the_judges_own_memory_is_not_charged_to_a_program() {
    // The judge holds the files of all five at once, which is 300 MB.
    let folder = Folder::new();
    folder.case("cases/1", "", "").put("data", vec![b'x'; 60 << 20]);
    for name in ["a", "b", "c", "d", "e"] {
        folder.put(&format!("{name}/main.sh"), "");
        std::fs::hard_link(folder.path("data"), folder.path(&format!("{name}/data"))).unwrap();
    }
    let mut judge = folder.command("run cases -s a -s b -s c -s d -s e -j 5 --json -");
    let report = Run::of(judge.env("XDG_CACHE_HOME", folder.path("cache"))).exits(0).report();
    assert!(
        (0..5)
            .all(|at| report["results"][at]["cases"][0]["memory_kib"].as_u64().unwrap() < 24 << 10),
        "{report}"
    );
}

#[test]
fn nothing_outlives_an_interrupted_judge() {
    for (signal, mark) in [(Signal::INT, "58.0131"), (Signal::KILL, "58.0132")] {
        let folder = Folder::with_case();
        folder.case("2", "", "").put("wait.sh", format!("trap '' TERM INT; sleep {mark} & wait"));
        let mut judge = folder.start("run wait.sh -j 2 --time 100s --json results.json", "log");
        eventually("the program starts", || is_running(mark));
        judge.signal(signal);
        assert_eq!(judge.0.wait().unwrap().code(), (signal == Signal::INT).then_some(130));
        // Left alone it would end by itself, so the wait is shorter than its sleep.
        let started = std::time::Instant::now();
        eventually("the program ends", || !is_running(mark));
        assert!(started.elapsed().as_secs() < 45);
        if signal == Signal::INT {
            // The judge ended those programs itself, which must not be saved as their verdict.
            let report: serde_json::Value =
                serde_json::from_str(&folder.read("results.json")).unwrap();
            let verdicts = [0, 1].map(|at| &report["results"][0]["cases"][at]["verdict"]);
            assert!(report["interrupted"] == true && verdicts == ["SKIP"; 2], "{report}");
        } else {
            assert!(!folder.path("results.json").exists());
        }
    }
}

#[test]
fn the_launchers_memory_never_gives_a_small_program_mle() {
    let folder = Folder::new();
    for at in 0..300 {
        folder.case(&at.to_string(), "1\n", "1\n");
    }
    folder.json("run --cmd cat --memory 6MiB").exits(0).gets("AC");
}

#[test]
fn a_run_that_was_cut_short_shows_the_end_of_what_it_printed() {
    let folder = Folder::with_case();
    let steps = "seq -f 'step %g' 5000";
    for (source, flags, verdict) in [
        (format!("{steps}; while :; do :; done"), "", "TLE"),
        (format!("{steps}; sleep 60"), "--checker unordered", "TLE"),
        (format!("{steps} > out.txt; sleep 60"), "--output-file out.txt", "TLE"),
        (format!("{steps}; exit 1"), "", "RE"),
    ] {
        let flags = format!("{flags} --time 200ms --junit r.xml --html r.html");
        let result = folder.grade("a.sh", &source, &flags).gets(verdict).result();
        let output = result["cases"][0]["detail"]["output"].as_str().unwrap();
        assert!(output.starts_with("…\n") && output.ends_with("step 5000"), "{output}");
        for report in ["r.xml", "r.html"] {
            assert!(folder.read(report).contains("step 5000"), "{report}");
        }
    }
    folder.put("a.sh", "echo so far; sleep 60");
    folder.judge("run a.sh --time 200ms").says("so far");
    folder.judge("debug . 1 -s a.sh --time 100ms").says("so far");
}
