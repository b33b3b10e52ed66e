//! What the systems share in finding where a sheet takes its marks.

use anyhow::{Result, bail};
use judge_base::text;

use crate::names::{fold, spelling};
use crate::spreadsheet::{SheetRow, Spreadsheet, number};

/// A sheet that a system exported, with its rows sorted out.
pub struct ExportedSheet<'a> {
    pub file: &'a Spreadsheet,
    pub header: &'a SheetRow,
    /// The rows between the header and the first student.
    pub above_students: &'a [SheetRow],
    pub students: Vec<&'a SheetRow>,
}

/// What shows which column is meant.
pub struct ColumnRequest<'a> {
    /// The title that the teacher gave.
    pub title: Option<&'a str>,
    /// The names of the problems and of the class, after which the assignment may be called.
    pub hints: Vec<String>,
}

/// Where a sheet takes the marks. An index past the end of its rows is that of a column to be added.
pub struct MarkColumn {
    pub(crate) index: usize,
    pub title: String,
    /// The most that the LMS takes, as the sheet states it.
    pub(crate) max: Option<f64>,
    /// The index of the column for comments.
    pub(crate) comments: Option<usize>,
}

/// One of the columns of marks, in a sheet that has one for each assignment.
#[derive(Clone, Copy)]
pub struct AssignmentColumn<'a> {
    pub index: usize,
    /// Its title, less what the system added.
    pub name: &'a str,
}

impl MarkColumn {
    /// The full mark to which totals are scaled, if the sheet gives one.
    pub fn scale(&self) -> Option<f64> {
        self.max.filter(|max| *max > 0.0)
    }
}

/// `grade` in `Last modified (grade)`, and `123` in `Homework (123)`.
pub fn in_brackets(title: &str) -> Option<&str> {
    Some(title.strip_suffix([')', '）'])?.rsplit_once(['(', '（'])?.1)
}

impl ExportedSheet<'_> {
    /// Each student's cell in a column.
    pub fn cells(&self, column: usize) -> impl Iterator<Item = &str> {
        self.students.iter().map(move |row| row.get(column))
    }

    /// The index of the assignment that the teacher named. If they named none, it is that of the only
    /// assignment, or of the one that is named like the work, or of the only one with no marks yet.
    pub fn choose_assignment(
        &self,
        assignments: &[AssignmentColumn],
        request: &ColumnRequest,
    ) -> Result<usize> {
        let only = |fits: &dyn Fn(&AssignmentColumn) -> bool| {
            let mut fitting = assignments.iter().filter(|column| fits(column));
            match (fitting.next(), fitting.next()) {
                (Some(column), None) => Some(column.index),
                _ => None,
            }
        };
        let is_hinted = |column: &AssignmentColumn| {
            request.hints.iter().any(|hint| spelling(hint) == spelling(column.name))
        };
        let is_unmarked =
            |column: &AssignmentColumn| self.cells(column.index).all(|cell| number(cell).is_none());
        let found = match (request.title, assignments) {
            (Some(title), _) => only(&|column| self.header.get(column.index) == title)
                .or_else(|| only(&|column| fold(column.name) == fold(title))),
            (None, [column]) => Some(column.index),
            (None, _) => only(&is_hinted).or_else(|| only(&is_unmarked)),
        };
        let Some(index) = found else {
            let names: Vec<_> = assignments.iter().map(|one| text::shell_word(one.name)).collect();
            bail!(
                "say which column of {} takes the marks, with --column and one of {}",
                self.file.path.display(),
                text::some_of(&names, 400)
            );
        };
        Ok(index)
    }
}

#[cfg(test)]
mod tests {
    use crate::test_support::mark_column;

    #[test]
    fn an_assignment_is_chosen_by_title_then_by_name_then_for_being_unmarked() {
        for (titles, marks, title, expected) in [
            ("Quiz (7)", "3", None, Some(2)),
            ("Quiz (7),Lab 1 (8)", ",3", None, Some(3)),
            ("Quiz (7),Essay (8)", ",3", None, Some(2)),
            ("Quiz (7),Essay (8)", ",", None, None),
            ("Quiz (7),Lab 1 (8)", "3,", Some("QUIZ"), Some(2)),
            ("Quiz (7),Quiz (8)", ",", Some("Quiz (8)"), Some(3)),
            ("Quiz (7),Quiz (8)", ",", Some("Quiz"), None),
            ("Quiz (7)", "", Some("Essay"), None),
        ] {
            let found = mark_column(&format!("Student,ID,{titles}\nAnn,41,{marks}"), title);
            assert_eq!(found.ok().map(|(index, ..)| index), expected, "{titles}, {title:?}");
        }
    }
}
