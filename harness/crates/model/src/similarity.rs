//! What `similar` adds to a report. Like the rest, fields are never renamed or removed.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

/// Two students' programs for one problem.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SimilarPair {
    pub problem: Arc<str>,
    pub a: Arc<str>,
    pub b: Arc<str>,
    /// From 0, for nothing in common, to 1.
    pub score: f32,
    /// Only the pairs that rank highest have their matches worked out.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub matches: Vec<MatchedLines>,
}

/// A passage that both programs have, as its first and last line in each, counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct MatchedLines {
    pub a: (u32, u32),
    pub b: (u32, u32),
}

/// Students whom a chain of high scores connects.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SimilarGroup {
    pub problem: Arc<str>,
    pub students: Vec<Arc<str>>,
}

/// The text that a pair's matches refer to: all the files of one student's program, escaped.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ComparedSource {
    pub problem: Arc<str>,
    pub student: Arc<str>,
    pub text: String,
    /// Each file's name, and the line of `text` that it starts on, counted from 1.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<(String, usize)>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Similarity {
    /// The most similar first.
    pub pairs: Vec<SimilarPair>,
    #[serde(default)]
    pub groups: Vec<SimilarGroup>,
    #[serde(default)]
    pub compared_sources: Vec<ComparedSource>,
}
