//! Lays out one student's files under their own names, with archives unpacked and notebooks converted.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::Result;
use judge_base::archive::{self, UnpackBudget, UnsupportedArchive};
use judge_base::{Fault, own_files, text, uninterrupted, walk};
use judge_languages::{Dates, extension_of};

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
    /// Why the judge did not open each archive that may be sound.
    pub unopened: Vec<String>,
}

impl HandIn {
    pub fn unopened_fault(&self) -> Option<Fault> {
        if self.unopened.is_empty() {
            return None;
        }
        Some(Fault::Machine(text::some_of(&self.unopened, 300)))
    }
}

#[derive(Clone)]
pub struct StudentFile {
    /// The file's path among the student's files.
    pub name: String,
    /// The file's path as the teacher sees it.
    pub label: String,
    pub path: PathBuf,
    /// The folder of all the files that it runs with. A file without one stands alone.
    pub root: Option<PathBuf>,
    /// A number that is larger for a later attempt.
    pub attempt: u64,
    pub dates: Dates,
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
    /// An archive comes after those that were inside it.
    unpacked: Vec<Unpacked>,
}

/// An archive that lay among other files of the student's.
struct Unpacked {
    name: String,
    /// What it was unpacked into, and the folder that it lay in.
    folder: PathBuf,
    beside: PathBuf,
    has_source: bool,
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

fn modified(path: &Path) -> Option<SystemTime> {
    path.metadata().ok()?.modified().ok()
}

/// Copies a folder of work, and gives false if it is past the limit.
fn copy_folder(from: &Path, to: &Path, teachers: &[&Path]) -> Result<bool> {
    let is_teachers = |path: &Path| teachers.iter().any(|own| path.starts_with(own));
    let Some(own) = own_files::list(from, is_teachers)? else { return Ok(false) };
    for folder in &own.folders {
        uninterrupted(|| fs::create_dir_all(to.join(folder.strip_prefix(from).unwrap_or(folder))))?;
    }
    for file in &own.files {
        copy(file, &to.join(file.strip_prefix(from)?))?;
    }
    for packages in &own.packages {
        let copy = to.join(packages.strip_prefix(from)?);
        if !copy_folder(&packages.canonicalize()?, &copy, teachers)? {
            return Ok(false);
        }
    }
    Ok(true)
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
        let teachers = self.course.own_below(&folder.path);
        let is_left_out = |entry: &walkdir::DirEntry| {
            entry.depth() >= walk::MAX_DEPTH || teachers.contains(&entry.path())
        };
        let mut listing = walk::files(&folder.path, &folder.path, is_left_out)?;
        listing.files.sort_by(|a, b| text::natural(&a.name, &b.name));
        // A converted file, or a zip's data, must lie beside the sources, and the class is never written to.
        let archives = listing.files.iter().filter(|file| archive::is_archive(&file.path)).count();
        let has_source = listing.files.iter().any(|file| self.course.is_source(&file.path));
        let lies_among_cases = self.course.own.contains(&folder.path);
        let needs_converting = listing
            .files
            .iter()
            .any(|file| convert::source_name(&file.name, self.course).is_some());
        let has_parts = archives > 1 || (archives == 1 && has_source);
        let needs_copy = (needs_converting || (has_parts && !lies_among_cases))
            && !folder.path.starts_with(&self.scratch);
        let root = if needs_copy { self.new_scratch_folder() } else { folder.path.clone() };
        // In a copy, nothing could tell the cases from the student's own files.
        anyhow::ensure!(
            !(needs_copy && lies_among_cases),
            Fault::Problem("the cases lie among the student's files; keep them apart".into())
        );
        if needs_copy && !copy_folder(&folder.path, &root, &teachers)? {
            self.hand_in.unopened.push(own_files::past_limit());
            return Ok(());
        }
        let newest = listing.files.iter().filter_map(|file| modified(&file.path)).max();
        let mut files = Vec::new();
        for listed in listing.files {
            let name = format!("{}{}", folder.name, listed.name);
            if listed.usable().is_err() {
                let why = "is not a plain file, or links outside the student's folder";
                self.hand_in.skipped.push(format!("{name} {why}"));
                continue;
            }
            let path = root.join(listed.path.strip_prefix(&folder.path)?);
            let time = modified(&listed.path);
            let dates = match nesting {
                0 => Dates { on_disk: time, ..folder.dates },
                _ => Dates { in_archive: time, newest_in_archive: newest, ..folder.dates },
            };
            let label = format!("{}/{}", folder.label, listed.name);
            files.push(StudentFile {
                name,
                label,
                path,
                dates,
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
        if nesting >= MAX_NESTED_ARCHIVES {
            self.hand_in
                .unopened
                .push(format!("{} lies inside {nesting} other archives", file.name));
            return Ok(());
        }
        let path = self.new_scratch_folder();
        let left_out = archive::extract(&file.path, &path, &mut self.budget)?;
        let reasons = left_out.iter().map(|reason| format!("{}: {reason}", file.name));
        if self.budget.skips_local_packages() {
            self.hand_in.unopened.extend(reasons);
        } else {
            self.hand_in.skipped.extend(reasons);
        }
        let mut folder = StudentFile { name: format!("{}/", file.name), path, ..file.clone() };
        // A zip is the usual way to hand in several files, and needs no remark.
        if !file.name.to_lowercase().ends_with(".zip") {
            folder.notes.push(format!("unpacked {}", file.name));
        }
        let known = self.hand_in.files.len();
        self.add_folder(&folder, nesting + 1)?;

        if let (Some(_), Some(beside)) = (&file.root, file.path.parent())
            && !self.course.own.iter().any(|own| own.starts_with(beside))
        {
            let is_source = |own: &StudentFile| self.course.is_source(&own.path);
            let has_source = self.hand_in.files[known..].iter().any(is_source);
            let (name, beside) = (file.name.clone(), beside.into());
            self.unpacked.push(Unpacked { name, folder: folder.path, beside, has_source });
        }
        Ok(())
    }

    /// At home, what an archive holds lay together with what was handed in beside it. Two archives
    /// of sources may be two versions, so neither gets the other's files.
    fn put_together(&mut self) {
        let unpacked = std::mem::take(&mut self.unpacked);
        let (code, data): (Vec<_>, Vec<_>) = unpacked.iter().partition(|one| one.has_source);
        let has_loose_source = |one: &&Unpacked| {
            let is_loose = |file: &StudentFile| file.path.parent() == Some(&one.beside);
            self.hand_in
                .files
                .iter()
                .any(|file| is_loose(file) && self.course.is_source(&file.path))
        };
        let libraries = Vec::from_iter(code.iter().copied().filter(has_loose_source));
        let inner = |one: &Unpacked| archive::unwrapped(&one.folder).unwrap_or(one.folder.clone());
        let mut copies = Vec::new();
        for one in data {
            copies.push((one, one.folder.clone(), one.beside.clone()));
        }
        for &one in code.iter().rev() {
            copies.push((one, one.beside.clone(), inner(one)));
        }
        for one in libraries {
            copies.push((one, one.folder.clone(), one.beside.clone()));
        }
        for (one, from, to) in copies {
            // The class is never written to.
            if to.starts_with(&self.scratch)
                && let Err(error) = self.copy_missing(&from, &to)
            {
                self.record_failure(format!("cannot unpack {}", one.name), &error);
            }
        }
    }

    /// Copies the files of `from` that `to` lacks, other than archives.
    fn copy_missing(&mut self, from: &Path, to: &Path) -> Result<()> {
        let from = from.canonicalize()?;
        let Some(own) = own_files::list(&from, archive::is_archive)? else {
            self.hand_in.unopened.push(own_files::past_limit());
            return Ok(());
        };
        for file in own.files {
            let place = to.join(file.strip_prefix(&from)?);
            if place.symlink_metadata().is_err_and(|error| error.kind() == ErrorKind::NotFound) {
                self.budget.spend(file.metadata()?.len(), 1)?;
                copy(&file, &place)?;
            }
        }
        Ok(())
    }

    /// Adds the source file that a notebook or a `name.py.txt` holds.
    fn add_converted(&mut self, file: &StudentFile) -> Result<()> {
        if file.path.metadata()?.len() > convert::MAX_SIZE.0 {
            self.hand_in.unopened.push(format!(
                "{} is larger than {}",
                file.name,
                convert::MAX_SIZE
            ));
            return Ok(());
        }
        let (source_name, source) = convert::read(&file.path, self.course)?;
        let mut path = match file.root {
            Some(_) => file.path.with_file_name(&source_name),
            None => self.new_scratch_folder().join(&source_name),
        };
        // As `numpy.py`, the cells of `numpy.ipynb` would be imported in place of the library.
        if convert::is_notebook(&file.name) {
            path = path.with_extension(format!("ipynb.{}", extension_of(&path)));
        }
        while path.symlink_metadata().is_ok() {
            path = path.with_extension(format!("txt.{}", extension_of(&path)));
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
            dates: Dates {
                upload_number: upload.sequence,
                on_disk: modified(&upload.path),
                ..Dates::default()
            },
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
    let mut reader =
        HandInReader { hand_in, course, scratch, budget, scratch_folders: 0, unpacked: Vec::new() };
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
    reader.put_together();
    reader.hand_in
}
