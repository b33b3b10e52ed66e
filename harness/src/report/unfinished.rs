//! Keeps a report of the results so far, to save if the judge is stopped by a signal.

use std::sync::Mutex;

use anyhow::Result;
use judge_base::{lock, uninterrupted};
use judge_engine::Submission;
use judge_model::{CaseResult, Report, SubmissionResult, Verdict};

use super::save::Destinations;

struct UnfinishedReport {
    destinations: Destinations,
    /// All that was found before the submissions that are now being graded.
    report: Report,
    /// The results of those submissions. The first `finished` of them are whole.
    current: Vec<SubmissionResult>,
    finished: usize,
}

static UNFINISHED: Mutex<Option<UnfinishedReport>> = Mutex::new(None);

/// Blocks for ever once the judge is exiting, so that a run which the exit kills is not saved as a result.
fn update(change: impl FnOnce(&mut UnfinishedReport)) {
    uninterrupted(|| {
        if let Some(unfinished) = lock(&UNFINISHED).as_mut() {
            change(unfinished);
        }
    });
}

/// From now on, a signal saves `report` together with the results that come after it.
pub fn keep(destinations: Destinations, report: Report) {
    *lock(&UNFINISHED) =
        Some(UnfinishedReport { destinations, report, current: Vec::new(), finished: 0 });
}

pub fn forget() {
    *lock(&UNFINISHED) = None;
}

pub fn expect(submissions: &[Submission]) {
    if lock(&UNFINISHED).is_none() {
        return;
    }
    let unrun = |submission: &Submission| SubmissionResult {
        submission: submission.program.label.clone(),
        expected: submission.expectation.describe(),
        as_expected: false,
        message: "interrupted before it had a score".into(),
        ..submission.prepared.unrun_result()
    };
    let current = submissions.iter().map(unrun).collect();
    update(|unfinished| (unfinished.current, unfinished.finished) = (current, 0));
}

pub fn add_case(submission: usize, case: usize, result: &CaseResult) {
    update(|unfinished| {
        if submission >= unfinished.finished
            && let Some(graded) = unfinished.current.get_mut(submission)
            && let Some(place) = graded.cases.get_mut(case)
        {
            *place = result.clone();
        }
    });
}

/// Results come in the order of their submissions.
pub fn add_result(graded: &SubmissionResult) {
    update(|unfinished| {
        if let Some(place) = unfinished.current.get_mut(unfinished.finished) {
            *place = graded.clone();
            unfinished.finished += 1;
        }
    });
}

pub fn save() -> Result<()> {
    let Some(unfinished) = lock(&UNFINISHED).take() else { return Ok(()) };
    let UnfinishedReport { destinations, mut report, mut current, finished } = unfinished;
    for graded in &mut current[finished..] {
        let first_failure = graded.failures().next().map(|case| case.verdict);
        graded.verdict = first_failure.unwrap_or(Verdict::Skip);
    }
    report.results.extend(current);
    report.was_interrupted = true;
    destinations.save(&mut report)
}
