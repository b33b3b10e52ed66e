//! Finds the column of a roster that takes the marks, and the one that takes the comments.

use anyhow::{Result, bail, ensure};
use judge_base::text;
use judge_model::Lms;

use super::roster::{Roster, column_titled, in_brackets, is_assignment};
use super::spreadsheet::{SheetRow, number};
use super::{fold, names};

pub struct MarkColumn {
    pub index: usize,
    pub title: String,
    /// The most that the LMS takes, to which marks are scaled.
    pub max: Option<f64>,
    pub comments: Option<usize>,
}

/// `Lab 1` in Canvas's `Lab 1 (123)` and in Blackboard's `Lab 1 [Total Pts: 10 Score] |456`.
fn short_title(lms: Lms, title: &str) -> &str {
    let start = if lms == Lms::Blackboard {
        title.rfind('[').or(title.rfind('|'))
    } else {
        title.rfind('(')
    };
    title[..start.unwrap_or(title.len())].trim()
}

/// `10` in `Lab 1 [Total Pts: 10 Score] |456`. A column that Blackboard calculates says `up to 10`.
fn blackboard_max(title: &str) -> Option<f64> {
    let (_, points) = title.rsplit_once('[')?.1.split_once([':', '：'])?;
    number(points.trim_start().split([' ', ']']).next()?)
}

impl Roster {
    fn values(&self, column: usize) -> impl Iterator<Item = &str> + Clone {
        self.entries.iter().map(move |entry| self.sheet.rows[entry.row].get(column))
    }

    /// The number that every student has in this column, if they all have the same.
    fn constant(&self, column: usize) -> Option<f64> {
        let first = number(self.values(column).next()?)?;
        self.values(column).all(|cell| number(cell) == Some(first)).then_some(first)
    }

    /// A worksheet ends with `Grade`, `Maximum Grade`, some dates, `Last modified (grade)` and the comments.
    fn moodle_column(&self, header: &SheetRow, chosen: Option<usize>) -> Result<MarkColumn> {
        let modified = header.cells.iter().rposition(|title| in_brackets(title).is_some());
        let named_there =
            modified.and_then(|at| column_titled(header, &[&fold(in_brackets(header.get(at))?)]));
        let takes_numbers =
            |column| self.values(column).all(|cell| cell.is_empty() || number(cell).is_some());
        let before_max = (1..header.cells.len())
            .rev()
            .find(|&at| self.constant(at).is_some() && takes_numbers(at - 1));
        let Some(index) = chosen
            .or(column_titled(header, &["grade"]))
            .or(named_there)
            .or(before_max.map(|at| at - 1))
        else {
            bail!(
                "cannot tell which column of {} takes the marks; name it with --column",
                self.sheet.path.display()
            );
        };
        if column_titled(header, &["scale"]).is_some() {
            bail!(
                "{} is marked on a scale of words, and the judge gives points",
                self.sheet.path.display()
            );
        }
        let last = modified.map(|at| at + 1).filter(|&at| at > index && !header.get(at).is_empty());
        let titled_max = column_titled(header, &["maximumgrade"]);
        let max_column = titled_max.unwrap_or(index + 1);
        let max = self.constant(max_column);
        // Marks on the wrong scale would be uploaded without a word from Moodle.
        ensure!(
            max.is_some()
                || !(titled_max.is_some()
                    || self.values(max_column).any(|cell| number(cell).is_some())),
            "the column `{}` of {} must hold the same number for every student, as the marks are scaled to it",
            header.get(max_column),
            self.sheet.path.display()
        );
        Ok(MarkColumn {
            index,
            title: header.get(index).into(),
            max,
            comments: column_titled(header, &["feedbackcomments"]).or(last),
        })
    }

    /// What Canvas's row of points possible, between the header and the students, has in a column.
    fn points_possible(&self, header: usize, column: usize) -> Result<Option<f64>> {
        let rows = &self.sheet.rows[header + 1..self.entries[0].row];
        let points = rows.iter().find_map(|row| number(row.get(column)));
        let labelled = rows.iter().find(|row| column_titled(row, &["pointspossible"]).is_some());
        match labelled.filter(|row| points.is_none() && !row.get(column).is_empty()) {
            Some(row) => bail!(
                "{}: the points possible, `{}`, are not a number",
                self.sheet.place(row),
                row.get(column)
            ),
            None => Ok(points),
        }
    }

