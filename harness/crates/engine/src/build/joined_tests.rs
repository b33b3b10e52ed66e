//! Builds a submission together with a suite whose tests are compiled against it, as JUnit's are.
//!
//! Only the sources that the tests lead to are built. So a student's scraps and own tests do no harm,
//! and their copy of one of the suite's classes never takes its place.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use judge_base::{Fault, text};
use judge_languages::{JoinedRunner, Language, TestRunner, extension_of, is_draft};
use judge_model::{JoinedSuite, Problem, Suite};

use super::sources::{DRIVERS_FOLDER, SUITE_FOLDER, Sources};
use super::{BuildFailure, drivers};

/// A source of the submission's.
struct OwnSource {
    path: PathBuf,
    /// The types that it declares, with their packages.
    types: Vec<String>,
}

/// Adds the problem's suite and its runner, if the submission's language builds the two together.
pub fn join(sources: &mut Sources, row: &Language, problem: &Problem) -> Result<(), BuildFailure> {
    let (Some(TestRunner::Joined(runner)), Some(suite)) =
        (row.rules.test_runner, problem.rules.task.suite())
    else {
        return Ok(());
    };
    if let Some(why) = &suite.fault {
        return Err(Fault::Problem(why.clone()).into());
    }
    let Some(joined) = &suite.joined else { return Ok(()) };

    let own = own_sources(sources, row);
    let tests = stage_suite(sources, row, suite)?;
    let mut suites_types = BTreeMap::new();
    for path in &tests {
        let types = row.declared_types(&sources.files.text(path));
        suites_types.extend(types.into_iter().map(|name| (name, path.clone())));
    }
    if problem.jury.solver.is_none() && problem.jury.submissions.is_empty() {
        refuse_rivals(sources, &own, &suites_types, runner)?;
    }
    keep_needed(sources, row, own, joined, suites_types.keys().cloned().collect());
    sources.units.extend(tests);
    sources.class_path.extend(joined.libraries.iter().cloned());

    drivers::stage(sources, runner.runner);
    for &(name, text) in runner.frameworks {
        if joined.frameworks.iter().any(|used| Path::new(name).with_extension("") == *used) {
            drivers::stage_helper(sources, name, text, true);
        }
    }
    // A test may check by `assert`. The submission must run as it does elsewhere.
    if let Some(flag) = row.rules.assertions.for_class {
        sources.driver.splice(..0, suites_types.keys().map(|name| format!("{flag}{name}")));
    }
    Ok(())
}

/// Of two sources that declare one type, the likelier comes first.
fn own_sources(sources: &Sources, row: &Language) -> Vec<OwnSource> {
    let Sources { files, units, main, .. } = sources;
    let mut paths = Vec::from_iter(files.contents.keys());
    paths.retain(|path| *path == main || row.is_source(path));
    paths.sort_by_cached_key(|&path| {
        let shared = path.iter().zip(main).take_while(|(a, b)| a == b).count();
        (path != main, !units.contains(path), is_draft(&path.to_string_lossy()), Reverse(shared))
    });
    let read = |path: &PathBuf| OwnSource {
        path: path.clone(),
        types: row.declared_types(&files.text(path)),
    };
    paths.into_iter().map(read).collect()
}

/// Gives the suite's staged sources. Its jars and its resources go on the class path.
fn stage_suite(
    sources: &mut Sources,
    row: &Language,
    suite: &Suite,
) -> Result<Vec<PathBuf>, BuildFailure> {
    let top = Path::new(DRIVERS_FOLDER).join(SUITE_FOLDER);
    let (mut units, mut places) = (Vec::new(), BTreeSet::from([top.clone()]));
    for (name, real) in &suite.files {
        let staged = top.join(name);
        sources.files.add(staged.clone(), real, row.is_source(&staged))?;
        if extension_of(&staged) == "jar" {
            places.insert(staged);
        } else if let Some(package_path) = row.rules.package_path
            && row.is_source(&staged)
        {
            let package = package_path(&sources.files.text(&staged), row.syntax());
            let folder = staged.parent().unwrap_or(&top);
            let depth = if folder.ends_with(&package) { package.iter().count() } else { 0 };
            if let Some(root) = folder.ancestors().nth(depth) {
                places.extend([root.to_owned(), root.with_file_name("resources")]);
            }
            units.push(staged);
        }
    }
    sources.class_path.extend(places.iter().map(|place| format!("{{dir}}/{}", place.display())));
    Ok(units)
}

/// Only a reference can say whether a class that both have is a stub, which the submission's should
/// replace, or a helper of the tests, which it must not.
fn refuse_rivals(
    sources: &Sources,
    own: &[OwnSource],
    suites_types: &BTreeMap<String, PathBuf>,
    runner: &JoinedRunner,
) -> Result<(), Fault> {
    for OwnSource { path, types } in own {
        for name in types {
            let Some(theirs) = suites_types.get(name).map(|path| sources.files.text(path)) else {
                continue;
            };
            if !theirs.contains(runner.mark) && theirs != sources.files.text(path) {
                return Err(Fault::Problem(format!(
                    "both the tests and the submission have a class {}. To say which classes are the submission's, name a `solver` or file a solution under submissions/accepted",
                    text::inline(name)
                )));
            }
        }
    }
    Ok(())
}

/// Makes units of the sources whose types the tests name, directly or not, and drops the others.
/// `taken` has the types that are declared already.
fn keep_needed(
    sources: &mut Sources,
    row: &Language,
    mut waiting: Vec<OwnSource>,
    joined: &JoinedSuite,
    mut taken: BTreeSet<String>,
) {
    let (mut words, mut units) = (BTreeSet::from_iter(joined.names.clone()), Vec::new());
    loop {
        let is_wanted = |name: &String| {
            !taken.contains(name) && name.split('.').all(|part| words.contains(part))
        };
        let mut next = waiting.iter().position(|source| source.types.iter().any(is_wanted));
        // A test may build a class's name as it runs, and if not, the compiler says what is missing.
        if next.is_none() && units.is_empty() {
            next = waiting
                .iter()
                .position(|source| !source.types.iter().any(|name| taken.contains(name)));
        }
        let Some(at) = next else { break };
        let OwnSource { path, types } = waiting.remove(at);
        let text = sources.files.text(&path);
        words.extend(row.syntax().code(&text).map(|token| token.text.trim_matches('"').to_owned()));
        taken.extend(types);
        units.push(path);
    }
    for unused in waiting {
        sources.files.contents.remove(&unused.path);
    }
    // Whichever of its files a hand-in was started from, it is then one and the same build.
    units.sort();
    if let Some(first) = units.first() {
        sources.main.clone_from(first);
    }
    sources.units = units;
    sources.follow_conventions(row, None);
}
