//! The teacher's file of adjustments: marks given by hand, comments, excusals, chosen files, lateness
//! and bonuses.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use judge_base::text;
use judge_model::show_score;

use crate::cells::{number, yes_or_no};
use crate::names::fold;
use crate::spreadsheet::{HEADER_ROWS, SheetRow, Spreadsheet};

/// Each column's title, and then the others that it may have. All are folded, as by `fold`.
const COLUMNS: [&[&str]; 9] = [
    &["student", "name", "id", "email"],
    &["problem"],
    &["mark", "score", "grade", "points"],
    &["comment", "comments", "reason"],
    &["excused", "excuse"],
    &["file"],
    &["late", "dayslate"],
    &["penalty"],
    &["bonus"],
];

/// Where a sheet has each of [`COLUMNS`].
type ColumnIndices = [Option<usize>; COLUMNS.len()];

pub struct AdjustmentFile {
    pub rows: Vec<AdjustmentRow>,
    pub notes: Vec<String>,
}

pub struct AdjustmentRow {
    /// The file and the line, for messages.
    pub place: String,
    /// If unset, the row is for the whole class.
    pub student: Option<String>,
    /// If unset, the row is for the total.
    pub problem: Option<String>,
    pub change: MarkChange,
}

/// What the teacher asks for one result or one total.
#[derive(Clone, Default)]
pub struct MarkChange {
    /// A percentage is of what the work is worth.
    pub mark: Option<Amount>,
    pub excused: Option<bool>,
    pub file: Option<String>,
    pub lateness: Option<Lateness>,
    pub penalty: Option<Penalty>,
    /// A percentage is of what the work is worth. A student may have the class's bonus and their own.
    pub bonuses: Vec<Amount>,
    pub comment: String,
}

#[derive(Clone, Copy)]
pub enum Amount {
    Points(f64),
    Percent(f64),
    /// `2 of 10` is that part of what the work is worth, on whatever scale.
    OutOf(f64, f64),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Lateness {
    OnTime,
    /// The work is late, and nobody has said by how much.
    Late,
    Days(f64),
}

#[derive(Clone, Copy)]
pub struct Penalty {
    /// A percentage is of the mark.
    pub amount: Amount,
    pub is_daily: bool,
    /// The most that it takes off.
    pub cap: Option<Amount>,
}

impl Amount {
    /// The points, where a percentage is of `base`.
    pub fn of(self, base: f64, worth: f64) -> f64 {
        match self {
            Self::Points(points) => points,
            Self::Percent(percent) => base * percent / 100.0,
            Self::OutOf(points, most) => worth * points / most,
        }
    }

    /// Whether it would mean something else on another scale.
    pub fn is_bare_points(self) -> bool {
        matches!(self, Self::Points(points) if points > 0.0)
    }
}

impl std::fmt::Display for Amount {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match *self {
            Self::Points(points) => f.write_str(&show_score(points)),
            Self::Percent(percent) => write!(f, "{}%", show_score(percent)),
            Self::OutOf(points, most) => {
                write!(f, "{} of {}", show_score(points), show_score(most))
            }
        }
    }
}

fn amount(cell: &str) -> Option<Amount> {
    let read = |text: &str| {
        // `1,000` could be one or a thousand, and `+2` a mark or a bonus.
        let is_unclear = text.starts_with(['+', '-']) || text.ends_with(",000");
        if is_unclear { None } else { number(text).filter(|number| *number <= 1e9) }
    };
    if let Some((points, most)) = cell.split_once(" of ") {
        return Some(Amount::OutOf(read(points)?, read(most).filter(|most| *most >= 0.01)?));
    }
    Some(match cell.strip_suffix('%') {
        Some(percent) => Amount::Percent(read(percent.trim_end())?),
        None => Amount::Points(read(cell)?),
    })
}

fn lateness(cell: &str) -> Option<Lateness> {
    let days =
        number(cell.trim_end_matches('s').trim_end_matches("day").trim_end_matches('d').trim_end());
    match (days, yes_or_no(cell)) {
        (Some(0.0), _) | (None, Some(false)) => Some(Lateness::OnTime),
        (Some(days), _) if days > 0.0 => Some(Lateness::Days(days)),
        (None, Some(true)) => Some(Lateness::Late),
        _ => None,
    }
}

