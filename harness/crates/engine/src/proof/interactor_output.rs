//! Finds what a testlib interactor's output file is for, in a problem with no checker program.
//!
//! One interactor writes the program's final reply there, and leaves it to be compared with the
//! answer. Another gives the whole verdict itself, and writes only a log, such as a count of queries.

use std::fs;
use std::sync::Arc;

use judge_base::{Fault, TempDir, encoding, text};
use judge_model::{Case, Program, Protocol, Task, Verdict};

use super::controls::{Controls, fingerprint};
use super::junk::talker;
use super::reference::{FIRST_CASES, MAX_REFERENCES, references};
use crate::check::answer_form::{is_blank, misspellings, read_if_small};
use crate::check::{InteractorOutput, OutputChecker};
use crate::files::write_fresh;
use crate::{BuildProfile, BuildRequest, RunOptions, Runnable};

/// A longer answer is not put in a command line.
const MAX_SPOKEN_BYTES: usize = 4096;

fn build(controls: &Controls, program: &Program) -> Option<Arc<Runnable>> {
    let request = BuildRequest::submission(program, &controls.prepared.problem);
    controls.judge.builder.build(request, BuildProfile::Release).ok()
}

fn build_talker(controls: &Controls, speech: &str) -> Option<Arc<Runnable>> {
    build(controls, &talker(&controls.prepared.problem.rules.task, speech))
}

/// What the interactor wrote to its output file, if it accepted the program.
fn written(controls: &Controls, program: &Runnable, case: &Case) -> Result<Option<Vec<u8>>, Fault> {
    let folder = TempDir::new()?;
    let file = folder.path().join("written");
    let options = RunOptions { record: Some(&file), ..RunOptions::default() };
    let result = controls.judge.runner.run_case(controls.prepared, program, case, options);
    if result.verdict != Verdict::Ac {
        return Ok(None);
    }
    Ok(Some(fs::read(file)?))
}

/// Like [`written`], for a program that says `speech` whatever it is asked.
fn written_for(controls: &Controls, speech: &[u8], case: &Case) -> Result<Option<Vec<u8>>, Fault> {
    let line = format!("printf '%s\\n' {};", text::shell_word(encoding::decode(speech).trim_end()));
    match build_talker(controls, &line) {
        Some(program) => written(controls, &program, case),
        None => Ok(None),
    }
}

fn is_the_answer(controls: &Controls, output: &[u8], case: &Case) -> Result<bool, Fault> {
    let problem = &controls.prepared.problem;
    let mut checker = OutputChecker::new(problem, Vec::new());
    checker.set_interactor_output(problem, InteractorOutput::Result);
    controls.with_files(case, |files, launcher| {
        write_fresh(&files.output, output)?;
        Ok(checker.check(&files, launcher)?.verdict == Verdict::Ac)
    })
}

/// Whether the interactor accepts, on every case, a program that always says 1 and one that always
/// says 2, and writes its output file. Those replies are seldom out of range, and not both right.
fn only_takes_notes(controls: &Controls) -> Result<bool, Fault> {
    let mut has_written = false;
    for reply in [1, 2] {
        let speech = format!("yes {reply} | head -n 200000 &");
        let Some(program) = build_talker(controls, &speech) else { return Ok(false) };
        for case in &controls.cases {
            let Some(notes) = written(controls, &program, case)? else { return Ok(false) };
            has_written |= !notes.is_empty();
        }
    }
    Ok(has_written)
}

/// What it shows if right dialogues left the answer on all of the cases, or on none.
fn shown_by(matches: &[bool]) -> Option<InteractorOutput> {
    match (matches.contains(&true), matches.contains(&false)) {
        (true, false) => Some(InteractorOutput::Result),
        (false, true) => Some(InteractorOutput::Log),
        _ => None,
    }
}

fn shown_by_reference(
    controls: &Controls,
    reference: &Runnable,
    cases: &[&Case],
) -> Result<Option<InteractorOutput>, Fault> {
    let mut matches = Vec::new();
    for case in cases {
        let Some(output) = written(controls, reference, case)? else { return Ok(None) };
        matches.push(is_the_answer(controls, &output, case)?);
    }
    Ok(shown_by(&matches))
}

/// A program that just says the answer may stand in for a reference. If the interactor accepts it
/// but no other reply of that form, it needs no help to judge.
fn shown_by_answers(
    controls: &Controls,
    cases: &[&Case],
) -> Result<Option<InteractorOutput>, Fault> {
    let mut matches = Vec::new();
    for case in cases {
        let answer = case.answer.path().map(read_if_small).transpose()?.flatten();
        let Some(answer) = answer.filter(|text| text.len() <= MAX_SPOKEN_BYTES) else { continue };
        let Some(output) = written_for(controls, &answer, case)? else { return Ok(None) };
        let is_match = is_the_answer(controls, &output, case)?;
        if !is_match {
            for wrong in misspellings(&answer) {
                if written_for(controls, &wrong, case)?.is_some() {
                    return Ok(None);
                }
            }
        }
        matches.push(is_match);
    }
    Ok(shown_by(&matches))
}

pub fn purpose(controls: &Controls) -> Result<InteractorOutput, Fault> {
    let Controls { judge, prepared, .. } = controls;
    let problem = &prepared.problem;
    let (rules, unchosen) = (&problem.rules, &problem.unchosen_cases);
    let has_output_file =
        matches!(&rules.task, Task::Interactive(tool) if tool.protocol == Protocol::Testlib);
    if !has_output_file || rules.checker.comparison().is_none() || rules.objective.is_some() {
        return Ok(InteractorOutput::Log);
    }
    let takes_notes = controls.remembered(&("only takes notes", unchosen.len()), || {
        if !only_takes_notes(controls)? {
            return Ok(false);
        }
        let others = Controls::new(judge, prepared, unchosen)?;
        Ok(others.cases.is_empty() || only_takes_notes(&others)?)
    })?;
    if takes_notes {
        return Ok(InteractorOutput::Result);
    }

    let mut answered = Vec::new();
    for case in &controls.cases {
        if answered.len() < FIRST_CASES
            && let Some(answer) = case.answer.path()
            && !is_blank(answer)?
        {
            answered.push(case);
        }
    }
    if answered.is_empty() {
        return Ok(InteractorOutput::Log);
    }
    let programs = references(problem, judge.settings.proofs.is_binding);
    for reference in programs.iter().filter_map(|one| build(controls, one)).take(MAX_REFERENCES) {
        let what = ("output file", fingerprint(judge, &reference)?);
        let shown =
            controls.remembered(&what, || shown_by_reference(controls, &reference, &answered))?;
        if let Some(purpose) = shown {
            return Ok(purpose);
        }
    }
    let shown = controls.remembered(&"output file", || shown_by_answers(controls, &answered))?;
    Ok(match shown {
        Some(purpose) => purpose,
        None if rules.is_checker_named => InteractorOutput::Result,
        None => InteractorOutput::Undecided,
    })
}
