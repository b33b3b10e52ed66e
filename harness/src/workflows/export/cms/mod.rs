//! Writes a task in CMS's `italy_yaml` format, with the `gen/GEN` that task-maker builds it from.

mod solutions;
mod tools;

use std::fmt::Write;

use anyhow::{Result, ensure};
use judge_model::ScoringRule;

use super::Export;
use super::groups::{FlatGroup, by_lowest_score};
use super::package::{ExportedPackage, PackageEntry};
use super::quoting::{portable_name, quoted};

/// task-maker refuses a `gen/GEN` that has no generator beside it, even if every case is a copy.
const NO_GENERATOR: &str =
    "#!/bin/sh\necho 'every case of this task is stored in gen/cases' >&2\nexit 1\n";

struct CmsWriter<'a> {
    export: &'a Export<'a>,
    /// The subtasks. `gen/GEN` lists each one's own cases, so a shared case is written again.
    groups: Vec<FlatGroup>,
    /// Whether part of a case's score counts.
    is_partial: bool,
}

impl CmsWriter<'_> {
    /// Adds the cases and `gen/GEN`, and gives the lines of `task.yaml` that score them.
    fn add_cases(&self, package: &mut ExportedPackage) -> Result<String> {
        let all = self.export.cases();
        let whole = [self.export.spare_group("", (0..all.len()).collect())];
        let (mut plan, mut count, mut public) = (String::new(), 0, Vec::new());
        let mut parameters = Vec::new();
        for group in if self.groups.is_empty() { &whole } else { &self.groups[..] } {
            if !self.groups.is_empty() {
                writeln!(plan, "#ST: {}\n#STNAME: {}", group.points, group.name)?;
            }
            // task-maker reads a subtask's cases only as a pattern for their numbers, and not as a count.
            let numbers: Vec<_> =
                (count..count + group.cases.len()).map(|number| format!("{number:03}")).collect();
            parameters.push(format!("[{}, \"({})$\"]", group.points, numbers.join("|")));
            for &index in &group.cases {
                let [input, answer] = self.export.case_files(&all[index]);
                let stored =
                    format!("gen/cases/{index:03}-{}.txt", portable_name(&all[index].name));
                writeln!(plan, "#COPY: {stored}")?;
                package.add(stored, input.clone());
                package.add(format!("input/input{count}.txt"), input);
                package.add(format!("output/output{count}.txt"), answer);
                public.extend(all[index].sample.then(|| count.to_string()));
                count += 1;
            }
        }
        package.add_text("gen/GEN", plan);
        package.add("gen/generator.sh", PackageEntry::Executable(NO_GENERATOR.into()));
        if self.groups.iter().any(|group| group.points.fract() != 0.0) {
            package.lose("some subtask's points are no whole number, which CMS takes but task-maker does not");
        }
        let mut yaml =
            format!("n_input: {count}\npublic_testcases: {}\n", quoted(&public.join(",")));
        match self.groups.is_empty() {
            true => yaml += "total_value: 100\n",
            false => writeln!(
                yaml,
                "score_type: GroupMin\nscore_type_parameters: [{}]",
                parameters.join(", ")
            )?,
        }
        // CMS would round a score to a whole number.
        Ok(yaml + if self.is_partial { "score_precision: 6\n" } else { "" })
    }
}

pub(super) fn write(export: &Export, package: &mut ExportedPackage) -> Result<()> {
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
        package.lose("part of a case's score also counts in the subtasks that were all or nothing");
    }
    let samples = export.cases_outside(&groups);
    if !groups.is_empty() && !samples.is_empty() {
        groups.insert(0, export.spare_group("samples", samples));
    }
    let mut groups = by_lowest_score(&groups);
    // By custom, a first subtask that is worth nothing holds the examples, which tools then publish.
    let may_lead = |group: &FlatGroup| {
        group.points > 0.0 || group.cases.iter().all(|&index| export.cases()[index].sample)
    };
    let first = groups.iter().position(may_lead).unwrap_or(0);
    groups.rotate_left(first);
    let writer = CmsWriter { export, groups, is_partial };

    let name = portable_name(rules.graders.submission_name.as_ref().unwrap_or(&problem.meta.name));
    let mut yaml =
        format!("name: {}\ntitle: {}\n", quoted(&name), quoted(&export.description.title));
    let (seconds, memory) = (rules.limits.time.millis() / 1000.0, export.memory_mib(package));
    writeln!(yaml, "time_limit: {seconds}\nmemory_limit: {memory}")?;
    for (key, name) in [("infile", &rules.input_file), ("outfile", &rules.output_file)] {
        writeln!(yaml, "{key}: {}", quoted(name.as_deref().unwrap_or_default()))?;
    }
    yaml += &(writer.add_cases(package)? + &writer.add_task(package)?);
    package.add_text("task.yaml", yaml);
    if rules.limits.output.is_some() {
        package.lose("a task has no output limit of its own");
    }
    let statement = export.add_plain_statement("statement/", &["pdf", "tex", "md"], package)?;
    if statement.is_none_or(|path| super::statement::extension(path) != "pdf") {
        package.lose(
            "CMS needs the statement as statement/statement.pdf, or its importer's --no-statement",
        );
    }
    export.lose_build_rules(package);
    export.add_attachments("att", package);
    writer.add_validator(package);
    writer.add_graders(&name, package)?;
    writer.add_solutions(package);
    Ok(())
}
