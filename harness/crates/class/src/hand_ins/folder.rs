//! Finds the folder whose entries are the students, inside whatever wraps a download.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use judge_base::archive::{self, UnpackBudget};
use judge_base::walk;

use super::entries::{holds_one_student, is_teachers_file};
use crate::course::Course;
use crate::{lms, names};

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
        if entries.iter().any(|entry| lms::is_records(&names::of(entry))) {
            break;
        }
        entries.retain(|entry| !is_teachers_file(entry, course));
        let [only] = &entries[..] else { break };
        let name = names::of(only);
        if only.is_symlink() || lms::is_surely_upload(&name) {
            break;
        }
        let (mut inner, mut left_out) = (only.clone(), Vec::new());
        if archive::is_archive(only) {
            inner = scratch.join(format!("class-{depth}"));
            // An archive that fails is taken for a student's, and its failure is reported as theirs.
            let Ok(skipped) = unpack(only, &top.shown.join(&name), &inner) else { break };
            left_out = skipped;
        }
        if holds_one_student(&inner, course) {
            break;
        }
        notes.extend(left_out);
        top = ClassFolder { real: inner, shown: top.shown.join(name) };
    }
    Ok(top)
}
