//! Finds the problem that a source file solves: the one of its name, or the cases that an editor
//! saved for it. No `judge.toml` need list such a problem.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use anyhow::Result;
use judge_base::{text, walk};
use judge_formats::context::own_program;
use judge_formats::editors::EditorCases;
use judge_model::{Problem, Program};

use super::loader::Loader;
use super::namesake;
use super::open::{ForSource, ProblemLocation};
use crate::settings::Config;

impl Loader {
    fn open_for(&self, name: String, path: PathBuf, for_source: ForSource) -> Result<Problem> {
        let (target, other);
        if self.config.problem_folders().contains(&(name.clone(), path.clone())) {
            (target, other) = (name.clone(), None);
        } else {
            let source = for_source.source.strip_prefix(&self.here).unwrap_or(for_source.source);
            (target, other) = (source.display().to_string(), self.other_config(&path)?);
        }
        let config = other.as_ref().unwrap_or(&self.config);
        self.open(ProblemLocation { name, path, target, config }, Some(for_source))
    }

    /// A problem of the source's own, with only the cases that an editor saved for it, if any.
    /// `source` is absolute.
    pub(super) fn new_problem_for(&self, source: &Path) -> Result<Problem> {
        let (name, folder) = (namesake::stem(source), source.with_file_name(""));
        let cases = self.config.folder.as_ref().unwrap_or(&folder).join("cases").join(&name);
        let mut problem = self.open_for(name, folder, ForSource { source, reads_folder: false })?;
        problem.meta.case_folder = Some(cases);
        Ok(problem)
    }

    /// The name and folder of the problem called `name`, for a source that lies in `folder`.
    fn folder_called(&self, name: &str, folder: &Path) -> Option<(String, PathBuf)> {
        let listed = self.config.problem_folders().into_iter();
        let listed = listed.filter(|(known, _)| known.eq_ignore_ascii_case(name));
        let listed = listed.min_by_key(|(known, _)| known != name);
        let unlisted = [name.to_owned(), name.to_lowercase()]
            .map(|name| (name.clone(), folder.join("cases").join(name)))
            .into_iter()
            .find(|(_, path)| path.is_dir());
        // Of two problems with one name, the one beside the source is meant.
        let is_elsewhere = Config::nearest(folder) != self.config.folder.as_deref();
        if is_elsewhere { unlisted.or(listed) } else { listed.or(unlisted) }
    }

    /// The problem that has the source's name, or the cases that an editor saved for it.
    pub(super) fn problem_of(&self, source: &Path) -> Result<Option<Problem>> {
        let source = walk::in_real_folder(&self.here.join(source));
        let Some(source) = &source.filter(|path| path.is_file()) else { return Ok(None) };
        let (folder, saved) = (source.with_file_name(""), EditorCases::of(source)?);
        let for_source = ForSource { source, reads_folder: true };
        let mut names = namesake::problem_names(source);
        // `a_slow.py` with cases of its own does not solve `a`.
        if !saved.is_empty() {
            names.truncate(1);
        }
        if let Some((name, path)) = names.iter().find_map(|name| self.folder_called(name, &folder))
        {
            return self.open_for(name, path, for_source).map(Some);
        }
        if saved.is_empty() {
            return Ok(None);
        }
        let are_loose_cases =
            saved.bundles.is_empty() && self.problem_names().is_empty() && folder == self.here;
        if !are_loose_cases {
            return self.new_problem_for(source).map(Some);
        }
        let own_folder = folder.join("cases").join(namesake::stem(source));
        let mut problem = self.open_for(namesake::stem(source), folder, for_source)?;
        namesake::drop_others_cases(&mut problem, source, &self.languages);
        // A case added beside the sources would be run against them all.
        if problem.tests.cases.iter().all(|case| namesake::editor_owner(case).is_some()) {
            problem.meta.case_folder = Some(own_folder);
        }
        Ok(Some(problem))
    }

    /// The sources of the working folder and of cargo-compete's `src/bin`, the one saved last first.
    fn contest_sources(&self) -> Vec<PathBuf> {
        let mut sources = namesake::sources_in(&self.here, &self.languages);
        sources.extend(namesake::sources_in(&self.here.join("src/bin"), &self.languages));
        sources.sort_by_cached_key(|path| Reverse(namesake::saved_at(path)));
        sources
    }

    /// Whether a folder `cases/NAME`, or an editor's cases, have the whole name of `source`.
    fn has_unlisted_problem(&self, source: &Path) -> Result<bool> {
        let stem = namesake::stem(source);
        let has_folder =
            [&stem, &stem.to_lowercase()].iter().any(|name| self.unlisted_folder(name).is_some());
        Ok(has_folder || !EditorCases::of(source)?.is_empty())
    }

    /// The source called `name` that has an unlisted problem.
    pub(super) fn unlisted_source(&self, name: &str) -> Result<Option<PathBuf>> {
        for source in self.contest_sources() {
            if namesake::stem(&source).eq_ignore_ascii_case(name)
                && self.has_unlisted_problem(&source)?
            {
                return Ok(Some(source));
            }
        }
        Ok(None)
    }

    /// The problem of `source`, which is its solver if it has no other.
    pub(super) fn problem_with_solver(&self, source: &Path) -> Result<Option<Problem>> {
        let Some(mut problem) = self.problem_of(source)? else { return Ok(None) };
        match problem.jury.solver.as_ref().and_then(Program::path) {
            // As the TARGET of an "again:" command, the source would run in the solver's place.
            Some(solver) if solver != source => problem.meta.target.clone_from(&problem.meta.name),
            Some(_) => {}
            None => problem.jury.solver = Some(own_program(source, &self.here)),
        }
        Ok(Some(problem))
    }

    /// The problems of the sources here that solve no listed one, in the order of their names.
    pub(super) fn unlisted_problems(&self) -> Result<Vec<Problem>> {
        let (mut names, mut problems) = (self.problem_names(), Vec::new());
        for source in self.contest_sources() {
            let stem = namesake::stem(&source);
            let is_new = !names.iter().any(|name| name.eq_ignore_ascii_case(&stem));
            if is_new && self.has_unlisted_problem(&source)? {
                names.push(stem);
                problems.extend(self.problem_with_solver(&source)?);
            }
        }
        problems.sort_by(|a, b| text::natural(&a.meta.name, &b.meta.name));
        Ok(problems)
    }
}
