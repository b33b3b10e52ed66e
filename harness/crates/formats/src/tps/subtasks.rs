//! `subtasks.json`: each subtask's points and validators.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use anyhow::{Context, Result};
use judge_model::{Problem, ScoringRule, ValidatorCall};
use serde::Deserialize;

use super::programs::program_for;
use crate::reading::jury;
use crate::reading::olympiad::{self, Subtask};
use crate::reading::package_files::PackageFiles;

pub const FILE: &str = "subtasks.json";

#[derive(Deserialize)]
struct SubtasksJson {
    subtasks: BTreeMap<String, SubtaskJson>,
    #[serde(default)]
    global_validators: Vec<String>,
    /// Commands in which `{subtask}` stands for the name of each subtask that holds the test.
    #[serde(default)]
    subtask_sensitive_validators: Vec<String>,
}

#[derive(Deserialize)]
struct SubtaskJson {
    index: i64,
    score: f64,
    #[serde(default)]
    validators: Vec<String>,
}

fn calls<'a>(
    problem: &mut Problem,
    commands: impl Iterator<Item = &'a String>,
    subtask: &str,
    files: &PackageFiles,
) -> Result<Vec<ValidatorCall>> {
    let mut calls = Vec::new();
    for command in commands.map(|command| command.replace("{subtask}", subtask)) {
        let words = shlex::split(&command)
            .with_context(|| format!("{command:?} is not a validator's command"))?;
        if words.is_empty() {
            continue;
        }
        let absent = format!(
            "{}: it cannot be run, or is not in the package",
            files.label(format!("validator/{}", words[0]))
        );
        let found = program_for(files, "validator", &words[0]);
        match jury::optional(found.map(|program| program.ok_or(absent))) {
            Ok(program) => calls.push(ValidatorCall::new(
                problem.tools.add_validator(program),
                words[1..].to_vec(),
            )),
            Err(reason) if problem.left_out.contains(&reason) => {}
            Err(reason) => problem.left_out.push(reason),
        }
    }
    Ok(calls)
}

fn apply(
    problem: &mut Problem,
    json: SubtasksJson,
    mut members: BTreeMap<String, BTreeSet<usize>>,
    files: &PackageFiles,
) -> Result<Vec<Subtask>> {
    let global = calls(problem, json.global_validators.iter(), "", files)?;
    let mut listed: Vec<_> = json.subtasks.iter().collect();
    listed.sort_by_key(|(_, subtask)| subtask.index);
    let mut subtasks = Vec::new();
    for (name, subtask) in listed {
        let commands = json.subtask_sensitive_validators.iter().chain(&subtask.validators);
        let own = calls(problem, commands, name, files)?;
        let cases = members.remove(name).unwrap_or_default();
        for &index in &cases {
            let options = Arc::make_mut(problem.tests.cases[index].options.get_or_insert_default());
            let known = options.validator_calls.get_or_insert_with(|| global.clone());
            let new: Vec<_> = own.iter().filter(|call| !known.contains(call)).cloned().collect();
            known.extend(new);
        }
        // The last subtask is the one with no further constraints.
        problem.tools.validator_calls = Some([global.clone(), own].concat());
        subtasks.push(Subtask { name: name.clone(), points: subtask.score, cases });
    }
    for name in members.keys() {
        problem
            .add_doubt(format!("{FILE} lacks the subtask {name}, so that earns no points; add it"));
    }
    Ok(subtasks)
}

/// `members` has the indexes of each subtask's cases.
pub fn read(
    problem: &mut Problem,
    members: BTreeMap<String, BTreeSet<usize>>,
    decimals: Option<u8>,
    files: &PackageFiles,
) -> Result<Vec<Subtask>> {
    let json = files.json(FILE)?.context("there is no subtasks.json")?;
    let subtasks = apply(problem, json, members, files).with_context(|| files.label(FILE))?;
    score(problem, &subtasks, decimals).with_context(|| files.label(FILE))?;
    Ok(subtasks)
}

pub fn score(problem: &mut Problem, subtasks: &[Subtask], decimals: Option<u8>) -> Result<()> {
    let (tested, empty): (Vec<_>, Vec<_>) =
        subtasks.iter().cloned().partition(|subtask| !subtask.cases.is_empty());
    for subtask in empty.iter().filter(|subtask| subtask.points != 0.0) {
        problem.add_doubt(format!(
            "skipped the subtask {} and its {} points: it has no tests; give it some, or remove it",
            subtask.name, subtask.points
        ));
    }
    problem.tests.scoring = Some(olympiad::scoring(&tested, ScoringRule::Min, decimals)?);
    olympiad::mark_samples(subtasks, &mut problem.tests.cases);
    Ok(())
}
