//! Sorts the entries of a class by student, and lays each one's files out under their own names.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::Course;
use super::names::{self, LmsName};
use crate::load::archive::{self, UnpackBudget};
use crate::load::walk;
use crate::model::{Size, text};

/// Ends of files that a teacher keeps beside the students.
const TEACHERS_FILES: [&str; 7] = ["csv", "xlsx", "json", "xml", "html", "toml", "log"];
const ZIP_DEPTH: usize = 3;

/// All that one student handed in.
#[derive(Default)]
pub struct HandIn {
    pub student: String,
    pub files: Vec<StudentFile>,
    /// What could not be read.
    pub skipped: Vec<String>,
}

pub struct StudentFile {
    /// Its path among the student's files.
    pub name: String,
    /// Its path as the teacher sees it.
    pub label: String,
    pub path: PathBuf,
    /// The folder that it may include files from.
    pub root: Option<PathBuf>,
    /// The label of an earlier upload that it replaced.
    pub replaces: Option<String>,
}

struct HandInReader {
    hand_in: HandIn,
    /// A folder of this student's alone, made when needed.
    scratch: PathBuf,
    budget: UnpackBudget,
    zips: usize,
}

impl HandInReader {
    fn folder(&mut self, folder: &Path, name: &str, label: &str, depth: usize) -> Result<()> {
        let mut listing = walk::files(folder, folder, |entry| {
            entry.depth() >= walk::MAX_DEPTH
                || ["venv", "env"].iter().any(|name| entry.file_name() == *name)
        })?;
        listing.files.sort_by(|a, b| text::natural(&a.name, &b.name));
        for found in listing.files {
            let (name, label) =
                (format!("{name}{}", found.name), format!("{label}/{}", found.name));
            match found.usable() {
                Ok(_) => self.file(
                    StudentFile {
                        name,
                        label,
                        path: found.path,
                        root: Some(folder.into()),
                        replaces: None,
                    },
                    depth,
                ),
                Err(_) => self.hand_in.skipped.push(format!(
                    "{name} is not a plain file, or links outside the student's folder"
                )),
            }
        }
        Ok(())
    }

    fn file(&mut self, file: StudentFile, depth: usize) {
        if !archive::is_archive(&file.path) || depth == ZIP_DEPTH {
            return self.hand_in.files.push(file);
        }
        self.zips += 1;
        let folder = self.scratch.join(format!("zip-{}", self.zips));
        let unpacked =
            archive::extract(&file.path, &folder, &mut self.budget).and_then(|left_out| {
                self.hand_in
                    .skipped
                    .extend(left_out.iter().map(|reason| format!("{}: {reason}", file.name)));
                self.folder(&folder, &format!("{}/", file.name), &file.label, depth + 1)
            });
        if let Err(error) = unpacked {
            self.hand_in.skipped.push(format!(
                "cannot unpack {}: {}",
                file.name,
                error.root_cause()
            ));
        }
    }

    /// `handed_in` is the name that a download took from the file.
    fn entry(&mut self, path: &Path, label: String, handed_in: Option<&str>) -> Result<()> {
        let own_name = names::of(path);
        if path.is_symlink() || !(path.is_dir() || path.is_file()) {
            self.hand_in
                .skipped
                .push(format!("{own_name} is a link or a device, and not the student's own file"));
        } else if path.is_dir() {
            self.folder(path, "", &label, 0)?;
        } else if let Some(name) = handed_in.and_then(|name| walk::plain_name(name).ok()) {
            let root = self.scratch.join("files");
            fs::create_dir_all(&root)?;
            fs::copy(path, root.join(&name))?;
            let replaces = self
                .hand_in
                .files
                .extract_if(.., |file| file.name == name)
                .last()
                .map(|file| file.label);
            self.file(
                StudentFile { path: root.join(&name), name, label, root: Some(root), replaces },
                0,
            );
        } else {
            self.file(
                StudentFile {
                    name: own_name,
                    label,
                    path: path.into(),
                    root: None,
                    replaces: None,
                },
                0,
            );
        }
        Ok(())
    }
}

