//! A package's checker, interactor, validators and solutions.

use anyhow::{Context, Result, anyhow, ensure};
use roxmltree::Node;

use super::xml::{child, children};
use crate::load::context::{LoadContext, label_in};
use crate::load::walk;
use crate::model::Verdict::*;
use crate::model::{
    Checker, Expectation, JurySubmission, Problem, Program, Protocol, Source, Task, Tool,
    languages_of,
};

/// The program of an element with a `<source>`, or why it cannot be run.
pub fn program(
    problem: &Problem,
    owner: Node,
    context: &LoadContext,
) -> Result<Result<Program, String>> {
    let source = child(owner, "source")?;
    let path = problem.meta.root.join(source.attribute("path").context("a <source> has no path")?);
    let label = label_in(problem, &path, context);
    let kind = source.attribute("type").unwrap_or_default();
    if !walk::exists_within(&path, &problem.meta.root)? {
        return Ok(Err(format!("{label}: it is not in the package")));
    } else if kind.starts_with("python.2") || kind.starts_with("python.pypy2") {
        return Ok(Err(format!("{label}: it is in Python 2")));
    } else if languages_of(context.languages, &path).is_empty() {
        return Ok(Err(format!("{label}: it is in no language that the judge knows")));
    }
    Ok(Ok(Program {
        header_dirs: vec![problem.meta.root.join("files")],
        language_if_installed: kind.contains("pypy").then(|| "pypy".into()),
        ..Program::new(label, Source::Path(path))
    }))
}

fn expectation(tag: &str) -> Option<Expectation> {
    Some(Expectation::one_of(match tag {
        "main" | "accepted" => &[Ac],
        "wrong-answer" => &[Wa, Pe],
        "presentation-error" => &[Pe],
        "time-limit-exceeded" => &[Tle],
        "memory-limit-exceeded" => &[Mle],
        "time-limit-exceeded-or-accepted" => &[Tle, Ac],
        "time-limit-exceeded-or-memory-limit-exceeded" => &[Tle, Mle],
        "rejected" | "failed" => &[Wa, Pe, Tle, Mle, Ole, Re],
        _ => return None,
    }))
}

pub fn read(problem: &mut Problem, top: Node, context: &LoadContext) -> Result<()> {
    let tool = |role: &str| -> Result<Option<Tool>> {
        let Some(node) = children(top, &format!("assets/{role}")).next() else { return Ok(None) };
        let program = program(problem, node, context)?
            .map_err(|why| anyhow!("cannot run the {role} {why}"))?;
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
    ensure!(
        !children(top, "files/resources/file").any(joins_solutions),
        "resources that are compiled into solutions (graders) are not supported"
    );

    for node in children(top, "assets/validators/validator") {
        match program(problem, node, context)? {
            Ok(program) => problem.tools.validators.push(program),
            Err(reason) => problem.left_out.push(reason),
        }
    }
    for node in children(top, "assets/solutions/solution") {
        let tag = node.attribute("tag").unwrap_or_default();
        match (program(problem, node, context)?, expectation(tag)) {
            (Err(reason), _) => problem.left_out.push(reason),
            (Ok(program), None) => {
                problem.left_out.push(format!("{}: it is tagged `{tag}`", program.label))
            }
            (Ok(program), Some(expectation)) => {
                if tag == "main" {
                    problem.jury.solver = Some(program.clone());
                }
                if children(node, "extra-tags/extra-tag").next().is_some() {
                    problem
                        .left_out
                        .push(format!("the tags of {} for single groups", program.label));
                }
                problem.jury.submissions.push(JurySubmission::new(program, expectation));
            }
        }
    }
    Ok(())
}
