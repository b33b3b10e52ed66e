//! The lines that `judge batch` prints.

use std::io::{self, Write};

use judge_model::BatchAnswer;

/// Writes one whole line, and sends it at once, as a client may be waiting for it.
pub fn print(answer: &BatchAnswer) -> io::Result<()> {
    let mut line = serde_json::to_vec(answer)?;
    line.push(b'\n');
    let mut stdout = io::stdout().lock();
    stdout.write_all(&line)?;
    stdout.flush()
}
