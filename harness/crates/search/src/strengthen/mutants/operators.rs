//! The slips that mutants imitate: comparisons, bounds, constants, initial values, narrower
//! integers, smaller arrays and dropped statements.

use std::ops::Range;

use judge_languages::{MutationRules, TokenKind};

use super::lexemes::Lexeme;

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

/// Whether the lexeme at `at` closes the brackets of an `if` or a loop.
pub fn ends_condition(lexemes: &[Lexeme], at: usize) -> bool {
    let keyword = lexemes[at].partner.and_then(|open| lexemes[..open].last());
    lexemes[at].text == ")" && keyword.is_some_and(|one| matches!(one.text, "if" | "for" | "while"))
}

/// The integer that a literal stands for, and the suffix that gives its type.
fn literal_value(text: &str) -> Option<(u128, &str)> {
    if let Some((mantissa, exponent)) = text.split_once('e')
        && let (Ok(mantissa), Ok(exponent)) = (mantissa.parse::<u128>(), exponent.parse())
    {
        return Some((mantissa.checked_mul(10u128.checked_pow(exponent)?)?, ".0"));
    }
    let end = text.find(|c: char| !(c.is_ascii_digit() || "_'".contains(c))).unwrap_or(text.len());
    let (digits, suffix) = text.split_at(end);
    let is_integer = suffix.is_empty() || suffix.starts_with(['u', 'i', 'l', 'L', 'U']);
    if !is_integer {
        return None;
    }
    Some((digits.replace(['_', '\''], "").parse().ok()?, suffix))
}

struct MutationFinder<'a> {
    lexemes: &'a [Lexeme<'a>],
    rules: &'a MutationRules,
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
        let follows_operand = (before.kind != TokenKind::Symbol && before.text != "return")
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
            before == "return" && after == ";" && value == 0 && self.rules.returns_exit_code;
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
        let rules = self.rules;
        if let Some((_, other)) = rules.word_operators.iter().find(|(word, _)| *word == text) {
            self.replace(at..at + 1, &[other]);
        }
        match text {
            "min" if is_call => self.replace(at..at + 1, &["max"]),
            "max" if is_call => self.replace(at..at + 1, &["min"]),
            "abs" | "llabs" | "fabs" if is_call && self.text(at.checked_sub(1)) != "." => {
                self.replace(at..at + 1, &[""])
            }
            _ if rules.range_function == Some(text) && is_call => {
                if let Some(close) = self.lexemes[at + 1].partner {
                    self.replace(close..close + 1, &[" - 1)"]);
                }
            }
            _ if rules.infinity_function == Some(text)
                && self.text(Some(at + 2)).contains("inf") =>
            {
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
        for &(wide, narrow) in self.rules.narrowings {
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
            if self.rules.converts_numbers && edits.len() > 1 {
                self.found.extend(
                    edits
                        .iter()
                        .map(|edit| Mutation { edits: vec![edit.clone()], is_statement: false }),
                );
            }
            if !edits.is_empty() {
                self.found.push(Mutation { edits, is_statement: false });
            }
        }
    }

    /// The lexemes from `start` on that are within the same brackets as it, with their indices.
    fn siblings_from(&self, start: usize) -> impl Iterator<Item = (usize, &Lexeme<'_>)> {
        let opener = self.lexemes[start].opener;
        self.lexemes.iter().enumerate().skip(start).filter(move |(_, one)| one.opener == opener)
    }

    /// The end of the simple statement at `start`, in a language whose statements are lines.
    fn line_statement(&self, start: usize) -> Option<usize> {
        let (first, before) = (&self.lexemes[start], self.lexemes[..start].last());
        if first.opener.is_some()
            || before.is_some_and(|one| one.line >= first.line || one.text == "\\")
        {
            return None;
        }
        for (at, one) in self.siblings_from(start) {
            let is_closing = one.partner.is_some_and(|other| other < at);
            if at > start && self.lexemes[at - 1].line < one.line && !is_closing {
                return Some(at);
            } else if matches!(one.text, ":" | "\\") {
                return None;
            }
        }
        Some(self.lexemes.len())
    }

    /// The end of the simple statement at `start`, in a language whose statements end with `;`.
    fn semicolon_statement(&self, start: usize) -> Option<usize> {
        let (first, before) = (&self.lexemes[start], self.lexemes[..start].last()?);
        let is_start = matches!(before.text, ";" | "{" | "}" | "else")
            || (self.rules.brackets_conditions && ends_condition(self.lexemes, start - 1));
        let block = &self.lexemes[first.opener?];
        if !is_start || block.text != "{" || first.is_macro {
            return None;
        }
        let (end, _) = self
            .siblings_from(start)
            .take_while(|(_, one)| !matches!(one.text, "{" | ":"))
            .find(|(_, one)| one.text == ";")?;
        (end < block.partner?).then_some(end + 1)
    }

    /// The end of the statement that starts at `start`, if one does and it could be left out.
    fn droppable_statement(&self, start: usize) -> Option<usize> {
        let first = &self.lexemes[start];
        let end = if self.rules.statements_are_lines {
            self.line_statement(start)?
        } else {
            self.semicolon_statement(start)?
        };
        let second = self.lexemes.get(start + 1);
        let is_declaration = second.is_some_and(|next| {
            start + 1 < end && (next.kind == TokenKind::Word || next.is_in_type)
        }) || self.lexemes[start..end].windows(2).any(|pair| {
            pair[1].kind == TokenKind::Word
                && pair[1].opener == first.opener
                && (pair[0].kind == TokenKind::Word || pair[0].is_in_type || pair[0].text == "]")
                && !self.rules.statements_are_lines
                && ![pair[0].text, pair[1].text].contains(&"as")
        });
        let can_start = first.kind == TokenKind::Word || matches!(first.text, "*" | "++" | "--");
        (can_start && !is_declaration && !KEPT_STATEMENTS.contains(&first.text)).then_some(end)
    }
}

pub fn mutations(lexemes: &[Lexeme], rules: &MutationRules) -> Vec<Mutation> {
    let mut finder = MutationFinder { lexemes, rules, found: Vec::new() };
    for (at, lexeme) in lexemes.iter().enumerate() {
        match lexeme.kind {
            TokenKind::Symbol if at > 0 && !lexeme.is_in_type => finder.symbol(at),
            TokenKind::Number => finder.number(at),
            TokenKind::Word => finder.word(at),
            _ => {}
        }
        if let Some(end) = finder.droppable_statement(at) {
            finder.found.push(Mutation {
                edits: vec![(at..end, rules.empty_statement.into())],
                is_statement: true,
            });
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
