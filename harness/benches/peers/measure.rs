//! A folder to work in, and races between commands.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use rustix::thread::CpuSet;

use crate::memory::PeakMemory;

/// A contender gets no more rounds once it has taken this long in all.
const PATIENCE: Duration = Duration::from_secs(30);

pub fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

pub struct Bench {
    folder: tempfile::TempDir,
    pub rounds: usize,
}

/// A command line. It is split into words, and no shell runs it.
#[derive(Clone)]
pub struct Contender {
    pub name: String,
    line: String,
    input: Option<String>,
    exit: i32,
    /// The work is cut into this many parts, and the command does one of them.
    pub parts: usize,
}

pub fn contender(name: &str, line: impl Into<String>) -> Contender {
    Contender { name: name.into(), line: line.into(), input: None, exit: 0, parts: 1 }
}

impl Contender {
    pub fn reading(self, input: &str) -> Self {
        Self { input: Some(input.into()), ..self }
    }

    pub fn with(self, arguments: &str) -> Self {
        Self { line: format!("{} {arguments}", self.line), ..self }
    }

    /// Keeps the command, and all that it starts, on one core.
    pub fn on_one_core(self) -> Result<Self> {
        let allowed = rustix::thread::sched_getaffinity(None)?;
        let core = (0..CpuSet::MAX_CPU).find(|&core| allowed.is_set(core)).context("no core")?;
        let (name, line) =
            (format!("{}, one core", self.name), format!("taskset -c {core} {}", self.line));
        Ok(Self { name, line, ..self })
    }

    /// For a loop that would take many minutes, and pays the same for each program: it is given one
    /// part in `parts` of the programs, and [`Bench::race_once`] multiplies its time.
    pub fn sampling(self, parts: usize) -> Self {
        Self { parts, ..self }
    }

    /// A peer that fails in another way has not done the work.
    pub fn exiting(self, exit: i32) -> Self {
        Self { exit, ..self }
    }
}

/// What the contenders of a race must agree on for their times to be comparable.
#[derive(Clone, Copy, PartialEq)]
pub enum Agreement {
    /// Solvers must print the same bytes.
    Output,
    /// Judges each print a report of their own, so only their exit codes are checked.
    ExitCode,
}

pub fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    (values[values.len() / 2] + values[(values.len() - 1) / 2]) / 2.0
}

/// Prints a note if the program is not installed.
pub fn is_installed(tool: &str) -> bool {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let is_there = std::env::split_paths(&path).any(|folder| folder.join(tool).is_file());
    if !is_there {
        println!("skipped {tool}: it is not on PATH");
    }
    is_there
}

