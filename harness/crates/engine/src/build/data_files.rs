//! A program's own files, of which each run gets a fresh copy in its scratch folder.

use std::fs;
use std::io;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use judge_base::{Size, skip};
use judge_languages::{Language, is_trial_input};
use judge_sandbox::Job;

use super::places::linked_places;
use super::sources::Sources;

/// A tool is given copies of this many bytes, and links to the rest.
const COPIED_FOR_TOOL: Size = Size::mib(1);
/// What a file or folder is taken to cost on the disk, besides its contents.
const FILE_OVERHEAD: u64 = 8192;

#[derive(Clone, Debug)]
struct OwnFile {
    /// Its path below the cached folder.
    name: PathBuf,
    size: u64,
    /// Whether the program runs it, so that no file of the case may take its place.
    is_script: bool,
}

#[derive(Clone, Debug, Default)]
pub struct DataFiles {
    /// The cached folder that holds them.
    cached: PathBuf,
    files: Vec<OwnFile>,
    folders: Vec<PathBuf>,
    /// The place of each folder of packages, and its real path.
    packages: Vec<(PathBuf, PathBuf)>,
    /// The folder of the copy that the program starts in.
    working_folder: PathBuf,
    /// The file that an interpreter is started on.
    script: Option<PathBuf>,
    /// The place of each link in the copy, and the place that it leads to.
    links: Vec<(PathBuf, PathBuf)>,
}

/// Whether something has the name of `path`, or a file has the name of one of its folders.
fn is_taken(path: &Path) -> bool {
    !path.symlink_metadata().is_err_and(|error| error.kind() == io::ErrorKind::NotFound)
}

/// Runs `make` to create `path`, after making its folders if it needs them.
fn create<T>(path: &Path, make: impl Fn() -> io::Result<T>) -> io::Result<T> {
    make().or_else(|_| {
        fs::create_dir_all(path.parent().unwrap_or(path))?;
        make()
    })
}

fn is_in_generated_folder(name: &Path) -> bool {
    name.ancestors().skip(1).any(|folder| skip::generated_given(folder, |_| false).is_some())
}

