//! Derives a time limit from the accepted submissions.

use std::fs;
use std::time::Duration;

use super::{
    BuildProfile, Digest, Event, GradingPlan, Judge, Listener, PreparedProblem, RunOptions,
    StopPolicy, Submission, grade,
};
use crate::model::{Fault, Limits, TestSet, Time, TimeLimitDerivation, Verdict, show_millis};

/// The name of the one file in the cache entry.
const FILE: &str = "slowest";
/// No accepted submission is waited for longer than this on one case.
const LONGEST_RUN: Time = Time::secs(60);

/// Times the submissions, and gives the slowest run in milliseconds, with the index of its submission.
fn measure(
    judge: &Judge,
    submissions: &[Submission],
    limits: Limits,
    listen: Listener,
) -> Option<(f64, usize)> {
    let run_options = RunOptions {
        limits: Some(Limits { time: LONGEST_RUN, ..limits }),
        ..RunOptions::default()
    };
    let plan = GradingPlan { stop: StopPolicy::Submission, run_options, ..GradingPlan::default() };
    let results = grade(judge, submissions, plan, &|event| {
        if !matches!(event, Event::Graded(_)) {
            listen(event);
        }
    });
    let runs = results.iter().enumerate().flat_map(|(at, graded)| {
        let factor = graded.limits.time_ms / limits.time.millis();
        let ended =
            graded.cases.iter().filter(|case| matches!(case.verdict, Verdict::Ac | Verdict::Wa));
        ended.map(move |case| (case.cpu_ms / factor, at))
    });
    runs.max_by(|a, b| a.0.total_cmp(&b.0))
}

/// The slowest accepted run in milliseconds, and whose it is. It is measured once, and then cached.
fn slowest(
    judge: &Judge,
    prepared: &PreparedProblem,
    tests: &TestSet,
    listen: Listener,
) -> Result<Option<(f64, String)>, Fault> {
    let timed = prepared.problem.jury.submissions.iter().filter(|filed| filed.sets_time_limit);
    let submissions: Vec<_> =
        timed.map(|filed| Submission { tests, ..Submission::from_jury(prepared, filed) }).collect();
    let requests: Vec<_> = submissions.iter().map(Submission::build_request).collect();
    let builds = judge.builder.build_all(&requests, BuildProfile::Release);
    let fingerprints: Vec<_> =
        builds.iter().map(|build| build.as_ref().ok().map(|built| &built.fingerprint)).collect();
    let Ok(cases) = prepared.case_digests(&tests.cases, &judge.workers) else { return Ok(None) };
    let key = Digest::of("time limit", &(fingerprints, cases))?;

    let entry = judge.cache.get_or_make(&key, |folder| {
        let slowest = measure(judge, &submissions, prepared.problem.rules.limits, listen);
        let (millis, at) = slowest.ok_or_else(|| Fault::Problem("nothing was timed".into()))?;
        Ok(fs::write(folder.join(FILE), format!("{millis} {at}"))?)
    });
    let recorded = match entry {
        Err(Fault::Problem(_)) => return Ok(None),
        entry => fs::read_to_string(entry?.path().join(FILE))?,
    };
    Ok(recorded.split_once(' ').and_then(|(millis, at)| {
        Some((
            millis.parse().ok()?,
            submissions.get(at.parse::<usize>().ok()?)?.program.label.clone(),
        ))
    }))
}

/// Gives the limit, and a note that says how it was reached.
pub fn derive_time_limit(
    judge: &Judge,
    prepared: &PreparedProblem,
    derivation: &TimeLimitDerivation,
    listen: Listener,
) -> Result<(Time, String), Fault> {
    listen(Event::Stage("timing the accepted submissions"));
    let problem = &prepared.problem;
    let (time, reason) = match slowest(judge, prepared, &derivation.tests, listen)? {
        Some((millis, label)) => {
            let (margin, step) = (problem.timing.margins.accepted, derivation.resolution.millis());
            let steps = (millis * margin / step).ceil().max(1.0);
            let reason =
                format!("{margin} times the {} of {label}, rounded up", show_millis(millis));
            (Time(Duration::from_secs_f64(steps * step / 1000.0)), reason)
        }
        None => (problem.rules.limits.time, "no accepted submission could be timed".into()),
    };
    Ok((time, format!("{} states no time limit, so it has {time}: {reason}", problem.meta.name)))
}
