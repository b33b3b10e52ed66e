//! Checks a problem itself: its inputs, its tools, its submissions' verdicts and its time limit.

mod examples;
mod inputs;
mod junk;
mod margins;
mod unused;

use anyhow::Result;
use judge_base::text;
use judge_engine::{GradingPlan, Judge, Listener, PreparedProblem, StopPolicy, Submission};
use judge_model::{Finding, Level, Problem, SubmissionResult, Verdict};

/// Gathers the findings on one problem.
pub struct Findings<'a> {
    pub problem: &'a Problem,
    pub list: Vec<Finding>,
}

impl Findings<'_> {
    pub fn add(&mut self, level: Level, check: &str, message: String) {
        let problem = self.problem.meta.name.clone();
        self.list.push(Finding { problem, level, check: check.into(), message });
    }
}

fn weak_data(problem: &Problem, graded: &SubmissionResult) -> String {
    let stem = std::path::Path::new(&graded.submission).file_stem().unwrap_or_default();
    let save = format!("stress/{}", stem.to_string_lossy());
    let mut words = vec!["judge", "stress", &problem.meta.target, "-s", &graded.submission];
    words.extend(if problem.tools.has_generator() {
        &[][..]
    } else {
        &["--generator", "GENERATOR"]
    });
    words.extend(problem.meta.case_folder.iter().flat_map(|_| ["--save", &save]));
    let command: Vec<_> = words.into_iter().map(text::shell_word).collect();
    format!(
        "weak data: {} should get {}, but passes every case; to find one that it fails:\n{}",
        graded.submission,
        graded.expected,
        command.join(" ")
    )
}

fn verdicts(findings: &mut Findings, submissions: &[Submission], results: &[SubmissionResult]) {
    for (submission, graded) in submissions.iter().zip(results) {
        let SubmissionResult { submission: label, unmet, message, .. } = graded;
        let (level, message) = match graded.verdict {
            _ if graded.judge_failed() => {
                let fault = graded
                    .first_unjudged()
                    .map_or(message.clone(), |case| format!("{}: {}", case.name, case.message));
                (Level::Broken, format!("{label} could not be judged: {fault}"))
            }
            _ if graded.as_expected => continue,
            Verdict::Ac if !submission.expectation.is_accepted() => {
                (Level::Error, weak_data(findings.problem, graded))
            }
            _ if message.is_empty() => (Level::Error, format!("{label} {unmet}")),
            _ => (Level::Error, format!("{label} {unmet}\n{}", text::head(message.as_bytes(), 6))),
        };
        findings.add(level, "verdicts", message);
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

/// `as_loaded` is the problem before it was prepared, and before any of its cases were left out.
pub fn verify(
    judge: &Judge,
    as_loaded: &Problem,
    prepared: &PreparedProblem,
    listen: Listener,
) -> Result<(Vec<SubmissionResult>, Vec<Finding>)> {
    let problem = &prepared.problem;
    let mut findings = Findings { problem, list: Vec::new() };
    inputs::check(judge, prepared, &mut findings, listen)?;
    examples::check(judge, prepared, &mut findings)?;
    junk::try_on_checker(judge, prepared, &mut findings)?;
    unused::check(judge, as_loaded, &mut findings)?;

    let mut skipped = problem.left_out.clone();
    let submissions =
        judge_engine::runnable_here(judge, Submission::all_of_jury(prepared), &mut skipped, listen);
    let mut results = judge_engine::grade(
        judge,
        &submissions,
        GradingPlan { stop: StopPolicy::Submission, ..GradingPlan::default() },
        listen,
    );
    verdicts(&mut findings, &submissions, &results);
    margins::check(judge, &mut findings, &submissions, &results, listen)?;
    skipped.into_iter().for_each(|reason| findings.add(Level::Warning, "skipped", reason));
    judge_engine::attach_sources(judge, &submissions, &mut results);
    Ok((results, findings.list))
}
