//! Checks a problem itself: its inputs, its tools, its submissions' verdicts and its time limit.

mod examples;
mod findings;
mod inputs;
mod junk;
mod margins;
mod unused;
mod verdicts;

use anyhow::Result;
use judge_engine::{GradingPlan, Judge, Listener, PreparedProblem, StopPolicy, Submission};
use judge_model::{Finding, Level, Problem, SubmissionResult};

use self::findings::Findings;

/// `as_loaded` is the problem before it was prepared, and before any of its cases were left out.
pub fn verify(
    judge: &Judge,
    as_loaded: &Problem,
    prepared: &PreparedProblem,
    listen: Listener,
) -> Result<(Vec<SubmissionResult>, Vec<Finding>)> {
    let problem = &prepared.problem;
    let mut findings = Findings { problem, list: Vec::new() };
    inputs::check(judge, prepared, &mut findings, listen)?;
    examples::check(judge, prepared, &mut findings)?;
    junk::try_on_checker(judge, prepared, &mut findings)?;
    unused::check(judge, as_loaded, &mut findings)?;

    let mut skipped = problem.left_out.clone();
    let submissions =
        judge_engine::runnable_here(judge, Submission::all_of_jury(prepared), &mut skipped, listen);
    let mut results = judge_engine::grade(
        judge,
        &submissions,
        GradingPlan { stop: StopPolicy::Submission, ..GradingPlan::default() },
        listen,
    );
    verdicts::check(&mut findings, &submissions, &results);
    margins::check(judge, &mut findings, &submissions, &results, listen);
    for reason in skipped {
        findings.add(Level::Warning, "skipped", reason);
    }
    judge_engine::attach_sources(judge, &submissions, &mut results);
    Ok((results, findings.list))
}
