//! The built-in checkers. All of them stream, in constant memory.

mod cursor;
mod difference;
mod excerpt;
pub mod numbers;
mod numbers_only;
mod ordered;
mod position;
mod space;
#[cfg(test)]
mod tests;
mod unordered;

use std::io::{self, Read, Seek, SeekFrom};

use judge_base::text;
use judge_model::{Comparison, Layout};

use self::difference::Difference;
pub use self::ordered::compare;
use self::unordered::compare_unordered;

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
