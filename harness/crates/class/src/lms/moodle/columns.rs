//! Finds a worksheet's columns, in any language, and checks that Moodle would take it back.

use anyhow::{Result, bail};
use judge_base::text;

use crate::cells::{number, yes_or_no};
use crate::lms::sheet::{ColumnRequest, ExportedSheet, MarkColumn, in_brackets};
use crate::names::fold;
use crate::spreadsheet::SheetRow;

/// These are folded, as by `fold`. A site's language packs may have others.
pub const STATUS_TITLES: &[&str] =
    &["status", "statut", "estado", "estat", "stato", "durum", "статус", "状态", "ステータス"];

pub fn notes(sheet: &ExportedSheet) -> Vec<String> {
    if last_modified_column(sheet.header).is_some() {
        return Vec::new();
    }
    let file = sheet.file.path.display();
    vec![format!(
        "{file} lacks the column `Last modified (grade)`, without which Moodle refuses it"
    )]
}

/// The number that every student has in this column, if they all have the same.
fn shared_number(sheet: &ExportedSheet, column: usize) -> Option<f64> {
    let first = number(sheet.cells(column).next()?)?;
    sheet.cells(column).all(|cell| number(cell) == Some(first)).then_some(first)
}

fn is_english(header: &SheetRow) -> bool {
    header.column_titled(&["lastmodifiedgrade"]).is_some()
}

/// The columns with brackets in their titles, as the two dates have.
fn date_columns(header: &SheetRow) -> Vec<usize> {
    (0..header.cells.len()).filter(|&column| in_brackets(header.get(column)).is_some()).collect()
}

/// The column `Last modified (grade)`: the date whose brackets name another column, or else the last.
pub fn last_modified_column(header: &SheetRow) -> Option<usize> {
    let names_a_column = |column: &&usize| {
        let word = in_brackets(header.get(**column));
        word.is_some_and(|word| header.column_titled(&[&fold(word)]).is_some())
    };
    let dates = date_columns(header);
    let titled = header.column_titled(&["lastmodifiedgrade"]);
    titled.or(dates.iter().rfind(names_a_column).or(dates.last()).copied())
}

/// The column `Last modified (submission)`, which is the date nearest to the grade's.
pub fn submitted_column(header: &SheetRow) -> Option<usize> {
    let by_place = || {
        let graded = last_modified_column(header)?;
        let others = date_columns(header).into_iter().filter(|&column| column != graded);
        others.min_by_key(|column| column.abs_diff(graded))
    };
    header.column_titled(&["lastmodifiedsubmission"]).or_else(by_place)
}

/// The column `Grade can be changed`, which is Moodle's only one of the words yes and no.
pub fn changeable_column(sheet: &ExportedSheet) -> Option<usize> {
    let is_answer = |cell: &str| cell.len() > 1 && yes_or_no(cell).is_some();
    let by_cells = || (0..sheet.header.cells.len()).find(|&at| sheet.cells(at).all(is_answer));
    if is_english(sheet.header) {
        sheet.header.column_titled(&["gradecanbechanged"])
    } else {
        by_cells()
    }
}

/// The comments follow the two dates, between which an online text may lie. If those are not in
/// Moodle's order, only a title can show them.
fn comments_column(sheet: &ExportedSheet, grades: usize) -> Option<usize> {
    let header = sheet.header;
    let by_place = || {
        let graded = last_modified_column(header)?;
        let column = graded + 1;
        let is_in_order = (grades..graded).contains(&submitted_column(header)?);
        let is_other =
            [header.column_titled(STATUS_TITLES), changeable_column(sheet)].contains(&Some(column));
        (is_in_order && !is_other && !header.get(column).is_empty()).then_some(column)
    };
    let titled = header.column_titled(&["feedbackcomments"]);
    if is_english(header) { titled } else { titled.or_else(by_place) }
}

/// Finds `Grade` by its English title, by the word in `Last modified (grade)`, or by the maximum beside it.
pub fn grade_column(sheet: &ExportedSheet) -> Option<usize> {
    let header = sheet.header;
    let by_local_word = || {
        let word = in_brackets(header.get(last_modified_column(header)?))?;
        header.column_titled(&[&fold(word)])
    };
    let is_before_maximum = |&column: &usize| {
        shared_number(sheet, column + 1).is_some()
            && sheet.cells(column).all(|cell| cell.is_empty() || number(cell).is_some())
    };
    let by_shape = || {
        let fitting: Vec<_> = (0..header.cells.len() - 1).filter(is_before_maximum).collect();
        if let [column] = fitting[..] { Some(column) } else { None }
    };
    header.column_titled(&["grade"]).or_else(by_local_word).or_else(by_shape)
}

fn maximum_column(header: &SheetRow, grades: usize) -> usize {
    header.column_titled(&["maximumgrade"]).unwrap_or(grades + 1)
}

fn maximum_grade(sheet: &ExportedSheet, grades: usize) -> Result<Option<f64>> {
    let column = maximum_column(sheet.header, grades);
    let is_titled = sheet.header.column_titled(&["maximumgrade"]).is_some();
    let max = shared_number(sheet, column);
    // Marks on the wrong scale would be uploaded without a word from Moodle.
    if max.is_none() && (is_titled || sheet.cells(column).any(|cell| number(cell).is_some())) {
        bail!(
            "the column `{}` of {} must hold the same number for every student, as the marks are scaled to it",
            sheet.header.get(column),
            sheet.file.path.display()
        );
    }
    // Without English titles, only its place shows the maximum.
    if max.is_none()
        && sheet.header.column_titled(&["grade"]).is_none()
        && (0..sheet.header.cells.len())
            .any(|at| at != grades && shared_number(sheet, at).is_some())
    {
        bail!(
            "cannot tell which column of {} holds the maximum; keep its columns in Moodle's order",
            sheet.file.path.display()
        );
    }
    Ok(max)
}

/// A worksheet ends with `Grade`, `Maximum Grade`, some dates, `Last modified (grade)` and the comments.
pub fn mark_column(sheet: &ExportedSheet, request: &ColumnRequest) -> Result<Option<MarkColumn>> {
    let (header, file) = (sheet.header, sheet.file.path.display());
    let index = match request.title {
        Some(title) => match header.column_titled(&[&fold(title)]) {
            Some(index) => index,
            None => bail!("{file} has no column called {title}"),
        },
        None => match grade_column(sheet) {
            Some(index) => index,
            None => {
                let titles: Vec<_> = header.cells.iter().map(|one| text::shell_word(one)).collect();
                bail!(
                    "cannot tell which column of {file} takes the marks; name it with --column, as one of {}",
                    text::some_of(&titles, 400)
                )
            }
        },
    };
    // A scale stands where the maximum would, with a line for each of its words.
    if header.column_titled(&["scale"]).is_some()
        || sheet.cells(index + 1).all(|cell| cell.contains('\n'))
    {
        bail!("{file} is marked on a scale of words, and the judge gives points");
    }
    let max = maximum_grade(sheet, index)?;
    // Moodle never sets thousands apart, so even `10,000` shows a decimal comma.
    let mut numbers = sheet.cells(index).chain(sheet.cells(maximum_column(header, index)));
    let has_comma = numbers.any(|cell| cell.contains(',') && number(cell).is_some());
    Ok(Some(MarkColumn {
        index,
        title: header.get(index).into(),
        max,
        decimal_sign: if has_comma { ',' } else { '.' },
        comments: comments_column(sheet, index),
    }))
}
