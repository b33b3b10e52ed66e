//! Cases as loose files, in any of the usual naming schemes, or as recipes.

mod command_line;
pub(crate) mod examples;
mod other_layouts;
mod pairing;
mod parts;
pub(crate) mod plan;
mod programs;
mod recipe;
mod schemes;
#[cfg(test)]
mod tests;
mod write;

use std::cell::RefCell;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use judge_base::text;
use judge_base::walk::{self, ListedFile, Listing};
use judge_languages::{built_in_languages, is_in_any_language};
use judge_model::{Case, CaseFile, Problem};

use self::pairing::{FilePair, Pairing};
use self::parts::Part;
pub(crate) use self::programs::load_programs;
pub(crate) use self::write::{ATTACHMENTS, WRITER};
use crate::context::{LoadContext, PROGRAM_FOLDERS};
use crate::reading::sample_names::{is_sample_group, is_sample_name, says_hidden};
use crate::reading::{duplicates, no_cases};

const CHECKER_NAMES: [&str; 9] = [
    "checker",
    "check",
    "chk",
    "spj",
    "correttore",
    "output_validator",
    "scorer",
    "interactor",
    "manager",
];

fn case(name: &str, pair: &FilePair, context: &LoadContext) -> Result<Option<Case>> {
    let stored = |file: Option<&ListedFile>| -> Result<_> {
        file.map(|file| Ok(CaseFile::File(file.usable()?.to_owned()))).transpose()
    };
    let recipe = pair.recipe.map(|file| recipe::read(file.usable()?, context));
    let (made_input, made_answer) = recipe.transpose()?.unwrap_or_default();
    let (input, answer) =
        (stored(pair.input)?.or(made_input), stored(pair.answer)?.or(made_answer));
    let mut options = None;
    if !pair.parts.is_empty() {
        let mut read = command_line::options(pair, context.bounds())?;
        read.has_no_input = input.is_none();
        read.ignores_output = answer.is_none() && read.checks_ending();
        options = Some(read.into());
    } else if input.is_none() {
        return Ok(None);
    }
    let input = input.unwrap_or_else(|| CaseFile::Text("".into()));
    let answer = answer.unwrap_or_else(|| {
        let file = pair.input.or(pair.recipe).map_or(name, |file| &file.name);
        let stem = if pair.input.or(pair.recipe).is_some() {
            file.strip_suffix(".in")
        } else {
            Some(name)
        };
        CaseFile::Missing(match stem {
            Some(stem) => format!("{file} has no answer: there is no {stem}.ans or {stem}.out"),
            None => format!("{file} has no answer: no file's name pairs with it"),
        })
    });
    Ok(Some(Case { sample: is_sample_name(name), options, ..Case::new(name, input, answer) }))
}

fn listed<'a>(files: impl IntoIterator<Item = &'a ListedFile>) -> Option<String> {
    let mut names: Vec<_> = files.into_iter().map(|file| file.name.as_str()).collect();
    names.sort_by(|a, b| text::natural(a, b));
    (!names.is_empty()).then(|| text::some_of(&names, 120))
}

fn doubts_on(pairing: &Pairing) -> Vec<String> {
    let mut doubts = pairing.doubts.clone();
    if let Some(names) = listed(pairing.orphans.iter().copied()) {
        doubts.push(format!("skipped answers that no input's name pairs with: {names}; add their inputs, or remove them"));
    }
    if let Some(names) = listed(pairing.passed_over.iter().copied()) {
        doubts.push(format!("skipped as scratch files, since there are other cases: {names}; give them a number, or remove them"));
    }
    doubts
}

fn notes_on(pairing: &Pairing, files: &[ListedFile], root: &Path) -> Vec<String> {
    let mut notes = Vec::new();
    if pairing.pairs.is_empty() {
        notes.extend(listed(files).map(|names| no_cases::note(&names)));
        if root.join(".cph").is_dir()
            || files.iter().any(|file| file.name.starts_with("testcases/"))
        {
            notes.push("the cases that cph or cargo-compete saved run with their source, as in `judge a.cpp`".into());
        }
    }
    notes
}

/// The programs in these folders of `root` that have one of the `names`, in any letter case.
fn programs_named(root: &Path, folders: &[&str], names: &[&str]) -> Vec<PathBuf> {
    let languages = built_in_languages();
    let mut found: Vec<_> =
        folders.iter().flat_map(|name| walk::entries(&root.join(name))).collect();
    found.retain(|path| {
        let stem = path.file_stem().unwrap_or_default();
        names.iter().any(|name| stem.eq_ignore_ascii_case(name))
            && (path.extension().is_none() || is_in_any_language(&languages, path))
            && path.is_file()
    });
    found
}

