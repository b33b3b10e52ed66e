//! `--samples`: the part of a problem that contestants may see.

use judge_model::{Case, Checker, Jury, Problem, Task, TestSet, Tools};

use super::package::ExportedPackage;

/// The problem with only its samples, and none of its programs, any of which could give a solution away.
pub fn kit(problem: &Problem) -> Problem {
    let mut kit = Problem {
        tools: Tools::default(),
        jury: Jury::default(),
        left_out: Vec::new(),
        ..problem.clone()
    };
    let samples = problem.tests.cases.iter().filter(|case| case.sample);
    kit.tests = TestSet::of(samples.map(|case| Case { same_as: None, ..case.clone() }).collect());

    let rules = &mut kit.rules;
    rules.graders = Default::default();
    rules.included.folders.clear();
    rules.passes = 1;
    rules.objective = None;
    if !matches!(rules.task, Task::OutputOnly | Task::Function(_) | Task::UnitTests(_)) {
        rules.task = Task::Batch;
    }
    rules.checker = Checker::BuiltIn(rules.checker.comparison().unwrap_or_default());
    kit
}

/// Warns of what the kit of `problem` cannot judge without its secret programs.
pub fn warn_of_secrets(problem: &Problem, package: &mut ExportedPackage) {
    let rules = &problem.rules;
    for (role, _) in rules.tools() {
        package.warn_of_loss(format!(
            "the {role} is secret, so the kit can only compare an output with the sample's answer"
        ));
    }
    if rules.joins_own_code() {
        package.warn_of_loss(
            "the grader is secret; put one that contestants may see in the problem's attachments/",
        );
    }
}
