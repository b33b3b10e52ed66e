//! The teacher's roster with the marks and comments filled in, ready to upload. No other byte changes.

use std::collections::{BTreeMap, HashMap};

use judge_base::text;
use judge_model::{Gradebook, GradebookRow, Report, show_score};

use crate::lms::MarkColumn;
use crate::roster::{Enrolment, Roster};
use crate::spreadsheet::{CellChanges, without_formulas};

/// The judge's part of a comment lies between this and `]`, and the rest is the teacher's.
const COMMENT_START: &str = "[Marks: ";

pub struct FilledSheet {
    pub bytes: Vec<u8>,
    /// How many marks were written.
    pub marked: usize,
    /// Each student whose mark was left as it was, with the reason in brackets.
    pub left: Vec<String>,
}

fn is_absent(row: &GradebookRow) -> bool {
    row.student.is_some_and(|student| student.absent)
}

/// Whether the teacher gave the student any mark, or excused them. A comment or a penalty is no mark.
fn is_marked_by_teacher(row: &GradebookRow) -> bool {
    let mut of_problems = row.marks.iter().filter_map(|mark| mark.graded.adjustment.as_ref());
    row.adjustment().is_some_and(|total| total.replaces_judging())
        || of_problems.any(|adjustment| adjustment.by_hand)
}

/// The judge's comment. It holds nothing that a student wrote, because an LMS shows it as HTML.
fn comment(row: &GradebookRow, roster: &Roster) -> String {
    let mut marks = Vec::new();
    if is_absent(row) {
        marks.push("nothing was handed in".into());
    } else {
        for graded in row.marks.iter().map(|mark| mark.graded).filter(|one| !one.is_excused()) {
            let [score, most] = [graded.score, graded.max_score].map(show_score);
            marks.push(format!("{} {score} of {most}", graded.problem));
        }
    }
    let mut parts = row.adjustment_lines();
    if !marks.is_empty() {
        parts.insert(0, marks.join(", "));
    }
    let mut words =
        text::inline(parts.join(". ").replace('\n', " ")).replace('[', "(").replace(']', ")");
    if roster.origin.is_some() {
        words = words.replace('<', "&lt;");
    }
    format!("{COMMENT_START}{}]", without_formulas(&words))
}

/// Puts `ours` in the place of the judge's earlier comment, and keeps what the teacher wrote.
fn merged_comment(old: &str, ours: &str) -> String {
    if let Some((before, rest)) = old.split_once(COMMENT_START)
        && let Some((_, after)) = rest.split_once(']')
    {
        return format!("{before}{ours}{after}");
    }
    format!("{old} {ours}").trim_start().into()
}

/// The total on the scale of the column. Excused problems count neither for nor against it.
fn scaled_total(row: &GradebookRow, column: &MarkColumn) -> f64 {
    let whole = row.marks.iter().map(|mark| mark.graded.max_score).sum();
    let (most, scale) = (row.max_total(), column.scale().unwrap_or(whole));
    if most > 0.0 { row.total() * scale / most } else { row.total() }
}

/// The changes that add the columns which the sheet lacks, with their titles and an empty cell in each row.
fn added_columns(roster: &Roster, column: &MarkColumn) -> CellChanges {
    let (rows, mut changes) = (&roster.sheet.rows, BTreeMap::new());
    let last = column.comments.unwrap_or(0).max(column.index);
    for (at, row) in rows.iter().enumerate().skip(roster.header.unwrap_or(0)) {
        if row.cells.len() <= last {
            changes.insert((at, last), String::new());
        }
    }
    if let Some(header) = roster.header {
        for (at, title) in [(Some(column.index), &*column.title), (column.comments, "comment")] {
            if let Some(at) = at
                && rows[header].get(at).is_empty()
            {
                changes.insert((header, at), title.into());
            }
        }
    }
    changes
}

