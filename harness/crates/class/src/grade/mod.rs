//! Judges a class's programs, and keeps each result as it comes so that grading can resume.
//!
//! `grading` does the work. `trials` picks among a student's programs, `journal` keeps the results,
//! `stamps` notices a case that is edited meanwhile, and `excerpts` bounds how much text the report holds.
//! `tools` sees that no unproved checker or grader gives a mark.
//! `disclosure` picks out the text that a student may see.

mod disclosure;
mod excerpts;
mod grading;
mod journal;
mod stamps;
mod tools;
mod trials;

pub use grading::{ClassGrading, RunProgress};
pub use tools::require_proofs;
