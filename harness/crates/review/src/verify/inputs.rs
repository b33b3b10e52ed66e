//! Whether a problem's inputs are there, valid and distinct.

use std::collections::HashMap;
use std::fs::File;

use anyhow::Result;
use judge_base::{clean, text};
use judge_engine::validate::{Rejection, Validators};
use judge_engine::{Event, Judge, Listener, PreparedProblem};
use judge_model::{Case, Level, SubtaskCases, TestSet};
use rayon::prelude::*;

use super::findings::{Findings, missing_file};
use super::junk;

fn duplicates(cases: &[&Case]) -> Vec<String> {
    let digest = |case: &&Case| {
        let mut hasher = blake3::Hasher::new();
        clean::copy(File::open(case.input.path()?).ok()?, &mut hasher, true).ok()?;
        let options = case.options();
        let files = options.files.as_ref().map(|folder| folder.root.clone());
        Some((hasher.finalize(), options.args.clone(), files))
    };
    let mut firsts = HashMap::new();
    let digests: Vec<_> = cases.par_iter().map(digest).collect();
    let mut messages = Vec::new();
    for (case, digest) in cases.iter().zip(digests) {
        // A case that the problem declares to be a copy is no mistake.
        if case.same_as.is_none()
            && let Some(digest) = digest
        {
            let first = *firsts.entry(digest).or_insert(&case.name);
            if *first != case.name {
                messages.push(format!("{} has the same input as {first}", case.name));
            }
        }
    }
    messages
}

enum InputValidity {
    Valid,
    /// The validators reject the stored bytes, but accept what submissions get here.
    ValidOnceCleaned,
    Invalid(Rejection),
}

fn validity_of(judge: &Judge, validators: &Validators, case: &Case) -> Result<InputValidity> {
    let Some(rejection) = validators.rejection_as_stored(judge, case)? else {
        return Ok(InputValidity::Valid);
    };
    let needs_cleaning = match case.input.path() {
        Some(path) => clean::is_needed(&File::open(path)?, true)?,
        None => false,
    };
    if !needs_cleaning {
        return Ok(InputValidity::Invalid(rejection));
    }
    let rejection = validators.rejection(judge, case)?;
    Ok(rejection.map_or(InputValidity::ValidOnceCleaned, InputValidity::Invalid))
}

/// Names each case that breaks the limits of a subtask that it is in.
fn outside_subtasks(
    judge: &Judge,
    validators: &Validators,
    tests: &TestSet,
) -> Result<Vec<String>> {
    let subtasks = tests.subtasks();
    let members = subtasks
        .iter()
        .flat_map(|subtask| subtask.cases.iter().map(move |&index| (subtask, &tests.cases[index])));
    // A case with arguments of its own has been checked with them.
    let members: Vec<_> = members
        .filter(|(_, case)| case.input.path().is_some() && case.options().validator_calls.is_none())
        .collect();
    let ask =
        |&(subtask, case): &(&SubtaskCases, &Case)| {
            let name = &subtask.group.name;
            let rejection = validators.rejection_in(judge, case, tests, subtask)?;
            anyhow::Ok(rejection.map(|why| {
                format!("{} is invalid in the subtask {name}: {}", case.name, why.message)
            }))
        };
    Ok(judge.workers.try_map(&members, ask)?.into_iter().flatten().collect())
}

fn validate_all(
    judge: &Judge,
    findings: &mut Findings,
    cases: &[&Case],
    listen: Listener,
) -> Result<()> {
    let validators = match Validators::build(judge, findings.problem) {
        Ok(validators) if validators.is_empty() => {
            findings.add(
                Level::Warning,
                "inputs",
                "not checked: there is no validator that can be run".into(),
            );
            return Ok(());
        }
        Ok(validators) => validators,
        Err(fault) => {
            findings.add(Level::Broken, "inputs", fault.to_string());
            return Ok(());
        }
    };
    listen(Event::Started { runs: cases.len() });
    let ask = |&case: &&Case| {
        let validity = validity_of(judge, &validators, case)?;
        listen(Event::Step);
        anyhow::Ok(validity)
    };
    let answers = judge.workers.try_map(cases, ask)?;
    let (mut refused, mut unclean) = (Vec::new(), Vec::new());
    for (case, validity) in cases.iter().zip(answers) {
        match validity {
            InputValidity::Valid => {}
            InputValidity::ValidOnceCleaned => unclean.push(format!(
                "{} is valid only once it is cleaned of CRLF, a BOM or UTF-16, which other judges will not do",
                case.name
            )),
            InputValidity::Invalid(rejection) => refused.push((case, rejection)),
        }
    }
    let valid = cases.len() - unclean.len();
    findings.add_first_few(Level::Warning, "inputs", unclean);
    match refused.first() {
        None => {
            findings.add(Level::Ok, "inputs", format!("{} valid", text::count(valid, "input")));
            let outside = outside_subtasks(judge, &validators, &findings.problem.tests)?;
            findings.add_first_few(Level::Error, "subtasks", outside);
            junk::try_on_validators(judge, &validators, findings, cases)?;
        }
        Some((_, first))
            if refused.len() == cases.len() && refused.iter().all(|(_, one)| one.is_crash) =>
        {
            findings.add(Level::Broken, "inputs", format!("on every input, {}", first.message));
        }
        Some(_) => {
            let messages = refused
                .iter()
                .map(|(case, one)| format!("{} is invalid: {}", case.name, one.message));
            findings.add_first_few(Level::Error, "inputs", messages.collect());
        }
    }
    Ok(())
}

/// Why files are missing. A generator that fails in one way on many cases is named once.
fn missing_files(prepared: &PreparedProblem) -> Vec<String> {
    let (mut places, mut reasons) = (HashMap::new(), Vec::new());
    for case in &prepared.problem.tests.cases {
        let Some(why) = missing_file(&prepared.problem, case) else { continue };
        let at = *places.entry(why).or_insert(reasons.len());
        if at == reasons.len() {
            reasons.push((why, Vec::new()));
        }
        reasons[at].1.push(&*case.name);
    }
    reasons.iter().map(|(why, names)| format!("{}: {why}", text::some_of(names, 60))).collect()
}

pub fn check(
    judge: &Judge,
    prepared: &PreparedProblem,
    findings: &mut Findings,
    listen: Listener,
) -> Result<()> {
    let problem = findings.problem;
    findings.add_first_few(Level::Broken, "cases", missing_files(prepared));

    listen(Event::Stage("validating"));
    let cases: Vec<_> =
        problem.tests.cases.iter().filter(|case| case.input.path().is_some()).collect();
    let mut with_input = cases.clone();
    with_input.retain(|case| !case.options().has_no_input);
    if !with_input.is_empty() || cases.is_empty() {
        validate_all(judge, findings, &with_input, listen)?;
    }
    findings.add_first_few(
        Level::Warning,
        "duplicates",
        judge.workers.install(|| duplicates(&cases)),
    );
    Ok(())
}
