//! `solutions.json`: each solution's verdict, and the subtasks on which it gets another.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::{Context, Result};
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
}

#[derive(Deserialize)]
pub struct SolutionJson {
    verdict: SolutionVerdict,
    #[serde(default)]
    except: BTreeMap<String, SolutionVerdict>,
}

impl SolutionVerdict {
    /// TPS cannot tell a program that ran out of memory from one that crashed.
    fn requirement(self) -> Requirement {
        let required = match self {
            Self::ModelSolution | Self::Correct => {
                return Requirement { permitted: vec![Ac], ..Requirement::default() };
            }
            Self::PartiallyCorrect => {
                return Requirement { partly_right: true, ..Requirement::default() };
            }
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
        } else if self.except.is_empty() {
            return Ok(self.verdict.expectation());
        }
        let (mut requirements, mut rest) = (Vec::new(), BTreeSet::new());
        for subtask in subtasks {
            let names = subtask.case_names(cases);
            match self.except.get(&subtask.name) {
                Some(verdict) => requirements.push(Requirement {
                    scope: Some((subtask.name.clone(), names)),
                    ..verdict.requirement()
                }),
                None => rest.extend(names),
            }
        }
        requirements.push(Requirement {
            scope: Some(("the other subtasks".into(), rest)),
            ..self.verdict.requirement()
        });
        Ok(Expectation::meeting(requirements, cases))
    }
}

/// Reads the list, and makes the model solution the solver.
pub fn read_list(
    problem: &mut Problem,
    files: &PackageFiles,
) -> Result<BTreeMap<String, SolutionJson>> {
    let listed: BTreeMap<String, SolutionJson> = files.json(FILE)?.unwrap_or_default();
    if let Some((name, _)) =
        listed.iter().find(|(_, one)| one.verdict == SolutionVerdict::ModelSolution)
    {
        problem.jury.solver = files.program(format!("solution/{name}"))?.ok();
    }
    Ok(listed)
}

pub fn add(
    problem: &mut Problem,
    listed: &BTreeMap<String, SolutionJson>,
    subtasks: &[Subtask],
    files: &PackageFiles,
) -> Result<()> {
    for (name, solution) in listed {
        let program =
            files.program(format!("solution/{name}")).with_context(|| files.label(FILE))?;
        let expectation = solution.expectation(subtasks, &problem.tests.cases);
        jury::add_submission(problem, program, expectation);
    }
    let is_listed = |path: &Path| listed.keys().any(|name| path.ends_with(name));
    problem.left_out.extend(files.unlisted_sources("solution", FILE, is_listed));
    Ok(())
}
