//! What `grade` shows: a row for each student, and why any work was not run.

use judge_base::text;
use judge_model::{Gradebook, GradebookRow, Report, SubmissionResult, Verdict, show_score};

use super::near_misses;
use super::style::{self, BAD, BOLD, DIM, WARNING, pad, paint};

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

fn remarks(graded: &SubmissionResult) -> Vec<String> {
    let first_error = || {
        graded
            .message
            .lines()
            .find(|line| {
                line.to_lowercase().contains("error") || line.contains("undefined reference")
            })
            .or(graded.message.lines().next())
    };
    let lead = if graded.is_final() { "JE" } else { "JE, so the mark is not final" };
    let reason = match (graded.verdict, graded.first_unjudged()) {
        (_, Some(case)) => Some(format!("{lead}: {}: {}", case.name, case.message)),
        (Verdict::Je, _) => Some(format!("{lead}: {}", graded.message)),
        (Verdict::Ce, _) => {
            Some(format!("does not compile: {}", first_error().unwrap_or_default().trim()))
        }
        (Verdict::Skip, _) => Some(graded.message.clone()),
        _ => None,
    };
    let close = graded
        .cases
        .iter()
        .find(|case| case.close)
        .map(|case| format!("close to the time limit on {}", case.name));
    let who = text::inline(format!("{}, {}:", graded.who(), graded.problem));
    let style = if graded.judge_failed() { BAD } else { WARNING };
    let all = [Some(graded.note.clone()), reason, close]
        .into_iter()
        .flatten()
        .filter(|line| !line.is_empty());
    all.map(|line| format!("{} {}", paint(style, &who), text::clip(&text::inline(line), 300)))
        .collect()
}

fn student_remarks(row: &GradebookRow) -> Vec<String> {
    let remark =
        |what| format!("{} {what}", paint(WARNING, text::inline(format!("{}:", row.name))));
    if row.student.is_some_and(|student| student.absent) {
        return vec![remark("missing: nothing was handed in")];
    }
    let is_late = row.student.is_some_and(|student| student.late && student.adjustment.is_none());
    let late = is_late.then(|| remark("handed in late; no penalty is set"));
    late.into_iter().chain(row.marks.iter().flat_map(|mark| remarks(mark.graded))).collect()
}

fn summary(book: &Gradebook) -> String {
    let mut totals: Vec<_> =
        book.rows.iter().filter(|row| !row.is_excused()).map(GradebookRow::total).collect();
    totals.sort_by(f64::total_cmp);
    let (count, most) =
        (totals.len(), book.rows.iter().map(GradebookRow::max_total).fold(0.0, f64::max));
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

pub fn results(report: &Report) -> String {
    let book = Gradebook::of(report);
    let remarks = book.rows.iter().flat_map(student_remarks).collect();
    let adjustments = book.rows.iter().flat_map(|row| {
        let line = |line| text::inline(format!("{}, {line}", row.name));
        row.adjustment_lines().into_iter().map(line)
    });
    let advice = near_misses::advice(&report.results);
    let sections = [table(&book), remarks, adjustments.collect(), advice, vec![summary(&book)]];
    sections
        .iter()
        .filter(|lines| !lines.is_empty())
        .map(|lines| lines.join("\n"))
        .collect::<Vec<_>>()
        .join("\n\n")
}
