//! Proves a problem's checker, interactor or manager.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use judge_base::{Fault, text};
use judge_model::{JudgingRules, Protocol, Role, Task, Verdict};

use super::controls::{Controls, Outcome};
use super::full_score::set_full_scores;
use super::interactor_output;
use super::junk::{self, Junk, JunkFate, try_junk};
use super::reference::{Evidence, references};
use crate::check::answer_form::is_blank;
use crate::check::{InteractorOutput, Manner};
use crate::files::write_fresh;
use crate::prepared::{Doubt, Proof};
use crate::{Event, Judge, Listener, PreparedProblem};

/// Such as "the checker tools/checker.py".
fn name_tools(rules: &JudgingRules) -> String {
    let mut names: Vec<_> =
        rules.tools().map(|(role, tool)| format!("the {role} {}", tool.program.label)).collect();
    names.dedup();
    names.join(" with ")
}

/// Whether the tools can judge an output with no program being run.
fn judges_outputs(rules: &JudgingRules) -> bool {
    rules.judges_saved_output() && rules.task.tools().is_empty()
}

/// The checker's outcomes on the answers, up to the first that it hangs on.
fn check_answers(controls: &Controls) -> Result<Vec<Option<Outcome>>, Fault> {
    let has_hung = AtomicBool::new(false);
    controls.judge.workers.try_map(&controls.cases, |case| {
        if case.answer.path().is_none() || has_hung.load(Relaxed) {
            return Ok(None);
        }
        let outcome = controls.check(case, None)?;
        has_hung.fetch_or(outcome.manner == Manner::PassedLimit, Relaxed);
        Ok(Some(outcome))
    })
}

/// Why tools that have passed nothing never could, if that can be shown with no right output at hand.
fn hopelessness(controls: &Controls) -> Result<Option<String>, Fault> {
    let (prepared, case) = (controls.prepared, &controls.cases[0]);
    let rules = &prepared.problem.rules;
    if let Task::Interactive(interactor) = &rules.task {
        let interactor = prepared.tool(Role::Interactor, interactor)?;
        let failure = controls.with_files(case, |files, launcher| {
            write_fresh(&files.output, b"")?;
            interactor.failure_before_any_reply(&files, launcher)
        })?;
        return Ok(failure.map(|fault| {
            format!("on {}, before a program had said anything, {fault}", case.name)
        }));
    } else if !judges_outputs(rules) {
        return Ok(None);
    }
    let outcome = controls.check(case, Some(junk::TEXT))?;
    let checker = &prepared.checker()?.programs()[0];
    if outcome.earns_anything || outcome.manner == Manner::PassedLimit {
        return Ok(None);
    }
    let ignores_output = controls.with_files(case, |files, launcher| {
        write_fresh(&files.output, junk::TEXT)?;
        checker.ignores_output(&files, launcher)
    })?;
    // Of several checkers, the first may look only at the input.
    if !ignores_output || rules.tools().count() > 1 {
        return Ok(None);
    }
    let (tools, got) = (name_tools(rules), outcome.describe());
    Ok(Some(format!("{tools} never reads the output of {}, and gives it {got}", case.name)))
}

