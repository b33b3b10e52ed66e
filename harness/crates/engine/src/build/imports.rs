//! Finds the local files that a source includes, imports or opens, and stages them with it.
//!
//! Only source files of the same language come along, from near the program,
//! and never another program: that is what keeps answers and other people's
//! work away from the compiler.

use std::collections::{BTreeSet, HashSet};
use std::path::{Component, Path, PathBuf};
use std::sync::LazyLock;

use judge_base::{Size, clean};
use judge_languages::{Language, Languages};
use judge_model::Program;
use regex_lite::Regex;

use super::BuildFailure;
use super::data_files::is_trial_case;
use super::java::is_java;
use super::sources::Sources;
use super::staged::StagedFiles;
use crate::access::Access;

static QUOTED_FILE_NAME: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"["']([\w./-]{0,200}\.\w{1,12})["']"#).expect("a constant"));

struct IncludePatterns(Vec<Regex>);

impl IncludePatterns {
    fn of(row: &Language) -> Self {
        Self(row.include_patterns())
    }

    fn names_in(&self, text: &str) -> BTreeSet<String> {
        // A backslash at the end of a line continues it.
        let text = &text.replace("\\\n", " ");
        let lists = self
            .0
            .iter()
            .flat_map(|pattern| pattern.captures_iter(text))
            .filter_map(|found| found.get(1));
        let names = lists
            .flat_map(|list| list.as_str().split(','))
            .filter_map(|name| name.split(" as ").next());
        names.map(|name| name.trim().to_owned()).filter(|name| !name.is_empty()).collect()
    }
}

/// The names that a source includes or imports.
pub fn names_in(row: &Language, text: &str) -> Vec<String> {
    IncludePatterns::of(row).names_in(text).into_iter().collect()
}

/// The last part of every name that the sources include, with and without its extension.
pub fn stems_named_in(
    files: &StagedFiles,
    sources: &[(PathBuf, &str)],
    languages: &Languages,
) -> HashSet<String> {
    let names = sources
        .iter()
        .flat_map(|(path, id)| IncludePatterns::of(&languages[*id]).names_in(&files.text(path)));
    let last_parts = names.map(|name| name.rsplit('/').next().unwrap_or_default().to_owned());
    last_parts
        .flat_map(|name| {
            name.split('.').map(String::from).chain([name.clone()]).collect::<Vec<_>>()
        })
        .collect()
}

/// A file that another includes whole must not be compiled again. `named` is from [`stems_named_in`].
pub fn is_unit(path: &Path, main: &Path, named: &HashSet<String>) -> bool {
    path == main || !path.file_name().is_some_and(|name| named.contains(&*name.to_string_lossy()))
}

/// Resolves `..` by the text alone, as the staged copy will have no links.
pub fn normalise(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for component in path.components() {
        match component {
            Component::ParentDir => drop(plain.pop()),
            Component::CurDir => {}
            other => plain.push(other),
        }
    }
    plain
}

/// The files that `name` might mean, relative to `folder`.
fn candidate_paths(name: &str, folder: &Path, row: &Language) -> Vec<PathBuf> {
    let mut found = vec![PathBuf::from(name)];
    let module = if name.contains('/') { name.to_owned() } else { name.replace('.', "/") };
    for extension in row.extensions.iter().chain(&row.headers).flatten() {
        found.push(format!("{module}.{extension}").into());
        match extension.as_str() {
            // Pascal finds a unit by its name in lower case, and Node a folder by its index.
            "pas" | "pp" => found.push(format!("{}.{extension}", module.to_lowercase()).into()),
            "js" | "ts" => found.push(format!("{module}/index.{extension}").into()),
            _ => {}
        }
    }
    // If the name is a package, any source at any level of it may be needed.
    for package in Path::new(&module)
        .ancestors()
        .filter(|path| !name.contains('/') && path.file_name().is_some())
    {
        let entries = std::fs::read_dir(folder.join(package)).into_iter().flatten().flatten();
        let paths = entries.map(|entry| package.join(entry.file_name()));
        found.extend(paths.filter(|path| row.is_source(path)));
    }
    found
}

/// Where one program's includes are looked for. Every path is real.
pub struct ImportSearch<'a> {
    pub program: &'a Program,
    /// The program's own file or folder.
    pub own: &'a Path,
    /// The folder that the names of its modules start from.
    pub root: &'a Path,
    /// The folders on the user's search path that the sandbox keeps closed.
    pub closed_libraries: &'a [PathBuf],
    pub row: &'a Language,
    pub access: &'a Access,
}

