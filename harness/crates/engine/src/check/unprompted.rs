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
use judge_model::{CaseResult, Verdict};

use super::answer_prompts::{AnswerPrompts, AnswerReading};
use super::answers::ProblemAnswers;
use super::checker_files::CheckerFiles;
use super::prompts::{self, PromptRemoval, ResultLines};
use crate::files::fresh_file;
use crate::judgement::Judgement;

/// The low bits of a case's `prompt_readings` are the readings under which it holds. One of these
/// says that its output rules out all that remove more, on every case.
const LIMITS: [(PromptRemoval, u32); 2] =
    [(PromptRemoval::Greeting, 1 << 30), (PromptRemoval::OwnLine, 1 << 31)];
const READINGS: usize = AnswerReading::ALL.len() * PromptRemoval::ALL.len();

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

/// Gives nothing for a reading that earns nothing, or that the checker failed on.
fn earnings(judgement: &Result<Judgement, Fault>) -> Option<(bool, f64)> {
    let judgement = judgement.as_ref().ok()?;
    judgement.earns_anything().then(|| judgement.worth())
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
    let most = prompts::most_removal(&marked, results);
    let outputs = removals
        .filter(|removal| *removal <= most)
        .map(|removal| (removal as usize, Ok(prompts::remove(&marked, removal, results))));
    let outputs = variants(outputs, &folder.join("unprompted-output"))?;
    let read_answer = |reading| match answers {
        Some(answers) => answers.without_prompts(&answer, &files.input, reading),
        None => Ok(answer.clone()),
    };
    let answers = AnswerReading::ALL.into_iter().map(read_answer).enumerate();
    let answers = variants(answers, &folder.join("unprompted-answer"))?;

    let (mut best, mut readings) = (None, 0);
    for answer in &answers {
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
    readings |= LIMITS.iter().find(|(limit, _)| *limit == most).map_or(0, |(_, bit)| *bit);
    let mut best = best.expect("the usual reading is always tried")?;
    best.prompt_readings = readings;
    if !best.earns_anything() && !marked.contains(&prompts::MARK) {
        let bare = prompts::remove_all_possible(&marked, results);
        if bare != marked {
            let bare = store(folder.join("unprompted-output"), &bare)?;
            for answer in &answers {
                let judgement = check_as_printed(&files.with(&answer.path, &bare)?, false);
                best.may_have_prompts |= earnings(&judgement).is_some();
            }
        }
    }
    Ok(best)
}

/// Chooses the reading under which the most of a submission's cases hold, and fails those that need another.
pub fn hold_to_one_reading(cases: &mut [CaseResult]) {
    let all = cases.iter().fold(0, |all, case| all | case.prompt_readings);
    if all == 0 {
        return;
    }
    let limit = LIMITS.iter().find(|(_, bit)| all & bit != 0);
    let is_allowed =
        |at: &usize| limit.is_none_or(|(most, _)| at % PromptRemoval::ALL.len() <= *most as usize);
    let holding = |bit: &u32| cases.iter().filter(|case| case.prompt_readings & bit != 0).count();
    let allowed = (0..READINGS).rev().filter(is_allowed).map(|at| 1 << at);
    let chosen = allowed.max_by_key(holding).unwrap_or_default();
    for case in cases {
        let readings = std::mem::take(&mut case.prompt_readings) & ((1 << READINGS) - 1);
        if readings != 0 && readings & chosen == 0 {
            case.message =
                "it passes only if other text is taken for a prompt than on the other cases".into();
            case.public_message = case.message.clone();
            // The case would pass if it were run again by itself, so it gets no "again:" command.
            (case.verdict, case.credit, case.detail) = (Verdict::Wa, None, None);
        }
    }
}
