//! Reads in a file's text whether it can serve the task. Only a run can prove that it does.

use std::collections::HashSet;

use super::files::Need;
use crate::lexer::{Token, TokenKind};
use crate::row::Language;
use crate::rules::Linking;

/// After one of these words, a function's name is a use and not a definition.
const BEFORE_USE: [&str; 12] =
    ["import", "from", "return", "await", "assert", "and", "or", "not", "if", "in", "else", "new"];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Serves {
    #[default]
    Yes,
    Perhaps,
    No,
}

#[derive(Default)]
pub struct Reading {
    pub has_main: bool,
    pub is_empty: bool,
    /// Every part of every name that it imports.
    pub imports: HashSet<String>,
    pub has_assertions: bool,
    /// Whether it defines the function that the task needs, or at least names it.
    pub has_function: Serves,
    /// The functions that it defines. They are read only where the task calls functions.
    pub functions: HashSet<String>,
}

fn defined_functions(tokens: &[Token]) -> HashSet<String> {
    let mut names = HashSet::new();
    for (at, token) in tokens.iter().enumerate().filter(|(_, token)| token.kind == TokenKind::Word)
    {
        // That is `def` or `function`, or the end of the type of its result.
        let follows_declarer = at.checked_sub(1).map(|at| &tokens[at]).is_some_and(|before| {
            let is_word = before.kind == TokenKind::Word && !BEFORE_USE.contains(&before.text);
            before.line == token.line && (is_word || matches!(before.text, "]" | ">" | ">>"))
        });
        let after = |steps: usize| tokens.get(at + steps).map_or("", |token| token.text);
        if (follows_declarer && after(1) == "(")
            || (after(1) == "=" && matches!(after(2), "lambda" | "function" | "async" | "("))
        {
            names.insert(token.text.to_owned());
        }
    }
    names
}

impl Reading {
    pub fn of(text: &str, language: &Language, need: &Need) -> Self {
        let code = language.syntax().without_comments(text);
        let names = match language.rules.linking {
            Linking::Modules | Linking::Classes => {
                code.split(|c: char| !c.is_alphanumeric() && c != '_').map(String::from).collect()
            }
            _ => language.included_names(&code),
        };
        let parts = names.iter().flat_map(|name| name.split([' ', '/', '.']));
        let tokens = match need {
            Need::Main => Vec::new(),
            _ => Vec::from_iter(language.syntax().code(text)),
        };
        let functions = defined_functions(&tokens);
        Self {
            has_main: language.has_main(text),
            is_empty: code.trim().is_empty(),
            imports: parts.map(String::from).collect(),
            has_assertions: ["assert", "unittest"].iter().any(|word| code.contains(word)),
            has_function: match need {
                Need::Function(name) if functions.contains(name) => Serves::Yes,
                Need::Function(name) if tokens.iter().any(|token| token.text == name) => {
                    Serves::Perhaps
                }
                _ => Serves::No,
            },
            functions,
        }
    }
}
