//! Makes a changed input meet its format's constraints again, with as little further change as it can.

use std::collections::{BTreeMap, HashSet};

use super::constraint::{InputConstraint, InputQuantity, SymbolSource, cells_of};
use super::layout::{ColumnId, RepeatId};
use super::{InputFormat, ParsedInput};

/// Mending one constraint can break another, so all are gone through up to this many times.
const ROUNDS: usize = 3;

impl InputFormat {
    /// Mends values where it can, and drops the items that still offend. The result may yet break
    /// a constraint, which [`Self::admits`] will tell.
    pub fn mend(&self, mut input: ParsedInput) -> ParsedInput {
        for _ in 0..ROUNDS {
            let mut was_broken = false;
            for constraint in &self.constraints {
                if !constraint.holds(&input) {
                    was_broken = true;
                    self.mend_values(constraint, &mut input);
                }
            }
            if !was_broken {
                break;
            }
            let offenders =
                self.constraints.iter().flat_map(|constraint| constraint.offenders(&input));
            let items: HashSet<_> = offenders.filter_map(|at| input.cells[at].item).collect();
            if !items.is_empty()
                && let Some(shorter) = self.without_items(input.clone(), &items, None)
            {
                input = shorter;
            }
        }
        input
    }

    fn mend_values(&self, constraint: &InputConstraint, input: &mut ParsedInput) {
        let offenders: Vec<_> = constraint.offenders(input).collect();
        match *constraint {
            InputConstraint::AtMost { at, low, high, slack } => {
                offenders
                    .into_iter()
                    .for_each(|cell| _ = self.mend_bound(input, at, cell, low, high, slack));
            }
            InputConstraint::Sorted { ref columns, within, direction, gap } => {
                let groups: Vec<_> =
                    input.lists_of(within).map(|list| cells_of(input, columns, list)).collect();
                groups.iter().for_each(|cells| self.sort_cells(input, cells, direction, gap));
            }
            InputConstraint::Distinct { ref columns, within, .. } if columns.len() == 1 => {
                self.make_distinct(input, columns[0], within);
            }
            InputConstraint::Total { column, within, total } if !self.columns[total].is_count => {
                let sums: Vec<_> = (input.lists_of(within))
                    .map(|list| {
                        (
                            list.start,
                            input.numbers(input.column_in(column, list.cells())).iter().sum(),
                        )
                    })
                    .collect();
                for (start, sum) in sums {
                    input
                        .latest(total, start.saturating_sub(1))
                        .into_iter()
                        .for_each(|at| self.set_number(input, at, sum));
                }
            }
            InputConstraint::Symmetric { column, within } => {
                self.mend_square(input, column, within, |i, j| (i > j).then_some(Some((j, i))))
            }
            InputConstraint::ZeroDiagonal { column, within, .. } => {
                self.mend_square(input, column, within, |i, j| (i == j).then_some(None))
            }
            InputConstraint::SymbolCount { source, ref symbol, ref range }
                if source.are_letters =>
            {
                self.mend_letter_count(input, source, symbol[0], *range.start(), *range.end());
            }
            _ => {}
        }
    }

    fn mend_bound(
        &self,
        input: &mut ParsedInput,
        column: ColumnId,
        at: usize,
        low: InputQuantity,
        high: InputQuantity,
        slack: i128,
    ) -> Option<()> {
        let (low_value, high_value) = (low.at(input, at)?, high.at(input, at)?);
        let excess = low_value - high_value - slack;
        let is_data = |id: ColumnId| !self.columns[id].is_count;
        let (id, change) = match (low, high) {
            // The two ends of a range change places.
            (InputQuantity::Value(a), InputQuantity::Value(b))
                if is_data(a)
                    && is_data(b)
                    && self.columns[a].repeats == self.columns[b].repeats
                    && high_value - low_value <= slack =>
            {
                self.set_number(input, input.latest(a, at)?, high_value);
                self.set_number(input, input.latest(b, at)?, low_value);
                return Some(());
            }
            (InputQuantity::Value(id) | InputQuantity::Sum(_, id), _) if is_data(id) => {
                (id, -excess)
            }
            (_, InputQuantity::Value(id)) if is_data(id) && id == column => (id, excess),
            _ => return None,
        };
        let cell = input.latest(id, at)?;
        self.set_number(input, cell, input.cells[cell].number? + change);
        Some(())
    }

