//! The values that each column takes.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use super::InputColumn;
use super::layout::{ColumnId, CountRule, integer};
use super::parsed::{InputCell, ParsedInput};

/// A column with at most this many different values, each seen often, is taken to have no others.
const FEW_VALUES: usize = 8;
/// How far a size or a value may go down where the examples show nothing of its lower bound.
/// Most problems allow 1, and nearly all the others allow this.
const PRESUMED_MINIMUM: i128 = 2;
/// A larger number counts nothing that an input could list.
pub(super) const MAX_INDEX: i128 = 1_000_000;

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
    /// The digits after the point. All else here is in units of the last of them.
    pub decimals: u32,
    /// Any two values differ by a multiple of this, as when all are even.
    step: i128,
    has_zero: bool,
    /// If set, there are no values but these.
    only: Option<BTreeSet<i128>>,
}

#[derive(Clone, Debug)]
pub struct WordDomain {
    /// The letters, the plainest first.
    pub alphabet: Vec<u8>,
    pub lengths: RangeInclusive<usize>,
}

/// The smallest size to allow. If the examples are all large and alike, their generator ignores
/// its SIZE, and the smallest of them is no bound.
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

fn scaled(token: &[u8], decimals: u32) -> Option<i128> {
    let text = str::from_utf8(token).ok()?;
    let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
    let is_plain = (whole == "-0" || integer(whole.as_bytes()).is_some())
        && fraction.len() <= decimals as usize
        && !text.ends_with('.');
    format!("{whole}{fraction:0<width$}", width = decimals as usize)
        .parse()
        .ok()
        .filter(|_| is_plain)
}

impl NumberDomain {
    fn learn(tokens: &[&[u8]], is_count: bool) -> Option<Self> {
        let places = |token: &&[u8]| token.iter().rev().position(|&byte| byte == b'.').unwrap_or(0);
        let decimals = tokens.iter().map(places).max().filter(|&most| most <= 17)? as u32;
        let read = |token| if decimals == 0 { integer(token) } else { scaled(token, decimals) };
        let values: BTreeSet<_> = tokens.iter().map(|token| read(token)).collect::<Option<_>>()?;
        let (&least, &most) = (values.first()?, values.last()?);
        let distinct = values.len() as i128;
        let step = match distinct {
            ..5 => 1,
            _ => values.iter().fold(0, |step, value| gcd(step, value - least)),
        };
        let could_be_prime =
            |value: &i128| [2, 3, 5, 7].iter().all(|prime| value == prime || value % prime != 0);
        let is_closed = (values.len() <= 2 * FEW_VALUES && tokens.len() >= 5 * values.len())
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
        let only = (is_closed && !(is_count && floor < least)).then_some(values);
        Some(Self { range: floor..=most, decimals, step, has_zero, only })
    }

    pub(super) fn read(&self, token: &[u8]) -> Option<i128> {
        scaled(token, self.decimals)
    }

