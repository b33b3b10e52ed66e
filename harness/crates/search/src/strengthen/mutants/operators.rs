//! The slips that mutants imitate: comparisons, bounds, constants, initial values, narrower
//! integers, smaller arrays and dropped statements.

use std::ops::Range;

use super::lexer::{Lexeme, LexemeKind, SourceSyntax};

/// A small change to a source.
#[derive(Clone, Debug)]
pub struct Mutation {
    /// The lexemes that are replaced, in order, each with the text that takes their place.
    pub edits: Vec<(Range<usize>, String)>,
    pub is_statement: bool,
}

const ASSIGNMENTS: [&str; 12] =
    ["=", "+=", "-=", "*=", "/=", "%=", "^=", "&=", "|=", "<<=", ">>=", "//="];
/// A statement that starts with one of these declares something, or cannot be left out.
const KEPT_STATEMENTS: [&str; 33] = [
    "let",
    "return",
    "use",
    "using",
    "typedef",
    "const",
    "static",
    "import",
    "from",
    "package",
    "mod",
    "type",
    "pub",
    "case",
    "default",
    "if",
    "for",
    "while",
    "do",
    "else",
    "throw",
    "goto",
    "assert",
    "assert_eq",
    "debug_assert",
    "global",
    "nonlocal",
    "pass",
    "raise",
    "ios",
    "ios_base",
    "public",
    "private",
];
const HUGE_VALUES: [&str; 10] = [
    "INT_MAX",
    "INT_MIN",
    "LLONG_MAX",
    "LLONG_MIN",
    "LONG_MAX",
    "LONG_MIN",
    "INT64_MAX",
    "INT64_MIN",
    "INFINITY",
    "inf",
];

pub fn is_assignment(lexeme: &Lexeme) -> bool {
    ASSIGNMENTS.contains(&lexeme.text) && !lexeme.is_in_type
}

/// The integer that a literal stands for, and the suffix that gives its type.
fn literal_value(text: &str) -> Option<(u128, &str)> {
    if let Some((mantissa, exponent)) = text.split_once('e').filter(|_| !text.starts_with("0x"))
        && let (Ok(mantissa), Ok(exponent)) = (mantissa.parse::<u128>(), exponent.parse())
    {
        return Some((mantissa.checked_mul(10u128.checked_pow(exponent)?)?, ".0"));
    }
    let end = text.find(|c: char| !(c.is_ascii_digit() || "_'".contains(c))).unwrap_or(text.len());
    let (digits, suffix) = text.split_at(end);
    let is_integer = suffix.is_empty() || suffix.starts_with(['u', 'i', 'l', 'L', 'U']);
    digits.replace(['_', '\''], "").parse().ok().filter(|_| is_integer).map(|value| (value, suffix))
}

struct MutationFinder<'a> {
    lexemes: &'a [Lexeme<'a>],
    syntax: SourceSyntax,
    found: Vec<Mutation>,
}

