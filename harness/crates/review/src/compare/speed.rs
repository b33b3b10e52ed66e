//! Times submissions in turn, so that drift in the machine falls on all alike.

use std::path::Path;
use std::sync::Arc;

use judge_engine::{BuildProfile, Event, Judge, Listener, RunOptions, Runnable, Submission};
use judge_model::{Speed, SubmissionResult};

/// Placement in memory alone moves a program's time by this much.
const NOISE: f64 = 1.05;

/// Student's t for a two-sided 95% interval: from a table, and past its end from a fitted curve.
fn t_value(degrees_of_freedom: usize) -> f64 {
    const TABLE: [f64; 10] =
        [12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306, 2.262, 2.228];
    let n = degrees_of_freedom as f64;
    TABLE.get(degrees_of_freedom - 1).copied().unwrap_or(1.96 + 2.373 / n + 3.1 / (n * n))
}

/// The geometric mean of the ratios of two or more paired times, and its interval.
fn ratio(times: &[f64], baseline: &[f64]) -> Speed {
    let logs: Vec<_> =
        times.iter().zip(baseline).map(|(a, b)| (a.max(1e-3) / b.max(1e-3)).ln()).collect();
    let n = logs.len() as f64;
    let mean = logs.iter().sum::<f64>() / n;
    let variance = logs.iter().map(|log| (log - mean).powi(2)).sum::<f64>() / (n - 1.0);
    let half_width = t_value(logs.len() - 1) * (variance / n).sqrt();
    let (low, high) = ((mean - half_width).exp(), (mean + half_width).exp());
    let clear = low > NOISE || high < 1.0 / NOISE;
    Speed { rounds: logs.len(), ratio: mean.exp(), low, high, clear, ..Speed::default() }
}

struct Contender {
    /// Its index among the submissions.
    index: usize,
    runnable: Arc<Runnable>,
    /// Its CPU time over all the cases, in each round.
    times: Vec<f64>,
}

/// Times each submission that failed nothing against the first of them. `scratch` is a folder for outputs.
pub fn measure(
    judge: &Judge,
    submissions: &[Submission],
    results: &mut [SubmissionResult],
    rounds: usize,
    scratch: &Path,
    listen: Listener,
) -> Vec<Speed> {
    let prepared = submissions[0].prepared;
    let mut contenders = Vec::new();
    for (index, (submission, graded)) in submissions.iter().zip(&*results).enumerate() {
        if graded.failures().next().is_none() && graded.cases.iter().all(|case| case.has_run()) {
            let build = judge.builder.build(submission.build_request(), BuildProfile::Release);
            if let Ok(runnable) = build {
                contenders.push(Contender { index, runnable, times: vec![0.0; rounds] });
            }
        }
    }
    if contenders.len() < 2 {
        return Vec::new();
    }
    let cases =
        prepared.problem.tests.cases.iter().enumerate().filter(|(_, case)| case.same_as.is_none());
    let (count, output) = (contenders.len(), scratch.join("timed"));
    listen(Event::Started { runs: rounds * prepared.problem.tests.runs() * count });
    for round in 0..rounds {
        for (at, case) in cases.clone() {
            for turn in 0..count {
                // The order rotates, so that none always goes first.
                let Contender { index, runnable, times } =
                    &mut contenders[(turn + round + at) % count];
                let result = judge.runner.run_or_record(
                    prepared,
                    runnable,
                    case,
                    RunOptions::default(),
                    &output,
                );
                times[round] += result.cpu_ms;
                // A program that fails now and then has failed.
                if result.verdict.is_failure() {
                    let mut all: Vec<_> = results[*index].cases.iter().cloned().map(Some).collect();
                    all[at] = Some(result);
                    results[*index] =
                        judge_engine::assemble(&submissions[*index], &Ok(runnable.clone()), all);
                }
                listen(Event::Step);
            }
        }
    }
    contenders.retain(|one| results[one.index].failures().next().is_none());
    let Some((baseline, others)) = contenders.split_first() else {
        return Vec::new();
    };
    let against = |other: &Contender| Speed {
        submission: results[other.index].submission.clone(),
        baseline: results[baseline.index].submission.clone(),
        ..ratio(&other.times, &baseline.times)
    };
    others.iter().map(against).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_interval_is_students() {
        // The logarithms are 1, 2 and 3: a mean of 2 and a standard error of 1/√3.
        let speed = ratio(&[1f64.exp(), 2f64.exp(), 3f64.exp()], &[1.0; 3]);
        assert!((speed.ratio.ln() - 2.0).abs() < 1e-9);
        assert!((speed.high.ln() - 4.484).abs() < 1e-3 && (speed.low.ln() + 0.484).abs() < 1e-3);
        assert!((t_value(20) - 2.086).abs() < 0.002 && (t_value(11) - 2.201).abs() < 0.002);
    }

    #[test]
    fn a_time_of_zero_still_gives_a_finite_ratio() {
        let speed = ratio(&[0.0, 0.0], &[0.0, 0.0]);
        assert_eq!((speed.ratio, speed.low, speed.high, speed.clear), (1.0, 1.0, 1.0, false));
    }

    #[test]
    fn only_a_steady_gap_is_clear() {
        assert!(ratio(&[200.0, 410.0, 290.0], &[100.0, 200.0, 150.0]).clear);
        assert!(ratio(&[100.0, 200.0, 150.0], &[200.0, 410.0, 290.0]).clear);
        assert!(!ratio(&[200.0, 90.0, 160.0], &[100.0, 100.0, 100.0]).clear);
        assert!(!ratio(&[101.0, 101.0, 101.0], &[100.0, 100.0, 100.0]).clear);
    }
}
