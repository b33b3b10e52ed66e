//! An input as lines of tokens, which turns back into exactly the same bytes.

use std::ops::Range;

use crate::tokens::parse_integer;

/// A line, and a token in it.
pub type TokenPosition = (usize, usize);

#[derive(Clone, Debug, PartialEq)]
pub struct TokenLines {
    /// Each line is split at every space, so that two in a row give an empty token.
    pub lines: Vec<Vec<Vec<u8>>>,
    ends_with_newline: bool,
}

impl TokenLines {
    pub fn parse(bytes: &[u8]) -> Self {
        let body = bytes.strip_suffix(b"\n");
        let tokens = |line: &[u8]| match line {
            [] => Vec::new(),
            _ => line.split(|&byte| byte == b' ').map(<[u8]>::to_vec).collect(),
        };
        let lines = body.unwrap_or(bytes).split(|&byte| byte == b'\n').map(tokens).collect();
        Self { lines, ends_with_newline: body.is_some() }
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes =
            self.lines.iter().map(|line| line.join(&b' ')).collect::<Vec<_>>().join(&b'\n');
        if self.ends_with_newline {
            bytes.push(b'\n');
        }
        bytes
    }

    /// Compares by tokens, then lines, then bytes, and last by the text itself.
    pub fn is_simpler_than(&self, other: &Self) -> bool {
        let size = |document: &Self| {
            let tokens = || document.lines.iter().flatten();
            (tokens().count(), document.lines.len(), tokens().map(Vec::len).sum::<usize>())
        };
        !self.lines.is_empty() && (size(self), &self.lines) < (size(other), &other.lines)
    }

    pub fn number(&self, (line, token): TokenPosition) -> Option<i128> {
        parse_integer(self.lines.get(line)?.get(token)?)
    }

    pub fn set(&mut self, (line, token): TokenPosition, number: i128) {
        self.lines[line][token] = number.to_string().into_bytes();
    }

    pub fn places(&self, lines: Range<usize>) -> impl Iterator<Item = TokenPosition> + Clone {
        lines.flat_map(|line| (0..self.lines[line].len()).map(move |token| (line, token)))
    }

    /// How many tokens a line has, and whether it starts with a number. Lines that play the same part
    /// tend to agree in both.
    pub fn shape(&self, line: usize) -> (usize, bool) {
        let tokens = &self.lines[line];
        (tokens.len(), tokens.first().is_some_and(|token| parse_integer(token).is_some()))
    }

    /// The runs of consecutive lines that have one shape.
    pub fn runs(&self) -> Vec<Range<usize>> {
        let mut runs = Vec::<Range<usize>>::new();
        for line in 0..self.lines.len() {
            match runs.last_mut() {
                Some(run) if self.shape(run.start) == self.shape(line) => run.end += 1,
                _ => runs.push(line..line + 1),
            }
        }
        runs
    }
}
