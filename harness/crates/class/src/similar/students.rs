//! Goes from pairs of programs to the students: the groups in a problem, and the pairs over all problems.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use judge_model::{SimilarPair, StudentPair};

/// A report keeps this many pairs of students.
const MAX_STUDENT_PAIRS: usize = 1000;

/// The sets of two or more indices that the pairs connect, the largest first.
pub fn groups(count: usize, pairs: impl Iterator<Item = (usize, usize)>) -> Vec<Vec<usize>> {
    let mut group_of: Vec<_> = (0..count).collect();
    for (a, b) in pairs {
        let (kept, merged) = (group_of[a], group_of[b]);
        if kept != merged {
            for group in group_of.iter_mut().filter(|group| **group == merged) {
                *group = kept;
            }
        }
    }
    let mut members = BTreeMap::<_, Vec<_>>::new();
    for (at, group) in group_of.into_iter().enumerate() {
        members.entry(group).or_default().push(at);
    }
    let mut groups: Vec<_> = members.into_values().filter(|members| members.len() > 1).collect();
    groups.sort_by_key(|members| std::cmp::Reverse(members.len()));
    groups
}

/// Adds up where each pair of students stands in each problem. Strangers now and then write one
/// short program alike, but seldom several.
#[derive(Default)]
pub struct Standings {
    pairs: HashMap<(Arc<str>, Arc<str>), StudentPair>,
}

impl Standings {
    /// `pairs` are the closest of one problem's `count` pairs, the highest score first.
    pub fn add(&mut self, pairs: &[SimilarPair], count: usize) {
        let mut as_close = 0;
        for tied in pairs.chunk_by(|x, y| x.score == y.score) {
            as_close += tied.len();
            // This is Fisher's way to combine tests, with a pair's rank as its p-value.
            let surprise = (count as f32 / as_close as f32).log10();
            for SimilarPair { problem, a, b, is_flagged, .. } in tied {
                let new = || StudentPair { a: a.clone(), b: b.clone(), ..StudentPair::default() };
                let total = self.pairs.entry((a.clone(), b.clone())).or_insert_with(new);
                total.surprise += surprise;
                total.problems += 1;
                if *is_flagged {
                    total.flagged.push(problem.clone());
                }
            }
        }
    }

    /// Those with the most flags come first, and then the most surprising.
    pub fn ranked(self) -> Vec<StudentPair> {
        let mut pairs: Vec<_> = self.pairs.into_values().collect();
        pairs.sort_unstable_by(|x, y| {
            let by_flags = y.flagged.len().cmp(&x.flagged.len());
            let by_names = || (&x.a, &x.b).cmp(&(&y.a, &y.b));
            by_flags.then(y.surprise.total_cmp(&x.surprise)).then_with(by_names)
        });
        pairs.truncate(MAX_STUDENT_PAIRS);
        for pair in &mut pairs {
            pair.surprise = (pair.surprise * 100.0).round() / 100.0;
        }
        pairs
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_chain_of_pairs_is_one_group() {
        let pairs = [(0, 5), (1, 3), (4, 3)];
        assert_eq!(groups(6, pairs.into_iter()), [vec![1, 3, 4], vec![0, 5]]);
    }

    #[test]
    fn pairs_of_students_rank_by_flags_and_then_by_their_places_with_a_tie_as_its_last() {
        let pair = |b: &str, score, is_flagged| SimilarPair {
            b: b.into(),
            score,
            is_flagged,
            ..SimilarPair::default()
        };
        let mut standings = Standings::default();
        standings.add(&[pair("bo", 1.0, false), pair("cy", 1.0, false)], 200);
        standings.add(&[pair("cy", 0.5, false), pair("di", 0.4, true)], 20);
        let ranked = standings.ranked();
        let ranked: Vec<_> = ranked.iter().map(|pair| (&*pair.b, pair.surprise)).collect();
        assert_eq!(ranked, [("di", 1.0), ("cy", 3.3), ("bo", 2.0)]);
    }
}
