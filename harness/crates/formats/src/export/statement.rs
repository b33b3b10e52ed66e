//! Carries the statement over, with the figures and parts that it names.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use anyhow::Result;
use judge_base::walk::{self, ListedFile};
use judge_base::{Size, clean, text};
use judge_languages::extension_of;
use regex_lite::Regex;

use super::comments::without_comments;
use super::package::{ExportedPackage, PackageEntry};
use super::{Export, markdown};

/// A LaTeX command that brings in a file, and that file's name.
static INCLUSION: LazyLock<Regex> = LazyLock::new(|| {
    let commands =
        r"includegraphics|input|include|lstinputlisting|verbatiminput|illustration\s*\{[^}]*\}";
    Regex::new(&format!(r"\\(?:{commands})\s*(?:\[[^\]]*\]\s*)?\{{([^}}]+)\}}"))
        .expect("a constant")
});

const PART_EXTENSIONS: [&str; 7] = ["png", "jpg", "jpeg", "svg", "gif", "pdf", "tex"];

/// The extensions that LaTeX tries after a name that has none.
const IMPLIED_EXTENSIONS: [&str; 6] = ["", ".tex", ".pdf", ".png", ".jpg", ".jpeg"];

/// The files that a statement or a part of one brings in, as it names them.
fn included_files(shown: &str, extension: &str) -> Vec<String> {
    if extension == "md" {
        return markdown::images(shown);
    }
    INCLUSION.captures_iter(shown).map(|found| found[1].trim().to_owned()).collect()
}

impl Export<'_> {
    /// The files below a statement's folder that it names, directly or not. Anything else there may be a solution.
    pub(super) fn statement_parts(
        &self,
        statement: &Path,
        package: &mut ExportedPackage,
    ) -> Result<Vec<(String, PathBuf)>> {
        let folder = statement.with_file_name(".");
        let files = walk::files(&folder, self.bounds(), |_| false)?.files;
        let mut parts = Vec::<(String, PathBuf)>::new();
        let is_part = |file: &&ListedFile| {
            PART_EXTENSIONS.contains(&extension_of(&file.path))
                && !self
                    .description
                    .statements
                    .iter()
                    .any(|own| own.file_name() == file.path.file_name())
        };
        let named_in = |path: &Path| -> Result<Vec<String>> {
            let shown = without_comments(&self.read_markup(path)?, extension_of(path));
            let mut names = included_files(&shown, extension_of(path));
            // A link, a tag of HTML or a macro of the author's own may name a file too.
            let is_named = |file: &&ListedFile| {
                let stem = file.name.rsplit_once('.').map_or(&*file.name, |(stem, _)| stem);
                shown.contains(&file.name) || shown.contains(&format!("{{{stem}}}"))
            };
            names.extend(
                files.iter().filter(is_part).filter(is_named).map(|file| file.name.clone()),
            );
            Ok(names)
        };
        let mut wanted = named_in(statement)?;
        while let Some(name) = wanted.pop() {
            let plain = name.trim_start_matches("./");
            let spellings = [plain.to_owned(), plain.replace("%20", " ")];
            let mut names = spellings
                .iter()
                .flat_map(|name| IMPLIED_EXTENSIONS.map(|end| format!("{name}{end}")));
            let Some(file) = names.find_map(|name| files.iter().find(|file| file.name == name))
            else {
                let name = text::clip(&name, 100);
                package.warn_of_loss(format!("left out {name}, which the statement names: it is not a file in the statement's folder"));
                continue;
            };
            if parts.iter().all(|(known, _)| *known != file.name) {
                let path = file.usable()?;
                if extension_of(path) == "tex" {
                    wanted.extend(named_in(path)?);
                }
                parts.push((file.name.clone(), path.to_owned()));
            }
        }
        Ok(parts)
    }

    /// Gives a statement's bytes, and adds the files that it names to `folder`.
    pub(crate) fn take_statement(
        &self,
        statement: &Path,
        folder: &str,
        package: &mut ExportedPackage,
    ) -> Result<Vec<u8>> {
        if extension_of(statement) == "pdf" {
            return Ok(std::fs::read(statement)?);
        }
        for (name, path) in self.statement_parts(statement, package)? {
            let name = format!("{folder}{name}");
            if extension_of(&path) == "tex" {
                package.add_text(name, self.read_markup(&path)?);
            } else {
                package.add(name, PackageEntry::Copy(path));
            }
        }
        Ok(self.read_markup(statement)?.into_bytes())
    }

    pub(super) fn read_markup(&self, path: &Path) -> Result<String> {
        let constants = &self.problem.rules.included.constants;
        let mut text = constants.fill(&clean::read_text(path, Size::mib(16))?);
        for (name, value) in &constants.0 {
            text = text.replace(&format!("\\constant{{{name}}}"), value);
        }
        Ok(if self.is_kit() { without_comments(&text, extension_of(path)) } else { text })
    }

    /// Names the documents beside the statements that the finished `package` does not have as a part of one.
    pub(crate) fn warn_of_lost_documents(&self, package: &mut ExportedPackage) {
        let statements = &self.description.statements;
        let others = self.description.documents.iter().filter(|path| !statements.contains(path));
        let names = others.filter_map(|path| path.file_name());
        let lost = names.filter(|name| !package.has_file_called(name));
        let lost: Vec<_> = lost.map(|name| name.to_string_lossy().into_owned()).collect();
        if !lost.is_empty() {
            package.warn_of_loss(format!(
                "left out {} of the statement's folder: a statement is called statement.md, .tex or .pdf, or like statement.it.pdf",
                text::some_of(&lost, 120)
            ));
        }
    }

    /// Warns of what a Markdown statement loses when it is typeset.
    pub(crate) fn warn_of_markdown_losses(&self, source: &str, package: &mut ExportedPackage) {
        for row in markdown::cut_rows(source) {
            let row = text::clip(&row, 60);
            package.warn_of_loss(format!(
                "the statement's row `{row}` loses the cells that its table has no column for"
            ));
        }
        if markdown::has_html(source) {
            package.warn_of_loss("the statement's HTML is shown as the text of its tags");
        }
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
            extensions.iter().find_map(|end| all.iter().find(|path| extension_of(path) == *end));
        let Some(chosen) = chosen else { return Ok(None) };
        let text = self.take_statement(chosen, folder, package)?;
        package.add_text(format!("{folder}statement.{}", extension_of(chosen)), text);
        if all.len() > 1 {
            package
                .warn_of_loss(format!("of the statements, only {} is included", chosen.display()));
        }
        Ok(Some(chosen))
    }
}
