//! The teacher's roster with the marks and comments filled in, ready to upload. No other byte changes.

use std::collections::{BTreeMap, HashMap};

use judge_base::text;
use judge_model::{Adjustment, Gradebook, GradebookRow, Report, Verdict, round_score, show_score};

use super::comment::Comments;
use crate::cells::grouped_number;
use crate::lms::MarkColumn;
use crate::roster::{Enrolment, Roster, RosterEntry};
use crate::spreadsheet::CellChanges;

#[derive(Default)]
pub struct FilledSheet {
    pub bytes: Vec<u8>,
    /// How many marks were written.
    pub marked: usize,
    /// Each student whose mark was left as it was, with the reason in brackets.
    pub left: Vec<String>,
    /// Each student who had another number, with the old and the new in brackets.
    pub replaced: Vec<String>,
    /// Each student whose mark the LMS would not take and who gets the nearest, with their own in brackets.
    pub limited: Vec<String>,
}

/// Whether the teacher gave or excused all of the student's mark. A comment or a penalty is no mark.
fn is_marked_by_teacher(row: &GradebookRow) -> bool {
    let is_settled = |one: Option<&Adjustment>| one.is_some_and(Adjustment::replaces_judging);
    is_settled(row.adjustment())
        || row.marks.iter().all(|mark| is_settled(mark.graded.adjustment.as_ref()))
}