/// What is amiss if junk met this fate, and whether that fails the proof.
fn junk_complaint(rules: &JudgingRules, fate: Option<JunkFate>) -> Option<(String, bool)> {
    let tools = name_tools(rules);
    // Nobody needs to name the default protocol, so to name it says that exit code 0 is meant.
    let is_meant = !rules.is_protocol_assumed
        && rules.tools().all(|(_, tool)| tool.protocol == Protocol::Testlib);
    let accepts_junk = format!("{tools} gives junk the full score on every case");
    Some(match fate {
        Some(JunkFate::LosesPoints) => return None,
        None => (format!("{accepts_junk} that it was tried on"), false),
        Some(JunkFate::FailsOnlyToParse) => {
            let advice =
                "if any output of the answer's form is right, say so by naming its --protocol";
            let text = format!(
                "{tools} accepts every wrong output that it was given and could parse\n{advice}"
            );
            (text, rules.is_protocol_assumed && rules.objective.is_none())
        }
        Some(JunkFate::NearMissIsNoticedYetEarnsAll) => {
            let advice = "its message tells them from the answer, but its verdict does not; does it \
                          exit with 1 for a wrong output? If they are right, say so by naming its --protocol";
            let text = format!("{tools} accepts wrong outputs of the answer's form on every case");
            (format!("{text}\n{advice}"), rules.is_protocol_assumed)
        }
        Some(JunkFate::SilenceEarnsAll) if judges_outputs(rules) => {
            let advice = "does it compare only as much as the output holds, as `zip` does? If an \
                          empty output is right, make the answers empty";
            (format!("{tools} gives an empty output the full score on every case\n{advice}"), true)
        }
        Some(JunkFate::SilenceEarnsAll) => (
            format!("{tools} gives a program that says nothing the full score on every case"),
            rules.is_protocol_assumed,
        ),
        // Any text may be right, but only a checker can be meant so in another protocol than testlib's.
        Some(JunkFate::NonsenseEarnsAll) => (
            format!(
                "{accepts_junk}, if the junk is nonsense\nif any text is right, say so by naming its --protocol"
            ),
            if judges_outputs(rules) { rules.is_protocol_assumed } else { !is_meant },
        ),
        Some(JunkFate::EarnsAll) if is_meant => (accepts_junk, false),
        Some(JunkFate::EarnsAll) => {
            let advice = "if it speaks another protocol, name that with --protocol; if any output \
                          is right, let it exit with 0 and say --protocol testlib";
            (format!("{accepts_junk}\n{advice}"), true)
        }
        Some(JunkFate::IsNoticedYetEarnsAll) => {
            let advice = "its message tells wrong outputs from the answer, but its verdict does \
                          not; does it reply as its --protocol says?";
            (format!("{tools} gives wrong outputs the full score on every case\n{advice}"), true)
        }
    })
}

/// Why the interactor's output file cannot be compared with the answers, if it cannot.
fn lack_of_answers(controls: &Controls) -> Result<Option<String>, Fault> {
    let mut are_blank = true;
    for case in &controls.cases {
        let Some(path) = case.answer.path() else {
            return Ok(Some(format!("{} has no answer", case.name)));
        };
        are_blank = are_blank && is_blank(path)?;
    }
    Ok(if are_blank { Some("the answers are empty".into()) } else { None })
}

