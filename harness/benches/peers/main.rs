//! Measures the judge and the solvers beside their peers, in turn, and prints median ratios.

mod batch;
mod class;
mod compile;
mod evaluation;
mod harness;
mod measure;
mod memory;
mod solvers;
mod unit_tests;
mod waiting;

use std::path::PathBuf;

use anyhow::Result;
use clap::{Parser, ValueEnum};

use crate::measure::Bench;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Part {
    Cases,
    Output,
    Scale,
    Solvers,
    Class,
    Batch,
    Evaluation,
    Requests,
    Asserts,
    Functions,
    Compile,
    Python,
    Launcher,
    Input,
}

#[derive(Parser)]
struct Args {
    /// What to measure [default: everything]
    parts: Vec<Part>,
    /// How often each contender runs; slow ones run less often
    #[arg(long, default_value_t = 11, value_parser = clap::value_parser!(u8).range(1..))]
    rounds: u8,
    /// The absolute path of another build of the judge, to race on the static cases
    #[arg(long, value_name = "PROGRAM")]
    other_judge: Option<PathBuf>,
    /// Another Sudoku solver, which reads and prints what ours does; give it once for each
    #[arg(long, value_name = "PROGRAM")]
    sudoku_peer: Vec<PathBuf>,
    /// A file of Sudoku puzzles, one of 81 characters a line
    #[arg(long, value_name = "FILE")]
    sudoku_set: Vec<PathBuf>,
    /// Cargo passes this
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() -> Result<()> {
    let args = Args::parse();
    for &part in Part::value_variants()
        .iter()
        .filter(|part| args.parts.is_empty() || args.parts.contains(part))
    {
        let bench = Bench::new(args.rounds.into())?;
        match part {
            Part::Cases => harness::cases(&bench, args.other_judge.as_deref()),
            Part::Output => harness::output(&bench),
            Part::Scale => harness::scale(&bench),
            Part::Solvers => solvers::all(&bench, &args.sudoku_peer, &args.sudoku_set),
            Part::Class => class::all(&bench),
            Part::Compile => compile::all(&bench),
            Part::Python => waiting::python_cases(&bench),
            Part::Launcher => waiting::launcher_cpu(&bench),
            Part::Input => waiting::large_input(&bench),
            Part::Asserts => unit_tests::asserts(&bench),
            Part::Functions => unit_tests::function_cases(&bench),
            Part::Batch => batch::all(&bench),
            Part::Evaluation => evaluation::all(&bench),
            Part::Requests => evaluation::scale(&bench),
        }?;
    }
    Ok(())
}
