//! The ranges to try dropping from a list, from the largest to the smallest.

use std::ops::Range;

/// The sizes to cut a list into: all of it, halves, quarters and so on down to 1.
pub fn chunk_sizes(length: usize) -> impl Iterator<Item = usize> + Clone {
    let halve = |&size: &usize| (size > 1).then(|| size.div_ceil(2));
    std::iter::successors((length > 0).then_some(length), halve)
}

/// Ranges of one size that cover `0..length`, the last first.
pub fn chunks_of(length: usize, size: usize) -> impl Iterator<Item = Range<usize>> + Clone {
    (0..length).step_by(size).rev().map(move |start| start..length.min(start + size))
}

/// Ranges that cover `0..length`: all of it, its halves, its quarters and so on.
pub fn chunks(length: usize) -> impl Iterator<Item = Range<usize>> + Clone {
    chunk_sizes(length).flat_map(move |size| chunks_of(length, size))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn chunks_go_from_the_whole_to_single_items() {
        assert_eq!(chunks(0).count(), 0);
        assert_eq!(Vec::from_iter(chunks(3)), [0..3, 2..3, 0..2, 2..3, 1..2, 0..1]);
    }
}
