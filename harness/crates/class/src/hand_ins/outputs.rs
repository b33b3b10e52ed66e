//! Collects a student's files for an output-only problem into one folder, however they were handed in.

use std::fs;
use std::path::Path;

use judge_base::Fault;
use judge_model::{Program, Source};

use super::gather::HandIn;
use super::{ChosenProgram, Course, NoProgram, matching};

/// Gives nothing if the student has only programs, one of which is then run to make the outputs.
pub fn collect(
    hand_in: &HandIn,
    problem: &str,
    course: &Course,
    folder: &Path,
) -> Option<Result<ChosenProgram, NoProgram>> {
    let mut files: Vec<_> = hand_in
        .files
        .iter()
        .filter(|file| !matching::is_for_other_problem(&file.name, problem, course))
        .collect();
    // A later attempt replaces an earlier one's file of the same name.
    files.sort_by_key(|file| file.attempt);
    let first = files
        .iter()
        .find(|file| !course.is_source(&file.path))
        .filter(|_| hand_in.fault.is_none())?;
    let copy_all = || {
        files.iter().try_for_each(|file| {
            let to = folder.join(&file.name);
            fs::create_dir_all(to.parent().unwrap_or(folder))?;
            fs::copy(&file.path, to).map(drop)
        })
    };
    let label = first.label.strip_suffix(&format!("/{}", first.name)).unwrap_or(&first.label);
    let program = Program { alone: true, ..Program::new(label, Source::Path(folder.into())) };
    Some(match copy_all() {
        Ok(()) => Ok(ChosenProgram { program, note: hand_in.skipped.join("; ") }),
        Err(error) => {
            Err(NoProgram::Unreadable(Fault::Machine(format!("cannot read {label}: {error}"))))
        }
    })
}
