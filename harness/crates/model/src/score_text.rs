//! How a score is written, in a file and for a reader.

use std::fmt;

use serde::Serializer;

use crate::result::{CaseResult, Credit, SubmissionResult};
use crate::verdict::Verdict;

/// Writes 100 and not 100.0.
pub fn plain_number<S: Serializer>(number: &f64, serializer: S) -> Result<S::Ok, S::Error> {
    if number.fract() == 0.0 && number.abs() < 1e15 {
        serializer.serialize_i64(*number as i64)
    } else {
        serializer.serialize_f64(*number)
    }
}

/// Rounds a score to two decimal places, and never to minus zero.
pub fn round_score(score: f64) -> f64 {
    (score * 100.0).round() / 100.0 + 0.0
}

pub fn show_score(score: f64) -> String {
    round_score(score).to_string()
}

impl fmt::Display for Credit {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::Share(share) => write!(f, "{}%", show_score(100.0 * share)),
            Self::Points(1.0) => f.write_str("1 point"),
            Self::Points(points) => write!(f, "{} points", show_score(points)),
        }
    }
}

impl SubmissionResult {
    /// The cases that a checker scored, the lowest first, if every case was accepted and yet the mark is not full.
    pub fn partly_credited(&self) -> Vec<(&CaseResult, Credit)> {
        if self.verdict != Verdict::Ac
            || round_score(self.judged_score()) >= round_score(self.max_score)
        {
            return Vec::new();
        }
        let scored = self.cases.iter().filter_map(|case| Some((case, case.credit?)));
        let mut scored: Vec<_> =
            scored.filter(|(_, credit)| *credit != Credit::Share(1.0)).collect();
        let value = |(Credit::Share(value) | Credit::Points(value)): Credit| value;
        scored.sort_by(|a, b| value(a.1).total_cmp(&value(b.1)));
        scored
    }

    /// How many cases were passed, such as `6 of 9`, and how many were never run.
    pub fn passed_in_words(&self) -> String {
        let is_unrun = |case: &&CaseResult| case.verdict == Verdict::Skip && !case.has_run();
        let (passed, unrun) = (self.passed(), self.cases.iter().filter(is_unrun).count());
        match self.cases.len() - unrun {
            0 => "none was run".into(),
            run if unrun == 0 => format!("{passed} of {run}"),
            run => format!("{passed} of {run} run, {unrun} not run"),
        }
    }
}
