//! Decides whether two programs share more than strangers in their class would.
//!
//! A match must pass two bars, as each alone accuses the innocent. Strangers' short programs match
//! whole, but in runs that many others have too. Their long programs share many rare runs, but as a
//! small part of each. docs/similarity.md names the data on which the constants were chosen.

use super::score::Likeness;

/// The evidence that a flag needs in a large class, and that a whole copy needs in any.
const LEAST_EVIDENCE: f32 = 33.0;
/// Few programs show little of what is common, so in a class of this many, a partial match needs up
/// to twice the evidence.
const SMALL_CLASS: f32 = 4.0;
/// The share that a flag needs where strangers have little in common.
const LEAST_SHARE: f32 = 0.25;
/// A flag needs this many times the share of an ordinary pair.
const TIMES_ORDINARY: f32 = 3.0;

/// What a pair must reach to be flagged, in one problem of one class.
pub struct Bar {
    share: f32,
    programs: usize,
}

/// The median share, but for as many of the closest pairs as there are programs, which may be copies.
fn ordinary_share(programs: usize, shares: impl Iterator<Item = f32>) -> f32 {
    // A large class has too many pairs to sort.
    let mut per_mille = [0_usize; 1001];
    for share in shares {
        per_mille[(share * 1000.0) as usize] += 1;
    }
    let mut left = per_mille.iter().sum::<usize>().saturating_sub(programs).div_ceil(2);
    for (share, count) in per_mille.into_iter().enumerate() {
        if left <= count {
            return share as f32 / 1000.0;
        }
        left -= count;
    }
    1.0
}

impl Bar {
    /// `shares` has the share of every pair of the `programs`.
    pub fn new(programs: usize, shares: impl Iterator<Item = f32>) -> Self {
        let ordinary = ordinary_share(programs, shares);
        // However much the class has in common, a whole copy must stay above the bar.
        let share = (TIMES_ORDINARY * ordinary).min((1.0 + ordinary) / 2.0);
        Self { share: share.max(LEAST_SHARE), programs }
    }

    pub fn flags(&self, likeness: &Likeness) -> bool {
        let doubt = (1.0 - likeness.share) * SMALL_CLASS / self.programs as f32;
        likeness.share >= self.share && likeness.evidence >= LEAST_EVIDENCE * (1.0 + doubt)
    }
}

/// Whether most programs could be copied whole with no flag, given the evidence of each such copy.
pub fn is_too_short(whole_copies: &[f32]) -> bool {
    let missed = whole_copies.iter().filter(|&&evidence| evidence < LEAST_EVIDENCE);
    2 * missed.count() > whole_copies.len()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_bar_rises_in_a_class_that_is_small_or_much_alike() {
        for (programs, ordinary, share, evidence, is_flagged) in [
            (50, 0.02, 0.3, 40.0, true),
            (50, 0.02, 1.0, 20.0, false),
            (50, 0.02, 0.2, 400.0, false),
            (50, 0.2, 0.3, 400.0, false),
            (50, 0.6, 0.9, 400.0, true),
            (3, 0.02, 0.3, 40.0, false),
            (3, 0.02, 1.0, 40.0, true),
            (2, 0.5, 0.5, 400.0, true),
        ] {
            let shares = std::iter::repeat_n(ordinary, programs * (programs - 1) / 2);
            let flags = Bar::new(programs, shares).flags(&Likeness { score: 0.0, share, evidence });
            assert_eq!(flags, is_flagged, "{programs}, {ordinary}, {share}, {evidence}");
        }
    }
}
