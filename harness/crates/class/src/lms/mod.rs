//! What each learning management system (LMS) gives the teacher, and what it takes back.
//!
//! To add one, write a file like `canvas.rs`, declare it here, and give it a row in `table.rs`.
//! `rules` lists what such a file can say, and `download` and `sheet` hold what the files share.
//! `unknown` refuses the download of a system that has no file here.
//! No other part of the crate names an LMS.

mod blackboard;
mod brightspace;
mod canvas;
mod download;
pub mod gradescope;
mod moodle;
mod rules;
mod sheet;
mod table;
mod unknown;

pub(crate) use download::LmsEntry;
pub use sheet::MarkColumn;
pub(crate) use sheet::{ColumnRequest, ExportedSheet, RowMatch, RowStatus};
pub(crate) use table::*;
