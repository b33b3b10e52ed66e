//! Makes new inputs: extremes, and random changes to known ones. The validators decide which are legal.

use fastrand::Rng;

use super::bounds::{BoundedQuantity, InputSpace};
use super::features::ListPattern;
use crate::input_format::{ColumnDomain, ColumnId, ParsedInput};

/// The sizes of the small inputs that extreme values are put in.
const SMALL_SIZE: i128 = 5;

/// How to make one extreme input. A large one is made only when its turn comes.
pub enum ExtremeInput {
    /// A small input in which one quantity has this value.
    At(BoundedQuantity, i128),
    /// An input with these sizes. Its numbers follow the pattern, or are random if there is none.
    Filled { sizes: Vec<(usize, i128)>, pattern: Option<ListPattern> },
    /// The comparable numbers have these ranks.
    Ordered(Vec<i128>),
}

/// A number in a range, with each count of digits about as likely as any other.
fn any_magnitude(random: &mut Rng, [least, greatest]: [i128; 2]) -> i128 {
    let bits = 128 - (least.unsigned_abs().max(greatest.unsigned_abs())).leading_zeros();
    let reach = 1i128 << random.u32(0..=bits);
    let centre = 0.clamp(least, greatest);
    random.i128(least.max(centre - reach)..=greatest.min(centre + reach))
}

impl InputSpace {
    fn range(&self, quantity: BoundedQuantity) -> Option<[i128; 2]> {
        Some(self.bounds.get(&quantity)?.map(|bound| bound.value))
    }

    fn sizes(&self) -> impl Iterator<Item = (usize, [i128; 2])> + Clone {
        self.bounds.iter().filter_map(|(quantity, bounds)| match *quantity {
            BoundedQuantity::Size(id) => Some((id, bounds.map(|bound| bound.value))),
            BoundedQuantity::Value(_) => None,
        })
    }

    /// The range of a column's values in this input, where an index is held to its count.
    fn range_in(&self, input: &ParsedInput, id: ColumnId) -> Option<[i128; 2]> {
        let bounds = self.bounds.get(&BoundedQuantity::Value(id))?;
        let by_count = self.format.greatest_index(input, id).filter(|_| !bounds[1].is_limit);
        Some([bounds[0].value, by_count.unwrap_or(bounds[1].value).max(bounds[0].value)])
    }

    /// The extremes that are cheap to run, and then those of the greatest sizes.
    pub fn extremes(&self) -> [Vec<ExtremeInput>; 2] {
        if !self.is_learned {
            return Default::default();
        }
        let patterns = || ListPattern::ALL.into_iter().map(Some).chain([None]);
        let filled = |sizes: Vec<(usize, i128)>| {
            patterns().map(move |pattern| ExtremeInput::Filled { sizes: sizes.clone(), pattern })
        };
        let all_at = |size: fn([i128; 2]) -> i128| {
            self.sizes().map(|(id, range)| (id, size(range))).collect::<Vec<_>>()
        };
        let mut small: Vec<_> = filled(all_at(|[least, _]| least))
            .chain(filled(all_at(|[least, greatest]| SMALL_SIZE.clamp(least, greatest))))
            .collect();
        for (&quantity, bounds) in &self.bounds {
            let [least, greatest] = bounds.map(|bound| bound.value);
            let values = match quantity {
                BoundedQuantity::Size(_) => vec![least, least + 1],
                BoundedQuantity::Value(_) => vec![least, greatest, 0, -1, 1, 100, -100],
            };
            small.extend(
                values
                    .into_iter()
                    .filter(|value| (least..=greatest).contains(value))
                    .map(|value| ExtremeInput::At(quantity, value)),
            );
        }
        let compared = self.comparable_columns().len() as u32;
        let ranks = i128::from(compared.min(3));
        let orders = (0..ranks.pow(compared)).filter(|_| compared > 0);
        small.extend(orders.map(|code| {
            ExtremeInput::Ordered((0..compared).map(|at| code / ranks.pow(at) % ranks).collect())
        }));

        // Inner sizes grow first, so that outer ones repeat them.
        let mut large: Vec<_> =
            filled(all_at(|[_, greatest]| greatest).into_iter().rev().collect()).collect();
        if self.sizes().count() > 1 {
            large.extend(self.sizes().flat_map(|(id, [_, greatest])| filled(vec![(id, greatest)])));
        }
        [small, large]
    }