pub fn is_teachers_file(path: &Path, course: &Course) -> bool {
    let name = names::of(path);
    let is_download = names::of_moodle(&name).or_else(|| names::of_canvas(&name)).is_some();
    let is_statement = ["pdf", "md"].iter().any(|end| name.ends_with(end))
        && course.known.iter().any(|problem| names::is_called(&name, problem));
    let has_their_end = TEACHERS_FILES
        .iter()
        .any(|end| path.extension().is_some_and(|own| own.eq_ignore_ascii_case(end)));
    (path.is_file()
        && !is_download
        && (has_their_end || is_statement || names::is_called(&name, "readme")))
        || name.contains("_assignfeedback_")
        || course.own.iter().any(|own| own.starts_with(path))
}

/// Canvas adds `-1` to a name that is handed in again, which would break any import of it.
fn first_name(file: String, course: &Course) -> String {
    let (stem, number) = names::upload(names::stem(&file));
    let is_problem = course.known.iter().any(|problem| names::is_called(&file, problem));
    if number == 0 || is_problem {
        file
    } else {
        format!("{stem}{}", &file[names::stem(&file).len()..])
    }
}

/// `shown` is what the teacher calls the real path `top`.
pub fn hand_ins(
    top: &Path,
    shown: &Path,
    scratch: &Path,
    course: &Course,
    notes: &mut Vec<String>,
) -> Vec<HandIn> {
    let (skipped, entries): (Vec<_>, Vec<_>) =
        walk::entries(top).into_iter().partition(|path| is_teachers_file(path, course));
    let skipped: Vec<_> = skipped.iter().map(|path| names::of(path)).collect();
    let of_canvas = |path: &PathBuf| names::of_canvas(&names::of(path)).filter(|_| !path.is_dir());
    // Names like `hw_1_2031_ann.py` only look like Canvas's, and all start alike.
    let starts: Vec<_> =
        entries.iter().filter_map(of_canvas).map(|download| download.student).collect();
    let is_canvas = starts.len() == 1 || starts.iter().collect::<HashSet<_>>().len() > 1;

    let (mut students, mut spellings) = (BTreeMap::<_, Vec<_>>::new(), BTreeMap::new());
    for path in entries {
        let name = names::of(&path);
        let canvas = of_canvas(&path)
            .filter(|_| is_canvas)
            .map(|one| LmsName { file: first_name(one.file, course), ..one });
        let (who, handed_in) =
            match (names::of_moodle(&name).or(canvas), names::beside_problem(&name, &course.known))
            {
                (Some(LmsName { student, id, file }), _) => ((student, id), Some(file)),
                _ if path.is_dir() => ((name.clone(), String::new()), None),
                (None, Some(student)) => {
                    let first =
                        spellings.entry(student.to_lowercase()).or_insert(student.to_owned());
                    ((first.clone(), String::new()), None)
                }
                (None, None) => ((names::stem(&name).to_owned(), String::new()), None),
            };
        students.entry(who).or_default().push((path, name, handed_in));
    }
    if !skipped.is_empty() {
        notes.push(format!("skipped, as no student's work: {}", text::some_of(&skipped, 200)));
    }

    let mut namesakes = BTreeMap::<_, usize>::new();
    students.keys().for_each(|(student, _)| *namesakes.entry(student.clone()).or_default() += 1);
    let mut hand_ins = Vec::new();
    for (number, ((student, id), entries)) in students.into_iter().enumerate() {
        let student = if namesakes[&student] > 1 && !id.is_empty() {
            format!("{student} ({id})")
        } else {
            student
        };
        let mut reader = HandInReader {
            hand_in: HandIn { student, ..HandIn::default() },
            scratch: scratch.join(number.to_string()),
            budget: UnpackBudget::new(Size::mib(256), 20_000),
            zips: 0,
        };
        for (path, name, handed_in) in entries {
            let label = shown.join(&name).to_string_lossy().into_owned();
            if let Err(error) = reader.entry(&path, label, handed_in.as_deref()) {
                let cause =
                    error.root_cause().to_string().replace(&format!("{}/", top.display()), "");
                reader
                    .hand_in
                    .skipped
                    .push(format!("cannot read {name}: {}", text::clip(&cause, 200)));
            }
        }
        hand_ins.push(reader.hand_in);
    }
    hand_ins.sort_by(|a, b| text::natural(&a.student, &b.student));
    hand_ins
}
