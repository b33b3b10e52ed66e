//! `testdata.yaml` and `test_group.yaml`: the settings that cases inherit from their folders.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::Result;
use judge_base::walk::Bounds;
use judge_model::Constants;

use super::data_case::DataCase;
use crate::reading::yaml::{YamlFile, YamlValue};

#[rustfmt::skip]
const KNOWN_KEYS: [&str; 23] = [
    "on_reject", "accept_score", "reject_score", "range", "grading", "grader_flags", "scoring",
    "input_validator_flags", "output_validator_flags", "max_score", "score_aggregation",
    "require_pass", "args", "input_validator_args", "output_validator_args", "full_feedback",
    "input_visualizer_args", "output_visualizer_args", "static_validation_score",
    "static_validator_args", "answer_validator_args", "hint", "description",
];

/// The settings of each folder below `data/`, by its path there.
pub struct FolderSettings(BTreeMap<String, YamlFile>);

fn ancestors(name: &str) -> impl Iterator<Item = &str> {
    [name].into_iter().chain(name.rmatch_indices('/').map(|(slash, _)| &name[..slash])).chain([""])
}

impl FolderSettings {
    /// A stored file wins over the settings that `generators.yaml` has `generated` for its folder.
    pub fn read(
        data: &Path,
        cases: &[DataCase],
        generated: &BTreeMap<String, YamlFile>,
        bounds: Bounds,
        constants: &Constants,
    ) -> Result<Self> {
        let names: BTreeSet<_> =
            cases.iter().flat_map(|case| ancestors(&case.name).skip(1)).collect();
        let read = |name: &str| {
            let newer = data.join(name).join("test_group.yaml");
            let file = if newer.exists() { newer } else { newer.with_file_name("testdata.yaml") };
            let settings = match generated.get(name) {
                Some(settings) if !file.exists() => settings.clone(),
                _ => YamlFile::read_with(file, bounds, constants)?,
            };
            Ok((name.to_owned(), settings))
        };
        names.into_iter().chain([""]).map(read).collect::<Result<_>>().map(Self)
    }

    /// The setting as the folder itself gives it.
    pub fn own<'a>(&'a self, folder: &str, key: &'a str) -> YamlValue<'a> {
        self.0.get(folder).map_or(YamlValue::absent(), |file| file.get(key))
    }

    /// The setting of the nearest folder at or above `name` that gives it.
    pub fn inherited<'a>(&'a self, name: &str, key: &'a str) -> YamlValue<'a> {
        let mut values = ancestors(name).map(|folder| self.own(folder, key));
        values.find(|value| value.is_set()).unwrap_or(YamlValue::absent())
    }

    /// The setting of every folder that gives it.
    pub fn all<'a>(&'a self, key: &'a str) -> impl Iterator<Item = YamlValue<'a>> {
        self.0.values().map(move |file| file.get(key)).filter(|value| value.is_set())
    }

    pub fn notes_on_unknown_keys(&self) -> Vec<String> {
        self.0.values().flat_map(|file| file.top().unknown_keys(&KNOWN_KEYS)).collect()
    }

    pub fn any_sets(&self, keys: &[&str]) -> bool {
        keys.iter().any(|key| self.all(key).next().is_some())
    }

    pub fn has_file(&self, folder: &str) -> bool {
        self.0.get(folder).is_some_and(YamlFile::exists)
    }

    /// Whether the folder has a settings file that is not empty.
    pub fn has_settings(&self, folder: &str) -> bool {
        self.0.get(folder).is_some_and(|file| file.top().is_set())
    }
}
