//! Reads in a file's text whether it can serve the task. Only a run can prove that it does.

use std::collections::HashSet;

use super::files::Need;
use crate::lexer::TokenKind;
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
}

fn has_function(text: &str, language: &Language, name: &str) -> Serves {
    let (tokens, mut found) = (Vec::from_iter(language.syntax().code(text)), Serves::No);
    for (at, token) in tokens.iter().enumerate().filter(|(_, token)| token.text == name) {
        // That is `def` or `function`, or the end of the type of its result.
        let follows_declarer = at.checked_sub(1).map(|at| &tokens[at]).is_some_and(|before| {
            let is_word = before.kind == TokenKind::Word && !BEFORE_USE.contains(&before.text);
            before.line == token.line && (is_word || matches!(before.text, "]" | ">" | ">>"))
        });
        let after = |steps: usize| tokens.get(at + steps).map_or("", |token| token.text);
        if (follows_declarer && after(1) == "(")
            || (after(1) == "=" && matches!(after(2), "lambda" | "function" | "async" | "("))
        {
            return Serves::Yes;
        }
        found = Serves::Perhaps;
    }
    found
}

impl Reading {
    pub fn of(text: &str, language: &Language, need: &Need) -> Self {
        let code = language.syntax().without_comments(text);
        let names = match language.rules.linking {
            Linking::Modules => {
                code.split(|c: char| !c.is_alphanumeric() && c != '_').map(String::from).collect()
            }
            _ => language.included_names(&code),
        };
        let parts = names.iter().flat_map(|name| name.split([' ', '/', '.']));
        Self {
            has_main: language.has_main(text),
            is_empty: code.trim().is_empty(),
            imports: parts.map(String::from).collect(),
            has_assertions: ["assert", "unittest"].iter().any(|word| code.contains(word)),
            has_function: match need {
                Need::Function(name) => has_function(text, language, name),
                _ => Serves::No,
            },
        }
    }
}
