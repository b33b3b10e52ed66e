//! A temporary folder to judge in, and ways to read what came of it.

use std::fs;
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;

pub const JUDGE: &str = env!("CARGO_BIN_EXE_judge");

/// Adds two numbers; shell needs no compiler.
pub const SUM_SH: &str = "read a b; echo $((a + b))\n";

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// Whether every tool is on PATH. If not, the test should return; under CI it fails.
pub fn has(tools: &[&str]) -> bool {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let is_there =
        |tool: &str| std::env::split_paths(&path).any(|folder| folder.join(tool).is_file());
    tools.iter().all(|tool| can(is_there(tool), &format!("`{tool}` is not on PATH")))
}

/// Like [`has`], for any other need.
pub fn can(able: bool, otherwise: &str) -> bool {
    if !able {
        assert!(std::env::var_os("CI").is_none(), "{otherwise}, and CI may skip nothing");
        let test = std::thread::current().name().unwrap_or_default().to_owned();
        // Written directly, as the test runner would swallow `eprintln!`.
        let _ = writeln!(std::io::stderr(), "skipped {test}: {otherwise}");
    }
    able
}

/// Waits for something that must happen; the deadline only bounds a failure.
#[track_caller]
pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let started = Instant::now();
    while !holds() {
        assert!(started.elapsed() < Duration::from_secs(120), "never happened: {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// The judge, with a cache that the tests share and that outlives them.
pub fn judge_in(folder: &Path) -> Command {
    let mut command = Command::new(JUDGE);
    command
        .current_dir(folder)
        .stdin(Stdio::null())
        .env("XDG_CONFIG_HOME", folder.join(".config"))
        .env("XDG_CACHE_HOME", env!("CARGO_TARGET_TMPDIR"));
    command.env_remove("NO_COLOR").env_remove("CLICOLOR").env_remove("CLICOLOR_FORCE");
    command
}

pub struct Folder {
    root: PathBuf,
    _guard: tempfile::TempDir,
}

impl Folder {
    pub fn new() -> Self {
        let guard = tempfile::Builder::new().prefix("test-").tempdir().unwrap();
        Self { root: guard.path().canonicalize().unwrap(), _guard: guard }
    }

    /// With one case: `1 2` gives `3`.
    pub fn with_case() -> Self {
        let folder = Self::new();
        folder.case("1", "1 2\n", "3\n");
        folder
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.root.join(name)
    }

    /// Makes the folders on the way. A file that starts with `#!` is executable.
    pub fn put(&self, name: &str, contents: impl AsRef<[u8]>) -> &Self {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, &contents).unwrap();
        if contents.as_ref().starts_with(b"#!") {
            fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).unwrap();
        }
        self
    }

    pub fn case(&self, name: &str, input: impl AsRef<[u8]>, answer: impl AsRef<[u8]>) -> &Self {
        self.put(&format!("{name}.in"), input).put(&format!("{name}.ans"), answer)
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    /// `line` is split as a shell would split it.
    pub fn command(&self, line: &str) -> Command {
        let mut command = judge_in(&self.root);
        command.args(shlex::split(line).unwrap());
        command
    }

    pub fn judge(&self, line: &str) -> Run {
        Run::of(&mut self.command(line))
    }

    /// Adds `--json -`.
    pub fn json(&self, line: &str) -> Run {
        self.judge(&format!("{line} --json -"))
    }

    /// Saves a program as `name`, and grades it.
    pub fn grade(&self, name: &str, source: &str, flags: &str) -> Run {
        self.put(name, source).json(&format!("run -s {name} {flags}"))
    }
}

pub struct Run {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Run {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).expect("the judge prints only UTF-8");
        let run = Self {
            code: output.status.code(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        };
        assert!(!run.stderr.contains("panicked at harness"), "{run}");
        run
    }
}

impl std::fmt::Display for Run {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let [stdout, stderr] =
            [&self.stdout, &self.stderr].map(|text| text.chars().take(6000).collect::<String>());
        write!(f, "exit {:?}\n--- stdout\n{stdout}\n--- stderr\n{stderr}", self.code)
    }
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        command.output().unwrap().into()
    }

    #[track_caller]
    pub fn exits(&self, code: i32) -> &Self {
        assert!(self.code == Some(code), "expected exit {code}, got {self}");
        self
    }

    /// On either stream.
    #[track_caller]
    pub fn says(&self, text: &str) -> &Self {
        assert!(
            self.stdout.contains(text) || self.stderr.contains(text),
            "expected {text:?} in {self}"
        );
        self
    }

    #[track_caller]
    pub fn never_says(&self, text: &str) -> &Self {
        assert!(
            !self.stdout.contains(text) && !self.stderr.contains(text),
            "did not expect {text:?} in {self}"
        );
        self
    }

    #[track_caller]
    pub fn report(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self}"))
    }

    /// The first result.
    #[track_caller]
    pub fn result(&self) -> Value {
        self.report()["results"][0].take()
    }

    /// Checks the verdicts of the results, given with spaces between.
    #[track_caller]
    pub fn gets(&self, verdicts: &str) -> &Self {
        let found = column(&self.report()["results"], "verdict").join(" ");
        assert!(found == verdicts, "expected {verdicts}, got {found}: {self}");
        self
    }

    /// One text field of each case of the first result.
    #[track_caller]
    pub fn cases(&self, field: &str) -> Vec<String> {
        column(&self.result()["cases"], field)
    }
}

/// One text field of each object in a list.
pub fn column(list: &Value, field: &str) -> Vec<String> {
    list.as_array().unwrap().iter().map(|item| item[field].as_str().unwrap().to_owned()).collect()
}

/// A zip of the named contents. A content that starts with `->` is a link.
pub fn zip(entries: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    let options = zip::write::SimpleFileOptions::default();
    for (name, contents) in entries {
        if let Some(target) = contents.strip_prefix(b"->") {
            zip.add_symlink(name, str::from_utf8(target).unwrap(), options).unwrap();
        } else {
            zip.start_file(name, options).unwrap();
            zip.write_all(contents).unwrap();
        }
    }
    zip.finish().unwrap().into_inner()
}

/// Whether a process with `mark` in its command line is alive.
pub fn is_running(mark: &str) -> bool {
    let lines = fs::read_dir("/proc")
        .unwrap()
        .flatten()
        .flat_map(|entry| fs::read(entry.path().join("cmdline")));
    lines.into_iter().any(|line| String::from_utf8_lossy(&line).contains(mark))
}

/// A process that is ended when the test is.
pub struct Started(pub std::process::Child);

impl Started {
    pub fn signal(&self, signal: rustix::process::Signal) {
        rustix::process::kill_process(rustix::process::Pid::from_child(&self.0), signal).unwrap();
    }
}

impl Drop for Started {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

impl Folder {
    /// Starts the judge with both its streams going to the file `log`.
    pub fn start(&self, line: &str, log: &str) -> Started {
        let log = fs::File::create(self.path(log)).unwrap();
        Started(self.command(line).stdout(log.try_clone().unwrap()).stderr(log).spawn().unwrap())
    }

    pub fn link(&self, name: &str, target: impl AsRef<Path>) -> &Self {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(target, self.path(name)).unwrap();
        self
    }
}
