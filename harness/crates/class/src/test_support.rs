//! Makes the values that the unit tests start from.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use judge_languages::Languages;
use judge_model::{Report, ReportKind, StudentInfo, SubmissionResult, Verdict};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::course::Course;
use crate::marks::adjustments::AdjustmentFile;
use crate::marks::{AdjustmentPlan, AssignmentNames, ClassList, FilledSheet};
use crate::roster::{Roster, enrol};
use crate::spreadsheet::Spreadsheet;
use crate::{lms, marks};

pub fn course(problems: &[&str]) -> Course<'static> {
    static LANGUAGES: LazyLock<Languages> = LazyLock::new(Languages::default);
    let mut course = Course::new(&[], Vec::new(), None, &LANGUAGES, None);
    for problem in problems {
        course.add_name(problem.to_string());
    }
    course
}

pub fn sheet(text: &str) -> Spreadsheet {
    Spreadsheet::decode("sheet.csv".as_ref(), text.as_bytes()).unwrap()
}

pub fn roster(text: &str) -> Roster {
    Roster::from_sheet(sheet(text)).unwrap()
}

/// Each student of a roster, as `LMS/ID/NAME`.
pub fn listed(text: &str) -> Vec<String> {
    roster(text).entries.iter().map(|entry| identity(&entry.student)).collect()
}

pub fn identity(student: &StudentInfo) -> String {
    format!("{}/{}/{}", student.lms.as_deref().unwrap_or_default(), student.id, student.name)
}

/// The student of a hand-in, which is written `LMS/ID/NAME` or just `NAME`.
pub fn student(text: &str) -> StudentInfo {
    match text.split('/').collect::<Vec<_>>()[..] {
        [lms, id, name] => {
            StudentInfo { lms: Some(lms.into()), id: id.into(), ..StudentInfo::named(name) }
        }
        _ => StudentInfo::named(text),
    }
}

/// Whose marks each row gets and then the notes, or the error. `?` follows a student who is in doubt.
pub fn enrolled(list: &str, hand_ins: &[&str]) -> String {
    let mut students = hand_ins.iter().map(|text| student(text)).collect();
    let enrolment = match enrol(&mut students, roster(list)) {
        Ok(enrolment) => enrolment,
        Err(error) => return error.to_string(),
    };
    let shown = |(_, name): (_, &str)| {
        let is_in_doubt = students.iter().any(|one| one.name == name && !one.doubt.is_empty());
        format!("{name}{}", if is_in_doubt { "?" } else { "" })
    };
    enrolment.entries().map(shown).chain(enrolment.notes.clone()).collect::<Vec<_>>().join("; ")
}

/// The list as it is filled in if Ann has 10 and 5 in `lab1`, each out of 10, and nobody else handed in.
/// The adjustments have the columns student, problem, mark, penalty and bonus.
pub fn filled(list: &str, adjustments: &str) -> FilledSheet {
    let mut report = report(&[("Ann", &[10.0, 5.0])]);
    let problems = ["a".into(), "b".into()];
    let names =
        AssignmentNames { graded: &problems, known: &problems, class: Some("lab1".as_ref()) };
    let class = ClassList::new(report.students().to_vec(), Some(roster(list))).unwrap();
    let enrolment = class.enrolment.as_ref().unwrap();
    let rows = sheet(&format!("student,problem,mark,penalty,bonus\n{adjustments}"));
    let file = AdjustmentFile::from_sheet(&rows).unwrap();
    let plan = AdjustmentPlan::new(&file, &class.students, Some(enrolment), names).unwrap();
    class.complete(&mut report, Some(&plan)).unwrap();
    let column = marks::find_column(&enrolment.roster, &[], None, names).unwrap();
    marks::fill_sheet(&report, enrolment, &column)
}

impl FilledSheet {
    pub fn text(&self) -> String {
        String::from_utf8(self.bytes.clone()).unwrap()
    }
}

/// The indices and the maximum of a roster's column for the problem `lab1`, or the error.
pub fn mark_column(
    text: &str,
    title: Option<&str>,
) -> Result<(usize, Option<f64>, Option<usize>), String> {
    let names = AssignmentNames { graded: &["lab1".into()], known: &[], class: None };
    let column = marks::find_column(&roster(text), &[], title, names);
    column.map(|found| (found.index, found.max, found.comments)).map_err(|error| error.to_string())
}

/// What the table reads in the entries of `folder` that have these names, where the problem is `sum`.
pub fn download(folder: &Path, names: &[&str]) -> Vec<Option<lms::LmsEntry>> {
    let entries: Vec<PathBuf> = names.iter().map(|name| folder.join(name)).collect();
    let mut found = lms::read_download(folder, &entries, &course(&["sum"])).unwrap();
    entries.iter().map(|path| found.remove(path)).collect()
}

/// A class in which each student has these scores out of 10, on the problems `a`, `b` and so on.
pub fn report(scores: &[(&str, &[f64])]) -> Report {
    let mut results = Vec::new();
    for (student, scores) in scores {
        for (&score, problem) in scores.iter().zip('a'..) {
            let verdict = if score == 10.0 { Verdict::Ac } else { Verdict::Wa };
            results.push(SubmissionResult {
                student: Some(student.to_string()),
                score,
                max_score: 10.0,
                ..SubmissionResult::new(&problem.to_string(), verdict)
            });
        }
    }
    let students = scores.iter().map(|(name, _)| StudentInfo::named(*name)).collect();
    Report { results, kind: ReportKind::Class { students, shard: None }, ..Report::default() }
}

pub fn seeded(cases: u32) -> ProptestConfig {
    let rng_seed = RngSeed::Fixed(1);
    ProptestConfig { cases, rng_seed, failure_persistence: None, ..ProptestConfig::default() }
}

/// Names made of the pieces that the parsers look for, and of letters that are awkward to slice.
pub fn awkward_name() -> impl Strategy<Value = String> {
    let pieces = "_|-|.| |(|)|/|\n|0|1|41|99999999999999999999999|sum|q1|ex|É|e\u{301}|İ|ß|学|٣|\
        LATE_|anon_|_assignsubmission_file_|_attempt_2031-01-30-09-00-00|text.html|\
        .py|.txt|.ipynb|.tar.gz|.ZIP";
    let piece = prop::sample::select(Vec::from_iter(pieces.split('|')));
    prop::collection::vec(piece, 0..9).prop_map(|pieces| pieces.concat())
}

/// The parts that a download joins into one name: a student, an ID and a file.
pub fn name_parts() -> impl Strategy<Value = (String, String, String)> {
    let student = prop::collection::vec(prop::sample::select(vec!['a', 'b', 'é', '学']), 1..9);
    (student, 1..99_999u32, awkward_name()).prop_map(|(student, id, file)| {
        (String::from_iter(student), id.to_string(), format!("a{file}"))
    })
}
