//! The communication task of CMS: a manager reads the case, and talks to several copies of the submission.

use std::fs::{self, File};
use std::os::unix::fs::symlink;
use std::time::Instant;

use judge_base::Fault;
use judge_model::{Channel, Communication, Role, Verdict};
use judge_sandbox::{FifoPair, FinishedParticipant, HangUps, Launcher, Participant, StopReason};

use super::interactive::FLUSH_HINT;
use crate::case_run::{CaseRun, Pass};
use crate::check::{BuiltTool, CheckerFiles};
use crate::explain;
use crate::files::{fresh_file, open};
use crate::judgement::Judgement;
use crate::resources::default_tool_resources;
use crate::tool_end::tool_failure;

/// How much is kept of what a manager prints, if that is only a score.
const REPORT_BYTES: u64 = 4096;

/// One run of the manager and the copies.
struct Exchange {
    /// The manager's verdict, or how it failed.
    by_manager: Result<Judgement, Fault>,
    manager_ended: Instant,
    copies: Vec<FinishedParticipant>,
}

pub fn run(
    run: &CaseRun,
    task: &Communication,
    launcher: &mut Launcher,
) -> Result<Vec<Pass>, Fault> {
    let Exchange { by_manager, manager_ended, copies } =
        exchange(run, task, HangUps::Seen, launcher)?;
    if let Some(echo) = run.echo {
        for copy in &copies {
            echo(&copy.finished.stderr.tail);
        }
    }
    let gave_up_first = |copy: &FinishedParticipant| {
        copy.finished.outcome.stop_reason == Some(StopReason::Idle) && copy.ended_at < manager_ended
    };
    let have_both_failed = by_manager.is_err() && copies.iter().any(|copy| fails(run, copy));
    let is_copys_fault = have_both_failed
        && (copies.iter().any(gave_up_first) || copy_fails_by_itself(run, task, launcher)?);
    Ok(vec![conclude(run, by_manager, copies, is_copys_fault)])
}

fn fails(run: &CaseRun, copy: &FinishedParticipant) -> bool {
    explain::failure(&copy.finished, run.runnable, &run.limits).is_some()
}

/// Runs the case again, and says whether a copy still fails when it cannot notice the manager's end.
fn copy_fails_by_itself(
    run: &CaseRun,
    task: &Communication,
    launcher: &mut Launcher,
) -> Result<bool, Fault> {
    let again = exchange(run, task, HangUps::Hidden, launcher)?;
    Ok(again.copies.iter().any(|copy| fails(run, copy) && !copy.was_left_waiting))
}