/// Programs near the cases that look like a checker or an interactor.
pub fn stray_checkers(root: &Path) -> impl Iterator<Item = PathBuf> {
    let folders = ["", "check", "cor", "tool", "tools"];
    let languages = built_in_languages();
    // Beside the cases, `spell_checker.py` may be a solution. Among the tools it is not.
    let is_misnamed = move |path: &PathBuf| {
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        (name.contains("checker") || name.contains("interactor"))
            && is_in_any_language(&languages, Path::new(name.trim_end_matches(".txt")))
    };
    let misnamed = walk::entries(&root.join("tools")).into_iter().filter(is_misnamed);
    programs_named(root, &folders, &CHECKER_NAMES).into_iter().chain(misnamed)
}

/// A program beside the cases that looks like a grader.
pub fn stray_grader(root: &Path) -> Option<PathBuf> {
    programs_named(root, &[""], &["grader"]).into_iter().next()
}

/// The files below `root` that could be cases, and the folders of cases' own files, which hold none.
pub(crate) fn list_files(root: &Path, context: &LoadContext) -> Result<(Listing, Vec<PathBuf>)> {
    let case_folders = RefCell::new(Vec::new());
    let listing = walk::files(root, context.bounds(), |entry| {
        if entry.file_type().is_dir() && parts::is_named_as_folder(&entry.path().to_string_lossy())
        {
            case_folders.borrow_mut().push(entry.path().to_owned());
            return true;
        }
        (entry.depth() == 1 && PROGRAM_FOLDERS.iter().any(|name| entry.file_name() == *name))
            || context.not_cases.iter().any(|folder| folder == entry.path())
    })?;
    Ok((listing, case_folders.into_inner()))
}

/// Pairs the listed files into the problem's cases, with the samples first.
pub(crate) fn load_cases(
    problem: &mut Problem,
    mut listing: Listing,
    case_folders: &[PathBuf],
    context: &LoadContext,
) -> Result<()> {
    problem.meta.case_folder = Some(problem.meta.root.clone());
    let parts = Part::take(&mut listing.files, case_folders, &problem.meta.root)?;
    let keys: HashSet<_> = parts.iter().map(Part::key).collect();
    let has_parts = |name: &str| !keys.is_empty() && keys.contains(&parts::key(name));
    let mut pairing = Pairing::of(&listing.files, has_parts)?;
    problem.add_doubts(command_line::attach(&parts, &mut pairing.pairs)?);
    other_layouts::refuse(&listing, &pairing, &problem.meta.root)?;
    problem.add_doubts(doubts_on(&pairing));
    problem.notes.extend(notes_on(&pairing, &listing.files, &problem.meta.root));
    problem.tests.cases.reserve_exact(pairing.pairs.len());
    pairing.pairs.sort_unstable_by(|a, b| a.name.cmp(&b.name));
    let mut note_on_args = None;
    for namesakes in pairing.pairs.chunk_by(|a, b| a.name == b.name) {
        for pair in namesakes {
            // Cases that would share a name are called by their inputs' whole names.
            let name = match pair.input {
                Some(input) if namesakes.len() > 1 => &input.name,
                _ => &pair.name,
            };
            let Some(case) = case(name, pair, context)? else { continue };
            note_on_args =
                note_on_args.or_else(|| command_line::note_on_args(pair, case.options()));
            problem.tests.cases.push(case);
        }
    }
    problem.notes.extend(note_on_args);
    let cases = &mut problem.tests.cases;
    let unchecked = cases.iter().filter(|case| case.options().ignores_output);
    let unchecked: Vec<_> = unchecked.map(|case| &case.name).collect();
    if !unchecked.is_empty() {
        let names = text::some_of(&unchecked, 80);
        problem.notes.push(format!("any output is right on {names}, as there is no NAME.ans"));
    }
    let own_folder = problem.meta.root.file_name().unwrap_or_default().to_string_lossy();
    // A problem may be about secrets or hidden things, so its name only stops `sample1` from counting.
    if says_hidden(&own_folder) {
        for case in cases.iter_mut() {
            case.sample &= case.name.split('/').rev().skip(1).any(is_sample_group);
        }
    }
    cases.sort_unstable_by(|a, b| {
        b.sample.cmp(&a.sample).then_with(|| text::natural(&a.name, &b.name))
    });
    if listing.has_links {
        duplicates::mark(cases);
    }
    problem.notes.extend(listing.notes);
    Ok(())
}
