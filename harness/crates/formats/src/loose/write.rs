//! Writes plain files of cases, with the `judge.toml`, `tools/` and `submissions/` that this judge reads.

use std::collections::BTreeMap;

use anyhow::{Result, bail, ensure};
use judge_base::{Size, text};
use judge_model::{
    Case, CaseOptions, Channel, Checker, Comparison, Expectation, Layout, Objective, Protocol,
    Role, ScoringRule, Task,
};
use serde::Serialize;

use crate::export::Export;
use crate::export::examples::{add_example, example_name};
use crate::export::package::{ExportedPackage, PackageEntry};
use crate::export::values::{Number, portable_name};
use crate::format::PackageWriter;
use crate::reading::sample_names::is_sample_name;

pub(crate) const WRITER: PackageWriter = PackageWriter {
    name: "cases",
    help: "Plain files of cases, with a judge.toml",
    submissions_to_grade: None,
    write,
};

/// The folder of the files that contestants may download.
pub(crate) const ATTACHMENTS: &str = "tools/attachments";
const GRADERS: &str = "tools/graders";

#[derive(Serialize)]
struct JudgeToml<'a> {
    problem: BTreeMap<String, ProblemTable<'a>>,
}

/// `docs/settings.md` describes each key. One that is unset is not written.
#[derive(Default, Serialize)]
struct ProblemTable<'a> {
    path: &'a str,
    title: &'a str,
    source: Option<&'a str>,
    time: String,
    memory: String,
    output_limit: Option<String>,
    input_file: Option<&'a str>,
    output_file: Option<&'a str>,
    objective: Option<Objective>,
    clean_input: Option<bool>,
    ignore_prompts: Option<bool>,
    samples: Option<Vec<String>>,
    sanitize: Option<bool>,
    points: Option<Number>,
    interactive: Option<bool>,
    protocol: Option<Protocol>,
    full_score: Option<f64>,
    task: Option<&'a str>,
    function: Option<String>,
    processes: Option<u32>,
    channel: Option<Channel>,
    checker: Option<String>,
    ignore_case: Option<bool>,
    tolerance: Option<f64>,
    grader: Option<&'a str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    subtask: Vec<SubtaskTable>,
}

#[derive(Serialize)]
struct SubtaskTable {
    name: String,
    points: Number,
    rule: ScoringRule,
    cases: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    requires: Vec<String>,
}

#[derive(Serialize)]
struct PlanToml<'a> {
    group: Vec<GroupTable<'a>>,
}

#[derive(Serialize)]
struct GroupTable<'a> {
    name: &'a str,
}

/// The folders of `submissions/` that stand for verdicts, the most exact first.
const FOLDERS: [&str; 10] = [
    "accepted",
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

/// A sample goes in the folder `sample`.
fn case_name(case: &Case) -> String {
    let is_marked = !case.sample || case.name.starts_with("sample/");
    if is_marked { case.name.to_string() } else { format!("sample/{}", case.name) }
}

/// Lists the samples, if the cases' names alone would show other ones.
fn samples_key(cases: &[Case]) -> Option<Vec<String>> {
    if cases.iter().all(|case| case.sample == is_sample_name(&case_name(case))) {
        return None;
    }
    let samples = cases.iter().filter(|case| case.sample);
    Some(samples.map(|case| globset::escape(&case_name(case))).collect())
}

fn folder_of(expectation: &Expectation) -> Option<&'static str> {
    if expectation.partial {
        return Some("partially_accepted");
    } else if expectation.verdicts.is_empty() {
        return None;
    }
    let allows_all = |own: Expectation| {
        expectation.verdicts.iter().all(|verdict| own.verdicts.contains(verdict))
    };
    FOLDERS.into_iter().find(|folder| Expectation::for_folder(folder).is_some_and(allows_all))
}

