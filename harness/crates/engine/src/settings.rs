//! What holds for a whole command, whatever the problem.

use std::path::PathBuf;

use judge_base::Size;
use judge_languages::Languages;
use judge_model::SandboxMode;
use serde::Serialize;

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
    /// The sources that are named after the project's problems. None is a part of another problem's program.
    #[serde(skip)]
    pub named_sources: Vec<PathBuf>,
    pub languages: Languages,
    #[serde(skip)]
    pub cache_size: Size,
    /// The arguments that a command to run a case again must repeat.
    #[serde(skip)]
    pub flags: Vec<String>,
    #[serde(skip)]
    pub proofs: ProofPolicy,
}

/// How a command has the problems' tools proved. The default suits one in which a tool gets written.
#[derive(Clone, Copy, Debug, Default)]
pub struct ProofPolicy {
    /// Whether the marks wait for a whole class, whose work can prove a tool.
    pub has_class: bool,
    /// Whether the command gives marks, and so stops at a failed proof where another only warns.
    pub is_binding: bool,
    /// Whether control runs are made again, even if the cache has their results.
    pub is_fresh: bool,
}

/// The same folders may have other paths on other machines.
fn count_only<S: serde::Serializer>(paths: &[PathBuf], serializer: S) -> Result<S::Ok, S::Error> {
    paths.len().serialize(serializer)
}
