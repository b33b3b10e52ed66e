//! The values that each column takes.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use super::parsed::InputCell;
use crate::tokens::parse_integer;

/// A column with at most this many different values, each seen often, is taken to have no others.
const FEW_VALUES: usize = 8;
/// How far a size or a value may go down where the examples show nothing of its lower bound.
/// Most problems allow 1, and nearly all the others allow this.
const PRESUMED_MINIMUM: i128 = 2;

#[derive(Clone, Debug, Default)]
pub enum ColumnDomain {
    #[default]
    Unused,
    Numbers(NumberDomain),
    Words(WordDomain),
    /// Tokens that cannot be taken apart, such as commands or dates. The shortest come first.
    Choices(Vec<Vec<u8>>),
}

#[derive(Clone, Debug)]
pub struct NumberDomain {
    pub range: RangeInclusive<i128>,
    /// The digits after the point. The other fields count in units of the last digit.
    pub decimals: u32,
    /// Any two values differ by a multiple of this, as when all are even.
    step: i128,
    has_zero: bool,
    /// If set, there are no values but these.
    only: Option<BTreeSet<i128>>,
}

#[derive(Clone, Debug)]
pub struct WordDomain {
    /// The first letter is the one that shrinking turns the others into.
    pub alphabet: Vec<u8>,
    pub lengths: RangeInclusive<usize>,
}

/// The smallest size to allow. If the examples are all large and alike, their generator ignores
/// its SIZE, and the smallest of them is not a real bound.
pub(super) fn smallest_size(seen: &RangeInclusive<i128>, large: i128) -> i128 {
    let (&least, &most) = (seen.start(), seen.end());
    if least >= large && most < 3 * least { PRESUMED_MINIMUM } else { least }
}

pub(super) fn range_of(values: impl Iterator<Item = i128> + Clone) -> Option<RangeInclusive<i128>> {
    Some(values.clone().min()?..=values.max()?)
}

fn gcd(a: i128, b: i128) -> i128 {
    if b == 0 { a.abs() } else { gcd(b, a % b) }
}

/// Reads a decimal in units of its last place, so `1.5` with two decimals is 150.
fn parse_fixed_point(token: &[u8], decimals: u32) -> Option<i128> {
    let (text, width) = (str::from_utf8(token).ok()?, decimals as usize);
    let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
    let is_whole_plain = whole == "-0" || parse_integer(whole.as_bytes()).is_some();
    if !is_whole_plain || fraction.len() > width || text.ends_with('.') {
        return None;
    }
    format!("{whole}{fraction:0<width$}").parse().ok()
}

impl NumberDomain {
    /// Returns `None` unless there are tokens, and all are numbers.
    pub(super) fn learn(tokens: &[&[u8]], is_count: bool) -> Option<Self> {
        let places = |token: &&[u8]| token.iter().rev().position(|&byte| byte == b'.').unwrap_or(0);
        let decimals = tokens.iter().map(places).max().filter(|&most| most <= 17)? as u32;
        let read = |token| {
            if decimals == 0 { parse_integer(token) } else { parse_fixed_point(token, decimals) }
        };
        let values: BTreeSet<_> = tokens.iter().map(|token| read(token)).collect::<Option<_>>()?;
        let (&least, &most) = (values.first()?, values.last()?);
        let distinct = values.len() as i128;
        // A few values can share a step by chance.
        let step = if distinct < 5 {
            1
        } else {
            values.iter().fold(0, |step, value| gcd(step, value - least))
        };
        let could_be_prime =
            |value: &i128| [2, 3, 5, 7].iter().all(|prime| value == prime || value % prime != 0);
        // No other values are allowed if these are few and recur, or are all primes or all powers of two.
        let is_exhaustive = (values.len() <= 2 * FEW_VALUES && tokens.len() >= 5 * values.len())
            || (distinct >= 8 && values.iter().all(could_be_prime))
            || (distinct >= 4 && values.iter().all(|value| value.count_ones() == 1));
        let mut floor = least;
        if is_count {
            floor = smallest_size(&(least..=most), 5);
        } else if least > PRESUMED_MINIMUM && most >= 10 * least && least * distinct <= 8 * most {
            // Among so few samples of so wide a range, small values are missing only by chance.
            floor = PRESUMED_MINIMUM;
        }
        // The floor stays on the same steps as the values.
        let floor = least - (least - floor) / step * step;
        let has_zero = values.contains(&0);
        let is_lowered_count = is_count && floor < least;
        let only = if is_exhaustive && !is_lowered_count { Some(values) } else { None };
        Some(Self { range: floor..=most, decimals, step, has_zero, only })
    }

    /// Lets the values go down to 1, or as near to it as their step allows.
    pub(super) fn extend_down(&mut self) {
        let (least, most) = self.range.clone().into_inner();
        // Gaps between the values, as between powers of two, are part of the format.
        if self.only.as_ref().is_none_or(|values| values.len() as i128 > most - least) {
            self.range = least - (least - 1) / self.step * self.step..=most;
            self.only = None;
        }
    }

