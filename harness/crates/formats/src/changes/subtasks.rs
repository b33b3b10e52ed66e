//! The `[[problem.NAME.subtask]]` tables.

use std::collections::BTreeSet;

use anyhow::{Context, Result, ensure};
use judge_base::text;
use judge_model::{Case, Group, Member, ScorePolicy, ScoringRule};
use serde::Deserialize;

use crate::changes::select::CaseIndex;

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SubtaskTable {
    pub(crate) name: String,
    /// If unset, the cases are those in the folder that is named as the subtask.
    #[serde(default)]
    pub(crate) cases: OneOrMany,
    pub(crate) points: f64,
    #[serde(default)]
    pub(crate) rule: ScoringRule,
    #[serde(default)]
    pub(crate) requires: OneOrMany,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(untagged, expecting = "expected a string or a list of strings")]
pub(crate) enum OneOrMany {
    One(String),
    Many(Vec<String>),
}

impl Default for OneOrMany {
    fn default() -> Self {
        Self::Many(Vec::new())
    }
}

impl OneOrMany {
    pub(crate) fn all(&self) -> &[String] {
        match self {
            Self::One(name) => std::slice::from_ref(name),
            Self::Many(names) => names,
        }
    }
}

fn group(
    subtask: &SubtaskTable,
    earlier: &BTreeSet<&str>,
    index: &CaseIndex,
    cases: &mut [Case],
) -> Result<Group> {
    ensure!((0.0..=1e9).contains(&subtask.points), "its points must be from 0 to 1e9");
    ensure!(!earlier.contains(subtask.name.as_str()), "an earlier subtask has that name");
    for name in subtask.requires.all() {
        ensure!(
            earlier.contains(name.as_str()),
            "it requires `{name}`, which is not an earlier subtask{}",
            text::suggestion(name, earlier.iter().copied())
        );
    }
    let globs = if subtask.cases.all().is_empty() {
        std::slice::from_ref(&subtask.name)
    } else {
        subtask.cases.all()
    };
    let chosen = index.select(globs)?;
    let points = if subtask.rule == ScoringRule::Sum {
        subtask.points / chosen.len() as f64
    } else {
        subtask.points
    };
    if subtask.rule != ScoringRule::AllOrNothing {
        for &index in &chosen {
            let scores = cases[index].scores_mut();
            *scores = match *scores {
                ScorePolicy::AtMost(most) => ScorePolicy::AtMost(most.min(points)),
                _ => ScorePolicy::AtMost(points),
            };
        }
    }
    let members = chosen.into_iter().map(|index| Member::Case { index, points }).collect();
    let requires = subtask.requires.all().to_vec();
    Ok(Group { requires, ..Group::new(&subtask.name, members, subtask.rule, subtask.points) })
}

pub fn scoring(subtasks: &[SubtaskTable], cases: &mut [Case]) -> Result<Group> {
    ensure!(!subtasks.is_empty(), "the list of subtasks is empty");
    let (index, mut earlier, mut members) = (CaseIndex::new(cases), BTreeSet::new(), Vec::new());
    for subtask in subtasks {
        let group = group(subtask, &earlier, &index, cases)
            .with_context(|| format!("the subtask `{}`", subtask.name))?;
        members.push(Member::Group(group));
        earlier.insert(subtask.name.as_str());
    }
    Ok(Group::new(
        "",
        members,
        ScoringRule::Sum,
        subtasks.iter().map(|subtask| subtask.points).sum(),
    ))
}
