//! Runs one submission on one case, and runs it again where the first result is too close to a limit.

use std::io;
use std::path::Path;
use std::sync::Arc;

use judge_base::{Fault, Size, TempDir};
use judge_model::{Case, CaseFile, CaseResult, Limits, Verdict};

use crate::case_result::{result_of, summarise};
use crate::case_run::CaseRun;
use crate::resources::OVERRUN;
use crate::run_limits::{RunLimits, time_limit};
use crate::sanitize::Sanitizer;
use crate::tool::{ToolCall, ToolOutcome};
use crate::{Builder, Echo, PreparedProblem, Runnable, Workers, start_of, task};

/// From this share of the time limit up to the overrun, load could have decided the verdict.
const CLOSE: f64 = 0.9;
/// A fork has less of its interpreter resident, so this near the memory limit it is run again cold.
const FORK_MEMORY_SLACK: Size = Size::mib(8);

/// Departures from an ordinary run.
#[derive(Clone, Copy, Default)]
pub struct RunOptions<'a> {
    /// Replaces the problem's limits.
    pub limits: Option<Limits>,
    /// The multiple of the time limit that the program may run to, if that is more than usual.
    pub overrun: f64,
    /// Gets the program's standard error as it comes.
    pub echo: Option<Echo<'a>>,
    /// If set, the output is saved here and is not checked, so the case needs no answer.
    pub record: Option<&'a Path>,
}

pub struct Runner {
    workers: Arc<Workers>,
    /// Makes the builds with sanitizers, where a problem's rules ask for them.
    pub(super) builder: Arc<Builder>,
}

/// Whether a result is so near the time limit, in milliseconds, that noise could have decided it.
fn is_close(result: &CaseResult, limit: f64) -> bool {
    matches!(result.verdict, Verdict::Ac | Verdict::Tle)
        && (CLOSE * limit..OVERRUN * limit).contains(&result.cpu_ms)
}

/// If `first` is a close call, asks `alone` for a run with the machine to itself.
fn settle_close_call(
    first: CaseResult,
    limit: f64,
    keeps_last: bool,
    alone: impl FnOnce() -> Option<CaseResult>,
) -> CaseResult {
    if !is_close(&first, limit) {
        return first;
    }
    // Other programs only ever add time, so the lower figure is the truer.
    let again = alone().filter(|again| keeps_last || again.cpu_ms <= first.cpu_ms);
    CaseResult { close: true, ..again.unwrap_or(first) }
}

fn stored(file: &CaseFile) -> Result<&Path, Fault> {
    match file {
        CaseFile::File(path) => Ok(path),
        CaseFile::Missing(why) => Err(Fault::Problem(why.clone())),
        CaseFile::Recipe(_) | CaseFile::Text(_) => {
            Err(Fault::Machine("the case has not been generated".into()))
        }
    }
}

impl Runner {
    pub(super) fn new(workers: Arc<Workers>, builder: Arc<Builder>) -> Self {
        Self { workers, builder }
    }

    /// The case need not be one of the problem's. A fault of the problem or the machine gives JE.
    pub fn run_case(
        &self,
        prepared: &PreparedProblem,
        runnable: &Runnable,
        case: &Case,
        options: RunOptions,
    ) -> CaseResult {
        let once = |may_fork| {
            self.run_once(prepared, runnable, case, options, may_fork)
                .unwrap_or_else(|fault| result_of(case, &Err(fault)))
        };
        let limits = options.limits.unwrap_or(prepared.problem.rules.limits);
        // What is echoed cannot be taken back, so such a run is never repeated, and starts cold.
        let forks = runnable.may_fork && options.echo.is_none();
        let first = {
            let _sharing = self.workers.share_machine();
            let first = once(forks);
            let is_near_memory_limit =
                first.memory_kib.abs_diff(limits.memory.in_kib()) < FORK_MEMORY_SLACK.in_kib();
            if forks && is_near_memory_limit { once(false) } else { first }
        };
        if matches!(first.verdict, Verdict::Re | Verdict::Mle | Verdict::Tle)
            && let Err(fault) = runnable.check_toolchain()
        {
            return result_of(case, &Err(fault));
        }
        let limit = time_limit(&limits, runnable);
        // A recorded output is that of the last run, so its result must be too. A cold run outranks a fork.
        let mut result =
            settle_close_call(first, limit.millis(), forks || options.record.is_some(), || {
                let had_company = self.workers.jobs > 1 && options.echo.is_none();
                (had_company || forks).then(|| {
                    let _alone = self.workers.monopolise_machine();
                    once(false)
                })
            });
        // A run under other limits is a reference's, or is itself a sanitizer's.
        let is_ordinary = options.limits.is_none() && result.verdict != Verdict::Je;
        if prepared.problem.rules.sanitize && is_ordinary {
            let sanitizer = Sanitizer { runner: self, prepared, runnable, case };
            if let Err(fault) = sanitizer.inspect(&mut result) {
                return result_of(case, &Err(fault));
            }
        }
        result
    }

