//! Gathers the files of a suite of unit tests.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use judge_base::{text, walk};
use judge_languages::{Languages, languages_of};
use judge_model::{Problem, Program, Suite};

use crate::reading::no_cases;

/// The language that a file of tests is in, if the judge can run tests in it.
fn test_language<'a>(path: &Path, languages: &'a Languages) -> Option<&'a str> {
    let runs_tests = |id: &&str| languages[*id].rules.test_runner.is_some();
    languages_of(languages, path).into_iter().find(runs_tests)
}

fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

/// The folder `tools/tests`, if it holds tests.
pub fn found_by_name(root: &Path, languages: &Languages) -> Option<PathBuf> {
    let folder = root.join("tools/tests");
    if !folder.is_dir() {
        return None;
    }
    let listing = walk::files(&folder, root, |_| false).ok()?;
    let has_tests = listing.files.iter().any(|file| test_language(&file.path, languages).is_some());
    if has_tests { Some(folder) } else { None }
}

/// The names that the tests could import a submission by: the problem's, and those of the files of
/// its jury's programs. `solver` is one that a setting names.
pub fn module_names(problem: &Problem, solver: Option<&Path>) -> Vec<String> {
    let jury = problem.jury.submissions.iter().map(|filed| &filed.program);
    let paths = jury.chain(&problem.jury.solver).filter_map(Program::path).chain(solver);
    let mut names = BTreeSet::from([problem.meta.name.replace('-', "_")]);
    for path in paths {
        let files = if path.is_dir() { walk::entries(path) } else { vec![path.to_owned()] };
        names.extend(files.iter().map(|file| stem(file)));
    }
    names.into_iter().collect()
}

fn is_named_as_test(path: &Path) -> bool {
    let stem = stem(path).to_lowercase();
    stem.starts_with("test") || stem.ends_with("test") || stem.ends_with("tests")
}

/// Gives the suite at `path`, and its language. A stub or a solution that has one of the `modules`'
/// names is left out, or the tests would import that in place of each submission.
pub fn gather(
    path: &Path,
    label: String,
    modules: &[String],
    languages: &Languages,
) -> Result<(Suite, String)> {
    let real = path.canonicalize().with_context(|| format!("cannot read the tests {label}"))?;
    let folder = if real.is_dir() { real.as_path() } else { real.parent().unwrap_or(&real) };
    let name_of = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let mut suite = Suite { label, folder: name_of(folder), ..Suite::default() };
    let is_source = |path: &Path| test_language(path, languages).is_some();
    if real.is_dir() {
        let listing = walk::files(folder, Path::new("/"), |entry| {
            let (path, is_at_top) = (entry.path(), entry.depth() == 1);
            let is_solution = is_source(path) && !is_named_as_test(path);
            is_at_top
                && (entry.file_name() == "submissions"
                    || (is_solution && modules.contains(&stem(path))))
        })?;
        for file in listing.files {
            suite.files.push((file.name.clone(), file.usable()?.to_owned()));
        }
    } else {
        // The other sources beside a lone file are most likely solutions.
        let mut paths = walk::entries(folder);
        paths.retain(|path| *path == real || (is_source(path) && is_named_as_test(path)));
        suite.files = paths.into_iter().map(|path| (name_of(&path), path)).collect();
        suite.entry = Some(name_of(&real));
    }
    suite.files.sort();
    let sources = suite.files.iter().filter(|(_, path)| suite.entry.is_none() || *path == real);
    let found: BTreeSet<_> =
        sources.filter_map(|(_, path)| test_language(path, languages)).collect();
    match Vec::from_iter(found)[..] {
        [language] => Ok((suite, language.to_owned())),
        [] => bail!("{} holds no tests in a language whose tests the judge can run", suite.label),
        ref several => bail!("{} holds tests in {}; keep one", suite.label, several.join(" and ")),
    }
}

/// Says that the cases which the problem has as files give way to the suite.
pub fn note_replaced_cases(problem: &mut Problem, suite: &Suite) {
    no_cases::withdraw_note(problem);
    if !problem.tests.cases.is_empty() {
        let names: Vec<_> = problem.tests.cases.iter().map(|case| &case.name).collect();
        problem.notes.push(format!(
            "the tests of {} are the cases, so these are left out: {}",
            suite.label,
            text::some_of(&names, 120)
        ));
    }
}
