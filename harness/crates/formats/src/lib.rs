//! The ways in which problems are kept on disk. Every format is read as the same `Problem`, and some
//! can be written from one. Nothing here starts a program itself.
//!
//! - [`table`] lists the package formats, and is the way in to reading and writing any of them.
//!   A new format is one folder that defines a `PackageFormat`, its `mod` line here, and one row of that table.
//! - `kattis`, `polygon`, `cms`, `tps` and `library_checker` each hold one format.
//! - [`loose`] holds plain files of cases, and [`editors`] the cases that editors' plug-ins save.
//! - [`companion`] takes problems from the browser extension.
//! - `contest` is the folder around several packages.
//! - `reading` is what the readers share, and [`export`] is what the writers share.
//! - `changes` alters a problem once it is read: [`select`], [`samples`], [`subtasks`], [`suites`], [`tasks`], [`claims`] and [`store`].

mod changes;
mod cms;
pub mod companion;
mod contest;
pub mod context;
pub mod editors;
pub mod export;
mod format;
mod kattis;
mod library_checker;
pub mod loose;
mod polygon;
mod reading;
pub mod table;
#[cfg(test)]
mod testing;
mod tps;

pub use changes::{claims, samples, select, store, subtasks, suites, tasks};
