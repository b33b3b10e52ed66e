//! Checks an output under `ignore_prompts`, by asking the ordinary checker about each *reading*
//! of it: the output with more or fewer of its possible prompts removed.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use judge_base::Fault;
use judge_model::Verdict;

use super::checker_files::CheckerFiles;
use super::prompts::{self, PromptGuess, PromptRemoval};
use crate::files::fresh_file;
use crate::judgement::Judgement;

fn store(path: PathBuf, bytes: &[u8]) -> Result<PathBuf, Fault> {
    fresh_file(&path)?.write_all(bytes)?;
    Ok(path)
}

/// The output as the program printed it, without the marks that the driver added.
pub fn without_prompt_marks(marked: &[u8]) -> Vec<u8> {
    prompts::remove(marked, PromptRemoval::Nothing)
}

/// Takes the prompts out of an output that is to become an answer.
pub fn remove_prompts(recorded: &Path) -> Result<(), Fault> {
    store(recorded.into(), &prompts::remove(&fs::read(recorded)?, PromptRemoval::USUAL)).map(drop)
}

/// If no reading passes, the judgement is that of the usual one. The readings are written in `folder`.
pub fn check(
    files: &CheckerFiles,
    folder: &Path,
    is_built_in: bool,
    mut check_as_printed: impl FnMut(&CheckerFiles) -> Result<Judgement, Fault>,
) -> Result<Judgement, Fault> {
    let marked = fs::read(&files.output)?;
    let mut answers = vec![files.answer.clone()];
    // An answer that was saved from a terminal holds the reference's prompts.
    if is_built_in {
        let answer = fs::read(&files.answer)?;
        let rest = prompts::remove_by_wording(&answer, PromptGuess::Certain);
        if rest != answer && !rest.trim_ascii().is_empty() {
            answers.insert(0, store(folder.join("unprompted-answer"), &rest)?);
        }
    }
    let (mut usual, mut lengths_tried) = (None, Vec::new());
    for removal in [PromptRemoval::USUAL].into_iter().chain(PromptRemoval::ALL) {
        let reading = prompts::remove(&marked, removal);
        // Each reading is a part of the one before, so two of one length are the same.
        if lengths_tried.contains(&reading.len()) {
            continue;
        }
        lengths_tried.push(reading.len());
        let output = store(folder.join("unprompted-output"), &reading)?;
        for answer in &answers {
            let judgement = check_as_printed(&files.with(answer, &output)?);
            if judgement.as_ref().is_ok_and(|judgement| judgement.verdict == Verdict::Ac) {
                return judgement;
            }
            usual.get_or_insert(judgement);
        }
    }
    usual.expect("the usual reading is always tried")
}
