//! How a communication task runs, where `problem.json` does not say.
//!
//! Each task has its own copy of TPS's scripts. Those have changed over the years, and olympiads
//! have edited them, so a task's graders and manager fit only the copy that it came with.

use anyhow::Result;
use judge_model::Graders;
use regex_lite::Regex;

use crate::reading::package_files::PackageFiles;

const RUN_SCRIPT: &str = "scripts/templates/run.judge.communication.sh";
const SETTINGS_SCRIPT: &str = "scripts/internal/problem_data.sh";
/// How C, C++, Python, Java and Pascal open the files that their arguments name.
const OPENS_FILE: &str = r"(?i)open\s*\(|ifstream|FileInputStream|FileReader|ParamStr\s*\(\s*2";

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the patterns are constants")
}

/// Whether the script's line that starts a solution has this `pattern` among its arguments.
fn starts_solution_with(pattern: &str, files: &PackageFiles) -> Result<bool> {
    let line = regex(&format!(r"(?m)^[^#\n]*exec\.sh.*{pattern}"));
    Ok(files.text(RUN_SCRIPT)?.is_some_and(|script| line.is_match(&script)))
}

/// Gives the value for `user_io`. An export has no scripts, so only its graders can show it.
pub fn implied_user_io(graders: &Graders, files: &PackageFiles) -> Result<&'static str> {
    let (opens_file, mut may_open_fifos) = (regex(OPENS_FILE), graders.files.is_empty());
    for (_, path) in &graders.files {
        may_open_fifos |= opens_file.is_match(&files.code(path)?);
    }
    let is_redirected = starts_solution_with(r#"< *"?\$\{?pipe"#, files)?;
    Ok(if may_open_fifos && !is_redirected { "fifo_io" } else { "std_io" })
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
