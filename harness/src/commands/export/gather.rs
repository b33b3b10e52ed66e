//! Builds and runs what a format needs to know, and hands that to the format's writer.

use std::collections::HashMap;

use anyhow::{Result, anyhow};
use judge_base::TempDir;
use judge_engine::validate::Validators;
use judge_engine::{
    BuildProfile, BuildRequest, GradingPlan, Judge, Listener, PreparedProblem, StopPolicy,
    Submission,
};
use judge_formats::export::{Export, ExportedPackage, ToolToBuild, kit, plain_program};
use judge_formats::table::ExportFormat;
use judge_model::{JurySubmission, Problem, Program, Source};

/// Gathers all that is the same for every format.
fn gather<'a>(
    judge: &'a Judge,
    prepared: &'a PreparedProblem,
    kit: Option<&'a Problem>,
) -> Result<Export<'a>> {
    let problem = kit.unwrap_or(&prepared.problem);
    let validators = Validators::build(judge, problem)?;
    let description = judge_formats::table::describe(&problem.meta)?;
    let mut export = Export::new(problem, description, &judge.settings.languages);
    if kit.is_some() {
        export.kit_of = Some(&prepared.problem);
    } else {
        for submission in Submission::all_of_jury(prepared) {
            export
                .submissions
                .push(JurySubmission::new(submission.program, submission.expectation));
        }
    }
    for program in export.programs() {
        let is_tool = export.submissions.iter().all(|filed| filed.program != program);
        let tree =
            plain_program(&program).and_then(|plain| judge.builder.source_tree(&plain, is_tool));
        export.sources.insert(program, tree);
    }
    export.usual_calls = validators.usual_calls().to_vec();
    for subtask in problem.tests.subtasks() {
        let first = &problem.tests.cases[subtask.cases[0]];
        let (calls, _) = validators.calls_and_rejection(judge, first, &problem.tests, &subtask)?;
        export.subtask_calls.push(calls);
    }
    Ok(export)
}

/// Builds a tool, and gives its executable if it is one that runs with no interpreter.
fn executable(judge: &Judge, problem: &Problem, tool: &ToolToBuild) -> Result<Option<Vec<u8>>> {
    let scratch = TempDir::new()?;
    let path = scratch.path().join(&tool.file_name);
    std::fs::write(&path, &tool.source)?;
    let program = Program::new(&tool.file_name, Source::Path(path));
    let built = judge.builder.build(BuildRequest::tool(&program), BuildProfile::Release);
    let runnable = built.map_err(|failure| {
        anyhow!("{} does not build once adapted: {}", tool.file_name, failure.message())
    })?;
    match &runnable.command_line(&[], problem.rules.limits.memory).0[..] {
        [executable] => Ok(Some(std::fs::read(executable)?)),
        _ => Ok(None),
    }
}

/// With `samples_only`, the package is a kit for contestants. Nothing is written yet.
pub fn export(
    judge: &Judge,
    prepared: &PreparedProblem,
    format: ExportFormat,
    samples_only: bool,
    listen: Listener,
) -> Result<ExportedPackage> {
    let problem = &prepared.problem;
    let kit = if samples_only { Some(kit(problem)) } else { None };
    let mut export = gather(judge, prepared, kit.as_ref())?;

    let to_grade = format.submissions_to_grade(&export)?;
    if !to_grade.is_empty() {
        let submissions: Vec<_> =
            to_grade.iter().map(|filed| Submission::from_jury(prepared, filed)).collect();
        let plan = GradingPlan { stop: StopPolicy::Submission, ..GradingPlan::default() };
        let results = judge_engine::grade(judge, &submissions, plan, listen);
        export.results =
            HashMap::from_iter(to_grade.into_iter().map(|filed| filed.program).zip(results));
    }

    let mut package = format.write(&export)?;
    package.build_tools(|tool| executable(judge, problem, tool))?;
    package.typeset_statement(|statement| super::pdf::typeset(judge, statement))?;
    Ok(package)
}