    /// Allows every number between the known ones and `floor`, or its negative if they are all below zero.
    pub(super) fn loosen(&mut self, floor: i128) {
        self.range = floor.min(*self.range.start())..=(-floor).max(*self.range.end());
        (self.step, self.only) = (1, None);
        self.has_zero |= floor == 0;
    }

    pub(super) fn read(&self, token: &[u8]) -> Option<i128> {
        parse_fixed_point(token, self.decimals)
    }

    pub fn write(&self, number: i128) -> String {
        let (unit, width) = (10i128.pow(self.decimals), self.decimals as usize);
        let (sign, size) = (if number < 0 { "-" } else { "" }, number.abs());
        match width {
            0 => number.to_string(),
            _ => format!("{sign}{}.{:0width$}", size / unit, size % unit),
        }
    }

    pub fn contains(&self, number: i128) -> bool {
        self.range.contains(&number)
            && (number - self.range.start()) % self.step == 0
            && (number != 0 || self.has_zero)
            && self.only.as_ref().is_none_or(|values| values.contains(&number))
    }

    /// The domain's values from `number` upward.
    pub fn upward_from(&self, number: i128) -> Box<dyn Iterator<Item = i128> + '_> {
        if let Some(values) = &self.only {
            return Box::new(values.range(number..).copied());
        }
        let first = number.max(*self.range.start());
        let first = first + (self.range.start() - first).rem_euclid(self.step);
        let steps = std::iter::successors(Some(first), |value| Some(value + self.step));
        Box::new(
            steps
                .take_while(|value| value <= self.range.end())
                .filter(|&value| self.contains(value)),
        )
    }

    /// The domain's value that is nearest to `number`. Of two that are as near, it is the higher.
    pub fn nearest(&self, number: i128) -> i128 {
        let below = match &self.only {
            Some(values) => values.range(..=number).next_back().copied(),
            None => self
                .upward_from(number.min(*self.range.end()) - 2 * self.step)
                .take_while(|&value| value <= number)
                .last(),
        };
        let both = self.upward_from(number).next().into_iter().chain(below);
        both.min_by_key(|value| (value - number).abs()).unwrap_or(*self.range.start())
    }
}

impl ColumnDomain {
    /// The domain of tokens that are not numbers. If `is_counted`, an earlier number gives their lengths.
    pub(super) fn of_words(tokens: &[&[u8]], is_tag: bool, is_counted: bool) -> Self {
        let Some(lengths) = range_of(tokens.iter().map(|token| token.len() as i128)) else {
            return Self::Unused;
        };
        let distinct: BTreeSet<_> = tokens.iter().map(|token| (token.len(), *token)).collect();
        let mut letters = BTreeMap::<u8, usize>::new();
        for &letter in tokens.iter().copied().flatten() {
            *letters.entry(letter).or_default() += 1;
        }
        let has = |is: fn(&u8) -> bool| letters.keys().any(is);
        let is_free = is_counted || letters.contains_key(&b' ');
        let has_syntax = has(u8::is_ascii_digit) && has(u8::is_ascii_punctuation) && !is_free;
        let are_few =
            distinct.len() <= FEW_VALUES && tokens.len() >= 4 * distinct.len() && !is_counted;
        if is_tag || are_few || has_syntax || has(|letter| !letter.is_ascii()) {
            return Self::Choices(distinct.into_iter().map(|(_, token)| token.to_vec()).collect());
        }
        let mut alphabet: Vec<_> = letters.keys().copied().collect();
        // Punctuation suggests a grid, whose commonest cell is the empty one.
        if has(u8::is_ascii_punctuation) {
            alphabet.sort_by_key(|letter| std::cmp::Reverse(letters[letter]));
        }
        let shortest = if is_counted { 1 } else { smallest_size(&lengths, 10) };
        Self::Words(WordDomain { alphabet, lengths: shortest as usize..=*lengths.end() as usize })
    }

    pub fn numbers(&self) -> Option<&NumberDomain> {
        if let Self::Numbers(domain) = self { Some(domain) } else { None }
    }

    pub fn words(&self) -> Option<&WordDomain> {
        if let Self::Words(domain) = self { Some(domain) } else { None }
    }

    pub(super) fn contains(&self, cell: &InputCell) -> bool {
        match self {
            Self::Unused => false,
            Self::Numbers(domain) => cell.number.is_some_and(|number| domain.contains(number)),
            Self::Words(WordDomain { alphabet, lengths }) => {
                lengths.contains(&cell.text.len())
                    && cell.text.iter().all(|letter| alphabet.contains(letter))
            }
            Self::Choices(tokens) => tokens
                .binary_search_by_key(&(cell.text.len(), &cell.text), |one| (one.len(), one))
                .is_ok(),
        }
    }
}
