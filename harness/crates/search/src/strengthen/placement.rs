//! Stores new cases, each in the subtasks whose limits it meets.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use anyhow::Result;
use judge_base::{Existing, clean};
use judge_formats::store::CaseDestination;
use judge_model::{Case, Problem, SubtaskCases};

use super::hunt::NewCase;
use crate::input_format::InputFormat;
use crate::oracle::Oracle;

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
    None,
}

struct ScoredSubtask<'a> {
    subtask: SubtaskCases<'a>,
    limits: SubtaskLimits,
}

/// Refuses a folder that cases cannot be stored in, before any work is done.
pub fn check_folder(problem: &Problem, folder: &str) -> Result<()> {
    CaseDestination::new(
        problem,
        &format!("{}/1", folder.trim_end_matches('/')),
        None,
        Existing::Replace,
    )
    .map(drop)
}

fn accepts(oracle: &Oracle, subtask: &SubtaskCases, case: &Case) -> Result<bool> {
    let tests = &oracle.prepared.problem.tests;
    Ok(oracle.validators.rejection_in(oracle.judge, case, tests, subtask)?.is_none())
}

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
        return Ok(SubtaskLimits::None);
    }
    let paths = own.iter().filter_map(|&index| cases[index].input.path());
    let small = paths.filter(|path| path.metadata().is_ok_and(|data| data.len() <= MAX_EXAMPLE));
    let examples =
        small.map(|path| Ok(clean::bytes(&fs::read(path)?))).collect::<Result<Vec<_>>>()?;
    Ok(SubtaskLimits::LikeItsCases(InputFormat::learn(
        &examples.iter().map(Vec::as_slice).collect::<Vec<_>>(),
    )))
}

impl ScoredSubtask<'_> {
    fn takes(&self, oracle: &Oracle, new: &NewCase) -> Result<bool> {
        Ok(match &self.limits {
            SubtaskLimits::Validated => accepts(oracle, &self.subtask, &new.trial.case)?,
            SubtaskLimits::LikeItsCases(format) => format.as_ref().is_some_and(|format| {
                format.parse(&new.input).is_some_and(|input| format.admits(&input))
            }),
            SubtaskLimits::None => true,
        })
    }
}

/// For each folder of cases, the subtasks that take all of it, and so will take a new case there too.
/// A folder that a subtask takes only a part of is left out.
fn subtasks_by_folder<'a>(
    cases: &'a [Case],
    subtasks: &[ScoredSubtask],
) -> Vec<(&'a str, BTreeSet<usize>)> {
    let mut folders = BTreeMap::<_, Vec<BTreeSet<_>>>::new();
    for (index, case) in cases.iter().enumerate().filter(|(_, case)| !case.sample) {
        let holders = (0..subtasks.len()).filter(|&at| subtasks[at].subtask.cases.contains(&index));
        folders
            .entry(case.name.rsplit_once('/').map_or("", |(folder, _)| folder))
            .or_default()
            .push(holders.collect());
    }
    let whole =
        folders.into_iter().filter(|(_, holders)| holders.iter().all(|one| *one == holders[0]));
    let mut whole: Vec<_> =
        whole.map(|(folder, holders)| (folder, holders.len(), holders[0].clone())).collect();
    whole.sort_by_key(|(_, cases, holders)| std::cmp::Reverse((holders.len(), *cases)));
    whole.into_iter().map(|(folder, _, holders)| (folder, holders)).collect()
}

/// The first of `{prefix}1`, `{prefix}2`… after those used so far that no case has.
fn next_free(problem: &Problem, prefix: &str, used: &mut usize) -> Result<CaseDestination> {
    let at = |number: usize| {
        CaseDestination::new(problem, &format!("{prefix}{number}"), None, Existing::Keep)
    };
    *used = (*used + 1..*used + 10_000).find(|&number| at(number).is_ok()).unwrap_or(*used + 1);
    at(*used)
}

/// With no subtasks a case becomes `FOLDER/N`. In a subtask's own folder it is named `FOLDER-N`.
pub(super) fn store<'a>(
    oracle: &Oracle<'a>,
    chosen: &[NewCase],
    folder: &str,
) -> Result<Vec<PlacedCase>> {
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
    let folders = subtasks_by_folder(&problem.tests.cases, &subtasks);
    let stem = Path::new(folder).file_name().unwrap_or_default().to_string_lossy();

    let (mut placed, mut used) = (Vec::new(), BTreeMap::new());
    for new in chosen {
        let mut met = BTreeSet::new();
        for (at, subtask) in subtasks.iter().enumerate() {
            met.extend(subtask.takes(oracle, new)?.then_some(at));
        }
        let (mut prefixes, mut reached) = (Vec::new(), BTreeSet::new());
        for (name, holders) in folders.iter().filter(|(_, holders)| holders.is_subset(&met)) {
            if !holders.is_subset(&reached) {
                prefixes
                    .push(Path::new(name).join(format!("{stem}-")).to_string_lossy().into_owned());
                reached.extend(holders);
            }
        }
        let mut case = PlacedCase {
            names: Vec::new(),
            is_unscored: prefixes.is_empty() && !subtasks.is_empty(),
        };
        prefixes.extend(prefixes.is_empty().then(|| format!("{folder}/")));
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
