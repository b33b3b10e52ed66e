//! The statement as a PDF, which DOMjudge and CMS show as it is. So it must hold the samples too.

use anyhow::Result;
use judge_base::{Size, clean};
use judge_languages::extension_of;
use judge_model::CaseFile;

use super::comments::without_comments;
use super::description::statement_language;
use super::package::{ExportedPackage, PackageEntry, StatementToTypeset};
use super::{Export, markdown};

/// The commands that Kattis gives a statement, in terms that pandoc knows.
const KATTIS_COMMANDS: &str = r"\newcommand{\problemname}[1]{\section*{#1}}
\newcommand{\illustration}[3]{\includegraphics[width=#1\textwidth]{#2}\par #3\par}
\newcommand{\nextsample}{}
\newcommand{\remainingsamples}{}
\newenvironment{Input}{\subsection*{Input}}{}
\newenvironment{Output}{\subsection*{Output}}{}
\newenvironment{Interaction}{\subsection*{Interaction}}{}
";

fn sample_text(file: &CaseFile) -> Result<String> {
    match file {
        CaseFile::File(path) => clean::read_text(path, Size::mib(16)),
        CaseFile::Text(text) => Ok(text.to_string()),
        CaseFile::Recipe(_) | CaseFile::Missing(_) => Ok(String::new()),
    }
}

impl Export<'_> {
    /// The samples' inputs and answers, each with its heading. An interactor's files are not for contestants.
    fn shown_samples(&self) -> Result<Vec<(String, String)>> {
        let mut shown = Vec::new();
        if self.kit_of.unwrap_or(self.problem).rules.task.checks_output() {
            for (case, number) in self.cases().iter().filter(|case| case.sample).zip(1..) {
                shown.push((format!("Sample input {number}"), sample_text(&case.input)?));
                shown.push((format!("Sample output {number}"), sample_text(&case.answer)?));
            }
        }
        Ok(shown)
    }

    /// Adds the statement as the file `pdf`, or asks for it to be typeset. `need` says who wants it.
    pub(crate) fn add_pdf(
        &self,
        pdf: &str,
        need: &'static str,
        package: &mut ExportedPackage,
    ) -> Result<()> {
        let all = &self.description.statements;
        let Some(first) = all.first() else {
            package.warn_of_loss(format!(
                "{need} {pdf}, but there is no statement.md or other statement"
            ));
            return Ok(());
        };
        if let Some(ready) = all.iter().find(|path| {
            extension_of(path) == "pdf" && statement_language(path) == statement_language(first)
        }) {
            package.add(pdf, PackageEntry::Copy(ready.clone()));
            return Ok(());
        }
        let source = without_comments(&self.read_markup(first)?, extension_of(first));
        let (markup, mut text);
        if extension_of(first) == "md" {
            self.warn_of_markdown_losses(&source, package);
            let title: String =
                self.title().chars().map(|c| format!("&#{};", u32::from(c))).collect();
            let body = markdown::with_whole_cells(markdown::without_title(&source));
            (markup, text) = ("gfm-raw_html", format!("# {title}\n\n{body}\n"));
            for (heading, sample) in self.shown_samples()? {
                let longest = sample.split(|c| c != '`').map(str::len).max().unwrap_or(0);
                let fence = "`".repeat(longest + 3);
                text += &format!("\n### {heading}\n\n{fence}\n{}\n{fence}\n", sample.trim_end());
            }
        } else {
            (markup, text) = ("latex", KATTIS_COMMANDS.to_owned() + &source);
            // A whole document has its own samples.
            if !source.contains(r"\end{document}") {
                for (heading, sample) in self.shown_samples()? {
                    let sample = sample.trim_end();
                    text += &format!(
                        "\n\\subsubsection*{{{heading}}}\n\\begin{{verbatim}}\n{sample}\n\\end{{verbatim}}\n"
                    );
                }
            }
        }
        let parts = self.statement_parts(first, package)?;
        package.to_typeset =
            Some(StatementToTypeset { markup, text, parts, pdf: pdf.into(), need });
        Ok(())
    }
}
