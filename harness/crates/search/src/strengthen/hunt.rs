//! Tries new inputs on the suspects.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fs;
use std::time::{Duration, Instant};

use anyhow::Result;
use fastrand::Rng;
use judge_base::Time;
use judge_engine::RunOptions;
use judge_model::{CaseResult, Verdict};
use rayon::prelude::*;

use super::bounds::{InputSpace, is_legal};
use super::features::InputFeature;
use super::inputs::ExtremeInput;
use super::runs::{mutant_options, run};
use super::suspects::{Lineup, SuspectKind};
use super::{StatusListener, TimeBudget};
use crate::input_format::ParsedInput;
use crate::oracle::{Oracle, TrialCase, UnusableInput};

/// The search ends after this many random inputs in a row that gain nothing.
const PATIENCE: usize = 400;
/// How many inputs are tried at once. It is fixed, so that a seed gives the same result with any number of jobs.
const BATCH: usize = 8;
/// A random input is dropped if the reference takes this many milliseconds more on it than it needs to start.
const CHEAP_MS: f64 = 50.0;
/// An input that gained something is changed further, if it has at most this many bytes.
const MAX_BASE: usize = 16 << 10;

/// A legal input with its answer, and what it would add to the problem.
pub struct NewCase {
    pub input: Vec<u8>,
    pub trial: TrialCase,
    /// The suspects that it fails, by their index in the lineup.
    pub fails: BTreeMap<usize, CaseResult>,
    /// Its features that none of the problem's cases has.
    pub features: BTreeSet<InputFeature>,
    /// The slow submission that it makes slower than any case does.
    pub slows: Option<String>,
}

/// A legal input on which an accepted solution fails, or differs from the reference.
pub struct Dispute {
    pub input: Vec<u8>,
    /// The solution's index in the lineup. It is unset if the reference could not answer.
    pub suspect: Option<usize>,
    pub message: String,
}

pub enum HuntTrial {
    /// It is illegal, or too costly.
    Dropped,
    Usable(Box<NewCase>),
    Disputed(Dispute),
}

pub struct CaseHunt<'a> {
    pub oracle: &'a Oracle<'a>,
    pub lineup: &'a Lineup,
    pub space: Option<&'a InputSpace>,
    pub status: StatusListener<'a>,
    /// The features of the problem's own cases.
    pub old_features: BTreeSet<InputFeature>,
    /// The inputs that gained something when they were tried.
    pub candidates: Vec<NewCase>,
    /// The first dispute of each accepted solution.
    pub disputes: BTreeMap<Option<usize>, Dispute>,
    pub legal_inputs: usize,
    /// Whether some step was cut short, so that another run may find more.
    pub ran_out_of_time: bool,
    tried: HashSet<blake3::Hash>,
    /// The least time that the reference has taken.
    start_ms: f64,
}

impl<'a> CaseHunt<'a> {
    pub fn new(
        oracle: &'a Oracle,
        lineup: &'a Lineup,
        space: Option<&'a InputSpace>,
        stored: &[Vec<u8>],
        status: StatusListener<'a>,
    ) -> Self {
        let features =
            |bytes: &Vec<u8>| space.map(|space| space.features(bytes)).unwrap_or_default();
        Self {
            oracle,
            lineup,
            space,
            status,
            old_features: stored.par_iter().flat_map(features).collect(),
            candidates: Vec::new(),
            disputes: BTreeMap::new(),
            legal_inputs: 0,
            ran_out_of_time: false,
            tried: stored.iter().map(|bytes| blake3::hash(bytes)).collect(),
            start_ms: f64::INFINITY,
        }
    }

    /// The text of an input if it is legal as it stands or once it is mended. With no validator,
    /// only what the learned format admits is taken to be legal.
    pub fn legal_text(&self, input: ParsedInput) -> Result<Option<Vec<u8>>> {
        let Some(InputSpace { format, is_learned, .. }) = self.space else { return Ok(None) };
        if self.oracle.validators.is_empty() {
            let mended = format.mend(input);
            return Ok((*is_learned && format.admits(&mended)).then(|| mended.to_bytes()));
        }
        let text = input.to_bytes();
        if self.tried.contains(&blake3::hash(&text)) || is_legal(self.oracle, &text)? {
            return Ok(Some(text));
        }
        let mended = format.mend(input).to_bytes();
        Ok((mended != text && is_legal(self.oracle, &mended)?).then_some(mended))
    }

