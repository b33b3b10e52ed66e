//! Finds the sizes of an input, such as its n and m, and the lists and words that have each.

use std::collections::BTreeMap;

use super::constraint::{InputConstraint, InputQuantity};
use super::domain::ColumnDomain;
use super::format::InputFormat;
use super::layout::{CountRule, RepeatLength};
use super::parsed::ParsedInput;

/// One size of an input, such as its n, with the lists and words that have that size.
#[derive(Clone, Debug)]
pub struct Dimension {
    pub size: usize,
    /// The column of its count or, if nothing counts it, the id of its repeat or of its word's column.
    pub id: usize,
    /// The cell that holds the count.
    pub(super) count: Option<usize>,
    /// The lists, and the cells of the words, each with how its length follows from the size.
    pub(super) lists: Vec<(usize, CountRule)>,
    pub(super) words: Vec<(usize, CountRule)>,
}

impl Dimension {
    /// About how many tokens and letters the input would have if this had `size` items.
    pub fn tokens_at(&self, input: &ParsedInput, size: usize) -> usize {
        let lists = self.lists.iter().map(|&(list, _)| {
            input.cells[input.lists[list].cells()]
                .iter()
                .map(|cell| cell.number.map_or(cell.text.len(), |_| 1))
                .sum::<usize>()
        });
        let own = lists
            .chain(self.words.iter().map(|&(at, _)| input.cells[at].text.len()))
            .sum::<usize>();
        // In a square, a list of this size lies inside each item of another.
        let is_square = self.lists.len() + self.words.len() > self.size.max(3);
        let growth = (size as f64 / self.size.max(1) as f64).powi(1 + i32::from(is_square));
        (input.token_count() as f64 + own as f64 * (growth - 1.0)) as usize
    }

    /// Whether the input's length grows with it. The number of vertices, say, may only bound indices.
    pub fn has_items(&self) -> bool {
        !(self.lists.is_empty() && self.words.is_empty())
    }
}

/// Whether the least of some sizes looks like the statement's bound, as 2 is for a tree and 3 for a
/// polygon: they vary, and yet stop just short of 1. A lone 3 or 4 is only a small sample.
fn stop_at_a_bound(sizes: &[usize]) -> bool {
    let least = sizes.iter().min().copied().unwrap_or(0);
    let times = sizes.iter().filter(|&&size| size == least).count();
    times < sizes.len() && (least <= 2 || (least <= 4 && times >= 3))
}

impl InputFormat {
    /// Whether all that follows the first number is a list that it counts, and that nothing points into.
    fn is_one_list(&self) -> bool {
        let mut rest = self.columns.iter().skip(1);
        rest.all(|column| column.is_repeated() || matches!(column.domain, ColumnDomain::Unused))
            && self.index_columns(0).is_empty()
    }

    /// Lets each count go down to 1 unless the examples show a bound, since a generator's smallest
    /// counts are seldom the format's.
    pub fn allow_small_counts(&mut self, examples: &[&[u8]]) {
        let mut sizes = BTreeMap::<_, Vec<_>>::new();
        let inputs = examples.iter().filter_map(|bytes| self.parse(bytes));
        for dimension in inputs.flat_map(|input| self.dimensions(&input)) {
            sizes.entry(dimension.id).or_default().push(dimension.size);
        }
        // Items with sizes of their own are separate tests, and one test is always allowed.
        let has_tests = sizes.len() > 1 && self.is_one_list();
        sizes.retain(|&id, all| {
            !all.contains(&0) && (!stop_at_a_bound(all) || (id == 0 && has_tests))
        });
        if has_tests {
            // That another count stays above the number of tests is chance.
            self.constraints.retain(|one| {
                !matches!(one, InputConstraint::AtMost { low: InputQuantity::Value(0), .. })
            });
        }
        for (id, column) in self.columns.iter_mut().enumerate() {
            if let ColumnDomain::Numbers(domain) = &mut column.domain
                && sizes.contains_key(&id)
            {
                domain.extend_down();
            }
        }
        for constraint in &mut self.constraints {
            if let InputConstraint::ItemCount { within, range } = constraint
                && sizes.contains_key(within)
            {
                *range = 1..=*range.end();
            }
        }
    }

    /// The outer dimensions come first.
    pub fn dimensions(&self, input: &ParsedInput) -> Vec<Dimension> {
        let (mut counted, mut uncounted) = (BTreeMap::new(), Vec::new());
        let empty =
            |size, id, count| Dimension { size, id, count, lists: Vec::new(), words: Vec::new() };
        let exactly = |column| CountRule { column, scale: 1, offset: 0 };
        // The cell of the count that applies at `at`, and a dimension for it with no items yet.
        let counted_by = |count: CountRule, at: usize| {
            let cell = input.latest(count.column, at)?;
            Some((
                cell,
                empty(usize::try_from(input.cells[cell].number?).ok()?, count.column, Some(cell)),
            ))
        };
        for id in (0..self.columns.len()).filter(|&id| self.columns[id].is_count) {
            counted.extend(input.column(id).iter().filter_map(|&at| counted_by(exactly(id), at)));
        }
        for (index, list) in input.lists.iter().enumerate() {
            match list.length {
                RepeatLength::Fixed(_) => {}
                RepeatLength::Counted(count) => {
                    let Some((cell, new)) = counted_by(count, list.start - 1) else { continue };
                    counted.entry(cell).or_insert(new).lists.push((index, count));
                }
                _ => uncounted.push(Dimension {
                    lists: vec![(index, exactly(0))],
                    ..empty(list.items.len(), list.repeat, None)
                }),
            }
        }
        let mut by_length = BTreeMap::<_, Vec<_>>::new();
        for (id, column) in
            self.columns.iter().enumerate().filter(|(_, column)| column.domain.words().is_some())
        {
            for &at in input.column(id) {
                match column.word_length.and_then(|count| Some((count, counted_by(count, at)?))) {
                    Some((count, (cell, new))) => {
                        counted.entry(cell).or_insert(new).words.push((at, count))
                    }
                    None => by_length
                        .entry(input.cells[at].text.len())
                        .or_default()
                        .push((at, exactly(id))),
                }
            }
        }
        // Words of one length may have to stay so, as the rows of a grid do, so they form a
        // dimension together as well as one each.
        for (size, words) in by_length {
            let of_words = |words: Vec<(usize, CountRule)>| Dimension {
                id: words[0].1.column,
                words,
                ..empty(size, 0, None)
            };
            if words.len() > 1 {
                uncounted.push(of_words(words.clone()));
            }
            uncounted.extend(words.into_iter().map(|word| of_words(vec![word])));
        }
        let mut all: Vec<_> = counted.into_values().chain(uncounted).collect();
        all.sort_by_key(|dimension| {
            (dimension.lists.is_empty() && dimension.count.is_none(), dimension.id)
        });
        all
    }
}
