//! Reads a task.
//!
//! Where the two programs read a task differently, `task.yaml` is read as CMS reads it, and
//! `task.yaml.orig`, which only task-maker knows, as task-maker does.

mod cases_gen;
mod checks;
mod gen_file;
mod plan;
mod scoring;
mod task_yaml;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail};
use judge_base::read::same_contents;
use judge_base::{Size, Time, text, walk};
use judge_model::{Case, CaseFile, Layout, Problem, Task, ValidatorCall};

use self::plan::{CasePlan, VALIDATED_FILE, with_constraints};
pub use self::task_yaml::MARKS;
use self::task_yaml::TaskYaml;
use crate::context::LoadContext;
use crate::reading::jury;
use crate::reading::olympiad::{self, MAX_CASES, Subtask};
use crate::reading::package_files::PackageFiles;

fn has_stem(path: &Path, stems: &[&str]) -> bool {
    path.file_stem().is_some_and(|stem| stems.iter().any(|known| stem == *known))
}

fn is_grader(path: &Path) -> bool {
    has_stem(path, &["grader", "stub"]) || path.to_string_lossy().ends_with("lib.pas")
}

fn is_official(path: &Path) -> bool {
    has_stem(path, &["solution", "soluzione"])
}

/// A case is a sample if contestants get its input anyway, as an attachment or in the statement.
fn mark_published(cases: &mut [Case], files: &PackageFiles) {
    let folders = ["att", "statement", "testo"].map(|folder| files.root().join(folder));
    let entries = folders.iter().flat_map(std::fs::read_dir).flatten().flatten();
    let published: Vec<_> = entries
        .filter(|entry| entry.file_name().to_string_lossy().contains("input"))
        .map(|entry| entry.path())
        .filter(|path| path.is_file())
        .collect();
    for case in cases {
        if let Some(input) = case.input.path() {
            case.sample |= published.iter().any(|file| same_contents(file, input));
        }
    }
}

fn read_limits(problem: &mut Problem, yaml: &TaskYaml) -> Result<()> {
    let limits = &mut problem.rules.limits;
    match yaml.get("time_limit", "timeout").within(0.001, 86_400.0)? {
        Some(seconds) => limits.time = Time::from_seconds(seconds).map_err(|why| anyhow!(why))?,
        // A solution of an output-only task stands in for a contestant who has the whole contest.
        None if matches!(problem.rules.task, Task::OutputOnly) => *limits = limits.for_reference(),
        None => problem
            .notes
            .push(format!("{} has no time_limit, so it is {}", yaml.label, limits.time)),
    }
    if let Some(mib) = yaml.get("memory_limit", "memlimit").within(1.0, 1_048_576.0)? {
        limits.memory = Size::mib(mib as u64);
    }
    problem.timing.margins.is_binding = false;
    Ok(())
}

fn read_task(problem: &mut Problem, yaml: &TaskYaml, files: &PackageFiles) -> Result<()> {
    if let Some(controller) = files.program_called(&["check/controller", "cor/controller"])? {
        bail!(
            "{}: tasks whose controller starts the solution itself are not supported",
            controller.label
        );
    }
    for key in ["output_only_testcases", "output_optional_testcases"] {
        if !yaml.file.get(key).words()?.is_empty() {
            problem.add_doubt(format!("skipped {key} in {}: a program is run on every case; remove the key if that will do", yaml.label));
        }
    }
    let rules = &mut problem.rules;
    rules.build.judge_macro = Some(olympiad::JUDGE_MACRO);
    let mut graders = walk::entries(&files.root().join("sol"));
    graders.retain(|path| files.is_header(path) || (is_grader(path) && files.is_source(path)));
    if graders.iter().any(|path| is_grader(path)) {
        let name = yaml.task_name()?.unwrap_or(problem.meta.name.clone());
        rules.graders = olympiad::graders(files, &graders, &name)?;
    }
    let is_output_only = yaml.file.get("output_only").as_bool() == Some(true);
    let manager = files.program_called(&["check/manager", "cor/manager"])?;
    if !is_output_only && let Some(manager) = manager {
        let processes = yaml.file.get("num_processes").within(0.0, 1e6)?.unwrap_or(1.0) as u32;
        let user_io = yaml.file.get("user_io").text()?;
        let user_io = user_io.as_deref().or(yaml.is_original.then_some("std_io"));
        let task = olympiad::communication(manager, &rules.graders, processes, user_io);
        rules.task = Task::Communication(task.with_context(|| yaml.label.clone())?);
        return Ok(());
    }
    rules.task = if is_output_only { Task::OutputOnly } else { Task::Batch };
    let layout = if yaml.is_original { Layout::NonBlankLines } else { Layout::Lines };
    rules.checker =
        olympiad::checker(files.program_called(&["check/checker", "cor/correttore"])?, layout);
    rules.input_file = yaml.stream_file("infile", "input.txt")?;
    rules.output_file = yaml.stream_file("outfile", "output.txt")?;
    Ok(())
}

