//! Tries the problem's validators and checker on its own examples of what they must reject or accept.

use std::fs;

use anyhow::Result;
use judge_base::{TempDir, text};
use judge_engine::validate::Validators;
use judge_engine::{Judge, PreparedProblem};
use judge_model::{Case, CaseFile, ExampleKind, Level, ToolExample, Verdict};

use super::findings::Findings;

/// Returns a finding unless the tools treat the example as they should.
fn try_example(
    judge: &Judge,
    prepared: &PreparedProblem,
    validators: &Validators,
    example: &ToolExample,
) -> Result<Option<(Level, String)>> {
    let ToolExample { case, kind } = example;
    let scratch = TempDir::new()?;
    let skipped =
        |why: &str| Ok(Some((Level::Warning, format!("{} was not tried: {why}", case.name))));
    let as_file = |file: &CaseFile, name: &str| match file {
        CaseFile::Text(text) => {
            let path = scratch.path().join(name);
            fs::write(&path, text.as_bytes()).map(|()| CaseFile::File(path))
        }
        other => Ok(other.clone()),
    };
    let case = Case {
        input: as_file(&case.input, "input")?,
        answer: as_file(&case.answer, "answer")?,
        ..case.clone()
    };
    if case.input.path().is_none() {
        return skipped("its input is not stored");
    }
    let (output, must_pass) = match kind {
        ExampleKind::InvalidInput if validators.is_empty() => {
            return skipped("there is no validator that can be run");
        }
        ExampleKind::InvalidInput => {
            if validators.rejection_as_stored(judge, &case)?.is_some() {
                return Ok(None);
            }
            return Ok(Some((Level::Error, format!("no validator rejects {}", case.name))));
        }
        ExampleKind::InvalidOutput(output) => (as_file(output, "output")?, false),
        ExampleKind::ValidOutput(output) => (as_file(output, "output")?, true),
    };
    let Some((answer, output)) = case.answer.path().zip(output.path()) else {
        return skipped("its answer or its output is not stored");
    };
    if !prepared.problem.rules.judges_saved_output() {
        return skipped("in this kind of task, an output alone has no verdict");
    }
    let result = judge.runner.check_saved(prepared, &case, answer, output);
    let is_accepted = result.verdict == Verdict::Ac;
    Ok(if result.verdict == Verdict::Je {
        Some((Level::Broken, format!("on {}, {}", case.name, result.message)))
    } else if is_accepted == must_pass {
        None
    } else if is_accepted {
        Some((Level::Error, format!("the checker accepts {}", case.name)))
    } else {
        Some((Level::Error, format!("the checker rejects {}: {}", case.name, result.message)))
    })
}

pub fn check(judge: &Judge, prepared: &PreparedProblem, findings: &mut Findings) -> Result<()> {
    let examples = &prepared.problem.tools.examples;
    if examples.is_empty() {
        return Ok(());
    }
    // The check of the inputs has already reported a validator that does not build.
    let Ok(validators) = Validators::build(judge, &prepared.problem) else { return Ok(()) };
    let mut met = 0;
    for example in examples {
        match try_example(judge, prepared, &validators, example)? {
            Some((level, message)) => findings.add(level, "examples", message),
            None => met += 1,
        }
    }
    if met > 0 {
        let all = text::count(examples.len(), "example");
        findings.add(
            Level::Ok,
            "examples",
            format!("{met} of {all} rejected or accepted as they should be"),
        );
    }
    Ok(())
}
