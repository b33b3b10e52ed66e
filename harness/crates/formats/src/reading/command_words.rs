//! Splits a generator's command as BAPCtools and TPS do, with Python's `shlex.split`.

use anyhow::{Context, Result};

pub fn split(command: &str) -> Result<Vec<String>> {
    // There a `#` is an ordinary character, so it is hidden from our splitter.
    let words = shlex::split(&command.replace('#', "\0")).context("a quotation is not closed")?;
    Ok(words.into_iter().map(|word| word.replace('\0', "#")).collect())
}
