//! What `grade` shows: a row for each student, and why any work was not run.

use judge_base::text;
use judge_model::{Gradebook, GradebookRow, Report, SubmissionResult, Verdict, show_score};

use super::style::{self, BAD, BOLD, DIM, WARNING, pad, paint};
use super::{near_misses, terminal};

const NAME_COLUMNS: usize = 32;

fn cell(graded: &SubmissionResult) -> String {
    let verdict = if graded.verdict == Verdict::Skip {
        paint(DIM, "-")
    } else {
        style::verdict(graded.verdict)
    };
    let score = if graded.is_excused() { "EX".into() } else { show_score(graded.score) };
    let is_changed = graded.score != graded.judged_score() && !graded.is_excused();
    format!("{score:>5} {verdict}{}", if is_changed { "*" } else { "" })
}

fn table(book: &Gradebook) -> Vec<String> {
    let titles = ["student", "total"].into_iter().chain(book.problems.iter().copied());
    let mut rows = vec![titles.map(|title| paint(BOLD, text::inline(title))).collect::<Vec<_>>()];
    for row in &book.rows {
        let start = [
            style::fit(&text::inline(row.name), NAME_COLUMNS),
            format!("{:>5}", if row.is_excused() { "EX".into() } else { show_score(row.total()) }),
        ];
        let cells = row
            .cells(book.problems.len())
            .map(|mark| mark.map(|mark| cell(mark.graded)).unwrap_or_default());
        rows.push(start.into_iter().chain(cells).collect());
    }
    let widest = |column: usize| style::widest(rows.iter().map(|row| &row[column]));
    let widths: Vec<_> = (0..rows[0].len()).map(widest).collect();
    let line = |row: &Vec<String>| {
        row.iter()
            .zip(&widths)
            .map(|(cell, width)| pad(cell, width + 2))
            .collect::<String>()
            .trim_end()
            .to_owned()
    };
    rows.iter().map(line).collect()
}

/// The first line of a compiler's message that names an error, or else its first line.
fn first_error(message: &str) -> &str {
    let is_error =
        |line: &&str| line.to_lowercase().contains("error") || line.contains("undefined reference");
    message.lines().find(is_error).or(message.lines().next()).unwrap_or_default().trim()
}

/// What the teacher should know of one result, beyond its mark.
fn remarks(graded: &SubmissionResult) -> Vec<String> {
    let mut lines = vec![graded.note.clone()];
    let lead = if graded.is_final() { "JE" } else { "JE, so the mark is not final" };
    match (graded.verdict, graded.first_unjudged()) {
        (_, Some(case)) => lines.push(format!("{lead}: {}: {}", case.name, case.message)),
        (Verdict::Je, _) => lines.push(format!("{lead}: {}", graded.message)),
        (Verdict::Ce, _) => {
            lines.push(format!("does not compile: {}", first_error(&graded.message)))
        }
        (Verdict::Skip, _) => lines.push(graded.message.clone()),
        _ => {}
    }
    if let Some(case) = graded.cases.iter().find(|case| case.close) {
        lines.push(format!("close to the time limit on {}", case.name));
    }
    lines.extend(terminal::partial_credit(graded));
    lines.retain(|line| !line.is_empty());
    lines
}

fn result_remarks(graded: &SubmissionResult) -> Vec<String> {
    let style = if graded.judge_failed() { BAD } else { WARNING };
    let who = paint(style, text::inline(format!("{}, {}:", graded.who(), graded.problem)));
    let line = |line: &String| format!("{who} {}", text::clip(&text::inline(line), 300));
    remarks(graded).iter().map(line).collect()
}

/// What the teacher should know of a student, beyond their results.
pub(super) fn remark_on_student(row: &GradebookRow) -> Option<String> {
    let student = row.student?;
    if student.absent {
        let is_settled = !student.doubt.is_empty() && !row.is_in_doubt();
        return Some(if is_settled {
            "no work was found".into()
        } else {
            text::inline(student.absence())
        });
    }
    if student.lateness_unclear {
        return Some("the roster does not clearly say whether the work is late".into());
    }
    if !student.late {
        return None;
    }
    let days = student.days_late.map(|days| text::count(days as usize, "day") + " ");
    let penalty = if student.adjustment.is_none() { "; no penalty is set" } else { "" };
    Some(format!("handed in {}late{penalty}", days.unwrap_or_default()))
}

fn student_remarks(row: &GradebookRow) -> Vec<String> {
    let who = paint(WARNING, text::inline(format!("{}:", row.name)));
    let mut lines = Vec::from_iter(remark_on_student(row).map(|remark| format!("{who} {remark}")));
    if !row.student.is_some_and(|student| student.absent) {
        lines.extend(row.marks.iter().flat_map(|mark| result_remarks(mark.graded)));
    }
    lines
}

pub(super) fn counts_for_mean(row: &GradebookRow) -> bool {
    !row.is_excused() && !row.is_in_doubt()
}

fn summary(book: &Gradebook) -> String {
    let counted = book.rows.iter().filter(|row| counts_for_mean(row));
    let most = book.rows.iter().map(GradebookRow::max_total).fold(0.0, f64::max);
    let mut totals: Vec<_> = counted.map(|row| row.total_out_of(most)).collect();
    totals.sort_by(f64::total_cmp);
    let count = totals.len();
    if count == 0 {
        return "no students to grade".into();
    }
    let (mean, median) = (
        totals.iter().sum::<f64>() / count as f64,
        (totals[count / 2] + totals[(count - 1) / 2]) / 2.0,
    );
    // Raw scores have no maximum.
    let out_of = if most > 0.0 { format!(" out of {}", show_score(most)) } else { String::new() };
    let [mean, median] = [mean, median].map(show_score);
    paint(
        BOLD,
        format!("{} graded{out_of}: mean {mean}, median {median}", text::count(count, "student")),
    )
}

/// All that is said below the table: the advice, the remarks on students, and the adjustments.
/// The page of a class shows the same lines.
pub(super) fn commentary(report: &Report, book: &Gradebook) -> [Vec<String>; 3] {
    let remarks = book.rows.iter().flat_map(student_remarks).collect();
    let adjustments = book.rows.iter().flat_map(|row| {
        let line = |line| text::inline(format!("{}, {line}", row.name));
        row.adjustment_lines().into_iter().map(line)
    });
    [near_misses::advice(&report.results), remarks, adjustments.collect()]
}

pub fn results(report: &Report) -> String {
    let book = Gradebook::of(report);
    let [advice, remarks, adjustments] = commentary(report, &book);
    let sections = [table(&book), remarks, adjustments, advice, vec![summary(&book)]];
    sections
        .iter()
        .filter(|lines| !lines.is_empty())
        .map(|lines| lines.join("\n"))
        .collect::<Vec<_>>()
        .join("\n\n")
}