    /// Runs a case that has no answer. It gets JE, with what the program printed.
    pub fn run_unanswered(
        &self,
        prepared: &PreparedProblem,
        runnable: &Runnable,
        case: &Case,
        options: RunOptions,
    ) -> CaseResult {
        let Err(fault) = prepared.checker().and(stored(&case.answer)) else {
            return self.run_case(prepared, runnable, case, options);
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

    /// Like [`Self::run_case`], but on a case with no answer it saves the output at `to` and gives SKIP in place of AC.
    pub fn run_or_record(
        &self,
        prepared: &PreparedProblem,
        runnable: &Runnable,
        case: &Case,
        options: RunOptions,
        to: &Path,
    ) -> CaseResult {
        let record = prepared.lacks_answer(case).then_some(to);
        let mut result = self.run_case(prepared, runnable, case, RunOptions { record, ..options });
        if record.is_some() && result.verdict == Verdict::Ac {
            (result.verdict, result.message) =
                (Verdict::Skip, "there is no answer to check it against".into());
        }
        result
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

    /// Runs a generator or validator, and copies its output to `output`.
    pub fn run_tool(
        &self,
        call: ToolCall,
        output: &mut dyn io::Write,
    ) -> Result<ToolOutcome, Fault> {
        call.run(&self.workers, output)
    }

    fn run_once(
        &self,
        prepared: &PreparedProblem,
        runnable: &Runnable,
        case: &Case,
        options: RunOptions,
        may_fork: bool,
    ) -> Result<CaseResult, Fault> {
        let rules = &prepared.problem.rules;
        prepared.checker()?;
        let input = stored(&case.input)?;
        let answer = match options.record.is_none() && rules.needs_answers() {
            true => stored(&case.answer)?,
            false => case.answer.path().unwrap_or("/dev/null".as_ref()),
        };
        let answer_size = Size(answer.metadata().map_or(0, |data| data.len()));
        let run = CaseRun {
            workers: &self.workers,
            prepared,
            runnable,
            case,
            input,
            cleans_input: rules.clean_input,
            answer,
            answer_size,
            limits: RunLimits::new(
                &options.limits.unwrap_or(rules.limits),
                runnable,
                options.overrun,
                answer_size,
            ),
            may_fork,
            echo: options.echo,
            record: options.record,
        };
        summarise(&run, task::run(&run, &mut *self.workers.launcher()?)?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn took(cpu_ms: f64) -> CaseResult {
        let verdict = if cpu_ms > 1000.0 { Verdict::Tle } else { Verdict::Ac };
        CaseResult { cpu_ms, ..CaseResult::unrun("1".into(), verdict, String::new()) }
    }

    fn settled(first: f64, again: f64, keeps_last: bool) -> (f64, bool) {
        let result = settle_close_call(took(first), 1000.0, keeps_last, || Some(took(again)));
        (result.cpu_ms, result.close)
    }

    #[test]
    fn a_close_call_takes_the_quicker_of_two_runs() {
        assert_eq!(settled(1200.0, 700.0, false), (700.0, true));
        assert_eq!(settled(900.0, 1100.0, false), (900.0, true));
        assert_eq!(settled(900.0, 1100.0, true), (1100.0, true));
    }

    #[test]
    fn a_clear_result_is_not_run_again() {
        assert_eq!(settled(899.0, 1.0, false), (899.0, false));
        assert_eq!(settled(1500.0, 1.0, false), (1500.0, false));
        assert!(!is_close(&CaseResult { verdict: Verdict::Wa, ..took(950.0) }, 1000.0));
    }
}
