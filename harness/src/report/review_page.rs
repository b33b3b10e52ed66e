//! The web page of `compare` and `verify`. It has no script, and colours a result by whether it was expected.

use std::cmp::Reverse;
use std::io::Write;

use anyhow::Result;
use askama::Template;
use judge_base::{Size, show_millis, text};
use judge_model::{
    CaseResult, Finding, Level, Report, Standings, SubmissionResult, Verdict, show_score,
};

use super::style::short_names;
use super::{compare, style, terminal, verify};

struct ReviewRow<'a> {
    /// The result's place in the report.
    index: usize,
    name: String,
    graded: &'a SubmissionResult,
}

struct ReviewTable<'a> {
    title: String,
    rows: Vec<ReviewRow<'a>>,
}

#[derive(Template)]
#[template(path = "review.html")]
struct ReviewPage<'a> {
    report: &'a Report,
    title: String,
    headline: String,
    standings: Option<&'a Standings>,
    findings: Vec<Finding>,
    tables: Vec<ReviewTable<'a>>,
    notes: Vec<String>,
}

/// The verdict whose colour a level borrows.
fn tone(level: &Level) -> Verdict {
    match level {
        Level::Ok => Verdict::Ac,
        Level::Warning => Verdict::Tle,
        Level::Error | Level::Broken => Verdict::Wa,
    }
}

impl ReviewRow<'_> {
    fn tone(&self) -> Verdict {
        if self.graded.is_success() { Verdict::Ac } else { Verdict::Wa }
    }

    fn remark(&self) -> String {
        let expected = text::inline(&self.graded.expected);
        match (self.graded.has_own_expectation(), self.graded.as_expected, self.graded.verdict) {
            (false, ..) => String::new(),
            (true, true, _) => "as expected".into(),
            (true, false, Verdict::Ac) => format!("weak data: it should get {expected}"),
            (true, false, _) => format!("expected {expected}"),
        }
    }

    /// With no answer to check it by, the terminal too shows a question mark.
    fn verdict(&self) -> &'static str {
        let is_unchecked = self.graded.verdict == Verdict::Skip && self.graded.as_expected;
        if is_unchecked { "?" } else { self.graded.verdict.code() }
    }

    /// The cases that were not run after a failure might have added to the score.
    fn score(&self) -> String {
        let is_unrun = |case: &CaseResult| case.verdict == Verdict::Skip && !case.has_run();
        let was_stopped = self.graded.has_run() && self.graded.cases.iter().any(is_unrun);
        format!("{}{}", if was_stopped { "at least " } else { "" }, show_score(self.graded.score))
    }

    fn timed_out(&self) -> impl Iterator<Item = &CaseResult> {
        self.graded.cases.iter().filter(|case| case.verdict == Verdict::Tle)
    }

    fn has_timed_out(&self) -> bool {
        self.timed_out().next().is_some()
    }

    /// How full the bar of time is. A program that sleeps runs out of time with hardly any CPU.
    fn time_percent(&self) -> f64 {
        let share = self.graded.max_cpu_ms() / self.graded.limits.time_ms.max(1.0);
        if self.has_timed_out() { 100.0 } else { (100.0 * share).round().min(100.0) }
    }

    fn time(&self) -> String {
        let (cpu, limit) = (self.graded.max_cpu_ms(), self.graded.limits.time_ms);
        let waited = self.timed_out().map(|case| case.wall_ms).reduce(f64::max);
        match waited {
            Some(wall) if cpu < limit => {
                format!(
                    "stopped after {} by the clock, with {} of CPU",
                    show_millis(wall),
                    show_millis(cpu)
                )
            }
            _ => format!("{} of {}", show_millis(cpu), show_millis(limit)),
        }
    }

    fn verdict_on(&self, case: &str) -> Verdict {
        if self.graded.verdict == Verdict::Ce {
            return Verdict::Ce;
        }
        let result = self.graded.cases.iter().find(|result| *result.name == *case);
        result.map_or(Verdict::Skip, |result| result.verdict)
    }

    fn explanation(&self) -> Option<String> {
        terminal::explanation(self.graded).map(|styled| style::without_colours(&styled))
    }
}

impl ReviewPage<'_> {
    fn all_agree(&self) -> bool {
        self.standings.is_some_and(|standings| compare::all_agree(&self.report.results, standings))
    }

    /// The short name of the submission with this label.
    fn name(&self, label: &str) -> &str {
        let mut rows = self.tables.iter().flat_map(|table| &table.rows);
        rows.find(|row| row.graded.submission == label).map_or("", |row| &row.name)
    }
}

/// A table for each problem. In a comparison, its rows are in the order of the ranking.
fn tables<'a>(report: &'a Report, standings: Option<&Standings>) -> Vec<ReviewTable<'a>> {
    let numbered: Vec<_> = report.results.iter().enumerate().collect();
    let problems = numbered.chunk_by(|a, b| a.1.problem == b.1.problem).map(|results| {
        let labels: Vec<_> = results.iter().map(|(_, graded)| graded.submission.as_str()).collect();
        let named = results.iter().zip(short_names(&labels));
        let mut rows: Vec<_> =
            named.map(|(&(index, graded), name)| ReviewRow { index, name, graded }).collect();
        let Some(standings) = standings else {
            return ReviewTable {
                title: format!("Submissions to {}", text::inline(&results[0].1.problem)),
                rows,
            };
        };
        rows.sort_by_cached_key(|row| {
            standings.ranking.iter().position(|label| *label == row.graded.submission)
        });
        for (rank, row) in (1..).zip(&mut rows) {
            row.name = format!("{rank}. {}", row.name);
        }
        ReviewTable { title: "Ranking".into(), rows }
    });
    problems.collect()
}

pub fn write(report: &Report, standings: Option<&Standings>, to: &mut dyn Write) -> Result<()> {
    let problems: Vec<_> =
        report.problems.iter().map(|problem| text::inline(&problem.name)).collect();
    let mut findings = report.findings();
    let headline = match standings {
        Some(_) => format!("{} compared", text::count(report.results.len(), "submission")),
        None => style::without_colours(&verify::summary(problems.len(), &findings)),
    };
    findings.sort_by_key(|finding| Reverse(finding.level));
    let notes = report.sandbox.missing.iter().chain(&report.notes).map(text::visible).collect();
    let title = text::some_of(&problems, 60);
    ReviewPage {
        report,
        title,
        headline,
        standings,
        findings,
        tables: tables(report, standings),
        notes,
    }
    .write_into(to)?;
    Ok(writeln!(to)?)
}
