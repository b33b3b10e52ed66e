//! Picks a student's submission to one problem. The same files always give the same choice.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Result, bail};
use judge_base::{Fault, text};
use judge_languages::Fit;
use judge_model::{Program, Source};

use super::companions::{self, ProgramFiles};
use super::gather::{HandIn, StudentFile};
use super::matching::{NameMatch, is_for_other_problem, name_match};
use super::work::{ChosenProgram, NoProgram};
use crate::course::Course;

/// Why the student has no program for the problem.
fn why_none(hand_in: &HandIn, problem: &str, course: &Course) -> NoProgram {
    if !hand_in.unopened.is_empty() {
        return NoProgram::Unreadable(Fault::Machine(text::some_of(&hand_in.unopened, 300)));
    }
    let names = |wanted: &dyn Fn(&StudentFile) -> bool| {
        let names: Vec<_> =
            hand_in.files.iter().filter(|file| wanted(file)).map(|file| &file.name).collect();
        if names.is_empty() { None } else { Some(text::some_of(&names, 100)) }
    };
    let unknown = names(&|file| name_match(&file.name, problem, course).is_some());
    let unclaimed = names(&|file| {
        course.is_source(&file.path)
            && course.known.iter().all(|any| name_match(&file.name, any, course).is_none())
    });
    let reason = match (unknown, unclaimed) {
        (Some(names), _) => format!("unrecognised: {names} is not source code in a known language"),
        (None, Some(names)) => {
            format!("unrecognised: no file is named after {problem}, and {names} names no problem")
        }
        (None, None) if hand_in.files.is_empty() && hand_in.skipped.is_empty() => {
            "missing: nothing was handed in".into()
        }
        (None, None) if hand_in.files.is_empty() => "unreadable".into(),
        (None, None) => format!("missing: no file for {problem}"),
    };
    let reasons: Vec<_> = [reason].iter().chain(hand_in.skipped.iter().take(3)).cloned().collect();
    NoProgram::Missing(reasons.join(if hand_in.files.is_empty() { ": " } else { "; " }))
}

/// The machine's failure to read any source that the choice or the build could depend on.
fn fault_in(hand_in: &HandIn, problem: &str, course: &Course) -> Option<Fault> {
    let sources = hand_in.files.iter().filter(|file| course.is_source(&file.path));
    let mut unreadable =
        sources.filter_map(|file| Some((file, std::fs::File::open(&file.path).err()?)));
    hand_in.fault.clone().or_else(|| {
        let (file, error) =
            unreadable.find(|(file, _)| !is_for_other_problem(&file.name, problem, course))?;
        Some(Fault::Machine(format!("cannot read {}: {error}", file.name)))
    })
}

/// The program that starts from one of the files with a `fit`, without the files for other problems.
fn program_files<'a>(
    hand_in: &'a HandIn,
    problem: &str,
    course: &Course,
    fit: impl Fn(&StudentFile) -> Option<Fit>,
) -> Option<ProgramFiles<'a>> {
    let may_help = |file: &StudentFile| !is_for_other_problem(&file.name, problem, course);
    companions::find(hand_in, problem, course.languages, fit, may_help)
}

/// The program that the `files` make. `remarks` go into its note.
fn program(files: &ProgramFiles, mut remarks: Vec<String>, course: &Course) -> ChosenProgram {
    let (StudentFile { label, path, root, notes, .. }, languages) = (files.main, course.languages);

    let chosen_language = course.language.filter(|id| languages[*id].is_source(path));
    let is_own_crate = |folder: &&Path| {
        path.ends_with("src/main.rs")
            && folder.join("Cargo.toml").is_file()
            && root.as_ref().is_some_and(|root| folder.starts_with(root))
    };
    let program = match path.ancestors().nth(2).filter(is_own_crate) {
        Some(folder) => {
            Program::new(label.trim_end_matches("/src/main.rs"), Source::Path(folder.into()))
        }
        None => Program {
            reach: root.iter().cloned().collect(),
            companions: files.companions.iter().map(|file| file.path.clone()).collect(),
            language: chosen_language.map(Into::into),
            ..Program::new(label, Source::Path(path.clone()))
        },
    };
    remarks.extend_from_slice(notes);
    ChosenProgram { program: Program { alone: true, ..program }, note: remarks.join("; ") }
}

/// The student's most likely program for `problem`.
pub fn best(hand_in: &HandIn, problem: &str, course: &Course) -> Result<ChosenProgram, NoProgram> {
    if let Some(fault) = fault_in(hand_in, problem, course) {
        return Err(NoProgram::Unreadable(fault));
    }
    let mut matches = HashMap::new();
    for file in hand_in.files.iter().filter(|file| course.is_source(&file.path)) {
        if let Some(how) = name_match(&file.name, problem, course) {
            matches.insert(&file.path, how);
        }
    }
    if course.graded.len() > 1 && matches.values().any(|how| !how.is_guess()) {
        matches.retain(|_, how| !how.is_guess());
    }
    let fit = |file: &StudentFile| {
        let how = *matches.get(&file.path)?;
        Some(Fit {
            name_distance: how as u8,
            name_reason: how.reason(),
            attempt: file.attempt,
            is_converted: file.is_converted,
        })
    };
    let Some(files) = program_files(hand_in, problem, course, fit) else {
        return Err(why_none(hand_in, problem, course));
    };

    let (name, how, mut remarks) = (&files.main.name, matches[&files.main.path], Vec::new());
    if how.is_guess() || how == NameMatch::Alias {
        remarks.push(format!("took {name} for {problem}: {}", how.reason()));
    }
    if !files.passed_over.is_empty() {
        let others: Vec<_> = files.passed_over.iter().map(|other| &other.name).collect();
        remarks.push(format!("took {name}, not {}: {}", text::some_of(&others, 100), files.reason));
    }
    // What was left shut may have held a better answer, so the teacher is told.
    remarks.extend(hand_in.unopened.iter().chain(&hand_in.skipped).take(3).cloned());
    Ok(program(&files, remarks, course))
}

/// The program in the file that the teacher named, by its path or by the end of its path.
pub fn named(
    hand_in: &HandIn,
    wanted: &str,
    problem: &str,
    course: &Course,
) -> Result<ChosenProgram> {
    let sources: Vec<_> =
        hand_in.files.iter().filter(|file| course.is_source(&file.path)).collect();
    let wanted = &wanted.replace('\\', "/");
    let ends_so = |file: &&&StudentFile| {
        [&file.name, &file.label].iter().any(|path| Path::new(path).ends_with(wanted))
    };
    let mut found: Vec<_> = sources.iter().filter(ends_so).copied().collect();
    if found.iter().any(|file| file.name == *wanted) {
        found.retain(|file| file.name == *wanted);
    }
    let list = |files: &[&StudentFile]| {
        text::some_of(&Vec::from_iter(files.iter().map(|file| &file.name)), 200)
    };
    match (&found[..], fault_in(hand_in, problem, course)) {
        (_, Some(fault)) => bail!(fault),
        ([file], None) => {
            let remark = format!("took {}, as the teacher chose", file.name);
            let fit = |other: &StudentFile| (other.path == file.path).then(Fit::default);
            let files = program_files(hand_in, problem, course, fit);
            Ok(program(&files.expect("the file is a source, and has a fit"), vec![remark], course))
        }
        ([], None) if sources.is_empty() => {
            bail!("the student has no source files, so not {wanted}")
        }
        ([], None) => bail!("the student has no source file {wanted}, but has {}", list(&sources)),
        (several, None) => bail!("{wanted} could be any of {}", list(several)),
    }
}
