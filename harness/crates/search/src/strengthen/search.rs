//! Tries new inputs on the suspects.
//!
//! An input is *useful* if it fails a suspect that no earlier one did, has a new feature, or makes a
//! slow submission slower. The useful ones are the candidates that `choose` picks from. Some of
//! the others are kept as spares, from which it takes a varied set.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use std::time::{Duration, Instant};

use anyhow::Result;
use fastrand::Rng;
use judge_base::Time;
use judge_engine::RunOptions;
use judge_model::{CaseResult, Verdict};
use rayon::prelude::*;

use super::extremes::ExtremeInput;
use super::features::InputFeature;
use super::progress::{StatusListener, TimeBudget};
use super::runs::{mutant_options, run};
use super::space::InputSpace;
use super::suspects::{Screening, SuspectKind};
use crate::input_format::ParsedInput;
use crate::oracle::{Oracle, TrialCase, UnusableInput};

/// The search ends after this many random inputs in a row that are not useful.
const MAX_FRUITLESS: usize = 400;
/// How many inputs are tried at once. It is fixed, so that a seed gives the same result with any number of jobs.
const BATCH: usize = 8;
/// A random input is dropped if the reference takes this many milliseconds more on it than it needs to start.
const CHEAP_MS: f64 = 50.0;
/// An input of at most this many bytes is small enough to be changed further, or to be a spare.
pub const MAX_SMALL: usize = 16 << 10;
/// How many wholly random inputs are made.
const REDRAWN: usize = 120;
/// How many spares are kept. They are the first to be tried, so the random inputs and the generator's.
const MAX_SPARES: usize = 160;

/// A legal input with its answer, and what it would add to the problem.
pub struct NewCase {
    pub input: Vec<u8>,
    pub trial: TrialCase,
    /// The suspects that it fails, by their index in [`Screening::suspects`].
    pub fails: BTreeMap<usize, CaseResult>,
    /// Its features that none of the problem's cases has.
    pub features: BTreeSet<InputFeature>,
    /// The slow submission that it makes slower than any case does.
    pub slows: Option<String>,
}

/// A legal input on which an accepted solution fails, or differs from the reference.
pub struct AnswerConflict {
    pub input: Vec<u8>,
    /// The solution's index among the suspects. It is unset if the reference could not answer.
    pub suspect: Option<usize>,
    pub message: String,
}

pub enum InputOutcome {
    /// It is illegal, or too costly.
    Dropped,
    Usable(Box<NewCase>),
    Conflict(AnswerConflict),
}

/// How long the reference may take on an input.
#[derive(Clone, Copy, PartialEq)]
pub enum AllowedCost {
    /// An input on which it takes much longer than it needs to start is dropped.
    Cheap,
    Any,
}

pub struct CaseSearch<'a> {
    pub oracle: &'a Oracle<'a>,
    pub screening: &'a Screening,
    pub space: Option<&'a InputSpace>,
    pub status: StatusListener<'a>,
    /// The features of the problem's own cases.
    pub old_features: BTreeSet<InputFeature>,
    /// The inputs that were useful when they were tried.
    pub candidates: Vec<NewCase>,
    /// Small inputs that were not useful.
    pub spares: Vec<NewCase>,
    /// The smallest conflict of each accepted solution, by [`AnswerConflict::suspect`].
    pub conflicts: BTreeMap<Option<usize>, AnswerConflict>,
    pub legal_inputs: usize,
    /// Whether some step was cut short, so that another run may find more.
    pub ran_out_of_time: bool,
    tried: HashSet<blake3::Hash>,
    /// The least time that the reference has taken, which stands for the time that it needs to start.
    startup_ms: f64,
}

