//! Reads a case that the user types or pastes.

use std::io::{self, BufRead, IsTerminal, Read};

use anyhow::{Context, Result};

use crate::report::console;

/// A line that ends a text, as Ctrl-D does. It lets a pipe carry both an input and its answer.
const DIVIDER: &[u8] = b"---";

fn prompt(what: &str) {
    if io::stdin().is_terminal() {
        console::aside(&format!("Paste {what}, then press Ctrl-D on an empty line:"));
    }
}

/// Reads one text from standard input. `what` names it in the prompt.
pub fn text(what: &str) -> Result<Vec<u8>> {
    prompt(what);
    let mut text = Vec::new();
    io::stdin().read_to_end(&mut text).context("cannot read standard input")?;
    if io::stdin().is_terminal() && text.last().is_some_and(|&last| last != b'\n') {
        console::aside("");
        text.push(b'\n');
    }
    Ok(text)
}

/// Reads an input and then its answer, which is empty if none was given.
pub fn case() -> Result<(Vec<u8>, Vec<u8>)> {
    if io::stdin().is_terminal() {
        let input = text("the input")?;
        let answer = if input.is_empty() { Vec::new() } else { text("the answer")? };
        return Ok((input, answer));
    }
    let mut input = Vec::new();
    for line in io::stdin().lock().split(b'\n') {
        let line = line.context("cannot read standard input")?;
        if line.trim_ascii_end() == DIVIDER {
            break;
        }
        input.extend(line.into_iter().chain([b'\n']));
    }
    Ok((input, text("the answer")?))
}
