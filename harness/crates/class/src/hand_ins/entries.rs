//! Tells what the entries of a folder are: the teacher's files, a class, or one student's work.

use std::path::{Path, PathBuf};

use judge_base::{archive, skip, walk};
use judge_languages::{is_any_header, is_draft};

use super::convert;
use crate::course::Course;
use crate::{lms, names};

/// The extensions of files that a teacher keeps beside the students.
const TEACHERS_FILES: [&str; 9] =
    ["csv", "tsv", "xls", "xlsx", "json", "xml", "html", "toml", "log"];
/// Folders that hold the sources of one project.
const SOURCE_FOLDERS: [&str; 3] = ["src", "include", "inc"];
/// Names that the parts of a project have, and that no student has.
const PART_NAMES: &str = "app bin build data doc docs helper helpers index lib makefile program \
    requirements solution tests util utils";

pub fn is_teachers_file(path: &Path, course: &Course) -> bool {
    let name = names::of(path);
    let has_extension = |extensions: &[&str]| {
        path.extension()
            .is_some_and(|own| extensions.iter().any(|end| own.eq_ignore_ascii_case(end)))
    };
    let is_paperwork = has_extension(&TEACHERS_FILES)
        || (has_extension(&["pdf", "md"]) && course.names_a_problem(&name))
        || names::is_called(&name, "readme");
    (is_paperwork && path.is_file() && !lms::may_be_upload(&name))
        || lms::is_teachers_file(&name)
        || (skip::is_installed(path)
            && !walk::entries(path).iter().any(|own| is_source(own, course)))
        || course.own.iter().any(|own| own.starts_with(path))
}

/// Whether an entry is named as a part of one project, such as `utils.py` or `data/`.
fn is_project_part(path: &Path, course: &Course) -> bool {
    let name = names::of(path);
    PART_NAMES.split_whitespace().chain(SOURCE_FOLDERS).any(|part| names::is_called(&name, part))
        || is_draft(&name)
        || is_any_header(course.languages, path)
        || skip::is_installed(path)
}

fn is_source(path: &Path, course: &Course) -> bool {
    course.is_source(path) || convert::source_name(&names::of(path), course).is_some()
}

/// Whether a folder holds one student's work, and not a class.
pub fn holds_one_student(folder: &Path, course: &Course) -> bool {
    let is_work = |path: &PathBuf| {
        let name = names::of(path);
        if path.is_dir() {
            return (course.names_a_problem(&name) && course.graded.len() > 1)
                || SOURCE_FOLDERS.contains(&&*name);
        }
        let name = convert::source_name(&name, course).unwrap_or(name);
        course.is_source(name.as_ref())
            && (course.names_a_problem(&name) || names::is_called(&name, "main"))
    };
    let entries = walk::entries(folder);
    if entries.iter().any(|path| lms::is_surely_upload(&names::of(path))) {
        return false;
    }
    let (parts, others): (Vec<_>, Vec<_>) =
        entries.iter().partition(|path| is_project_part(path, course));
    let students = others
        .iter()
        .filter(|path| path.is_dir() || archive::is_archive(path) || is_source(path, course));
    entries.is_empty() || entries.iter().any(is_work) || (!parts.is_empty() && students.count() < 2)
}

/// Like [`holds_one_student`], where one student is expected, so that weaker signs are enough.
pub fn could_be_one_student(folder: &Path, entries: &[PathBuf], course: &Course) -> bool {
    let could_be_student = |path: &PathBuf| {
        (path.is_dir() || archive::is_archive(path)) && !is_project_part(path, course)
    };
    !entries.iter().any(|path| lms::may_be_upload(&names::of(path)))
        && (holds_one_student(folder, course)
            || entries.iter().any(|path| is_source(path, course))
            || !entries.iter().any(could_be_student))
}
