//! Seeks the inputs on which the submissions that are filed as too slow take longest.

use std::time::Instant;

use anyhow::Result;
use fastrand::Rng;
use judge_engine::{RunOptions, Runnable, time_limit};
use judge_model::{Case, Verdict};

use super::progress::TimeBudget;
use super::runs::{distinct_cases, run};
use super::search::{AllowedCost, CaseSearch, InputOutcome};
use crate::oracle::{CLEARLY_SLOW, Oracle};

/// A new input is kept if it takes this many times as long as the slowest case.
const MIN_SLOWDOWN: f64 = 1.3;
/// Shorter times than this share of the limit are mostly noise.
const MIN_MEASURABLE: f64 = 0.1;
/// The climb ends after this many changes in a row that make it no slower.
const MAX_FRUITLESS: usize = 40;

/// A slow submission's longest runs, as multiples of the time limit.
pub struct SlowestRuns {
    pub label: String,
    pub on_cases: f64,
    /// Set if a new input that takes longer is kept.
    pub on_new_input: Option<f64>,
    /// Whether the time ran out before every case had been run.
    pub is_partial: bool,
}

/// An input, and the multiple of the time limit that a program takes on it.
struct TimedInput {
    slowness: f64,
    input: Vec<u8>,
}

/// The multiple of the time limit that a program takes on a case.
fn slowness(oracle: &Oracle, runnable: &Runnable, case: &Case) -> Result<f64> {
    let limit = time_limit(&oracle.prepared.problem.rules.limits, runnable).millis();
    let options = RunOptions { overrun: CLEARLY_SLOW, ..RunOptions::default() };
    let result = run(oracle.judge, oracle.prepared, runnable, case, options)?;
    // A program that waits for ever is as slow as can be.
    Ok(if result.verdict == Verdict::Tle && result.cpu_ms < limit {
        CLEARLY_SLOW
    } else {
        result.cpu_ms / limit
    })
}

/// Tries the largest extremes, and then keeps each random change that makes the program slower.
fn climb(
    search: &CaseSearch,
    runnable: &Runnable,
    mut best: TimedInput,
    random: &mut Rng,
    deadline: Instant,
) -> Result<TimedInput> {
    let Some(space) = search.space else { return Ok(best) };
    let large = space.large_extremes();
    let (mut extremes, mut fruitless) = (large.iter(), 0);
    while best.slowness < CLEARLY_SLOW && fruitless < MAX_FRUITLESS && Instant::now() < deadline {
        let input = match extremes.next() {
            Some(extreme) => space.make_extreme(extreme, random),
            None => {
                fruitless += 1;
                space.format.parse(&best.input).map(|base| space.changed(&base, random))
            }
        };
        let Some(input) = input else { continue };
        let Some(input) = search.legal_bytes(input)? else { continue };
        let Ok(trial) = search.answer(&input, search.oracle.generous_time())? else { continue };
        let time = slowness(search.oracle, runnable, &trial.case)?;
        if time > best.slowness {
            // A gain that noise could explain does not prolong the climb.
            if time > 1.1 * best.slowness && time > MIN_MEASURABLE {
                fruitless = 0;
            }
            best = TimedInput { slowness: time, input };
        }
    }
    Ok(best)
}

pub fn find_slowest_inputs(
    search: &mut CaseSearch,
    random: &mut Rng,
    deadline: Instant,
) -> Result<Vec<SlowestRuns>> {
    let (oracle, slow) = (search.oracle, &search.screening.slow);
    let mut cases = distinct_cases(oracle.prepared);
    // Problems tend to put their hardest cases last.
    cases.reverse();
    let mut all = Vec::new();
    for (done, (label, runnable)) in slow.iter().enumerate() {
        (search.status)(format!("slowing {label}"));
        let deadline = TimeBudget::until(deadline).share(1.0 / (slow.len() - done) as f64);
        let (mut on_cases, mut slowest_path, mut left) = (0.0, None, cases.iter());
        while on_cases < CLEARLY_SLOW
            && Instant::now() < deadline
            && let Some(case) = left.next()
        {
            let time = slowness(oracle, runnable, case)?;
            if time > on_cases {
                (on_cases, slowest_path) = (time, case.input.path());
            }
        }
        let is_partial = on_cases < CLEARLY_SLOW && left.next().is_some();
        let input = match slowest_path {
            Some(path) => std::fs::read(path)?,
            None => Vec::new(),
        };
        let start = TimedInput { slowness: on_cases, input };
        let TimedInput { slowness: time, input } =
            climb(search, runnable, start, random, deadline)?;
        let newly_exceeds_limit = on_cases <= 1.0 && time > 1.0;
        let mut on_new_input = None;
        if time >= MIN_MEASURABLE && (time >= MIN_SLOWDOWN * on_cases || newly_exceeds_limit) {
            let mut outcome = search.try_input(
                input,
                &[],
                AllowedCost::Any,
                deadline + oracle.generous_time().0,
            )?;
            if let InputOutcome::Usable(case) = &mut outcome {
                (case.slows, on_new_input) = (Some(label.clone()), Some(time));
            }
            search.record(outcome);
        }
        search.ran_out_of_time |= Instant::now() >= deadline && time < CLEARLY_SLOW;
        all.push(SlowestRuns { label: label.clone(), on_cases, on_new_input, is_partial });
    }
    Ok(all)
}
