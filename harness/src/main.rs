//! A local online judge. Data flows one way, and each layer uses only those above it in this list.

mod model;

mod process;

mod load;

mod judging;

mod workflows;

mod report;

mod cli;

use std::process::ExitCode;

use crate::model::{Exit, Fault};

fn main() -> ExitCode {
    process::serve_if_launcher();
    process::probe::try_if_asked();
    judging::precompile_if_asked();
    let exit = cli::run().unwrap_or_else(|error| {
        report::console::error(&error);
        if error.is::<Fault>() { Exit::JudgeFailed } else { Exit::BadInput }
    });
    ExitCode::from(exit as u8)
}
