//! `stress`: looks for an input that a submission fails, shrinks it, and saves it if asked to.

mod failure;
mod search;

use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, ensure};

use self::failure::{FailingCase, StressTester};
pub use self::search::SearchPlan;
pub use super::generators::MAX_SIZE;
use super::generators::{Generators, largest_size};
use super::is_same_program;
use super::oracle::Oracle;
use super::shrink::count_tokens;
use super::store::CaseDestination;
use crate::judging::{self, BuildProfile, Judge, PreparedProblem, Submission, start_of};
use crate::model::{Case, CaseOptions, Problem, Program, SubmissionResult, TestSet, Verdict};

/// How many lines of the failing input are shown.
const INPUT_LINES: usize = 30;

pub struct StressRequest<'a> {
    pub submission: Program,
    pub reference: Option<&'a Program>,
    /// The settings of one of the problem's cases, which the new ones are to resemble.
    pub case_options: Option<&'a CaseOptions>,
    pub search: SearchPlan,
    pub shrink_time: Duration,
    pub save: Option<CaseDestination>,
}

/// The steps of a stress test, in the order in which they come.
pub enum StressEvent<'a> {
    Building,
    Searching { tries: u64 },
    NothingFound { tries: u64, distinct: u64, largest_size: u64, next_seed: u64 },
    Found { verdict: Verdict, tries: u64, tokens: usize, command: &'a str },
    Shrinking { tokens: usize },
    Shrunk { tokens: usize, is_finished: bool, is_validated: bool },
}

pub type StressListener<'a> = &'a (dyn Fn(StressEvent) + Sync);

pub struct StressOutcome {
    /// The result on a problem whose only case is the one that was found, if any.
    pub result: SubmissionResult,
    pub was_built: bool,
    /// The saved input's path, or why it could not be saved. Unset if nothing was to be saved.
    pub saved: Option<Result<PathBuf>>,
}

/// The solver, or else an accepted submission, but never `submission` itself.
pub fn default_reference(problem: &Problem, submission: &Program) -> Result<Option<Program>> {
    let accepted = problem.jury.submissions.iter().filter(|filed| filed.expectation.is_accepted());
    let mut known = problem.jury.solver.iter().chain(accepted.map(|filed| &filed.program));
    let other = known.find(|program| !is_same_program(program, submission)).cloned();
    ensure!(
        other.is_some() || !problem.rules.task.checks_output(),
        "{} has no other accepted program to give the answers; name one with --reference",
        problem.meta.name
    );
    Ok(other)
}

fn tokens_of(failure: &FailingCase) -> Result<usize> {
    Ok(count_tokens(&fs::read(&failure.trial.input)?))
}

fn find_and_shrink(
    tester: &StressTester,
    request: &StressRequest,
    listen: StressListener,
) -> Result<Option<FailingCase>> {
    let (oracle, plan) = (tester.oracle, &request.search);
    let generators = Generators::build(oracle.judge, &oracle.prepared.problem)?;
    listen(StressEvent::Searching { tries: 0 });
    let searched = search::search(tester, &generators, plan, listen)?;
    let tries = searched.tries;
    let Some((failure, command)) = searched.failure else {
        let largest_size = largest_size(tries, plan.max_size);
        let (distinct, next_seed) = (searched.distinct, plan.seed + tries);
        listen(StressEvent::NothingFound { tries, distinct, largest_size, next_seed });
        return Ok(None);
    };
    let (verdict, tokens) = (failure.result.verdict, tokens_of(&failure)?);
    listen(StressEvent::Found { verdict, tries, tokens, command: &command });

    let improved = |input: &[u8]| listen(StressEvent::Shrinking { tokens: count_tokens(input) });
    let (failure, is_finished) = tester.shrink(failure, request.shrink_time, &improved)?;
    let is_validated = !oracle.validators.is_empty();
    listen(StressEvent::Shrunk { tokens: tokens_of(&failure)?, is_finished, is_validated });
    Ok(Some(failure))
}

pub fn stress(
    judge: &Judge,
    prepared: &PreparedProblem,
    request: StressRequest,
    listen: StressListener,
) -> Result<StressOutcome> {
    listen(StressEvent::Building);
    let submission = Submission::new(prepared, request.submission.clone());
    let build = judge.builder.build(submission.build_request(), BuildProfile::Release);
    let (mut cases, mut results, mut saved) = (Vec::new(), Vec::new(), None);
    if let Ok(runnable) = &build {
        let oracle = Oracle::new(judge, prepared, request.reference, request.case_options)?;
        let tester = StressTester { oracle: &oracle, submission: runnable };
        if let Some(FailingCase { trial, mut result }) = find_and_shrink(&tester, &request, listen)?
        {
            result.detail.get_or_insert_default().input = start_of(&trial.input, INPUT_LINES);
            if let Some(destination) = &request.save {
                let stored = destination.store(&trial.input, &trial.answer);
                if stored.is_ok() {
                    result.name = destination.name.as_str().into();
                }
                saved = Some(stored.map(|()| destination.input.clone()));
            }
            cases.push(Case { name: result.name.clone(), ..trial.case });
            results.push(Some(result));
        }
    }

    let tests = TestSet::of(cases);
    let mut result =
        judging::assemble(&Submission { tests: &tests, ..submission }, &build, results);
    if !matches!(saved, Some(Ok(_))) {
        // No command can run a case again that was not saved.
        result.cases.iter_mut().flat_map(|case| &mut case.detail).for_each(|one| one.again.clear());
    }
    Ok(StressOutcome { result, was_built: build.is_ok(), saved })
}
