//! The teacher's roster with the marks and comments filled in, ready to upload. No other byte changes.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use anyhow::Result;
use judge_base::text;
use judge_class::hand_ins::spreadsheet::number;
use judge_class::hand_ins::{MarkColumn, Roster};
use judge_model::{Gradebook, GradebookRow, Lms, Report, show_score};

use super::csv::without_formulas;
use super::save::{check_destination, save_editable};
use super::{console, style};

/// The judge's part of a comment lies between this and `]`, and the rest is the teacher's.
const COMMENT_START: &str = "[Marks: ";

/// It holds nothing that a student wrote, because an LMS shows a comment as HTML.
fn comment(row: &GradebookRow, lms: Option<Lms>) -> String {
    let marks = row.marks.iter().map(|mark| mark.graded).filter(|graded| !graded.is_excused()).map(
        |graded| {
            format!(
                "{} {} of {}",
                graded.problem,
                show_score(graded.score),
                show_score(graded.max_score)
            )
        },
    );
    let marks = match row.student {
        Some(student) if student.absent => "nothing was handed in".into(),
        _ => marks.collect::<Vec<_>>().join(", "),
    };
    let parts: Vec<_> =
        [marks].into_iter().chain(row.adjustment_lines()).filter(|part| !part.is_empty()).collect();
    let words =
        text::inline(parts.join(". ").replace('\n', " ")).replace('[', "(").replace(']', ")");
    let words = if lms.is_some() { words.replace('<', "&lt;") } else { words };
    format!("{COMMENT_START}{}]", without_formulas(&words))
}

/// Puts `ours` in the place of the judge's earlier comment, and keeps what the teacher wrote.
fn merged_comment(old: &str, ours: &str) -> String {
    let around = old
        .split_once(COMMENT_START)
        .and_then(|(before, rest)| Some((before, rest.split_once(']')?.1)));
    match around {
        Some((before, after)) => format!("{before}{ours}{after}"),
        None => format!("{old} {ours}").trim_start().into(),
    }
}

/// The total on the scale of the column. Excused problems count neither for nor against it.
fn scaled_total(row: &GradebookRow, column: &MarkColumn) -> f64 {
    let whole = row.marks.iter().map(|mark| mark.graded.max_score).sum();
    let (most, scale) = (row.max_total(), column.max.filter(|max| *max > 0.0).unwrap_or(whole));
    if most > 0.0 { row.total() * scale / most } else { row.total() }
}

/// Checks that `path` is free, or holds this roster or an earlier copy of it.
pub fn check(roster: &Roster, path: &Path) -> Result<()> {
    check_destination(path, |start| start.starts_with(&roster.sheet.opening()))
}

/// `names` has the student whose marks each entry of the roster gets.
pub fn save(
    report: &Report,
    roster: &Roster,
    names: &[String],
    column: &MarkColumn,
    path: &Path,
) -> Result<()> {
    let (book, sheet) = (Gradebook::of(report), &roster.sheet);
    let rows: HashMap<_, _> = book.rows.iter().map(|row| (row.name, row)).collect();
    let has_decimal_comma = sheet
        .rows
        .iter()
        .flat_map(|row| &row.cells)
        .any(|cell| cell.contains(',') && number(cell).is_some());
    let (mut changes, mut marked, mut left) = (BTreeMap::new(), 0, Vec::new());
    if let Some(header) = roster.header {
        let titles = [(column.index, &*column.title)]
            .into_iter()
            .chain(column.comments.map(|at| (at, "comment")));
        let new = titles.filter(|(at, _)| sheet.rows[header].get(*at).is_empty());
        changes.extend(new.map(|(at, title)| ((header, at), title.to_owned())));
    }
    for (entry, name) in roster.entries.iter().zip(names) {
        let (row, cells) = (rows[name.as_str()], &sheet.rows[entry.row]);
        // A comment or a penalty alone gives no mark.
        let is_marked = row.adjustment().is_some_and(|one| one.by_hand || one.excused)
            || row
                .marks
                .iter()
                .any(|mark| mark.graded.adjustment.as_ref().is_some_and(|one| one.by_hand));
        let is_unmarked_absence = row.student.is_some_and(|student| student.absent) && !is_marked;
        if !row.is_final() {
            left.push(format!("{name} (the judge failed)"));
            continue;
        } else if is_unmarked_absence && !matches!(cells.get(column.index), "" | "-") {
            left.push(format!("{name} (handed in nothing, but has a mark)"));
            continue;
        }
        let mark = if !row.is_excused() {
            Some(
                show_score(scaled_total(row, column))
                    .replace('.', if has_decimal_comma { "," } else { "." }),
            )
        } else {
            matches!(roster.lms, Some(Lms::Canvas) | None).then(|| "EX".into())
        };
        marked += usize::from(mark.is_some());
        left.extend(
            mark.is_none().then(|| format!("{name} (excused, which this sheet cannot say)")),
        );
        changes.extend(mark.map(|mark| ((entry.row, column.index), mark)));
        let merged =
            |at| ((entry.row, at), merged_comment(cells.get(at), &comment(row, roster.lms)));
        changes.extend(column.comments.map(merged));
    }
    // Rows that get no mark still need the columns that are added.
    let last_column = column.comments.unwrap_or(0).max(column.index);
    for (at, row) in sheet.rows.iter().enumerate().skip(roster.header.unwrap_or(0)) {
        if row.cells.len() <= last_column {
            changes.entry((at, last_column)).or_default();
        }
    }
    save_editable(path, &sheet.with_changes(&changes))?;
    let scale = match column.max.filter(|max| *max > 0.0) {
        Some(max) => format!(", out of {}", show_score(max)),
        None => ", not scaled, as the sheet gives no maximum".into(),
    };
    console::aside(&format!(
        "{}: {} under `{}`{scale}",
        style::path(path),
        text::count(marked, "mark"),
        text::inline(&column.title)
    ));
    if !left.is_empty() {
        console::note(format!("left as they were in {}: {}", path.display(), left.join(", ")));
    }
    Ok(())
}
