//! What `--watch` says between runs.

use std::collections::BTreeSet;
use std::path::PathBuf;

use judge_base::text;
use judge_model::CaseResult;

use crate::report::style::{self, BOLD, DIM, paint};

pub fn waiting() -> String {
    paint(DIM, "watching for changes; Ctrl-C ends it")
}

pub fn changed(paths: &BTreeSet<PathBuf>) -> String {
    let names: Vec<_> = paths.iter().map(|path| style::path(path)).collect();
    format!("\n{}", paint(BOLD, format!("--- changed: {}", text::some_of(&names, 60))))
}

pub fn retried(submission: &str, result: &CaseResult) -> String {
    format!(
        "last failure: {} on {} is {} {}",
        text::inline(submission),
        text::inline(&*result.name),
        if result.verdict.is_failure() { "still failing:" } else { "now" },
        style::verdict(result.verdict)
    )
}
