//! JUnit XML, for CI services: a suite for each result with a test for each case, and one for findings.
//! It is written a test at a time, as a class can have a million.

use std::io::Write;

use anyhow::{Result, bail};
use askama::Template;
use judge_base::text;
use judge_model::{
    CaseResult, Finding, Level, Report, ReportKind, Standings, SubmissionResult, Verdict,
    show_score,
};

use super::{style, terminal};

/// The name of the test that stands for a whole submission, where its cases do not show its verdict.
const VERDICT_TEST: &str = "(verdict)";
const MESSAGE_CHARS: usize = 300;

#[derive(Template)]
#[template(path = "junit.xml")]
struct JunitDocument<'a> {
    report: &'a Report,
    findings: Vec<Finding>,
    notes: String,
}

pub fn write(report: &Report, to: &mut dyn Write) -> Result<()> {
    let findings = match report.kind {
        ReportKind::Similarity(_) => {
            bail!("pairs are not tests, so JUnit cannot hold them; use --json, --csv or --html")
        }
        ReportKind::Results
        | ReportKind::Comparison(_)
        | ReportKind::Review(_)
        | ReportKind::Class { .. } => report.findings(),
    };
    let notes = text::visible([&report.sandbox.missing[..], &report.notes].concat().join("\n"));
    JunitDocument { report, findings, notes }.write_into(to)?;
    Ok(writeln!(to)?)
}

pub fn is_own_report(start: &[u8]) -> bool {
    start.starts_with(b"<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"judge\" ")
}

#[derive(Clone, Copy, PartialEq)]
enum TestStatus {
    Passed,
    /// The case failed in a submission that is filed as one that must fail.
    ExpectedFailure,
    Skipped,
    Failure,
    Error,
}

impl TestStatus {
    fn of(verdict: Verdict, failure_is_expected: bool) -> Self {
        match verdict {
            Verdict::Je => Self::Error,
            Verdict::Skip => Self::Skipped,
            Verdict::Ac => Self::Passed,
            _ if failure_is_expected => Self::ExpectedFailure,
            _ => Self::Failure,
        }
    }
}

struct JunitTest<'a> {
    graded: &'a SubmissionResult,
    /// If unset, the test stands for the submission as a whole.
    case: Option<&'a CaseResult>,
    status: TestStatus,
}

fn tests(graded: &SubmissionResult) -> impl Iterator<Item = JunitTest<'_>> {
    // Nothing is expected of students, but their failures are still failures.
    let failure_is_expected = graded.as_expected && graded.student.is_none();
    let status = match TestStatus::of(graded.verdict, failure_is_expected) {
        TestStatus::Passed if !graded.as_expected => TestStatus::Failure,
        status => status,
    };
    let cases = graded.cases.iter().map(move |case| JunitTest {
        graded,
        case: Some(case),
        status: TestStatus::of(case.verdict, failure_is_expected),
    });
    let cases_show_verdict =
        !graded.has_own_expectation() && cases.clone().any(|test| test.status == status);
    let whole =
        if cases_show_verdict { None } else { Some(JunitTest { graded, case: None, status }) };
    whole.into_iter().chain(cases)
}

impl JunitTest<'_> {
    fn name(&self) -> String {
        text::inline(self.case.map_or(VERDICT_TEST, |case| &case.name))
    }

    fn verdict(&self) -> Verdict {
        self.case.map_or(self.graded.verdict, |case| case.verdict)
    }

    fn millis(&self) -> f64 {
        // Saved results may have been edited, and a negative or huge time is not valid JUnit.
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
            Some(case) => style::without_colours(&terminal::failure(case)),
            None => {
                let shortfall = self.graded.shortfall().unwrap_or_default();
                text::visible(format!("{shortfall}\n{}", self.graded.message).trim())
            }
        }
    }
}

/// The attributes that sum up a suite, or all of them. Jenkins allows `skipped` only on a suite.
#[derive(Default, Template)]
#[template(
    ext = "xml",
    source = r#"tests="{{ tests }}" failures="{{ failures }}" errors="{{ errors }}" time="{{ self::seconds(*millis) }}""#
)]
struct SuiteTotals {
    tests: usize,
    failures: usize,
    errors: usize,
    skipped: usize,
    millis: f64,
}

fn totals(results: &[SubmissionResult], findings: &[Finding]) -> SuiteTotals {
    let count = |level| findings.iter().filter(|finding| finding.level == level).count();
    let mut totals = SuiteTotals {
        tests: findings.len(),
        failures: count(Level::Error),
        errors: count(Level::Broken),
        ..SuiteTotals::default()
    };
    for test in results.iter().flat_map(tests) {
        totals.tests += 1;
        totals.failures += usize::from(test.status == TestStatus::Failure);
        totals.errors += usize::from(test.status == TestStatus::Error);
        totals.skipped += usize::from(test.status == TestStatus::Skipped);
        totals.millis += test.millis();
    }
    totals
}

fn totals_of(graded: &SubmissionResult) -> SuiteTotals {
    totals(std::slice::from_ref(graded), &[])
}

fn totals_of_findings(findings: &[Finding]) -> SuiteTotals {
    totals(&[], findings)
}

fn first_line(message: &str) -> String {
    text::clip(&text::inline(message.lines().next().unwrap_or_default()), MESSAGE_CHARS)
}

/// A check may have several findings, and CI services tell tests apart by name.
fn finding_name(findings: &[Finding], at: usize) -> String {
    let Finding { problem, check, .. } = &findings[at];
    let earlier =
        findings[..at].iter().filter(|one| one.problem == *problem && one.check == *check);
    let name = text::inline(format!("{problem} {check}").trim_start());
    match earlier.count() {
        0 => name,
        count => format!("{name} ({})", count + 1),
    }
}

fn seconds(millis: f64) -> String {
    // Adding zero turns -0.0, which would be written as "-0.000", into 0.0.
    format!("{:.3}", millis / 1000.0 + 0.0)
}

fn suite_name(graded: &SubmissionResult) -> String {
    let who = graded.who();
    text::inline(format!("{} {who}", graded.problem))
}

fn properties(graded: &SubmissionResult, report: &Report) -> Vec<(&'static str, String)> {
    let mut properties = vec![
        ("submission", text::inline(&graded.submission)),
        ("verdict", graded.verdict.to_string()),
        ("score", show_score(graded.score)),
        ("max_score", show_score(graded.max_score)),
    ];
    if let Some(adjustment) = &graded.adjustment {
        properties.push(("judged_score", show_score(adjustment.judged_score)));
        properties.push(("adjustment", text::inline(&adjustment.reason)));
    }
    if !graded.note.is_empty() {
        properties.push(("note", text::inline(&graded.note)));
    }
    if let ReportKind::Comparison(standings) = &report.kind {
        let figures = Standings::FIGURES.into_iter().zip(standings.figures_of(&graded.submission));
        properties.extend(figures.filter_map(|(name, figure)| Some((name, show_score(figure?)))));
    }
    let student = report.students().binary_search_by(|one| text::natural(&one.name, graded.who()));
    if let Some(adjustment) = student.ok().and_then(|at| report.students()[at].adjustment.as_ref())
    {
        properties.push(("judged_total", show_score(adjustment.judged_score)));
        properties.push(("total", show_score(adjustment.final_score)));
        properties.push(("total_adjustment", text::inline(&adjustment.reason)));
    }
    properties
}
