//! Reads a package.

mod data;
mod data_case;
mod dialect;
mod domjudge;
mod domjudge_ini;
mod folders;
mod generators;
mod groups;
mod numbering;
mod programs;
mod rules;
mod settings;
mod submissions;
#[cfg(test)]
mod tests;

use anyhow::{Context, Result};
use judge_base::Size;
use judge_model::{Checker, Objective, Problem, TestSet, TimeLimitDerivation};

use crate::context::{Dialect, LoadContext};
use crate::reading::duplicates;

/// The usual output limit of the systems that use the format.
const OUTPUT_LIMIT: Size = Size::mib(8);

/// Whether the usual output limit suits a problem that states none. It does not apply to what an
/// interactor is told, and a large answer shows that the problem's system had a higher one.
fn has_usual_output_limit(problem: &Problem) -> bool {
    let answers = problem.tests.cases.iter().filter_map(|case| case.answer.path()?.metadata().ok());
    problem.rules.task.checks_output()
        && answers.map(|answer| answer.len()).all(|size| size <= OUTPUT_LIMIT.0 / 2)
}

pub fn load(problem: &mut Problem, context: &LoadContext) -> Result<()> {
    let package = settings::read(problem, context.bounds())?;
    programs::read(problem, &package, context)?;
    let folders = data::read(problem, &package, context)?;
    let is_legacy_scored = groups::is_legacy_scored(&package, &folders);
    let dialect = dialect::choose(problem, &package, &folders, context)?;
    let scored = if is_legacy_scored && dialect == Some(Dialect::Domjudge) {
        domjudge::read_scoring(problem, &folders)
    } else {
        groups::read(problem, &package, &folders, context)
    };
    scored.with_context(|| problem.meta.root.display().to_string())?;
    duplicates::mark(&mut problem.tests.cases);
    submissions::read(problem, &package, is_legacy_scored, dialect, context)?;
    // Without a validator of its own, a problem gives all accepted submissions the same score.
    if package.minimises
        && problem.tests.scoring.is_some()
        && problem.rules.tools().next().is_some()
    {
        problem.rules.objective = Some(Objective::Min);
        // A partial score is then a high one, and the package does not say what the best is.
        for filed in &mut problem.jury.submissions {
            filed.expectation.partial = false;
        }
    }
    if problem.rules.limits.output.is_none() && has_usual_output_limit(problem) {
        problem.rules.limits.output = Some(OUTPUT_LIMIT);
    }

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
