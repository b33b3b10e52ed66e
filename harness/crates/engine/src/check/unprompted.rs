//! Checks an output under `ignore_prompts`, by asking the ordinary checker about each *reading*:
//! the output and the answer, each with more or fewer of their possible prompts removed.
//!
//! A case's result says under which readings it holds. One reading is then chosen for the whole
//! submission, or a program could have the same words taken for a prompt in one case and for its
//! result in another.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use judge_base::Fault;
use judge_model::{CaseResult, Credit, Verdict};

use super::answer_prompts::{AnswerPrompts, AnswerReading};
use super::answers::ProblemAnswers;
use super::checker_files::CheckerFiles;
use super::prompts::{self, PromptRemoval, ResultLines};
use crate::files::fresh_file;
use crate::judgement::Judgement;

fn store(path: PathBuf, bytes: &[u8]) -> Result<PathBuf, Fault> {
    fresh_file(&path)?.write_all(bytes)?;
    Ok(path)
}

/// The output as the program printed it, without the marks that the driver added.
pub fn without_prompt_marks(marked: &[u8]) -> Vec<u8> {
    prompts::remove(marked, PromptRemoval::Nothing, &ResultLines::new())
}

/// Takes the prompts out of an output that is to become an answer.
pub fn remove_prompts(recorded: &Path) -> Result<(), Fault> {
    let rest = prompts::remove(&fs::read(recorded)?, PromptRemoval::USUAL, &ResultLines::new());
    store(recorded.into(), &rest).map(drop)
}

/// A file that is the same under several readings of it.
struct Variant {
    path: PathBuf,
    digest: blake3::Hash,
    /// The indices of those readings.
    readings: Vec<usize>,
}

/// Writes each distinct text once, at a path that starts with `stem`.
fn variants(
    texts: impl Iterator<Item = (usize, Result<Vec<u8>, Fault>)>,
    stem: &Path,
) -> Result<Vec<Variant>, Fault> {
    let mut variants = Vec::<Variant>::new();
    for (reading, text) in texts {
        let text = text?;
        let digest = blake3::hash(&text);
        match variants.iter_mut().find(|variant| variant.digest == digest) {
            Some(variant) => variant.readings.push(reading),
            None => {
                let path = store(stem.with_extension(reading.to_string()), &text)?;
                variants.push(Variant { path, digest, readings: vec![reading] });
            }
        }
    }
    Ok(variants)
}

/// Orders judgements by what they earn. Gives nothing for one that earns nothing.
fn earnings(judgement: &Result<Judgement, Fault>) -> Option<(bool, f64)> {
    let judgement = judgement.as_ref().ok()?;
    let (Credit::Share(score) | Credit::Points(score)) =
        judgement.credit.unwrap_or(Credit::Share(0.0));
    let is_accepted = judgement.verdict == Verdict::Ac;
    (is_accepted || score > 0.0).then_some((is_accepted, score))
}

/// Gives the best judgement of any reading, or that of the usual one if none earns anything.
/// Without `answers`, the answer is left as it is. The readings are written in `folder`.
/// `check_as_printed` is also told whether the reading is the usual one.
pub fn check(
    files: &CheckerFiles,
    folder: &Path,
    answers: Option<&ProblemAnswers>,
    mut check_as_printed: impl FnMut(&CheckerFiles, bool) -> Result<Judgement, Fault>,
) -> Result<Judgement, Fault> {
    let (marked, answer) = (fs::read(&files.output)?, fs::read(&files.answer)?);
    let removals = [PromptRemoval::USUAL].into_iter().chain(PromptRemoval::ALL);
    let results = match answers {
        Some(answers) => &answers.prompts()?.result_lines,
        None => &AnswerPrompts::of(std::slice::from_ref(&answer)).result_lines,
    };
    let outputs =
        removals.map(|removal| (removal as usize, Ok(prompts::remove(&marked, removal, results))));
    let outputs = variants(outputs, &folder.join("unprompted-output"))?;
    let read_answer = |reading| match answers {
        Some(answers) => answers.without_prompts(&answer, &files.input, reading),
        None => Ok(answer.clone()),
    };
    let answers = AnswerReading::ALL.into_iter().map(read_answer).enumerate();

    let (mut best, mut readings) = (None, 0);
    for answer in variants(answers, &folder.join("unprompted-answer"))? {
        for output in &outputs {
            let judgement =
                check_as_printed(&files.with(&answer.path, &output.path)?, best.is_none());
            let earned = earnings(&judgement);
            if best.as_ref().is_none_or(|best| earned > earnings(best)) {
                (best, readings) = (Some(judgement), 0);
            }
            if earned.is_some() && earned == best.as_ref().and_then(earnings) {
                for of_answer in &answer.readings {
                    for of_output in &output.readings {
                        readings |= 1 << (of_answer * PromptRemoval::ALL.len() + of_output);
                    }
                }
            }
        }
    }
    Ok(Judgement { prompt_readings: readings, ..best.expect("the usual reading is always tried")? })
}

/// Chooses the reading under which the most of a submission's cases hold, and fails those that need another.
pub fn hold_to_one_reading(cases: &mut [CaseResult]) {
    if cases.iter().all(|case| case.prompt_readings == 0) {
        return;
    }
    let holding = |bit: &u32| cases.iter().filter(|case| case.prompt_readings & bit != 0).count();
    let chosen = (0..u32::BITS).rev().map(|at| 1 << at).max_by_key(holding).unwrap_or_default();
    for case in cases {
        let readings = std::mem::take(&mut case.prompt_readings);
        if readings != 0 && readings & chosen == 0 {
            case.message =
                "it passes only if other text is taken for a prompt than on the other cases".into();
            case.public_message = case.message.clone();
            // The case would pass if it were run again by itself, so it gets no "again:" command.
            (case.verdict, case.credit, case.detail) = (Verdict::Wa, None, None);
        }
    }
}
