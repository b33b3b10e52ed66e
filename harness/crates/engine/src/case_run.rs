//! One run of a submission on one case: its limits, its working folder, its input and its output.

use std::fs;
use std::io::{self, Read, Seek};
use std::os::fd::AsFd;
use std::path::Path;

use judge_base::{Fault, Size, walk};
use judge_model::{Case, CaseFolder, JudgingRules};
use judge_sandbox::{
    Finished, HeadAndTail, Job, Launcher, OUT_OF_MEMORY_FILE, Running, StopReason,
};

use crate::files::{WorkingFolder, copy_input, fresh_file, make_parent, place_files};
use crate::input::submission_input;
use crate::judgement::Judgement;
pub use crate::run_limits::RunLimits;
use crate::{Echo, PreparedProblem, Runnable, Workers, explain, reported_start};

/// Learns more of a run than its result holds, as `--sanitize` must.
pub trait Instrument: Sync {
    /// Changes the job before it starts.
    fn attach(&self, job: &mut Job);
    /// Is told how each pass ended.
    fn observe(&self, finished: &Finished);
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
    pub instrument: Option<&'a dyn Instrument>,
}

/// What came of starting the submission once. Only a multi-pass problem has several for a case.
pub struct Pass {
    pub finished: Finished,
    pub judgement: Result<Judgement, Fault>,
    /// The last lines that the submission and the interactor exchanged.
    pub transcript: String,
}

/// Tracebacks name the copy of the source, whose folder means nothing to the user.
fn without_folder(said: &[u8], scratch: &Path) -> Vec<u8> {
    match str::from_utf8(said) {
        Ok(text) if !text.is_empty() => text.replace(&format!("{}/", scratch.display()), "").into(),
        _ => said.to_vec(),
    }
}

