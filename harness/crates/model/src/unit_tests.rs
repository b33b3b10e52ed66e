//! Cases that are code: a suite of unit tests, or the statements of a batch request.

use std::path::PathBuf;

use judge_base::contents;
use serde::{Deserialize, Serialize};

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
    Suite(Box<Suite>),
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
    /// The stubs and solutions in that folder, which are not among the `files`.
    #[serde(skip)]
    pub left_out: Vec<String>,
    /// If set, only this file's tests count, and the other files are its helpers.
    pub entry: Option<String>,
    /// What the runner learned as it listed the tests. Only the runner reads it.
    pub plan: String,
    /// The modules that are worth importing before a run is forked.
    #[serde(skip)]
    pub preload: Vec<String>,
    /// Set if the tests are compiled with each submission.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub joined: Option<JoinedSuite>,
    /// Why the tests could not be listed.
    pub fault: Option<String>,
}

/// What it takes to build a suite together with a submission.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct JoinedSuite {
    /// The words of the tests that could name a type of the submission's, or its package.
    pub names: Vec<String>,
    /// The frameworks that the tests use, as the language's runner names them.
    pub frameworks: Vec<String>,
    /// The system's files that those need. They do not make it another suite on another machine.
    #[serde(skip_serializing)]
    pub libraries: Vec<String>,
}

/// Code that runs before a submission.
#[derive(Clone, Debug, Serialize)]
pub enum Prelude {
    /// LeetCode's imports, node classes and recursion depth.
    LeetCode,
    File(#[serde(serialize_with = "contents::of_path")] PathBuf),
}
