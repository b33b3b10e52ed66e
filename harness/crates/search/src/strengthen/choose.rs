//! Chooses the few new inputs that are worth keeping, and shrinks them.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::time::Instant;

use anyhow::Result;
use judge_model::Verdict;
use rayon::prelude::*;

use super::progress::TimeBudget;
use super::search::{AllowedCost, CaseSearch, InputOutcome, MAX_SMALL, NewCase};
use super::variety::add_varied;
use crate::input_format::ParsedInput;
use crate::shrink::Shrinker;

/// A greedy set cover. Moves candidates to `chosen`, each time the one that `covers` most that is not
/// yet covered, until none adds anything. A tie goes to the least `size`, and then to the earliest.
fn cover<C, T: Ord>(
    candidates: &mut Vec<C>,
    chosen: &mut Vec<C>,
    size: impl Fn(&C) -> usize,
    covers: impl Fn(&C) -> BTreeSet<T>,
) {
    let mut covered: BTreeSet<_> = chosen.iter().flat_map(&covers).collect();
    loop {
        let ranked = candidates.iter().enumerate().map(|(index, candidate)| {
            (covers(candidate).difference(&covered).count(), Reverse((size(candidate), index)))
        });
        let Some((1.., Reverse((_, best)))) = ranked.max() else { return };
        covered.extend(covers(&candidates[best]));
        chosen.push(candidates.remove(best));
    }
}

/// The deadline for the next of `inputs_left` inputs to shrink. It gets nearly twice an even share,
/// since most inputs need far less.
fn shrink_deadline(budget: TimeBudget, inputs_left: usize) -> Instant {
    budget.share((2.0 / (inputs_left + 1) as f64).min(0.8))
}

impl CaseSearch<'_> {
    /// Whether an input is legal, and every one of `suspects` fails it.
    fn fails_all(&self, input: &[u8], suspects: &[usize]) -> Result<bool> {
        if !self.oracle.is_legal(input)? {
            return Ok(false);
        }
        let time = self.oracle.prepared.problem.rules.limits.time;
        let Ok(trial) = self.answer(input, time)? else { return Ok(false) };
        for &suspect in suspects {
            if self.failure(suspect, &trial)?.is_none() {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Shrinks an input for as long as all of `suspects` fail it.
    fn shrink(&self, input: &[u8], suspects: &[usize], deadline: Instant) -> Result<Vec<u8>> {
        let still_fails = |bytes: &[u8]| self.fails_all(bytes, suspects);
        let has_validator = !self.oracle.validators.is_empty();
        let shrinker =
            Shrinker { still_fails: &still_fails, improved: &|_| {}, has_validator, deadline };
        if let Some(space) = self.space
            && space.is_learned
            && Instant::now() < deadline
        {
            // The input may go beyond all the examples, so the format is learned again with it among them.
            let bases: Vec<_> = space.bases.iter().map(ParsedInput::to_bytes).collect();
            let examples: Vec<_> = bases.iter().map(Vec::as_slice).chain([input]).collect();
            if let Some(format) = space.format.relearn(&examples)
                && let Some(smaller) = shrinker.shrink_within(&format, input)?
            {
                return Ok(smaller);
            }
        } else if has_validator {
            return Ok(shrinker.shrink(input, &[], &[])?.input);
        }
        Ok(input.to_vec())
    }

    /// A candidate was run only against the suspects that no earlier one had caught. This runs it
    /// against the others too, except those that time out, which would take too long.
    fn run_candidates_on_caught(&mut self, deadline: Instant) -> Result<()> {
        let mut suspects = self.caught();
        suspects.retain(|suspect| {
            let mut results = self.candidates.iter().filter_map(|case| case.fails.get(suspect));
            results.all(|result| result.verdict != Verdict::Tle)
        });
        let mut candidates = std::mem::take(&mut self.candidates);
        candidates.par_iter_mut().with_max_len(1).try_for_each(|case| {
            for &suspect in &suspects {
                if Instant::now() < deadline
                    && !case.fails.contains_key(&suspect)
                    && let Some(result) = self.failure(suspect, &case.trial)?
                {
                    case.fails.insert(suspect, result);
                }
            }
            anyhow::Ok(())
        })?;
        self.candidates = candidates;
        Ok(())
    }

    /// `later_inputs` more inputs are to be shrunk after these, in the same budget.
    fn shrink_conflicts(&mut self, later_inputs: usize, budget: TimeBudget) -> Result<()> {
        let solutions: Vec<_> = self.conflicts.keys().flatten().copied().collect();
        for (done, &solution) in solutions.iter().enumerate() {
            let deadline = shrink_deadline(budget, solutions.len() - done + later_inputs);
            let smaller =
                self.shrink(&self.conflicts[&Some(solution)].input, &[solution], deadline)?;
            let outcome = self.try_input(smaller, &[], AllowedCost::Any, budget.end)?;
            self.record(outcome);
        }
        Ok(())
    }

    /// A shrunk case must still fail those of its suspects that no earlier case fails.
    fn shrink_chosen(&mut self, chosen: &mut [NewCase], budget: TimeBudget) -> Result<()> {
        let (count, mut covered) = (chosen.len(), BTreeSet::new());
        for (done, case) in chosen.iter_mut().enumerate() {
            (self.status)(format!("shrinking: case {} of {count}", done + 1));
            let deadline = shrink_deadline(budget, count - done);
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
                && let InputOutcome::Usable(smaller) =
                    self.try_input(smaller, &own, AllowedCost::Any, budget.end)?
                && smaller.fails.len() == own.len()
            {
                // The larger one may still be wanted for its features.
                self.candidates.push(std::mem::replace(case, *smaller));
            }
        }
        Ok(())
    }

    /// A small set of shrunk cases that fails every suspect caught, and has every new feature.
    /// A varied set follows it.
    pub fn choose(&mut self, budget: TimeBudget) -> Result<Vec<NewCase>> {
        (self.status)("choosing the cases to keep".into());
        self.run_candidates_on_caught(budget.share(0.3))?;
        let size = |case: &NewCase| case.input.len();
        let mut chosen: Vec<_> =
            self.candidates.extract_if(.., |case| case.slows.is_some()).collect();
        cover(&mut self.candidates, &mut chosen, size, |case| case.fails.keys().copied().collect());
        self.shrink_conflicts(chosen.len(), budget)?;
        self.shrink_chosen(&mut chosen, budget)?;
        cover(&mut self.candidates, &mut chosen, size, |case| case.features.clone());
        self.spares.extend(self.candidates.drain(..).filter(|case| case.input.len() <= MAX_SMALL));
        add_varied(std::mem::take(&mut self.spares), &mut chosen)?;
        Ok(chosen)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_cover_takes_what_adds_most_and_then_what_is_smallest() {
        for (mut candidates, mut chosen, expected) in [
            (vec!["a", "abc", "cd", "d"], vec![], vec!["abc", "d"]),
            (vec!["ab", "ba"], vec![], vec!["ab"]),
            (vec!["abc", "d", ""], vec!["ab", "c"], vec!["ab", "c", "d"]),
        ] {
            cover(&mut candidates, &mut chosen, |word| word.len(), |word| word.chars().collect());
            assert_eq!(chosen, expected);
        }
    }
}
