//! The `data/` folder: the cases, their groups, and the examples that test the tools.

use std::collections::HashMap;
use std::fmt::Write;

use anyhow::{Result, ensure};
use judge_base::walk;
use judge_model::{Case, ExampleKind, GROUP_FLAG, ScoringRule};

use super::KattisWriter;
use crate::workflows::export::Export;
use crate::workflows::export::examples::{add_example, example_name};
use crate::workflows::export::groups::{FlatGroup, by_lowest_score};
use crate::workflows::export::package::{ExportedPackage, PackageEntry};
use crate::workflows::export::quoting::{portable_name, quoted, quoted_list};

/// Gives each name a number in front, unless they are in the format's order already.
fn in_order(names: Vec<String>) -> Vec<String> {
    if names.is_sorted_by(|a, b| format!("{a}.") < format!("{b}.") && a < b) {
        return names;
    }
    let width = names.len().to_string().len();
    names.iter().zip(1..).map(|(name, number)| format!("{number:0width$}-{name}")).collect()
}

/// The groups of `data/secret`, named as their folders.
pub(super) fn groups(
    export: &Export,
    is_legacy: bool,
    package: &mut ExportedPackage,
) -> Result<Vec<FlatGroup>> {
    let (cases, mut groups) = (export.cases(), export.flat_groups()?);
    let has_program = export.problem.rules.tools().next().is_some();
    if groups.is_empty()
        && export.problem.jury.submissions.iter().any(|filed| filed.expectation.partial)
    {
        let all = export.spare_group("all", (0..cases.len()).collect());
        groups.push(FlatGroup {
            original: "all".into(),
            points: 100.0,
            rule: ScoringRule::Sum,
            ..all
        });
    }
    if has_program && groups.iter().any(|group| group.rule != ScoringRule::AllOrNothing) {
        package.lose(match is_legacy {
            true => {
                "any output that earns only part of a case's score is rejected, and earns nothing"
            }
            false => {
                "any output that earns only part of a case's score keeps it, but is called accepted"
            }
        });
    }
    if is_legacy {
        groups = by_lowest_score(&groups);
    }
    // The samples have their own folder, which any group can require.
    let is_just_samples = |group: &mut FlatGroup| {
        group.points == 0.0 && group.cases.iter().all(|&index| cases[index].sample)
    };
    for samples in groups.extract_if(.., is_just_samples).collect::<Vec<_>>() {
        let required = groups.iter_mut().flat_map(|group| &mut group.requires);
        required.filter(|name| **name == samples.original).for_each(|name| *name = "sample".into());
    }
    for group in &groups {
        ensure!(
            is_legacy || group.points.fract() == 0.0,
            "{} is worth {} points, which is no whole number",
            group.name,
            group.points
        );
    }
    // A verdict is that of the first case that fails, so the cases keep their order where they can.
    if groups.iter().all(|group| group.requires.is_empty()) {
        let mut is_seen: Vec<_> = cases.iter().map(|case| case.sample).collect();
        let mut first_new = |group: &FlatGroup| {
            let new =
                group.cases.iter().filter(|&&index| !std::mem::replace(&mut is_seen[index], true));
            new.min().copied().unwrap_or(usize::MAX)
        };
        let mut keyed: Vec<_> =
            groups.into_iter().map(|group| (first_new(&group), group)).collect();
        keyed.sort_by_key(|(first, _)| *first);
        groups = keyed.into_iter().map(|(_, group)| group).collect();
    }
    let names = in_order(groups.iter().map(|group| group.name.clone()).collect());
    Ok(groups.into_iter().zip(names).map(|(group, name)| FlatGroup { name, ..group }).collect())
}

