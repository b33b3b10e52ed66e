//! Finds the local files that a source includes or imports.
//!
//! Only source files of the same language come along, from near the program,
//! and never another program: that is what keeps answers and other people's
//! work away from the compiler.

use std::collections::HashSet;
use std::path::{Component, Path, PathBuf};

use regex_lite::Regex;

use super::BuildFailure;
use super::entry_point::matches;
use super::staged::StagedFiles;
use crate::judging::access::Access;
use crate::model::{Language, Languages, Program};

struct IncludePatterns(Vec<Regex>);

impl IncludePatterns {
    fn of(row: &Language) -> Self {
        Self(row.includes.iter().flatten().filter_map(|pattern| Regex::new(pattern).ok()).collect())
    }

    fn names_in(&self, text: &str) -> Vec<String> {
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

/// The files that `name` might mean, relative to some folder.
fn candidate_paths(name: &str, folder: &Path, row: &Language) -> Vec<PathBuf> {
    let mut found = vec![PathBuf::from(name)];
    let module = if name.contains('/') { name.to_owned() } else { name.replace('.', "/") };
    for extension in row.extensions.iter().chain(&row.headers).flatten() {
        found.push(format!("{module}.{extension}").into());
    }
    // If the name is a package, any file at any level of it may be needed.
    for package in Path::new(&module)
        .ancestors()
        .filter(|path| !name.contains('/') && path.file_name().is_some())
    {
        let entries = std::fs::read_dir(folder.join(package)).into_iter().flatten().flatten();
        found.extend(entries.map(|entry| package.join(entry.file_name())));
    }
    found
}

/// Stages every local file that the staged sources include, directly or not.
/// `own` is the real path of the program's file or folder.
pub fn follow(
    files: &mut StagedFiles,
    main: &Path,
    own: &Path,
    program: &Program,
    row: &Language,
    access: &Access,
) -> Result<(), BuildFailure> {
    let is_source = |path: &Path| {
        path.extension()
            .and_then(|text| text.to_str())
            .is_some_and(|text| row.has_extension(text) || row.has_header(text))
    };
    let main_folder = main.parent().unwrap_or(main);
    let near = |real: &Path| {
        !program.alone && real.starts_with(if own.is_dir() { own } else { main_folder })
    };
    let may_use = |real: &Path| {
        let in_reach = near(real)
            || program
                .reach
                .iter()
                .chain(&program.header_dirs)
                .any(|folder| real.starts_with(folder));
        access.is_allowed(real)
            || (in_reach && is_source(real) && !access.is_other_submission(real, own))
    };
    let patterns = IncludePatterns::of(row);
    let mut waiting: Vec<_> =
        files.contents.keys().filter(|path| is_source(path)).cloned().collect();
    while let Some(source) = waiting.pop() {
        let beside = source.parent().unwrap_or(main_folder);
        let mut folders =
            vec![beside.to_owned(), main_folder.to_owned(), source.with_extension("")];
        folders.dedup();
        // What is found in a header folder is staged beside the main file.
        let places = folders.iter().map(|folder| (folder, folder.as_path()));
        let places: Vec<_> =
            places.chain(program.header_dirs.iter().map(|folder| (folder, main_folder))).collect();
        for name in
            patterns.names_in(&files.text(&source)).iter().filter(|name| !name.starts_with('/'))
        {
            for (folder, staged_in) in places.iter().filter(|(folder, _)| folder.is_dir()) {
                for candidate in candidate_paths(name, folder, row) {
                    let (path, staged) = (
                        normalise(&folder.join(&candidate)),
                        normalise(&staged_in.join(&candidate)),
                    );
                    if files.contents.contains_key(&staged) || !path.is_file() {
                        continue;
                    }
                    let Some(real) = path.canonicalize().ok().filter(|real| may_use(real)) else {
                        continue;
                    };
                    files.add(staged.clone(), &real, true)?;
                    let is_header = real
                        .extension()
                        .is_some_and(|text| row.has_header(&text.to_string_lossy()));
                    if !is_header
                        && !access.is_allowed(&real)
                        && matches(&row.main, &files.text(&staged))
                    {
                        files.contents.remove(&staged);
                    } else {
                        waiting.push(staged);
                    }
                }
            }
        }
    }
    Ok(())
}
