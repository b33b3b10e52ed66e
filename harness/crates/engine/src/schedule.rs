//! Runs submissions on all their cases, in parallel, and reports them in a stable order.

use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use judge_base::lock;
use judge_model::{CaseResult, SubmissionResult};
use rayon::prelude::*;

use crate::open_questions::OpenQuestions;
use crate::{Build, BuildProfile, Judge, RunOptions, Runner, Submission, assemble};

pub enum Event<'a> {
    /// What the judge is busy with, before cases start.
    Stage(&'a str),
    /// These submissions are about to be graded.
    Submissions(&'a [Submission<'a>]),
    /// This many runs are about to start.
    Started { runs: usize },
    /// A case has ended. These come in any order, with indices into the submissions and their cases.
    Case { submission: usize, case: usize, result: &'a CaseResult },
    /// A run that is not a submission on a case, such as a validator's, has ended.
    Step,
    /// One of the runs that were announced is left out, because of an earlier failure.
    Cancelled,
    /// A submission has its result. These come in the order of the submissions.
    Graded(&'a SubmissionResult),
}

pub type Listener<'a> = &'a (dyn Fn(Event) + Sync);

/// What a failed case cancels.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum StopPolicy {
    #[default]
    Nothing,
    /// The later cases of that submission. If more than an overall verdict is expected of it, those
    /// that can still change a subtask's result, or whether the expectation is met, do run.
    Submission,
    Everything,
}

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
    /// For each submission, the earliest case known to have failed.
    failed_at: Vec<AtomicUsize>,
    open_questions: Vec<OpenQuestions<'a>>,
    first_failed_submission: AtomicUsize,
    progress: Mutex<(Vec<PendingResults>, Vec<SubmissionResult>)>,
}

impl Schedule<'_> {
    fn is_cancelled(&self, submission: usize, case: usize) -> bool {
        let after_own_failure = case > self.failed_at[submission].load(Relaxed);
        match self.plan.stop {
            StopPolicy::Nothing => false,
            StopPolicy::Submission => {
                after_own_failure && !self.open_questions[submission].needs(case)
            }
            StopPolicy::Everything => {
                after_own_failure || submission > self.first_failed_submission.load(Relaxed)
            }
        }
    }

    fn run(&self, submission: usize, case: usize) {
        let Submission { prepared, tests, .. } = self.submissions[submission];
        let (test, options) = (&tests.cases[case], self.plan.run_options);
        let mut runnable = self.builds[submission].as_ref().ok().filter(|_| test.same_as.is_none());
        if runnable.take_if(|_| self.is_cancelled(submission, case)).is_some() {
            (self.listen)(Event::Cancelled);
        }
        let result = runnable.map(|runnable| match self.plan.unanswered {
            Some(folder) => self.runner.run_or_record(
                prepared,
                runnable,
                test,
                options,
                &saved_output(folder, submission, case),
            ),
            None if prepared.lacks_answer(test) && options.record.is_none() => {
                self.runner.run_unanswered(prepared, runnable, test, options)
            }
            None => self.runner.run_case(prepared, runnable, test, options),
        });
        result.as_ref().inspect(|result| self.open_questions[submission].record(case, result));
        if result.as_ref().is_some_and(|result| result.verdict.is_failure()) {
            self.failed_at[submission].fetch_min(case, Relaxed);
            self.first_failed_submission.fetch_min(submission, Relaxed);
        }
        result.as_ref().inspect(|result| (self.listen)(Event::Case { submission, case, result }));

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
            (0..results.len())
                .filter(|&case| self.is_cancelled(at, case))
                .for_each(|case| results[case] = None);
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
    grade_built(judge, submissions, build_all(judge, submissions, listen), plan, listen)
}

/// Like [`grade`], for submissions that the caller has built.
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
    let schedule = Schedule {
        runner: &judge.runner,
        submissions,
        plan,
        listen,
        failed_at: submissions.iter().map(|_| AtomicUsize::new(usize::MAX)).collect(),
        open_questions: submissions
            .iter()
            .map(|submission| OpenQuestions::new(submission.tests, &submission.expectation))
            .collect(),
        first_failed_submission: AtomicUsize::new(
            builds.iter().position(Build::is_err).unwrap_or(usize::MAX),
        ),
        builds,
        progress: Mutex::new((pending.collect(), Vec::new())),
    };
    let runs = counts()
        .enumerate()
        .flat_map(|(submission, count)| (0..count).map(move |case| (submission, case)));
    let runs = plan.first.iter().copied().chain(runs.filter(|run| !plan.first.contains(run)));
    // The bridge hands cases out in order, which splitting a range would not.
    judge.workers.install(|| {
        runs.par_bridge().for_each(|(submission, case)| schedule.run(submission, case))
    });
    let (pending, graded) = &mut *lock(&schedule.progress);
    schedule.announce_finished(pending, graded);
    std::mem::take(graded)
}
