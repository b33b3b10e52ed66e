//! All that one command found. `saved` gives it the form that it has in a file.

use std::collections::BTreeMap;

use judge_base::{Exit, text};
use serde::{Deserialize, Serialize};

use crate::conditions::{Host, ProblemInfo, SandboxInfo};
use crate::result::SubmissionResult;
use crate::review::{Finding, Level, Standings};
use crate::similarity::Similarity;
use crate::student::{Adjustment, StudentInfo};

#[derive(Clone, Debug, Default)]
pub struct Report {
    /// The version of the judge that wrote it.
    pub judge: String,
    pub command: String,
    pub host: Host,
    pub sandbox: SandboxInfo,
    /// The version of each toolchain that was used, by language.
    pub toolchains: BTreeMap<String, String>,
    pub problems: Vec<ProblemInfo>,
    pub notes: Vec<String>,
    /// Whether a signal ended the command, so that the report holds only what it had found by then.
    pub was_interrupted: bool,
    pub results: Vec<SubmissionResult>,
    pub kind: ReportKind,
}

/// What a command finds besides its results. Every view and format matches on this, so the compiler
/// names each one that a new kind must be added to.
#[derive(Clone, Debug, Default)]
pub enum ReportKind {
    /// The results are all that there is, as under `run`, `debug` and `stress`.
    #[default]
    Results,
    Comparison(Standings),
    /// What `verify` or `strengthen` says of the problems.
    Review(Vec<Finding>),
    /// The results are those of these students. A shard may have none.
    Class {
        students: Vec<StudentInfo>,
        shard: Option<Shard>,
    },
    Similarity(Similarity),
}

/// Which part of a class the results are.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Shard {
    /// The number of this shard, from 1 to `count`.
    pub index: usize,
    pub count: usize,
    /// Digests of the whole class and of the problems, which all the parts share.
    pub class: String,
    pub problems: String,
}

impl Report {
    /// The students whom the results are of, in natural order.
    pub fn students(&self) -> &[StudentInfo] {
        match &self.kind {
            ReportKind::Class { students, .. } => students,
            _ => &[],
        }
    }

    pub fn shard(&self) -> Option<&Shard> {
        match &self.kind {
            ReportKind::Class { shard, .. } => shard.as_ref(),
            _ => None,
        }
    }

    /// Whatever bears on the exit code and is in no result. The exit code and every format read it
    /// from here, so that a report never looks clean when its command failed.
    pub fn findings(&self) -> Vec<Finding> {
        let problem = self.problems.first().map_or("", |problem| &problem.name);
        let mut findings = match &self.kind {
            ReportKind::Review(findings) => findings.clone(),
            ReportKind::Comparison(standings) => {
                standings.disagreements.iter().map(|one| one.as_finding(problem)).collect()
            }
            ReportKind::Class { .. } => self.unproven_tools(),
            ReportKind::Results | ReportKind::Similarity(_) => Vec::new(),
        };
        if self.was_interrupted {
            findings.push(Finding {
                problem: String::new(),
                level: Level::Broken,
                check: "interrupted".into(),
                message: "the command was interrupted, so this is only a part of its results"
                    .into(),
            });
        }
        findings
    }

    /// Puts students and their results in natural order, and leaves other results as they are.
    pub fn sort_by_student(&mut self) {
        fn student(graded: &SubmissionResult) -> &str {
            graded.student.as_deref().unwrap_or_default()
        }
        if let ReportKind::Class { students, .. } = &mut self.kind {
            students.sort_by(|a, b| text::natural(&a.name, &b.name));
            self.results.sort_by(|a, b| text::natural(student(a), student(b)));
        }
    }

    /// The exit code of a command such as `grade`, for which a low mark is no failure.
    pub fn exit_whatever_the_marks(&self) -> Exit {
        let is_settled = |graded: &SubmissionResult| {
            let totals = self.students().iter().filter(|student| student.name == graded.who());
            totals.flat_map(|student| &student.adjustment).any(Adjustment::replaces_judging)
        };
        let is_sound = self.findings().iter().all(|finding| finding.level != Level::Broken)
            && self.results.iter().all(|graded| graded.is_final() || is_settled(graded));
        if is_sound { Exit::AsExpected } else { Exit::JudgeFailed }
    }

    pub fn exit(&self) -> Exit {
        let worst = self.findings().iter().map(|finding| finding.level).max();
        if worst == Some(Level::Broken) || self.results.iter().any(SubmissionResult::judge_failed) {
            Exit::JudgeFailed
        } else if worst < Some(Level::Error) && self.results.iter().all(|graded| graded.as_expected)
        {
            Exit::AsExpected
        } else {
            Exit::Unexpected
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::review::Disagreement;

    #[test]
    fn what_is_in_no_result_still_decides_the_exit_code() {
        let exit = |kind| Report { kind, ..Report::default() }.exit();
        let review = |level| {
            let [problem, check, message] = Default::default();
            ReportKind::Review(vec![Finding { problem, level, check, message }])
        };
        assert_eq!(exit(review(Level::Warning)), Exit::AsExpected);
        assert_eq!(exit(review(Level::Error)), Exit::Unexpected);
        assert_eq!(exit(review(Level::Broken)), Exit::JudgeFailed);
        let disagreements = vec![Disagreement::default()];
        let standings = Standings { disagreements, ..Standings::default() };
        assert_eq!(exit(ReportKind::Comparison(standings)), Exit::Unexpected);
        let cut_short = Report { was_interrupted: true, ..Report::default() };
        assert_eq!(cut_short.exit_whatever_the_marks(), Exit::JudgeFailed);
    }
}