impl MutationFinder<'_> {
    fn text(&self, at: Option<usize>) -> &str {
        at.and_then(|at| self.lexemes.get(at)).map_or("", |lexeme| lexeme.text)
    }

    fn replace(&mut self, range: Range<usize>, texts: &[&str]) {
        let mutation = |text: &&str| Mutation {
            edits: vec![(range.clone(), (*text).into())],
            is_statement: false,
        };
        self.found.extend(texts.iter().map(mutation));
    }

    fn symbol(&mut self, at: usize) {
        let before = &self.lexemes[at - 1];
        let follows_operand = (before.kind != LexemeKind::Symbol && before.text != "return")
            || matches!(before.text, ")" | "]");
        let is_open_range = matches!(self.text(Some(at + 1)), "]" | ")" | "}" | "," | "{");
        let texts: &[&str] = match self.lexemes[at].text {
            _ if !follows_operand => &[],
            "<" => &["<="],
            "<=" => &["<", "=="],
            ">" => &[">="],
            ">=" => &[">", "=="],
            "==" => &["<=", ">="],
            "!=" => &["<", ">"],
            "&&" => &["||"],
            "||" => &["&&"],
            "+" => &["-"],
            "-" => &["+"],
            "+=" => &["="],
            ".." if !is_open_range => &["..1 + ", "+ 1.."],
            "..=" => &[".."],
            _ => &[],
        };
        self.replace(at..at + 1, texts);
    }

    fn number(&mut self, at: usize) {
        let Some((value, suffix)) = literal_value(self.lexemes[at].text) else { return };
        let (before, after) = (self.text(at.checked_sub(1)), self.text(Some(at + 1)));
        let is_exit_code =
            before == "return" && after == ";" && value == 0 && self.syntax == SourceSyntax::C;
        if before == "." || is_exit_code {
            return;
        }
        let values = match value {
            0 => vec![1],
            1..20 => vec![value - 1, value + 1],
            // A large constant is the size of an array, a bound or an infinity.
            20..1_000_000 => vec![value - 1, value / 2],
            _ => vec![value - 1, value / 2, value / 1000, 0],
        };
        let texts: Vec<_> = values.into_iter().map(|value| format!("{value}{suffix}")).collect();
        self.replace(at..at + 1, &texts.iter().map(String::as_str).collect::<Vec<_>>());
    }

    fn word(&mut self, at: usize) {
        let (text, is_call) = (self.lexemes[at].text, self.text(Some(at + 1)) == "(");
        let is_python = self.syntax == SourceSyntax::Python;
        match text {
            "min" if is_call => self.replace(at..at + 1, &["max"]),
            "max" if is_call => self.replace(at..at + 1, &["min"]),
            "and" if is_python => self.replace(at..at + 1, &["or"]),
            "or" if is_python => self.replace(at..at + 1, &["and"]),
            "abs" | "llabs" | "fabs" if is_call && self.text(at.checked_sub(1)) != "." => {
                self.replace(at..at + 1, &[""])
            }
            "range" if is_python && is_call => {
                if let Some(close) = self.lexemes[at + 1].partner {
                    self.replace(close..close + 1, &[" - 1)"]);
                }
            }
            "float" if is_python && self.text(Some(at + 2)).contains("inf") => {
                self.replace(at..at + 4, &["0", "10**6"])
            }
            "MAX" | "MIN" | "MAX_VALUE" | "MIN_VALUE"
                if at >= 2 && matches!(self.text(Some(at - 1)), "::" | ".") =>
            {
                self.replace(at - 2..at + 1, &["0", "100"]);
            }
            _ if HUGE_VALUES.contains(&text) && self.text(at.checked_sub(1)) != "." => {
                self.replace(at..at + 1, &["0", "100"])
            }
            _ => {}
        }
    }

    /// Narrows every use of a wide type at once and, where the language converts by itself, each use alone.
    fn narrow_types(&mut self) {
        let narrowings: &[(&str, &str)] = match self.syntax {
            SourceSyntax::C => &[
                ("long", "int"),
                ("ll", "int"),
                ("int64_t", "int"),
                ("uint64_t", "unsigned"),
                ("__int128", "long"),
                ("double", "float"),
            ],
            SourceSyntax::Java => &[("long", "int")],
            SourceSyntax::Rust => {
                &[("i64", "i32"), ("u64", "u32"), ("i128", "i64"), ("u128", "u64"), ("f64", "f32")]
            }
            SourceSyntax::Python => &[],
        };
        for &(wide, narrow) in narrowings {
            let is_wide =
                |at: usize| self.text(Some(at)) == wide && self.text(at.checked_sub(1)) != "long";
            // An alias keeps its name where it is defined.
            let is_alias = |at: usize| {
                matches!(self.text(Some(at + 1)), "=" | ";")
                    || self.text(at.checked_sub(1)) == "define"
            };
            let uses = (0..self.lexemes.len())
                .filter(|&at| is_wide(at) && !(wide == "ll" && is_alias(at)));
            let edit = |at: usize| {
                let words = (at + 1..)
                    .take_while(|&next| {
                        wide == "long" && matches!(self.text(Some(next)), "long" | "int")
                    })
                    .count();
                (at..at + 1 + words, narrow.to_owned())
            };
            let edits: Vec<_> = uses.map(edit).collect();
            if self.syntax == SourceSyntax::C && edits.len() > 1 {
                self.found.extend(
                    edits
                        .iter()
                        .map(|edit| Mutation { edits: vec![edit.clone()], is_statement: false }),
                );
            }
            self.found
                .extend((!edits.is_empty()).then_some(Mutation { edits, is_statement: false }));
        }
    }

    /// The end of the statement that starts at `start`, if one does and it could be left out.
    fn droppable_statement(&self, start: usize) -> Option<usize> {
        let (first, before) =
            (&self.lexemes[start], start.checked_sub(1).map(|at| &self.lexemes[at]));
        let own = || {
            self.lexemes
                .iter()
                .enumerate()
                .skip(start)
                .filter(|(_, one)| one.opener == first.opener)
        };
        let end = if self.syntax == SourceSyntax::Python {
            let starts_line = first.opener.is_none()
                && before.is_none_or(|one| one.line < first.line && one.text != "\\");
            let end = own().find(|(at, one)| {
                self.lexemes[at - usize::from(*at > start)].line < one.line
                    && one.partner.is_none_or(|other| other > *at)
            });
            let end = end.map_or(self.lexemes.len(), |(at, _)| at);
            (starts_line
                && own()
                    .take_while(|(at, _)| *at < end)
                    .all(|(_, one)| !matches!(one.text, ":" | "\\")))
            .then_some(end)?
        } else {
            let ends_header = |one: &Lexeme| {
                one.text == ")"
                    && matches!(
                        self.text(one.partner.and_then(|at| at.checked_sub(1))),
                        "if" | "for" | "while"
                    )
            };
            let is_start = before.is_some_and(|one| {
                matches!(one.text, ";" | "{" | "}" | "else")
                    || (ends_header(one) && self.syntax != SourceSyntax::Rust)
            });
            let block = first
                .opener
                .filter(|&at| self.lexemes[at].text == "{" && is_start && !first.is_macro)?;
            let (end, _) = own()
                .take_while(|(_, one)| !matches!(one.text, "{" | ":"))
                .find(|(_, one)| one.text == ";")?;
            (Some(end) < self.lexemes[block].partner).then_some(end + 1)?
        };
        let second = self.lexemes.get(start + 1);
        let is_declaration = second.is_some_and(|next| {
            start + 1 < end && (next.kind == LexemeKind::Word || next.is_in_type)
        }) || self.lexemes[start..end].windows(2).any(|pair| {
            pair[1].kind == LexemeKind::Word
                && pair[1].opener == first.opener
                && (pair[0].kind == LexemeKind::Word || pair[0].is_in_type || pair[0].text == "]")
                && self.syntax != SourceSyntax::Python
                && ![pair[0].text, pair[1].text].contains(&"as")
        });
        let can_start = first.kind == LexemeKind::Word || matches!(first.text, "*" | "++" | "--");
        (can_start && !is_declaration && !KEPT_STATEMENTS.contains(&first.text)).then_some(end)
    }
}

