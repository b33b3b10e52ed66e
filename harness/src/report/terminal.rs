//! Results as text: a line for each submission, its failures, and a summary.

use judge_base::{Size, show_millis, text};
use judge_model::{CaseResult, SubmissionResult, Verdict, show_score};
use similar::ChangeTag;

use super::diff;
use super::style::{self, BAD, BOLD, DIM, GOOD, WARNING, hang, pad, paint};

const OTHER_FAILURES: usize = 5;
const WIDEST_COLUMN: usize = 40;

/// The widths that line up the rows of several results.
#[derive(Clone, Copy, Default)]
pub struct Columns {
    problem: usize,
    submission: usize,
}

impl Columns {
    /// The widths that fit these rows, each of which is the name of a problem and of a submission.
    pub fn fitting<'a>(rows: impl Iterator<Item = (&'a str, &'a str)>) -> Self {
        let width = |name| style::width(&text::inline(name)).min(WIDEST_COLUMN);
        rows.fold(Self::default(), |wide, (problem, submission)| Self {
            problem: wide.problem.max(width(problem)),
            submission: wide.submission.max(width(submission)),
        })
    }
}

/// A submission's verdict, time, memory and score, on one line.
pub fn headline(graded: &SubmissionResult, columns: Columns) -> String {
    let mut parts = vec![
        paint(BOLD, pad(&text::inline(&graded.problem), columns.problem)),
        pad(&text::inline(&graded.submission), columns.submission),
        pad(&style::verdict(graded.verdict), 3),
    ];
    if graded.has_run() {
        parts.push(format!("{:>5}", format!("{}/{}", graded.passed(), graded.cases.len())));
        parts.push(format!(
            "max {:>6} of {}",
            show_millis(graded.max_cpu_ms()),
            show_millis(graded.limits.time_ms)
        ));
        parts.push(format!("{:>7}", Size::kib(graded.max_memory_kib())));
        if !graded.subtasks.is_empty() || graded.cases.iter().any(|case| case.credit.is_some()) {
            let most = if graded.max_score > 0.0 {
                format!("/{}", show_score(graded.max_score))
            } else {
                String::new()
            };
            parts.push(format!("{}{most} points", show_score(graded.score)));
        }
    }
    if graded.has_own_expectation() {
        parts.push(format!("(expected {})", text::inline(&graded.expected)));
    }
    parts.join("  ").trim_end().to_owned()
}

/// One line of a coloured diff.
fn change(tag: ChangeTag, line: &str) -> String {
    match tag {
        ChangeTag::Equal => paint(DIM, format!("    {line}")),
        ChangeTag::Delete => paint(GOOD, format!("  - {line}")),
        ChangeTag::Insert => paint(BAD, format!("  + {line}")),
    }
}

/// Why a submission that was accepted on every case has less than full marks, if it has.
pub fn partial_credit(graded: &SubmissionResult) -> Option<String> {
    let part = |(case, credit): &(&CaseResult, _)| match case.message.lines().next() {
        Some(message) => format!("{credit} on {} ({})", case.name, text::clip(message, 80)),
        None => format!("{credit} on {}", case.name),
    };
    let parts: Vec<_> = graded.partly_credited().iter().map(part).collect();
    if parts.is_empty() {
        return None;
    }
    Some(text::inline(format!("partial credit from the checker: {}", text::some_of(&parts, 200))))
}

/// A labelled part of a failure, if it has anything in it.
fn section(label: &str, body: &str) -> Option<String> {
    if body.is_empty() {
        return None;
    }
    Some(hang(&paint(DIM, format!("  {label:<8}")), &text::visible(body)))
}

/// Explains a failed case in full: its message, input, diff or output, dialogue and standard error.
pub fn failure(case: &CaseResult) -> String {
    let name = paint(BOLD, text::inline(&*case.name));
    let message = text::visible(&case.message).replace('\n', "\n  ");
    let mut lines = vec![format!(
        "{name}: {}{}{message}",
        style::verdict(case.verdict),
        if message.is_empty() { "" } else { ": " }
    )];
    let Some(detail) = &case.detail else { return lines.remove(0) };
    lines.extend(section("args", &detail.args));
    lines.extend(section("files", &detail.files));
    lines.extend(section("input", &detail.input));
    let changes = diff::lines(&text::visible(&detail.expected), &text::visible(&detail.output));
    if case.verdict.leaves_output_unchecked() {
        lines.extend(section("output", &detail.output));
    } else if changes.iter().any(|(tag, _)| *tag != ChangeTag::Equal) {
        lines.push(paint(DIM, "  diff    - expected, + printed"));
        lines.extend(changes.iter().map(|(tag, line)| change(*tag, line)));
    }
    lines.extend(section("talk", &detail.dialogue));
    lines.extend(section("stderr", &detail.stderr));
    lines.extend(section("again:", &detail.again));
    lines.join("\n")
}

/// A failed case on one line.
fn brief(case: &CaseResult) -> String {
    let message = text::clip(&text::inline(case.message.lines().next().unwrap_or_default()), 120);
    format!("{}: {}: {message}", text::inline(&*case.name), style::verdict(case.verdict))
}

