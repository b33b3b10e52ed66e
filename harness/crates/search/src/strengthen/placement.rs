//! Stores new cases, each in the subtasks whose limits it meets.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::Result;
use judge_base::Existing;
use judge_formats::store::CaseDestination;
use judge_model::{Case, Problem, SubtaskCases};

use super::search::NewCase;
use crate::input_format::InputFormat;
use crate::oracle::{Oracle, read_inputs};

/// A subtask's cases of more bytes than this are not learned from.
const MAX_EXAMPLE: u64 = 4 << 20;

/// Where one new case was stored.
pub struct PlacedCase {
    pub names: Vec<String>,
    /// Whether the problem has subtasks, and the case is in none of them.
    pub is_unscored: bool,
}

/// How it is known whether an input belongs in a subtask.
enum SubtaskLimits {
    /// The validators tell this subtask from others.
    Validated,
    /// Nothing states its limits, so it takes only what stays within its own cases.
    LikeItsCases(Option<InputFormat>),
    /// The last subtask has, by custom, no further limits.
    Unlimited,
}

struct ScoredSubtask<'a> {
    subtask: SubtaskCases<'a>,
    limits: SubtaskLimits,
}

/// Refuses a folder that cases cannot be stored in, before any work is done.
pub fn check_folder(problem: &Problem, folder: &str) -> Result<()> {
    let first_case = format!("{}/1", folder.trim_end_matches('/'));
    CaseDestination::new(problem, &first_case, None, Existing::Replace)?;
    Ok(())
}

fn accepts(oracle: &Oracle, subtask: &SubtaskCases, case: &Case) -> Result<bool> {
    let tests = &oracle.prepared.problem.tests;
    Ok(oracle.validators.rejection_in(oracle.judge, case, tests, subtask)?.is_none())
}

/// The validators are taken to know a subtask's limits if they refuse it any case, old or new.
fn limits_of(
    oracle: &Oracle,
    subtask: &SubtaskCases,
    is_last: bool,
    new: &[NewCase],
) -> Result<SubtaskLimits> {
    let (cases, own) = (&oracle.prepared.problem.tests.cases, &subtask.cases);
    let others =
        (0..cases.len()).rev().filter(|index| !own.contains(index)).map(|index| &cases[index]);
    for case in new.iter().map(|new| &new.trial.case).chain(others) {
        if !accepts(oracle, subtask, case)? {
            return Ok(SubtaskLimits::Validated);
        }
    }
    if is_last {
        return Ok(SubtaskLimits::Unlimited);
    }
    let paths = own.iter().filter_map(|&index| cases[index].input.path());
    let examples = read_inputs(paths, MAX_EXAMPLE, &oracle.prepared.problem)?;
    Ok(SubtaskLimits::LikeItsCases(InputFormat::learn_with_text(&examples)))
}

impl ScoredSubtask<'_> {
    fn takes(&self, oracle: &Oracle, new: &NewCase) -> Result<bool> {
        Ok(match &self.limits {
            SubtaskLimits::Validated => accepts(oracle, &self.subtask, &new.trial.case)?,
            SubtaskLimits::LikeItsCases(format) => format.as_ref().is_some_and(|format| {
                format.parse(&new.input).is_some_and(|input| format.admits(&input))
            }),
            SubtaskLimits::Unlimited => true,
        })
    }
}

/// A folder of cases, and the subtasks that take all of it and so will take a new case there too.
type SubtaskFolder<'a> = (&'a str, BTreeSet<usize>);

/// Those that serve most subtasks come first. A folder that a subtask takes only a part of is left out.
fn subtask_folders<'a>(cases: &'a [Case], subtasks: &[SubtaskCases]) -> Vec<SubtaskFolder<'a>> {
    // For each folder, the subtasks of each case in it.
    let mut by_folder = BTreeMap::<_, Vec<BTreeSet<_>>>::new();
    for (index, case) in cases.iter().enumerate().filter(|(_, case)| !case.sample) {
        let folder = case.name.rsplit_once('/').map_or("", |(folder, _)| folder);
        let own = (0..subtasks.len()).filter(|&at| subtasks[at].cases.contains(&index));
        by_folder.entry(folder).or_default().push(own.collect());
    }
    let mut folders = Vec::from_iter(by_folder);
    folders.retain(|(_, each)| each.iter().all(|own| *own == each[0]));
    folders.sort_by_key(|(_, each)| std::cmp::Reverse((each[0].len(), each.len())));
    folders.into_iter().map(|(folder, mut each)| (folder, each.swap_remove(0))).collect()
}

