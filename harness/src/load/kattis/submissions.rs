//! The jury's submissions, and what each must get.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;
use globset::GlobBuilder;

use super::programs::{program, side_by_side, sources};
use super::settings::PackageSettings;
use super::yaml::{YamlFile, YamlValue};
use crate::load::context::LoadContext;
use crate::load::walk;
use crate::model::Verdict::{self, *};
use crate::model::{Case, Expectation, JurySubmission, Problem, Requirement};

#[rustfmt::skip]
const RULE_KEYS: [&str; 9] = [
    "permitted", "required", "score", "message", "use_for_time_limit",
    "language", "entrypoint", "authors", "model_solution",
];

/// Ours for one of the format's or DOMjudge's.
fn verdicts_called(name: &str) -> Option<&'static [Verdict]> {
    Some(match name.trim().to_uppercase().replace('-', "_").as_str() {
        "AC" | "CORRECT" | "ACCEPTED" => &[Ac],
        "WA" => &[Wa, Pe, Ole],
        "WRONG_ANSWER" | "NO_OUTPUT" => &[Wa, Pe],
        "TLE" | "TIMELIMIT" | "TIME_LIMIT_EXCEEDED" => &[Tle],
        "RTE" | "RUN_ERROR" | "RUN_TIME_ERROR" => &[Re, Mle],
        "COMPILER_ERROR" => &[Ce],
        "OUTPUT_LIMIT" => &[Ole],
        _ => return None,
    })
}

fn verdicts(names: &str) -> Vec<Verdict> {
    names.split([' ', ',']).filter_map(verdicts_called).flatten().copied().collect()
}

/// What 2025-09 asks of a standard folder.
fn standard_requirement(folder: &str) -> Option<Requirement> {
    let (permitted, required) = match folder {
        "accepted" => ("AC", ""),
        "wrong_answer" => ("AC WA", "WA"),
        "time_limit_exceeded" => ("AC TLE", "TLE"),
        "run_time_error" => ("AC RTE", "RTE"),
        "rejected" => ("", "WA TLE RTE"),
        "brute_force" => ("AC TLE RTE", "TLE RTE"),
        _ => return None,
    };
    Some(Requirement {
        permitted: verdicts(permitted),
        required: verdicts(required),
        ..Requirement::default()
    })
}

/// Gives a name itself or a folder above it, if the glob matches one.
fn matcher(glob: &str) -> impl Fn(&str) -> Option<&str> {
    let glob =
        GlobBuilder::new(glob).literal_separator(true).build().map(|glob| glob.compile_matcher());
    move |name| {
        let above = name.match_indices('/').map(|(slash, _)| &name[..slash]);
        above.chain([name]).find(|part| glob.as_ref().is_ok_and(|glob| glob.is_match(part)))
    }
}

/// `base`, with what `rule` sets in its place.
fn requirement(rule: YamlValue, mut base: Requirement) -> Result<Requirement> {
    for (key, list) in [("permitted", &mut base.permitted), ("required", &mut base.required)] {
        let names = rule.get(key).words()?;
        if names.iter().any(|name| verdicts_called(name).is_none()) {
            return Err(rule.get(key).error("a list of AC, WA, TLE and RTE"));
        } else if rule.get(key).is_set() {
            *list = verdicts(&names.join(" "));
        }
    }
    let score = rule.get("score").numbers()?;
    let score = score.first().zip(score.last()).map(|(low, high)| (*low, *high));
    Ok(Requirement { score, message: rule.get("message").text()?, ..base })
}

fn scoped_requirements(rule: YamlValue, cases: &[Case]) -> Result<Vec<Requirement>> {
    let mut requirements = Vec::new();
    for (glob, rule) in rule.entries().filter(|(key, _)| !RULE_KEYS.contains(key)) {
        let matched = matcher(glob);
        let scopes: Vec<_> = cases.iter().map(|case| matched(&case.name)).collect();
        let distinct: BTreeSet<_> = scopes.iter().flatten().collect();
        if distinct.is_empty() {
            return Err(rule.error("the name of a group or a case, with its rules"));
        }
        for scope in distinct {
            let inside = cases.iter().zip(&scopes).filter(|(_, own)| own.as_ref() == Some(scope));
            let scope =
                Some((scope.to_string(), inside.map(|(case, _)| case.name.clone()).collect()));
            requirements.push(requirement(rule, Requirement { scope, ..Requirement::default() })?);
        }
    }
    Ok(requirements)
}

