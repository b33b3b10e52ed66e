//! Makes a failing input smaller.
//!
//! It first tries the generator's own smaller inputs. It then learns their format and makes `moves`
//! within that, which needs no validator. The same moves within a format that is guessed from the one
//! input come last, and only if a validator can refuse a wrong guess or no format could be learned.

#[cfg(test)]
mod benchmark_tests;
mod chunks;
mod moves;
#[cfg(test)]
mod tests;

use std::collections::HashSet;
use std::time::Instant;

use anyhow::Result;
use rayon::prelude::*;

use self::moves::{PASSES, Pass, complexity};
use crate::input_format::InputFormat;
use crate::tokens::{count_tokens, parse_integer, split_lines};

/// How many of the smallest examples are tried in the failing input's place.
const EXAMPLES_TRIED: usize = 24;
/// Fewer different examples than this show nothing of a format.
const MIN_EXAMPLES: usize = 3;
/// An input of more bytes than this is not learned from together with the examples.
const MAX_LEARNABLE: usize = 4 << 20;

pub struct Shrinker<'a> {
    /// Whether an input is usable and fails as the first did. It is called from rayon's threads.
    pub still_fails: &'a (dyn Fn(&[u8]) -> Result<bool> + Sync),
    /// Called with each smaller input that still fails.
    pub improved: &'a (dyn Fn(&[u8]) + Sync),
    pub has_validator: bool,
    pub deadline: Instant,
}

pub struct Shrunk {
    pub input: Vec<u8>,
    /// False if the time ran out first.
    pub is_finished: bool,
    /// How many different inputs the format was learned from, if it could be learned.
    pub learned_from: Option<usize>,
}

/// The digests of the inputs that were tried and did not fail.
type PassedInputs = HashSet<blake3::Hash>;

/// An input of integers with one space between them, where it had tabs or several.
fn plainly_spaced(input: &[u8]) -> Option<Vec<u8>> {
    let mut lines = Vec::new();
    for line in input.split(|&byte| byte == b'\n') {
        let tokens = line.split(u8::is_ascii_whitespace).filter(|token| !token.is_empty());
        let integers = tokens.map(|token| parse_integer(token).and(Some(token)));
        lines.push(integers.collect::<Option<Vec<_>>>()?.join(&b' '));
    }
    Some(lines.join(&b'\n'))
}