/// What follows a headline: the subtasks that were lost, the first failure whole, and the others in brief.
pub fn explanation(graded: &SubmissionResult) -> Option<String> {
    let mut lines = Vec::new();
    let mut failures: Vec<_> = graded.failures().collect();
    // The judge's own failures must not scroll out of sight.
    if let [_, others @ ..] = &mut failures[..] {
        others.sort_by_key(|case| case.verdict != Verdict::Je);
    }
    match failures.split_first() {
        Some((first, others)) => {
            lines.push(failure(first));
            lines.extend(others.iter().take(OTHER_FAILURES).map(|case| brief(case)));
            if others.len() > OTHER_FAILURES {
                lines.push(format!("and {} more", others.len() - OTHER_FAILURES));
            }
        }
        None if !graded.message.is_empty() => lines.push(text::visible(&graded.message)),
        None => {}
    }
    lines.extend(partial_credit(graded));
    if graded.subtasks.iter().any(|subtask| subtask.verdict != Verdict::Ac)
        && graded.verdict != Verdict::Ce
    {
        let width =
            style::widest(graded.subtasks.iter().map(|subtask| text::inline(&subtask.name)));
        for subtask in &graded.subtasks {
            let (name, verdict) = (
                pad(&text::inline(&subtask.name), width),
                pad(&style::verdict(subtask.verdict), 4),
            );
            let needed = text::inline(subtask.failed_requirements.join(" and "));
            let reason = if needed.is_empty() {
                needed
            } else {
                format!(", as it requires {needed} to pass")
            };
            lines.push(format!(
                "subtask {name}  {verdict} {}/{}{reason}",
                show_score(subtask.score),
                show_score(subtask.max_score)
            ));
        }
    }
    let close = graded.cases.iter().filter(|case| case.close).take(OTHER_FAILURES);
    lines.extend(close.map(|case| {
        let (time, limit) = (show_millis(case.cpu_ms), show_millis(graded.limits.time_ms));
        format!(
            "{}: {}: {time} of {limit}; another machine may judge it otherwise",
            text::inline(&*case.name),
            paint(WARNING, "close")
        )
    }));
    if lines.is_empty() { None } else { Some(lines.join("\n")) }
}

/// A headline, and below it whatever needs explaining.
pub fn result(graded: &SubmissionResult, columns: Columns) -> String {
    let headline = headline(graded, columns);
    match explanation(graded) {
        Some(explanation) => format!("{headline}\n\n{explanation}\n"),
        None => headline,
    }
}

/// A line that names the case which used the largest share of a limit.
fn nearest_to_limit(
    results: &[SubmissionResult],
    what: &str,
    share: impl Fn(&SubmissionResult, &CaseResult) -> f64,
) -> Option<String> {
    let runs =
        results.iter().flat_map(|graded| graded.cases.iter().map(move |case| (graded, case)));
    let shares = runs
        .map(|(graded, case)| (share(graded, case), graded, case))
        .filter(|(share, ..)| share.is_finite() && *share > 0.0);
    let (share, graded, case) = shares.max_by(|a, b| a.0.total_cmp(&b.0))?;
    let percent = if share < 0.005 { "under 1".into() } else { format!("{:.0}", share * 100.0) };
    Some(format!(
        "{what} {percent}% of the limit, on {} {}",
        text::inline(&graded.problem),
        text::inline(&*case.name)
    ))
}

pub fn summary(results: &[SubmissionResult]) -> String {
    let mut lines = Vec::new();
    lines.extend(nearest_to_limit(results, "most time:  ", |graded, case| {
        case.cpu_ms / graded.limits.time_ms
    }));
    lines.extend(nearest_to_limit(results, "most memory:", |graded, case| {
        case.memory_kib as f64 / graded.limits.memory_kib as f64
    }));
    let mut lines: Vec<_> = lines.into_iter().map(|line| paint(DIM, line)).collect();
    let failed: Vec<_> = results
        .iter()
        .filter(|graded| !graded.is_success() && graded.verdict != Verdict::Skip)
        .collect();
    for graded in &failed {
        let place = graded
            .failures()
            .next()
            .map(|case| format!(" on {}", text::inline(&*case.name)))
            .unwrap_or_default();
        let (problem, submission) =
            (text::inline(&graded.problem), text::inline(&graded.submission));
        lines.push(format!(
            "{} {problem} {submission}: {}{place}",
            paint(BAD, "failed:"),
            graded.verdict
        ));
    }
    let ran = results
        .iter()
        .flat_map(|graded| &graded.cases)
        .filter(|case| case.verdict != Verdict::Skip)
        .count();
    let passed = results.iter().filter(|graded| graded.is_success()).count();
    let count =
        format!("{passed} of {} passed, {} judged", results.len(), text::count(ran, "case"));
    lines.push(paint(if failed.is_empty() { GOOD.bold() } else { BAD.bold() }, count));
    lines.join("\n")
}
