//! Writes a Kattis package, in the legacy version of the format or in 2025-09.

mod data;
mod submissions;
mod tools;

use std::fmt::Write;

use anyhow::{Result, bail, ensure};
use judge_base::contents::Contents;
use judge_base::{Digest, Size};
use judge_formats::description::language_of;
use judge_model::Task;

use super::groups::FlatGroup;
use super::package::ExportedPackage;
use super::quoting::{quoted, quoted_list};
use super::{Export, mebibytes, statement};

struct KattisWriter<'a> {
    export: &'a Export<'a>,
    is_legacy: bool,
    /// The folders of `data/secret`. A pass-fail problem has none.
    groups: Vec<FlatGroup>,
    /// Whether the package has an output validator of its own.
    is_custom: bool,
}

/// The format's code for one of our languages.
fn language_code(id: &str) -> &str {
    match id {
        "python" | "pypy" => "python3",
        "shell" => "bash",
        id => id,
    }
}

impl KattisWriter<'_> {
    /// An identifier that stays the same when the problem is exported again.
    fn uuid(&self) -> Result<String> {
        let first = self.export.cases()[0].input.path().map(Contents);
        let digest = Digest::of("uuid", &(&self.export.description.title, first))?;
        let hex = blake3::hash(digest.as_str().as_bytes()).to_hex();
        Ok(format!(
            "{}-{}-4{}-8{}-{}",
            &hex[..8],
            &hex[8..12],
            &hex[12..15],
            &hex[15..18],
            &hex[18..30]
        ))
    }

    /// Adds one statement for each language, and gives those languages.
    fn add_statements(&self, package: &mut ExportedPackage) -> Result<Vec<String>> {
        let (export, mut languages) = (self.export, Vec::<String>::new());
        let folder = if self.is_legacy { "problem_statement/" } else { "statement/" };
        let heading =
            format!("\\problemname{{{}}}\n\n", statement::latex_text(&export.description.title));
        let mut paths: Vec<_> = export.description.statements.iter().collect();
        paths.sort_by_key(|path| statement::extension(path) == "pdf");
        for path in paths {
            let (language, mut end) = (language_of(path), statement::extension(path));
            if languages.iter().any(|known| known == language) {
                continue;
            }
            let mut text = export.take_statement(path, folder, package)?;
            // 2025-09 allows Markdown, but BAPCtools does not, and problemtools refuses to have both.
            if end == "md" {
                let body = statement::without_title(str::from_utf8(&text)?);
                (text, end) = ((heading.clone() + &statement::to_latex(body)).into(), "tex");
            } else if end == "pdf" && self.is_legacy {
                package.add_text("problem.pdf", text.clone());
                package
                    .lose("the statement is a PDF, which DOMjudge takes but problemtools does not");
            } else if end == "pdf" {
                package
                    .lose("the statement is a PDF, which the format allows but BAPCtools does not");
            }
            package.add_text(format!("{folder}problem.{language}.{end}"), text);
            languages.push(language.into());
        }
        if languages.is_empty() {
            package.lose(
                "there is no statement.md or other statement, so the package's has only a title",
            );
            package.add_text(format!("{folder}problem.en.tex"), heading);
            languages.push("en".into());
        }
        Ok(languages)
    }

    fn description_yaml(&self, languages: &[String]) -> Result<String> {
        let (description, mut yaml) = (&self.export.description, String::new());
        let title = quoted(&description.title);
        if self.is_legacy {
            writeln!(yaml, "name: {title}")?;
        } else {
            yaml += "problem_format_version: 2025-09\nname:\n";
            languages
                .iter()
                .try_for_each(|language| writeln!(yaml, "  {}: {title}", quoted(language)))?;
        }
        let mut keys = description.credits.clone();
        if keys.iter().all(|(key, _)| *key != "uuid") {
            keys.push(("uuid", self.uuid()?));
        }
        keys.extend(
            description
                .author
                .clone()
                .map(|names| (if self.is_legacy { "author" } else { "credits" }, names)),
        );
        keys.extend(description.source.clone().map(|source| ("source", source)));
        keys.iter().try_for_each(|(key, value)| writeln!(yaml, "{key}: {}", quoted(value)))?;
        Ok(yaml)
    }

    fn rules_yaml(&self, package: &mut ExportedPackage) -> Result<String> {
        let (problem, mut yaml) = (self.export.problem, String::new());
        let (rules, margins) = (&problem.rules, problem.timing.margins);
        let kind = if self.groups.is_empty() { "pass-fail" } else { "scoring" };
        let extras =
            [(!rules.task.checks_output(), "interactive"), (rules.passes > 1, "multi-pass")];
        let extras: Vec<_> =
            extras.into_iter().filter(|(is, _)| *is).map(|(_, word)| word).collect();
        let seconds = rules.limits.time.millis() / 1000.0;
        if self.is_legacy {
            let validation =
                [&[if self.is_custom { "custom" } else { "default" }], &extras[..]].concat();
            writeln!(yaml, "type: {kind}\nvalidation: {}\nlimits:", validation.join(" "))?;
            writeln!(
                yaml,
                "  time_multiplier: {}\n  time_safety_margin: {}",
                margins.accepted, margins.slow
            )?;
            package.add_text("domjudge-problem.ini", format!("timelimit = {seconds}\n"));
            package.add_text(".timelimit", format!("{seconds}\n"));
            package.lose("the time limit is stated for DOMjudge; Kattis derives its own from the accepted submissions");
            if rules.build.languages.is_some() {
                package.lose("the list of allowed languages is not included");
            }
        } else {
            writeln!(yaml, "type: {}", quoted_list([kind].into_iter().chain(extras)))?;
            if let Some(ids) = &rules.build.languages {
                let codes: std::collections::BTreeSet<_> =
                    ids.iter().map(|id| language_code(id)).collect();
                writeln!(yaml, "languages: {}", quoted_list(codes))?;
            }
            // The limit must be a multiple of the resolution.
            let step = [1000.0, 500.0, 100.0]
                .into_iter()
                .find(|step| rules.limits.time.millis() % step == 0.0);
            let resolution = step.map_or(seconds, |step| step / 1000.0);
            writeln!(
                yaml,
                "limits:\n  time_limit: {seconds:?}\n  time_resolution: {resolution:?}\n  time_multipliers:"
            )?;
            writeln!(
                yaml,
                "    ac_to_time_limit: {:?}\n    time_limit_to_tle: {:?}",
                margins.accepted, margins.slow
            )?;
        }
        let limits = [
            ("memory", Some(self.export.memory_mib(package))),
            ("output", Some(mebibytes(self.export.output_limit()))),
            ("code", rules.build.code_size.map(Size::in_kib)),
            ("compilation_time", rules.build.compiler.time.map(|time| time.0.as_secs())),
            ("compilation_memory", rules.build.compiler.memory.map(mebibytes)),
            ("validation_time", rules.tool_limits.time.map(|time| time.0.as_secs())),
            ("validation_memory", rules.tool_limits.memory.map(mebibytes)),
            ("validation_passes", (rules.passes > 1).then_some(rules.passes.into())),
        ];
        for (key, value) in limits {
            value.map(|value| writeln!(yaml, "  {key}: {value}")).transpose()?;
        }
        Ok(yaml)
    }
}