/// What a mark in the column is out of.
fn scale_of(row: &GradebookRow, column: &MarkColumn) -> f64 {
    column.scale().unwrap_or(row.full_mark())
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

/// What a mark's cell held before.
#[derive(Clone, Copy, PartialEq)]
enum OldMark {
    Nothing,
    Number(f64),
    /// A word such as `EX`, or a remark of the teacher's.
    Text,
}

fn old_mark(cell: &str, roster: &Roster, column: &MarkColumn) -> OldMark {
    let is_awaited = roster.origin.is_some_and(|origin| (origin.rules.awaits_mark)(cell));
    if matches!(cell, "" | "-") || is_awaited {
        return OldMark::Nothing;
    }
    grouped_number(cell, column.decimal_sign).map_or(OldMark::Text, OldMark::Number)
}

/// What to ask of an adjustment whose points may be out of `worth`, or out of `scale` as in the column.
fn doubt_of_points(
    adjustment: &Adjustment,
    [worth, scale]: [f64; 2],
    is_whole: bool,
) -> Option<String> {
    let [shown_worth, shown_scale] = [worth, scale].map(show_score);
    if shown_worth == shown_scale {
        return None;
    }
    let ask = |what: &str, points: &str| {
        format!("write {what} as `{points} of {shown_scale}` or `{points} of {shown_worth}`")
    };
    if let Some(points) = adjustment.given_points {
        // A larger column states no maximum for one problem that its mark could be out of.
        let is_own = points <= worth && (points > scale || (!is_whole && worth < scale));
        if points > 0.0 && !is_own {
            return Some(ask("the mark", &show_score(points)));
        }
    }
    if adjustment.in_points { Some(ask("the points of a penalty or bonus", "N")) } else { None }
}

/// What to ask of a student's adjustments, if the column is on another scale than the work.
/// Of 2 off work that is worth 100, in a column out of 10, 9.8 is only a guess.
fn doubt_of_scale(row: &GradebookRow, column: &MarkColumn) -> Option<String> {
    let (worth, scale, total) = (row.max_total(), scale_of(row, column), row.adjustment()?);
    if worth <= 0.0 {
        return None;
    }
    let of_total = doubt_of_points(total, [worth, scale], true);
    if of_total.is_some() || total.replaces_judging() {
        return of_total;
    }
    row.marks.iter().map(|mark| mark.graded).find_map(|graded| {
        let scales = [graded.max_score, graded.max_score * scale / row.full_mark()];
        let doubt = doubt_of_points(graded.adjustment.as_ref()?, scales, row.marks.len() == 1)?;
        Some(format!("for {}, {doubt}", graded.problem))
    })
}

/// Why nothing in a student's row may change, if that is so.
fn reason_to_leave(
    row: &GradebookRow,
    entry: &RosterEntry,
    cell: &str,
    old: OldMark,
) -> Option<String> {
    let is_absent = row.student.is_some_and(|student| student.absent);
    // The teacher may have marked what the judge cannot run, such as a scan.
    let is_unrun = row.marks.iter().all(|mark| mark.graded.verdict == Verdict::Skip);
    if old == OldMark::Text && !(row.is_excused() && cell.eq_ignore_ascii_case("EX")) {
        Some(format!("has `{}`", text::clip(cell, 30)))
    } else if row.is_in_doubt() {
        row.student.map(|student| student.doubt.clone())
    } else if !row.is_final() {
        Some("the judge failed".into())
    } else if entry.status.is_locked {
        Some("locked".into())
    } else if is_unrun && !is_marked_by_teacher(row) && !matches!(cell, "" | "-") {
        let has = if old == OldMark::Nothing { "awaits" } else { "has" };
        let what = if is_absent { "nothing" } else { "no program" };
        Some(format!("handed in {what}, but {has} a mark"))
    } else {
        None
    }
}

/// The report must have every student of the roster, as [`super::ClassList::complete`] leaves it.
pub fn fill_sheet(report: &Report, enrolment: &Enrolment, column: &MarkColumn) -> FilledSheet {
    let (book, roster) = (Gradebook::of(report), &enrolment.roster);
    let rows: HashMap<_, _> = book.rows.iter().map(|row| (row.name, row)).collect();
    let excused_mark = roster.origin.map_or(Some("EX"), |origin| origin.rules.excused_mark);
    let is_bounded = roster.origin.is_some_and(|origin| origin.rules.drops_marks_out_of_range);
    let (mut changes, mut filled) = (added_columns(roster, column), FilledSheet::default());
    let comments = Comments::new(&book.problems, roster.is_imported());
    for (entry, name) in enrolment.entries() {
        let (row, cells) = (rows[name], roster.row_of(entry));
        let is_team = row.student.is_some_and(|one| one.full_name != entry.student.full_name);
        let name = if is_team { &entry.student.name } else { name };
        let cell = cells.get(column.index);
        let old = old_mark(cell, roster, column);
        let reason = reason_to_leave(row, entry, cell, old);
        if let Some(reason) = reason.or_else(|| doubt_of_scale(row, column)) {
            filled.left.push(format!("{name} ({reason})"));
            continue;
        }
        if let Some(at) = column.comments {
            changes.insert((entry.row, at), comments.merged(cells.get(at), row));
        }
        let mut total = round_score(row.total_out_of(scale_of(row, column)));
        let nearest = total.clamp(0.0, column.scale().unwrap_or(f64::INFINITY));
        if is_bounded && nearest != total && !row.is_excused() {
            filled.limited.push(format!("{name} ({})", show_score(total)));
            total = nearest;
        }
        let mark = match (row.is_excused(), excused_mark) {
            (false, _) => total.to_string().replace('.', &column.decimal_sign.to_string()),
            (true, Some(mark)) => mark.into(),
            (true, None) => {
                filled.left.push(format!("{name} (excused, which this sheet cannot say)"));
                continue;
            }
        };
        if matches!(old, OldMark::Number(old) if old != total || row.is_excused()) {
            filled.replaced.push(format!("{name} ({cell} to {mark})"));
        }
        changes.insert((entry.row, column.index), mark);
        filled.marked += 1;
    }
    FilledSheet { bytes: roster.sheet.with_changes(&changes), ..filled }
}

#[cfg(test)]
mod tests {
    use crate::test_support::filled;

    #[test]
    fn a_total_is_scaled_to_the_column_without_the_excused_problems() {
        let export =
            |ann, bo| format!("Student;ID;Lab 1 (8)\nPoints Possible;;5,0\nAnn;1;{ann}\nBo;2;{bo}");
        assert_eq!(filled(&export("", ""), "").text(), export("3,75", "0"));
        assert_eq!(filled(&export("", ""), "Ann,a,EX\nBo,,EX").text(), export("2,5", "EX"));
    }

    #[test]
    fn a_mark_that_the_judge_cannot_give_is_left_and_named() {
        let worksheet = "Identifier,Full name,Grade\nParticipant 1,Ann,3\nParticipant 2,Bo,4";
        let filled = filled(worksheet, "Ann,,EX");
        assert_eq!(filled.text(), worksheet);
        assert_eq!(
            filled.left,
            [
                "Ann (excused, which this sheet cannot say)",
                "Bo (handed in nothing, but has a mark)"
            ]
        );
    }

    #[test]
    fn text_is_kept_and_a_number_that_changes_is_listed() {
        let list = |ann: &str| format!("name;mark;comment\nAnn;{ann};Seen.");
        for text in ["EX", "see me", "B+", "80%"] {
            let filled = filled(&list(text), "Ann,,3");
            assert_eq!(
                (filled.text(), filled.left),
                (list(text), vec![format!("Ann (has `{text}`)")])
            );
        }
        assert_eq!(filled(&list("15,00"), "").replaced, [""; 0]);
        assert_eq!(filled(&list("9,5"), "Ann,,7.25").replaced, ["Ann (9,5 to 7,25)"]);
    }

    #[test]
    fn a_mark_for_one_problem_does_not_replace_that_of_a_student_with_no_work() {
        let list = "name,mark\nAnn,\nBo,17";
        assert_eq!(filled(list, "*,b,100%").left, ["Bo (handed in nothing, but has a mark)"]);
        assert_eq!(filled(list, "*,b,100%\nBo,a,2").replaced, ["Bo (17 to 12)"]);
    }

    #[test]
    fn an_excusal_puts_the_totals_points_in_doubt_and_not_a_problems() {
        for list in ["name,mark\nAnn,".into(), export(20, "")] {
            let left = filled(&list, "Ann,a,EX\nAnn,,15").left;
            assert_eq!(left, ["Ann (write the mark as `15 of 20` or `15 of 10`)"]);
            assert!(filled(&list, "Ann,a,EX\nAnn,b,,1").text().contains(",8"));
        }
    }

    #[test]
    fn the_classs_bonus_is_only_for_work_that_was_run_or_marked_by_hand() {
        let list = |bo| format!("Student,ID,Lab 1 (8)\nAnn,1,16\nBo,2,{bo}");
        for (rows, bo) in [
            ("*,,,,1", "0"),
            ("*,a,,,1", "0"),
            ("*,,,,1\nBo,,,,2", "2"),
            ("*,,,,1\nBo,,5", "6"),
            ("*,,,,1\nBo,b,5", "6"),
        ] {
            assert_eq!(filled(&list(""), rows).text(), list(bo), "{rows}");
        }
    }

    /// Ann has 15 of 20.
    fn export(most: u32, mark: &str) -> String {
        format!("Student,ID,Lab 1 (8)\nPoints Possible,,{most}\nAnn,1,{mark}")
    }

    #[test]
    fn points_that_may_be_the_columns_are_asked_about() {
        for (most, rows, question) in [
            (10, "Ann,,8", "the mark as `8 of 10` or `8 of 20`"),
            (10, "Ann,,10,10%", "`10 of 10` or `10 of 20`"),
            (100, "Ann,,80", "`80 of 100` or `80 of 20`"),
            (100, "Ann,,10", "`10 of 100` or `10 of 20`"),
            (10, "Ann,b,4", "for b, write the mark as `4 of 5` or `4 of 10`"),
            (100, "Ann,b,40", "`40 of 50` or `40 of 10`"),
            (10, "Ann,,,2", "a penalty or bonus as `N of 10` or `N of 20`"),
            (100, "Ann,,,20", "`N of 100` or `N of 20`"),
            (10, "Ann,,,50% max 2", "`N of 10` or `N of 20`"),
            (100, "*,,,,1", "`N of 100` or `N of 20`"),
            (10, "Ann,a,,1", "`N of 5` or `N of 10`"),
        ] {
            let filled = filled(&export(most, "3"), rows);
            assert_eq!(filled.text(), export(most, "3"), "{rows}");
            assert!(filled.left[0].contains(question), "{:?}", filled.left);
        }
    }

    #[test]
    fn points_whose_scale_is_known_are_scaled() {
        for (most, rows, mark) in [
            (10, "Ann,,0", "0"),
            (10, "Ann,,12", "6"),
            (10, "Ann,b,8", "9"),
            (100, "Ann,b,8", "90"),
            (20, "Ann,,8,2,1", "7"),
            (10, "Ann,,80%,10%,5%", "7.7"),
            (10, "Ann,,8 of 10", "8"),
            (10, "Ann,,,2 of 10", "5.5"),
            (10, "Ann,,,2 of 20", "6.5"),
            (10, "Ann,,,50% max 1 of 10,0.5 of 10", "7"),
            (10, "Ann,b,4\nAnn,,50%", "5"),
            (10, "Ann,,0,2", "0"),
        ] {
            assert_eq!(filled(&export(most, ""), rows).text(), export(most, mark), "{rows}");
        }
    }
}
