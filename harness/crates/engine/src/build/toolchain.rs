//! The set of installed programs that builds and runs a language.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use judge_languages::{Language, first_word};
use serde::{Serialize, Serializer};

use super::locate::{InstalledTool, ToolLookup, find};
use super::memo::Memo;
use crate::cache::Cache;

/// The programs that a language's lines start with, by the word that names them.
#[derive(Clone, Debug, Default)]
pub struct Toolchain(Vec<(String, Arc<InstalledTool>)>);

/// A build depends on which tools these are, and on the variables that they need.
impl Serialize for Toolchain {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.tools().map(|tool| (&tool.identity, &tool.env)))
    }
}

/// The tools that have been looked for so far. Each is looked for once.
#[derive(Default)]
pub struct Toolchains(Memo<String, ToolLookup>);

impl Toolchains {
    /// Finds the program called `word`, or remembers having found it.
    pub fn tool(&self, cache: &Cache, word: &str, row: Option<&Language>) -> ToolLookup {
        let name = format!("{word} {:?}", row.map(|row| (&row.locate, &row.version)));
        self.0.get_or_compute(name, || find(cache, word, row))
    }

    pub fn for_language(
        &self,
        cache: &Cache,
        id: &str,
        row: &Language,
    ) -> Result<Toolchain, String> {
        let mut toolchain = Toolchain::default();
        for word in [&row.build, &row.run].into_iter().flatten().filter_map(|line| first_word(line))
        {
            if toolchain.path_of(&word).is_none() {
                // The row says how to ask the first tool, its compiler, about itself.
                let described_by = if toolchain.0.is_empty() { Some(row) } else { None };
                let found = self.tool(cache, &word, described_by);
                let name = row.name.as_deref().unwrap_or(id);
                toolchain.add(
                    word,
                    found.map_err(|reason| format!("cannot run {name} programs: {reason}"))?,
                );
            }
        }
        // These lines are only tried, so their compilers need not be there.
        let others = [&row.fallback_build, &row.debug_build].into_iter().flatten();
        for word in others.filter_map(|line| first_word(line)) {
            if toolchain.path_of(&word).is_none()
                && let Ok(tool) = self.tool(cache, &word, None)
            {
                toolchain.add(word, tool);
            }
        }
        Ok(toolchain)
    }
}

impl Toolchain {
    pub fn add(&mut self, word: String, tool: Arc<InstalledTool>) {
        self.0.push((word, tool));
    }

    pub fn tools(&self) -> impl Iterator<Item = &InstalledTool> {
        self.0.iter().map(|(_, tool)| &**tool)
    }

    /// The tools that a line which starts with `command` needs. A compiled program may still need the
    /// compiler's libraries, unless they are the system's.
    pub fn for_command(&self, command: &str) -> Self {
        let needed = |(word, tool): &&(String, Arc<InstalledTool>)| {
            word == command || !tool.path.starts_with("/usr")
        };
        Self(self.0.iter().filter(needed).cloned().collect())
    }

    pub fn path_of(&self, word: &str) -> Option<&Path> {
        self.0.iter().find(|(known, _)| known == word).map(|(_, tool)| tool.path.as_path())
    }

    pub fn version(&self) -> String {
        self.tools().next().map(|tool| tool.version.clone()).unwrap_or_default()
    }

    pub fn read(&self) -> Vec<PathBuf> {
        self.tools().flat_map(|tool| tool.read.clone()).collect()
    }

    pub fn folders(&self) -> Vec<PathBuf> {
        self.tools().filter_map(|tool| tool.path.parent()).map(Path::to_owned).collect()
    }

    pub fn env(&self) -> Vec<(String, String)> {
        self.tools().flat_map(|tool| tool.env.clone()).collect()
    }
}
