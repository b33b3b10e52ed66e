//! Compares submissions by raw scores. A failed case has no score, so failing never helps
//! where the lowest score wins.

use std::cmp::Ordering;

use judge_model::{CaseResult, Objective, ScoreStanding, SubmissionResult};

/// A split of wins and losses that is less likely than this to come by chance is called clear.
const SIGNIFICANCE: f64 = 0.05;

/// The two-sided sign test.
fn is_significant(wins: usize, losses: usize) -> bool {
    let count = wins + losses;
    // In logarithms, since 2 to the power of many cases is too large for a double.
    let mut log_chance = -(count as f64) * std::f64::consts::LN_2;
    let mut tail = 0.0;
    for fewer in 0..=wins.min(losses) {
        tail += log_chance.exp();
        log_chance += ((count - fewer) as f64 / (fewer + 1) as f64).ln();
    }
    2.0 * tail < SIGNIFICANCE
}

/// Each result's index and standing, the best first: by fewest failures, and then by score.
pub fn standings(
    results: &[SubmissionResult],
    objective: Objective,
) -> Vec<(usize, ScoreStanding)> {
    let scores: Vec<Vec<_>> = results
        .iter()
        .map(|graded| graded.cases.iter().map(CaseResult::raw_score).collect())
        .collect();
    let cases = scores.iter().map(Vec::len).min().unwrap_or(0);
    let best_on = |case: usize| {
        scores.iter().filter_map(|own| own[case]).min_by(|a, b| objective.best_first(*a, *b))
    };
    let best: Vec<_> = (0..cases).map(best_on).collect();
    let standing = |(at, graded): (usize, &SubmissionResult)| {
        let shares = scores[at]
            .iter()
            .zip(&best)
            .filter_map(|(own, best)| Some(Objective::relative((*own)?, (*best)?)));
        let standing = ScoreStanding {
            submission: graded.submission.clone(),
            total: graded.score,
            failed: graded.cases.len() - graded.passed(),
            // An empty sum is -0.0, and adding 0.0 drops the sign.
            relative: 100.0 * shares.sum::<f64>() / cases.max(1) as f64 + 0.0,
            ..ScoreStanding::default()
        };
        (at, standing)
    };
    let mut standings: Vec<_> = results.iter().enumerate().map(standing).collect();
    standings.sort_by(|(_, a), (_, b)| {
        // Totals over different cases cannot be compared.
        let by_score = if a.failed == 0 {
            objective.best_first(a.total, b.total)
        } else {
            b.relative.total_cmp(&a.relative)
        };
        a.failed.cmp(&b.failed).then(by_score)
    });
    let Some(&(leader, _)) = standings.first() else { return standings };
    for (at, standing) in &mut standings {
        let orders = scores[*at].iter().zip(&scores[leader]).map(|pair| match pair {
            (Some(own), Some(leading)) => objective.best_first(*own, *leading),
            (own, leading) => own.is_none().cmp(&leading.is_none()),
        });
        standing.wins = orders.clone().filter(|order| *order == Ordering::Less).count();
        standing.losses = orders.filter(|order| *order == Ordering::Greater).count();
        standing.clear = is_significant(standing.wins, standing.losses);
    }
    standings
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::test_results::result_of;

    /// A score of 0 stands for a failed case.
    fn scored(label: &str, scores: [f64; 2]) -> SubmissionResult {
        let grid = String::from_iter(scores.map(|score| if score > 0.0 { '.' } else { 'W' }));
        let mut graded = result_of(label, &grid);
        for (case, score) in graded.cases.iter_mut().zip(scores) {
            case.credit = Some(judge_model::Credit::Points(score));
        }
        graded.score = scores.iter().sum();
        graded
    }

    #[test]
    fn failing_a_case_does_not_help_to_minimise() {
        let results =
            [scored("fails", [1.0, 0.0]), scored("high", [4.0, 8.0]), scored("low", [2.0, 8.0])];
        let standings = standings(&results, Objective::Min);
        let rows: Vec<_> = standings
            .iter()
            .map(|(_, one)| (&*one.submission, one.failed, one.relative, one.wins, one.losses))
            .collect();
        assert_eq!(
            rows,
            [("low", 0, 75.0, 0, 0), ("high", 0, 62.5, 0, 1), ("fails", 1, 50.0, 1, 1)]
        );
    }

    #[test]
    fn the_sign_test_agrees_with_its_tables() {
        for (wins, losses, clear) in [
            (0, 0, false),
            (5, 0, false),
            (6, 0, true),
            (2, 8, false),
            (1, 9, true),
            (40, 60, false),
            (39, 61, true),
            (2000, 2200, true),
        ] {
            assert_eq!(is_significant(wins, losses), clear, "{wins} {losses}");
        }
    }
}
