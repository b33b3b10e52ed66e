//! How a communication task runs, where `problem.json` does not say.
//!
//! Each task has its own copy of TPS's scripts. Those have changed over the years, and olympiads
//! have edited them, so a task's graders and manager fit only the copy that it came with.

use anyhow::Result;
use regex_lite::Regex;

use crate::reading::package_files::PackageFiles;

const RUN_SCRIPT: &str = "scripts/templates/run.judge.communication.sh";
const SETTINGS_SCRIPT: &str = "scripts/internal/problem_data.sh";

/// Whether the script's line that starts a solution has this `pattern` among its arguments.
fn starts_solution_with(pattern: &str, files: &PackageFiles) -> Result<bool> {
    let line = Regex::new(&format!(r"(?m)^[^#\n]*exec\.sh.*{pattern}"))?;
    Ok(files.text(RUN_SCRIPT)?.is_some_and(|script| line.is_match(&script)))
}

/// The value for `user_io` that is tried first. TPS and CMS both pass FIFOs unless they are told otherwise.
pub fn usual_user_io(files: &PackageFiles) -> Result<&'static str> {
    let is_redirected = starts_solution_with(r#"< *"?\$\{?pipe"#, files)?;
    Ok(if is_redirected { "std_io" } else { "fifo_io" })
}

/// Whether a solution is told its number even if it is the only copy. CMS does not tell it then,
/// nor do the early scripts, and a grader may insist on the count of its arguments.
pub fn always_numbers_copies(files: &PackageFiles) -> Result<bool> {
    starts_solution_with(r#" "\$i""#, files)
}

/// Scripts from before `has_checker` hand every manager's output to the checker.
pub fn implies_checker(files: &PackageFiles) -> Result<bool> {
    Ok(files.text(SETTINGS_SCRIPT)?.is_some_and(|script| !script.contains("HAS_CHECKER")))
}
