//! N queens: count the solutions, and list the first `k` in lexicographic order.
//!
//! The search fills one row at a time, and keeps what the queens above attack as
//! three bit masks, of which the two for diagonals shift by one with each row. A
//! solution's mirror image is another, so the count tries only half the top row.
//!
//! Time grows about sevenfold with each `n`.

use std::io::{self, Write};
use std::process::ExitCode;

const MAX_SIDE: usize = 20;
const MAX_LISTED: usize = 100_000;

#[derive(Debug)]
struct Puzzle {
    side: usize,
    listed: usize,
}

fn parse(input: &str) -> Result<Puzzle, String> {
    let mut words = input.trim_start_matches('\u{feff}').split_whitespace();
    let mut number = |name: &str, low: usize, high: usize| match words.next().map(str::parse) {
        Some(Ok(value)) if (low..=high).contains(&value) => Ok(value),
        _ => Err(format!("expected {name}, from {low} to {high}")),
    };
    let (side, listed) = (number("n", 1, MAX_SIDE)?, number("k", 0, MAX_LISTED)?);
    if words.next().is_some() {
        return Err("expected nothing after k".into());
    }
    Ok(Puzzle { side, listed })
}

/// The next row to fill, with one bit for each column.
#[derive(Clone, Copy)]
struct Row {
    free_columns: u32,
    attacked_from_left: u32,
    attacked_from_right: u32,
}

impl Row {
    fn top(side: usize) -> Self {
        Self {
            free_columns: (1 << side) - 1,
            attacked_from_left: 0,
            attacked_from_right: 0,
        }
    }

    /// The squares that no queen attacks.
    fn safe(self) -> u32 {
        self.free_columns & !(self.attacked_from_left | self.attacked_from_right)
    }

    /// The bit of each safe square, from the left.
    fn safe_squares(self) -> impl Iterator<Item = u32> {
        let mut safe = self.safe();
        std::iter::from_fn(move || {
            let lowest = safe & safe.wrapping_neg();
            safe ^= lowest;
            (lowest != 0).then_some(lowest)
        })
    }

    /// The row below, once this one has its queen.
    fn below(self, queen: u32) -> Self {
        Self {
            free_columns: self.free_columns ^ queen,
            attacked_from_left: (self.attacked_from_left | queen) << 1,
            attacked_from_right: (self.attacked_from_right | queen) >> 1,
        }
    }

    /// The ways to fill this row and all below it.
    fn completions(self) -> u64 {
        let mut found = u64::from(self.free_columns == 0);
        for queen in self.safe_squares() {
            let below = self.below(queen);
            // Most queens leave a dead end, which is not worth a call.
            found += match below.safe() {
                0 => u64::from(below.free_columns == 0),
                _ => below.completions(),
            };
        }
        found
    }
}

fn count(side: usize) -> u64 {
    let with_top_queen = |column: usize| Row::top(side).below(1 << column).completions();
    let left_half: u64 = (0..side / 2).map(with_top_queen).sum();
    match side % 2 {
        0 => 2 * left_half,
        _ => 2 * left_half + with_top_queen(side / 2),
    }
}

/// Appends the first solutions to `text`.
fn list(puzzle: &Puzzle, mut text: Vec<u8>) -> Vec<u8> {
    fn extend(row: Row, columns: &mut Vec<u32>, wanted: &mut usize, text: &mut Vec<u8>) {
        if row.free_columns == 0 {
            for column in columns.iter() {
                text.extend(column.to_string().bytes().chain([b' ']));
            }
            text.pop();
            text.push(b'\n');
            *wanted -= 1;
        }
        for queen in row.safe_squares() {
            if *wanted > 0 {
                columns.push(queen.trailing_zeros() + 1);
                extend(row.below(queen), columns, wanted, text);
                columns.pop();
            }
        }
    }
    let (top, mut wanted) = (Row::top(puzzle.side), puzzle.listed);
    extend(top, &mut Vec::new(), &mut wanted, &mut text);
    text
}

fn solve(puzzle: &Puzzle) -> Vec<u8> {
    list(puzzle, format!("{}\n", count(puzzle.side)).into())
}

fn run() -> Result<(), Box<dyn std::error::Error>> {
    let puzzle = parse(&io::read_to_string(io::stdin())?)?;
    Ok(io::stdout().write_all(&solve(&puzzle))?)
}

fn main() -> ExitCode {
    if let Err(error) = run() {
        eprintln!("queens: {error}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

#[cfg(test)]
mod tests;
