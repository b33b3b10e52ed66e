//! What settings and commands change in a problem that has been read, whatever its format.

pub mod claims;
mod replace;
pub mod samples;
pub mod select;
pub mod store;
pub mod subtasks;
pub mod suites;
pub mod tasks;
