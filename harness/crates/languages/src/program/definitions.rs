//! Lists what a source with braces declares and defines, without looking into functions' bodies.

use std::collections::BTreeSet;

use crate::lexer::{Syntax, Token, TokenKind};
use crate::row::Language;
use crate::rules::Linking;

const TYPE_WORDS: [&str; 7] = ["class", "struct", "union", "interface", "enum", "record", "object"];
/// These come before brackets and name no function.
const NOT_FUNCTIONS: [&str; 6] =
    ["__attribute__", "__declspec", "alignas", "decltype", "static_assert", "func"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Function,
    Variable,
    Type,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Name {
    pub kind: Kind,
    /// The class, namespace or package that it is directly in, which may be empty.
    pub owner: String,
    pub name: String,
}

#[derive(Debug, Default)]
pub struct Outline {
    /// What it leaves to be defined: prototypes, and `extern` variables.
    pub declared: Vec<Name>,
    /// What it defines for other files to use.
    pub exported: Vec<Name>,
    /// What it defines, but other files cannot use by that name alone.
    pub private: Vec<Name>,
}

impl Language {
    /// The functions that a source defines for other files or, where those link by class, its types.
    pub fn defined_names(&self, source: &str) -> BTreeSet<String> {
        let kind = if self.rules.linking == Linking::Classes { Kind::Type } else { Kind::Function };
        let exported = Outline::of(source, self.syntax(), self.rules.includes_text).exported;
        exported.into_iter().filter(|name| name.kind == kind).map(|name| name.name).collect()
    }

    /// All that a source declares and defines.
    pub fn outline(&self, source: &str) -> Outline {
        Outline::of(source, self.syntax(), self.rules.includes_text)
    }
}

/// The tokens that are not on a line of the preprocessor.
fn without_directives<'a>(tokens: impl Iterator<Item = Token<'a>>) -> Vec<Token<'a>> {
    let (mut kept, mut directive_line) = (Vec::new(), 0);
    for token in tokens {
        if token.text == "#" || token.line == directive_line {
            // A backslash continues the directive on the next line.
            directive_line = if token.text == "\\" { token.line + 1 } else { token.line };
        } else {
            kept.push(token);
        }
    }
    kept
}

/// The index after the bracket that closes the one at `open`.
fn after_brackets(tokens: &[Token], open: usize) -> usize {
    let opening = tokens[open].text;
    let closing = match opening {
        "(" => ")",
        "[" => "]",
        _ => "}",
    };
    let mut depth = 0;
    for (at, token) in tokens.iter().enumerate().skip(open) {
        depth += i32::from(token.text == opening) - i32::from(token.text == closing);
        if depth == 0 {
            return at + 1;
        }
    }
    tokens.len()
}

/// A statement up to its `;` or `{`, with only the opening one of each pair of brackets.
struct Head<'a>(Vec<Token<'a>>);

impl<'a> Head<'a> {
    fn text(&self, at: Option<usize>) -> &'a str {
        at.and_then(|at| self.0.get(at)).map_or("", |token| token.text)
    }

    fn position(&self, text: &str) -> Option<usize> {
        self.0.iter().position(|token| token.text == text)
    }

    /// The index of the name, if this is a function's head. All operators go by the name `operator`.
    fn function(&self) -> Option<usize> {
        let is_name = |&at: &usize| {
            let before = self.text(at.checked_sub(1));
            self.0[at].kind == TokenKind::Word
                && self.text(Some(at + 1)) == "("
                && !NOT_FUNCTIONS.contains(&self.0[at].text)
                && before != "@"
                && !TYPE_WORDS.contains(&before)
        };
        // A call after `=` gives a variable its value, but a template's `<T = int>` is no such thing.
        let is_template = self.text(Some(0)) == "template";
        let value = if is_template { None } else { self.position("=") };
        self.position("operator").or_else(|| (0..value.unwrap_or(self.0.len())).find(is_name))
    }

    /// The index of the name, if this is a type's head.
    fn type_name(&self) -> Option<usize> {
        (1..self.0.len()).rfind(|&at| {
            self.0[at].kind == TokenKind::Word && TYPE_WORDS.contains(&self.0[at - 1].text)
        })
    }

    /// The indices of the words that stand where a variable's name does.
    fn variables(&self) -> impl Iterator<Item = usize> {
        (1..self.0.len()).filter(|&at| {
            self.0[at].kind == TokenKind::Word
                && matches!(self.text(Some(at + 1)), "" | "=" | "," | "[" | "(")
        })
    }

    /// The name at `at`, which belongs to `scope` unless it is written as `Owner::name`.
    fn name(&self, kind: Kind, at: usize, scope: &str) -> Name {
        let start = at - usize::from(self.text(at.checked_sub(1)) == "~");
        let is_qualified = self.text(start.checked_sub(1)) == "::";
        let owner = if is_qualified { self.text(start.checked_sub(2)) } else { scope };
        let name = self.0[start..=at].iter().map(|token| token.text).collect();
        Name { kind, owner: owner.to_owned(), name }
    }
}

