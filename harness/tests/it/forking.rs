//! Which Python cases are forked from a waiting interpreter, and what confines them. The sandbox
//! crate's `warm_python` test compares what they do with a new interpreter.

use serde_json::Value;

use crate::sandbox::can_pretend_old_landlock;
use crate::support::*;

const COLD: &str = "[language.python]\nfork = false\n";

/// The interpreter's memory is laid out anew on each cold start, so only forks print one address.
const ADDRESS: &str = "import sys; print(id(sys), file=sys.stderr); sys.exit(1)";

/// The first few runs of an interpreter start cold, so these cases come before those that matter.
const FILLERS: usize = 3;

/// Has the fillers and then two more cases, all with this input and answer.
fn folder_with_cases(input: &str, answer: &str) -> Folder {
    let folder = Folder::new();
    for at in 0..FILLERS + 2 {
        folder.case(&at.to_string(), input, answer);
    }
    folder
}

/// What the last two cases printed on standard error.
fn last_errors(folder: &Folder, source: &str, flags: &str) -> [Value; 2] {
    let mut cases = folder.grade("a.py", source, &format!("-j 1 {flags}")).result()["cases"].take();
    [FILLERS, FILLERS + 1].map(|at| cases[at]["detail"]["stderr"].take())
}

fn is_forked(folder: &Folder, first_lines: &str, flags: &str) -> bool {
    let [first, second] = last_errors(folder, &format!("{first_lines}\n{ADDRESS}"), flags);
    assert!(first.as_str().is_some_and(|text| text.trim().parse::<u64>().is_ok()), "{first}");
    first == second
}

#[test]
fn cases_fork_unless_a_setting_says_not_to_or_the_program_could_tell() {
    if !has(&["python3"]) {
        return;
    }
    let folder = folder_with_cases("", "");
    assert!(is_forked(&folder, "", "--time 20s"));
    assert!(!is_forked(&folder, "import inspect; assert len(inspect.stack()) == 1", "--time 20s"));
    assert!(!is_forked(&folder, "class Last:\n  def __del__(self): pass", "--time 20s"));
    assert!(!is_forked(folder.put("judge.toml", COLD), "", "--time 20s"));
}

#[test]
fn cases_fork_with_the_users_own_search_path() {
    if !has(&["python3"]) {
        return;
    }
    let (folder, library) = (folder_with_cases("", ""), Folder::new());
    library.put("heapq.py", "OWNER = 'user'");
    folder.put("a.py", format!("import heapq; assert heapq.OWNER == 'user'\n{ADDRESS}"));
    let mut command = folder.command("run a.py -j 1 --time 20s --json -");
    let cases = Run::of(command.env("PYTHONPATH", library.path(""))).result()["cases"].take();
    let [first, second] = [FILLERS, FILLERS + 1].map(|at| &cases[at]["detail"]["stderr"]);
    assert!(first.as_str().unwrap().trim().parse::<u64>().is_ok(), "{first}");
    assert_eq!(first, second);
}

#[test]
fn a_function_is_called_by_drivers_that_were_imported_before_the_fork() {
    if !has(&["python3"]) {
        return;
    }
    let source = "import sys
def f():
    print(id(sys.modules['judge_calling'].call), file=sys.stderr)
    return 1 / 0";
    let errors = last_errors(&folder_with_cases("", "0"), source, "--function f --time 20s");
    assert!(errors[0].as_str().unwrap().contains("File \"a.py\", line 4"), "{errors:?}");
    assert_eq!(errors[0], errors[1]);
}

#[test]
fn a_close_call_is_run_again_cold() {
    if !has(&["python3"]) {
        return;
    }
    let folder = folder_with_cases("", "");
    let source = "held = b'x' * (50 << 20)";
    let used = folder.grade("a.py", source, "-j 1").result()["cases"][FILLERS]["memory_kib"].take();
    let limit = used.as_u64().unwrap() / 1024 + 8;
    assert!(!is_forked(&folder, source, &format!("--memory {limit}MiB")));
}

#[test]
fn preload_imports_more_modules_before_the_fork() {
    if !has(&["python3"]) {
        return;
    }
    let folder = folder_with_cases("", "");
    // This module notes the time at which it is imported.
    let source = "import logging; exit(repr(logging._startTime))";
    let [first, second] = last_errors(&folder, source, "--time 20s");
    assert_ne!(first, second);
    folder.put("judge.toml", "[language.python]\npreload = ['logging', 'not_installed']\n");
    let [first, second] = last_errors(&folder, source, "--time 20s");
    assert_eq!(first, second);
    folder.put("judge.toml", "[language.python]\npreload = ['import os']\n");
    folder.judge("run a.py").exits(2).says("\"import os\" is not the name of a module");
}

#[test]
fn numeric_libraries_keep_to_one_thread_unless_the_user_says_otherwise() {
    if !has(&["python3"]) {
        return;
    }
    let folder = Folder::new();
    folder.case("1", "", "1").put("a.py", "import os; print(os.environ['OMP_NUM_THREADS'])");
    let command = || folder.command("run a.py --json -");
    Run::of(command().env_remove("OMP_NUM_THREADS")).gets("AC");
    folder.case("1", "", "3");
    Run::of(command().env("OMP_NUM_THREADS", "3")).gets("AC");
}

#[test]
fn nothing_passes_between_forked_cases() {
    if !has(&["python3"]) {
        return;
    }
    let folder = folder_with_cases("", "False False False");
    let source = "import os
print(hasattr(os, 'mark'), 'MARK' in os.environ, os.path.exists('mark'))
os.mark = os.environ['MARK'] = open('mark', 'w').name";
    folder.grade("state.py", source, "-j 1").gets("AC");
}

#[test]
fn a_forked_case_has_the_same_sandbox_and_limits() {
    if !has(&["python3"]) {
        return;
    }
    let folder = Folder::new();
    let answer = folder.path("00.ans").display().to_string();
    let refused = |call: &str| (call.to_owned(), "RE");
    let mut rows = vec![("pass".to_owned(), "AC"); FILLERS];
    rows.extend([
        refused(&format!("open('{answer}')")),
        refused(&format!("os.chmod('{answer}', 0o600)")),
        refused("import socket; socket.socket()"),
        refused("os.kill(os.getppid(), 0)"),
        refused("os.listdir('/')"),
        ("while True: pass".into(), "TLE"),
        ("held = b'x' * (200 << 20)".into(), "MLE"),
        ("while True: print('x' * 9999)".into(), "OLE"),
        ("open('file', 'w').truncate(1 << 30)".into(), "OLE"),
        ("os.fork() or os.execlp('sleep', 'sleep', '56.0417')".into(), "AC"),
    ]);
    for (at, row) in rows.iter().enumerate() {
        folder.case(&format!("{at:02}"), &row.0, "");
    }
    folder.put("a.py", "import os\nexec(input())");
    let versions: &[_] = if can_pretend_old_landlock() { &["1", "99"] } else { &["99"] };
    for landlock in versions {
        let mut judge = folder
            .command("run a.py -j 1 --time 800ms --memory 64MiB --output-limit 1MiB --json -");
        let run = Run::of(judge.env("JUDGE_TEST_LANDLOCK_ABI", landlock));
        assert_eq!(run.cases("verdict"), rows.iter().map(|row| row.1).collect::<Vec<_>>(), "{run}");
        assert!(!is_running("56.0417"));
    }
}
