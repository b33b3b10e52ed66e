//! Puts many mutants into one program, so that one compile serves them all.
//!
//! Each mutated expression becomes a choice, such as `(mutant == 7 ? (i <= n) : (i < n))`, and an
//! environment variable picks the mutant at the start of a run. Lines keep their numbers, so a
//! compile error tells which mutants must be built alone.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

use judge_languages::{ArraySizes, Schema, SchemaStart, TokenKind};

use super::lexemes::{Lexeme, MutatedLanguage, lex};
use super::operators::{Mutation, ends_condition, is_assignment};

/// This variable holds a mutant's index plus 1. If it is unset, the program is the original.
pub const VARIABLE: &str = "JUDGE_MUTANT";

/// No expression reaches across one of these.
const SEPARATORS: [&str; 15] = [
    ";", ",", ":", "=>", "{", "}", "return", "if", "while", "else", "in", "match", "let", "case",
    "throw",
];
/// A statement with one of these needs its values when it is compiled.
const CONSTANT_CONTEXTS: [&str; 5] = ["const", "constexpr", "static", "case", "enum"];

pub struct SchemaSource<'a> {
    pub source: &'a str,
    pub lexemes: &'a [Lexeme<'a>],
    pub language: &'a MutatedLanguage,
    pub schema: &'a Schema,
}

impl SchemaSource<'_> {
    fn is_separator(&self, at: usize) -> bool {
        let lexeme = &self.lexemes[at];
        let is_spaced = || {
            self.source[..lexeme.bytes.start].ends_with(' ')
                && self.source[lexeme.bytes.end..].starts_with(' ')
        };
        let is_own = match lexeme.text {
            // The bars of a closure have no space on their inner side.
            "|" => self.schema.has_closure_bars && !is_spaced(),
            ")" => self.language.rules.brackets_conditions && ends_condition(self.lexemes, at),
            text => self.schema.separators.contains(&text),
        };
        !lexeme.is_in_type && (is_own || is_assignment(lexeme) || SEPARATORS.contains(&lexeme.text))
    }

    /// The widest run of lexemes around `inner`, within the same brackets, in which `ends` finds no end.
    fn widen(&self, inner: &Range<usize>, ends: impl Fn(usize) -> bool) -> Option<Range<usize>> {
        let opener = self.lexemes[inner.start].opener?;
        let is_end = |&at: &usize| self.lexemes[at].opener == Some(opener) && ends(at);
        let closer = self.lexemes[opener].partner?;
        Some(
            (opener + 1..inner.start).rfind(is_end).unwrap_or(opener) + 1
                ..(inner.end..closer).find(is_end).unwrap_or(closer),
        )
    }

    /// The lexemes of the expression or statement that can be chosen at run time in place of the
    /// mutated one. There is none for a change of type, or to a value that the compiler needs.
    pub fn site(&self, mutation: &Mutation) -> Option<Range<usize>> {
        let [(range, text)] = &mutation.edits[..] else { return None };
        let first = &self.lexemes[range.start];
        let is_type = self.language.rules.narrowings.iter().any(|(_, narrow)| narrow == text);
        if first.is_macro || first.is_in_type || is_type || first.text == "..=" {
            return None;
        }
        let mut outermost = range.start;
        while let Some(opener) =
            self.lexemes[outermost].opener.filter(|&at| self.lexemes[at].text != "{")
        {
            outermost = opener;
        }
        let statement = self.widen(&(outermost..outermost + 1), |at| {
            matches!(self.lexemes[at].text, ";" | "{" | "}")
        })?;
        let words = &self.lexemes[statement.clone()];
        let is_array_size = match self.schema.array_sizes {
            ArraySizes::AfterSemicolon => {
                self.lexemes[range.start - 1].text == ";"
                    && first.opener.is_some_and(|at| {
                        self.lexemes[at].text == "[" && self.lexemes[at - 1].text != "!"
                    })
            }
            ArraySizes::AfterName => {
                self.lexemes[outermost].text == "["
                    && words.len() > 2
                    && words[..2]
                        .iter()
                        .all(|one| one.kind == TokenKind::Word && !SEPARATORS.contains(&one.text))
                    && !self.lexemes[statement.start..outermost].iter().any(is_assignment)
            }
            ArraySizes::AtRunTime => false,
        };
        if is_array_size || words.iter().any(|one| CONSTANT_CONTEXTS.contains(&one.text)) {
            return None;
        }
        let site = match first.kind {
            _ if mutation.is_statement => return Some(range.clone()),
            TokenKind::Number => range.clone(),
            _ if is_assignment(first) && !self.schema.chooses_assignments => return None,
            _ => self.widen(range, |at| self.is_separator(at))?,
        };
        self.lexemes.get(site.end).is_none_or(|next| next.text != "=>").then_some(site)
    }

    fn bytes_of(&self, site: &Range<usize>) -> Range<usize> {
        self.lexemes[site.start].bytes.start..self.lexemes[site.end - 1].bytes.end
    }

    /// The mutated text of a site, on one line and with no comments.
    fn one_line(&self, mutation: &Mutation, site: &Range<usize>) -> String {
        let text = mutation.apply(self.source, self.lexemes, self.bytes_of(site));
        let (mut line, mut end) = (String::new(), 0);
        for lexeme in lex(&text, self.language) {
            line.extend([if lexeme.bytes.start > end { " " } else { "" }, lexeme.text]);
            end = lexeme.bytes.end;
        }
        line
    }

    /// What goes before a site's original text, and what goes after it.
    fn choice(
        &self,
        index: usize,
        mutation: &Mutation,
        site: &Range<usize>,
    ) -> (String, &'static str) {
        let (before, after) =
            if mutation.is_statement { self.schema.statement } else { self.schema.expression };
        let before = before.replace("{id}", &(index + 1).to_string());
        (before.replace("{mutated}", &self.one_line(mutation, site)), after)
    }

    /// The program that holds the given mutants, each with its index and its site.
    pub fn render(&self, mutants: &[(usize, &Mutation, Range<usize>)]) -> Option<String> {
        let Schema { opening, ending, .. } = *self.schema;
        let start = match self.schema.start {
            SchemaStart::FirstToken => self.lexemes.iter().find(|one| !one.is_macro)?.bytes.start,
            SchemaStart::BodyOf(head) => {
                let head = self
                    .lexemes
                    .windows(2)
                    .position(|pair| [pair[0].text, pair[1].text] == head)?;
                self.lexemes[head..].iter().find(|one| one.text == "{")?.bytes.end
            }
        };
        // At each byte, what closes comes before what opens, and the wider site is on the outside.
        let mut inserted =
            BTreeMap::<usize, (String, String)>::from([(start, (String::new(), opening.into()))]);
        let mut ordered: Vec<_> = mutants.iter().collect();
        ordered.sort_by_key(|(_, _, site)| Reverse(site.len()));
        for (index, mutation, site) in ordered {
            let ((before, after), bytes) =
                (self.choice(*index, mutation, site), self.bytes_of(site));
            inserted.entry(bytes.start).or_default().1.push_str(&before);
            inserted.entry(bytes.end).or_default().0.insert_str(0, after);
        }
        let (mut schema, mut at) = (String::new(), 0);
        for (byte, (closing, opening)) in inserted {
            schema.extend([&self.source[at..byte], &closing, &opening]);
            at = byte;
        }
        Some(schema + &self.source[at..] + ending)
    }
}
