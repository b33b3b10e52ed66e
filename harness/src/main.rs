//! A local online judge. Data flows one way, and each layer uses only those above it in this list.

mod load;

mod workflows;

mod report;

mod cli;

use std::process::ExitCode;

use judge_base::{Exit, Fault};

fn main() -> ExitCode {
    judge_sandbox::serve_if_launcher();
    judge_sandbox::probe::try_if_asked();
    judge_engine::precompile_if_asked();
    let exit = cli::run().unwrap_or_else(|error| {
        report::console::error(&error);
        if error.is::<Fault>() { Exit::JudgeFailed } else { Exit::BadInput }
    });
    ExitCode::from(exit as u8)
}