pub fn mutations(lexemes: &[Lexeme], syntax: SourceSyntax) -> Vec<Mutation> {
    let mut finder = MutationFinder { lexemes, syntax, found: Vec::new() };
    for (at, lexeme) in lexemes.iter().enumerate() {
        match lexeme.kind {
            LexemeKind::Symbol if at > 0 && !lexeme.is_in_type => finder.symbol(at),
            LexemeKind::Number => finder.number(at),
            LexemeKind::Word => finder.word(at),
            _ => {}
        }
        if let Some(end) = finder.droppable_statement(at) {
            let nothing = match syntax {
                SourceSyntax::Python => "pass",
                _ => ";",
            };
            finder
                .found
                .push(Mutation { edits: vec![(at..end, nothing.into())], is_statement: true });
        }
    }
    finder.narrow_types();
    finder.found
}

impl Mutation {
    /// The part of `source` in `bytes`, which must hold all the edits, with the edits made.
    pub fn apply(&self, source: &str, lexemes: &[Lexeme], bytes: Range<usize>) -> String {
        let (mut changed, mut at) = (String::new(), bytes.start);
        for (range, text) in &self.edits {
            changed.extend([&source[at..lexemes[range.start].bytes.start], text]);
            at = lexemes[range.end.min(lexemes.len()) - 1].bytes.end;
        }
        changed + &source[at..bytes.end]
    }

    /// The first line that it changes: its number, and its text before and after.
    pub fn diff(&self, source: &str, lexemes: &[Lexeme]) -> (usize, String, String) {
        let first = &lexemes[self.edits[0].0.start];
        let start = source[..first.bytes.start].rfind('\n').map_or(0, |at| at + 1);
        let line = |text: &str| text.lines().next().unwrap_or_default().trim().to_owned();
        (
            first.line,
            line(&source[start..]),
            line(&self.apply(source, lexemes, start..source.len())),
        )
    }
}