impl<'a> CaseSearch<'a> {
    pub fn new(
        oracle: &'a Oracle,
        screening: &'a Screening,
        space: Option<&'a InputSpace>,
        stored: &[Vec<u8>],
        status: StatusListener<'a>,
    ) -> Self {
        let features =
            |bytes: &Vec<u8>| space.map(|space| space.features(bytes)).unwrap_or_default();
        Self {
            oracle,
            screening,
            space,
            status,
            old_features: stored.par_iter().flat_map(features).collect(),
            candidates: Vec::new(),
            spares: Vec::new(),
            conflicts: BTreeMap::new(),
            legal_inputs: 0,
            ran_out_of_time: false,
            tried: stored.iter().map(|bytes| blake3::hash(bytes)).collect(),
            startup_ms: f64::INFINITY,
        }
    }

    /// The text of an input if it is legal as it stands or once it is repaired. With no validator,
    /// only what the learned format admits is taken to be legal.
    pub fn legal_bytes(&self, input: ParsedInput) -> Result<Option<Vec<u8>>> {
        let Some(InputSpace { format, is_learned, .. }) = self.space else { return Ok(None) };
        if self.oracle.validators.is_empty() {
            let repaired = format.repair(input);
            let is_legal = *is_learned && format.admits(&repaired);
            return Ok(if is_legal { Some(repaired.to_bytes()) } else { None });
        }
        let text = input.to_bytes();
        if self.tried.contains(&blake3::hash(&text)) || self.oracle.is_legal(&text)? {
            return Ok(Some(text));
        }
        let repaired = format.repair(input).to_bytes();
        let is_legal = repaired != text && self.oracle.is_legal(&repaired)?;
        Ok(if is_legal { Some(repaired) } else { None })
    }

    /// The suspect's result on a new case, if it fails there.
    pub fn failure(&self, suspect: usize, trial: &TrialCase) -> Result<Option<CaseResult>> {
        let (Oracle { judge, prepared, .. }, suspect) =
            (self.oracle, &self.screening.suspects[suspect]);
        let run_with = |options| run(judge, prepared, &suspect.runnable, &trial.case, options);
        let result = if suspect.kind == SuspectKind::Mutant {
            let result = run_with(mutant_options(prepared, &trial.case, trial.reference_ms))?;
            // A mutant's tighter limits only save time. A new case must fail it under the real ones.
            if matches!(result.verdict, Verdict::Tle | Verdict::Ole) {
                run_with(RunOptions::default())?
            } else {
                result
            }
        } else {
            run_with(RunOptions::default())?
        };
        Ok(if result.verdict == Verdict::Ac { None } else { Some(result) })
    }

    /// Has the reference answer a legal input.
    pub fn answer(&self, input: &[u8], time: Time) -> Result<Result<TrialCase, UnusableInput>> {
        self.oracle.answer_legal(self.oracle.draft(input)?, time)
    }

    /// Runs `suspects` on a legal input. The accepted solutions must first agree on it.
    pub fn try_input(
        &self,
        input: Vec<u8>,
        suspects: &[usize],
        cost: AllowedCost,
        deadline: Instant,
    ) -> Result<InputOutcome> {
        let cheap_ms = 2.0 * self.startup_ms + CHEAP_MS;
        let is_capped = cost == AllowedCost::Cheap && cheap_ms.is_finite();
        let time = if is_capped {
            Time(Duration::from_secs_f64(cheap_ms / 1000.0))
        } else {
            self.oracle.generous_time()
        };
        let trial = match self.answer(&input, time)? {
            Ok(trial) => trial,
            Err(UnusableInput { is_slow: true, .. }) if is_capped => {
                return Ok(InputOutcome::Dropped);
            }
            Err(UnusableInput { message, .. }) => {
                return Ok(InputOutcome::Conflict(AnswerConflict {
                    input,
                    suspect: None,
                    message,
                }));
            }
        };
        let is_accepted =
            |&index: &usize| self.screening.suspects[index].kind == SuspectKind::Accepted;
        for index in (0..self.screening.suspects.len()).filter(is_accepted) {
            if Instant::now() >= deadline {
                return Ok(InputOutcome::Dropped);
            }
            if let Some(CaseResult { verdict, message, .. }) = self.failure(index, &trial)? {
                let message =
                    format!("{} gets {verdict}: {message}", self.screening.suspects[index].label);
                return Ok(InputOutcome::Conflict(AnswerConflict {
                    input,
                    suspect: Some(index),
                    message,
                }));
            }
        }
        let mut fails = BTreeMap::new();
        for &index in suspects.iter().take_while(|_| Instant::now() < deadline) {
            // It must fail twice. A program that reads unset memory may fail only now and then.
            if let Some(result) = self.failure(index, &trial)?
                && (result.verdict == Verdict::Tle || self.failure(index, &trial)?.is_some())
            {
                fails.insert(index, result);
            }
        }
        let features = self
            .space
            .map(|space| &space.features(&input) - &self.old_features)
            .unwrap_or_default();
        Ok(InputOutcome::Usable(Box::new(NewCase { input, trial, fails, features, slows: None })))
    }

