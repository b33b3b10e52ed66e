//! Chooses the few new inputs that are worth keeping, and shrinks them.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::time::Instant;

use anyhow::Result;
use judge_model::Verdict;
use rayon::prelude::*;

use super::TimeBudget;
use super::bounds::is_legal;
use super::hunt::{CaseHunt, HuntTrial, NewCase};
use crate::input_format::{InputFormat, ParsedInput};
use crate::shrink::Shrinker;

impl CaseHunt<'_> {
    /// The smallest input that it reaches from `input` on which all of `suspects` still fail.
    fn shrink(&self, input: &[u8], suspects: &[usize], deadline: Instant) -> Result<Vec<u8>> {
        let still_fails = |bytes: &[u8]| {
            let time = self.oracle.prepared.problem.rules.limits.time;
            let Some(Ok(trial)) =
                is_legal(self.oracle, bytes)?.then(|| self.answer(bytes, time)).transpose()?
            else {
                return Ok(false);
            };
            for &suspect in suspects {
                if self.failure(suspect, &trial)?.is_none() {
                    return Ok(false);
                }
            }
            Ok(true)
        };
        let has_validator = !self.oracle.validators.is_empty();
        let shrinker =
            Shrinker { still_fails: &still_fails, improved: &|_| {}, has_validator, deadline };
        let Some(space) = self.space.filter(|space| space.is_learned && Instant::now() < deadline)
        else {
            return Ok(if has_validator {
                shrinker.shrink(input, &[])?.input
            } else {
                input.to_vec()
            });
        };
        // The input may go beyond all the examples, so the format is learned again with it among them.
        let examples: Vec<_> = space.bases.iter().map(ParsedInput::to_bytes).collect();
        let format = InputFormat::learn(
            &examples.iter().map(Vec::as_slice).chain([input]).collect::<Vec<_>>(),
        );
        Ok(format
            .map(|format| shrinker.shrink_within(&format, input))
            .transpose()?
            .flatten()
            .unwrap_or(input.to_vec()))
    }

    /// Takes from the candidates, each time the one that adds most of `wanted`, until none adds any.
    fn cover<T: Ord + Clone>(
        &mut self,
        chosen: &mut Vec<NewCase>,
        gives: impl Fn(&NewCase) -> BTreeSet<T>,
    ) {
        let mut covered: BTreeSet<_> = chosen.iter().flat_map(&gives).collect();
        loop {
            let gain = |case: &NewCase| gives(case).difference(&covered).count();
            let best = (0..self.candidates.len()).max_by_key(|&at| {
                (gain(&self.candidates[at]), Reverse((self.candidates[at].input.len(), at)))
            });
            let Some(best) = best.filter(|&at| gain(&self.candidates[at]) > 0) else { return };
            covered.extend(gives(&self.candidates[best]));
            chosen.push(self.candidates.remove(best));
        }
    }

    /// A small set of shrunk cases that fails every suspect caught, and has every new feature.
    pub(super) fn choose(&mut self, budget: TimeBudget) -> Result<Vec<NewCase>> {
        (self.status)("choosing the cases to keep".into());
        // Each candidate has met only the suspects that were uncaught in its day.
        let (caught, deadline, mut candidates) =
            (self.suspects(true), budget.share(0.3), std::mem::take(&mut self.candidates));
        let is_quick = |suspect: &&usize| {
            candidates
                .iter()
                .filter_map(|case| case.fails.get(suspect))
                .all(|one| one.verdict != Verdict::Tle)
        };
        let quick: Vec<_> = caught.iter().filter(is_quick).copied().collect();
        candidates.par_iter_mut().with_max_len(1).try_for_each(|case| {
            for &suspect in quick.iter().take_while(|_| Instant::now() < deadline) {
                if !case.fails.contains_key(&suspect) {
                    case.fails.extend(
                        self.failure(suspect, &case.trial)?.map(|result| (suspect, result)),
                    );
                }
            }
            anyhow::Ok(())
        })?;
        let (mut chosen, others) = candidates.into_iter().partition(|case| case.slows.is_some());
        self.candidates = others;
        self.cover(&mut chosen, |case| case.fails.keys().copied().collect());

        let disputes = self.disputes.keys().flatten().copied().collect::<Vec<_>>();
        let (mut left, mut covered) = (disputes.len() + chosen.len(), BTreeSet::new());
        let mut next_deadline = || {
            left -= 1;
            budget.share((2.0 / (left + 2) as f64).min(0.8))
        };
        for suspect in disputes {
            let smaller =
                self.shrink(&self.disputes[&Some(suspect)].input, &[suspect], next_deadline())?;
            let trial = self.try_input(smaller, &[], false, budget.0)?;
            self.record(trial);
        }
        for at in 0..chosen.len() {
            (self.status)(format!("shrinking: case {} of {}", at + 1, chosen.len()));
            let (case, deadline) = (&chosen[at], next_deadline());
            let own: Vec<_> =
                case.fails.keys().copied().filter(|&suspect| covered.insert(suspect)).collect();
            // An input that is kept for being slow would not stay so, and each try would take the whole time limit.
            if case.slows.is_some()
                || own.iter().any(|suspect| case.fails[suspect].verdict == Verdict::Tle)
            {
                continue;
            }
            let smaller = self.shrink(&case.input, &own, deadline)?;
            self.ran_out_of_time |= Instant::now() >= deadline;
            if smaller != case.input
                && let HuntTrial::Usable(smaller) =
                    self.try_input(smaller, &own, false, budget.0)?
                && smaller.fails.len() == own.len()
            {
                self.candidates.push(std::mem::replace(&mut chosen[at], *smaller));
            }
        }
        self.cover(&mut chosen, |case| case.features.clone());
        Ok(chosen)
    }
}
