//! What became of one submission, and of each of its cases. These are saved as part of a report, so
//! fields may be added but never renamed or removed.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::score_text::plain_number;
use crate::{Adjustment, LimitsInfo, PublicResult, Verdict};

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
    /// In a class, the tools that gave this mark and that nothing but the class's work can prove.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unproven: Vec<UnprovenTool>,
    /// In a class, the text that the student's feedback may hold.
    #[serde(default, skip_serializing_if = "PublicResult::is_empty")]
    pub public: PublicResult,
    pub cases: Vec<CaseResult>,
}

/// A tool that gave a result, and that was not seen to pass anything beforehand.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct UnprovenTool {
    /// Names the tool, and says what is not known of it.
    pub doubt: String,
    /// Whether this result earned something on a case that was in doubt.
    pub is_settled: bool,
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
    /// Whether the output has the right numbers, and words of its own in the place of the answer's.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_other_words: bool,
    /// The part of the message that a student may read, if the case is a sample.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub public_message: String,
    /// Under `ignore_prompts`, a bit for each way of reading the output under which the case earns
    /// this much. It is 0 once a way has been chosen for the whole submission.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub prompt_readings: u32,
    /// Whether the output was rejected only in that the checker died of an exception on it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub checker_crashed: bool,
    /// On a sample of unit tests, whether the message and the detail could hold values of other tests.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_shared_values: bool,
    /// Whether a JE is the problem's doing, and not the machine's.
    #[serde(skip)]
    pub is_problems_fault: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub detail: Option<Box<Detail>>,
}

fn is_zero(bits: &u32) -> bool {
    *bits == 0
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
    /// The program's arguments, quoted for a shell.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub args: String,
    /// The names of the files that it started with.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub files: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub input: String,
    /// The answer and the output, around their first difference. After a crash or a passed limit,
    /// there is only the end of the output.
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
    /// The raw score that the checker gave, if it accepted the output.
    pub fn raw_score(&self) -> Option<f64> {
        let (Credit::Points(score) | Credit::Share(score)) = self.credit?;
        (self.verdict == Verdict::Ac).then_some(score)
    }

    /// Whether the output was accepted, or earned a part of the score.
    pub fn earns_anything(&self) -> bool {
        self.verdict == Verdict::Ac
            || matches!(self.credit, Some(Credit::Share(share)) if share > 0.0)
    }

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
            has_other_words: false,
            public_message: String::new(),
            prompt_readings: 0,
            checker_crashed: false,
            has_shared_values: false,
            is_problems_fault: false,
            detail: None,
        }
    }
}

impl SubmissionResult {
    /// A result with no program, no cases and no points, of which AC was expected.
    pub fn new(problem: &str, verdict: Verdict) -> Self {
        Self {
            problem: problem.into(),
            submission: String::new(),
            student: None,
            language: None,
            verdict,
            expected: Verdict::Ac.code().into(),
            as_expected: verdict == Verdict::Ac,
            unmet: String::new(),
            score: 0.0,
            max_score: 0.0,
            adjustment: None,
            message: String::new(),
            note: String::new(),
            limits: LimitsInfo::default(),
            subtasks: Vec::new(),
            sources: Vec::new(),
            unproven: Vec::new(),
            public: PublicResult::default(),
            cases: Vec::new(),
        }
    }

    /// The student, or else the submission.
    pub fn who(&self) -> &str {
        self.student.as_ref().unwrap_or(&self.submission)
    }

    /// Whether the submission is filed with an expectation other than plain acceptance.
    pub fn has_own_expectation(&self) -> bool {
        !self.expected.is_empty() && self.expected != Verdict::Ac.code()
    }

    /// How a filed submission fell short of its own expectation, if it did.
    pub fn shortfall(&self) -> Option<&str> {
        (self.has_own_expectation() && !self.unmet.is_empty()).then_some(&self.unmet)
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

    /// Makes the problem worth `points`, if it has any, and scales the score and the subtasks to match.
    pub fn scale_to(&mut self, points: Option<f64>) {
        let most = self.max_score;
        if let Some(points) = points
            && most > 0.0
        {
            for subtask in &mut self.subtasks {
                subtask.score = subtask.score * points / most;
                subtask.max_score = subtask.max_score * points / most;
            }
            self.score = self.score * points / most;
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

    pub fn total_cpu_ms(&self) -> f64 {
        self.cases.iter().map(|case| case.cpu_ms).sum()
    }

    /// Whether the program ran on any case.
    pub fn has_run(&self) -> bool {
        self.cases.iter().any(CaseResult::has_run)
    }

    /// The first case that got JE.
    pub fn first_unjudged(&self) -> Option<&CaseResult> {
        self.cases.iter().find(|case| case.verdict == Verdict::Je)
    }

    pub fn judge_failed(&self) -> bool {
        self.verdict == Verdict::Je || self.first_unjudged().is_some()
    }

    pub fn has_full_marks(&self) -> bool {
        self.verdict == Verdict::Ac && self.score >= self.max_score
    }

    /// Whether this counts in place of `other`, where either program could be someone's work. One
    /// that the judge failed on yields only to full marks, since it might have been the best.
    pub fn outranks(&self, other: &Self) -> bool {
        let rank = |of: &Self| (of.has_full_marks(), of.judge_failed(), of.score, of.passed());
        rank(self) > rank(other)
    }

    /// Whether the result is the expected one, and the judge failed on no case.
    pub fn is_success(&self) -> bool {
        self.as_expected && !self.judge_failed()
    }

    /// Removes the "again:" commands, where they would not work or would tell nothing.
    pub fn forget_rerun_commands(&mut self) {
        for detail in self.cases.iter_mut().flat_map(|case| &mut case.detail) {
            detail.again.clear();
        }
    }
}
