//! Scores every pair of programs by the runs of tokens that they share, with rare runs counting most.

use std::collections::HashMap;

use super::profile::TokenStream;

/// At this many tokens, a program's short runs and its long runs count equally.
const MIDDLE_LENGTH: f32 = 170.0;

/// Which programs have each feature, so that a pair costs only what it shares.
struct FeatureIndex {
    /// For each feature that is shared, its weight and the programs that have it, in order.
    shared: Vec<(f32, Vec<u32>)>,
    /// For each program, the indices of its features in `shared`.
    of_program: Vec<Vec<u32>>,
    /// For each program, the weight of all its features.
    totals: Vec<f32>,
}

impl FeatureIndex {
    fn new(streams: &[TokenStream], features: fn(&TokenStream) -> Vec<u64>) -> Self {
        let mut holders = HashMap::<_, Vec<_>>::new();
        for (at, stream) in (0..).zip(streams) {
            for feature in features(stream) {
                holders.entry(feature).or_default().push(at);
            }
        }
        // Sums of floats depend on their order, and scores must not differ between runs.
        let mut holders: Vec<_> = holders.into_iter().collect();
        holders.sort_unstable_by_key(|(feature, _)| *feature);
        let count = streams.len();
        let rarity = |holders: usize| ((count + 1) as f32 / holders.max(2) as f32).ln();
        let mut index = Self {
            shared: Vec::new(),
            of_program: vec![Vec::new(); count],
            totals: vec![0.0; count],
        };
        for (_, holders) in holders {
            let weight = rarity(holders.len()) / rarity(2);
            for &at in &holders {
                index.totals[at as usize] += weight;
            }
            if holders.len() > 1 {
                for &at in &holders {
                    index.of_program[at as usize].push(index.shared.len() as u32);
                }
                index.shared.push((weight, holders));
            }
        }
        index
    }

    /// The weight that program `a` shares with each program before it.
    fn shared_with_earlier(&self, a: usize) -> Vec<f32> {
        let mut sums = vec![0.0; a];
        for &feature in &self.of_program[a] {
            let (weight, holders) = &self.shared[feature as usize];
            for &b in holders.iter().take_while(|&&b| (b as usize) < a) {
                sums[b as usize] += weight;
            }
        }
        sums
    }
}

/// Calls `visit` with each pair of indices, the lower first, and its score from 0 to 1.
pub fn each_pair(streams: &[TokenStream], mut visit: impl FnMut(usize, usize, f32)) {
    let short = FeatureIndex::new(streams, TokenStream::short_features);
    let long = FeatureIndex::new(streams, TokenStream::long_features);
    let lengths: Vec<_> = streams.iter().map(|stream| stream.own_length() as f32).collect();
    let originality: Vec<_> = streams.iter().map(TokenStream::originality).collect();
    for b in 0..streams.len() {
        let sums = short.shared_with_earlier(b).into_iter().zip(long.shared_with_earlier(b));
        for (a, (short_sum, long_sum)) in sums.enumerate() {
            // The divisor is at least 1, the weight of one rare run, so a tiny program scores low.
            let by_short = short_sum / (short.totals[a] * short.totals[b]).sqrt().max(1.0);
            // The smaller program is the measure here, so that padding a copy does not hide it.
            let by_long = long_sum / long.totals[a].min(long.totals[b]).max(1.0);
            let shortness =
                1.0 / (1.0 + ((lengths[a] * lengths[b]).sqrt() / MIDDLE_LENGTH).powi(3));
            let score = (shortness * by_short + (1.0 - shortness) * by_long)
                * originality[a].min(originality[b]);
            visit(a, b, (score.min(1.0) * 1e4).round() / 1e4);
        }
    }
}
