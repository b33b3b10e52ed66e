//! The built-in checkers. All of them stream, in constant memory.

mod cursor;
mod excerpt;
mod numbers;
mod ordered;
mod position;
#[cfg(test)]
mod tests;
mod unordered;

use std::fs::File;
use std::io;

pub use ordered::compare;
use unordered::compare_unordered;

use crate::model::{Comparison, Layout, Verdict};

#[derive(Debug)]
pub struct Difference {
    /// WA or PE.
    pub verdict: Verdict,
    pub message: String,
    /// A few lines of each, around the difference.
    pub expected: String,
    pub output: String,
}

pub fn compare_files(
    answer: File,
    output: File,
    rules: Comparison,
) -> io::Result<Option<Difference>> {
    match rules.layout {
        Layout::Unordered => compare_unordered(answer, output, rules.ignore_case),
        _ => compare(&answer, answer.metadata()?.len(), output, rules),
    }
}

fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}
