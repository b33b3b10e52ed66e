//! Results, exactly as they are saved. Fields may be added, but never renamed
//! or removed: scripts read them, and old files must keep opening.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize, Serializer};

use super::{Adjustment, Exit, Finding, Level, SandboxMode, Standings, StudentInfo, Verdict, text};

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

/// One submission on one problem.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SubmissionResult {
    pub problem: String,
    pub submission: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub student: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub language: Option<String>,
    pub verdict: Verdict,
    #[serde(default)]
    pub expected: String,
    pub as_expected: bool,
    /// How the submission fell short of what was expected, if it did.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub unmet: String,
    /// The final mark. If the teacher changed it, `adjustment` has the judged one.
    #[serde(serialize_with = "plain_number")]
    pub score: f64,
    #[serde(serialize_with = "plain_number")]
    pub max_score: f64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub adjustment: Option<Adjustment>,
    #[serde(default)]
    pub message: String,
    /// Why this file of a student's was taken, where others could have been.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub note: String,
    /// The problem's limits, with the language's time factor applied.
    #[serde(default)]
    pub limits: LimitsInfo,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub subtasks: Vec<SubtaskResult>,
    /// The start of each of the program's source files. A run that saves no report leaves them out.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub sources: Vec<SourceFile>,
    pub cases: Vec<CaseResult>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SourceFile {
    pub name: String,
    /// The file's text, escaped.
    pub text: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SubtaskResult {
    pub name: String,
    pub verdict: Verdict,
    #[serde(serialize_with = "plain_number")]
    pub score: f64,
    #[serde(serialize_with = "plain_number")]
    pub max_score: f64,
    /// The subtasks that it requires and that were not passed, so that it scores nothing.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub failed_requirements: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CaseResult {
    pub name: Arc<str>,
    pub verdict: Verdict,
    pub cpu_ms: f64,
    pub wall_ms: f64,
    pub memory_kib: u64,
    #[serde(default)]
    pub message: String,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub sample: bool,
    /// Whether the time was near enough to the limit that noise could matter.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub close: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub credit: Option<Credit>,
    /// The flags under which a failed output would pass, if only its form is wrong.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub accepted_with: Option<Box<str>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub detail: Option<Box<Detail>>,
}

/// A score that a checker gave, in place of all or nothing.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Credit {
    /// A fraction, from 0 to 1, of what the case is worth.
    Share(f64),
    Points(f64),
}

/// Short excerpts that explain a failure. All are already escaped.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Detail {
    #[serde(skip_serializing_if = "String::is_empty")]
    pub input: String,
    /// The answer and the output, around their first difference.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub expected: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub output: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub stderr: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub dialogue: String,
    /// The command that runs this case again.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub again: String,
}

/// Writes 100 and not 100.0.
pub(super) fn plain_number<S: Serializer>(number: &f64, serializer: S) -> Result<S::Ok, S::Error> {
    if number.fract() == 0.0 && number.abs() < 1e15 {
        serializer.serialize_i64(*number as i64)
    } else {
        serializer.serialize_f64(*number)
    }
}

/// Formats a score with at most two decimal places.
pub fn show_score(score: f64) -> String {
    ((score * 100.0).round() / 100.0 + 0.0).to_string()
}

/// A result that the submission earned by its own doing. No other kind may be kept for a later run.
pub struct EarnedResult<'a>(&'a CaseResult);

impl<'a> EarnedResult<'a> {
    pub fn new(result: &'a CaseResult) -> Option<Self> {
        (result.verdict != Verdict::Je).then_some(Self(result))
    }

    pub fn get(&self) -> &'a CaseResult {
        self.0
    }
}

impl CaseResult {
    pub fn has_run(&self) -> bool {
        self.wall_ms > 0.0
    }

    /// The result of a case on which no program ran.
    pub fn unrun(name: Arc<str>, verdict: Verdict, message: String) -> Self {
        Self {
            name,
            verdict,
            cpu_ms: 0.0,
            wall_ms: 0.0,
            memory_kib: 0,
            message,
            sample: false,
            close: false,
            credit: None,
            accepted_with: None,
            detail: None,
        }
    }
}

impl SubmissionResult {
    /// The student, or else the submission.
    pub fn who(&self) -> &str {
        self.student.as_ref().unwrap_or(&self.submission)
    }

    /// Whether the submission is filed with an expectation other than plain acceptance.
    pub fn has_own_expectation(&self) -> bool {
        !self.expected.is_empty() && self.expected != Verdict::Ac.code()
    }

    /// The mark that the cases gave, whatever the teacher made of it.
    pub fn judged_score(&self) -> f64 {
        self.adjustment.as_ref().map_or(self.score, |adjustment| adjustment.judged_score)
    }

    pub fn is_excused(&self) -> bool {
        self.adjustment.as_ref().is_some_and(|adjustment| adjustment.excused)
    }

    /// Whether the mark can be given out: the judge did not fail, or the teacher has settled it.
    pub fn is_final(&self) -> bool {
        !self.judge_failed() || self.adjustment.as_ref().is_some_and(Adjustment::replaces_judging)
    }

    /// Makes the problem worth `points`, and scales the score and the subtasks to match.
    pub fn scale_to(&mut self, points: f64) {
        let most = self.max_score;
        if most > 0.0 {
            let subtasks =
                self.subtasks.iter_mut().flat_map(|one| [&mut one.score, &mut one.max_score]);
            subtasks.chain([&mut self.score]).for_each(|score| *score = *score * points / most);
            self.max_score = points;
        }
    }

    /// How many cases were accepted.
    pub fn passed(&self) -> usize {
        self.cases.iter().filter(|case| case.verdict == Verdict::Ac).count()
    }

    pub fn failures(&self) -> impl Iterator<Item = &CaseResult> {
        self.cases.iter().filter(|case| case.verdict.is_failure())
    }

    pub fn max_cpu_ms(&self) -> f64 {
        self.cases.iter().map(|case| case.cpu_ms).fold(0.0, f64::max)
    }

    pub fn max_memory_kib(&self) -> u64 {
        self.cases.iter().map(|case| case.memory_kib).max().unwrap_or(0)
    }

    pub fn judge_failed(&self) -> bool {
        self.verdict == Verdict::Je || self.cases.iter().any(|case| case.verdict == Verdict::Je)
    }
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
