//! Applies the settings that choose a problem's kind of task, its graders and its generated seeds.

use std::path::Path;

use anyhow::{Result, bail, ensure};
use judge_base::walk;
use judge_model::{
    Case, CaseFile, Channel, Checker, Communication, Graders, Problem, Protocol, Recipe, Task,
    TestSet, Tool,
};
use serde::Deserialize;

/// The SIZE that a generator is asked for when its seeds are the cases.
const FULL_SIZE: &str = "100";
pub const MAX_PROCESSES: u32 = 64;
const MAX_SEEDS: u32 = 100_000;

/// The kinds of task that no other setting implies.
#[derive(Clone, Copy, Debug, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum TaskName {
    /// The submission reads an input and writes an output
    Batch,
    /// The submission is a folder or zip of outputs, named as the cases
    OutputOnly,
}

impl From<TaskName> for Task {
    fn from(name: TaskName) -> Self {
        match name {
            TaskName::Batch => Self::Batch,
            TaskName::OutputOnly => Self::OutputOnly,
        }
    }
}

/// The graders that `paths` name, each a file or a folder of them. A file brings the headers beside it.
pub fn graders(paths: &[impl AsRef<Path>], bound: &Path, submission_name: &str) -> Result<Graders> {
    let mut graders =
        Graders { files: Vec::new(), submission_name: Some(submission_name.to_owned()) };
    for path in paths.iter().map(AsRef::as_ref) {
        ensure!(walk::exists_within(path, bound)?, "the grader {} does not exist", path.display());
        let is_header = |file: &Path| {
            file.extension()
                .is_some_and(|end| ["h", "hh", "hpp", "hxx"].iter().any(|header| end == *header))
        };
        let files = match path.parent().filter(|_| path.is_file()) {
            Some(folder) => walk::entries(folder)
                .into_iter()
                .filter(|file| file == path || (is_header(file) && !file.ends_with("testlib.h")))
                .collect(),
            None => walk::files(path, bound, |_| false)?
                .files
                .into_iter()
                .map(|file| file.path)
                .collect::<Vec<_>>(),
        };
        ensure!(!files.is_empty(), "the grader {} is an empty folder", path.display());
        for file in files {
            walk::exists_within(&file, bound)?;
            graders
                .files
                .push((file.file_name().unwrap_or_default().to_string_lossy().into_owned(), file));
        }
    }
    graders.files.sort();
    graders.files.dedup();
    Ok(graders)
}

/// A task in which `manager` talks to one copy of the submission, as CMS sets it up by default.
pub fn communication(manager: Tool, graders: &Graders) -> Communication {
    let has_stub = graders.files.iter().any(|(name, _)| name.starts_with("stub."));
    Communication {
        manager,
        processes: 1,
        channel: if has_stub { Channel::Fifo } else { Channel::Stdio },
        always_numbered: false,
        has_checker: false,
    }
}

/// Makes the problem's interactor a manager, which speaks CMS's protocol unless a setting says otherwise.
pub fn set_communication(
    problem: &mut Problem,
    processes: Option<u32>,
    channel: Option<Channel>,
) -> Result<()> {
    let mut task = match std::mem::take(&mut problem.rules.task) {
        Task::Communication(task) => task,
        Task::Interactive(tool) => {
            communication(Tool { protocol: Protocol::Cms, ..tool }, &problem.rules.graders)
        }
        _ => bail!("`processes` and `channel` need an interactor for the submission to talk to"),
    };
    task.processes = processes.unwrap_or(task.processes);
    task.channel = channel.unwrap_or(task.channel);
    ensure!(
        (1..=MAX_PROCESSES).contains(&task.processes),
        "`processes` must be from 1 to {MAX_PROCESSES}"
    );
    problem.rules.task = Task::Communication(task);
    Ok(())
}

/// Replaces the cases by what the generator prints for the seeds from 1 to `count`.
pub fn use_seeds(problem: &mut Problem, count: u32) -> Result<()> {
    ensure!((1..=MAX_SEEDS).contains(&count), "the number of seeds must be from 1 to {MAX_SEEDS}");
    let Some(generator) = &problem.tools.generator else {
        bail!("{} has no generator to take seeds; name one with --generator", problem.meta.name);
    };
    let answer = match problem.jury.solver.clone().filter(|_| problem.rules.needs_answers()) {
        Some(solver) => CaseFile::Recipe(Recipe::new(solver, Vec::new()).into()),
        None => CaseFile::Missing("there is no solver to give the answer".into()),
    };
    let case = |seed: u32| {
        let input = Recipe::new(generator.clone(), vec![seed.to_string(), FULL_SIZE.into()]);
        Case::new(&format!("seed/{seed}"), CaseFile::Recipe(input.into()), answer.clone())
    };
    problem.tests = TestSet::of((1..=count).map(case).collect());
    super::loose::forget_lack_of_cases(problem);
    problem.jury.submissions.iter_mut().for_each(|filed| filed.expectation.allow_for_fewer_cases());
    Ok(())
}

/// Refuses settings that make no sense together, once all of them have been applied.
pub fn check(problem: &Problem) -> Result<()> {
    let rules = &problem.rules;
    let has_scorer = matches!(rules.checker, Checker::Programs(_)) || !rules.task.checks_output();
    ensure!(
        !problem.has_raw_scores() || has_scorer,
        "{} has an objective, but no program to score its outputs; name one with --checker",
        problem.meta.name
    );
    Ok(())
}
