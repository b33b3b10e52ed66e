//! Files the jury's submissions in a Kattis package, which has fewer verdicts than we do.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use judge_model::{Expectation, JurySubmission, Requirement, SubmissionResult, Verdict};
use serde::Serialize;
use serde_saphyr::FlowSeq;

use super::writer::KattisWriter;
use crate::export::ExportedPackage;

type VerdictCodes = FlowSeq<BTreeSet<&'static str>>;

/// What `submissions.yaml` asks of a submission on all the cases, or on one group.
#[derive(Default, PartialEq, Serialize)]
struct Rule {
    #[serde(skip_serializing_if = "Option::is_none")]
    permitted: Option<VerdictCodes>,
    #[serde(skip_serializing_if = "Option::is_none")]
    required: Option<VerdictCodes>,
    #[serde(skip_serializing_if = "Option::is_none")]
    score: Option<FlowSeq<[f64; 2]>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    message: Option<String>,
}

/// The entry of a submission or a folder in `submissions.yaml`.
#[derive(Default, PartialEq, Serialize)]
struct Entry {
    #[serde(flatten)]
    overall: Rule,
    #[serde(flatten)]
    by_group: BTreeMap<String, Rule>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    model_solution: bool,
}

impl Entry {
    /// A rule has each key once, so the first requirement that sets a key keeps it.
    fn add(&mut self, group: Option<String>, requirement: &Requirement) {
        let rule = match group {
            Some(group) => self.by_group.entry(group).or_default(),
            None => &mut self.overall,
        };
        rule.permitted = rule.permitted.take().or(codes(&requirement.permitted));
        rule.required = rule.required.take().or(codes(&requirement.required));
        rule.score = rule.score.take().or(requirement.score.map(|range| FlowSeq(range.into())));
        rule.message = rule.message.take().or(requirement.message.clone());
        self.by_group.retain(|_, rule| *rule != Rule::default());
    }
}

/// The format's folders for a failure, each with its code for that verdict.
const FAILURES: [(&str, &str); 3] =
    [("wrong_answer", "WA"), ("time_limit_exceeded", "TLE"), ("run_time_error", "RTE")];
const ACCEPTED: (&str, &str) = ("accepted", "AC");

/// The folder and the code that the format has for a verdict.
fn in_format(verdict: Verdict) -> Option<(&'static str, &'static str)> {
    match verdict {
        Verdict::Ac => Some(ACCEPTED),
        Verdict::Wa | Verdict::Pe | Verdict::Ole => Some(FAILURES[0]),
        Verdict::Tle => Some(FAILURES[1]),
        Verdict::Re | Verdict::Mle => Some(FAILURES[2]),
        Verdict::Ce | Verdict::Je | Verdict::Skip => None,
    }
}

fn codes(verdicts: &[Verdict]) -> Option<VerdictCodes> {
    if verdicts.is_empty() {
        return None;
    }
    Some(FlowSeq(verdicts.iter().filter_map(|&verdict| Some(in_format(verdict)?.1)).collect()))
}

/// The folder in 2025-09, where `submissions.yaml` says the rest.
fn stated_folder(expectation: &Expectation) -> Option<&'static str> {
    let folders = expectation.verdicts.iter().map(|&verdict| Some(in_format(verdict)?.0));
    match Vec::from_iter(folders.collect::<Option<BTreeSet<_>>>()?)[..] {
        _ if expectation.partial => Some("partially_accepted"),
        [only] => Some(only),
        ref several if several.is_empty() || several.contains(&ACCEPTED.0) => Some("other"),
        _ => Some("rejected"),
    }
}

