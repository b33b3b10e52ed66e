//! Scoring: the legacy tree of graders, and the flat groups of 2025-09.

use std::collections::{BTreeSet, HashSet};
use std::ops::Range;

use anyhow::{Result, anyhow, bail};
use judge_model::{
    Case, CustomGrader, Group, GroupGrader, Member, Problem, Program, ScorePolicy, ScoringRule,
    VerdictMode,
};

use super::folders::FolderSettings;
use super::programs;
use super::settings::PackageSettings;
use crate::context::LoadContext;
use crate::reading::yaml::YamlValue;

const LEGACY_KEYS: [&str; 5] = ["on_reject", "accept_score", "range", "grader_flags", "grading"];
/// The flags of the default grader, besides those that name a rule for the score.
const VERDICT_FLAGS: [&str; 6] = [
    "worst_error",
    "no_errors",
    "first_error",
    "always_accept",
    "accept_if_any_accepted",
    "ignore_sample",
];
pub const MAX_SCORE: f64 = 1e15;

/// The folders and cases right inside `folder`, whose cases are `range`. A case has no name here.
pub fn children<'a>(
    cases: &'a [Case],
    folder: &str,
    range: Range<usize>,
) -> Vec<(Option<&'a str>, Range<usize>)> {
    let mut found = Vec::<(Option<&str>, Range<usize>)>::new();
    let start = if folder.is_empty() { 0 } else { folder.len() + 1 };
    for at in range {
        let name = &cases[at].name;
        let child = name[start..].find('/').map(|slash| &name[..start + slash]);
        match found.last_mut() {
            Some((last, range)) if child.is_some() && *last == child => range.end += 1,
            _ => found.push((child, at..at + 1)),
        }
    }
    found
}

/// The rule that a flag of the default grader names.
pub fn scoring_rule(flag: &str) -> Option<ScoringRule> {
    Some(match flag {
        "sum" => ScoringRule::Sum,
        "min" => ScoringRule::Min,
        "max" => ScoringRule::Max,
        "avg" => ScoringRule::Average,
        _ => return None,
    })
}

fn set_scores(cases: &mut [Case], scores: ScorePolicy) {
    for case in cases {
        *case.scores_mut() = scores;
    }
}

/// The high end of a `range`, unless that is infinite.
pub fn upper_bound(range: YamlValue) -> Result<Option<f64>> {
    Ok(range.numbers()?.get(1).copied().filter(|high| high.is_finite()))
}

/// The group of the folder `name`, as the legacy format scores it. `own_grader` is the
/// program in `graders/`, or why it cannot be run.
fn legacy_group(
    cases: &[Case],
    folders: &FolderSettings,
    name: &str,
    range: Range<usize>,
    package: &PackageSettings,
    own_grader: &Result<Program, String>,
) -> Result<Group> {
    let setting = |key| folders.inherited(name, key);
    let mut flags = setting("grader_flags").words()?;
    let custom_grader = match setting("grading").text()?.as_deref() {
        None | Some("default") => None,
        Some("custom") => {
            let program = own_grader
                .clone()
                .map_err(|why| anyhow!("data/{name} is scored by a custom grader, but {why}"))?;
            Some(CustomGrader { program, args: std::mem::take(&mut flags) })
        }
        Some(_) => return Err(setting("grading").error("default or custom")),
    };
    // Older packages give these in problem.yaml, for every group at once.
    let grading = package.yaml.get("grading");
    let score = |key| grading.get(key).or(setting(key)).within(-MAX_SCORE, MAX_SCORE);
    let on_reject = grading.get("on_reject").or(setting("on_reject"));
    let stops = match on_reject.text()?.as_deref() {
        None | Some("break" | "first_error") => true,
        Some("continue" | "grade" | "worst_error") => false,
        Some(_) => return Err(on_reject.error("break or continue")),
    };
    let failed_points = score("reject_score")?.unwrap_or(0.0);
    let mut grader =
        GroupGrader { verdict_mode: VerdictMode::Worst, stops, failed_points, any_accepted: false };
    let (mut rule, mut ignores_sample) = (ScoringRule::Sum, false);
    for flag in flags {
        match flag.as_str() {
            "worst_error" | "no_errors" => grader.verdict_mode = VerdictMode::Worst,
            "first_error" => grader.verdict_mode = VerdictMode::First,
            "always_accept" => grader.verdict_mode = VerdictMode::AlwaysAccept,
            "accept_if_any_accepted" => grader.any_accepted = true,
            "ignore_sample" => ignores_sample = name.is_empty(),
            other => rule = scoring_rule(other).unwrap_or(rule),
        }
    }
    // Only a `range` can say what a validator's own scores are out of.
    let points = score("accept_score")?.unwrap_or(f64::from(!package.has_custom_scores));
    let mut members = Vec::new();
    for (child, range) in children(cases, name, range) {
        members.push(match child {
            Some("sample") if ignores_sample => continue,
            Some(child) => {
                Member::Group(legacy_group(cases, folders, child, range, package, own_grader)?)
            }
            None => Member::Case { index: range.start, points },
        });
    }
    let reachable = rule.combine(members.iter().map(Member::worth));
    let overall = if name.is_empty() { grading.get("range") } else { YamlValue::absent() };
    let max_score = upper_bound(overall.or(folders.own(name, "range")))?.unwrap_or(reachable);
    let custom_grader = custom_grader.map(Box::new);
    Ok(Group { grader: Some(grader), custom_grader, ..Group::new(name, members, rule, max_score) })
}

