//! Writes a Kattis package, in the legacy version of the format or in 2025-09.

mod data;
mod data_yaml;
mod problem_yaml;
mod submissions;
mod tools;
mod writer;

use anyhow::{Result, bail, ensure};
use judge_base::encoding;
use judge_languages::extension_of;
use judge_model::{JurySubmission, Task};

use self::writer::KattisWriter;
use crate::export::description::statement_language;
use crate::export::{Export, ExportedPackage, markdown};

impl KattisWriter<'_> {
    /// Adds one statement for each language, and gives those languages.
    fn add_statements(&self, package: &mut ExportedPackage) -> Result<Vec<String>> {
        let (export, mut languages) = (self.export, Vec::<String>::new());
        let folder = if self.is_legacy { "problem_statement/" } else { "statement/" };
        let heading = format!("\\problemname{{{}}}\n\n", markdown::latex_text(export.title()));
        let mut paths: Vec<_> = export.description.statements.iter().collect();
        paths.sort_by_key(|path| extension_of(path) == "pdf");
        for path in paths {
            let (language, mut end) = (statement_language(path), extension_of(path));
            if languages.iter().any(|known| known == language) {
                // A PDF beside its source was made from that.
                if end != "pdf" {
                    package.warn_of_loss(format!(
                        "left out {}: another statement is in its language",
                        path.display()
                    ));
                }
                continue;
            }
            let mut text = export.take_statement(path, folder, package)?;
            // 2025-09 allows Markdown, but BAPCtools does not, and problemtools refuses to have both.
            if end == "md" {
                let source = encoding::decode(&text);
                export.warn_of_markdown_losses(&source, package);
                for image in markdown::images(&source) {
                    if !["png", "jpg", "jpeg", "pdf"]
                        .contains(&extension_of(image.to_lowercase().as_ref()))
                    {
                        package.warn_of_loss(format!("LaTeX cannot show the statement's image {image}; use a PNG, JPEG or PDF"));
                    }
                }
                let body = markdown::to_latex(markdown::without_title(&source));
                (text, end) = ((heading.clone() + &body).into(), "tex");
            } else if end == "pdf" && self.is_legacy {
                package.warn_of_loss(
                    "the statement is a PDF, which DOMjudge takes but problemtools does not",
                );
            } else if end == "pdf" {
                package.warn_of_loss(
                    "the statement is a PDF, which the format allows but BAPCtools does not",
                );
            }
            package.add_text(format!("{folder}problem.{language}.{end}"), text);
            languages.push(language.into());
        }
        if languages.is_empty() {
            package.warn_of_loss(
                "there is no statement.md or other statement, so the package's has only a title",
            );
            package.add_text(format!("{folder}problem.en.tex"), heading);
            languages.push("en".into());
        }
        Ok(languages)
    }
}

/// Refuses a problem that the format cannot express, and lays out the groups of any other.
fn writer<'a>(
    export: &'a Export,
    is_legacy: bool,
    package: &mut ExportedPackage,
) -> Result<KattisWriter<'a>> {
    let rules = &export.problem.rules;
    match rules.task {
        Task::Batch | Task::Interactive(_) => {}
        Task::OutputOnly => bail!("it is output-only; CMS has such tasks"),
        Task::Communication(_) => bail!("it has a manager; CMS has such tasks"),
        Task::RunTwice(_) | Task::TwoSteps => {
            bail!("it runs a submission twice in another judge's way")
        }
        Task::UnitTests(_) => bail!("its cases are unit tests"),
        Task::Function(_) => bail!("it calls a function with JSON arguments"),
    }
    export.check_own_settings(package)?;
    export.warn_of_lost_judge_macro(package);
    ensure!(
        rules.input_file.is_none() && rules.output_file.is_none(),
        "its submissions use named files"
    );
    let is_custom = tools::needs_output_validator(export);
    let groups = data::groups(export, is_legacy, package)?;
    let mut writer = KattisWriter { export, is_legacy, groups, is_custom, shared_args: None };
    if is_legacy {
        writer.shared_args = writer.args_of_hidden_cases(package);
    }
    Ok(writer)
}

pub fn legacy_submissions_to_grade(export: &Export) -> Result<Vec<JurySubmission>> {
    Ok(writer(export, true, &mut ExportedPackage::default())?.submissions_to_grade())
}

pub fn write(export: &Export, is_legacy: bool, package: &mut ExportedPackage) -> Result<()> {
    let writer = writer(export, is_legacy, package)?;
    let languages = writer.add_statements(package)?;
    writer.add_problem_yaml(&languages, package)?;
    if writer.suits_domjudge() && !export.description.statements.is_empty() {
        export.add_pdf("problem.pdf", "DOMjudge needs the statement as", package)?;
    }
    let kept = if is_legacy { None } else { Some("templates") };
    export.add_flat_attachments("attachments", kept, package);
    writer.add_data(package)?;
    writer.add_tools(package)?;
    writer.add_submissions(package)
}
