//! Reads a class of students from a folder or from a download of a learning management system (LMS).
//!
//! `gather` sorts the files into a hand-in for each student, by what `names` reads in their names.
//! `choose` then picks each student's program for each problem, and `companions` adds the files
//! that must be compiled with it.

mod choose;
mod companions;
mod gather;
mod names;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::archive::{self, UnpackBudget};
use super::walk;
use crate::model::{Languages, Program, languages_of};
use crate::process::TempDir;

/// What the reader must know of the teacher's problems and settings.
pub struct Course<'a> {
    /// The names of the problems to grade.
    pub graded: Vec<String>,
    /// The names of all problems that students may have handed in work for, graded or not.
    pub known: Vec<String>,
    pub languages: &'a Languages,
    /// The language that `--language` chose, for the files that it can take.
    pub language: Option<&'a str>,
    /// The real paths of the teacher's own folders, such as the cases, which are no student's work.
    pub own: Vec<PathBuf>,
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
    pub name: String,
    /// The program for each graded problem, or the reason why there is none.
    pub work: Vec<Result<ChosenProgram, String>>,
}

pub struct ChosenProgram {
    pub program: Program,
    /// Why this file was taken, where others could have been.
    pub note: String,
}

/// Whether a folder holds one student's work, and not a class.
fn holds_one_student(folder: &Path, course: &Course) -> bool {
    let is_work = |path: &PathBuf| {
        let name = names::of(path);
        let is_problem = course.known.iter().any(|problem| names::is_called(&name, problem));
        match path.is_dir() {
            true => is_problem && course.graded.len() > 1,
            false => {
                !languages_of(course.languages, path).is_empty()
                    && (is_problem || names::is_called(&name, "main"))
            }
        }
    };
    let entries = walk::entries(folder);
    entries.is_empty() || entries.iter().any(is_work)
}

fn unpack(zip: &Path, shown: &Path, into: &Path, budget: &mut UnpackBudget) -> Result<Vec<String>> {
    let left_out = archive::extract(zip, into, budget)?;
    Ok(left_out
        .iter()
        .map(|reason| format!("skipped a part of {}: {reason}", shown.display()))
        .collect())
}

/// Nothing in one student's work is an error: it becomes that student's reason.
pub fn read(path: &Path, course: &Course) -> Result<Class> {
    let unreadable = || format!("cannot read the class {}", path.display());
    let real = path.canonicalize().with_context(unreadable)?;
    let (scratch, mut budget, mut notes) = (TempDir::new()?, UnpackBudget::default(), Vec::new());
    let (mut top, mut shown) = (real.clone(), path.to_owned());
    if archive::is_archive(path) {
        top = scratch.path().join("class");
        notes = unpack(path, path, &top, &mut budget)?;
    }
    ensure!(top.is_dir(), "{} is not a folder or a zip of students' work", path.display());
    std::fs::read_dir(&top).with_context(unreadable)?;

    // Folders and zips may wrap the class, but a lone student's is no wrapper.
    for depth in 0..walk::MAX_DEPTH {
        let mut entries = walk::entries(&top);
        entries.retain(|entry| !gather::is_teachers_file(entry, course));
        let [only] = &entries[..] else { break };
        let (mut inner, name) = (only.clone(), names::of(only));
        let mut left_out = Ok(Vec::new());
        if only.is_symlink() || names::of_moodle(&name).is_some() {
            break;
        } else if archive::is_archive(only) {
            inner = scratch.path().join(format!("class-{depth}"));
            left_out = unpack(only, &shown.join(&name), &inner, &mut budget);
        }
        let Some(left_out) = left_out.ok().filter(|_| !holds_one_student(&inner, course)) else {
            break;
        };
        notes.extend(left_out);
        (top, shown) = (inner, shown.join(name));
    }

    let hand_ins = gather::hand_ins(&top, &shown, scratch.path(), course, &mut notes);
    ensure!(
        !hand_ins.is_empty(),
        "found no students in {}: it should hold a folder or a file for each",
        path.display()
    );
    if let [only] = &hand_ins[..] {
        notes.push(format!(
            "found one student, {}; if that is the class, name its folder itself",
            only.student
        ));
    }
    let student = |hand_in: gather::HandIn| Student {
        work: course.graded.iter().map(|problem| choose::work(&hand_in, problem, course)).collect(),
        name: hand_in.student,
    };
    let students = hand_ins.into_iter().map(student).collect();
    Ok(Class { students, notes, folders: vec![real, scratch.path().to_owned()], _scratch: scratch })
}
