//! A class of students: their hand-ins, their marks, and how alike their programs are.
//!
//! Nothing here prints, or writes a file that the teacher asked for. It gives bytes and notes.
//!
//! | Module | Does |
//! |---|---|
//! | [`hand_ins`] | reads a class's folder or download, and picks each student's program for each problem |
//! | [`grade`] | judges those programs, and keeps each result so that grading can resume |
//! | [`shards`] | splits the grading among machines |
//! | [`roster`] | reads the list of a class, and matches it with the hand-ins |
//! | [`marks`] | applies the teacher's adjustments, and fills in the roster for uploading |
//! | [`feedback`] | words a result for the student, with nothing of the hidden cases |
//! | [`similar`] | ranks pairs of students by how alike their programs are |
//! | [`lms`] | holds all that is known of each learning management system (LMS), in a file each |
//!
//! They share `course` (the teacher's problems), `names` (comparing names), `spreadsheet` (CSV) and
//! `cells` (numbers and words in a sheet).

mod cells;
mod course;
pub mod feedback;
pub mod grade;
pub mod hand_ins;
pub mod lms;
pub mod marks;
mod names;
pub mod roster;
pub mod shards;
pub mod similar;
mod spreadsheet;
#[cfg(test)]
mod test_support;

pub use spreadsheet::without_formulas;
