//! XJT Loves Boggle: score each word by its length, if it can be traced on a
//! 3 by 3 board through touching dice with none used twice.
//!
//! A board has only 10,305 paths, so everything that it spells is listed once,
//! in a hash set. After that, a word costs one lookup.

use std::collections::HashSet;
use std::io::{self, BufWriter, Read, Write};
use std::process::ExitCode;

const SIDE: usize = 3;
const DICE: usize = SIDE * SIDE;
/// The points of a word on the board, by its length.
const POINTS: [u8; DICE + 1] = [0, 0, 0, 1, 1, 2, 3, 5, 11, 11];

/// Adds to `spelled` every word that goes on from `path`, a list of dice.
fn spell(board: &[u8], path: &mut Vec<usize>, spelled: &mut HashSet<Vec<u8>>) {
    for die in 0..DICE {
        let touches = |&last: &usize| {
            (last / SIDE).abs_diff(die / SIDE) <= 1 && (last % SIDE).abs_diff(die % SIDE) <= 1
        };
        if !path.contains(&die) && path.last().map_or(true, touches) {
            path.push(die);
            spelled.insert(path.iter().map(|&die| board[die]).collect());
            spell(board, path, spelled);
            path.pop();
        }
    }
}

fn number(token: Option<&str>, name: &str) -> Result<usize, String> {
    let number = token.and_then(|token| token.parse().ok());
    number.ok_or_else(|| format!("expected the number of {name}"))
}

fn capitals<'a>(token: Option<&'a str>, name: &str) -> Result<&'a [u8], String> {
    match token.map(str::as_bytes) {
        Some(letters) if letters.iter().all(u8::is_ascii_uppercase) => Ok(letters),
        _ => Err(format!("expected {name}, in capital letters")),
    }
}

fn solve(input: impl Read, out: impl Write) -> Result<(), Box<dyn std::error::Error>> {
    let input = io::read_to_string(input)?;
    let text = input.trim_start_matches('\u{feff}');
    let mut tokens = text.split_ascii_whitespace();
    let mut out = BufWriter::new(out);
    for case in 1..=number(tokens.next(), "boards")? {
        let mut board = Vec::new();
        for _ in 0..SIDE {
            let row = capitals(tokens.next(), "a row of the board")?;
            if row.len() != SIDE {
                return Err("expected 3 letters in each row of the board".into());
            }
            board.extend(row);
        }
        let mut words = Vec::new();
        for _ in 0..number(tokens.next(), "words")? {
            words.push(capitals(tokens.next(), "a word")?);
        }

        let mut spelled = HashSet::new();
        spell(&board, &mut Vec::new(), &mut spelled);
        writeln!(out, "Case #{case}:")?;
        for word in words {
            let points = spelled.get(word).map_or(0, |word| POINTS[word.len()]);
            writeln!(out, "{points}")?;
        }
    }
    if tokens.next().is_some() {
        return Err("expected nothing after the last word".into());
    }
    Ok(out.flush()?)
}

fn main() -> ExitCode {
    if let Err(error) = solve(io::stdin(), io::stdout().lock()) {
        eprintln!("boggle: {error}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

#[cfg(test)]
mod tests;
