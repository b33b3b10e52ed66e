//! Judges a class's programs, and keeps each result as it comes so that grading can resume.
//!
//! `grading` does the work. `journal` keeps the results, `stamps` notices a case that is edited
//! meanwhile, and `excerpts` bounds how much text the report holds.

mod excerpts;
mod grading;
mod journal;
mod stamps;

pub use grading::{ClassGrading, ClassGrading as ClassGrader, RunProgress};

pub use crate::marks as adjust;
pub use crate::shards::slurm;
