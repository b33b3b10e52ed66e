//! Kattis and ICPC packages, legacy and 2025-09, with DOMjudge's additions.

mod data;
mod flags;
mod groups;
mod programs;
mod settings;
mod submissions;
mod yaml;

use std::path::Path;

use anyhow::{Context, Result};

use super::context::LoadContext;
use super::duplicates;
use crate::model::{Checker, Problem, TestSet, TimeLimitDerivation};

pub const MARKS: [&str; 2] = ["problem.yaml", "domjudge-problem.ini"];

pub fn is_root(root: &Path) -> bool {
    let has_settings = MARKS.iter().any(|name| root.join(name).is_file());
    // Hydro has a problem.yaml too, beside testdata/.
    (has_settings && !root.join("testdata").is_dir()) || root.join("data/secret").is_dir()
}

pub fn load(problem: &mut Problem, context: &LoadContext) -> Result<()> {
    let package = settings::read(problem)?;
    programs::read(problem, &package, context)?;
    let folders = data::read(problem, &package)?;
    groups::read(problem, &package, &folders)
        .with_context(|| problem.meta.root.display().to_string())?;
    duplicates::mark(&mut problem.tests.cases);
    submissions::read(problem, &package, groups::has_graders(&package, &folders), context)?;

    // New inputs, as `stress` makes, are checked like the last hidden case.
    if let Some(rules) = problem.tests.cases.last().and_then(|case| case.options().comparison) {
        problem.rules.checker = Checker::BuiltIn(rules);
    }
    problem.meta.case_folder = Some(problem.meta.root.join("data/secret"));
    let derive = |resolution| TimeLimitDerivation {
        resolution,
        tests: TestSet::of(problem.tests.cases.clone()),
    };
    problem.timing.derivation = package.time_resolution.map(derive);
    Ok(())
}
