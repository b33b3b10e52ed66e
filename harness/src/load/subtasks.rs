//! The `[[problem.NAME.subtask]]` tables.

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use super::select::CasePattern;
use crate::model::{Case, Group, Member, ScorePolicy, ScoringRule, text};

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SubtaskTable {
    name: String,
    /// If unset, the cases are those in the folder that is named as the subtask.
    #[serde(default)]
    cases: OneOrMany,
    points: f64,
    #[serde(default)]
    rule: ScoringRule,
    #[serde(default)]
    requires: OneOrMany,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(untagged, expecting = "expected a string or a list of strings")]
enum OneOrMany {
    One(String),
    Many(Vec<String>),
}

impl Default for OneOrMany {
    fn default() -> Self {
        Self::Many(Vec::new())
    }
}

impl OneOrMany {
    fn all(&self) -> &[String] {
        match self {
            Self::One(name) => std::slice::from_ref(name),
            Self::Many(names) => names,
        }
    }
}

fn group(subtask: &SubtaskTable, earlier: &[SubtaskTable], cases: &mut [Case]) -> Result<Group> {
    ensure!((0.0..=1e9).contains(&subtask.points), "its points must be from 0 to 1e9");
    let known = || earlier.iter().map(|other| other.name.as_str());
    ensure!(known().all(|name| name != subtask.name), "an earlier subtask has that name");
    for name in subtask.requires.all() {
        ensure!(
            known().any(|known| known == name),
            "it requires `{name}`, which is not an earlier subtask{}",
            text::suggestion(name, known())
        );
    }
    let globs = if subtask.cases.all().is_empty() {
        std::slice::from_ref(&subtask.name)
    } else {
        subtask.cases.all()
    };
    let chosen = CasePattern::select(globs, cases)?;
    let points = if subtask.rule == ScoringRule::Sum {
        subtask.points / chosen.len() as f64
    } else {
        subtask.points
    };
    for &index in chosen.iter().filter(|_| subtask.rule != ScoringRule::AllOrNothing) {
        let scores = cases[index].scores_mut();
        *scores = ScorePolicy::AtMost(if let ScorePolicy::AtMost(most) = *scores {
            most.min(points)
        } else {
            points
        });
    }
    let members = chosen.into_iter().map(|index| Member::Case { index, points }).collect();
    let requires = subtask.requires.all().to_vec();
    Ok(Group { requires, ..Group::new(&subtask.name, members, subtask.rule, subtask.points) })
}

pub fn scoring(subtasks: &[SubtaskTable], cases: &mut [Case]) -> Result<Group> {
    ensure!(!subtasks.is_empty(), "the list of subtasks is empty");
    let member = |(at, subtask): (usize, &SubtaskTable)| {
        group(subtask, &subtasks[..at], cases)
            .map(Member::Group)
            .with_context(|| format!("the subtask `{}`", subtask.name))
    };
    let members = subtasks.iter().enumerate().map(member).collect::<Result<_>>()?;
    Ok(Group::new(
        "",
        members,
        ScoringRule::Sum,
        subtasks.iter().map(|subtask| subtask.points).sum(),
    ))
}