fn add_command_line(
    name: &str,
    options: &CaseOptions,
    package: &mut ExportedPackage,
) -> Result<()> {
    if !options.args.is_empty() || options.has_no_input {
        package.add_text(format!("{name}.args"), options.typed_args() + "\n");
    }
    if options.exit_code != 0 {
        package.add_text(format!("{name}.exit"), format!("{}\n", options.exit_code));
    }
    for (end, folder) in [("files", &options.files), ("ans.files", &options.answer_files)] {
        if let Some(folder) = folder {
            package.add_case_folder(&format!("{name}.{end}"), folder)?;
        }
    }
    Ok(())
}

fn add_cases(export: &Export, package: &mut ExportedPackage) -> Result<()> {
    let names: Vec<_> = export.cases().iter().map(case_name).collect();
    for (case, name) in export.cases().iter().zip(&names) {
        let options = case.options();
        add_command_line(name, options, package)?;
        for (end, entry) in ["in", "ans"].into_iter().zip(export.case_files(case)) {
            if (end == "in" && options.has_no_input) || (end == "ans" && options.ignores_output) {
                continue;
            }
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
        let group = groups.into_iter().map(|name| GroupTable { name }).collect();
        package.add_text("plan.toml", toml::to_string(&PlanToml { group })?);
    }
    Ok(())
}

/// Adds the checker, the interactor and the graders, and sets their keys in `table`.
fn add_judging_tools(
    export: &Export,
    table: &mut ProblemTable,
    package: &mut ExportedPackage,
) -> Result<()> {
    let (rules, case) = (&export.problem.rules, export.case_checked_like_all()?);
    ensure!(case.options().checker_args.is_empty(), "its checker takes arguments");
    ensure!(
        rules.passes == 1 && rules.included.folders.is_empty(),
        "only a Kattis package has its passes or included files"
    );
    ensure!(
        !matches!(&rules.checker, Checker::Programs(all) if all.len() > 1),
        "it has several checkers"
    );
    let mut protocols: Vec<_> = rules.tools().map(|(_, tool)| tool.protocol).collect();
    protocols.dedup();
    ensure!(protocols.len() < 2, "its checker and its interactor speak different protocols");
    table.protocol = protocols.pop();
    if rules.is_protocol_assumed && table.protocol == Some(Protocol::Testlib) {
        table.protocol = None;
    }
    table.full_score = rules.full_score;
    for (role, tool) in rules.tools() {
        ensure!(!tool.program.has_scripts, "its {role} is built by a script");
        let stem = if role == Role::Checker { "tools/checker" } else { "tools/interactor" };
        export.bundle(&tool.program)?.add_as(stem, package);
    }
    match &rules.task {
        Task::Batch | Task::Interactive(_) => {}
        Task::OutputOnly => table.task = Some("output-only"),
        Task::UnitTests(_) => bail!("its cases are unit tests"),
        Task::Function(name) => table.function = Some(name.to_string()),
        Task::RunTwice(_) | Task::TwoSteps => bail!("only a package can run a submission twice"),
        Task::Communication(task) if task.has_checker => {
            bail!("it has a checker as well as a manager")
        }
        Task::Communication(task) => {
            table.processes = Some(task.processes);
            table.channel = Some(task.channel);
        }
    }
    if table.function.is_none()
        && let Some(comparison) = export.comparison(case)
    {
        let is_spaced = comparison.layout == Layout::Spacing;
        ensure!(
            !is_spaced || comparison.tolerance.is_none(),
            "it compares spacing exactly, but numbers loosely"
        );
        let name = Checker::BuiltIn(Comparison { tolerance: None, ..comparison }).name();
        table.checker = Some(name.to_string());
        table.ignore_case = Some(comparison.ignore_case);
        if let Some(error) = comparison.tolerance {
            table.tolerance = Some(error.absolute.max(error.relative));
            if error.absolute != error.relative {
                package.warn_of_loss(
                    "the larger of the absolute and relative tolerances stands for both",
                );
            }
        }
    }
    for (name, path) in &rules.graders.files {
        package.add(format!("{GRADERS}/{name}"), PackageEntry::CleanCopy(path.clone()));
        table.grader = Some(GRADERS);
    }
    Ok(())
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
            package.warn_of_loss(format!(
                "left out {}: only one validator, with no arguments or scripts of its own, fits",
                validator.label
            ));
        } else if let Some(bundle) = export.bundle_or_leave_out(validator, package) {
            bundle.add_as("tools/validator", package);
        }
    }
    if let Some(bundle) = tools
        .generator
        .as_ref()
        .and_then(|generator| export.bundle_or_leave_out(generator, package))
    {
        bundle.add_as("tools/generator", package);
    }
    for example in &tools.examples {
        add_example("tools", example, example_name(example), package);
    }
    let is_package = export.problem.meta.case_folder.as_ref() != Some(&export.problem.meta.root);
    for submission in &export.submissions {
        let Some(folder) = folder_of(&submission.expectation) else {
            package.warn_of_loss(format!(
                "left out {}: no folder stands for what it must get",
                submission.program.label
            ));
            continue;
        };
        if let Some(bundle) = export.bundle_or_leave_out(&submission.program, package) {
            bundle.add_as(&format!("submissions/{folder}/{}", bundle.stem), package);
        }
        if is_package && !submission.expectation.requirements.is_empty() {
            package.warn_of_loss(
                "of what the package expects of its submissions, only their verdicts are included",
            );
        }
    }
}

