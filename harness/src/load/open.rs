//! Opens the problem at a known place: loads its folder, and lays each source of settings over it.
//!
//! The later of these wins: the format's own files, the user's personal `[defaults]`, the table in
//! a zip, an editor's saved limits, the project's `[defaults]`, the problem's table, and the flags.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use judge_base::{TempDir, archive};
use judge_formats::context::{LoadContext, own_program};
use judge_formats::editors::EditorCases;
use judge_formats::{claims, loose, table, tasks};
use judge_model::{CaseFile, Checker, Problem};

use super::by_source::SourceTie;
use super::settings::SettingsOrigin;
use super::{Config, Loader, ProblemSettings, namesake};

/// A folder or archive to load, and the settings that go with it.
pub(super) struct ProblemLocation<'a> {
    pub name: String,
    pub path: PathBuf,
    /// What to type as TARGET to get this problem again.
    pub target: String,
    pub config: &'a Config,
}

/// The samples of an interactive problem are one possible dialogue, so no output can be checked against them.
fn withhold_answers(problem: &mut Problem) {
    let why = "the problem is interactive, so only an interactor can judge it; name one with --interactor";
    problem.tests.cases.iter_mut().for_each(|case| case.answer = CaseFile::Missing(why.into()));
}

/// A zip of plain cases, as `export` makes, holds the table of the problem that it is.
fn table_in_zip(root: &Path) -> Option<ProblemSettings> {
    let config = root.join(Config::FILE).is_file().then(|| Config::read(root).ok())??;
    config.problems.into_values().find(|table| table.path.as_deref() == Some(".".as_ref()))
}

/// Applies a project's `[defaults]`, and then the problem's own `table`.
fn apply_project(
    config: &Config,
    table: Option<&ProblemSettings>,
    name: &str,
    problem: &mut Problem,
) -> Result<()> {
    let Some(folder) = &config.folder else { return Ok(()) };
    let file = || format!("{}, for the problem {name}", folder.join(Config::FILE).display());
    let defaults = match table::is_package(&problem.meta.root) {
        true => config.defaults.for_package(problem),
        false => config.defaults.clone(),
    };
    defaults.apply(SettingsOrigin { folder, is_default: true }, problem).with_context(file)?;
    let origin = SettingsOrigin { folder, is_default: false };
    table.map_or(Ok(()), |table| table.apply(origin, problem)).with_context(file)
}

impl Loader {
    pub(super) fn open(
        &self,
        location: ProblemLocation,
        unpacked: &mut Vec<TempDir>,
    ) -> Result<Problem> {
        self.open_tied(location, None, unpacked)
    }

    /// A package states its own limits and checker, and a habit of the user's must not change them.
    fn apply_personal_defaults(&self, problem: &mut Problem) -> Result<()> {
        match &self.personal.folder {
            Some(folder) if !table::is_package(&problem.meta.root) => {
                let origin = SettingsOrigin { folder, is_default: true };
                let file = || folder.join(Config::FILE).display().to_string();
                self.personal.defaults.apply(origin, problem).with_context(file)
            }
            _ => Ok(()),
        }
    }

    /// Temporary folders that the problem needs are added to `unpacked`.
    pub(super) fn open_tied(
        &self,
        location: ProblemLocation,
        tie: Option<SourceTie>,
        unpacked: &mut Vec<TempDir>,
    ) -> Result<Problem> {
        let ProblemLocation { name, path, target, config } = location;
        let archive = archive::is_archive(&path).then(|| archive::unpack(&path)).transpose()?;
        let root = match &archive {
            Some(archive) => archive.root.clone(),
            None => path.canonicalize().with_context(|| {
                format!("cannot read {}, the folder of the problem {name}", path.display())
            })?,
        };
        let project = config.folder.as_deref();
        let reach = project.filter(|folder| root.starts_with(folder)).unwrap_or(&root);
        let zip = archive.as_ref().map(|_| path.as_path());
        let is_own = config.problem_folders().iter().any(|(_, known)| *known == path);
        let table = config.problems.get(&name).filter(|_| is_own);
        let zipped = zip.and_then(|_| table_in_zip(&root));
        let settings = [Some(&self.flags), table, zipped.as_ref(), Some(&config.defaults)];
        let context = LoadContext {
            languages: &self.languages,
            reach,
            archive: zip,
            not_cases: &self.not_cases,
            dialect: settings.into_iter().flatten().find_map(|settings| settings.dialect),
        };
        let loaded = match tie {
            Some(SourceTie { reads_folder: false, .. }) => {
                Ok(Problem::new(name.clone(), root.clone()))
            }
            _ => table::load(&name, &root, &context),
        };
        // The folder that a zip was unpacked into means nothing to the user.
        let shown = |text: &str| {
            zip.map_or(text.into(), |zip| {
                text.replace(&*root.to_string_lossy(), &zip.to_string_lossy())
            })
        };
        let mut problem = loaded.map_err(|error| anyhow!(shown(&format!("{error:#}"))))?;
        problem.notes.iter_mut().for_each(|note| *note = shown(note));
        problem.meta.target = target;
        if let Some(archive) = archive {
            problem.meta.case_folder = None;
            problem.meta.archive = path.canonicalize().ok();
            unpacked.push(archive.folder);
        }
        self.apply_personal_defaults(&mut problem)?;
        if let Some(table) = &zipped {
            table.apply(SettingsOrigin { folder: &root, is_default: false }, &mut problem)?;
        }
        let has_solver = |folder: &&Path| {
            problem.jury.solver.is_some()
                || folder.join("solvers").join(&name).exists()
                || settings.into_iter().flatten().any(|settings| settings.solver.is_some())
        };
        let mut source = None;
        if let Some(folder) = project.filter(|folder| is_own && !has_solver(folder)) {
            source = match config.folder == self.config.folder {
                true => self.source_called(&name),
                false => namesake::source_called(&name, &[folder], &self.languages),
            };
            problem.jury.solver = source.as_ref().map(|source| own_program(source, folder));
        }
        let source = tie.map(|tie| tie.source).or(source.as_deref());
        let saved = source.map(EditorCases::of).transpose()?.unwrap_or_default();
        let is_interactive =
            settings.into_iter().flatten().find_map(|settings| settings.interactive);
        let is_interactive = is_interactive.unwrap_or(saved.is_interactive);
        unpacked.extend(saved.add_to(&mut problem)?);
        if let Some(folder) = project.filter(|_| is_own) {
            let solver = Some(folder.join("solvers").join(&name)).filter(|path| path.exists());
            let own = solver.map(|solver| own_program(&solver, folder));
            problem.jury.solver = own.or(problem.jury.solver);
        }
        apply_project(config, table, &name, &mut problem)?;
        self.flags.apply(SettingsOrigin { folder: &self.here, is_default: false }, &mut problem)?;
        tasks::check(&problem)?;
        if !table::is_package(&problem.meta.root) {
            claims::read(&mut problem, &self.languages)?;
        }
        if is_interactive && problem.rules.task.checks_output() {
            withhold_answers(&mut problem);
        }
        if matches!(problem.rules.checker, Checker::BuiltIn(_))
            && problem.rules.task.checks_output()
            && self.flags.checker.is_none()
        {
            let note = |path: PathBuf| {
                format!(
                    "skipped {}: if it is the problem's checker or interactor, name it with --checker or --interactor",
                    shown(&path.to_string_lossy())
                )
            };
            problem.notes.extend(loose::stray_checkers(&root).next().map(note));
        }
        Ok(problem)
    }
}