    fn fill_column(
        &self,
        input: &mut ParsedInput,
        id: ColumnId,
        [least, greatest]: [i128; 2],
        pattern: Option<ListPattern>,
        random: &mut Rng,
    ) {
        let cells = input.column(id).to_vec();
        let range = match pattern {
            Some(ListPattern::AllLeast) => least..=least,
            Some(ListPattern::AllGreatest) => greatest..=greatest,
            Some(ListPattern::AllEqual) => {
                let value = any_magnitude(random, [least, greatest]);
                value..=value
            }
            Some(ListPattern::AllNegative) if least < 0 => least..=greatest.min(-1),
            _ => least..=greatest,
        };
        let mut numbers: Vec<_> = cells.iter().map(|_| random.i128(range.clone())).collect();
        match pattern {
            Some(ListPattern::Rising) => numbers.sort_unstable(),
            Some(ListPattern::Falling) => numbers.sort_unstable_by(|a, b| b.cmp(a)),
            _ => {}
        }
        cells
            .into_iter()
            .zip(numbers)
            .for_each(|(at, number)| self.format.set_number(input, at, number));
    }

    fn fill_word(text: &mut [u8], alphabet: &[u8], pattern: Option<ListPattern>, random: &mut Rng) {
        match pattern {
            Some(ListPattern::AllLeast) => text.fill(alphabet[0]),
            Some(ListPattern::AllGreatest) => text.fill(alphabet[alphabet.len() - 1]),
            Some(_) => {}
            None => text.fill_with(|| alphabet[random.usize(..alphabet.len())]),
        }
    }

    /// The ends of a tree's edges are left as they are, since random ones would not make a tree.
    fn fill(&self, input: &mut ParsedInput, pattern: Option<ListPattern>, random: &mut Rng) {
        for (id, domain) in self.format.data_columns().filter(|(id, _)| !self.format.is_vertex(*id))
        {
            if let Some(words) = domain.words() {
                input.column(id).to_vec().into_iter().for_each(|at| {
                    Self::fill_word(&mut input.cells[at].text, &words.alphabet, pattern, random)
                });
            } else if let Some(range) = self.range_in(input, id) {
                let is_index = self.format.is_index(id)
                    && !self.bounds[&BoundedQuantity::Value(id)][1].is_limit;
                self.fill_column(
                    input,
                    id,
                    range,
                    pattern.filter(|_| !is_index || self.format.is_list(id)),
                    random,
                );
            }
        }
    }

    pub fn make_extreme(&self, extreme: &ExtremeInput, random: &mut Rng) -> Option<ParsedInput> {
        let has_items =
            |base: &&ParsedInput| self.format.dimensions(base).iter().all(|one| one.size > 1);
        let mut input = self.bases.iter().find(has_items).or(self.bases.first())?.clone();
        match extreme {
            ExtremeInput::At(quantity, value) => {
                return self.with_quantity(*quantity, *value).into_iter().next();
            }
            ExtremeInput::Filled { sizes, pattern } => {
                for &(id, size) in sizes {
                    input = self.with_size(&input, id, size, random).unwrap_or(input);
                }
                self.fill(&mut input, *pattern, random);
            }
            ExtremeInput::Ordered(ranks) => {
                for (id, rank) in self.comparable_columns().into_iter().zip(ranks) {
                    let (at, [least, greatest]) =
                        (*input.column(id).first()?, self.range(BoundedQuantity::Value(id))?);
                    self.format.set_number(&mut input, at, (least.max(1) + rank).min(greatest));
                }
            }
        }
        Some(input)
    }

