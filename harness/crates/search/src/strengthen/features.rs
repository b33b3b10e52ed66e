//! The extremes that an input reaches. Most real wrong programs resemble no mutant, but many fail at one of these.

use std::cmp::Ordering;
use std::collections::BTreeSet;

use super::bounds::{BoundedQuantity, End};
use super::space::InputSpace;
use crate::input_format::{ColumnId, ParsedInput};

/// A list must be this long for its order to mean anything.
const MIN_LIST: usize = 3;
/// The orders of at most this many numbers of one kind are told apart.
const MAX_COMPARED: usize = 5;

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
    /// A quantity is at a bound that the validators enforce.
    AtBound(BoundedQuantity, End),
    Zero(ColumnId),
    Negative(ColumnId),
    /// The input's only number is a power of ten, where its count of digits changes.
    PowerOfTen {
        column: ColumnId,
        is_negative: bool,
    },
    Pattern(ColumnId, ListPattern),
    /// A list has a pattern in an input where some size is at its greatest.
    LargePattern(ColumnId, ListPattern),
    /// How two or three numbers of one kind compare with each other, ties included.
    Order(Vec<ColumnId>, Vec<Ordering>),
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
    /// The numbers that stand alone and have the same bounds, which programs are apt to compare.
    pub fn comparable_columns(&self) -> Vec<ColumnId> {
        let mut singles = Vec::new();
        for (&quantity, bounds) in &self.bounds {
            if let BoundedQuantity::Value(id) = quantity
                && !self.format.columns[id].is_repeated()
            {
                singles.push((id, [bounds.least.limit(), bounds.greatest.limit()]));
            }
        }
        let alike = singles.iter().map(|(_, own)| {
            singles.iter().filter(|(_, other)| other == own).map(|(id, _)| *id).collect::<Vec<_>>()
        });
        alike
            .max_by_key(Vec::len)
            .filter(|ids| (2..=MAX_COMPARED).contains(&ids.len()))
            .unwrap_or_default()
    }

    fn orders(&self, input: &ParsedInput) -> Vec<InputFeature> {
        let ids = self.comparable_columns();
        let compare = |a: usize, b: usize| {
            input.numbers(input.column(ids[a])).cmp(&input.numbers(input.column(ids[b])))
        };
        if ids.len() == 2 {
            return vec![InputFeature::Order(ids.clone(), vec![compare(0, 1)])];
        }
        let mut orders = Vec::new();
        for c in 0..ids.len() {
            for (a, b) in (0..c).flat_map(|b| (0..b).map(move |a| (a, b))) {
                orders.push(InputFeature::Order(
                    vec![ids[a], ids[b], ids[c]],
                    vec![compare(a, b), compare(a, c), compare(b, c)],
                ));
            }
        }
        orders
    }

    /// Each bound that the validators enforce, with its value.
    pub fn limits(&self) -> impl Iterator<Item = (BoundedQuantity, End, i128)> {
        self.bounds.iter().flat_map(|(&quantity, bounds)| {
            End::BOTH
                .into_iter()
                .filter_map(move |end| Some((quantity, end, bounds.at(end).limit()?)))
        })
    }

    pub fn features(&self, bytes: &[u8]) -> BTreeSet<InputFeature> {
        if !self.is_learned {
            return BTreeSet::new();
        }
        let Some(input) = self.format.parse(bytes) else { return BTreeSet::new() };
        let quantities = self.quantities(&input);
        let mut features = BTreeSet::from_iter(self.orders(&input));
        let mut is_large = false;
        for (quantity, end, limit) in self.limits() {
            if quantities.get(&quantity).is_some_and(|values| values.contains(&limit)) {
                features.insert(InputFeature::AtBound(quantity, end));
                is_large |= matches!((quantity, end), (BoundedQuantity::Size(_), End::Greatest));
            }
        }
        for (quantity, numbers) in quantities {
            let (BoundedQuantity::Value(id), Some(range)) = (quantity, self.range(quantity)) else {
                continue;
            };
            if numbers.contains(&0) {
                features.insert(InputFeature::Zero(id));
            }
            if numbers.iter().any(|&number| number < 0) {
                features.insert(InputFeature::Negative(id));
            }
            if let [number] = numbers[..]
                && number.abs() >= 10
                && number.abs() == 10i128.pow(number.abs().ilog10())
                && self.bounds.len() == 1
            {
                features.insert(InputFeature::PowerOfTen { column: id, is_negative: number < 0 });
            }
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
                let value = self.show(*quantity, self.bounds[quantity].at(*end).value);
                let end = if *end == End::Least { "least" } else { "greatest" };
                format!("{}: the {end}, {value}", self.name(*quantity))
            }
            InputFeature::Zero(id) => format!("{}: zero", name(id)),
            InputFeature::Negative(id) => format!("{}: negative", name(id)),
            InputFeature::PowerOfTen { column: id, .. } => format!("{}: a power of ten", name(id)),
            InputFeature::Pattern(id, pattern) => format!("{}: {}", name(id), pattern.describe()),
            InputFeature::LargePattern(id, pattern) => {
                format!("{}: {}, at the greatest size", name(id), pattern.describe())
            }
            InputFeature::Order(..) => "a new order of the numbers".into(),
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
            ("3\n-1 0 2\n", &["zero", "negative", "rising"]),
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

    #[test]
    fn three_single_numbers_are_tried_in_all_13_orders() {
        let examples = ["1 50 9\n", "70 2 33\n", "8 90 61\n"];
        let mut space = InputSpace::learn(&examples.map(Vec::from), &[]).unwrap();
        let (mut orders, mut random) = (BTreeSet::new(), fastrand::Rng::with_seed(1));
        for bounds in space.bounds.values_mut() {
            bounds.include(1);
        }
        for extreme in space.small_extremes() {
            orders.extend(space.orders(&space.make_extreme(&extreme, &mut random).unwrap()));
        }
        assert_eq!(orders.len(), 13);
    }
}
