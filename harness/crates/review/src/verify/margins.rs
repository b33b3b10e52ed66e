//! Whether the time limit leaves room on both sides, and what it could be.

use anyhow::Result;
use judge_base::show_millis;
use judge_engine::{BuildProfile, Event, Judge, Listener, RunOptions, Runnable, Submission};
use judge_model::{Level, SubmissionResult, Verdict};

use super::Findings;

/// Noise only adds time, so a run that looks too slow gets this many more tries.
const RETRIES: usize = 2;
/// To find how high the limit could go, a slow submission runs for up to this many milliseconds past it.
const LOOK_AHEAD: f64 = 2000.0;

/// The index of the submission's slowest case, and the share of the time limit that it takes.
fn slowest_accepted(
    judge: &Judge,
    submission: &Submission,
    runnable: &Runnable,
    graded: &SubmissionResult,
) -> (usize, f64) {
    let problem = &submission.prepared.problem;
    let share = |millis: f64| millis / graded.limits.time_ms;
    let is_thin = |millis: f64| share(millis) * problem.timing.margins.accepted > 1.0;
    let mut order: Vec<_> = graded.cases.iter().map(|case| case.cpu_ms).enumerate().collect();
    order.sort_by(|a, b| b.1.total_cmp(&a.1));
    let mut slowest = (0, 0.0);
    for (at, mut millis) in order {
        for _ in 0..RETRIES {
            if is_thin(millis) && !is_thin(slowest.1) {
                let again = judge.runner.run_case(
                    submission.prepared,
                    runnable,
                    &problem.tests.cases[at],
                    RunOptions::default(),
                );
                millis =
                    if again.verdict == Verdict::Ac { millis.min(again.cpu_ms) } else { millis };
            }
        }
        if millis > slowest.1 {
            slowest = (at, millis);
        }
        if is_thin(slowest.1) {
            break;
        }
    }
    (slowest.0, share(slowest.1))
}

/// The most that a slow submission takes, as a multiple of the time limit, looking no further than `horizon`.
fn slowness(
    judge: &Judge,
    submission: &Submission,
    runnable: &Runnable,
    graded: &SubmissionResult,
    horizon: f64,
) -> f64 {
    let (problem, limit) = (&submission.prepared.problem, graded.limits.time_ms);
    let run_options = RunOptions { overrun: horizon, ..RunOptions::default() };
    let mut most = graded.max_cpu_ms() / limit;
    // A program that waits for ever is as slow as can be.
    if graded.failures().any(|case| case.verdict == Verdict::Tle && case.cpu_ms < limit) {
        return f64::INFINITY;
    }
    for (case, result) in problem.tests.cases.iter().zip(&graded.cases) {
        let is_open =
            matches!(result.verdict, Verdict::Tle | Verdict::Skip) && case.same_as.is_none();
        if is_open && most < horizon {
            most = most.max(
                judge.runner.run_case(submission.prepared, runnable, case, run_options).cpu_ms
                    / limit,
            );
        }
    }
    most
}

/// Rounds a time limit up: to a tenth of a second below one, and to half a second above.
fn rounded_up(millis: f64) -> f64 {
    let step = if millis <= 1000.0 { 100.0 } else { 500.0 };
    (millis / step).ceil().max(1.0) * step
}

pub(super) fn check(
    judge: &Judge,
    findings: &mut Findings,
    submissions: &[Submission],
    results: &[SubmissionResult],
    listen: Listener,
) -> Result<()> {
    listen(Event::Stage("checking the time margins"));
    let problem = findings.problem;
    let (margins, limit) = (problem.timing.margins, problem.rules.limits.time);
    let level = if margins.is_binding { Level::Error } else { Level::Warning };
    let horizon = margins.slow.max((1.0 + LOOK_AHEAD / limit.millis()).min(10.0));
    let (mut needed, mut fastest_slow) = (None::<(f64, &str)>, None::<(f64, &str)>);
    for (submission, graded) in
        submissions.iter().zip(results).filter(|(_, graded)| graded.as_expected)
    {
        let Ok(runnable) = judge.builder.build(submission.build_request(), BuildProfile::Release)
        else {
            continue;
        };
        let label = &graded.submission;
        if submission.expectation.is_accepted() {
            let (at, share) = slowest_accepted(judge, submission, &runnable, graded);
            needed = needed.filter(|(most, _)| *most >= share).or(Some((share, label)));
            if share * margins.accepted > 1.0 {
                let (percent, most, case) =
                    (share * 100.0, 100.0 / margins.accepted, &graded.cases[at].name);
                let message = format!(
                    "thin margin: {label} uses {percent:.0}% of the time limit on {case}; {most:.0}% is safe"
                );
                findings.add(level, "time", message);
            }
        } else if submission.expectation.is_slow() {
            // Only a submission that is faster than the earlier ones can narrow the range.
            let horizon =
                fastest_slow.map_or(horizon, |(least, _)| least.clamp(margins.slow, horizon));
            let most = slowness(judge, submission, &runnable, graded, horizon);
            fastest_slow = fastest_slow.filter(|(least, _)| *least <= most).or(Some((most, label)));
            if most < margins.slow {
                let message = format!(
                    "thin margin: {label} takes only {most:.2} times the time limit; {} is clearly slow",
                    margins.slow
                );
                findings.add(level, "time", message);
            }
        }
    }
    if let Some((share, label)) = needed {
        let millis = share * limit.millis();
        let lowest = rounded_up(millis * margins.accepted);
        let (mut range, mut slow) = (format!("{} or more", show_millis(lowest)), String::new());
        if let Some((share, label)) = fastest_slow.filter(|(share, _)| share.is_finite()) {
            let (time, bound) = (
                share.min(horizon) * limit.millis(),
                if share >= horizon { "at least " } else { "" },
            );
            let highest = (time / margins.slow / 100.0).floor() * 100.0;
            range = match highest >= lowest {
                true => format!("from {} to {bound}{}", show_millis(lowest), show_millis(highest)),
                false if share >= horizon => range,
                false => "none keeps both margins".into(),
            };
            slow = format!(
                "\nthe fastest that must fail takes {bound}{}, by {label}",
                show_millis(time)
            );
        }
        let message = format!(
            "suggested time limit: {range} (now {limit}); the slowest accepted run is {}, by {label}{slow}",
            show_millis(millis)
        );
        findings.add(Level::Ok, "time", message);
    }
    Ok(())
}
