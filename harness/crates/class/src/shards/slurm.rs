//! Runs shards as a Slurm job array. Shared storage is all that joins them.

use std::fs::{self, File};
use std::io::Write;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::thread::sleep;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use judge_base::{Fault, Size, text};
use judge_model::{Problem, Report, Shard, SubmissionResult, saved};

const POLL: Duration = Duration::from_millis(250);
/// The scheduler is shared, and is asked less often than the disk.
const QUEUE_POLL: Duration = Duration::from_secs(5);

/// What a job needs besides its program: the judge, a launcher and the working folder.
const OVERHEAD: Size = Size::mib(512);
/// The least that a job asks for, which is for the compiler.
const BUILD_MEMORY: Size = Size::mib(1024);

/// What each task of the array runs.
pub struct ShardCommand {
    /// The command line, less the flags that differ between shards.
    pub words: Vec<String>,
    /// If unset, a task runs as many programs at once as Slurm gives it CPUs.
    pub jobs: Option<usize>,
}

/// The option that asks for enough memory, unless the user's own `options` or environment have one.
pub fn memory_option<'a>(
    problems: impl Iterator<Item = &'a Problem>,
    jobs: Option<usize>,
    options: &[String],
) -> Option<String> {
    let is_set = options
        .iter()
        .any(|option| option.starts_with("--mem") && !option.starts_with("--mem-bind"))
        || std::env::vars_os()
            .any(|(name, _)| name.as_encoded_bytes().starts_with(b"SBATCH_MEM_PER_"));
    if is_set {
        return None;
    }
    // A run holds its input in memory.
    let need = |problem: &Problem| {
        let inputs =
            problem.tests.cases.iter().filter_map(|case| case.input.path()?.metadata().ok());
        let largest_input = inputs.map(|data| data.len()).max().unwrap_or(0);
        problem.rules.limits.memory.0.saturating_add(largest_input)
    };
    let mib = problems
        .map(need)
        .fold(BUILD_MEMORY.0, u64::max)
        .saturating_add(OVERHEAD.0)
        .div_ceil(1 << 20);
    Some(match jobs {
        Some(jobs) => format!("--mem={}M", mib.saturating_mul(jobs as u64)),
        None => format!("--mem-per-cpu={mib}M"),
    })
}

/// The error when `sbatch` submits nothing, with its own words.
#[derive(Debug)]
pub struct JobRefused(pub String);

impl std::fmt::Display for JobRefused {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "sbatch refused the job: {}", self.0)
    }
}

impl std::error::Error for JobRefused {}

pub struct JobArray {
    /// The folder for each shard's results and log. It is named after the digests of the job, so that
    /// the results of a different job are never taken for this one's.
    folder: PathBuf,
    count: usize,
}

impl JobArray {
    /// Keeps the finished shards of an earlier command, except with `fresh` or where the judge failed.
    pub fn new(parent: &Path, work: &Shard, count: usize, fresh: bool) -> Result<Self> {
        let folder = std::path::absolute(parent.join(format!(
            "{}{}-{count}",
            &work.class[..8],
            &work.problems[..8]
        )))?;
        // The folder is private, because it holds marks and excerpts of hidden cases.
        let made = fs::DirBuilder::new().mode(0o700).recursive(true).create(&folder);
        made.with_context(|| format!("cannot make {}", folder.display()))?;
        let array = Self { folder, count };
        for index in 1..=count {
            let is_final =
                |report: Report| !report.results.iter().any(SubmissionResult::judge_failed);
            if fresh || !saved::read(&array.file(index, "json")).is_ok_and(is_final) {
                let _ = fs::remove_file(array.file(index, "json"));
            }
        }
        Ok(array)
    }

    fn file(&self, index: usize, end: &str) -> PathBuf {
        self.folder.join(format!("{index}.{end}"))
    }

    /// The numbers of the shards that have no results yet.
    pub fn missing(&self) -> Vec<usize> {
        (1..=self.count).filter(|&index| !self.file(index, "json").exists()).collect()
    }