    /// Of several assignments, takes the one that is named like the work, or else the only one with no marks yet.
    fn assignment_column(
        &self,
        lms: Lms,
        at: usize,
        wanted: Option<&str>,
        hints: &[String],
    ) -> Result<Option<MarkColumn>> {
        let header = &self.sheet.rows[at];
        let is_calculated = |title: &str| {
            lms == Lms::Blackboard && title.contains('[') && blackboard_max(title).is_none()
        };
        let all: Vec<_> = (0..header.cells.len())
            .filter(|&at| is_assignment(lms, header.get(at)) && !is_calculated(header.get(at)))
            .collect();
        let short = |column: usize| short_title(lms, header.get(column));
        let only = |holds: &dyn Fn(usize) -> bool| match all
            .iter()
            .filter(|&&column| holds(column))
            .collect::<Vec<_>>()[..]
        {
            [&column] => Some(column),
            _ => None,
        };
        let found = match wanted {
            _ if all.is_empty() => return Ok(None),
            Some(wanted) => only(&|column| header.get(column) == wanted)
                .or_else(|| only(&|column| fold(short(column)) == fold(wanted))),
            None => only(&|_| true)
                .or_else(|| {
                    only(&|column| {
                        hints
                            .iter()
                            .any(|hint| names::spelling(hint) == names::spelling(short(column)))
                    })
                })
                .or_else(|| only(&|column| self.values(column).all(|cell| number(cell).is_none()))),
        };
        let Some(index) = found else {
            let titles: Vec<_> =
                all.iter().map(|&column| text::shell_word(short(column))).collect();
            bail!(
                "say which column of {} takes the marks, with --column and one of {}",
                self.sheet.path.display(),
                text::some_of(&titles, 400)
            );
        };
        let title = header.get(index);
        let max = match lms {
            Lms::Blackboard => blackboard_max(title),
            _ => self.points_possible(at, index)?,
        };
        let comments = column_titled(header, &["feedbacktolearner"]).filter(|_| all.len() == 1);
        Ok(Some(MarkColumn { index, title: title.into(), max, comments }))
    }

    /// `wanted` is the title that the teacher gave, and `hints` are the names of the class and its problems.
    /// A column past the end of the sheet is one to be added.
    pub fn mark_column(&self, wanted: Option<&str>, hints: &[String]) -> Result<MarkColumn> {
        let header = self.header.map(|at| &self.sheet.rows[at]);
        let chosen = wanted.and_then(|title| column_titled(header?, &[&fold(title)]));
        match (self.lms, self.header) {
            (Some(Lms::Moodle), Some(_)) if wanted.is_some() && chosen.is_none() => {
                bail!(
                    "{} has no column called {}",
                    self.sheet.path.display(),
                    wanted.unwrap_or_default()
                );
            }
            (Some(Lms::Moodle), Some(at)) => {
                return self.moodle_column(&self.sheet.rows[at], chosen);
            }
            (Some(lms), Some(at)) => {
                if let Some(column) = self.assignment_column(lms, at, wanted, hints)? {
                    return Ok(column);
                }
            }
            _ => {}
        }
        let titled = |titles: &[&str]| column_titled(header?, titles);
        let existing = if wanted.is_some() { chosen } else { titled(&["mark", "grade", "score"]) };
        let width = self.sheet.rows.iter().map(|row| row.cells.len()).max().unwrap_or(0);
        let index = existing.unwrap_or(width);
        let title =
            existing.and_then(|at| Some(header?.get(at))).or(wanted).unwrap_or("mark").into();
        // An LMS would take a new column of comments for another assignment.
        let comments = titled(&["comment", "comments", "feedback"]).unwrap_or(width.max(index + 1));
        Ok(MarkColumn { index, title, max: None, comments: self.lms.is_none().then_some(comments) })
    }
}
