//! The kinds of task. Each has one file in `judging/task` that runs it.

use serde::Serialize;

use super::{Role, Tool};

/// How a submission gets its input and gives its output.
#[derive(Clone, Debug, Default, Serialize)]
pub enum Task {
    /// The submission reads an input and writes an output, which the checker judges.
    #[default]
    Batch,
    /// The submission talks to this interactor.
    Interactive(Tool),
}

impl Task {
    /// The problem's programs that take part in each run.
    pub fn tools(&self) -> Vec<(Role, &Tool)> {
        match self {
            Self::Batch => Vec::new(),
            Self::Interactive(interactor) => vec![(Role::Interactor, interactor)],
        }
    }

    pub fn tools_mut(&mut self) -> Vec<&mut Tool> {
        match self {
            Self::Batch => Vec::new(),
            Self::Interactive(interactor) => vec![interactor],
        }
    }

    /// Whether a run leaves an output that is checked against an answer. If not, the task's own
    /// tools give the verdict, and a case needs no answer.
    pub fn checks_output(&self) -> bool {
        match self {
            Self::Batch => true,
            Self::Interactive(_) => false,
        }
    }
}
