//! Splits an input into lines and tokens. Inputs stay bytes, as a program gets them.

/// The tokens of each line of an input.
pub type SplitLines<'a> = Vec<Vec<&'a [u8]>>;

pub fn count_tokens(bytes: &[u8]) -> usize {
    bytes.split(u8::is_ascii_whitespace).filter(|token| !token.is_empty()).count()
}

/// Reads an integer only as a program would print it, so `007` is a word. So is one past 64 bits.
pub fn parse_integer(token: &[u8]) -> Option<i128> {
    let digits = token.strip_prefix(b"-").unwrap_or(token);
    if !matches!(digits, [b'1'..=b'9', ..]) && token != b"0" {
        return None;
    }
    let number: i128 = str::from_utf8(token).ok()?.parse().ok()?;
    (number.unsigned_abs() <= u64::MAX.into()).then_some(number)
}

/// Returns `None` if a line has a tab, an indent or two spaces in a row. Spacing may then matter,
/// and joining the tokens again would lose it.
pub fn split_lines(bytes: &[u8]) -> Option<SplitLines<'_>> {
    let text = bytes.trim_ascii_end();
    let mut lines = Vec::new();
    if text.is_empty() {
        return Some(lines);
    }
    for line in text.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii_end) {
        if line.is_empty() {
            lines.push(Vec::new());
            continue;
        }
        let tokens: Vec<_> = line.split(|&byte| byte == b' ').collect();
        if tokens.iter().any(|token| token.is_empty() || token.contains(&b'\t')) {
            return None;
        }
        lines.push(tokens);
    }
    Some(lines)
}

/// Splits only the lines of integers. Any other line is one token, with its spaces among its letters.
pub fn split_text(bytes: &[u8]) -> SplitLines<'_> {
    let mut lines = Vec::new();
    for line in bytes.split_inclusive(|&byte| byte == b'\n') {
        let line = line.strip_suffix(b"\n").unwrap_or(line);
        let tokens: Vec<_> = line.split(|&byte| byte == b' ').collect();
        let are_integers = tokens.iter().all(|token| parse_integer(token).is_some());
        lines.push(if are_integers { tokens } else { vec![line] });
    }
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_integer_is_one_that_a_program_would_print() {
        for number in [0, 7, -12, u64::MAX.into()] {
            assert_eq!(parse_integer(number.to_string().as_bytes()), Some(number));
        }
        for word in ["", "-", "-0", "+1", "007", "1.0", "1e3", "18446744073709551616"] {
            assert_eq!(parse_integer(word.as_bytes()), None, "{word}");
        }
    }

    #[test]
    fn lines_are_split_only_if_their_spacing_is_plain() {
        let widths =
            |text: &str| Some(split_lines(text.as_bytes())?.iter().map(Vec::len).collect());
        assert_eq!(widths("1 2 \r\n\nab\n\n"), Some(vec![2, 0, 1]));
        assert_eq!(widths("\n"), Some(vec![]));
        for spaced in ["1  2", " 1", "1\t2"] {
            assert_eq!(widths(spaced), None, "{spaced:?}");
        }
    }
}
