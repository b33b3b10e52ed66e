//! Turns a Markdown statement into LaTeX, for Kattis's formats, and finds what would be lost on the way.

use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag, TagEnd};

use super::comments::without_comments;

const OPTIONS: Options = Options::ENABLE_TABLES.union(Options::ENABLE_MATH);

/// The characters that pdfLaTeX cannot print from plain text.
const SYMBOLS: [(char, &str); 14] = [
    ('≤', r"$\le$"),
    ('≥', r"$\ge$"),
    ('≠', r"$\ne$"),
    ('×', r"$\times$"),
    ('−', "$-$"),
    ('·', r"$\cdot$"),
    ('→', r"$\to$"),
    ('…', r"\ldots{}"),
    ('\\', r"\textbackslash{}"),
    ('^', r"\textasciicircum{}"),
    ('~', r"\textasciitilde{}"),
    ('<', "$<$"),
    ('>', "$>$"),
    ('|', "$|$"),
];

pub fn latex_text(text: &str) -> String {
    let spell = |c: char| match SYMBOLS.iter().find(|(symbol, _)| *symbol == c) {
        Some((_, command)) => command.to_string(),
        None if "#$%&_{}".contains(c) => format!("\\{c}"),
        None => c.to_string(),
    };
    text.chars().map(spell).collect()
}

/// Kattis prints the title itself.
pub fn without_title(markdown: &str) -> &str {
    match markdown.trim_start().strip_prefix("# ") {
        Some(rest) => rest.split_once('\n').map_or("", |(_, body)| body.trim_start()),
        None => markdown,
    }
}

pub fn to_latex(markdown: &str) -> String {
    let (mut latex, mut is_verbatim, mut is_first_cell) = (String::new(), false, true);
    let list = |is_numbered| if is_numbered { "enumerate" } else { "itemize" };
    // For each open list, the number of its next item, if it does not count from 1.
    let mut numbers = Vec::new();
    let markdown = with_whole_cells(&without_comments(markdown, "md"));
    for event in Parser::new_ext(&markdown, OPTIONS) {
        latex += &match event {
            Event::Text(text) if is_verbatim => text.to_string(),
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => latex_text(&text),
            Event::Code(code) => format!(r"\texttt{{{}}}", latex_text(&code)),
            Event::InlineMath(math) => format!("${math}$"),
            Event::DisplayMath(math) => format!(r"\[{math}\]"),
            Event::SoftBreak => "\n".into(),
            Event::HardBreak => "\\\\\n".into(),
            Event::Start(Tag::Heading { level, .. }) if level <= HeadingLevel::H2 => {
                r"\section*{".into()
            }
            Event::Start(Tag::Heading { .. }) => r"\subsection*{".into(),
            Event::End(TagEnd::Heading(_)) => "}\n\n".into(),
            Event::Start(Tag::Emphasis) => r"\emph{".into(),
            Event::Start(Tag::Strong) => r"\textbf{".into(),
            Event::Start(Tag::Link { dest_url, .. }) => {
                format!(r"\href{{{}}}{{", dest_url.replace('%', r"\%").replace('#', r"\#"))
            }
            Event::Start(Tag::Image { dest_url, .. }) => {
                format!("\\includegraphics[width=0.6\\textwidth]{{{dest_url}}}\n\n\\emph{{")
            }
            Event::End(TagEnd::Emphasis | TagEnd::Strong | TagEnd::Link | TagEnd::Image) => {
                "}".into()
            }
            Event::Start(Tag::CodeBlock(_)) => {
                is_verbatim = true;
                "\\begin{verbatim}\n".into()
            }
            Event::End(TagEnd::CodeBlock) => {
                is_verbatim = false;
                "\\end{verbatim}\n\n".into()
            }
            Event::Start(Tag::BlockQuote(_)) => "\\begin{quote}\n".into(),
            Event::End(TagEnd::BlockQuote(_)) => "\\end{quote}\n\n".into(),
            Event::Start(Tag::List(start)) => {
                numbers.push(start.filter(|&first| first != 1));
                format!("\\begin{{{}}}", list(start.is_some()))
            }
            Event::End(TagEnd::List(is_numbered)) => {
                numbers.pop();
                format!("\n\\end{{{}}}\n\n", list(is_numbered))
            }
            Event::Start(Tag::Item) => match numbers.last_mut() {
                Some(Some(next)) => format!("\n\\item[{}.] ", std::mem::replace(next, *next + 1)),
                _ => "\n\\item{} ".into(),
            },
            Event::Start(Tag::Table(columns)) => {
                format!("\\begin{{tabular}}{{{}}}\n", "l".repeat(columns.len()))
            }
            Event::End(TagEnd::Table) => "\\end{tabular}\n\n".into(),
            Event::Start(Tag::TableCell) if !std::mem::take(&mut is_first_cell) => " & ".into(),
            Event::End(end @ (TagEnd::TableHead | TagEnd::TableRow)) => {
                is_first_cell = true;
                if end == TagEnd::TableHead { " \\\\ \\hline\n" } else { " \\\\\n" }.into()
            }
            Event::End(TagEnd::Paragraph) | Event::Rule => "\n\n".into(),
            _ => String::new(),
        };
    }
    latex
}

