//! The note that says why a folder has no cases.

use judge_model::Problem;

const START: &str = "none of these is named like an input";

/// `names` lists the files that the folder does have.
pub fn note(names: &str) -> String {
    format!("{START}: {names}")
}

/// Takes the note back, once a plan or a generator has given the problem some cases.
pub fn withdraw_note(problem: &mut Problem) {
    problem.notes.retain(|note| !note.starts_with(START));
}
