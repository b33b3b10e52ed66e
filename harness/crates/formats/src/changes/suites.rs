//! Gathers the files of a suite of unit tests.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use judge_base::{Size, clean, text, walk};
use judge_languages::{Language, Languages, TestRunner, extension_of, languages_of};
use judge_model::{Problem, Program, Suite};

use crate::reading::no_cases;

/// The language of a source, if the judge can run tests in it.
fn source_language<'a>(path: &Path, languages: &'a Languages) -> Option<&'a str> {
    let runs_tests = |id: &&str| languages[*id].rules.test_runner.is_some();
    languages_of(languages, path).into_iter().find(runs_tests)
}

fn read(path: &Path) -> String {
    clean::read_text(path, Size::mib(8)).unwrap_or_default()
}

/// The row of a source whose tests are built with the submission, and the word that marks its tests.
fn joined_row<'a>(path: &Path, languages: &'a Languages) -> Option<(&'a Language, &'static str)> {
    let row = &languages[source_language(path, languages)?];
    let Some(TestRunner::Joined(runner)) = row.rules.test_runner else { return None };
    Some((row, runner.mark))
}

/// The language of a source that could hold tests.
fn test_language<'a>(path: &Path, languages: &'a Languages) -> Option<&'a str> {
    match joined_row(path, languages) {
        Some((_, mark)) if !read(path).contains(mark) => None,
        _ => source_language(path, languages),
    }
}

