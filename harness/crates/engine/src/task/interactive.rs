//! The interactive task: the submission talks to an interactor, and a failed dialogue is one side's fault.

use std::fs;

use judge_base::{Fault, text};
use judge_model::{EarlyEof, Role, Tool, Verdict};
use judge_sandbox::{Dialogue, EofPolicy, Launcher, Party, StopReason, Termination};

use super::passes;
use crate::case_run::{CaseRun, Pass};
use crate::check::{BuiltTool, CheckerFiles};
use crate::explain;
use crate::files::fresh_file;

const LINES_SHOWN: usize = 12;
/// Added to the message of a submission that fell idle while another program waited for it.
pub const FLUSH_HINT: &str = "\ndoes it flush its output after each line, and read every reply?";

pub fn run(run: &CaseRun, interactor: &Tool, launcher: &mut Launcher) -> Result<Vec<Pass>, Fault> {
    let interactor = run.prepared.tool(Role::Interactor, interactor)?;
    let checker = run.prepared.checker()?;
    passes::repeat(run, launcher, |run, files, launcher| {
        let mut pass = converse(run, &interactor, files, launcher)?;

        if let Some(to) = run.record {
            fs::copy(&files.output, to)?;
        } else if let Ok(judgement) = &pass.judgement
            && judgement.verdict == Verdict::Ac
        {
            pass.judgement =
                checker.check_interactor_output(judgement.clone(), run.case, files, launcher);
        }
        Ok(pass)
    })
}

/// The last lines said, marked as Kattis marks them: `<` to the program and `>` from it.
fn transcript(dialogue: &Dialogue) -> String {
    let mut lines = Vec::new();
    for (speaker, said) in &dialogue.turns {
        let mark = if *speaker == Party::Program { '>' } else { '<' };
        lines.extend(text::tail(said, LINES_SHOWN).lines().map(|line| format!("{mark} {line}")));
    }
    lines[lines.len().saturating_sub(LINES_SHOWN)..].join("\n")
}

/// Whether these words are in the program's last turns, which are what an interactor would quote.
fn program_said(dialogue: &Dialogue, words: &str) -> bool {
    dialogue.turns.iter().any(|(speaker, said)| {
        *speaker == Party::Program && memchr::memmem::find(said, words.as_bytes()).is_some()
    })
}

/// Runs one dialogue. What the interactor wrote for a checker is then in the output file.
pub fn converse(
    run: &CaseRun,
    interactor: &BuiltTool,
    files: &CheckerFiles,
    launcher: &mut Launcher,
) -> Result<Pass, Fault> {
    fresh_file(&files.output)?;
    let mut partner = run.workers.launcher()?;
    let mut interactor_job = interactor.job(files, &mut partner)?;
    // If each side is waiting for the other, the submission must reach its idle limit first.
    interactor_job.resources.idle += run.limits.resources.idle;
    let submission_job = run.job(launcher)?;
    let accepts = |end| matches!(end, Termination::Exit(code) if interactor.accepts(code));
    let mut dialogue = judge_sandbox::converse(
        (launcher, submission_job),
        (&mut partner, interactor_job),
        run.limits.output.0,
        EofPolicy {
            reaches_program: run.rules().early_eof != EarlyEof::ReachesNeither,
            reaches_interactor: run.rules().early_eof == EarlyEof::ReachesBoth,
        },
        accepts,
    )?;
    run.tidy(&mut dialogue.program, launcher);
    if let Some(echo) = run.echo {
        echo(&dialogue.program.stderr.tail);
    }

    if judge_sandbox::open_untrusted(&files.output).is_none() {
        return Err(Fault::Problem("the interactor replaced its output file".into()));
    }
    let program_ended_first = dialogue.first_to_end == Party::Program;
    let is_quoted = &|words: &str| program_said(&dialogue, words);
    let mut judgement =
        interactor.interactor_judgement(&dialogue.interactor, files, is_quoted, &mut partner);
    let was_idle = dialogue.program.outcome.stop_reason == Some(StopReason::Idle);
    // Whoever failed first is to blame: an interactor may well break when its partner is suddenly gone.
    let interactor_decided = match &judgement {
        Err(Fault::Machine(_)) => true,
        Err(Fault::Problem(_)) => {
            !program_ended_first
                || interactor.fails_by_itself(&dialogue.interactor, files, &mut partner)?
        }
        Ok(_) => !program_ended_first && !accepts(dialogue.interactor.outcome.end),
    };
    if !interactor_decided
        && let Some(mut failure) = explain::failure(&dialogue.program, run.runnable, &run.limits)
    {
        if was_idle {
            failure.message += if dialogue.left_unread {
                "\nit has stopped reading the interactor's replies"
            } else {
                FLUSH_HINT
            };
        }
        judgement = Ok(failure);
    }
    Ok(Pass { transcript: transcript(&dialogue), finished: dialogue.program, judgement })
}
