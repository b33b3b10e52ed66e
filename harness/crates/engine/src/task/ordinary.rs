//! The ordinary task: the submission reads an input and writes an output.

use judge_base::Fault;
use judge_languages::messages::END_OF_INPUT;
use judge_model::{NearMiss, Verdict};
use judge_sandbox::Launcher;

use super::passes;
use crate::case_run::{CaseRun, Pass};
use crate::check::remove_prompts;
use crate::judgement::Judgement;
use crate::tool_end::printed;

pub fn run(run: &CaseRun, launcher: &mut Launcher) -> Result<Vec<Pass>, Fault> {
    if let Some(to) = run.record {
        let finished = run.save(launcher, to)?;
        if run.rules().removes_prompts() {
            remove_prompts(to)?;
        }
        return Ok(vec![run.conclude(finished, || Ok(Judgement::accepted()))]);
    }
    let checker = run.prepared.checker()?;
    // Most outputs are compared as they are printed, and never stored.
    if run.rules().output_file.is_none()
        && let Some(streaming) = checker.streaming(run.case, run.answer, launcher)?
    {
        let (judgement, finished) =
            run.stream(launcher, |running| streaming.check(run.input, running, run.answer_size))?;
        let near_miss = judgement.as_ref().ok().and_then(|judgement| judgement.near_miss);
        let mut pass = run.conclude(finished, || judgement.clone());
        hint_at_exit_code(&mut pass, || judgement);
        hint_at_closing_prompt(&mut pass, near_miss);
        return Ok(vec![pass]);
    }
    passes::repeat(run, launcher, |run, files, launcher| {
        let finished = run.save(launcher, &files.output)?;
        let mut pass = run.conclude(finished, || checker.check(files, launcher));
        if checker.programs().is_empty() {
            hint_at_exit_code(&mut pass, || checker.check(files, launcher));
        }
        Ok(pass)
    })
}

/// Nothing else tells a beginner that an exit code matters.
fn hint_at_exit_code(pass: &mut Pass, check: impl FnOnce() -> Result<Judgement, Fault>) {
    if let Ok(judgement @ Judgement { verdict: Verdict::Re, .. }) = &mut pass.judgement
        && pass.finished.outcome.exit_code().is_some()
        && pass.finished.stderr.head.is_empty()
        && check().is_ok_and(|checked| checked.verdict == Verdict::Ac)
    {
        judgement.message += "\nthe output was right, but a program must also end with exit code 0";
    }
}

/// "Press Enter to exit" finds no input left, so the program crashes after a right answer.
fn hint_at_closing_prompt(pass: &mut Pass, near_miss: Option<NearMiss>) {
    if let Some(near_miss @ (NearMiss::Prompts | NearMiss::PromptsAndWording)) = near_miss
        && let Ok(judgement @ Judgement { verdict: Verdict::Re, .. }) = &mut pass.judgement
        && END_OF_INPUT.iter().any(|sign| printed(&pass.finished, sign))
    {
        judgement.near_miss = Some(near_miss);
    }
}
