//! DOMjudge's additions to the format: its settings files, its comments in the jury's
//! submissions, and its way of scoring groups.

use std::ops::Range;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use judge_base::{Size, Time, clean, text, walk};
use judge_model::{Case, Checker, Group, Member, Problem, ScorePolicy, ScoringRule, Verdict};

use super::data::FolderSettings;
use super::groups::{MAX_SCORE, children, scoring_rule, upper_bound};
use super::programs::{sources, submission_paths};
use super::rules::verdicts;
use crate::context::LoadContext;

const INI: &str = "domjudge-problem.ini";
const RESULTS_MARK: &str = "@EXPECTED_RESULTS@";
const SCORE_MARK: &str = "@EXPECTED_SCORE@";

/// What `domjudge-problem.ini` and `.timelimit` say.
pub struct DomjudgeSettings {
    pub time: Option<Time>,
    /// The names, on a DOMjudge server, of a checker and a runner that replace the standard ones.
    special_compare: Option<String>,
    special_run: Option<String>,
}

fn side_file(root: &Path, name: &str) -> Result<Option<String>> {
    let path = root.join(name);
    walk::exists_within(&path, root)?.then(|| clean::read_text(&path, Size::mib(1))).transpose()
}

impl DomjudgeSettings {
    pub fn read(root: &Path) -> Result<Self> {
        let ini = side_file(root, INI)?.unwrap_or_default();
        let setting = |wanted: &str| {
            let mut pairs = ini.lines().filter_map(|line| line.split_once('='));
            let (_, value) = pairs.find(|(key, _)| key.trim() == wanted)?;
            let value = value.split(';').next()?.trim().trim_matches(['\'', '"']);
            (!value.is_empty()).then(|| value.to_owned())
        };
        let stated = match setting("timelimit") {
            Some(value) => Some((INI, value)),
            None => side_file(root, ".timelimit")?.map(|value| (".timelimit", value)),
        };
        let parse = |(file, value): (&str, String)| {
            let seconds = value.trim().parse().ok();
            seconds.and_then(|seconds| Time::from_seconds(seconds).ok()).with_context(|| {
                let value = text::clip(value.trim(), 40);
                format!("{}: {value:?} is not a time limit in seconds", root.join(file).display())
            })
        };
        Ok(Self {
            time: stated.map(parse).transpose()?,
            special_compare: setting("special_compare").filter(|name| name != "compare"),
            special_run: setting("special_run").filter(|name| name != "run"),
        })
    }

    pub fn names_own_checker(&self) -> bool {
        self.special_compare.is_some()
    }

    /// An exported package names its server's programs and also holds them. Refuses one that only names them.
    pub fn ensure_programs_are_here(
        &self,
        root: &Path,
        has_validator: bool,
        is_interactive: bool,
    ) -> Result<()> {
        for (key, name, is_here) in [
            ("special_compare", &self.special_compare, has_validator),
            ("special_run", &self.special_run, has_validator && is_interactive),
        ] {
            ensure!(
                name.is_none() || is_here,
                "{}: {key} names a program on a DOMjudge server, which is not in the package",
                root.join(INI).display()
            );
        }
        Ok(())
    }
}

/// What the comments in a jury's submission say that it must get.
#[derive(Default)]
pub struct Annotation {
    pub verdicts: Vec<Verdict>,
    pub score: Option<f64>,
}

impl Annotation {
    pub fn read(path: &Path, root: &Path, context: &LoadContext) -> Result<Self> {
        let mut annotation = Self::default();
        for (_, source) in sources(path, root, context)? {
            let source = source.to_ascii_uppercase();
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
        let Annotation { verdicts, score } = Annotation::read(path, root, context).ok()?;
        score.map(|_| SCORE_MARK).or((!verdicts.is_empty()).then_some(RESULTS_MARK))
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
    } else if own_cases.is_empty() || !folders.has_settings(name) {
        return Ok(None);
    }
    let accept_score = folders.own(name, "accept_score").within(0.0, MAX_SCORE)?;
    let max_score = match has_validator {
        true => bound.or(accept_score),
        false => accept_score,
    };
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
    cases.iter_mut().for_each(|case| *case.scores_mut() = ScorePolicy::KeptIfRejected);
    problem.tests.scoring = group(cases, folders, "", 0..cases.len(), has_validator)?;
    Ok(())
}
