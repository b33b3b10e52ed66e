//! Writes plain files of cases, with the `judge.toml`, `tools/` and `submissions/` that this judge reads.

use std::fmt::Write;

use anyhow::{Result, bail, ensure};
use judge_base::{Size, text};
use judge_model::{Case, Channel, Checker, Comparison, Expectation, Layout, Objective, Role, Task};

use super::Export;
use super::adapters::protocol_name;
use super::examples::{add_example, example_name};
use super::package::{ExportedPackage, PackageEntry};
use super::quoting::{portable_name, quoted, quoted_list};

/// The folders of `submissions/`, the most exact first.
const FOLDERS: [&str; 11] = [
    "accepted",
    "partially_accepted",
    "wrong_answer",
    "presentation_error",
    "time_limit_exceeded",
    "memory_limit_exceeded",
    "output_limit_exceeded",
    "run_time_error",
    "compile_error",
    "brute_force",
    "rejected",
];

/// Only its folder can show that a case is a sample.
fn case_name(case: &Case) -> String {
    let is_marked = !case.sample || case.name.starts_with("sample/");
    if is_marked { case.name.to_string() } else { format!("sample/{}", case.name) }
}

fn folder_of(expectation: &Expectation) -> Option<&'static str> {
    let allows = |folder: &&str| {
        Expectation::for_folder(folder).is_some_and(|own| match expectation.partial {
            true => own.partial,
            false => expectation.verdicts.iter().all(|verdict| own.verdicts.contains(verdict)),
        })
    };
    FOLDERS
        .into_iter()
        .find(allows)
        .filter(|_| expectation.partial || !expectation.verdicts.is_empty())
}

fn add_cases(export: &Export, package: &mut ExportedPackage) {
    let names: Vec<_> = export.cases().iter().map(case_name).collect();
    for (case, name) in export.cases().iter().zip(&names) {
        for (end, entry) in ["in", "ans"].into_iter().zip(export.case_files(case)) {
            let link =
                case.same_as.map(|first| PackageEntry::Link(format!("{}.{end}", names[first])));
            package.add(format!("{name}.{end}"), link.unwrap_or(entry));
        }
    }
    // A verdict is that of the first case that fails, and only a plan can put groups out of their natural order.
    let hidden = export.cases().iter().filter(|case| !case.sample);
    let mut groups: Vec<_> = hidden.filter_map(|case| Some(case.name.split_once('/')?.0)).collect();
    groups.dedup();
    if !groups.is_sorted_by(|a, b| text::natural(a, b).is_le()) {
        let tables: Vec<_> =
            groups.iter().map(|name| format!("[[group]]\nname = {}\n", quoted(name))).collect();
        package.add_text("plan.toml", tables.join("\n"));
    }
}

/// Adds the checker, the interactor and the graders, and gives their keys.
fn add_judging_tools(export: &Export, package: &mut ExportedPackage) -> Result<String> {
    let (rules, case, mut keys) = (&export.problem.rules, export.typical_case()?, String::new());
    ensure!(case.options().checker_args.is_empty(), "its checker takes arguments");
    ensure!(
        rules.passes == 1 && rules.included.folders.is_empty(),
        "only a Kattis package has its passes or included files"
    );
    ensure!(
        !matches!(&rules.checker, Checker::Programs(all) if all.len() > 1),
        "it has several checkers"
    );
    let mut protocols: Vec<_> =
        rules.tools().map(|(_, tool)| protocol_name(tool.protocol)).collect();
    protocols.dedup();
    ensure!(protocols.len() < 2, "its checker and its interactor speak different protocols");
    protocols.iter().try_for_each(|name| writeln!(keys, "protocol = {name:?}"))?;
    for (role, tool) in rules.tools() {
        ensure!(!tool.program.has_scripts, "its {role} is built by a script");
        let stem = if role == Role::Checker { "tools/checker" } else { "tools/interactor" };
        export.essential(&tool.program)?.add_as(stem, package);
    }
    match &rules.task {
        Task::Batch | Task::Interactive(_) => {}
        Task::OutputOnly => keys += "task = \"output-only\"\n",
        Task::Function(name) => writeln!(keys, "function = {}", quoted(name))?,
        Task::RunTwice(_) | Task::TwoSteps => bail!("only a package can run a submission twice"),
        Task::Communication(task) if task.has_checker => {
            bail!("it has a checker as well as a manager")
        }
        Task::Communication(task) => {
            let channel = if task.channel == Channel::Fifo { "fifo" } else { "stdio" };
            writeln!(keys, "processes = {}\nchannel = {channel:?}", task.processes)?;
        }
    }
    if let Some(comparison) =
        export.comparison(case).filter(|_| !matches!(rules.task, Task::Function(_)))
    {
        let is_spaced = comparison.layout == Layout::Spacing;
        ensure!(
            !is_spaced || comparison.tolerance.is_none(),
            "it compares spacing exactly, but numbers loosely"
        );
        let name = Checker::BuiltIn(Comparison { tolerance: None, ..comparison }).name();
        writeln!(keys, "checker = {name:?}\nignore_case = {}", comparison.ignore_case)?;
        if let Some(error) = comparison.tolerance {
            writeln!(keys, "tolerance = {:e}", error.absolute.max(error.relative))?;
            if error.absolute != error.relative {
                package.lose("the larger of the absolute and relative tolerances stands for both");
            }
        }
    }
    for (name, path) in &rules.graders.files {
        package.add(format!("tools/graders/{name}"), PackageEntry::CleanCopy(path.clone()));
    }
    Ok(keys + if rules.graders.files.is_empty() { "" } else { "grader = \"tools/graders\"\n" })
}

