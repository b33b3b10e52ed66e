//! Reads `judge.toml` and the flags, and finds the problems that a command means.
//!
//! [`Loader`] (`targets`) finds the folder that a TARGET means and the `judge.toml` that governs
//! it (`config`), and `by_source` finds the one that a source file solves. Then `open` loads it, and
//! lays the [`ProblemSettings`] of `judge.toml` and of the flags over the result.

mod assign;
mod by_source;
mod config;
pub mod namesake;
mod open;
pub mod personal;
pub mod request_scope;
pub mod requests;
mod settings;
mod targets;
mod unlisted;

pub use config::Config;
pub use settings::{ProblemSettings, headings};
pub use targets::{Loader, is_program};
