//! What a student has for one problem: a program, or the reason why there is none.

use std::path::Path;

use judge_base::Fault;
use judge_model::Program;

pub struct ChosenProgram {
    pub program: Program,
    /// Why this file was taken, where that is not plain.
    pub note: String,
}

/// Why a student has no program for a problem.
pub enum NoProgram {
    /// They handed in none, as the text explains. It scores 0.
    Missing(String),
    /// There may be one in what the judge could not read. It gives JE.
    Unreadable(Fault),
}

impl ChosenProgram {
    /// Whether the program's label is its path. That of a file from an archive or a notebook is not.
    pub fn is_at_its_label(&self) -> bool {
        self.program.path() == Path::new(&self.program.label).canonicalize().ok().as_deref()
    }
}
