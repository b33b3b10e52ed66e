//! Shows results in the terminal, and saves them as files. A view that only one command needs is beside that command.
//!
//! - **Views** turn results into text, and print nothing themselves: [`terminal`] for `run`,
//!   [`class`] for `grade`, and [`compare`], [`verify`] and [`similar`]. `judge report` shows them
//!   again from saved results. They share the colours and alignment of [`style`].
//! - **Printing** goes through [`console`], which keeps text clear of the [`progress`] bar.
//! - **Saved reports** have a file each (`json`, `junit`, `html`, `csv`) and are listed in
//!   [`ReportFormat`]. Each is made from a `Report` alone, so saved JSON can give any other later.
//!   [`feedback`] writes a file for each student, and [`lms_sheet`] and [`gradescope`] the marks for an LMS.
//!
//! Names, outputs and messages come from other people. Each view and format escapes them for its own
//! medium, starting from `text::visible` or `text::inline`.

pub mod class;
pub mod compare;
pub mod console;
mod csv;
mod diff;
pub mod events;
pub mod feedback;
pub mod gradescope;
mod hand_edits;
mod html;
pub mod interrupted;
mod junit;
pub mod lms_sheet;
mod near_misses;
pub mod progress;
pub mod regrade;
mod review_page;
mod save;
pub mod similar;
pub mod style;
pub mod terminal;
pub mod unfinished;
pub mod verify;

pub use save::{Destinations, ReportFormat};
