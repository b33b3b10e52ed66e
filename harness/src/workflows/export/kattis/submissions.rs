//! Files the jury's submissions in a Kattis package, which has fewer verdicts than we do.

use std::collections::BTreeSet;
use std::fmt::Write;

use anyhow::Result;
use judge_engine::{GradingPlan, StopPolicy, Submission};
use judge_model::{Expectation, Requirement, SubmissionResult, Verdict};

use super::KattisWriter;
use crate::workflows::export::package::ExportedPackage;
use crate::workflows::export::quoting::quoted;

const ANY: &str = "[AC, WA, TLE, RTE]";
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

fn codes(verdicts: &[Verdict]) -> String {
    let codes: BTreeSet<_> =
        verdicts.iter().filter_map(|&verdict| Some(in_format(verdict)?.1)).collect();
    format!("[{}]", Vec::from_iter(codes).join(", "))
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
        let hidden = self
            .groups
            .iter()
            .flat_map(|group| &group.cases)
            .map(|&index| graded.cases[index].verdict);
        in_format(hidden.into_iter().find(|verdict| verdict.is_failure()).unwrap_or(graded.verdict))
            .map(|(folder, _)| folder)
    }

    fn folders(&self, submissions: &[Submission]) -> Vec<Option<&'static str>> {
        if !self.is_legacy {
            return submissions
                .iter()
                .map(|submission| stated_folder(&submission.expectation))
                .collect();
        }
        let stated = |submission: &Submission| {
            let folder = stated_folder(&submission.expectation)?;
            let is_certain =
                self.groups.is_empty() && FAILURES.iter().any(|(known, _)| *known == folder);
            (is_certain || submission.expectation.is_accepted()).then_some(folder)
        };
        let mut unknown: Vec<_> =
            submissions.iter().filter(|submission| stated(submission).is_none()).cloned().collect();
        // Expecting a partial score keeps a submission running until each group's result is known.
        unknown.iter_mut().for_each(|one| one.expectation.partial = !self.groups.is_empty());
        let plan = GradingPlan { stop: StopPolicy::Submission, ..GradingPlan::default() };
        let mut results =
            judge_engine::grade(self.export.judge, &unknown, plan, self.export.listen).into_iter();
        submissions
            .iter()
            .map(|submission| stated(submission).or_else(|| self.earned_folder(&results.next()?)))
            .collect()
    }

    /// The lines of `submissions.yaml` for one requirement, if it is on the whole problem or on a group.
    fn rule(&self, requirement: &Requirement) -> Option<(String, Vec<String>)> {
        let scope = match &requirement.scope {
            None => String::new(),
            Some((name, _)) if name == "sample" || name == "secret" => name.clone(),
            Some((name, _)) => {
                format!("secret/{}", self.groups.iter().find(|group| group.original == *name)?.name)
            }
        };
        let lists = [("permitted", &requirement.permitted), ("required", &requirement.required)];
        let mut lines: Vec<_> = lists
            .iter()
            .filter(|(_, list)| !list.is_empty())
            .map(|(key, list)| format!("{key}: {}", codes(list)))
            .collect();
        if let Some((low, high)) = requirement.score {
            self.groups.first()?;
            lines.push(format!("score: [{low:?}, {high:?}]"));
        }
        lines.extend(
            requirement.message.iter().map(|message| format!("message: {}", quoted(message))),
        );
        Some((scope, lines))
    }

    /// Gives the submission's entry in `submissions.yaml`, and whether that says all that is expected of it.
    fn entry(&self, submission: &Submission, folder: &str) -> (String, bool) {
        let expectation = &submission.expectation;
        let (mut yaml, mut keys, mut is_whole) = (String::new(), BTreeSet::new(), true);
        let of_folder = (folder == "rejected").then(|| Requirement {
            required: expectation.verdicts.clone(),
            ..Requirement::default()
        });
        let mut rules = Vec::new();
        for requirement in expectation.requirements.iter().chain(&of_folder) {
            let rule = self.rule(requirement);
            is_whole &= rule.is_some();
            rules.extend(rule);
        }
        rules.sort_by(|a, b| a.0.cmp(&b.0));
        for (scope, lines) in rules {
            if !scope.is_empty() && keys.insert((scope.clone(), String::new())) {
                let _ = writeln!(yaml, "  {scope}:");
            }
            // YAML takes each key once.
            for line in lines
                .iter()
                .filter(|line| keys.insert((scope.clone(), line.split(':').take(1).collect())))
            {
                let _ = writeln!(yaml, "{}{line}", if scope.is_empty() { "  " } else { "    " });
            }
        }
        if self.export.problem.jury.solver.as_ref() == Some(&submission.program) {
            yaml += "  model_solution: true\n";
        }
        (yaml, is_whole)
    }

    pub(super) fn add_submissions(&self, package: &mut ExportedPackage) -> Result<()> {
        let (submissions, mut yaml, mut used) =
            (self.export.submissions(), String::new(), BTreeSet::new());
        for (submission, folder) in submissions.iter().zip(self.folders(&submissions)) {
            let label = &submission.program.label;
            let Some(folder) = folder else {
                package.lose(format!("left out {label}: the format has no folder for its verdict"));
                continue;
            };
            let Some(bundle) = self.export.optional(&submission.program, package) else { continue };
            if self.lacks_grader_for(&bundle.tree.language) {
                package.lose(format!("left out {label}: its grader is not included"));
                continue;
            }
            let name = bundle.add_as(&format!("submissions/{folder}/{}", bundle.stem), package);
            let (entry, is_whole) = self.entry(submission, folder);
            if !submission.expectation.requirements.is_empty() && (self.is_legacy || !is_whole) {
                package.lose(format!(
                    "the format cannot state all that {label} claims, such as its score or its subtasks"
                ));
            }
            if !entry.is_empty() {
                write!(yaml, "{}:\n{entry}", quoted(name.trim_start_matches("submissions/")))?;
            }
            used.insert(folder);
        }
        // Here the first failure gives the verdict, and later cases may fail in any way.
        for folder in used.into_iter().filter(|folder| !["accepted", "rejected"].contains(folder)) {
            writeln!(yaml, "{folder}:\n  permitted: {ANY}")?;
        }
        if !self.is_legacy && !yaml.is_empty() {
            package.add_text("submissions/submissions.yaml", yaml);
        }
        Ok(())
    }
}