/// The group of the folder `name`, as 2025-09 scores it.
fn current_group(
    cases: &mut [Case],
    folders: &FolderSettings,
    name: &str,
    range: Range<usize>,
) -> Result<Group> {
    let is_secret = name == "secret";
    let text = |key| folders.own(name, key).text();
    let rule = match (text("score_aggregation")?.as_deref(), is_secret) {
        (Some("pass-fail"), _) | (None, false) => ScoringRule::AllOrNothing,
        (Some("sum"), _) | (None, true) => ScoringRule::Sum,
        (Some("min"), _) => ScoringRule::Min,
        (Some(other), _) => {
            bail!("data/{name}: score_aggregation is pass-fail, sum or min, not {other}")
        }
    };
    let bound = match text("max_score")?.as_deref() {
        None => is_secret.then_some(100.0),
        Some("unbounded") => None,
        Some(_) => folders.inherited(name, "max_score").within(0.0, MAX_SCORE)?,
    };
    if bound.is_none() && rule == ScoringRule::AllOrNothing {
        bail!("data/{name} is scored all or nothing, so it needs a max_score");
    }
    let inner: Vec<_> = children(cases, name, range.clone())
        .into_iter()
        .map(|(child, range)| {
            (child.filter(|child| is_secret && folders.has_file(child)).map(String::from), range)
        })
        .collect();
    let mut members = Vec::new();
    if inner.iter().any(|(child, _)| child.is_some()) {
        for (child, range) in inner {
            let Some(child) = child else {
                bail!(
                    "data/secret holds groups, but the case {} is in none",
                    cases[range.start].name
                );
            };
            members.push(Member::Group(current_group(cases, folders, &child, range)?));
        }
    } else {
        let points =
            bound.unwrap_or(0.0) / if rule == ScoringRule::Sum { range.len() as f64 } else { 1.0 };
        let scores = match bound {
            _ if rule == ScoringRule::AllOrNothing => ScorePolicy::Refused,
            Some(_) => ScorePolicy::AtMost(points),
            None => ScorePolicy::Required,
        };
        set_scores(&mut cases[range.clone()], scores);
        members.extend(range.map(|index| Member::Case { index, points }));
    }
    let reachable = rule.combine(members.iter().map(Member::worth));
    if let Some(bound) = bound
        && rule == ScoringRule::Sum
        && reachable > bound + 1e-6
    {
        bail!(
            "the groups of data/{name} are worth {reachable}, more than its max_score of {bound}"
        );
    }
    let requires = folders.own(name, "require_pass").words()?;
    Ok(Group { requires, ..Group::new(name, members, rule, bound.unwrap_or(0.0)) })
}

/// Checks that each group requires only earlier ones. Where there are no samples, they count as passed.
fn check_required(group: &mut Group, known: &mut HashSet<String>) -> Result<()> {
    group.requires.retain(|name| name != "sample" || known.contains(name));
    if let Some(name) = group.requires.iter().find(|name| !known.contains(*name)) {
        bail!("data/{}: require_pass names `{name}`, which is not an earlier group", group.name);
    }
    for member in &mut group.members {
        if let Member::Group(inner) = member {
            check_required(inner, known)?;
        }
    }
    known.insert(group.name.clone());
    Ok(())
}