/// DOMjudge's `@EXPECTED_RESULTS@: A, B` and `@EXPECTED_SCORE@: N` comments.
fn announced(path: &Path, root: &Path, context: &LoadContext) -> Result<Expectation> {
    let sources = sources(path, root, context)?;
    let line =
        |mark| sources.iter().find_map(|(_, source)| source.split_once(mark)?.1.lines().next());
    let score =
        line("@EXPECTED_SCORE@:").and_then(|line| line.split_whitespace().next()?.parse().ok());
    let requirement = |score| Requirement { score: Some((score, score)), ..Requirement::default() };
    let verdicts = line("@EXPECTED_RESULTS@:").map(verdicts).unwrap_or_default();
    Ok(Expectation {
        verdicts,
        requirements: Vec::from_iter(score.map(requirement)),
        ..Expectation::default()
    })
}

/// Applies `submissions.yaml` to the submission `name`. Says whether it is the model solution.
fn apply_rules(
    filed: &mut JurySubmission,
    name: &str,
    rules: &YamlFile,
    cases: &[Case],
) -> Result<bool> {
    let folder = name.split('/').next().unwrap_or_default();
    let mut requirements = Vec::new();
    let (mut is_model, mut timing) = (false, None);
    if let Some(standard) = standard_requirement(folder) {
        let own = requirement(rules.get(folder), standard.clone())?;
        // With rules of its own, a folder's name does not give the verdict.
        if (&own.permitted, &own.required) != (&standard.permitted, &standard.required) {
            filed.expectation.verdicts.clear();
        }
        requirements.push(own);
    }
    for (glob, rule) in rules.top().entries().filter(|(glob, _)| matcher(glob)(name).is_some()) {
        if glob != folder || standard_requirement(folder).is_none() {
            requirements.push(requirement(rule, Requirement::default())?);
        }
        requirements.extend(scoped_requirements(rule, cases)?);
        is_model |=
            matches!(rule.get("model_solution").text()?.as_deref(), Some("true" | "True" | "yes"));
        timing = rule.get("use_for_time_limit").text()?.or(timing);
        filed.program.entry = rule.get("entrypoint").text()?.or(filed.program.entry.take());
        if let Some(code) = rule.get("language").text()?.filter(|code| !code.starts_with("python3"))
        {
            filed.program.language = Some(code);
        }
    }
    let bars_slowness = |requirement: &Requirement| {
        requirement.scope.is_none()
            && !requirement.permitted.is_empty()
            && !requirement.permitted.contains(&Tle)
    };
    filed.sets_time_limit =
        timing.map_or(requirements.iter().any(bars_slowness), |way| way == "lower");
    requirements.retain(|requirement| *requirement != Requirement::default());
    filed.expectation.requirements.extend(requirements);
    Ok(is_model)
}

/// `by_groups` says that the package's graders give the verdict.
pub fn read(
    problem: &mut Problem,
    package: &PackageSettings,
    by_groups: bool,
    context: &LoadContext,
) -> Result<()> {
    let (root, top) = (problem.meta.root.clone(), problem.meta.root.join("submissions"));
    let rules = YamlFile::read(top.join("submissions.yaml"), &root)?;
    let folders = walk::entries(&top).into_iter().filter(|path| path.is_dir());
    for path in folders.flat_map(|folder| side_by_side(&folder, context)) {
        let name = path.strip_prefix(&top)?.to_string_lossy().into_owned();
        let program = match program(problem, &path, false, package, context)? {
            Ok(program) => program,
            Err(reason) => {
                problem.left_out.push(reason);
                continue;
            }
        };
        let expectation = match Expectation::for_folder(name.split('/').next().unwrap_or_default())
        {
            Some(known) if by_groups && known.partial => {
                Expectation { verdicts: vec![Ac], ..known }
            }
            Some(known) => known,
            None => announced(&path, &root, context)?,
        };
        let mut filed = JurySubmission::new(program, Expectation { by_groups, ..expectation });
        let is_model = !package.is_legacy
            && !by_groups
            && apply_rules(&mut filed, &name, &rules, &problem.tests.cases)?;

        let label = &filed.program.label;
        if filed.expectation == (Expectation { by_groups, ..Expectation::default() }) {
            problem.left_out.push(format!("{label}: nothing says what verdict it must get"));
        } else if let Some(code) =
            filed.program.language.as_ref().filter(|code| !context.languages.contains_key(*code))
        {
            problem
                .left_out
                .push(format!("{label}: it is in {code}, which the judge does not know"));
        } else {
            if is_model {
                problem.jury.solver.get_or_insert(filed.program.clone());
            }
            problem.jury.submissions.push(filed);
        }
    }
    Ok(())
}