/// Gathers the `evidence`, and says what it shows.
fn prove(controls: &Controls, evidence: &mut Evidence) -> Result<Proof, Fault> {
    let problem = &controls.prepared.problem;
    let (rules, tools) = (&problem.rules, name_tools(&problem.rules));
    if controls.prepared.proof.interactor_output == InteractorOutput::Result
        && let Some(lack) = lack_of_answers(controls)?
    {
        return Ok(Proof::failed(format!(
            "{tools} leaves the verdict to a checker of its output file, but there is no checker \
             program and {lack}\nadd the checker, or the answers that the file must match"
        )));
    }
    let mut answers = Vec::new();
    if judges_outputs(rules) {
        answers = controls.remembered(&"answers", || check_answers(controls))?;
    }
    let mut with_points = Vec::new();
    for (at, outcome) in answers.iter().enumerate() {
        let Some(outcome) = outcome else { continue };
        if outcome.manner == Manner::OtherProtocol {
            return Ok(Proof::failed(outcome.message.clone()));
        }
        evidence.add(at, outcome);
        // An answer that is only a hint may earn a part of the points, so a reference has a say too.
        if outcome.points().is_some() && rules.objective.is_none() {
            with_points.push(at);
        }
    }
    let unproven_by_answers = evidence.unproven().len();
    let is_binding = controls.judge.settings.proofs.is_binding;
    evidence.add_references(controls, &references(problem, is_binding), with_points)?;
    let rejections = [Verdict::Wa, Verdict::Pe, Verdict::Je];
    if let Some(setback) = evidence.decisive_setback(problem, &rejections) {
        let (label, description) = (&setback.label, &setback.description);
        return Ok(Proof::failed(format!("under {tools}, the reference {label} {description}")));
    }

    let unproven = evidence.unproven();
    if unproven.len() == controls.cases.len()
        && let Some(why) = controls.remembered(&"hopelessness", || hopelessness(controls))?
    {
        return Ok(Proof::failed(why));
    }
    let mut proof = Proof {
        takes_answers_as_hints: !answers.is_empty() && unproven.len() < unproven_by_answers,
        ..Proof::default()
    };
    let junk = if judges_outputs(rules) { Junk::Outputs } else { Junk::Talkers };
    let fate = try_junk(controls, &junk, &evidence.right)?;
    if let Some((complaint, fails)) = junk_complaint(rules, fate) {
        proof.accepts_junk = !matches!(
            fate,
            Some(JunkFate::NonsenseEarnsAll | JunkFate::NearMissIsNoticedYetEarnsAll)
        );
        if fails {
            return Ok(Proof { accepts_junk: proof.accepts_junk, ..Proof::failed(complaint) });
        }
        proof.warning = Some(complaint);
    }

    // Where there are raw scores, an answer is seldom an output.
    let rejected_answer = unproven.iter().find_map(|&at| Some((at, answers.get(at)?.as_ref()?)));
    if let Some((at, outcome)) = rejected_answer
        && rules.objective.is_none()
    {
        let (case, got) = (&controls.cases[at].name, text::head(outcome.describe().as_bytes(), 1));
        let text = format!("{tools} does not accept the answer of {case} ({got})");
        let has_other_reference = problem.jury.solver.is_some() || proof.takes_answers_as_hints;
        if proof.warning.is_none() && (is_binding || !has_other_reference) {
            proof.warning = Some(format!(
                "{text}; if answers are only hints, a solution in submissions/accepted will prove it"
            ));
        }
        proof.awaits_class = controls.judge.settings.proofs.has_class;
        proof.doubt = Some(Doubt { text, is_suspicion: true, cases: controls.names_of(&unproven) });
    } else if !unproven.is_empty() {
        proof.doubt = Some(evidence.doubt(controls, &tools));
    }
    // A checker that hung may only have been kept waiting by other work on the machine.
    let has_hung = answers.iter().flatten().any(|outcome| outcome.manner == Manner::PassedLimit);
    if !has_hung || unproven.is_empty() {
        controls.keep()?;
    }
    Ok(proof)
}

/// Sets the problem's proof, and the full score of each case. What a command that goes on
/// regardless should say is added to the problem's notes.
pub fn prove_tools(
    judge: &Judge,
    prepared: &mut PreparedProblem,
    listen: Listener,
) -> Result<(), Fault> {
    if prepared.problem.rules.tools().next().is_none() || prepared.fault().is_some() {
        return Ok(());
    }
    let mut controls = Controls::new(judge, prepared, &prepared.problem.tests.cases)?;
    let interactor_output = interactor_output::purpose(&controls)?;
    if interactor_output != InteractorOutput::Log {
        controls.keep()?;
        prepared.proof.interactor_output = interactor_output;
        prepared.set_up_checker();
        controls = Controls::new(judge, prepared, &prepared.problem.tests.cases)?;
    }
    let mut right = HashMap::<Arc<str>, Outcome>::new();
    let mut proof = Proof::default();
    if !controls.cases.is_empty() {
        listen(Event::Stage("trying the problem's tools"));
        let mut evidence = Evidence::new(&controls);
        proof = prove(&controls, &mut evidence)?;
        // What junk earns too is no measure of a right output.
        if proof.accepts_junk {
            evidence.right.clear();
        }
        for (case, outcome) in controls.cases.iter().zip(evidence.right) {
            right.extend(outcome.map(|outcome| (case.name.clone(), outcome)));
        }
    }
    let notes = &mut prepared.problem.notes;
    notes.extend(proof.warning.clone());
    if !judge.settings.proofs.is_binding {
        notes.extend(proof.failure.iter().map(Fault::to_string));
    }
    set_full_scores(&mut prepared.problem, &right);
    prepared.proof = Proof { interactor_output, ..proof };
    prepared.set_up_checker();
    Ok(())
}
