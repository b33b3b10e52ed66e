//! Everyone who gets a mark: the students who handed in work, and those whom only the roster has.

use std::collections::HashSet;
use std::path::Path;

use anyhow::Result;
use judge_base::text;
use judge_model::{
    CaseResult, Report, ReportKind, StudentInfo, SubmissionResult, SubtaskResult, Verdict,
};

use super::adjustments::AdjustmentFile;
use super::column::{AssignmentNames, find_column};
use super::plan::AdjustmentPlan;
use crate::feedback::{self, Feedback};
use crate::lms;
use crate::roster::{Enrolment, Roster, enrol};

pub struct ClassList {
    /// The students in natural order.
    pub students: Vec<StudentInfo>,
    /// It is set if there is a roster.
    pub enrolment: Option<Enrolment>,
}

impl ClassList {
    /// `students` are those who handed in work.
    pub fn new(mut students: Vec<StudentInfo>, roster: Option<Roster>) -> Result<Self> {
        let mut enrolment = None;
        if let Some(roster) = roster {
            enrolment = Some(enrol(&mut students, roster)?);
        }
        students.sort_by(|a, b| text::natural(&a.name, &b.name));
        Ok(Self { students, enrolment })
    }

    /// Gives no final 0 to a student whose cell in the sheet awaits a mark. `title` names the
    /// assignment's column. If that is not known, any cell may be the one.
    pub fn doubt_awaited_marks(&mut self, title: Option<&str>, names: AssignmentNames) {
        let Some(enrolment) = &self.enrolment else { return };
        let roster = &enrolment.roster;
        let Some(origin) = roster.origin else { return };
        let column = find_column(roster, &self.students, title, names);
        let mut awaited = HashSet::new();
        for (entry, name) in enrolment.entries() {
            let row = roster.row_of(entry);
            let is_awaited = match &column {
                Ok(column) => (origin.rules.awaits_mark)(row.get(column.index)),
                Err(_) => row.cells.iter().any(|cell| (origin.rules.awaits_mark)(cell)),
            };
            if is_awaited {
                awaited.insert(name);
            }
        }
        for student in &mut self.students {
            if student.absent && awaited.contains(&*student.name) {
                student.doubt = "the sheet shows an attempt that the download lacks".into();
            }
        }
    }

    /// Reads the teacher's adjustments, and fails on any that could not be applied to this class.
    pub fn read_adjustments(&self, path: &Path, names: AssignmentNames) -> Result<AdjustmentPlan> {
        let file = AdjustmentFile::read(path)?;
        AdjustmentPlan::new(&file, &self.students, self.enrolment.as_ref(), names)
    }

    /// Adds the students who handed in nothing to the report, and makes the adjustments.
    /// Gives the notes that the report does not have yet.
    pub fn complete(
        &self,
        report: &mut Report,
        plan: Option<&AdjustmentPlan>,
    ) -> Result<Vec<String>> {
        let (mut students, mut notes) = (self.students.clone(), Vec::new());
        add_absent_results(&students, &mut report.results);
        if let Some(enrolment) = &self.enrolment {
            notes.extend_from_slice(&enrolment.notes);
        }
        if let Some(plan) = plan {
            notes.extend(plan.apply(&mut students, &mut report.results)?);
        }
        report.kind = ReportKind::Class { students, shard: None };
        report.sort_by_student();
        notes.retain(|note| !report.notes.contains(note));
        Ok(notes)
    }

    /// Everyone's feedback in one zip, laid out as each student's LMS takes it back.
    pub fn feedback_zip(&self, feedback: &Feedback) -> Result<Vec<u8>> {
        feedback::zip(&feedback.pages(&self.students), |name, student| {
            // Nothing goes to a student of whom it is not known that they handed in nothing.
            if !student.doubt.is_empty() {
                return None;
            }
            (lms::of(student)?.feedback_path)(name, student)
        })
    }
}

/// The result of a student who handed in nothing. Of a `classmate`'s, it takes only what describes the problem.
fn absent_result(student: &StudentInfo, classmate: &SubmissionResult) -> SubmissionResult {
    let subtask = |own: &SubtaskResult| SubtaskResult {
        name: own.name.clone(),
        verdict: Verdict::Skip,
        score: 0.0,
        max_score: own.max_score,
        failed_requirements: Vec::new(),
    };
    let case = |own: &CaseResult| CaseResult {
        sample: own.sample,
        ..CaseResult::unrun(own.name.clone(), Verdict::Skip, String::new())
    };
    SubmissionResult {
        student: Some(student.name.clone()),
        max_score: classmate.max_score,
        limits: classmate.limits,
        subtasks: classmate.subtasks.iter().map(subtask).collect(),
        cases: classmate.cases.iter().map(case).collect(),
        ..SubmissionResult::new(&classmate.problem, Verdict::Skip)
    }
}

/// Gives a result on every problem to each of the `students` who has none, and says why in it.
fn add_absent_results(students: &[StudentInfo], results: &mut Vec<SubmissionResult>) {
    let graded: HashSet<_> = results.iter().map(SubmissionResult::who).collect();
    let mut problems = HashSet::new();
    let one_of_each: Vec<_> =
        results.iter().filter(|graded| problems.insert(&graded.problem)).collect();
    let absent = students.iter().filter(|student| !graded.contains(&*student.name));
    let added: Vec<_> = absent
        .flat_map(|student| one_of_each.iter().map(|classmate| absent_result(student, classmate)))
        .collect();
    results.extend(added);
    for student in students.iter().filter(|student| student.absent) {
        for graded in results.iter_mut().filter(|graded| graded.who() == student.name) {
            graded.message = student.absence();
        }
    }
}
