//! The teacher's file of adjustments: marks given by hand, comments, excusals, chosen files and lateness.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use judge_base::text;
use judge_model::show_score;

use super::fold;
use super::roster::column_titled;
use super::spreadsheet::{HEADER_ROWS, SheetRow, Spreadsheet, number};

/// Each column's title, and then the others that it may have. All are folded, as by `fold`.
const COLUMNS: [&[&str]; 8] = [
    &["student", "name", "id", "email"],
    &["problem"],
    &["mark", "score", "grade", "points"],
    &["comment", "comments", "reason"],
    &["excused", "excuse"],
    &["file"],
    &["late", "dayslate"],
    &["penalty"],
];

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
    pub comment: String,
}

#[derive(Clone, Copy)]
pub enum Amount {
    Points(f64),
    Percent(f64),
}

#[derive(Clone, Copy, PartialEq)]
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
}

impl Amount {
    pub fn of(self, whole: f64) -> f64 {
        match self {
            Self::Points(points) => points,
            Self::Percent(percent) => whole * percent / 100.0,
        }
    }
}

impl std::fmt::Display for Amount {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match *self {
            Self::Points(points) => f.write_str(&show_score(points)),
            Self::Percent(percent) => write!(f, "{}%", show_score(percent)),
        }
    }
}

fn amount(cell: &str) -> Option<Amount> {
    // `1,000` could be one or a thousand, and `+2` a mark or a bonus.
    let is_unclear =
        cell.starts_with(['+', '-']) || cell.rsplit_once(',').is_some_and(|(_, end)| end == "000");
    let amount = match cell.strip_suffix('%') {
        Some(percent) => Amount::Percent(number(percent.trim_end())?),
        None => Amount::Points(number(cell)?),
    };
    (!is_unclear && amount.of(1.0) <= 1e9).then_some(amount)
}

/// Spreadsheets write a ticked box as TRUE in the user's language.
fn yes_or_no(cell: &str) -> Option<bool> {
    let yes = [
        "yes",
        "y",
        "x",
        "true",
        "1",
        "ex",
        "excused",
        "late",
        "ja",
        "oui",
        "si",
        "sim",
        "wahr",
        "vrai",
        "verdadero",
    ];
    let no = ["no", "n", "false", "0", "nein", "non", "nao", "falsch", "faux", "falso"];
    let cell = fold(cell);
    [(&yes[..], true), (&no[..], false)]
        .into_iter()
        .find(|(words, _)| words.contains(&&*cell))
        .map(|(_, answer)| answer)
}

fn lateness(cell: &str) -> Option<Lateness> {
    let days =
        number(cell.trim_end_matches('s').trim_end_matches("day").trim_end_matches('d').trim_end());
    match (days, yes_or_no(cell)) {
        (Some(0.0), _) | (None, Some(false)) => Some(Lateness::OnTime),
        (Some(days), _) => (days > 0.0).then_some(Lateness::Days(days)),
        (None, answer) => answer.map(|_| Lateness::Late),
    }
}

fn penalty(cell: &str) -> Option<Penalty> {
    let cell = cell.to_lowercase();
    let daily = ["/day", "/ day", "per day", "a day"].iter().find_map(|end| cell.strip_suffix(end));
    let amount = amount(daily.unwrap_or(&cell).trim_end().trim_start_matches('-'))?;
    Some(Penalty { amount, is_daily: daily.is_some() })
}

/// An empty cell says nothing. Any other must parse, or the error says what was `wanted`.
fn optional<T>(cell: &str, parse: impl Fn(&str) -> Option<T>, wanted: &str) -> Result<Option<T>> {
    let parsed =
        || parse(cell).with_context(|| format!("`{}` is not {wanted}", text::clip(cell, 60)));
    (!cell.is_empty()).then(parsed).transpose()
}

