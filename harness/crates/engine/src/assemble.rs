//! Makes a submission's result from those of its cases, and a report from submissions' results.

use judge_base::{Size, Time, text};
use judge_model::{
    CaseResult, Host, Limits, LimitsInfo, Problem, ProblemInfo, Report, RerunCommand, ScorePolicy,
    SubmissionResult, TestSet, Verdict,
};
use judge_sandbox::host;

use crate::check::hold_to_one_reading;
use crate::{Build, Judge, PreparedProblem, Submission, score, time_limit};

fn limits_info(limits: &Limits, time: Time) -> LimitsInfo {
    LimitsInfo {
        time_ms: time.millis(),
        memory_kib: limits.memory.in_kib(),
        output_kib: limits.output_for(Size(0)).in_kib(),
    }
}

/// A result for every case: its own, that of the case which it shares a run with, or SKIP.
fn fill_gaps(
    problem: &Problem,
    tests: &TestSet,
    results: Vec<Option<CaseResult>>,
) -> Vec<CaseResult> {
    let mut filled = Vec::<CaseResult>::with_capacity(results.len());
    for (case, own) in tests.cases.iter().zip(results) {
        let result = own.or_else(|| case.same_as.map(|first| filled[first].clone()));
        let result = result
            .unwrap_or_else(|| CaseResult::unrun(case.name.clone(), Verdict::Skip, String::new()));
        filled.push(CaseResult { name: case.name.clone(), sample: case.sample, ..result });
    }
    hold_to_one_reading(&mut filled);
    for (case, result) in tests.cases.iter().zip(&mut filled) {
        if !case.sample {
            result.public_message.clear();
        }
        let mut policy = case.options().scores;
        // With no subtasks, a case is worth one point.
        let is_worth_one = problem.tests.scoring.is_none() && problem.rules.objective.is_none();
        if policy == ScorePolicy::Free && is_worth_one && problem.unchosen_cases.is_empty() {
            policy = ScorePolicy::OutOf(1.0);
        }
        score::enforce_policy(result, policy);
    }
    filled
}

/// Names the first case that got the `verdict`, and says why it did.
fn first_failure(cases: &[CaseResult], verdict: Verdict) -> String {
    match cases.iter().find(|case| case.verdict.is_failure() && case.verdict == verdict) {
        None => String::new(),
        Some(case) if case.message.is_empty() => format!("{}: {verdict}", case.name),
        Some(case) => format!("{}: {}", case.name, case.message),
    }
}

/// All of a result that its cases decide, and the verdict that the problem's groups give.
fn add_up(
    prepared: &PreparedProblem,
    tests: &TestSet,
    results: Vec<Option<CaseResult>>,
) -> (SubmissionResult, Verdict) {
    let problem = &prepared.problem;
    let cases = fill_gaps(problem, tests, results);
    let mut total = score::total(tests.scoring.as_ref(), &cases, &|grader, members| {
        prepared.run_group_grader(grader, members)
    })
    .with_unbounded_points(&tests.cases, &cases);
    if problem.has_raw_scores() {
        let sum: f64 = cases.iter().filter_map(CaseResult::raw_score).sum();
        // The sum of no numbers is minus zero.
        (total.score, total.max_score) = (sum + 0.0, 0.0);
    }
    let (verdict, message) = match &total.fault {
        Some(fault) => (Verdict::Je, text::visible(fault.message())),
        None => (total.verdict, first_failure(&cases, total.verdict)),
    };
    let graded = SubmissionResult {
        score: total.score,
        max_score: total.max_score,
        message,
        limits: limits_info(&problem.rules.limits, problem.rules.limits.time),
        subtasks: total.subtasks,
        cases,
        ..SubmissionResult::new(&problem.meta.name, verdict)
    };
    (graded, total.group_verdict)
}

/// Scores a submission. `results` has an item for each of its cases, which is empty if the case was not run.
pub fn assemble(
    submission: &Submission,
    build: &Build,
    results: Vec<Option<CaseResult>>,
) -> SubmissionResult {
    let problem = &submission.prepared.problem;
    let (mut graded, group_verdict) = add_up(submission.prepared, submission.tests, results);
    graded.submission = submission.program.label.clone();
    match build {
        Ok(runnable) => {
            graded.language = runnable.language.clone();
            graded.limits.time_ms = time_limit(&problem.rules.limits, runnable).millis();
        }
        Err(failure) => {
            graded.verdict = failure.verdict();
            graded.message = failure.message().to_owned();
        }
    }
    graded.expected = submission.expectation.describe();
    let unmet = submission.expectation.unmet(&graded, group_verdict);
    graded.as_expected = unmet.is_none();
    graded.unmet = unmet.unwrap_or_default();
    graded.scale_to(problem.meta.points);
    submission.rerun_command().add_to(&mut graded);
    graded
}

impl PreparedProblem {
    /// The result of work that was not run, or is not there: every case is skipped.
    pub fn unrun_result(&self) -> SubmissionResult {
        let tests = &self.problem.tests;
        let (mut graded, _) = add_up(self, tests, vec![None; tests.cases.len()]);
        graded.scale_to(self.problem.meta.points);
        graded
    }
}

impl Submission<'_> {
    pub fn rerun_command(&self) -> RerunCommand<'_> {
        let PreparedProblem { problem, flags, .. } = self.prepared;
        RerunCommand { problem, program: &self.program, flags, class: None }
    }
}

/// Puts results together with a description of the machine and the problems that gave them.
pub fn report(
    judge: &Judge,
    command: &str,
    problems: &[PreparedProblem],
    results: Vec<SubmissionResult>,
) -> Report {
    let info = |PreparedProblem { problem, .. }: &PreparedProblem| ProblemInfo {
        name: problem.meta.name.clone(),
        checker: problem.rules.checker.name(),
        samples: Vec::new(),
        limits: limits_info(&problem.rules.limits, problem.rules.limits.time),
    };
    Report {
        judge: env!("CARGO_PKG_VERSION").into(),
        command: command.into(),
        host: describe_host(judge.workers.jobs),
        sandbox: judge.sandbox.clone(),
        toolchains: judge.builder.versions(),
        problems: problems.iter().map(info).collect(),
        notes: problems.iter().flat_map(|prepared| prepared.problem.notes.clone()).collect(),
        results,
        ..Report::default()
    }
}

fn describe_host(jobs: usize) -> Host {
    let system = rustix::system::uname();
    Host {
        name: system.nodename().to_string_lossy().into_owned(),
        kernel: format!("Linux {}", system.release().to_string_lossy()),
        arch: std::env::consts::ARCH.into(),
        cores: host::cores(),
        jobs,
    }
}
