//! Polygon's run-twice task: what the first run leaves is the second run's input, and the checker sees the second's.

use std::fs;

use judge_base::Fault;
use judge_model::{Role, RunTwice, Verdict};
use judge_sandbox::Launcher;

use super::interactive;
use crate::case_run::{CaseRun, Pass};
use crate::judgement::Judgement;

pub fn run(run: &CaseRun, task: &RunTwice, launcher: &mut Launcher) -> Result<Vec<Pass>, Fault> {
    let checker = run.prepared.checker()?;
    let mut files = checker.files(run.case, run.input, run.answer, run.limits.time, launcher)?;
    let case_input = files.input.clone();
    let mut passes = Vec::new();
    for (number, interactor) in task.interactors.iter().enumerate() {
        // An interactor may write only in the feedback folder.
        files.output = files.feedback().join("output");
        let this_run = CaseRun { input: &files.input, cleans_input: false, ..*run };
        let pass = match interactor {
            Some(tool) => interactive::converse(
                &this_run,
                &run.prepared.tool(Role::Interactor, tool)?,
                &files,
                launcher,
            )?,
            None => this_run
                .conclude(this_run.save(launcher, &files.output)?, || Ok(Judgement::accepted())),
        };
        let goes_on =
            pass.judgement.as_ref().is_ok_and(|judgement| judgement.verdict == Verdict::Ac);
        passes.push(pass);
        if !goes_on {
            return Ok(passes);
        }
        files.input = launcher.private_folder().join(format!("run-output-{number}"));
        fs::rename(&files.output, &files.input)?;
    }
    // What would be a third run's input is the output that the checker sees.
    files.output = std::mem::replace(&mut files.input, case_input);
    if let Some(to) = run.record {
        fs::copy(&files.output, to)?;
    } else if let Some(last) = passes.last_mut() {
        last.judgement = checker.check(&files, launcher);
    }
    Ok(passes)
}
