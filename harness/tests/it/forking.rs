//! A Python case that is forked from a started interpreter behaves as one that starts cold.

use serde_json::Value;

use crate::sandbox::can_pretend_old_landlock;
use crate::support::*;

const COLD: &str = "[language.python]\nfork = false\n";

/// Reports what a program can see of itself, and then ends in the way that its input names.
const PROGRAM: &str = include_str!("../programs/tell_tale.py");

/// The interpreter's memory is laid out anew on each cold start, so only forks print one address.
const ADDRESS: &str = "import sys; print(id(sys), file=sys.stderr); sys.exit(1)";

fn addresses(folder: &Folder, source: &str, flags: &str) -> Vec<Value> {
    let mut cases = folder.grade("a.py", source, &format!("-j 1 {flags}")).result()["cases"].take();
    cases.as_array_mut().unwrap().iter_mut().map(|case| case["detail"]["stderr"].take()).collect()
}

#[test]
fn cases_fork_unless_a_setting_says_not_to() {
    if !has(&["python3"]) {
        return;
    }
    let folder = Folder::with_case();
    folder.case("2", "", "");
    let forked = addresses(&folder, ADDRESS, "");
    assert!(forked[0].is_string() && forked[0] == forked[1], "{forked:?}");
    let cold = addresses(folder.put("judge.toml", COLD), ADDRESS, "");
    assert_ne!(cold[0], cold[1]);
}

#[test]
fn a_close_call_is_run_again_cold() {
    if !has(&["python3"]) {
        return;
    }
    let folder = Folder::with_case();
    folder.case("2", "", "");
    let source = format!("held = b'x' * (200 << 20)\n{ADDRESS}");
    let used =
        folder.grade("a.py", &source, "").result()["cases"][0]["memory_kib"].as_u64().unwrap();
    let close = addresses(&folder, &source, &format!("--memory {}MiB", used / 1024 + 4));
    assert_ne!(close[0], close[1]);
}

#[test]
fn a_program_cannot_tell() {
    if !has(&["python3"]) {
        return;
    }
    let ways = [
        "look",
        "fall-off",
        "exit-code",
        "exit-text",
        "raise",
        "interrupt",
        "atexit",
        "late-thread",
        "unflushed",
        "finalizer",
        "generator",
        "weakref",
        "kept-by-module",
        "much-garbage",
        "own-stdout",
        "closed-stdout",
        "c-stdio",
        "recursion",
        "signal-main",
        "child",
    ];
    let folder = Folder::new();
    for way in ways {
        folder.case(way, way, "never\n");
    }
    let outcomes = || {
        let mut cases = folder.grade("a.py", PROGRAM, "--time 20s -j 1").result()["cases"].take();
        let shown =
            |case: &mut Value| ["name", "verdict", "message", "detail"].map(|key| case[key].take());
        cases.as_array_mut().unwrap().iter_mut().map(shown).collect::<Vec<_>>()
    };
    let forked = outcomes();
    folder.put("judge.toml", COLD);
    for (forked, cold) in forked.iter().zip(outcomes()) {
        assert_eq!(*forked, cold);
        // Each way must have left some mark, or the comparison would show nothing.
        assert!(cold[3].to_string().contains("mark"), "{cold:?}");
    }
    assert_eq!(forked.len(), ways.len());
}

#[test]
fn nothing_passes_between_forked_cases() {
    if !has(&["python3"]) {
        return;
    }
    let folder = Folder::new();
    for at in 0..3 {
        folder.case(&at.to_string(), "", "False False False");
    }
    let source = "import os, random, sys
print(hasattr(os, 'mark'), 'MARK' in os.environ, os.path.exists('mark'))
os.mark = os.environ['MARK'] = open('mark', 'w').name";
    folder.grade("state.py", source, "-j 1").gets("AC");
    let draws = addresses(&folder, "import random; exit(str(random.random()))", "");
    assert!(draws[0] != draws[1] && draws[1] != draws[2], "{draws:?}");
}

#[test]
fn a_forked_case_has_the_same_sandbox_and_limits() {
    if !has(&["python3"]) {
        return;
    }
    let folder = Folder::new();
    let answer = folder.path("0.ans").display().to_string();
    let refused = |call: &str| (call.to_owned(), "RE");
    let rows = [
        refused(&format!("open('{answer}')")),
        refused(&format!("os.chmod('{answer}', 0o600)")),
        refused("import socket; socket.socket()"),
        refused("os.kill(os.getppid(), 0)"),
        refused("os.listdir('../fork-server')"),
        ("while True: pass".into(), "TLE"),
        ("held = b'x' * (200 << 20)".into(), "MLE"),
        ("while True: print('x' * 9999)".into(), "OLE"),
        ("open('file', 'w').truncate(1 << 30)".into(), "RE"),
        ("os.fork() or os.execlp('sleep', 'sleep', '56.0417')".into(), "AC"),
    ];
    for (at, row) in rows.iter().enumerate() {
        folder.case(&at.to_string(), &row.0, "");
    }
    folder.put("a.py", "import os\nexec(input())");
    let versions: &[_] = if can_pretend_old_landlock() { &["1", "99"] } else { &["99"] };
    for landlock in versions {
        let mut judge = folder
            .command("run a.py -j 1 --time 800ms --memory 64MiB --output-limit 1MiB --json -");
        let run = Run::of(judge.env("JUDGE_TEST_LANDLOCK_ABI", landlock));
        assert_eq!(run.cases("verdict"), rows.each_ref().map(|row| row.1), "{run}");
        assert!(!is_running("56.0417"));
    }
}
