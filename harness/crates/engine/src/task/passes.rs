//! Starts a submission again for as long as a Kattis-protocol tool leaves it another input.

use std::fs;

use judge_base::Fault;
use judge_model::Verdict;
use judge_sandbox::Launcher;

use crate::case_run::{CaseRun, Pass};
use crate::check::CheckerFiles;

/// Calls `one_pass` with clean files for the problem's tools: once, unless they ask for more.
pub fn repeat(
    run: &CaseRun,
    launcher: &mut Launcher,
    one_pass: impl Fn(&CaseRun, &CheckerFiles, &mut Launcher) -> Result<Pass, Fault>,
) -> Result<Vec<Pass>, Fault> {
    let checker = run.prepared.checker()?;
    let mut files = checker.files(run.case, run.input, run.answer, run.limits.time, launcher)?;
    let mut passes = Vec::new();
    loop {
        // The input is clean by now, or is a checker's own bytes for a later pass.
        let pass = one_pass(
            &CaseRun { input: &files.input, cleans_input: false, ..*run },
            &files,
            launcher,
        )?;
        let verdict = pass.judgement.as_ref().ok().map(|judgement| judgement.verdict);
        passes.push(pass);
        let next = files.feedback().join("nextpass.in");
        let max_passes = run.rules().passes;
        if judge_sandbox::open_untrusted(&next).is_none() {
            return Ok(passes);
        }
        let complaint = match verdict {
            Some(Verdict::Ac) if passes.len() < max_passes as usize => {
                files.input = launcher.private_folder().join("next-input");
                fs::rename(next, &files.input)?;
                continue;
            }
            Some(Verdict::Ac) => format!("the checker asked for more than {max_passes} passes"),
            Some(Verdict::Wa) => {
                "the checker rejected the output, yet asked for another pass".into()
            }
            _ => return Ok(passes),
        };
        return Err(Fault::Problem(complaint));
    }
}
