//! Runs one build on one case, and again where the first result may not be the program's own doing.

use std::path::Path;

use judge_base::{Fault, Size, millis};
use judge_model::{Case, CaseFile, CaseFolder, CaseResult, Limits, Verdict};
use judge_sandbox::{Echo, HeadStart, Launcher, check_room, host};

use crate::build::{HeapBound, Runnable};
use crate::case_result::{result_of, summarise};
use crate::case_run::{CaseRun, Instrument, Pass};
use crate::judgement::Judgement;
use crate::prepared::PreparedProblem;
use crate::resources::OVERRUN;
use crate::run_limits::{RunLimits, time_limit};
use crate::sharing::Quiet;
use crate::task;
use crate::workers::Workers;

/// From this share of the time limit up to the overrun, load could have decided the verdict.
pub const CLOSE: f64 = 0.9;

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
    pub instrument: Option<&'a dyn Instrument>,
}

/// The result of one run, with the reasons that there may be to make another.
struct Attempt {
    result: CaseResult,
    /// Set if the program was forked.
    head_start: Option<HeadStart>,
    /// Whether the programs that ran beside it could have filled the disk under it.
    had_crowded_disk: bool,
}

/// Whether a result is so near the time limit that noise could have decided it.
fn is_close(result: &CaseResult, limit_ms: f64) -> bool {
    matches!(result.verdict, Verdict::Ac | Verdict::Tle)
        && (CLOSE * limit_ms..OVERRUN * limit_ms).contains(&result.cpu_ms)
}

/// If `first` is a close TLE, asks `quietly` for a run on a quiet machine. The quicker of the two
/// counts, unless `keeps_last`.
fn settle_close_call(
    first: CaseResult,
    limit_ms: f64,
    keeps_last: bool,
    quietly: impl FnOnce() -> Option<CaseResult>,
) -> CaseResult {
    if !is_close(&first, limit_ms) {
        return first;
    }
    // Other programs only ever add time, so the lower figure is the truer, and an AC stands.
    let again = if first.verdict == Verdict::Tle { quietly() } else { None };
    let result = match again {
        Some(again) if keeps_last || again.cpu_ms <= first.cpu_ms => again,
        _ => first,
    };
    CaseResult { close: true, ..result }
}

/// Whether a forked run might have ended on the other side of a limit in a new interpreter, which
/// pays for its own imports and holds other pages.
fn could_differ_cold(
    result: &CaseResult,
    head_start: HeadStart,
    memory: Size,
    limit_ms: f64,
) -> bool {
    let is_near_memory =
        result.memory_kib.abs_diff(memory.in_kib()) < Size(head_start.memory).in_kib();
    let is_near_time = result.cpu_ms + millis(head_start.cpu) >= CLOSE * limit_ms
        && result.cpu_ms < OVERRUN * limit_ms;
    is_near_memory || is_near_time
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
        run_once(workers, prepared, runnable, case, options, may_fork).unwrap_or_else(|fault| {
            Attempt {
                result: result_of(case, &Err(fault)),
                head_start: None,
                had_crowded_disk: false,
            }
        })
    };
    let limits = options.limits.unwrap_or(prepared.problem.rules.limits);
    let limit = time_limit(&limits, runnable);
    let limit_ms = limit.millis();
    // What is echoed cannot be taken back, so such a run is never repeated, and so never forked.
    let may_repeat = options.echo.is_none();
    let first = {
        let _sharing = workers.share_machine();
        let attempt = once(runnable.may_fork && may_repeat);
        match attempt.head_start {
            Some(start) if could_differ_cold(&attempt.result, start, limits.memory, limit_ms) => {
                once(false)
            }
            _ => attempt,
        }
    };
    let first = if first.had_crowded_disk && may_repeat {
        let _alone = workers.quieten_machine(Quiet::ALONE);
        once(false).result
    } else {
        first.result
    };
    if matches!(first.verdict, Verdict::Re | Verdict::Mle | Verdict::Tle)
        && let Err(fault) = runnable.check_toolchain()
    {
        return result_of(case, &Err(fault));
    }
    // A recorded output is always that of the last run.
    settle_close_call(first, limit_ms, options.record.is_some(), || {
        if workers.jobs == 1 || !may_repeat {
            return None;
        }
        let _quiet = workers.quieten_machine(Quiet::for_close_call(host::cores(), limit.0));
        Some(once(false).result)
    })
}

/// Whether the program failed on the bound that its runtime was given, while still within the limit.
fn met_heap_bound(run: &CaseRun, passes: &[Pass]) -> bool {
    passes.last().is_some_and(|pass| {
        pass.judgement.as_ref().is_ok_and(|judgement| judgement.verdict == Verdict::Mle)
            && pass.finished.outcome.stop_reason.is_none()
            && run.runnable.has_heap_bound()
    })
}

/// Runs the task, and again if the heap's bound stopped it. A runtime divides its heap, so a large
/// array may fit within the memory limit and yet in none of the parts.
fn run_passes(run: &CaseRun, launcher: &mut Launcher) -> Result<Vec<Pass>, Fault> {
    let passes = task::run(run, launcher)?;
    if run.echo.is_some() || !met_heap_bound(run, &passes) {
        return Ok(passes);
    }
    let limits = RunLimits { heap: HeapBound::PastLimit, ..run.limits };
    task::run(&CaseRun { limits, ..*run }, launcher)
}