    pub fn write(&self, number: i128) -> Vec<u8> {
        let (unit, width) = (10i128.pow(self.decimals), self.decimals as usize);
        let (sign, size) = (if number < 0 { "-" } else { "" }, number.abs());
        match width {
            0 => number.to_string().into_bytes(),
            _ => format!("{sign}{}.{:0width$}", size / unit, size % unit).into_bytes(),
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

fn count_of_letters(
    id: ColumnId,
    columns: &[InputColumn],
    inputs: &[ParsedInput],
) -> Option<CountRule> {
    let words =
        || inputs.iter().flat_map(|input| input.column(id).iter().map(move |&at| (input, at)));
    let lengths = range_of(words().map(|(input, at)| input.cells[at].text.len() as i128))?;
    let is_number = words().all(|(input, at)| input.cells[at].number.is_some());
    // Numbers can be as long as a count by chance, but not at several lengths.
    if is_number && lengths.end() - lengths.start() < 2 {
        return None;
    }
    let fits = |count: &CountRule| {
        (count.is_plain() || lengths.start() != lengths.end())
            && words().all(|(input, at)| {
                let length =
                    input.latest_number(count.column, at).and_then(|number| count.length(number));
                length == Some(input.cells[at].text.len())
            })
    };
    // Where two numbers fit, as in a square grid, the width comes last.
    let nearest_first: Vec<_> = columns[id].visible.iter().rev().copied().collect();
    CountRule::all_for(&nearest_first).into_iter().find(fits)
}

impl ColumnDomain {
    fn learn(column: &InputColumn, tokens: &[&[u8]]) -> Self {
        let is_counted = column.word_length.is_some();
        if !column.is_tag
            && !is_counted
            && let Some(numbers) = NumberDomain::learn(tokens, column.is_count)
        {
            return Self::Numbers(numbers);
        }
        let Some(lengths) = range_of(tokens.iter().map(|token| token.len() as i128)) else {
            return Self::Unused;
        };
        let distinct: BTreeSet<_> = tokens.iter().map(|token| (token.len(), *token)).collect();
        let mut letters = BTreeMap::<u8, usize>::new();
        tokens
            .iter()
            .flat_map(|token| *token)
            .for_each(|&letter| *letters.entry(letter).or_default() += 1);
        let has = |is: fn(&u8) -> bool| letters.keys().any(is);
        let has_syntax = has(u8::is_ascii_digit) && has(u8::is_ascii_punctuation) && !is_counted;
        let are_few =
            distinct.len() <= FEW_VALUES && tokens.len() >= 4 * distinct.len() && !is_counted;
        if column.is_tag || are_few || has_syntax || has(|letter| !letter.is_ascii()) {
            return Self::Choices(distinct.into_iter().map(|(_, token)| token.to_vec()).collect());
        }
        let mut alphabet: Vec<_> = letters.keys().copied().collect();
        // In a grid the plainest cell is the commonest, and in a word it is the first letter of the alphabet.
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

/// The earlier numbers that a list's values point into, as edges do into the number of vertices.
/// Such a number is a count even if no list has that length.
fn counts_pointed_into(
    id: ColumnId,
    columns: &[InputColumn],
    inputs: &[ParsedInput],
) -> Vec<ColumnId> {
    let cells =
        || inputs.iter().flat_map(|input| input.column(id).iter().map(move |&at| (input, at)));
    let is_bound = |&count: &ColumnId| {
        let gaps: Option<Vec<_>> = cells()
            .map(|(input, at)| {
                let (value, bound) = (input.cells[at].number?, input.latest_number(count, at)?);
                ((0..=bound).contains(&value) && bound <= MAX_INDEX).then_some(bound - value)
            })
            .collect();
        columns[count].repeats.len() < columns[id].repeats.len()
            && gaps.is_some_and(|gaps| gaps.iter().filter(|&&gap| gap <= 1).count() >= 3)
    };
    columns[id].visible.iter().copied().filter(is_bound).collect()
}

pub(super) fn learn(columns: &mut [InputColumn], inputs: &[ParsedInput]) {
    for id in 0..columns.len() {
        if !columns[id].is_count
            && let Some(count) = count_of_letters(id, columns, inputs)
        {
            (columns[id].word_length, columns[count.column].is_count) = (Some(count), true);
        }
    }
    for id in 0..columns.len() {
        let counts = counts_pointed_into(id, columns, inputs);
        if !columns[id].is_tag && counts.iter().all(|&count| !columns[count].is_count) {
            counts.into_iter().for_each(|count| columns[count].is_count = true);
        }
    }
    for (id, column) in columns.iter_mut().enumerate() {
        let tokens = inputs
            .iter()
            .flat_map(|input| input.column(id).iter().map(|&at| &input.cells[at].text[..]));
        column.domain = ColumnDomain::learn(column, &tokens.collect::<Vec<_>>());
    }
}