impl Bench {
    pub fn new(rounds: usize) -> Result<Self> {
        Ok(Self { folder: tempfile::tempdir()?, rounds })
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn put(&self, name: &str, contents: impl AsRef<[u8]>) -> Result<()> {
        fs::create_dir_all(self.path(name).with_file_name(""))?;
        Ok(fs::write(self.path(name), contents)?)
    }

    fn command(&self, contender: &Contender) -> Result<Command> {
        let mut words = shlex::split(&contender.line).context("a quote is left open")?;
        if let Some(word) = words.iter_mut().find(|word| *word == "judge") {
            *word = env!("CARGO_BIN_EXE_judge").into();
        }
        let mut command = Command::new(&words[0]);
        command
            .args(&words[1..])
            .current_dir(self.folder.path())
            .env("XDG_CACHE_HOME", self.path(".cache"));
        // Cargo's search path would slow every dynamic program down.
        command.env_remove("LD_LIBRARY_PATH");
        command.stdin(File::open(
            contender.input.as_ref().map_or("/dev/null".into(), |name| self.path(name)),
        )?);
        Ok(command)
    }

    /// Runs a contender once, and returns what it prints.
    pub fn run(&self, contender: &Contender) -> Result<Vec<u8>> {
        let output = self.command(contender)?.output().with_context(|| contender.line.clone())?;
        let said = String::from_utf8_lossy(&output.stderr);
        ensure!(
            output.status.code() == Some(contender.exit),
            "`{}` ended with {}: {said}",
            contender.line,
            output.status
        );
        Ok(output.stdout)
    }

    /// Checks that a judge gives a failing exit code.
    pub fn expect_rejection(&self, contender: &Contender) -> Result<()> {
        let status = self.command(contender)?.output()?.status;
        ensure!(!status.success(), "`{}` accepted a wrong answer", contender.line);
        Ok(())
    }

    pub fn compile(&self, source: &Path, name: &str) -> Result<()> {
        let is_rust = source.extension().is_some_and(|end| end == "rs");
        let compiler =
            if is_rust { "rustc --edition 2021 -C opt-level=3" } else { "g++ -O2 -static" };
        let source = shlex::try_quote(source.to_str().context("the path is not UTF-8")?)?;
        self.run(&contender("", format!("{compiler} -o {name} {source}"))).map(drop)
    }

    /// Times one run in seconds, from start to exit. Its output is read through a pipe.
    fn time(&self, contender: &Contender) -> Result<f64> {
        let mut command = self.command(contender)?;
        command.stdout(Stdio::piped()).stderr(Stdio::null());
        let started = Instant::now();
        let mut child = command.spawn().with_context(|| contender.line.clone())?;
        let stdout = child.stdout.take().context("there is no pipe")?;
        std::io::copy(
            &mut std::io::BufReader::with_capacity(1 << 16, stdout),
            &mut std::io::sink(),
        )?;
        let (status, seconds) = (child.wait()?, started.elapsed().as_secs_f64());
        ensure!(status.code() == Some(contender.exit), "`{}` ended with {status}", contender.line);
        Ok(seconds)
    }

    /// Runs a contender once, and calls `sample` with its process id at every `interval`. Gives the time in seconds.
    pub fn watch(
        &self,
        contender: &Contender,
        interval: Duration,
        mut sample: impl FnMut(u32),
    ) -> Result<f64> {
        let started = Instant::now();
        let mut child =
            self.command(contender)?.stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
        while child.try_wait()?.is_none() {
            sample(child.id());
            std::thread::sleep(interval);
        }
        ensure!(child.wait()?.code() == Some(contender.exit), "`{}` failed", contender.line);
        Ok(started.elapsed().as_secs_f64())
    }

    /// The time in seconds, and the memory, of one run of the judge.
    pub fn time_and_memory(&self, contender: &Contender) -> Result<(f64, PeakMemory)> {
        let mut peak = PeakMemory::default();
        let seconds =
            self.watch(contender, Duration::from_millis(2), |judge| peak.sample(judge))?;
        Ok((seconds, peak))
    }

    /// Times one run of each, for work that takes minutes. `check` is given what each one printed.
    pub fn race_once(
        &self,
        title: &str,
        contenders: &[Contender],
        check: impl Fn(&Contender, &[u8]) -> Result<()>,
    ) -> Result<()> {
        println!("\n{title}");
        let mut first = None;
        for contender @ Contender { name, parts, .. } in contenders {
            let started = Instant::now();
            let printed = self.run(contender)?;
            let seconds = started.elapsed().as_secs_f64() * *parts as f64;
            check(contender, &printed).with_context(|| name.clone())?;
            let ratio = seconds / *first.get_or_insert(seconds);
            let scaled = if *parts > 1 { format!("   1 in {parts} was run") } else { "".into() };
            println!("  {name:<28} {seconds:>11.1} s {ratio:>9.2}x{scaled}");
        }
        Ok(())
    }

    /// Prints each one's median time, and the median of its ratios to the first in the same round.
    pub fn race(
        &self,
        title: &str,
        rounds: usize,
        agreement: Agreement,
        contenders: &[Contender],
    ) -> Result<()> {
        // An untimed round fills the caches, and shows that all do the same work.
        let expected = self.run(&contenders[0])?;
        for other in &contenders[1..] {
            let output = self.run(other)?;
            ensure!(
                agreement == Agreement::ExitCode || output == expected,
                "{title}: `{}` and `{}` print different outputs",
                contenders[0].line,
                other.line
            );
        }
        let mut times = vec![Vec::<f64>::new(); contenders.len()];
        for round in 1..=rounds {
            for turn in 0..contenders.len() {
                let at = if round % 2 == 0 { turn } else { contenders.len() - 1 - turn };
                if round < 4 || times[at].iter().sum::<f64>() < PATIENCE.as_secs_f64() {
                    times[at].push(self.time(&contenders[at])?);
                }
            }
        }
        println!("\n{title}");
        for (Contender { name, .. }, own) in contenders.iter().zip(&times) {
            let ratio = median(own.iter().zip(&times[0]).map(|(own, base)| own / base).collect());
            println!(
                "  {name:<28} {:>10.2} ms {ratio:>9.2}x   {} rounds",
                1e3 * median(own.clone()),
                own.len()
            );
        }
        Ok(())
    }
}
