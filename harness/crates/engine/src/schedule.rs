//! Runs submissions on all their cases, in parallel, and reports them in a stable order.

use std::path::{Path, PathBuf};
use std::sync::Mutex;

use judge_base::lock;
use judge_model::{CaseResult, SubmissionResult};
use rayon::prelude::*;

use crate::event::{Event, Listener};
use crate::stop::{Failures, StopPolicy};
use crate::undecided::UndecidedParts;
use crate::{Build, BuildProfile, Judge, RunOptions, Runner, Submission, assemble, prove_grader};

/// How [`grade`] goes about it. The default runs every case of every submission, in order.
#[derive(Clone, Copy, Default)]
pub struct GradingPlan<'a> {
    pub stop: StopPolicy,
    pub run_options: RunOptions<'a>,
    /// Runs to start with, as indices of a submission and one of its cases. None may be given twice.
    pub first: &'a [(usize, usize)],
    /// A folder for the outputs on cases with no answer, which then get SKIP and not JE.
    pub unanswered: Option<&'a Path>,
}

/// Where [`GradingPlan::unanswered`] has an output saved.
pub fn saved_output(folder: &Path, submission: usize, case: usize) -> PathBuf {
    folder.join(format!("{submission}-{case}"))
}

/// The results of a submission that is still being graded.
struct PendingResults {
    results: Vec<Option<CaseResult>>,
    cases_left: usize,
}

struct Schedule<'a> {
    runner: &'a Runner,
    submissions: &'a [Submission<'a>],
    builds: Vec<Build>,
    plan: GradingPlan<'a>,
    listen: Listener<'a>,
    failures: Failures<'a>,
    /// The results of the cases so far, and those of the submissions that have been announced.
    progress: Mutex<(Vec<PendingResults>, Vec<SubmissionResult>)>,
}

impl Schedule<'_> {
    /// Gives nothing if there is no build, the case shares an earlier one's run, or it is cancelled.
    fn result(&self, submission: usize, index: usize) -> Option<CaseResult> {
        let Submission { prepared, tests, .. } = self.submissions[submission];
        let (case, options) = (&tests.cases[index], self.plan.run_options);
        let runnable = self.builds[submission].as_ref().ok()?;
        if case.same_as.is_some() {
            return None;
        }
        if self.failures.cancels(submission, index) {
            (self.listen)(Event::Cancelled);
            return None;
        }
        Some(if let Some(folder) = self.plan.unanswered {
            let to = saved_output(folder, submission, index);
            self.runner.run_or_record(prepared, runnable, case, options, &to)
        } else {
            self.runner.run_or_show(prepared, runnable, case, options)
        })
    }

    fn run(&self, submission: usize, case: usize) {
        let Submission { prepared, tests, .. } = self.submissions[submission];
        let (Some(statements), Ok(runnable)) =
            (prepared.problem.rules.task.statements(), &self.builds[submission])
        else {
            return self.record(submission, case, self.result(submission, case));
        };
        // Statements share their processes, so the worker that gets the first runs them all.
        if case == 0 {
            let stops = self.plan.stop != StopPolicy::Nothing && tests.scoring.is_none();
            let results =
                self.runner.run_statements(prepared, statements, runnable, &tests.cases, stops);
            let mut results = results.into_iter();
            for case in 0..tests.cases.len() {
                self.record(submission, case, results.next());
            }
        }
    }

    fn record(&self, submission: usize, case: usize, result: Option<CaseResult>) {
        if let Some(result) = &result {
            self.failures.record(submission, case, result);
            (self.listen)(Event::Case { submission, case, result });
        }
        let (pending, graded) = &mut *lock(&self.progress);
        pending[submission].results[case] = result;
        pending[submission].cases_left -= 1;
        self.announce_finished(pending, graded);
    }

    /// Scores each submission whose cases have all ended, once those before it have been scored.
    fn announce_finished(
        &self,
        pending: &mut [PendingResults],
        graded: &mut Vec<SubmissionResult>,
    ) {
        while let Some(next) = pending.get_mut(graded.len()).filter(|next| next.cases_left == 0) {
            let (at, mut results) = (graded.len(), std::mem::take(&mut next.results));
            // Some cases may have run before the failure was known; the report must not depend on that.
            for (case, result) in results.iter_mut().enumerate() {
                if self.failures.cancels(at, case) {
                    *result = None;
                }
            }
            graded.push(assemble(&self.submissions[at], &self.builds[at], results));
            (self.listen)(Event::Graded(&graded[at]));
        }
    }
}

