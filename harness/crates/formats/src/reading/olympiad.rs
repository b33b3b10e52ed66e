//! What the olympiads' formats share: subtasks whose cases may overlap, graders and CMS's tools.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, ensure};
use judge_model::{
    Case, CaseFile, Channel, Checker, Communication, Comparison, Graders, Group, Layout, Member,
    Problem, Program, Protocol, ScoringRule, Tool,
};

use super::jury;
use super::package_files::PackageFiles;
use super::sample_names::is_sample_group;
use super::task_kinds::{self, MAX_PROCESSES};

/// A package may list no more cases than this.
pub const MAX_CASES: usize = 100_000;

/// CMS, task-maker and TPS all define this macro when they build a submission.
pub const JUDGE_MACRO: &str = "EVAL";

#[derive(Clone, Default)]
pub struct Subtask {
    pub name: String,
    pub points: f64,
    /// Indexes into the problem's cases.
    pub cases: BTreeSet<usize>,
}

impl Subtask {
    pub fn case_names(&self, cases: &[Case]) -> BTreeSet<Arc<str>> {
        self.cases.iter().map(|&index| cases[index].name.clone()).collect()
    }

    pub fn group(&self, rule: ScoringRule) -> Group {
        let shares = if rule == ScoringRule::Sum { self.cases.len() } else { 1 };
        let points = self.points / shares as f64;
        let members = self.cases.iter().map(|&index| Member::Case { index, points }).collect();
        Group::new(&self.name, members, rule, self.points)
    }
}

/// The sum of the subtasks, each of which is rounded to `decimals` places.
pub fn scoring(subtasks: &[Subtask], rule: ScoringRule, decimals: Option<u8>) -> Result<Group> {
    let mut members = Vec::new();
    for subtask in subtasks {
        let Subtask { name, points, cases } = subtask;
        ensure!((0.0..=1e9).contains(points), "the subtask {name} must be worth from 0 to 1e9");
        ensure!(!cases.is_empty() || *points == 0.0, "the subtask {name} has no cases");
        if !cases.is_empty() {
            members.push(Member::Group(Group { decimals, ..subtask.group(rule) }));
        }
    }
    let max_score = members.iter().map(Member::worth).sum();
    Ok(Group::new("", members, ScoringRule::Sum, max_score))
}

/// A subtask that is worth nothing may still be secret, so only its name can make its cases samples.
pub fn mark_samples(subtasks: &[Subtask], cases: &mut [Case]) {
    for subtask in subtasks.iter().filter(|subtask| is_sample_group(&subtask.name)) {
        for &index in &subtask.cases {
            cases[index].sample = true;
        }
    }
}

fn cms_tool(program: Program) -> Tool {
    Tool { program, protocol: Protocol::Cms }
}

/// With no program, the output is compared in that `layout`.
pub fn checker(program: Option<Program>, layout: Layout) -> Checker {
    match program {
        Some(program) => Checker::Programs(vec![cms_tool(program)]),
        None => Checker::BuiltIn(Comparison { layout, ..Comparison::default() }),
    }
}

/// `name` is the task's, which graders know the submission by.
pub fn graders(files: &PackageFiles, paths: &[PathBuf], name: &str) -> Result<Graders> {
    let mut graders = Graders { files: Vec::new(), submission_name: Some(name.to_owned()) };
    for path in paths {
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        graders.files.extend(files.file(path)?.map(|path| (name, path)));
    }
    Ok(graders)
}

/// `user_io` is CMS's name for the channel.
pub fn communication(
    manager: Program,
    graders: &Graders,
    processes: u32,
    user_io: Option<&str>,
) -> Result<Communication> {
    ensure!(
        (1..=MAX_PROCESSES).contains(&processes),
        "num_processes must be from 1 to {MAX_PROCESSES}"
    );
    let task = task_kinds::communication(cms_tool(manager), graders);
    let channel = match user_io {
        None => task.channel,
        Some("std_io") => Channel::Stdio,
        Some("fifo_io") => Channel::Fifo,
        Some(other) => anyhow::bail!("user_io must be std_io or fifo_io, not {other:?}"),
    };
    Ok(Communication { processes, channel, ..task })
}

/// The solver, if the problem's cases need answers.
pub fn answer_maker(problem: &Problem) -> Option<&Program> {
    if problem.rules.needs_answers() { problem.jury.solver.as_ref() } else { None }
}

/// A case's answer. A stored one is trusted only beside a stored input, as a generator may have
/// changed since. `name` is where the package would keep it.
pub fn answer(
    files: &PackageFiles,
    name: &str,
    input: &CaseFile,
    solver: Option<&Program>,
) -> Result<CaseFile> {
    let is_trusted = input.path().is_some() || solver.is_none();
    Ok(match (files.file(name)?, solver) {
        (Some(path), _) if is_trusted => CaseFile::File(path),
        (_, Some(solver)) => jury::answer_from(solver),
        (_, None) => CaseFile::Missing(format!(
            "{name} is not in the package, and no official solution can make it"
        )),
    })
}
