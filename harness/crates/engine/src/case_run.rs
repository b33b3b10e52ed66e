//! One run of a submission on one case: its limits, its working folder, its input and its output.

use std::fs;
use std::io::{self, Read};
use std::os::fd::AsFd;
use std::path::Path;
use std::time::Duration;

use judge_base::{Fault, Size, Time, walk};
use judge_model::{Case, JudgingRules, Limits};
use judge_sandbox::{Finished, Job, Launcher, ResourceLimits, Running, StopReason};

use crate::check::Judgement;
use crate::files::{copy_input, fresh_file};
use crate::input::standard_input;
use crate::tool::MAX_TASKS;
use crate::{Echo, PreparedProblem, Runnable, Workers, explain};

/// A program runs on to this multiple of the time limit, so that a close call can be told from a clear one.
pub const OVERRUN: f64 = 1.5;

/// The time limit with the factor of the program's language applied.
pub fn time_limit(limits: &Limits, runnable: &Runnable) -> Time {
    Time(limits.time.0.mul_f64(runnable.time_factor.unwrap_or(1.0)))
}

/// The limits of one run of a submission.
#[derive(Clone, Copy, Debug)]
pub struct RunLimits {
    pub time: Time,
    pub memory: Size,
    pub output: Size,
    /// Where the launcher stops the program, which for time is past the limit.
    pub resources: ResourceLimits,
}

pub fn submission_resources(
    time: Time,
    memory: Size,
    output: Size,
    overrun: f64,
) -> ResourceLimits {
    ResourceLimits {
        cpu: time.0.mul_f64(overrun.max(OVERRUN)),
        idle: time.0 + Duration::from_secs(1),
        memory: memory.0,
        stack: memory.0.max(Size::mib(1).0).max(judge_sandbox::inherited::roomy_stack()),
        disk: output.max(Size::mib(64)).0,
        tasks: MAX_TASKS,
    }
}

impl RunLimits {
    pub fn new(limits: &Limits, runnable: &Runnable, overrun: f64, answer: Size) -> Self {
        let (time, memory, output) =
            (time_limit(limits, runnable), limits.memory, limits.output_for(answer));
        let resources = submission_resources(time, memory, output, overrun);
        Self { time, memory, output, resources }
    }
}

/// All that a task needs in order to run a submission on a case.
#[derive(Clone, Copy)]
pub struct CaseRun<'a> {
    pub workers: &'a Workers,
    pub prepared: &'a PreparedProblem,
    pub runnable: &'a Runnable,
    pub case: &'a Case,
    pub input: &'a Path,
    /// Whether `input` has yet to be cleaned of CRLF, a BOM or UTF-16.
    pub cleans_input: bool,
    /// An empty file, if the case needs no answer.
    pub answer: &'a Path,
    pub answer_size: Size,
    pub limits: RunLimits,
    /// Whether the submission may be forked from an interpreter that has already started.
    pub may_fork: bool,
    pub echo: Option<Echo<'a>>,
    /// If set, the output is saved here and is not checked.
    pub record: Option<&'a Path>,
}

/// What came of starting the submission once. Only a multi-pass problem has several for a case.
pub struct Pass {
    pub finished: Finished,
    pub judgement: Result<Judgement, Fault>,
    /// The last lines that the submission and the interactor exchanged.
    pub transcript: String,
}

impl CaseRun<'_> {
    pub fn rules(&self) -> &JudgingRules {
        &self.prepared.problem.rules
    }

    /// Empties the working folder, copies the problem's and the case's files into it, and describes the run.
    pub fn job(&self, launcher: &mut Launcher) -> Result<Job, Fault> {
        let (scratch, options) = (launcher.reset()?, self.case.options());
        let mut resources = self.limits.resources;
        let included =
            self.runnable.language.as_ref().and_then(|id| self.rules().included.folder_for(id));
        for folder in included.into_iter().chain(options.files.as_deref()) {
            for file in walk::files(folder, &self.prepared.problem.meta.root, |_| false)?.files {
                let place = scratch.join(&file.name);
                place.parent().map(fs::create_dir_all).transpose()?;
                resources.disk += 8192 + fs::copy(file.usable()?, place)?;
            }
        }
        resources.disk +=
            self.runnable.data_files.place(scratch, self.rules().output_file.as_deref())?;
        let job = self.runnable.job(&options.args, resources, scratch);
        Ok(Job { expects_success: true, may_fork: self.may_fork, ..job })
    }

    /// Gives the program its input, and hands its standard output to `consume` while it runs.
    pub fn stream<T>(
        &self,
        launcher: &mut Launcher,
        consume: impl FnOnce(&mut Running) -> io::Result<T>,
    ) -> Result<(T, Finished), Fault> {
        let stdin = standard_input(Some(self.input), self.cleans_input)?;
        let mut job = self.job(launcher)?;
        if let Some(name) = &self.rules().input_file {
            let mut file = fresh_file(&launcher.scratch().join(name))?;
            copy_input(self.input, &mut file, self.cleans_input)?;
            job.resources.disk += 4096 + file.metadata()?.len();
        }
        let mut running = Running::start(launcher, job, stdin.as_fd(), self.limits.output.0)?;
        running.echo_stderr(self.echo);
        Ok((consume(&mut running)?, running.finish()?))
    }

    /// Saves the output at `to`: the problem's named file if the program wrote it, or else what it printed.
    pub fn save(&self, launcher: &mut Launcher, to: &Path) -> Result<Finished, Fault> {
        let mut file = fresh_file(to)?;
        let (_, mut finished) = self.stream(launcher, |running| {
            io::copy(&mut io::BufReader::with_capacity(1 << 16, running), &mut file)
        })?;
        let named = self.rules().output_file.as_ref().map(|name| launcher.scratch().join(name));
        if let Some(written) = named.and_then(|path| judge_sandbox::open_untrusted(&path)) {
            let limit = self.limits.output.0;
            if io::copy(&mut written.take(limit + 1), &mut fresh_file(to)?)? > limit {
                finished.outcome.stop_reason = Some(StopReason::Output);
            }
        }
        Ok(finished)
    }

    /// A crash or a passed limit gives the verdict. Only if there was neither is `check` asked.
    pub fn conclude(
        &self,
        finished: Finished,
        check: impl FnOnce() -> Result<Judgement, Fault>,
    ) -> Pass {
        let judgement = match explain::failure(&finished, self.runnable, &self.limits) {
            Some(failure) => Ok(failure),
            None => check().map(|checked| {
                explain::with_cause(checked, &finished, self.runnable, &self.limits)
            }),
        };
        Pass { finished, judgement, transcript: String::new() }
    }
}