/// Whether `testdata.yaml` files score the problem, as they also do in some newer packages.
pub fn is_legacy_scored(package: &PackageSettings, folders: &FolderSettings) -> bool {
    let is_newer = !package.is_legacy || folders.any_sets(&["max_score", "score_aggregation"]);
    package.is_scored && (!is_newer || folders.any_sets(&LEGACY_KEYS))
}

/// The default grader passes over a flag that it does not know, which is most likely a slip.
fn notes_on_unknown_flags(folders: &FolderSettings) -> Result<Vec<String>> {
    let mut flags = BTreeSet::new();
    if !folders.any_sets(&["grading"]) {
        for listed in folders.all("grader_flags") {
            flags.extend(listed.words()?);
        }
    }
    flags.retain(|flag| scoring_rule(flag).is_none() && !VERDICT_FLAGS.contains(&flag.as_str()));
    Ok(flags
        .iter()
        .map(|flag| {
            format!(
                "skipped the grader flag `{flag}`, as the default grader does; correct or remove it"
            )
        })
        .collect())
}

fn own_grader(
    problem: &mut Problem,
    package: &PackageSettings,
    context: &LoadContext,
) -> Result<Result<Program, String>> {
    let mut paths = programs::side_by_side(&problem.meta.root.join("graders"), context);
    programs::drop_leftovers(&mut paths, problem, context);
    Ok(match &paths[..] {
        [path] => programs::program(problem, path, true, package, context)?
            .map_err(|why| format!("cannot run {why}")),
        _ => Err("graders/ must then hold exactly one program".into()),
    })
}

pub fn read(
    problem: &mut Problem,
    package: &PackageSettings,
    folders: &FolderSettings,
    context: &LoadContext,
) -> Result<()> {
    let own_grader =
        own_grader(problem, package, context).unwrap_or_else(|error| Err(format!("{error:#}")));
    let (cases, notes) = (&mut problem.tests.cases, &mut problem.notes);
    let all = 0..cases.len();
    if folders.any_sets(&["static_validation_score"]) {
        bail!("static validation is not supported");
    } else if is_legacy_scored(package, folders) {
        let scores =
            if package.has_custom_scores { ScorePolicy::Required } else { ScorePolicy::Free };
        set_scores(cases, scores);
        problem.tests.scoring = Some(legacy_group(cases, folders, "", all, package, &own_grader)?);
        problem.add_doubts(notes_on_unknown_flags(folders)?);
    } else if package.is_scored && folders.any_sets(&["scoring"]) {
        bail!(
            "the `scoring` key of a draft of the format is not supported; use max_score and score_aggregation"
        );
    } else if package.is_scored {
        let samples = cases.iter().take_while(|case| case.sample).count();
        set_scores(&mut cases[..samples], ScorePolicy::Ignored);
        let shown = (0..samples).map(|index| Member::Case { index, points: 0.0 }).collect();
        let sample = Group::new("sample", shown, ScoringRule::AllOrNothing, 0.0);
        let secret = current_group(cases, folders, "secret", samples..all.end)?;
        let max_score = secret.max_score;
        let is_unbounded = |case: &Case| case.options().scores == ScorePolicy::Required;
        if max_score > 0.0 && cases.iter().any(is_unbounded) {
            problem.add_doubt(format!(
                "a group has no max_score, so a score can pass the {max_score} of data/secret; give it one, or make that `unbounded`"
            ));
        }
        let groups = if samples > 0 { vec![sample, secret] } else { vec![secret] };
        let mut root = Group::new(
            "",
            groups.into_iter().map(Member::Group).collect(),
            ScoringRule::Sum,
            max_score,
        );
        check_required(&mut root, &mut HashSet::new())?;
        problem.tests.scoring = Some(root);
    } else {
        let scores = if package.is_legacy { ScorePolicy::Ignored } else { ScorePolicy::Refused };
        for case in cases {
            *case.scores_mut() = if case.sample { ScorePolicy::Ignored } else { scores };
        }
        if folders.any_sets(&["grader_flags", "grading"]) {
            notes.push("skipped the graders of testdata.yaml: the problem is pass-fail, so every case must pass".into());
        }
    }
    Ok(())
}