fn exchange(
    run: &CaseRun,
    task: &Communication,
    hang_ups: HangUps,
    launcher: &mut Launcher,
) -> Result<Exchange, Fault> {
    let manager = run.prepared.tool(Role::Manager, &task.manager)?;
    let files = run.prepared.checker()?.files(
        run.case,
        run.input,
        run.answer,
        run.limits.time,
        launcher,
    )?;
    fresh_file(&files.output)?;
    if let Some(to) = run.record {
        File::create(to)?;
    }
    let folder = tempfile::tempdir_in(launcher.private_folder())?;
    let count = task.processes as usize;
    let fifos = (0..count)
        .map(|index| FifoPair::new(folder.path(), index))
        .collect::<Result<Vec<_>, _>>()?;

    let mut leases = (0..count).map(|_| run.workers.launcher()).collect::<Result<Vec<_>, _>>()?;
    let mut copies = Vec::new();
    for (index, (lease, fifos)) in leases.iter_mut().zip(&fifos).enumerate() {
        let mut job = run.job(lease)?;
        let paths = [&fifos.from_manager, &fifos.to_manager];
        job.write.extend(paths.map(Into::into));
        if task.channel == Channel::Fifo {
            job.argv.extend(paths.map(Into::into));
        }
        if count > 1 || task.always_numbered {
            job.argv.push(index.to_string().into());
        }
        copies.push(Participant {
            launcher: lease,
            job,
            output_limit: run.limits.output.0,
            kept_output: 0,
        });
    }
    let paths: Vec<_> =
        fifos.iter().flat_map(|fifos| [fifos.to_manager.as_path(), &fifos.from_manager]).collect();
    let mut job = manager.manager_job(&files, &paths, launcher)?;
    // CMS leaves the case under this name too, and older managers open it.
    let named_input = launcher.scratch().join("input.txt");
    if !named_input.exists() {
        symlink(&files.input, named_input)?;
    }
    // If all are waiting for each other, the submission must reach its idle limit first.
    job.resources.idle += run.limits.resources.idle * task.processes;
    job.resources.cpu = job.resources.cpu.max(run.limits.resources.idle * task.processes);
    let kept_output = if task.has_checker { u64::MAX } else { REPORT_BYTES };
    let managing = Participant { launcher, job, output_limit: run.limits.output.0, kept_output };
    let (ended, copies) = judge_sandbox::communicate(
        managing,
        open(&files.input)?,
        copies,
        &fifos,
        task.channel == Channel::Stdio,
        hang_ups,
    )?;
    let by_manager = if ended.lost_its_reader() {
        Ok(Judgement::new(
            Verdict::Wa,
            "it ended before it had read all that the manager sent".into(),
        ))
    } else if task.has_checker {
        check_printed(run, &manager, &ended, &files, launcher)
    } else {
        manager.partners_judgement(&ended.finished, &ended.stdout, &files, &|_| false)
    };
    Ok(Exchange { by_manager, manager_ended: ended.ended_at, copies })
}

/// Takes what the manager printed as the run's output.
fn check_printed(
    run: &CaseRun,
    manager: &BuiltTool,
    ended: &FinishedParticipant,
    files: &CheckerFiles,
    launcher: &mut Launcher,
) -> Result<Judgement, Fault> {
    if !ended.finished.outcome.succeeded() {
        let what = tool_failure(&ended.finished, &default_tool_resources());
        return Err(Fault::Problem(format!("the manager {} {what}", manager.label)));
    }
    fs::write(run.record.unwrap_or(&files.output), &ended.stdout)?;
    match run.record {
        Some(_) => Ok(Judgement::accepted()),
        None => run.prepared.checker()?.check(files, launcher),
    }
}

/// A copy that failed scores nothing, whatever the manager says, and the copies' times count together.
fn conclude(
    run: &CaseRun,
    by_manager: Result<Judgement, Fault>,
    mut copies: Vec<FinishedParticipant>,
    is_copys_fault: bool,
) -> Pass {
    if run.runnable.reports_start {
        for copy in &mut copies {
            crate::reported_start::deduct(&mut copy.finished, run.limits.memory);
        }
    }
    let cpu = copies.iter().map(|copy| copy.finished.outcome.cpu).sum();
    let memory = copies.iter().map(|copy| copy.finished.outcome.memory).max().unwrap_or(0);
    // The copy that failed first is the likeliest cause of whatever followed.
    copies.sort_by_key(|copy| (!fails(run, copy), copy.ended_at));
    let mut first = copies.swap_remove(0);
    (first.finished.outcome.cpu, first.finished.outcome.memory) = (cpu, memory);

    let judgement = match (by_manager, explain::failure(&first.finished, run.runnable, &run.limits))
    {
        (by_manager, None) => by_manager,
        (Err(fault), _) if !is_copys_fault => Err(fault),
        (Ok(rejection), _) if rejection.verdict != Verdict::Ac && first.lost_its_reader() => {
            Ok(Judgement { credit: None, ..rejection })
        }
        (by_manager, Some(mut failure)) => {
            if first.finished.outcome.stop_reason == Some(StopReason::Idle) {
                failure.message += FLUSH_HINT;
            }
            if let Err(fault) = by_manager {
                failure.message += &format!("\nalso, {}", fault.message());
            }
            Ok(failure)
        }
    };
    Pass { finished: first.finished, judgement, transcript: String::new() }
}