impl Shrinker<'_> {
    /// The first candidate that fails. Which one that is does not depend on how many are tried at once.
    fn first_failing<T>(
        &self,
        mut candidates: impl Iterator<Item = (T, Vec<u8>)>,
        passed: &mut PassedInputs,
    ) -> Result<Option<T>> {
        while Instant::now() < self.deadline {
            let is_new = |(_, bytes): &(T, Vec<u8>)| !passed.contains(&blake3::hash(bytes));
            let (batch, inputs): (Vec<_>, Vec<_>) =
                candidates.by_ref().filter(is_new).take(rayon::current_num_threads()).unzip();
            if batch.is_empty() {
                break;
            }
            let answers: Vec<_> =
                inputs.par_iter().map(|bytes| (self.still_fails)(bytes)).collect();
            for ((candidate, bytes), fails) in batch.into_iter().zip(inputs).zip(answers) {
                if fails? {
                    (self.improved)(&bytes);
                    return Ok(Some(candidate));
                }
                passed.insert(blake3::hash(&bytes));
            }
        }
        Ok(None)
    }

    /// Takes each move that keeps the failure, until none does. Returns `None` if the input does not
    /// have the format, or fails only with its own spacing.
    fn shrink_greedily(
        &self,
        format: &InputFormat,
        passes: &[Pass],
        input: &[u8],
        passed: &mut PassedInputs,
    ) -> Result<Option<Vec<u8>>> {
        let Some(mut best) = format.parse(input) else { return Ok(None) };
        let plain = best.to_bytes();
        if plain != input && !(self.still_fails)(&plain)? {
            return Ok(None);
        }
        let mut pass = 0;
        while pass < passes.len() {
            let mut next_move = 0;
            let mut has_shrunk = false;
            loop {
                let to_beat = complexity(format, &best);
                let candidates = passes[pass](format, &best)
                    .enumerate()
                    .skip(next_move)
                    .take_while(|_| Instant::now() < self.deadline)
                    .filter_map(|(index, make)| {
                        let candidate = make()?;
                        if complexity(format, &candidate) >= to_beat || !format.admits(&candidate) {
                            return None;
                        }
                        let bytes = candidate.to_bytes();
                        Some(((index, candidate), bytes))
                    });
                let Some((index, smaller)) = self.first_failing(candidates, passed)? else { break };
                // The pass goes on from the same place, as the moves before it have just been tried.
                next_move = index;
                best = smaller;
                has_shrunk = true;
            }
            // The early passes gain most, and any change may let them gain again.
            pass = if has_shrunk { 0 } else { pass + 1 };
        }
        Ok(Some(best.to_bytes()))
    }

    /// Shrinks within a format, without the costly last pass. Returns `None` if the input does not have it.
    pub fn shrink_within(&self, format: &InputFormat, input: &[u8]) -> Result<Option<Vec<u8>>> {
        self.shrink_greedily(format, &PASSES[..PASSES.len() - 1], input, &mut PassedInputs::new())
    }

    /// Shrinks past the least values that a format has seen and, with a validator, past its constraints.
    fn shrink_loosely(
        &self,
        mut format: InputFormat,
        mut best: Vec<u8>,
        passed: &mut PassedInputs,
    ) -> Result<Vec<u8>> {
        // Many formats start at 1, so only a validator can allow a 0.
        format.loosen(if self.has_validator { 0 } else { 1 });
        best = self.shrink_greedily(&format, &PASSES, &best, passed)?.unwrap_or(best);
        if self.has_validator {
            format.forget_constraints();
            best = self.shrink_greedily(&format, &PASSES, &best, passed)?.unwrap_or(best);
        }
        Ok(best)
    }

    fn shrink_by_guessing(&self, learned: Option<InputFormat>, input: &[u8]) -> Result<Vec<u8>> {
        let passed = &mut PassedInputs::new();
        let mut best = input.to_vec();
        if let Some(format) = learned {
            best = self.shrink_loosely(format, best, passed)?;
        }
        if split_lines(&best).is_none()
            && let Some(plain) = plainly_spaced(&best)
            && (self.still_fails)(&plain)?
        {
            best = plain;
        }
        loop {
            let tokens = count_tokens(&best);
            for format in InputFormat::guesses(&best) {
                best = self.shrink_loosely(format, best, passed)?;
                // Much fits a small input by chance, and only a validator can tell a wrong guess.
                if !self.has_validator {
                    return Ok(best);
                }
            }
            if self.has_validator
                && let Some(format) = InputFormat::unstructured(&[&best])
            {
                best = self.shrink_loosely(format, best, passed)?;
            }
            if count_tokens(&best) == tokens || Instant::now() >= self.deadline {
                return Ok(best);
            }
        }
    }

    /// `examples` are the generator's inputs. Those of the problem's `stored` cases that have the same
    /// layout show what else is legal.
    pub fn shrink(&self, input: &[u8], examples: &[Vec<u8>], stored: &[Vec<u8>]) -> Result<Shrunk> {
        let mut known: Vec<_> = examples.iter().map(Vec::as_slice).chain([input]).collect();
        known.sort_by_cached_key(|&bytes| (count_tokens(bytes), bytes.len(), bytes));
        known.dedup();
        let smaller = known.iter().take_while(|&&bytes| bytes != input).take(EXAMPLES_TRIED);
        let smaller = smaller.map(|&bytes| (bytes, bytes.to_vec()));
        let start = self.first_failing(smaller, &mut PassedInputs::new())?.unwrap_or(input);

        known.retain(|bytes| bytes.len() <= MAX_LEARNABLE);
        let can_learn = known.len() >= MIN_EXAMPLES && start.len() <= MAX_LEARNABLE;
        let mut format = if can_learn { InputFormat::learn(&known) } else { None };
        let mut learned = None;
        if let Some(format) = &mut format {
            let all = [known.clone(), stored.iter().map(Vec::as_slice).collect()].concat();
            if let Some(wider) = format.relearn(&all) {
                *format = wider;
            }
            format.allow_small_counts(&all);
            learned = self.shrink_within(format, start)?;
        }
        let learned_from = if learned.is_some() { Some(known.len()) } else { None };
        let input = match learned {
            Some(input) if !self.has_validator => input,
            _ => self.shrink_by_guessing(format, learned.as_deref().unwrap_or(start))?,
        };
        Ok(Shrunk { input, is_finished: Instant::now() < self.deadline, learned_from })
    }
}
