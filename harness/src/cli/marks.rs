//! The flags of `grade` and `report` that take a class's marks back to the LMS.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use judge_base::Exit;
use judge_class::lms::MarkColumn;
use judge_class::lms::gradescope::read_lateness;
pub use judge_class::marks::AssignmentNames;
use judge_class::marks::{AdjustmentPlan, ClassList, find_column};
use judge_class::roster::Roster;
use judge_model::{Finding, Report, StudentInfo};

use super::outputs::ReportFlags;
use crate::report::{self, console, feedback, gradescope, lms_sheet, regrade};

#[derive(clap::Args)]
#[command(next_help_heading = "Marks")]
pub struct MarkFlags {
    /// The class list: the gradebook or grading worksheet that your LMS exports, or a plain list
    #[arg(long, value_name = "FILE")]
    pub roster: Option<PathBuf>,
    /// Write the roster here with the marks and comments filled in, ready to upload
    #[arg(long, value_name = "FILE", requires = "roster")]
    pub gradebook: Option<PathBuf>,
    /// The roster's column for the marks, unless it is named like the work
    #[arg(long, value_name = "TITLE", requires = "gradebook")]
    column: Option<String>,
    /// A CSV of your changes to the marks. Its columns are student, and any of problem, mark,
    /// comment, excused, file, late, penalty and bonus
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
    class: ClassList,
    /// The class's folder or archive, unless the results are saved ones or an autograder's.
    graded_path: Option<PathBuf>,
    /// It is set if a gradebook is to be written.
    column: Option<MarkColumn>,
    pub plan: Option<AdjustmentPlan>,
}

impl MarkFlags {
    fn written(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.gradebook, &self.feedback, &self.gradescope].into_iter().flatten()
    }

    /// Every file and folder that the flags name.
    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.roster.iter().chain(&self.adjust).chain(self.written())
    }

    /// Checks that no two outputs share a file. It must come before anything is printed, in case one
    /// of them is standard output.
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
        let mut graded_path = names.class.map(Path::to_owned);
        if self.gradescope.is_some()
            && let (Some(submission), [student]) = (graded_path.take(), &mut students[..])
        {
            read_lateness(&submission, student)?;
        }
        let roster = self.roster.as_deref().map(Roster::read).transpose()?;
        let mut class = ClassList::new(students, roster)?;
        class.doubt_awaited_marks(self.column.as_deref(), names);
        let (mut column, mut plan) = (None, None);
        if let (Some(path), Some(enrolment)) = (&self.gradebook, &class.enrolment) {
            let title = self.column.as_deref();
            column = Some(find_column(&enrolment.roster, &class.students, title, names)?);
            lms_sheet::check(&enrolment.roster, path)?;
        }
        if let Some(path) = &self.adjust {
            plan = Some(class.read_adjustments(path, names)?);
        } else if class.students.iter().all(|student| student.adjustment.is_none()) {
            advise_of_unused_adjustments();
        }
        if let Some(path) = &self.gradescope {
            gradescope::check(&class.students, path)?;
        }
        if let Some(place) = &self.feedback {
            feedback::check(&class, place)?;
        }
        Ok(Marking { flags: self, class, graded_path, column, plan })
    }
}

fn advise_of_unused_adjustments() {
    let usual_files = ["adjustments.csv", "adjust.csv"];
    if let Some(file) = usual_files.into_iter().find(|file| Path::new(file).is_file()) {
        console::advise(format!("{file} is not applied; to apply it, add --adjust {file}"));
    }
}

impl Marking<'_> {
    /// Shows the class's marks, and writes every file that was asked for, even if one of them fails.
    pub fn finish(&self, mut report: Report, outputs: &ReportFlags) -> Result<Exit> {
        let Self { flags, class, graded_path, column, plan } = self;
        if report.shard().is_none() {
            for note in class.complete(&mut report, plan.as_ref())? {
                console::note(note);
            }
        } else if class.enrolment.is_some() || plan.is_some() {
            console::advise(
                "a shard holds the judged marks, so give --roster and --adjust to `judge report` too",
            );
        }
        console::say(report::class::results(&report));
        let unproven = report.unproven_tools();
        for Finding { problem, message, .. } in &unproven {
            console::note(format!("the marks for {problem} may be wrong: {message}"));
        }
        if let (Some(path), None) = (graded_path, report.shard())
            && let Err(error) = regrade::note_changes(&report, path)
        {
            console::advise(format!("cannot compare the marks with the last grading's: {error:#}"));
        }
        let mut outcomes = vec![outputs.save(&mut report)];
        if flags.feedback.is_some() || flags.gradescope.is_some() {
            feedback::say_what_is_shown(&report);
        }
        if let Some(place) = &flags.feedback {
            outcomes.push(feedback::save(&report, class, place));
        }
        if let (Some(path), Some(enrolment), Some(column)) =
            (&flags.gradebook, &class.enrolment, column)
        {
            if unproven.is_empty() {
                outcomes.push(lms_sheet::save(&report, enrolment, column, path));
            } else {
                console::note(format!("{} was not written", path.display()));
            }
        }
        if let Some(path) = &flags.gradescope {
            outcomes.push(gradescope::save(&report, path));
        }
        outcomes.into_iter().collect::<Result<()>>()?;
        Ok(report.exit_whatever_the_marks())
    }
}
