//! The legal inputs, as far as they are known: their format, their bounds, and some small ones to start from.

use std::collections::BTreeMap;

use super::bounds::{BoundedQuantity, Bounds};
use crate::input_format::{ColumnId, InputFormat, ParsedInput};

/// The format is learned from the inputs of at most this many bytes, or else from the three smallest.
const MAX_EXAMPLE: usize = 64 << 10;
/// How many of the smallest inputs are changed to make new ones.
const MAX_BASES: usize = 120;
/// No input is made with more tokens than this.
pub const MAX_TOKENS: usize = 1_100_000;

pub struct InputSpace {
    pub format: InputFormat,
    /// Whether a layout was found. If not, inputs are only lines of tokens, and nothing is probed.
    pub is_learned: bool,
    /// Small legal inputs that new ones are made from, the smallest first.
    pub bases: Vec<ParsedInput>,
    pub bounds: BTreeMap<BoundedQuantity, Bounds>,
}

impl InputSpace {
    /// The bounds are those that the inputs reach. Returns `None` if the inputs cannot even be taken
    /// as lines of tokens.
    pub fn learn(stored: &[Vec<u8>], generated: &[Vec<u8>]) -> Option<Self> {
        let mut examples: Vec<_> = stored.iter().chain(generated).collect();
        examples.sort_by_key(|bytes| bytes.len());
        examples.truncate(examples.partition_point(|bytes| bytes.len() <= MAX_EXAMPLE).max(3));
        let learned =
            if examples.is_empty() { None } else { InputFormat::learn_with_text(&examples) };
        let is_learned = learned.is_some();
        let format = learned.or_else(|| InputFormat::unstructured(&examples))?;
        let mut space = Self { format, is_learned, bases: Vec::new(), bounds: BTreeMap::new() };
        for bytes in examples {
            let Some(input) = space.format.parse(bytes) else { continue };
            space.include(&input);
            if space.bases.len() < MAX_BASES {
                space.bases.push(input);
            }
        }
        Some(space)
    }

    /// Widens the bounds to take in a legal input.
    pub fn include(&mut self, input: &ParsedInput) {
        for (quantity, values) in self.quantities(input) {
            let bounds = self.bounds.entry(quantity).or_insert(Bounds::seen_at(values[0]));
            for value in values {
                bounds.include(value);
            }
        }
    }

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

    /// The least and the greatest value of a quantity.
    pub fn range(&self, quantity: BoundedQuantity) -> Option<[i128; 2]> {
        Some(self.bounds.get(&quantity)?.values())
    }

    /// The range of a column's values in this input, where an index is held to its count.
    pub fn range_in(&self, input: &ParsedInput, id: ColumnId) -> Option<[i128; 2]> {
        let bounds = self.bounds.get(&BoundedQuantity::Value(id))?;
        let [least, mut greatest] = bounds.values();
        if !bounds.greatest.is_limit
            && let Some(last_index) = self.format.greatest_index(input, id)
        {
            greatest = last_index.max(least);
        }
        Some([least, greatest])
    }

    /// The id and the range of each size.
    pub fn sizes(&self) -> impl Iterator<Item = (usize, [i128; 2])> {
        self.bounds.iter().filter_map(|(quantity, bounds)| match *quantity {
            BoundedQuantity::Size(id) => Some((id, bounds.values())),
            BoundedQuantity::Value(_) => None,
        })
    }

    /// Gives the first dimension with this id a new size. Returns `None` if the input would be too large.
    /// `pick` is as for [`InputFormat::resized`].
    pub fn with_size(
        &self,
        input: &ParsedInput,
        id: usize,
        size: i128,
        mut pick: impl FnMut(usize) -> usize,
    ) -> Option<ParsedInput> {
        let dimension = self.format.dimensions(input).into_iter().find(|one| one.id == id)?;
        let size = usize::try_from(size)
            .ok()
            .filter(|&size| dimension.tokens_at(input, size) <= MAX_TOKENS)?;
        self.format.resized(input, &dimension, size, &mut |below| pick(below.max(1)))
    }

    /// Copies of `base` in which a quantity has `value`. There are several, since other rules may forbid any one.
    pub fn with_quantity(
        &self,
        base: &ParsedInput,
        quantity: BoundedQuantity,
        value: i128,
    ) -> Vec<ParsedInput> {
        let with_cells = |cells: &[usize]| {
            let mut changed = base.clone();
            for &at in cells {
                self.format.set_number(&mut changed, at, value);
            }
            changed
        };
        match quantity {
            BoundedQuantity::Size(id) => {
                let mut random = fastrand::Rng::with_seed(1);
                let resized = self.with_size(base, id, value, |below| random.usize(..below));
                let Some(resized) = resized else { return Vec::new() };
                let mut inputs = vec![resized.clone(), self.format.repair(resized)];
                inputs.dedup_by_key(|input| input.to_bytes());
                // A repair may have dropped some of the items again.
                inputs.retain(|input| {
                    self.quantities(input).get(&quantity).is_some_and(|all| all.contains(&value))
                });
                inputs
            }
            BoundedQuantity::Value(id) => match base.column(id) {
                [] => Vec::new(),
                only @ [_] => vec![with_cells(only)],
                // In a sorted list, only an end can take an extreme.
                all @ &[first, .., last] => [all, &[last], &[first]].map(with_cells).into(),
            },
        }
    }

    /// The smallest known input that has a quantity and, if there is one, a few items in each list to copy.
    pub fn base_for(&self, quantity: Option<BoundedQuantity>) -> Option<&ParsedInput> {
        let mut bases = self.bases.iter().filter(|base| {
            quantity.is_none_or(|quantity| self.quantities(base).contains_key(&quantity))
        });
        let first = bases.clone().next();
        bases.find(|base| self.format.dimensions(base).iter().all(|one| one.size > 1)).or(first)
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

    /// A value as an input would have it.
    pub fn show(&self, quantity: BoundedQuantity, value: i128) -> String {
        if let BoundedQuantity::Value(id) = quantity
            && let Some(domain) = self.format.columns[id].domain.numbers()
        {
            return domain.write(value);
        }
        value.to_string()
    }
}
