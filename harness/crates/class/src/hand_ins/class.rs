//! Reads a whole class, and holds each student's work while it is graded.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use judge_base::{Fault, TempDir, text};
use judge_model::{Program, StudentInfo};

use super::gather::{self, HandIn};
use super::work::{NoProgram, Work};
use super::{choose, folder, output_only, owners};
use crate::course::Course;

pub struct Class {
    /// The folder or archive, as the user named it.
    pub(crate) path: PathBuf,
    /// The students in natural order. No two have the same name.
    pub students: Vec<Student>,
    pub notes: Vec<String>,
    /// The real paths that hold their work.
    pub folders: Vec<PathBuf>,
    /// Whether the whole folder was taken as one student's files.
    pub(crate) is_one_student: bool,
    _scratch: TempDir,
}

pub struct Student {
    pub info: StudentInfo,
    /// What they have for each graded problem.
    pub work: Vec<Result<Work, NoProgram>>,
    hand_in: HandIn,
}

impl Class {
    /// The program that a report calls `label`, as a submission to the course's one problem.
    pub fn program_labelled(&self, label: &str, course: &Course) -> Result<Program> {
        let work = self.students.iter().flat_map(|student| student.work.iter().flatten());
        let mut candidates = work.flat_map(|work| &work.candidates);
        if let Some(candidate) = candidates.find(|candidate| candidate.program.label == label) {
            return Ok(candidate.program.clone());
        }
        let has_it =
            |student: &&Student| student.hand_in.files.iter().any(|file| file.label == label);
        let student = self
            .students
            .iter()
            .find(has_it)
            .with_context(|| format!("no student handed in {label}"))?;
        Ok(choose::named(&student.hand_in, label, 0, course)?.candidates.remove(0).program)
    }
}

impl Student {
    /// Takes the file that the teacher named for the graded problem at index `problem`.
    pub fn assign(&mut self, problem: usize, file: &str, course: &Course) -> Result<()> {
        self.work[problem] = Ok(choose::named(&self.hand_in, file, problem, course)?);
        Ok(())
    }
}

/// Nothing in one student's work is an error: it becomes that student's [`NoProgram`].
pub fn read(path: &Path, course: &Course) -> Result<Class> {
    let unreadable = || format!("cannot read the class {}", path.display());
    let real = path.canonicalize().with_context(unreadable)?;
    let (scratch, mut notes) = (TempDir::new().map_err(Fault::from)?, Vec::new());
    let top = folder::find(path, &real, scratch.path(), course, &mut notes)?;
    std::fs::read_dir(&top.real).with_context(unreadable)?;

    let owners = owners::sort_by_student(&top, course, &mut notes)?;
    ensure!(
        !owners.is_empty(),
        "found no students in {}: it should hold a folder or a file for each",
        path.display()
    );
    let is_one_student = owners[0].uploads.iter().any(|upload| upload.path == top.real);
    if let [only] = &owners[..]
        && only.info.lms.is_none()
        && !course.may_be_one_student
        && !is_one_student
    {
        let name = &only.info.name;
        notes.push(format!(
            "found one student, {name}; if that is the class, name its folder itself"
        ));
    }
    let mut students = Vec::new();
    for (number, owner) in owners.into_iter().enumerate() {
        let hand_in = gather::read(&owner.uploads, scratch.path().join(number.to_string()), course);
        let mut work = Vec::new();
        for (at, problem) in course.graded.iter().enumerate() {
            let mut outputs = None;
            if course.output_only.contains(problem) {
                let folder = scratch.path().join(format!("outputs-{number}-{at}"));
                outputs = output_only::collect(&hand_in, problem, course, &folder);
            }
            work.push(outputs.unwrap_or_else(|| choose::candidates(&hand_in, at, course)));
        }
        students.push(Student { info: owner.info, work, hand_in });
    }
    students.sort_by(|a, b| text::natural(&a.info.name, &b.info.name));
    Ok(Class {
        path: path.into(),
        students,
        notes,
        folders: vec![real, scratch.path().to_owned()],
        is_one_student,
        _scratch: scratch,
    })
}