impl ImportSearch<'_> {
    /// C++ libraries have headers with no extension, like the standard one. Answers and private
    /// files may have none either, so such a file must read as C.
    fn is_bare_header(&self, real: &Path) -> bool {
        if real.extension().is_some() || !self.row.has_header("h") {
            return false;
        }
        let text = clean::read_text(real, Size::mib(8)).unwrap_or_default();
        let has = |pattern| Regex::new(pattern).is_ok_and(|pattern| pattern.is_match(&text));
        has(r#"(?m)^\s*#\s*(include\s*["<]|pragma\s|define\s|ifn?def\s)"#)
            || !self.access.is_among_cases(real) && has(r"(?m)[;{]\s*}\s*;?\s*$|\);\s*$")
    }

    fn may_include(&self, real: &Path) -> bool {
        let Self { program, own, root, row, access, .. } = *self;
        if access.is_allowed(real) {
            return true;
        }
        let near = [if own.is_dir() { own } else { root }].into_iter();
        let near = near.chain(self.closed_libraries.iter().map(PathBuf::as_path));
        let given = program.reach.iter().chain(&program.header_dirs).map(PathBuf::as_path);
        let mut folders = near.filter(|_| !program.alone).chain(given);
        // A Java class often has a main method only to test itself.
        let is_program = || {
            real.extension().is_some()
                && !row.is_header(real)
                && !is_java(real)
                && row.has_main(&clean::read_text(real, Size::mib(8)).unwrap_or_default())
        };
        folders.any(|folder| real.starts_with(folder))
            && !access.is_other_submission(real, own)
            && (row.is_source(real) || self.is_bare_header(real))
            && !is_program()
    }

    /// Stages every local file that the staged sources include, directly or not.
    pub fn follow_includes(&self, sources: &mut Sources) -> Result<(), BuildFailure> {
        let Sources { files, main, closed, .. } = sources;
        let (patterns, main_folder) =
            (IncludePatterns::of(self.row), main.parent().unwrap_or(main));
        let is_scanned = |path: &&PathBuf| self.row.is_source(path) || *path == main;
        let mut waiting: Vec<_> = files.contents.keys().filter(is_scanned).cloned().collect();
        let mut seen: HashSet<_> = waiting.iter().cloned().collect();
        while let Some(source) = waiting.pop() {
            let beside = source.parent().unwrap_or(main_folder);
            let mut folders = vec![beside, main_folder, self.root];
            // Rust keeps the submodules of `a.rs` in the folder `a`.
            let namesake = source.with_extension("");
            folders.push(&namesake);
            folders.dedup();
            // What is found in a header folder or a library is staged beside the main file.
            let elsewhere = self.program.header_dirs.iter().chain(self.closed_libraries);
            let places = (folders.iter().map(|folder| (*folder, *folder)))
                .chain(elsewhere.map(|folder| (folder.as_path(), main_folder)));
            let names = patterns.names_in(&files.text(&source));
            for (folder, staged_in) in places.filter(|(folder, _)| folder.is_dir()) {
                let relative = names.iter().filter(|name| !name.starts_with('/'));
                for candidate in relative.flat_map(|name| candidate_paths(name, folder, self.row)) {
                    let staged = normalise(&staged_in.join(&candidate));
                    if !files.contents.contains_key(&staged) {
                        let path = normalise(&folder.join(&candidate));
                        let real = path.is_file().then(|| path.canonicalize().ok());
                        let Some(real) = real.flatten() else { continue };
                        if !self.may_include(&real) {
                            // What lies beside a student's file is other students' work.
                            closed.extend(
                                (!self.program.alone || folder != staged_in).then_some(real),
                            );
                            continue;
                        }
                        let is_text = self.row.is_source(&real) || real.extension().is_none();
                        files.add(staged.clone(), &real, is_text)?;
                    }
                    if seen.insert(staged.clone()) {
                        waiting.push(staged);
                    }
                }
            }
        }
        Ok(())
    }

    /// Stages the files beside a lone source that it names in quotes, if they are in a student's
    /// own hand-in or the user has opened them. Any other could be an answer.
    pub fn add_named_data(&self, sources: &mut Sources) -> Result<(), BuildFailure> {
        let Some(folder) = &sources.data_root else { return Ok(()) };
        let mut names = BTreeSet::new();
        for path in sources.files.contents.keys().filter(|path| self.row.is_source(path)) {
            let text = sources.files.text(path);
            names.extend(QUOTED_FILE_NAME.captures_iter(&text).map(|found| found[1].to_owned()));
        }
        for path in names.iter().map(|name| normalise(&folder.join(name))) {
            let is_new = !sources.files.contents.contains_key(&path) && path.starts_with(folder);
            if !is_new || is_trial_case(&path) || !path.is_file() {
                continue;
            }
            let Ok(real) = path.canonicalize() else { continue };
            let is_handed_in = self.program.alone
                && self.program.reach.iter().any(|home| real.starts_with(home))
                && !self.access.is_other_submission(&real, self.own);
            if is_handed_in || self.access.is_allowed(&real) {
                sources.files.add(path, &real, false)?;
            } else if !self.program.alone {
                sources.closed.push(real);
            }
        }
        Ok(())
    }
}
