//! A layout, the domains of its columns and the constraints between them, as one value.

use super::column::{self, InputColumn};
use super::constraint::InputConstraint;
use super::domain::ColumnDomain;
use super::infer_constraints::infer_constraints;
use super::infer_layout::shortest_layouts;
use super::layout::{ColumnId, LayoutPart, RepeatLength};
use super::parsed::ParsedInput;
use super::reader::read_whole;
use crate::tokens::{SplitLines, split_lines};

pub struct InputFormat {
    layout: Vec<LayoutPart>,
    /// Indexed by id. An id that belongs to a repeat has an unused column.
    pub columns: Vec<InputColumn>,
    pub(super) constraints: Vec<InputConstraint>,
}

fn split_all(examples: &[impl AsRef<[u8]>]) -> Option<Vec<SplitLines<'_>>> {
    examples.iter().map(|bytes| split_lines(bytes.as_ref())).collect()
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
        let mut examples = split_all(examples)?;
        // With the shortest first, a wrong guess fails before it has cost much.
        examples.sort_by_key(Vec::len);
        let layouts = shortest_layouts(&examples).into_iter();
        let formats = layouts.filter_map(|layout| Self::with_layout(layout, &examples));
        // A layout that splits the lines wrongly mixes columns, and so loses constraints.
        formats.rev().max_by_key(|format| format.constraints.len())
    }

    /// The format that sees only lines of tokens. Only a validator can tell what is legal in it.
    pub fn unstructured(examples: &[impl AsRef<[u8]>]) -> Option<Self> {
        let repeat = |id, length, body| LayoutPart::Repeat { id, length, body };
        let tokens = repeat(1, RepeatLength::RestOfLine { leaving: 0 }, vec![LayoutPart::Token(2)]);
        let lines =
            repeat(0, RepeatLength::RestOfInput { leaving: 0 }, vec![tokens, LayoutPart::LineEnd]);
        Self::with_layout(vec![lines], &split_all(examples)?)
    }

    fn with_layout(layout: Vec<LayoutPart>, examples: &[SplitLines]) -> Option<Self> {
        let mut columns = column::of_layout(&layout);
        let read = |lines| read_whole(&layout, lines, columns.len());
        let mut inputs: Vec<_> = examples.iter().map(read).collect::<Option<_>>()?;
        column::learn(&mut columns, &inputs);
        for input in &mut inputs {
            read_numbers(input, &columns);
        }
        let constraints = infer_constraints(&columns, &inputs)?;
        Some(Self { layout, columns, constraints })
    }

    /// Returns `None` if the input does not have the layout. Its values are not checked.
    pub fn parse(&self, bytes: &[u8]) -> Option<ParsedInput> {
        let mut input = read_whole(&self.layout, &split_lines(bytes)?, self.columns.len())?;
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
