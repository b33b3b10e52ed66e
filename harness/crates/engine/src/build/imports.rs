//! Finds the local files that a source includes, imports or opens, and stages them with it.
//!
//! Only source files of the same language come along, from near the program,
//! and never another program: that is what keeps answers and other people's
//! work away from the compiler. A hand-in gets all its files anyway, and for it
//! this only tells which of them a report shows.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use judge_base::{Size, clean};
use judge_languages::{Language, is_trial_input, normalise};
use judge_model::Program;
use regex_lite::Regex;

use super::BuildFailure;
use super::sources::Sources;
use crate::access::Access;

static QUOTED_FILE_NAME: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"["']([\w./-]{0,200}\.\w{1,12})["']"#).expect("a constant"));

/// The files that `name` might mean, relative to `folder`.
fn candidate_paths(name: &str, folder: &Path, row: &Language) -> Vec<PathBuf> {
    let mut found = vec![PathBuf::from(name)];
    let module = if name.contains('/') { name.to_owned() } else { name.replace('.', "/") };
    for extension in row.extensions.iter().chain(&row.headers).flatten() {
        found.push(format!("{module}.{extension}").into());
        if let Some(module_file) = row.rules.module_file {
            found.push(module_file(&module, extension).into());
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
    /// Whether a file with no extension is a header, and not an answer or a private file.
    fn is_bare_header(&self, real: &Path) -> bool {
        let (None, Some(is_header)) = (real.extension(), self.row.rules.is_bare_header) else {
            return false;
        };
        let text = clean::read_text(real, Size::mib(8)).unwrap_or_default();
        is_header(&text, self.access.is_among_cases(real))
    }

    fn may_include(&self, real: &Path) -> bool {
        let Self { program, own, root, row, access, .. } = *self;
        if access.is_allowed(real) {
            return true;
        }
        let mut folders: Vec<_> =
            program.reach.iter().chain(&program.header_dirs).map(PathBuf::as_path).collect();
        if !program.alone {
            folders.push(if own.is_dir() { own } else { root });
            folders.extend(self.closed_libraries.iter().map(PathBuf::as_path));
        }
        let is_program = || {
            real.extension().is_some()
                && !row.is_header(real)
                && !row.rules.helpers_may_have_main
                && row.has_main(&clean::read_text(real, Size::mib(8)).unwrap_or_default())
        };
        folders.iter().any(|folder| real.starts_with(folder))
            && !access.is_other_submission(real, own)
            && (row.is_source(real) || self.is_bare_header(real))
            && !is_program()
    }

    /// Stages every local file that the staged sources include, directly or not.
    pub fn follow_includes(&self, sources: &mut Sources) -> Result<(), BuildFailure> {
        let Sources { files, main, closed, .. } = sources;
        let main_folder = main.parent().unwrap_or(main);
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
            let names = self.row.included_names(&files.text(&source));
            for (folder, staged_in) in places.filter(|(folder, _)| folder.is_dir()) {
                let relative = names.iter().filter(|name| !name.starts_with('/'));
                for candidate in relative.flat_map(|name| candidate_paths(name, folder, self.row)) {
                    let staged = normalise(&staged_in.join(&candidate));
                    if !files.contents.contains_key(&staged) {
                        let path = normalise(&folder.join(&candidate));
                        if !path.is_file() {
                            continue;
                        }
                        let Ok(real) = path.canonicalize() else { continue };
                        if !self.may_include(&real) {
                            // What lies beside a student's file is other students' work.
                            if !self.program.alone || folder != staged_in {
                                closed.push(real);
                            }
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

    /// Stages the files beside a lone source that it names in quotes, if the user has opened them.
    /// Any other could be an answer.
    pub fn add_named_data(&self, sources: &mut Sources, folder: &Path) -> Result<(), BuildFailure> {
        let mut names = BTreeSet::new();
        for path in sources.files.contents.keys().filter(|path| self.row.is_source(path)) {
            let text = sources.files.text(path);
            names.extend(QUOTED_FILE_NAME.captures_iter(&text).map(|found| found[1].to_owned()));
        }
        for path in names.iter().map(|name| normalise(&folder.join(name))) {
            let is_new = !sources.files.contents.contains_key(&path) && path.starts_with(folder);
            if !is_new || is_trial_input(&path, folder) || !path.is_file() {
                continue;
            }
            let Ok(real) = path.canonicalize() else { continue };
            if self.access.is_allowed(&real) {
                sources.files.add(path, &real, false)?;
            } else if !self.program.alone {
                sources.closed.push(real);
            }
        }
        Ok(())
    }
}
