//! What `compare` and `verify` add to a report. Like the rest, fields are never renamed or removed.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::objective::ScoreStanding;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Standings {
    /// The submissions' labels, the best first.
    pub ranking: Vec<String>,
    /// The few cases whose verdicts tell most submissions apart.
    pub telling_cases: Vec<String>,
    /// Set on a problem with an objective, in the order of the ranking.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub scores: Vec<ScoreStanding>,
    pub speeds: Vec<Speed>,
    pub disagreements: Vec<Disagreement>,
}

impl Standings {
    /// The names of what [`Self::figures_of`] gives.
    pub const FIGURES: [&str; 3] = ["rank", "time_ratio", "relative_score"];

    /// A submission's place from 1, its time against the baseline, and its relative raw score.
    pub fn figures_of(&self, label: &str) -> [Option<f64>; 3] {
        [
            self.ranking.iter().position(|one| one == label).map(|at| at as f64 + 1.0),
            self.speeds.iter().find(|one| one.submission == label).map(|one| one.ratio),
            self.scores.iter().find(|one| one.submission == label).map(|one| one.relative),
        ]
    }
}

/// A submission's CPU time as a multiple of the baseline's.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Speed {
    pub submission: String,
    pub baseline: String,
    pub rounds: usize,
    pub ratio: f64,
    /// The ends of the 95% confidence interval.
    pub low: f64,
    pub high: f64,
    /// Whether the two speeds differ by more than noise.
    pub clear: bool,
}

/// A case with no answer, on which outputs differ.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Disagreement {
    pub case: String,
    /// The groups of submissions that agree with each other, the largest first.
    #[serde(rename = "camps")]
    pub groups: Vec<AgreeingOutputs>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct AgreeingOutputs {
    pub submissions: Vec<String>,
    /// The start of their output, escaped.
    pub output: String,
    /// How their output differs from that of the largest group.
    pub difference: String,
}

impl Disagreement {
    pub(crate) fn as_finding(&self, problem: &str) -> Finding {
        let groups: Vec<_> = self.groups.iter().map(|group| group.submissions.join(", ")).collect();
        Finding {
            problem: problem.into(),
            level: Level::Error,
            check: "agreement".into(),
            message: format!("on {}, the outputs differ: {}", self.case, groups.join(" against ")),
        }
    }
}

/// What `verify` has to say of a problem.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Finding {
    pub problem: String,
    pub level: Level,
    pub check: String,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Ok,
    Warning,
    Error,
    /// A tool failed, so the check could not be made.
    Broken,
}

impl Level {
    pub fn name(self) -> &'static str {
        match self {
            Self::Ok => "ok",
            Self::Warning => "warning",
            Self::Error => "error",
            Self::Broken => "broken",
        }
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if !self.problem.is_empty() {
            write!(f, "{}: ", self.problem)?;
        }
        write!(f, "{}: {}: {}", self.level.name(), self.check, self.message)
    }
}