    /// A number that programs are apt to get wrong: an end of the range, a small or a round one, or one that ties with another.
    fn telling_number(input: &ParsedInput, range: [i128; 2], random: &mut Rng) -> i128 {
        let step = random.i128(-1..=1);
        let number = match random.u8(..8) {
            0 => range[random.usize(..2)] + step,
            1 => random.i128(-3..=3),
            2 => {
                let number = any_magnitude(random, range);
                number.signum() * 10i128.pow(number.abs().max(1).ilog10()) + step
            }
            3..6 => random.choice(&input.cells).and_then(|cell| cell.number).unwrap_or(0) + step,
            _ => any_magnitude(random, range),
        };
        number.clamp(range[0], range[1])
    }

    fn change_cell(
        &self,
        input: &mut ParsedInput,
        id: ColumnId,
        domain: &ColumnDomain,
        random: &mut Rng,
    ) -> Option<()> {
        let (at, other) = (*random.choice(input.column(id))?, *random.choice(input.column(id))?);
        match domain {
            _ if at != other && random.u8(..6) == 0 => {
                let (text, number) = (input.cells[other].text.clone(), input.cells[other].number);
                (input.cells[at].text, input.cells[at].number) = (text, number);
            }
            ColumnDomain::Numbers(_) => {
                let number = Self::telling_number(input, self.range_in(input, id)?, random);
                self.format.set_number(input, at, number);
            }
            ColumnDomain::Words(words) => {
                let text = &mut input.cells[at].text;
                let (place, other) = (random.choice(0..text.len())?, random.choice(0..text.len())?);
                match random.u8(..5) {
                    0 => Self::fill_word(
                        text,
                        &words.alphabet[..random.usize(1..=words.alphabet.len())],
                        None,
                        random,
                    ),
                    1 => text.swap(place, other),
                    _ => text[place] = *random.choice(&words.alphabet)?,
                }
            }
            ColumnDomain::Choices(tokens) => input.cells[at].text = random.choice(tokens)?.clone(),
            ColumnDomain::Unused => {}
        }
        Some(())
    }

    fn change_once(&self, input: &mut ParsedInput, random: &mut Rng) -> Option<()> {
        let columns: Vec<_> = self.format.data_columns().collect();
        match random.u8(..10) {
            0..3 if self.sizes().next().is_some() => {
                let dimension = random.choice(self.format.dimensions(input))?;
                let [least, greatest] = self.range(BoundedQuantity::Size(dimension.id))?;
                let size = any_magnitude(
                    random,
                    [least, greatest.min(2 * dimension.size as i128 + 10).max(least)],
                );
                *input = self.with_size(input, dimension.id, size, random)?;
            }
            3 => {
                // Values from a narrow range make ties.
                let (centre, width) = (random.i128(-4..=4), random.i128(1..=6));
                for &(id, _) in columns.iter().filter(|(id, _)| !self.format.is_vertex(*id)) {
                    let Some([least, greatest]) = self.range_in(input, id) else { continue };
                    let low = centre.clamp(least, greatest);
                    self.fill_column(input, id, [low, greatest.min(low + width)], None, random);
                }
            }
            4 => {
                let id = random.choice(&columns)?.0;
                let whole = self.range_in(input, id)?;
                let [a, b] = [(); 2].map(|()| Self::telling_number(input, whole, random));
                let pattern = ListPattern::ALL.get(random.usize(..12)).copied();
                self.fill_column(input, id, [a.min(b), a.max(b)], pattern, random);
            }
            _ => {
                let (id, domain) = *random.choice(&columns)?;
                self.change_cell(input, id, domain, random)?;
            }
        }
        Some(())
    }

    /// `base` with a few random changes.
    pub fn changed(&self, base: &ParsedInput, random: &mut Rng) -> ParsedInput {
        let mut input = base.clone();
        for _ in 0..random.usize(1..=3) {
            self.change_once(&mut input, random);
        }
        input
    }
}
