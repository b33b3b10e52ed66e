//! The machine, the sandbox and the problems that results came from. These are saved as part of a
//! report, so fields may be added but never renamed or removed.

use serde::{Deserialize, Serialize};

use crate::score_text::plain_number;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Host {
    pub name: String,
    pub kernel: String,
    pub arch: String,
    pub cores: usize,
    pub jobs: usize,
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

/// The protections that programs really ran under.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct SandboxInfo {
    pub mode: SandboxMode,
    /// What kept the files closed, such as `landlock`. It is `partial` or `off` if something is missing.
    pub name: String,
    pub landlock_abi: u32,
    pub seccomp: bool,
    /// What programs could have done that a whole sandbox prevents.
    pub missing: Vec<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct ProblemInfo {
    pub name: String,
    pub checker: String,
    pub limits: LimitsInfo,
    /// In a class, the cases that students may see, from which their feedback is written.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub samples: Vec<SampleInfo>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct SampleInfo {
    pub name: String,
    /// The file's text, escaped.
    pub input: String,
    /// The file's text, escaped. It is absent if the case needs no answer.
    pub answer: Option<String>,
    /// The program's arguments, quoted for a shell.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub args: String,
    /// The name and the text of each file that it starts with, escaped.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<(String, String)>,
    /// The same for the files that it must leave.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub answer_files: Vec<(String, String)>,
    /// It is absent if it is 0.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub exit_code: Option<i32>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct LimitsInfo {
    #[serde(serialize_with = "plain_number")]
    pub time_ms: f64,
    pub memory_kib: u64,
    /// The smallest output limit of any case. Unless the user set it, a larger answer has a larger limit.
    pub output_kib: u64,
}
