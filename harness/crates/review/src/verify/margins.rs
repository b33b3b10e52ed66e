//! Whether the time limit leaves room on both sides, and what it could be.

use judge_base::{Time, show_millis};
use judge_engine::{BuildProfile, Event, Judge, Listener, RunOptions, Runnable, Submission};
use judge_model::{Level, SubmissionResult, TimeMargins, Verdict};

use super::findings::Findings;

/// Noise only adds time, so a run that looks too slow gets this many more tries.
const RETRIES: usize = 2;
/// To find how high the limit could go, a slow submission runs for up to this many milliseconds past it.
const MAX_OVERRUN_MS: f64 = 2000.0;

/// The index of the submission's slowest case, and the share of the time limit that it takes.
fn slowest_case(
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
                if again.verdict == Verdict::Ac {
                    millis = millis.min(again.cpu_ms);
                }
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

/// The most that a slow submission takes, as a multiple of the time limit, if each run is stopped at `cutoff`.
fn slowness(
    judge: &Judge,
    submission: &Submission,
    runnable: &Runnable,
    graded: &SubmissionResult,
    cutoff: f64,
) -> f64 {
    let (problem, limit) = (&submission.prepared.problem, graded.limits.time_ms);
    let run_options = RunOptions { overrun: cutoff, ..RunOptions::default() };
    let mut most = graded.max_cpu_ms() / limit;
    // A program that waits for ever is as slow as can be.
    if graded.failures().any(|case| case.verdict == Verdict::Tle && case.cpu_ms < limit) {
        return f64::INFINITY;
    }
    for (case, result) in problem.tests.cases.iter().zip(&graded.cases) {
        let may_take_longer =
            matches!(result.verdict, Verdict::Tle | Verdict::Skip) && case.same_as.is_none();
        if may_take_longer && most < cutoff {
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

/// A submission's longest run, as a multiple of the time limit.
#[derive(Clone, Copy)]
struct LongestRun<'a> {
    label: &'a str,
    share: f64,
}

/// Words the range of time limits that keep both margins. A slow run that reached `cutoff` was
/// stopped there, so the range may go further than it shows.
fn suggest_limit(
    limit: Time,
    margins: TimeMargins,
    slowest_accepted: LongestRun,
    fastest_slow: Option<LongestRun>,
    cutoff: f64,
) -> String {
    let accepted_ms = slowest_accepted.share * limit.millis();
    let lowest = rounded_up(accepted_ms * margins.accepted);
    let mut range = format!("{} or more", show_millis(lowest));
    let mut about_slow = String::new();
    if let Some(LongestRun { label, share }) = fastest_slow
        && share.is_finite()
    {
        let was_stopped = share >= cutoff;
        let at_least = if was_stopped { "at least " } else { "" };
        let slow_ms = share.min(cutoff) * limit.millis();
        let highest = (slow_ms / margins.slow / 100.0).floor() * 100.0;
        if highest >= lowest {
            range = format!("from {} to {at_least}{}", show_millis(lowest), show_millis(highest));
        } else if !was_stopped {
            range = "none keeps both margins".into();
        }
        about_slow = format!(
            "\nthe fastest that must fail takes {at_least}{}, by {label}",
            show_millis(slow_ms)
        );
    }
    format!(
        "suggested time limit: {range} (now {limit}); the slowest accepted run is {}, by {}{about_slow}",
        show_millis(accepted_ms),
        slowest_accepted.label
    )
}

pub fn check(
    judge: &Judge,
    findings: &mut Findings,
    submissions: &[Submission],
    results: &[SubmissionResult],
    listen: Listener,
) {
    listen(Event::Stage("checking the time margins"));
    let (margins, limit) = (findings.problem.timing.margins, findings.problem.rules.limits.time);
    let level = if margins.is_binding { Level::Error } else { Level::Warning };
    let cutoff = margins.slow.max((1.0 + MAX_OVERRUN_MS / limit.millis()).min(10.0));
    let mut slowest_accepted: Option<LongestRun> = None;
    let mut fastest_slow: Option<LongestRun> = None;
    for (submission, graded) in submissions.iter().zip(results) {
        if !graded.as_expected {
            continue;
        }
        let build = judge.builder.build(submission.build_request(), BuildProfile::Release);
        let Ok(runnable) = build else { continue };
        let label = &graded.submission;
        if submission.expectation.is_accepted() {
            let (at, share) = slowest_case(judge, submission, &runnable, graded);
            if slowest_accepted.is_none_or(|slowest| share > slowest.share) {
                slowest_accepted = Some(LongestRun { label, share });
            }
            if share * margins.accepted > 1.0 {
                let (percent, safe, case) =
                    (share * 100.0, 100.0 / margins.accepted, &graded.cases[at].name);
                let message = format!(
                    "thin margin: {label} uses {percent:.0}% of the time limit on {case}; {safe:.0}% is safe"
                );
                findings.add(level, "time", message);
            }
        } else if submission.expectation.is_slow() {
            // Only a submission that is faster than the earlier ones can narrow the range.
            let cutoff =
                fastest_slow.map_or(cutoff, |fastest| fastest.share.clamp(margins.slow, cutoff));
            let share = slowness(judge, submission, &runnable, graded, cutoff);
            if fastest_slow.is_none_or(|fastest| share < fastest.share) {
                fastest_slow = Some(LongestRun { label, share });
            }
            if share < margins.slow {
                let message = format!(
                    "thin margin: {label} takes only {share:.2} times the time limit; {} is clearly slow",
                    margins.slow
                );
                findings.add(level, "time", message);
            }
        }
    }
    if let Some(slowest) = slowest_accepted {
        findings.add(
            Level::Ok,
            "time",
            suggest_limit(limit, margins, slowest, fastest_slow, cutoff),
        );
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_limit_is_rounded_up_to_a_tenth_or_a_half_of_a_second() {
        let millis = [0.0, 100.0, 101.0, 1000.0, 1001.0, 2600.0];
        assert_eq!(millis.map(rounded_up), [100.0, 100.0, 200.0, 1000.0, 1500.0, 3000.0]);
    }

    #[test]
    fn the_suggested_range_keeps_both_margins() {
        let margins = TimeMargins { accepted: 2.0, slow: 1.5, is_binding: true };
        let run = |share| LongestRun { label: "a", share };
        for (accepted, slow, range) in [
            (0.125, None, format!("{} or more", show_millis(300.0))),
            (0.125, Some(f64::INFINITY), format!("{} or more", show_millis(300.0))),
            (0.125, Some(1.25), format!("from {} to {}", show_millis(300.0), show_millis(800.0))),
            (
                0.125,
                Some(4.0),
                format!("from {} to at least {}", show_millis(300.0), show_millis(2000.0)),
            ),
            (0.5, Some(1.25), "none keeps both margins".into()),
            (1.25, Some(3.0), format!("{} or more", show_millis(2500.0))),
        ] {
            let message = suggest_limit(Time::secs(1), margins, run(accepted), slow.map(run), 3.0);
            assert!(
                message.starts_with(&format!("suggested time limit: {range} (now")),
                "{message}"
            );
        }
    }
}
