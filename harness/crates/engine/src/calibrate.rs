//! Derives a time limit from the accepted submissions.

use std::borrow::Cow;
use std::fs;
use std::path::Path;
use std::time::Duration;

use judge_base::{Digest, Fault, Time, show_millis};
use judge_model::{
    Case, JurySubmission, Limits, TestSet, TimeLimitDerivation, TimedCases, Verdict,
};
use judge_sandbox::host;
use serde::{Deserialize, Serialize};

use crate::{
    Build, BuildProfile, Event, GradingPlan, Judge, Listener, PreparedProblem, RunOptions,
    StopPolicy, Submission, grade_built,
};

/// The name of the one file in the cache entry.
const FILE: &str = "slowest";
/// No accepted submission is waited for longer than this on one case.
const LONGEST_RUN: Time = Time::secs(60);

/// The slowest run of the accepted submissions.
#[derive(Serialize, Deserialize)]
struct SlowestRun {
    millis: f64,
    /// The index of its submission.
    submission: usize,
    /// Whether other work competed for the cores, which makes even CPU time longer.
    was_under_load: bool,
    /// Whether some run was JE. The figure may then be too low, so it is not kept.
    #[serde(skip)]
    is_incomplete: bool,
}

/// The cases among `tests` on which a submission is timed, unless there are none.
fn timed_tests<'a>(filed: &JurySubmission, tests: &'a TestSet) -> Option<Cow<'a, TestSet>> {
    let names = match &filed.timed_cases {
        TimedCases::None => return None,
        TimedCases::All => return Some(Cow::Borrowed(tests)),
        TimedCases::Named(names) => names,
    };
    let named = tests.cases.iter().filter(|case| names.contains(&case.name));
    let cases = named.map(|case| Case { same_as: None, ..case.clone() });
    Some(Cow::Owned(TestSet::of(cases.collect())))
}

fn measure(
    judge: &Judge,
    submissions: &[Submission],
    builds: Vec<Build>,
    limits: Limits,
    listen: Listener,
) -> Option<SlowestRun> {
    let run_options = RunOptions {
        limits: Some(Limits { time: LONGEST_RUN, ..limits }),
        ..RunOptions::default()
    };
    let plan = GradingPlan { stop: StopPolicy::Submission, run_options, ..GradingPlan::default() };
    let results = grade_built(judge, submissions, builds, plan, &|event| {
        if !matches!(event, Event::Graded(_)) {
            listen(event);
        }
    });
    let runs = results.iter().enumerate().flat_map(|(at, graded)| {
        // A language with a longer time limit must not lengthen everyone's.
        let factor = graded.limits.time_ms / limits.time.millis();
        let ended = graded
            .cases
            .iter()
            .filter(|case| matches!(case.verdict, Verdict::Ac | Verdict::Wa | Verdict::Re));
        ended.map(move |case| (case.cpu_ms / factor, at, case))
    });
    let (millis, submission, case) = runs.max_by(|a, b| a.0.total_cmp(&b.0))?;
    // A run that took much longer on the clock than on a core was waiting for one.
    let (competing, waited) = (host::competing_threads(), case.wall_ms > 1.3 * case.cpu_ms + 5.0);
    let was_under_load = competing >= host::cores() as u64 || (competing > 0 && waited);
    let is_incomplete =
        results.iter().flat_map(|graded| &graded.cases).any(|case| case.verdict == Verdict::Je);
    Some(SlowestRun { millis, submission, was_under_load, is_incomplete })
}

/// The slowest accepted run, and whose it is. It is cached, but a figure that was taken under load
/// is taken again once the machine is quiet.
fn slowest(
    judge: &Judge,
    prepared: &PreparedProblem,
    tests: &TestSet,
    listen: Listener,
) -> Result<Option<(SlowestRun, String)>, Fault> {
    let jury = prepared.problem.jury.submissions.iter();
    let timed: Vec<_> =
        jury.filter_map(|filed| Some((filed, timed_tests(filed, tests)?))).collect();
    let submissions: Vec<_> = timed
        .iter()
        .map(|(filed, tests)| Submission { tests, ..Submission::from_jury(prepared, filed) })
        .collect();
    let scopes: Vec<_> = timed.iter().map(|(filed, _)| &filed.timed_cases).collect();
    let requests: Vec<_> = submissions.iter().map(Submission::build_request).collect();
    let builds = judge.builder.build_all(&requests, BuildProfile::Release);
    let fingerprints: Vec<_> =
        builds.iter().map(|build| build.as_ref().ok().map(|built| &built.fingerprint)).collect();
    let Ok(cases) = prepared.case_digests(&tests.cases, &judge.workers) else { return Ok(None) };
    let key =
        |under_load: bool| Digest::of("slowest run", &(&fingerprints, &scopes, &cases, under_load));
    let cached = |key| {
        let entry = judge.cache.get(&key)?;
        serde_json::from_slice::<SlowestRun>(&fs::read(entry.path().join(FILE)).ok()?).ok()
    };
    let (quiet, loaded) = (cached(key(false)?), cached(key(true)?));
    let run = match (quiet, loaded) {
        (Some(run), _) => run,
        (None, Some(run)) if host::competing_threads() > 0 => run,
        (None, _) => {
            let limits = prepared.problem.rules.limits;
            let Some(run) = measure(judge, &submissions, builds.clone(), limits, listen) else {
                return Ok(None);
            };
            let record = serde_json::to_vec(&run).map_err(std::io::Error::from)?;
            let store = |folder: &Path| Ok::<_, Fault>(fs::write(folder.join(FILE), record)?);
            if !run.is_incomplete {
                judge.cache.put(&key(run.was_under_load)?, store)?;
            }
            run
        }
    };
    let label = submissions.get(run.submission).map(|timed| timed.program.label.clone());
    Ok(label.map(|label| (run, label)))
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
        Some((SlowestRun { millis, was_under_load, .. }, label)) => {
            let (margin, step) = (problem.timing.margins.accepted, derivation.resolution.millis());
            let steps = (millis * margin / step).ceil().max(1.0);
            let mut reason =
                format!("{margin} times the {} of {label}, rounded up", show_millis(millis));
            if was_under_load {
                reason +=
                    "; that was measured under load, so it may be too long: --time sets a limit";
            }
            (Time(Duration::from_secs_f64(steps * step / 1000.0)), reason)
        }
        None => (problem.rules.limits.time, "no accepted submission could be timed".into()),
    };
    Ok((time, format!("{} states no time limit, so it has {time}: {reason}", problem.meta.name)))
}
