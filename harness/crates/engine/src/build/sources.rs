//! Gathers the files that make up a program, under the names that its compiler needs.

use std::path::{Path, PathBuf};

use judge_base::{Digest, Fault, Size};
use judge_languages::languages_of;
use judge_model::{BuildRules, Program, ToolLimits};
use serde::{Serialize, Serializer};

use super::imports::{self, ImportSearch};
use super::staged::StagedFiles;
use super::{BuildFailure, Builder, entry_point, java};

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
    /// The words that start the program through one of the judge's drivers, if it has one.
    pub driver: Vec<String>,
    /// The staged folder whose data files the program finds in its working folder.
    #[serde(serialize_with = "any_optional_name")]
    pub data_root: Option<PathBuf>,
    /// The `-std=` that a package states for the program.
    pub standard: Option<String>,
    /// A package's macro, which is defined wherever the build line defines `ONLINE_JUDGE`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub judge_macro: Option<&'static str>,
    /// What a package guarantees the compiler. Only failures depend on it, and the cache keeps none.
    #[serde(skip)]
    pub compiler_limits: ToolLimits,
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
        files.contents.extend(
            program
                .added_files
                .iter()
                .map(|(path, text)| (path.clone(), text.clone().into_bytes())),
        );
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
            driver: Vec::new(),
            data_root: None,
            standard: None,
            judge_macro: None,
            compiler_limits: ToolLimits::default(),
            closed: Vec::new(),
            grader: None,
        }
    }

    /// Holds a submission to its problem's rules, before any of the problem's files are added.
    pub fn follow_rules(&mut self, rules: &BuildRules) -> Result<(), BuildFailure> {
        (self.compiler_limits, self.judge_macro) = (rules.compiler, rules.judge_macro);
        if let Some(allowed) = rules.languages.as_ref().filter(|ids| !ids.contains(&self.language))
        {
            return Err(BuildFailure::rejected(format!(
                "the problem does not allow {}, only {}",
                self.language,
                allowed.join(", ")
            )));
        }
        let size = self.files.contents.values().map(|bytes| bytes.len() as u64).sum();
        match rules.code_size.filter(|limit| Size(size) > *limit) {
            Some(limit) => Err(BuildFailure::rejected(format!(
                "its files hold {size} bytes, over the problem's code limit of {limit}"
            ))),
            None => Ok(()),
        }
    }

    pub fn digest(&self) -> Result<Digest, Fault> {
        Digest::of("sources", self)
    }
}
