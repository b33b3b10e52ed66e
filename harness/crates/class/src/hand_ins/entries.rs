//! Tells what the entries of a folder are: the teacher's files, a class, or one student's work.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use judge_base::{Size, archive, clean, own_files, skip, walk};
use judge_languages::{imported_names, is_any_header, is_draft, languages_of};

use super::convert;
use crate::course::Course;
use crate::{lms, names};

/// The extensions of files that a teacher keeps beside the students.
const TEACHERS_FILES: [&str; 9] =
    ["csv", "tsv", "xls", "xlsx", "json", "xml", "html", "toml", "log"];
/// Where Maven, Cargo and the IDEs keep a project's sources.
const SOURCE_FOLDER: &str = "src";
/// A file that is called so, with any number, is named after no student.
const WORK_WORDS: &str = "app assignment code demo ex exercise homework hw lab part prob problem prog \
    program project q question scrap scratch script sol solution task temp test untitled work";
/// A teacher calls a folder of students so.
const CLASS_WORDS: [&str; 7] =
    ["class", "handins", "late", "resubmissions", "section", "students", "submissions"];
/// A teacher calls their own code so.
const TEACHERS_WORDS: [&str; 7] =
    ["key", "reference", "skeleton", "solution", "solutions", "starter", "template"];
/// More archives than this are students and not sections, and are not unpacked twice.
const MANY_SECTIONS: usize = 12;
/// No one project has this many parts side by side, and a large class is not read twice.
const MANY_ENTRIES: usize = 50;

/// Whose work the entries of a folder are.
#[derive(Clone, Copy, PartialEq)]
pub enum Holding {
    Class,
    OneStudent,
    /// Nothing in the files tells which.
    Either,
}

pub fn is_teachers_file(path: &Path, course: &Course) -> bool {
    let name = names::of(path);
    let has_extension = |extensions: &[&str]| {
        path.extension()
            .is_some_and(|own| extensions.iter().any(|end| own.eq_ignore_ascii_case(end)))
    };
    let is_paperwork = has_extension(&TEACHERS_FILES)
        || (has_extension(&["pdf", "md"]) && course.names_a_problem(&name))
        || names::is_called(&name, "readme");
    (is_paperwork && path.is_file() && !convert::is_notebook(&name) && !lms::may_be_upload(&name))
        || lms::is_teachers_file(&name)
        || (skip::is_installed(path)
            && !walk::entries(path).iter().any(|own| is_source(own, course)))
        || course.own.iter().any(|own| own.starts_with(path))
}

fn is_source(path: &Path, course: &Course) -> bool {
    course.is_source(path) || convert::source_name(&names::of(path), course).is_some()
}

/// An entry of a folder, with what its code says.
#[derive(Default)]
struct Entry {
    name: String,
    is_loose_file: bool,
    has_code: bool,
    /// The names of its sources and headers, without their extensions.
    modules: HashSet<String>,
    imports: HashSet<String>,
}

impl Entry {
    fn read(path: &Path, course: &Course) -> Self {
        let (name, is_archive) = (names::of(path), archive::is_archive(path));
        let is_loose_file = !path.is_dir() && !is_archive;
        let mut entry = Self { name, is_loose_file, has_code: is_archive, ..Self::default() };
        let mut files = vec![path.to_owned()];
        if path.is_dir() && !path.is_symlink() {
            match own_files::list(path, |_| false) {
                Ok(Some(own)) => files = own.files,
                _ => entry.has_code = true,
            }
            files.retain(|file| !file.strip_prefix(path).is_ok_and(skip::is_in_hidden_folder));
        }
        for file in files.iter().filter(|file| file.is_file()) {
            let is_code = is_source(file, course);
            if is_code || is_any_header(course.languages, file) {
                entry.modules.insert(names::stem(&names::of(file)).into());
            }
            let is_scrap = is_loose_file && file.metadata().is_ok_and(|data| data.len() == 0);
            entry.has_code |= !is_scrap && (is_code || archive::is_archive(file));
            if let Some(id) = languages_of(course.languages, file).first() {
                let language = &course.languages[*id];
                let text = clean::read_text(file, Size::mib(1)).unwrap_or_default();
                let code = language.syntax().without_comments(&text);
                entry.imports.extend(imported_names(&code, language));
            }
        }
        entry
    }

    /// Whether another entry imports something that only this one has.
    fn is_imported(&self, all: &[Self]) -> bool {
        let others = || all.iter().filter(|other| other.name != self.name);
        self.modules.iter().any(|module| {
            others().any(|other| other.imports.contains(module))
                && !others().any(|other| other.modules.contains(module))
        })
    }

    /// Whether it is named as a student names their work, and not as a class names a student.
    fn is_named_as_work(&self, course: &Course) -> bool {
        let name = convert::source_name(&self.name, course).unwrap_or(self.name.clone());
        if self.is_loose_file {
            course.is_source(name.as_ref())
                && (course.names_a_problem(&name) || names::is_called(&name, "main"))
        } else {
            course.names_a_problem(&name) || name == SOURCE_FOLDER
        }
    }
}

/// Whether a student made this folder for one of their problems, or for their sources.
pub fn is_folder_of_work(folder: &Path, course: &Course) -> bool {
    let name = names::of(folder);
    name == SOURCE_FOLDER || (course.names_a_problem(&name) && course.graded.len() > 1)
}

/// Whether the entries are single files that may each have the name of a student.
pub fn is_flat_class(paths: &[PathBuf], course: &Course) -> bool {
    paths.iter().all(|path| {
        let name = names::of(path).to_lowercase();
        let mut words = names::stem(&name).split(|c: char| !c.is_alphabetic());
        let is_work = |word: &str| word.is_empty() || WORK_WORDS.split(' ').any(|own| own == word);
        let is_numbered = names::stem(&name).chars().all(|c| c.is_ascii_digit());
        path.is_file() && !course.names_a_problem(&name) && (is_numbered || !words.all(is_work))
    })
}

