//! Runs programs in order to learn about them, about the problem or about the machine.
//!
//! - [`compare`] ranks submissions by verdict (`ranking`) or by raw score (`scores`), times them
//!   against each other (`speed`), and finds where their outputs differ (`disagree`).
//! - [`verify`] checks the problem itself, with one file for each check: `inputs`, `examples`,
//!   `junk`, `unused`, `verdicts` and `margins`.
//! - [`debug`] runs one case under the sanitizers, or inside a debugger.
//! - [`add`] checks new cases, and records the answers that they lack.
//! - [`doctor`] tries the machine's toolchains, protections and limits.

pub mod add;
pub mod compare;
pub mod debug;
pub mod doctor;
#[cfg(test)]
mod test_results;
pub mod verify;
