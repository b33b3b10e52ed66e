//! Makes a failing input smaller.
//!
//! It first tries the generator's own smaller inputs. It then learns their format and shrinks within
//! that (`learned`), which needs no validator. Guessing from the one input alone (`guessed`) comes
//! last, and only if a validator can refuse a wrong guess or no format could be learned.

#[cfg(test)]
mod benchmark_tests;
mod guessed;
mod learned;

use std::collections::HashSet;
use std::ops::Range;
use std::time::Instant;

use anyhow::Result;
use rayon::prelude::*;

use self::guessed::GuessedShrinking;
use crate::input_format::InputFormat;

/// How many of the generator's inputs a format is learned from.
pub const EXAMPLES: u64 = 48;
/// The examples reach at least this SIZE, as much holds by chance in tiny inputs.
const EXAMPLE_SIZE: u64 = 20;
/// How many of the smallest examples are tried in the failing input's place.
const EXAMPLES_TRIED: usize = 24;
/// Fewer different examples than this show nothing of a format.
const MIN_EXAMPLES: usize = 3;
/// A format is not learned from an input of more bytes than this, which guessing must shrink first.
const MAX_LEARNABLE: usize = 4 << 20;

/// Makes a changed copy, if the change applies. Making them only on demand keeps a large input cheap.
type ShrinkMove<'a, Input> = Box<dyn FnOnce() -> Option<Input> + 'a>;
type ShrinkMoves<'a, Input> = Box<dyn Iterator<Item = ShrinkMove<'a, Input>> + 'a>;

/// A way to see an input, and to make simpler ones from it.
trait ShrinkStrategy {
    type Input;
    /// The passes are numbered from 0, and those that gain most come first.
    const PASSES: usize;
    fn moves<'a>(&'a self, pass: usize, input: &'a Self::Input) -> ShrinkMoves<'a, Self::Input>;
    /// Must be a strict order with no endless descent, so that shrinking ends.
    fn is_worth_trying(&self, candidate: &Self::Input, best: &Self::Input) -> bool;
    fn to_bytes(input: &Self::Input) -> Vec<u8>;
}

pub struct Shrinker<'a> {
    /// Whether an input is usable and fails as the first did. It is called from rayon's threads.
    pub still_fails: &'a (dyn Fn(&[u8]) -> Result<bool> + Sync),
    /// Told of each smaller input.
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

pub fn count_tokens(bytes: &[u8]) -> usize {
    bytes.split(u8::is_ascii_whitespace).filter(|token| !token.is_empty()).count()
}

/// The SIZE to ask the generator for, for each example. Most are small, since only small inputs
/// come near their bounds.
pub fn example_size(number: u64, failing_size: u64, max_size: u64) -> u64 {
    1 + number.pow(2) * (failing_size.max(EXAMPLE_SIZE).min(max_size) - 1) / (EXAMPLES - 1).pow(2)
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
    fn descend<S: ShrinkStrategy>(
        &self,
        strategy: &S,
        mut best: S::Input,
        passed: &mut PassedInputs,
    ) -> Result<Vec<u8>> {
        let mut pass = 0;
        while pass < S::PASSES {
            let (mut start, mut gained) = (0, false);
            loop {
                let candidates = (strategy.moves(pass, &best).enumerate().skip(start))
                    .take_while(|_| Instant::now() < self.deadline)
                    .filter_map(|(at, make)| Some((at, make()?)))
                    .filter(|(_, candidate)| strategy.is_worth_trying(candidate, &best))
                    .map(|(at, candidate)| (S::to_bytes(&candidate), at, candidate))
                    .map(|(bytes, at, candidate)| ((at, candidate), bytes));
                let Some(found) = self.first_failing(candidates, passed)? else { break };
                ((start, best), gained) = (found, true);
            }
            // Dropping is worth more than lowering, so any gain starts over.
            pass = if gained { 0 } else { pass + 1 };
        }
        Ok(S::to_bytes(&best))
    }

    /// Shrinks within a format. Gives nothing if the input does not have it, or fails only with its own spacing.
    pub fn shrink_within(&self, format: &InputFormat, input: &[u8]) -> Result<Option<Vec<u8>>> {
        let Some(parsed) = format.parse(input) else { return Ok(None) };
        let plain = parsed.to_bytes();
        if plain != input && !(self.still_fails)(&plain)? {
            return Ok(None);
        }
        self.descend(format, parsed, &mut PassedInputs::new()).map(Some)
    }

    fn shrink_by_guessing(&self, input: &[u8]) -> Result<Vec<u8>> {
        // Spaces at the ends of lines would hide the counts.
        let lines: Vec<_> =
            input.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii_end).collect();
        let trimmed = lines.join(&b'\n');
        let input =
            if trimmed != input && (self.still_fails)(&trimmed)? { &trimmed } else { input };
        let (strategy, lines) = GuessedShrinking::of(input, self.has_validator);
        self.descend(&strategy, lines, &mut PassedInputs::new())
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
        let format = can_learn.then(|| InputFormat::learn(&known)).flatten();
        let learned =
            format.map(|format| self.shrink_within(&format, start)).transpose()?.flatten();
        let learned_from = learned.is_some().then_some(known.len());
        let input = match learned {
            Some(input) if !self.has_validator => input,
            _ => self.shrink_by_guessing(learned.as_deref().unwrap_or(start))?,
        };
        Ok(Shrunk { input, is_finished: Instant::now() < self.deadline, learned_from })
    }
}

/// The sizes to cut `length` things into: all of them, halves, quarters and so on down to 1.
fn chunk_sizes(length: usize) -> impl Iterator<Item = usize> + Clone {
    std::iter::successors((length > 0).then_some(length), |&size| {
        (size > 1).then(|| size.div_ceil(2))
    })
}

/// Ranges of one size that cover `0..length`, the last first.
fn chunks_of(length: usize, size: usize) -> impl Iterator<Item = Range<usize>> + Clone {
    (0..length).step_by(size).rev().map(move |start| start..length.min(start + size))
}

/// Ranges that cover `0..length`: all of it, its halves, its quarters and so on.
fn chunks(length: usize) -> impl Iterator<Item = Range<usize>> + Clone {
    chunk_sizes(length).flat_map(move |size| chunks_of(length, size))
}
