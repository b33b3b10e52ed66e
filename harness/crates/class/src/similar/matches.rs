//! Finds the passages that two programs share, for showing side by side. They play no part in the score.

use std::collections::HashMap;

use judge_model::MatchedLines;

use super::profile::{PASSAGE, TokenStream};

/// A run that a program repeats more often than this is tried only at its first places.
const MOST_PLACES: usize = 50;

/// A program's outline, by which pairs are flagged, so that the page shows the reason for a flag.
struct Outline {
    tokens: Vec<u64>,
    lines: Vec<u32>,
    is_given: Vec<bool>,
}

impl Outline {
    fn of(stream: &TokenStream) -> Self {
        let outline = || stream.outline.iter();
        Self {
            tokens: outline().map(|&(_, token)| token).collect(),
            lines: outline().map(|&(at, _)| stream.lines[at]).collect(),
            is_given: outline().map(|&(at, _)| stream.is_given[at]).collect(),
        }
    }

    /// Each passage that holds no starter code, with the index of its first token.
    fn passages(&self) -> impl Iterator<Item = (usize, &[u64])> {
        let is_own = |(at, _): &(usize, _)| !self.is_given[*at..at + PASSAGE].contains(&true);
        self.tokens.windows(PASSAGE).enumerate().filter(is_own)
    }
}

/// Tiles the two programs with common runs, the longest first, so that no token is used twice.
pub fn matched_lines(a: &TokenStream, b: &TokenStream) -> Vec<MatchedLines> {
    let (a, b) = (Outline::of(a), Outline::of(b));
    let mut places = HashMap::<_, Vec<_>>::new();
    for (at, run) in b.passages() {
        places.entry(run).or_default().push(at);
    }
    let mut runs = Vec::new();
    for (i, run) in a.passages() {
        for &j in places.get(run).into_iter().flatten().take(MOST_PLACES) {
            let continues = i > 0
                && j > 0
                && a.tokens[i - 1] == b.tokens[j - 1]
                && !(a.is_given[i - 1] || b.is_given[j - 1]);
            if !continues {
                let pairs = a.tokens[i..].iter().zip(&b.tokens[j..]);
                runs.push((pairs.take_while(|(x, y)| x == y).count(), i, j));
            }
        }
    }
    runs.sort_by_key(|&(length, i, j)| (std::cmp::Reverse(length), i, j));
    let (mut used_a, mut used_b, mut tiles) = (a.is_given.clone(), b.is_given.clone(), Vec::new());
    for (length, i, j) in runs {
        let is_free: Vec<_> =
            (0..length).map(|step| (step, !used_a[i + step] && !used_b[j + step])).collect();
        for piece in
            is_free.chunk_by(|x, y| x.1 == y.1).filter(|piece| piece[0].1 && piece.len() >= PASSAGE)
        {
            let (first, last) = (piece[0].0, piece[piece.len() - 1].0);
            used_a[i + first..=i + last].fill(true);
            used_b[j + first..=j + last].fill(true);
            tiles.push(MatchedLines {
                a: (a.lines[i + first], a.lines[i + last]),
                b: (b.lines[j + first], b.lines[j + last]),
            });
        }
    }
    tiles.sort_by_key(|tile| tile.a);
    tiles
}
