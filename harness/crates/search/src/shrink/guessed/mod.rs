//! Shrinks an input whose format is not known.
//!
//! It guesses which numbers count which lines, tokens or letters, and drops some of those while
//! repairing the count. With a validator, a wrong guess costs only one try.

mod blocks;
mod counts;
mod lists;
#[cfg(test)]
mod tests;
mod token_lines;
mod values;

pub use self::counts::Guessing;
pub use self::token_lines::TokenLines;
use super::strategy::{Moves, ShrinkStrategy};

type Pass = for<'a> fn(&'a TokenLines, &'a Guessing) -> Moves<'a, TokenLines>;

const PASSES: [Pass; 7] = [
    blocks::drop_tests,
    lists::drop_items,
    blocks::drop_anything,
    lists::merge_items,
    values::lower_together,
    values::lower_each,
    values::simplify_letters,
];

impl ShrinkStrategy for Guessing {
    type Input = TokenLines;
    const PASSES: usize = PASSES.len();

    fn moves<'a>(&'a self, pass: usize, input: &'a TokenLines) -> Moves<'a, TokenLines> {
        PASSES[pass](input, self)
    }

    fn is_worth_trying(&self, candidate: &TokenLines, best: &TokenLines) -> bool {
        candidate.is_simpler_than(best) && self.allows(candidate)
    }

    fn to_bytes(input: &TokenLines) -> Vec<u8> {
        input.to_bytes()
    }
}
