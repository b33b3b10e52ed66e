//! CMS's score types, and the subtasks that `score_type_parameters` lists.

use std::collections::BTreeSet;

use anyhow::{Context, Result};
use judge_model::{Case, Group, ScoringRule};
use regex_lite::Regex;

use super::task_yaml::TaskYaml;
use crate::reading::olympiad::{self, Subtask};
use crate::reading::yaml::YamlValue;

/// The rule that `score_type` names, in CMS's words or task-maker's.
fn stated_rule(yaml: &TaskYaml) -> Result<Option<ScoringRule>> {
    let value = yaml.file.get("score_type");
    Ok(Some(match value.text()?.map(|name| name.to_lowercase()).as_deref() {
        None => return Ok(None),
        Some("sum") => ScoringRule::Sum,
        Some("groupmin" | "min") => ScoringRule::Min,
        Some("groupmul") => ScoringRule::Product,
        Some(_) => return Err(value.error("Sum, GroupMin or GroupMul")),
    }))
}

/// The cases that a list of names, or a regular expression for the start of a name, stands for.
fn selected(selector: YamlValue, cases: &[Case]) -> Result<BTreeSet<usize>> {
    let pattern = if selector.is_list() {
        let names: Vec<_> =
            selector.words()?.iter().map(|name| regex_lite::escape(name) + "$").collect();
        names.join("|")
    } else {
        selector.text()?.ok_or_else(|| selector.error("a choice of cases"))?
    };
    let pattern = Regex::new(&format!("^(?:{pattern})"))
        .map_err(|_| selector.error("a regular expression"))?;
    Ok((0..cases.len()).filter(|&index| pattern.is_match(&cases[index].name)).collect())
}

/// The subtasks of `score_type_parameters`. They take the names of the `planned` ones, if there are as many.
fn stated_subtasks(
    parameters: YamlValue,
    planned: &[Subtask],
    cases: &[Case],
) -> Result<Vec<Subtask>> {
    let mut rows = Vec::new();
    for row in parameters.items() {
        let (points, selector) = match row.items().collect::<Vec<_>>()[..] {
            [points, selector, ..] => (points, selector),
            _ => (row.get("max_score"), row.get("testcases")),
        };
        let points =
            points.within(0.0, 1e9)?.ok_or_else(|| row.error("a list of [points, cases]"))?;
        rows.push((points, selector));
    }
    // A count has no leading zero, which tells 3 from the case called 003.
    let count = |(_, selector): &(f64, YamlValue)| {
        let text = selector.text().ok()??;
        text.parse::<u32>()
            .ok()
            .filter(|count| count.to_string() == text)
            .map(|count| count as usize)
    };
    let counts: Option<Vec<_>> = rows.iter().map(count).collect();
    if rows.is_empty()
        || counts.as_ref().is_some_and(|counts| counts.iter().sum::<usize>() != cases.len())
    {
        return Err(
            parameters.error(&format!("a list of [points, cases] for {} cases", cases.len()))
        );
    }
    let (mut subtasks, mut next) = (Vec::new(), 0..cases.len());
    for (at, &(points, selector)) in rows.iter().enumerate() {
        let name = if planned.len() == rows.len() {
            planned[at].name.clone()
        } else {
            (at + 1).to_string()
        };
        let cases = match &counts {
            Some(counts) => next.by_ref().take(counts[at]).collect(),
            None => selected(selector, cases)?,
        };
        subtasks.push(Subtask { name, points, cases });
    }
    Ok(subtasks)
}

/// Gives the subtasks that count, and the scoring. `planned` are those that `gen/` lists.
pub fn read(
    yaml: &TaskYaml,
    planned: Vec<Subtask>,
    cases: &[Case],
    doubts: &mut Vec<String>,
) -> Result<(Vec<Subtask>, Group)> {
    let (rule, parameters) = (stated_rule(yaml)?, yaml.file.get("score_type_parameters"));
    let decimals = yaml.file.get("score_precision").within(0.0, 9.0)?.map(|places| places as u8);
    let mut total = yaml.file.get("total_value").within(0.0, 1e9)?.unwrap_or(100.0);
    let has_parameters = parameters.is_set() && yaml.file.get("n_input").is_set();
    let subtasks = match rule {
        None => planned,
        // task-maker obeys a `score_type` that stands alone. Its author meant it, so it is obeyed here too.
        Some(rule) if !has_parameters => {
            let in_cms = if planned.is_empty() { ScoringRule::Sum } else { ScoringRule::Min };
            if !yaml.is_original && rule != in_cms {
                doubts.push(format!("the score_type in {} is used here, but CMS ignores it without score_type_parameters and n_input; add those, or remove it", yaml.label));
            }
            planned
        }
        Some(ScoringRule::Sum) if !parameters.is_list() => {
            total = parameters.within(0.0, 1e6)?.unwrap_or_default() * cases.len() as f64;
            Vec::new()
        }
        Some(_) => stated_subtasks(parameters, &planned, cases)?,
    };
    if subtasks.is_empty() {
        let whole =
            Subtask { name: String::new(), points: total, cases: (0..cases.len()).collect() };
        return Ok((subtasks, Group { decimals, ..whole.group(rule.unwrap_or(ScoringRule::Sum)) }));
    }
    let is_summed = yaml.is_original && subtasks.len() == 1;
    let rule = rule.unwrap_or(if is_summed { ScoringRule::Sum } else { ScoringRule::Min });
    let scoring =
        olympiad::scoring(&subtasks, rule, decimals).with_context(|| yaml.label.clone())?;
    Ok((subtasks, scoring))
}
