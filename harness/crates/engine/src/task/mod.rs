//! Runs a submission on a case in the way that its kind of task asks. Each kind has one file here.

pub mod command_line;
mod communication;
mod function;
mod interactive;
mod ordinary;
mod output_only;
mod passes;
mod run_twice;
mod two_steps;
pub mod unit_tests;

use judge_base::Fault;
use judge_model::Task;
use judge_sandbox::Launcher;

use crate::case_run::{CaseRun, Pass};

/// The last of the passes has the verdict.
pub fn run(run: &CaseRun, launcher: &mut Launcher) -> Result<Vec<Pass>, Fault> {
    match &run.rules().task {
        Task::OutputOnly => output_only::run(run, launcher),
        Task::TwoSteps => two_steps::run(run, launcher),
        Task::RunTwice(task) => run_twice::run(run, task, launcher),
        Task::Communication(task) => communication::run(run, task, launcher),
        Task::Function(name) => function::run(run, name, launcher),
        Task::UnitTests(tests) => unit_tests::run(run, tests, launcher),
        Task::Batch if run.case.options().checks_ending() => command_line::run(run, launcher),
        Task::Batch => ordinary::run(run, launcher),
        Task::Interactive(interactor) => interactive::run(run, interactor, launcher),
    }
}
