//! Lays out one student's files under their own names, with archives unpacked and notebooks converted.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use judge_base::archive::{self, UnpackBudget, UnsupportedArchive};
use judge_base::{Fault, text, uninterrupted, walk};

use super::convert;
use super::owners::Upload;
use crate::course::Course;
use crate::names;

const MAX_NESTED_ARCHIVES: usize = 3;

/// All that one student handed in.
#[derive(Default)]
pub struct HandIn {
    pub files: Vec<StudentFile>,
    /// What was left out through the student's own doing, such as a damaged zip, and why.
    pub skipped: Vec<String>,
    /// The machine failed to read some of the work, so no choice among the rest can be trusted.
    pub fault: Option<Fault>,
    /// Why each archive in a format that the judge does not read was not opened.
    pub unopened: Vec<String>,
}

#[derive(Clone)]
pub struct StudentFile {
    /// The file's path among the student's files.
    pub name: String,
    /// The file's path as the teacher sees it.
    pub label: String,
    pub path: PathBuf,
    /// The folder that the file may include others from.
    pub root: Option<PathBuf>,
    /// A number that is larger for a later attempt.
    pub attempt: u64,
    /// Whether `convert` made the file from another.
    pub is_converted: bool,
    /// What the teacher is told if the file is graded, such as that it came from a notebook.
    pub notes: Vec<String>,
}

struct HandInReader<'a> {
    hand_in: HandIn,
    course: &'a Course<'a>,
    /// A folder of this student's alone, which is made when it is needed.
    scratch: PathBuf,
    budget: UnpackBudget,
    scratch_folders: usize,
}

fn make_parent(path: &Path) -> std::io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)
}

/// Copies a file, and makes the folders above the copy.
pub fn copy(from: &Path, to: &Path) -> std::io::Result<()> {
    uninterrupted(|| {
        make_parent(to)?;
        fs::copy(from, to).map(drop)
    })
}

