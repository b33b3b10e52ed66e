//! Splits a source of any language into tokens, by the `syntax` of its row.
//!
//! The sources are often broken, so the lexer accepts any text, in time proportional to its length.
//! It knows nothing of regular-expression literals, here-documents or interpolation.

use std::ops::Range;

use serde::{Deserialize, Serialize};

/// The operators of more than one character, each before any that it starts with.
const OPERATORS: [&str; 30] = [
    "<<=", ">>=", "..=", "...", "<=>", "//=", "<=", ">=", "==", "!=", "&&", "||", "<<", ">>", "++",
    "--", "+=", "-=", "*=", "/=", "%=", "^=", "&=", "|=", "->", "=>", "::", "..", "**", "//",
];
/// The longest escape in a character literal is one such as `\u{10FFFF}`.
const MAX_ESCAPE: usize = 10;

/// How a language writes comments and strings. `docs/languages.md` describes each key.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Syntax {
    pub line_comments: Vec<String>,
    pub block_comments: Vec<(String, String)>,
    pub nested_comments: bool,
    pub strings: Vec<String>,
    pub multiline_strings: Vec<String>,
    pub raw_strings: Vec<(String, String)>,
    pub imports: Vec<String>,
    pub semicolons: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    /// A name or a keyword.
    Word,
    Number,
    /// A string or a character.
    Quoted,
    Symbol,
    Comment,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub kind: TokenKind,
    pub text: &'a str,
    /// The offset of its first byte in the source.
    pub start: usize,
    /// The line that it starts on, counted from 1.
    pub line: usize,
}

impl Token<'_> {
    pub fn bytes(&self) -> Range<usize> {
        self.start..self.start + self.text.len()
    }

    pub fn last_line(&self) -> usize {
        self.line + self.text.matches('\n').count()
    }
}

pub(crate) fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

fn line_length(rest: &str) -> usize {
    rest.find('\n').unwrap_or(rest.len())
}

/// The length of what `rest` starts with, from `open` to its `close` or else to the end.
fn enclosed_length(rest: &str, (open, close): &(String, String), nests: bool) -> usize {
    let (bytes, mut at, mut depth) = (rest.as_bytes(), open.len(), 1);
    while at < bytes.len() && depth > 0 {
        if bytes[at..].starts_with(close.as_bytes()) {
            (at, depth) = (at + close.len(), depth - 1);
        } else if nests && bytes[at..].starts_with(open.as_bytes()) {
            (at, depth) = (at + open.len(), depth + 1);
        } else {
            at += 1;
        }
    }
    at
}

/// The length of a string with backslash escapes. One that is left open ends where it must.
fn string_length(rest: &str, quote: &str, is_multiline: bool) -> usize {
    let (bytes, mut at) = (rest.as_bytes(), quote.len());
    while at < bytes.len() {
        if bytes[at..].starts_with(quote.as_bytes()) {
            return at + quote.len();
        } else if bytes[at] == b'\n' && !is_multiline {
            return at;
        }
        at += if bytes[at] == b'\\' { 2 } else { 1 };
    }
    bytes.len()
}

/// The length of a literal such as `'a'` or `'\n'`. Any other `'` is a symbol, as in Rust's `&'a`.
fn character_length(rest: &str) -> Option<usize> {
    let mut chars = rest.strip_prefix('\'')?.char_indices();
    let mut room = 1;
    if chars.next()?.1 == '\\' {
        chars.next();
        room = MAX_ESCAPE;
    }
    chars.take(room).find(|(_, c)| *c == '\'').map(|(at, _)| at + 2)
}

fn number_length(rest: &[u8]) -> usize {
    let is_part = |at: usize| match rest[at] {
        // Neither a range nor a method call is part of the number, as in `0..n` and `1.max(n)`.
        b'.' => rest.get(at + 1).is_none_or(|next| !(next.is_ascii_alphabetic() || *next == b'.')),
        b'\'' => rest.get(at + 1).is_some_and(u8::is_ascii_digit),
        b'-' | b'+' => {
            rest[at - 1] == b'e' && !rest.starts_with(b"0x") && rest[at - 2].is_ascii_digit()
        }
        byte => byte.is_ascii_alphanumeric() || byte == b'_',
    };
    (1..rest.len()).find(|&at| !is_part(at)).unwrap_or(rest.len())
}

impl Syntax {
    /// Every mark that opens or closes a comment or a string.
    pub(crate) fn marks(&self) -> impl Iterator<Item = &String> {
        let pairs = self.block_comments.iter().chain(&self.raw_strings);
        let single = self.line_comments.iter().chain(&self.strings).chain(&self.multiline_strings);
        single.chain(pairs.flat_map(|(open, close)| [open, close]))
    }

