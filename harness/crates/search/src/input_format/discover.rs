//! Proposes every constraint that a layout could have, and keeps those that hold in all the examples.

use std::collections::HashMap;

use super::constraint::{InputConstraint, InputQuantity, SymbolSource};
use super::domain::{range_of, smallest_size};
use super::graph::EdgeList;
use super::layout::{ColumnId, RepeatId, RepeatLength};
use super::{ColumnDomain, InputColumn, ParsedInput};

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
        self.found.extend(holds.then_some(constraint));
        holds
    }

    fn is_number(&self, id: ColumnId) -> bool {
        self.columns[id].domain.numbers().is_some()
    }

    fn size_of(&self, id: ColumnId) -> Option<InputQuantity> {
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
    fn bound(
        &mut self,
        at: ColumnId,
        low: InputQuantity,
        high: InputQuantity,
        must_be_tight: bool,
    ) {
        let mut most = None;
        for input in self.inputs {
            for &cell in input.column(at) {
                let excess = low
                    .at(input, cell)
                    .zip(high.at(input, cell))
                    .map(|(low, high)| low.saturating_sub(high));
                if excess.is_none_or(|excess| excess > 1) {
                    return;
                }
                most = most.max(excess);
            }
        }
        let slack =
            most.and_then(
                |most| if most >= -TIGHT { Some(most) } else { (!must_be_tight).then_some(-1) },
            );
        self.found.extend(slack.map(|slack| InputConstraint::AtMost { at, low, high, slack }));
    }

    /// Relates a column to the earlier ones that it can see.
    fn between_values(&mut self, at: ColumnId) {
        use InputQuantity::{Position, Product, Sum, Value};
        let (columns, column) = (self.columns, &self.columns[at]);
        let Some(own) = self.size_of(at) else { return };
        let is_size = |id: ColumnId| columns[id].is_count || columns[id].domain.numbers().is_none();
        for &other in &column.visible {
            let Some(theirs) = self.size_of(other) else { continue };
            // That a size stays below a value is most likely because the values are large.
            self.bound(at, own, theirs, column.is_count);
            self.bound(at, theirs, own, is_size(other));
            if self.is_number(at)
                && self.is_number(other)
                && columns[other].repeats == column.repeats
                && !is_size(at)
                && !is_size(other)
            {
                self.propose(InputConstraint::Differs { at, other });
            }
        }
        if !self.is_number(at) {
            return;
        }
        let (counts, values): (Vec<ColumnId>, Vec<ColumnId>) = column
            .visible
            .iter()
            .filter(|&&id| self.is_number(id))
            .partition(|&&id| columns[id].is_count);
        for (index, &count) in counts.iter().enumerate() {
            for &other in values.iter().filter(|&&id| columns[id].repeats == column.repeats) {
                self.bound(at, Sum(other, at), Value(count), true);
            }
            counts[..index]
                .iter()
                .for_each(|&other| self.bound(at, own, Product(other, count), true));
        }
        if !column.repeats.is_empty() && !column.is_count {
            self.bound(at, own, Position, true);
            self.bound(at, Position, own, true);
        }
    }

    fn sorted(&mut self, columns: &[ColumnId], within: RepeatId) {
        for direction in [1, -1] {
            let sorted =
                |gap| InputConstraint::Sorted { columns: columns.to_vec(), within, direction, gap };
            let _ = self.propose(sorted(1)) || self.propose(sorted(0));
        }
    }

    fn graphs(&mut self, within: RepeatId, from: Option<ColumnId>, to: ColumnId) {
        let counts = self.columns[to].visible.iter().filter(|&&id| self.columns[id].is_count);
        let outer: Vec<_> =
            counts.filter(|&&id| !self.columns[id].repeats.contains(&within)).copied().collect();
        for (vertices, first_vertex) in outer.into_iter().flat_map(|count| [(count, 1), (count, 0)])
        {
            let edges = EdgeList { within, from, to, vertices, first_vertex };
            if self.propose(InputConstraint::Connected(edges))
                | (from.is_some() && self.propose(InputConstraint::Acyclic(edges)))
            {
                return;
            }
        }
    }

    /// Relates the items of the lists that a column lies in.
    fn across_items(&mut self, at: ColumnId) {
        let column = &self.columns[at];
        let Some((&within, outer)) = column.repeats.split_last() else { return };
        if column.is_count || column.is_tag {
            return;
        }
        for &within in [within].iter().chain(outer.last()) {
            self.propose(InputConstraint::Distinct {
                columns: vec![at],
                within,
                in_any_order: false,
            });
        }
        let rows = if self.is_number(at) { outer.last().copied() } else { Some(within) };
        if let Some(within) = rows {
            self.propose(InputConstraint::Symmetric { column: at, within });
            let diagonal = |only| InputConstraint::ZeroDiagonal { column: at, within, only };
            let _ = self.propose(diagonal(true)) || self.propose(diagonal(false));
        }
        for of in (0..self.columns.len()).filter(|&of| of != at) {
            let other = &self.columns[of];
            let has_many_values =
                other.domain.numbers().is_none_or(|domain| *domain.range.end() > 100);
            if !other.repeats.is_empty()
                && !other.is_count
                && has_many_values
                && !column.visible.contains(&of)
            {
                self.propose(InputConstraint::Repeats { at, of });
            }
        }
        if !self.is_number(at) {
            return;
        }
        self.sorted(&[at], within);
        self.graphs(within, None, at);
        let numbers: Vec<_> =
            column.visible.iter().copied().filter(|&id| self.is_number(id)).collect();
        for other in numbers {
            if self.columns[other].repeats != column.repeats {
                self.propose(InputConstraint::Total { column: at, within, total: other });
            } else if other + 1 == at {
                let pair = |in_any_order| InputConstraint::Distinct {
                    columns: vec![other, at],
                    within,
                    in_any_order,
                };
                let _ = self.propose(pair(true)) || self.propose(pair(false));
                self.sorted(&[other, at], within);
                self.graphs(within, Some(other), at);
            }
        }
    }

    fn symbols(&mut self, source: SymbolSource, symbols: &[&[u8]]) {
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
                let nested = |ends_level| InputConstraint::Nested {
                    source,
                    open: open.clone(),
                    close: close.clone(),
                    ends_level,
                };
                let _ = self.propose(nested(true)) || self.propose(nested(false));
            }
        }
    }

    fn within_words(&mut self, at: ColumnId) {
        let column = &self.columns[at];
        let within = column.repeats.last().copied();
        self.found
            .extend(column.word_length.map(|count| InputConstraint::WordLength { at, count }));
        match &column.domain {
            ColumnDomain::Choices(tokens) if within.is_some() && tokens.len() <= MAX_SYMBOLS => {
                let tokens: Vec<_> = tokens.iter().map(Vec::as_slice).collect();
                self.symbols(SymbolSource { column: at, within, are_letters: false }, &tokens);
            }
            ColumnDomain::Words(domain) => {
                let has_symbols = domain.alphabet.len() <= MAX_SYMBOLS;
                let letters: Vec<_> = domain.alphabet.chunks(1).filter(|_| has_symbols).collect();
                self.symbols(
                    SymbolSource { column: at, within: None, are_letters: true },
                    &letters,
                );
                let Some(rows) = within else { return };
                self.symbols(SymbolSource { column: at, within, are_letters: true }, &letters);
                self.propose(InputConstraint::SameLength { column: at, within: rows });
                for letter in letters {
                    self.propose(InputConstraint::Border {
                        column: at,
                        within: rows,
                        letter: letter[0],
                    });
                }
            }
            _ => {}
        }
    }

    /// Bounds the lists that no number counts. Gives nothing if the numbers before one decide its
    /// length after all, in a way that the layout cannot say, such as 2 to the power of n.
    fn uncounted_lists(&mut self) -> Option<()> {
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
                let visible = input.cells[list.cells()]
                    .iter()
                    .find_map(|cell| cell.column)
                    .map_or(&[][..], |id| &self.columns[id].visible);
                let numbers: Vec<_> =
                    visible.iter().map(|&id| input.latest_number(id, list.start)).collect();
                seen.entry(list.repeat).or_default().push((numbers, list.items.len()));
            }
        }
        for (within, lists) in seen {
            let mut lengths = HashMap::new();
            let is_decided = lists
                .iter()
                .all(|(numbers, items)| lengths.entry(numbers).or_insert(items) == &items);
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

pub(super) fn constraints(
    columns: &[InputColumn],
    inputs: &[ParsedInput],
) -> Option<Vec<InputConstraint>> {
    let mut finder = ConstraintFinder { columns, inputs, found: Vec::new() };
    finder.uncounted_lists()?;
    for at in (0..columns.len()).filter(|&at| !matches!(columns[at].domain, ColumnDomain::Unused)) {
        finder.between_values(at);
        finder.across_items(at);
        finder.within_words(at);
    }
    Some(finder.found)
}
