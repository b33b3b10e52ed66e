//! Words how a compiler, checker or other tool ended.

use judge_base::{Size, Time, text};
use judge_sandbox::{Finished, ProcessOutcome, ResourceLimits, StopReason, Termination};

/// Whether `sign` is in the start or the end of a program's standard error.
pub fn printed(finished: &Finished, sign: &str) -> bool {
    let stderr = &finished.stderr;
    [&stderr.head, &stderr.tail]
        .iter()
        .any(|part| memchr::memmem::find(part, sign.as_bytes()).is_some())
}

/// How a compiler, checker or other tool ended, worded to follow its name.
pub fn tool_end(outcome: &ProcessOutcome, resources: &ResourceLimits) -> String {
    match (outcome.stop_reason, outcome.end) {
        (Some(StopReason::Cpu), _) => format!("passed its time limit of {}", Time(resources.cpu)),
        (Some(StopReason::Idle), _) => format!("hung: it was idle for {}", Time(resources.idle)),
        (Some(StopReason::Memory | StopReason::Stack), _) => {
            format!("passed its memory limit of {}", Size(resources.memory))
        }
        (Some(StopReason::Output | StopReason::Disk), _) => {
            "wrote more than its output limit".into()
        }
        (Some(StopReason::Tasks), _) => "started too many processes".into(),
        (_, Termination::Exit(code)) => format!("ended with exit code {code}"),
        (_, end @ Termination::Signal(_)) => format!("was {end}"),
        (_, end @ Termination::NotExecutable) => end.to_string(),
    }
}

/// Like [`tool_end`], with the end of what the tool said.
pub fn tool_failure(finished: &Finished, resources: &ResourceLimits) -> String {
    let (end, said) =
        (tool_end(&finished.outcome, resources), text::tail(&finished.stderr.tail, 6));
    if said.is_empty() { end } else { format!("{end}: {said}") }
}