/// The report must have every student of the roster, as [`super::ClassList::complete`] leaves it.
pub fn fill_sheet(report: &Report, enrolment: &Enrolment, column: &MarkColumn) -> FilledSheet {
    let (book, roster) = (Gradebook::of(report), &enrolment.roster);
    let rows: HashMap<_, _> = book.rows.iter().map(|row| (row.name, row)).collect();
    let decimal_sign = if roster.sheet.has_decimal_comma() { "," } else { "." };
    let excused_mark = roster.origin.map_or(Some("EX"), |origin| origin.rules.excused_mark);
    let (mut changes, mut marked, mut left) = (added_columns(roster, column), 0, Vec::new());
    for (entry, name) in enrolment.entries() {
        let (row, cells) = (rows[name], roster.row_of(entry));
        let has_mark = !matches!(cells.get(column.index), "" | "-");
        if !row.is_final() {
            left.push(format!("{name} (the judge failed)"));
            continue;
        }
        if has_mark && is_absent(row) && !is_marked_by_teacher(row) {
            left.push(format!("{name} (handed in nothing, but has a mark)"));
            continue;
        }
        let mark = if row.is_excused() {
            excused_mark.map(String::from)
        } else {
            Some(show_score(scaled_total(row, column)).replace('.', decimal_sign))
        };
        if let Some(mark) = mark {
            changes.insert((entry.row, column.index), mark);
            marked += 1;
        } else {
            left.push(format!("{name} (excused, which this sheet cannot say)"));
        }
        if let Some(at) = column.comments {
            changes.insert((entry.row, at), merged_comment(cells.get(at), &comment(row, roster)));
        }
    }
    FilledSheet { bytes: roster.sheet.with_changes(&changes), marked, left }
}

#[cfg(test)]
mod tests {
    use super::super::adjustments::AdjustmentFile;
    use super::super::{AdjustmentPlan, AssignmentNames, ClassList, find_column};
    use super::*;
    use crate::test_support::{report, roster, sheet};

    /// Ann has 10 and 5, each out of 10, and nobody else handed in.
    fn filled(list: &str, adjustments: &str) -> (String, Vec<String>) {
        let mut report = report(&[("Ann", &[10.0, 5.0])]);
        let problems = ["a".into(), "b".into()];
        let names = AssignmentNames { graded: &problems, known: &problems, class: None };
        let class = ClassList::new(report.students().to_vec(), Some(roster(list))).unwrap();
        let enrolment = class.enrolment.as_ref().unwrap();
        let file =
            AdjustmentFile::from_sheet(&sheet(&format!("student,problem,mark\n{adjustments}")));
        let plan = AdjustmentPlan::new(&file.unwrap(), &class.students, Some(enrolment), names);
        class.complete(&mut report, Some(&plan.unwrap())).unwrap();
        let filled =
            fill_sheet(&report, enrolment, &find_column(&enrolment.roster, None, names).unwrap());
        (String::from_utf8(filled.bytes).unwrap(), filled.left)
    }

    #[test]
    fn a_total_is_scaled_to_the_column_without_the_excused_problems() {
        let export =
            |ann, bo| format!("Student;ID;Lab (8)\nPoints Possible;;5,0\nAnn;1;{ann}\nBo;2;{bo}");
        assert_eq!(filled(&export("", ""), "").0, export("3,75", "0"));
        assert_eq!(filled(&export("", ""), "Ann,a,EX\nBo,,EX").0, export("2,5", "EX"));
    }

    #[test]
    fn a_mark_that_the_judge_cannot_give_is_left_and_named() {
        let worksheet = "Identifier,Full name,Grade\nParticipant 1,Ann,3\nParticipant 2,Bo,4";
        let (text, left) = filled(worksheet, "Ann,,EX");
        assert_eq!(text, worksheet);
        assert_eq!(
            left,
            [
                "Ann (excused, which this sheet cannot say)",
                "Bo (handed in nothing, but has a mark)"
            ]
        );
    }

    #[test]
    fn only_the_judges_part_of_a_comment_is_replaced() {
        assert_eq!(merged_comment("", "[Marks: 2]"), "[Marks: 2]");
        assert_eq!(merged_comment("Good.", "[Marks: 2]"), "Good. [Marks: 2]");
        assert_eq!(
            merged_comment("Good. [Marks: 1] See [3].", "[Marks: 2]"),
            "Good. [Marks: 2] See [3]."
        );
    }
}
