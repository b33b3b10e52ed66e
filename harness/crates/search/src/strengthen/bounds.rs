//! Finds how far each size and each value may go, by asking the validators.

use std::collections::BTreeMap;
use std::fs;
use std::time::Instant;

use anyhow::Result;
use rayon::prelude::*;

use crate::input_format::{ColumnId, InputFormat, ParsedInput};
use crate::oracle::Oracle;

/// The format is learned from the inputs of at most this many bytes, if there are a few of those.
const MAX_EXAMPLE: usize = 64 << 10;
/// How many of the smallest inputs are changed to make new ones.
const BASES: usize = 120;
/// A validator that allows more than this has no bound.
const MAX_VALUE: i128 = u64::MAX as i128;
/// No input is made with more tokens than this.
pub const MAX_TOKENS: usize = 1_100_000;

/// What a bound applies to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum BoundedQuantity {
    Value(ColumnId),
    /// The size of the dimensions that have this id.
    Size(usize),
}

/// One end of what a quantity may be.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bound {
    /// The furthest that is known to be legal.
    pub value: i128,
    /// Whether the validators refuse to go further. If not, `value` is only the furthest in any known input.
    pub is_limit: bool,
}

/// The legal inputs, as far as they are known.
pub struct InputSpace {
    pub format: InputFormat,
    /// Whether a layout was found. If not, inputs are only lines of tokens, and nothing is probed.
    pub is_learned: bool,
    /// Small legal inputs, the smallest first.
    pub bases: Vec<ParsedInput>,
    /// The least and the greatest of each quantity.
    pub bounds: BTreeMap<BoundedQuantity, [Bound; 2]>,
}

pub fn is_legal(oracle: &Oracle, bytes: &[u8]) -> Result<bool> {
    let draft = oracle.draft(|to| Ok(fs::write(to, bytes)?))?;
    Ok(oracle.validators.rejection(oracle.judge, &draft.case)?.is_none())
}

/// The numbers that statements use as bounds, in order.
fn round_numbers() -> Vec<i128> {
    let decimal = (0..=19).flat_map(|power| [1, 2, 3, 5].map(|digit| digit * 10i128.pow(power)));
    let binary = [7, 8, 15, 16, 20, 30, 31, 32, 60, 63]
        .into_iter()
        .flat_map(|power| [(1 << power) - 1, 1 << power]);
    let mut all: Vec<_> =
        decimal.chain(binary).chain(0..10).flat_map(|size| [size, -size]).collect();
    all.sort_unstable();
    all.dedup();
    all
}

/// The greatest number from `known` up to `most` that `accepts`. It is unset if `most` is accepted
/// too, or if `accepts` gives up.
fn greatest_accepted(
    known: i128,
    most: i128,
    accepts: &dyn Fn(i128) -> Result<Option<bool>>,
) -> Result<Option<i128>> {
    let round: Vec<_> = round_numbers()
        .into_iter()
        .filter(|number| (known + 1..most).contains(number))
        .chain([most])
        .collect();
    let (mut low, mut high, mut stride) = (known, most + 1, 1);
    // Small inputs are cheap, so it gallops upward over the round numbers. It then bisects.
    let mut has_tried_next = false;
    while low + 1 < high {
        let open: Vec<_> = round.iter().filter(|&&number| low < number && number < high).collect();
        let next = match open.len() {
            0 if !std::mem::replace(&mut has_tried_next, true) => low + 1,
            0 => low + (high - low) / 2,
            left => *open[(stride - 1).min(left / 2)],
        };
        match accepts(next)? {
            Some(true) => (low, stride) = (next, stride * 2),
            Some(false) => high = next,
            None => return Ok(None),
        }
    }
    Ok((low < most).then_some(low))
}

