//! Results as a table: a row for each student, or else each submission, and a column for each problem.

use std::collections::HashMap;

use crate::{Adjustment, Report, ReportKind, StudentInfo, SubmissionResult, show_score};

pub struct Gradebook<'a> {
    pub problems: Vec<&'a str>,
    pub rows: Vec<GradebookRow<'a>>,
    has_students: bool,
}

pub struct GradebookRow<'a> {
    pub name: &'a str,
    pub student: Option<&'a StudentInfo>,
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
        let has_students = matches!(report.kind, ReportKind::Class { .. });
        let mut book = Self { problems: Vec::new(), rows: Vec::new(), has_students };
        let (mut columns, mut rows, mut seen) = (HashMap::new(), HashMap::new(), HashMap::new());
        let students: HashMap<_, _> =
            report.students().iter().map(|one| (&*one.name, one)).collect();
        for graded in &report.results {
            let name = graded.who();
            let column = *columns.entry(&graded.problem).or_insert_with(|| {
                book.problems.push(&graded.problem);
                book.problems.len() - 1
            });
            // A second result for one cell starts another row, so that neither is lost or added in.
            let repeat: usize = *seen.entry((name, column)).and_modify(|n| *n += 1).or_default();
            let row = *rows.entry((name, repeat)).or_insert_with(|| {
                book.rows.push(GradebookRow {
                    name,
                    student: students.get(name).copied(),
                    marks: Vec::new(),
                });
                book.rows.len() - 1
            });
            book.rows[row].marks.push(GradebookCell { column, graded });
        }
        for row in &mut book.rows {
            row.marks.sort_by_key(|mark| mark.column);
        }
        book
    }
}

impl<'a> GradebookRow<'a> {
    /// What the teacher made of the total.
    pub fn adjustment(&self) -> Option<&'a Adjustment> {
        self.student?.adjustment.as_ref()
    }

    pub fn is_excused(&self) -> bool {
        self.adjustment().is_some_and(|adjustment| adjustment.excused)
    }

    /// Whether the student may have work that was not found, and the teacher has not settled their mark.
    pub fn is_in_doubt(&self) -> bool {
        let is_settled =
            |adjustment: Option<&Adjustment>| adjustment.is_some_and(Adjustment::replaces_judging);
        self.student.is_some_and(|student| !student.doubt.is_empty())
            && !is_settled(self.adjustment())
            && !self.marks.iter().all(|mark| is_settled(mark.graded.adjustment.as_ref()))
    }

    /// Whether the total can be given out: the judge is sure of it, or the teacher has settled it.
    pub fn is_final(&self) -> bool {
        self.adjustment().is_some_and(Adjustment::replaces_judging)
            || (!self.is_in_doubt() && self.marks.iter().all(|mark| mark.graded.is_final()))
    }

    fn counted(&self) -> impl Iterator<Item = &'a SubmissionResult> {
        self.marks.iter().map(|mark| mark.graded).filter(|graded| !graded.is_excused())
    }

    /// The final total, after the teacher's adjustments.
    pub fn total(&self) -> f64 {
        let sum = || self.counted().map(|graded| graded.score).sum();
        self.adjustment().map_or_else(sum, |adjustment| adjustment.final_score)
    }

    pub fn judged_total(&self) -> f64 {
        self.marks.iter().map(|mark| mark.graded.judged_score()).sum()
    }

    /// What the problems are worth, less those that the student is excused from.
    pub fn max_total(&self) -> f64 {
        self.counted().map(|graded| graded.max_score).sum()
    }

    /// What all the problems are worth.
    pub fn full_mark(&self) -> f64 {
        self.marks.iter().map(|mark| mark.graded.max_score).sum()
    }

    /// The total on a scale up to `most`. Excused problems count neither for nor against it.
    pub fn total_out_of(&self, most: f64) -> f64 {
        let worth = self.max_total();
        if worth > 0.0 { self.total() * most / worth } else { self.total() }
    }

    /// A line for each thing that the teacher changed, such as `sum: judged 50, final 80: a fair try`.
    pub fn adjustment_lines(&self) -> Vec<String> {
        let of_problems = self
            .marks
            .iter()
            .filter_map(|mark| Some((&*mark.graded.problem, mark.graded.adjustment.as_ref()?)));
        let of_total = self.adjustment().filter(|adjustment| !adjustment.reason.is_empty());
        let line = |(subject, adjustment): (&str, &Adjustment)| {
            let [judged, last] = [adjustment.judged_score, adjustment.final_score].map(show_score);
            let change = if adjustment.excused {
                format!("judged {judged}, ")
            } else if judged == last {
                String::new()
            } else {
                format!("judged {judged}, final {last}: ")
            };
            format!("{subject}: {change}{}", adjustment.reason)
        };
        of_problems.chain(of_total.map(|adjustment| ("total", adjustment))).map(line).collect()
    }

    /// The row's cell in each of the first `columns` columns, or `None` where it has no result.
    pub fn cells(&self, columns: usize) -> impl Iterator<Item = Option<&GradebookCell<'a>>> {
        let mut marks = self.marks.iter().peekable();
        (0..columns).map(move |column| marks.next_if(|mark| mark.column == column))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Verdict;

    #[test]
    fn a_second_result_for_a_cell_starts_a_row_and_an_excused_one_does_not_count() {
        let result = |problem, score| SubmissionResult {
            score,
            max_score: 10.0,
            ..SubmissionResult::new(problem, Verdict::Wa)
        };
        let adjustment =
            Some(Adjustment { excused: true, judged_score: 2.0, ..Adjustment::default() });
        let results = vec![
            result("p", 1.0),
            SubmissionResult { adjustment, ..result("q", 2.0) },
            result("p", 4.0),
        ];
        let report = Report { results, ..Report::default() };
        let totals = |row: &GradebookRow| [row.total(), row.judged_total(), row.max_total()];
        let rows: Vec<_> = Gradebook::of(&report).rows.iter().map(totals).collect();
        assert_eq!(rows, [[1.0, 3.0, 10.0], [4.0, 4.0, 10.0]]);
    }
}
