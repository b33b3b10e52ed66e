//! Turns what the user typed as TARGET into problems, with their settings applied.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::by_source::SourceTie;
use super::context::{LoadContext, own_program};
use super::editors::EditorCases;
use super::settings::SettingsOrigin;
use super::{Config, ProblemSettings, archive, formats, loose, namesake, personal, select};
use crate::model::{Case, CaseFile, Checker, Languages, Problem, text};
use crate::process::TempDir;

/// Whether a TARGET is really a submission.
pub fn is_program(target: &Path) -> bool {
    target.is_file() && !archive::is_archive(target)
}

/// Loads problems. A loader must outlive its problems, as it holds what was unpacked for them.
pub struct Loader {
    /// The `judge.toml` nearest to the working folder.
    pub config: Config,
    pub languages: Languages,
    /// Real paths of folders that hold no cases, wherever they lie.
    pub not_cases: Vec<PathBuf>,
    flags: ProblemSettings,
    /// The `judge.toml` in the user's own folder.
    personal: Config,
    pub(super) here: PathBuf,
    pub(super) unpacked: Vec<TempDir>,
}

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

impl Loader {
    pub fn new(flags: ProblemSettings) -> Result<Self> {
        let here = std::env::current_dir().context("cannot find the working folder")?;
        let mut config = Config::nearest(&here).map(Config::read).transpose()?.unwrap_or_default();
        let personal = personal::settings()?;
        config.inherit_machine_settings(&personal);
        Ok(Self {
            languages: config.languages(),
            config,
            personal,
            not_cases: Vec::new(),
            flags,
            here,
            unpacked: Vec::new(),
        })
    }

    /// The problems that `judge.toml` and its `cases/` folder name.
    pub fn problem_names(&self) -> Vec<String> {
        self.config.problem_folders().into_iter().map(|(name, _)| name).collect()
    }

    /// With no target: the problems of `judge.toml`, or else the working folder.
    /// `for_submission` prefers a working folder below the project's.
    pub fn load(&mut self, targets: &[PathBuf], for_submission: bool) -> Result<Vec<Problem>> {
        let (mut problems, mut unpacked) = (Vec::<Problem>::new(), Vec::new());
        if targets.is_empty() {
            let project = self
                .config
                .folder
                .as_deref()
                .filter(|_| !for_submission && !self.config.problem_folders().is_empty());
            problems = self.by_path(project.unwrap_or(".".as_ref()), &mut unpacked)?;
        }
        for target in targets {
            let found = match self.unlisted_problem(target)? {
                Some(problem) => vec![problem],
                None => self.by_name_or_path(target, &mut unpacked)?,
            };
            for mut problem in found {
                if problems.iter().any(|other| other.meta.name == problem.meta.name) {
                    problem.meta.name.clone_from(&problem.meta.target);
                }
                if problems.iter().all(|other| {
                    other.meta.target != problem.meta.target
                        || other.tests.cases.len() != problem.tests.cases.len()
                }) {
                    problems.push(problem);
                }
            }
        }
        self.unpacked.append(&mut unpacked);
        Ok(problems)
    }

    fn by_name_or_path(&self, target: &Path, unpacked: &mut Vec<TempDir>) -> Result<Vec<Problem>> {
        let known = self.config.problem_folders();
        if let Some((name, path)) =
            known.iter().find(|(name, _)| target.as_os_str() == name.as_str()).cloned()
        {
            return Ok(vec![self.open(
                ProblemLocation { target: name.clone(), name, path, config: &self.config },
                unpacked,
            )?]);
        }
        if !target.exists() {
            let typed = target.to_string_lossy();
            if let Some(folder) = self.unlisted_folder(&typed) {
                return self.by_path(&folder, unpacked);
            }
            let hint = text::suggestion(&typed, known.iter().map(|(name, _)| name.as_str()));
            bail!("there is no problem, folder or file called `{typed}`{hint}");
        }
        ensure!(
            target.is_dir() || archive::is_archive(target),
            "{} is not a folder or a zip of cases; a program goes after -s",
            target.display()
        );
        self.by_path(target, unpacked)
    }

