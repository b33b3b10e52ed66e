//! Tells what the entries of a folder are: the teacher's files, a class, or one student's work.

use std::path::{Path, PathBuf};

use judge_base::{archive, walk};
use judge_languages::is_draft;

use super::convert;
use crate::course::Course;
use crate::{lms, names};

/// The extensions of files that a teacher keeps beside the students.
const TEACHERS_FILES: [&str; 9] =
    ["csv", "tsv", "xls", "xlsx", "json", "xml", "html", "toml", "log"];
/// Folders that are a part of one project, and no student's name.
const PROJECT_FOLDERS: [&str; 8] = ["src", "lib", "include", "doc", "docs", "bin", "build", "data"];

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
        || course.own.iter().any(|own| own.starts_with(path))
}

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

/// Like [`holds_one_student`], where one student is expected, so that weaker signs are enough.
pub fn could_be_one_student(folder: &Path, entries: &[PathBuf], course: &Course) -> bool {
    let is_source = |path: &PathBuf| {
        course.is_source(path) || convert::source_name(&names::of(path), course).is_some()
    };
    let could_be_student = |path: &PathBuf| {
        let name = names::of(path);
        (path.is_dir() || archive::is_archive(path))
            && !is_draft(&name)
            && !PROJECT_FOLDERS.contains(&&*name)
    };
    !entries.iter().any(|path| lms::may_be_upload(&names::of(path)))
        && (holds_one_student(folder, course)
            || entries.iter().any(is_source)
            || !entries.iter().any(could_be_student))
}
