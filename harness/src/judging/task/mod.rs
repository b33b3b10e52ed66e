//! Runs a submission on a case in the way that its kind of task asks. Each kind has one file here.

mod batch;
mod interactive;
mod passes;

use super::case_run::{CaseRun, Pass};
use crate::model::{Fault, Task};
use crate::process::Launcher;

/// The last of the passes has the verdict.
pub fn run(run: &CaseRun, launcher: &mut Launcher) -> Result<Vec<Pass>, Fault> {
    match &run.rules().task {
        Task::Batch => batch::run(run, launcher),
        Task::Interactive(interactor) => interactive::run(run, interactor, launcher),
    }
}
