//! The built-in checkers. All but `numbers` stream, in constant memory.

mod cursor;
mod difference;
mod excerpt;
mod items;
mod labels;
mod negation;
pub mod numbers;
mod numbers_only;
mod ordered;
mod position;
mod space;
#[cfg(test)]
mod tests;
mod units;
mod unordered;
mod wording;

use std::io::{self, Read, Seek, SeekFrom};

use judge_base::{encoding, text};
use judge_model::{Comparison, Layout};

use self::difference::Difference;
pub use self::negation::is_negation;
use self::numbers_only::{compare_numbers, has_number};
pub use self::ordered::compare;
use self::unordered::compare_unordered;
pub use self::wording::Wording;

/// `wording` is needed only by `numbers`.
pub fn compare_files(
    mut answer: impl Read + Seek,
    mut output: impl Read + Seek,
    mut rules: Comparison,
    wording: &Wording,
) -> io::Result<Option<Difference>> {
    if rules.layout == Layout::Unordered {
        return compare_unordered(answer, output, rules.ignore_case);
    }
    if rules.layout == Layout::Numbers {
        let expected = whole_text(&mut answer)?;
        if has_number(&expected, wording) {
            let got = whole_text(&mut output)?;
            let found = compare_numbers(&expected, &got, wording, rules.tolerance);
            let (expected, output) = (start(&expected), start(&got));
            return Ok(found.map(|found| Difference { expected, output, ..found }));
        }
        // Against an answer with no number, `numbers` would accept any words, or none.
        rules.layout = Layout::Tokens;
        let [expected, got] = [expected, whole_text(&mut output)?].map(without_full_stops);
        let (length, is_sentence) = (expected.len() as u64, !expected.contains('.'));
        if is_sentence
            && compare(io::Cursor::new(expected), length, got.as_bytes(), rules)?.is_none()
        {
            return Ok(None);
        }
        output.rewind()?;
    }
    let length = answer.seek(SeekFrom::End(0))?;
    answer.rewind()?;
    compare(answer, length, output, rules)
}

pub fn accepts(answer: &[u8], output: &[u8], rules: Comparison, wording: &Wording) -> bool {
    let (answer, output) = (io::Cursor::new(answer), io::Cursor::new(output));
    matches!(compare_files(answer, output, rules, wording), Ok(None))
}

/// Takes the full stop off each line that ends in a word and one.
fn without_full_stops(text: String) -> String {
    let bare = text.lines().map(str::trim_end).map(|line| match line.strip_suffix('.') {
        Some(rest) if rest.chars().rev().take_while(|c| c.is_alphabetic()).count() > 1 => rest,
        _ => line,
    });
    Vec::from_iter(bare).join("\n")
}

fn whole_text(mut file: impl Read) -> io::Result<String> {
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes)?;
    Ok(encoding::decode(&bytes).into_owned())
}

fn start(text: &str) -> String {
    text::head(text::clip(text, 2000).as_bytes(), 5) + "\n"
}