    /// The suspects that some candidate fails.
    pub fn caught(&self) -> Vec<usize> {
        (0..self.screening.suspects.len()).filter(|&index| self.is_caught(index)).collect()
    }

    /// The suspects, other than the accepted solutions, that no candidate fails.
    fn uncaught(&self) -> Vec<usize> {
        let suspects = &self.screening.suspects;
        (0..suspects.len())
            .filter(|&index| {
                suspects[index].kind != SuspectKind::Accepted && !self.is_caught(index)
            })
            .collect()
    }

    fn is_caught(&self, suspect: usize) -> bool {
        self.candidates.iter().any(|case| case.fails.contains_key(&suspect))
    }

    fn is_useful(&self, case: &NewCase) -> bool {
        let is_new =
            |feature| self.candidates.iter().all(|other| !other.features.contains(feature));
        case.slows.is_some()
            || case.fails.keys().any(|&suspect| !self.is_caught(suspect))
            || case.features.iter().any(is_new)
    }

    /// Keeps a useful input or a conflict. Returns whether the input was useful.
    pub fn record(&mut self, outcome: InputOutcome) -> bool {
        match outcome {
            InputOutcome::Dropped => false,
            InputOutcome::Conflict(conflict) => {
                self.legal_inputs += 1;
                let known = self.conflicts.get(&conflict.suspect);
                if known.is_none_or(|known| conflict.input.len() < known.input.len()) {
                    self.conflicts.insert(conflict.suspect, conflict);
                }
                false
            }
            InputOutcome::Usable(case) => {
                self.legal_inputs += 1;
                self.startup_ms = self.startup_ms.min(case.trial.reference_ms);
                let is_useful = self.is_useful(&case);
                if is_useful {
                    self.candidates.push(*case);
                } else if case.input.len() <= MAX_SMALL && self.spares.len() < MAX_SPARES {
                    self.spares.push(*case);
                }
                is_useful
            }
        }
    }

    /// Tries the legal inputs that `make` gives for some items, and returns whether any was useful.
    fn try_batch<T: Sync>(
        &mut self,
        items: &[T],
        make: impl Fn(&Self, &T) -> Result<Option<Vec<u8>>> + Sync,
        cost: AllowedCost,
        deadline: Instant,
    ) -> Result<bool> {
        let in_time = |item| if Instant::now() < deadline { make(self, item) } else { Ok(None) };
        let inputs: Vec<_> =
            items.par_iter().with_max_len(1).map(in_time).collect::<Result<_>>()?;
        let inputs: Vec<_> = inputs
            .into_iter()
            .flatten()
            .filter(|input| self.tried.insert(blake3::hash(input)))
            .collect();
        let uncaught = self.uncaught();
        let try_one = |input| {
            if Instant::now() >= deadline {
                return Ok(InputOutcome::Dropped);
            }
            self.try_input(input, &uncaught, cost, deadline)
        };
        let outcomes: Vec<_> =
            inputs.into_par_iter().with_max_len(1).map(try_one).collect::<Result<_>>()?;
        let mut was_useful = false;
        for outcome in outcomes {
            was_useful |= self.record(outcome);
        }
        self.ran_out_of_time |= Instant::now() >= deadline;
        let (caught, left) = (self.caught().len(), self.uncaught().len());
        (self.status)(format!(
            "searching: {} inputs tried, {caught} suspects caught, {left} left",
            self.legal_inputs
        ));
        Ok(was_useful)
    }

