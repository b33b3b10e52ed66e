//! Makes a failing input smaller.
//!
//! It first tries the generator's own smaller inputs. It then learns their format and shrinks within
//! that (`learned`), which needs no validator. Guessing from the one input alone (`guessed`) comes
//! last, and only if a validator can refuse a wrong guess or no format could be learned.

#[cfg(test)]
mod benchmark_tests;
mod chunks;
mod guessed;
mod learned;
mod strategy;

use std::collections::HashSet;

use std::time::Instant;

use anyhow::Result;
use rayon::prelude::*;

use self::guessed::{Guessing, TokenLines};
use self::strategy::ShrinkStrategy;
use crate::input_format::InputFormat;
use crate::tokens::count_tokens;

/// How many of the smallest examples are tried in the failing input's place.
const EXAMPLES_TRIED: usize = 24;
/// Fewer different examples than this show nothing of a format.
const MIN_EXAMPLES: usize = 3;
/// A format is not learned from an input of more bytes than this, which guessing must shrink first.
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

    /// Takes each move that keeps the failure, until none does.
    fn shrink_greedily<S: ShrinkStrategy>(
        &self,
        strategy: &S,
        mut best: S::Input,
    ) -> Result<Vec<u8>> {
        let passed = &mut PassedInputs::new();
        let mut pass = 0;
        while pass < S::PASSES {
            let mut next_move = 0;
            let mut has_shrunk = false;
            loop {
                let candidates = strategy
                    .moves(pass, &best)
                    .enumerate()
                    .skip(next_move)
                    .take_while(|_| Instant::now() < self.deadline)
                    .filter_map(|(index, make)| {
                        let candidate = make()?;
                        if !strategy.is_worth_trying(&candidate, &best) {
                            return None;
                        }
                        let bytes = S::to_bytes(&candidate);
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
        Ok(S::to_bytes(&best))
    }

    /// Shrinks within a format. Returns `None` if the input does not have it, or fails only with its own spacing.
    pub fn shrink_within(&self, format: &InputFormat, input: &[u8]) -> Result<Option<Vec<u8>>> {
        let Some(parsed) = format.parse(input) else { return Ok(None) };
        let plain = parsed.to_bytes();
        if plain != input && !(self.still_fails)(&plain)? {
            return Ok(None);
        }
        self.shrink_greedily(format, parsed).map(Some)
    }

    fn shrink_by_guessing(&self, input: &[u8]) -> Result<Vec<u8>> {
        // Spaces at the ends of lines would hide the counts.
        let lines: Vec<_> =
            input.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii_end).collect();
        let trimmed = lines.join(&b'\n');
        let input =
            if trimmed != input && (self.still_fails)(&trimmed)? { &trimmed } else { input };
        let lines = TokenLines::parse(input);
        self.shrink_greedily(&Guessing::new(&lines, self.has_validator), lines)
    }

    /// `examples` are legal inputs, such as the generator's.
    pub fn shrink(&self, input: &[u8], examples: &[Vec<u8>]) -> Result<Shrunk> {
        let mut known: Vec<_> = examples.iter().map(Vec::as_slice).chain([input]).collect();
        known.sort_by_cached_key(|&bytes| (count_tokens(bytes), bytes.len(), bytes));
        known.dedup();
        let smaller = known.iter().take_while(|&&bytes| bytes != input).take(EXAMPLES_TRIED);
        let smaller = smaller.map(|&bytes| (bytes, bytes.to_vec()));
        let start = self.first_failing(smaller, &mut PassedInputs::new())?.unwrap_or(input);

        known.retain(|bytes| bytes.len() <= MAX_LEARNABLE);
        let can_learn = known.len() >= MIN_EXAMPLES && start.len() <= MAX_LEARNABLE;
        let learned = if can_learn && let Some(format) = InputFormat::learn(&known) {
            self.shrink_within(&format, start)?
        } else {
            None
        };
        let learned_from = if learned.is_some() { Some(known.len()) } else { None };
        let input = match learned {
            Some(input) if !self.has_validator => input,
            _ => self.shrink_by_guessing(learned.as_deref().unwrap_or(start))?,
        };
        Ok(Shrunk { input, is_finished: Instant::now() < self.deadline, learned_from })
    }
}
