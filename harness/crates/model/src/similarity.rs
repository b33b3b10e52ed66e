//! What `similar` adds to a report. Like the rest, fields are never renamed or removed.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

/// Two students' programs for one problem.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct SimilarPair {
    pub problem: Arc<str>,
    pub a: Arc<str>,
    pub b: Arc<str>,
    /// From 0, for nothing in common, to 1.
    pub score: f32,
    /// Whether they share more than strangers in this class would.
    #[serde(default, rename = "flagged")]
    pub is_flagged: bool,
    /// Whether `b` is a known program, and no student of the class.
    #[serde(default, rename = "known", skip_serializing_if = "std::ops::Not::not")]
    pub is_known: bool,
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

/// Students whom a chain of flagged pairs connects.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SimilarGroup {
    pub problem: Arc<str>,
    pub students: Vec<Arc<str>>,
}

/// Two students, over all the problems that both have a program for.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct StudentPair {
    pub a: Arc<str>,
    pub b: Arc<str>,
    pub problems: usize,
    /// The problems on which they are flagged.
    pub flagged: Vec<Arc<str>>,
    /// A problem adds 1 if they are among the closest tenth of its pairs, 2 for a hundredth, and so on.
    pub surprise: f32,
}

/// What holds for one problem's programs as a whole.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ComparedProblem {
    pub problem: Arc<str>,
    /// Whether most programs could be copied whole, with new names, and not be flagged.
    #[serde(rename = "too_short")]
    pub is_too_short: bool,
    /// The students who have one and the same program, if they are most of the class.
    pub identical: Vec<Arc<str>>,
    /// Each other large set of students who have one program and no flag for it, unless the problem is too short.
    #[serde(default)]
    pub unflagged_copies: Vec<Vec<Arc<str>>>,
    /// The students whose programs are mostly code that was taken for starter code for being so common.
    pub mostly_common: Vec<Arc<str>>,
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
    /// Those with the most flags first, and then the most surprising.
    #[serde(default)]
    pub student_pairs: Vec<StudentPair>,
    #[serde(default)]
    pub compared_problems: Vec<ComparedProblem>,
    #[serde(default)]
    pub compared_sources: Vec<ComparedSource>,
}
