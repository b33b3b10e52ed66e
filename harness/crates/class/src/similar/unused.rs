//! Drops the functions that nothing calls.
//!
//! Contestants paste long templates, which make strangers look alike, and a copier may pad a program to hide.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use judge_languages::TokenKind;

use super::tokens::SourceToken;

/// Words that start a statement with a condition.
const CONDITIONS: [&str; 6] = ["if", "for", "while", "switch", "catch", "match"];
/// Other words that come before `(…) {` and name no function.
const NOT_FUNCTIONS: [&str; 6] = ["when", "foreach", "try", "function", "func", "synchronized"];
/// Functions that a runtime or a library calls without the program naming them.
const CALLED_BY_LIBRARIES: [&str; 9] =
    ["run", "compare", "compareTo", "equals", "hashCode", "toString", "constructor", "cmp", "fmt"];
/// A program is left whole unless this many tokens would remain.
const FEWEST_LEFT: usize = 30;

struct FunctionSpan<'a> {
    name: &'a str,
    tokens: Range<usize>,
}

/// For each opening bracket, the index of the one that closes it.
fn closing_brackets(tokens: &[SourceToken]) -> HashMap<usize, usize> {
    let (mut open, mut closing) = (Vec::new(), HashMap::new());
    for (at, token) in
        tokens.iter().enumerate().filter(|(_, token)| token.kind == TokenKind::Symbol)
    {
        match token.text {
            "(" | "{" => open.push(at),
            ")" | "}" => {
                if let Some(start) = open.pop() {
                    closing.insert(start, at);
                }
            }
            _ => {}
        }
    }
    closing
}

/// The tokens of the function whose name is at `at`, if there is one.
fn definition(
    tokens: &[SourceToken],
    at: usize,
    closing: &HashMap<usize, usize>,
) -> Option<Range<usize>> {
    let before = at.checked_sub(1).map(|before| &tokens[before]);
    if let Some(indent) = before.filter(|before| before.text == "def").and_then(|def| def.indent) {
        let ends = |token: &SourceToken| {
            token.indent.is_some_and(|own| own <= indent) && ![")", "end"].contains(&token.text)
        };
        return Some(
            at - 1..tokens[at..].iter().position(ends).map_or(tokens.len(), |length| at + length),
        );
    }
    let is_call = before.is_some_and(|before| {
        ["new", "."].contains(&before.text) || CONDITIONS.contains(&before.text)
    });
    if tokens[at].kind != TokenKind::Word
        || is_call
        || CONDITIONS.contains(&tokens[at].text)
        || NOT_FUNCTIONS.contains(&tokens[at].text)
        || tokens.get(at + 1)?.text != "("
    {
        return None;
    }
    let after = closing.get(&(at + 1))? + 1;
    let is_in_signature = |token: &SourceToken| {
        token.indent.is_none()
            && (token.kind == TokenKind::Word || ",.:-<>[]&?*".contains(token.text))
    };
    let body = after + tokens[after..].iter().take(40).position(|token| !is_in_signature(token))?;
    let start = (0..=at).rev().take(12).find(|&start| {
        tokens[start].indent.is_some() || [";", "{", "}"].contains(&tokens[start - 1].text)
    })?;
    // In Go and Rust, `if a < f(x) {` looks like a definition but for its start.
    let is_statement = CONDITIONS.contains(&tokens[start].text) || tokens[start].text == "else";
    if tokens[body].text != "{" || is_statement {
        return None;
    }
    Some(start..closing.get(&body)? + 1)
}

/// The outermost functions.
fn functions<'a>(tokens: &[SourceToken<'a>]) -> Vec<FunctionSpan<'a>> {
    let (closing, mut found, mut at) = (closing_brackets(tokens), Vec::<FunctionSpan>::new(), 0);
    while at < tokens.len() {
        let Some(range) = definition(tokens, at, &closing) else {
            at += 1;
            continue;
        };
        let start = range.start.max(found.last().map_or(0, |last| last.tokens.end));
        found.push(FunctionSpan { name: tokens[at].text, tokens: start..range.end });
        at = range.end.max(at + 1);
    }
    found
}

/// The names that can be reached from `main` or from the code outside all functions.
fn reachable<'a>(tokens: &[SourceToken<'a>], functions: &[FunctionSpan<'a>]) -> HashSet<&'a str> {
    let mut is_outside = vec![true; tokens.len()];
    let mut bodies = HashMap::<_, Vec<_>>::new();
    for function in functions {
        is_outside[function.tokens.clone()].fill(false);
        bodies.entry(function.name).or_default().push(&tokens[function.tokens.clone()]);
    }
    let is_use = |&at: &usize| is_outside[at] && (at == 0 || tokens[at - 1].text != "class");
    let mut waiting: Vec<_> = (0..tokens.len())
        .filter(is_use)
        .map(|at| tokens[at].text)
        .chain(["main", "Main"])
        .collect();
    // Where nothing starts the program, as in an exercise to write a function, every function counts.
    let has_start = waiting.iter().any(|name| bodies.contains_key(name));
    for name in bodies.keys() {
        if !has_start || name.starts_with("__") || CALLED_BY_LIBRARIES.contains(name) {
            waiting.push(name);
        }
    }
    let mut reached = HashSet::new();
    while let Some(name) = waiting.pop() {
        if !reached.insert(name) {
            continue;
        }
        for body in bodies.get(name).into_iter().flatten() {
            waiting.extend(body.iter().map(|token| token.text));
        }
    }
    reached
}

pub fn without_unused_functions(tokens: Vec<SourceToken>) -> Vec<SourceToken> {
    let functions = functions(&tokens);
    let reached = reachable(&tokens, &functions);
    let mut is_kept = vec![true; tokens.len()];
    for function in &functions {
        if !reached.contains(function.name) {
            is_kept[function.tokens.clone()].fill(false);
        }
    }
    let kept: Vec<_> = tokens
        .iter()
        .zip(is_kept)
        .filter(|(_, is_kept)| *is_kept)
        .map(|(token, _)| *token)
        .collect();
    if kept.len() < FEWEST_LEFT { tokens } else { kept }
}
