//! Gathers the files that make up a program, under the names that its compiler needs.

use std::path::{Path, PathBuf};

use serde::{Serialize, Serializer};

use super::staged::StagedFiles;
use super::{BuildFailure, entry_point, imports, java};
use crate::judging::Digest;
use crate::judging::access::Access;
use crate::model::{Fault, Language, Languages, Program, languages_of};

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
    /// The class that starts a Java program.
    pub class: String,
}

/// Serde refuses a path that is not UTF-8, but a student's file may have one.
fn any_name<S: Serializer>(path: &Path, serializer: S) -> Result<S::Ok, S::Error> {
    path.as_os_str().serialize(serializer)
}

fn any_names<S: Serializer>(paths: &[PathBuf], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(paths.iter().map(|path| path.as_os_str()))
}

impl Sources {
    pub fn of_file(
        program: &Program,
        path: &Path,
        language: &str,
        row: &Language,
        access: &Access,
    ) -> Result<Self, BuildFailure> {
        let mut files = StagedFiles::default();
        let units = [&[path.to_owned()], &program.companions[..]].concat();
        units.iter().try_for_each(|unit| files.add(unit.clone(), unit, true))?;
        let mut sources = Self::new(language, files, units, path.to_owned());
        sources.add_imports(program, path, row, access)?;

        Ok(sources)
    }

    pub fn of_folder(
        program: &Program,
        folder: &Path,
        languages: &Languages,
        access: &Access,
    ) -> Result<Self, BuildFailure> {
        let mut files = StagedFiles::default();
        files.add_folder(folder, folder, languages, access)?;
        let source_of = |(path, bytes): (&PathBuf, &Vec<u8>)| {
            languages_of(languages, path).first()?;
            Some((path.clone(), entry_point::language_of(languages, path, bytes)?))
        };
        let all: Vec<_> = files.contents.iter().filter_map(source_of).collect();
        let included = imports::stems_named_in(&files, &all, languages);
        let (main, found) =
            entry_point::choose(program, folder, &files, &all, &included, languages)?;
        let is_unit = |path: &PathBuf| imports::is_unit(path, &main, &included);
        let own = all
            .into_iter()
            .filter(|(path, _)| languages_of(languages, path) == languages_of(languages, &main));
        let units = own.map(|(path, _)| path).filter(is_unit).collect();
        let language = program.language.as_deref().unwrap_or(found);
        let row = languages.get(language).ok_or_else(|| {
            BuildFailure::Unsupported(format!("there is no language called {language}"))
        })?;
        let mut sources = Self::new(language, files, units, main);
        sources.add_imports(program, folder, row, access)?;
        Ok(sources)
    }

    pub fn new(language: &str, files: StagedFiles, units: Vec<PathBuf>, main: PathBuf) -> Self {
        Self { language: language.to_owned(), files, units, main, class: String::new() }
    }

    pub fn digest(&self) -> Result<Digest, Fault> {
        Digest::of("sources", self)
    }

    /// Adds what the sources include, and makes every path relative.
    fn add_imports(
        &mut self,
        program: &Program,
        own: &Path,
        row: &Language,
        access: &Access,
    ) -> Result<(), BuildFailure> {
        imports::follow(&mut self.files, &self.main, own, program, row, access)?;
        let holds_all =
            |folder: &&Path| self.files.contents.keys().all(|path| path.starts_with(folder));
        let top =
            self.main.ancestors().skip(1).find(holds_all).unwrap_or(Path::new("/")).to_owned();
        let relative = |path: &Path| path.strip_prefix(&top).unwrap_or(path).to_owned();
        let contents = std::mem::take(&mut self.files.contents);
        self.files.contents =
            contents.into_iter().map(|(path, bytes)| (relative(&path), bytes)).collect();
        self.units = self.units.iter().map(|path| relative(path)).collect();
        self.main = relative(&self.main);
        Ok(())
    }

    /// Gives files the names that their compiler insists on.
    pub fn name_files(&mut self, row: &Language) {
        if let Some(name) = row.file_name.as_ref().filter(|_| self.units.len() == 1) {
            self.rename(&self.main.clone(), name);
        }

        if row.run.as_ref().is_some_and(|line| line.contains("{class}")) {
            let stem = self.main.file_stem().unwrap_or_default().to_string_lossy();
            self.class =
                java::outline(&self.files.text(&self.main)).main_class.unwrap_or(stem.into_owned());
            for unit in self.units.clone() {
                if let Some(name) = java::outline(&self.files.text(&unit)).public_type {
                    self.rename(&unit, &format!("{name}.java"));
                }
            }
        }
    }

    fn rename(&mut self, from: &Path, name: &str) {
        let to = from.with_file_name(name);
        if name.len() <= MAX_NAME
            && !self.files.contents.contains_key(&to)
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
