//! Makes random inputs, by changing a little of a known one or all of it. The validators decide which are legal.

use fastrand::Rng;

use super::bounds::BoundedQuantity;
use super::extremes::{any_magnitude, fill_word};
use super::features::ListPattern;
use super::space::InputSpace;
use crate::input_format::{ColumnDomain, ParsedInput};

/// A redrawn input has about this many items at most, so that it stays cheap to run and easy to read.
const MAX_ITEMS: i128 = 300;

/// A number that programs are apt to get wrong: an end of the range, a small or a round one, or
/// one that ties with another.
fn interesting_number(input: &ParsedInput, range: [i128; 2], random: &mut Rng) -> i128 {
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

impl InputSpace {
    /// An input with the layout of `base`, and with new sizes, numbers and letters.
    pub fn redrawn(&self, base: &ParsedInput, random: &mut Rng) -> ParsedInput {
        let (mut input, mut room) = (base.clone(), MAX_ITEMS);
        for (id, [least, greatest]) in Vec::from_iter(self.sizes()).into_iter().rev() {
            let most = greatest.min(room.max(4)).max(least);
            let size = if random.bool() {
                random.i128(least..=most)
            } else {
                any_magnitude(random, [least, most])
            };
            room /= size.max(1);
            input =
                self.with_size(&input, id, size, |below| random.usize(..below)).unwrap_or(input);
        }
        // Half of the inputs take all their numbers from a few, so that extremes meet in every order, with ties.
        let (style, mut few) = (random.u8(..4), vec![None; random.usize(2..=5)]);
        for (id, domain) in self.format.data_columns().filter(|(id, _)| !self.format.is_vertex(*id))
        {
            let range = self.range_in(&input, id);
            for at in input.column(id).to_vec() {
                match (domain, range) {
                    (ColumnDomain::Words(words), _) => {
                        let mut letters = words.alphabet.clone();
                        if style == 3 {
                            letters = few
                                .iter()
                                .filter_map(|_| random.choice(&words.alphabet))
                                .copied()
                                .collect();
                        }
                        fill_word(&mut input.cells[at].text, &letters, None, random);
                    }
                    (ColumnDomain::Choices(tokens), _) => {
                        input.cells[at].text = tokens[random.usize(..tokens.len())].clone();
                    }
                    (_, Some(range @ [least, greatest])) => {
                        let which = random.usize(..few.len());
                        let number = match style {
                            0 => random.i128(least..=greatest),
                            1 => any_magnitude(random, range),
                            _ if self.format.is_index(id) => {
                                interesting_number(&input, range, random)
                            }
                            _ => *few[which]
                                .get_or_insert_with(|| interesting_number(&input, range, random)),
                        };
                        self.format.set_number(&mut input, at, number.clamp(least, greatest));
                    }
                    _ => {}
                }
            }
        }
        input
    }

    /// `base` with a few random changes.
    pub fn changed(&self, base: &ParsedInput, random: &mut Rng) -> ParsedInput {
        let mut input = base.clone();
        for _ in 0..random.usize(1..=3) {
            self.change_once(&mut input, random);
        }
        input
    }

    /// Each kind of change returns `None`, and changes nothing, if the input has nothing that it applies to.
    fn change_once(&self, input: &mut ParsedInput, random: &mut Rng) -> Option<()> {
        match random.u8(..10) {
            0..3 if self.sizes().next().is_some() => self.change_size(input, random),
            3 | 4 => self.refill_column(input, random),
            _ => self.change_cell(input, random),
        }
    }

    fn change_size(&self, input: &mut ParsedInput, random: &mut Rng) -> Option<()> {
        let dimension = random.choice(self.format.dimensions(input))?;
        let [least, greatest] = self.range(BoundedQuantity::Size(dimension.id))?;
        let most = greatest.min(2 * dimension.size as i128 + 10).max(least);
        let size = any_magnitude(random, [least, most]);
        *input = self.with_size(input, dimension.id, size, |below| random.usize(..below))?;
        Some(())
    }

    fn refill_column(&self, input: &mut ParsedInput, random: &mut Rng) -> Option<()> {
        let (id, _) = random.choice(Vec::from_iter(self.format.data_columns()))?;
        let range = self.range_in(input, id)?;
        let a = interesting_number(input, range, random);
        let b = interesting_number(input, range, random);
        // Half of the time there is no pattern.
        let pattern = ListPattern::ALL.get(random.usize(..2 * ListPattern::ALL.len())).copied();
        self.fill_column(input, id, [a.min(b), a.max(b)], pattern, random);
        Some(())
    }

    fn change_cell(&self, input: &mut ParsedInput, random: &mut Rng) -> Option<()> {
        let (id, domain) = random.choice(Vec::from_iter(self.format.data_columns()))?;
        let (at, other) = (*random.choice(input.column(id))?, *random.choice(input.column(id))?);
        if at != other && random.u8(..6) == 0 {
            input.cells[at].text = input.cells[other].text.clone();
            input.cells[at].number = input.cells[other].number;
            return Some(());
        }
        match domain {
            ColumnDomain::Numbers(_) => {
                let number = interesting_number(input, self.range_in(input, id)?, random);
                self.format.set_number(input, at, number);
            }
            ColumnDomain::Words(words) => {
                let text = &mut input.cells[at].text;
                let (place, other) = (random.choice(0..text.len())?, random.choice(0..text.len())?);
                match random.u8(..5) {
                    0 => fill_word(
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
}