    fn by_path(&self, target: &Path, unpacked: &mut Vec<TempDir>) -> Result<Vec<Problem>> {
        let real =
            target.canonicalize().with_context(|| format!("cannot read {}", target.display()))?;
        let other =
            Config::nearest(&real).filter(|folder| Some(*folder) != self.config.folder.as_deref());
        let other = other.map(Config::read).transpose()?;
        let config = other.as_ref().unwrap_or(&self.config);
        let named = |(name, path): (String, PathBuf)| {
            let target = if other.is_some() { path.display().to_string() } else { name.clone() };
            ProblemLocation { name, path, target, config }
        };
        let known = config.problem_folders();
        let holder = known
            .iter()
            .find(|(_, path)| path.canonicalize().is_ok_and(|folder| real.starts_with(folder)));
        let is_project = config
            .folder
            .as_ref()
            .is_some_and(|folder| *folder == real || folder.join("cases") == real);

        let mut problems = if let Some(holder) = holder {
            let mut problem = self.open(named(holder.clone()), unpacked)?;
            let within = real.strip_prefix(&problem.meta.root).unwrap_or(Path::new("")).to_owned();
            // A folder with no cases, such as submissions/, stands for the whole problem.
            if problem.tests.cases.iter().any(|case| Path::new(&*case.name).starts_with(&within)) {
                select::keep(&mut problem, |case| Path::new(&*case.name).starts_with(&within));
            }
            vec![problem]
        } else if is_project && !known.is_empty() {
            known
                .into_iter()
                .map(|known| self.open(named(known), unpacked))
                .collect::<Result<_>>()?
        } else if let Some(root) = formats::enclosing_package(&real) {
            let name = root.file_name().unwrap_or_default().to_string_lossy().into_owned();
            let location = ProblemLocation {
                name,
                path: root.into(),
                target: root.display().to_string(),
                config,
            };
            let mut problem = self.open(location, unpacked)?;
            let is_within =
                |case: &Case| case.input.path().is_some_and(|path| path.starts_with(&real));
            // A whole folder of the package also stands for the cases that are not generated yet.
            if real.parent() != Some(root) && problem.tests.cases.iter().any(is_within) {
                select::keep(&mut problem, is_within);
            }
            vec![problem]
        } else {
            let name = if real.is_file() { real.file_stem() } else { real.file_name() };
            let name = name.map_or("cases".into(), |name| name.to_string_lossy().into_owned());
            vec![self.open(
                ProblemLocation { name, path: real, target: target.display().to_string(), config },
                unpacked,
            )?]
        };
        // Those tables start commands outside the sandbox, so a download must not bring its own.
        if let Some(folder) =
            other.filter(Config::has_machine_settings).and_then(|config| config.folder)
        {
            problems[0].notes.push(format!(
                "skipped [language] and [sandbox] in {}: they apply only when you run the judge in that folder",
                folder.join(Config::FILE).display()
            ));
        }
        Ok(problems)
    }

    fn open(&self, location: ProblemLocation, unpacked: &mut Vec<TempDir>) -> Result<Problem> {
        self.open_tied(location, None, unpacked)
    }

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
        // A zip of plain cases, as `export` makes, holds the table of the problem that it is.
        let zipped = zip
            .filter(|_| root.join(Config::FILE).is_file())
            .and_then(|_| Config::read(&root).ok());
        let mut zipped = zipped.iter().flat_map(|config| config.problems.values());
        let zipped = zipped.find(|table| table.path.as_deref() == Some(".".as_ref()));
        let settings = [Some(&self.flags), table, zipped, Some(&config.defaults)];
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
            _ => formats::load(&name, &root, &context),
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
        // A package states its own limits and checker, and a habit of the user's must not change them.
        if let Some(folder) = &self.personal.folder
            && !formats::is_package(&problem.meta.root)
        {
            let origin = SettingsOrigin { folder, is_default: true };
            let file = || folder.join(Config::FILE).display().to_string();
            self.personal.defaults.apply(origin, &mut problem).with_context(file)?;
        }
        if let Some(table) = zipped {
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
        if let Some(folder) = project {
            let file =
                || format!("{}, for the problem {name}", folder.join(Config::FILE).display());
            let solver = folder.join("solvers").join(&name);
            if is_own && solver.exists() {
                problem.jury.solver = Some(own_program(&solver, folder));
            }
            let defaults = match formats::is_package(&problem.meta.root) {
                true => config.defaults.for_package(&problem),
                false => config.defaults.clone(),
            };
            defaults
                .apply(SettingsOrigin { folder, is_default: true }, &mut problem)
                .with_context(file)?;
            if let Some(table) = table {
                table
                    .apply(SettingsOrigin { folder, is_default: false }, &mut problem)
                    .with_context(file)?;
            }
        }
        self.flags.apply(SettingsOrigin { folder: &self.here, is_default: false }, &mut problem)?;
        super::tasks::check(&problem)?;
        if !formats::is_package(&problem.meta.root) {
            super::claims::read(&mut problem, &self.languages)?;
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
