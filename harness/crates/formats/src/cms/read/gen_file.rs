//! `gen/GEN`: a line of the generator's arguments for each case, and directives in comments.

use anyhow::{Context, Result, ensure};
use judge_model::Program;

use super::plan::{CasePlan, with_constraints};
use crate::reading::package_files::PackageFiles;

pub const FILE: &str = "gen/GEN";

fn read_line(
    plan: &mut CasePlan,
    line: &str,
    generator: Option<&Program>,
    files: &PackageFiles,
) -> Result<()> {
    let (command, comment) = line.split_once('#').unwrap_or((line, ""));
    let args: Vec<_> = command.split_whitespace().map(String::from).collect();
    let (directive, rest) = comment.trim().split_once(':').unwrap_or_default();
    let rest = rest.split('#').next().unwrap_or_default().trim();
    if !args.is_empty() {
        ensure!(!["ST", "COPY"].contains(&directive), "#{directive} must have a line of its own");
        return plan.add_generated(generator, args);
    }
    match directive {
        "ST" => plan.open_subtask(rest)?,
        "STNAME" => plan.name_subtask(rest)?,
        "STDEP" => plan.current()?.dependencies.extend(rest.split_whitespace().map(String::from)),
        "COPY" => plan.add_copy(files, rest)?,
        _ => {}
    }
    Ok(())
}

/// To task-maker, a directive starts its line and has no space after the `#`. CMS is less strict.
fn without_plain_comment(line: &str) -> &str {
    match line.split_once('#') {
        Some(("", comment)) if !comment.starts_with([' ', '\t']) => line,
        Some((command, _)) => command,
        None => line,
    }
}

pub fn read(text: &str, is_for_task_maker: bool, files: &PackageFiles) -> Result<CasePlan> {
    let generator = files.program_called(&["gen/generator", "gen/generatore"])?;
    let generator = generator.map(|program| with_constraints(program, files)).transpose()?;
    let mut plan = CasePlan::default();
    for (line, number) in text.lines().zip(1..) {
        let line = if is_for_task_maker { without_plain_comment(line) } else { line };
        read_line(&mut plan, line, generator.as_ref(), files)
            .with_context(|| format!("{}, line {number}", files.label(FILE)))?;
    }
    Ok(plan)
}