    /// The kind and the length of the token that `rest` starts with, whose first character is `first`.
    fn first_token(&self, rest: &str, first: char) -> (TokenKind, usize) {
        let opens = |mark: &&String| rest.starts_with(mark.as_str());
        let opens_pair = |(open, _): &&(String, String)| rest.starts_with(open.as_str());
        if let Some(pair) = self.block_comments.iter().find(opens_pair) {
            (TokenKind::Comment, enclosed_length(rest, pair, self.nested_comments))
        } else if self.line_comments.iter().any(|mark| opens(&mark)) {
            (TokenKind::Comment, line_length(rest))
        } else if let Some(pair) = self.raw_strings.iter().find(opens_pair) {
            (TokenKind::Quoted, enclosed_length(rest, pair, false))
        } else if let Some(quote) = self.multiline_strings.iter().find(opens) {
            (TokenKind::Quoted, string_length(rest, quote, true))
        } else if let Some(quote) = self.strings.iter().find(opens) {
            (TokenKind::Quoted, string_length(rest, quote, false))
        } else if let Some(length) = character_length(rest) {
            (TokenKind::Quoted, length)
        } else if first.is_ascii_digit() {
            (TokenKind::Number, number_length(rest.as_bytes()))
        } else if is_in_word(first) {
            (TokenKind::Word, rest.find(|c| !is_in_word(c)).unwrap_or(rest.len()))
        } else {
            let operator = OPERATORS.into_iter().find(|operator| rest.starts_with(operator));
            (TokenKind::Symbol, operator.map_or(first.len_utf8(), str::len))
        }
    }

    /// All of a source but its white space.
    pub fn tokens<'a>(&self, source: &'a str) -> impl Iterator<Item = Token<'a>> {
        let (mut at, mut line) = (0, 1);
        std::iter::from_fn(move || {
            let rest = source[at..].trim_start();
            let start = source.len() - rest.len();
            let (kind, length) = self.first_token(rest, rest.chars().next()?);
            line += source[at..start].matches('\n').count();
            let token = Token { kind, text: &rest[..length], start, line };
            (at, line) = (start + length, token.last_line());
            Some(token)
        })
    }

    /// The tokens that are not comments.
    pub fn code<'a>(&self, source: &'a str) -> impl Iterator<Item = Token<'a>> {
        self.tokens(source).filter(|token| token.kind != TokenKind::Comment)
    }

    /// The source with spaces in place of its comments, so that lines and offsets stay as they were.
    pub fn without_comments(&self, source: &str) -> String {
        let mut code = String::with_capacity(source.len());
        for comment in self.tokens(source).filter(|token| token.kind == TokenKind::Comment) {
            code += &source[code.len()..comment.start];
            code.extend(comment.text.bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' }));
        }
        code += &source[code.len()..];
        code
    }

    /// What lies between the quotes of a [`TokenKind::Quoted`] token.
    pub fn unquoted<'a>(&self, quoted: &'a str) -> &'a str {
        let raw = self.raw_strings.iter().map(|(open, close)| (open.as_str(), close.as_str()));
        let plain = self.multiline_strings.iter().chain(&self.strings).map(String::as_str);
        let mut pairs = raw.chain(plain.chain(["'"]).map(|quote| (quote, quote)));
        let inner = pairs.find_map(|(open, close)| {
            let rest = quoted.strip_prefix(open)?;
            Some(rest.strip_suffix(close).unwrap_or(rest))
        });
        inner.unwrap_or(quoted)
    }

    /// One line of text as a comment, if the language has comments.
    pub fn comment(&self, text: &str) -> Option<String> {
        match (self.line_comments.first(), self.block_comments.first()) {
            (Some(mark), _) => Some(format!("{mark} {text}")),
            (None, Some((open, close))) => Some(format!("{open} {text} {close}")),
            (None, None) => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use crate::{Language, built_in_languages};

    #[test]
    fn each_languages_comments_go_and_its_strings_stay_whole() {
        let languages = built_in_languages();
        for (id, source, expected) in [
            ("c", "f(\"x // y\", '\"'); /* z */ 1.5e-3 // w", "f|(|\"x // y\"|,|'\"'|)|;|1.5e-3"),
            ("c", "a<<='\\''; \"open\nb", "a|<<=|'\\''|;|\"open|b"),
            ("cpp", "R\"(a \" /*)\" 1'000", "R\"(a \" /*)\"|1'000"),
            ("rust", "&'a T /* /* */ */ 0..9 r#\"\"\"#", "&|'|a|T|0|..|9|r#\"\"\"#"),
            ("python", "'''a\n'b''' // 2 # c\n'd # e'", "'''a\n'b'''|//|2|'d # e'"),
            ("java", "\"\"\"\n\"{\"\n\"\"\" x", "\"\"\"\n\"{\"\n\"\"\"|x"),
            ("go", "`a\\` // b", "`a\\`"),
            ("javascript", "`a\n// b` 'c d'", "`a\n// b`|'c d'"),
            ("haskell", "f' x {- {- -} -} -- y", "f|'|x"),
            ("ocaml", "a (* (* *) *) // b", "a|//|b"),
            ("pascal", "'\\' { a } (* b *) c // d", "'\\'|c"),
            ("ruby", "=begin\na\n=end\nb # c", "b"),
        ] {
            let code = languages[id].syntax().code(source).map(|token| token.text);
            assert_eq!(code.collect::<Vec<_>>().join("|"), expected, "{id}");
        }
    }

    #[test]
    fn a_language_with_no_syntax_is_read_like_c() {
        let blanked = Language::default().syntax().without_comments("a /* é\n*/ \"//\" // b");
        assert_eq!(blanked, "a      \n   \"//\"     ");
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 100, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
        })]

        #[test]
        fn the_tokens_are_all_of_any_text(source in "[\"'`\\\\/*#(){}é1.er \n+-]{0,60}") {
            for row in built_in_languages().values() {
                let mut end = 0;
                for token in row.syntax().tokens(&source) {
                    prop_assert_eq!(source[end..token.start].trim(), "");
                    prop_assert_eq!(token.line, source[..token.start].split('\n').count());
                    end = token.bytes().end;
                }
                prop_assert_eq!(source[end..].trim(), "");
            }
        }
    }
}
