//! Learns what a tool's points are out of: as many as it gives to the answer or the reference.

use std::collections::HashMap;
use std::sync::Arc;

use judge_model::{FullScore, Problem, ScorePolicy};

use super::controls::{Outcome, is_to_be_measured};

/// `right` has, by the name of its case, the best that a right output earned.
pub fn set_full_scores(
    problem: &mut Problem,
    right: &HashMap<Arc<str>, Outcome>,
    junk_earns_a_point: bool,
) {
    let mut found = Vec::new();
    for at in 0..problem.tests.cases.len() {
        let case = &problem.tests.cases[at];
        let is_open = is_to_be_measured(problem, case);
        let outcome = right.get(&problem.tests.cases[problem.tests.run_of(at)].name);
        let full_score = match (problem.rules.full_score, outcome) {
            (stated @ FullScore::Points(_), _)
                if is_open || matches!(case.options().scores, ScorePolicy::OutOf(_)) =>
            {
                stated
            }
            (_, Some(outcome)) if is_open => match outcome.points() {
                // Points up to 1 are a fraction, and even the jury's answer may earn only a part.
                Some(points) => FullScore::Points(points.max(1.0)),
                // If a wrong output gets a whole point, half a point is not half of the score.
                None if outcome.credit.is_none() && !junk_earns_a_point => {
                    FullScore::PlainAcceptance
                }
                None => continue,
            },
            _ => continue,
        };
        if let FullScore::Points(whole) = full_score {
            *problem.tests.cases[at].scores_mut() = ScorePolicy::OutOf(whole);
        }
        found.push(full_score);
    }
    // What holds for all these cases is taken to hold for others, such as those that `stress` makes.
    if found.iter().any(|one| matches!(one, FullScore::Points(_))) {
        found.retain(|one| *one != FullScore::PlainAcceptance);
    }
    if let Some(first) = found.first()
        && found.iter().all(|one| one == first)
    {
        problem.rules.full_score = *first;
    } else if problem.rules.full_score == FullScore::Unknown {
        problem.rules.full_score = FullScore::NotShown;
    }
}
