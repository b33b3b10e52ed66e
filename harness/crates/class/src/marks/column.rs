//! Finds the column of a roster that takes the marks, and the one that takes the comments.

use std::path::Path;

use anyhow::Result;

use crate::lms::{ColumnRequest, MarkColumn};
use crate::names::fold;
use crate::roster::Roster;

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
    title: Option<&str>,
    names: AssignmentNames,
) -> Result<MarkColumn> {
    let mut hints = names.graded.to_vec();
    if let Some(class) = names.class.and_then(Path::file_stem) {
        hints.push(class.to_string_lossy().into());
    }
    if let (Some(origin), Some(sheet)) = (roster.origin, roster.as_exported())
        && let Some(column) = (origin.rules.mark_column)(&sheet, &ColumnRequest { title, hints })?
    {
        return Ok(column);
    }
    Ok(plain_column(roster, title))
}

/// The column with the teacher's title or a usual one, or else a new one.
fn plain_column(roster: &Roster, title: Option<&str>) -> MarkColumn {
    let header = roster.header_row();
    let titled = |titles: &[&str]| header?.column_titled(titles);
    let existing = match title {
        Some(title) => titled(&[&fold(title)]),
        None => titled(&["mark", "grade", "score"]),
    };
    let width = roster.sheet.rows.iter().map(|row| row.cells.len()).max().unwrap_or(0);
    let (index, title) = match (existing, header) {
        (Some(index), Some(header)) => (index, header.get(index)),
        _ => (width, title.unwrap_or("mark")),
    };
    let comments = if roster.origin.is_some() {
        // An LMS would take a new column of comments for another assignment.
        None
    } else {
        Some(titled(&["comment", "comments", "feedback"]).unwrap_or(width.max(index + 1)))
    };
    MarkColumn { index, title: title.into(), max: None, comments }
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
    }
}
