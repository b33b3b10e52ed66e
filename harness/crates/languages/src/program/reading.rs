//! Reads in a file's text whether it can serve the task. Only a run can prove that it does.

use std::collections::{BTreeSet, HashSet};

use super::files::Need;
use crate::lexer::{Token, TokenKind};
use crate::row::Language;
use crate::rules::Linking;

/// After one of these words, a function's name is a use and not a definition.
const BEFORE_USE: [&str; 12] =
    ["import", "from", "return", "await", "assert", "and", "or", "not", "if", "in", "else", "new"];

/// A statement that starts with one of these does nothing by itself.
const DEFINING: &str =
    "def class import from async function const var export module exports require end @ ) ] }";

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
    /// Whether its top level only imports, defines and assigns, so that it prints nothing by itself.
    pub only_defines: bool,
    /// Every part of every name that it imports.
    pub imports: HashSet<String>,
    pub has_assertions: bool,
    /// The runs of letters and digits in a shell script. Other files have none.
    pub script_words: HashSet<String>,
    /// Whether it defines the function or a type that the task needs, or at least names it.
    pub has_function: Serves,
    /// The functions that it defines. They are read only where the task calls functions.
    pub functions: HashSet<String>,
    /// The types that it declares and the tests use.
    pub types: HashSet<String>,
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

fn only_defines(text: &str, language: &Language) -> bool {
    let tokens = Vec::from_iter(language.syntax().code(text));
    let mut is_in_definition = false;
    for (at, token) in tokens.iter().enumerate() {
        let before = &text[..token.start];
        let is_at_margin = before.is_empty() || before.ends_with('\n');
        let follows_statement = at > 0 && tokens[at - 1].text == ";" && !is_in_definition;
        if is_at_margin || follows_statement {
            is_in_definition = DEFINING.split(' ').any(|word| word == token.text);
            let assigns = token.kind == TokenKind::Word
                && tokens.get(at + 1).is_some_and(|next| matches!(next.text, "=" | ":"))
                && !matches!(token.text, "try" | "else");
            if !(is_in_definition || assigns || token.kind == TokenKind::Quoted) {
                return false;
            }
        }
    }
    true
}

/// Every part of every name that some code, which has no comments, may import.
pub fn imported_names(code: &str, language: &Language) -> HashSet<String> {
    let names = match language.rules.linking {
        Linking::Modules | Linking::Classes => {
            code.split(|c: char| !c.is_alphanumeric() && c != '_').map(String::from).collect()
        }
        _ => language.included_names(code),
    };
    // In `from lib import sum`, the last name may be a module too.
    let is_import = |line: &&str| line.trim_start().starts_with("from ");
    let members = code.lines().filter(is_import).filter_map(|line| line.split_once(" import "));
    let names = names.iter().map(String::as_str).chain(members.map(|(_, members)| members));
    names.flat_map(|name| name.split([' ', '/', '.', ',', '(', ')'])).map(String::from).collect()
}

impl Language {
    /// The names that a source defines for other files, with or without braces.
    pub fn offered_names(&self, source: &str) -> BTreeSet<String> {
        if self.rules.linking != Linking::Imports {
            return self.defined_names(source);
        }
        let tokens = Vec::from_iter(self.syntax().code(source));
        let mut names = BTreeSet::new();
        for pair in tokens.windows(2) {
            let (first, second) = (&pair[0], &pair[1]);
            let is_at_margin = first.start == 0 || source[..first.start].ends_with('\n');
            if !is_at_margin || first.kind != TokenKind::Word {
                continue;
            }
            if second.text == "=" {
                names.insert(first.text.to_owned());
            } else if ["def", "class", "function"].contains(&first.text) {
                names.insert(second.text.to_owned());
            }
        }
        names
    }

    /// The top-level types of a source, each with its package, in a language whose rules read them.
    pub fn declared_types(&self, source: &str) -> Vec<String> {
        self.rules.declared_types.map_or(Vec::new(), |read| read(source, self.syntax()))
    }
}

fn needed_types(text: &str, language: &Language, need: &Need) -> HashSet<String> {
    let Need::Types(names) = need else { return HashSet::new() };
    let is_named = |full: &String| names.iter().any(|name| full.rsplit('.').next() == Some(name));
    language.declared_types(text).into_iter().filter(is_named).collect()
}

impl Reading {
    pub fn of(text: &str, language: &Language, need: &Need) -> Self {
        let code = language.syntax().without_comments(text);
        let tokens = match need {
            Need::Main => Vec::new(),
            _ => Vec::from_iter(language.syntax().code(text)),
        };
        let (functions, types) = (defined_functions(&tokens), needed_types(text, language, need));
        let script = if language.rules.is_glue { &*code } else { "" };
        Self {
            script_words: script.split(|c: char| !c.is_alphanumeric()).map(Into::into).collect(),
            has_main: language.has_main(text),
            is_empty: code.trim().is_empty(),
            only_defines: language.main.is_none() && only_defines(text, language),
            imports: imported_names(&code, language),
            has_assertions: ["assert", "unittest"].iter().any(|word| code.contains(word)),
            has_function: match need {
                Need::Function(name) if functions.contains(name) => Serves::Yes,
                Need::Function(name) if tokens.iter().any(|token| token.text == name) => {
                    Serves::Perhaps
                }
                Need::Types(_) if !types.is_empty() => Serves::Yes,
                _ => Serves::No,
            },
            functions,
            types,
        }
    }
}
