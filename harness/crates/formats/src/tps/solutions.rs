//! `solutions.json`: each solution's verdict, and the subtasks on which it gets another.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::Result;
use judge_model::Verdict::*;
use judge_model::{Case, Expectation, Problem, Requirement};
use serde::Deserialize;

use crate::reading::jury;
use crate::reading::olympiad::Subtask;
use crate::reading::package_files::PackageFiles;

const FILE: &str = "solutions.json";

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SolutionVerdict {
    ModelSolution,
    Correct,
    Incorrect,
    TimeLimit,
    MemoryLimit,
    RuntimeError,
    TimeLimitAndRuntimeError,
    PartiallyCorrect,
    Failed,
    /// Olympiads add verdicts of their own, such as `protocol_violation`.
    #[serde(other)]
    Unknown,
}

/// Says what `verify` leaves unchecked.
pub fn unknown_verdict(verdict: &str, label: &str) -> String {
    format!(
        "the verdict `{verdict}` of {label}: the judge does not know it, so any verdict will do"
    )
}

#[derive(Deserialize)]
pub struct SolutionJson {
    verdict: String,
    #[serde(default)]
    except: BTreeMap<String, String>,
}

/// Each solution's entry, or why that cannot be read.
type SolutionList = BTreeMap<String, Result<SolutionJson, String>>;

impl SolutionVerdict {
    pub fn called(name: &str) -> Self {
        serde_json::from_value(name.into()).unwrap_or(Self::Unknown)
    }

    /// TPS cannot tell a program that ran out of memory from one that crashed.
    fn requirement(self) -> Requirement {
        let required = match self {
            Self::ModelSolution | Self::Correct => {
                return Requirement { permitted: vec![Ac], ..Requirement::default() };
            }
            Self::PartiallyCorrect => {
                return Requirement { partly_right: true, ..Requirement::default() };
            }
            Self::Unknown => Vec::new(),
            Self::Incorrect => vec![Wa, Pe],
            Self::TimeLimit => vec![Tle],
            Self::MemoryLimit | Self::RuntimeError => vec![Re, Mle],
            Self::TimeLimitAndRuntimeError => vec![Tle, Re, Mle],
            Self::Failed => vec![Wa, Pe, Tle, Mle, Ole, Re],
        };
        Requirement { required, ..Requirement::default() }
    }

    /// What is asked of a solution whose exceptions are not known.
    pub fn expectation(self) -> Expectation {
        match self {
            Self::ModelSolution => Expectation::accepted(),
            Self::PartiallyCorrect => Expectation { partial: true, ..Expectation::default() },
            Self::Unknown => Expectation::default(),
            other => Expectation::meeting(vec![other.requirement()], &[]),
        }
    }
}

impl SolutionJson {
    /// The verdict is asked of the other subtasks together, as a wrong solution may well pass some of them.
    fn expectation(&self, subtasks: &[Subtask], cases: &[Case]) -> Result<Expectation, String> {
        if let Some(name) =
            self.except.keys().find(|name| subtasks.iter().all(|known| known.name != **name))
        {
            return Err(format!("{FILE} has an exception for `{name}`, which is no subtask"));
        }
        let overall = SolutionVerdict::called(&self.verdict);
        if self.except.is_empty() {
            return Ok(overall.expectation());
        }
        let (mut requirements, mut rest) = (Vec::new(), BTreeSet::new());
        for subtask in subtasks {
            let names = subtask.case_names(cases);
            match self.except.get(&subtask.name) {
                Some(verdict) => requirements.push(Requirement {
                    scope: Some((subtask.name.clone(), names)),
                    ..SolutionVerdict::called(verdict).requirement()
                }),
                None => rest.extend(names),
            }
        }
        requirements.push(Requirement {
            scope: Some(("the other subtasks".into(), rest)),
            ..overall.requirement()
        });
        Ok(Expectation::meeting(requirements, cases))
    }
}

/// Reads the list, and makes the model solution the solver.
pub fn read_list(problem: &mut Problem, files: &PackageFiles) -> Result<SolutionList> {
    // TPS looks at an entry only when it needs that one, so a mistake in it costs only that solution.
    let entries: BTreeMap<String, serde_json::Value> = files.json(FILE)?.unwrap_or_default();
    let mut listed = BTreeMap::new();
    for (name, entry) in entries {
        let solution = serde_json::from_value::<SolutionJson>(entry)
            .map_err(|why| format!("its entry in {FILE} cannot be read: {why}"));
        let is_model = solution.as_ref().is_ok_and(|one| {
            SolutionVerdict::called(&one.verdict) == SolutionVerdict::ModelSolution
        });
        if is_model && problem.jury.solver.is_none() {
            problem.jury.solver = files.program(format!("solution/{name}"))?.ok();
        }
        listed.insert(name, solution);
    }
    Ok(listed)
}

pub fn add(
    problem: &mut Problem,
    listed: &SolutionList,
    subtasks: &[Subtask],
    files: &PackageFiles,
) -> Result<()> {
    for (name, solution) in listed {
        let program = jury::optional(files.program(format!("solution/{name}")));
        let verdicts = solution.iter().flat_map(|one| one.except.values().chain([&one.verdict]));
        for verdict in BTreeSet::from_iter(verdicts) {
            if SolutionVerdict::called(verdict) == SolutionVerdict::Unknown {
                problem
                    .left_out
                    .push(unknown_verdict(verdict, &files.label(format!("solution/{name}"))));
            }
        }
        let solution = solution.as_ref().map_err(String::clone);
        let expectation = solution.and_then(|one| one.expectation(subtasks, &problem.tests.cases));
        jury::add_submission(problem, program, expectation);
    }
    let is_listed = |path: &Path| listed.keys().any(|name| path.ends_with(name));
    problem.left_out.extend(files.unlisted_sources("solution", FILE, is_listed));
    Ok(())
}
