//! Decides which runs are cancelled because an earlier one failed.
//!
//! Only a failure that comes earlier in the order of submissions and cases cancels a run. So once
//! all have ended, the cancelled runs are the same however the workers shared them.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use judge_model::CaseResult;

use crate::undecided::UndecidedParts;

/// What a failed case cancels.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum StopPolicy {
    #[default]
    Nothing,
    /// The later cases of that submission. If more than an overall verdict is expected of it, those
    /// that can still change a subtask's result, or whether the expectation is met, do run.
    Submission,
    /// The later cases of that submission, and every later submission.
    Everything,
}

/// The failures so far, among all the submissions that are being graded.
pub struct Failures<'a> {
    policy: StopPolicy,
    first_failed_submission: AtomicUsize,
    /// For each submission, the earliest case known to have failed.
    first_failed_case: Vec<AtomicUsize>,
    undecided: Vec<UndecidedParts<'a>>,
}

impl<'a> Failures<'a> {
    /// `undecided` has an item for each submission. One that did not build counts as failed.
    pub fn new(
        policy: StopPolicy,
        undecided: Vec<UndecidedParts<'a>>,
        first_unbuilt: Option<usize>,
    ) -> Self {
        Self {
            policy,
            first_failed_submission: AtomicUsize::new(first_unbuilt.unwrap_or(usize::MAX)),
            first_failed_case: undecided.iter().map(|_| AtomicUsize::new(usize::MAX)).collect(),
            undecided,
        }
    }

    pub fn record(&self, submission: usize, case: usize, result: &CaseResult) {
        self.undecided[submission].record(case, result);
        if result.verdict.is_failure() {
            self.first_failed_case[submission].fetch_min(case, Relaxed);
            self.first_failed_submission.fetch_min(submission, Relaxed);
        }
    }

    pub fn cancels(&self, submission: usize, case: usize) -> bool {
        let after_own_failure = case > self.first_failed_case[submission].load(Relaxed);
        match self.policy {
            StopPolicy::Nothing => false,
            StopPolicy::Submission => after_own_failure && !self.undecided[submission].needs(case),
            StopPolicy::Everything => {
                after_own_failure || submission > self.first_failed_submission.load(Relaxed)
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use judge_model::{Expectation, TestSet, Verdict};

    use super::*;

    /// Three submissions on three cases, with an `x` for each run that the `failed` ones cancel.
    fn cancelled(policy: StopPolicy, unbuilt: Option<usize>, failed: &[(usize, usize)]) -> String {
        let (tests, expectation) = (TestSet::default(), Expectation::accepted());
        let undecided = (0..3).map(|_| UndecidedParts::new(&tests, &expectation)).collect();
        let failures = Failures::new(policy, undecided, unbuilt);
        let result = |verdict| CaseResult::unrun("case".into(), verdict, String::new());
        failures.record(0, 0, &result(Verdict::Ac));
        for &(submission, case) in failed {
            failures.record(submission, case, &result(Verdict::Wa));
        }
        let mark = |submission, case| if failures.cancels(submission, case) { 'x' } else { '.' };
        [0, 1, 2]
            .map(|submission| String::from_iter((0..3).map(|case| mark(submission, case))))
            .join(" ")
    }

    #[test]
    fn a_failure_cancels_only_later_runs_in_whatever_order_it_is_heard_of() {
        for (policy, unbuilt, failed, expected) in [
            (StopPolicy::Nothing, Some(0), &[(1, 0)][..], "... ... ..."),
            (StopPolicy::Submission, Some(0), &[(1, 1)], "... ..x ..."),
            (StopPolicy::Submission, None, &[(1, 0), (1, 2)], "... .xx ..."),
            (StopPolicy::Submission, None, &[(1, 2), (1, 0)], "... .xx ..."),
            (StopPolicy::Everything, None, &[], "... ... ..."),
            (StopPolicy::Everything, None, &[(1, 1), (2, 0)], "... ..x xxx"),
            (StopPolicy::Everything, None, &[(2, 0), (1, 1)], "... ..x xxx"),
            (StopPolicy::Everything, Some(1), &[], "... ... xxx"),
        ] {
            assert_eq!(cancelled(policy, unbuilt, failed), expected, "{unbuilt:?} {failed:?}");
        }
    }
}
