//! JUnit XML, for CI services: a suite for each result, and a test for each case.
//! It is written a test at a time, as a class can have a million.

use std::io::Write;

use anyhow::Result;
use askama::Template;

use super::terminal;
use crate::model::{CaseResult, Report, SubmissionResult, Verdict, show_score, text};

/// The test that stands for a whole submission.
const WHOLE: &str = "(verdict)";
const MESSAGE_CHARS: usize = 300;

#[derive(Template)]
#[template(path = "junit.xml")]
struct Document<'a> {
    report: &'a Report,
}

pub fn write(report: &Report, to: &mut dyn Write) -> Result<()> {
    Document { report }.write_into(to)?;
    Ok(writeln!(to)?)
}

pub fn wrote(start: &[u8]) -> bool {
    start.starts_with(b"<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"judge\" ")
}

#[derive(Clone, Copy, PartialEq)]
enum Status {
    Passed,
    /// It failed, as it was meant to.
    Excused,
    Skipped,
    Failure,
    Error,
}

impl Status {
    fn of(verdict: Verdict, is_excused: bool) -> Self {
        match verdict {
            Verdict::Je => Self::Error,
            Verdict::Skip => Self::Skipped,
            Verdict::Ac => Self::Passed,
            _ if is_excused => Self::Excused,
            _ => Self::Failure,
        }
    }
}

struct Test<'a> {
    graded: &'a SubmissionResult,
    /// None for the submission as a whole.
    case: Option<&'a CaseResult>,
    status: Status,
}

fn tests(graded: &SubmissionResult) -> impl Iterator<Item = Test<'_>> {
    let is_filed = !graded.expected.is_empty() && graded.expected != Verdict::Ac.code();
    // Nothing is expected of students, but their failures are still failures.
    let is_excused = graded.as_expected && graded.student.is_none();
    let status = match Status::of(graded.verdict, is_excused) {
        Status::Passed if !graded.as_expected => Status::Failure,
        status => status,
    };
    let cases = graded.cases.iter().map(move |case| Test {
        graded,
        case: Some(case),
        status: Status::of(case.verdict, is_excused),
    });
    let cases_tell_all = !is_filed && cases.clone().any(|test| test.status == status);
    (!cases_tell_all).then_some(Test { graded, case: None, status }).into_iter().chain(cases)
}

impl Test<'_> {
    fn name(&self) -> String {
        text::inline(self.case.map_or(WHOLE, |case| &case.name))
    }

    fn verdict(&self) -> Verdict {
        self.case.map_or(self.graded.verdict, |case| case.verdict)
    }

    fn millis(&self) -> f64 {
        // Edited figures must still be written as times.
        self.case.map_or(0.0, |case| case.cpu_ms.clamp(0.0, 1e12))
    }

    fn message(&self) -> String {
        let SubmissionResult { verdict, expected, as_expected, .. } = self.graded;
        let (lead, message) = match self.case {
            Some(case) => (case.verdict.to_string(), &case.message),
            None if *as_expected || expected.is_empty() => {
                (verdict.to_string(), &self.graded.message)
            }
            None => (format!("expected {expected}, got {verdict}"), &self.graded.message),
        };
        let line = message.lines().next().map(|line| format!(": {line}")).unwrap_or_default();
        text::clip(&text::inline(lead + &line), MESSAGE_CHARS)
    }

    fn explanation(&self) -> String {
        match self.case {
            Some(case) => anstream::adapter::strip_str(&terminal::failure(case)).to_string(),
            None => text::visible(&self.graded.message),
        }
    }
}

/// The attributes that sum up a suite, or all of them.
#[derive(Default, Template)]
#[template(
    ext = "xml",
    source = r#"tests="{{ tests }}" failures="{{ failures }}" errors="{{ errors }}" skipped="{{ skipped }}" time="{{ self::seconds(*millis) }}""#
)]
struct Tally {
    tests: usize,
    failures: usize,
    errors: usize,
    skipped: usize,
    millis: f64,
}

fn tally<'a>(results: impl IntoIterator<Item = &'a SubmissionResult>) -> Tally {
    let mut tally = Tally::default();
    for test in results.into_iter().flat_map(tests) {
        tally.tests += 1;
        tally.failures += usize::from(test.status == Status::Failure);
        tally.errors += usize::from(test.status == Status::Error);
        tally.skipped += usize::from(test.status == Status::Skipped);
        tally.millis += test.millis();
    }
    tally
}

fn tally_of(graded: &SubmissionResult) -> Tally {
    tally([graded])
}

fn seconds(millis: f64) -> String {
    format!("{:.3}", millis / 1000.0 + 0.0)
}

fn suite_name(graded: &SubmissionResult) -> String {
    let who = graded.who();
    text::inline(format!("{} {who}", graded.problem))
}

fn properties(graded: &SubmissionResult) -> [(&'static str, String); 4] {
    [
        ("submission", text::inline(&graded.submission)),
        ("verdict", graded.verdict.to_string()),
        ("score", show_score(graded.score)),
        ("max_score", show_score(graded.max_score)),
    ]
}
