//! What a worksheet says of each student's work: whether it was handed in, how late, and whether its grade is locked.

use std::sync::LazyLock;

use anyhow::Result;
use regex_lite::Regex;

use super::columns::{STATUS_TITLES, grade_column};
use crate::cells::{is_digits, yes_or_no};
use crate::lms::download::pattern;
use crate::lms::sheet::{ExportedSheet, RowStatus, in_brackets};
use crate::names::fold;
use crate::spreadsheet::SheetRow;

/// How the words for a day start, and those for an hour, a minute and a second, folded.
const DAY_WORDS: &str = "day tag jour dia dies giorn dag gun dzie dn ngay дн ден 天 日";
const SHORTER_WORDS: &str = "hour stund heure hor or uur uren saat godz tim gio час 小 時 min dakika мин 分 sec sek seg сек 秒";

/// Each number with its unit in `Submitted for grading - 2 days 3 hours late - Graded`. In any
/// language, the only other part of a handed-in work's status that has digits is an extension's date.
fn time_late(status: &str) -> Vec<(u32, String)> {
    static AMOUNT: LazyLock<Regex> = LazyLock::new(|| pattern(r"(\d+)\s*([^\d\s]+)"));
    let has_year = |part: &&str| part.split(|c: char| !c.is_ascii_digit()).any(|run| run.len() > 3);
    // A word processor or a spreadsheet may have lengthened the dashes.
    let status = status.replace(['–', '—'], "-");
    let parts = status.split(" - ").skip(1).filter(|part| !has_year(part));
    let amounts = parts.flat_map(|part| AMOUNT.captures_iter(part));
    amounts.filter_map(|found| Some((found[1].parse().ok()?, fold(&found[2])))).collect()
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
    let states_lateness =
        |&column: &usize| sheet.cells(column).any(|cell| !time_late(cell).is_empty());
    let status =
        sheet.header.column_titled(STATUS_TITLES).or_else(|| (0..grades).find(states_lateness));
    // `Grade can be changed` comes just before `Last modified (submission)`.
    let dates: Vec<_> = (grades..sheet.header.cells.len())
        .filter(|&column| in_brackets(sheet.header.get(column)).is_some())
        .collect();
    let submitted = if dates.len() > 1 { Some(dates[0]) } else { None };
    let changeable = submitted.and_then(|column| column.checked_sub(1));
    let read = |row: &&SheetRow| {
        let cell = |column: Option<usize>| column.map_or("", |column| row.get(column));
        let time = time_late(cell(status));
        RowStatus {
            has_handed_in: !matches!(cell(submitted), "" | "-"),
            is_late: status.map(|_| !time.is_empty()),
            days_late: days_begun(&time),
            is_locked: !is_digits(cell(changeable)) && yes_or_no(cell(changeable)) == Some(false),
        }
    };
    Ok(sheet.students.iter().map(read).collect())
}
