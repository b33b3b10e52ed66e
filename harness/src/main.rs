//! `judge`, a local online judge: its settings, commands and reports. The judging itself is in
//! the crates under `harness/crates`.
//!
//! - `settings` reads and edits `judge.toml`, and lays a problem's settings over it.
//! - `targets` finds the problems and programs that the words of a command line mean.
//! - `commands` has a file or folder for each command, with its flags, its policy and its view.
//! - `cli` holds the flags and steps that several commands share.
//! - `report` prints results, and saves them as files.

mod cli;
mod commands;
mod report;
mod settings;
mod targets;

use std::process::ExitCode;

use judge_base::{Exit, Fault};

fn main() -> ExitCode {
    judge_base::set_build_identity(env!("JUDGE_BUILD"));
    judge_sandbox::serve_if_launcher();
    judge_sandbox::probe::try_if_asked();
    judge_engine::precompile_if_asked();
    let exit = commands::run().unwrap_or_else(|error| {
        report::console::error(&error);
        if error.is::<Fault>() { Exit::JudgeFailed } else { Exit::BadInput }
    });
    ExitCode::from(exit as u8)
}
