//! Cases as loose files, in any of the usual naming schemes, or as recipes.

pub(crate) mod examples;
mod pairing;
pub(crate) mod plan;
mod programs;
mod recipe;
mod schemes;
#[cfg(test)]
mod tests;
mod write;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use judge_base::text;
use judge_base::walk::{self, ListedFile, Listing};
use judge_languages::{built_in_languages, is_in_any_language};
use judge_model::{Case, CaseFile, Problem};

use self::pairing::{FilePair, Pairing};
pub(crate) use self::programs::load_programs;
pub(crate) use self::write::{ATTACHMENTS, WRITER};
use crate::context::{LoadContext, PROGRAM_FOLDERS};
use crate::reading::sample_names::{is_sample_group, is_sample_name, says_hidden};
use crate::reading::{duplicates, no_cases};

const CHECKER_NAMES: [&str; 7] =
    ["checker", "check", "chk", "spj", "correttore", "interactor", "manager"];

fn case(name: &str, pair: &FilePair, context: &LoadContext) -> Result<Option<Case>> {
    let stored = |file: Option<&ListedFile>| -> Result<_> {
        file.map(|file| Ok(CaseFile::File(file.usable()?.to_owned()))).transpose()
    };
    let recipe = pair.recipe.map(|file| recipe::read(file.usable()?, context));
    let (made_input, made_answer) = recipe.transpose()?.unwrap_or_default();
    let Some(input) = stored(pair.input)?.or(made_input) else { return Ok(None) };
    let answer = stored(pair.answer)?.or(made_answer).unwrap_or_else(|| {
        let file = pair.input.or(pair.recipe).map_or("", |file| &file.name);
        CaseFile::Missing(match file.strip_suffix(".in") {
            Some(stem) => format!("{file} has no answer: there is no {stem}.ans or {stem}.out"),
            None => format!("{file} has no answer: no file's name pairs with it"),
        })
    });
    Ok(Some(Case { sample: is_sample_name(name), ..Case::new(name, input, answer) }))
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

/// Programs beside the cases that look like a checker or an interactor.
pub fn stray_checkers(root: &Path) -> impl Iterator<Item = PathBuf> {
    let languages = built_in_languages();
    let files = ["", "check", "cor"].into_iter().flat_map(|folder| fs::read_dir(root.join(folder)));
    let mut found: Vec<_> = files.flatten().flatten().map(|entry| entry.path()).collect();
    found.retain(|path| {
        CHECKER_NAMES.iter().any(|name| path.file_stem().is_some_and(|stem| stem == *name))
            && (path.extension().is_none() || is_in_any_language(&languages, path))
            && path.is_file()
    });
    found.sort();
    found.into_iter()
}

/// The files below `root` that could be cases.
pub(crate) fn list_files(root: &Path, context: &LoadContext) -> Result<Listing> {
    walk::files(root, context.bounds(), |entry| {
        (entry.depth() == 1 && PROGRAM_FOLDERS.iter().any(|name| entry.file_name() == *name))
            || context.not_cases.iter().any(|folder| folder == entry.path())
    })
}

/// Pairs the listed files into the problem's cases, with the samples first.
pub(crate) fn load_cases(
    problem: &mut Problem,
    listing: Listing,
    context: &LoadContext,
) -> Result<()> {
    problem.meta.case_folder = Some(problem.meta.root.clone());
    let mut pairing = Pairing::of(&listing.files)?;
    problem.doubts.extend(doubts_on(&pairing));
    problem.notes.extend(problem.doubts.clone());
    problem.notes.extend(notes_on(&pairing, &listing.files, &problem.meta.root));
    problem.tests.cases.reserve_exact(pairing.pairs.len());
    pairing.pairs.sort_unstable_by(|a, b| a.name.cmp(&b.name));
    for namesakes in pairing.pairs.chunk_by(|a, b| a.name == b.name) {
        for pair in namesakes {
            // Cases that would share a name are called by their inputs' whole names.
            let name = match pair.input {
                Some(input) if namesakes.len() > 1 => &input.name,
                _ => &pair.name,
            };
            problem.tests.cases.extend(case(name, pair, context)?);
        }
    }
    let cases = &mut problem.tests.cases;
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
