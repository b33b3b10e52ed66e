//! Gathers the files that make up a program, under the names that its compiler needs.

use std::path::{Path, PathBuf};

use serde::{Serialize, Serializer};

use super::imports::ImportSearch;
use super::staged::StagedFiles;
use super::{BuildFailure, Builder, encoding, entry_point, imports, java, kotlin};
use crate::judging::Digest;
use crate::model::{Fault, Language, Program, languages_of};

/// The longest file name that Linux allows.
const MAX_NAME: usize = 255;

/// A program that a row of the language table builds. Its build is a function of this whole value.
#[derive(Serialize)]
pub struct Sources {
    pub language: String,
    pub files: StagedFiles,
    /// The files that are named on the compiler's command line.
    #[serde(serialize_with = "any_names")]
    pub units: Vec<PathBuf>,
    #[serde(serialize_with = "any_name")]
    pub main: PathBuf,
    /// The class that starts a Java or Kotlin program.
    pub class: String,
    /// The staged folder whose data files the program finds in its working folder.
    #[serde(serialize_with = "any_optional_name")]
    pub data_root: Option<PathBuf>,
    /// The real paths of the files that the program names and is not given. Only messages use them.
    #[serde(skip)]
    pub closed: Vec<PathBuf>,
    pub grader: Option<super::grader::JoinedGrader>,
}

/// Serde refuses a path that is not UTF-8, but a student's file may have one.
fn any_name<S: Serializer>(path: &Path, serializer: S) -> Result<S::Ok, S::Error> {
    path.as_os_str().serialize(serializer)
}

fn any_optional_name<S: Serializer>(
    path: &Option<PathBuf>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    any_names(path.as_slice(), serializer)
}

fn any_names<S: Serializer>(paths: &[PathBuf], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(paths.iter().map(|path| path.as_os_str()))
}

impl Builder {
    pub(super) fn read_file(
        &self,
        program: &Program,
        path: &Path,
        language: &str,
    ) -> Result<Sources, BuildFailure> {
        let mut files = StagedFiles::default();
        let units = [&[path.to_owned()], &program.companions[..]].concat();
        units.iter().try_for_each(|unit| files.add(unit.clone(), unit, true))?;
        self.with_imports(Sources::new(language, files, units, path.to_owned()), program, path)
    }

    pub(super) fn read_folder(
        &self,
        program: &Program,
        folder: &Path,
    ) -> Result<Sources, BuildFailure> {
        let (mut files, languages) = (StagedFiles::default(), &self.languages);
        files.add_folder(folder, folder, languages, &self.access)?;
        let source_of = |(path, bytes): (&PathBuf, &Vec<u8>)| {
            languages_of(languages, path).first()?;
            Some((path.clone(), entry_point::language_of(languages, path, bytes)?))
        };
        let all: Vec<_> = files.contents.iter().filter_map(source_of).collect();
        let included = imports::stems_named_in(&files, &all, languages);
        let (main, found) =
            entry_point::choose(program, folder, &files, &all, &included, languages)?;
        let is_unit = |path: &PathBuf| {
            languages_of(languages, path) == languages_of(languages, &main)
                && imports::is_unit(path, &main, &included)
        };
        let units = all.into_iter().map(|(path, _)| path).filter(is_unit).collect();
        let language = program.language.as_deref().unwrap_or(found);
        if !languages.contains_key(language) {
            return Err(BuildFailure::Unsupported(format!(
                "there is no language called {language}"
            )));
        }
        self.with_imports(Sources::new(language, files, units, main), program, folder)
    }

