//! Applies the settings that choose a problem's kind of task, its graders and its generated seeds.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use judge_model::{
    Case, CaseFile, Channel, Checker, Graders, JudgingRules, Problem, Protocol, Recipe, Task,
    TestSet, Tool,
};
use serde::Deserialize;

use crate::reading::jury;
use crate::reading::no_cases;
use crate::reading::olympiad::answer_maker;
use crate::reading::task_kinds::{self, MAX_PROCESSES, communication};

/// The SIZE that a generator is asked for when its seeds are the cases.
const FULL_SIZE: &str = "100";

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

/// The graders that `paths` name. Links among them may lead anywhere below `bound`.
pub fn graders(paths: &[PathBuf], bound: &Path, submission_name: &str) -> Result<Graders> {
    task_kinds::graders(paths, bound.into(), submission_name)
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
    if let Some(channel) = channel {
        (task.channel, task.is_channel_open) = (channel, false);
    }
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
    let answer = match answer_maker(problem) {
        Some(solver) => jury::answer_from(solver),
        None => CaseFile::Missing("there is no solver to give the answer".into()),
    };
    let case = |seed: u32| {
        let input = Recipe::new(generator.clone(), vec![seed.to_string(), FULL_SIZE.into()]);
        Case::new(&format!("seed/{seed}"), CaseFile::Recipe(input.into()), answer.clone())
    };
    problem.tests = TestSet::of((1..=count).map(case).collect());
    no_cases::withdraw_note(problem);
    for filed in &mut problem.jury.submissions {
        filed.expectation.allow_for_fewer_cases();
    }
    Ok(())
}

/// Refuses a part of a case that the kind of task would pass over.
fn check_command_line(case: &Case, rules: &JudgingRules) -> Result<()> {
    let (name, options) = (&case.name, case.options());
    ensure!(
        !options.checks_ending() || (matches!(rules.task, Task::Batch) && rules.passes == 1),
        "{name} has an exit code or files to leave, which only a program that runs once and by itself can have"
    );
    let has_own_args =
        matches!(rules.task, Task::Function(_) | Task::Communication(_) | Task::TwoSteps);
    ensure!(
        options.args.is_empty() || !has_own_args,
        "{name} has arguments, but this kind of task gives a program no command line of the case's"
    );
    Ok(())
}

/// Refuses settings that make no sense together, once all of them have been applied.
pub fn check(problem: &Problem) -> Result<()> {
    let rules = &problem.rules;
    for case in &problem.tests.cases {
        check_command_line(case, rules)?;
    }
    let has_scorer = matches!(rules.checker, Checker::Programs(_)) || !rules.task.checks_output();
    ensure!(
        !problem.has_raw_scores() || has_scorer,
        "{} has an objective, but no program to score its outputs; name one with --checker",
        problem.meta.name
    );
    Ok(())
}
