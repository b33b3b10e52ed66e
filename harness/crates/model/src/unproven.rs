//! A tool with no reference to prove it is proved by the first student who passes. If none does,
//! the tool is as likely to be at fault as the whole class, and the marks are not given out.

use std::collections::{BTreeMap, HashSet};

use judge_base::text;

use crate::{Adjustment, Finding, Level, Report, SubmissionResult, Verdict};

/// One line on why the work failed: the compiler's first error, or the first failed case's message.
fn cause(graded: &SubmissionResult) -> String {
    if let Some(case) = graded.failures().next() {
        return format!("{}: {}", case.verdict, case.message.lines().next().unwrap_or_default());
    }
    format!("{}: {}", graded.verdict, text::first_error_line(&graded.message))
}

fn is_settled_by_teacher(graded: &SubmissionResult) -> bool {
    graded.adjustment.as_ref().is_some_and(Adjustment::replaces_judging)
}

/// The cause that most of the `failed` results have, and how many have it.
fn common_cause(failed: &[&SubmissionResult]) -> (String, usize) {
    let mut counts = BTreeMap::<String, usize>::new();
    for graded in failed {
        *counts.entry(cause(graded)).or_default() += 1;
    }
    counts.into_iter().max_by_key(|(_, count)| *count).unwrap_or_default()
}

/// Those of a problem's `results` that its checker crashed on, if the class's work does not show
/// that the outputs were to blame.
fn doubtful_crashes<'a>(results: &[&'a SubmissionResult]) -> Vec<&'a SubmissionResult> {
    let mut crashed = results.to_vec();
    crashed.retain(|graded| graded.cases.iter().any(|case| case.checker_crashed));
    if crashed.is_empty() || results.iter().any(|graded| graded.verdict == Verdict::Ac) {
        return Vec::new();
    }
    let have_run = results.iter().filter(|graded| !graded.cases.is_empty()).count();
    if crashed.len() >= 2 && crashed.len() * 2 >= have_run {
        return crashed;
    }
    // An unproven checker stays in doubt on each case where it crashed and passed nobody.
    let cases = results.iter().flat_map(|graded| &graded.cases);
    let passed: HashSet<_> =
        cases.filter(|case| case.earns_anything()).map(|case| &case.name).collect();
    crashed.retain(|graded| {
        !graded.unproven.is_empty()
            && graded.cases.iter().any(|case| case.checker_crashed && !passed.contains(&case.name))
    });
    crashed
}

impl Report {
    /// A finding for each problem on which nobody passed, and the checker's crashes may be why.
    fn crashing_checkers(&self) -> Vec<Finding> {
        let mut by_problem = BTreeMap::<_, Vec<_>>::new();
        for graded in &self.results {
            if !is_settled_by_teacher(graded) {
                by_problem.entry(&graded.problem).or_default().push(graded);
            }
        }
        let mut findings = Vec::new();
        for (problem, results) in by_problem {
            let crashed = doubtful_crashes(&results);
            if crashed.is_empty() {
                continue;
            }
            let (cause, count) = common_cause(&crashed);
            findings.push(Finding {
                problem: problem.clone(),
                level: Level::Broken,
                check: "tools".into(),
                message: format!(
                    "no student passed, and the checker crashed on the output of {}; {count} got {}\n\
                     if those outputs are wrong, let the checker catch the exception and reject them",
                    crashed.len(),
                    text::clip(&cause, 300)
                ),
            });
        }
        findings
    }

    /// A finding for each unproven tool that passed nobody. A shard is too few students to tell.
    pub fn unproven_tools(&self) -> Vec<Finding> {
        if self.shard().is_some() {
            return Vec::new();
        }
        // For each problem and doubt, the results that it bears on, and whether any settled it.
        let mut doubts = BTreeMap::<_, (Vec<&SubmissionResult>, bool)>::new();
        for graded in &self.results {
            for tool in &graded.unproven {
                let (results, is_settled) =
                    doubts.entry((&graded.problem, &tool.doubt)).or_default();
                *is_settled |= tool.is_settled;
                if !is_settled_by_teacher(graded) && graded.verdict != Verdict::Je {
                    results.push(graded);
                }
            }
        }
        let mut findings = Vec::new();
        for ((problem, doubt), (failed, is_settled)) in doubts {
            if is_settled || failed.is_empty() {
                continue;
            }
            let (cause, count) = common_cause(&failed);
            // Where others passed with another language's grader, it takes a shared cause to blame this one.
            let others_passed = self.results.iter().any(|graded| {
                graded.problem == *problem
                    && graded.passed() > 0
                    && graded.unproven.iter().all(|tool| tool.doubt != *doubt)
            });
            if others_passed && count < 2 {
                continue;
            }
            findings.push(Finding {
                problem: problem.clone(),
                level: Level::Broken,
                check: "tools".into(),
                message: format!(
                    "{doubt}, and it passed no student; {count} of {} got {}\n\
                     if the tool is right, a solution in submissions/accepted will prove it",
                    failed.len(),
                    text::clip(&cause, 300)
                ),
            });
        }
        for finding in self.crashing_checkers() {
            if findings.iter().all(|other| other.problem != finding.problem) {
                findings.push(finding);
            }
        }
        findings
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{CaseResult, ReportKind, Shard, UnprovenTool};

    fn result(doubt: &str, verdict: Verdict, message: &str) -> SubmissionResult {
        let is_settled = verdict == Verdict::Ac;
        SubmissionResult {
            unproven: vec![UnprovenTool { doubt: doubt.into(), is_settled }],
            cases: vec![CaseResult::unrun("1".into(), verdict, message.into())],
            ..SubmissionResult::new("p", verdict)
        }
    }

    fn found(results: &[&SubmissionResult], shard: Option<Shard>) -> Vec<String> {
        let kind = ReportKind::Class { students: Vec::new(), shard };
        let results = results.iter().map(|&graded| graded.clone()).collect();
        let findings = Report { results, kind, ..Report::default() }.findings();
        findings.into_iter().map(|finding| finding.message).collect()
    }

    #[test]
    fn a_tool_that_passes_nobody_is_found_with_the_common_cause() {
        let (crash, wrong) = (result("a", Verdict::Re, "no numpy"), result("a", Verdict::Wa, "7"));
        assert!(found(&[&crash, &wrong, &crash], None)[0].contains("2 of 3 got RE: no numpy"));
        assert!(found(&[&crash, &result("a", Verdict::Ac, "")], None).is_empty());
        assert!(found(&[&crash], Some(Shard::default())).is_empty());
    }

    #[test]
    fn one_failure_does_not_blame_the_grader_of_a_rare_language() {
        let (crash, other) = (result("a", Verdict::Re, "x"), result("b", Verdict::Ac, ""));
        assert!(found(&[&crash, &other], None).is_empty());
        assert_eq!(found(&[&crash, &crash, &other], None).len(), 1);
    }
}