    /// The suspect's result on a new case, if it fails there.
    pub(super) fn failure(&self, suspect: usize, trial: &TrialCase) -> Result<Option<CaseResult>> {
        let (Oracle { judge, prepared, .. }, suspect) =
            (self.oracle, &self.lineup.suspects[suspect]);
        let run_with = |options| run(judge, prepared, &suspect.runnable, &trial.case, options);
        let mut result = match suspect.kind {
            SuspectKind::Mutant => {
                run_with(mutant_options(prepared, &trial.case, trial.reference_ms))?
            }
            _ => run_with(RunOptions::default())?,
        };
        // Only the real limits can make a new case worth keeping.
        if suspect.kind == SuspectKind::Mutant
            && matches!(result.verdict, Verdict::Tle | Verdict::Ole)
        {
            result = run_with(RunOptions::default())?;
        }
        Ok((result.verdict != Verdict::Ac).then_some(result))
    }

    /// Has the reference answer a legal input.
    pub fn answer(&self, input: &[u8], time: Time) -> Result<Result<TrialCase, UnusableInput>> {
        self.oracle.answer_legal(self.oracle.draft(|to| Ok(fs::write(to, input)?))?, time)
    }

    /// Runs `suspects` on a legal input. The accepted solutions must first agree on it. If it
    /// `must_be_cheap`, an input that takes the reference long is dropped.
    pub fn try_input(
        &self,
        input: Vec<u8>,
        suspects: &[usize],
        must_be_cheap: bool,
        deadline: Instant,
    ) -> Result<HuntTrial> {
        let cheap_ms = 2.0 * self.start_ms + CHEAP_MS;
        let is_capped = must_be_cheap && cheap_ms.is_finite();
        let time = if is_capped {
            Time(Duration::from_secs_f64(cheap_ms / 1000.0))
        } else {
            self.oracle.generous_time()
        };
        let trial = match self.answer(&input, time)? {
            Ok(trial) => trial,
            Err(UnusableInput { is_slow: true, .. }) if is_capped => return Ok(HuntTrial::Dropped),
            Err(UnusableInput { message, .. }) => {
                return Ok(HuntTrial::Disputed(Dispute { input, suspect: None, message }));
            }
        };
        let is_accepted =
            |&index: &usize| self.lineup.suspects[index].kind == SuspectKind::Accepted;
        for index in (0..self.lineup.suspects.len()).filter(is_accepted) {
            if Instant::now() >= deadline {
                return Ok(HuntTrial::Dropped);
            } else if let Some(CaseResult { verdict, message, .. }) = self.failure(index, &trial)? {
                let message =
                    format!("{} gets {verdict}: {message}", self.lineup.suspects[index].label);
                return Ok(HuntTrial::Disputed(Dispute { input, suspect: Some(index), message }));
            }
        }
        let mut fails = BTreeMap::new();
        for &index in suspects.iter().take_while(|_| Instant::now() < deadline) {
            // A program that fails only now and then, as by reading unset memory, would make a case that proves nothing.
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
        Ok(HuntTrial::Usable(Box::new(NewCase { input, trial, fails, features, slows: None })))
    }

    /// The suspects, other than the accepted solutions, that some candidate fails or that none does.
    pub fn suspects(&self, are_caught: bool) -> Vec<usize> {
        let is_wanted = |index: &usize| {
            self.lineup.suspects[*index].kind != SuspectKind::Accepted
                && self.candidates.iter().any(|case| case.fails.contains_key(index)) == are_caught
        };
        (0..self.lineup.suspects.len()).filter(is_wanted).collect()
    }

    /// Keeps what a trial gained, and says whether that is anything.
    pub fn record(&mut self, trial: HuntTrial) -> bool {
        let case = match trial {
            HuntTrial::Dropped => return false,
            HuntTrial::Usable(case) => case,
            HuntTrial::Disputed(dispute) => {
                self.legal_inputs += 1;
                let is_smaller = self
                    .disputes
                    .get(&dispute.suspect)
                    .is_none_or(|known| dispute.input.len() < known.input.len());
                self.disputes.extend(is_smaller.then_some((dispute.suspect, dispute)));
                return false;
            }
        };
        (self.legal_inputs, self.start_ms) =
            (self.legal_inputs + 1, self.start_ms.min(case.trial.reference_ms));
        let known = &self.candidates;
        let gains = case.slows.is_some()
            || case
                .fails
                .keys()
                .any(|suspect| known.iter().all(|other| !other.fails.contains_key(suspect)))
            || case
                .features
                .iter()
                .any(|feature| known.iter().all(|other| !other.features.contains(feature)));
        self.candidates.extend(gains.then_some(*case));
        gains
    }

    /// Tries the legal inputs that `make` gives for some items, and says whether any gained something.
    fn try_batch<T: Sync>(
        &mut self,
        items: &[T],
        make: impl Fn(&Self, &T) -> Result<Option<Vec<u8>>> + Sync,
        must_be_cheap: bool,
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
        let uncaught = self.suspects(false);
        let try_one = |input| match Instant::now() < deadline {
            true => self.try_input(input, &uncaught, must_be_cheap, deadline),
            false => Ok(HuntTrial::Dropped),
        };
        let trials: Vec<_> =
            inputs.into_par_iter().with_max_len(1).map(try_one).collect::<Result<_>>()?;
        let gains = trials.into_iter().filter_map(|trial| self.record(trial).then_some(())).count();
        self.ran_out_of_time |= Instant::now() >= deadline;
        let (caught, left) = (self.suspects(true).len(), self.suspects(false).len());
        (self.status)(format!(
            "searching: {} inputs tried, {caught} suspects caught, {left} left",
            self.legal_inputs
        ));
        Ok(gains > 0)
    }

    fn try_extremes(
        &mut self,
        extremes: &[ExtremeInput],
        random: &mut Rng,
        deadline: Instant,
    ) -> Result<()> {
        let seeded: Vec<_> = extremes.iter().map(|extreme| (extreme, random.u64(..))).collect();
        let make = |hunt: &Self, &(extreme, seed): &(&ExtremeInput, u64)| {
            let input =
                hunt.space.and_then(|space| space.make_extreme(extreme, &mut Rng::with_seed(seed)));
            input.map_or(Ok(None), |input| hunt.legal_text(input))
        };
        seeded
            .chunks(BATCH)
            .try_for_each(|batch| self.try_batch(batch, make, false, deadline).map(drop))
    }

    fn try_changes(
        &mut self,
        space: &InputSpace,
        random: &mut Rng,
        deadline: Instant,
    ) -> Result<()> {
        let mut in_vain = 0;
        while in_vain < PATIENCE && Instant::now() < deadline && !space.bases.is_empty() {
            let seeds: Vec<_> = (0..BATCH).map(|_| random.u64(..)).collect();
            let make = |hunt: &Self, &seed: &u64| {
                let random = &mut Rng::with_seed(seed);
                let gainer = random
                    .choice(&hunt.candidates)
                    .filter(|case| case.input.len() <= MAX_BASE && random.bool());
                let gainer = gainer.and_then(|case| space.format.parse(&case.input));
                // The smaller bases are the likelier.
                let among = random.usize(1..=space.bases.len());
                let base = gainer.as_ref().unwrap_or(&space.bases[random.usize(..among)]);
                hunt.legal_text(space.changed(base, random))
            };
            in_vain =
                if self.try_batch(&seeds, make, true, deadline)? { 0 } else { in_vain + BATCH };
        }
        Ok(())
    }

    /// Small inputs come first, so that most suspects are caught before each run grows costly.
    pub(super) fn search(
        &mut self,
        generated: &[Vec<u8>],
        random: &mut Rng,
        budget: TimeBudget,
    ) -> Result<()> {
        let [small, large] = self.space.map(InputSpace::extremes).unwrap_or_default();
        self.try_extremes(&small, random, budget.share(0.25))?;
        let deadline = budget.share(0.2);
        for batch in generated.chunks(BATCH) {
            let make = |hunt: &Self, input: &Vec<u8>| {
                Ok(is_legal(hunt.oracle, input)?.then(|| input.clone()))
            };
            self.try_batch(batch, make, false, deadline)?;
        }
        if let Some(space) = self.space {
            self.try_changes(space, random, budget.share(0.35))?;
        }
        self.try_extremes(&large, random, budget.share(0.45))
    }
}
