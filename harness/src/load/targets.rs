//! Turns what the user typed as TARGET into the places of problems, which `open` then loads.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use judge_base::{TempDir, archive, text};
use judge_class::hand_ins::Course;
use judge_formats::{select, table};
use judge_languages::Languages;
use judge_model::{Case, Problem};

use super::open::ProblemLocation;
use super::{Config, ProblemSettings, personal};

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
    pub(super) flags: ProblemSettings,
    /// The `judge.toml` in the user's own folder.
    pub(super) personal: Config,
    pub(super) here: PathBuf,
    pub(super) unpacked: Vec<TempDir>,
}

/// Several folders under `cases/` look like the problems of a project, but only a judge.toml makes them so.
fn note_on_joined_folders(problem: &Problem) -> Option<String> {
    let cases = problem.meta.root.join("cases");
    let folder_of = |case: &Case| {
        let below = case.input.path()?.parent()?.strip_prefix(&cases).ok()?;
        Some(below.iter().next()?.to_string_lossy().into_owned())
    };
    let folders: BTreeSet<_> = problem.tests.cases.iter().map(folder_of).collect::<Option<_>>()?;
    let are_groups = folders.iter().any(|name| name.starts_with("sample"));
    (folders.len() > 1 && !are_groups).then(|| {
        format!(
            "the folders of cases/ ({}) are judged as one problem; if each is a problem of its own, make an empty judge.toml here",
            text::some_of(&Vec::from_iter(folders), 60)
        )
    })
}

impl Loader {
    /// What the reader of a class must know, to grade these `problems`.
    pub fn course<'a>(&'a self, problems: &[Problem], language: Option<&'a str>) -> Course<'a> {
        Course::new(
            problems,
            self.problem_names(),
            self.config.folder.as_deref(),
            &self.languages,
            language,
        )
    }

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
            if let (None, [problem]) = (&self.config.folder, &mut problems[..]) {
                problem.notes.extend(note_on_joined_folders(problem));
            }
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
        } else if let Some(root) = table::enclosing_package(&real) {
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
}
