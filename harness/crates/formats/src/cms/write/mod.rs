//! Writes a task in CMS's `italy_yaml` format, with the `gen/GEN` that task-maker builds it from.

mod solutions;
mod tools;
mod writer;

use std::fmt::Write;

use anyhow::{Result, ensure};
use judge_model::ScoringRule;
use serde_saphyr::FlowSeq;

use self::writer::{CmsWriter, TaskYaml};
use crate::export::Export;
use crate::export::description::statement_language;
use crate::export::groups::{FlatGroup, by_lowest_score};
use crate::export::package::{ExportedPackage, PackageEntry};
use crate::export::values::{Number, portable_name};
use crate::reading::sample_names::is_sample_group;

/// task-maker refuses a `gen/GEN` that has no generator beside it, even if every case is a copy.
const NO_GENERATOR: &str =
    "#!/bin/sh\necho 'every case of this task is stored in gen/cases' >&2\nexit 1\n";

impl CmsWriter<'_> {
    /// Adds the cases and `gen/GEN`, and sets the keys that score them.
    fn add_cases(&self, yaml: &mut TaskYaml, package: &mut ExportedPackage) -> Result<()> {
        let all = self.export.cases();
        let whole = [self.export.unscored_group("", (0..all.len()).collect())];
        let (mut plan, mut count, mut public) = (String::new(), 0, Vec::new());
        let mut parameters = Vec::new();
        // CMS's importer fails on a `gen/GEN` with any other points. It does not read `gen/cases.gen`.
        let points = || self.groups.iter().map(|group| group.points);
        let fits_gen = self.groups.is_empty()
            || (points().all(|points| points.fract() == 0.0) && points().sum::<f64>() == 100.0);
        for group in if self.groups.is_empty() { &whole } else { &self.groups[..] } {
            if !fits_gen {
                writeln!(plan, ": SUBTASK {} {}", group.points, group.name)?;
            } else if !self.groups.is_empty() {
                writeln!(plan, "#ST: {}\n#STNAME: {}", group.points, group.name)?;
            }
            // task-maker reads a subtask's cases only as a pattern for their numbers, and not as a count.
            let numbers: Vec<_> =
                (count..count + group.cases.len()).map(|number| format!("{number:03}")).collect();
            parameters.push(FlowSeq((Number(group.points), format!("({})$", numbers.join("|")))));
            for &index in &group.cases {
                let [input, answer] = self.export.case_files(&all[index]);
                let stored =
                    format!("gen/cases/{index:03}-{}.txt", portable_name(&all[index].name));
                writeln!(plan, "{} {stored}", if fits_gen { "#COPY:" } else { ": COPY" })?;
                package.add(stored, input.clone());
                package.add(format!("input/input{count}.txt"), input);
                package.add(format!("output/output{count}.txt"), answer);
                if all[index].sample {
                    public.push(count.to_string());
                }
                count += 1;
            }
        }
        package.add_text(if fits_gen { "gen/GEN" } else { "gen/cases.gen" }, plan);
        package.add("gen/generator.sh", PackageEntry::Executable(NO_GENERATOR.into()));
        if !fits_gen {
            package.warn_of_loss("the subtasks are not worth 100 whole points, so CMS takes the task only as it is, and not as task-maker would rebuild it");
        }
        yaml.n_input = count;
        yaml.public_testcases = public.join(",");
        if self.groups.is_empty() {
            yaml.total_value = Some(100);
        } else {
            yaml.score_type = Some("GroupMin");
            yaml.score_type_parameters = parameters;
        }
        if self.is_partial {
            // CMS would round a score to a whole number.
            yaml.score_precision = Some(6);
        }
        Ok(())
    }
}

pub fn write(export: &Export, package: &mut ExportedPackage) -> Result<()> {
    let (problem, mut groups) = (export.problem, export.flat_groups()?);
    let rules = &problem.rules;
    export.check_own_settings(package)?;
    ensure!(rules.passes == 1, "it is multi-pass");
    ensure!(rules.included.folders.is_empty(), "it adds files to submissions in Kattis's way");
    let scored = || groups.iter().filter(|group| group.points > 0.0);
    let is_partial =
        scored().next().is_none() || scored().any(|group| group.rule != ScoringRule::AllOrNothing);
    if is_partial
        && rules.tools().next().is_some()
        && scored().any(|group| group.rule == ScoringRule::AllOrNothing)
    {
        package.warn_of_loss(
            "part of a case's score also counts in the subtasks that were all or nothing",
        );
    }
    let samples = export.cases_outside(&groups);
    if !groups.is_empty() && !samples.is_empty() {
        groups.insert(0, export.unscored_group("samples", samples));
    }
    let mut groups = by_lowest_score(&groups);
    // By custom, a first subtask that is worth nothing holds the examples, which tools then publish.
    let may_lead = |group: &FlatGroup| {
        group.points > 0.0 || group.cases.iter().all(|&index| export.cases()[index].sample)
    };
    let first = groups.iter().position(may_lead).unwrap_or(0);
    groups.rotate_left(first);
    for group in &mut groups {
        // Under such a name, hidden cases would be read back as samples.
        if is_sample_group(&group.name) && !group.cases.iter().all(|&at| export.cases()[at].sample)
        {
            group.name.push('_');
        }
    }
    let writer = CmsWriter { export, groups, is_partial };

    let name = portable_name(rules.graders.submission_name.as_ref().unwrap_or(&problem.meta.name));
    let mut yaml = TaskYaml {
        name: name.clone(),
        title: export.title().to_owned(),
        time_limit: Number(rules.limits.time.millis() / 1000.0),
        memory_limit: export.memory_mib(package),
        infile: rules.input_file.clone().unwrap_or_default(),
        outfile: rules.output_file.clone().unwrap_or_default(),
        // CMS would take the statement to be Italian.
        primary_language: export
            .description
            .statements
            .first()
            .map_or("en", |path| statement_language(path))
            .replace('-', "_"),
        token_mode: "disabled",
        ..TaskYaml::default()
    };
    writer.add_cases(&mut yaml, package)?;
    writer.add_task(&mut yaml, package)?;
    package.add_yaml("task.yaml", &yaml)?;
    if rules.limits.output.is_some() {
        package.warn_of_loss("a task has no output limit of its own");
    }
    export.add_plain_statement("statement/", &["pdf", "tex", "md"], package)?;
    let need = "unless it is given --no-statement, CMS's importer needs";
    export.add_pdf("statement/statement.pdf", need, package)?;
    export.warn_of_lost_build_rules(package);
    export.add_flat_attachments("att", None, package);
    writer.add_validator(package);
    writer.add_graders(&name, package)?;
    writer.add_solutions(package);
    // CMS's importer lists this folder for any task that has a manager.
    if yaml.num_processes.is_some() && !package.has_files_in("sol") {
        package.add_text("sol/.keep", "");
    }
    Ok(())
}
