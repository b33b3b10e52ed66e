//! Finds the folder whose entries are the students, inside whatever wraps a download.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use judge_base::archive::{self, UnpackBudget};
use judge_base::walk;

use super::{Course, convert, lms, names, owners};

/// Whether a folder holds one student's work, and not a class.
pub fn holds_one_student(folder: &Path, course: &Course) -> bool {
    let is_work = |path: &PathBuf| {
        let name = names::of(path);
        if path.is_dir() {
            return course.names_a_problem(&name) && course.graded.len() > 1;
        }
        let name = convert::source_name(&name, course).unwrap_or(name);
        course.is_source(name.as_ref())
            && (course.names_a_problem(&name) || names::is_called(&name, "main"))
    };
    let entries = walk::entries(folder);
    entries.is_empty() || entries.iter().any(is_work)
}

/// The folder whose entries are the students.
pub struct ClassFolder {
    pub real: PathBuf,
    /// What the teacher would call it, which may be a path into a zip.
    pub shown: PathBuf,
}

/// Looks through the folders and archives that only wrap the class.
pub fn find(
    path: &Path,
    real: &Path,
    scratch: &Path,
    course: &Course,
    notes: &mut Vec<String>,
) -> Result<ClassFolder> {
    let mut budget = UnpackBudget::for_class();
    let mut unpack = |archive: &Path, shown: &Path, into: &Path| {
        let left_out = archive::extract(archive, into, &mut budget)?;
        let note = |reason| format!("skipped a part of {}: {reason}", shown.display());
        anyhow::Ok(left_out.into_iter().map(note).collect::<Vec<_>>())
    };
    let mut top = ClassFolder { real: real.into(), shown: path.into() };
    if archive::is_archive(path) {
        top.real = scratch.join("class");
        notes.extend(unpack(path, path, &top.real)?);
    }
    ensure!(top.real.is_dir(), "{} is not a folder or a zip of students' work", path.display());
    for depth in 0..walk::MAX_DEPTH {
        let mut entries = walk::entries(&top.real);
        if entries.iter().any(|entry| entry.ends_with(lms::GRADESCOPE_RECORDS)) {
            break;
        }
        entries.retain(|entry| !owners::is_teachers_file(entry, course));
        let [only] = &entries[..] else { break };
        let (mut inner, name) = (only.clone(), names::of(only));
        let mut left_out = Ok(Vec::new());
        if only.is_symlink() || lms::of_moodle(&name).or(lms::of_blackboard(&name)).is_some() {
            break;
        } else if archive::is_archive(only) {
            inner = scratch.join(format!("class-{depth}"));
            left_out = unpack(only, &top.shown.join(&name), &inner);
        }
        // A lone student's folder is no wrapper. If an archive failed, `gather` meets that again.
        let Some(left_out) = left_out.ok().filter(|_| !holds_one_student(&inner, course)) else {
            break;
        };
        notes.extend(left_out);
        top = ClassFolder { real: inner, shown: top.shown.join(name) };
    }
    Ok(top)
}
