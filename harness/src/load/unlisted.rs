//! Finds the problems that no `judge.toml` lists: a folder `cases/NAME` in the working folder, or
//! the cases that an editor saved for a source there.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use anyhow::Result;
use judge_base::text;
use judge_formats::context::own_program;
use judge_formats::editors::EditorCases;
use judge_model::Problem;

use super::{Loader, namesake};

impl Loader {
    /// The folder `cases/NAME`, unless a `judge.toml` beside `cases` has the say on what it is.
    pub(super) fn unlisted_folder(&self, name: &str) -> Option<PathBuf> {
        let is_listed = self.config.folder.as_ref() == Some(&self.here);
        let is_plain = Path::new(name).file_name().is_some_and(|last| last == name);
        let folder = Path::new("cases").join(name);
        (!is_listed && is_plain && self.here.join(&folder).is_dir()).then_some(folder)
    }

    /// The sources of the working folder and of cargo-compete's `src/bin`, the one saved last first.
    fn contest_sources(&self) -> Vec<PathBuf> {
        let folders = [self.here.clone(), self.here.join("src/bin")];
        let sources =
            folders.iter().flat_map(|folder| namesake::sources_in(folder, &self.languages));
        let mut sources: Vec<_> = sources.collect();
        sources
            .sort_by_cached_key(|path| Reverse(path.metadata().and_then(|it| it.modified()).ok()));
        sources
    }

    /// The unlisted problem that has the whole name of `source`, which solves it if nothing else does.
    fn unlisted_problem_of(&mut self, source: &Path) -> Result<Option<Problem>> {
        let stem = namesake::stem(source);
        let has_folder =
            [&stem, &stem.to_lowercase()].iter().any(|name| self.unlisted_folder(name).is_some());
        if !has_folder && EditorCases::of(source)?.is_empty() {
            return Ok(None);
        }
        Ok(self.problem_of(source)?.map(|mut problem| {
            problem.jury.solver.get_or_insert_with(|| own_program(source, &self.here));
            problem
        }))
    }

    /// The problem of a source called `name`, if `name` is neither a listed problem nor a path.
    pub(super) fn unlisted_problem(&mut self, name: &Path) -> Result<Option<Problem>> {
        let typed = name.to_string_lossy();
        if name.exists() || self.problem_names().iter().any(|known| *known == typed) {
            return Ok(None);
        }
        let mut sources = self.contest_sources();
        sources.retain(|source| namesake::stem(source).eq_ignore_ascii_case(&typed));
        sources.iter().find_map(|source| self.unlisted_problem_of(source).transpose()).transpose()
    }

    /// What `judge` grades when it is given nothing: the listed problems, and each source that has an
    /// unlisted one. With none listed, a working folder that has a solver is the only problem.
    pub fn load_all_solved(&mut self) -> Result<Vec<Problem>> {
        let (mut names, mut listed) = (self.problem_names(), self.load(&[], false)?);
        let is_one_folder = names.is_empty();
        if is_one_folder && listed.iter().all(|problem| problem.jury.solver.is_some()) {
            return Ok(listed);
        }
        let mut unlisted = Vec::new();
        for source in self.contest_sources() {
            let stem = namesake::stem(&source);
            if !names.iter().any(|name| name.eq_ignore_ascii_case(&stem))
                && let Some(problem) = self.unlisted_problem_of(&source)?
            {
                names.push(stem);
                unlisted.push(problem);
            }
        }
        if is_one_folder && !unlisted.is_empty() {
            listed.clear();
        }
        unlisted.sort_by(|a, b| text::natural(&a.meta.name, &b.meta.name));
        listed.append(&mut unlisted);
        Ok(listed)
    }
}