impl InputSpace {
    /// The values of each quantity in an input.
    pub fn quantities(&self, input: &ParsedInput) -> BTreeMap<BoundedQuantity, Vec<i128>> {
        let numbers = self
            .format
            .data_columns()
            .filter(|(id, domain)| domain.numbers().is_some() && !input.column(*id).is_empty());
        let mut all: BTreeMap<_, _> = numbers
            .map(|(id, _)| (BoundedQuantity::Value(id), input.numbers(input.column(id))))
            .collect();
        for dimension in self.format.dimensions(input) {
            all.entry(BoundedQuantity::Size(dimension.id))
                .or_default()
                .push(dimension.size as i128);
        }
        all
    }

    /// Gives the first dimension with this id a new size. Gives nothing if the input would be too large.
    pub fn with_size(
        &self,
        input: &ParsedInput,
        id: usize,
        size: i128,
        random: &mut fastrand::Rng,
    ) -> Option<ParsedInput> {
        let dimension = self.format.dimensions(input).into_iter().find(|one| one.id == id)?;
        let size = usize::try_from(size)
            .ok()
            .filter(|&size| dimension.tokens_at(input, size) <= MAX_TOKENS)?;
        self.format.resized(input, &dimension, size, &mut |below| random.usize(..below.max(1)))
    }

    /// Inputs in which a quantity has `value`. There are several, since other rules may forbid any one of them.
    pub fn with_quantity(&self, quantity: BoundedQuantity, value: i128) -> Vec<ParsedInput> {
        let format = &self.format;
        let is_usable = |base: &&ParsedInput| match quantity {
            BoundedQuantity::Value(id) => !base.column(id).is_empty(),
            BoundedQuantity::Size(id) => format
                .dimensions(base)
                .iter()
                .find(|one| one.id == id)
                .is_some_and(|one| one.size > 1 || value < 1),
        };
        let Some(base) = self.bases.iter().find(is_usable).or(self.bases.first()) else {
            return Vec::new();
        };
        let id = match quantity {
            BoundedQuantity::Size(id) => {
                return Vec::from_iter(self.with_size(
                    base,
                    id,
                    value,
                    &mut fastrand::Rng::with_seed(1),
                ));
            }
            BoundedQuantity::Value(id) => id,
        };
        let cells = base.column(id);
        let with_cell = |&at: &usize| {
            let mut changed = base.clone();
            format.set_number(&mut changed, at, value);
            changed
        };
        // In a sorted list, only an end can take an extreme.
        let ends = cells.last().into_iter().chain(cells.first().filter(|_| cells.len() > 1));
        ends.map(with_cell).collect()
    }

    /// Moves a bound outward, in `direction`, for as long as the validators allow.
    fn probe(
        &self,
        oracle: &Oracle,
        quantity: BoundedQuantity,
        seen: i128,
        direction: i128,
        deadline: Instant,
    ) -> Result<Bound> {
        let accepts = |number: i128| {
            let inputs = self.with_quantity(quantity, number * direction);
            if inputs.is_empty() || Instant::now() >= deadline {
                return Ok(None);
            }
            for input in inputs {
                if is_legal(oracle, &input.to_bytes())? {
                    return Ok(Some(true));
                }
            }
            Ok(Some(false))
        };
        let is_floor = matches!(quantity, BoundedQuantity::Size(_)) && direction < 0;
        let found = match is_floor {
            // Nothing is smaller than empty, so a size that cannot be made is one that is refused.
            true => {
                greatest_accepted(-seen, 1, &|number| Ok(Some(accepts(number)?.unwrap_or(false))))?
                    .filter(|_| Instant::now() < deadline)
            }
            false => greatest_accepted(seen * direction, MAX_VALUE, &accepts)?,
        };
        Ok(Bound {
            value: found.map_or(seen, |found| found * direction),
            is_limit: found.is_some(),
        })
    }

