//! Cases as loose files, in any of the usual naming schemes, or as recipes.

mod pairing;
mod recipe;
mod schemes;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result};

use self::pairing::{Pair, Pairing};
use super::package::{self, Context};
use super::shared;
use super::walk::{self, Found};
use crate::model::{Case, CaseFile, Problem, text};

/// The settings of other judges, whose limits, checkers and subtasks would otherwise be lost in silence.
const FOREIGN_SETTINGS: [(&str, &str); 6] = [
    ("task.yaml", "CMS"),
    ("config.yaml", "Hydro"),
    ("config.yml", "Luogu"),
    ("init.yml", "DMOJ"),
    ("info.toml", "Library Checker"),
    ("info", "QDUOJ"),
];
const REFEREE_NAMES: [&str; 7] =
    ["checker", "check", "chk", "spj", "correttore", "interactor", "manager"];

/// Students may see a sample, so a hidden case with such a word in its name must not count.
fn is_sample(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    let (folder, file) = name.rsplit_once('/').unwrap_or(("", &name));
    let is_word = |part: &str| ["sample", "samples", "example", "examples"].contains(&part);
    let is_shown =
        file.starts_with("sample") || file.starts_with("example") || file.contains(".dummy");
    folder.split('/').any(is_word) || (is_shown && ["", "test", "tests", "data"].contains(&folder))
}

fn case(name: &str, pair: &Pair, context: &Context) -> Result<Option<Case>> {
    let stored = |file: Option<&Found>| -> Result<_> {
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

fn listed<'a>(files: impl IntoIterator<Item = &'a Found>) -> Option<String> {
    let mut names: Vec<_> = files.into_iter().map(|file| file.name.as_str()).collect();
    names.sort_by(|a, b| text::natural(a, b));
    (!names.is_empty()).then(|| text::some_of(&names, 120))
}

fn oddities(pairing: &Pairing, files: &[Found], root: &Path) -> Vec<String> {
    let orphans = listed(pairing.orphans.iter().copied())
        .map(|names| format!("skipped answers that no input's name pairs with: {names}"));
    let passed_over = listed(pairing.passed_over.iter().copied())
        .map(|names| format!("skipped as scratch files, since there are other cases: {names}"));
    let mut notes = pairing.notes.clone();
    notes.extend(orphans.into_iter().chain(passed_over));
    for (file, judge) in FOREIGN_SETTINGS.into_iter().filter(|(file, _)| root.join(file).is_file())
    {
        notes.push(format!(
            "skipped {file}: {judge}'s settings are not read; give any limits, checker and subtasks as flags or in judge.toml"
        ));
    }
    if pairing.pairs.is_empty() {
        notes.extend(
            listed(files).map(|names| format!("none of these is named like an input: {names}")),
        );
        if root.join(".cph").is_dir()
            || files.iter().any(|file| file.name.starts_with("testcases/"))
        {
            notes.push("cases inside the files of cph or cargo-compete are not read".into());
        }
    }
    notes
}

/// Programs beside the cases that look like a checker or an interactor.
pub fn stray_referees(root: &Path) -> impl Iterator<Item = PathBuf> {
    let folders = ["", "check", "cor"].map(|folder| root.join(folder));
    let ends = ["", "cpp", "cc", "c", "py", "rs", "java"];
    let stems = folders
        .into_iter()
        .filter(|folder| folder.is_dir())
        .flat_map(|folder| REFEREE_NAMES.map(|name| folder.join(name)));
    stems
        .flat_map(move |stem| ends.map(|end| stem.with_extension(end)))
        .filter(|path| path.is_file())
}

/// Gives the packages below it, whose files are no loose cases.
pub fn load(problem: &mut Problem, context: &Context) -> Result<Vec<PathBuf>> {
    problem.meta.case_folder = Some(problem.meta.root.clone());
    let mut listing = walk::files(&problem.meta.root, context.reach, |entry| {
        (entry.depth() == 1
            && ["tools", "submissions"].iter().any(|name| entry.file_name() == *name))
            || context.not_cases.iter().any(|folder| folder == entry.path())
    })?;
    let marks = listing.files.iter().filter(|file| {
        ["problem.yaml", "problem.xml", "domjudge-problem.ini"]
            .iter()
            .any(|mark| file.name.ends_with(mark))
    });
    let folders: BTreeSet<_> = marks.filter_map(|file| file.path.parent()).collect();
    let packages: Vec<_> = folders
        .into_iter()
        .filter(|folder| package::is_package(folder))
        .map(Path::to_owned)
        .collect();
    if !packages.is_empty() {
        listing.files.retain(|file| !packages.iter().any(|package| file.path.starts_with(package)));
        let names: Vec<_> = packages.iter().map(|package| package.display().to_string()).collect();
        problem.notes.push(format!(
            "skipped packages, each of which is a TARGET of its own: {}",
            text::some_of(&names, 300)
        ));
    }
    let mut pairing = Pairing::of(&listing.files)?;

    problem.notes.extend(oddities(&pairing, &listing.files, &problem.meta.root));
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
        shared::mark(cases);
    }
    problem.notes.extend(listing.notes);
    Ok(packages)
}

/// The cases of a folder, with no tools or settings.
pub fn cases_in(folder: &Path) -> Result<Vec<Case>> {
    let root =
        folder.canonicalize().with_context(|| format!("cannot read {}", folder.display()))?;
    let mut problem = Problem::new(String::new(), root.clone());
    load(
        &mut problem,
        &Context { languages: &Default::default(), reach: &root, archive: None, not_cases: &[] },
    )?;
    Ok(problem.tests.cases)
}
