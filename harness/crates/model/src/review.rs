//! What `compare` and `verify` add to a report. Like the rest, fields are never renamed or removed.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Standings {
    /// The submissions' labels, the best first.
    pub ranking: Vec<String>,
    /// The few cases whose verdicts tell most submissions apart.
    pub telling_cases: Vec<String>,
    /// Set on a problem with an objective, in the order of the ranking.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub scores: Vec<super::ScoreStanding>,
    pub speeds: Vec<Speed>,
    pub disagreements: Vec<Disagreement>,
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
    pub camps: Vec<AgreeingOutputs>,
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
