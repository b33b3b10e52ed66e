//! Makes extreme inputs: the least and greatest sizes and values, and lists with a pattern.

use fastrand::Rng;

use super::bounds::BoundedQuantity;
use super::features::ListPattern;
use super::space::InputSpace;
use crate::input_format::{ColumnId, ParsedInput};

/// The size of the small inputs that extreme values are put in.
const SMALL_SIZE: i128 = 5;

/// How to make one extreme input. A large one is made only when its turn comes.
pub struct ExtremeInput {
    sizes: Vec<(usize, i128)>,
    /// If unset, the numbers are random.
    pattern: Option<ListPattern>,
}

/// A number in a range, with each count of digits about as likely as any other.
pub fn any_magnitude(random: &mut Rng, [least, greatest]: [i128; 2]) -> i128 {
    let bits = 128 - (least.unsigned_abs().max(greatest.unsigned_abs())).leading_zeros();
    let reach = 1i128 << random.u32(0..=bits);
    let centre = 0.clamp(least, greatest);
    random.i128(least.max(centre - reach)..=greatest.min(centre + reach))
}

pub fn fill_word(text: &mut [u8], alphabet: &[u8], pattern: Option<ListPattern>, random: &mut Rng) {
    match pattern {
        Some(ListPattern::AllLeast) => text.fill(alphabet[0]),
        Some(ListPattern::AllGreatest) => text.fill(alphabet[alphabet.len() - 1]),
        Some(_) => {}
        None => text.fill_with(|| alphabet[random.usize(..alphabet.len())]),
    }
}

/// An input of these sizes for each pattern, and one that is random.
fn with_each_pattern(sizes: Vec<(usize, i128)>) -> impl Iterator<Item = ExtremeInput> {
    let patterns = ListPattern::ALL.into_iter().map(Some).chain([None]);
    patterns.map(move |pattern| ExtremeInput { sizes: sizes.clone(), pattern })
}

impl InputSpace {
    /// The extremes that are cheap to run.
    pub fn small_extremes(&self) -> Vec<ExtremeInput> {
        if !self.is_learned {
            return Vec::new();
        }
        let least_sizes = self.sizes().map(|(id, [least, _])| (id, least));
        let small_sizes =
            self.sizes().map(|(id, [least, greatest])| (id, SMALL_SIZE.clamp(least, greatest)));
        with_each_pattern(least_sizes.collect())
            .chain(with_each_pattern(small_sizes.collect()))
            .collect()
    }

    /// The extremes in which every size is at its greatest, and then those in which one is.
    pub fn large_extremes(&self) -> Vec<ExtremeInput> {
        if !self.is_learned {
            return Vec::new();
        }
        let sizes: Vec<_> = self.sizes().map(|(id, [_, greatest])| (id, greatest)).collect();
        // Inner sizes grow first, so that outer ones repeat them.
        let mut extremes: Vec<_> =
            with_each_pattern(sizes.iter().rev().copied().collect()).collect();
        if sizes.len() > 1 {
            extremes.extend(sizes.into_iter().flat_map(|size| with_each_pattern(vec![size])));
        }
        extremes
    }

    /// Gives a column new numbers from a range. With no pattern they are random.
    pub fn fill_column(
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
        for (at, number) in cells.into_iter().zip(numbers) {
            self.format.set_number(input, at, number);
        }
    }

    fn fill(&self, input: &mut ParsedInput, pattern: Option<ListPattern>, random: &mut Rng) {
        for (id, domain) in self.format.data_columns() {
            // Other ends for its edges would not keep a graph connected.
            if self.format.is_vertex(id) {
                continue;
            }
            if let Some(words) = domain.words() {
                for at in input.column(id).to_vec() {
                    fill_word(&mut input.cells[at].text, &words.alphabet, pattern, random);
                }
            } else if let Some(range) = self.range_in(input, id) {
                let is_index = self.format.is_index(id)
                    && !self.bounds[&BoundedQuantity::Value(id)].greatest.is_limit;
                // The indices in a record, such as the ends of a query's range, are left to chance.
                let pattern = if is_index && !self.format.is_list(id) { None } else { pattern };
                self.fill_column(input, id, range, pattern, random);
            }
        }
    }

    pub fn make_extreme(&self, extreme: &ExtremeInput, random: &mut Rng) -> Option<ParsedInput> {
        let mut input = self.base_for(None)?.clone();
        for &(id, size) in &extreme.sizes {
            // A tree grows as a path, as a star or at random.
            let pick = |below: usize| match extreme.pattern {
                Some(ListPattern::AllGreatest | ListPattern::Rising) => below - 1,
                Some(ListPattern::AllLeast | ListPattern::Falling) => 0,
                _ => random.usize(..below),
            };
            input = self.with_size(&input, id, size, pick).unwrap_or(input);
        }
        self.fill(&mut input, extreme.pattern, random);
        Some(input)
    }
}
