//! Judges several programs against one problem, to learn about the programs or about the problem.
//!
//! - [`compare`] ranks submissions by verdict (`ranking`) or by raw score (`scores`), times them
//!   against each other (`speed`), and finds where their outputs differ (`disagree`).
//! - [`verify`] checks the problem itself, with one file for each check: `inputs`, `examples`,
//!   `junk`, `unused`, `verdicts` and `margins`.

pub mod compare;
#[cfg(test)]
mod test_results;
pub mod verify;
