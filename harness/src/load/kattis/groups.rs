//! Scoring: the legacy tree of graders, and the flat groups of 2025-09.

use std::ops::Range;

use anyhow::{Result, bail};

use super::data::FolderSettings;
use super::settings::PackageSettings;
use crate::model::{
    Case, Group, GroupGrader, Member, Problem, ScorePolicy, ScoringRule, VerdictMode,
};

const LEGACY_KEYS: [&str; 5] = ["on_reject", "accept_score", "range", "grader_flags", "grading"];
const MAX_SCORE: f64 = 1e15;

/// The folders and cases right inside `folder`, whose cases are `range`. A case has no name here.
fn children<'a>(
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

fn legacy(
    cases: &[Case],
    folders: &FolderSettings,
    name: &str,
    range: Range<usize>,
    has_custom_scores: bool,
) -> Result<Group> {
    let setting = |key| folders.inherited(name, key);
    if setting("grading").text()?.as_deref() == Some("custom") {
        bail!("data/{name} is scored by a custom grader, which is not supported");
    }
    let stops = setting("on_reject").text()?.as_deref() != Some("continue");
    let failed_points = setting("reject_score").within(-MAX_SCORE, MAX_SCORE)?.unwrap_or(0.0);
    let mut grader =
        GroupGrader { blame: VerdictMode::Worst, stops, failed_points, any_accepted: false };
    let (mut rule, mut ignores_sample) = (ScoringRule::Sum, false);
    for flag in setting("grader_flags").words()? {
        match flag.as_str() {
            "sum" => rule = ScoringRule::Sum,
            "min" => rule = ScoringRule::Min,
            "max" => rule = ScoringRule::Max,
            "avg" => rule = ScoringRule::Average,
            "worst_error" => grader.blame = VerdictMode::Worst,
            "first_error" => grader.blame = VerdictMode::First,
            "always_accept" => grader.blame = VerdictMode::Nobody,
            "accept_if_any_accepted" => grader.any_accepted = true,
            "ignore_sample" => ignores_sample = name.is_empty(),
            _ => return Err(setting("grader_flags").error("flags of the default grader")),
        }
    }
    // Only a `range` can say what a validator's own scores are out of.
    let points = setting("accept_score")
        .within(-MAX_SCORE, MAX_SCORE)?
        .unwrap_or(f64::from(!has_custom_scores));
    let mut members = Vec::new();
    for (child, range) in children(cases, name, range) {
        members.push(match child {
            Some("sample") if ignores_sample => continue,
            Some(child) => Member::Group(legacy(cases, folders, child, range, has_custom_scores)?),
            None => Member::Case { index: range.start, points },
        });
    }
    let reachable = rule.combine(members.iter().map(Member::worth));
    let range = folders.own(name, "range").map_or(Ok(Vec::new()), |node| node.numbers())?;
    let max_score = range.get(1).copied().filter(|high| high.is_finite()).unwrap_or(reachable);
    Ok(Group { grader: Some(grader), ..Group::new(name, members, rule, max_score) })
}

fn newer(
    cases: &mut [Case],
    folders: &FolderSettings,
    name: &str,
    range: Range<usize>,
) -> Result<Group> {
    let is_secret = name == "secret";
    let text = |key| folders.own(name, key).map_or(Ok(None), |node| node.text());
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
            members.push(Member::Group(newer(cases, folders, &child, range)?));
        }
    } else {
        let points =
            bound.unwrap_or(0.0) / if rule == ScoringRule::Sum { range.len() as f64 } else { 1.0 };
        let scores = match bound {
            _ if rule == ScoringRule::AllOrNothing => ScorePolicy::Refused,
            Some(_) => ScorePolicy::AtMost(points),
            None => ScorePolicy::Required,
        };
        cases[range.clone()].iter_mut().for_each(|case| *case.scores_mut() = scores);
        members.extend(range.map(|index| Member::Case { index, points }));
    }
    let reachable = rule.combine(members.iter().map(Member::worth));
    if let Some(bound) = bound.filter(|bound| rule == ScoringRule::Sum && reachable > bound + 1e-6)
    {
        bail!(
            "the groups of data/{name} are worth {reachable}, more than its max_score of {bound}"
        );
    }
    let requires = folders.own(name, "require_pass").map_or(Ok(Vec::new()), |node| node.words())?;
    Ok(Group { requires, ..Group::new(name, members, rule, bound.unwrap_or(0.0)) })
}

/// A group may require one that has no case, such as the samples, which is then passed.
fn drop_absent(group: &mut Group, known: &mut Vec<String>) -> Result<()> {
    group.requires.retain(|name| name != "sample" || known.contains(name));
    if let Some(name) = group.requires.iter().find(|name| !known.contains(name)) {
        bail!("data/{}: require_pass names `{name}`, which is not an earlier group", group.name);
    }
    for member in &mut group.members {
        if let Member::Group(inner) = member {
            drop_absent(inner, known)?;
        }
    }
    known.push(group.name.clone());
    Ok(())
}

/// Whether `testdata.yaml` files grade it, as they also do in some newer packages.
pub fn has_graders(package: &PackageSettings, folders: &FolderSettings) -> bool {
    let is_newer = !package.is_legacy || folders.any_sets(&["max_score", "score_aggregation"]);
    package.is_scored && (!is_newer || folders.any_sets(&LEGACY_KEYS))
}

pub fn read(
    problem: &mut Problem,
    package: &PackageSettings,
    folders: &FolderSettings,
) -> Result<()> {
    let (cases, notes) = (&mut problem.tests.cases, &mut problem.notes);
    let all = 0..cases.len();
    if folders.any_sets(&["static_validation_score"]) {
        bail!("static validation is not supported");
    } else if has_graders(package, folders) {
        let scores = match package {
            PackageSettings { has_custom_scores: true, .. } => ScorePolicy::Required,
            PackageSettings { is_legacy: true, .. } => ScorePolicy::Ignored,
            _ => ScorePolicy::Free,
        };
        cases.iter_mut().for_each(|case| *case.scores_mut() = scores);
        problem.tests.scoring = Some(legacy(cases, folders, "", all, package.has_custom_scores)?);
    } else if package.is_scored && folders.any_sets(&["scoring"]) {
        bail!(
            "the `scoring` key of a draft of the format is not supported; use max_score and score_aggregation"
        );
    } else if package.is_scored {
        let samples = cases.iter().take_while(|case| case.sample).count();
        cases[..samples].iter_mut().for_each(|case| *case.scores_mut() = ScorePolicy::Ignored);
        let shown = (0..samples).map(|index| Member::Case { index, points: 0.0 }).collect();
        let sample = Group::new("sample", shown, ScoringRule::AllOrNothing, 0.0);
        let secret = newer(cases, folders, "secret", samples..all.end)?;
        let max_score = secret.max_score;
        let members = (samples > 0).then_some(sample).into_iter().chain([secret]);
        let mut root =
            Group::new("", members.map(Member::Group).collect(), ScoringRule::Sum, max_score);
        drop_absent(&mut root, &mut Vec::new())?;
        problem.tests.scoring = Some(root);
    } else {
        let scores = if package.is_legacy { ScorePolicy::Ignored } else { ScorePolicy::Refused };
        cases.iter_mut().for_each(|case| {
            *case.scores_mut() = if case.sample { ScorePolicy::Ignored } else { scores }
        });
        if folders.any_sets(&["grader_flags", "grading"]) {
            notes.push("skipped the graders of testdata.yaml: the problem is pass-fail, so every case must pass".into());
        }
    }
    Ok(())
}