fn is_of_lms(path: &Path) -> bool {
    let name = names::of(path);
    lms::is_surely_upload(&name) || lms::is_records(&name)
}

/// `paths` are a folder's entries, less the teacher's files.
pub fn holding(paths: &[PathBuf], course: &Course) -> Holding {
    if paths.len() > MANY_ENTRIES || paths.iter().any(|path| is_of_lms(path)) {
        return Holding::Class;
    }
    let all = Vec::from_iter(paths.iter().map(|path| Entry::read(path, course)));
    let is_apart = |entry: &&Entry| {
        !entry.is_named_as_work(course) && !is_draft(&entry.name) && !entry.is_imported(&all)
    };
    let (programs, rest): (Vec<_>, Vec<_>) =
        all.iter().filter(is_apart).partition(|entry| entry.has_code);
    let is_a_students = |entry: &&&Entry| {
        !entry.is_loose_file || names::beside_problem(&entry.name, course.problem_names()).is_some()
    };
    let students = programs.iter().filter(is_a_students).count();
    let has_named_work = all.iter().any(|entry| entry.is_named_as_work(course));
    let has_other_folder = rest.iter().any(|entry| !entry.is_loose_file);
    match programs[..] {
        _ if has_named_work && students < 2 => Holding::OneStudent,
        // The teacher's own solution may lie beside the students.
        _ if has_named_work => Holding::Either,
        _ if students >= 2 => Holding::Class,
        [] if has_other_folder => Holding::Either,
        [only] if has_other_folder && !only.is_loose_file => Holding::Either,
        [] | [_] => Holding::OneStudent,
        _ => Holding::Either,
    }
}

pub fn is_named_as_class(path: &Path) -> bool {
    CLASS_WORDS.iter().any(|word| names::mentions(&names::of(path), word))
}

fn may_be_class(paths: &[PathBuf], course: &Course) -> bool {
    match holding(paths, course) {
        Holding::Class => true,
        Holding::Either => is_flat_class(paths, course),
        Holding::OneStudent => false,
    }
}

/// Whether a folder or an archive has no student's name, as `late` or `sum`, and may hold students.
fn is_named_group(
    path: &Path,
    entries_of: impl FnOnce(&Path) -> Vec<PathBuf>,
    course: &Course,
) -> bool {
    let name = names::of(path);
    if lms::may_be_upload(&name) || !(is_named_as_class(path) || course.names_a_problem(&name)) {
        return false;
    }
    let inside = entries_of(path);
    if let [only] = &inside[..] {
        let entry = Entry::read(only, course);
        return CLASS_WORDS.iter().any(|word| names::is_called(&name, word))
            && entry.has_code
            && !entry.is_named_as_work(course)
            && (!entry.is_loose_file || is_flat_class(&inside, course));
    }
    may_be_class(&inside, course)
}

/// A folder or an archive among a class's entries that looks like a class itself, as a section does.
/// A student's project may look so too, so it counts only if its name says so, if all the entries
/// with code look so, or if it far outnumbers them.
pub fn class_among<'a>(
    paths: &'a [PathBuf],
    mut entries_of: impl FnMut(&Path) -> Vec<PathBuf>,
    course: &Course,
) -> Option<&'a Path> {
    if let Some(group) = paths.iter().find(|path| is_named_group(path, &mut entries_of, course)) {
        return Some(group);
    } else if paths.len() > MANY_ENTRIES || paths.iter().any(|path| is_of_lms(path)) {
        return None;
    }
    let may_be_students = |path: &&PathBuf| {
        let name = names::spelling(names::stem(&names::of(path)));
        !TEACHERS_WORDS.contains(&name.trim_end_matches("code"))
            && Entry::read(path, course).has_code
    };
    let others = Vec::from_iter(paths.iter().filter(may_be_students));
    let (mut parts, mut seen, mut shared) = (Vec::new(), HashSet::new(), HashSet::new());
    for &path in &others {
        let is_read = path.is_dir() || others.len() <= MANY_SECTIONS;
        let inside = if is_read { entries_of(path) } else { Vec::new() };
        for name in inside.iter().map(|own| names::of(own)) {
            shared.extend(seen.replace(name));
        }
        parts.push((path.as_path(), inside));
    }
    // Students call the parts of their work alike, and two sections have different students.
    let has_own_names = |inside: &[PathBuf]| {
        2 * inside.iter().filter(|path| !shared.contains(&names::of(path))).count() > inside.len()
    };
    let is_class =
        |inside: &[PathBuf]| has_own_names(inside) && holding(inside, course) == Holding::Class;
    // Two files are more often a program and a scrap than a section.
    let is_section = |inside: &[PathBuf]| {
        is_class(inside)
            || (inside.len() > 2 && has_own_names(inside) && may_be_class(inside, course))
    };
    let is_large = |inside: &[PathBuf]| inside.len() > 2 * parts.len();
    if parts.iter().all(|(_, inside)| is_section(inside)) {
        return parts.first().map(|(path, _)| *path);
    }
    parts.iter().find(|(_, inside)| is_large(inside) && is_class(inside)).map(|(path, _)| *path)
}

/// Where one student is expected, only the signs of a class count against that.
pub fn could_be_one_student(entries: &[PathBuf], course: &Course) -> bool {
    !entries.iter().any(|path| lms::may_be_upload(&names::of(path)))
        && (entries.iter().any(|path| is_source(path, course))
            || holding(entries, course) != Holding::Class)
}
