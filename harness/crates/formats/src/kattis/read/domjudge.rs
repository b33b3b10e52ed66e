//! DOMjudge's comments in the jury's submissions, and its way of scoring groups.

use std::ops::Range;
use std::path::Path;

use anyhow::Result;
use judge_model::{Case, Checker, Group, Member, Problem, ScorePolicy, ScoringRule, Verdict};

use super::folders::FolderSettings;
use super::groups::{MAX_SCORE, children, scoring_rule, upper_bound};
use super::programs::{sources, submission_paths};
use super::rules::verdicts;
use crate::context::LoadContext;
use crate::reading::remarks::remarks;

const RESULTS_MARK: &str = "@EXPECTED_RESULTS@";
const SCORE_MARK: &str = "@EXPECTED_SCORE@";

/// What the comments in a jury's submission say that it must get.
#[derive(Default)]
pub struct Annotation {
    pub verdicts: Vec<Verdict>,
    pub score: Option<f64>,
}

impl Annotation {
    pub fn read(path: &Path, context: &LoadContext) -> Result<Self> {
        let mut annotation = Self::default();
        for (path, source) in sources(path, context)? {
            let Some(language) = context.language_of(&path) else { continue };
            let source = remarks(language, &source).to_ascii_uppercase();
            let after = |mark| source.split_once(&format!("{mark}:"))?.1.lines().next();
            let score = after(SCORE_MARK).and_then(|line| line.split_whitespace().next());
            annotation.score = annotation.score.or(score.and_then(|word| word.parse().ok()));
            // Before DOMjudge had scores, both marks were followed by verdicts.
            let lines = [RESULTS_MARK, SCORE_MARK].into_iter().filter_map(after);
            annotation.verdicts.extend(lines.flat_map(verdicts));
        }
        Ok(annotation)
    }
}

/// The kind of DOMjudge comment that some submission of the package has.
pub fn first_annotation(root: &Path, context: &LoadContext) -> Option<&'static str> {
    submission_paths(root, context).iter().find_map(|path| {
        let Annotation { verdicts, score } = Annotation::read(path, context).ok()?;
        if score.is_some() {
            Some(SCORE_MARK)
        } else if !verdicts.is_empty() {
            Some(RESULTS_MARK)
        } else {
            None
        }
    })
}

/// The group of the folder `name`, whose cases are `range`. Only a folder with a `testdata.yaml`
/// is one, and it inherits nothing.
fn group(
    cases: &[Case],
    folders: &FolderSettings,
    name: &str,
    range: Range<usize>,
    has_validator: bool,
) -> Result<Option<Group>> {
    let flags = folders.own(name, "grader_flags").words()?;
    let rule = flags.iter().rev().find_map(|flag| scoring_rule(flag)).unwrap_or(ScoringRule::Sum);
    let ignores_sample = flags.iter().any(|flag| flag == "ignore_sample");
    let (mut groups, mut own_cases) = (Vec::new(), Vec::new());
    for (child, range) in children(cases, name, range) {
        match child {
            Some("sample") if ignores_sample => {}
            Some(child) => {
                groups
                    .extend(group(cases, folders, child, range, has_validator)?.map(Member::Group));
            }
            None => own_cases.push(Member::Case { index: range.start, points: 0.0 }),
        }
    }
    let bound = upper_bound(folders.own(name, "range"))?;
    if !groups.is_empty() {
        let max_score = bound.unwrap_or(rule.combine(groups.iter().map(Member::worth)));
        return Ok(Some(Group::new(name, groups, rule, max_score)));
    }
    if own_cases.is_empty() || !folders.has_settings(name) {
        return Ok(None);
    }
    let accept_score = folders.own(name, "accept_score").within(0.0, MAX_SCORE)?;
    let max_score = if has_validator { bound.or(accept_score) } else { accept_score };
    Ok(Some(Group {
        score_if_unscored: accept_score,
        ..Group::new(name, own_cases, rule, max_score.unwrap_or(0.0))
    }))
}

/// DOMjudge gives `accept_score` once for a whole group, where Kattis gives it for each case, and
/// a rejected submission keeps what it scored.
pub fn read_scoring(problem: &mut Problem, folders: &FolderSettings) -> Result<()> {
    let has_validator = matches!(problem.rules.checker, Checker::Programs(_))
        || !problem.rules.task.checks_output();
    let cases = &mut problem.tests.cases;
    for case in cases.iter_mut() {
        *case.scores_mut() = ScorePolicy::KeptIfRejected;
    }
    problem.tests.scoring = group(cases, folders, "", 0..cases.len(), has_validator)?;
    Ok(())
}
