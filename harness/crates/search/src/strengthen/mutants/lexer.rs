//! Splits a source into tokens, which is all the parsing that mutation needs.

use std::ops::Range;

/// The languages whose programs can be mutated.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SourceSyntax {
    /// C or C++.
    C,
    Java,
    Rust,
    Python,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LexemeKind {
    Word,
    Number,
    /// A string or a character.
    Quoted,
    Symbol,
}

#[derive(Clone, Debug)]
pub struct Lexeme<'a> {
    pub kind: LexemeKind,
    pub text: &'a str,
    pub bytes: Range<usize>,
    /// From 1.
    pub line: usize,
    /// Whether it is part of a `#define`.
    pub is_macro: bool,
    /// Whether it is one of a type's angle brackets, or between them.
    pub is_in_type: bool,
    /// The index of the innermost bracket that is open around it.
    pub opener: Option<usize>,
    /// For a bracket, the index of its partner.
    pub partner: Option<usize>,
}

const SYMBOLS: [&str; 30] = [
    "<<=", ">>=", "..=", "...", "<=>", "//=", "<=", ">=", "==", "!=", "&&", "||", "<<", ">>", "++",
    "--", "+=", "-=", "*=", "/=", "%=", "^=", "&=", "|=", "->", "=>", "::", "..", "**", "//",
];

impl SourceSyntax {
    pub fn of_language(id: &str) -> Option<Self> {
        match id {
            "c" | "cpp" => Some(Self::C),
            "java" => Some(Self::Java),
            "rust" => Some(Self::Rust),
            "python" | "pypy" => Some(Self::Python),
            _ => None,
        }
    }

    /// The length of the comment, attribute or directive that `rest` starts with.
    fn ignored(self, rest: &str) -> Option<usize> {
        let line = rest.find('\n').unwrap_or(rest.len());
        match self {
            Self::Python => rest.starts_with('#').then_some(line),
            _ if rest.starts_with("//") => Some(line),
            _ if rest.starts_with("/*") => Some(rest.find("*/").map_or(rest.len(), |end| end + 2)),
            // By custom the tests come last.
            Self::Rust if rest.starts_with("#[cfg(test)]") => Some(rest.len()),
            Self::Rust if rest.starts_with('#') => rest.find(']').map(|end| end + 1),
            _ => (rest.starts_with('#') && !rest.starts_with("#define")).then_some(line),
        }
    }

    fn quoted(self, rest: &str) -> Option<usize> {
        let quote =
            ["\"\"\"", "'''", "\"", "'"].into_iter().find(|quote| rest.starts_with(quote))?;
        let is_lifetime = !rest[1..].starts_with('\\') && rest.chars().nth(2) != Some('\'');
        if self == Self::Rust && quote == "'" && is_lifetime {
            return None;
        }
        let mut at = quote.len();
        while at < rest.len() && !rest.as_bytes()[at..].starts_with(quote.as_bytes()) {
            at += if rest.as_bytes()[at] == b'\\' { 2 } else { 1 };
        }
        Some((at + quote.len()).min(rest.len()))
    }
}

fn number_length(rest: &[u8]) -> usize {
    let is_part = |at: usize| match rest[at] {
        b'.' => {
            rest.get(at + 1).is_none_or(|next| !(next.is_ascii_alphabetic() || *next == b'.'))
                && rest[at - 1] != b'.'
        }
        b'\'' => rest.get(at + 1).is_some_and(u8::is_ascii_digit),
        b'-' | b'+' => {
            rest[at - 1] == b'e' && !rest.starts_with(b"0x") && rest[at - 2].is_ascii_digit()
        }
        byte => byte.is_ascii_alphanumeric() || byte == b'_',
    };
    (1..rest.len()).find(|&at| !is_part(at)).unwrap_or(rest.len())
}

fn pair_brackets(lexemes: &mut [Lexeme]) {
    let mut open = Vec::new();
    for at in 0..lexemes.len() {
        if matches!(lexemes[at].text, ")" | "]" | "}")
            && let Some(start) = open.pop()
        {
            (lexemes[at].partner, lexemes[start].partner) = (Some(start), Some(at));
        }
        lexemes[at].opener = open.last().copied();
        open.extend(matches!(lexemes[at].text, "(" | "[" | "{").then_some(at));
    }
}

/// The index of the `>` that closes the `<` at `start`, if only what a type could hold lies between.
fn end_of_type(lexemes: &[Lexeme], start: usize) -> Option<usize> {
    let mut depth = 0;
    for (at, lexeme) in lexemes.iter().enumerate().skip(start).take(40) {
        let is_inner = lexeme.opener != lexemes[start].opener && lexeme.opener > Some(start);
        match lexeme.text {
            "<" => depth += 1,
            ">" | ">>" => depth -= lexeme.text.len() as i32,
            "::" | "," | "*" | "&" | "[" | "(" | "'" | "?" | "." | "=" => {}
            "]" | ")" if lexeme.partner > Some(start) => {}
            _ if is_inner || lexeme.kind != LexemeKind::Symbol => {}
            _ => return None,
        }
        if depth <= 0 {
            return (depth == 0 && !is_inner).then_some(at);
        }
    }
    None
}

pub fn lex(source: &str, syntax: SourceSyntax) -> Vec<Lexeme<'_>> {
    let (mut lexemes, mut at, mut line, mut is_macro) = (Vec::new(), 0, 1, false);
    while let Some(first) = source[at..].chars().next() {
        let rest = &source[at..];
        let is_word = |c: char| c.is_alphanumeric() || c == '_';
        let (length, kind) = if first.is_whitespace() {
            is_macro &= first != '\n' || source[..at].trim_end_matches('\r').ends_with('\\');
            (first.len_utf8(), None)
        } else if let Some(length) = syntax.ignored(rest) {
            (length, None)
        } else if let Some(length) = syntax.quoted(rest) {
            (length, Some(LexemeKind::Quoted))
        } else if first.is_ascii_digit() {
            (number_length(rest.as_bytes()), Some(LexemeKind::Number))
        } else if is_word(first) {
            (rest.find(|c| !is_word(c)).unwrap_or(rest.len()), Some(LexemeKind::Word))
        } else {
            is_macro |= first == '#';
            let symbol = SYMBOLS.into_iter().find(|symbol| rest.starts_with(symbol));
            (symbol.map_or(first.len_utf8(), str::len), Some(LexemeKind::Symbol))
        };
        let (text, bytes) = (&rest[..length], at..at + length);
        lexemes.extend(kind.map(|kind| Lexeme {
            kind,
            text,
            bytes,
            line,
            is_macro,
            is_in_type: false,
            opener: None,
            partner: None,
        }));
        (at, line) = (at + length, line + text.matches('\n').count());
    }
    pair_brackets(&mut lexemes);
    for at in (1..lexemes.len()).filter(|_| syntax != SourceSyntax::Python) {
        let follows_name = lexemes[at - 1].kind == LexemeKind::Word || lexemes[at - 1].text == "::";
        if lexemes[at].text == "<"
            && follows_name
            && let Some(end) = end_of_type(&lexemes, at)
        {
            lexemes[at..=end].iter_mut().for_each(|lexeme| lexeme.is_in_type = true);
        }
    }
    lexemes
}
