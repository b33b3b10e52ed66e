//! A layout, the domains of its columns and the constraints between them, as one value.

use super::column::{self, InputColumn};
use super::constraint::{InputConstraint, InputQuantity};
use super::domain::ColumnDomain;
use super::infer_constraints::infer_constraints;
use super::infer_layout::{Uncounted, shortest_layouts};
use super::layout::{ColumnId, LayoutPart, RepeatLength};
use super::parsed::ParsedInput;
use super::reader::read_whole;
use crate::tokens::{SplitLines, split_lines, split_text};

pub struct InputFormat {
    layout: Vec<LayoutPart>,
    /// Indexed by id. An id that belongs to a repeat has an unused column.
    pub columns: Vec<InputColumn>,
    pub(super) constraints: Vec<InputConstraint>,
    /// Whether lines of text are taken whole, as [`split_text`] does.
    is_text: bool,
}

fn split(bytes: &[u8], is_text: bool) -> Option<SplitLines<'_>> {
    if is_text { Some(split_text(bytes)) } else { split_lines(bytes) }
}

fn split_all(examples: &[impl AsRef<[u8]>], is_text: bool) -> Option<Vec<SplitLines<'_>>> {
    examples.iter().map(|bytes| split(bytes.as_ref(), is_text)).collect()
}

/// Whether some line holds any number of words.
fn has_free_text(parts: &[LayoutPart], columns: &[InputColumn]) -> bool {
    parts.iter().any(|part| match part {
        LayoutPart::Repeat { length: RepeatLength::RestOfLine { .. }, body, .. } => {
            matches!(body[..], [LayoutPart::Token(id)] if columns[id].domain.numbers().is_none())
        }
        LayoutPart::Repeat { body, .. } => has_free_text(body, columns),
        _ => false,
    })
}

/// Reads each token as its column's domain does. The layout's reader took it for an integer if it could.
fn read_numbers(input: &mut ParsedInput, columns: &[InputColumn]) {
    for cell in &mut input.cells {
        match cell.column.and_then(|id| columns[id].domain.numbers()) {
            Some(domain) if domain.decimals == 0 => {}
            Some(domain) => cell.number = domain.read(&cell.text),
            None => cell.number = None,
        }
    }
}

impl InputFormat {
    /// Returns `None` if no layout explains all the examples.
    pub fn learn(examples: &[impl AsRef<[u8]>]) -> Option<Self> {
        Self::learn_as(examples, false, &Uncounted::ALL).into_iter().next()
    }

    /// Every format that one input might have, the likeliest first.
    pub fn guesses(input: &[u8]) -> Vec<Self> {
        let mut all = Self::learn_as(&[input], split_lines(input).is_none(), &Uncounted::ALL);
        // A count may fit by chance what is really a list of records with a closing line.
        all.extend(Self::learn_as(&[input], false, &[Uncounted::Records]));
        all
    }

    /// As [`Self::learn`], but lines of free text are taken whole, so that any letter can go anywhere.
    pub fn learn_with_text(examples: &[impl AsRef<[u8]>]) -> Option<Self> {
        match Self::learn(examples) {
            Some(format) if !has_free_text(&format.layout, &format.columns) => Some(format),
            None if split_all(examples, false).is_some() => None,
            of_words => {
                Self::learn_as(examples, true, &Uncounted::ALL).into_iter().next().or(of_words)
            }
        }
    }

    /// The same layout, with the domains and constraints of those examples that have it.
    pub fn relearn(&self, examples: &[&[u8]]) -> Option<Self> {
        let mut examples = examples.to_vec();
        examples.retain(|bytes| self.parse(bytes).is_some());
        Self::with_layout(self.layout.clone(), &split_all(&examples, self.is_text)?, self.is_text)
    }

    /// The formats that have the shortest layouts, the likeliest first.
    fn learn_as(examples: &[impl AsRef<[u8]>], is_text: bool, levels: &[Uncounted]) -> Vec<Self> {
        let Some(mut examples) = split_all(examples, is_text) else { return Vec::new() };
        // With the shortest first, a wrong guess fails before it has cost much.
        examples.sort_by_key(Vec::len);
        let layouts = shortest_layouts(&examples, levels).into_iter();
        let mut formats: Vec<_> =
            layouts.filter_map(|layout| Self::with_layout(layout, &examples, is_text)).collect();
        // A layout that splits the lines wrongly mixes columns, and so loses constraints.
        formats.sort_by_key(|format| std::cmp::Reverse(format.constraints.len()));
        formats
    }

