//! A folder of problems: its `judge.toml`, and its `cases/`.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use judge_base::skip::is_clutter;
use judge_base::{Existing, clean, write_whole};
use toml_edit::{DocumentMut, Item, Table, Value};

use super::config::{Config, MAX_SIZE};

const NEW_SETTINGS: &str = "# Each folder of cases/ is a problem. Every key is optional.\n";

/// The folder of the nearest `judge.toml`, or else the working folder.
pub struct Project {
    pub folder: PathBuf,
}

/// Writes a file that does not exist yet, with the folders on the way to it.
pub fn create_file(path: &Path, contents: &[u8]) -> Result<()> {
    if let Some(folder) = path.parent() {
        fs::create_dir_all(folder).with_context(|| format!("cannot make {}", folder.display()))?;
    }
    write_whole(path, Existing::Keep, |writer| Ok(writer.write_all(contents)?))
}

impl Project {
    pub fn here() -> Result<Self> {
        let here = std::env::current_dir().context("cannot find the working folder")?;
        Ok(Self { folder: Config::nearest(&here).unwrap_or(&here).to_owned() })
    }

    pub fn case_folder(&self, name: &str) -> PathBuf {
        self.folder.join("cases").join(name)
    }

    /// Makes `cases/NAME` and `judge.toml` where they are missing, and gives what it made.
    pub fn add_problem(&self, name: &str) -> Result<Vec<PathBuf>> {
        ensure!(
            Path::new(name).file_name().is_some_and(|last| last == name && !is_clutter(last)),
            "`{name}` cannot name a problem: use a name like a, with no folder"
        );
        let (cases, settings, mut made) = (self.case_folder(name), self.settings_file(), vec![]);
        if !cases.exists() && self.setting(name, "path")?.is_none() {
            fs::create_dir_all(&cases)
                .with_context(|| format!("cannot make {}", cases.display()))?;
            made.push(cases);
        }
        if settings.symlink_metadata().is_err() {
            create_file(&settings, NEW_SETTINGS.as_bytes())?;
            made.push(settings);
        }
        Ok(made)
    }

    fn settings_file(&self) -> PathBuf {
        self.folder.join(Config::FILE)
    }

    fn settings_text(&self) -> Result<String> {
        let path = self.settings_file();
        if path.exists() { clean::read_text(&path, MAX_SIZE) } else { Ok(String::new()) }
    }

    fn parse(&self, text: &str) -> Result<DocumentMut> {
        text.parse().with_context(|| format!("cannot read {}", self.settings_file().display()))
    }

    /// The text that the problem's own table has for `key`.
    pub fn setting(&self, problem: &str, key: &str) -> Result<Option<String>> {
        let document = self.parse(&self.settings_text()?)?;
        let value = document.get("problem").and_then(|all| all.get(problem)?.get(key)?.as_str());
        Ok(value.map(str::to_owned))
    }

    /// Adds the keys that the problem's table lacks. Every other key and comment stays as it is.
    pub fn add_settings(&self, problem: &str, settings: Vec<(&str, Value)>) -> Result<()> {
        let (path, before) = (self.settings_file(), self.settings_text()?);
        let mut document = self.parse(&before)?;
        // A comment at the end of the file would otherwise move below a new table.
        let trailing = document.trailing().as_str().unwrap_or_default().to_owned();
        let (mut parent, mut fresh) = (Table::new(), Table::new());
        parent.set_implicit(true);
        fresh.decor_mut().set_prefix(format!("{trailing}\n"));
        let not_a_table = || format!("{}: `problem.{problem}` is not a table", path.display());
        let all = document.entry("problem").or_insert(Item::Table(parent));
        let takes_comment = all.is_table() && all.get(problem).is_none();
        let all = all.as_table_like_mut().with_context(not_a_table)?;
        if !all.contains_key(problem) {
            all.insert(problem, Item::Table(fresh));
        }
        let table = all.get_mut(problem).and_then(Item::as_table_like_mut);
        let (table, mut is_changed) = (table.with_context(not_a_table)?, false);
        for (key, value) in settings {
            if !table.contains_key(key) {
                table.insert(key, Item::Value(value));
                is_changed = true;
            }
        }
        if !is_changed {
            return Ok(());
        }
        if takes_comment {
            document.set_trailing("");
        }
        let after = document.to_string();
        write_whole(&path, Existing::Replace, |writer| Ok(writer.write_all(after.as_bytes())?))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn adding_settings_keeps_every_key_and_comment() {
        let folder = tempfile::tempdir().unwrap();
        let project = Project { folder: folder.path().to_owned() };
        let before = "[problem.a]\ntime = '9s' # mine\n";
        fs::write(project.settings_file(), before).unwrap();
        project.add_settings("a", vec![("time", "1s".into()), ("url", "u".into())]).unwrap();
        assert_eq!(project.settings_text().unwrap(), format!("{before}url = \"u\"\n"));
    }
}
