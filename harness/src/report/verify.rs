//! What `verify` and `strengthen` show.

use judge_base::text;
use judge_model::{Finding, Level, SubmissionResult, Verdict, show_score};

use super::style::{self, BAD, BOLD, GOOD, WARNING, hang, paint};

pub fn problem(name: &str, findings: &[Finding]) -> String {
    let line = |Finding { level, check, message, .. }: &Finding| {
        let mark = match level {
            Level::Ok => paint(GOOD, "ok     "),
            Level::Warning => paint(WARNING, "warning"),
            Level::Error => paint(BAD, "error  "),
            Level::Broken => paint(BAD, "broken "),
        };
        hang(&format!("  {mark}  {:<10}  ", text::inline(check)), &text::visible(message)) + "\n"
    };
    format!(
        "{}\n{}",
        paint(BOLD, text::inline(name)),
        findings.iter().map(line).collect::<String>()
    )
}

/// More subtasks than this would not fit a terminal's width.
const MAX_COLUMNS: usize = 20;

/// What each submission earned in each subtask. It is nothing for a problem with no subtasks.
pub fn subtask_table(results: &[SubmissionResult]) -> Option<String> {
    let columns = &results.iter().max_by_key(|graded| graded.subtasks.len())?.subtasks;
    if !(1..=MAX_COLUMNS).contains(&columns.len()) {
        return None;
    }
    let names =
        columns.iter().map(|subtask| text::inline(subtask.name.trim_start_matches("secret/")));
    let mut rows =
        vec![[String::new()].into_iter().chain(names).chain(["score".into()]).collect::<Vec<_>>()];
    let labels: Vec<_> = results.iter().map(|graded| graded.submission.as_str()).collect();
    for (graded, name) in results.iter().zip(style::short_names(&labels)) {
        let mut row = vec![text::inline(name)];
        for column in columns {
            row.push(match graded.subtasks.iter().find(|subtask| subtask.name == column.name) {
                Some(subtask) if subtask.verdict == Verdict::Skip => "-".into(),
                Some(subtask) => {
                    format!("{} {}", style::verdict(subtask.verdict), show_score(subtask.score))
                }
                None => style::verdict(graded.verdict),
            });
        }
        // `verify` stops a wrong submission once it has failed as it must.
        let is_known = graded.subtasks.iter().all(|subtask| subtask.verdict != Verdict::Skip);
        row.push(format!("{}{}", show_score(graded.score), if is_known { "" } else { " or more" }));
        rows.push(row);
    }
    let widths: Vec<_> =
        (0..rows[0].len()).map(|at| style::widest(rows.iter().map(|row| &row[at]))).collect();
    let line = |row: &Vec<String>| {
        let cells: Vec<_> =
            row.iter().zip(&widths).map(|(cell, &width)| style::pad(cell, width)).collect();
        format!("  {}\n", cells.join("  ").trim_end())
    };
    Some(rows.iter().map(line).collect())
}

pub fn summary(problems: usize, findings: &[Finding]) -> String {
    let errors = findings.iter().filter(|finding| finding.level >= Level::Error).count();
    let warnings = findings.iter().filter(|finding| finding.level == Level::Warning).count();
    let [problems, errors_text, warnings] =
        [(problems, "problem"), (errors, "error"), (warnings, "warning")]
            .map(|(number, noun)| text::count(number, noun));
    paint(
        if errors == 0 { GOOD.bold() } else { BAD.bold() },
        format!("{problems} verified: {errors_text}, {warnings}"),
    )
}
