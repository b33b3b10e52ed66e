//! What a solution's `@check-RESULT: SUBTASKS` comments ask of it.

use anyhow::{Context, Result, bail, ensure};
use judge_model::Verdict::*;
use judge_model::{Case, Expectation, Requirement};
use regex_lite::Regex;

use crate::reading::olympiad::Subtask;

fn requirement(result: &str) -> Result<Requirement> {
    let (permitted, required) = match result {
        "accepted" => (vec![Ac], Vec::new()),
        "partial-score" => (vec![Ac, Wa], Vec::new()),
        "wrong-answer" => (Vec::new(), vec![Wa, Pe]),
        "time-limit-exceeded" | "wall-time-limit-exceeded" => (Vec::new(), vec![Tle]),
        "memory-limit-exceeded" => (Vec::new(), vec![Mle]),
        // CMS has no verdict for too much output, and kills such a program with a signal.
        "runtime-error" => (Vec::new(), vec![Re, Ole]),
        "zero" => (Vec::new(), vec![Wa, Pe, Tle, Mle, Ole, Re]),
        _ => bail!("there is no @check-{result}"),
    };
    Ok(Requirement {
        permitted,
        required,
        partly_right: result == "partial-score",
        ..Requirement::default()
    })
}

fn read_check(check: &str, subtasks: &[Subtask], cases: &[Case]) -> Result<Vec<Requirement>> {
    let (result, patterns) =
        check.split_once(':').context("a check is written @check-RESULT: SUBTASKS")?;
    let (asked, mut requirements) = (requirement(result)?, Vec::new());
    for pattern in patterns.split_whitespace() {
        let wild = regex_lite::escape(pattern).replace(r"\*", ".*").replace(r"\?", ".");
        let wild = Regex::new(&format!("^{wild}$"))?;
        if subtasks.is_empty() && pattern == "*" {
            requirements.push(asked.clone());
            continue;
        }
        let meant: Vec<_> =
            subtasks.iter().filter(|subtask| wild.is_match(&subtask.name)).collect();
        ensure!(!meant.is_empty(), "`{pattern}` is the name of no subtask");
        requirements.extend(meant.iter().map(|subtask| Requirement {
            scope: Some((subtask.name.clone(), subtask.case_names(cases))),
            ..asked.clone()
        }));
    }
    Ok(requirements)
}

/// With no checks, an official solution must be accepted, and any other may get any verdict.
pub fn expectation(
    remarks: &str,
    is_official: bool,
    subtasks: &[Subtask],
    cases: &[Case],
) -> Result<Expectation> {
    let mut requirements = Vec::new();
    for (line, number) in remarks.lines().zip(1..) {
        if let Some((_, check)) = line.split_once("@check-") {
            requirements.extend(
                read_check(check, subtasks, cases).with_context(|| format!("line {number}"))?,
            );
        }
    }
    Ok(if is_official && requirements.is_empty() {
        Expectation::accepted()
    } else {
        Expectation::meeting(requirements, cases)
    })
}
