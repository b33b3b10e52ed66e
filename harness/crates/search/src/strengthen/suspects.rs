//! The programs that may be wrong, although they pass every case.

use std::sync::Arc;
use std::time::Duration;

use judge_engine::Runnable;

use super::mutants::MutatedSolution;

#[derive(Clone, Copy, PartialEq)]
pub enum SuspectKind {
    /// If it fails a legal input, either it or the reference is wrong.
    Accepted,
    /// The user named it, or it is filed as wrong.
    Named,
    Mutant,
}

pub struct Suspect {
    pub kind: SuspectKind,
    /// A program's label, or a mutant's one-line diff.
    pub label: String,
    pub runnable: Arc<Runnable>,
}

#[derive(Default)]
pub struct MutantTally {
    pub made: usize,
    /// Those that compiled, and were run until they failed or had passed every case.
    pub tried: usize,
    pub uncompilable: usize,
    pub time: Duration,
}

/// What came of running the problem's own cases on all the programs.
#[derive(Default)]
pub struct Screening {
    pub suspects: Vec<Suspect>,
    /// The label and the build of each submission that is filed as too slow.
    pub slow: Vec<(String, Arc<Runnable>)>,
    pub mutants: MutantTally,
    /// The named programs that the cases already fail.
    pub already_failed: Vec<String>,
    /// Held so that the shared builds which the mutants run from stay in the cache.
    pub solutions: Vec<MutatedSolution>,
    /// What was left out, each with the reason.
    pub skipped: Vec<String>,
}

impl Screening {
    /// The index and the label of each suspect of one kind.
    pub fn labels_of(&self, kind: SuspectKind) -> impl Iterator<Item = (usize, &str)> {
        let of_kind = self.suspects.iter().enumerate().filter(move |(_, one)| one.kind == kind);
        of_kind.map(|(index, suspect)| (index, suspect.label.as_str()))
    }
}
