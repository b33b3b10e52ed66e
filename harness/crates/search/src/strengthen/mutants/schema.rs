//! Puts many mutants into one program, so that one compile serves them all.
//!
//! Each mutated expression becomes a choice, such as `(mutant == 7 ? (i <= n) : (i < n))`, and an
//! environment variable picks the mutant at the start of a run. Lines keep their numbers, so a
//! compile error tells which mutants must be built alone.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

use super::lexer::{Lexeme, LexemeKind, SourceSyntax, lex};
use super::operators::{Mutation, is_assignment};

/// It holds a mutant's index plus 1. If it is unset, the program is the original.
pub const VARIABLE: &str = "JUDGE_MUTANT";

const C_START: &str = "extern signed judge_mutant; ";
const C_END: &str = r#"
signed judge_mutant;
char *judge_getenv(const char *) __asm__("getenv");
__attribute__((constructor(101))) static void judge_choose_mutant(void) {
    const char *judge_digits = judge_getenv("JUDGE_MUTANT");
    while (judge_digits && *judge_digits) judge_mutant = 10 * judge_mutant + (*judge_digits++ - '0');
}
"#;
const JAVA_END: &str = r#"
class JudgeMutant { static final int ID = Integer.parseInt(System.getenv().getOrDefault("JUDGE_MUTANT", "0")); }
"#;
const RUST_START: &str = " crate::judge_choose_mutant(); ";
const RUST_END: &str = r#"
static mut JUDGE_MUTANT: u32 = 0;
fn judge_mutant() -> u32 { unsafe { JUDGE_MUTANT } }
fn judge_choose_mutant() { unsafe { JUDGE_MUTANT = std::env::var("JUDGE_MUTANT").map_or(0, |id| id.parse().unwrap()) } }
"#;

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
    pub syntax: SourceSyntax,
}

impl SchemaSource<'_> {
    fn is_separator(&self, at: usize) -> bool {
        let lexeme = &self.lexemes[at];
        let is_spaced = || {
            self.source[..lexeme.bytes.start].ends_with(' ')
                && self.source[lexeme.bytes.end..].starts_with(' ')
        };
        let ends_header = || {
            lexeme
                .partner
                .and_then(|open| open.checked_sub(1))
                .is_some_and(|at| matches!(self.lexemes[at].text, "if" | "for" | "while"))
        };
        let is_own = match (self.syntax, lexeme.text) {
            // The bars of a closure have no space on their inner side.
            (SourceSyntax::Rust, "|") => !is_spaced(),
            (SourceSyntax::Rust, _) => false,
            (SourceSyntax::Java, "->") | (_, "?") => true,
            (_, ")") => ends_header(),
            _ => false,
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
        let is_type = matches!(
            &text[..],
            "int" | "unsigned" | "long" | "float" | "i32" | "u32" | "i64" | "u64" | "f32"
        );
        if self.syntax == SourceSyntax::Python
            || first.is_macro
            || first.is_in_type
            || is_type
            || first.text == "..="
        {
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
        let is_array_size = match self.syntax {
            SourceSyntax::Rust => {
                self.lexemes[range.start - 1].text == ";"
                    && first.opener.is_some_and(|at| {
                        self.lexemes[at].text == "[" && self.lexemes[at - 1].text != "!"
                    })
            }
            SourceSyntax::C => {
                self.lexemes[outermost].text == "["
                    && words.len() > 2
                    && words[..2]
                        .iter()
                        .all(|one| one.kind == LexemeKind::Word && !SEPARATORS.contains(&one.text))
                    && !self.lexemes[statement.start..outermost].iter().any(is_assignment)
            }
            _ => false,
        };
        if is_array_size || words.iter().any(|one| CONSTANT_CONTEXTS.contains(&one.text)) {
            return None;
        }
        let site = match first.kind {
            _ if mutation.is_statement => return Some(range.clone()),
            LexemeKind::Number => range.clone(),
            _ if is_assignment(first) => {
                return (self.syntax == SourceSyntax::Rust)
                    .then(|| self.widen(range, |at| self.is_separator(at)))
                    .flatten();
            }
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
        for lexeme in lex(&text, self.syntax) {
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
        let chosen = match self.syntax {
            SourceSyntax::Java => "JudgeMutant.ID",
            SourceSyntax::Rust => "crate::judge_mutant()",
            _ => "judge_mutant",
        };
        let (id, mutated) = (index + 1, self.one_line(mutation, site));
        match (self.syntax, mutation.is_statement) {
            (SourceSyntax::Rust, true) => (format!("if {chosen} != {id} {{ "), " }"),
            (SourceSyntax::Rust, false) => {
                (format!("(if {chosen} == {id} {{ {mutated} }} else {{ "), " })")
            }
            (_, true) => (format!("if ({chosen} == {id}) {{}} else "), ""),
            (_, false) => (format!("({chosen} == {id} ? ({mutated}) : ("), "))"),
        }
    }

    /// The program that holds the given mutants, each with its index and its site.
    pub fn render(&self, mutants: &[(usize, &Mutation, Range<usize>)]) -> Option<String> {
        let (start, opening, ending) = match self.syntax {
            SourceSyntax::C => {
                (self.lexemes.iter().find(|one| !one.is_macro)?.bytes.start, C_START, C_END)
            }
            SourceSyntax::Java => (0, "", JAVA_END),
            _ => {
                let main = self
                    .lexemes
                    .windows(2)
                    .position(|pair| [pair[0].text, pair[1].text] == ["fn", "main"])?;
                (
                    self.lexemes[main..].iter().find(|one| one.text == "{")?.bytes.end,
                    RUST_START,
                    RUST_END,
                )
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

/// The lines of `file` that a compiler's errors point at.
pub fn lines_with_errors(message: &str, file: &str) -> Vec<usize> {
    let (mut lines, mut is_error) = (Vec::new(), false);
    for line in message.lines() {
        // Rust names the place on the line after the error, and the others name it on the same line.
        let place =
            line.split_once(&format!("{file}:")).filter(|_| is_error || line.contains("error"));
        lines.extend(place.and_then(|(_, rest)| rest.split(':').next()?.parse::<usize>().ok()));
        is_error = line.starts_with("error");
    }
    lines
}
