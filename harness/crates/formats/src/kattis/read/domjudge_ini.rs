//! DOMjudge's own settings files.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use judge_base::walk::{self, Bounds};
use judge_base::{Size, Time, clean, text};

const INI: &str = "domjudge-problem.ini";

/// What `domjudge-problem.ini` and `.timelimit` say.
pub struct DomjudgeSettings {
    pub time: Option<Time>,
    /// The names, on a DOMjudge server, of a checker and a runner that replace the standard ones.
    special_compare: Option<String>,
    special_run: Option<String>,
}

fn side_file(root: &Path, name: &str, bounds: Bounds) -> Result<Option<String>> {
    let path = root.join(name);
    if !walk::exists_within(&path, bounds)? {
        return Ok(None);
    }
    clean::read_text(&path, Size::mib(1)).map(Some)
}

impl DomjudgeSettings {
    pub fn read(root: &Path, bounds: Bounds) -> Result<Self> {
        let ini = side_file(root, INI, bounds)?.unwrap_or_default();
        let setting = |wanted: &str| {
            let mut pairs = ini.lines().filter_map(|line| line.split_once('='));
            let (_, value) = pairs.find(|(key, _)| key.trim() == wanted)?;
            let value = value.split(';').next()?.trim().trim_matches(['\'', '"']);
            if value.is_empty() { None } else { Some(value.to_owned()) }
        };
        let stated = match setting("timelimit") {
            Some(value) => Some((INI, value)),
            None => side_file(root, ".timelimit", bounds)?.map(|value| (".timelimit", value)),
        };
        let parse = |(file, value): (&str, String)| {
            let seconds = value.trim().parse().ok();
            seconds.and_then(|seconds| Time::from_seconds(seconds).ok()).with_context(|| {
                let value = text::clip(value.trim(), 40);
                format!("{}: {value:?} is not a time limit in seconds", root.join(file).display())
            })
        };
        Ok(Self {
            time: stated.map(parse).transpose()?,
            special_compare: setting("special_compare").filter(|name| name != "compare"),
            special_run: setting("special_run").filter(|name| name != "run"),
        })
    }

    pub fn names_own_checker(&self) -> bool {
        self.special_compare.is_some()
    }

    /// An exported package names its server's programs and also holds them. Refuses one that only names them.
    pub fn ensure_programs_are_here(
        &self,
        root: &Path,
        has_validator: bool,
        is_interactive: bool,
    ) -> Result<()> {
        for (key, name, is_here) in [
            ("special_compare", &self.special_compare, has_validator),
            ("special_run", &self.special_run, has_validator && is_interactive),
        ] {
            ensure!(
                name.is_none() || is_here,
                "{}: {key} names a program on a DOMjudge server, which is not in the package",
                root.join(INI).display()
            );
        }
        Ok(())
    }
}
