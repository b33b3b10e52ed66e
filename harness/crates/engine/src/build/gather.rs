//! Reads a program's file or folder into [`Sources`], with all that it includes.

use std::path::{Path, PathBuf};

use judge_languages::{
    Fit, Languages, ProgramFinder, Purpose, SourceFile, is_any_header, is_in_any_language,
    language_of,
};
use judge_model::Program;

use super::imports::ImportSearch;
use super::sources::Sources;
use super::staged::StagedFiles;
use super::{BuildFailure, Builder};

/// Whether a package's entry point, which is a file's name or a class's, means this file.
fn is_entry(entry: &str, file: &SourceFile, languages: &Languages) -> bool {
    let class = entry.rsplit('.').next().unwrap_or(entry);
    let stem = file.path.file_stem().unwrap_or_default();
    let suffix = file.language.map_or("", |id| languages[id].rules.file_class_suffix);
    let is_file_class = !suffix.is_empty()
        && class.strip_suffix(suffix).is_some_and(|name| stem.eq_ignore_ascii_case(name));
    file.path.ends_with(entry) || stem == class || is_file_class
}

/// Lets only the files that pass `test` start the program, if any does.
fn prefer(files: &mut [SourceFile], test: impl Fn(&SourceFile) -> bool) {
    if files.iter().any(|file| file.fit.is_some() && test(file)) {
        for file in files.iter_mut().filter(|file| !test(file)) {
            file.fit = None;
        }
    }
}

/// The language, the main file and the units of the program in the `staged` files of `folder`.
fn find_program(
    program: &Program,
    purpose: Purpose,
    folder: &Path,
    staged: &StagedFiles,
    languages: &Languages,
) -> Result<(String, PathBuf, Vec<PathBuf>), BuildFailure> {
    let paths = staged.contents.keys();
    let names: Vec<_> =
        paths.map(|path| path.strip_prefix(folder).unwrap_or(path).to_string_lossy()).collect();
    let mut files = Vec::new();
    for ((path, bytes), name) in staged.contents.iter().zip(&names) {
        let file = SourceFile { path, name, language: None, root: Some(folder), fit: None };
        if is_in_any_language(languages, path) {
            let fit = match purpose {
                Purpose::Submission(problem) => Fit::by_name(name, problem),
                Purpose::Packaged => Fit::default(),
            };
            files.push(SourceFile {
                language: language_of(languages, path, bytes),
                fit: Some(fit),
                ..file
            });
        } else if is_any_header(languages, path) {
            files.push(file);
        }
    }
    if let Some(entry) = &program.entry {
        prefer(&mut files, |file| is_entry(entry, file, languages));
    }
    prefer(&mut files, |file| file.language == program.language.as_deref());

    let read = &|path: &Path| staged.text(path).into_owned();
    let label = &program.label;
    let Some(found) = (ProgramFinder { languages, files: &files, purpose, read }).find() else {
        let why = format!("{label} holds no source file of a known language");
        return Err(BuildFailure::rejected(why));
    };
    if let Some(rival) = found.rival
        && purpose == Purpose::Packaged
    {
        return Err(BuildFailure::rejected(format!(
            "{label} holds programs in two languages, {} and {}; choose with --language",
            found.main.name, rival.name
        )));
    }
    let units = found.units.iter().map(|unit| unit.path.to_owned()).collect();
    Ok((found.language.to_owned(), found.main.path.to_owned(), units))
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
        for unit in &units {
            files.add(unit.clone(), unit, true)?;
        }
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
        purpose: Purpose,
        folder: &Path,
    ) -> Result<Sources, BuildFailure> {
        let (mut files, languages) = (StagedFiles::default(), &self.languages);
        files.add_folder(folder, folder, languages, &self.access)?;
        let (found, main, units) = find_program(program, purpose, folder, &files, languages)?;
        let language = program.language.as_deref().unwrap_or(&found);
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
        let row = &self.languages[&sources.language];
        let mut root = folder;
        if let Some(package_path) = row.rules.package_path {
            let package = package_path(&sources.files.text(&main), row.syntax());
            if folder.ends_with(&package) {
                root = folder.ancestors().nth(package.iter().count()).unwrap_or(folder);
            }
        }
        let data_root = if own.is_dir() { own } else { folder };
        sources.data_root = Some(data_root.to_owned());
        let libraries = self.libraries(&sources.language);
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
