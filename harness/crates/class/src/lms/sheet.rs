//! What the systems share in reading their sheets: whose row is whose, and where the marks go.

use anyhow::{Result, bail};
use judge_base::text;
use judge_model::StudentInfo;

use crate::cells::decimal_sign;
use crate::names::spelling;
use crate::spreadsheet::{SheetRow, Spreadsheet};

/// A sheet that a system exported, with its rows sorted out.
pub struct ExportedSheet<'a> {
    pub file: &'a Spreadsheet,
    pub header: &'a SheetRow,
    /// The rows between the header and the first student.
    pub above_students: &'a [SheetRow],
    pub students: Vec<&'a SheetRow>,
    /// Who each of `students` is.
    pub listed: Vec<&'a StudentInfo>,
}

/// Whose work a hand-in is. Each number is an index among the sheet's students.
#[derive(Clone, Debug, PartialEq)]
pub enum RowMatch {
    Student(usize),
    Team(Vec<usize>),
    /// It is a team's, and the sheet shows only this one of its members.
    Member(usize),
    /// It is surely the work of someone who is not on the sheet.
    Stranger,
    /// It may be the work of anyone on the sheet who has no other.
    Unplaced,
    /// The system's own rules do not say, so it is matched as with a plain list.
    ByName,
}

/// What a student's row says of their work.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct RowStatus {
    pub has_handed_in: bool,
    /// Whether they were given more time, and it is not known to be over.
    pub has_extension: bool,
    /// It is unset if the sheet does not say.
    pub is_late: Option<bool>,
    /// A day that has begun counts as a whole one.
    pub days_late: Option<u32>,
    /// Whether the row should say how late their work is, but cannot be understood or is older than the work.
    pub is_lateness_unclear: bool,
    /// Whether the system would take no mark for them.
    pub is_locked: bool,
}

/// What shows which column is meant.
pub struct ColumnRequest<'a> {
    /// The title that the teacher gave.
    pub title: Option<&'a str>,
    /// The names that the whole of the graded work goes by.
    pub hints: Vec<String>,
}

/// Where a sheet takes the marks. An index past the end of its rows is that of a column to be added.
pub struct MarkColumn {
    pub(crate) index: usize,
    pub title: String,
    /// The most that the LMS takes, as the sheet states it.
    pub(crate) max: Option<f64>,
    /// The sign that the sheet's own marks have.
    pub(crate) decimal_sign: char,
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

/// A hand-in's name as the download has it, without the ID that tells it from a namesake's.
pub fn name_in_download(hand_in: &StudentInfo) -> &str {
    hand_in.name.strip_suffix(&format!(" ({})", hand_in.id)).unwrap_or(&hand_in.name)
}

impl ExportedSheet<'_> {
    /// Each student's cell in a column.
    pub fn cells(&self, column: usize) -> impl Iterator<Item = &str> {
        self.students.iter().map(move |row| row.get(column))
    }

    /// The indices of the students who `fit`.
    pub fn find(&self, fits: impl Fn(&SheetRow, &StudentInfo) -> bool) -> Vec<usize> {
        (0..self.students.len()).filter(|&at| fits(self.students[at], self.listed[at])).collect()
    }

    /// The student with this ID. A spreadsheet may have dropped its leading zeros.
    pub fn with_id(&self, id: &str) -> Option<usize> {
        let unpadded = id.trim_start_matches('0');
        let alike =
            self.find(|_, listed| listed.id.trim_start_matches('0').eq_ignore_ascii_case(unpadded));
        match alike[..] {
            [at] => Some(at),
            _ => alike.into_iter().find(|&at| self.listed[at].id == id),
        }
    }

    /// The decimal sign of the numbers in these columns, of which the earlier count first.
    pub fn decimal_sign(&self, columns: impl IntoIterator<Item = usize>) -> Option<char> {
        let rows = || self.above_students.iter().chain(self.students.iter().copied());
        decimal_sign(columns.into_iter().flat_map(|column| rows().map(move |row| row.get(column))))
    }

    /// The index of the assignment that the teacher named. If they named none, it is that of the one
    /// which is named like the work. Even a sheet's only assignment may be another one.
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
        let found = match request.title {
            Some(title) => only(&|column| self.header.get(column.index) == title)
                .or_else(|| only(&|column| spelling(column.name) == spelling(title))),
            None => only(&is_hinted),
        };
        let Some(index) = found else {
            // Only the whole title tells apart two assignments of one name.
            let word = |one: &AssignmentColumn| {
                let is_unique = only(&|other| spelling(other.name) == spelling(one.name)).is_some();
                text::shell_word(if is_unique { one.name } else { self.header.get(one.index) })
            };
            let words: Vec<_> = assignments.iter().map(word).collect();
            bail!(
                "say which column of {} takes the marks, with --column and one of {}",
                self.file.path.display(),
                text::some_of(&words, 2000)
            );
        };
        Ok(index)
    }
}

#[cfg(test)]
mod tests {
    use crate::test_support::mark_column;

    #[test]
    fn an_assignment_is_named_by_the_teacher_or_fits_beyond_doubt() {
        for (titles, marks, title, expected) in [
            ("Quiz 1 (7)", "", None, None),
            ("Lab 2 (7)", "", None, None),
            ("Lab 1 (7)", "", None, Some(2)),
            ("Quiz (7),Lab 1 (8)", ",3", None, Some(3)),
            ("Quiz (7),Essay (8)", ",3", None, None),
            ("Quiz (7),Lab 1 (8)", "3,", Some("QUIZ"), Some(2)),
            ("Lab 1.1 (7),Lab 11 (8)", ",", Some("lab11"), Some(3)),
            ("Quiz (7),Quiz (8)", ",", Some("Quiz (8)"), Some(3)),
            ("Quiz (7)", "", Some("Essay"), None),
        ] {
            let found = mark_column(&format!("Student,ID,{titles}\nAnn,41,{marks}"), title);
            assert_eq!(found.ok().map(|(index, ..)| index), expected, "{titles}, {title:?}");
        }
        let error = mark_column("Student,ID,Quiz (7),Quiz (8),Exam (9)\nAnn,41", Some("Quiz"));
        assert!(error.unwrap_err().ends_with("one of 'Quiz (7)', 'Quiz (8)', Exam"));
    }
}
