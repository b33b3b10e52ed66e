//! The gradebook, for spreadsheets.

use std::io::Write;

use anyhow::Result;
use csv::{QuoteStyle, Terminator, WriterBuilder};

use super::gradebook::{Gradebook, GradebookRow};
use crate::model::{Report, SubmissionResult, Verdict, show_score, text};

/// Without a byte order mark, Excel reads the file in the system's old code page.
const BOM: &str = "\u{feff}";
const REASON_CHARS: usize = 200;
/// Excel holds 32,767 UTF-16 units in a cell.
const CELL_CHARS: usize = 8000;

pub fn write(report: &Report, to: &mut dyn Write) -> Result<()> {
    let book = Gradebook::of(report);
    to.write_all(BOM.as_bytes())?;
    let mut writer = WriterBuilder::new()
        .quote_style(QuoteStyle::NonNumeric)
        .terminator(Terminator::CRLF)
        .from_writer(to);
    let titles =
        [book.row_noun(), "total", "max_total"].into_iter().chain(book.problems.iter().copied());
    writer.write_record(titles.chain(["reasons"]).map(text_cell))?;
    for row in &book.rows {
        let scores = row
            .cells(book.problems.len())
            .map(|mark| mark.map(|mark| number_cell(mark.graded.score)).unwrap_or_default());
        let start = [text_cell(row.name), number_cell(row.total()), number_cell(row.max_total())];
        writer.write_record(start.into_iter().chain(scores).chain([text_cell(&reasons(row))]))?;
    }
    Ok(writer.flush()?)
}

/// A spreadsheet drops the quotes when it saves, so a gradebook that someone has edited is kept.
pub fn is_own_report(start: &[u8]) -> bool {
    ["student", "submission"]
        .iter()
        .any(|who| start.starts_with(format!(r#"{BOM}"{who}","total","max_total","#).as_bytes()))
}

fn number_cell(score: f64) -> String {
    if (score * 100.0).is_finite() { show_score(score) } else { String::new() }
}

/// Text on one line, with an apostrophe wherever a formula could start. That includes after a
/// semicolon, where Excel splits cells in much of the world, whatever the quotes.
fn text_cell(text: &str) -> String {
    let text = text::clip(&text::inline(text), CELL_CHARS);
    let guard = |part: &str| {
        let start = part.trim_start_matches(|c: char| c.is_whitespace() || c == '"');
        let is_formula = start.starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
        format!("{}{part}", if is_formula { "'" } else { "" })
    };
    text.split(';').map(guard).collect::<Vec<_>>().join(";")
}

fn reasons(row: &GradebookRow) -> String {
    row.marks.iter().filter_map(|mark| reason(mark.graded)).collect::<Vec<_>>().join(" | ")
}

fn reason(graded: &SubmissionResult) -> Option<String> {
    if graded.verdict == Verdict::Ac && graded.note.is_empty() && !graded.judge_failed() {
        return None;
    }
    let mut reason = format!("{}: {}", graded.problem, graded.verdict);
    if graded.failures().next().is_some() {
        reason += &format!(", passed {} of {}", graded.passed(), graded.cases.len());
    }
    if graded.judge_failed() {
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