/// A pair of braces that holds declarations.
#[derive(Clone, Copy, Default)]
struct Scope<'a> {
    name: &'a str,
    is_type: bool,
}

impl Outline {
    /// With `static_is_private`, `static` outside a class hides a name from other files, as in C.
    pub fn of(source: &str, syntax: &Syntax, static_is_private: bool) -> Self {
        let tokens = without_directives(syntax.code(source));
        let (mut outline, mut head, mut at) = (Self::default(), Head(Vec::new()), 0);
        let (mut package, mut scopes) = (Scope::default(), Vec::new());
        while let Some(&token) = tokens.get(at) {
            let scope = scopes.last().copied().unwrap_or(package);
            let is_private =
                static_is_private && !scope.is_type && head.position("static").is_some();
            let mut next = at + 1;
            match token.text {
                ";" if head.text(Some(0)) == "package" => {
                    package.name = head.text(head.0.len().checked_sub(1));
                }
                ";" => outline.add_statement(&head, scope, is_private),
                "{" => match outline.add_block(&head, scope, is_private) {
                    Some(inner) => scopes.push(inner),
                    None => next = after_brackets(&tokens, at),
                },
                "}" => {
                    scopes.pop();
                }
                "(" | "[" => next = after_brackets(&tokens, at),
                _ => {}
            }
            // The head is searched at every token, so a broken source must not make it endless.
            if matches!(token.text, ";" | "{" | "}") || head.0.len() > 500 {
                head.0.clear();
            } else {
                head.0.push(token);
            }
            at = next;
        }
        outline
    }

    fn define(&mut self, name: Name, is_private: bool) {
        if is_private {
            self.private.push(name);
        } else {
            self.exported.push(name);
        }
    }

    fn add_variables(&mut self, head: &Head, scope: Scope, is_private: bool) {
        let is_member = scope.is_type && head.position("static").is_some();
        let is_declaration =
            (is_member || head.position("extern").is_some()) && head.position("=").is_none();
        for name in head.variables().map(|at| head.name(Kind::Variable, at, scope.name)) {
            if is_declaration {
                self.declared.push(name);
            } else {
                self.define(name, is_private || scope.is_type);
            }
        }
    }

    /// Takes a statement that ends with `;`.
    fn add_statement(&mut self, head: &Head, scope: Scope, is_private: bool) {
        if matches!(head.text(Some(0)), "using" | "typedef" | "import") {
            return;
        }
        let Some(at) = head.function() else {
            return self.add_variables(head, scope, is_private);
        };
        let name = head.name(Kind::Function, at, scope.name);
        let mut after_parameters = head.0[at..].iter().skip_while(|token| token.text != "(");
        if after_parameters.any(|token| matches!(token.text, "=" | "=>")) {
            self.define(name, is_private);
        } else if !is_private {
            // `Table table(9);` looks the same as a prototype.
            self.exported.push(Name { kind: Kind::Variable, ..name.clone() });
            // A friend is not a member of the class that names it.
            let is_friend = head.position("friend").is_some();
            self.declared.push(if is_friend {
                Name { owner: String::new(), ..name }
            } else {
                name
            });
        }
    }

    /// Takes the head of a block. Gives its scope, unless it is a function's body or a value.
    fn add_block<'a>(
        &mut self,
        head: &Head<'a>,
        scope: Scope<'a>,
        is_private: bool,
    ) -> Option<Scope<'a>> {
        let last = head.0.last()?;
        if let Some(at) = head.function() {
            self.define(head.name(Kind::Function, at, scope.name), is_private);
        } else if head.position("namespace").is_some() && last.text != "namespace" {
            return Some(Scope { name: last.text, is_type: false });
        } else if last.text == "namespace" || last.kind == TokenKind::Quoted {
            return Some(scope);
        } else if let Some(at) = head.type_name()
            && last.text != "="
        {
            self.define(head.name(Kind::Type, at, scope.name), scope.is_type);
            return Some(Scope { name: head.0[at].text, is_type: true });
        } else {
            self.add_variables(head, scope, is_private);
        }
        None
    }
}
