//! A problem as the Competitive Companion browser extension sends it.
//!
//! Every text in it comes from a web page, and none is fit for a path or a terminal as it stands.

use judge_base::{Size, Time};
use serde::Deserialize;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct CompanionProblem {
    pub name: String,
    #[serde(default)]
    pub url: String,
    /// The judge and the contest.
    #[serde(default)]
    pub group: String,
    pub tests: Vec<CompanionTest>,
    #[serde(default)]
    pub input: CompanionStream,
    #[serde(default)]
    pub output: CompanionStream,
    interactive: Option<bool>,
    /// In milliseconds. A page that states no limit can give null, or 0.
    time_limit: Option<f64>,
    /// In megabytes.
    memory_limit: Option<f64>,
}

#[derive(Deserialize)]
pub struct CompanionTest {
    pub input: String,
    #[serde(default)]
    pub output: String,
}

/// Where a program reads or writes. With neither field, it is a standard stream.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct CompanionStream {
    pub file_name: Option<String>,
    /// The program is to read the newest file that matches this.
    pub pattern: Option<String>,
}

impl CompanionProblem {
    pub fn time(&self) -> Option<Time> {
        Time::from_seconds(self.time_limit? / 1000.0).ok()
    }

    pub fn memory(&self) -> Option<Size> {
        format!("{}MiB", self.memory_limit?).parse().ok()
    }

    pub fn is_interactive(&self) -> bool {
        self.interactive == Some(true)
    }
}