impl KattisWriter<'_> {
    fn settings_name(&self) -> &str {
        if self.is_legacy { "testdata.yaml" } else { "test_group.yaml" }
    }

    /// One line of YAML that gives a validator these arguments, or nothing if there are none.
    fn arguments_line(&self, validator: &str, args: &[String]) -> Result<String> {
        ensure!(
            !self.is_legacy || !args.iter().any(|arg| arg.contains(char::is_whitespace)),
            "a validator's argument holds a space"
        );
        Ok(match self.is_legacy {
            _ if args.is_empty() => String::new(),
            true => format!("{validator}_validator_flags: {}\n", quoted(&args.join(" "))),
            false => format!("{validator}_validator_args: {}\n", quoted_list(args)),
        })
    }

    fn scoring_yaml(&self, group: &FlatGroup) -> String {
        let points = group.points;
        if self.is_legacy {
            return format!(
                "on_reject: break\naccept_score: {points}\nrange: 0 {points}\ngrader_flags: min\n"
            );
        }
        let rule = group.rule_name("pass-fail");
        let required = self.groups.iter().filter(|other| group.requires.contains(&other.original));
        let mut required: Vec<_> = required.map(|other| format!("secret/{}", other.name)).collect();
        // A subtask of that name is among the groups already.
        let is_subtask = self.groups.iter().any(|other| other.original == "sample");
        required
            .extend(group.requires.iter().find(|name| *name == "sample" && !is_subtask).cloned());
        let required = if required.is_empty() {
            String::new()
        } else {
            format!("require_pass: {}\n", quoted_list(required))
        };
        format!("max_score: {points}\nscore_aggregation: {rule}\n{required}")
    }

    /// What a case has that the first of its folder lacks. Only 2025-09 can say so.
    fn add_case_settings(
        &self,
        stem: &str,
        case: &Case,
        args: Option<Vec<String>>,
        package: &mut ExportedPackage,
    ) -> Result<()> {
        let options = case.options();
        let mut yaml = args
            .map(|args| format!("output_validator_args: {}\n", quoted_list(args)))
            .unwrap_or_default();
        if !options.args.is_empty() {
            writeln!(yaml, "args: {}", quoted_list(&options.args))?;
        }
        ensure!(
            !self.is_legacy || (yaml.is_empty() && options.files.is_none()),
            "{} has settings of its own",
            case.name
        );
        if !yaml.is_empty() {
            package.add_text(format!("{stem}.yaml"), yaml);
        }
        if let Some(folder) = &options.files {
            for file in walk::files(folder, &self.export.problem.meta.root, |_| false)?.files {
                package.add(
                    format!("{stem}.files/{}", file.name),
                    PackageEntry::Copy(file.usable()?.to_owned()),
                );
            }
        }
        Ok(())
    }

    /// Adds one folder of cases. `written` has the place of each case that is in the package already.
    fn add_folder(
        &self,
        folder: &str,
        group: &FlatGroup,
        mut yaml: String,
        written: &mut HashMap<usize, String>,
        package: &mut ExportedPackage,
    ) -> Result<()> {
        let all = self.export.cases();
        let Some(&first) = group.cases.first() else { return Ok(()) };
        let usual_args = self.checker_args(&all[first], group);
        yaml += &self.arguments_line("output", &usual_args)?;
        if !group.original.is_empty() && !self.export.validators.is_empty() {
            yaml += &self.arguments_line("input", &[GROUP_FLAG.into(), group.name.clone()])?;
        }
        if !yaml.is_empty() {
            package.add_text(format!("{folder}/{}", self.settings_name()), yaml);
        }
        let short = |&index: &usize| {
            let name = all[index].name.trim_start_matches("secret/");
            let own = format!(
                "{}/",
                if folder.ends_with("/sample") {
                    "sample"
                } else {
                    group.original.trim_start_matches("secret/")
                }
            );
            portable_name(name.strip_prefix(&own).unwrap_or(name))
        };
        for (&index, name) in
            group.cases.iter().zip(in_order(group.cases.iter().map(short).collect()))
        {
            let (case, stem) = (&all[index], format!("{folder}/{name}"));
            let first = written.entry(case.same_as.unwrap_or(index)).or_insert(stem.clone());
            for (end, entry) in ["in", "ans"].into_iter().zip(self.export.case_files(case)) {
                package.add(
                    format!("{stem}.{end}"),
                    if *first == stem {
                        entry
                    } else {
                        PackageEntry::Link(format!("{first}.{end}"))
                    },
                );
            }
            let args = Some(self.checker_args(case, group)).filter(|args| *args != usual_args);
            self.add_case_settings(&stem, case, args, package)?;
        }
        Ok(())
    }

    fn add_examples(&self, package: &mut ExportedPackage) -> Result<()> {
        if self.is_legacy {
            self.export.lose_examples(package);
            return Ok(());
        }
        for example in &self.export.problem.tools.examples {
            let (case, name) = (&example.case, portable_name(example_name(example)));
            let Some(stem) = add_example("data", example, &name, package) else { continue };
            let is_for = |group: &&FlatGroup| {
                case.options().validator_calls.as_ref() == Some(&group.validator_calls)
            };
            let yaml = match (&example.kind, self.groups.iter().find(is_for)) {
                (ExampleKind::InvalidInput, Some(group)) => {
                    self.arguments_line("input", &[GROUP_FLAG.into(), group.name.clone()])?
                }
                (ExampleKind::InvalidInput, None) => String::new(),
                _ => self.arguments_line(
                    "output",
                    &self.checker_args(case, &self.export.spare_group("", Vec::new())),
                )?,
            };
            if !yaml.is_empty() {
                package.add_text(format!("{stem}.yaml"), yaml);
            }
        }
        Ok(())
    }

    pub(super) fn add_data(&self, package: &mut ExportedPackage) -> Result<()> {
        let (export, written) = (self.export, &mut HashMap::new());
        let (samples, mut hidden): (Vec<_>, Vec<_>) =
            (0..export.cases().len()).partition(|&index| export.cases()[index].sample);
        let total: f64 = self.groups.iter().map(|group| group.points).sum();
        let is_legacy_scored = self.is_legacy && !self.groups.is_empty();
        if hidden.is_empty() && self.groups.is_empty() && !export.is_kit {
            package.lose("the format needs hidden cases, so the samples are repeated as such");
            hidden.clone_from(&samples);
        }
        let no_points =
            "on_reject: continue\naccept_score: 0\nrange: 0 0\ngrader_flags: first_error\n";
        let yaml = if is_legacy_scored { no_points } else { "" };
        self.add_folder(
            "data/sample",
            &export.spare_group("", samples),
            yaml.into(),
            written,
            package,
        )?;
        if self.groups.is_empty() {
            self.add_folder(
                "data/secret",
                &export.spare_group("", hidden),
                String::new(),
                written,
                package,
            )?;
        } else if self.is_legacy {
            let yaml =
                |flags| format!("on_reject: continue\nrange: 0 {total}\ngrader_flags: {flags}\n");
            package.add_text("data/testdata.yaml", yaml("ignore_sample"));
            package
                .add_text("data/secret/testdata.yaml", yaml("first_error accept_if_any_accepted"));
        } else {
            package.add_text(
                "data/secret/test_group.yaml",
                format!("max_score: {total}\nscore_aggregation: sum\n"),
            );
        }
        for group in &self.groups {
            self.add_folder(
                &format!("data/secret/{}", group.name),
                group,
                self.scoring_yaml(group),
                written,
                package,
            )?;
        }
        self.add_examples(package)
    }
}
