//! Why a program was not built, and whose failure that is.

use std::io;

use judge_base::Fault;
use judge_model::{Program, Role, Verdict};
use serde::{Deserialize, Serialize};

/// The program's own failure to build, which is the only kind that may become a mark or be kept.
/// Only the builder can make one.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CompileError(pub(super) String);

#[derive(Clone, Debug)]
pub enum BuildFailure {
    Rejected(CompileError),
    /// This machine lacks the language's toolchain.
    NotInstalled(String),
    /// The judge does not know how to build this kind of program.
    Unsupported(String),
    Fault(Fault),
}

impl BuildFailure {
    pub(super) fn rejected(message: impl Into<String>) -> Self {
        Self::Rejected(CompileError(message.into()))
    }

    /// A file that cannot be read says nothing about the program in it.
    pub(super) fn unreadable(name: impl std::fmt::Display, error: impl std::fmt::Display) -> Self {
        Self::Fault(Fault::Machine(format!("cannot read {name}: {error}")))
    }

    pub fn verdict(&self) -> Verdict {
        if matches!(self, Self::Rejected(_)) { Verdict::Ce } else { Verdict::Je }
    }

    /// Whether nothing is broken, but the program is of a kind that cannot be run here.
    pub fn is_unsupported(&self) -> bool {
        matches!(self, Self::NotInstalled(_) | Self::Unsupported(_))
    }

    pub fn message(&self) -> &str {
        match self {
            Self::Rejected(CompileError(message))
            | Self::NotInstalled(message)
            | Self::Unsupported(message) => message,
            Self::Fault(fault) => fault.message(),
        }
    }

    /// What this failure means when the program is one of the problem's own.
    pub fn as_fault(&self, role: Role, program: &Program) -> Fault {
        let message = format!("the {role} {} does not build: {}", program.label, self.message());
        match self {
            Self::Rejected(_) | Self::Unsupported(_) | Self::Fault(Fault::Problem(_)) => {
                Fault::Problem(message)
            }
            Self::NotInstalled(_) | Self::Fault(Fault::Machine(_)) => Fault::Machine(message),
        }
    }
}

impl From<Fault> for BuildFailure {
    fn from(fault: Fault) -> Self {
        Self::Fault(fault)
    }
}

impl From<io::Error> for BuildFailure {
    fn from(error: io::Error) -> Self {
        Self::Fault(error.into())
    }
}
