//! What must hold between the values of an input, and how each kind is checked.

use std::collections::{HashMap, HashSet};
use std::ops::RangeInclusive;

use super::graph::EdgeList;
use super::layout::{ColumnId, CountRule, RepeatId};
use super::parsed::{ItemList, ParsedInput};

/// A number that can be worked out at a cell, from the cell and those before it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum InputQuantity {
    Value(ColumnId),
    /// The number of letters in a word.
    Length(ColumnId),
    /// The place of the cell's item in its list, from 1.
    Position,
    Sum(ColumnId, ColumnId),
    Product(ColumnId, ColumnId),
}

/// The letters of a column's words, or its whole tokens, in each occurrence of a repeat.
#[derive(Clone, Copy, Debug)]
pub struct SymbolSource {
    pub column: ColumnId,
    /// If unset, each word stands alone.
    pub within: Option<RepeatId>,
    pub are_letters: bool,
}

#[derive(Clone, Debug)]
pub enum InputConstraint {
    /// `low <= high + slack`, at each cell of `column`.
    AtMost { column: ColumnId, low: InputQuantity, high: InputQuantity, slack: i128 },
    /// Each cell of `column` differs from the last cell of `other`.
    Differs { column: ColumnId, other: ColumnId },
    /// Each cell of `column` equals some earlier cell of `of`.
    CopiesEarlier { column: ColumnId, of: ColumnId },
    /// Each word has as many letters as an earlier number says.
    WordLength { column: ColumnId, count: CountRule },
    /// The number of items in a list that no number counts.
    ItemCount { within: RepeatId, range: RangeInclusive<i128> },
    /// From each cell of these columns to the next, `direction` times the change is at least `gap`.
    Sorted { columns: Vec<ColumnId>, within: RepeatId, direction: i128, gap: i128 },
    /// No two items have the same values in these columns.
    Distinct { columns: Vec<ColumnId>, within: RepeatId, in_any_order: bool },
    /// The column's values add up to the number in `total`.
    Total { column: ColumnId, within: RepeatId, total: ColumnId },
    /// The edges join all the vertices.
    Connected(EdgeList),
    /// Following the edges in their direction never leads back.
    Acyclic(EdgeList),
    /// The square matrix whose rows are the items of `within` is symmetric.
    Symmetric { column: ColumnId, within: RepeatId },
    /// A square matrix has zeros on its diagonal and, if `only` is set, nowhere else.
    ZeroDiagonal { column: ColumnId, within: RepeatId, only: bool },
    /// The words of one list are equally long.
    SameLength { column: ColumnId, within: RepeatId },
    /// A line of text has spaces only between its words, and one at a time.
    SingleSpaces { column: ColumnId },
    /// The number of times that a symbol occurs is in this range, as with the one `S` in a maze.
    SymbolCount { source: SymbolSource, symbol: Vec<u8>, range: RangeInclusive<usize> },
    /// No prefix has more of `close` than of `open`, as with brackets, or with pushes and pops.
    Nested {
        source: SymbolSource,
        open: Vec<u8>,
        close: Vec<u8>,
        /// Whether there are as many of each in the end.
        is_balanced: bool,
    },
    /// The first symbol, or the last, is never this one.
    NeverAtEnd { source: SymbolSource, symbol: Vec<u8>, is_last: bool },
    /// A grid's outermost cells all hold this letter.
    Border { column: ColumnId, within: RepeatId, letter: u8 },
}

impl InputQuantity {
    pub fn value_at(self, input: &ParsedInput, at: usize) -> Option<i128> {
        let value = |column| input.latest_number(column, at);
        match self {
            Self::Value(column) => value(column),
            Self::Length(column) => Some(input.cells[input.latest(column, at)?].text.len() as i128),
            Self::Position => Some(input.cells[at].item?.1 as i128 + 1),
            Self::Sum(a, b) => Some(value(a)? + value(b)?),
            Self::Product(a, b) => value(a)?.checked_mul(value(b)?),
        }
    }
}