    /// Gives nothing if the inputs cannot even be taken as lines of tokens.
    pub fn explore(
        oracle: &Oracle,
        stored: &[Vec<u8>],
        generated: &[Vec<u8>],
        deadline: Instant,
    ) -> Result<Option<Self>> {
        let mut known: Vec<_> = stored.iter().chain(generated).map(Vec::as_slice).collect();
        known.sort_by_key(|bytes| bytes.len());
        let small =
            known.partition_point(|bytes| bytes.len() <= MAX_EXAMPLE).max(3).min(known.len());
        let examples = &known[..small];
        let learned = InputFormat::learn(examples).filter(|_| !examples.is_empty());
        let is_learned = learned.is_some();
        let Some(format) = learned.or_else(|| InputFormat::unstructured(examples)) else {
            return Ok(None);
        };
        let bases = examples.iter().take(BASES).filter_map(|bytes| format.parse(bytes)).collect();
        let mut space = Self { format, is_learned, bases, bounds: BTreeMap::new() };

        let mut seen = BTreeMap::<_, [i128; 2]>::new();
        for input in examples.iter().filter_map(|bytes| space.format.parse(bytes)) {
            for (quantity, values) in space.quantities(&input) {
                let range = seen.entry(quantity).or_insert([values[0]; 2]);
                values
                    .into_iter()
                    .for_each(|value| *range = [range[0].min(value), range[1].max(value)]);
            }
        }
        let probe = |(quantity, ends): (BoundedQuantity, [i128; 2])| -> Result<_> {
            let bound = |end: usize| {
                let unprobed = Bound { value: ends[end], is_limit: false };
                if !is_learned || oracle.validators.is_empty() {
                    return Ok(unprobed);
                }
                let found =
                    space.probe(oracle, quantity, ends[end], 2 * end as i128 - 1, deadline)?;
                // An index is held back by its count, which is no bound of its own.
                let is_index = matches!(quantity, BoundedQuantity::Value(id) if end == 1 && space.format.is_index(id));
                anyhow::Ok(if is_index && found.value == ends[end] { unprobed } else { found })
            };
            Ok((quantity, [bound(0)?, bound(1)?]))
        };
        space.bounds = seen.into_par_iter().map(probe).collect::<Result<_>>()?;
        Ok(Some(space))
    }

    /// Names a quantity by where it first stands in an input.
    pub fn name(&self, quantity: BoundedQuantity) -> String {
        let (BoundedQuantity::Value(id) | BoundedQuantity::Size(id)) = quantity;
        let is_count = self.format.columns[id].is_count;
        let place = self.bases.iter().find_map(|base| {
            let list = base.lists.iter().find(|list| list.repeat == id).map(|list| list.start);
            let before = &base.cells[..base.column(id).first().copied().or(list)?];
            let line = 1 + before.iter().filter(|cell| cell.column.is_none()).count();
            Some((line, 1 + before.iter().rev().take_while(|cell| cell.column.is_some()).count()))
        });
        let what = match quantity {
            BoundedQuantity::Size(_) if is_count => "the count",
            BoundedQuantity::Size(_) => "the length of what starts",
            BoundedQuantity::Value(_) if self.format.columns[id].is_repeated() => {
                "the numbers that start"
            }
            BoundedQuantity::Value(_) => "the number",
        };
        let (line, token) = place.unwrap_or((1, 1));
        format!("{what} at line {line}, token {token}")
    }

    pub fn show(&self, quantity: BoundedQuantity, value: i128) -> String {
        let domain = if let BoundedQuantity::Value(id) = quantity {
            self.format.columns[id].domain.numbers()
        } else {
            None
        };
        domain.map_or(value.to_string(), |domain| {
            String::from_utf8_lossy(&domain.write(value)).into_owned()
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_bound_is_found_and_a_round_one_is_found_soon() {
        for (bound, most_tries) in
            [(7, 3), (200_000, 14), (1_000_000_000, 14), (i32::MAX.into(), 14), (999_983, 35)]
        {
            let tries = std::cell::Cell::new(0);
            let accepts = |number| {
                tries.set(tries.get() + 1);
                Ok(Some(number <= bound))
            };
            assert_eq!(greatest_accepted(7, MAX_VALUE, &accepts).unwrap(), Some(bound));
            assert!(tries.get() <= most_tries, "{bound}: {}", tries.get());
        }
        assert_eq!(greatest_accepted(7, MAX_VALUE, &|_| Ok(Some(true))).unwrap(), None);
    }
}
