//! Runs each program of `corpus.txt` in a fork and in a new interpreter, and compares its output,
//! its exit code and its traceback. `JUDGE_TEST_PYTHONS` lists the interpreters, as `PATH` lists
//! folders. Without it, `python3` is tried.
//!
//! A launcher is the running binary started again, so this test brings its own `main`.

use std::ffi::OsString;
use std::io::{Read, Write};
use std::os::fd::AsFd;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::time::Duration;

use judge_sandbox::{Job, Launcher, ResourceLimits, Running, Termination};
use libtest_mimic::{Arguments, Trial};

const LIMITS: ResourceLimits = ResourceLimits {
    cpu: Duration::from_secs(20),
    idle: Duration::from_secs(20),
    memory: 1 << 30,
    stack: 8 << 20,
    disk: 1 << 20,
    tasks: 64,
};

#[derive(Debug, PartialEq)]
struct Observed {
    end: Termination,
    stdout: String,
    stderr: String,
}

struct Interpreter {
    executable: PathBuf,
    launcher: Launcher,
}

impl Interpreter {
    /// Also says whether the run was forked.
    fn run(&mut self, script: &Path, preload: &[&str], may_fork: bool) -> (Observed, bool) {
        let home = self.launcher.reset().unwrap().display().to_string();
        let fixed = "PYTHONHASHSEED=0 PYTHONUTF8=1 OMP_NUM_THREADS=1".split(' ').map(String::from);
        let env = fixed.chain([format!("HOME={home}"), format!("TMPDIR={home}")]);
        let job = Job {
            argv: vec![self.executable.clone().into(), "-B".into(), script.into(), "word".into()],
            env: env.map(OsString::from).collect(),
            working_folder: OsString::new(),
            read: Arc::new(vec!["/".into()]),
            given: Vec::new(),
            write: Vec::new(),
            resources: LIMITS,
            expects_success: true,
            is_compiler: false,
            may_skip_view: false,
            may_fork,
            preload: preload.iter().map(|&name| name.into()).collect(),
            build_folder: None,
        };
        let mut input = judge_sandbox::memory_file().unwrap();
        input.write_all(b"3 4\n5 6\n").unwrap();
        judge_sandbox::seal(&mut input).unwrap();
        let mut running = Running::start(&mut self.launcher, job, input.as_fd(), 1 << 20).unwrap();
        let mut stdout = String::new();
        running.read_to_string(&mut stdout).unwrap();
        let finished = running.finish().unwrap();
        assert_eq!(finished.outcome.stop_reason, None);
        let stderr = without_addresses(str::from_utf8(&finished.stderr.tail).unwrap());
        let observed = Observed { end: finished.outcome.end, stdout, stderr };
        (observed, finished.outcome.head_start.is_some())
    }

    /// The first few jobs of a kind start cold.
    fn start_server(&mut self, empty: &Path, preload: &[&str]) {
        assert!((0..9).any(|_| self.run(empty, preload, true).1), "no run was forked");
    }
}

fn without_addresses(text: &str) -> String {
    let parts =
        text.split(" at 0x").map(|part| part.trim_start_matches(|c: char| c.is_ascii_hexdigit()));
    parts.collect()
}

/// Writes a program's files into `folder`, and gives its main one.
fn unpack(program: &str, folder: &Path) -> PathBuf {
    for file in format!("main.py\n{program}").split("\n--- ") {
        let (name, text) = file.split_once('\n').unwrap();
        std::fs::create_dir_all(folder.join(name).parent().unwrap()).unwrap();
        std::fs::write(folder.join(name), format!("{text}\n")).unwrap();
    }
    folder.join("main.py")
}

/// Gives nothing if the test must be skipped.
fn ask(python: &Path, code: &str) -> Option<String> {
    if let Ok(output) = Command::new(python).args(["-c", code]).output()
        && output.status.success()
    {
        return Some(String::from_utf8(output.stdout).unwrap().trim().into());
    }
    let why = format!("{} cannot run `{code}`", python.display());
    assert!(std::env::var_os("CI").is_none(), "{why}, and CI may skip nothing");
    eprintln!("skipped: {why}");
    None
}

fn compare_corpus(python: &Path) {
    let Some(executable) = ask(python, "import sys; print(sys.executable)") else { return };
    let has_numpy = ask(python, "import numpy").is_some();
    let launcher = Launcher::start(true).unwrap();
    let mut python = Interpreter { executable: executable.into(), launcher };
    let folder = tempfile::tempdir().unwrap();
    let empty = unpack("", &folder.path().join("empty"));
    let numpy = ["numpy", "numpy.random"];
    python.start_server(&empty, &[]);
    python.start_server(&empty, &numpy);

    let mut differences = String::new();
    for (index, program) in include_str!("corpus.txt").split("\n=== ").enumerate().skip(1) {
        let (name, program) = program.split_once('\n').unwrap();
        let preload: &[&str] = if name.starts_with("numpy") { &numpy } else { &[] };
        let script = unpack(program, &folder.path().join(index.to_string()));
        let (warm, was_forked) = python.run(&script, preload, true);
        // A program starts cold if one of its own modules has the name of a preloaded one.
        assert!(was_forked || name.starts_with("own "), "{name}");
        let (cold, _) = python.run(&script, preload, false);
        if warm != cold {
            differences += &format!("{name}\n  warm: {warm:?}\n  cold: {cold:?}\n");
        }
    }
    assert!(differences.is_empty(), "\n{differences}");

    let mut draws = vec![("import random; print(random.random())", &[][..])];
    if has_numpy {
        draws.push(("import numpy; print(numpy.random.rand())", &numpy));
        draws.push(("from numpy.random import rand; print(rand())", &numpy));
    }
    for (program, preload) in draws {
        let script = unpack(program, &folder.path().join("draw"));
        assert_ne!(python.run(&script, preload, true), python.run(&script, preload, true));
    }
}

fn main() {
    judge_sandbox::serve_if_launcher();
    let pythons = std::env::var_os("JUDGE_TEST_PYTHONS").unwrap_or("python3".into());
    let trials = std::env::split_paths(&pythons).map(|python| {
        Trial::test(format!("a_fork_does_as_a_new_interpreter::{}", python.display()), move || {
            compare_corpus(&python);
            Ok(())
        })
    });
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit();
}
