//! A case or an example in `data/`, before its settings are applied.

use judge_model::CaseFile;

use crate::reading::yaml::YamlFile;

/// The files below `data/` that share a name, whether they are stored or `generators.yaml` makes them.
#[derive(Clone)]
pub struct DataCase {
    pub name: String,
    pub input: CaseFile,
    pub answer: CaseFile,
    /// An example of an output, to try the output validator on.
    pub output: Option<CaseFile>,
    /// If unset, the case's own settings are in the file beside it.
    pub settings: Option<YamlFile>,
}

impl DataCase {
    pub fn top_folder(&self) -> &str {
        self.name.split('/').next().unwrap_or_default()
    }
}
