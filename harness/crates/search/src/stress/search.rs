//! Tries the generator's inputs, several at once, until the submission fails one.

use std::collections::HashSet;
use std::fs;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use judge_base::{Digest, Fault, lock};
use rayon::prelude::*;

use super::event::{StressEvent, StressListener};
use super::failure::{FailingCase, StressTester, TrialOutcome};
use crate::generators::{EXAMPLE_COUNT, Generators, example_size, size_of_try};
use crate::oracle::{Oracle, UnusableInput};

/// An example of more bytes than this would cost more to learn from than it could show.
const MAX_EXAMPLE: u64 = 1 << 20;

/// Which inputs are to be tried, and for how long.
pub struct SearchPlan {
    /// The seed of the first try. Each later try takes the next.
    pub seed: u64,
    pub max_size: u64,
    pub time: Duration,
}

pub struct SearchOutcome {
    /// How many tries it took to find the failure or, with none, how many were made.
    pub tries: u64,
    /// How many of the inputs that were tried differed from each other.
    pub distinct: u64,
    /// The failure, with the command that made its input.
    pub failure: Option<(FailingCase, String)>,
}

fn try_once(
    tester: &StressTester,
    generators: &Generators,
    plan: &SearchPlan,
    number: u64,
    seen: &Mutex<HashSet<Digest>>,
) -> Result<Option<(FailingCase, String)>> {
    let oracle = tester.oracle;
    let call = generators.call(number, plan.seed + number, size_of_try(number, plan.max_size));
    let draft = call.run(oracle)?;
    let digest = Digest::of_contents(&draft.input)?;
    lock(seen).insert(digest);
    match tester.try_input(draft, oracle.generous_time())? {
        TrialOutcome::Passed => Ok(None),
        TrialOutcome::Failed(failure) => Ok(Some((*failure, call.command()))),
        TrialOutcome::Unusable(UnusableInput { message, is_slow }) => {
            let hint = if is_slow { "\n--max-size keeps the inputs small" } else { "" };
            let command = call.command();
            bail!(Fault::Problem(format!(
                "on the input from the generator `{command}`, {message}{hint}"
            )))
        }
    }
}

/// Of the tries that clearly fail, the earliest counts, however many run at once. A borderline
/// TLE counts only if no clear failure is found.
pub fn search(
    tester: &StressTester,
    generators: &Generators,
    plan: &SearchPlan,
    listen: StressListener,
) -> Result<SearchOutcome> {
    let (started, next) = (Instant::now(), AtomicU64::new(0));
    // Each holds the earliest such try: its number, and its failure or the error that it met.
    let (clear, borderline) = (Mutex::new(None), Mutex::new(None));
    let seen = Mutex::default();
    let work = |_| {
        // However little time there is, one try is made.
        while lock(&clear).is_none() && (started.elapsed() < plan.time || next.load(Relaxed) == 0) {
            let number = next.fetch_add(1, Relaxed);
            if let Some(outcome) = try_once(tester, generators, plan, number, &seen).transpose() {
                let is_borderline =
                    outcome.as_ref().is_ok_and(|(failure, _)| tester.is_borderline(failure));
                let mut earliest = lock(if is_borderline { &borderline } else { &clear });
                if earliest.as_ref().is_none_or(|(other, _)| number < *other) {
                    *earliest = Some((number, outcome));
                }
            }
            listen(StressEvent::Searching { tries: number + 1 });
        }
    };
    let workers = &tester.oracle.judge.workers;
    workers.install(|| (0..workers.jobs).into_par_iter().with_max_len(1).for_each(work));
    let (clear, borderline) = (lock(&clear).take(), lock(&borderline).take());
    // A reference that fails on larger inputs does not undo what was found.
    let earliest = if matches!(clear, Some((_, Ok(_)))) { clear } else { borderline.or(clear) };
    let tries = earliest.as_ref().map_or(next.into_inner(), |(number, _)| number + 1);
    let distinct = lock(&seen).len() as u64;
    Ok(SearchOutcome {
        tries,
        distinct,
        failure: earliest.map(|(_, outcome)| outcome).transpose()?,
    })
}

/// More of the generator's inputs, mostly small, for the shrinker to learn from. The search made
/// `tries` tries, and these take the seeds after them. None is started after `deadline`.
pub fn examples(
    oracle: &Oracle,
    generators: &Generators,
    plan: &SearchPlan,
    tries: u64,
    deadline: Instant,
) -> Result<Vec<Vec<u8>>> {
    let failing_size = size_of_try(tries - 1, plan.max_size);
    let example = |number: u64| -> Result<Option<Vec<u8>>> {
        if Instant::now() >= deadline {
            return Ok(None);
        }
        let size = example_size(number, failing_size, plan.max_size);
        let call = generators.call(number, plan.seed + tries + number, size);
        match call.run(oracle) {
            Ok(draft) if draft.input.metadata()?.len() <= MAX_EXAMPLE => {
                Ok(Some(fs::read(&draft.input)?))
            }
            Ok(_) => Ok(None),
            // A generator that fails on another seed does not undo the failure that was found.
            Err(error) if matches!(error.downcast_ref(), Some(Fault::Problem(_))) => Ok(None),
            Err(error) => Err(error),
        }
    };
    let made = (0..EXAMPLE_COUNT).par_bridge().filter_map(|number| example(number).transpose());
    oracle.judge.workers.install(|| made.collect())
}