fn read_row(
    sheet: &Spreadsheet,
    row: &SheetRow,
    header: &SheetRow,
    columns: [Option<usize>; 8],
) -> Result<AdjustmentRow> {
    let [student, problem, mark, comment, excused, file, late, fine] =
        columns.map(|column| column.map_or("", |column| row.get(column)));
    let width = header.cells.iter().rposition(|title| !title.is_empty()).map_or(0, |last| last + 1);
    let extra: Vec<_> =
        row.cells.iter().skip(width).filter(|cell| !cell.is_empty()).map(String::as_str).collect();
    // Someone who types the file may leave a comment with commas unquoted.
    let ends_with_comment = columns[3] == Some(width - 1);
    ensure!(
        extra.is_empty() || ends_with_comment,
        "it has more cells than the header; put quotes around a cell with `{}` in it",
        sheet.separator
    );
    ensure!(
        !(sheet.separator == ','
            && columns[3] == columns[2].map(|at| at + 1)
            && comment.len() <= 2
            && number(&format!("{mark},{comment}")).is_some()
            && !mark.is_empty()
            && !comment.is_empty()),
        "`{mark},{comment}` reads as a mark and a comment; write {mark}.{comment}"
    );
    ensure!(!student.is_empty(), "it names no student");
    ensure!(file.is_empty() || student != "*", "a file is chosen for one student, and not for `*`");
    let is_marked_excused = ["ex", "excused"].contains(&&*fold(mark));
    let change = MarkChange {
        mark: optional(
            if is_marked_excused { "" } else { mark },
            amount,
            "a mark, such as 7.5, 80% or EX; a deduction goes under `penalty`",
        )?,
        excused: optional(excused, yes_or_no, "yes or no")?.or(is_marked_excused.then_some(true)),
        file: (!file.is_empty()).then(|| file.into()),
        lateness: optional(late, lateness, "a number of days, yes or no")?,
        penalty: optional(fine, penalty, "a penalty, such as 2, 10% or 10%/day")?,
        comment: [&[comment][..], &extra]
            .concat()
            .join(&format!("{} ", sheet.separator))
            .replace("\r\n", "\n"),
    };
    ensure!(
        change.mark.is_none() || change.excused != Some(true),
        "it both gives a mark and excuses the work"
    );
    Ok(AdjustmentRow {
        place: sheet.place(row),
        student: (student != "*").then(|| student.into()),
        problem: (!problem.is_empty()).then(|| problem.into()),
        change,
    })
}

impl AdjustmentFile {
    pub fn read(path: &Path) -> Result<Self> {
        let sheet = Spreadsheet::read(path)?;
        let titles = COLUMNS.map(|titles| titles[0]);
        let columns_of = |row| COLUMNS.map(|titles| column_titled(row, titles));
        let is_header =
            |row: &SheetRow| column_titled(row, COLUMNS[0]).is_some() && row.filled() > 1;
        let Some(at) = sheet.rows.iter().take(HEADER_ROWS).position(is_header) else {
            bail!(
                "{} needs a header row with `student` and any of {}",
                path.display(),
                titles[1..].join(", ")
            );
        };
        let (header, mut notes) = (&sheet.rows[at], Vec::new());
        let columns = columns_of(header);
        for (column, title) in
            header.cells.iter().enumerate().filter(|(column, _)| !columns.contains(&Some(*column)))
        {
            let is_slip = |known: &&&str| {
                strsim::damerau_levenshtein(&text::clip(&fold(title), 20), known) <= 1
            };
            if let Some(known) = titles.iter().find(is_slip) {
                bail!(
                    "{}: the column `{title}` is repeated or misspelt; did you mean `{known}`?",
                    sheet.place(header)
                );
            } else if sheet.rows[at + 1..].iter().any(|row| !row.get(column).is_empty())
                && !title.is_empty()
            {
                notes.push(format!("ignored the column `{title}` of {}", path.display()));
            }
        }
        let body = sheet.rows[at + 1..]
            .iter()
            .filter(|row| row.cells != header.cells && !row.get(0).starts_with("# "));
        let read = |row| read_row(&sheet, row, header, columns).with_context(|| sheet.place(row));
        Ok(Self { rows: body.map(read).collect::<Result<_>>()?, notes })
    }
}
