//! Scores, for spreadsheets.

use std::io::Write;

use anyhow::Result;
use judge_base::text;
use judge_class::without_formulas;
use judge_model::{
    Gradebook, GradebookRow, Level, Report, ReportKind, SimilarPair, Similarity, Standings,
    SubmissionResult, Verdict, show_score,
};

use super::terminal;

/// Without a byte order mark, Excel reads the file in the system's old code page.
const BOM: &str = "\u{feff}";
const PAIR_TITLES: &str = r#""problem","a","b","score""#;
const REASON_CHARS: usize = 200;
/// Excel holds 32,767 UTF-16 units in a cell.
const CELL_CHARS: usize = 8000;

pub fn write(report: &Report, to: &mut dyn Write) -> Result<()> {
    let rows = match &report.kind {
        ReportKind::Similarity(similarity) => pair_rows(similarity),
        ReportKind::Comparison(standings) => score_rows(report, Some(standings)),
        ReportKind::Results | ReportKind::Review(_) | ReportKind::Class { .. } => {
            score_rows(report, None)
        }
    };
    write!(to, "{BOM}")?;
    for row in rows {
        write!(to, "{}\r\n", row.join(","))?;
    }
    Ok(())
}

fn pair_rows(similarity: &Similarity) -> Vec<Vec<String>> {
    let mut rows = vec![vec![PAIR_TITLES.to_owned(), text_cell("flagged"), text_cell("known")]];
    for SimilarPair { problem, a, b, score, is_flagged, is_known, .. } in &similarity.pairs {
        let [flagged, known] =
            [is_flagged, is_known].map(|&is| if is { "yes" } else { "no" }.into());
        rows.push(vec![
            text_cell(problem),
            text_cell(a),
            text_cell(b),
            score.to_string(),
            flagged,
            known,
        ]);
    }
    rows
}

/// The titles, a row for each student or submission, and a row for each finding that is not `ok`.
fn score_rows(report: &Report, standings: Option<&Standings>) -> Vec<Vec<String>> {
    let book = Gradebook::of(report);
    let is_adjusted = book.rows.iter().any(|row| row.adjustment().is_some());
    let has_ids =
        report.students().iter().any(|one| !(one.id.is_empty() && one.full_name.is_empty()));
    let mut titles =
        [&[book.row_noun(), "total", "max_total"][..], &book.problems, &["reasons"]].concat();
    let reasons_column = titles.len() - 1;
    if is_adjusted {
        titles.extend(["judged_total", "adjustments"]);
    }
    if has_ids {
        titles.extend(["full_name", "id"]);
    }
    if standings.is_some() {
        titles.extend(Standings::FIGURES);
    }
    let mut rows = vec![titles.iter().map(|title| text_cell(title)).collect()];
    for row in &book.rows {
        let mut cells = vec![
            text_cell(row.name),
            mark_cell(row.total(), row.is_excused()),
            number_cell(row.max_total()),
        ];
        cells.extend(row.cells(book.problems.len()).map(|cell| {
            cell.map(|cell| mark_cell(cell.graded.score, cell.graded.is_excused()))
                .unwrap_or_default()
        }));
        cells.push(text_cell(&reasons(row)));
        if is_adjusted {
            cells.push(number_cell(row.judged_total()));
            cells.push(text_cell(&row.adjustment_lines().join(" | ")));
        }
        if has_ids {
            let known = row.student.map(|student| [student.display_name(), &student.id]);
            cells.extend(known.unwrap_or_default().map(text_cell));
        }
        if let Some(standings) = standings {
            cells.extend(
                standings
                    .figures_of(row.name)
                    .map(|figure| figure.map(number_cell).unwrap_or_default()),
            );
        }
        rows.push(cells);
    }
    for finding in report.findings().iter().filter(|finding| finding.level != Level::Ok) {
        let mut cells = vec![String::new(); titles.len()];
        cells[0] = text_cell(&format!("({})", finding.level.name()));
        cells[reasons_column] = text_cell(&finding.to_string());
        rows.push(cells);
    }
    rows
}

fn mark_cell(score: f64, is_excused: bool) -> String {
    if is_excused { text_cell("EX") } else { number_cell(score) }
}

/// A spreadsheet drops the quotes when it saves, so a file that one has saved is not taken for ours.
pub fn is_own_report(start: &[u8]) -> bool {
    start.starts_with(format!("{BOM}{PAIR_TITLES}").as_bytes())
        || ["student", "submission"].iter().any(|who| {
            start.starts_with(format!(r#"{BOM}"{who}","total","max_total","#).as_bytes())
        })
}

fn number_cell(score: f64) -> String {
    if (score * 100.0).is_finite() { show_score(score) } else { String::new() }
}

/// Text on one line. It is always quoted, which tells a reader that an ID such as 007 is no number.
fn text_cell(text: &str) -> String {
    let text = without_formulas(&text::clip(&text::inline(text), CELL_CHARS));
    format!("\"{}\"", text.replace('"', "\"\""))
}

fn reasons(row: &GradebookRow) -> String {
    row.marks.iter().filter_map(|mark| reason(mark.graded)).collect::<Vec<_>>().join(" | ")
}

fn reason(graded: &SubmissionResult) -> Option<String> {
    let credit = terminal::partial_credit(graded);
    if graded.verdict == Verdict::Ac
        && graded.note.is_empty()
        && graded.is_success()
        && credit.is_none()
    {
        return None;
    }
    let mut reason = format!("{}: {}", graded.problem, graded.verdict);
    if graded.failures().next().is_some() {
        reason += &format!(", passed {}", graded.passed_in_words());
    }
    if let Some(credit) = credit {
        reason += &format!(", {credit}");
    }
    if let Some(shortfall) = graded.shortfall() {
        reason += &format!(", not as expected: {shortfall}");
    }
    if !graded.is_final() {
        reason += ", not final as the judge failed";
    }
    let message = graded.message.split_whitespace().collect::<Vec<_>>().join(" ");
    if !message.is_empty() {
        reason += &format!(" ({})", text::clip(&message, REASON_CHARS));
    }
    if !graded.note.is_empty() {
        reason += &format!(" ({})", graded.note);
    }
    Some(reason)
}
