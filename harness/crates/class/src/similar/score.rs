//! Measures every pair of programs by the runs of tokens that they share, with rare runs counting most.

use std::collections::{HashMap, HashSet};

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
    /// `is_first` is false for each program that is a copy of an earlier one.
    fn new(
        streams: &[TokenStream],
        is_first: &[bool],
        features: fn(&TokenStream) -> HashSet<u64>,
    ) -> Self {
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
        let distinct = is_first.iter().filter(|is_first| **is_first).count().max(2);
        let rarity = |holders: usize| ((distinct + 1) as f32 / holders.max(2) as f32).ln();
        let mut index = Self {
            shared: Vec::new(),
            of_program: vec![Vec::new(); count],
            totals: vec![0.0; count],
        };
        for (_, holders) in holders {
            // A program's exact copies must not make it look common.
            let distinct_holders = holders.iter().filter(|&&at| is_first[at as usize]).count();
            let weight = rarity(distinct_holders) / rarity(2);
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

    /// The weight that program `b` shares with each of the first `count` programs.
    fn shared_with_first(&self, count: usize, b: usize) -> Vec<f32> {
        let mut sums = vec![0.0; count];
        for &feature in &self.of_program[b] {
            let (weight, holders) = &self.shared[feature as usize];
            for &a in holders.iter().take_while(|&&a| (a as usize) < count) {
                sums[a as usize] += weight;
            }
        }
        sums
    }
}

/// How alike two programs are.
pub struct Likeness {
    /// From 0 to 1. It ranks the pairs.
    pub score: f32,
    /// From 0 to 1: the part of the smaller program that the other has, by the weight of its long runs.
    pub share: f32,
    /// The weight of the long runs that both have. One that no third program has weighs 1.
    pub evidence: f32,
}

/// The programs of one problem, ready to be compared.
pub struct Comparison {
    short: FeatureIndex,
    outlines: FeatureIndex,
    verbatim: FeatureIndex,
    lengths: Vec<f32>,
    originality: Vec<f32>,
    digests: Vec<u64>,
    /// How many of the programs, at the start, are the class's. The others are known ones.
    students: usize,
}

impl Comparison {
    pub fn new(streams: &[TokenStream], students: usize) -> Self {
        let mut seen = HashSet::new();
        let is_first: Vec<_> = streams.iter().map(|stream| seen.insert(&stream.verbatim)).collect();
        // An outline has no names, so there a copy with new ones is the same program.
        let digests: Vec<_> = streams.iter().map(TokenStream::digest).collect();
        let mut seen = HashSet::new();
        let is_first_masked: Vec<_> = digests.iter().map(|digest| seen.insert(digest)).collect();
        Self {
            short: FeatureIndex::new(streams, &is_first, TokenStream::short_runs),
            outlines: FeatureIndex::new(streams, &is_first_masked, TokenStream::outline_runs),
            verbatim: FeatureIndex::new(streams, &is_first, TokenStream::verbatim_runs),
            lengths: streams.iter().map(|stream| stream.own_length() as f32).collect(),
            originality: streams.iter().map(TokenStream::originality).collect(),
            digests,
            students,
        }
    }

    /// For each student's program, the evidence that a whole copy with new names would give.
    pub fn whole_copies(&self) -> &[f32] {
        &self.outlines.totals[..self.students]
    }

    /// Each pair of indices that has a student, the lower first.
    pub fn pairs(&self) -> impl Iterator<Item = (usize, usize, Likeness)> {
        (0..self.lengths.len()).flat_map(move |b| {
            let count = b.min(self.students);
            let sums = [&self.short, &self.outlines, &self.verbatim]
                .map(|index| index.shared_with_first(count, b));
            (0..count)
                .map(move |a| (a, b, self.likeness(a, b, sums.each_ref().map(|sums| sums[a]))))
        })
    }

    fn likeness(&self, a: usize, b: usize, [short, outline, verbatim]: [f32; 3]) -> Likeness {
        // The divisors are at least 1, the weight of one rare run, so a tiny program scores low.
        let by_short = short / (self.short.totals[a] * self.short.totals[b]).sqrt().max(1.0);
        // The smaller program is the measure here, so that padding a copy does not hide it.
        let smaller = self.outlines.totals[a].min(self.outlines.totals[b]);
        let share = (outline / smaller.max(1.0)).min(1.0);
        let length = (self.lengths[a] * self.lengths[b]).sqrt();
        let shortness = 1.0 / (1.0 + (length / MIDDLE_LENGTH).powi(3));
        let mut score = (shortness * by_short + (1.0 - shortness) * share).min(1.0);
        // What a whole class has weighs next to nothing, yet the programs are the same.
        if self.digests[a] == self.digests[b] {
            score = 1.0;
        }
        score *= self.originality[a].min(self.originality[b]);
        // A common outline is rare when it is filled in with the same names.
        Likeness { score: (score * 1e4).round() / 1e4, share, evidence: outline.max(verbatim) }
    }
}

#[cfg(test)]
mod tests {
    use judge_languages::built_in_languages;

    use super::*;

    fn likeness(language: &str, a: &str, b: &str) -> Likeness {
        let language = &built_in_languages()[language];
        let streams = [a, b].map(|source| TokenStream::of_program(source, language.syntax()));
        Comparison::new(&streams, 2).pairs().next().unwrap().2
    }

    #[test]
    fn new_names_and_comments_hide_nothing() {
        let original = "t = 0\nfor x in xs:\n    t += x * x\nprint(t)";
        let disguised = "import os\nsum = 0  # mine\nfor v in all:\n  sum += v*v\nprint(sum)";
        assert_eq!(likeness("python", original, disguised).score, 1.0);
        assert_eq!(likeness("python", original, "[1, 2] or {3}").score, 0.0);
    }

    #[test]
    fn new_types_and_libraries_leave_the_outline_as_it_was() {
        let original = "int n = in.nextInt(); int t = n * n % 7; System.out.println(t + 1);";
        let disguised = "long k = read(); var r = k * k % 7; out.print(r + 1);";
        let found = likeness("java", original, disguised);
        assert!(found.share == 1.0 && found.evidence > 5.0);
    }

    #[test]
    fn an_idiom_is_no_more_evidence_for_being_repeated() {
        let evidence = |times: usize| {
            let source = "for (i = 0; i < n; i++) a[i] = 0;".repeat(times);
            likeness("c", &source, &source).evidence
        };
        assert_eq!(evidence(2), evidence(20));
    }
}
