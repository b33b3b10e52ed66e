//! What each learning management system (LMS) gives the teacher, and what it takes back.
//!
//! To add one, write a file like `canvas.rs`, declare it here, and give it a row in `table.rs`.
//! `rules` lists what such a file can say, and `download` and `sheet` hold what the files share.
//! No other part of the crate names an LMS.

mod blackboard;
mod canvas;
mod download;
pub mod gradescope;
mod moodle;
mod rules;
mod sheet;
mod table;

pub(crate) use download::LmsEntry;
pub use sheet::MarkColumn;
pub(crate) use sheet::{ColumnRequest, ExportedSheet};
pub(crate) use table::*;
