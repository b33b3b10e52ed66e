//! The form of an answer: what stays of it when its numbers, or else its words, are changed.

use std::io;
use std::path::Path;

use judge_base::{Size, read};

/// A larger file is not looked at.
const MAX_SIZE: Size = Size::mib(1);
/// A longer number may be too much for a checker's integers.
const MAX_DIGITS: usize = 18;

pub fn read_if_small(path: &Path) -> io::Result<Option<Vec<u8>>> {
    let bytes = read::start(path, MAX_SIZE.0)?;
    Ok(if (bytes.len() as u64) < MAX_SIZE.0 { Some(bytes) } else { None })
}

pub fn is_blank(path: &Path) -> io::Result<bool> {
    Ok(read_if_small(path)?.is_some_and(|text| text.trim_ascii().is_empty()))
}

pub fn is_only_numbers(answer: &[u8]) -> bool {
    answer
        .iter()
        .all(|byte| byte.is_ascii_digit() || byte.is_ascii_whitespace() || b"-.".contains(byte))
}

/// Whether the output differs from the answer only in what [`misspellings_with_same_signs`] change.
pub fn has_form_of(output: &[u8], answer: &[u8]) -> bool {
    let has_numbers = answer.iter().any(u8::is_ascii_digit);
    let varies =
        |byte: &u8| if has_numbers { byte.is_ascii_digit() } else { byte.is_ascii_alphabetic() };
    let form = |text: &[u8]| {
        let mut form = Vec::new();
        for line in text.trim_ascii_end().split(|byte| *byte == b'\n') {
            for run in line.trim_ascii_end().chunk_by(|a, b| varies(a) == varies(b)) {
                let is_free = varies(&run[0]) && (!has_numbers || run.len() <= MAX_DIGITS);
                form.push(if is_free { None } else { Some(run.to_vec()) });
            }
            form.push(Some(b"\n".to_vec()));
        }
        form
    };
    form(output) == form(answer)
}

/// Wrong outputs in the answer's own form, which a checker can parse.
pub fn misspellings(answer: &[u8]) -> Vec<Vec<u8>> {
    variants(answer, b"-7")
}

/// Like [`misspellings`], but numbers leave their range upwards, and so keep their signs and order.
pub fn misspellings_with_same_signs(answer: &[u8]) -> Vec<Vec<u8>> {
    variants(answer, b"777")
}

/// One of the variants has `prefix` before each number.
fn variants(answer: &[u8], prefix: &[u8]) -> Vec<Vec<u8>> {
    let mut variants = Vec::new();
    if answer.iter().any(u8::is_ascii_digit) {
        let with_digits = |change: &dyn Fn(&[u8]) -> Vec<u8>| {
            let runs = answer.chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
            let changed =
                runs.map(|run| if run[0].is_ascii_digit() { change(run) } else { run.to_vec() });
            changed.collect::<Vec<_>>().concat()
        };
        let next = |digit: &u8| if *digit == b'9' { b'1' } else { digit + 1 };
        variants.push(with_digits(&|digits| digits.iter().map(next).collect()));
        variants.push(with_digits(&|_| b"0".to_vec()));
        variants.push(with_digits(&|digits| [prefix, digits].concat()));
    } else {
        let next = |byte: &u8| match byte {
            b'z' | b'Z' => byte - 25,
            _ if byte.is_ascii_alphabetic() => byte + 1,
            _ => *byte,
        };
        variants.push(answer.iter().map(next).collect());
    }
    variants.retain(|variant| variant != answer);
    variants
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn junk_keeps_the_answers_form_and_never_is_the_answer() {
        let junk = |answer: &str| {
            let variants = misspellings(answer.as_bytes()).into_iter();
            variants.map(|bytes| String::from_utf8(bytes).unwrap()).collect::<Vec<_>>()
        };
        assert_eq!(junk("YES 19\n0"), ["YES 21\n1", "YES 0\n0", "YES -719\n-70"]);
        assert_eq!(junk("0"), ["1", "-70"]);
        assert_eq!(junk("Za z"), ["Ab a"]);
        assert!(junk("#.\n").is_empty());
    }
}
