//! Runs one suspect on one case.

use std::time::Duration;

use anyhow::Result;
use judge_base::{Fault, Size, Time};
use judge_engine::{Judge, PreparedProblem, RunOptions, Runnable};
use judge_model::{Case, CaseFile, CaseResult, Limits, Verdict};

/// A mutant that takes this many times as long as its original is assumed to be in an endless loop.
const MAX_SLOWDOWN: f64 = 8.0;
/// A mutant gets this many milliseconds besides, as short times are noisy.
const GRACE_MS: f64 = 60.0;

/// The problem's cases, without those that repeat an earlier one.
pub fn distinct_cases(prepared: &PreparedProblem) -> Vec<&Case> {
    prepared.problem.tests.cases.iter().filter(|case| case.same_as.is_none()).collect()
}

pub fn size_of_file(file: &CaseFile) -> u64 {
    file.path().and_then(|path| path.metadata().ok()).map_or(0, |data| data.len())
}

/// Runs a program on a case. A failure that is not the program's own is an error.
pub fn run(
    judge: &Judge,
    prepared: &PreparedProblem,
    runnable: &Runnable,
    case: &Case,
    options: RunOptions,
) -> Result<CaseResult> {
    let result = judge.runner.run_case(prepared, runnable, case, options);
    if result.verdict == Verdict::Je {
        return Err(Fault::Problem(format!("{}: {}", case.name, result.message)).into());
    }
    Ok(result)
}

/// Limits that end a mutant's endless loop soon, on a case that a right program takes `cpu_ms` for.
pub fn mutant_options(prepared: &PreparedProblem, case: &Case, cpu_ms: f64) -> RunOptions<'static> {
    let limits = prepared.problem.rules.limits;
    let answer = size_of_file(&case.answer);
    let millis = (MAX_SLOWDOWN * cpu_ms + GRACE_MS).min(limits.time.millis().max(2.0 * cpu_ms));
    let output = Size(8 * answer + Size::mib(1).0).min(limits.output_for(Size(answer)));
    let limits = Limits {
        time: Time(Duration::from_secs_f64(millis / 1000.0)),
        output: Some(output),
        ..limits
    };
    RunOptions { limits: Some(limits), ..RunOptions::default() }
}
