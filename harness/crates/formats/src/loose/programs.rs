//! The `tools/` and `submissions/` folders beside loose cases.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use judge_base::walk::{entries, entries_named, exists_within};
use judge_languages::{extension_of, is_any_header, is_in_any_language};
use judge_model::{
    Checker, Expectation, JurySubmission, Problem, Program, Protocol, Role, Task, Tool,
};

use crate::context::{LoadContext, label_in, own_program};
use crate::reading::task_kinds;

pub(super) fn is_source(path: &Path, context: &LoadContext) -> bool {
    path.is_dir() || is_in_any_language(context.languages, path)
}

fn program(problem: &Problem, path: &Path, context: &LoadContext) -> Result<Program> {
    exists_within(path, context.bounds())?;
    Ok(Program {
        label: label_in(problem, path, context),
        reach: context.source_folders(),
        ..own_program(path, context.reach)
    })
}

/// Files with these extensions are about a tool or are made from one, and are no tool themselves.
const NOT_PROGRAMS: [&str; 12] =
    ["md", "txt", "pdf", "tex", "json", "yaml", "toml", "log", "o", "class", "pyc", "exe"];

fn is_called(path: &Path, name: &str) -> bool {
    path.file_stem().is_some_and(|stem| stem.eq_ignore_ascii_case(name))
}

/// What lies in a problem's `tools/`, in any letter case.
fn in_tools(problem: &Problem) -> Vec<PathBuf> {
    let folders = entries_named(&problem.meta.root, |name| name.eq_ignore_ascii_case("tools"));
    folders.iter().flat_map(|folder| entries(folder)).collect()
}

/// Those of the `tools` that are called `name`, in any letter case, and could be a program.
fn programs_called(name: &str, tools: &[PathBuf], context: &LoadContext) -> Result<Vec<PathBuf>> {
    let mut found = tools.to_vec();
    found.retain(|path| is_called(path, name));
    // Any other file of that name beside a source is that source compiled, or its header.
    if found.iter().any(|path| is_source(path, context)) {
        found.retain(|path| is_source(path, context));
        return Ok(found);
    }
    found.retain(|path| {
        let extension = extension_of(path).to_lowercase();
        !NOT_PROGRAMS.contains(&extension.as_str()) && !is_any_header(context.languages, path)
    });
    // To go on without it would give other verdicts than the setter means.
    if let Some(path) = found.iter().find(|path| path.extension().is_some()) {
        bail!(
            "{} is in no language that the judge knows; add its language to judge.toml, or rename it if it is not the {name}",
            path.display()
        );
    }
    Ok(found)
}

/// The program in `tools/` that has one of these names, which all stand for one role.
fn tool_called(
    names: &[&str],
    tools: &[PathBuf],
    problem: &Problem,
    context: &LoadContext,
) -> Result<Option<Program>> {
    let mut found = Vec::new();
    for name in names {
        found.extend(programs_called(name, tools, context)?);
    }
    let paths =
        || found.iter().map(|path| path.display().to_string()).collect::<Vec<_>>().join(" and ");
    ensure!(found.len() < 2, "{} could each be the {}; keep one of that name", paths(), names[0]);
    let Some(path) = found.first() else { return Ok(None) };
    let header_dirs = vec![problem.meta.root.clone()];
    Ok(Some(Program { header_dirs, ..program(problem, path, context)? }))
}

/// The program in `tools/` that is named after its role.
pub(super) fn tool(
    role: Role,
    problem: &Problem,
    context: &LoadContext,
) -> Result<Option<Program>> {
    tool_called(&[&role.to_string()], &in_tools(problem), problem, context)
}

pub fn load_programs(problem: &mut Problem, context: &LoadContext) -> Result<()> {
    let root = problem.meta.root.clone();
    let tools = &in_tools(problem);
    let with_protocol = |program| Tool { program, protocol: Protocol::default() };
    problem.rules.is_protocol_assumed = true;
    if let Some(checker) = tool_called(&["checker", "scorer"], tools, problem, context)? {
        problem.rules.checker = Checker::Programs(vec![with_protocol(checker)]);
    }
    let mut graders = programs_called("grader", tools, context)?;
    graders.extend(programs_called("stub", tools, context)?);
    graders.retain(|path| is_source(path, context));
    if !graders.is_empty() {
        problem.rules.graders =
            task_kinds::graders(&graders, context.bounds(), &problem.meta.name)?;
    }
    problem.rules.task = match tool_called(&["interactor", "manager"], tools, problem, context)? {
        Some(program) if program.path().is_some_and(|path| is_called(path, "manager")) => {
            let manager = Tool { program, protocol: Protocol::Cms };
            Task::Communication(task_kinds::communication(manager, &problem.rules.graders))
        }
        Some(program) => Task::Interactive(with_protocol(program)),
        None => Task::Batch,
    };
    problem.tools.validators.extend(tool_called(&["validator"], tools, problem, context)?);
    problem.tools.generator = tool_called(&["generator"], tools, problem, context)?;

    for folder in entries(&root.join("submissions")).into_iter().filter(|path| path.is_dir()) {
        let Some(expectation) =
            Expectation::for_folder(&folder.file_name().unwrap_or_default().to_string_lossy())
        else {
            problem.left_out.push(format!(
                "{}: its name is not a verdict's, such as accepted or wrong_answer",
                label_in(problem, &folder, context)
            ));
            continue;
        };
        for path in entries(&folder) {
            if is_source(&path, context) {
                let program = program(problem, &path, context)?;
                problem.jury.submissions.push(JurySubmission::new(program, expectation.clone()));
            } else if !is_any_header(context.languages, &path) {
                let label = label_in(problem, &path, context);
                problem
                    .left_out
                    .push(format!("{label}: it is in no language that the judge knows"));
            }
        }
    }
    Ok(())
}
