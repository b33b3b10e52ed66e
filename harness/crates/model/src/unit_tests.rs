//! Cases that are code: a suite of unit tests, or the statements of a batch request.

use std::path::PathBuf;

use judge_base::contents;
use serde::Serialize;

/// Each case is one test, which its [`CaseOptions::test`](crate::CaseOptions::test) names.
#[derive(Clone, Debug, Serialize)]
pub struct UnitTests {
    /// The row of the language table that the tests are written in.
    pub language: String,
    pub source: TestSource,
    /// A name that is the submission's, even if the language has a built-in of that name.
    pub function: Option<String>,
}

#[derive(Clone, Debug, Serialize)]
pub enum TestSource {
    Suite(Suite),
    /// Each test is a statement, and they run in order after this code.
    Statements {
        setup: String,
    },
}

/// Files of tests, which a framework such as pytest runs.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Suite {
    /// What messages call it.
    #[serde(skip)]
    pub label: String,
    /// The name of its folder, which the tests may import as a package.
    pub folder: String,
    /// Each file, with its path in that folder.
    #[serde(serialize_with = "contents::of_named_paths")]
    pub files: Vec<(String, PathBuf)>,
    /// If set, only this file's tests count, and the other files are its helpers.
    pub entry: Option<String>,
    /// What the runner learned as it listed the tests. Only the runner reads it.
    pub plan: String,
    /// The modules that are worth importing before a run is forked.
    #[serde(skip)]
    pub preload: Vec<String>,
    /// Why the tests could not be listed.
    pub fault: Option<String>,
}

/// Code that runs before a submission.
#[derive(Clone, Debug, Serialize)]
pub enum Prelude {
    /// LeetCode's imports, node classes and recursion depth.
    LeetCode,
    File(#[serde(serialize_with = "contents::of_path")] PathBuf),
}