/// The place of each row of a table, and whether it has more cells than its table has columns.
fn rows(markdown: &str) -> Vec<(std::ops::Range<usize>, bool)> {
    let (mut rows, mut end_of_cells) = (Vec::new(), 0);
    for (event, span) in Parser::new_ext(markdown, OPTIONS).into_offset_iter() {
        match event {
            Event::End(TagEnd::TableCell) => end_of_cells = span.end,
            Event::End(TagEnd::TableRow) => {
                let rest = markdown.get(end_of_cells..span.end).unwrap_or_default();
                rows.push((span, rest.contains(|c: char| c != '|' && !c.is_whitespace())));
            }
            _ => {}
        }
    }
    rows
}

/// Markdown ends a table's cell at any bar, even in `$|x|$`, and drops the cells past the last column.
/// In a row that would lose some, the bars within formulas and code are made to stand for themselves.
pub fn with_whole_cells(markdown: &str) -> String {
    let (mut mended, mut from) = (String::new(), 0);
    for (row, _) in rows(markdown).into_iter().filter(|(_, is_cut)| *is_cut) {
        let line = &markdown[row.clone()];
        for (event, span) in Parser::new_ext(line, Options::ENABLE_MATH).into_offset_iter() {
            let own = &line[span.clone()];
            let whole = match event {
                Event::InlineMath(_) | Event::DisplayMath(_) => {
                    own.replace(r"\|", r"\Vert{}").replace('|', r"\vert{}")
                }
                Event::Code(_) => own.replace(r"\|", "|").replace('|', r"\|"),
                _ => continue,
            };
            mended += &markdown[from..row.start + span.start];
            mended += &whole;
            from = row.start + span.end;
        }
    }
    mended + &markdown[from..]
}

/// The rows of tables that lose cells all the same.
pub fn cut_rows(markdown: &str) -> Vec<String> {
    let mended = with_whole_cells(markdown);
    let cut = rows(&mended).into_iter().filter(|(_, is_cut)| *is_cut);
    cut.map(|(row, _)| mended[row].trim().to_owned()).collect()
}

/// The addresses of the images.
pub fn images(markdown: &str) -> Vec<String> {
    let image = |event| match event {
        Event::Start(Tag::Image { dest_url, .. }) => Some(dest_url.to_string()),
        _ => None,
    };
    Parser::new_ext(markdown, OPTIONS).filter_map(image).collect()
}

/// Whether it has HTML, which LaTeX can show only as the text of its tags.
pub fn has_html(markdown: &str) -> bool {
    let markdown = without_comments(markdown, "md");
    Parser::new_ext(&markdown, OPTIONS)
        .any(|event| matches!(event, Event::Html(_) | Event::InlineHtml(_)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markdown_becomes_latex_and_text_stays_text() {
        let markdown = "# T\n\n## Input\n\n`a_i` ≤ $10^9$, 5% **off**\n\n| x | y |\n|-|-|\n| 1 | 2 |\n\n```\n_ #\n```\n";
        let latex = "\\section*{Input}\n\n\\texttt{a\\_i} $\\le$ $10^9$, 5\\% \\textbf{off}\n\n\\begin{tabular}{ll}\n\
            x & y \\\\ \\hline\n1 & 2 \\\\\n\\end{tabular}\n\n\\begin{verbatim}\n_ #\n\\end{verbatim}\n\n";
        assert_eq!(to_latex(without_title(markdown)), latex);
    }

    #[test]
    fn a_row_keeps_its_formulas_and_code_or_is_reported() {
        let table = |row: &str| format!("| a | b |\n|-|-|\n{row}\n");
        for (row, expected) in [
            (r"| 1 | $|x| \le \|y\|$ |", r"1 & $\vert{}x\vert{} \le \Vert{}y\Vert{}$ \\"),
            ("| `a|b` | 2 |", r"\texttt{a$|$b} & 2 \\"),
            ("|$5|$6|", r"\$5 & \$6 \\"),
        ] {
            assert!(to_latex(&table(row)).contains(expected), "{}", to_latex(&table(row)));
            assert!(cut_rows(&table(row)).is_empty(), "{row}");
        }
        assert_eq!(cut_rows(&table("| 1 | 2 | 3 |")), ["| 1 | 2 | 3 |"]);
    }

    #[test]
    fn a_list_keeps_its_numbers_and_a_quotation_stays_one() {
        let latex = to_latex("3. a\n4. b\n\n> [c](d#e)");
        assert!(latex.contains("\\item[3.] a\n\\item[4.] b"), "{latex}");
        assert!(latex.contains("\\begin{quote}\n\\href{d\\#e}{c}"), "{latex}");
    }
}