impl HandInReader<'_> {
    fn new_scratch_folder(&mut self) -> PathBuf {
        self.scratch_folders += 1;
        self.scratch.join(self.scratch_folders.to_string())
    }

    /// Notes that `action` failed, as the machine's failure, the judge's or the student's.
    fn record_failure(&mut self, action: String, error: &anyhow::Error) {
        let reason = format!("{action}: {}", text::clip(&error.root_cause().to_string(), 200));
        if archive::is_machine_failure(error) {
            self.hand_in.fault.get_or_insert(Fault::Machine(reason));
        } else if error.is::<UnsupportedArchive>() {
            self.hand_in.unopened.push(reason);
        } else {
            self.hand_in.skipped.push(reason);
        }
    }

    /// `folder.name` is empty, or ends with a slash. `nesting` counts the archives that it lies in.
    fn add_folder(&mut self, folder: &StudentFile, nesting: usize) -> Result<()> {
        let mut listing =
            walk::files(&folder.path, &folder.path, |entry| entry.depth() >= walk::MAX_DEPTH)?;
        listing.files.sort_by(|a, b| text::natural(&a.name, &b.name));
        // A converted file must lie beside the files that it imports, and the class is never written to.
        let needs_converting = listing
            .files
            .iter()
            .any(|file| convert::source_name(&file.name, self.course).is_some());
        let needs_copy = needs_converting && !folder.path.starts_with(&self.scratch);
        let root = if needs_copy { self.new_scratch_folder() } else { folder.path.clone() };
        let mut files = Vec::new();
        for listed in listing.files {
            let name = format!("{}{}", folder.name, listed.name);
            if listed.usable().is_err() {
                let why = "is not a plain file, or links outside the student's folder";
                self.hand_in.skipped.push(format!("{name} {why}"));
                continue;
            }
            let path = root.join(listed.path.strip_prefix(&folder.path)?);
            if needs_copy {
                if let Err(error) = self.budget.spend(listed.path.metadata()?.len(), 1) {
                    self.record_failure(format!("cannot read {name}"), &error);
                    continue;
                }
                copy(&listed.path, &path)?;
            }
            let label = format!("{}/{}", folder.label, listed.name);
            files.push(StudentFile {
                name,
                label,
                path,
                root: Some(root.clone()),
                ..folder.clone()
            });
        }
        for file in files {
            self.add_file(file, nesting);
        }
        Ok(())
    }

    fn add_archive(&mut self, file: &StudentFile, nesting: usize) -> Result<()> {
        anyhow::ensure!(nesting < MAX_NESTED_ARCHIVES, "it lies inside {nesting} other archives");
        let path = self.new_scratch_folder();
        let left_out = archive::extract(&file.path, &path, &mut self.budget)?;
        self.hand_in
            .skipped
            .extend(left_out.iter().map(|reason| format!("{}: {reason}", file.name)));
        let mut folder = StudentFile { name: format!("{}/", file.name), path, ..file.clone() };
        // A zip is the usual way to hand in several files, and needs no remark.
        if !file.name.to_lowercase().ends_with(".zip") {
            folder.notes.push(format!("unpacked {}", file.name));
        }
        self.add_folder(&folder, nesting + 1)
    }

    /// Adds the source file that a notebook or a `name.py.txt` holds, unless a file has that name already.
    fn add_converted(&mut self, file: &StudentFile) -> Result<()> {
        let (source_name, source) = convert::read(&file.path, self.course)?;
        let path = match file.root {
            Some(_) => file.path.with_file_name(&source_name),
            None => self.new_scratch_folder().join(&source_name),
        };
        if path.symlink_metadata().is_ok() {
            return Ok(());
        }
        uninterrupted(|| {
            make_parent(&path)?;
            fs::write(&path, source)
        })?;
        let name = Path::new(&file.name).with_file_name(&source_name).to_string_lossy().into();
        let notes = [file.notes.clone(), vec![convert::note(&file.name, &source_name)]].concat();
        self.hand_in.files.push(StudentFile {
            name,
            path,
            is_converted: true,
            notes,
            ..file.clone()
        });
        Ok(())
    }

    fn add_file(&mut self, file: StudentFile, nesting: usize) {
        let (verb, added) = if archive::is_archive(&file.path) {
            ("unpack", self.add_archive(&file, nesting))
        } else if convert::source_name(&file.name, self.course).is_some() {
            ("read", self.add_converted(&file))
        } else {
            return self.hand_in.files.push(file);
        };
        if let Err(error) = added {
            self.record_failure(format!("cannot {verb} {}", file.name), &error);
        }
    }

    /// Adds an uploaded folder at once. A lone file is returned instead, and must be added only when
    /// all of the files that it may import have been put beside it.
    fn place(&mut self, upload: &Upload) -> Result<Option<StudentFile>> {
        let name = names::of(&upload.path);
        let replaced = |earlier| format!("took {name}, not {earlier}: it is the latest upload");
        let mut file = StudentFile {
            label: upload.label.clone(),
            path: upload.path.clone(),
            root: None,
            attempt: upload.attempt,
            is_converted: false,
            notes: upload.replaces.iter().map(replaced).collect(),
            name: name.clone(),
        };
        let kind = upload.path.symlink_metadata()?.file_type();
        if kind.is_dir() {
            self.add_folder(&StudentFile { name: String::new(), ..file }, 0)?;
            return Ok(None);
        } else if !kind.is_file() {
            let why = "is a link or a device, and not the student's own file";
            self.hand_in.skipped.push(format!("{name} {why}"));
            return Ok(None);
        } else if let Some(own_name) = &upload.own_name {
            let root = self.scratch.join("files");
            (file.name, file.path, file.root) = (own_name.clone(), root.join(own_name), Some(root));
            copy(&upload.path, &file.path)?;
        }
        Ok(Some(file))
    }
}

pub fn read(uploads: &[Upload], scratch: PathBuf, course: &Course) -> HandIn {
    let (hand_in, budget) = (HandIn::default(), UnpackBudget::for_student());
    let mut reader = HandInReader { hand_in, course, scratch, budget, scratch_folders: 0 };
    let mut files = Vec::new();
    for upload in uploads {
        match reader.place(upload) {
            Ok(file) => files.extend(file),
            Err(error) => {
                reader.record_failure(format!("cannot read {}", names::of(&upload.path)), &error)
            }
        }
    }
    for file in files {
        reader.add_file(file, 0);
    }
    reader.hand_in
}
