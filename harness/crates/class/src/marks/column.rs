//! Finds the column of a roster that takes the marks, and the one that takes the comments.

use std::path::Path;

use anyhow::{Result, bail};
use judge_base::text;
use judge_model::StudentInfo;

use crate::cells::{decimal_sign, number};
use crate::lms::{self, ColumnRequest, MarkColumn};
use crate::names::fold;
use crate::roster::Roster;
use crate::spreadsheet::filled_cells;

/// The names that the teacher's sheets may refer to.
#[derive(Clone, Copy)]
pub struct AssignmentNames<'a> {
    pub graded: &'a [String],
    /// All of the problems, graded or not.
    pub known: &'a [String],
    /// The class's folder or zip, whose name may be the assignment's title.
    pub class: Option<&'a Path>,
}

/// `title` is the one that the teacher gave, if any.
pub fn find_column(
    roster: &Roster,
    students: &[StudentInfo],
    title: Option<&str>,
    names: AssignmentNames,
) -> Result<MarkColumn> {
    // A column that is named like one of several problems is not for their total.
    let mut hints = if names.graded.len() == 1 { names.graded.to_vec() } else { Vec::new() };
    if let Some(class) = names.class.and_then(Path::file_stem) {
        hints.push(class.to_string_lossy().into());
    }
    hints.extend(students.iter().find_map(|one| (lms::of(one)?.download.assignment)(one)));
    let request = ColumnRequest { title, hints };
    if let (Some(origin), Some(sheet)) = (roster.origin, roster.as_exported())
        && let Some(column) = (origin.rules.mark_column)(&sheet, &request)?
    {
        return Ok(column);
    }
    plain_column(roster, &request)
}

/// The decimal sign of the marks in this column, or else of any column that holds only numbers.
fn plain_decimal_sign(roster: &Roster, marks: usize, width: usize) -> char {
    let body = &roster.sheet.rows[roster.entries[0].row..];
    let is_numbers =
        |&column: &usize| filled_cells(body, column).all(|cell| number(cell).is_some());
    let columns = [marks].into_iter().chain((0..width).filter(is_numbers));
    decimal_sign(columns.flat_map(|column| filled_cells(body, column))).unwrap_or('.')
}

/// The column with the teacher's title or a usual one, or else a new one.
fn plain_column(roster: &Roster, request: &ColumnRequest) -> Result<MarkColumn> {
    let (header, title) = (roster.header_row(), request.title);
    let titled = |titles: &[&str]| header?.column_titled(titles);
    let existing = match title {
        Some(title) => titled(&[&fold(title)]),
        None => {
            let mut usual: Vec<_> = ["mark", "grade", "score"]
                .into_iter()
                .filter(|one| titled(&[one]).is_some())
                .collect();
            // Beside a column that is named like the work, a usual one may be the course's total.
            let is_other = |hint: &&String| {
                titled(&[&fold(hint)]).is_some_and(|column| Some(column) != titled(&usual))
            };
            if let Some(hint) = request.hints.iter().find(is_other)
                && !usual.is_empty()
            {
                usual.push(hint);
            }
            if usual.len() > 1 {
                bail!(
                    "say which column of {} takes the marks, with --column and one of {}",
                    roster.sheet.path.display(),
                    text::some_of(&usual, 100)
                );
            }
            titled(&usual)
        }
    };
    let width = roster.sheet.rows.iter().map(|row| row.cells.len()).max().unwrap_or(0);
    let (index, title) = match (existing, header) {
        (Some(index), Some(header)) => (index, header.get(index)),
        _ => (width, title.unwrap_or("mark")),
    };
    let comments = if roster.is_imported() {
        // An LMS would take a new column of comments for another assignment.
        None
    } else {
        Some(titled(&["comment", "comments", "feedback"]).unwrap_or(width.max(index + 1)))
    };
    let decimal_sign = plain_decimal_sign(roster, index, width);
    Ok(MarkColumn { index, title: title.into(), max: None, decimal_sign, comments })
}

#[cfg(test)]
mod tests {
    use crate::test_support::mark_column;

    #[test]
    fn a_list_keeps_its_own_columns_and_gains_those_that_it_lacks() {
        for (sheet, title, marks, comments) in [
            ("Ann Lee", None, 1, Some(2)),
            ("name,Score,Feedback\nAnn,,", None, 1, Some(2)),
            ("name,Score,group\nAnn,,A", None, 1, Some(3)),
            ("name,score,Lab 2\nAnn,,", Some("lab2"), 2, Some(3)),
            ("name,score\nAnn,", Some("Lab 2"), 2, Some(3)),
            ("Student,ID,Section\nAnn,41,A", None, 3, None),
        ] {
            assert_eq!(mark_column(sheet, title), Ok((marks, None, comments)), "{sheet}");
        }
        let error = mark_column("name,Grade,Score\nAnn,9,", None).unwrap_err();
        assert!(error.ends_with("one of grade, score"), "{error}");
        let error = mark_column("name,Grade,Lab 1\nAnn,9,", None).unwrap_err();
        assert!(error.ends_with("one of grade, lab1"), "{error}");
    }
}
