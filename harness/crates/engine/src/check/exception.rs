//! Knows what exception a tool of testlib's protocol died of.
//!
//! Most runtimes die with exit code 1, which testlib takes for a verdict, and their stack trace
//! proves nothing, as a tool may quote one that the submission printed. So a driver of the judge's
//! catches the exception, and exits with one of these codes, which mean nothing to testlib.

use judge_languages::messages::last_exception;
use judge_sandbox::Finished;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Exception {
    /// One of the tool's own checks failed.
    Assertion,
    /// It is of a kind that a plain tool raises on an output that it cannot parse.
    Parsing,
    /// No output is to blame for it.
    Bug,
}

impl Exception {
    pub fn of(exit_code: i32) -> Option<Self> {
        match exit_code {
            241 => Some(Self::Assertion),
            242 => Some(Self::Parsing),
            243 => Some(Self::Bug),
            _ => None,
        }
    }
}

/// The exception's type and message, which are only for showing.
pub fn summary(finished: &Finished) -> String {
    // A deep stack trace pushes the exception out of the tail.
    let printed = last_exception(&finished.stderr.tail).or(last_exception(&finished.stderr.head));
    printed.unwrap_or_else(|| "an exception".into())
}