fn build_all(judge: &Judge, submissions: &[Submission], listen: Listener) -> Vec<Build> {
    listen(Event::Stage("building"));
    let requests: Vec<_> = submissions.iter().map(Submission::build_request).collect();
    judge.builder.build_all(&requests, BuildProfile::Release)
}

/// Leaves out the submissions whose language this machine cannot run, and adds why to `skipped`.
pub fn runnable_here<'a>(
    judge: &Judge,
    submissions: Vec<Submission<'a>>,
    skipped: &mut Vec<String>,
    listen: Listener,
) -> Vec<Submission<'a>> {
    let (builds, mut kept) = (build_all(judge, &submissions, listen), Vec::new());
    for (submission, build) in submissions.into_iter().zip(builds) {
        match build {
            Err(failure) if failure.is_unsupported() => {
                skipped.push(format!("{}: {}", submission.program.label, failure.message()))
            }
            _ => kept.push(submission),
        }
    }
    kept
}

/// Builds the submissions, runs each on its cases, and gives their results in the same order.
pub fn grade(
    judge: &Judge,
    submissions: &[Submission],
    plan: GradingPlan,
    listen: Listener,
) -> Vec<SubmissionResult> {
    let mut builds = build_all(judge, submissions, listen);
    for (Submission { prepared, program, .. }, build) in submissions.iter().zip(&mut builds) {
        match prove_grader(judge, prepared, program, listen) {
            Ok(proof) => proof.blame_grader(build),
            Err(fault) => *build = Err(fault.into()),
        }
    }
    grade_built(judge, submissions, builds, plan, listen)
}

/// Like [`grade`], for submissions that the caller has built, and whose graders it has proved.
pub fn grade_built(
    judge: &Judge,
    submissions: &[Submission],
    builds: Vec<Build>,
    plan: GradingPlan,
    listen: Listener,
) -> Vec<SubmissionResult> {
    let built = submissions.iter().zip(&builds).filter(|(_, build)| build.is_ok());
    listen(Event::Submissions(submissions));
    listen(Event::Started { runs: built.map(|(submission, _)| submission.tests.runs()).sum() });

    let counts = || submissions.iter().map(|submission| submission.tests.cases.len());
    let pending =
        counts().map(|count| PendingResults { results: vec![None; count], cases_left: count });
    let undecided = submissions
        .iter()
        .map(|submission| UndecidedParts::new(submission.tests, &submission.expectation));
    let schedule = Schedule {
        runner: &judge.runner,
        submissions,
        plan,
        listen,
        failures: Failures::new(
            plan.stop,
            undecided.collect(),
            builds.iter().position(Build::is_err),
        ),
        builds,
        progress: Mutex::new((pending.collect(), Vec::new())),
    };
    let runs = counts()
        .enumerate()
        .flat_map(|(submission, count)| (0..count).map(move |case| (submission, case)));
    let runs = plan.first.iter().copied().chain(runs.filter(|run| !plan.first.contains(run)));
    // `par_bridge` hands the runs out in order, which `par_iter` would not.
    judge.workers.install(|| {
        runs.par_bridge().for_each(|(submission, case)| schedule.run(submission, case))
    });
    let (pending, graded) = &mut *lock(&schedule.progress);
    schedule.announce_finished(pending, graded);
    std::mem::take(graded)
}
