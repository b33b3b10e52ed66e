//! Says how a run ended: the verdict that it earns, and words for why.

#[cfg(test)]
mod tests;

use judge_base::{Size, Time, millis, show_millis};
use judge_languages::crash_guard::Exception;
use judge_languages::messages::{STACK_TRACE, last_exception};
use judge_model::Verdict;
use judge_sandbox::{Finished, StopReason, Termination};

use crate::build::Runnable;
use crate::judgement::Judgement;
use crate::run_limits::RunLimits;
use crate::tool_end::printed;
#[cfg(test)]
use crate::tool_end::tool_failure;

/// Whether a program that crashed did so for lack of memory. What it printed counts only in a
/// language that the user has defined with such phrases.
fn crashed_for_memory(finished: &Finished, runnable: &Runnable) -> bool {
    let runtime_end = runnable.rules.out_of_memory_exit_code.map(Termination::Exit);
    finished.outcome.was_refused_memory
        || runtime_end == Some(finished.outcome.end)
        || runnable.out_of_memory.iter().any(|phrase| printed(finished, phrase))
}

fn out_of_memory(limits: &RunLimits) -> Judgement {
    Judgement::new(Verdict::Mle, format!("ran out of memory under the limit of {}", limits.memory))
}

/// Turns a rejection into MLE if the program was refused memory. It may exit with 0 all the same,
/// as Java and Python do when a thread other than the first dies.
pub fn unless_out_of_memory(
    checked: Judgement,
    finished: &Finished,
    limits: &RunLimits,
) -> Judgement {
    let earns_nothing =
        matches!(checked.verdict, Verdict::Wa | Verdict::Pe) && checked.credit.is_none();
    if earns_nothing && finished.outcome.was_refused_memory {
        out_of_memory(limits)
    } else {
        checked
    }
}

/// Shows a time that is over `limit`, in full where rounding would make it look the same.
fn time_over(taken: std::time::Duration, limit: Time) -> String {
    let shown = show_millis(millis(taken));
    if shown == limit.to_string() { format!("{} ms", millis(taken)) } else { shown }
}

/// Why a program crashed: its exception if it printed one, or else how it ended.
fn crash_reason(Finished { outcome, stderr, .. }: &Finished) -> String {
    // A deep stack trace pushes the exception out of the tail.
    match last_exception(&stderr.tail).or_else(|| last_exception(&stderr.head)) {
        Some(exception) if outcome.end == Termination::Exit(1) => exception,
        Some(exception) => format!("{exception} ({})", outcome.end),
        None => outcome.end.to_string(),
    }
}

/// The same, where the case expects an exit code other than 0.
fn unexpected_end(finished: &Finished, expected: i32) -> String {
    let Finished { outcome, stderr, .. } = finished;
    if outcome.exit_code().and_then(Exception::of).is_none() {
        return format!("{}, but exit code {expected} is expected", crash_reason(finished));
    }
    let exception = last_exception(&stderr.tail).or_else(|| last_exception(&stderr.head));
    let crash = exception.unwrap_or_else(|| "it crashed".into());
    format!("{crash}\nexit code {expected} is expected, but from the program and not from a crash")
}

/// The verdict on a run that passed a limit or crashed. A limit comes first, as passing one often
/// causes the crash. If the run did neither, there is none, and its output decides.
pub fn failure(finished: &Finished, runnable: &Runnable, limits: &RunLimits) -> Option<Judgement> {
    let RunLimits { time, memory, output, exit_code, resources, .. } = *limits;
    let outcome = &finished.outcome;
    let (verdict, message) = match outcome.stop_reason {
        Some(StopReason::Memory) => (Verdict::Mle, format!("passed the memory limit of {memory}")),
        Some(StopReason::Stack) => (
            Verdict::Mle,
            format!("the stack filled the memory limit of {memory}: is the recursion endless?"),
        ),
        Some(StopReason::Output) => (Verdict::Ole, format!("passed the output limit of {output}")),
        Some(StopReason::Disk) => {
            (Verdict::Ole, format!("wrote more than {} of files", Size(resources.disk)))
        }
        Some(StopReason::Tasks) => {
            (Verdict::Re, format!("had more than {} processes and threads", resources.tasks))
        }
        Some(StopReason::Idle) => (
            Verdict::Tle,
            format!("idle for {}: it was asleep or waiting for input", Time(resources.idle)),
        ),
        Some(StopReason::Cpu) => (
            Verdict::Tle,
            format!("passed the time limit of {time}, and was stopped at {}", Time(outcome.cpu)),
        ),
        _ if outcome.cpu > time.0 => (
            Verdict::Tle,
            format!("took {}, over the time limit of {time}", time_over(outcome.cpu, time)),
        ),
        Some(StopReason::Stopped) => return None,
        None if outcome.end == Termination::Exit(0) => return None,
        None if crashed_for_memory(finished, runnable) => return Some(out_of_memory(limits)),
        None if outcome.end == Termination::Exit(exit_code) => return None,
        None if exit_code != 0 => (Verdict::Re, unexpected_end(finished, exit_code)),
        None => (Verdict::Re, crash_reason(finished)),
    };
    Some(Judgement::new(verdict, message))
}

/// Whether a tool printed a stack trace, as runtimes do when a program dies.
pub fn shows_crash(finished: &Finished) -> bool {
    STACK_TRACE.iter().any(|sign| printed(finished, sign))
}
