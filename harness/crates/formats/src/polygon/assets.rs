//! A package's checker, interactor, validators and solutions.

use anyhow::{Context, Result, anyhow, ensure};
use judge_languages::ids;
use judge_model::{Checker, Problem, Program, Protocol, RunTwice, Task, Tool};
use roxmltree::Node;

use super::tags;
use super::xml::{child, children};
use crate::reading::jury;
use crate::reading::package_files::PackageFiles;

/// The program of an element with a `<source>`, or why it cannot be run.
pub fn program(owner: Node, files: &PackageFiles) -> Result<Result<Program, String>> {
    let source = child(owner, "source")?;
    let path = source.attribute("path").context("a <source> has no path")?;
    let kind = source.attribute("type").unwrap_or_default();
    let mut program = match files.program(path)? {
        Ok(program) => program,
        Err(reason) => return Ok(Err(reason)),
    };
    program.header_dirs.push(files.root().join("files"));
    program.standard = cpp_standard(kind);
    if kind.starts_with("python.2") || kind.starts_with("python.pypy2") {
        program.language = Some(ids::PYTHON_2.into());
    } else if kind.starts_with("python.pypy") {
        program.language_if_installed = Some(ids::PYPY.into());
    }
    Ok(Ok(program))
}

/// The C++ standard of a source's `type`, such as `cpp.g++17`, where it is older than our own.
fn cpp_standard(kind: &str) -> Option<String> {
    let compiler = kind.strip_prefix("cpp.")?;
    let year = compiler.rsplit_once("++").map(|(_, rest)| rest.split('-').next().unwrap_or(rest));
    match year {
        Some(year @ ("11" | "14" | "17")) => Some(format!("gnu++{year}")),
        Some("20") => Some("gnu++2a".into()),
        // The types with no year are of compilers from before C++20.
        Some("") | None => Some("gnu++17".into()),
        Some(_) => None,
    }
}

/// Reads the checker, the interactor and the validators, and the main solution, which makes answers.
pub fn read(problem: &mut Problem, top: Node, files: &PackageFiles) -> Result<()> {
    let tool = |role: &str| -> Result<Option<Tool>> {
        let Some(node) = children(top, &format!("assets/{role}")).next() else { return Ok(None) };
        let program =
            program(node, files)?.map_err(|why| anyhow!("cannot run the {role} {why}"))?;
        Ok(Some(Tool { program, protocol: Protocol::Testlib }))
    };
    let (checker, interactor) = (tool("checker")?, tool("interactor")?);
    problem.rules.task = interactor.map_or(Task::Batch, Task::Interactive);
    match checker {
        Some(tool) => problem.rules.checker = Checker::Programs(vec![tool]),
        None => problem.notes.push("the package names no checker, so tokens are compared".into()),
    }
    let joins_solutions = |file: Node| {
        children(file, "assets/asset").any(|asset| asset.attribute("name") == Some("solution"))
    };
    for file in children(top, "files/resources/file").filter(|file| joins_solutions(*file)) {
        let path = file.attribute("path").context("a resource has no path")?;
        let path =
            files.file(path)?.with_context(|| format!("the grader {path} does not exist"))?;
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        problem.rules.graders.files.push((name, path));
        // Polygon gives a solution this name when it joins resources to it.
        problem.rules.graders.submission_name = Some("solution".into());
    }

    ensure!(
        children(top, "assets/scorer").next().is_none(),
        "problems with their own scorer are not supported"
    );

    for node in children(top, "assets/validators/validator") {
        jury::add_validator(problem, jury::optional(program(node, files)));
    }
    let is_main = |node: &Node| node.attribute("tag") == Some("main");
    if let Some(main) = children(top, "assets/solutions/solution").find(is_main) {
        problem.jury.solver = program(main, files)?.ok();
    }
    for (tool, path) in [("checker", "checker"), ("validator", "validators/validator")] {
        if children(top, &format!("assets/{path}/testset/tests/test")).next().is_some() {
            problem
                .left_out
                .push(format!("the package's own tests of its {tool}: they are not run"));
        }
    }
    Ok(())
}

/// Makes the task a run-twice one. Its interactor takes part in the runs that it lists, or else in the first.
pub fn run_twice(problem: &mut Problem, top: Node) {
    let interactor = problem.rules.task.tools().pop().map(|(_, tool)| tool.clone());
    let listed: Vec<_> = children(top, "assets/interactor/runs/run")
        .filter_map(|run| run.text())
        .map(str::trim)
        .collect();
    let takes_part = |run: &str| listed.contains(&run) || (listed.is_empty() && run == "1");
    let interactors =
        ["1", "2"].map(|run| if takes_part(run) { interactor.clone() } else { None }).into();
    problem.rules.task = Task::RunTwice(RunTwice { interactors });
}

/// Reads the solutions, once the tests of `testset` are the problem's cases.
pub fn read_solutions(problem: &mut Problem, top: Node, testset: Node, files: &PackageFiles) {
    for node in children(top, "assets/solutions/solution") {
        let expectation = tags::expectation(node, testset, &problem.tests.cases);
        jury::add_submission(problem, jury::optional(program(node, files)), expectation);
    }
}
