//! The `data/` folder: the cases, their groups, and the examples that test the tools.

use std::collections::HashMap;

use anyhow::{Result, bail, ensure};
use judge_base::skip::{is_clutter, is_portable};
use judge_model::{Case, ExampleKind, ScoringRule};

use super::data_yaml::DataYaml;
use super::writer::KattisWriter;
use crate::export::Export;
use crate::export::examples::{add_example, example_name};
use crate::export::groups::{FlatGroup, by_lowest_score};
use crate::export::package::{ExportedPackage, PackageEntry};
use crate::export::values::{Number, portable_name};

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
        let all = export.unscored_group("all", (0..cases.len()).collect());
        groups.push(FlatGroup {
            original: "all".into(),
            points: 100.0,
            rule: ScoringRule::Sum,
            ..all
        });
    }
    if has_program && groups.iter().any(|group| group.rule != ScoringRule::AllOrNothing) {
        package.warn_of_loss(if is_legacy {
            "any output that earns only part of a case's score is rejected, and earns nothing"
        } else {
            "any output that earns only part of a case's score keeps it, but is called accepted"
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
        for name in groups.iter_mut().flat_map(|group| &mut group.requires) {
            if *name == samples.original {
                *name = "sample".into();
            }
        }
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
        let mut by_first_case = Vec::new();
        for group in groups {
            let first_new = group.cases.iter().filter(|&&index| !is_seen[index]).min().copied();
            for &index in &group.cases {
                is_seen[index] = true;
            }
            by_first_case.push((first_new.unwrap_or(usize::MAX), group));
        }
        by_first_case.sort_by_key(|(first, _)| *first);
        groups = by_first_case.into_iter().map(|(_, group)| group).collect();
    }
    let names = in_order(groups.iter().map(|group| group.name.clone()).collect());
    Ok(groups.into_iter().zip(names).map(|(group, name)| FlatGroup { name, ..group }).collect())
}

impl KattisWriter<'_> {
    fn settings_name(&self) -> &str {
        if self.is_legacy { "testdata.yaml" } else { "test_group.yaml" }
    }

    fn scoring_yaml(&self, group: &FlatGroup) -> DataYaml {
        if self.is_legacy {
            let yaml = DataYaml::legacy_group("break", "min", group.points);
            return DataYaml { accept_score: Some(Number(group.points)), ..yaml };
        }
        let aggregation = match group.rule {
            ScoringRule::Sum => "sum",
            ScoringRule::Min => "min",
            _ => "pass-fail",
        };
        let required = self.groups.iter().filter(|other| group.requires.contains(&other.original));
        let mut require_pass: Vec<_> =
            required.map(|other| format!("secret/{}", other.name)).collect();
        // A subtask that is called `sample` has been listed already.
        let is_subtask = self.groups.iter().any(|other| other.original == "sample");
        if !is_subtask && group.requires.iter().any(|name| name == "sample") {
            require_pass.push("sample".into());
        }
        DataYaml { require_pass, ..DataYaml::current_group(aggregation, group.points) }
    }

    /// Adds the settings that a case does not share with its folder. Only 2025-09 has them.
    fn add_case_settings(
        &self,
        stem: &str,
        case: &Case,
        args: Option<Vec<String>>,
        package: &mut ExportedPackage,
    ) -> Result<()> {
        let options = case.options();
        ensure!(options.answer_files.is_none(), "{} has files to leave", case.name);
        ensure!(options.exit_code == 0, "{} has an exit code", case.name);
        let yaml = DataYaml {
            output_validator_args: args,
            args: options.args.clone(),
            ..DataYaml::default()
        };
        ensure!(
            !self.is_legacy || (yaml.is_empty() && options.files.is_none()),
            "{} has settings of its own",
            case.name
        );
        yaml.add_as(&format!("{stem}.yaml"), package)?;
        if let Some(folder) = &options.files {
            let is_ignored = |name: &&str| {
                !is_portable(name.as_ref()) || name.split('/').any(|step| is_clutter(step.as_ref()))
            };
            let empty = folder.empty_folders.first().map(String::as_str);
            if let Some(name) = empty.or(folder.names().find(is_ignored)) {
                bail!("{} starts with {name}, which a package would lose", case.name);
            }
            package.add_case_folder(&format!("{stem}.files"), folder)?;
        }
        Ok(())
    }

    /// Adds one folder of cases. `written` has the place of each case that is in the package already.
    fn add_folder(
        &self,
        folder: &str,
        group: &FlatGroup,
        mut yaml: DataYaml,
        written: &mut HashMap<usize, String>,
        package: &mut ExportedPackage,
    ) -> Result<()> {
        let all = self.export.cases();
        let Some(&first) = group.cases.first() else { return Ok(()) };
        let own_args = |case: &Case| {
            if self.shared_args.is_some() { Vec::new() } else { self.checker_args(case, group) }
        };
        let usual_args = own_args(&all[first]);
        yaml.set_output_args(&usual_args, self.is_legacy)?;
        if !group.original.is_empty() && self.export.has_validators() {
            yaml.set_validated_group(&group.name, self.is_legacy);
        }
        yaml.add_as(&format!("{folder}/{}", self.settings_name()), package)?;
        let is_sample = folder.ends_with("/sample");
        let own_folder =
            if is_sample { "sample" } else { group.original.trim_start_matches("secret/") };
        let short_name = |&index: &usize| {
            let name = all[index].name.trim_start_matches("secret/");
            portable_name(name.strip_prefix(&format!("{own_folder}/")).unwrap_or(name))
        };
        let names = in_order(group.cases.iter().map(short_name).collect());
        for (&index, name) in group.cases.iter().zip(names) {
            let (case, stem) = (&all[index], format!("{folder}/{name}"));
            let first = written.entry(case.same_as.unwrap_or(index)).or_insert(stem.clone());
            for (end, entry) in ["in", "ans"].into_iter().zip(self.export.case_files(case)) {
                let link = PackageEntry::Link(format!("{first}.{end}"));
                package.add(format!("{stem}.{end}"), if *first == stem { entry } else { link });
            }
            let args = Some(own_args(case)).filter(|args| *args != usual_args);
            self.add_case_settings(&stem, case, args, package)?;
        }
        Ok(())
    }

    fn add_examples(&self, package: &mut ExportedPackage) -> Result<()> {
        if self.is_legacy {
            self.export.warn_of_lost_examples(package);
            return Ok(());
        }
        for example in &self.export.problem.tools.examples {
            let (case, name) = (&example.case, portable_name(example_name(example)));
            let Some(stem) = add_example("data", example, &name, package) else { continue };
            let is_for = |group: &&FlatGroup| {
                case.options().validator_calls.as_ref() == Some(&group.validator_calls)
            };
            let mut yaml = DataYaml::default();
            if !matches!(example.kind, ExampleKind::InvalidInput) {
                let args = self.checker_args(case, &self.export.unscored_group("", Vec::new()));
                yaml.set_output_args(&args, self.is_legacy)?;
            } else if let Some(group) = self.groups.iter().find(is_for) {
                yaml.set_validated_group(&group.name, self.is_legacy);
            }
            yaml.add_as(&format!("{stem}.yaml"), package)?;
        }
        Ok(())
    }

    pub(super) fn add_data(&self, package: &mut ExportedPackage) -> Result<()> {
        let (export, written) = (self.export, &mut HashMap::new());
        let (samples, mut hidden): (Vec<_>, Vec<_>) =
            (0..export.cases().len()).partition(|&index| export.cases()[index].sample);
        let total: f64 = self.groups.iter().map(|group| group.points).sum();
        let is_legacy_scored = self.is_legacy && !self.groups.is_empty();
        if hidden.is_empty() && self.groups.is_empty() && !export.is_kit() {
            package
                .warn_of_loss("the format needs hidden cases, so the samples are repeated as such");
            hidden.clone_from(&samples);
        }
        let yaml = if is_legacy_scored {
            DataYaml {
                accept_score: Some(Number(0.0)),
                ..DataYaml::legacy_group("continue", "first_error", 0.0)
            }
        } else {
            DataYaml::default()
        };
        self.add_folder(
            "data/sample",
            &export.unscored_group("", samples),
            yaml,
            written,
            package,
        )?;
        if self.groups.is_empty() {
            self.add_folder(
                "data/secret",
                &export.unscored_group("", hidden),
                DataYaml::default(),
                written,
                package,
            )?;
        } else if self.is_legacy {
            let yaml = |flags| DataYaml::legacy_group("continue", flags, total);
            yaml("ignore_sample").add_as("data/testdata.yaml", package)?;
            yaml("first_error accept_if_any_accepted")
                .add_as("data/secret/testdata.yaml", package)?;
        } else {
            DataYaml::current_group("sum", total).add_as("data/secret/test_group.yaml", package)?;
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