fn penalty(cell: &str) -> Option<Penalty> {
    let cell = cell.to_lowercase();
    let (cell, cap) = match ["max", "at most", "up to"]
        .iter()
        .find_map(|word| cell.split_once(word))
    {
        Some((rate, cap)) => (rate.trim_end_matches([' ', ',']), Some(amount(cap.trim_start())?)),
        None => (&*cell, None),
    };
    let daily = ["/day", "/ day", "per day", "a day"].iter().find_map(|end| cell.strip_suffix(end));
    let amount = amount(daily.unwrap_or(cell).trim_end().trim_start_matches('-'))?;
    Some(Penalty { amount, is_daily: daily.is_some(), cap })
}

/// An empty cell says nothing. Any other must parse, or the error says what was `wanted`.
fn optional<T>(cell: &str, parse: impl Fn(&str) -> Option<T>, wanted: &str) -> Result<Option<T>> {
    if cell.is_empty() {
        return Ok(None);
    }
    parse(cell).map(Some).with_context(|| format!("`{}` is not {wanted}", text::clip(cell, 60)))
}

fn read_row(
    sheet: &Spreadsheet,
    row: &SheetRow,
    header: &SheetRow,
    columns: ColumnIndices,
) -> Result<AdjustmentRow> {
    let [student, problem, mark, comment, excused, file, late, penalty_cell, bonus] =
        columns.map(|column| column.map_or("", |column| row.get(column)));
    let [_, _, mark_column, comment_column, ..] = columns;
    let width = header.cells.iter().rposition(|title| !title.is_empty()).map_or(0, |last| last + 1);
    let extra: Vec<_> =
        row.cells.iter().skip(width).filter(|cell| !cell.is_empty()).map(String::as_str).collect();
    // Someone who types the file may leave a comment with commas unquoted.
    let ends_with_comment = comment_column == Some(width - 1);
    ensure!(
        extra.is_empty() || ends_with_comment,
        "it has more cells than the header; put quotes around a cell with `{}` in it",
        sheet.separator
    );
    // An unquoted decimal comma splits a mark, and its end lands in the next column.
    let is_split_mark = sheet.separator == ','
        && comment_column == mark_column.map(|at| at + 1)
        && !mark.is_empty()
        && (1..=2).contains(&comment.len())
        && number(&format!("{mark},{comment}")).is_some();
    ensure!(
        !is_split_mark,
        "`{mark},{comment}` reads as a mark and a comment; write {mark}.{comment}"
    );
    ensure!(!student.is_empty(), "it names no student");
    ensure!(file.is_empty() || student != "*", "a file is chosen for one student, and not for `*`");
    let is_marked_excused = ["ex", "excused"].contains(&&*fold(mark));
    let mut change = MarkChange {
        mark: optional(
            if is_marked_excused { "" } else { mark },
            amount,
            "a mark, such as 7.5, 8 of 10, 80% or EX; a deduction goes under `penalty`, and extra points under `bonus`",
        )?,
        excused: optional(excused, yes_or_no, "yes or no")?.or(is_marked_excused.then_some(true)),
        file: if file.is_empty() { None } else { Some(file.into()) },
        lateness: optional(late, lateness, "a number of days, yes or no")?,
        penalty: optional(
            penalty_cell,
            penalty,
            "a penalty, such as 2, 10%, 10%/day or 10%/day max 40%",
        )?,
        bonuses: Vec::from_iter(optional(
            bonus,
            |cell| amount(cell.trim_start_matches('+')),
            "a bonus, such as 2 or 5%",
        )?),
        comment: [&[comment][..], &extra]
            .concat()
            .join(&format!("{} ", sheet.separator))
            .replace("\r\n", "\n"),
    };
    ensure!(
        change.mark.is_none() || change.excused != Some(true),
        "it both gives a mark and excuses the work"
    );
    let is_late_policy = student == "*" && change.penalty.is_some();
    ensure!(
        !is_late_policy
            || (change.mark.is_none() && change.bonuses.is_empty() && change.excused != Some(true)),
        "a `*` row with a penalty falls only on late work, so put the class's mark, excusal or bonus in another row"
    );
    if student == "*" {
        // Beside a penalty, `yes` only says whom it is for.
        let lateness = change.lateness.take();
        ensure!(
            lateness.is_none() || (is_late_policy && lateness == Some(Lateness::Late)),
            "`late` is for one student, and not for `*`; to spare a problem, give a late policy to each of the others"
        );
    }
    Ok(AdjustmentRow {
        place: sheet.place(row),
        student: if student == "*" { None } else { Some(student.into()) },
        problem: if problem.is_empty() { None } else { Some(problem.into()) },
        change,
    })
}