impl CaseRun<'_> {
    pub fn rules(&self) -> &JudgingRules {
        &self.prepared.problem.rules
    }

    /// Empties the working folder, copies the problem's, the case's and the program's files into it, and describes the run.
    pub fn job(&self, launcher: &mut Launcher) -> Result<Job, Fault> {
        let (scratch, options) = (launcher.reset()?, self.case.options());
        let own_files = &self.runnable.data_files;
        // What the judge puts in the folder must not count against the program's own room.
        let mut resources = self.limits.resources;
        let included =
            self.runnable.language.as_ref().and_then(|id| self.rules().included.folder_for(id));
        let constants = &self.rules().included.constants;
        if let Some(folder) = included {
            for file in walk::files(folder, self.prepared.problem.meta.bounds(), |_| false)?.files {
                if !self.rules().included.counts(file.name.as_ref()) {
                    continue;
                }
                let place = scratch.join(own_files.working_folder()).join(&file.name);
                make_parent(&place)?;
                let mut size = fs::copy(file.usable()?, &place)?;
                if !constants.0.is_empty()
                    && let Ok(text) = fs::read_to_string(&place)
                    && let filled = constants.fill(&text)
                    && filled != text
                {
                    // The copy may be read-only.
                    fs::remove_file(&place)?;
                    fs::write(&place, &filled)?;
                    size = filled.len() as u64;
                }
                resources.disk += 8192 + size;
            }
        }
        if let Some(files) = &options.files {
            resources.disk += place_files(files, &scratch.join(own_files.working_folder()))?;
        }
        let named = [&self.rules().input_file, &self.rules().output_file];
        let reserved = Vec::from_iter(named.into_iter().flatten().map(String::as_str));
        resources.disk += own_files.copy_into(scratch, &reserved)?;
        // What a trial run left among the program's files must not pass for this run's work.
        for file in options.answer_files.iter().flat_map(|folder| &folder.files) {
            if !options.files.iter().flat_map(CaseFolder::names).any(|given| given == file.name) {
                let path = scratch.join(own_files.working_folder());
                WorkingFolder { path, scratch: scratch.into() }.remove(&file.name);
            }
        }
        let mut job =
            self.runnable.job_with_heap(&options.args, resources, self.limits.heap, scratch);
        own_files.start_from_copy(&mut job, scratch);
        job.may_fork = self.may_fork;
        if let Some(instrument) = self.instrument {
            instrument.attach(&mut job);
        }
        Ok(Job { expects_success: true, ..job })
    }

    /// Takes out of a run's figures and messages what comes of how the judge ran it.
    pub fn tidy(&self, finished: &mut Finished, launcher: &Launcher) {
        if self.runnable.reports_start {
            reported_start::deduct(finished, self.limits.memory);
        }
        // The launcher looks for this sign only at the top of the scratch folder.
        if !finished.outcome.succeeded()
            && self.open_written(launcher, OUT_OF_MEMORY_FILE).is_some()
        {
            finished.outcome.was_refused_memory = true;
        }
        for said in [&mut finished.stderr.head, &mut finished.stderr.tail] {
            *said = without_folder(said, launcher.scratch());
        }
    }

    pub fn working_folder(&self, launcher: &Launcher) -> WorkingFolder {
        let scratch = launcher.scratch().to_owned();
        WorkingFolder { path: scratch.join(self.runnable.data_files.working_folder()), scratch }
    }

    /// Opens a file that the program left in its working folder.
    pub fn open_written(&self, launcher: &Launcher, name: &str) -> Option<fs::File> {
        self.working_folder(launcher).open(name)
    }

    /// Gives the program its input, and hands its standard output to `consume` while it runs.
    pub fn stream<T>(
        &self,
        launcher: &mut Launcher,
        consume: impl FnOnce(&mut Running) -> io::Result<T>,
    ) -> Result<(T, Finished), Fault> {
        let stdin = submission_input(self.input, self.cleans_input, launcher, &self.workers.cache)?;
        let mut job = self.job(launcher)?;
        if let Some(name) = &self.rules().input_file {
            let mut file = fresh_file(&self.working_folder(launcher).path.join(name))?;
            copy_input(self.input, &mut file, self.cleans_input)?;
            job.resources.disk += 4096 + file.metadata()?.len();
        }
        let scratch = launcher.scratch().to_owned();
        let echo = self.echo.map(|echo| move |said: &[u8]| echo(&without_folder(said, &scratch)));
        let mut running = Running::start(launcher, job, stdin.as_fd(), self.limits.output.0)?;
        running.echo_stderr(echo.as_ref().map(|echo| echo as Echo));
        let (consumed, mut finished) = (consume(&mut running)?, running.finish()?);
        self.tidy(&mut finished, launcher);
        Ok((consumed, finished))
    }

    /// Saves the output at `to`: the problem's named file if the program wrote it, or else what it printed.
    pub fn save(&self, launcher: &mut Launcher, to: &Path) -> Result<Finished, Fault> {
        let mut file = fresh_file(to)?;
        let (_, mut finished) = self.stream(launcher, |running| {
            io::copy(&mut io::BufReader::with_capacity(1 << 16, running), &mut file)
        })?;
        if let Some(name) = &self.rules().output_file
            && let Some(written) = self.open_written(launcher, name)
        {
            let (limit, mut file) = (self.limits.output.0, fresh_file(to)?);
            if io::copy(&mut written.take(limit + 1), &mut file)? > limit {
                finished.outcome.stop_reason = Some(StopReason::Output);
            }
            // The file stands for what was printed, in a failure's excerpt too.
            if !finished.outcome.succeeded() && file.stream_position()? > 0 {
                file.rewind()?;
                finished.stdout = HeadAndTail::default();
                io::copy(&mut file, &mut finished.stdout)?;
            }
        }
        Ok(finished)
    }

    /// A crash or a passed limit gives the verdict. `check` is called only if there was neither.
    pub fn conclude(
        &self,
        finished: Finished,
        check: impl FnOnce() -> Result<Judgement, Fault>,
    ) -> Pass {
        let judgement = match explain::failure(&finished, self.runnable, &self.limits) {
            Some(failure) => Ok(failure),
            None => check().and_then(|checked| {
                if checked.may_have_prompts && !self.runnable.marks_reads {
                    let why = "the output is right but for words that may be prompts, and the judge \
                        cannot see where this program reads; mark it by hand, or use --checker numbers";
                    return Err(Fault::Machine(why.into()));
                }
                Ok(explain::unless_out_of_memory(checked, &finished, &self.limits))
            }),
        };
        Pass { finished, judgement, transcript: String::new() }
    }
}