/// The numbers of the inputs in `input/`.
fn stored_inputs(files: &PackageFiles) -> Vec<usize> {
    let number = |path: PathBuf| {
        path.file_name()?.to_str()?.strip_prefix("input")?.strip_suffix(".txt")?.parse().ok()
    };
    walk::entries(&files.root().join("input")).into_iter().filter_map(number).collect()
}

fn read_plan(
    problem: &mut Problem,
    yaml: &TaskYaml,
    files: &PackageFiles,
) -> Result<(CasePlan, Vec<Subtask>)> {
    let stated =
        yaml.file.get("n_input").within(0.0, MAX_CASES as f64)?.map(|count| count as usize);
    let stored = stored_inputs(files);
    let (list, mut plan) = match (files.text(cases_gen::FILE)?, files.text(gen_file::FILE)?) {
        (Some(text), _) => (cases_gen::FILE, cases_gen::read(&text, files)?),
        (None, Some(text)) => (gen_file::FILE, gen_file::read(&text, yaml.is_original, files)?),
        (None, None) => ("input", CasePlan::default()),
    };
    let listed = plan.inputs.len();
    if listed == 0 {
        let count = stated.or(stored.iter().max().map(|last| last.saturating_add(1))).unwrap_or(0);
        for index in 0..count {
            let missing =
                CaseFile::Missing(format!("input/input{index}.txt is not in the package"));
            plan.add(missing).with_context(|| files.label(list))?;
        }
    } else if let Some(stated) = stated.filter(|&stated| stated != listed) {
        problem.notes.push(format!(
            "skipped n_input in {}: it is {stated}, but {list} has {listed} cases",
            yaml.label
        ));
    }
    let extra = stored.iter().filter(|&&index| index >= plan.inputs.len());
    let extra: Vec<_> = extra.map(|index| format!("input{index}.txt")).collect();
    if !extra.is_empty() {
        let (extra, count) = (text::some_of(&extra, 100), text::count(plan.inputs.len(), "case"));
        problem.add_doubt(format!("skipped {extra}: the task has {count}; list or remove them"));
    }
    let subtasks = plan.resolved_subtasks().with_context(|| files.label(list))?;
    Ok((plan, subtasks))
}

