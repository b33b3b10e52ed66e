//! Reads a class of students from a folder, or from the download of a learning management system.
//!
//! `class` takes these steps:
//!
//! 1. `folder` finds the class inside its wrappers, and `owners` sorts its entries by student.
//!    Both ask `entries` what is a student's work and what is not.
//! 2. `gather` lays out each student's files, unpacking archives and calling on `convert`.
//! 3. `choose` picks the student's program for each problem, among the files that `matching` ties to
//!    it. For an output-only problem, `output_only` collects their files.

mod choose;
mod class;
mod companions;
mod convert;
mod entries;
mod folder;
mod gather;
mod matching;
mod output_only;
mod owners;
mod work;

pub use self::class::{Class, Student, read};
pub use self::work::{ChosenProgram, NoProgram};
pub use crate::course::Course;
