//! `stress`: looks for an input that a submission fails, shrinks it, and saves it if asked to.

mod event;
mod failure;
mod search;

use std::fs;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use judge_engine::{BuildProfile, Judge, PreparedProblem, Submission, start_of};
use judge_formats::store::{CaseDestination, is_same_program};
use judge_model::{Case, CaseOptions, Problem, Program, SubmissionResult, TestSet};

pub use self::event::StressEvent;
use self::event::StressListener;
use self::failure::{FailingCase, ShrunkFailure, StressTester};
pub use self::search::SearchPlan;
pub use crate::generators::MAX_SIZE;
use crate::generators::{Generators, largest_size};
use crate::oracle::{INPUT_LINES, Oracle, read_inputs};
use crate::tokens::count_tokens;

/// A stored case of more bytes than this shows nothing of how small an input may be.
const MAX_STORED: u64 = 16 << 10;

pub struct StressRequest<'a> {
    pub submission: Program,
    pub reference: Option<&'a Program>,
    /// The settings of one of the problem's cases, which the new ones are to resemble.
    pub case_options: Option<&'a CaseOptions>,
    /// The input files of the problem's cases, which show what is legal.
    pub stored: Vec<PathBuf>,
    pub search: SearchPlan,
    pub shrink_time: Duration,
    pub save: Option<CaseDestination>,
    /// Where the input goes as it was before shrinking, in case the shrunk one is illegal.
    pub save_original: Option<CaseDestination>,
}

pub struct StressOutcome {
    /// The result on a problem whose only case is the one that was found, if any.
    pub result: SubmissionResult,
    pub was_built: bool,
    /// The start of the input as it was found, if shrinking changed it.
    pub original: Option<String>,
    /// The paths of the inputs that were saved, or why one could not be.
    pub saved: Result<Vec<PathBuf>>,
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

struct FoundFailure {
    smallest: FailingCase,
    /// The failure as it was found, if shrinking changed it.
    original: Option<FailingCase>,
}

fn find_and_shrink(
    tester: &StressTester,
    request: &StressRequest,
    listen: StressListener,
) -> Result<Option<FoundFailure>> {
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
    let (started, time) = (Instant::now(), request.shrink_time);
    let examples = search::examples(oracle, &generators, plan, tries, started + time / 3)?;
    let stored = read_inputs(&request.stored, MAX_STORED, &oracle.prepared.problem)?;
    let ShrunkFailure { smaller, is_finished, learned_from } =
        tester.shrink(&failure, &examples, &stored, started + time, &improved)?;
    let tokens = tokens_of(smaller.as_ref().unwrap_or(&failure))?;
    let is_validated = !oracle.validators.is_empty();
    listen(StressEvent::Shrunk { tokens, is_finished, is_validated, learned_from });
    Ok(Some(match smaller {
        Some(smallest) => FoundFailure { smallest, original: Some(failure) },
        None => FoundFailure { smallest: failure, original: None },
    }))
}

/// Stores the failure, and the original that it was shrunk from, where the request asks for them.
fn save(request: &StressRequest, found: &FoundFailure) -> Result<Vec<PathBuf>> {
    let mut saved = Vec::new();
    for wanted in
        [(&request.save, Some(&found.smallest)), (&request.save_original, found.original.as_ref())]
    {
        if let (Some(destination), Some(FailingCase { trial, .. })) = wanted {
            destination.store(&trial.input, &trial.answer)?;
            saved.push(destination.input.clone());
        }
    }
    Ok(saved)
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
    let (mut cases, mut results) = (Vec::new(), Vec::new());
    let (mut saved, mut shown_original) = (Ok(Vec::new()), None);
    if let Ok(runnable) = &build {
        let oracle = Oracle::new(judge, prepared, request.reference, request.case_options)?;
        let tester = StressTester { oracle: &oracle, submission: runnable };
        if let Some(found) = find_and_shrink(&tester, &request, listen)? {
            saved = save(&request, &found);
            shown_original =
                found.original.map(|original| start_of(&original.trial.input, INPUT_LINES));
            let FailingCase { trial, mut result } = found.smallest;
            result.detail.get_or_insert_default().input = start_of(&trial.input, INPUT_LINES);
            if let Some(destination) = &request.save
                && saved.is_ok()
            {
                result.name = destination.name.as_str().into();
            }
            cases.push(Case { name: result.name.clone(), ..trial.case });
            results.push(Some(result));
        }
    }

    let tests = TestSet::of(cases);
    let mut result =
        judge_engine::assemble(&Submission { tests: &tests, ..submission }, &build, results);
    if request.save.is_none() || saved.is_err() {
        // A case that was not saved cannot be run again.
        result.forget_rerun_commands();
    }
    Ok(StressOutcome { result, was_built: build.is_ok(), original: shown_original, saved })
}
