//! Finds and reads `judge.toml`.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use anyhow::Result;
use judge_base::skip::is_clutter;
use judge_base::{Size, clean, text, toml_error};
use judge_languages::{Language, Languages, check_language, with_user_rows};
use serde::Deserialize;
use toml::Spanned;

use super::problem::ProblemSettings;

pub(super) const MAX_SIZE: Size = Size::mib(1);

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct ConfigFile {
    defaults: Option<Spanned<ProblemSettings>>,
    problem: BTreeMap<String, ProblemSettings>,
    language: BTreeMap<String, Spanned<Language>>,
    sandbox: SandboxTable,
    cache: CacheTable,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct SandboxTable {
    allow_read: Vec<Spanned<PathBuf>>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct CacheTable {
    size: Option<Size>,
}

#[derive(Default)]
pub struct Config {
    /// The real path of the folder that holds the file, if there is one.
    pub folder: Option<PathBuf>,
    pub defaults: ProblemSettings,
    pub problems: BTreeMap<String, ProblemSettings>,
    /// The user's `[language.NAME]` tables.
    rows: Languages,
    pub allow_read: Vec<PathBuf>,
    pub cache_size: Option<Size>,
    /// Whether `[language]` or `[sandbox]` was skipped because another user owns the file.
    is_distrusted: bool,
}

/// The users whose files may start commands: this one and, under `sudo`, the one who called it.
fn trusted_users() -> Vec<u32> {
    let user = rustix::process::geteuid();
    let mut users = vec![user.as_raw()];
    if user.is_root() {
        users.extend(std::env::var("SUDO_UID").ok().and_then(|text| text.parse::<u32>().ok()));
    }
    users
}

/// Whether one of `users` owns the file and, if it is a link, the link too.
fn is_owned_by(path: &Path, users: &[u32]) -> bool {
    let owners = [path.symlink_metadata(), path.metadata()];
    owners.iter().all(|data| data.as_ref().is_ok_and(|data| users.contains(&data.uid())))
}

impl Config {
    pub const FILE: &str = "judge.toml";

    /// The folder of the nearest file, in or above the real path `start`.
    pub fn nearest(start: &Path) -> Option<&Path> {
        start.ancestors().find(|folder| folder.join(Self::FILE).symlink_metadata().is_ok())
    }

    pub fn read(folder: &Path) -> Result<Self> {
        Self::read_trusting(folder, &trusted_users())
    }

    fn read_trusting(folder: &Path, users: &[u32]) -> Result<Self> {
        let path = folder.join(Self::FILE);
        // The owner is asked for twice, so that a file swapped in between is not trusted either way.
        let was_owned = is_owned_by(&path, users);
        let source = clean::read_text(&path, MAX_SIZE)?;
        let is_trusted = was_owned && is_owned_by(&path, users);
        let document: ConfigFile = toml_error::parse(&path, &source)?;
        let at = |span, message: &str| toml_error::at(&path, &source, span, message);

        if let Some(defaults) = &document.defaults
            && defaults.get_ref().path.is_some()
        {
            return Err(at(
                defaults.span(),
                "`path` belongs to one problem, in a [problem.NAME] table",
            ));
        }
        let mut config = Self {
            folder: Some(folder.to_owned()),
            defaults: document.defaults.map(Spanned::into_inner).unwrap_or_default(),
            problems: document.problem,
            cache_size: document.cache.size,
            ..Self::default()
        };
        // Anyone can leave a judge.toml in a shared folder such as /tmp, above the user's own.
        if !is_trusted {
            config.is_distrusted =
                !document.language.is_empty() || !document.sandbox.allow_read.is_empty();
            return Ok(config);
        }
        for (id, row) in document.language {
            check_language(&id, row.get_ref())
                .map_err(|error| at(row.span(), &format!("{error:#}")))?;
            let mut row = row.into_inner();
            for extension in row.extensions.iter_mut().chain(&mut row.headers).flatten() {
                *extension = extension.trim_start_matches('.').to_owned();
            }
            row.flags_folder = Some(folder.to_owned());
            config.rows.insert(id, row);
        }
        for allowed in document.sandbox.allow_read {
            let full = match (allowed.get_ref().strip_prefix("~"), std::env::home_dir()) {
                (Ok(rest), Some(home)) => home.join(rest),
                _ => folder.join(allowed.get_ref()),
            };
            let real = full
                .canonicalize()
                .map_err(|error| at(allowed.span(), &format!("cannot open it: {error}")))?;
            config.allow_read.push(real);
        }
        Ok(config)
    }

    /// Takes from `base` the languages, open paths and cache size that this file does not set.
    pub fn inherit_machine_settings(&mut self, base: &Self) {
        for (id, row) in &base.rows {
            let mut row = row.clone();
            for other in self.rows.iter().filter(|(other, _)| *other != id).map(|(_, row)| row) {
                if let Some(extensions) = &mut row.extensions {
                    extensions.retain(|end| !other.has_extension(end));
                }
            }
            let own = self.rows.remove(id).unwrap_or_default();
            self.rows.insert(id.clone(), own.over(row));
        }
        self.allow_read.extend(base.allow_read.clone());
        self.cache_size = self.cache_size.or(base.cache_size);
    }

    /// The built-in table with the user's rows over it.
    pub fn languages(&self) -> Languages {
        with_user_rows(&self.rows)
    }

    /// Whether the file changes how programs are built or confined.
    pub fn has_machine_settings(&self) -> bool {
        self.is_distrusted || !self.rows.is_empty() || !self.allow_read.is_empty()
    }

    /// Says what was skipped because another user owns the file, if anything was.
    pub fn distrust_note(&self) -> Option<String> {
        if !self.is_distrusted {
            return None;
        }
        let file = self.folder.as_ref()?.join(Self::FILE);
        Some(format!(
            "skipped [language] and [sandbox] in {}: they can start commands, and another user owns the file; to use them, put them in a judge.toml of your own",
            file.display()
        ))
    }

    /// Each problem's name and folder: those with a table, and the folders of `cases/`.
    pub fn problem_folders(&self) -> Vec<(String, PathBuf)> {
        let Some(folder) = &self.folder else { return Vec::new() };
        let place = |name: &str, options: &ProblemSettings| {
            folder.join(options.path.clone().unwrap_or_else(|| Path::new("cases").join(name)))
        };
        let mut found: Vec<_> = self
            .problems
            .iter()
            .map(|(name, options)| (name.clone(), place(name, options)))
            .collect();
        let taken: Vec<_> = found.iter().filter_map(|(_, path)| path.canonicalize().ok()).collect();
        for entry in fs::read_dir(folder.join("cases")).into_iter().flatten().flatten() {
            let (name, path) = (entry.file_name().to_string_lossy().into_owned(), entry.path());
            let is_new = !self.problems.contains_key(&name)
                && path.canonicalize().is_ok_and(|real| !taken.contains(&real));
            if is_new && path.is_dir() && !is_clutter(&entry.file_name()) {
                found.push((name, path));
            }
        }
        found.sort_by(|a, b| text::natural(&a.0, &b.0));
        found
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn another_users_file_gives_only_problem_settings() {
        let folder = tempfile::tempdir().unwrap();
        let text = "defaults.time = '3s'\nlanguage.c.run = 'other'\nsandbox.allow_read = ['.']";
        fs::write(folder.path().join(Config::FILE), text).unwrap();
        let own = Config::read(folder.path()).unwrap();
        assert_eq!(own.languages()["c"].run.as_deref(), Some("other"));
        assert!(own.allow_read.len() == 1 && own.distrust_note().is_none());

        let stranger = rustix::process::geteuid().as_raw() + 1;
        let foreign = Config::read_trusting(folder.path(), &[stranger]).unwrap();
        assert_eq!(foreign.languages()["c"].run.as_deref(), Some("{exe}"));
        assert!(foreign.allow_read.is_empty() && foreign.defaults.time.is_some());
        assert!(foreign.distrust_note().unwrap().contains("another user"));
    }

    #[test]
    fn the_problems_are_the_tables_and_the_other_folders_of_cases() {
        let folder = tempfile::tempdir().unwrap();
        for name in ["p10", "p2", "renamed", ".git"] {
            fs::create_dir_all(folder.path().join("cases").join(name)).unwrap();
        }
        fs::write(folder.path().join(Config::FILE), "problem.q.path = 'cases/renamed'").unwrap();
        let problems = Config::read(folder.path()).unwrap().problem_folders();
        let names: Vec<_> = problems.iter().map(|(name, _)| name).collect();
        assert_eq!(names, ["p2", "p10", "q"]);
    }
}
