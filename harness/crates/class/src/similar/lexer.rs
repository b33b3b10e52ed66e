//! Splits a source into tokens, with no comments, layout or imports.
//!
//! One loose lexer serves every language. It need not be right, only the same for both programs of a pair.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    Name,
    Number,
    Text,
    Symbol,
}

#[derive(Clone, Copy, Debug)]
pub struct SourceToken<'a> {
    pub kind: TokenKind,
    /// For a string, what is between its quotes.
    pub text: &'a str,
    pub line: u32,
    /// Set on the first token of a line.
    pub indent: Option<usize>,
}

/// How a family of languages writes comments and strings.
struct Syntax {
    line_comments: &'static [&'static str],
    block_comments: &'static [(&'static str, &'static str)],
    /// The characters that open a string. Where `'` is not among them, it opens one character at most.
    quotes: &'static str,
}

fn syntax(language: &str) -> Syntax {
    const SLASH_STAR: (&str, &str) = ("/*", "*/");
    let (line_comments, block_comments, quotes): (&[_], &[_], _) = match language {
        "python" | "python2" | "pypy" | "shell" => (&["#"], &[], "\"'"),
        "ruby" => (&["#"], &[("=begin", "\n=end")], "\"'"),
        "php" => (&["//", "#"], &[SLASH_STAR], "\"'"),
        "javascript" | "typescript" => (&["//"], &[SLASH_STAR], "\"'`"),
        "go" => (&["//"], &[SLASH_STAR], "\"`"),
        "haskell" => (&["--"], &[("{-", "-}")], "\""),
        "ocaml" => (&[], &[("(*", "*)")], "\""),
        "pascal" => (&["//"], &[("{", "}"), ("(*", "*)")], "'"),
        _ => (&["//"], &[SLASH_STAR], "\""),
    };
    Syntax { line_comments, block_comments, quotes }
}

/// The starts of lines that only name libraries.
const IMPORTS: [&str; 10] = [
    "import ",
    "package ",
    "from ",
    "#include",
    "# include",
    "#pragma",
    "using namespace",
    "using System",
    "use ",
    "uses ",
];

fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// The length of the string that `rest` starts with, and of its opening quote.
fn string_length(rest: &str, syntax: &Syntax) -> Option<(usize, usize)> {
    let quote = rest.chars().next().filter(|&c| c == '\'' || syntax.quotes.contains(c))?;
    let is_triple = rest.as_bytes().get(..3).is_some_and(|start| start == [quote as u8; 3]);
    let opening = if is_triple { 3 } else { 1 };
    let mut chars = rest.char_indices().skip(opening);
    while let Some((at, c)) = chars.next() {
        if rest[at..].starts_with(&rest[..opening]) {
            return Some((at + opening, opening));
        } else if c == '\\' {
            chars.next();
        } else if (c == '\n' && !is_triple && quote != '`')
            || (!syntax.quotes.contains(quote) && at > 1 && !rest[1..].starts_with('\\'))
        {
            break;
        }
    }
    None
}

/// The length of the comment or import that `rest` starts with.
fn skipped_length(rest: &str, starts_line: bool, syntax: &Syntax) -> Option<usize> {
    if let Some((open, close)) =
        syntax.block_comments.iter().find(|(open, _)| rest.starts_with(open))
    {
        return Some(
            rest[open.len()..].find(close).map_or(rest.len(), |at| open.len() + at + close.len()),
        );
    }
    if syntax.line_comments.iter().any(|start| rest.starts_with(start)) {
        return Some(rest.find('\n').unwrap_or(rest.len()));
    }
    let is_import = starts_line && IMPORTS.iter().any(|start| rest.starts_with(start));
    is_import.then(|| rest.find(['\n', ';']).map_or(rest.len(), |at| at + 1))
}

pub fn tokens<'a>(source: &'a str, language: &str) -> Vec<SourceToken<'a>> {
    let syntax = syntax(language);
    let (mut tokens, mut rest, mut line, mut indent) = (Vec::new(), source, 1, Some(0));
    while let Some(first) = rest.chars().next() {
        let (mut length, mut token) = (first.len_utf8(), None);
        if first.is_whitespace() {
            indent = indent.map(|width| width + 1);
        } else if let Some(skipped) = skipped_length(rest, indent.is_some(), &syntax) {
            length = skipped;
        } else if let Some((whole, quote)) = string_length(rest, &syntax) {
            length = whole;
            let is_docstring = quote == 3 && indent.is_some();
            token = (!is_docstring).then(|| (TokenKind::Text, &rest[quote..whole - quote]));
        } else if is_word(first) {
            let is_number = first.is_ascii_digit();
            length = rest.find(|c| !(is_word(c) || (is_number && c == '.'))).unwrap_or(rest.len());
            length = rest[..length].find("..").unwrap_or(length);
            token = Some((
                if is_number { TokenKind::Number } else { TokenKind::Name },
                &rest[..length],
            ));
        } else {
            token = Some((TokenKind::Symbol, &rest[..length]));
        }
        tokens.extend(token.map(|(kind, text)| SourceToken {
            kind,
            text,
            line,
            indent: indent.take(),
        }));
        line += rest[..length].matches('\n').count() as u32;
        if rest[..length].ends_with('\n') || (token.is_none() && rest[..length].ends_with(';')) {
            indent = Some(0);
        }
        rest = &rest[length..];
    }
    tokens
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn spaced(source: &str, language: &str) -> String {
        tokens(source, language).iter().map(|token| token.text).collect::<Vec<_>>().join("|")
    }

    #[test]
    fn comments_and_imports_go_and_strings_stay_whole() {
        assert_eq!(
            spaced("#include <a>\nf(\"x // y\", '\"'); /* z */ 1.5 // w", "c"),
            "f|(|x // y|,|\"|)|;|1.5"
        );
        assert_eq!(spaced("import a\n'''doc'''\nb // 2 # c\n'd e'", "python"), "b|/|/|2|d e");
        assert_eq!(spaced("f<'a>(x: &'a T, 0..9)", "rust"), "f|<|'|a|>|(|x|:|&|'|a|T|,|0|.|.|9|)");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn any_text_is_split_on_its_own_lines(source in "[\"'`\\\\/*#(){}é1.a \n-]{0,60}", language in "c|python|pascal|go|haskell") {
            let lines = source.split('\n').count() as u32;
            prop_assert!(tokens(&source, &language).iter().all(|token| (1..=lines).contains(&token.line)));
        }
    }
}
