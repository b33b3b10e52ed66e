//! The communication task of CMS: a manager reads the case, and talks to several copies of the submission.

use std::fs::{self, File};
use std::os::unix::fs::symlink;
use std::time::Instant;

use judge_base::Fault;
use judge_model::{Channel, Communication, Role, Verdict};
use judge_sandbox::{Departure, FifoPair, HangUps, Launcher, Participant, StopReason};

use super::FLUSH_HINT;
use crate::case_run::{CaseRun, Pass};
use crate::check::{BuiltTool, CheckerFiles, Judgement};
use crate::explain;
use crate::files::{fresh_file, open};
use crate::tool::default_tool_resources;

/// How much is kept of what a manager prints, if that is only a score.
const REPORT_BYTES: u64 = 4096;

/// One run of the manager and the copies.
struct Exchange {
    /// What the manager made of it.
    managed: Result<Judgement, Fault>,
    manager_ended: Instant,
    copies: Vec<Departure>,
}

pub fn run(
    run: &CaseRun,
    task: &Communication,
    launcher: &mut Launcher,
) -> Result<Vec<Pass>, Fault> {
    let Exchange { managed, manager_ended, copies } = exchange(run, task, HangUps::Seen, launcher)?;
    run.echo.inspect(|echo| copies.iter().for_each(|copy| echo(&copy.finished.stderr.tail)));
    let failed = || copies.iter().filter(|copy| fails(run, copy));
    let gave_up_first = |copy: &Departure| {
        copy.finished.outcome.stop_reason == Some(StopReason::Idle) && copy.at < manager_ended
    };
    // If both sides failed, a copy is to blame only if it also fails without noticing the manager's end.
    let is_copys_fault = managed.is_err()
        && failed().next().is_some()
        && (failed().any(gave_up_first) || {
            let again = exchange(run, task, HangUps::Hidden, launcher)?;
            again.copies.iter().any(|copy| fails(run, copy) && !copy.was_left_waiting)
        });
    Ok(vec![conclude(run, managed, copies, is_copys_fault)])
}

fn fails(run: &CaseRun, copy: &Departure) -> bool {
    explain::failure(&copy.finished, run.runnable, &run.limits).is_some()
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
    run.record.map(File::create).transpose()?;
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
        job.argv
            .extend(paths.map(Into::into).into_iter().filter(|_| task.channel == Channel::Fifo));
        job.argv.extend((count > 1 || task.always_numbered).then(|| index.to_string().into()));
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
    // When everyone waits, it must be the submission that runs out of time.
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
    let managed = match ended.lost_its_reader() {
        true => Ok(Judgement::new(
            Verdict::Wa,
            "it ended before it had read all that the manager sent".into(),
        )),
        false if task.has_checker => check_printed(run, &manager, &ended, &files, launcher),
        false => manager.judgement(&ended.finished, &ended.stdout, &files),
    };
    Ok(Exchange { managed, manager_ended: ended.at, copies })
}

/// Takes what the manager printed as the run's output.
fn check_printed(
    run: &CaseRun,
    manager: &BuiltTool,
    ended: &Departure,
    files: &CheckerFiles,
    launcher: &mut Launcher,
) -> Result<Judgement, Fault> {
    if !ended.finished.outcome.succeeded() {
        let what = explain::tool_failure(&ended.finished, &default_tool_resources());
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
    managed: Result<Judgement, Fault>,
    mut copies: Vec<Departure>,
    is_copys_fault: bool,
) -> Pass {
    let cpu = copies.iter().map(|copy| copy.finished.outcome.cpu).sum();
    let memory = copies.iter().map(|copy| copy.finished.outcome.memory).max().unwrap_or(0);
    // The copy that failed first is the likeliest cause of whatever followed.
    copies.sort_by_key(|copy| (!fails(run, copy), copy.at));
    let mut first = copies.swap_remove(0);
    (first.finished.outcome.cpu, first.finished.outcome.memory) = (cpu, memory);

    let judgement = match (managed, explain::failure(&first.finished, run.runnable, &run.limits)) {
        (managed, None) => managed,
        (Err(fault), _) if !is_copys_fault => Err(fault),
        (Ok(rejection), _) if rejection.verdict != Verdict::Ac && first.lost_its_reader() => {
            Ok(Judgement { credit: None, ..rejection })
        }
        (managed, Some(mut failure)) => {
            if first.finished.outcome.stop_reason == Some(StopReason::Idle) {
                failure.message += FLUSH_HINT;
            }
            if let Err(fault) = managed {
                failure.message += &format!("\nalso, {}", fault.message());
            }
            Ok(failure)
        }
    };
    Pass { finished: first.finished, judgement, transcript: String::new() }
}
