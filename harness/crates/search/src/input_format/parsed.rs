//! An input whose tokens have been sorted into the columns and lists of its format.

use std::ops::Range;

use super::layout::{ColumnId, CountRule, RepeatId, RepeatLength};

/// A token, or the end of a line.
#[derive(Clone, Debug)]
pub struct InputCell {
    /// Unset for the end of a line.
    pub column: Option<ColumnId>,
    pub text: Vec<u8>,
    /// The token's value, if its column holds numbers. A decimal is counted in units of its last place.
    pub number: Option<i128>,
    /// The innermost list that holds the cell, and the index of its item there.
    pub item: Option<(usize, usize)>,
}

/// One occurrence of one of the layout's repeats.
#[derive(Clone, Debug)]
pub struct ItemList {
    pub repeat: RepeatId,
    pub length: RepeatLength,
    /// The index of its first cell.
    pub start: usize,
    /// The cells of each item.
    pub items: Vec<Range<usize>>,
}

#[derive(Clone, Debug)]
pub struct ParsedInput {
    pub cells: Vec<InputCell>,
    /// In the order in which they start, so a list comes before those inside it.
    pub lists: Vec<ItemList>,
    /// The indices of each column's cells.
    by_column: Vec<Vec<usize>>,
}

impl InputCell {
    pub(super) fn line_end() -> Self {
        Self { column: None, text: b"\n".to_vec(), number: None, item: None }
    }
}

impl ItemList {
    pub fn cells(&self) -> Range<usize> {
        self.start..self.items.last().map_or(self.start, |item| item.end)
    }
}

/// Writes cells as text, with one space between the tokens of a line.
pub(super) fn render<'a>(cells: impl Iterator<Item = &'a InputCell>) -> Vec<u8> {
    let mut bytes = Vec::new();
    for cell in cells {
        if cell.column.is_some() && bytes.last().is_some_and(|&last| last != b'\n') {
            bytes.push(b' ');
        }
        bytes.extend_from_slice(&cell.text);
    }
    bytes
}

impl ParsedInput {
    pub(super) fn new(columns: usize) -> Self {
        Self { cells: Vec::new(), lists: Vec::new(), by_column: vec![Vec::new(); columns] }
    }

    pub(super) fn push(&mut self, cell: InputCell) {
        if let Some(column) = cell.column {
            self.by_column[column].push(self.cells.len());
        }
        self.cells.push(cell);
    }

    /// Adds an item to a list. The item holds the cells from `start` to the last one pushed.
    pub(super) fn close_item(&mut self, list: usize, start: usize) {
        let items = &mut self.lists[list].items;
        for cell in &mut self.cells[start..] {
            cell.item.get_or_insert((list, items.len()));
        }
        items.push(start..self.cells.len());
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        render(self.cells.iter())
    }

    pub fn token_count(&self) -> usize {
        self.by_column.iter().map(Vec::len).sum()
    }

    /// The indices of a column's cells.
    pub fn column(&self, column: ColumnId) -> &[usize] {
        &self.by_column[column]
    }

    pub(super) fn column_in(&self, column: ColumnId, cells: Range<usize>) -> &[usize] {
        let all = self.column(column);
        &all[all.partition_point(|&at| at < cells.start)..all.partition_point(|&at| at < cells.end)]
    }

    /// The last cell of `column` that is not after the cell at `at`.
    pub(super) fn latest(&self, column: ColumnId, at: usize) -> Option<usize> {
        self.column_in(column, 0..at + 1).last().copied()
    }

    pub(super) fn latest_number(&self, column: ColumnId, at: usize) -> Option<i128> {
        self.cells[self.latest(column, at)?].number
    }

    /// Whether the word at `at` has as many letters as `count` says.
    pub(super) fn has_counted_length(&self, at: usize, count: CountRule) -> bool {
        let length = self.latest_number(count.column, at).and_then(|number| count.length(number));
        length == Some(self.cells[at].text.len())
    }

    pub(super) fn lists_of(&self, repeat: RepeatId) -> impl Iterator<Item = &ItemList> {
        self.lists.iter().filter(move |list| list.repeat == repeat)
    }

    /// A column's cells in each occurrence of the repeat `within`. With no repeat, each cell stands alone.
    pub(super) fn groups(&self, column: ColumnId, within: Option<RepeatId>) -> Vec<&[usize]> {
        match within {
            Some(repeat) => {
                self.lists_of(repeat).map(|list| self.column_in(column, list.cells())).collect()
            }
            None => self.column(column).chunks(1).collect(),
        }
    }

    /// The numbers in some cells. A cell with no number counts as 0.
    pub fn numbers(&self, cells: &[usize]) -> Vec<i128> {
        cells.iter().map(|&at| self.cells[at].number.unwrap_or(0)).collect()
    }
}
