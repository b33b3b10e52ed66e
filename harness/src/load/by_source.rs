//! Finds the problem that a source file is a solution to.

use std::path::{Path, PathBuf};

use anyhow::Result;
use judge_formats::context::own_program;
use judge_formats::editors::EditorCases;
use judge_languages::is_in_any_language;
use judge_model::{Expectation, JurySubmission, Problem};

use super::open::ProblemLocation;
use super::targets::is_program;
use super::{Config, Loader, namesake};

/// The source that a problem is being loaded for, whose editor's cases are added to it.
#[derive(Clone, Copy)]
pub(super) struct SourceTie<'a> {
    pub source: &'a Path,
    /// Whether the problem's folder is read, or only holds the source.
    pub reads_folder: bool,
}

impl Loader {
    /// The source `NAME.EXT` in the working folder, or else beside `judge.toml`.
    pub fn source_called(&self, name: &str) -> Option<PathBuf> {
        let folders = [Some(self.here.as_path()), self.config.folder.as_deref()];
        namesake::source_called(
            name,
            &Vec::from_iter(folders.into_iter().flatten()),
            &self.languages,
        )
    }

    /// The source that a TARGET stands for: `a.cpp` itself, or `a` where that is no problem or folder.
    pub fn source_named_by(&self, target: &Path) -> Option<PathBuf> {
        let name = target.to_string_lossy();
        if self.problem_names().iter().any(|known| *known == name) {
            None
        } else if target.exists() {
            let is_source = is_program(target) && is_in_any_language(&self.languages, target);
            is_source.then(|| target.to_owned())
        } else {
            self.source_called(&name)
        }
    }

    fn shown(&self, path: &Path) -> String {
        path.strip_prefix(&self.here).unwrap_or(path).display().to_string()
    }

    fn open_for(&mut self, name: String, path: PathBuf, tie: SourceTie) -> Result<Problem> {
        let is_known = self.config.problem_folders().contains(&(name.clone(), path.clone()));
        let target = if is_known { name.clone() } else { self.shown(tie.source) };
        let other = Config::nearest(&path)
            .filter(|folder| !is_known && Some(*folder) != self.config.folder.as_deref());
        let other = other.map(Config::read).transpose()?;
        let config = other.as_ref().unwrap_or(&self.config);
        let mut unpacked = Vec::new();
        let location = ProblemLocation { name, path, target, config };
        let problem = self.open_tied(location, Some(tie), &mut unpacked)?;
        self.unpacked.append(&mut unpacked);
        Ok(problem)
    }

    /// A problem that has only the cases which an editor saved for `source`, if any.
    fn beside(&mut self, source: &Path) -> Result<Problem> {
        let (name, folder) = (namesake::stem(source), source.with_file_name(""));
        let cases = self.config.folder.as_ref().unwrap_or(&folder).join("cases").join(&name);
        let mut problem = self.open_for(name, folder, SourceTie { source, reads_folder: false })?;
        problem.meta.case_folder = Some(cases);
        Ok(problem)
    }

    /// The problem that has the source's name, or the cases that an editor saved for it.
    pub fn problem_of(&mut self, source: &Path) -> Result<Option<Problem>> {
        let Some(source) = &namesake::in_real_folder(source).filter(|path| path.is_file()) else {
            return Ok(None);
        };
        let (known, folder) = (self.config.problem_folders(), source.with_file_name(""));
        let (tie, saved) = (SourceTie { source, reads_folder: true }, EditorCases::of(source)?);
        let names = namesake::problem_names(source);
        // A source with cases of its own is no variant of another problem's.
        for name in names.iter().take(if saved.is_empty() { names.len() } else { 1 }) {
            let listed = known.iter().filter(|(known, _)| known.eq_ignore_ascii_case(name));
            let listed = listed.min_by_key(|(known, _)| known != name).cloned();
            let unlisted = [name.clone(), name.to_lowercase()]
                .map(|name| (name.clone(), folder.join("cases").join(name)))
                .into_iter()
                .find(|(_, path)| path.is_dir());
            // Of two problems with one name, the one beside the source is meant.
            let is_elsewhere = Config::nearest(&folder) != self.config.folder.as_deref();
            let found = if is_elsewhere { unlisted.or(listed) } else { listed.or(unlisted) };
            if let Some((name, path)) = found {
                return self.open_for(name, path, tie).map(Some);
            }
        }
        if saved.is_empty() {
            Ok(None)
        } else if saved.bundles.is_empty() && known.is_empty() && folder == self.here {
            let own_folder = folder.join("cases").join(namesake::stem(source));
            let mut problem = self.open_for(namesake::stem(source), folder, tie)?;
            namesake::drop_others_cases(&mut problem, source, &self.languages);
            // A case added beside the sources would be run against them all.
            if problem.tests.cases.iter().all(|case| namesake::editor_owner(case).is_some()) {
                problem.meta.case_folder = Some(own_folder);
            }
            Ok(Some(problem))
        } else {
            self.beside(source).map(Some)
        }
    }

    /// The source's problem, with the source as its solver. If it has none, that is the working
    /// folder where `needs_cases`, or else a problem with no cases.
    pub fn solved_by(&mut self, source: &Path, needs_cases: bool) -> Result<Problem> {
        let absolute = std::path::absolute(source)?;
        let mut problem = match self.problem_of(source)? {
            Some(problem) => problem,
            None if needs_cases && self.problem_names().is_empty() => {
                let whole = self.load(&[], true)?.remove(0);
                let has_only_sources =
                    whole.tests.cases.is_empty() && !whole.meta.root.join("tools").exists();
                if has_only_sources { self.beside(&absolute)? } else { whole }
            }
            None => self.beside(&absolute)?,
        };
        let program = own_program(&absolute, self.config.folder.as_ref().unwrap_or(&self.here));
        // By its name, the problem may have another solver, which a command to run a case again would run.
        problem.meta.target = self.shown(&absolute);
        // The problem's own solver can still give `stress` its answers.
        let own = problem.jury.solver.replace(program);
        let is_namesake =
            |path: &Path| self.source_called(&problem.meta.name).as_deref() == Some(path);
        if let Some(own) = own.filter(|own| !own.path().is_some_and(is_namesake)) {
            problem.jury.submissions.insert(0, JurySubmission::new(own, Expectation::accepted()));
        }
        Ok(problem)
    }

    /// Whether `path` is a temporary copy, which is gone when the loader is.
    pub fn is_unpacked(&self, path: &Path) -> bool {
        self.unpacked.iter().any(|folder| path.starts_with(folder.path()))
    }
}