/// Gives a note for each column that is ignored, and fails on one that was surely meant to count.
fn check_other_columns(
    sheet: &Spreadsheet,
    header: usize,
    known: ColumnIndices,
) -> Result<Vec<String>> {
    let (header, body) = (&sheet.rows[header], &sheet.rows[header + 1..]);
    let mut notes = Vec::new();
    for (column, title) in header.cells.iter().enumerate() {
        if known.contains(&Some(column)) || title.is_empty() {
            continue;
        }
        let typed = text::clip(&fold(title), 20);
        let is_near = |known: &&str| strsim::damerau_levenshtein(&typed, known) <= 1;
        if let Some(known) = COLUMNS.iter().map(|titles| titles[0]).find(is_near) {
            bail!(
                "{}: the column `{title}` is repeated or misspelt; did you mean `{known}`?",
                sheet.place(header)
            );
        }
        if body.iter().any(|row| !row.get(column).is_empty()) {
            notes.push(format!("ignored the column `{title}` of {}", sheet.path.display()));
        }
    }
    Ok(notes)
}

impl AdjustmentFile {
    pub fn read(path: &Path) -> Result<Self> {
        Self::from_sheet(&Spreadsheet::read(path)?)
    }

    pub fn from_sheet(sheet: &Spreadsheet) -> Result<Self> {
        let is_header =
            |row: &SheetRow| row.column_titled(COLUMNS[0]).is_some() && row.filled() > 1;
        let Some(at) = sheet.rows.iter().take(HEADER_ROWS).position(is_header) else {
            bail!(
                "{} needs a header row with `student` and any of {}",
                sheet.path.display(),
                COLUMNS.map(|titles| titles[0])[1..].join(", ")
            );
        };
        let header = &sheet.rows[at];
        let columns = COLUMNS.map(|titles| header.column_titled(titles));
        let notes = check_other_columns(sheet, at, columns)?;
        let body = sheet.rows[at + 1..]
            .iter()
            .filter(|row| row.cells != header.cells && !row.get(0).starts_with("# "));
        let read = |row| read_row(sheet, row, header, columns).with_context(|| sheet.place(row));
        Ok(Self { rows: body.map(read).collect::<Result<_>>()?, notes })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_amount_that_could_mean_two_things_is_refused() {
        let of_ten = |cell| amount(cell).map(|amount| amount.of(10.0, 10.0));
        assert_eq!(["7.5", "7,5", "75%", "75 %"].map(of_ten), [Some(7.5); 4]);
        assert_eq!(["+2", "-2", "1,000", "7/10", "1e300"].map(of_ten), [None; 5]);
    }

    #[test]
    fn lateness_is_days_or_yes_or_no() {
        assert_eq!(["2", "2d", "2 days"].map(lateness), [Some(Lateness::Days(2.0)); 3]);
        assert_eq!(["yes", "LATE", "WAHR"].map(lateness), [Some(Lateness::Late); 3]);
        assert_eq!(["0", "no", "não"].map(lateness), [Some(Lateness::OnTime); 3]);
        assert_eq!(["-1", "2 weeks"].map(lateness), [None; 2]);
    }

    #[test]
    fn a_penalty_is_taken_once_or_by_the_day() {
        let read =
            |cell| penalty(cell).map(|penalty| (penalty.amount.of(50.0, 50.0), penalty.is_daily));
        assert_eq!(["5", "-5", "10%"].map(read), [Some((5.0, false)); 3]);
        assert_eq!(["5/day", "10% per day", "10% A DAY"].map(read), [Some((5.0, true)); 3]);
        assert_eq!(["5/week", "5/day max", "5/day max 2 days"].map(read), [None; 3]);
        let cap = |cell| penalty(cell).unwrap().cap.map(|cap| cap.of(50.0, 50.0));
        assert_eq!(["10%/day max 40%", "1 a day, at most 20"].map(cap), [Some(20.0); 2]);
    }
}