/// Has each case validated once for each subtask that holds it.
fn read_validators(
    problem: &mut Problem,
    plan: &CasePlan,
    subtasks: &[Subtask],
    files: &PackageFiles,
) -> Result<()> {
    problem.left_out.extend(plan.lost_validators.values().cloned());
    let has_own_validators = !plan.lost_validators.is_empty()
        || plan.subtasks.iter().any(|subtask| subtask.validator.is_some());
    let usual = if has_own_validators {
        None
    } else {
        files.program_called(&["gen/validator", "gen/valida"]).unwrap_or_else(|error| {
            problem.left_out.push(format!("{error:#}"));
            None
        })
    };
    let usual = usual.map(|program| with_constraints(program, files)).transpose()?;
    let whole = [Subtask { cases: (0..plan.inputs.len()).collect(), ..Subtask::default() }];
    let mut calls = vec![Vec::new(); plan.inputs.len()];
    for (at, subtask) in if subtasks.is_empty() { &whole } else { subtasks }.iter().enumerate() {
        let planned = plan.subtasks.get(at);
        let numbered = |program| (program, vec![VALIDATED_FILE.to_owned(), (at + 1).to_string()]);
        let own = planned.and_then(|planned| planned.validator.clone());
        let Some((program, args)) = own.or(usual.clone().map(numbered)) else { continue };
        let name = planned.and_then(|planned| planned.name.clone());
        let variables = |index: usize| {
            let numbers = [("TM_SUBTASK", at.to_string()), ("TM_TESTCASE", index.to_string())];
            let variables =
                numbers.into_iter().chain(name.clone().map(|name| ("TM_SUBTASK_NAME", name)));
            variables.map(|(name, value)| format!("{name}={value}")).collect()
        };
        let validator = problem.tools.add_validator(program);
        let call = |index| ValidatorCall {
            variables: variables(index),
            input_file: Some(VALIDATED_FILE.into()),
            ..ValidatorCall::new(validator, args.clone())
        };
        for &index in &subtask.cases {
            calls[index].push(call(index));
        }
        // The last subtask is the one with no further constraints.
        problem.tools.validator_calls = Some(vec![call(plan.inputs.len())]);
    }
    for (case, calls) in
        problem.tests.cases.iter_mut().zip(calls).filter(|(_, calls)| !calls.is_empty())
    {
        Arc::make_mut(case.options.get_or_insert_default()).validator_calls = Some(calls);
    }
    Ok(())
}

/// The files of `sol/` that are solutions, and not graders, headers or the templates for contestants.
fn solution_paths(files: &PackageFiles) -> Vec<PathBuf> {
    let mut paths = walk::entries(&files.root().join("sol"));
    paths.retain(|path| {
        path.extension().is_some()
            && !path.is_dir()
            && !files.is_header(path)
            && !is_grader(path)
            && !has_stem(path, &["template"])
    });
    paths
}

fn read_solutions(problem: &mut Problem, subtasks: &[Subtask], files: &PackageFiles) {
    for path in solution_paths(files) {
        let expectation = files.remarks(&path).and_then(|remarks| {
            checks::expectation(&remarks, is_official(&path), subtasks, &problem.tests.cases)
        });
        let expectation = expectation.map_err(|error| format!("{error:#}"));
        jury::add_submission(problem, jury::optional(files.program(&path)), expectation);
    }
}

pub fn load(problem: &mut Problem, context: &LoadContext) -> Result<()> {
    let files = PackageFiles::new(problem, context);
    let yaml = TaskYaml::read(&files)?;
    read_task(problem, &yaml, &files)?;
    read_limits(problem, &yaml)?;

    let mut official = files.sources_in("sol");
    official.retain(|path| is_official(path));
    official.sort_by_key(|path| !files.is_cpp(path));
    problem.jury.solver =
        official.first().map(|path| files.program(path)).transpose()?.and_then(Result::ok);

    let (plan, planned) = read_plan(problem, &yaml, &files)?;
    let solver = olympiad::answer_maker(problem).cloned();
    for (index, made) in plan.inputs.iter().enumerate() {
        let input = files
            .file(format!("input/input{index}.txt"))?
            .map_or_else(|| made.clone(), CaseFile::File);
        let answer = olympiad::answer(
            &files,
            &format!("output/output{index}.txt"),
            &input,
            solver.as_ref(),
        )?;
        problem.tests.cases.push(Case::new(&format!("{index:03}"), input, answer));
    }
    read_validators(problem, &plan, &planned, &files)?;

    let mut doubts = Vec::new();
    let (subtasks, scoring) = scoring::read(&yaml, planned, &problem.tests.cases, &mut doubts)?;
    problem.add_doubts(doubts);
    problem.tests.scoring = Some(scoring);
    olympiad::mark_samples(&subtasks, &mut problem.tests.cases);
    // An output-only task attaches all its inputs, and its answers are secret.
    if !matches!(problem.rules.task, Task::OutputOnly) {
        mark_published(&mut problem.tests.cases, &files);
    }
    read_solutions(problem, &subtasks, &files);
    Ok(())
}
