//! Kattis and ICPC packages, legacy and 2025-09, with DOMjudge's additions.

mod data;
mod flags;
mod groups;
mod programs;
mod settings;
mod submissions;
mod yaml;

use std::path::Path;

use anyhow::{Context as _, Result};

use super::package::Context;
use super::shared;
use crate::model::{Checker, Problem, TestSet, TimeLimitDerivation};

pub fn is_package(root: &Path) -> bool {
    let has_settings =
        ["problem.yaml", "domjudge-problem.ini"].iter().any(|name| root.join(name).is_file());
    // Hydro has a problem.yaml too, beside testdata/.
    (has_settings && !root.join("testdata").is_dir()) || root.join("data/secret").is_dir()
}

pub fn load(problem: &mut Problem, context: &Context) -> Result<()> {
    let format = settings::read(problem)?;
    programs::read(problem, &format, context)?;
    let folders = data::read(problem, &format)?;
    groups::read(problem, &format, &folders)
        .with_context(|| problem.meta.root.display().to_string())?;
    shared::mark(&mut problem.tests.cases);
    submissions::read(problem, &format, groups::has_graders(&format, &folders), context)?;

    // New inputs, as `stress` makes, are checked like the last hidden case.
    if let Some(rules) = problem.tests.cases.last().and_then(|case| case.options().comparison) {
        problem.rules.checker = Checker::BuiltIn(rules);
    }
    problem.meta.case_folder = Some(problem.meta.root.join("data/secret"));
    let derive = |resolution| TimeLimitDerivation {
        resolution,
        tests: TestSet::of(problem.tests.cases.clone()),
    };
    problem.timing.derivation = format.time_resolution.map(derive);
    Ok(())
}
