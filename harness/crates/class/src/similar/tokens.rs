//! The tokens of a source that say something of its author: no comments, layout or imports.

use judge_languages::{Syntax, TokenKind};

#[derive(Clone, Copy, Debug)]
pub struct SourceToken<'a> {
    pub kind: TokenKind,
    /// For a string, what is between its quotes.
    pub text: &'a str,
    pub line: u32,
    /// Set on the first token of a line.
    pub indent: Option<usize>,
}

/// Each symbol is one character, so that `a += b` stays close to `a = a + b`.
pub fn of<'a>(source: &'a str, syntax: &Syntax) -> Vec<SourceToken<'a>> {
    let (mut tokens, mut last_line, mut is_import) = (Vec::new(), 0, false);
    for token in syntax.code(source) {
        let (kind, line, mut indent) = (token.kind, token.line as u32, None);
        if token.line > last_line {
            indent = Some(
                source[..token.start].chars().rev().take_while(|c| " \t".contains(*c)).count(),
            );
            is_import = syntax.imports.iter().any(|start| source[token.start..].starts_with(start));
        }
        last_line = token.last_line();
        if is_import {
            // What follows an import on its line is read as if it started one.
            if token.text == ";" {
                last_line = 0;
            }
        } else if kind == TokenKind::Symbol {
            for (at, symbol) in token.text.char_indices() {
                let text = &token.text[at..at + symbol.len_utf8()];
                tokens.push(SourceToken { kind, text, line, indent: indent.take() });
            }
        } else if kind == TokenKind::Quoted {
            let has_triple_quotes =
                ["\"\"\"", "'''"].iter().any(|quote| token.text.starts_with(quote));
            let is_docstring = has_triple_quotes && indent.is_some();
            if !is_docstring {
                tokens.push(SourceToken { kind, text: syntax.unquoted(token.text), line, indent });
            }
        } else {
            tokens.push(SourceToken { kind, text: token.text, line, indent });
        }
    }
    tokens
}

#[cfg(test)]
mod tests {
    use judge_languages::built_in_languages;

    fn spaced(source: &str, language: &str) -> String {
        let tokens = super::of(source, built_in_languages()[language].syntax());
        tokens.iter().map(|token| token.text).collect::<Vec<_>>().join("|")
    }

    #[test]
    fn comments_and_imports_go_and_strings_stay_whole() {
        assert_eq!(
            spaced("#include <a>\nf(\"x // y\", '\"'); /* z */ 1.5 // w", "c"),
            "f|(|x // y|,|\"|)|;|1.5"
        );
        assert_eq!(spaced("import a\n'''doc'''\nb // 2 # c\n'd e'", "python"), "b|/|/|2|d e");
        assert_eq!(spaced("f<'a>(x: &'a T, 0..9)", "rust"), "f|<|'|a|>|(|x|:|&|'|a|T|,|0|.|.|9|)");
        assert_eq!(spaced("import a; import b; class C", "java"), "class|C");
    }
}
