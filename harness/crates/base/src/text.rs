//! Other people's text, made safe to show, and names compared as people expect.

use std::cmp::Ordering;
use std::fmt::Write;

/// Spells out whatever a terminal would obey or hide. Line feeds and tabs stay.
pub fn visible(bytes: impl AsRef<[u8]>) -> String {
    let mut text = String::new();
    for chunk in bytes.as_ref().utf8_chunks() {
        for c in chunk.valid().chars() {
            let _ = match c {
                '\n' | '\t' => text.write_char(c),
                '\r' => text.write_str("\\r"),
                _ if c.is_ascii_control() => write!(text, "\\x{:02X}", c as u32),
                _ if is_hidden(c) => write!(text, "\\u{{{:X}}}", c as u32),
                _ => text.write_char(c),
            };
        }
        for byte in chunk.invalid() {
            let _ = write!(text, "\\x{byte:02X}");
        }
    }
    text
}

fn is_hidden(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{a0}' | '\u{200b}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
        || matches!(c, '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

/// Like [`visible`], for text that must stay on one line.
pub fn inline(bytes: impl AsRef<[u8]>) -> String {
    visible(bytes).replace('\n', "\\n").replace('\t', "\\t")
}

/// At most `chars` characters, with a mark where it was cut.
pub fn clip(text: &str, chars: usize) -> String {
    match text.char_indices().nth(chars) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

const LINE_CHARS: usize = 160;

/// The first lines of `bytes`, visible and clipped.
pub fn head(bytes: &[u8], lines: usize) -> String {
    let text = visible(bytes.trim_ascii_end());
    let mut kept: Vec<_> = text.lines().take(lines).map(|line| clip(line, LINE_CHARS)).collect();
    if text.lines().nth(lines).is_some() {
        kept.push("…".into());
    }
    kept.join("\n")
}

/// The last lines of `bytes`, visible and clipped.
pub fn tail(bytes: &[u8], lines: usize) -> String {
    let text = visible(bytes.trim_ascii());
    let mut kept: Vec<_> =
        text.lines().rev().take(lines).map(|line| clip(line, LINE_CHARS)).collect();
    if text.lines().nth(lines).is_some() {
        kept.push("…".into());
    }
    kept.reverse();
    kept.join("\n")
}

/// The first line of a tool's `message` that speaks of an error, or else its first line.
pub fn first_error_line(message: &str) -> &str {
    let error = message.lines().find(|line| line.to_lowercase().contains("error"));
    error.or(message.lines().next()).unwrap_or_default().trim()
}

/// `1 case`, `2 cases`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// As many `names` as fit in about `chars`, at least one, and a count of the rest.
pub fn some_of(names: &[impl AsRef<str>], chars: usize) -> String {
    let list = |shown: usize| {
        let listed: Vec<_> = names[..shown].iter().map(AsRef::as_ref).collect();
        match names.len() - shown {
            0 => listed.join(", "),
            rest => format!("{} and {rest} more", listed.join(", ")),
        }
    };
    let mut lists = (1..=names.len().min(chars)).rev().map(list);
    lists.find(|line| line.chars().count() <= chars).unwrap_or_else(|| list(names.len().min(1)))
}

/// A word that a shell reads back unchanged.
pub fn shell_word(word: &str) -> String {
    let plain = |c: char| c.is_alphanumeric() || "_-./+=:,@%".contains(c);
    if !word.is_empty() && word.chars().all(plain) {
        return word.to_owned();
    }
    format!("'{}'", word.replace('\'', r"'\''"))
}

/// Orders runs of digits by value, so that 2 comes before 10.
pub fn natural(a: &str, b: &str) -> Ordering {
    fn number(text: &[u8]) -> (&[u8], &[u8]) {
        let end = text.iter().take_while(|byte| byte.is_ascii_digit()).count();
        let zeros = text[..end].iter().take_while(|&&byte| byte == b'0').count();
        (&text[zeros..end], &text[end..])
    }
    // A folder's contents stay together.
    let rank = |byte: u8| if byte == b'/' { 0 } else { byte.to_ascii_lowercase() };
    let (mut left, mut right) = (a.as_bytes(), b.as_bytes());
    while let (Some(&x), Some(&y)) = (left.first(), right.first()) {
        let order = if x.is_ascii_digit() && y.is_ascii_digit() {
            let (x, y);
            (x, left) = number(left);
            (y, right) = number(right);
            (x.len(), x).cmp(&(y.len(), y))
        } else {
            (left, right) = (&left[1..], &right[1..]);
            rank(x).cmp(&rank(y))
        };
        if order.is_ne() {
            return order;
        }
    }
    left.len().cmp(&right.len()).then_with(|| a.cmp(b))
}

/// The known name that `typed` most resembles.
pub fn nearest<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = clip(typed, 200).to_lowercase();
    let likeness = |name: &str| {
        let name = name.to_lowercase();
        // In a short name, one slip looks like a large difference.
        let is_slip = name.len() > 2 && strsim::damerau_levenshtein(&typed, &name) == 1;
        strsim::jaro_winkler(&typed, &name).max(if is_slip { 0.9 } else { 0.0 })
    };
    known
        .into_iter()
        .map(|name| (likeness(name), name))
        .filter(|(score, _)| *score > 0.7)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, name)| name)
}

/// `; did you mean `x`?`, or nothing.
pub fn suggestion<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    nearest(typed, known).map(|name| format!("; did you mean `{name}`?")).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn control_bytes_are_spelled_out() {
        assert_eq!(visible(b"a\x1b[2J\xff\r\n"), "a\\x1B[2J\\xFF\\r\n");
        assert_eq!(visible("搬好了\u{202e}"), "搬好了\\u{202E}");
    }

    #[test]
    fn numbers_sort_by_value() {
        let mut names = ["a10", "a2", "a-b/1", "a/2", "10", "2", "01", "1", "B"];
        names.sort_by(|a, b| natural(a, b));
        assert_eq!(names, ["01", "1", "2", "10", "a/2", "a-b/1", "a2", "a10", "B"]);
    }

    #[test]
    fn shell_words_survive_a_shell() {
        for word in ["plain", "two words", "it's", "$(x)", ""] {
            assert_eq!(shlex::split(&shell_word(word)).unwrap(), [word]);
        }
    }
}
