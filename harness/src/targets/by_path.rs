//! Finds the problems that a name or a path means.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use judge_base::{lock, text};
use judge_formats::{select, table};
use judge_model::{Case, CaseFile, Problem, Program, Source};

use super::loader::Loader;
use super::open::ProblemLocation;
use super::zips;
use crate::settings::Config;

/// Several folders under `cases/` look like the problems of a project, but only a judge.toml makes them so.
fn note_on_joined_folders(problem: &Problem) -> Option<String> {
    let cases = problem.meta.root.join("cases");
    let folder_of = |case: &Case| {
        let below = case.input.path()?.parent()?.strip_prefix(&cases).ok()?;
        Some(below.iter().next()?.to_string_lossy().into_owned())
    };
    let folders: BTreeSet<_> = problem.tests.cases.iter().map(folder_of).collect::<Option<_>>()?;
    let are_groups = folders.iter().any(|name| name.starts_with("sample"));
    if folders.len() < 2 || are_groups {
        return None;
    }
    Some(format!(
        "the folders of cases/ ({}) are judged as one problem; if each is a problem of its own, make an empty judge.toml here",
        text::some_of(&Vec::from_iter(folders), 60)
    ))
}

/// Keeps the cases that are `wanted`, if any are. A folder with none, such as `submissions/`,
/// stands for the whole problem.
fn narrow(problem: &mut Problem, wanted: impl Fn(&Case) -> bool) {
    if problem.tests.cases.iter().any(&wanted) {
        select::keep(problem, wanted);
    }
}

impl Loader {
    /// The problem that the working folder is or lies in or, beside a `judge.toml`, the listed ones.
    pub(super) fn working_folder(&self) -> Result<Vec<Problem>> {
        let mut problems = self.by_path(".".as_ref())?;
        if let (None, [problem]) = (&self.config.folder, &mut problems[..]) {
            problem.notes.extend(note_on_joined_folders(problem));
        }
        Ok(problems)
    }

    /// The listed problems, or else the working folder.
    pub(super) fn listed_problems(&self) -> Result<Vec<Problem>> {
        match &self.config.folder {
            Some(project) if !self.problem_names().is_empty() => self.by_path(project),
            _ => self.working_folder(),
        }
    }

    /// The folder `cases/NAME`, unless a `judge.toml` beside `cases` decides what the problems are.
    pub(super) fn unlisted_folder(&self, name: &str) -> Option<PathBuf> {
        let has_own_config = self.config.folder.as_ref() == Some(&self.here);
        let is_plain = Path::new(name).file_name().is_some_and(|last| last == name);
        let folder = Path::new("cases").join(name);
        if !has_own_config && is_plain && self.here.join(&folder).is_dir() {
            Some(folder)
        } else {
            None
        }
    }

    pub(super) fn unknown_target(&self, typed: &str) -> String {
        let hint = text::suggestion(typed, self.problem_names().iter().map(String::as_str));
        format!("there is no problem, folder or file called `{typed}`{hint}")
    }

    pub(super) fn by_name_or_path(&self, target: &Path) -> Result<Vec<Problem>> {
        let mut listed = self.config.problem_folders().into_iter();
        if let Some((name, path)) = listed.find(|(name, _)| target.as_os_str() == name.as_str()) {
            let location =
                ProblemLocation { target: name.clone(), name, path, config: &self.config };
            return Ok(vec![self.open(location, None)?]);
        }
        let full = self.here.join(target);
        if zips::split(&full).is_some() {
            return self.by_path(target);
        } else if !full.exists() {
            let typed = target.to_string_lossy();
            let Some(folder) = self.unlisted_folder(&typed) else {
                bail!(self.unknown_target(&typed));
            };
            return self.by_path(&folder);
        }
        ensure!(
            full.is_dir(),
            "{} is not a problem: name a folder of cases, a package or a zip",
            target.display()
        );
        self.by_path(target)
    }

