//! Learns what a tool's points are out of: as many as it gives to the answer or the reference.

use std::collections::HashMap;
use std::sync::Arc;

use judge_model::{Problem, ScorePolicy};

use super::controls::{Outcome, is_to_be_measured};

/// `right` has, by the name of its case, the best that a right output earned.
pub fn set_full_scores(problem: &mut Problem, right: &HashMap<Arc<str>, Outcome>) {
    let (stated, mut found) = (problem.rules.full_score, Vec::new());
    for at in 0..problem.tests.cases.len() {
        let case = &problem.tests.cases[at];
        let full_score = if is_to_be_measured(problem, case) {
            let outcome = right.get(&problem.tests.cases[problem.tests.run_of(at)].name);
            stated.or(outcome.and_then(Outcome::points))
        } else if matches!(case.options().scores, ScorePolicy::OutOf(_)) {
            stated
        } else {
            None
        };
        if let Some(whole) = full_score {
            *problem.tests.cases[at].scores_mut() = ScorePolicy::OutOf(whole);
            found.push(whole);
        }
    }
    // What holds for all these cases is taken to hold for others, such as those that `stress` makes.
    found.dedup();
    if let [whole] = found[..] {
        problem.rules.full_score = Some(whole);
    }
}