/// The name and the package of each type that a source declares, if tests reach it by those.
fn declared_types(path: &Path, languages: &Languages) -> Vec<(String, String)> {
    let Some((row, _)) = joined_row(path, languages) else { return Vec::new() };
    let split = |full: String| {
        let (package, name) = full.rsplit_once('.').unwrap_or(("", &full));
        (name.to_owned(), package.to_owned())
    };
    row.declared_types(&read(path)).into_iter().map(split).collect()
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
/// its jury's programs, or of their types and packages. `solver` is one that a setting names.
pub fn module_names(
    problem: &Problem,
    solver: Option<&Path>,
    languages: &Languages,
) -> Vec<String> {
    let jury = problem.jury.submissions.iter().map(|filed| &filed.program);
    let paths = jury.chain(&problem.jury.solver).filter_map(Program::path).chain(solver);
    let mut names = BTreeSet::from([problem.meta.name.replace('-', "_")]);
    for path in paths {
        let mut files = if path.is_dir() { walk::entries(path) } else { vec![path.to_owned()] };
        names.extend(files.iter().map(|file| stem(file)));
        if path.is_dir()
            && let Ok(listing) = walk::files(path, path, |_| false)
        {
            files = listing.files.into_iter().map(|file| file.path).collect();
        }
        for (name, package) in files.iter().flat_map(|file| declared_types(file, languages)) {
            names.insert(name);
            if !package.is_empty() {
                names.insert(package);
            }
        }
    }
    names.into_iter().collect()
}

/// The last word must be whole, as `greatest.py` is a solution.
fn is_named_as_test(path: &Path) -> bool {
    let stem = stem(path);
    let ends = ["_test", "-test", "Test", "conftest"];
    stem.to_lowercase().starts_with("test")
        || ends.iter().any(|end| stem.trim_end_matches('s').ends_with(end))
}

/// Whether a file is a stub or a solution, which the tests would use in place of each submission.
fn is_solution(path: &Path, is_at_top: bool, modules: &[String], languages: &Languages) -> bool {
    if joined_row(path, languages).is_some() {
        let is_known = |(name, _): &(String, String)| modules.contains(name);
        let is_test = test_language(path, languages).is_some()
            && (is_named_as_test(path) || read(path).contains("@Test"));
        return !is_test && declared_types(path, languages).iter().any(is_known);
    }
    let is_source = source_language(path, languages).is_some();
    is_at_top && is_source && !is_named_as_test(path) && modules.contains(&stem(path))
}

/// The sources among `others` that `entry` names, directly or not, and `entry` itself.
fn named_from(entry: &Path, mut others: Vec<PathBuf>) -> Vec<PathBuf> {
    let (mut found, mut at) = (vec![entry.to_owned()], 0);
    others.retain(|path| path != entry);
    while at < found.len() {
        let text = read(&found[at]);
        let words: BTreeSet<_> = text.split(|c: char| !c.is_alphanumeric() && c != '_').collect();
        found.extend(others.extract_if(.., |path| words.contains(stem(path).as_str())));
        at += 1;
    }
    found
}

/// The files below `folder`, other than sources, whose paths a source has in quotes.
fn data_named_in(source: &Path, folder: &Path, languages: &Languages) -> Vec<(String, PathBuf)> {
    let (text, mut found) = (read(source), Vec::new());
    let texts = text.split(['"', '\'']).filter(|quoted| !quoted.contains('\n'));
    // A path may be one word of a command.
    let words = texts.clone().flat_map(|quoted| quoted.split([' ', '<', '>', '|', ';']));
    for quoted in std::collections::BTreeSet::from_iter(texts.chain(words)) {
        let name = quoted.trim_start_matches("./");
        let Ok(path) = folder.join(name).canonicalize() else { continue };
        let is_below = path.strip_prefix(folder).is_ok_and(|inner| inner == Path::new(name));
        if is_below && path.is_file() && languages_of(languages, &path).is_empty() {
            found.push((name.to_owned(), path));
        }
    }
    found
}

/// Gives the suite at `path`, and its language. A stub or a solution that has one of the `modules`'
/// names is left out.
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
    if real.is_dir() {
        let listing = walk::files(folder, Path::new("/"), |entry| {
            entry.depth() == 1 && entry.file_name() == "submissions"
        })?;
        for file in listing.files {
            if is_solution(&file.path, !file.name.contains('/'), modules, languages) {
                suite.left_out.push(file.name);
            } else {
                suite.files.push((file.name.clone(), file.usable()?.to_owned()));
            }
        }
    } else {
        // The other sources beside a lone file are most likely solutions.
        let mut paths = walk::entries(folder);
        let language = source_language(&real, languages);
        paths.retain(|path| {
            let is_source = language.is_some() && source_language(path, languages) == language;
            *path == real || (is_source && is_named_as_test(path))
        });
        // The tests of another exercise would not compile with this submission.
        if joined_row(&real, languages).is_some() {
            paths = named_from(&real, paths);
        }
        suite.files = paths.into_iter().map(|path| (name_of(&path), path)).collect();
        suite.files.extend(data_named_in(&real, folder, languages));
        suite.entry = Some(name_of(&real));
    }
    suite.files.sort();
    suite.files.dedup_by(|one, other| one.1 == other.1);
    let sources = suite.files.iter().filter(|(_, path)| suite.entry.is_none() || *path == real);
    let found: BTreeSet<_> =
        sources.filter_map(|(_, path)| test_language(path, languages)).collect();
    match Vec::from_iter(found)[..] {
        [language] => {
            // What was left of an earlier build could be the solution's.
            let product = languages[language].rules.product_extension;
            suite.files.retain(|(_, path)| product != Some(extension_of(path)));
            Ok((suite, language.to_owned()))
        }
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::folder;

    #[test]
    fn a_solution_whose_name_ends_in_test_is_no_part_of_the_suite() {
        let folder = folder(&[("greatest.py", ""), ("greatest_test.py", ""), ("tests.py", "")]);
        let languages = judge_languages::built_in_languages();
        for path in [folder.path().to_owned(), folder.path().join("greatest_test.py")] {
            let (suite, _) = gather(&path, "t".into(), &["greatest".into()], &languages).unwrap();
            let names: Vec<_> = suite.files.iter().map(|(name, _)| name).collect();
            assert_eq!(names, ["greatest_test.py", "tests.py"]);
        }
    }
}
