//! Removes a statement's comments, where setters keep notes that contestants must not see.

use pulldown_cmark::{Event, Options, Parser};

/// In these LaTeX environments, and after these commands, `%` stands for itself.
const VERBATIM: [&str; 4] = ["verbatim", "Verbatim", "lstlisting", "minted"];
const LITERAL_COMMANDS: [&str; 4] = [r"\verb", r"\url", r"\href", r"\lstinline"];

/// The text of a file with this `extension`, as its reader sees it.
pub fn without_comments(text: &str, extension: &str) -> String {
    match extension {
        "md" => without_html_comments(text),
        "tex" => without_latex_comments(text),
        _ => text.to_owned(),
    }
}

/// The parser tells a comment from the same characters in a code block.
fn without_html_comments(markdown: &str) -> String {
    let (mut kept, mut from) = (String::new(), 0);
    for (event, span) in Parser::new_ext(markdown, Options::ENABLE_MATH).into_offset_iter() {
        while matches!(event, Event::Html(_) | Event::InlineHtml(_))
            && let Some(rest) = markdown.get(from.max(span.start)..span.end)
            && let Some(offset) = rest.find("<!--")
        {
            let start = from.max(span.start) + offset;
            kept += &markdown[from..start];
            from = markdown[start..].find("-->").map_or(markdown.len(), |end| start + end + 3);
        }
    }
    kept + &markdown[from..]
}

fn comment_start(line: &str) -> Option<usize> {
    let mut is_escaped = false;
    for (at, c) in line.char_indices() {
        if c == '%' && !is_escaped {
            let is_literal = LITERAL_COMMANDS.iter().any(|command| line[..at].contains(command));
            // An address or a piece of code may hold `%`, but seldom after a space.
            if !is_literal || line[..at].ends_with(' ') {
                return Some(at);
            }
        }
        is_escaped = c == '\\' && !is_escaped;
    }
    None
}

/// Each `%` stays, as it also joins its line to the next.
fn without_latex_comments(latex: &str) -> String {
    let (mut kept, mut open) = (String::new(), None);
    for line in latex.lines() {
        let shown = match comment_start(line) {
            Some(at) if open.is_none() => &line[..=at],
            _ => line,
        };
        let has = |command: &str, name: &str| shown.contains(&format!("\\{command}{{{name}}}"));
        let was_hidden = open == Some("comment");
        open = open.or(VERBATIM.into_iter().chain(["comment"]).find(|name| has("begin", name)));
        if !was_hidden && open != Some("comment") {
            kept.extend([shown, "\n"]);
        }
        open = open.filter(|name| !has("end", name));
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_go_and_the_same_characters_in_code_stay() {
        for (extension, text, expected) in [
            ("md", "a <!-- x --> b <!-- y -->\n", "a  b \n"),
            ("md", "<!-- x\n\n# y\n--> <!-- z -->\nb\n", " \nb\n"),
            ("md", "`<!-- x -->`\n```\n<!-- y -->\n```\n", "`<!-- x -->`\n```\n<!-- y -->\n```\n"),
            ("tex", "5\\% off % x\na\\\\% y\n", "5\\% off %\na\\\\%\n"),
            ("tex", "\\url{a%20b} % x\n", "\\url{a%20b} %\n"),
            (
                "tex",
                "\\begin{verbatim}\na % b\n\\end{verbatim}\n% x\n",
                "\\begin{verbatim}\na % b\n\\end{verbatim}\n%\n",
            ),
            ("tex", "a\n\\begin{comment}\nx\n\\end{comment}\nb\n", "a\nb\n"),
        ] {
            assert_eq!(without_comments(text, extension), expected, "{text}");
        }
    }
}
