//! Reads JSON as functions in several languages write it.
//!
//! `serde_json` would round a whole number of more than 64 bits, and refuses `NaN`, `Infinity` and
//! half of a surrogate pair. Each of those would turn into a wrong verdict.

use std::collections::BTreeMap;
use std::fmt::{self, Write};

/// Deeper values would overflow the stack of the drivers, or ours.
const MAX_DEPTH: usize = 400;

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum JsonValue<'a> {
    /// `null`, `true`, `false`, `NaN` or an infinity.
    Word(&'a str),
    Number(&'a str),
    /// As UTF-16, which can hold every escape.
    Text(Vec<u16>),
    List(Vec<Self>),
    Object(BTreeMap<Vec<u16>, Self>),
}

#[derive(Debug, PartialEq)]
pub enum JsonError {
    /// What is left of the text from where it stops being JSON.
    Invalid(String),
    TooLarge,
}

struct JsonParser<'a> {
    rest: &'a str,
    values_left: usize,
}

fn digits(text: &str) -> Option<&str> {
    Some(text.trim_start_matches(|c: char| c.is_ascii_digit()))
        .filter(|rest| rest.len() < text.len())
}

/// What follows the number that `text` starts with.
fn after_number(text: &str) -> Option<&str> {
    let whole = text.strip_prefix('-').unwrap_or(text);
    let mut rest = whole.strip_prefix('0').or_else(|| digits(whole))?;
    if let Some(fraction) = rest.strip_prefix('.') {
        rest = digits(fraction)?;
    }
    match rest.strip_prefix(['e', 'E']) {
        Some(power) => digits(power.strip_prefix(['+', '-']).unwrap_or(power)),
        None => Some(rest),
    }
}

impl<'a> JsonParser<'a> {
    /// Steps over any spacing, and then over `sign` if it is next.
    fn eat(&mut self, sign: char) -> bool {
        self.rest = self.rest.trim_ascii_start();
        let Some(rest) = self.rest.strip_prefix(sign) else { return false };
        self.rest = rest;
        true
    }

    fn require(&mut self, sign: char) -> Option<()> {
        if self.eat(sign) { Some(()) } else { None }
    }

    fn take(&mut self, length: usize) -> &'a str {
        let taken;
        (taken, self.rest) = self.rest.split_at(length);
        taken
    }

    /// Reads on from after the opening quote.
    fn text(&mut self) -> Option<Vec<u16>> {
        let mut units = Vec::new();
        loop {
            let plain = self.rest.find(|c: char| c == '"' || c == '\\' || c < ' ')?;
            units.extend(self.take(plain).encode_utf16());
            let (unit, length) = match self.rest.as_bytes() {
                [b'"', ..] => {
                    self.take(1);
                    return Some(units);
                }
                [b'\\', b'u', next, ..] if *next != b'+' => {
                    (u16::from_str_radix(self.rest.get(2..6)?, 16).ok()?, 6)
                }
                [b'\\', letter, ..] => {
                    let at = b"\"\\/bfnrt".iter().position(|known| known == letter)?;
                    (b"\"\\/\x08\x0c\n\r\t"[at].into(), 2)
                }
                _ => return None,
            };
            units.push(unit);
            self.take(length);
        }
    }

    fn items(&mut self, end: char, mut item: impl FnMut(&mut Self) -> Option<()>) -> Option<()> {
        if self.eat(end) {
            return Some(());
        }
        loop {
            item(self)?;
            if !self.eat(',') {
                return self.require(end);
            }
        }
    }

    fn value(&mut self, depth: usize) -> Option<JsonValue<'a>> {
        self.values_left = if depth > MAX_DEPTH { 0 } else { self.values_left.saturating_sub(1) };
        if self.values_left == 0 {
            None
        } else if self.eat('"') {
            self.text().map(JsonValue::Text)
        } else if self.eat('[') {
            let mut list = Vec::new();
            self.items(']', |parser| {
                list.push(parser.value(depth + 1)?);
                Some(())
            })?;
            Some(JsonValue::List(list))
        } else if self.eat('{') {
            let mut fields = BTreeMap::new();
            self.items('}', |parser| {
                parser.require('"')?;
                let mut key = parser.text()?;
                // The keys `1` and `"1"` are written alike, and the second must not hide the first.
                if fields.contains_key(&key) {
                    key.extend(" (again)".encode_utf16());
                }
                parser.require(':')?;
                fields.insert(key, parser.value(depth + 1)?);
                Some(())
            })?;
            Some(JsonValue::Object(fields))
        } else if let Some(rest) = after_number(self.rest) {
            Some(JsonValue::Number(self.take(self.rest.len() - rest.len())))
        } else {
            let words = ["null", "true", "false", "NaN", "Infinity", "-Infinity"];
            let word = words.iter().find(|word| self.rest.starts_with(*word))?;
            Some(JsonValue::Word(self.take(word.len())))
        }
    }
}

impl<'a> JsonValue<'a> {
    /// `most` bounds the number of values, and so the memory.
    pub fn parse(text: &'a str, most: usize) -> Result<Self, JsonError> {
        let mut parser = JsonParser { rest: text, values_left: most.saturating_add(1) };
        match parser.value(0) {
            Some(value) if parser.rest.trim_ascii().is_empty() => Ok(value),
            _ if parser.values_left == 0 => Err(JsonError::TooLarge),
            _ => Err(JsonError::Invalid(parser.rest.trim_ascii().chars().take(20).collect())),
        }
    }
}

pub fn quoted(units: &[u16]) -> String {
    serde_json::Value::from(String::from_utf16_lossy(units)).to_string()
}

impl fmt::Display for JsonValue<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let gap = |at: usize| if at == 0 { "" } else { ", " };
        match self {
            Self::Word(text) | Self::Number(text) => f.write_str(text),
            Self::Text(units) => f.write_str(&quoted(units)),
            Self::List(items) => {
                f.write_char('[')?;
                for (at, item) in items.iter().enumerate() {
                    write!(f, "{}{item}", gap(at))?;
                }
                f.write_char(']')
            }
            Self::Object(fields) => {
                f.write_char('{')?;
                for (at, (key, field)) in fields.iter().enumerate() {
                    write!(f, "{}{}: {field}", gap(at), quoted(key))?;
                }
                f.write_char('}')
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_accepts_what_serde_accepts() {
        let pieces = [
            "[", "]", "{", "}", ",", ":", "\"", "\"a\"", "\\", "u00e9", "0", "1", "-", ".", "e",
            " ", "null",
        ];
        for mut code in 0..pieces.len().pow(4) {
            let mut text = String::new();
            while code > 0 {
                text += pieces[code % pieces.len()];
                code /= pieces.len();
            }
            let theirs = serde_json::from_str::<serde_json::Value>(&text).ok();
            let ours = JsonValue::parse(&text, 9).ok();
            assert_eq!(
                ours.map(|value| serde_json::from_str(&value.to_string()).unwrap()),
                theirs,
                "{text}"
            );
        }
    }

    #[test]
    fn size_and_depth_are_bounded() {
        assert!(JsonValue::parse("[1, 2]", 3).is_ok());
        assert_eq!(JsonValue::parse("[1, 2, 3]", 3), Err(JsonError::TooLarge));
        assert_eq!(JsonValue::parse(&"[".repeat(1 << 20), usize::MAX), Err(JsonError::TooLarge));
    }
}
