//! Reads a class of students from a folder, or from the download of a learning management system.
//!
//! `class` takes these steps:
//!
//! 1. `folder` finds the class inside its wrappers, and `owners` sorts its entries by student.
//!    Both ask `entries` what is a student's work and what is not.
//! 2. `gather` lays out each student's files, unpacking archives and calling on `convert`.
//! 3. `choose` lists the programs that could be the student's work on each problem, given what
//!    `matching` reads in their names. For an output-only problem, `output_only` collects their files.

mod choose;
mod class;
mod convert;
mod entries;
mod folder;
mod gather;
mod matching;
mod output_only;
mod owners;
mod work;

pub use self::class::{Class, Student, read};
pub use self::work::{Candidate, NoProgram, Work};
pub use crate::course::Course;