impl KattisWriter<'_> {
    /// The legacy format has only folders, and calls a submission accepted if it passes any group.
    fn earned_folder(&self, graded: &SubmissionResult) -> Option<&'static str> {
        let passes = |index: &usize| graded.cases[*index].verdict == Verdict::Ac;
        if graded.verdict != Verdict::Ac
            && self.groups.iter().any(|group| group.cases.iter().all(passes))
        {
            return Some("partially_accepted");
        }
        let mut hidden = self
            .groups
            .iter()
            .flat_map(|group| &group.cases)
            .map(|&index| graded.cases[index].verdict);
        in_format(hidden.find(|verdict| verdict.is_failure()).unwrap_or(graded.verdict))
            .map(|(folder, _)| folder)
    }

    /// The folder in the legacy format, if it is known without running the submission.
    fn certain_legacy_folder(&self, expectation: &Expectation) -> Option<&'static str> {
        let folder = stated_folder(expectation)?;
        let is_plain_failure =
            self.groups.is_empty() && FAILURES.iter().any(|(known, _)| *known == folder);
        if is_plain_failure || expectation.is_accepted() { Some(folder) } else { None }
    }

    /// The submissions whose folder in the legacy format depends on their results.
    pub(super) fn submissions_to_grade(&self) -> Vec<JurySubmission> {
        let mut unknown = self.export.submissions.clone();
        unknown.retain(|filed| self.certain_legacy_folder(&filed.expectation).is_none());
        for filed in &mut unknown {
            // Expecting a partial score keeps a submission running until each group's result is known.
            filed.expectation.partial = !self.groups.is_empty();
        }
        unknown
    }

    fn folder(&self, submission: &JurySubmission) -> Option<&'static str> {
        if !self.is_legacy {
            return stated_folder(&submission.expectation);
        }
        self.certain_legacy_folder(&submission.expectation)
            .or_else(|| self.earned_folder(self.export.results.get(&submission.program)?))
    }

    /// The path below `data/` of the group that a requirement names, if the package has that group.
    fn group_path(&self, name: &str) -> Option<String> {
        if name == "sample" || name == "secret" {
            return Some(name.to_owned());
        }
        let group = self.groups.iter().find(|group| group.original == name)?;
        Some(format!("secret/{}", group.name))
    }

    /// Gives the submission's entry in `submissions.yaml`, and whether that says all that is expected of it.
    fn entry(&self, submission: &JurySubmission, folder: &str) -> (Entry, bool) {
        let expectation = &submission.expectation;
        let model_solution = self.export.problem.jury.solver.as_ref() == Some(&submission.program);
        let (mut entry, mut is_whole) = (Entry { model_solution, ..Entry::default() }, true);
        for requirement in &expectation.requirements {
            match requirement.scope.as_ref().map(|(name, _)| self.group_path(name)) {
                _ if requirement.score.is_some() && self.groups.is_empty() => is_whole = false,
                Some(None) => is_whole = false,
                group => entry.add(group.flatten(), requirement),
            }
        }
        if folder == "rejected" {
            entry.add(
                None,
                &Requirement { required: expectation.verdicts.clone(), ..Requirement::default() },
            );
        }
        (entry, is_whole)
    }

    pub(super) fn add_submissions(&self, package: &mut ExportedPackage) -> Result<()> {
        let mut yaml = BTreeMap::new();
        for submission in &self.export.submissions {
            let label = &submission.program.label;
            let Some(folder) = self.folder(submission) else {
                package.warn_of_loss(format!(
                    "left out {label}: the format has no folder for its verdict"
                ));
                continue;
            };
            let Some(bundle) = self.export.bundle_or_leave_out(&submission.program, package) else {
                continue;
            };
            if self.lacks_grader_for(&bundle.tree.language) {
                package.warn_of_loss(format!("left out {label}: its grader is not included"));
                continue;
            }
            if self.suits_domjudge() && bundle.has_folders() {
                package.warn_of_loss(format!(
                    "DOMjudge drops the files of {label} that lie in folders"
                ));
            }
            let name = bundle.add_as(&format!("submissions/{folder}/{}", bundle.stem), package);
            let (entry, is_whole) = self.entry(submission, folder);
            if !submission.expectation.requirements.is_empty() && (self.is_legacy || !is_whole) {
                package.warn_of_loss(format!(
                    "the format cannot state all that {label} claims, such as its score or its subtasks"
                ));
            }
            if entry != Entry::default() {
                yaml.insert(name.trim_start_matches("submissions/").to_owned(), entry);
            }
            // In this judge the first failure gives the verdict, and later cases may fail in any way.
            if !["accepted", "rejected"].contains(&folder) {
                let permitted = vec![Verdict::Ac, Verdict::Wa, Verdict::Tle, Verdict::Re];
                let any = Requirement { permitted, ..Requirement::default() };
                yaml.entry(folder.to_owned()).or_default().add(None, &any);
            }
        }
        if !self.is_legacy && !yaml.is_empty() {
            package.add_yaml("submissions/submissions.yaml", &yaml)?;
        }
        Ok(())
    }
}
