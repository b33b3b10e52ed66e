//! A program that is to be graded, with all that it is graded against.

use judge_model::{Expectation, Jury, JurySubmission, Program, TestSet};

use crate::{BuildRequest, PreparedProblem};

#[derive(Clone)]
pub struct Submission<'a> {
    pub prepared: &'a PreparedProblem,
    /// The problem's own cases, unless the caller sets others.
    pub tests: &'a TestSet,
    pub program: Program,
    pub expectation: Expectation,
}

impl<'a> Submission<'a> {
    /// A program that is expected to pass.
    pub fn new(prepared: &'a PreparedProblem, program: Program) -> Self {
        Self {
            prepared,
            tests: &prepared.problem.tests,
            program,
            expectation: Expectation::accepted(),
        }
    }

    pub fn from_jury(prepared: &'a PreparedProblem, filed: &JurySubmission) -> Self {
        Self {
            expectation: filed.expectation.clone(),
            ..Self::new(prepared, filed.program.clone())
        }
    }

    /// The solver, and the submissions that ship with the problem.
    pub fn all_of_jury(prepared: &'a PreparedProblem) -> Vec<Self> {
        let Jury { solver, submissions } = &prepared.problem.jury;
        let is_new = |solver: &&Program| {
            submissions.iter().all(|filed| filed.program.source != solver.source)
        };
        let solver = solver.iter().filter(is_new).map(|solver| Self::new(prepared, solver.clone()));
        solver.chain(submissions.iter().map(|filed| Self::from_jury(prepared, filed))).collect()
    }

    pub fn build_request(&self) -> BuildRequest<'_> {
        BuildRequest::submission(&self.program, &self.prepared.problem)
    }
}
