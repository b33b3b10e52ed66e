//! Finds the part of a source that is written for people, where a jury says what it must get.

use judge_languages::{Language, TokenKind};

/// The source with its comments and doc strings kept, less the marks that close them, and with `x`
/// for every other token. Lines keep their numbers. If the row does not say how its language writes
/// comments, the other tokens are kept too, as any of them may be in one.
pub fn remarks(language: &Language, source: &str) -> String {
    let (syntax, mut kept, mut end) = (language.syntax(), String::new(), 0);
    for token in syntax.tokens(source) {
        let gap = &source[end..token.start];
        let starts_line = end == 0 || gap.contains('\n');
        kept += gap;
        kept += match token.kind {
            TokenKind::Comment => {
                let mut marks = syntax.block_comments.iter();
                let opened = marks.find(|(open, _)| token.text.starts_with(open));
                opened.and_then(|(_, close)| token.text.strip_suffix(close)).unwrap_or(token.text)
            }
            _ if language.syntax.is_none() => token.text,
            TokenKind::Quoted if starts_line || token.text.contains('\n') => {
                syntax.unquoted(token.text)
            }
            _ => "x",
        };
        end = token.bytes().end;
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_and_doc_strings_stay_and_other_strings_go() {
        let languages = judge_languages::built_in_languages();
        for (id, source, expected) in [
            ("cpp", "f(\"@a\"); // @b\n/* @c\n@d */", "xxxxx // @b\n/* @c\n@d "),
            ("ocaml", "(* @a *)", "(* @a "),
            ("python", "\"\"\"@a\"\"\"\nb = \"\"\"\n@c\n\"\"\"", "@a\nx x \n@c\n"),
        ] {
            assert_eq!(remarks(&languages[id], source), expected, "{id}");
        }
        assert_eq!(remarks(&Language::default(), "-- @a"), "-- @a");
    }
}
