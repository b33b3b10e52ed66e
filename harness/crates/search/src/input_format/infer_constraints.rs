//! Proposes every constraint that a layout could have, and keeps those that hold in all the examples.

use std::collections::HashMap;

use super::column::InputColumn;
use super::constraint::{InputConstraint, InputQuantity, SymbolSource};
use super::domain::{ColumnDomain, range_of, smallest_size};
use super::graph::EdgeList;
use super::layout::{ColumnId, RepeatId, RepeatLength};
use super::parsed::ParsedInput;

/// A bound is tight if some example comes this near to it. A tight bound is hardly a coincidence.
const TIGHT: i128 = 2;
/// In a larger alphabet, no letter is likely to have a meaning of its own.
const MAX_SYMBOLS: usize = 10;

struct ConstraintFinder<'a> {
    columns: &'a [InputColumn],
    inputs: &'a [ParsedInput],
    found: Vec<InputConstraint>,
}

impl ConstraintFinder<'_> {
    /// Keeps a constraint if it holds, and says whether it does.
    fn propose(&mut self, constraint: InputConstraint) -> bool {
        let holds = self.inputs.iter().all(|input| constraint.holds(input));
        if holds {
            self.found.push(constraint);
        }
        holds
    }

    /// Keeps `stronger` if it holds, and otherwise `weaker` if that does.
    fn propose_strongest(&mut self, stronger: InputConstraint, weaker: InputConstraint) {
        if !self.propose(stronger) {
            self.propose(weaker);
        }
    }

    fn is_number(&self, id: ColumnId) -> bool {
        self.columns[id].domain.numbers().is_some()
    }

    /// What a bound on a column applies to: a number's value, or the length of a word that nothing counts.
    fn magnitude_of(&self, id: ColumnId) -> Option<InputQuantity> {
        match self.columns[id].domain {
            ColumnDomain::Numbers(_) => Some(InputQuantity::Value(id)),
            ColumnDomain::Words(_) if self.columns[id].word_length.is_none() => {
                Some(InputQuantity::Length(id))
            }
            _ => None,
        }
    }

    /// Keeps `low <= high + slack` with the least slack that the examples allow, if that is small.
    /// A loose bound is kept as `low < high`, unless it `must_be_tight`.
    fn propose_bound(
        &mut self,
        id: ColumnId,
        low: InputQuantity,
        high: InputQuantity,
        must_be_tight: bool,
    ) {
        let mut most = None;
        for input in self.inputs {
            for &cell in input.column(id) {
                let excess = low
                    .value_at(input, cell)
                    .zip(high.value_at(input, cell))
                    .map(|(low, high)| low.saturating_sub(high));
                if excess.is_none_or(|excess| excess > 1) {
                    return;
                }
                most = most.max(excess);
            }
        }
        let slack = match most {
            Some(most) if most >= -TIGHT => most,
            Some(_) if !must_be_tight => -1,
            _ => return,
        };
        self.found.push(InputConstraint::AtMost { column: id, low, high, slack });
    }

    /// Relates a column to those in its scope.
    fn propose_between_columns(&mut self, id: ColumnId) {
        use InputQuantity::{Position, Product, Sum, Value};
        let (columns, column) = (self.columns, &self.columns[id]);
        let Some(own) = self.magnitude_of(id) else { return };
        let is_size = |id: ColumnId| columns[id].is_count || columns[id].domain.numbers().is_none();
        for &other in &column.in_scope {
            let Some(theirs) = self.magnitude_of(other) else { continue };
            // That a size stays below a value is most likely because the values are large.
            self.propose_bound(id, own, theirs, column.is_count);
            self.propose_bound(id, theirs, own, is_size(other));
            if self.is_number(id)
                && self.is_number(other)
                && columns[other].repeats == column.repeats
                && !is_size(id)
                && !is_size(other)
            {
                self.propose(InputConstraint::Differs { column: id, other });
            }
        }
        if !self.is_number(id) {
            return;
        }
        let (counts, values): (Vec<ColumnId>, Vec<ColumnId>) = column
            .in_scope
            .iter()
            .filter(|&&id| self.is_number(id))
            .partition(|&&id| columns[id].is_count);
        for (index, &count) in counts.iter().enumerate() {
            for &other in values.iter().filter(|&&id| columns[id].repeats == column.repeats) {
                self.propose_bound(id, Sum(other, id), Value(count), true);
            }
            for &other in &counts[..index] {
                self.propose_bound(id, own, Product(other, count), true);
            }
        }
        if !column.repeats.is_empty() && !column.is_count {
            self.propose_bound(id, own, Position, true);
            self.propose_bound(id, Position, own, true);
        }
    }

    fn propose_sorted(&mut self, columns: &[ColumnId], within: RepeatId) {
        for direction in [1, -1] {
            let sorted =
                |gap| InputConstraint::Sorted { columns: columns.to_vec(), within, direction, gap };
            self.propose_strongest(sorted(1), sorted(0));
        }
    }

    fn propose_graphs(&mut self, within: RepeatId, from: Option<ColumnId>, to: ColumnId) {
        let counts = self.columns[to].in_scope.iter().filter(|&&id| self.columns[id].is_count);
        let outer: Vec<_> =
            counts.filter(|&&id| !self.columns[id].repeats.contains(&within)).copied().collect();
        for (vertices, first_vertex) in outer.into_iter().flat_map(|count| [(count, 1), (count, 0)])
        {
            let edges = EdgeList { within, from, to, vertices, first_vertex };
            let is_connected = self.propose(InputConstraint::Connected(edges));
            let is_acyclic = from.is_some() && self.propose(InputConstraint::Acyclic(edges));
            if is_connected || is_acyclic {
                return;
            }
        }
    }

    /// Relates the items of the lists that a column lies in.
    fn propose_across_items(&mut self, id: ColumnId) {
        let column = &self.columns[id];
        let Some((&within, outer)) = column.repeats.split_last() else { return };
        if column.is_count || column.is_tag {
            return;
        }
        for &within in [within].iter().chain(outer.last()) {
            self.propose(InputConstraint::Distinct {
                columns: vec![id],
                within,
                in_any_order: false,
            });
        }
        let rows = if self.is_number(id) { outer.last().copied() } else { Some(within) };
        if let Some(within) = rows {
            self.propose(InputConstraint::Symmetric { column: id, within });
            let diagonal = |only| InputConstraint::ZeroDiagonal { column: id, within, only };
            self.propose_strongest(diagonal(true), diagonal(false));
        }
        for of in (0..self.columns.len()).filter(|&of| of != id) {
            let other = &self.columns[of];
            let has_many_values =
                other.domain.numbers().is_none_or(|domain| *domain.range.end() > 100);
            if !other.repeats.is_empty()
                && !other.is_count
                && has_many_values
                && !column.in_scope.contains(&of)
            {
                self.propose(InputConstraint::CopiesEarlier { column: id, of });
            }
        }
        if !self.is_number(id) {
            return;
        }
        self.propose_sorted(&[id], within);
        self.propose_graphs(within, None, id);
        let numbers: Vec<_> =
            column.in_scope.iter().copied().filter(|&id| self.is_number(id)).collect();
        for other in numbers {
            if self.columns[other].repeats != column.repeats {
                self.propose(InputConstraint::Total { column: id, within, total: other });
            } else if other + 1 == id {
                let pair = |in_any_order| InputConstraint::Distinct {
                    columns: vec![other, id],
                    within,
                    in_any_order,
                };
                self.propose_strongest(pair(true), pair(false));
                self.propose_sorted(&[other, id], within);
                self.propose_graphs(within, Some(other), id);
            }
        }
    }

    fn propose_symbols(&mut self, source: SymbolSource, symbols: &[&[u8]]) {
        let groups: Vec<_> = self.inputs.iter().flat_map(|input| source.groups(input)).collect();
        for &symbol in symbols {
            let counts = groups
                .iter()
                .map(|group| group.iter().filter(|&&one| one == symbol).count() as i128);
            if let Some(seen) =
                range_of(counts).filter(|seen| *seen.start() > 0 || *seen.end() == 1)
            {
                let (least, most) = (*seen.start() as usize, *seen.end() as usize);
                let range = if least == most || most == 1 { least..=most } else { 1..=usize::MAX };
                self.found.push(InputConstraint::SymbolCount {
                    source,
                    symbol: symbol.to_vec(),
                    range,
                });
            }
            for is_last in [false, true] {
                self.propose(InputConstraint::NeverAtEnd {
                    source,
                    symbol: symbol.to_vec(),
                    is_last,
                });
            }
            for &close in symbols.iter().filter(|&&close| close != symbol) {
                let (open, close) = (symbol.to_vec(), close.to_vec());
                let nested = |is_balanced| InputConstraint::Nested {
                    source,
                    open: open.clone(),
                    close: close.clone(),
                    is_balanced,
                };
                self.propose_strongest(nested(true), nested(false));
            }
        }
    }

    fn propose_for_words(&mut self, id: ColumnId) {
        let column = &self.columns[id];
        let within = column.repeats.last().copied();
        if let Some(count) = column.word_length {
            self.found.push(InputConstraint::WordLength { column: id, count });
        }
        match &column.domain {
            ColumnDomain::Choices(tokens) if within.is_some() && tokens.len() <= MAX_SYMBOLS => {
                let tokens: Vec<_> = tokens.iter().map(Vec::as_slice).collect();
                self.propose_symbols(
                    SymbolSource { column: id, within, are_letters: false },
                    &tokens,
                );
            }
            ColumnDomain::Words(domain) => {
                if domain.alphabet.contains(&b' ') {
                    self.propose(InputConstraint::SingleSpaces { column: id });
                }
                let mut letters: Vec<_> = domain.alphabet.chunks(1).collect();
                if letters.len() > MAX_SYMBOLS {
                    letters.clear();
                }
                self.propose_symbols(
                    SymbolSource { column: id, within: None, are_letters: true },
                    &letters,
                );
                let Some(rows) = within else { return };
                self.propose_symbols(
                    SymbolSource { column: id, within, are_letters: true },
                    &letters,
                );
                self.propose(InputConstraint::SameLength { column: id, within: rows });
                for letter in letters {
                    self.propose(InputConstraint::Border {
                        column: id,
                        within: rows,
                        letter: letter[0],
                    });
                }
            }
            _ => {}
        }
    }

    /// Bounds the lists that no number counts. Returns `None` if the numbers before one decide its
    /// length after all, in a way that the layout cannot say, such as 2 to the power of n.
    fn propose_item_counts(&mut self) -> Option<()> {
        let mut seen = HashMap::<RepeatId, Vec<_>>::new();
        for input in self.inputs {
            let is_uncounted = |length| {
                matches!(length, RepeatLength::RestOfLine { .. } | RepeatLength::RestOfInput { .. })
            };
            for list in input
                .lists
                .iter()
                .filter(|list| is_uncounted(list.length) && !list.items.is_empty())
            {
                let in_scope = input.cells[list.cells()]
                    .iter()
                    .find_map(|cell| cell.column)
                    .map_or(&[][..], |id| &self.columns[id].in_scope);
                let numbers: Vec<_> =
                    in_scope.iter().map(|&id| input.latest_number(id, list.start)).collect();
                seen.entry(list.repeat).or_default().push((numbers, list.items.len()));
            }
        }
        for (within, lists) in seen {
            let mut lengths = HashMap::new();
            let is_decided = lists
                .iter()
                .all(|(numbers, items)| lengths.entry(numbers).or_insert(items) == &items);
            // The same numbers must have come with the same length three times, or it may be chance.
            if is_decided && lengths.len() > 1 && lists.len() >= lengths.len() + 3 {
                return None;
            }
            let all = self.inputs.iter().flat_map(|input| input.lists_of(within));
            let counts: Vec<_> = all.map(|list| list.items.len() as i128).collect();
            let range = range_of(counts.into_iter())?;
            self.found.push(InputConstraint::ItemCount {
                within,
                range: smallest_size(&range, 5)..=*range.end(),
            });
        }
        Some(())
    }
}

/// Returns `None` if the examples show that their layout is wrong.
pub fn infer_constraints(
    columns: &[InputColumn],
    inputs: &[ParsedInput],
) -> Option<Vec<InputConstraint>> {
    let mut finder = ConstraintFinder { columns, inputs, found: Vec::new() };
    finder.propose_item_counts()?;
    for id in (0..columns.len()).filter(|&id| !matches!(columns[id].domain, ColumnDomain::Unused)) {
        finder.propose_between_columns(id);
        finder.propose_across_items(id);
        finder.propose_for_words(id);
    }
    Some(finder.found)
}
