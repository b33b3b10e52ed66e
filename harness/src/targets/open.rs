//! Opens the problem at a known place: loads its folder, and lays each source of settings over it.
//!
//! The later of these wins: the format's own files, the user's personal `[defaults]`, the table in
//! a zip, an editor's saved limits, the project's `[defaults]`, the problem's table, and the flags.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use judge_base::{Size, TempDir, clean, lock};
use judge_engine::{BuildProfile, BuildRequest, Judge, ToolCall};
use judge_formats::context::{LoadContext, own_program};
use judge_formats::editors::EditorCases;
use judge_formats::{claims, loose, table, tasks};
use judge_model::{Checker, Problem, Program, Role, Task};

use super::loader::Loader;
use super::namesake;
use super::zips::ZipPlace;
use crate::settings::{Config, ProblemSettings, SettingsOrigin, withhold_answers};

/// A folder or archive to load, and the settings that go with it.
pub(super) struct ProblemLocation<'a> {
    pub name: String,
    pub path: PathBuf,
    /// What to type as TARGET to get this problem again.
    pub target: String,
    pub config: &'a Config,
}

/// The source that a problem is loaded for. The cases that an editor saved for it are added.
#[derive(Clone, Copy)]
pub(super) struct ForSource<'a> {
    pub source: &'a Path,
    /// Whether the problem's folder is read, or only holds the source.
    pub reads_folder: bool,
}

/// A zip of plain cases, as `export` makes, holds the table of the problem that it is.
fn table_in_zip(root: &Path) -> Option<ProblemSettings> {
    if !root.join(Config::FILE).is_file() {
        return None;
    }
    let config = Config::read(root).ok()?;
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
    let defaults = if table::is_package(&problem.meta.root) {
        config.defaults.for_package(problem)
    } else {
        config.defaults.clone()
    };
    defaults.apply(SettingsOrigin { folder, is_default: true }, problem).with_context(file)?;
    if let Some(table) = table {
        table.apply(SettingsOrigin { folder, is_default: false }, problem).with_context(file)?;
    }
    Ok(())
}

impl Loader {
    /// A package states its own limits and checker, and the user's personal defaults must not change them.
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

    /// Gives a listed problem the solver `solvers/NAME` or, if it has no other, the source of its
    /// name. Returns that source, if it was taken.
    fn find_solver(
        &self,
        project: &Path,
        name: &str,
        is_set_by_key: bool,
        problem: &mut Problem,
    ) -> Option<PathBuf> {
        let folder = project.join("solvers").join(name);
        if folder.exists() {
            problem.jury.solver = Some(own_program(&folder, project));
        }
        if is_set_by_key || problem.jury.solver.is_some() {
            return None;
        }
        let source = if Some(project) == self.config.folder.as_deref() {
            self.source_called(name)?
        } else {
            namesake::source_called(name, &[project], &self.languages)?
        };
        problem.jury.solver = Some(own_program(&source, project));
        Some(source)
    }

    /// What a script of the package at `root` prints. The package cannot be read without that.
    fn run_script(&self, script: &Program, root: &Path) -> Result<String> {
        let machine = self.machine.clone();
        let machine =
            machine.with_context(|| format!("this command cannot run {}", script.label))?;
        let judge = Judge::new(machine, &[Problem::new(String::new(), root.to_owned())], &[])?;
        let built = judge.builder.build(BuildRequest::tool(script), BuildProfile::Release);
        let runnable = built.map_err(|failure| failure.as_fault(Role::Generator, script))?;
        let scratch = TempDir::new()?;
        let path = scratch.path().join("printed");
        let mut printed = std::fs::File::create(&path)?;
        let outcome = judge.runner.run_tool(ToolCall::new(&runnable, &[]), &mut printed)?;
        ensure!(outcome.exit_code == Some(0), "{} {}", script.label, outcome.description);
        clean::read_text(&path, Size::mib(64))
    }