impl SymbolSource {
    pub fn groups(self, input: &ParsedInput) -> impl Iterator<Item = Vec<&[u8]>> {
        input.groups(self.column, self.within).into_iter().map(move |cells| {
            let texts = cells.iter().map(|&at| &input.cells[at].text[..]);
            if self.are_letters {
                texts.flat_map(|text| text.chunks(1)).collect()
            } else {
                texts.collect()
            }
        })
    }
}

/// The cells of several columns in one list, in the order in which they come.
pub fn cells_of(input: &ParsedInput, columns: &[ColumnId], list: &ItemList) -> Vec<usize> {
    let mut cells: Vec<_> =
        columns.iter().flat_map(|&column| input.column_in(column, list.cells())).copied().collect();
    cells.sort_unstable();
    cells
}

/// The rows of the square matrix that is a column's cells in `list`: its numbers, or its words' letters.
fn square_matrix(input: &ParsedInput, column: ColumnId, list: &ItemList) -> Option<Vec<Vec<i128>>> {
    let entries = |&at: &usize| match input.cells[at].number {
        Some(number) => vec![number],
        None => input.cells[at]
            .text
            .iter()
            .map(|&letter| i128::from(letter) - i128::from(b'0'))
            .collect(),
    };
    let row = |item: &std::ops::Range<usize>| {
        let row: Vec<_> = input.column_in(column, item.clone()).iter().flat_map(entries).collect();
        (row.len() == list.items.len()).then_some(row)
    };
    list.items.iter().map(row).collect()
}

fn all_entries(
    rows: Option<Vec<Vec<i128>>>,
    holds: impl Fn(&[Vec<i128>], usize, usize) -> bool,
) -> bool {
    rows.is_some_and(|rows| (0..rows.len()).all(|i| (0..rows.len()).all(|j| holds(&rows, i, j))))
}

/// The places of the spaces that are at an end of a text, or follow another.
pub fn stray_spaces(text: &[u8]) -> impl Iterator<Item = usize> {
    let is_stray = |at: usize| at == 0 || at + 1 == text.len() || text[at - 1] == b' ';
    (0..text.len()).filter(move |&at| text[at] == b' ' && is_stray(at))
}

fn has_border(input: &ParsedInput, rows: &[usize], letter: u8) -> bool {
    rows.iter().enumerate().all(|(index, &at)| {
        let row = &input.cells[at].text;
        let is_outer = index == 0 || index + 1 == rows.len();
        [row.first(), row.last()] == [Some(&letter); 2]
            && (!is_outer || row.iter().all(|&one| one == letter))
    })
}

