//! Runs one build on one case, and again where the first result is too close to a limit to trust.

use std::path::Path;

use judge_base::{Fault, Size};
use judge_model::{Case, CaseFile, CaseResult, Limits, Verdict};
use judge_sandbox::Echo;

use crate::build::Runnable;
use crate::case_result::{result_of, summarise};
use crate::case_run::CaseRun;
use crate::prepared::PreparedProblem;
use crate::resources::OVERRUN;
use crate::run_limits::{RunLimits, time_limit};
use crate::task;
use crate::workers::Workers;

/// From this share of the time limit up to the overrun, load could have decided the verdict.
const CLOSE: f64 = 0.9;
/// A forked program has less of its interpreter resident, so this near the memory limit it is run
/// again from a fresh interpreter.
const FORK_MEMORY_SLACK: Size = Size::mib(8);

/// The default is an ordinary run, under the problem's limits.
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

/// Whether a result is so near the time limit that noise could have decided it.
fn is_close(result: &CaseResult, limit_ms: f64) -> bool {
    matches!(result.verdict, Verdict::Ac | Verdict::Tle)
        && (CLOSE * limit_ms..OVERRUN * limit_ms).contains(&result.cpu_ms)
}

/// If `first` is a close call, asks `alone` for a run with the machine to itself. The quicker of
/// the two counts, unless `keeps_last`.
fn settle_close_call(
    first: CaseResult,
    limit_ms: f64,
    keeps_last: bool,
    alone: impl FnOnce() -> Option<CaseResult>,
) -> CaseResult {
    if !is_close(&first, limit_ms) {
        return first;
    }
    // Other programs only ever add time, so the lower figure is the truer.
    let again = alone().filter(|again| keeps_last || again.cpu_ms <= first.cpu_ms);
    CaseResult { close: true, ..again.unwrap_or(first) }
}

/// The path of a case's file, or why it has none.
pub fn stored(file: &CaseFile) -> Result<&Path, Fault> {
    match file {
        CaseFile::File(path) => Ok(path),
        CaseFile::Missing(why) => Err(Fault::Problem(why.clone())),
        CaseFile::Recipe(_) | CaseFile::Text(_) => {
            Err(Fault::Machine("the case has not been generated".into()))
        }
    }
}

/// A fault of the problem or the machine gives JE.
pub fn run(
    workers: &Workers,
    prepared: &PreparedProblem,
    runnable: &Runnable,
    case: &Case,
    options: RunOptions,
) -> CaseResult {
    let once = |may_fork| {
        run_once(workers, prepared, runnable, case, options, may_fork)
            .unwrap_or_else(|fault| result_of(case, &Err(fault)))
    };
    let limits = options.limits.unwrap_or(prepared.problem.rules.limits);
    // What is echoed cannot be taken back, so such a run is never repeated, and so never forked.
    let forks = runnable.may_fork && options.echo.is_none();
    let first = {
        let _sharing = workers.share_machine();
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
    // A fresh interpreter's time is the true one. A recorded output is always that of the last run.
    let keeps_last = forks || options.record.is_some();
    let had_company = workers.jobs > 1 && options.echo.is_none();
    settle_close_call(first, time_limit(&limits, runnable).millis(), keeps_last, || {
        if !had_company && !forks {
            return None;
        }
        let _alone = workers.monopolise_machine();
        Some(once(false))
    })
}

fn run_once(
    workers: &Workers,
    prepared: &PreparedProblem,
    runnable: &Runnable,
    case: &Case,
    options: RunOptions,
    may_fork: bool,
) -> Result<CaseResult, Fault> {
    let rules = &prepared.problem.rules;
    prepared.checker()?;
    let input = stored(&case.input)?;
    let answer = if options.record.is_none() && rules.needs_answers() {
        stored(&case.answer)?
    } else {
        case.answer.path().unwrap_or("/dev/null".as_ref())
    };
    let answer_size = Size(answer.metadata().map_or(0, |data| data.len()));
    let run = CaseRun {
        workers,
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
    summarise(&run, task::run(&run, &mut *workers.launcher()?)?)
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
