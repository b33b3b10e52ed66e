//! What `debug` shows.

use judge_base::{Size, show_millis, text};
use judge_model::{SubmissionResult, Verdict};
use judge_review::debug::{DebugEvent, DebugOutcome, WrappedRun};

use crate::report::style::{self, DIM, hang, paint};
use crate::report::terminal::{self, Columns};
use crate::report::{console, progress};

fn show_output(output: &str) {
    if !output.is_empty() {
        console::say(hang(&paint(DIM, "output  "), output));
    }
}

pub fn follow(event: DebugEvent) {
    match event {
        DebugEvent::Building => progress::stage("building"),
        DebugEvent::Built => progress::clear(),
        DebugEvent::Unconfined => {
            console::note("under --wrap, the program runs with no sandbox and no limits");
        }
        DebugEvent::Stderr { bytes, build_folder } => console::echo(bytes, build_folder),
        DebugEvent::Ended { output } => {
            console::echo(&[], None);
            show_output(output);
        }
    }
}

fn wrapped(run: &WrappedRun) -> String {
    let name = text::inline(&*run.case);
    match &run.judgement {
        Some((verdict, message)) => {
            format!("{name}: {} {}", style::verdict(*verdict), text::visible(message))
        }
        None => format!("{name}: the wrapper ended with {}", run.status),
    }
}

/// A run that ended well on an input with no answer has no verdict, and must not look like one that was left out.
fn unchecked(result: &SubmissionResult) -> Option<String> {
    let case =
        result.cases.first().filter(|case| case.verdict == Verdict::Skip && case.has_run())?;
    Some(format!(
        "{} ran in {} and {}; there is no answer to check its output against",
        text::inline(&result.submission),
        show_millis(case.cpu_ms),
        Size::kib(case.memory_kib)
    ))
}

pub fn show(outcome: &DebugOutcome) {
    let lines = match outcome {
        DebugOutcome::Judged(result) => {
            unchecked(result).unwrap_or_else(|| terminal::result(result, Columns::default()))
        }
        DebugOutcome::Wrapped(run) => wrapped(run),
    };
    console::say(lines.trim_end());
}
