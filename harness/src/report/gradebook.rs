//! Results as a table: a row for each student, or else each submission, and a column for each problem.

use std::collections::HashMap;

use crate::model::{Report, SubmissionResult};

pub struct Gradebook<'a> {
    pub problems: Vec<&'a str>,
    pub rows: Vec<GradebookRow<'a>>,
    has_students: bool,
}

pub struct GradebookRow<'a> {
    pub name: &'a str,
    pub marks: Vec<GradebookCell<'a>>,
}

pub struct GradebookCell<'a> {
    /// An index into the gradebook's problems.
    pub column: usize,
    pub graded: &'a SubmissionResult,
}

impl<'a> Gradebook<'a> {
    pub fn row_noun(&self) -> &'static str {
        if self.has_students { "student" } else { "submission" }
    }

    /// Arranges a report as a table, whose rows and columns keep the order of the results.
    pub fn of(report: &'a Report) -> Self {
        let has_students = report.results.iter().any(|graded| graded.student.is_some());
        let mut book = Self { problems: Vec::new(), rows: Vec::new(), has_students };
        let (mut columns, mut rows, mut seen) = (HashMap::new(), HashMap::new(), HashMap::new());
        for graded in &report.results {
            let name = graded.who();
            let column = *columns.entry(&graded.problem).or_insert_with(|| {
                book.problems.push(&graded.problem);
                book.problems.len() - 1
            });
            // A second result for one cell starts another row, so that neither is lost or added in.
            let repeat: usize = *seen.entry((name, column)).and_modify(|n| *n += 1).or_default();
            let row = *rows.entry((name, repeat)).or_insert_with(|| {
                book.rows.push(GradebookRow { name, marks: Vec::new() });
                book.rows.len() - 1
            });
            book.rows[row].marks.push(GradebookCell { column, graded });
        }
        book.rows.iter_mut().for_each(|row| row.marks.sort_by_key(|mark| mark.column));
        book
    }
}

impl<'a> GradebookRow<'a> {
    pub fn total(&self) -> f64 {
        self.marks.iter().map(|mark| mark.graded.score).sum()
    }

    pub fn max_total(&self) -> f64 {
        self.marks.iter().map(|mark| mark.graded.max_score).sum()
    }

    /// The row's cell in each of the first `columns` columns, or `None` where it has no result.
    pub fn cells(&self, columns: usize) -> impl Iterator<Item = Option<&GradebookCell<'a>>> {
        let mut marks = self.marks.iter().peekable();
        (0..columns).map(move |column| marks.next_if(|mark| mark.column == column))
    }
}
