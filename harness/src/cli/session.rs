//! The steps that every judging command takes before its own work.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use judge_base::Fault;
use judge_engine::{Judge, PreparedProblem, Settings};
use judge_model::{Problem, Program, SandboxMode};

use crate::report::{console, events, progress};

/// Leaves out the problems that have no case, with a note, unless that is all of them.
fn need_cases(problems: &mut Vec<Problem>) -> Result<()> {
    let mut complaints = Vec::new();
    for problem in problems.extract_if(.., |problem| problem.tests.cases.is_empty()) {
        let place = problem.meta.archive.as_ref().unwrap_or(&problem.meta.root).display();
        let mut lines = vec![format!(
            "found no cases in {place}: a case is a pair of files, such as 1.in and 1.ans"
        )];
        lines.extend(problem.notes);
        complaints.push(lines.join("\n"));
    }
    if problems.is_empty() {
        bail!("{}", complaints.join("\n"));
    }
    complaints.into_iter().for_each(console::note);
    Ok(())
}

pub fn choose_cases(problems: &mut Vec<Problem>, globs: &[String]) -> Result<()> {
    need_cases(problems)?;
    let mut suites = problems.iter().filter_map(|problem| problem.rules.task.suite());
    if !globs.is_empty()
        && let Some(why) = suites.find_map(|suite| suite.fault.clone())
    {
        bail!(Fault::Problem(why));
    }
    judge_formats::select::keep_matching(problems, globs)
}

/// The solvers, and the submissions that ship with the problems.
pub fn jury_programs(problems: &[Problem]) -> Vec<Program> {
    let filed =
        problems.iter().flat_map(|problem| &problem.jury.submissions).map(|filed| &filed.program);
    problems.iter().flat_map(|problem| &problem.jury.solver).chain(filed).cloned().collect()
}

/// Starts the judge, says what is amiss, builds the problems' tools and makes their cases.
/// No program may read the `private` paths, such as the submissions.
pub fn start(
    settings: Settings,
    problems: Vec<Problem>,
    private: &[PathBuf],
) -> Result<(Judge, Vec<PreparedProblem>)> {
    let judge = Judge::new(settings, &problems, private)?;
    if judge.sandbox.mode == SandboxMode::Auto {
        for what in &judge.sandbox.missing {
            console::advise(format!("this system has {what}"));
        }
    }
    judge.workers.tight_limits.iter().for_each(console::note);
    let problems = judge_engine::prepare(&judge, problems, &|event| events::follow(&event))?;
    progress::clear();
    problems.iter().flat_map(|prepared| &prepared.problem.notes).for_each(console::note);
    Ok((judge, problems))
}

/// Refuses a problem that could be read in more than one way, before any mark is given on it.
pub fn need_certain(problem: &Problem) -> Result<()> {
    if !problem.doubts.is_empty() {
        let (name, doubts) = (&problem.meta.name, problem.doubts.join("\n"));
        bail!("nobody was graded, as the marks for {name} would rest on a guess:\n{doubts}");
    }
    Ok(())
}

/// Refuses a problem that lacks a tool or a case's file. `outcome` starts the error.
pub fn need_whole(prepared: &PreparedProblem, outcome: &str) -> Result<()> {
    match prepared.fault().cloned().or(prepared.missing_files().next().map(Fault::Problem)) {
        Some(fault) => bail!(fault.reworded(|fault| format!("{outcome}: {fault}"))),
        None => Ok(()),
    }
}

/// No submission may read another, so a folder is built without those that lie in it.
pub fn note_nested_submissions(programs: &[Program]) {
    let labelled =
        |program: &Program| Some((program.path()?.canonicalize().ok()?, program.label.clone()));
    let labels: BTreeMap<_, _> = programs.iter().filter_map(labelled).collect();
    for (real, inner) in &labels {
        for folder in real.ancestors().skip(1).filter_map(|above| labels.get(above)) {
            console::note(format!(
                "{inner} is a submission of its own, so it is left out of {folder}"
            ));
        }
    }
}

pub fn paths_of(programs: &[Program]) -> Vec<PathBuf> {
    programs.iter().filter_map(Program::path).map(Path::to_owned).collect()
}
