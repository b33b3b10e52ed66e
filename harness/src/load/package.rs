//! Tells which layout a folder has, and hands it to that loader.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::{extras, kattis, loose, polygon};
use crate::model::{JurySubmission, Languages, Problem};

/// What a loader needs besides the folder.
pub struct Context<'a> {
    pub languages: &'a Languages,
    /// The real path below which the problem's programs may include sources.
    pub reach: &'a Path,
    /// The zip that the folder was unpacked from, as the user would name it.
    pub archive: Option<&'a Path>,
    pub not_cases: &'a [PathBuf],
}

/// What reports call a program of the problem's.
pub fn label_in(problem: &Problem, path: &Path, context: &Context) -> String {
    let here = std::env::current_dir().unwrap_or_default();
    let inside = context.archive.zip(path.strip_prefix(&problem.meta.root).ok());
    let path = inside.map_or(path.to_owned(), |(archive, inside)| archive.join(inside));
    path.strip_prefix(here).unwrap_or(&path).to_string_lossy().into_owned()
}

pub fn is_package(folder: &Path) -> bool {
    kattis::is_package(folder) || polygon::is_package(folder)
}

/// The package whose cases or programs the real path `folder` is among.
pub fn enclosing(folder: &Path) -> Option<&Path> {
    let is_part = |part: &&Path| {
        ["data", "tests", "submissions", "solutions"].iter().any(|name| part.ends_with(name))
    };
    folder
        .ancestors()
        .filter(is_part)
        .filter_map(Path::parent)
        .find(|above| is_package(above))
        .filter(|_| !is_package(folder))
}

/// `root` is a real path. A folder with no cases gives a problem with none.
pub fn load(name: &str, root: &Path, context: &Context) -> Result<Problem> {
    let mut problem = Problem::new(name.to_owned(), root.to_owned());
    if kattis::is_package(root) {
        kattis::load(&mut problem, context)?;
    } else if polygon::is_package(root) {
        polygon::load(&mut problem, context)?;
    } else {
        let inner = loose::load(&mut problem, context)?;
        if let ([only], true) = (&inner[..], problem.tests.cases.is_empty()) {
            return load(name, &only.canonicalize()?, context);
        }
        extras::add_to(&mut problem, context)?;
    }
    let mut accepted =
        problem.jury.submissions.iter().filter(|filed| filed.expectation.is_accepted());
    // A compiled one is the likeliest to be quick, and to have its toolchain.
    let is_compiled = |filed: &&JurySubmission| {
        [".cpp", ".cc", ".rs", ".c"].iter().any(|end| filed.program.label.ends_with(end))
    };
    let best = accepted.clone().find(is_compiled).or(accepted.next());
    problem.jury.solver = problem.jury.solver.take().or(best.map(|filed| filed.program.clone()));
    Ok(problem)
}
