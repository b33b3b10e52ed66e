//! What the user has set: `judge.toml`, the flags that override it, and their own templates.
//!
//! [`Config`] is one `judge.toml`, and [`personal`] finds the one in the user's own folder.
//! [`ProblemSettings`] are the keys of a problem, which are also its flags. [`project`] adds problems
//! and keys to a folder's `judge.toml`, and [`starter`] gives the text of a new source.

mod config;
pub mod personal;
mod problem;
pub mod project;
pub mod starter;

pub use config::Config;
pub use problem::{ProblemSettings, SettingsOrigin, Switch, headings, withhold_answers};
