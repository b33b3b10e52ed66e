//! Seeks the inputs on which the submissions that are filed as too slow take longest.

use std::time::Instant;

use anyhow::Result;
use fastrand::Rng;
use judge_engine::{RunOptions, Runnable, time_limit};
use judge_model::{Case, Verdict};

use super::TimeBudget;
use super::hunt::{CaseHunt, HuntTrial};
use super::runs::{distinct_cases, run};
use crate::oracle::Oracle;

/// A program that takes this multiple of the time limit need be made no slower.
const CLEARLY_SLOW: f64 = 2.0;
/// A new input is kept if it takes this many times as long as the slowest case.
const WORTHWHILE: f64 = 1.3;
/// Shorter times than this share of the limit are mostly noise.
const MEASURABLE: f64 = 0.1;
/// The climb ends after this many changes in a row that gain nothing.
const PATIENCE: usize = 40;

/// A slow submission's longest runs, as multiples of the time limit.
pub struct SlowestRuns {
    pub label: String,
    pub on_cases: f64,
    /// Set if a new input that takes longer is kept.
    pub on_new_input: Option<f64>,
    /// Whether the time ran out before every case had been run.
    pub is_partial: bool,
}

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
    hunt: &CaseHunt,
    runnable: &Runnable,
    mut best: (f64, Vec<u8>),
    random: &mut Rng,
    deadline: Instant,
) -> Result<(f64, Vec<u8>)> {
    let Some(space) = hunt.space else { return Ok(best) };
    let [_, large] = space.extremes();
    let (mut extremes, mut in_vain) = (large.iter(), 0);
    while best.0 < CLEARLY_SLOW && in_vain < PATIENCE && Instant::now() < deadline {
        let input = match extremes.next() {
            Some(extreme) => space.make_extreme(extreme, random),
            None => {
                in_vain += 1;
                space.format.parse(&best.1).map(|base| space.changed(&base, random))
            }
        };
        let Some(input) = input.map(|input| hunt.legal_text(input)).transpose()?.flatten() else {
            continue;
        };
        let Ok(trial) = hunt.answer(&input, hunt.oracle.generous_time())? else { continue };
        let time = slowness(hunt.oracle, runnable, &trial.case)?;
        if time > best.0 {
            in_vain = if time > 1.1 * best.0 && time > MEASURABLE { 0 } else { in_vain };
            best = (time, input);
        }
    }
    Ok(best)
}

pub(super) fn search(
    hunt: &mut CaseHunt,
    random: &mut Rng,
    deadline: Instant,
) -> Result<Vec<SlowestRuns>> {
    let (oracle, slow) = (hunt.oracle, &hunt.lineup.slow);
    let mut cases = distinct_cases(oracle.prepared);
    // Problems tend to put their hardest cases last.
    cases.reverse();
    let mut all = Vec::new();
    for (done, (label, runnable)) in slow.iter().enumerate() {
        (hunt.status)(format!("slowing {label}"));
        let deadline = TimeBudget(deadline).share(1.0 / (slow.len() - done) as f64);
        let (mut slowest, mut left) = ((0.0, None), cases.iter());
        while slowest.0 < CLEARLY_SLOW
            && Instant::now() < deadline
            && let Some(case) = left.next()
        {
            let time = slowness(oracle, runnable, case)?;
            slowest = if time > slowest.0 { (time, case.input.path()) } else { slowest };
        }
        let (on_cases, is_partial) = (slowest.0, slowest.0 < CLEARLY_SLOW && left.next().is_some());
        let start = slowest.1.map(std::fs::read).transpose()?.unwrap_or_default();
        let (time, input) = climb(hunt, runnable, (on_cases, start), random, deadline)?;
        let mut on_new_input = None;
        if time >= MEASURABLE && (time >= WORTHWHILE * on_cases || (on_cases <= 1.0 && time > 1.0))
        {
            let mut trial =
                hunt.try_input(input, &[], false, deadline + oracle.generous_time().0)?;
            if let HuntTrial::Usable(case) = &mut trial {
                (case.slows, on_new_input) = (Some(label.clone()), Some(time));
            }
            hunt.record(trial);
        }
        hunt.ran_out_of_time |= Instant::now() >= deadline && time < CLEARLY_SLOW;
        all.push(SlowestRuns { label: label.clone(), on_cases, on_new_input, is_partial });
    }
    Ok(all)
}
