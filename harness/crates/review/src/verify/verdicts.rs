//! Whether each filed submission gets the verdict that it is filed under.

use judge_base::text;
use judge_engine::Submission;
use judge_model::{Level, Problem, SubmissionResult, Verdict};

use super::findings::{Findings, missing_file};

/// Says that a wrong submission passes, and gives the command that looks for a case to fail it.
fn weak_data(problem: &Problem, graded: &SubmissionResult) -> String {
    let stem = std::path::Path::new(&graded.submission).file_stem().unwrap_or_default();
    let save = format!("stress/{}", stem.to_string_lossy());
    let mut words = vec!["judge", "stress", &problem.meta.target, "-s", &graded.submission];
    if !problem.tools.has_generator() {
        words.extend(["--generator", "GENERATOR"]);
    }
    if problem.meta.case_folder.is_some() {
        words.extend(["--save", &save]);
    }
    let command: Vec<_> = words.into_iter().map(text::shell_word).collect();
    format!(
        "weak data: {} should get {}, but passes every case; to find one that it fails:\n{}",
        graded.submission,
        graded.expected,
        command.join(" ")
    )
}

pub fn check(findings: &mut Findings, submissions: &[Submission], results: &[SubmissionResult]) {
    let problem = findings.problem;
    let lacks_file = |name: &str| {
        problem
            .tests
            .cases
            .iter()
            .any(|case| *case.name == *name && missing_file(problem, case).is_some())
    };
    let mut lacking = Vec::new();
    for (submission, graded) in submissions.iter().zip(results) {
        let SubmissionResult { submission: label, unmet, message, .. } = graded;
        if graded.first_unjudged().is_some_and(|case| lacks_file(&case.name)) {
            // The check of the cases has said why.
            lacking.push(label);
        } else if graded.judge_failed() {
            let fault = graded
                .first_unjudged()
                .map_or(message.clone(), |case| format!("{}: {}", case.name, case.message));
            findings.add(
                Level::Broken,
                "verdicts",
                format!("{label} could not be judged: {fault}"),
            );
        } else if !graded.as_expected {
            let message = if graded.verdict == Verdict::Ac && !submission.expectation.is_accepted()
            {
                weak_data(findings.problem, graded)
            } else if message.is_empty() {
                format!("{label} {unmet}")
            } else {
                format!("{label} {unmet}\n{}", text::head(message.as_bytes(), 6))
            };
            findings.add(Level::Error, "verdicts", message);
        }
    }
    if !lacking.is_empty() {
        let labels = text::some_of(&lacking, 200);
        findings.add(
            Level::Broken,
            "verdicts",
            format!("{labels} could not be judged on the cases that lack a file"),
        );
    }
    let met = results.iter().filter(|graded| graded.is_success()).count();
    if met > 0 {
        findings.add(
            Level::Ok,
            "verdicts",
            format!("{met} of {} as expected", text::count(results.len(), "submission")),
        );
    }
    if !submissions.iter().any(|submission| submission.expectation.is_accepted()) {
        findings.add(
            Level::Warning,
            "verdicts",
            "no accepted submission confirms the answers".into(),
        );
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::test_results::result_of;

    #[test]
    fn the_stress_command_fits_what_the_problem_has() {
        let mut problem = Problem::default();
        problem.meta.target = "my sum".into();
        let command = |problem: &Problem| {
            let message = weak_data(problem, &result_of("wrong/a.py", "."));
            message.lines().last().unwrap().to_owned()
        };
        let start = "judge stress 'my sum' -s wrong/a.py --generator GENERATOR";
        assert_eq!(command(&problem), start);
        problem.meta.case_folder = Some("data".into());
        assert_eq!(command(&problem), format!("{start} --save stress/a"));
    }
}
