//! What every report says of partial credit, and of the cases that were passed.

use std::fmt;

use crate::result::{CaseResult, Credit, SubmissionResult};
use crate::score_text::{round_score, show_score};
use crate::verdict::Verdict;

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
