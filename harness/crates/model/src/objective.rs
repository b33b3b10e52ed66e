//! Problems with no right answer, on which an output earns a raw score.

use std::cmp::Ordering;

use serde::{Deserialize, Serialize};

/// Which way a score is better.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Objective {
    Min,
    Max,
}

impl Objective {
    /// Orders the better score first.
    pub fn best_first(self, a: f64, b: f64) -> Ordering {
        if self == Self::Min { a.total_cmp(&b) } else { b.total_cmp(&a) }
    }

    /// How good `score` is beside the `best` on a case, from 0 to 1.
    pub fn relative(score: f64, best: f64) -> f64 {
        if score == best {
            1.0
        } else if score * best > 0.0 {
            // Two scores of one sign have a ratio, and the smaller magnitude goes on top.
            score.abs().min(best.abs()) / score.abs().max(best.abs())
        } else {
            0.0
        }
    }
}

/// How one submission's raw scores stand among the others'. Fields are never renamed or removed.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct ScoreStanding {
    pub submission: String,
    /// The sum of its scores on the cases that it passed.
    pub total: f64,
    /// How many cases it did not pass.
    pub failed: usize,
    /// The mean, over the cases, of its score as a percentage of the best. A failed case counts 0.
    pub relative: f64,
    /// On how many cases it did better and worse than the submission that ranks first.
    pub wins: usize,
    pub losses: usize,
    /// Whether so uneven a split would come by chance less than one time in twenty.
    pub clear: bool,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_score_is_measured_against_the_best_whichever_way_is_better() {
        for (score, best, share) in [
            (5.0, 10.0, 0.5),
            (20.0, 10.0, 0.5),
            (-4.0, -1.0, 0.25),
            (0.0, 0.0, 1.0),
            (-1.0, 1.0, 0.0),
        ] {
            assert_eq!(Objective::relative(score, best), share, "{score} beside {best}");
        }
    }
}
