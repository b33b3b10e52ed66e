//! Makes a submission's result from those of its cases, and a report from submissions' results.

use judge_base::{Size, Time, text};
use judge_model::{
    CaseResult, Host, Limits, LimitsInfo, ProblemInfo, Report, SCHEMA, Source, SubmissionResult,
    Verdict,
};
use judge_sandbox::host;

use crate::{Build, Judge, PreparedProblem, Submission, score, time_limit};

fn limits_info(limits: &Limits, time: Time) -> LimitsInfo {
    LimitsInfo {
        time_ms: time.millis(),
        memory_kib: limits.memory.in_kib(),
        output_kib: limits.output_for(Size(0)).in_kib(),
    }
}

/// The command that runs one case again.
fn rerun_command(submission: &Submission, case: &str) -> String {
    let Submission { prepared, program, .. } = submission;
    let mut words = vec!["judge", "debug", &prepared.problem.meta.target, case];
    match &program.source {
        _ if prepared.problem.jury.solver.as_ref() == Some(program) => {}
        Source::Path(_) => words.extend(["-s", &program.label]),
        Source::Command(line) => words.extend(["--cmd", line]),
    }
    let words: Vec<_> =
        words.into_iter().map(text::shell_word).chain(prepared.flags.iter().cloned()).collect();
    text::inline(words.join(" "))
}

/// A result for every case: its own, that of the case which it shares a run with, or SKIP.
fn fill_gaps(submission: &Submission, results: Vec<Option<CaseResult>>) -> Vec<CaseResult> {
    let mut filled = Vec::<CaseResult>::with_capacity(results.len());
    for (case, own) in submission.tests.cases.iter().zip(results) {
        let result = own.or_else(|| case.same_as.map(|first| filled[first].clone()));
        let result = result
            .unwrap_or_else(|| CaseResult::unrun(case.name.clone(), Verdict::Skip, String::new()));
        let mut result = CaseResult { name: case.name.clone(), sample: case.sample, ..result };
        if let Some(detail) = &mut result.detail {
            detail.again = rerun_command(submission, &case.name);
        }
        filled.push(result);
    }
    for (case, result) in submission.tests.cases.iter().zip(&mut filled) {
        score::enforce_policy(result, case.options().scores);
    }
    filled
}

/// Scores a submission. `results` has an item for each of its cases, which is empty if the case was not run.
pub fn assemble(
    submission: &Submission,
    build: &Build,
    results: Vec<Option<CaseResult>>,
) -> SubmissionResult {
    let problem = &submission.prepared.problem;
    let cases = fill_gaps(submission, results);
    let mut total = score::total(submission.tests.scoring.as_ref(), &cases, &|grader, members| {
        submission.prepared.run_grader(grader, members)
    })
    .with_unbounded_points(&submission.tests.cases, &cases);
    if problem.has_raw_scores() {
        let sum: f64 = cases.iter().filter_map(CaseResult::raw_score).sum();
        (total.score, total.max_score) = (sum + 0.0, 0.0);
    }
    let (verdict, message) = match (build, &total.fault) {
        (Err(failure), _) => (failure.verdict(), failure.message().to_owned()),
        (Ok(_), Some(fault)) => (Verdict::Je, text::visible(fault.message())),
        (Ok(_), None) => {
            let failure = cases
                .iter()
                .find(|case| case.verdict.is_failure() && case.verdict == total.verdict);
            let named = |case: &CaseResult| match case.message.as_str() {
                "" => format!("{}: {}", case.name, case.verdict),
                message => format!("{}: {message}", case.name),
            };
            (total.verdict, failure.map(named).unwrap_or_default())
        }
    };
    let limits = &problem.rules.limits;
    let time = build.as_ref().map_or(limits.time, |runnable| time_limit(limits, runnable));
    let mut graded = SubmissionResult {
        problem: problem.meta.name.clone(),
        submission: submission.program.label.clone(),
        student: None,
        language: build.as_ref().ok().and_then(|runnable| runnable.language.clone()),
        verdict,
        expected: submission.expectation.describe(),
        as_expected: false,
        unmet: String::new(),
        note: String::new(),
        adjustment: None,
        score: total.score,
        max_score: total.max_score,
        message,
        limits: limits_info(limits, time),
        subtasks: total.subtasks,
        sources: Vec::new(),
        cases,
    };
    let unmet = submission.expectation.unmet(&graded, total.group_verdict);
    (graded.as_expected, graded.unmet) = (unmet.is_none(), unmet.unwrap_or_default());
    problem.meta.points.inspect(|&points| graded.scale_to(points));
    graded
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
        schema: SCHEMA,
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
