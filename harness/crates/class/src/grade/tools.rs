//! What a class asks of a problem's tools: that they are proved before they give a mark.

use judge_base::{Fault, text};
use judge_engine::{BuildFailure, BuildRequest, Judge, PreparedProblem, prove_grader};
use judge_languages::is_in_any_language;
use judge_model::{Program, SubmissionResult, Task, UnprovenTool};

use crate::hand_ins::Student;

/// Gives a fault if a tool that any of the students' work would meet has failed its proof.
pub fn require_proofs(
    judge: &Judge,
    problems: &[PreparedProblem],
    students: &[Student],
) -> Result<(), Fault> {
    for (at, prepared) in problems.iter().enumerate() {
        let mut failure = prepared.proof.failure.clone();
        let work = students.iter().flat_map(|student| &student.work[at]);
        for candidate in work.flat_map(|work| &work.candidates) {
            if failure.is_none() {
                failure =
                    prove_grader(judge, prepared, &candidate.program, &|_| {})?.failure.clone();
            }
        }
        if let Some(fault) = failure {
            let name = &prepared.problem.meta.name;
            return Err(fault
                .reworded(|why| format!("nobody was graded, as {name} cannot be judged: {why}")));
        }
    }
    Ok(())
}

/// Why the program gets no mark, if the problem has graders but none for it. Run by itself, it
/// could simply print what a grader does.
pub fn missing_grader(
    judge: &Judge,
    prepared: &PreparedProblem,
    program: &Program,
) -> Option<BuildFailure> {
    let problem = &prepared.problem;
    let mut graders = problem.rules.grader_names();
    graders.retain(|name| is_in_any_language(&judge.settings.languages, name.as_ref()));
    if graders.is_empty() || matches!(problem.rules.task, Task::OutputOnly) {
        return None;
    }
    let Ok(None) = judge.builder.grader_of(BuildRequest::submission(program, problem)) else {
        return None;
    };
    Some(BuildFailure::Unsupported(format!(
        "the problem has no grader in this program's language, only {}",
        text::some_of(&graders, 100)
    )))
}

/// The tools that gave this result, and that only the class's work can prove.
pub fn unproven(
    judge: &Judge,
    prepared: &PreparedProblem,
    program: &Program,
    graded: &SubmissionResult,
) -> Result<Vec<UnprovenTool>, Fault> {
    let of_grader = prove_grader(judge, prepared, program, &|_| {})?;
    let doubts = prepared.proof.doubt.iter().chain(&of_grader.doubt);
    Ok(doubts.map(|doubt| doubt.in_view_of(graded)).collect())
}
