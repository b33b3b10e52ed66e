//! The `tools/` and `submissions/` folders beside loose cases.

use std::path::Path;

use anyhow::{Result, ensure};
use judge_base::walk::{entries, exists_within};
use judge_languages::{is_any_header, is_in_any_language};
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

/// The program in `tools/` that is named after its role.
pub(super) fn tool(
    role: impl std::fmt::Display,
    problem: &Problem,
    context: &LoadContext,
) -> Result<Option<Program>> {
    let root = &problem.meta.root;
    let mut found = entries(&root.join("tools"));
    found.retain(|path| {
        path.file_stem().is_some_and(|stem| *stem == *role.to_string())
            && (is_source(path, context) || path.extension().is_none())
    });
    // A file with no extension beside a source is that source, compiled.
    if found.iter().any(|path| is_source(path, context)) {
        found.retain(|path| is_source(path, context));
    }
    let names =
        || found.iter().map(|path| path.display().to_string()).collect::<Vec<_>>().join(" and ");
    ensure!(found.len() < 2, "{} could each be the {role}; keep one of that name", names());
    let Some(path) = found.first() else { return Ok(None) };
    Ok(Some(Program { header_dirs: vec![root.clone()], ..program(problem, path, context)? }))
}

pub fn load_programs(problem: &mut Problem, context: &LoadContext) -> Result<()> {
    let root = problem.meta.root.clone();
    let with_protocol = |program| Tool { program, protocol: Protocol::default() };
    if let Some(checker) =
        tool(Role::Checker, problem, context)?.or(tool("scorer", problem, context)?)
    {
        problem.rules.checker = Checker::Programs(vec![with_protocol(checker)]);
    }
    problem.rules.task = tool(Role::Interactor, problem, context)?
        .map(with_protocol)
        .map_or(Task::Batch, Task::Interactive);
    let mut graders = entries(&root.join("tools"));
    graders.retain(|path| {
        path.file_stem().is_some_and(|stem| stem == "grader" || stem == "stub")
            && is_source(path, context)
    });
    if !graders.is_empty() {
        problem.rules.graders =
            task_kinds::graders(&graders, context.bounds(), &problem.meta.name)?;
    }
    if let Some(program) = tool(Role::Manager, problem, context)? {
        let manager = Tool { program, protocol: Protocol::Cms };
        problem.rules.task =
            Task::Communication(task_kinds::communication(manager, &problem.rules.graders));
    }
    problem.tools.validators.extend(tool(Role::Validator, problem, context)?);
    problem.tools.generator = tool(Role::Generator, problem, context)?;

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