    fn sort_cells(&self, input: &mut ParsedInput, cells: &[usize], direction: i128, gap: i128) {
        let mut numbers = input.numbers(cells);
        numbers.sort_unstable();
        for index in 1..numbers.len() {
            numbers[index] = numbers[index].max(numbers[index - 1] + gap);
        }
        if direction < 0 {
            numbers.reverse();
        }
        cells.iter().zip(numbers).for_each(|(&at, number)| self.set_number(input, at, number));
    }

    /// Gives each repeated number the lowest value that is not yet used.
    fn make_distinct(&self, input: &mut ParsedInput, column: ColumnId, within: RepeatId) {
        let Some(domain) = self.columns[column].domain.numbers() else { return };
        let groups: Vec<_> =
            input.groups(column, Some(within)).into_iter().map(<[usize]>::to_vec).collect();
        for cells in groups {
            let numbers = input.numbers(&cells);
            let (used, mut seen): (HashSet<_>, _) =
                (numbers.iter().copied().collect(), HashSet::new());
            let past_domain = (1..).map(|step| domain.range.end() + step);
            let unused = domain
                .upward_from(*domain.range.start())
                .chain(past_domain)
                .filter(|value| !used.contains(value));
            let repeated = cells.iter().zip(numbers).filter(|(_, number)| !seen.insert(*number));
            repeated.zip(unused).for_each(|((&at, _), number)| self.set_number(input, at, number));
        }
    }

    /// `source` gives nothing for an entry that stays, and else the entry to copy, or none for a zero.
    fn mend_square(
        &self,
        input: &mut ParsedInput,
        column: ColumnId,
        within: RepeatId,
        source: impl Fn(usize, usize) -> Option<Option<(usize, usize)>>,
    ) {
        let sides: Vec<_> = (input.lists_of(within))
            .map(|list| (list.items.len(), input.column_in(column, list.cells()).to_vec()))
            .collect();
        for (side, cells) in sides.into_iter().filter(|(side, cells)| cells.len() == side * side) {
            for (index, &at) in cells.iter().enumerate() {
                if let Some(from) = source(index / side, index % side) {
                    let number = from.and_then(|(i, j)| input.cells[cells[i * side + j]].number);
                    self.set_number(input, at, number.unwrap_or(0));
                }
            }
        }
    }

    /// Turns surplus copies of a letter into the commonest other one, or that one into missing copies.
    fn mend_letter_count(
        &self,
        input: &mut ParsedInput,
        source: SymbolSource,
        letter: u8,
        least: usize,
        most: usize,
    ) {
        let Some(domain) = self.columns[source.column].domain.words() else { return };
        let groups: Vec<_> =
            input.groups(source.column, source.within).into_iter().map(<[usize]>::to_vec).collect();
        for cells in groups {
            let mut places = BTreeMap::<u8, Vec<_>>::new();
            for at in cells {
                input.cells[at]
                    .text
                    .iter()
                    .enumerate()
                    .for_each(|(index, &one)| places.entry(one).or_default().push((at, index)));
            }
            let own = places.remove(&letter).unwrap_or_default();
            let others = domain.alphabet.iter().rev().filter(|&&other| other != letter);
            let Some(&common) = others.max_by_key(|other| places.get(other).map_or(0, Vec::len))
            else {
                return;
            };
            let missing =
                places.get(&common).into_iter().flatten().take(least.saturating_sub(own.len()));
            let changes = missing
                .map(|place| (place, letter))
                .chain(own.iter().skip(most).map(|place| (place, common)));
            changes.for_each(|(&(at, index), new)| input.cells[at].text[index] = new);
        }
    }
}
