//! Makes a changed input meet its format's constraints again, with as little further change as it can.

use std::collections::{BTreeMap, HashSet};

use super::constraint::{InputConstraint, InputQuantity, SymbolSource, cells_of, stray_spaces};
use super::format::InputFormat;
use super::layout::{ColumnId, RepeatId, RepeatLength};
use super::parsed::{ParsedInput, render};

/// Repairing one constraint can break another, so all are gone through up to this many times.
const ROUNDS: usize = 3;

/// The side and the cells of each square matrix that a column forms in the lists of `within`.
fn square_matrices(
    input: &ParsedInput,
    column: ColumnId,
    within: RepeatId,
) -> Vec<(usize, Vec<usize>)> {
    input
        .lists_of(within)
        .map(|list| (list.items.len(), input.column_in(column, list.cells()).to_vec()))
        .filter(|(side, cells)| cells.len() == side * side)
        .collect()
}

impl InputFormat {
    /// Changes values where it can, and drops the items that are still wrong. The result may yet break
    /// a constraint, which [`Self::admits`] will tell.
    pub fn repair(&self, mut input: ParsedInput) -> ParsedInput {
        for _ in 0..ROUNDS {
            let mut was_broken = false;
            for constraint in &self.constraints {
                if !constraint.holds(&input) {
                    was_broken = true;
                    self.repair_values(constraint, &mut input);
                }
            }
            if !was_broken {
                break;
            }
            let violating =
                self.constraints.iter().flat_map(|constraint| constraint.violating_cells(&input));
            let items: HashSet<_> = violating.filter_map(|at| input.cells[at].item).collect();
            if !items.is_empty()
                && let Some(shorter) = self.without_items(input.clone(), &items, None)
            {
                input = shorter;
            }
        }
        input
    }

    /// Drops items, each given by its list and its index there, and lowers the lists' counts to
    /// match. The count in the column `lowered` is right already.
    pub(super) fn without_items(
        &self,
        mut input: ParsedInput,
        items: &HashSet<(usize, usize)>,
        lowered: Option<ColumnId>,
    ) -> Option<ParsedInput> {
        let mut is_kept = vec![true; input.cells.len()];
        for &(list, index) in items {
            let list = &input.lists[list];
            is_kept[list.items.get(index)?.clone()].fill(false);
            if let RepeatLength::Counted(count) = list.length
                && Some(count.column) != lowered
            {
                let at = input.latest(count.column, list.start - 1)?;
                let number = input.cells[at].number? - 1;
                self.set_number(&mut input, at, number);
            }
        }
        let kept =
            input.cells.iter().zip(is_kept).filter_map(|(cell, is_kept)| is_kept.then_some(cell));
        self.parse(&render(kept))
    }

    fn repair_values(&self, constraint: &InputConstraint, input: &mut ParsedInput) {
        match *constraint {
            InputConstraint::AtMost { column, low, high, slack } => {
                let cells: Vec<_> = constraint.violating_cells(input).collect();
                for at in cells {
                    self.repair_bound(input, column, at, low, high, slack);
                }
            }
            InputConstraint::Sorted { ref columns, within, direction, gap } => {
                let groups: Vec<_> =
                    input.lists_of(within).map(|list| cells_of(input, columns, list)).collect();
                for cells in groups {
                    self.sort_cells(input, &cells, direction, gap);
                }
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
                    if let Some(at) = input.latest(total, start.saturating_sub(1)) {
                        self.set_number(input, at, sum);
                    }
                }
            }
            InputConstraint::Symmetric { column, within } => {
                for (side, cells) in square_matrices(input, column, within) {
                    for row in 0..side {
                        for left in 0..row {
                            let mirrored = input.cells[cells[left * side + row]].number;
                            self.set_number(input, cells[row * side + left], mirrored.unwrap_or(0));
                        }
                    }
                }
            }
            InputConstraint::ZeroDiagonal { column, within, .. } => {
                for (side, cells) in square_matrices(input, column, within) {
                    for at in cells.into_iter().step_by(side + 1) {
                        self.set_number(input, at, 0);
                    }
                }
            }
            InputConstraint::SingleSpaces { column } => {
                for at in input.column(column).to_vec() {
                    let text = &mut input.cells[at].text;
                    let letter = text.trim_ascii().first().copied().unwrap_or(b' ');
                    for place in Vec::from_iter(stray_spaces(text)) {
                        text[place] = letter;
                    }
                }
            }
            InputConstraint::SymbolCount { source, ref symbol, ref range }
                if source.are_letters =>
            {
                self.repair_letter_count(input, source, symbol[0], *range.start(), *range.end());
            }
            _ => {}
        }
    }

    /// Makes `low <= high + slack` hold at one cell. Returns `None` if that would take changing a count.
    fn repair_bound(
        &self,
        input: &mut ParsedInput,
        column: ColumnId,
        at: usize,
        low: InputQuantity,
        high: InputQuantity,
        slack: i128,
    ) -> Option<()> {
        let (low_value, high_value) = (low.value_at(input, at)?, high.value_at(input, at)?);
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
        for (&at, number) in cells.iter().zip(numbers) {
            self.set_number(input, at, number);
        }
    }

    /// Gives each repeated number the lowest value that is not yet used.
    fn make_distinct(&self, input: &mut ParsedInput, column: ColumnId, within: RepeatId) {
        let Some(domain) = self.columns[column].domain.numbers() else { return };
        let groups: Vec<_> =
            input.groups(column, Some(within)).into_iter().map(<[usize]>::to_vec).collect();
        for cells in groups {
            let numbers = input.numbers(&cells);
            let used: HashSet<_> = numbers.iter().copied().collect();
            let mut seen = HashSet::new();
            let past_domain = (1..).map(|step| domain.range.end() + step);
            let unused = domain
                .upward_from(*domain.range.start())
                .chain(past_domain)
                .filter(|value| !used.contains(value));
            let repeated = cells.iter().zip(numbers).filter(|(_, number)| !seen.insert(*number));
            for ((&at, _), number) in repeated.zip(unused) {
                self.set_number(input, at, number);
            }
        }
    }

    /// Turns surplus copies of a letter into the commonest other one, or that one into missing copies.
    fn repair_letter_count(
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
                for (index, &one) in input.cells[at].text.iter().enumerate() {
                    places.entry(one).or_default().push((at, index));
                }
            }
            let own = places.remove(&letter).unwrap_or_default();
            let others = domain.alphabet.iter().rev().filter(|&&other| other != letter);
            let Some(&common) = others.max_by_key(|other| places.get(other).map_or(0, Vec::len))
            else {
                return;
            };
            let missing =
                places.get(&common).into_iter().flatten().take(least.saturating_sub(own.len()));
            for &(at, index) in missing {
                input.cells[at].text[index] = letter;
            }
            for &(at, index) in own.iter().skip(most) {
                input.cells[at].text[index] = common;
            }
        }
    }
}
