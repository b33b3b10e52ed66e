//! The ordinary task: the submission reads an input and writes an output.

use super::passes;
use crate::judging::case_run::{CaseRun, Pass};
use crate::judging::check::Judgement;
use crate::model::{Fault, Size};
use crate::process::Launcher;

pub fn run(run: &CaseRun, launcher: &mut Launcher) -> Result<Vec<Pass>, Fault> {
    if let Some(to) = run.record {
        return Ok(vec![run.conclude(run.save(launcher, to)?, || Ok(Judgement::accepted()))]);
    }
    let checker = run.prepared.checker()?;
    // Most outputs are compared as they are printed, and never stored.
    if run.rules().output_file.is_none()
        && let Some(streaming) = checker.streaming(run.case, run.answer, launcher)?
    {
        let (judgement, finished) = run.stream(launcher, |running| {
            if run.answer_size > Size::kib(64) {
                running.expect_much_output();
            }
            streaming.check(running, run.answer_size)
        })?;
        return Ok(vec![run.conclude(finished, || Ok(judgement))]);
    }
    passes::repeat(run, launcher, |run, files, launcher| {
        let finished = run.save(launcher, &files.output)?;
        Ok(run.conclude(finished, || checker.check(files, launcher)))
    })
}