fn subtask_tables(export: &Export) -> Result<Vec<SubtaskTable>> {
    let (groups, mut tables) = (export.flat_groups()?, Vec::new());
    for group in groups.iter().filter(|group| !group.original.is_empty() || group.points > 0.0) {
        // Others require a subtask by its own name, which it keeps unless it was split.
        let is_whole = groups.iter().filter(|other| other.original == group.original).count() == 1;
        let name =
            if is_whole && !group.original.is_empty() { &group.original } else { &group.name };
        tables.push(SubtaskTable {
            name: name.clone(),
            points: Number(group.points),
            rule: group.rule,
            cases: group.cases.iter().map(|&index| case_name(&export.cases()[index])).collect(),
            requires: group.requires.clone(),
        });
    }
    Ok(tables)
}

fn exact_size(size: Size) -> String {
    if size.0.is_multiple_of(1 << 20) {
        format!("{}MiB", size.0 >> 20)
    } else {
        format!("{}B", size.0)
    }
}

fn write(export: &Export, package: &mut ExportedPackage) -> Result<()> {
    let (meta, rules) = (&export.problem.meta, &export.problem.rules);
    // A kit has no interactor, and must not take one dialogue for the only right one.
    let lacks_interactor = export.kit_of.is_some_and(|whole| !whole.rules.task.checks_output());
    let mut table = ProblemTable {
        path: ".",
        title: export.title(),
        source: export.description.source.as_deref(),
        time: format!("{}s", rules.limits.time.millis() / 1000.0),
        memory: exact_size(rules.limits.memory),
        output_limit: rules.limits.output.map(exact_size),
        input_file: rules.input_file.as_deref(),
        output_file: rules.output_file.as_deref(),
        objective: rules.objective,
        clean_input: (!rules.clean_input).then_some(false),
        ignore_prompts: rules.ignore_prompts.then_some(true),
        samples: samples_key(export.cases()),
        sanitize: rules.sanitize.then_some(true),
        points: meta.points.map(Number),
        interactive: lacks_interactor.then_some(true),
        ..ProblemTable::default()
    };
    add_judging_tools(export, &mut table, package)?;
    table.subtask = subtask_tables(export)?;
    let problem = BTreeMap::from([(portable_name(&meta.name), table)]);
    package.add_text("judge.toml", toml::to_string(&JudgeToml { problem })?);
    add_cases(export, package)?;
    add_other_programs(export, package);
    export.add_plain_statement("", &["md", "pdf", "tex"], package)?;
    export.add_attachments(ATTACHMENTS, package);
    export.warn_of_lost_build_rules(package);
    export.warn_of_lost_judge_macro(package);
    Ok(())
}
