//! Proves a suite of unit tests: each test must pass some reference.
//!
//! A test that fails across two processes is tried in one. If it passes there, the user is told of
//! `shared_process`. The judge never falls back by itself, as a submission could then fool the tests.

use judge_base::{Digest, Fault};
use judge_model::{Case, CaseResult, Program, Verdict};

use super::reference::references;
use crate::{
    BuildFailure, BuildProfile, BuildRequest, Event, Judge, Listener, PreparedProblem, RunOptions,
    Runnable,
};

fn run(judge: &Judge, prepared: &PreparedProblem, reference: &Runnable, case: &Case) -> CaseResult {
    judge.runner.run_case(prepared, reference, case, RunOptions::default())
}

/// Only a pass is remembered, as a failure may be mended by installing something.
fn failures(
    judge: &Judge,
    prepared: &PreparedProblem,
    reference: &Runnable,
    cases: &[Case],
) -> Result<Vec<(Case, CaseResult)>, Fault> {
    let (rules, tools) = (prepared.rules_digest()?, prepared.tools_fingerprint(&judge.builder)?);
    let key = Digest::of("suite proof", &(rules, tools, &reference.fingerprint, cases))?;
    if !judge.settings.proofs.is_fresh && judge.cache.get(&key).is_some() {
        return Ok(Vec::new());
    }
    let run_one =
        |case: &Case| Ok::<_, Fault>((case.clone(), run(judge, prepared, reference, case)));
    let mut failed = judge.workers.try_map(cases, run_one)?;
    // A test that scores itself has worked, whatever it gave.
    failed.retain(|(_, result)| result.verdict != Verdict::Ac && result.credit.is_none());
    if failed.is_empty() {
        judge.cache.get_or_make(&key, |_| Ok::<_, Fault>(()))?;
    }
    Ok(failed)
}

fn passes_in_one_process(
    judge: &Judge,
    prepared: &mut PreparedProblem,
    reference: &Runnable,
    case: &Case,
) -> bool {
    if prepared.problem.rules.shared_process {
        return false;
    }
    prepared.problem.rules.shared_process = true;
    let has_passed = run(judge, prepared, reference, case).earns_anything();
    prepared.problem.rules.shared_process = false;
    has_passed
}

/// Why the suite can give no verdict, if that is so.
fn flaw(judge: &Judge, prepared: &mut PreparedProblem) -> Result<Option<String>, Fault> {
    let rules = &prepared.problem.rules;
    let is_joined = rules.task.suite().is_some_and(|suite| suite.joined.is_some());
    if is_joined && !rules.shared_process {
        let why = "JUnit's tests run in the submission's own process, where one that is written to cheat can read them and fool them. Set `shared_process = true` in judge.toml to allow that";
        return Ok(Some(why.into()));
    }
    let binding = references(&prepared.problem, judge.settings.proofs.is_binding);
    let programs: Vec<Program> = binding.into_iter().cloned().collect();
    let (mut unproven, mut setback) = (prepared.problem.tests.cases.clone(), None);
    let mut compile_error = None;
    for program in &programs {
        let request = BuildRequest::submission(program, &prepared.problem);
        let reference = match judge.builder.build(request, BuildProfile::Release) {
            Ok(reference) => reference,
            Err(failure @ BuildFailure::Rejected(_)) if is_joined => {
                let (label, error) = (&program.label, failure.message());
                compile_error = Some(format!(
                    "the suite is unproven, as it does not build with the reference {label}: {error}"
                ));
                continue;
            }
            // One that does not build by itself says nothing of the tests.
            Err(_) => continue,
        };
        let failed = failures(judge, prepared, &reference, &unproven)?;
        unproven = failed.iter().map(|(case, _)| case.clone()).collect();
        let Some((case, result)) = failed.into_iter().next() else { return Ok(None) };
        setback = Some((&program.label, reference, case, result));
    }
    let Some((label, reference, case, result)) = setback else { return Ok(compile_error) };
    let (name, CaseResult { verdict, message, .. }) = (&case.name, &result);
    Ok(Some(if *verdict == Verdict::Je {
        format!("{name}: {message}")
    } else if passes_in_one_process(judge, prepared, &reference, &case) {
        format!(
            "the test {name} cannot work across processes. Set `shared_process = true` to run it in the submission's, where the reference {label} passes. Across two it gets {verdict}: {message}"
        )
    } else {
        format!(
            "the suite is unproven, as the reference {label} gets {verdict} on {name}: {message}"
        )
    }))
}

/// A solver that is no reference may be the program that the user is still writing, so what it shows
/// of the suite is only a note.
fn note_on_solver(judge: &Judge, prepared: &mut PreparedProblem) -> Result<Option<String>, Fault> {
    let problem = &prepared.problem;
    let has_reference = !references(problem, judge.settings.proofs.is_binding).is_empty();
    let Some(solver) = problem.jury.solver.clone() else { return Ok(None) };
    if has_reference || problem.rules.shared_process {
        return Ok(None);
    }
    let request = BuildRequest::submission(&solver, problem);
    let Ok(build) = judge.builder.build(request, BuildProfile::Release) else { return Ok(None) };
    let failed = failures(judge, prepared, &build, &problem.tests.cases)?;
    let Some((case, _)) = failed.first() else { return Ok(None) };
    if !passes_in_one_process(judge, prepared, &build, case) {
        return Ok(None);
    }
    Ok(Some(format!(
        "{} passes the test {} only in one process; if it is right, set `shared_process = true`",
        solver.label, case.name
    )))
}

pub fn prove_suite(
    judge: &Judge,
    prepared: &mut PreparedProblem,
    listen: Listener,
) -> Result<(), Fault> {
    if prepared.problem.rules.task.suite().is_none() || prepared.fault().is_some() {
        return Ok(());
    }
    listen(Event::Stage("trying the tests on the reference"));
    prepared.is_proving_suite = true;
    if let Some(why) = flaw(judge, prepared)? {
        prepared.checker = Err(Fault::Problem(why));
    }
    let note = note_on_solver(judge, prepared)?;
    prepared.problem.notes.extend(note);
    prepared.is_proving_suite = false;
    Ok(())
}
