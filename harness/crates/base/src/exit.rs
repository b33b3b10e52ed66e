//! The exit codes of the judge.

/// How a command ends. The numbers are a contract with scripts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exit {
    AsExpected = 0,
    Unexpected = 1,
    BadInput = 2,
    JudgeFailed = 3,
}