impl InputConstraint {
    /// The cells that break a constraint on single items, so that dropping their items would repair
    /// it. A constraint on a whole list has none.
    pub fn violating_cells<'a>(
        &'a self,
        input: &'a ParsedInput,
    ) -> Box<dyn Iterator<Item = usize> + 'a> {
        let cells = |column: ColumnId| input.column(column).iter().copied();
        let text = |at: usize| &input.cells[at].text;
        match *self {
            Self::AtMost { column, low, high, slack } => {
                Box::new(cells(column).filter(move |&at| {
                    low.value_at(input, at)
                        .zip(high.value_at(input, at))
                        .is_none_or(|(low, high)| low - slack > high)
                }))
            }
            Self::Differs { column, other } => Box::new(
                cells(column)
                    .filter(move |&at| input.latest(other, at).map(text) == Some(text(at))),
            ),
            Self::CopiesEarlier { column, of } => {
                let firsts: HashMap<_, _> = cells(of).rev().map(|at| (text(at), at)).collect();
                Box::new(
                    cells(column)
                        .filter(move |&at| firsts.get(text(at)).is_none_or(|&first| first > at)),
                )
            }
            Self::WordLength { column, count } => {
                Box::new(cells(column).filter(move |&at| !input.has_counted_length(at, count)))
            }
            Self::Distinct { ref columns, within, in_any_order } => {
                Box::new(input.lists_of(within).flat_map(move |list| {
                    let mut seen = HashSet::new();
                    let last = input.column_in(columns[columns.len() - 1], list.cells());
                    last.iter().copied().filter(move |&at| {
                        let mut key: Vec<_> = columns
                            .iter()
                            .map(|&column| input.latest(column, at).map(text))
                            .collect();
                        if in_any_order {
                            key.sort();
                        }
                        !seen.insert(key)
                    })
                }))
            }
            _ => Box::new(std::iter::empty()),
        }
    }

    pub fn holds(&self, input: &ParsedInput) -> bool {
        let in_each = |within, holds: &dyn Fn(&ItemList) -> bool| input.lists_of(within).all(holds);
        match *self {
            Self::AtMost { .. }
            | Self::Differs { .. }
            | Self::CopiesEarlier { .. }
            | Self::WordLength { .. }
            | Self::Distinct { .. } => self.violating_cells(input).next().is_none(),
            Self::ItemCount { within, ref range } => {
                in_each(within, &|list| range.contains(&(list.items.len() as i128)))
            }
            Self::Sorted { ref columns, within, direction, gap } => in_each(within, &|list| {
                let numbers = input.numbers(&cells_of(input, columns, list));
                numbers.windows(2).all(|pair| direction * (pair[1] - pair[0]) >= gap)
            }),
            Self::Total { column, within, total } => in_each(within, &|list| {
                let sum = input.numbers(input.column_in(column, list.cells())).into_iter().sum();
                input.latest_number(total, list.start.saturating_sub(1)) == Some(sum)
            }),
            Self::Connected(edges) => {
                in_each(edges.within, &|list| edges.is_connected(input, list))
            }
            Self::Acyclic(edges) => in_each(edges.within, &|list| edges.is_acyclic(input, list)),
            Self::Symmetric { column, within } => in_each(within, &|list| {
                all_entries(square_matrix(input, column, list), |rows, i, j| {
                    rows[i][j] == rows[j][i]
                })
            }),
            Self::ZeroDiagonal { column, within, only } => in_each(within, &|list| {
                all_entries(square_matrix(input, column, list), |rows, i, j| {
                    if i == j { rows[i][j] == 0 } else { !only || rows[i][j] != 0 }
                })
            }),
            Self::SameLength { column, within } => {
                input.groups(column, Some(within)).iter().all(|cells| {
                    cells.windows(2).all(|pair| {
                        input.cells[pair[0]].text.len() == input.cells[pair[1]].text.len()
                    })
                })
            }
            Self::SingleSpaces { column } => input
                .column(column)
                .iter()
                .all(|&at| stray_spaces(&input.cells[at].text).count() == 0),
            Self::SymbolCount { source, ref symbol, ref range } => {
                source.groups(input).all(|symbols| {
                    range.contains(&symbols.iter().filter(|&one| one == symbol).count())
                })
            }
            Self::Nested { source, ref open, ref close, is_balanced } => {
                source.groups(input).all(|symbols| {
                    let depth = symbols.iter().try_fold(0usize, |depth, &symbol| {
                        (depth + usize::from(symbol == open))
                            .checked_sub(usize::from(symbol == close))
                    });
                    depth.is_some_and(|depth| depth == 0 || !is_balanced)
                })
            }
            Self::NeverAtEnd { source, ref symbol, is_last } => {
                source.groups(input).all(|symbols| {
                    let end = if is_last { symbols.last() } else { symbols.first() };
                    end != Some(&&symbol[..])
                })
            }
            Self::Border { column, within, letter } => input
                .groups(column, Some(within))
                .iter()
                .all(|rows| has_border(input, rows, letter)),
        }
    }
}