    /// The job of an earlier command, if it is still queued or running.
    pub fn earlier_job(&self) -> Option<String> {
        let printed = fs::read_to_string(self.folder.join("job")).ok()?;
        let id = printed.trim().split(';').next().filter(|id| id.parse::<u64>().is_ok())?;
        let listed = Command::new("squeue").args(["--noheader", "--jobs", id]).output().ok()?;
        (listed.status.success() && !listed.stdout.is_empty()).then(|| id.to_owned())
    }

    pub fn await_earlier_job(&self, on_progress: &dyn Fn(usize)) {
        while !self.missing().is_empty() && self.earlier_job().is_some() {
            on_progress(self.count - self.missing().len());
            sleep(QUEUE_POLL);
        }
    }

    fn script(&self, ShardCommand { words, jobs }: &ShardCommand) -> String {
        let command: Vec<_> = words.iter().map(|word| text::shell_word(word)).collect();
        let jobs = jobs.map_or(r#""${SLURM_CPUS_ON_NODE:-1}""#.into(), |jobs| jobs.to_string());
        let (command, count) = (command.join(" "), self.count);
        let folder = text::shell_word(&self.folder.to_string_lossy());
        format!(
            "#!/bin/sh\ntask=$SLURM_ARRAY_TASK_ID\nexec {command} --jobs {jobs} --shard \"$task/{count}\" --json {folder}/\"$task.json\"\n"
        )
    }

    /// Submits the missing shards and waits. `on_progress` gets the number that are done.
    pub fn run(
        &self,
        command: &ShardCommand,
        options: &[String],
        on_progress: &dyn Fn(usize),
    ) -> Result<()> {
        let tasks: Vec<_> = self.missing().iter().map(usize::to_string).collect();
        let (job, errors) = (self.folder.join("job"), self.folder.join("sbatch.log"));
        let logs = format!("--output={}/%a.log", self.folder.to_string_lossy().replace('%', "%%"));
        let mut sbatch = Command::new("sbatch")
            .args(["--job-name=judge", &logs])
            .args(options)
            .args(["--wait", "--parsable", &format!("--array={}", tasks.join(","))])
            .stdin(Stdio::piped())
            .stdout(File::create(&job)?)
            .stderr(File::create(&errors)?)
            .spawn()
            .context("cannot start sbatch, which --slurm needs on PATH")?;
        if let Some(mut stdin) = sbatch.stdin.take() {
            // When sbatch refuses its options it leaves the script unread, so a failed write is no error.
            let _ = stdin.write_all(self.script(command).as_bytes());
        }
        while sbatch.try_wait()?.is_none() {
            let missing = self.missing().len();
            on_progress(self.count - missing);
            if missing == 0 {
                // Every result is in, and sbatch may take half a minute more to notice that.
                sbatch.kill()?;
            }
            sleep(POLL);
        }
        if job.metadata()?.len() == 0 && self.missing().len() == tasks.len() {
            bail!(JobRefused(text::tail(&fs::read(errors)?, 10)));
        }
        Ok(())
    }

    /// The last line of a lost shard's log.
    fn why_lost(&self, index: usize) -> String {
        let log = self.file(index, "log");
        let Ok(bytes) = fs::read(&log) else {
            return "it left no log: it never started, or its node does not share this folder"
                .into();
        };
        let last_line = bytes.trim_ascii_end().rsplit(|&byte| byte == b'\n').next();
        format!("{} ends: {}", log.display(), text::tail(last_line.unwrap_or_default(), 1))
    }

    /// The shards' result files. It is an error, which names them, if any are missing.
    pub fn results(&self) -> Result<Vec<PathBuf>> {
        let describe =
            |index| format!("shard {index}/{} was lost ({})", self.count, self.why_lost(index));
        let lost: Vec<_> = self.missing().into_iter().map(describe).collect();
        if !lost.is_empty() {
            bail!(Fault::Machine(format!(
                "{}\nrun the same command again, and only what is missing is done",
                lost.join("\n")
            )));
        }
        Ok((1..=self.count).map(|index| self.file(index, "json")).collect())
    }
}
