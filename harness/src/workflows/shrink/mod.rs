//! Makes a failing input smaller, knowing nothing of its format.
//!
//! It guesses which numbers count which lines, tokens or letters, and drops some of
//! those while mending the count. A wrong guess costs one try: the test refuses it.

mod blocks;
mod document;
mod lists;
#[cfg(test)]
mod tests;
mod values;

use std::collections::HashSet;
use std::time::Instant;

use anyhow::Result;
use rayon::prelude::*;

use self::document::TokenLines;
pub use self::document::count_tokens;

/// Makes a changed copy, if the change applies. Making them only on demand keeps a large input cheap.
type Move<'a> = Box<dyn FnOnce() -> Option<TokenLines> + 'a>;
type Moves<'a> = Box<dyn Iterator<Item = Move<'a>> + 'a>;

/// Set where nothing will refuse a malformed input. Then only the kinds of guess that fitted the
/// first input exactly are made, as in a small one much fits by chance.
type Caution<'a> = Option<&'a lists::Outline>;

const PASSES: [for<'a> fn(&'a TokenLines, Caution<'a>) -> Moves<'a>; 7] = [
    blocks::drop_blocks,
    lists::drop_items,
    blocks::drop_anything,
    lists::merge_items,
    values::lower_together,
    values::lower_each,
    values::simplify_letters,
];

pub struct Shrinker<'a> {
    /// Whether an input is legal and fails as the first did. Called from rayon's threads.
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
}

impl Shrinker<'_> {
    /// The first move from `start` on that works, and its place. Which one that is does not
    /// depend on how many are tried at once.
    fn next(
        &self,
        moves: Moves,
        start: usize,
        best: &TokenLines,
        caution: Caution,
        refused: &mut HashSet<blake3::Hash>,
    ) -> Result<Option<(usize, TokenLines)>> {
        let mut moves =
            moves.enumerate().skip(start).take_while(|_| Instant::now() < self.deadline);
        loop {
            let made = moves.by_ref().filter_map(|(at, make)| Some((at, make()?)));
            let batch: Vec<_> = made
                .filter(|(_, document)| document.is_simpler_than(best))
                .filter(|(_, document)| caution.is_none_or(|outline| outline.fits(document)))
                .map(|(at, document)| (at, document.to_bytes(), document))
                .filter(|(_, bytes, _)| !refused.contains(&blake3::hash(bytes)))
                .take(rayon::current_num_threads())
                .collect();
            if batch.is_empty() {
                return Ok(None);
            }
            let answers: Vec<_> =
                batch.par_iter().map(|(_, bytes, _)| (self.still_fails)(bytes)).collect();
            for ((at, bytes, document), fails) in batch.into_iter().zip(answers) {
                if fails? {
                    (self.improved)(&bytes);
                    return Ok(Some((at, document)));
                }
                refused.insert(blake3::hash(&bytes));
            }
        }
    }

    pub fn shrink(&self, input: &[u8]) -> Result<Shrunk> {
        // Spaces at the ends of lines would hide the counts.
        let trimmed = input
            .split(|&byte| byte == b'\n')
            .map(<[u8]>::trim_ascii_end)
            .collect::<Vec<_>>()
            .join(&b'\n');
        let input =
            if trimmed != input && (self.still_fails)(&trimmed)? { &trimmed } else { input };
        let (mut best, mut refused) = (TokenLines::parse(input), HashSet::new());
        let outline = (!self.has_validator).then(|| lists::Outline::of(&best));
        let mut pass = 0;
        while pass < PASSES.len() {
            let (mut start, mut gained) = (0, false);
            while let Some(found) = self.next(
                PASSES[pass](&best, outline.as_ref()),
                start,
                &best,
                outline.as_ref(),
                &mut refused,
            )? {
                ((start, best), gained) = (found, true);
            }
            // Dropping is worth more than lowering, so any gain starts over.
            pass = if gained { 0 } else { pass + 1 };
        }
        Ok(Shrunk { input: best.to_bytes(), is_finished: Instant::now() < self.deadline })
    }
}

/// Ranges that cover `0..length`: all of it, its halves, its quarters and so on.
fn chunks(length: usize) -> impl Iterator<Item = std::ops::Range<usize>> + Clone {
    let sizes = std::iter::successors((length > 0).then_some(length), |&size| {
        (size > 1).then(|| size.div_ceil(2))
    });
    sizes.flat_map(move |size| {
        (0..length).step_by(size).rev().map(move |start| start..length.min(start + size))
    })
}
