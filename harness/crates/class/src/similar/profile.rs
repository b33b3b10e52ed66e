//! Reduces a program to the runs of tokens by which it is compared, with its own names masked.

use std::collections::HashSet;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

use judge_languages::{Syntax, TokenKind};

use super::tokens::{self, SourceToken};
use super::unused::without_unused_functions;

/// A passage has at least this many tokens. Starter code is found by passages, and matches are shown by them.
pub const PASSAGE: usize = 8;
/// Outlines are compared by runs of this many tokens, which is more than most single statements have.
const LONG_RUN: usize = 13;
/// Short programs have few long runs that survive an edit, and are compared by runs of this many.
const SHORT_RUN: usize = 2;

/// Fewer tokens than this, added to starter code, are alike by chance.
const ENOUGH_OWN: usize = 30;

/// These and the types are the words of the built-in languages that are not a programmer's own names.
const KEYWORDS: &str = "if else elif elsif then fi for do done switch case of match when default break continue return yield new class \
    struct enum try catch except finally throw raise true false True False null None nil this self def fn fun func function lambda in is not \
    and or loop until unless begin end where";
/// The words that declare a variable.
const TYPES: &str = "int long short byte char double float bool boolean void string String let var auto unsigned \
    Integer Long Double i32 i64 u32 u64 usize f64";
/// Words and symbols that can be added or dropped with no thought.
const IGNORED: [&str; 9] =
    ["public", "private", "protected", "static", "final", "const", "inline", "{", "}"];

/// What stands for a masked name.
const NAME: u64 = 0;

fn is_dot(token: &SourceToken) -> bool {
    token.kind == TokenKind::Symbol && token.text == "."
}

pub fn hash(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(value)
}

/// A program as hashes of its tokens.
#[derive(Default)]
pub struct TokenStream {
    /// Each token, with all the program's own names alike.
    pub masked: Vec<u64>,
    /// Each token as it was written.
    pub verbatim: Vec<u64>,
    /// The tokens that no disguise changes cheaply, each with its index. It has no types, and all
    /// names are alike, so `System.out.println` is as `print`.
    pub outline: Vec<(usize, u64)>,
    pub lines: Vec<u32>,
    /// Whether each token is starter code, which does not count.
    pub is_given: Vec<bool>,
}

/// A string's letters, without the variables that it interpolates.
fn without_variables(text: &str) -> String {
    let mut pieces = text.split(['{', '$']);
    let first = pieces.next().unwrap_or_default();
    let is_in_name = |c: char| c.is_alphanumeric() || c == '_';
    first.to_owned() + &String::from_iter(pieces.map(|piece| piece.trim_start_matches(is_in_name)))
}

/// A name that only ever follows a dot is a library's, so renaming cannot touch it.
fn own_names<'a>(tokens: &[SourceToken<'a>]) -> HashSet<&'a str> {
    let text = |at: Option<usize>| at.and_then(|at| tokens.get(at)).map_or("", |token| token.text);
    let is_own = |&at: &usize| {
        text(at.checked_sub(1)) != "." || ["self", "this"].contains(&text(at.checked_sub(2)))
    };
    (0..tokens.len()).filter(is_own).map(|at| tokens[at].text).collect()
}

impl TokenStream {
    pub fn of_program(source: &str, syntax: &Syntax) -> Self {
        Self::of_tokens(&without_unused_functions(tokens::of(source, syntax)), syntax)
    }

    /// Starter code is read whole, as its functions are there for the student to call.
    pub fn of_starter_code(source: &str, syntax: &Syntax) -> Self {
        Self::of_tokens(&tokens::of(source, syntax), syntax)
    }

    fn of_tokens(tokens: &[SourceToken], syntax: &Syntax) -> Self {
        let [keywords, types] =
            [KEYWORDS, TYPES].map(|words| words.split_whitespace().collect::<HashSet<_>>());
        let own = own_names(tokens);
        let is_ignored = |token: &SourceToken| {
            token.kind != TokenKind::Quoted
                && (IGNORED.contains(&token.text) || (token.text == ";" && !syntax.semicolons))
        };
        let mut stream = Self::default();
        for (at, token) in tokens.iter().enumerate().filter(|(_, token)| !is_ignored(token)) {
            let is_word = token.kind == TokenKind::Word;
            let is_type = is_word && types.contains(token.text);
            let is_name = is_word && !is_type && !keywords.contains(token.text);
            let masked = match token.kind {
                TokenKind::Quoted => hash(('"', without_variables(token.text))),
                // One kind of loop is easily rewritten as the other.
                TokenKind::Word if token.text == "while" => hash("for"),
                _ if is_name && own.contains(token.text) => NAME,
                _ => hash(token.text),
            };
            let is_qualifier = is_dot(token) || (is_word && tokens.get(at + 1).is_some_and(is_dot));
            if !is_type && !is_qualifier {
                stream.outline.push((stream.masked.len(), if is_name { NAME } else { masked }));
            }
            stream.masked.push(masked);
            stream.verbatim.push(hash(token.text));
            stream.lines.push(token.line);
        }
        stream.is_given = vec![false; stream.lines.len()];
        stream
    }

    pub fn own_length(&self) -> usize {
        self.is_given.iter().filter(|is_given| !**is_given).count()
    }

    /// From 0 to 1: how far the student added enough to the starter code for a likeness to mean something.
    pub fn originality(&self) -> f32 {
        (self.own_length() as f32 / self.masked.len().clamp(1, ENOUGH_OWN) as f32).min(1.0)
    }

    /// It is the same for programs that differ only in their own names, comments and layout.
    pub fn digest(&self) -> u64 {
        hash(&self.masked)
    }

    /// The short runs that hold no starter code.
    pub fn short_runs(&self) -> HashSet<u64> {
        let runs = self.masked.windows(SHORT_RUN).zip(self.is_given.windows(SHORT_RUN));
        runs.filter(|(_, is_given)| !is_given.contains(&true)).map(|(run, _)| hash(run)).collect()
    }

    /// The long runs of the outline that hold no starter code.
    fn long_runs(&self) -> impl Iterator<Item = &[(usize, u64)]> {
        self.outline.windows(LONG_RUN).filter(|run| run.iter().all(|&(at, _)| !self.is_given[at]))
    }

    pub fn outline_runs(&self) -> HashSet<u64> {
        let tokens = |run: &[(usize, u64)]| run.iter().map(|&(_, token)| token).collect::<Vec<_>>();
        self.long_runs().map(|run| hash(tokens(run))).collect()
    }

    /// The same runs as they were written.
    pub fn verbatim_runs(&self) -> HashSet<u64> {
        self.long_runs().map(|run| hash(&self.verbatim[run[0].0..=run[LONG_RUN - 1].0])).collect()
    }
}
