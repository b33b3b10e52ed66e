//! What holds for a whole command, whatever the problem.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{Languages, Size};

/// Its serialized form is what the shards of one class must agree on.
#[derive(Clone, Debug, Serialize)]
pub struct Settings {
    /// If unset, as many programs run at once as the cores and the memory allow.
    #[serde(skip)]
    pub jobs: Option<usize>,
    pub sandbox: SandboxMode,
    /// Paths that the user has opened to programs.
    #[serde(serialize_with = "count_only")]
    pub allow_read: Vec<PathBuf>,
    pub languages: Languages,
    #[serde(skip)]
    pub cache_size: Size,
    /// The flags that a command to run a case again must repeat, ready for a shell.
    #[serde(skip)]
    pub flags: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum SandboxMode {
    /// Use the protections that this system has, and say which are missing
    #[default]
    Auto,
    /// Refuse to run unless every protection is there
    Require,
    /// Keep the limits, but let programs do whatever you can
    Off,
}

/// The same folders may have other paths on other machines.
fn count_only<S: serde::Serializer>(paths: &[PathBuf], serializer: S) -> Result<S::Ok, S::Error> {
    paths.len().serialize(serializer)
}
