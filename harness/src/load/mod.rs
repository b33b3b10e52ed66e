//! Reads what is on the disk: settings, case folders, packages and classes. Every format becomes
//! the same [`Problem`](crate::model::Problem), and nothing here runs a program.
//!
//! [`Loader`] (`targets`) finds the folder that a TARGET means and the `judge.toml` that governs
//! it (`config`), and `by_source` finds the one that a source file solves. Then `open` loads it: the
//! table in `formats` picks a package format's loader, or else `loose`, and the [`ProblemSettings`]
//! of `judge.toml` and of the flags are laid over the result.
//!
//! Loaders never import `formats` or `targets`. They share `context`, `walk` (listing files
//! safely), `clean` (CRLF, BOM and UTF-16), `duplicates`, `toml_error` and `yaml`. The olympiads'
//! formats also share `package_files` and `olympiad`.
//!
//! The rest reads what is not a problem: `class` a teacher's download and sheets, `requests` the
//! lines of `judge batch`, `companion` what the browser extension sends, and `saved` earlier results.

mod archive;
mod assign;
mod by_source;
mod claims;
pub mod class;
pub mod clean;
mod cms;
pub mod companion;
mod config;
mod context;
pub mod description;
mod duplicates;
mod editors;
mod formats;
mod kattis;
mod library_checker;
mod loose;
pub mod namesake;
mod olympiad;
mod open;
pub mod outputs;
mod package_files;
pub mod personal;
mod polygon;
pub mod read;
pub mod request_scope;
pub mod requests;
pub mod saved;
mod select;
mod settings;
mod subtasks;
mod targets;
mod tasks;
mod toml_error;
mod tps;
mod unlisted;
pub mod walk;
mod yaml;

pub use config::Config;
pub use formats::cases_in;
pub use select::{keep, keep_matching};
pub use settings::{ProblemSettings, headings};
pub use targets::{Loader, is_program};
pub use walk::is_clutter;
