//! Collects a student's files for an output-only problem into one folder, however they were handed in.

use std::path::Path;

use judge_base::Fault;
use judge_model::{Program, Source};

use super::gather::{self, HandIn};
use super::matching;
use super::work::{Candidate, NoProgram, Work};
use crate::course::Course;

/// Gives nothing if the student has only programs, one of which is then run to make the outputs.
pub fn collect(
    hand_in: &HandIn,
    problem: &str,
    course: &Course,
    folder: &Path,
) -> Option<Result<Work, NoProgram>> {
    if let Some(fault) = &hand_in.fault {
        return Some(Err(NoProgram::Unreadable(fault.clone())));
    }
    let mut files: Vec<_> = hand_in
        .files
        .iter()
        .filter(|file| !matching::is_for_other_problem(&file.name, problem, course))
        .collect();
    // A later upload replaces an earlier one's file of the same name.
    files.sort_by_key(|file| (file.attempt, file.dates.upload_number));
    let first = files.iter().find(|file| !course.is_source(&file.path))?;
    let label = first.label.strip_suffix(&format!("/{}", first.name)).unwrap_or(&first.label);
    for file in &files {
        if let Err(error) = gather::copy(&file.path, &folder.join(&file.name)) {
            let fault = Fault::Machine(format!("cannot read {label}: {error}"));
            return Some(Err(NoProgram::Unreadable(fault)));
        }
    }
    let program = Program { alone: true, ..Program::new(label, Source::Path(folder.into())) };
    let (name, remarks) = (first.name.clone(), hand_in.skipped.clone());
    let candidates = vec![Candidate { program, name, is_unclaimed: false, remarks }];
    Some(Ok(Work { candidates, doubt: hand_in.unopened_fault() }))
}
