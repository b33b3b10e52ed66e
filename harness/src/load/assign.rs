//! Decides which of the programs named on a command line runs on which problem.

use std::path::{Path, PathBuf};

use anyhow::Result;
use judge_model::{Problem, Program};

use super::Loader;

/// The problems, and each program with the name of a problem that it is to run on.
type AssignedPrograms = (Vec<Problem>, Vec<(String, Program)>);

impl Loader {
    /// With no target, a source runs on the problem of its name. Other programs run on every problem.
    pub fn assign(
        &mut self,
        targets: &[PathBuf],
        programs: &[Program],
    ) -> Result<AssignedPrograms> {
        let (mut own, mut pairs, mut others) = (Vec::<Problem>::new(), Vec::new(), Vec::new());
        for program in programs {
            let source = program.path().filter(|_| targets.is_empty());
            match source.map(|source| self.problem_of(source)).transpose()?.flatten() {
                Some(mut problem) => {
                    let namesake = own.iter().find(|known| known.meta.name == problem.meta.name);
                    let inputs = |of: &Problem| -> Vec<_> {
                        of.tests
                            .cases
                            .iter()
                            .map(|case| case.input.path().map(Path::to_owned))
                            .collect()
                    };
                    // An editor may have saved other cases for `a.py` than for `a.cpp`.
                    let is_same = namesake.is_some_and(|known| inputs(known) == inputs(&problem));
                    if namesake.is_some() && !is_same {
                        problem.meta.name.clone_from(&program.label);
                    }
                    pairs.push((problem.meta.name.clone(), program.clone()));
                    own.extend((!is_same).then_some(problem));
                }
                None => others.push(program),
            }
        }
        if others.is_empty() && !programs.is_empty() {
            return Ok((own, pairs));
        }
        let mut problems = match (targets, programs) {
            ([], []) => self.load_all_solved()?,
            _ => self.load(targets, !programs.is_empty())?,
        };
        for name in problems.iter().map(|problem| &problem.meta.name) {
            pairs.extend(others.iter().map(|&program| (name.clone(), program.clone())));
        }
        problems.retain(|problem| own.iter().all(|known| known.meta.name != problem.meta.name));
        own.append(&mut problems);
        Ok((own, pairs))
    }
}
