//! The extremes that an input reaches. Most real wrong programs resemble no mutant, but many fail at one of these.

use std::cmp::Ordering;
use std::collections::BTreeSet;

use super::bounds::{BoundedQuantity, InputSpace};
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
    /// A quantity is at its least (0) or its greatest (1).
    AtBound(BoundedQuantity, usize),
    Zero(ColumnId),
    Negative(ColumnId),
    /// A number that stands alone is a power of ten, where its number of digits changes. The flag is its sign.
    PowerOfTen(ColumnId, bool),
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
        let single =
            |(quantity, bounds): (&BoundedQuantity, &[super::bounds::Bound; 2])| match *quantity {
                BoundedQuantity::Value(id) if !self.format.columns[id].is_repeated() => {
                    Some((id, bounds.map(|bound| bound.is_limit.then_some(bound.value))))
                }
                _ => None,
            };
        let singles: Vec<_> = self.bounds.iter().filter_map(single).collect();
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
        let mut orders = Vec::from_iter(
            (ids.len() == 2).then(|| InputFeature::Order(ids.clone(), vec![compare(0, 1)])),
        );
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

    pub fn features(&self, bytes: &[u8]) -> BTreeSet<InputFeature> {
        let Some(input) = self.format.parse(bytes).filter(|_| self.is_learned) else {
            return BTreeSet::new();
        };
        let (mut features, quantities) =
            (BTreeSet::from_iter(self.orders(&input)), self.quantities(&input));
        for (quantity, bounds) in &self.bounds {
            let reaches = |&end: &usize| {
                bounds[end].is_limit
                    && quantities.get(quantity).is_some_and(|all| all.contains(&bounds[end].value))
            };
            features
                .extend((0..2).filter(reaches).map(|end| InputFeature::AtBound(*quantity, end)));
        }
        let is_large = features
            .iter()
            .any(|one| matches!(one, InputFeature::AtBound(BoundedQuantity::Size(_), 1)));
        for (quantity, numbers) in &quantities {
            let (&BoundedQuantity::Value(id), Some(bounds)) = (quantity, self.bounds.get(quantity))
            else {
                continue;
            };
            features.extend(numbers.contains(&0).then_some(InputFeature::Zero(id)));
            features.extend(
                numbers.iter().any(|&number| number < 0).then_some(InputFeature::Negative(id)),
            );
            if let [number] = numbers[..]
                && number.abs() >= 10
                && number.abs() == 10i128.pow(number.abs().ilog10())
                && self.bounds.len() == 1
            {
                features.insert(InputFeature::PowerOfTen(id, number < 0));
            }
            if numbers.len() >= MIN_LIST && self.format.is_list(id) {
                for pattern in ListPattern::ALL
                    .into_iter()
                    .filter(|one| one.fits(numbers, bounds.map(|bound| bound.value)))
                {
                    features.insert(InputFeature::Pattern(id, pattern));
                    features.extend(is_large.then_some(InputFeature::LargePattern(id, pattern)));
                }
            }
        }
        features
    }

    pub fn describe(&self, feature: &InputFeature) -> String {
        let name = |id: &ColumnId| self.name(BoundedQuantity::Value(*id));
        match feature {
            InputFeature::AtBound(quantity, end) => {
                let value = self.show(*quantity, self.bounds[quantity][*end].value);
                format!("{}: the {}, {value}", self.name(*quantity), ["least", "greatest"][*end])
            }
            InputFeature::Zero(id) => format!("{}: zero", name(id)),
            InputFeature::Negative(id) => format!("{}: negative", name(id)),
            InputFeature::PowerOfTen(id, _) => format!("{}: a power of ten", name(id)),
            InputFeature::Pattern(id, pattern) => format!("{}: {}", name(id), pattern.describe()),
            InputFeature::LargePattern(id, pattern) => {
                format!("{}: {}, at the greatest size", name(id), pattern.describe())
            }
            InputFeature::Order(..) => "a new order of the numbers".into(),
        }
    }
}