    /// The `packages` below the real path `folder`, which was typed as `target`.
    fn contest(&self, target: &Path, folder: &Path, packages: &[PathBuf]) -> Vec<Problem> {
        let mut problems = Vec::new();
        for root in packages {
            let below = root.strip_prefix(folder).unwrap_or(root);
            let typed =
                if target == Path::new(".") { below.to_owned() } else { target.join(below) };
            // A package that cannot be read fails by itself, as one with a missing case does.
            let mut own = self.by_path(&typed).unwrap_or_else(|error| {
                let name = if root.is_file() { root.file_stem() } else { root.file_name() };
                let name = name.unwrap_or_default().to_string_lossy();
                let mut problem = Problem::new(name.into_owned(), root.clone());
                let missing = CaseFile::Missing(format!("{error:#}"));
                problem.tests.cases.push(Case::new("package", missing.clone(), missing));
                // It is never started, as its only case has no input.
                problem.jury.solver =
                    Some(Program::new("its solver", Source::Command("true".into())));
                problem.meta.target = typed.display().to_string();
                vec![problem]
            });
            if packages.iter().filter(|other| other.file_name() == root.file_name()).count() > 1 {
                for problem in &mut own {
                    problem.meta.name = below.display().to_string();
                }
            }
            problems.append(&mut own);
        }
        problems
    }

    fn by_path(&self, target: &Path) -> Result<Vec<Problem>> {
        let full = self.here.join(target);
        let real = match zips::split(&full) {
            Some((zip, rest)) => zip.canonicalize().map(|zip| zip.iter().chain(rest).collect()),
            None => full.canonicalize(),
        };
        let real = real.with_context(|| format!("cannot read {}", target.display()))?;
        let other = self.other_config(&real)?;
        let config = other.as_ref().unwrap_or(&self.config);
        let open = |name: String, path: PathBuf, target: String| {
            self.open(ProblemLocation { name, path, target, config }, None)
        };
        let open_listed = |(name, path): &(String, PathBuf)| {
            // The names of another folder's `judge.toml` mean nothing here.
            let target = if other.is_some() { path.display().to_string() } else { name.clone() };
            open(name.clone(), path.clone(), target)
        };
        let listed = config.problem_folders();
        let enclosing = listed
            .iter()
            .find(|(_, path)| path.canonicalize().is_ok_and(|folder| real.starts_with(folder)));
        let is_project = config
            .folder
            .as_ref()
            .is_some_and(|folder| *folder == real || folder.join("cases") == real);

        let mut problems = if let Some(enclosing) = enclosing {
            let mut problem = open_listed(enclosing)?;
            let group = real.strip_prefix(&problem.meta.root).unwrap_or(Path::new(""));
            narrow(&mut problem, |case| Path::new(&*case.name).starts_with(group));
            vec![problem]
        } else if is_project && !listed.is_empty() {
            listed.iter().map(open_listed).collect::<Result<_>>()?
        } else if let Some(root) = table::enclosing_package(&real) {
            let name = root.file_name().unwrap_or_default().to_string_lossy().into_owned();
            let mut problem = open(name, root.into(), root.display().to_string())?;
            // A whole folder of the package also stands for the cases that are not generated yet.
            if real.parent() != Some(root) {
                narrow(&mut problem, |case| {
                    case.input.path().is_some_and(|path| path.starts_with(&real))
                });
            }
            vec![problem]
        } else {
            let in_zip = lock(&self.zips).follow(&real)?;
            let is_zip = in_zip.as_ref().is_some_and(|place| place.folder == place.contents);
            let name = if is_zip { real.file_stem() } else { real.file_name() };
            let name = name.map_or("cases".into(), |name| name.to_string_lossy().into_owned());
            let whole = open(name, real.clone(), target.display().to_string());
            let folder = in_zip.map_or(real.clone(), |place| place.folder);
            match &table::contest_packages(&folder, whole.as_ref().ok()).unwrap_or_default()[..] {
                [] => vec![whole?],
                packages => return Ok(self.contest(target, &folder, packages)),
            }
        };
        // `[language]` can start commands outside the sandbox, so a download's own is never used.
        if let Some(other) = &other
            && let Some(folder) = &other.folder
            && other.has_machine_settings()
        {
            problems[0].notes.push(format!(
                "skipped [language] and [sandbox] in {}: they apply only when you run the judge in that folder",
                folder.join(Config::FILE).display()
            ));
        }
        Ok(problems)
    }
}
