//! Carries the statement over, and turns Markdown into LaTeX for Kattis's formats.

use std::path::{Path, PathBuf};

use anyhow::Result;
use judge_base::{Size, clean, walk};
use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag, TagEnd};

use super::Export;
use super::comments::without_comments;
use super::package::{ExportedPackage, PackageEntry};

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
    let markdown = without_comments(markdown, "md");
    for event in Parser::new_ext(&markdown, Options::ENABLE_TABLES | Options::ENABLE_MATH) {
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
                format!(r"\href{{{}}}{{", dest_url.replace('%', r"\%"))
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
            Event::Start(Tag::List(start)) => format!("\\begin{{{}}}", list(start.is_some())),
            Event::End(TagEnd::List(is_numbered)) => {
                format!("\n\\end{{{}}}\n\n", list(is_numbered))
            }
            Event::Start(Tag::Item) => "\n\\item{} ".into(),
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

pub fn extension(statement: &Path) -> &str {
    statement.extension().and_then(|end| end.to_str()).unwrap_or_default()
}

impl Export<'_> {
    /// Gives a statement's bytes, and adds the files that it names to `folder`. Anything else beside it may be a solution.
    pub(crate) fn take_statement(
        &self,
        statement: &Path,
        folder: &str,
        package: &mut ExportedPackage,
    ) -> Result<Vec<u8>> {
        if extension(statement) == "pdf" {
            return Ok(std::fs::read(statement)?);
        }
        let text = self.read_markup(statement)?;
        let is_part = |path: &PathBuf| {
            ["png", "jpg", "jpeg", "svg", "gif", "pdf", "tex"].contains(&extension(path))
                && !self.description.statements.contains(path)
        };
        let mut others =
            walk::files(&statement.with_file_name("."), &self.problem.meta.root, |_| false)?.files;
        others.retain(|file| is_part(&file.path));
        let mut unread = vec![without_comments(&text, extension(statement))];
        while let Some(shown) = unread.pop() {
            let is_named = |name: &str| {
                // LaTeX may leave the extension out.
                let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
                shown.contains(name) || shown.contains(&format!("{{{stem}}}"))
            };
            for file in others.extract_if(.., |file| is_named(&file.name)) {
                let (name, path) = (format!("{folder}{}", file.name), file.usable()?);
                if extension(path) == "tex" {
                    let part = self.read_markup(path)?;
                    unread.push(without_comments(&part, "tex"));
                    package.add_text(name, part);
                } else {
                    package.add(name, PackageEntry::Copy(path.to_owned()));
                }
            }
        }
        Ok(text.into_bytes())
    }

    fn read_markup(&self, path: &Path) -> Result<String> {
        let constants = &self.problem.rules.included.constants;
        let text = constants.fill(&clean::read_text(path, Size::mib(16))?);
        Ok(if self.is_kit() { without_comments(&text, extension(path)) } else { text })
    }

    /// Adds the first statement with one of these `extensions` as `FOLDER/statement.EXT`, and gives it.
    pub(crate) fn add_plain_statement(
        &self,
        folder: &str,
        extensions: &[&str],
        package: &mut ExportedPackage,
    ) -> Result<Option<&Path>> {
        let all = &self.description.statements;
        let chosen =
            extensions.iter().find_map(|end| all.iter().find(|path| extension(path) == *end));
        let Some(chosen) = chosen else { return Ok(None) };
        let text = self.take_statement(chosen, folder, package)?;
        package.add_text(format!("{folder}statement.{}", extension(chosen)), text);
        if all.len() > 1 {
            package
                .warn_of_loss(format!("of the statements, only {} is included", chosen.display()));
        }
        Ok(Some(chosen))
    }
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
}
