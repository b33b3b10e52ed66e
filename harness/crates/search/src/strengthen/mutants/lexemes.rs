//! A source's tokens with their brackets paired and their types marked, which is all the parsing
//! that mutation needs.

use std::ops::Range;

use judge_languages::{Directives, MutationRules, Syntax, Token, TokenKind};

/// How one language is read and mutated.
#[derive(Clone)]
pub struct MutatedLanguage {
    pub syntax: Syntax,
    pub rules: &'static MutationRules,
}

#[derive(Clone, Debug)]
pub struct Lexeme<'a> {
    pub kind: TokenKind,
    pub text: &'a str,
    pub bytes: Range<usize>,
    /// The line that it starts on, counted from 1.
    pub line: usize,
    /// Whether it is part of a `#define`.
    pub is_macro: bool,
    /// Whether it is one of a type's angle brackets, or between them.
    pub is_in_type: bool,
    /// The index of the innermost bracket that is open around it.
    pub opener: Option<usize>,
    /// For a bracket, the index of its partner.
    pub partner: Option<usize>,
}

/// The tokens that may be mutated, each with whether it is part of a `#define`.
fn mutable_tokens<'a>(source: &'a str, language: &MutatedLanguage) -> Vec<(Token<'a>, bool)> {
    let (mut tokens, mut kept) = (language.syntax.code(source).peekable(), Vec::new());
    while let Some(token) = tokens.next() {
        let rest = &source[token.start..];
        match (token.text, language.rules.directives) {
            ("#", Directives::Preprocessor) => {
                let (mut directive, mut line) = (vec![token], token.line);
                while let Some(next) = tokens.next_if(|next| next.line == line) {
                    line = next.last_line() + usize::from(next.text == "\\");
                    directive.push(next);
                }
                if rest.starts_with("#define") {
                    kept.extend(directive.into_iter().map(|token| (token, true)));
                }
            }
            ("#", Directives::Attributes { tests }) if rest.starts_with(tests) => break,
            ("#", Directives::Attributes { .. }) => {
                while tokens.next().is_some_and(|next| next.text != "]") {}
            }
            _ => kept.push((token, false)),
        }
    }
    kept
}

fn pair_brackets(lexemes: &mut [Lexeme]) {
    let mut open = Vec::new();
    for at in 0..lexemes.len() {
        if matches!(lexemes[at].text, ")" | "]" | "}")
            && let Some(start) = open.pop()
        {
            (lexemes[at].partner, lexemes[start].partner) = (Some(start), Some(at));
        }
        lexemes[at].opener = open.last().copied();
        if matches!(lexemes[at].text, "(" | "[" | "{") {
            open.push(at);
        }
    }
}

/// The index of the `>` that closes the `<` at `start`, if only what a type could hold lies between.
fn end_of_type(lexemes: &[Lexeme], start: usize) -> Option<usize> {
    let mut depth = 0;
    for (at, lexeme) in lexemes.iter().enumerate().skip(start).take(40) {
        let is_inner = lexeme.opener != lexemes[start].opener && lexeme.opener > Some(start);
        match lexeme.text {
            "<" => depth += 1,
            ">" | ">>" => depth -= lexeme.text.len() as i32,
            "::" | "," | "*" | "&" | "[" | "(" | "'" | "?" | "." | "=" => {}
            "]" | ")" if lexeme.partner > Some(start) => {}
            _ if is_inner || lexeme.kind != TokenKind::Symbol => {}
            _ => return None,
        }
        if depth <= 0 {
            return (depth == 0 && !is_inner).then_some(at);
        }
    }
    None
}

pub fn lex<'a>(source: &'a str, language: &MutatedLanguage) -> Vec<Lexeme<'a>> {
    let lexeme = |(token, is_macro): (Token<'a>, bool)| Lexeme {
        kind: token.kind,
        text: token.text,
        bytes: token.bytes(),
        line: token.line,
        is_macro,
        is_in_type: false,
        opener: None,
        partner: None,
    };
    let mut lexemes: Vec<_> = mutable_tokens(source, language).into_iter().map(lexeme).collect();
    pair_brackets(&mut lexemes);
    if language.rules.statements_are_lines {
        return lexemes;
    }
    for at in 1..lexemes.len() {
        let follows_name = lexemes[at - 1].kind == TokenKind::Word || lexemes[at - 1].text == "::";
        if lexemes[at].text == "<"
            && follows_name
            && let Some(end) = end_of_type(&lexemes, at)
        {
            for lexeme in &mut lexemes[at..=end] {
                lexeme.is_in_type = true;
            }
        }
    }
    lexemes
}