    fn try_extremes(
        &mut self,
        extremes: &[ExtremeInput],
        random: &mut Rng,
        deadline: Instant,
    ) -> Result<()> {
        let seeded: Vec<_> = extremes.iter().map(|extreme| (extreme, random.u64(..))).collect();
        let make = |search: &Self, &(extreme, seed): &(&ExtremeInput, u64)| {
            let input = search
                .space
                .and_then(|space| space.make_extreme(extreme, &mut Rng::with_seed(seed)));
            input.map_or(Ok(None), |input| search.legal_bytes(input))
        };
        for batch in seeded.chunks(BATCH) {
            self.try_batch(batch, make, AllowedCost::Any, deadline)?;
        }
        Ok(())
    }

    fn try_changes(
        &mut self,
        space: &InputSpace,
        random: &mut Rng,
        deadline: Instant,
    ) -> Result<()> {
        let mut fruitless = 0;
        while fruitless < MAX_FRUITLESS && Instant::now() < deadline && !space.bases.is_empty() {
            let seeds: Vec<_> = (0..BATCH).map(|_| random.u64(..)).collect();
            let make = |search: &Self, &seed: &u64| {
                let random = &mut Rng::with_seed(seed);
                let useful = random
                    .choice(&search.candidates)
                    .filter(|case| case.input.len() <= MAX_SMALL && random.bool());
                let useful = useful.and_then(|case| space.format.parse(&case.input));
                // The smaller bases are the likelier.
                let among = random.usize(1..=space.bases.len());
                let base = useful.as_ref().unwrap_or(&space.bases[random.usize(..among)]);
                search.legal_bytes(space.changed(base, random))
            };
            fruitless = if self.try_batch(&seeds, make, AllowedCost::Cheap, deadline)? {
                0
            } else {
                fruitless + BATCH
            };
        }
        Ok(())
    }

    fn try_redrawn(
        &mut self,
        space: &InputSpace,
        random: &mut Rng,
        deadline: Instant,
    ) -> Result<()> {
        let seeds: Vec<_> = (0..REDRAWN).map(|_| random.u64(..)).collect();
        let make = |search: &Self, &seed: &u64| {
            let random = &mut Rng::with_seed(seed);
            let Some(base) = random.choice(&space.bases) else { return Ok(None) };
            search.legal_bytes(space.redrawn(base, random))
        };
        for batch in seeds.chunks(BATCH) {
            self.try_batch(batch, make, AllowedCost::Cheap, deadline)?;
        }
        Ok(())
    }

    fn try_given(&mut self, inputs: &[Vec<u8>], deadline: Instant) -> Result<()> {
        let make = |search: &Self, input: &Vec<u8>| {
            Ok(if search.oracle.is_legal(input)? { Some(input.clone()) } else { None })
        };
        for batch in inputs.chunks(BATCH) {
            self.try_batch(batch, make, AllowedCost::Any, deadline)?;
        }
        Ok(())
    }

    /// Small inputs come first, so that most suspects are caught before each run grows costly.
    /// `at_bounds` has the smallest first.
    pub fn run(
        &mut self,
        generated: &[Vec<u8>],
        at_bounds: &[Vec<u8>],
        random: &mut Rng,
        budget: TimeBudget,
    ) -> Result<()> {
        let Some(space) = self.space else { return self.try_given(generated, budget.share(0.5)) };
        let (small, large) =
            at_bounds.split_at(at_bounds.partition_point(|input| input.len() <= MAX_SMALL));
        self.try_given(small, budget.share(0.1))?;
        self.try_redrawn(space, random, budget.share(0.3))?;
        self.try_extremes(&space.small_extremes(), random, budget.share(0.15))?;
        self.try_given(generated, budget.share(0.2))?;
        self.try_changes(space, random, budget.share(0.3))?;
        let deadline = budget.share(0.5);
        self.try_extremes(&space.large_extremes(), random, deadline)?;
        self.try_given(large, deadline)
    }
}
