//! What a student has for one problem: the programs that could be their work, or why there is none.

use judge_base::Fault;
use judge_model::Program;

pub struct Work {
    /// The likeliest comes first. Where there are several, only running them can tell.
    pub candidates: Vec<Candidate>,
    /// Why there may be a better program than any of these. Short of full marks, the mark is then not final.
    pub doubt: Option<Fault>,
}

#[derive(Clone)]
pub struct Candidate {
    pub program: Program,
    /// The main file's path among the student's files.
    pub name: String,
    /// Whether its name says nothing for it, so that it counts only if a run shows it to be for the problem.
    pub is_unclaimed: bool,
    /// What the teacher is told if it is the one that is graded.
    pub remarks: Vec<String>,
}

/// Why a student has no program for a problem.
pub enum NoProgram {
    /// They handed in none, as the text explains. It scores 0.
    Missing(String),
    /// There may be one in what the judge could not read. It gives JE.
    Unreadable(Fault),
}

impl Work {
    /// The likeliest program, unless only a run could tie any to the problem.
    pub fn named_program(&self) -> Option<&Program> {
        Some(&self.candidates.iter().find(|candidate| !candidate.is_unclaimed)?.program)
    }
}
