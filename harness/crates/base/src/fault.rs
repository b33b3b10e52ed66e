//! Failures that are not the submission's.

use std::{fmt, io};

/// A failure that must never become a mark, and is never kept. It gives JE and exit code 3.
///
/// An I/O error converts to the machine's fault, so `?` cannot blame a submission by accident.
#[derive(Clone, Debug)]
pub enum Fault {
    /// One of the problem's files or tools is broken, such as a checker that crashes.
    Problem(String),
    /// The machine or the judge itself failed, as when a disk is full.
    Machine(String),
}

impl Fault {
    pub fn message(&self) -> &str {
        let (Self::Problem(message) | Self::Machine(message)) = self;
        message
    }

    /// Changes the words, and keeps the owner.
    pub fn reworded(&self, reword: impl FnOnce(&str) -> String) -> Self {
        match self {
            Self::Problem(message) => Self::Problem(reword(message)),
            Self::Machine(message) => Self::Machine(reword(message)),
        }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.message())
    }
}

impl std::error::Error for Fault {}

impl From<io::Error> for Fault {
    fn from(error: io::Error) -> Self {
        Self::Machine(error.to_string())
    }
}

impl From<anyhow::Error> for Fault {
    fn from(error: anyhow::Error) -> Self {
        let message = format!("{error:#}");
        match error.downcast_ref::<Self>() {
            Some(fault) => fault.reworded(|_| message),
            None => Self::Machine(message),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fault_keeps_its_owner_through_added_context() {
        let error = anyhow::Error::from(Fault::Problem("it crashed".into())).context("the checker");
        assert!(
            matches!(Fault::from(error), Fault::Problem(text) if text == "the checker: it crashed")
        );
        assert!(matches!(Fault::from(anyhow::anyhow!("no room")), Fault::Machine(_)));
    }
}
