//! Reads a class of students from a folder or from a download of a learning management system (LMS).
//!
//! 1. `folder` finds the class inside its wrappers, and `owners` sorts its entries by student, from
//!    what `lms` and `names` read in their names.
//! 2. `gather` lays out each student's files, unpacking archives and calling on `convert`.
//! 3. `choose` picks the student's program for each problem, among the files that `matching` ties to
//!    it, and `companions` adds the files that must be compiled with it.
//!
//! The teacher's own sheets are read by `roster` and [`adjustments`], both through [`spreadsheet`].

pub mod adjustments;
mod choose;
mod companions;
mod convert;
mod folder;
mod gather;
mod lms;
mod mark_column;
mod matching;
mod names;
mod outputs;
mod owners;
mod roster;
pub mod spreadsheet;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use judge_base::{Fault, TempDir, text};
use judge_languages::{Languages, is_in_any_language};
use judge_model::{Problem, Program, StudentInfo, Task};

use self::gather::HandIn;
pub use self::mark_column::MarkColumn;
pub use self::names::fold;
pub use self::roster::Roster;

/// What the reader must know of the teacher's problems and settings.
pub struct Course<'a> {
    /// The names of the problems to grade.
    pub graded: Vec<String>,
    /// The names of all problems that students may have handed in work for, graded or not.
    pub known: Vec<String>,
    /// Other names that the teacher gave the problems, each with the problem's own.
    pub aliases: Vec<(String, String)>,
    /// The names of the graded problems for which students hand in outputs.
    pub output_only: Vec<String>,
    pub languages: &'a Languages,
    /// The language that `--language` chose, for the files that it can take.
    pub language: Option<&'a str>,
    /// The real paths of the teacher's own files and folders, which are no student's work.
    pub own: Vec<PathBuf>,
    /// Whether the class may be just one student's files, as an autograder is given them.
    pub may_be_one_student: bool,
}

pub struct Class {
    /// The students in natural order. No two have the same name.
    pub students: Vec<Student>,
    pub notes: Vec<String>,
    /// The real paths that hold their work.
    pub folders: Vec<PathBuf>,
    _scratch: TempDir,
}

pub struct Student {
    pub info: StudentInfo,
    /// The program for each graded problem.
    pub work: Vec<Result<ChosenProgram, NoProgram>>,
    hand_in: HandIn,
}

pub struct ChosenProgram {
    pub program: Program,
    /// Why this file was taken, where that is not plain.
    pub note: String,
}

/// Why a student has no program for a problem.
pub enum NoProgram {
    /// They handed in none, as the text explains. It scores 0.
    Missing(String),
    /// There may be one in what the judge could not read. It gives JE.
    Unreadable(Fault),
}

impl<'a> Course<'a> {
    /// `known` names all the problems of the `project`, which is the folder of the teacher's `judge.toml`.
    pub fn new(
        problems: &[Problem],
        known: Vec<String>,
        project: Option<&Path>,
        languages: &'a Languages,
        language: Option<&'a str>,
    ) -> Self {
        let metadata = || problems.iter().map(|problem| &problem.meta);
        let graded: Vec<_> = metadata().map(|meta| meta.name.clone()).collect();
        let others = known.into_iter().filter(|name| !graded.contains(name));
        let aliases = metadata()
            .flat_map(|meta| meta.aliases.iter().map(|alias| (alias.clone(), meta.name.clone())));
        let roots = metadata().map(|meta| meta.archive.as_ref().unwrap_or(&meta.root).clone());
        let solvers = project.map(|project| project.join("solvers"));
        Self {
            known: graded.iter().cloned().chain(others).collect(),
            aliases: aliases.collect(),
            output_only: problems
                .iter()
                .filter(|problem| matches!(problem.rules.task, Task::OutputOnly))
                .map(|problem| problem.meta.name.clone())
                .collect(),
            languages,
            language,
            own: roots.chain(solvers).collect(),
            may_be_one_student: false,
            graded,
        }
    }

    /// Adds a problem that is only a name by which students call their files.
    pub fn add_name(&mut self, name: String) {
        self.known.push(name.clone());
        self.graded.push(name);
    }

    /// Every name that a problem goes by.
    fn problem_names(&self) -> impl Iterator<Item = &String> + Clone {
        self.known.iter().chain(self.aliases.iter().map(|(alias, _)| alias))
    }

    fn names_a_problem(&self, file: &str) -> bool {
        self.problem_names().any(|problem| names::is_called(file, problem))
    }

    fn is_source(&self, path: &Path) -> bool {
        is_in_any_language(self.languages, path)
    }
}

impl Class {
    /// The program that a report calls `label`, as a submission to the course's one problem.
    pub fn program_labelled(&self, label: &str, course: &Course) -> Result<Program> {
        let mut chosen = self.students.iter().flat_map(|student| student.work.iter().flatten());
        if let Some(work) = chosen.find(|work| work.program.label == label) {
            return Ok(work.program.clone());
        }
        let has_it =
            |student: &&Student| student.hand_in.files.iter().any(|file| file.label == label);
        let student = self
            .students
            .iter()
            .find(has_it)
            .with_context(|| format!("no student handed in {label}"))?;
        Ok(choose::named(&student.hand_in, label, &course.graded[0], course)?.program)
    }
}

impl ChosenProgram {
    /// Whether the program's label is its path. That of a file from an archive or a notebook is not.
    pub fn is_at_its_label(&self) -> bool {
        self.program.path() == Path::new(&self.program.label).canonicalize().ok().as_deref()
    }
}

impl Student {
    /// Takes the file that the teacher named for the graded problem at index `problem`.
    pub fn assign(&mut self, problem: usize, file: &str, course: &Course) -> Result<()> {
        self.work[problem] =
            Ok(choose::named(&self.hand_in, file, &course.graded[problem], course)?);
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

    let owners = owners::of(&top, course, &mut notes)?;
    ensure!(
        !owners.is_empty(),
        "found no students in {}: it should hold a folder or a file for each",
        path.display()
    );
    if let [only] = &owners[..]
        && only.info.lms.is_none()
        && !course.may_be_one_student
    {
        let name = &only.info.name;
        notes.push(format!(
            "found one student, {name}; if that is the class, name its folder itself"
        ));
    }
    let student = |(number, owner): (usize, owners::StudentUploads)| {
        let hand_in = gather::read(&owner.uploads, scratch.path().join(number.to_string()), course);
        let work = course.graded.iter().enumerate().map(|(at, problem)| {
            let collect = || {
                outputs::collect(
                    &hand_in,
                    problem,
                    course,
                    &scratch.path().join(format!("outputs-{number}-{at}")),
                )
            };
            course
                .output_only
                .contains(problem)
                .then(collect)
                .flatten()
                .unwrap_or_else(|| choose::best(&hand_in, problem, course))
        });
        Student { info: owner.info, work: work.collect(), hand_in }
    };
    let mut students: Vec<_> = owners.into_iter().enumerate().map(student).collect();
    students.sort_by(|a, b| text::natural(&a.info.name, &b.info.name));
    Ok(Class { students, notes, folders: vec![real, scratch.path().to_owned()], _scratch: scratch })
}
