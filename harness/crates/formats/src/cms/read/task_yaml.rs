//! `task.yaml`, or task-maker's `task.yaml.orig`.

use anyhow::{Context, Result};
use judge_base::walk;

use crate::reading::package_files::PackageFiles;
use crate::reading::yaml::{YamlFile, YamlValue};

const ORIGINAL: &str = "task.yaml.orig";
const PLAIN: &str = "task.yaml";
pub const MARKS: [&str; 2] = [ORIGINAL, PLAIN];

pub struct TaskYaml {
    pub file: YamlFile,
    pub label: String,
    /// Whether it is `task.yaml.orig`.
    pub is_original: bool,
}

impl TaskYaml {
    pub fn read(files: &PackageFiles) -> Result<Self> {
        let is_original = files.file(ORIGINAL)?.is_some();
        let name = if is_original { ORIGINAL } else { PLAIN };
        let file = YamlFile::read(files.root().join(name), files.bounds())?;
        Ok(Self { file, label: files.label(name), is_original })
    }

    /// A key, under its English name or its older Italian one.
    pub fn get(&self, key: &'static str, older: &'static str) -> YamlValue<'_> {
        self.file.get(key).or(self.file.get(older))
    }

    /// The name that graders know a submission by. task-maker takes the folder's name instead.
    pub fn task_name(&self) -> Result<Option<String>> {
        if self.is_original {
            return Ok(None);
        }
        let name = self.get("name", "nome_breve").text()?;
        name.map(|name| walk::plain_name(&name)).transpose().with_context(|| self.label.clone())
    }

    /// The file that `infile` or `outfile` names. An empty name means a standard stream.
    pub fn stream_file(&self, key: &str, usual: &str) -> Result<Option<String>> {
        let name = match self.file.top().entries().find(|(known, _)| *known == key) {
            Some((_, value)) => value.text()?.filter(|name| !name.is_empty()),
            None if self.is_original => None,
            None => Some(usual.to_owned()),
        };
        name.map(|name| walk::plain_name(&name))
            .transpose()
            .with_context(|| format!("{}: {key}", self.label))
    }
}