    pub(super) fn open(
        &self,
        location: ProblemLocation,
        for_source: Option<ForSource>,
    ) -> Result<Problem> {
        let ProblemLocation { name, path, target, config } = location;
        let in_zip = lock(&self.zips).follow(&path)?;
        let zip = if in_zip.is_some() { Some(path.as_path()) } else { None };
        let root = if let Some(ZipPlace { contents, folder, .. }) = &in_zip {
            // A part of a package would be read as loose cases, without its checker.
            let is_whole = folder == contents || table::is_package(folder);
            ensure!(is_whole, "{} is not a package", path.display());
            folder.clone()
        } else {
            path.canonicalize().with_context(|| {
                format!("cannot read {}, the folder of the problem {name}", path.display())
            })?
        };
        let project = config.folder.as_deref();
        let is_listed = config.problem_folders().iter().any(|(_, known)| *known == path);
        let table = if is_listed { config.problems.get(&name) } else { None };
        let zipped = if zip.is_some() { table_in_zip(&root) } else { None };
        // Some settings are needed before they are applied. Of these, the first that has one wins.
        let layers = [Some(&self.flags), table, zipped.as_ref(), Some(&config.defaults)];
        let layers = || layers.into_iter().flatten();
        let around = in_zip.as_ref().map(|place| place.contents.as_path()).or(project);
        let context = LoadContext {
            languages: &self.languages,
            reach: around.filter(|folder| root.starts_with(folder)).unwrap_or(&root),
            shared: &self.allow_read,
            archive: zip,
            not_cases: &self.not_cases,
            dialect: layers().find_map(|settings| settings.dialect),
            run_script: &|script| self.run_script(script, &root),
        };
        // The folder that a zip was unpacked into means nothing to the user.
        let shown = |text: &str| match zip {
            Some(zip) => text.replace(&*root.to_string_lossy(), &zip.to_string_lossy()),
            None => text.to_owned(),
        };
        let mut problem = if for_source.is_none_or(|for_source| for_source.reads_folder) {
            table::load(&name, &root, &context)
                .map_err(|error| anyhow!(shown(&format!("{error:#}"))))?
        } else {
            Problem::new(name.clone(), root.clone())
        };
        for note in &mut problem.notes {
            *note = shown(note);
        }
        problem.meta.target = target;
        if let Some(place) = in_zip {
            problem.meta.case_folder = None;
            problem.meta.archive = Some(place.zip);
        }

        self.apply_personal_defaults(&mut problem)?;
        if let Some(table) = &zipped {
            table.apply(SettingsOrigin { folder: &root, is_default: false }, &mut problem)?;
        }
        let mut source = None;
        if let Some(project) = project
            && is_listed
        {
            let is_set_by_key = layers().any(|settings| settings.solver.is_some());
            source = self.find_solver(project, &name, is_set_by_key, &mut problem);
        }
        let saved = match for_source.map(|for_source| for_source.source).or(source.as_deref()) {
            Some(source) => EditorCases::of(source)?,
            None => EditorCases::default(),
        };
        let is_interactive =
            layers().find_map(|settings| settings.interactive).unwrap_or(saved.is_interactive);
        lock(&self.unpacked).extend(saved.add_to(&mut problem)?);
        let mut placed = vec![(&self.flags, self.here.as_path())];
        if let Some(project) = project {
            placed.extend(table.map(|table| (table, project)));
            if !table::is_package(&root) {
                placed.push((&config.defaults, project));
            }
        }
        self.load_suite(&mut problem, &placed)?;
        apply_project(config, table, &name, &mut problem)?;
        self.flags.apply(SettingsOrigin { folder: &self.here, is_default: false }, &mut problem)?;

        tasks::check(&problem)?;
        if !table::is_package(&problem.meta.root) {
            claims::read(&mut problem, &self.languages)?;
        }
        if is_interactive {
            withhold_answers(&mut problem);
        }
        // A checker in the project's own `tools/` may be meant for any problem, unless some table names one.
        let names_tool =
            |table: &ProblemSettings| table.checker.is_some() || table.interactor.is_some();
        let mut in_project = Vec::new();
        if let Some(project) = project
            && is_listed
            && !table::is_package(&root)
            && !config.problems.values().any(names_tool)
        {
            in_project.extend(loose::stray_checkers(project));
            in_project.retain(|path| path.starts_with(project.join("tools")));
        }
        if matches!(problem.rules.checker, Checker::BuiltIn(_))
            && problem.rules.task.checks_output()
            && layers().all(|settings| settings.checker.is_none())
            && let Some(stray) = loose::stray_checkers(&root).chain(in_project).next()
        {
            let doubt = format!(
                "skipped {}: if it is the problem's checker or interactor, name it with --checker or --interactor, and if not, name a built-in checker",
                shown(&stray.to_string_lossy())
            );
            problem.add_doubt(doubt);
        }
        if matches!(problem.rules.task, Task::Batch)
            && !problem.rules.joins_own_code()
            && !table::is_package(&root)
            && let Some(stray) = loose::stray_grader(&root)
        {
            problem.add_doubt(format!(
                "skipped {}: if it is the problem's grader, name it with --grader, and if not, rename it",
                shown(&stray.to_string_lossy())
            ));
        }
        // Whoever has given the time limit has read the file.
        if !table::is_package(&root) && layers().all(|settings| settings.time.is_none()) {
            problem.doubts.extend(table::unread_settings(&root));
        }
        Ok(problem)
    }
}
