//! Reduces a program to the runs of tokens by which it is compared, with its own names masked.

use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

use judge_languages::{Syntax, TokenKind};

use super::boilerplate::without_boilerplate;
use super::tokens::{self, SourceToken};

/// Long programs are compared by runs of this many tokens.
pub const LONG_RUN: usize = 8;
/// Short programs have few long runs that survive an edit, and are compared by runs of this many.
const SHORT_RUN: usize = 2;
/// A run of this many tokens, names and all, that most of the class has is taken for starter code.
const COMMON_RUN: usize = 24;

/// Fewer tokens than this, added to starter code, are alike by chance.
const ENOUGH_OWN: usize = 30;

/// The words of the built-in languages that are not a programmer's own names.
const KEYWORDS: &str = "if else elif elsif then fi for do done switch case of match when default break continue return yield new class \
    struct enum try catch except finally throw raise true false True False null None nil this self def fn fun func function lambda in is not \
    and or let loop until unless begin end where int long short byte char double float bool boolean void string String var auto unsigned \
    Integer Long Double i32 i64 u32 u64 usize f64";
/// Words and symbols that can be added or dropped with no thought.
const IGNORED: [&str; 9] =
    ["public", "private", "protected", "static", "final", "const", "inline", "{", "}"];

fn hash(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(value)
}

/// A program as hashes of its tokens.
#[derive(Default)]
pub struct TokenStream {
    /// Each token, with all the program's own names alike.
    pub masked: Vec<u64>,
    /// Each token as it was written.
    verbatim: Vec<u64>,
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
        Self::of_tokens(&without_boilerplate(tokens::of(source, syntax)), syntax)
    }

    /// Starter code is read whole, as its functions are there for the student to call.
    pub fn of_starter_code(source: &str, syntax: &Syntax) -> Self {
        Self::of_tokens(&tokens::of(source, syntax), syntax)
    }

    fn of_tokens(tokens: &[SourceToken], syntax: &Syntax) -> Self {
        let (keywords, own): (HashSet<_>, _) =
            (KEYWORDS.split_whitespace().collect(), own_names(tokens));
        let is_ignored = |token: &SourceToken| {
            token.kind != TokenKind::Quoted
                && (IGNORED.contains(&token.text) || (token.text == ";" && !syntax.semicolons))
        };
        let mut stream = Self::default();
        for token in tokens.iter().filter(|token| !is_ignored(token)) {
            stream.masked.push(match token.kind {
                TokenKind::Quoted => hash(('"', without_variables(token.text))),
                // One kind of loop is easily rewritten as the other.
                TokenKind::Word if token.text == "while" => hash("for"),
                TokenKind::Word if own.contains(token.text) && !keywords.contains(token.text) => 0,
                _ => hash(token.text),
            });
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

    /// Each run of `length` tokens that holds no starter code, with the index of its first token.
    pub fn runs(&self, length: usize) -> impl Iterator<Item = (usize, u64)> {
        let is_own = move |(at, _): &(usize, _)| !self.is_given[*at..at + length].contains(&true);
        self.masked.windows(length).enumerate().filter(is_own).map(|(at, run)| (at, hash(run)))
    }

    /// The distinct short runs.
    pub fn short_features(&self) -> Vec<u64> {
        let mut features: Vec<_> = self.runs(SHORT_RUN).map(|(_, run)| run).collect();
        features.sort_unstable();
        features.dedup();
        features
    }

    /// The long runs, with each repeat of one as a feature of its own.
    pub fn long_features(&self) -> Vec<u64> {
        let (mut repeats, mut features) = (HashMap::<_, u64>::new(), Vec::new());
        for (_, run) in self.runs(LONG_RUN) {
            let earlier = repeats.entry(run).or_default();
            features.push(run.wrapping_add(*earlier));
            *earlier += 1;
        }
        features
    }

    fn mark_given(&mut self, runs: impl Iterator<Item = bool>, length: usize) {
        for (at, is_given) in runs.enumerate() {
            if is_given {
                self.is_given[at..at + length].fill(true);
            }
        }
    }
}

/// Marks what the teacher handed out, and long passages that more than half of the class has word for word.
pub fn mark_starter_code(streams: &mut [TokenStream], starters: &[TokenStream]) {
    let given: HashSet<_> =
        starters.iter().flat_map(|starter| starter.masked.windows(LONG_RUN).map(hash)).collect();
    let passages: Vec<Vec<_>> = streams
        .iter()
        .map(|stream| stream.verbatim.windows(COMMON_RUN).map(hash).collect())
        .collect();
    let mut holders = HashMap::<_, usize>::new();
    for passage in passages.iter().flat_map(|own| own.iter().collect::<HashSet<_>>()) {
        *holders.entry(passage).or_default() += 1;
    }
    // In a small class, four students who share a passage may well have copied it.
    let most = (streams.len() / 2).max(4);
    for (stream, passages) in streams.iter_mut().zip(&passages) {
        stream.mark_given(passages.iter().map(|passage| holders[passage] > most), COMMON_RUN);
        if !given.is_empty() {
            let is_given: Vec<_> =
                stream.masked.windows(LONG_RUN).map(|run| given.contains(&hash(run))).collect();
            stream.mark_given(is_given.into_iter(), LONG_RUN);
        }
    }
}
