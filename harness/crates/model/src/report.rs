//! Results, exactly as they are saved. Fields may be added, but never renamed
//! or removed: scripts read them, and old files must keep opening.

use std::collections::BTreeMap;

use judge_base::{Exit, text};
use serde::{Deserialize, Serialize, Serializer};

use crate::{Adjustment, Finding, Level, Standings, StudentInfo, SubmissionResult};

pub const SCHEMA: u32 = 1;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Report {
    pub schema: u32,
    /// The version of the judge that wrote it.
    #[serde(default)]
    pub judge: String,
    #[serde(default)]
    pub command: String,
    #[serde(default)]
    pub host: Host,
    #[serde(default)]
    pub sandbox: SandboxInfo,
    /// The version of each toolchain that was used, by language.
    #[serde(default)]
    pub toolchains: BTreeMap<String, String>,
    #[serde(default)]
    pub problems: Vec<ProblemInfo>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub comparison: Option<Standings>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub findings: Vec<Finding>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shard: Option<Shard>,
    /// In a class, the students whom the results are of.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub students: Vec<StudentInfo>,
    #[serde(flatten)]
    pub similarity: Option<super::Similarity>,
    pub results: Vec<SubmissionResult>,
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

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Host {
    pub name: String,
    pub kernel: String,
    pub arch: String,
    pub cores: usize,
    pub jobs: usize,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum SandboxMode {
    /// Use the protections that this system has, and say which are missing
    #[default]
    Auto,
    /// Refuse to run unless every protection is there
    Require,
    /// Keep the limits, but let programs do whatever you can
    Off,
}

/// The protections that programs really ran under.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct SandboxInfo {
    pub mode: SandboxMode,
    pub landlock_abi: u32,
    pub seccomp: bool,
    /// What programs could have done that a whole sandbox prevents.
    pub missing: Vec<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct ProblemInfo {
    pub name: String,
    pub checker: String,
    pub limits: LimitsInfo,
    /// In a class, the cases that students may see, from which their feedback is written.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub samples: Vec<SampleInfo>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct SampleInfo {
    pub name: String,
    /// The file's text, escaped.
    pub input: String,
    /// The file's text, escaped. It is absent if the case needs no answer.
    pub answer: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct LimitsInfo {
    #[serde(serialize_with = "plain_number")]
    pub time_ms: f64,
    pub memory_kib: u64,
    /// The smallest output limit of any case. Unless the user set it, a larger answer has a larger limit.
    pub output_kib: u64,
}

/// Writes 100 and not 100.0.
pub(super) fn plain_number<S: Serializer>(number: &f64, serializer: S) -> Result<S::Ok, S::Error> {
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

impl Report {
    /// Whether the results are those of students. A shard can be one, and yet have no results.
    pub fn is_of_class(&self) -> bool {
        self.shard.is_some() || self.results.iter().any(|graded| graded.student.is_some())
    }

    /// Puts students and their results in natural order, and leaves other results as they are.
    pub fn sort_by_student(&mut self) {
        fn student(graded: &SubmissionResult) -> &str {
            graded.student.as_deref().unwrap_or_default()
        }
        self.results.sort_by(|a, b| text::natural(student(a), student(b)));
        self.students.sort_by(|a, b| text::natural(&a.name, &b.name));
    }

    /// The exit code of a command such as `grade`, for which a low mark is no failure.
    pub fn exit_whatever_the_marks(&self) -> Exit {
        let is_settled = |graded: &SubmissionResult| {
            let totals = self.students.iter().filter(|student| student.name == graded.who());
            totals.flat_map(|student| &student.adjustment).any(Adjustment::replaces_judging)
        };
        let is_sound = self.findings.iter().all(|finding| finding.level != Level::Broken)
            && self.results.iter().all(|graded| graded.is_final() || is_settled(graded));
        if is_sound { Exit::AsExpected } else { Exit::JudgeFailed }
    }

    pub fn exit(&self) -> Exit {
        let worst = self.findings.iter().map(|finding| finding.level).max();
        let disagree = self.comparison.as_ref().is_some_and(|all| !all.disagreements.is_empty());
        if worst == Some(Level::Broken) || self.results.iter().any(SubmissionResult::judge_failed) {
            Exit::JudgeFailed
        } else if worst < Some(Level::Error)
            && !disagree
            && self.results.iter().all(|graded| graded.as_expected)
        {
            Exit::AsExpected
        } else {
            Exit::Unexpected
        }
    }
}
