//! Checks an output under `ignore_prompts`, by asking the ordinary checker about each reading of it.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use judge_base::Fault;
use judge_model::Verdict;
use judge_sandbox::Launcher;

use super::prompts::{self, PromptGuess, PromptRemoval};
use super::{CheckerFiles, Judgement, OutputChecker};
use crate::files::fresh_file;

fn store(path: PathBuf, bytes: &[u8]) -> Result<PathBuf, Fault> {
    fresh_file(&path)?.write_all(bytes)?;
    Ok(path)
}

/// Takes the prompts out of an output that is to become an answer.
pub fn remove_prompts(recorded: &Path) -> Result<(), Fault> {
    store(recorded.into(), &prompts::remove(&fs::read(recorded)?, PromptRemoval::USUAL)).map(drop)
}

/// If no reading passes, the judgement is that of the usual one.
pub fn check(
    checker: &OutputChecker,
    files: &CheckerFiles,
    launcher: &mut Launcher,
) -> Result<Judgement, Fault> {
    let (marked, folder) = (fs::read(&files.output)?, launcher.private_folder().to_owned());
    let mut answers = vec![files.answer.clone()];
    // An answer that was saved from a terminal holds the reference's prompts.
    if checker.programs.is_empty() {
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
            let judgement = checker.check_as_printed(&files.with(answer, &output)?, launcher);
            if judgement.as_ref().is_ok_and(|judgement| judgement.verdict == Verdict::Ac) {
                return judgement;
            }
            usual.get_or_insert(judgement);
        }
    }
    usual.expect("the usual reading is always tried")
}
