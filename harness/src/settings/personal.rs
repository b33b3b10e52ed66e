//! The user's own folder, `$XDG_CONFIG_HOME/judge`, which holds a `judge.toml` and templates.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use judge_base::{walk, xdg_folder};

use super::config::Config;

/// The real path of the user's own folder, if it exists.
fn folder() -> Option<PathBuf> {
    xdg_folder("XDG_CONFIG_HOME", ".config")?.canonicalize().ok()
}

/// The user's own settings, which the `judge.toml` of any folder overrides.
pub fn settings() -> Result<Config> {
    let Some(folder) = folder().filter(|folder| folder.join(Config::FILE).exists()) else {
        return Ok(Config::default());
    };
    let config = Config::read(&folder)?;
    ensure!(
        config.problems.is_empty(),
        "{}: a [problem] table belongs in the judge.toml beside that problem",
        folder.join(Config::FILE).display()
    );
    Ok(config)
}

/// The files called `template.EXT`, and then any others in `templates/`.
pub fn templates() -> Vec<PathBuf> {
    let Some(folder) = folder() else { return Vec::new() };
    let is_named = |path: &Path| path.file_stem().is_some_and(|stem| stem == "template");
    let mut paths = walk::entries(&folder);
    paths.retain(|path| is_named(path));
    paths.extend(walk::entries(&folder.join("templates")));
    paths.retain(|path| path.is_file());
    paths.sort_by_key(|path| !is_named(path));
    paths
}
