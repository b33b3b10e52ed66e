//! Adds a package's programs to its problem, or says why one is left out.

use anyhow::Result;
use judge_model::{CaseFile, Expectation, JurySubmission, Problem, Program, Recipe};

/// A program that the problem can be judged without. Whatever is wrong with it, only it is lost.
pub fn optional(found: Result<Result<Program, String>>) -> Result<Program, String> {
    found.unwrap_or_else(|error| Err(format!("{error:#}")))
}

/// Each error is a reason to leave the submission out. That of `program` starts with its name.
pub fn add_submission(
    problem: &mut Problem,
    program: Result<Program, String>,
    expectation: Result<Expectation, String>,
) {
    match (program, expectation) {
        (Err(reason), _) => problem.left_out.push(reason),
        (Ok(program), Err(reason)) => problem.left_out.push(format!("{}: {reason}", program.label)),
        (Ok(program), Ok(expectation)) => {
            problem.jury.submissions.push(JurySubmission::new(program, expectation));
        }
    }
}

pub fn add_validator(problem: &mut Problem, program: Result<Program, String>) {
    match program {
        Ok(program) => problem.tools.validators.push(program),
        Err(reason) => problem.left_out.push(reason),
    }
}

/// The answer that `solver` prints for a case's input.
pub fn answer_from(solver: &Program) -> CaseFile {
    CaseFile::Recipe(Recipe::new(solver.clone(), Vec::new()).into())
}
