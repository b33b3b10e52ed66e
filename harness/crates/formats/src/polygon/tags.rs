//! What a solution's tags ask of it, on all the tests or on single groups.

use std::collections::BTreeSet;

use judge_model::Verdict::{self, *};
use judge_model::{Case, Expectation, Requirement};
use roxmltree::Node;

use super::xml::children;

fn verdicts(tag: &str) -> Option<&'static [Verdict]> {
    Some(match tag {
        "main" | "accepted" => &[Ac],
        "wrong-answer" => &[Wa, Pe],
        "presentation-error" => &[Pe],
        "time-limit-exceeded" => &[Tle],
        "memory-limit-exceeded" => &[Mle],
        "time-limit-exceeded-or-accepted" => &[Tle, Ac],
        "time-limit-exceeded-or-memory-limit-exceeded" => &[Tle, Mle],
        "runtime-error" => &[Re],
        "rejected" | "failed" => &[Wa, Pe, Tle, Mle, Ole, Re],
        _ => return None,
    })
}

/// The error says why nothing can be asked of the solution. `cases` are the tests of `testset`.
pub fn expectation(solution: Node, testset: Node, cases: &[Case]) -> Result<Expectation, String> {
    let tagged = |node: Node| {
        let tag = node.attribute("tag").unwrap_or_default();
        verdicts(tag).ok_or_else(|| format!("it is tagged `{tag}`"))
    };
    let mut overall = tagged(solution)?;
    let mut requirements = Vec::new();
    for extra in children(solution, "extra-tags/extra-tag") {
        if extra.attribute("testset").is_some_and(|name| Some(name) != testset.attribute("name")) {
            continue;
        }
        let Some(group) = extra.attribute("group") else {
            overall = tagged(extra)?;
            continue;
        };
        let Ok(required) = tagged(extra) else { continue };
        let tests = children(testset, "tests/test").zip(cases);
        let inside = tests.filter(|(test, _)| test.attribute("group") == Some(group));
        let names: BTreeSet<_> = inside.map(|(_, case)| case.name.clone()).collect();
        requirements.push(Requirement {
            scope: Some((format!("the group {group}"), names)),
            permitted: [required, if required.contains(&Ac) { &[] } else { &[Ac] }].concat(),
            required: required.to_vec(),
            ..Requirement::default()
        });
    }
    // A group that is tagged to fail may do so first, and in another way than the solution as a whole.
    let mut verdicts = overall.to_vec();
    for verdict in requirements.iter().flat_map(|requirement| &requirement.required) {
        if *verdict != Ac && !verdicts.contains(verdict) {
            verdicts.push(*verdict);
        }
    }
    Ok(Expectation { requirements, ..Expectation::one_of(&verdicts) })
}
