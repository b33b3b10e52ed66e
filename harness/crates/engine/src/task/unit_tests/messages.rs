//! What the judge and a language's test runner say to each other: one JSON value a line, on the
//! socket that is the runner's standard input.
//!
//! The judge sends an [`Opening`], and then one [`Command`] at a time. The runner answers with
//! a listing or a report, and exits at the end of its input.

use std::path::Path;

use judge_base::text;
use judge_model::{Credit, JoinedSuite, Verdict};
use serde::{Deserialize, Serialize};

use crate::judgement::Judgement;

const MESSAGE_CHARS: usize = 3000;

#[derive(Default, Serialize)]
pub struct Opening<'a> {
    /// Where the tests work. The submission works there too.
    pub working_folder: Option<&'a Path>,
    /// The copy of the suite, unless the tests are statements.
    pub folder: Option<&'a Path>,
    /// What the runner gave with its listing.
    pub plan: &'a str,
    pub setup: &'a str,
    pub function: Option<&'a str>,
    /// Whether the submission is a reference, so that all which it does is what the tests mean.
    pub is_proof: bool,
    /// Whether the judge wants [`Reply::SharedValues`].
    pub is_sample: bool,
    /// Whether the judge wants [`Reply::Called`].
    pub tells_of_calls: bool,
    /// A secret that each report must repeat, where the submission could write to the socket too.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seal: Option<&'a str>,
}

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Command<'a> {
    /// `known` has the names of the reference's modules.
    List { entry: Option<&'a str>, known: &'a [String] },
    /// A listed test's id, or a statement.
    Run(&'a str),
    /// All the statements of a request. The runner does not answer.
    Upcoming(Vec<&'a String>),
    /// Asks for a report on whether those are valid, and could fail. None of them is run.
    Check,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reply {
    /// The test has called the submission, which could therefore hold it up.
    Called,
    /// A statement or the setup has used one of the submission's names, for the first time in this run.
    Used,
    /// Code that the test shares with others has given the submission a value, or failed an assertion.
    SharedValues,
    Listing(Listing),
    Report(TestReport),
}

#[derive(Deserialize)]
pub struct Listing {
    pub tests: Vec<ListedTest>,
    pub plan: String,
    #[serde(default)]
    pub preload: Vec<String>,
    pub joined: Option<JoinedSuite>,
}

#[derive(Deserialize)]
pub struct ListedTest {
    pub id: String,
    pub name: String,
    /// What a student is shown of it, if it is a sample.
    pub source: String,
    #[serde(default)]
    pub is_skipped: bool,
    pub weight: Option<f64>,
    /// As Gradescope names it.
    pub visibility: Option<String>,
}

#[derive(Clone, Copy, Deserialize, PartialEq)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Passed,
    /// An assertion failed.
    Failed,
    /// Any other exception was raised.
    Error,
    OutOfMemory,
    /// The test passed a time limit of its own.
    TimedOut,
    TooLarge,
    /// The submission's process went away.
    Ended,
    /// The tests are at fault.
    Broken,
    /// The test needs the submission in its own process.
    CannotCross,
}

#[derive(Clone, Deserialize)]
pub struct TestReport {
    pub outcome: Outcome,
    pub seal: Option<String>,
    #[serde(default)]
    pub message: String,
    /// The call that was under way, if the submission never answered it.
    #[serde(default)]
    pub call: String,
    #[serde(default)]
    pub expected: String,
    #[serde(default)]
    pub returned: String,
    /// The part of its points that the test gave, if it chose them itself.
    pub share: Option<f64>,
    /// Whether the runner can run no further test.
    #[serde(default)]
    pub is_last: bool,
    /// Whether it failed before the test began, so that every other test would fail alike.
    #[serde(default)]
    pub is_for_all: bool,
}

pub fn line_of(message: &impl Serialize) -> std::io::Result<Vec<u8>> {
    let mut line = serde_json::to_vec(message)?;
    line.push(b'\n');
    Ok(line)
}

impl TestReport {
    pub fn shown_message(&self) -> String {
        text::visible(text::clip(&self.message, MESSAGE_CHARS))
    }

    /// Gives nothing if the failure is not the submission's.
    pub fn judgement(&self) -> Option<Judgement> {
        let verdict = match self.outcome {
            Outcome::Passed if self.share.is_some_and(|share| share < 1.0) => Verdict::Wa,
            Outcome::Passed => Verdict::Ac,
            Outcome::Failed => Verdict::Wa,
            Outcome::Error | Outcome::Ended => Verdict::Re,
            Outcome::OutOfMemory => Verdict::Mle,
            Outcome::TimedOut => Verdict::Tle,
            Outcome::TooLarge => Verdict::Ole,
            Outcome::Broken | Outcome::CannotCross => return None,
        };
        let mut judgement = Judgement::new(verdict, self.shown_message());
        if let Some(share) = self.share
            && verdict != Verdict::Ac
        {
            judgement.credit = Some(Credit::Share(share.clamp(0.0, 1.0)));
        }
        if !self.expected.is_empty() && !self.returned.is_empty() {
            let line = |value: &str| text::inline(text::clip(value, MESSAGE_CHARS)) + "\n";
            judgement.excerpts = Some((line(&self.expected), line(&self.returned)));
        }
        Some(judgement)
    }
}
