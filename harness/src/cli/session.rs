//! The steps that every judging command takes before its own work.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use judge_base::Fault;
use judge_engine::{Judge, PreparedProblem, Settings};
use judge_model::{Problem, Program, SandboxMode};

use crate::load::Loader;
use crate::report::{console, events, progress};

/// The problem of a command that takes just one.
pub fn one_problem(loader: &mut Loader, target: &Path) -> Result<Problem> {
    if let Some(source) = loader.source_named_by(target) {
        return loader.solved_by(&source, true);
    }
    let mut problems = loader.load(&[target.to_owned()], false)?;
    let names: Vec<_> = problems.iter().map(|problem| problem.meta.name.as_str()).collect();
    ensure!(
        names.len() == 1,
        "{} holds several problems; name one of {}",
        target.display(),
        names.join(", ")
    );
    Ok(problems.remove(0))
}

/// Leaves out the problems that have no case, with a note, unless that is all of them.
fn need_cases(problems: &mut Vec<Problem>) -> Result<()> {
    let complaint = |problem: &Problem| {
        let place = problem.meta.archive.as_ref().unwrap_or(&problem.meta.root).display();
        let lines = [format!(
            "found no cases in {place}: a case is a pair of files, such as 1.in and 1.ans"
        )];
        lines.into_iter().chain(problem.notes.clone()).collect::<Vec<_>>().join("\n")
    };
    let complaints: Vec<_> = problems
        .extract_if(.., |problem| problem.tests.cases.is_empty())
        .map(|empty| complaint(&empty))
        .collect();
    if problems.is_empty() {
        bail!("{}", complaints.join("\n"));
    }
    complaints.into_iter().for_each(console::note);
    Ok(())
}

pub fn choose_cases(problems: &mut Vec<Problem>, globs: &[String]) -> Result<()> {
    need_cases(problems)?;
    judge_formats::select::keep_matching(problems, globs)
}

/// The solvers, and the submissions that ship with the problems.
pub fn jury_programs(problems: &[Problem]) -> Vec<Program> {
    let filed =
        problems.iter().flat_map(|problem| &problem.jury.submissions).map(|filed| &filed.program);
    problems.iter().flat_map(|problem| &problem.jury.solver).chain(filed).cloned().collect()
}

pub fn solver(problem: &Problem) -> Result<&Program> {
    problem
        .jury
        .solver
        .as_ref()
        .with_context(|| format!("{} has no solver; name a program with -s", problem.meta.name))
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
        judge
            .sandbox
            .missing
            .iter()
            .for_each(|what| console::advise(format!("this system has {what}")));
    }
    judge.workers.tight_limits.iter().for_each(console::note);
    let problems = judge_engine::prepare(&judge, problems, &|event| events::follow(&event))?;
    progress::clear();
    problems.iter().flat_map(|prepared| &prepared.problem.notes).for_each(console::note);
    Ok((judge, problems))
}

/// Refuses a problem on which everyone would get JE.
pub fn need_whole(problems: &[PreparedProblem]) -> Result<()> {
    for prepared in problems {
        if let Some(fault) =
            prepared.fault().cloned().or(prepared.missing_files().next().map(Fault::Problem))
        {
            bail!(fault.reworded(|fault| format!(
                "nobody was graded, as {} cannot be judged: {fault}",
                prepared.problem.meta.name
            )));
        }
    }
    Ok(())
}

pub fn paths_of(programs: &[Program]) -> Vec<PathBuf> {
    programs.iter().filter_map(Program::path).map(Path::to_owned).collect()
}
