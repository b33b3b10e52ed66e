//! The ways in which a command can run a submission on one case, or have one output checked.

use std::io;
use std::path::Path;
use std::sync::Arc;

use judge_base::{Fault, Size, TempDir};
use judge_model::{Case, CaseFolder, CaseResult, UnitTests, Verdict};
use judge_sandbox::{Finished, Job};

use crate::build::{Builder, Runnable};
use crate::case_result::result_of;
use crate::case_run::Instrument;
use crate::crash_guard::{CaseGuards, ReadyGuards};
use crate::files::{WorkingFolder, start_of};
use crate::plain_run::{self, RunOptions, stored};
use crate::prepared::PreparedProblem;
use crate::sanitize::Sanitizer;
use crate::statements::Statements;
use crate::task::command_line::Ending;
use crate::tool::{ToolCall, ToolOutcome};
use crate::workers::Workers;

pub struct Runner {
    workers: Arc<Workers>,
    /// Makes the builds with sanitizers, where a problem's rules ask for them.
    builder: Arc<Builder>,
    pub(super) guards: ReadyGuards,
}

impl Instrument for CaseGuards {
    fn attach(&self, job: &mut Job) {
        self.attach_to(job);
    }

    fn observe(&self, _: &Finished) {}
}

impl Runner {
    pub(super) fn new(workers: Arc<Workers>, builder: Arc<Builder>) -> Self {
        let guards = ReadyGuards::new(workers.cache.clone(), builder.clone());
        Self { workers, builder, guards }
    }

    /// The case need not be one of the problem's. A fault of the problem or the machine gives JE.
    pub fn run_case(
        &self,
        prepared: &PreparedProblem,
        runnable: &Runnable,
        case: &Case,
        options: RunOptions,
    ) -> CaseResult {
        let guards = match self.guards.for_case(runnable, case.options().exit_code) {
            Ok(guards) => guards,
            Err(fault) => return result_of(case, &Err(fault)),
        };
        let instrument = options.instrument.or(guards.as_ref().map(|guards| guards as _));
        let options = RunOptions { instrument, ..options };
        let mut result = plain_run::run(&self.workers, prepared, runnable, case, options);
        // A run under other limits is a reference's.
        let is_ordinary = options.limits.is_none() && result.verdict != Verdict::Je;
        if is_ordinary
            && result.verdict == Verdict::Re
            && let Some(fault) = runnable.language.as_ref().and_then(|id| prepared.grader_fault(id))
        {
            return CaseResult { detail: result.detail, ..result_of(case, &Err(fault)) };
        }
        if prepared.problem.rules.sanitize && is_ordinary {
            let sanitizer = Sanitizer {
                workers: &self.workers,
                builder: &self.builder,
                prepared,
                runnable,
                case,
            };
            if let Err(fault) = sanitizer.inspect(&mut result) {
                return result_of(case, &Err(fault));
            }
        }
        result
    }

    /// Like [`Self::run_case`], but the JE on a case with no answer shows what the program printed.
    pub(super) fn run_or_show(
        &self,
        prepared: &PreparedProblem,
        runnable: &Runnable,
        case: &Case,
        options: RunOptions,
    ) -> CaseResult {
        let can_only_show =
            prepared.lacks_answer(case) && options.record.is_none() && prepared.fault().is_none();
        let fault = match stored(&case.answer) {
            Err(fault) if can_only_show => fault,
            _ => return self.run_case(prepared, runnable, case, options),
        };
        let mut result = result_of(case, &Err(fault));
        if let Ok(scratch) = TempDir::new() {
            let output = scratch.path().join("output");
            let run = self.run_or_record(prepared, runnable, case, options, &output);
            result.message += &match run.verdict {
                Verdict::Skip => format!("\nthe program printed:\n{}", start_of(&output, 20)),
                verdict => format!("\nthe program got {verdict}: {}", run.message),
            };
        }
        result
    }

    /// Like [`Self::run_case`], but on a case with no answer it saves the output at `to`, and
    /// gives SKIP in place of AC.
    pub fn run_or_record(
        &self,
        prepared: &PreparedProblem,
        runnable: &Runnable,
        case: &Case,
        options: RunOptions,
        to: &Path,
    ) -> CaseResult {
        let record = if prepared.lacks_answer(case) { Some(to) } else { None };
        let mut result = self.run_case(prepared, runnable, case, RunOptions { record, ..options });
        if record.is_some() && result.verdict == Verdict::Ac {
            (result.verdict, result.message) =
                (Verdict::Skip, "there is no answer to check it against".into());
        }
        result
    }

    /// Runs cases that are statements, in order. There are no results after a failure if it `stops_at_failure`.
    pub(super) fn run_statements(
        &self,
        prepared: &PreparedProblem,
        tests: &UnitTests,
        runnable: &Runnable,
        cases: &[Case],
        stops_at_failure: bool,
    ) -> Vec<CaseResult> {
        Statements { workers: &self.workers, prepared, runnable, tests, stops_at_failure }
            .run(cases)
    }

    /// Checks an output that was saved earlier, against `answer` in place of the case's own.
    pub fn check_saved(
        &self,
        prepared: &PreparedProblem,
        case: &Case,
        answer: &Path,
        output: &Path,
    ) -> CaseResult {
        let check = || {
            let (_sharing, mut launcher) = (self.workers.share_machine(), self.workers.launcher()?);
            let (checker, time) = (prepared.checker()?, prepared.problem.rules.limits.time);
            let mut files = checker.files(case, stored(&case.input)?, answer, time, &launcher)?;
            files.output = output.to_owned();
            checker.check(&files, &mut launcher)
        };
        result_of(case, &check())
    }

    /// Checks the exit code, the `output` and the files of a run that was made by hand in `folder`.
    pub fn check_ending(
        &self,
        prepared: &PreparedProblem,
        case: &Case,
        exit_code: i32,
        output: &Path,
        folder: &Path,
    ) -> CaseResult {
        let check = || {
            let (_sharing, mut launcher) = (self.workers.share_machine(), self.workers.launcher()?);
            let folder = WorkingFolder { path: folder.into(), scratch: folder.into() };
            let size = case.options().answer_files.as_ref().map_or(0, CaseFolder::size);
            let limit = prepared.problem.rules.limits.output_for(Size(size));
            let ending =
                Ending { input: stored(&case.input)?, exit_code, output: Some(output), folder };
            ending.check(prepared, case, limit, &mut launcher)
        };
        result_of(case, &check())
    }

    /// Runs a generator or validator, and copies its output to `output`.
    pub fn run_tool(
        &self,
        call: ToolCall,
        output: &mut dyn io::Write,
    ) -> Result<ToolOutcome, Fault> {
        call.run(&self.workers, output)
    }
}
