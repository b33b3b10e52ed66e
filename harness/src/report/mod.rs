//! Shows results in the terminal, and saves them as files. No other layer prints.
//!
//! - **Views** turn results into text, and print nothing themselves: [`terminal`] for `run`, [`grid`]
//!   and [`compare`] for `compare`, [`class`] for `grade`, and [`verify`], [`similar`], [`doctor`]
//!   and [`watch`]. They share the colours and alignment of [`style`].
//! - **Printing** goes through [`console`], which keeps text clear of the [`progress`] bar. [`add`],
//!   [`debug`], [`listen`], [`stress`] and [`class_progress`] print a workflow's events as they come.
//! - **Saved reports** have a file each (`json`, `junit`, `html`, `csv`) and are listed in
//!   [`ReportFormat`]. Each is made from a `Report` alone, so saved JSON can give any other later.
//!   [`feedback`] writes a file for each student, and [`lms_sheet`] and [`gradescope`] the marks for an LMS.
//!
//! Names, outputs and messages come from other people. Each view and format escapes them for its own
//! medium, starting from `text::visible` or `text::inline`.

pub mod add;
pub mod batch;
pub mod class;
pub mod class_progress;
pub mod compare;
pub mod console;
mod csv;
pub mod debug;
mod diff;
pub mod doctor;
pub mod events;
pub mod feedback;
pub mod gradescope;
pub mod grid;
mod hand_edits;
mod html;
mod interrupted;
mod junit;
pub mod listen;
pub mod lms_sheet;
mod near_misses;
pub mod progress;
mod review_page;
mod save;
pub mod similar;
pub mod stress;
pub mod style;
pub mod terminal;
pub mod unfinished;
pub mod verify;
pub mod watch;

pub use save::{Destinations, ReportFormat};
