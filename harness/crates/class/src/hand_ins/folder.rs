//! Finds the folder whose entries are the students, inside whatever wraps a download.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use judge_base::archive::{self, UnpackBudget, Unpacked};
use judge_base::walk;

use super::entries::{
    Holding, class_among, holding, is_flat_class, is_folder_of_work, is_named_as_class,
    is_teachers_file,
};
use crate::course::Course;
use crate::{lms, names};

/// The folder whose entries are the students.
#[derive(Clone)]
pub struct ClassFolder {
    pub real: PathBuf,
    /// What the teacher would call it, which may be a path into a zip.
    pub shown: PathBuf,
}

/// A folder's entries, less the teacher's files. An LMS's records stay, as they show a class.
fn entries_of(folder: &Path, course: &Course) -> Vec<PathBuf> {
    let mut entries = walk::entries(folder);
    entries.retain(|entry| lms::is_records(&names::of(entry)) || !is_teachers_file(entry, course));
    entries
}

/// The entries of a folder or an archive, inside any lone `submissions`. `unpacked` keeps them on disk.
fn entries_within(path: &Path, course: &Course, unpacked: &mut Vec<Unpacked>) -> Vec<PathBuf> {
    let mut entries = vec![path.to_owned()];
    for depth in 0..walk::MAX_DEPTH {
        let [only] = &entries[..] else { break };
        if depth > 0 && !is_named_as_class(only) {
            break;
        } else if only.is_symlink() {
            return Vec::new();
        } else if only.is_dir() {
            entries = entries_of(only, course);
        } else if archive::is_archive(only)
            // An archive that fails is taken for a student's, and its failure is reported as theirs.
            && let Ok(contents) = archive::unpack_within(only, &mut UnpackBudget::for_student())
        {
            entries = entries_of(&contents.root, course);
            unpacked.push(contents);
        } else {
            return Vec::new();
        }
    }
    entries
}

/// Taken for a student, a section of the class would get the mark of its best member.
fn refuse_classes_within(class: &ClassFolder, course: &Course) -> Result<()> {
    let entries = entries_of(&class.real, course);
    let mut unpacked = Vec::new();
    let within = |path: &Path| entries_within(path, course, &mut unpacked);
    if !course.may_be_one_student
        && let Some(folder) = class_among(&entries, within, course)
    {
        bail!(
            "cannot tell whether {} holds students or one student's work; put the students \
             side by side in one folder, or if it is one student's, move it into a folder \
             with their name",
            class.shown.join(names::of(folder)).display()
        );
    }
    Ok(())
}

/// Looks through the folders and archives that only wrap the class. If they turn out to wrap one
/// student's work, the outermost of them is that student's.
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
    if course.is_one_student {
        return Ok(top);
    }
    let (mut inner, mut left_out, mut packed_folder) = (top.clone(), Vec::new(), None);
    for depth in 0..walk::MAX_DEPTH {
        let entries = entries_of(&inner.real, course);
        let [only] = &entries[..] else { break };
        let name = names::of(only);
        let is_packed = archive::is_archive(only);
        if only.is_symlink() || lms::is_surely_upload(&name) || !(is_packed || only.is_dir()) {
            break;
        } else if depth > 0 && is_folder_of_work(only, course) {
            return Ok(top);
        }
        let mut next = ClassFolder { real: only.clone(), shown: inner.shown.join(&name) };
        if is_packed {
            next.real = scratch.join(format!("class-{depth}"));
            // An archive that fails is taken for a student's, and its failure is reported as theirs.
            let Ok(skipped) = unpack(only, &next.shown, &next.real) else { break };
            left_out.extend(skipped);
        }
        inner = next;
        // Packing a folder gives an archive of its name.
        if depth == 0 && archive::stem(&names::of(path)) == Some(&name) && !is_packed {
            packed_folder = Some(inner.real.clone());
            let is_wrapper = matches!(&entries_of(&inner.real, course)[..], [one] if one.is_dir());
            if is_wrapper {
                top = inner.clone();
            }
        }
    }
    if inner.real == top.real {
        refuse_classes_within(&top, course)?;
        return Ok(top);
    }
    let shown = inner.shown.display();
    let entries = entries_of(&inner.real, course);
    match holding(&entries, course) {
        Holding::Class => {}
        Holding::OneStudent => return Ok(top),
        Holding::Either if course.may_be_one_student => return Ok(top),
        // To name an archive is to name the folder that was packed into it.
        Holding::Either if packed_folder.as_ref() == Some(&inner.real) => {}
        Holding::Either if archive::is_archive(path) && is_flat_class(&entries, course) => {
            notes.push(format!("took each entry of {shown} for a student"));
        }
        Holding::Either if inner.real.starts_with(scratch) => bail!(
            "cannot tell whether {shown} holds a class or one student's work; \
             unpack it and name that folder, with --one-student if it is one student's"
        ),
        Holding::Either => bail!(
            "cannot tell whether {shown} holds a class or one student's work; \
             name it in place of {}, with --one-student if it is one student's",
            path.display()
        ),
    }
    refuse_classes_within(&inner, course)?;
    notes.extend(left_out);
    Ok(inner)
}