fn add_other_programs(export: &Export, package: &mut ExportedPackage) {
    let tools = &export.problem.tools;
    let has_own_calls = export
        .cases()
        .iter()
        .filter_map(|case| case.options().validator_calls.as_ref())
        .flatten()
        .any(|call| !call.args.is_empty());
    for (at, validator) in tools.validators.iter().enumerate() {
        if at > 0 || has_own_calls || validator.has_scripts {
            package.lose(format!(
                "left out {}: only one validator, with no arguments or scripts of its own, fits",
                validator.label
            ));
        } else if let Some(bundle) = export.optional(validator, package) {
            bundle.add_as("tools/validator", package);
        }
    }
    if let Some(bundle) =
        tools.generator.as_ref().and_then(|generator| export.optional(generator, package))
    {
        bundle.add_as("tools/generator", package);
    }
    for example in &tools.examples {
        add_example("tools", example, example_name(example), package);
    }
    let is_package = export.problem.meta.case_folder.as_ref() != Some(&export.problem.meta.root);
    for submission in export.submissions() {
        let Some(folder) = folder_of(&submission.expectation) else {
            package.lose(format!(
                "left out {}: no folder stands for what it must get",
                submission.program.label
            ));
            continue;
        };
        if let Some(bundle) = export.optional(&submission.program, package) {
            bundle.add_as(&format!("submissions/{folder}/{}", bundle.stem), package);
        }
        if is_package && !submission.expectation.requirements.is_empty() {
            package.lose(
                "of what the package expects of its submissions, only their verdicts are included",
            );
        }
    }
}

pub(super) fn write(export: &Export, package: &mut ExportedPackage) -> Result<()> {
    let (rules, table) =
        (&export.problem.rules, format!("problem.{}", portable_name(&export.problem.meta.name)));
    let mut toml =
        format!("[{table}]\npath = \".\"\ntitle = {}\n", quoted(&export.description.title));
    let size = |size: Size| {
        if size.0.is_multiple_of(1 << 20) {
            format!("{}MiB", size.0 >> 20)
        } else {
            format!("{}B", size.0)
        }
    };
    let keys = [
        ("source", export.description.source.clone()),
        ("time", Some(format!("{}s", rules.limits.time.millis() / 1000.0))),
        ("memory", Some(size(rules.limits.memory))),
        ("output_limit", rules.limits.output.map(size)),
        ("input_file", rules.input_file.clone()),
        ("output_file", rules.output_file.clone()),
        (
            "objective",
            rules.objective.map(|best| if best == Objective::Min { "min" } else { "max" }.into()),
        ),
    ];
    for (key, value) in keys {
        value.map(|value| writeln!(toml, "{key} = {}", quoted(&value))).transpose()?;
    }
    let switches = [
        ("clean_input = false", !rules.clean_input),
        ("ignore_prompts = true", rules.ignore_prompts),
        ("sanitize = true", rules.sanitize),
    ];
    switches
        .iter()
        .filter(|(_, is_on)| *is_on)
        .try_for_each(|(line, _)| writeln!(toml, "{line}"))?;
    export.problem.meta.points.map(|points| writeln!(toml, "points = {points}")).transpose()?;
    // A kit has no interactor, and must not take one dialogue for the only right one.
    let lacks_interactor = export.is_kit && !export.prepared.problem.rules.task.checks_output();
    toml += if lacks_interactor { "interactive = true\n" } else { "" };
    toml += &add_judging_tools(export, package)?;
    let groups = export.flat_groups()?;
    for group in groups.iter().filter(|group| !group.original.is_empty() || group.points > 0.0) {
        // Others require a subtask by its own name, which it keeps unless it was split.
        let is_whole = groups.iter().filter(|other| other.original == group.original).count() == 1;
        let name =
            if is_whole && !group.original.is_empty() { &group.original } else { &group.name };
        let rule = group.rule_name("all-or-nothing");
        let cases = quoted_list(group.cases.iter().map(|&index| case_name(&export.cases()[index])));
        writeln!(
            toml,
            "\n[[{table}.subtask]]\nname = {}\npoints = {}\nrule = {rule:?}\ncases = {cases}",
            quoted(name),
            group.points
        )?;
        if !group.requires.is_empty() {
            writeln!(toml, "requires = {}", quoted_list(&group.requires))?;
        }
    }
    package.add_text("judge.toml", toml);
    add_cases(export, package);
    add_other_programs(export, package);
    export.add_plain_statement("", &["md", "pdf", "tex"], package)?;
    export.add_attachments("tools/attachments", package);
    export.lose_build_rules(package);
    export.lose_judge_macro(package);
    Ok(())
}
