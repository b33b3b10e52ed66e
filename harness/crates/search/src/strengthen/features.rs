//! The extremes that an input reaches. Most real wrong programs resemble no mutant, but many fail at one of these.

use std::collections::BTreeSet;

use super::bounds::{Bound, BoundedQuantity, End};
use super::space::InputSpace;
use crate::input_format::ColumnId;

/// A list must be this long for its order to mean anything.
const MIN_LIST: usize = 3;

/// What a whole list is like.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ListPattern {
    AllLeast,
    AllGreatest,
    AllEqual,
    AllNegative,
    Rising,
    Falling,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum InputFeature {
    /// A quantity goes as far as it is known that it may.
    AtBound(BoundedQuantity, End),
    Pattern(ColumnId, ListPattern),
    /// A list has a pattern in an input where some size is at its greatest.
    LargePattern(ColumnId, ListPattern),
}

impl ListPattern {
    pub const ALL: [Self; 6] = [
        Self::AllLeast,
        Self::AllGreatest,
        Self::AllEqual,
        Self::AllNegative,
        Self::Rising,
        Self::Falling,
    ];

    fn fits(self, numbers: &[i128], [least, greatest]: [i128; 2]) -> bool {
        let (first, last) = (numbers[0], numbers[numbers.len() - 1]);
        match self {
            Self::AllLeast => numbers.iter().all(|&number| number == least),
            Self::AllGreatest => numbers.iter().all(|&number| number == greatest),
            Self::AllEqual => numbers.iter().all(|&number| number == first),
            Self::AllNegative => numbers.iter().all(|&number| number < 0),
            Self::Rising => numbers.is_sorted() && first < last,
            Self::Falling => numbers.iter().rev().is_sorted() && first > last,
        }
    }

    fn describe(self) -> &'static str {
        match self {
            Self::AllLeast => "all the least",
            Self::AllGreatest => "all the greatest",
            Self::AllEqual => "all equal",
            Self::AllNegative => "all negative",
            Self::Rising => "rising",
            Self::Falling => "falling",
        }
    }
}

impl InputSpace {
    /// Both ends of each quantity's range.
    fn ends(&self) -> impl Iterator<Item = (BoundedQuantity, End, Bound)> {
        let both = self.bounds.iter();
        both.flat_map(|(&quantity, bounds)| End::BOTH.map(|end| (quantity, end, bounds.at(end))))
    }

    /// Each bound that is proved, with its value.
    pub fn limits(&self) -> impl Iterator<Item = (BoundedQuantity, End, i128)> {
        let proved = self.ends().filter(|(.., bound)| bound.is_limit);
        proved.map(|(quantity, end, bound)| (quantity, end, bound.value))
    }

    pub fn features(&self, bytes: &[u8]) -> BTreeSet<InputFeature> {
        if !self.is_learned {
            return BTreeSet::new();
        }
        let Some(input) = self.format.parse(bytes) else { return BTreeSet::new() };
        let quantities = self.quantities(&input);
        let mut features = BTreeSet::new();
        let mut is_large = false;
        for (quantity, end, bound) in self.ends() {
            if quantities.get(&quantity).is_some_and(|values| values.contains(&bound.value)) {
                features.insert(InputFeature::AtBound(quantity, end));
                is_large |= matches!((quantity, end), (BoundedQuantity::Size(_), End::Greatest));
            }
        }
        for (quantity, numbers) in quantities {
            let (BoundedQuantity::Value(id), Some(range)) = (quantity, self.range(quantity)) else {
                continue;
            };
            if numbers.len() < MIN_LIST || !self.format.is_list(id) {
                continue;
            }
            for pattern in ListPattern::ALL.into_iter().filter(|one| one.fits(&numbers, range)) {
                features.insert(InputFeature::Pattern(id, pattern));
                if is_large {
                    features.insert(InputFeature::LargePattern(id, pattern));
                }
            }
        }
        features
    }

    pub fn describe(&self, feature: &InputFeature) -> String {
        let name = |id: &ColumnId| self.name(BoundedQuantity::Value(*id));
        match feature {
            InputFeature::AtBound(quantity, end) => {
                let bound = self.bounds[quantity].at(*end);
                let how_far = match (end, bound.is_limit) {
                    (End::Least, true) => "the least,",
                    (End::Greatest, true) => "the greatest,",
                    (End::Least, false) => "as low as",
                    (End::Greatest, false) => "as high as",
                };
                format!("{}: {how_far} {}", self.name(*quantity), self.show(*quantity, bound.value))
            }
            InputFeature::Pattern(id, pattern) => format!("{}: {}", name(id), pattern.describe()),
            InputFeature::LargePattern(id, pattern) => {
                format!("{}: {}, at the greatest size", name(id), pattern.describe())
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Lists of 2 to 5 numbers from -9 to 9, with a validator that enforces just that.
    fn lists() -> InputSpace {
        let examples = ["2\n-9 4\n", "3\n9 0 -2\n", "4\n7 7 -1 8\n", "5\n6 -3 8 6 -5\n"];
        let mut space = InputSpace::learn(&examples.map(Vec::from), &[]).unwrap();
        for bounds in space.bounds.values_mut() {
            (bounds.least.is_limit, bounds.greatest.is_limit) = (true, true);
        }
        space
    }

    fn described(space: &InputSpace, input: &[u8]) -> Vec<String> {
        let describe = |feature| {
            space.describe(feature).replace("the numbers that start at line 2, token 1: ", "")
        };
        space.features(input).iter().map(describe).collect()
    }

    #[test]
    fn an_input_has_the_features_that_it_reaches() {
        let space = lists();
        for (input, features) in [
            ("3\n1 3 2\n", &[][..]),
            ("2\n1 3\n", &["the count at line 1, token 1: the least, 2"]),
            ("3\n-1 0 2\n", &["rising"]),
            ("3\n9 9 9\n", &["the greatest, 9", "all the greatest", "all equal"]),
            (
                "5\n5 4 4 2 1\n",
                &[
                    "the count at line 1, token 1: the greatest, 5",
                    "falling",
                    "falling, at the greatest size",
                ],
            ),
            ("3\n9 9\n", &[]),
        ] {
            assert_eq!(described(&space, input.as_bytes()), features, "{input}");
        }
    }

    #[test]
    fn the_extremes_reach_every_limit() {
        let (space, mut random) = (lists(), fastrand::Rng::with_seed(1));
        let mut reached = BTreeSet::new();
        for extreme in space.small_extremes().iter().chain(&space.large_extremes()) {
            reached.extend(
                space.features(&space.make_extreme(extreme, &mut random).unwrap().to_bytes()),
            );
        }
        assert_eq!(space.limits().count(), 4);
        for (quantity, end, _) in space.limits() {
            assert!(
                reached.contains(&InputFeature::AtBound(quantity, end)),
                "{quantity:?} {end:?}"
            );
        }
    }
}
