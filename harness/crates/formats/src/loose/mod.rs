//! Cases as loose files, in any of the usual naming schemes, or as recipes.

pub mod examples;
mod extras;
mod pairing;
pub mod plan;
mod recipe;
mod schemes;

use std::path::{Path, PathBuf};

use anyhow::Result;

pub use self::extras::load_programs;
use judge_base::text;
use judge_base::walk::{self, ListedFile, Listing};
use judge_model::{Case, CaseFile, Problem};

use self::pairing::{FilePair, Pairing};
use crate::context::LoadContext;
use crate::duplicates;

const NO_INPUTS: &str = "none of these is named like an input";
const CHECKER_NAMES: [&str; 7] =
    ["checker", "check", "chk", "spj", "correttore", "interactor", "manager"];

/// Takes back the note that explains why a folder has no cases, once it has been given some.
pub fn forget_lack_of_cases(problem: &mut Problem) {
    problem.notes.retain(|note| !note.starts_with(NO_INPUTS));
}

/// Students may see a sample, so a hidden case with such a word in its name must not count.
fn is_sample(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    let (folder, file) = name.rsplit_once('/').unwrap_or(("", &name));
    let is_word = |part: &str| ["sample", "samples", "example", "examples"].contains(&part);
    let is_shown =
        file.starts_with("sample") || file.starts_with("example") || file.contains(".dummy");
    folder.split('/').any(is_word) || (is_shown && ["", "test", "tests", "data"].contains(&folder))
}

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
    Ok(Some(Case { sample: is_sample(name), ..Case::new(name, input, answer) }))
}

fn listed<'a>(files: impl IntoIterator<Item = &'a ListedFile>) -> Option<String> {
    let mut names: Vec<_> = files.into_iter().map(|file| file.name.as_str()).collect();
    names.sort_by(|a, b| text::natural(a, b));
    (!names.is_empty()).then(|| text::some_of(&names, 120))
}

fn notes_on(pairing: &Pairing, files: &[ListedFile], root: &Path) -> Vec<String> {
    let orphans = listed(pairing.orphans.iter().copied())
        .map(|names| format!("skipped answers that no input's name pairs with: {names}"));
    let passed_over = listed(pairing.passed_over.iter().copied())
        .map(|names| format!("skipped as scratch files, since there are other cases: {names}"));
    let mut notes = pairing.notes.clone();
    notes.extend(orphans.into_iter().chain(passed_over));
    if pairing.pairs.is_empty() {
        notes.extend(listed(files).map(|names| format!("{NO_INPUTS}: {names}")));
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
    let folders = ["", "check", "cor"].map(|folder| root.join(folder));
    let ends = ["", "cpp", "cc", "c", "py", "rs", "java"];
    let stems = folders
        .into_iter()
        .filter(|folder| folder.is_dir())
        .flat_map(|folder| CHECKER_NAMES.map(|name| folder.join(name)));
    stems
        .flat_map(move |stem| ends.map(|end| stem.with_extension(end)))
        .filter(|path| path.is_file())
}

/// The files below `root` that could be cases.
pub fn list_files(root: &Path, context: &LoadContext) -> Result<Listing> {
    walk::files(root, context.reach, |entry| {
        (entry.depth() == 1
            && ["tools", "submissions"].iter().any(|name| entry.file_name() == *name))
            || context.not_cases.iter().any(|folder| folder == entry.path())
    })
}

/// Pairs the listed files into the problem's cases, with the samples first.
pub fn load_cases(problem: &mut Problem, listing: Listing, context: &LoadContext) -> Result<()> {
    problem.meta.case_folder = Some(problem.meta.root.clone());
    let mut pairing = Pairing::of(&listing.files)?;

    problem.notes.extend(notes_on(&pairing, &listing.files, &problem.meta.root));
    problem.tests.cases.reserve_exact(pairing.pairs.len());
    pairing.pairs.sort_unstable_by(|a, b| a.name.cmp(&b.name));
    for namesakes in pairing.pairs.chunk_by(|a, b| a.name == b.name) {
        for pair in namesakes {
            let name =
                pair.input.filter(|_| namesakes.len() > 1).map_or(&pair.name, |input| &input.name);
            problem.tests.cases.extend(case(name, pair, context)?);
        }
    }
    let cases = &mut problem.tests.cases;
    cases.sort_unstable_by(|a, b| {
        b.sample.cmp(&a.sample).then_with(|| text::natural(&a.name, &b.name))
    });
    if listing.has_links {
        duplicates::mark(cases);
    }
    problem.notes.extend(listing.notes);
    Ok(())
}
