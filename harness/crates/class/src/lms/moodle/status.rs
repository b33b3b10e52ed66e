//! What a worksheet says of each student's work: whether it was handed in, how late, and whether its grade is locked.

use std::sync::LazyLock;

use anyhow::Result;
use regex_lite::Regex;

use super::columns::{STATUS_TITLES, changeable_column, grade_column, submitted_column};
use crate::cells::yes_or_no;
use crate::lms::download::pattern;
use crate::lms::sheet::{ExportedSheet, RowStatus};
use crate::names::fold;
use crate::spreadsheet::SheetRow;

/// How the words for a day start, and those for an hour, a minute and a second, folded.
const DAY_WORDS: &str = "day tag jour dia dies giorn dag gun dn дн ден 天 日";
const SHORTER_WORDS: &str =
    "hour stund heure hor or uur uren saat tim час 小 時 min dakika мин 分 sec sek seg сек 秒";

/// The string `submittedlateshort` of Moodle's language packs, in lower case.
const LATE_PHRASES: &[&str] = &[
    "{} late",
    "{} zu spät",
    "{} später",
    "en retard de {}",
    "{} después",
    "{} de retraso",
    "{} tard",
    "{} fóra de prazo",
    "{} atrasado",
    "'{}' atrasado",
    "{} laat",
    "{} in ritardo",
    "{} sent",
    "{} sonrası",
    "срок выполнения закончился {} назад",
    "{}之后",
    "{}之後",
];

/// The parts of `Submitted for grading - 2 days 3 hours late - Graded`, in lower case.
fn parts(status: &str) -> Vec<String> {
    // A word processor or a spreadsheet may have lengthened the dashes.
    let status = status.to_lowercase().replace(['–', '—'], "-");
    status.split(" - ").map(|part| part.trim_matches([' ', '-']).into()).collect()
}

/// Each number with its unit, in the part that says how late the work is.
fn time_late(status: &str) -> Option<Vec<(u32, String)>> {
    static AMOUNT: LazyLock<Regex> = LazyLock::new(|| pattern(r"(\d+)\s*([^\d\s]+)\s*"));
    let read = |part: &str, phrase: &str| {
        let (before, after) = phrase.split_once("{}")?;
        let time = part.strip_prefix(before)?.strip_suffix(after)?;
        if time.is_empty() || !AMOUNT.replace_all(time, "").is_empty() {
            return None;
        }
        let amounts = AMOUNT.captures_iter(time);
        amounts.map(|found| Some((found[1].parse().ok()?, fold(&found[2])))).collect()
    };
    parts(status).iter().find_map(|part| LATE_PHRASES.iter().find_map(|phrase| read(part, phrase)))
}

/// How many digits the longest number in a text has.
fn longest_number(text: &str) -> Option<usize> {
    text.split(|c: char| !c.is_numeric()).map(|run| run.chars().count()).max()
}

fn has_year(text: &str) -> bool {
    longest_number(text) == Some(4)
}

/// Whether a status has a length of time that may be lateness. An extension has a date with a year instead.
fn has_duration(status: &str) -> bool {
    let is_duration = |part: &String| matches!(longest_number(part), Some(1..=3));
    parts(status).iter().skip(1).any(|part| is_duration(part) && !part.ends_with(" early"))
}

/// Moodle states the largest unit and the next. It is `None` if the first is not known here.
fn days_begun(time: &[(u32, String)]) -> Option<u32> {
    let (count, unit) = time.first()?;
    let is_among = |words: &str| words.split(' ').any(|word| unit.starts_with(word));
    if is_among(DAY_WORDS) {
        Some(count + u32::from(time.len() > 1))
    } else if is_among(SHORTER_WORDS) {
        Some(1)
    } else {
        None
    }
}

pub fn statuses(sheet: &ExportedSheet) -> Result<Vec<RowStatus>> {
    let grades = grade_column(sheet).unwrap_or(0);
    let column_with = |fits: fn(&str) -> bool| (0..grades).find(|&at| sheet.cells(at).any(fits));
    let status = (sheet.header.column_titled(STATUS_TITLES))
        .or_else(|| column_with(|cell| time_late(cell).is_some()))
        .or_else(|| column_with(has_duration));
    let (submitted, changeable) = (submitted_column(sheet.header), changeable_column(sheet));
    let is_date = |cell: &str| !matches!(cell, "" | "-");
    let has_dates = submitted.is_some_and(|column| sheet.cells(column).any(is_date));
    let read = |row: &&SheetRow| {
        let cell = |column: Option<usize>| column.map_or("", |column| row.get(column));
        let (time, has_handed_in) = (time_late(cell(status)), is_date(cell(submitted)));
        // If such a student has work, it came after the sheet was downloaded.
        let shows_no_work =
            cell(status).starts_with("No submission") || (has_dates && !has_handed_in);
        // If anyone has a due date of their own, everyone's dates lie between the status and the grade.
        let mut after_status = status.map_or(0..0, |at| at + 1..grades).map(|at| row.get(at));
        let has_own_date =
            has_year(cell(status)) || after_status.any(|one| has_year(one) && one.contains(':'));
        RowStatus {
            has_handed_in: has_handed_in || cell(status).starts_with("Submitted for grading"),
            // Once that date has passed, the status says by how long the work is overdue.
            has_extension: has_own_date && !has_duration(cell(status)),
            is_late: status.map(|_| time.is_some()),
            days_late: time.as_deref().and_then(days_begun),
            is_lateness_unclear: time.is_none() && (shows_no_work || has_duration(cell(status))),
            is_locked: yes_or_no(cell(changeable)) == Some(false),
        }
    };
    Ok(sheet.students.iter().map(read).collect())
}
