//! What a student may be told of a result, besides its marks and verdicts. Feedback takes no other
//! text from a result, so whatever is not put here stays with the teacher. These are saved as part
//! of a report, so fields may be added but never renamed or removed.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct PublicResult {
    /// The compiler's errors in the student's own files.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub compile_errors: String,
    /// The samples that failed.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub samples: Vec<PublicFailure>,
}

/// Why a sample failed. All the texts are already escaped.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct PublicFailure {
    pub name: String,
    pub message: String,
    pub expected: String,
    pub output: String,
    pub stderr: String,
    pub dialogue: String,
}

impl PublicResult {
    pub fn is_empty(&self) -> bool {
        self.compile_errors.is_empty() && self.samples.is_empty()
    }
}
