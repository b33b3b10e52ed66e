//! The format of a problem's inputs, learned from examples.
//!
//! Nobody writes a validator during a contest, so the generator's own inputs are the only account of
//! what is legal. [`InputFormat::learn`] draws three things from them:
//!
//! 1. The layout: which lines and tokens come, and which numbers count them (`layout`, `infer`).
//! 2. Each column's domain: the values that one place in the layout takes (`domain`).
//! 3. The constraints between values, such as `l <= r`, a permutation or a tree (`constraint`, `discover`).
//!
//! An input can then be parsed, given fewer or more items (`dimensions`, `indices`, `resize`) or
//! other values, and mended so that it meets the constraints again (`mend`). Whatever holds in every
//! example is taken to be required. A coincidence then only narrows the choice of inputs, and never
//! makes one illegal.

mod constraint;
mod dimensions;
mod discover;
mod domain;
mod graph;
mod indices;
mod infer;
mod layout;
mod mend;
mod parsed;
mod resize;
#[cfg(test)]
mod tests;

use self::constraint::InputConstraint;
pub use self::domain::{ColumnDomain, NumberDomain};
pub use self::layout::{ColumnId, integer};
use self::layout::{CountRule, LayoutPart, RepeatId, RepeatLength, split_lines};
pub use self::parsed::ParsedInput;
pub use self::resize::IndexPolicy;

pub struct InputFormat {
    layout: Vec<LayoutPart>,
    /// By id. The ids that belong to repeats have an unused column.
    pub columns: Vec<InputColumn>,
    constraints: Vec<InputConstraint>,
}

/// One place in the layout, such as "the first number on each edge's line".
#[derive(Clone, Default)]
pub struct InputColumn {
    pub domain: ColumnDomain,
    /// Whether its value is the length of a list or a word, or the number of things that indices point at.
    pub is_count: bool,
    /// Whether its value decides what follows it on the line, as the type of a query does.
    pub is_tag: bool,
    /// The repeats that it lies in, the outermost first.
    repeats: Vec<RepeatId>,
    /// The earlier columns that have exactly one value wherever this one has.
    visible: Vec<ColumnId>,
    /// What counts the letters of its words.
    word_length: Option<CountRule>,
}

impl InputColumn {
    pub fn is_repeated(&self) -> bool {
        !self.repeats.is_empty()
    }
}

/// Fills in where each column of `parts` lies. `at` describes the place where `parts` start.
fn place_columns(parts: &[LayoutPart], mut at: InputColumn, columns: &mut Vec<InputColumn>) {
    let add = |column: InputColumn, id: ColumnId, columns: &mut Vec<InputColumn>| {
        columns.resize(columns.len().max(id + 1), InputColumn::default());
        columns[id] = column;
    };
    for part in parts {
        match part {
            LayoutPart::LineEnd => {}
            LayoutPart::Token(id) => {
                add(at.clone(), *id, columns);
                at.visible.push(*id);
            }
            LayoutPart::Tagged { tag, variants } => {
                add(InputColumn { is_tag: true, ..at.clone() }, *tag, columns);
                variants.iter().for_each(|(_, rest)| place_columns(rest, at.clone(), columns));
            }
            LayoutPart::Repeat { id, length, body } => {
                if let RepeatLength::Counted(count) = length {
                    columns[count.column].is_count = true;
                }
                let repeats = [&at.repeats[..], &[*id]].concat();
                place_columns(body, InputColumn { repeats, ..at.clone() }, columns);
            }
        }
    }
}

impl InputFormat {
    /// Gives nothing if no layout explains all the examples.
    pub fn learn(examples: &[&[u8]]) -> Option<Self> {
        let mut split: Vec<_> =
            examples.iter().map(|bytes| split_lines(bytes)).collect::<Option<_>>()?;
        // A wrong guess then fails on a small example, before it has cost much.
        split.sort_by_key(Vec::len);
        let formats =
            infer::layouts(&split).into_iter().filter_map(|layout| Self::of(layout, examples));
        // A layout that splits the lines wrongly mixes columns, and so loses constraints.
        formats.rev().max_by_key(|format| format.constraints.len())
    }

    /// The format that sees only lines of tokens. Only a validator can tell what is legal in it.
    pub fn unstructured(examples: &[&[u8]]) -> Option<Self> {
        let repeat = |id, length, body| LayoutPart::Repeat { id, length, body };
        let tokens = repeat(1, RepeatLength::RestOfLine { leaving: 0 }, vec![LayoutPart::Token(2)]);
        let line = vec![tokens, LayoutPart::LineEnd];
        Self::of(vec![repeat(0, RepeatLength::RestOfInput { leaving: 0 }, line)], examples)
    }

    fn of(layout: Vec<LayoutPart>, examples: &[&[u8]]) -> Option<Self> {
        let mut columns = Vec::new();
        place_columns(&layout, InputColumn::default(), &mut columns);
        let mut format = Self { layout, columns, constraints: Vec::new() };
        let read = examples.iter().map(|bytes| format.read(bytes));
        let mut inputs: Vec<_> = read.collect::<Option<_>>()?;
        domain::learn(&mut format.columns, &inputs);
        inputs.iter_mut().for_each(|input| input.read_numbers(&format.columns));
        format.constraints = discover::constraints(&format.columns, &inputs)?;
        Some(format)
    }

    fn read(&self, bytes: &[u8]) -> Option<ParsedInput> {
        layout::read_whole(&self.layout, &split_lines(bytes)?, self.columns.len())
    }

    /// Gives nothing if the input does not have the layout. Its values are not checked.
    pub fn parse(&self, bytes: &[u8]) -> Option<ParsedInput> {
        let mut input = self.read(bytes)?;
        input.read_numbers(&self.columns);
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
            (cell.text, cell.number) = (domain.write(number), Some(number));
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