impl DataFiles {
    /// The data files of a compiled program, by their paths below `cached` and their sizes.
    pub fn new<'a>(cached: PathBuf, files: impl Iterator<Item = (&'a Path, usize)>) -> Self {
        let mut own = Self { cached, ..Self::default() };
        for (name, size) in files {
            if !is_trial_input(name, "".as_ref()) && !is_in_generated_folder(name) {
                own.files.push(OwnFile { name: name.into(), size: size as u64, is_script: false });
            }
        }
        own
    }

    /// The files of `sources`, whose build is in `entry`. The judge's own lie in `drivers`, and stay behind.
    pub fn of_sources(sources: &Sources, row: &Language, entry: &Path, drivers: &str) -> Self {
        let Some(working_folder) = &sources.working_folder else { return Self::default() };
        let is_interpreted = row.run.as_ref().is_some_and(|line| line.contains("{main}"));
        // With nothing to copy, one empty scratch folder serves for every case.
        let copies_sources = sources.whole.as_ref().is_some_and(|whole| !whole.is_one_file);
        let mut own = Self { cached: entry.into(), ..Self::default() };
        for (name, bytes) in &sources.files.contents {
            let is_source = row.is_source(name) || *name == sources.main;
            let is_wanted = if is_source {
                is_interpreted || (copies_sources && !is_in_generated_folder(name))
            } else {
                (sources.with_trial_inputs || !is_trial_input(name, working_folder))
                    && !is_in_generated_folder(name)
            };
            if is_wanted && !name.starts_with(drivers) {
                let (size, is_script) = (bytes.len() as u64, is_source && is_interpreted);
                own.files.push(OwnFile { name: name.clone(), size, is_script });
            }
        }
        if is_interpreted {
            own.script = Some(sources.main.clone());
        }
        let mut start = working_folder.as_path();
        if let Some(whole) = &sources.whole {
            let above = sources
                .start_above
                .map(|count| working_folder.ancestors().nth(count).unwrap_or("".as_ref()));
            start = above.unwrap_or(start);
            own.folders = whole.folders.iter().map(PathBuf::from).collect();
            for packages in &whole.packages {
                own.packages.push((packages.place.clone().into(), packages.real.clone()));
            }
            let files = own.files.iter().map(|file| &file.name);
            let copied =
                files.chain(&own.folders).chain(own.packages.iter().map(|(place, _)| place));
            let copied = Vec::from_iter(copied.map(PathBuf::as_path));
            for place in linked_places(&copied, working_folder, above, row) {
                own.links.push((working_folder.join(place.file_name().unwrap_or_default()), place));
            }
        }
        if !own.files.is_empty() || !own.folders.is_empty() {
            own.working_folder = start.into();
        }
        own
    }

    /// Where in its scratch folder a submission starts.
    pub fn working_folder(&self) -> &Path {
        &self.working_folder
    }

    /// Puts a tool's files in its scratch folder, except `reserved` and those whose names are taken.
    /// The tool itself runs from the cache. Gives the room that the files take on the disk.
    pub fn place(&self, scratch: &Path, reserved: Option<&str>) -> io::Result<u64> {
        let mut used = 0;
        for OwnFile { name, size, .. } in &self.files {
            let Ok(below) = name.strip_prefix(&self.working_folder) else { continue };
            let (from, to) = (self.cached.join(name), scratch.join(below));
            let is_reserved = reserved.is_some_and(|reserved| below == reserved);
            if is_reserved || self.script.as_ref() == Some(name) || is_taken(&to) {
                continue;
            }
            used += FILE_OVERHEAD;
            if used + size <= COPIED_FOR_TOOL.0 {
                used += create(&to, || fs::copy(&from, &to))?;
            } else {
                create(&to, || symlink(&from, &to))?;
            }
        }
        Ok(used)
    }

    /// Copies a submission's files into its scratch folder, but for data whose name is taken, or is
    /// `reserved` in the working folder. Gives the room that they take on the disk.
    pub fn copy_into(&self, scratch: &Path, reserved: &[&str]) -> io::Result<u64> {
        let (working_folder, mut used) = (scratch.join(&self.working_folder), 0);
        let is_reserved =
            |path: &Path| reserved.iter().any(|name| path.starts_with(working_folder.join(name)));
        let is_free = |path: &Path| !is_reserved(path) && !is_taken(path);
        for folder in self.folders.iter().map(|folder| scratch.join(folder)) {
            if is_free(&folder) {
                fs::create_dir_all(folder)?;
                used += FILE_OVERHEAD;
            }
        }
        for OwnFile { name, is_script, .. } in &self.files {
            let (from, to) = (self.cached.join(name), scratch.join(name));
            if is_free(&to) || (*is_script && to.is_file()) {
                used += FILE_OVERHEAD + create(&to, || fs::copy(&from, &to))?;
            }
        }
        let mut link = |target: &Path, at: PathBuf| {
            if is_free(&at) {
                create(&at, || symlink(target, &at))?;
                used += FILE_OVERHEAD;
            }
            io::Result::Ok(())
        };
        for (place, real) in &self.packages {
            link(real, scratch.join(place))?;
        }
        for (at, place) in &self.links {
            link(&scratch.join(place), scratch.join(at))?;
        }
        Ok(used)
    }

    /// Makes a job start in the working folder of the copy in `scratch`, and from the
    /// script's own copy, so that it may write beside itself.
    pub fn start_from_copy(&self, job: &mut Job, scratch: &Path) {
        if let Some(script) = &self.script {
            let cached = self.cached.join(script);
            for word in job.argv.iter_mut().filter(|word| **word == cached) {
                *word = scratch.join(script).into();
            }
        }
        job.working_folder = self.working_folder.clone().into();
    }
}