pub(super) fn write(export: &Export, is_legacy: bool, package: &mut ExportedPackage) -> Result<()> {
    let rules = &export.problem.rules;
    match rules.task {
        Task::Batch | Task::Interactive(_) => {}
        Task::OutputOnly => bail!("it is output-only; CMS has such tasks"),
        Task::Communication(_) => bail!("it has a manager; CMS has such tasks"),
        Task::RunTwice(_) | Task::TwoSteps => {
            bail!("it runs a submission twice in another judge's way")
        }
        Task::Function(_) => bail!("it calls a function with JSON arguments"),
    }
    export.check_own_settings(package)?;
    export.lose_judge_macro(package);
    ensure!(
        rules.input_file.is_none() && rules.output_file.is_none(),
        "its submissions use named files"
    );
    let is_custom = tools::needs_output_validator(export);
    let groups = data::groups(export, is_legacy, package)?;
    let writer = KattisWriter { export, is_legacy, groups, is_custom };

    let languages = writer.add_statements(package)?;
    let yaml = writer.description_yaml(&languages)? + &writer.rules_yaml(package)?;
    package.add_text("problem.yaml", yaml);
    export.add_attachments("attachments", package);
    writer.add_data(package)?;
    writer.add_tools(package)?;
    writer.add_submissions(package)
}