/// Gives a fault if the program may have failed only for want of something that it has by hand.
fn check_sandbox(passes: &[Pass]) -> Result<(), Fault> {
    let has_failed = passes.last().is_some_and(|pass| {
        let verdict = pass.judgement.as_ref().map(|judgement| judgement.verdict);
        matches!(verdict, Ok(Verdict::Wa | Verdict::Pe | Verdict::Re))
    });
    if !has_failed {
        return Ok(());
    }
    let mut outcomes = passes.iter().map(|pass| &pass.finished.outcome);
    if let Some(feature) = outcomes.clone().find_map(|outcome| outcome.missing_feature.as_ref()) {
        let why = format!("the program failed after the sandbox refused it {feature}");
        return Err(Fault::Machine(why));
    }
    if outcomes.any(|outcome| outcome.used_stand_ins) {
        let why = "the program failed after it used /tmp, which is no real folder on a system \
            without namespaces; TMPDIR names one that is";
        return Err(Fault::Machine(why.into()));
    }
    Ok(())
}

/// Gives a fault if a full disk may have spoilt the run. Otherwise says whether it may have done so
/// with every other job filling it too.
fn check_disk(run: &CaseRun, passes: &[Pass], folder: &Path) -> Result<bool, Fault> {
    match passes.last().map(|pass| &pass.judgement) {
        // An output that earns full marks was not spoilt. One that is only recorded proves nothing.
        Some(Ok(Judgement { verdict: Verdict::Ac, credit: None, .. })) if run.record.is_none() => {
            return Ok(false);
        }
        Some(Err(_)) => return Ok(false),
        _ => {}
    }
    let check =
        |room| passes.iter().try_for_each(|pass| check_room(folder, &pass.finished.outcome, room));
    let room = run.limits.resources.disk;
    if check(room.saturating_mul(run.workers.jobs as u64)).is_ok() {
        return Ok(false);
    }
    check(room)?;
    Ok(true)
}

/// Gives a fault if the problem or the case cannot be judged.
pub fn describe<'a>(
    workers: &'a Workers,
    prepared: &'a PreparedProblem,
    runnable: &'a Runnable,
    case: &'a Case,
    options: RunOptions<'a>,
) -> Result<CaseRun<'a>, Fault> {
    let rules = &prepared.problem.rules;
    prepared.checker()?;
    let input = stored(&case.input)?;
    let answer = if options.record.is_none() && prepared.problem.needs_answer(case) {
        stored(&case.answer)?
    } else {
        case.answer.path().unwrap_or("/dev/null".as_ref())
    };
    let answer_size = Size(answer.metadata().map_or(0, |data| data.len()));
    let to_leave = case.options().answer_files.as_ref().map_or(0, CaseFolder::size);
    let limits = options.limits.unwrap_or(rules.limits);
    let limits = RunLimits::new(&limits, runnable, options.overrun, Size(answer_size.0 + to_leave));
    Ok(CaseRun {
        workers,
        prepared,
        runnable,
        case,
        input,
        cleans_input: rules.clean_input,
        answer,
        answer_size,
        limits: RunLimits { exit_code: case.options().exit_code, ..limits },
        may_fork: runnable.may_fork,
        echo: options.echo,
        record: options.record,
        instrument: options.instrument,
    })
}

fn run_once(
    workers: &Workers,
    prepared: &PreparedProblem,
    runnable: &Runnable,
    case: &Case,
    options: RunOptions,
    may_fork: bool,
) -> Result<Attempt, Fault> {
    let run = CaseRun { may_fork, ..describe(workers, prepared, runnable, case, options)? };
    let mut launcher = workers.launcher()?;
    let passes = run_passes(&run, &mut launcher)?;
    check_sandbox(&passes)?;
    let had_crowded_disk = check_disk(&run, &passes, launcher.private_folder())?;
    if let Some(instrument) = options.instrument {
        for pass in &passes {
            instrument.observe(&pass.finished);
        }
    }
    let head_start = passes.iter().find_map(|pass| pass.finished.outcome.head_start);
    Ok(Attempt { result: summarise(&run, passes)?, head_start, had_crowded_disk })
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
        assert_eq!(settled(1100.0, 1200.0, false), (1100.0, true));
        assert_eq!(settled(1100.0, 1200.0, true), (1200.0, true));
        assert_eq!(settled(900.0, 1100.0, true), (900.0, true));
    }

    #[test]
    fn a_forked_run_is_doubted_within_its_head_start_of_a_limit() {
        let head_start = HeadStart { cpu: std::time::Duration::from_millis(200), memory: 20 << 20 };
        let is_doubted = |cpu_ms, mib: u64| {
            let result = CaseResult { memory_kib: mib << 10, ..took(cpu_ms) };
            could_differ_cold(&result, head_start, Size::mib(256), 1000.0)
        };
        assert_eq!(
            [699.0, 700.0, 1499.0, 1500.0].map(|ms| is_doubted(ms, 9)),
            [false, true, true, false]
        );
        assert_eq!(
            [236, 237, 275, 276].map(|mib| is_doubted(9.0, mib)),
            [false, true, true, false]
        );
    }

    #[test]
    fn a_clear_result_is_not_run_again() {
        assert_eq!(settled(899.0, 1.0, false), (899.0, false));
        assert_eq!(settled(1500.0, 1.0, false), (1500.0, false));
        assert!(!is_close(&CaseResult { verdict: Verdict::Wa, ..took(950.0) }, 1000.0));
    }
}