    /// Adds what the sources include or open, and makes every path relative.
    /// `own` is the real path of the program's file or folder.
    fn with_imports(
        &self,
        mut sources: Sources,
        program: &Program,
        own: &Path,
    ) -> Result<Sources, BuildFailure> {
        let main = sources.main.clone();
        let folder = main.parent().unwrap_or(&main);
        let root = match java::is_java(&main) {
            true => java::source_root(&sources.files.text(&main), folder),
            false => folder,
        };
        let data_root = if own.is_dir() { own } else { folder };
        sources.data_root = Some(data_root.to_owned());
        let (row, libraries) =
            (&self.languages[&sources.language], self.libraries(&sources.language));
        let (closed_libraries, access) = (&libraries.closed, &self.access);
        let search = ImportSearch { program, own, root, closed_libraries, row, access };
        search.follow_includes(&mut sources)?;
        search.add_named_data(&mut sources)?;

        let is_below =
            |top: &&Path| sources.files.contents.keys().all(|path| path.starts_with(top));
        let top = root.ancestors().find(is_below).unwrap_or(Path::new("/"));
        let relative = |path: &Path| path.strip_prefix(top).unwrap_or("".as_ref()).to_owned();
        let contents = std::mem::take(&mut sources.files.contents);
        sources.files.contents =
            contents.into_iter().map(|(path, bytes)| (relative(&path), bytes)).collect();
        sources.units = sources.units.iter().map(|path| relative(path)).collect();
        (sources.main, sources.data_root) = (relative(&main), Some(relative(data_root)));
        Ok(sources)
    }
}

impl Sources {
    pub fn new(language: &str, files: StagedFiles, units: Vec<PathBuf>, main: PathBuf) -> Self {
        let (language, class) = (language.to_owned(), String::new());
        Self {
            language,
            files,
            units,
            main,
            class,
            data_root: None,
            closed: Vec::new(),
            grader: None,
        }
    }

    pub fn digest(&self) -> Result<Digest, Fault> {
        Digest::of("sources", self)
    }

    /// Gives files the encoding and the names that their compiler insists on, and finds the class
    /// to start. `entry` is the entry point that a package names.
    pub fn follow_conventions(&mut self, row: &Language, entry: Option<&str>) {
        for (path, bytes) in self.files.contents.iter_mut().filter(|_| row.utf8 == Some(true)) {
            if (row.is_source(path) || *path == self.main)
                && let Some(text) = encoding::to_utf8(bytes)
            {
                *bytes = text.into_bytes();
            }
        }
        if row.has_extension("go") {
            // Go finds other packages by itself, and takes no tests on its command line.
            let is_test = |unit: &Path| unit.to_string_lossy().ends_with("_test.go");
            let main = &self.main;
            self.units
                .retain(|unit| unit == main || unit.parent() == main.parent() && !is_test(unit));
        }
        if let Some(name) = row.file_name.as_ref().filter(|_| self.units.len() == 1) {
            self.rename(&self.main.clone(), name);
        }
        if !row.run.as_ref().is_some_and(|line| line.contains("{class}")) {
            return;
        }
        let stem = self.main.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        if row.has_extension("kt") {
            self.class = kotlin::main_class(&self.files.text(&self.main), &stem);
        } else {
            self.class = java::outline(&self.files.text(&self.main)).main_class.unwrap_or(stem);
            for unit in self.units.clone() {
                if let Some(name) = java::outline(&self.files.text(&unit)).public_type {
                    self.rename(&unit, &format!("{name}.java"));
                }
            }
        }
        // A class that is named without its package is the one that was found, or has none.
        let is_other_class = |entry: &&str| {
            !row.is_source(entry.as_ref()) && !self.class.ends_with(&format!(".{entry}"))
        };
        if let Some(class) = entry.filter(is_other_class) {
            class.clone_into(&mut self.class);
        }
    }

    /// The file replaces one of that name which only came along in case it was needed.
    pub fn rename(&mut self, from: &Path, name: &str) {
        let to = from.with_file_name(name);
        if name.len() <= MAX_NAME
            && !self.units.contains(&to)
            && let Some(bytes) = self.files.contents.remove(from)
        {
            self.files.contents.insert(to.clone(), bytes);
            self.units
                .iter_mut()
                .chain([&mut self.main])
                .filter(|path| *path == from)
                .for_each(|path| path.clone_from(&to));
        }
    }
}