    /// The format that sees only lines of tokens. Only a validator can tell what is legal in it.
    pub fn unstructured(examples: &[impl AsRef<[u8]>]) -> Option<Self> {
        let repeat = |id, length, body| LayoutPart::Repeat { id, length, body };
        let tokens = repeat(1, RepeatLength::RestOfLine { leaving: 0 }, vec![LayoutPart::Token(2)]);
        let lines =
            repeat(0, RepeatLength::RestOfInput { leaving: 0 }, vec![tokens, LayoutPart::LineEnd]);
        Self::with_layout(vec![lines], &split_all(examples, false)?, false)
    }

    fn with_layout(
        layout: Vec<LayoutPart>,
        examples: &[SplitLines],
        is_text: bool,
    ) -> Option<Self> {
        let mut columns = column::of_layout(&layout);
        let read = |lines| read_whole(&layout, lines, columns.len());
        let mut inputs: Vec<_> = examples.iter().map(read).collect::<Option<_>>()?;
        column::learn(&mut columns, &inputs);
        for input in &mut inputs {
            read_numbers(input, &columns);
        }
        let constraints = infer_constraints(&columns, &inputs)?;
        Some(Self { layout, columns, constraints, is_text })
    }

    /// Returns `None` if the input does not have the layout. Its values are not checked.
    pub fn parse(&self, bytes: &[u8]) -> Option<ParsedInput> {
        let mut input = read_whole(&self.layout, &split(bytes, self.is_text)?, self.columns.len())?;
        read_numbers(&mut input, &self.columns);
        Some(input)
    }

    /// Whether every value is in its column's domain, and every constraint is met.
    pub fn admits(&self, input: &ParsedInput) -> bool {
        let is_in_domain = |(id, column): (ColumnId, &InputColumn)| {
            input.column(id).iter().all(|&at| column.domain.contains(&input.cells[at]))
        };
        self.columns.iter().enumerate().all(is_in_domain)
            && self.constraints.iter().all(|constraint| constraint.holds(input))
    }

    /// Lets numbers go down to `floor`, and sizes to 1, whatever the examples had.
    pub fn loosen(&mut self, floor: i128) {
        let is_positive = |id: ColumnId| {
            self.columns[id].domain.numbers().is_some_and(|all| *all.range.start() > 0)
        };
        for constraint in &mut self.constraints {
            match constraint {
                InputConstraint::ItemCount { range, .. } => *range = 1..=*range.end(),
                // One input cannot show that a number must stay short of another, unless it counts from 0.
                InputConstraint::AtMost {
                    column, high: InputQuantity::Value(high), slack, ..
                } if is_positive(*column) && !self.columns[*high].is_repeated() => {
                    *slack = (*slack).max(0);
                }
                _ => {}
            }
        }
        self.constraints.retain(|constraint| match *constraint {
            InputConstraint::Differs { column, .. } => self.columns[column].is_repeated(),
            _ => true,
        });
        for column in &mut self.columns {
            match &mut column.domain {
                ColumnDomain::Numbers(domain) => domain.loosen(floor),
                ColumnDomain::Words(words) => words.lengths = 1..=*words.lengths.end(),
                _ => {}
            }
        }
    }

    pub fn forget_constraints(&mut self) {
        self.constraints.clear();
    }

    /// Gives the cell at `at` a new number, written as its column writes them.
    pub fn set_number(&self, input: &mut ParsedInput, at: usize, number: i128) {
        let cell = &mut input.cells[at];
        if let Some(domain) = cell.column.and_then(|id| self.columns[id].domain.numbers()) {
            (cell.text, cell.number) = (domain.write(number).into_bytes(), Some(number));
        }
    }

    /// Whether a column is alone in its repeat, as the numbers of an array are and the fields of a record are not.
    pub fn is_list(&self, id: ColumnId) -> bool {
        let column = &self.columns[id];
        column.is_repeated()
            && self.columns.iter().filter(|other| other.repeats == column.repeats).count() == 1
    }

    /// The columns whose values can be changed with no change to the layout.
    pub fn data_columns(&self) -> impl Iterator<Item = (ColumnId, &ColumnDomain)> + Clone {
        let is_data = |(_, column): &(_, &InputColumn)| {
            !(column.is_count || column.is_tag || matches!(column.domain, ColumnDomain::Unused))
        };
        self.columns.iter().enumerate().filter(is_data).map(|(id, column)| (id, &column.domain))
    }
}
