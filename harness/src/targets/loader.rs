//! The settings that are in force in the working folder.

use std::path::{Path, PathBuf};
use std::sync::Mutex;

use anyhow::{Context, Result, bail};
use judge_base::{TempDir, lock, walk};
use judge_class::hand_ins::Course;
use judge_engine::Settings;
use judge_languages::{Language, Languages, first_word, is_in_any_language};
use judge_model::Problem;

use super::namesake;
use super::zips::OpenZips;
use crate::settings::{Config, ProblemSettings, personal};

/// Loads problems. A loader must outlive its problems, as it holds what was unpacked for them.
pub struct Loader {
    /// The `judge.toml` nearest to the working folder.
    pub config: Config,
    pub languages: Languages,
    /// The real paths that the settings and the flags open to programs, and to a problem's links.
    pub allow_read: Vec<PathBuf>,
    /// Real paths of folders that hold no cases, wherever they lie.
    pub not_cases: Vec<PathBuf>,
    /// How programs are run, for the listing of a suite's or a package's tests.
    pub machine: Option<Settings>,
    pub(super) flags: ProblemSettings,
    /// The `judge.toml` in the user's own folder.
    pub(super) personal: Config,
    /// The real path of the working folder.
    pub(super) here: PathBuf,
    pub(super) zips: Mutex<OpenZips>,
    /// The folders into which editors' cases were written.
    pub(super) unpacked: Mutex<Vec<TempDir>>,
}

impl Loader {
    pub fn new(flags: ProblemSettings) -> Result<Self> {
        let here = std::env::current_dir().context("cannot find the working folder")?;
        Self::at(here, personal::settings()?, flags)
    }

    pub(super) fn at(here: PathBuf, personal: Config, flags: ProblemSettings) -> Result<Self> {
        let mut config = match Config::nearest(&here) {
            Some(folder) => Config::read(folder)?,
            None => Config::default(),
        };
        config.inherit_machine_settings(&personal);
        Ok(Self {
            languages: config.languages(),
            allow_read: config.allow_read.clone(),
            config,
            personal,
            not_cases: Vec::new(),
            machine: None,
            flags,
            here,
            zips: Mutex::default(),
            unpacked: Mutex::default(),
        })
    }

    /// The listed problems: those that `judge.toml` and the `cases/` beside it name.
    pub fn problem_names(&self) -> Vec<String> {
        self.config.problem_folders().into_iter().map(|(name, _)| name).collect()
    }

    pub fn is_listed(&self, name: &Path) -> bool {
        self.problem_names().iter().any(|known| name.as_os_str() == known.as_str())
    }

    /// Whether a listed problem has the whole name of `source`, in any letter case.
    pub fn lists_problem_of(&self, source: &Path) -> bool {
        let stem = namesake::stem(source);
        self.problem_names().iter().any(|name| name.eq_ignore_ascii_case(&stem))
    }

    /// The absolute path of `word`, if it is a file in a known language.
    pub fn source_at(&self, word: &Path) -> Option<PathBuf> {
        let path = walk::in_real_folder(&self.here.join(word))?;
        if path.is_file() && is_in_any_language(&self.languages, &path) { Some(path) } else { None }
    }

    /// The source `NAME.EXT` in the working folder, or else beside `judge.toml`.
    pub fn source_called(&self, name: &str) -> Option<PathBuf> {
        let mut folders = vec![self.here.as_path()];
        folders.extend(self.config.folder.as_deref());
        namesake::source_called(name, &folders, &self.languages)
    }

    /// The sources in the working folder, or beside `judge.toml`, that have a listed problem's name.
    pub fn named_sources(&self) -> Vec<PathBuf> {
        let (Some(project), names) = (&self.config.folder, self.problem_names()) else {
            return Vec::new();
        };
        let mut sources = namesake::sources_in(project, &self.languages);
        if self.here != *project {
            sources.extend(namesake::sources_in(&self.here, &self.languages));
        }
        sources.retain(|source| {
            names.iter().any(|name| name.eq_ignore_ascii_case(&namesake::stem(source)))
        });
        sources
    }

    /// The id of the language that has this id, name, extension or command, in any letter case.
    pub fn language(&self, typed: &str) -> Result<&str> {
        if let Some((id, _)) = self.languages.get_key_value(typed) {
            return Ok(id);
        }
        let ways: [fn(&str, &Language) -> Vec<String>; 4] = [
            |id, _| vec![id.to_owned()],
            |_, row| Vec::from_iter(row.name.clone()),
            |_, row| row.extensions.clone().unwrap_or_default(),
            |_, row| Vec::from_iter(row.build.as_deref().and_then(first_word)),
        ];
        for names_of in ways {
            let mut ids = self.languages.keys().filter(|id| {
                names_of(id, &self.languages[*id])
                    .iter()
                    .any(|name| name.eq_ignore_ascii_case(typed))
            });
            if let (Some(id), None) = (ids.next(), ids.next()) {
                return Ok(id);
            }
        }
        let known: Vec<_> = self.languages.keys().map(String::as_str).collect();
        bail!("there is no language called `{typed}`; there are {}", known.join(", "))
    }

    /// What the reader of a class must know, to grade these `problems`.
    pub fn course<'a>(&'a self, problems: &[Problem], language: Option<&'a str>) -> Course<'a> {
        let project = self.config.folder.as_deref();
        Course::new(problems, self.problem_names(), project, &self.languages, language)
    }

    /// Whether `path` is a temporary copy, which is gone when the loader is.
    pub fn is_unpacked(&self, path: &Path) -> bool {
        lock(&self.zips).holds(path)
            || lock(&self.unpacked).iter().any(|folder| path.starts_with(folder.path()))
    }

    /// The `judge.toml` that governs the real path `path`, if it is not the working folder's.
    pub(super) fn other_config(&self, path: &Path) -> Result<Option<Config>> {
        match Config::nearest(path) {
            Some(folder) if Some(folder) != self.config.folder.as_deref() => {
                Config::read(folder).map(Some)
            }
            _ => Ok(None),
        }
    }
}
