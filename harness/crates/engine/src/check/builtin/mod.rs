//! The built-in checkers. All of them stream, in constant memory.

mod cursor;
mod excerpt;
pub mod numbers;
mod numbers_only;
mod ordered;
mod position;
#[cfg(test)]
mod tests;
mod unordered;

use std::io::{self, Read, Seek, SeekFrom};

use judge_base::text;
use judge_model::{Comparison, Layout, Verdict};
pub use ordered::compare;
use unordered::compare_unordered;

#[derive(Debug)]
pub struct Difference {
    /// WA or PE.
    pub verdict: Verdict,
    pub message: String,
    /// A few lines of each, around the difference.
    pub expected: String,
    pub output: String,
    /// The line of the answer at which it is, counted from 1, if that is known.
    pub line: Option<u64>,
}

pub fn compare_files(
    mut answer: impl Read + Seek,
    mut output: impl Read + Seek,
    rules: Comparison,
) -> io::Result<Option<Difference>> {
    match rules.layout {
        Layout::Unordered => compare_unordered(answer, output, rules.ignore_case),
        Layout::Numbers if numbers_only::has_number(&mut answer)? => {
            answer.rewind()?;
            let found = numbers_only::compare_numbers(&mut answer, &mut output, rules.tolerance)?;
            let Some(found) = found else { return Ok(None) };
            Ok(Some(Difference { expected: start(answer)?, output: start(output)?, ..found }))
        }
        layout => {
            // Against an answer with no number, `numbers` would accept any words, or none.
            let layout = if layout == Layout::Numbers { Layout::Tokens } else { layout };
            let length = answer.seek(SeekFrom::End(0))?;
            answer.rewind()?;
            compare(answer, length, output, Comparison { layout, ..rules })
        }
    }
}

pub fn accepts(answer: &[u8], output: &[u8], rules: Comparison) -> bool {
    matches!(compare_files(io::Cursor::new(answer), io::Cursor::new(output), rules), Ok(None))
}

fn start(mut file: impl Read + Seek) -> io::Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.take(2000).read_to_end(&mut bytes)?;
    Ok(text::head(&bytes, 5) + "\n")
}

fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}
