//! The flags of `grade` and `report` that take a class's marks back to the LMS.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use judge_base::{Exit, text};
use judge_class::grade::adjust::AdjustmentPlan;
use judge_class::grade::enrol::{Enrolment, add_absent_results, enrol};
use judge_class::hand_ins::adjustments::AdjustmentFile;
use judge_class::hand_ins::{MarkColumn, Roster};
use judge_model::{Report, ReportKind, StudentInfo};

use super::outputs::ReportFlags;
use crate::report::{self, console, feedback, gradescope, lms_sheet};

#[derive(clap::Args)]
#[command(next_help_heading = "Marks")]
pub struct MarkFlags {
    /// The class list: a Moodle grading worksheet, a Canvas or Blackboard export, or a plain list
    #[arg(long, value_name = "FILE")]
    pub roster: Option<PathBuf>,
    /// Write the roster here with the marks and comments filled in, ready to upload
    #[arg(long, value_name = "FILE", requires = "roster")]
    pub gradebook: Option<PathBuf>,
    /// The roster's column for the marks, where it has several assignments
    #[arg(long, value_name = "TITLE", requires = "gradebook")]
    column: Option<String>,
    /// A CSV of your changes to the marks. Its columns are student, and any of problem, mark,
    /// comment, excused, file, late and penalty
    #[arg(long, value_name = "FILE")]
    pub adjust: Option<PathBuf>,
    /// Write feedback for each student, which shows the samples but no hidden case. A zip can be
    /// uploaded to Moodle
    #[arg(long, value_name = "FOLDER|ZIP")]
    pub feedback: Option<PathBuf>,
    /// Write one student's results as a Gradescope autograder's results.json
    #[arg(long, value_name = "FILE")]
    pub gradescope: Option<PathBuf>,
}

/// The teacher's sheets, read and checked against the class, with all that is to be written from them.
pub struct Marking<'a> {
    flags: &'a MarkFlags,
    /// The class as the roster completes it.
    students: Vec<StudentInfo>,
    roster: Option<(Roster, Enrolment)>,
    column: Option<MarkColumn>,
    pub plan: Option<AdjustmentPlan>,
}

/// The names that the teacher's sheets may refer to.
pub struct AssignmentNames<'a> {
    pub graded: &'a [String],
    /// All of the problems, graded or not.
    pub known: &'a [String],
    /// The class's folder or zip, whose name may be the assignment's title.
    pub class: Option<&'a Path>,
}

impl MarkFlags {
    fn written(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.gradebook, &self.feedback, &self.gradescope].into_iter().flatten()
    }

    /// Every file and folder that the flags name.
    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.roster.iter().chain(&self.adjust).chain(self.written())
    }

    /// Call this before anything is printed.
    pub fn reserve(&self, outputs: &ReportFlags) -> Result<()> {
        let mut taken: Vec<_> = outputs
            .wanted()
            .into_iter()
            .map(|(_, path)| path)
            .chain(self.adjust.as_deref())
            .collect();
        for path in self.written() {
            ensure!(!taken.contains(&&**path), "{} is named for two things", path.display());
            taken.push(path);
        }
        if self.written().any(|path| path == "-") {
            console::leave_stdout_alone();
        }
        outputs.reserve()
    }

    /// Finds every mistake in the sheets and the destinations, so that none comes after the grading.
    pub fn open(
        &self,
        mut students: Vec<StudentInfo>,
        names: AssignmentNames,
    ) -> Result<Marking<'_>> {
        let (mut roster, mut column) = (None, None);
        if let Some(path) = &self.roster {
            let sheet = Roster::read(path)?;
            let enrolment = enrol(&mut students, &sheet)?;
            if let Some(path) = &self.gradebook {
                let title =
                    names.class.and_then(Path::file_stem).map(|stem| stem.to_string_lossy().into());
                column = Some(sheet.mark_column(
                    self.column.as_deref(),
                    &[names.graded, title.as_slice()].concat(),
                )?);
                lms_sheet::check(&sheet, path)?;
            }
            roster = Some((sheet, enrolment));
        }
        students.sort_by(|a, b| text::natural(&a.name, &b.name));
        let plan = |path: &PathBuf| {
            let file = AdjustmentFile::read(path)?;
            AdjustmentPlan::new(&file, &students, roster.as_ref(), names.graded, names.known)
        };
        let plan = self.adjust.as_ref().map(plan).transpose()?;
        let mut usual_files = ["adjustments.csv", "adjust.csv"].into_iter();
        if let Some(file) = usual_files.find(|file| Path::new(file).is_file())
            && plan.is_none()
            && students.iter().all(|student| student.adjustment.is_none())
        {
            console::advise(format!("{file} is not applied; to apply it, add --adjust {file}"));
        }
        let everyone: Vec<_> = students.iter().map(|student| student.name.as_str()).collect();
        self.gradescope.as_ref().map(|path| gradescope::check(path, &everyone)).transpose()?;
        self.feedback
            .as_ref()
            .map(|place| feedback::check(place, everyone.into_iter()))
            .transpose()?;
        Ok(Marking { flags: self, students, roster, column, plan })
    }
}

impl Marking<'_> {
    /// Adds the students who handed in nothing, and makes the adjustments. A shard is left as it was judged.
    fn complete(&self, report: &mut Report) -> Result<()> {
        if report.shard().is_some() {
            if self.roster.is_some() || self.plan.is_some() {
                console::advise(
                    "a shard holds the judged marks, so give --roster and --adjust to `judge report` too",
                );
            }
            return Ok(());
        }
        let mut students = self.students.clone();
        add_absent_results(&students, &mut report.results);
        let mut notes: Vec<_> =
            self.roster.iter().flat_map(|(_, enrolment)| enrolment.notes.clone()).collect();
        if let Some(plan) = &self.plan {
            notes.extend(plan.notes.iter().cloned().chain(plan.apply(&mut students, report)?));
        }
        report.kind = ReportKind::Class { students, shard: None };
        report.sort_by_student();
        notes.iter().filter(|note| !report.notes.contains(note)).for_each(console::note);
        Ok(())
    }

    /// Shows the class's marks, and writes every file that was asked for, even if one of them fails.
    pub fn finish(&self, mut report: Report, outputs: &ReportFlags) -> Result<Exit> {
        self.complete(&mut report)?;
        let flags = self.flags;
        console::say(report::class::results(&report));
        let gradebook =
            flags.gradebook.as_ref().zip(self.roster.as_ref()).zip(self.column.as_ref());
        let written = [
            Some(outputs.save(&mut report)),
            flags.feedback.as_ref().map(|place| feedback::save(&report, &self.students, place)),
            gradebook.map(|((path, (roster, enrolment)), column)| {
                lms_sheet::save(&report, roster, &enrolment.names, column, path)
            }),
            flags.gradescope.as_ref().map(|path| gradescope::save(&report, path)),
        ];
        written.into_iter().flatten().collect::<Result<()>>()?;
        Ok(report.exit_whatever_the_marks())
    }
}