/// The folders that put a case in the subtasks whose limits it has `met`, and in no other.
fn folders_for<'a>(folders: &[SubtaskFolder<'a>], met: &BTreeSet<usize>) -> Vec<&'a str> {
    let (mut chosen, mut reached) = (Vec::new(), BTreeSet::new());
    for (folder, subtasks) in folders {
        if subtasks.is_subset(met) && !subtasks.is_subset(&reached) {
            chosen.push(*folder);
            reached.extend(subtasks);
        }
    }
    chosen
}

/// The first name that no case has, made of `prefix` and a number above `used`. It updates `used`.
fn next_free(problem: &Problem, prefix: &str, used: &mut usize) -> Result<CaseDestination> {
    let at = |number: usize| {
        CaseDestination::new(problem, &format!("{prefix}{number}"), None, Existing::Keep)
    };
    *used = (*used + 1..*used + 10_000).find(|&number| at(number).is_ok()).unwrap_or(*used + 1);
    at(*used)
}

/// With no subtasks a case becomes `FOLDER/N`. In a subtask's own folder it is named `FOLDER-N`.
pub fn store<'a>(oracle: &Oracle<'a>, chosen: &[NewCase], folder: &str) -> Result<Vec<PlacedCase>> {
    let (problem, folder) = (&oracle.prepared.problem, folder.trim_end_matches('/'));
    let mut groups = problem.tests.subtasks();
    groups.retain(|own| !own.cases.iter().all(|&index| problem.tests.cases[index].sample));
    let subtask = |(at, own): (usize, &SubtaskCases<'a>)| {
        Ok(ScoredSubtask {
            limits: limits_of(oracle, own, at + 1 == groups.len(), chosen)?,
            subtask: own.clone(),
        })
    };
    let subtasks = groups.iter().enumerate().map(subtask).collect::<Result<Vec<_>>>()?;
    let folders = subtask_folders(&problem.tests.cases, &groups);
    let stem = Path::new(folder).file_name().unwrap_or_default().to_string_lossy();

    let (mut placed, mut used) = (Vec::new(), BTreeMap::new());
    for new in chosen {
        let mut met = BTreeSet::new();
        for (at, subtask) in subtasks.iter().enumerate() {
            if subtask.takes(oracle, new)? {
                met.insert(at);
            }
        }
        let in_folder =
            |name| Path::new(name).join(format!("{stem}-")).to_string_lossy().into_owned();
        let mut prefixes: Vec<_> = folders_for(&folders, &met).into_iter().map(in_folder).collect();
        let mut case = PlacedCase {
            names: Vec::new(),
            is_unscored: prefixes.is_empty() && !subtasks.is_empty(),
        };
        if prefixes.is_empty() {
            prefixes.push(format!("{folder}/"));
        }
        let mut first = None;
        for prefix in prefixes {
            let destination = next_free(problem, &prefix, used.entry(prefix.clone()).or_default())?;
            match &first {
                Some(first) => destination.link_to(first)?,
                None => destination.store(&new.trial.input, &new.trial.answer)?,
            }
            case.names.push(destination.name.clone());
            first.get_or_insert(destination);
        }
        placed.push(case);
    }
    Ok(placed)
}

#[cfg(test)]
mod tests {
    use judge_model::{Group, ScoringRule};

    use super::*;

    #[test]
    fn a_case_goes_only_where_it_meets_every_subtask_of_the_folder() {
        let names = ["small/1", "small/2", "large/1", "other/1", "mixed/1", "mixed/2"];
        let cases = names.map(|name| Case::unanswered(name, name.into()));
        let group = &Group::new("", Vec::new(), ScoringRule::Sum, 0.0);
        // The second subtask includes the first, and the third takes only a part of `mixed`.
        let subtasks =
            [vec![0, 1], vec![0, 1, 2], vec![3, 4]].map(|cases| SubtaskCases { group, cases });
        let folders = subtask_folders(&cases, &subtasks);
        for (met, expected) in [
            (&[0, 1, 2][..], &["small", "other"][..]),
            (&[0, 1], &["small"]),
            (&[1], &["large"]),
            (&[0], &[]),
        ] {
            assert_eq!(folders_for(&folders, &met.iter().copied().collect()), expected, "{met:?}");
        }
    }
}
