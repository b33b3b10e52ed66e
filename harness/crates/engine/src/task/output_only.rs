//! The output-only task: the submission is a set of outputs, and nothing of it runs.

use std::io::{self, Read};
use std::time::{Duration, Instant};

use judge_base::{Fault, Size, clean};
use judge_model::Verdict;
use judge_sandbox::{Finished, Launcher, ProcessOutcome, Termination};

use super::ordinary;
use crate::case_run::{CaseRun, Pass};
use crate::files::{fresh_file, open};
use crate::judgement::Judgement;

/// A run that used nothing but the time that its check took.
fn without_program(wall: Duration) -> Finished {
    let outcome = ProcessOutcome { wall, ..ProcessOutcome::unmeasured(Termination::Exit(0)) };
    Finished::silent(outcome)
}

pub fn run(run: &CaseRun, launcher: &mut Launcher) -> Result<Vec<Pass>, Fault> {
    // A program may stand in for its outputs, as the jury's solutions do.
    let Some(outputs) = &run.runnable.outputs else { return ordinary::run(run, launcher) };
    let (started, limit) = (Instant::now(), run.limits.output);
    let judgement = match outputs.of_case(&run.case.name)? {
        None => Ok(Judgement::new(Verdict::Wa, outputs.why_none())),
        Some(path) if Size(path.metadata()?.len()) > limit => {
            Ok(Judgement::new(Verdict::Ole, format!("passed the output limit of {limit}")))
        }
        Some(path) => {
            let checker = run.prepared.checker()?;
            let files =
                checker.files(run.case, run.input, run.answer, run.limits.time, launcher)?;
            let (mut from, mut to) =
                (open(path)?.take(limit.0), fresh_file(run.record.unwrap_or(&files.output))?);
            // Such outputs are often saved by an editor, with its line ends and encoding.
            if run.cleans_input {
                clean::copy(from, to, true)?;
            } else {
                io::copy(&mut from, &mut to)?;
            }
            if run.record.is_some() {
                Ok(Judgement::accepted())
            } else {
                checker.check(&files, launcher)
            }
        }
    };
    Ok(vec![Pass {
        finished: without_program(started.elapsed()),
        judgement,
        transcript: String::new(),
    }])
}
