//! Shrinks an input whose format is not known.
//!
//! It guesses which numbers count which lines, tokens or letters, and drops some of those while
//! mending the count. With a validator, a wrong guess costs only one try.

mod blocks;
mod lists;
#[cfg(test)]
mod tests;
mod token_lines;
mod values;

use self::token_lines::TokenLines;
use super::{ShrinkMove, ShrinkMoves, ShrinkStrategy, chunks};

type GuessedMove<'a> = ShrinkMove<'a, TokenLines>;
type GuessedMoves<'a> = ShrinkMoves<'a, TokenLines>;

/// This is set where no validator will refuse a malformed input. Then only the kinds of guess that fitted the
/// first input exactly are made, as in a small one much fits by chance.
type KnownCounts<'a> = Option<&'a lists::CountOutline>;

const PASSES: [for<'a> fn(&'a TokenLines, KnownCounts<'a>) -> GuessedMoves<'a>; 7] = [
    blocks::drop_blocks,
    lists::drop_items,
    blocks::drop_anything,
    lists::merge_items,
    values::lower_together,
    values::lower_each,
    values::simplify_letters,
];

pub struct GuessedShrinking {
    known_counts: Option<lists::CountOutline>,
}

impl GuessedShrinking {
    pub fn of(input: &[u8], has_validator: bool) -> (Self, TokenLines) {
        let lines = TokenLines::parse(input);
        (Self { known_counts: (!has_validator).then(|| lists::CountOutline::of(&lines)) }, lines)
    }
}

impl ShrinkStrategy for GuessedShrinking {
    type Input = TokenLines;
    const PASSES: usize = PASSES.len();

    fn moves<'a>(&'a self, pass: usize, input: &'a TokenLines) -> GuessedMoves<'a> {
        PASSES[pass](input, self.known_counts.as_ref())
    }

    fn is_worth_trying(&self, candidate: &TokenLines, best: &TokenLines) -> bool {
        candidate.is_simpler_than(best)
            && self.known_counts.as_ref().is_none_or(|outline| outline.fits(candidate))
    }

    fn to_bytes(input: &TokenLines) -> Vec<u8> {
        input.to_bytes()
    }
}
