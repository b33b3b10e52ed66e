//! The columns of a layout: where each lies, whether it counts something, and which values it takes.

use super::domain::{ColumnDomain, NumberDomain, range_of};
use super::layout::{ColumnId, CountRule, LayoutPart, RepeatId, RepeatLength};
use super::parsed::ParsedInput;

/// A larger number counts nothing that an input could list.
pub const MAX_INDEX: i128 = 1_000_000;

/// One place in the layout, such as "the first number on each edge's line".
#[derive(Clone, Default)]
pub struct InputColumn {
    pub domain: ColumnDomain,
    /// Whether its value is the length of a list or a word, or the number of things that indices point at.
    pub is_count: bool,
    /// Whether its value decides what follows it on the line, as the type of a query does.
    pub is_tag: bool,
    /// The repeats that it lies in, the outermost first.
    pub(super) repeats: Vec<RepeatId>,
    /// The earlier columns that its values can depend on: those in its own repeat, or in one around it.
    pub(super) in_scope: Vec<ColumnId>,
    /// What counts the letters of its words.
    pub(super) word_length: Option<CountRule>,
}

impl InputColumn {
    pub fn is_repeated(&self) -> bool {
        !self.repeats.is_empty()
    }
}

fn set_column(columns: &mut Vec<InputColumn>, id: ColumnId, column: InputColumn) {
    columns.resize(columns.len().max(id + 1), InputColumn::default());
    columns[id] = column;
}

/// Adds the columns of `parts`. `place` holds the repeats and the scope at the start of `parts`.
fn add_columns(parts: &[LayoutPart], mut place: InputColumn, columns: &mut Vec<InputColumn>) {
    for part in parts {
        match part {
            LayoutPart::LineEnd => {}
            LayoutPart::Token(id) => {
                set_column(columns, *id, place.clone());
                place.in_scope.push(*id);
            }
            LayoutPart::Tagged { tag, variants } => {
                set_column(columns, *tag, InputColumn { is_tag: true, ..place.clone() });
                for (_, rest) in variants {
                    add_columns(rest, place.clone(), columns);
                }
            }
            LayoutPart::Repeat { id, length, body } => {
                if let RepeatLength::Counted(count) = length {
                    columns[count.column].is_count = true;
                }
                let mut inside = place.clone();
                inside.repeats.push(*id);
                add_columns(body, inside, columns);
            }
        }
    }
}

/// A layout's columns, with no domains yet.
pub fn of_layout(layout: &[LayoutPart]) -> Vec<InputColumn> {
    let mut columns = Vec::new();
    add_columns(layout, InputColumn::default(), &mut columns);
    columns
}

/// A column's cells in all the inputs.
fn all_cells(
    inputs: &[ParsedInput],
    id: ColumnId,
) -> impl Iterator<Item = (&ParsedInput, usize)> + Clone {
    inputs.iter().flat_map(move |input| input.column(id).iter().map(move |&at| (input, at)))
}

/// The earlier number that gives the length of each of a column's words, if there is one.
fn word_length_rule(
    id: ColumnId,
    columns: &[InputColumn],
    inputs: &[ParsedInput],
) -> Option<CountRule> {
    let words = || all_cells(inputs, id);
    let lengths = range_of(words().map(|(input, at)| input.cells[at].text.len() as i128))?;
    let is_number = words().all(|(input, at)| input.cells[at].number.is_some());
    // Numbers can be as long as a count by chance, but not at several lengths.
    if is_number && lengths.end() - lengths.start() < 2 {
        return None;
    }
    let fits = |&count: &CountRule| {
        (count.is_plain() || lengths.start() != lengths.end())
            && words().all(|(input, at)| input.has_counted_length(at, count))
    };
    // Where two numbers fit, as in a square grid, the width comes last.
    let nearest_first: Vec<_> = columns[id].in_scope.iter().rev().copied().collect();
    CountRule::all_for(&nearest_first).into_iter().find(fits)
}

/// Whether the values of `id` look like indices of what `count` counts, as the ends of edges are of
/// vertices. They never pass it, and at least three come within 1 of it.
fn indexes_into(id: ColumnId, count: ColumnId, inputs: &[ParsedInput]) -> bool {
    let mut near_the_end = 0;
    for (input, at) in all_cells(inputs, id) {
        let (Some(value), Some(size)) = (input.cells[at].number, input.latest_number(count, at))
        else {
            return false;
        };
        if !(0..=size).contains(&value) || size > MAX_INDEX {
            return false;
        }
        if size - value <= 1 {
            near_the_end += 1;
        }
    }
    near_the_end >= 3
}

fn learn_domain(column: &InputColumn, tokens: &[&[u8]]) -> ColumnDomain {
    let is_counted = column.word_length.is_some();
    if !column.is_tag
        && !is_counted
        && let Some(numbers) = NumberDomain::learn(tokens, column.is_count)
    {
        return ColumnDomain::Numbers(numbers);
    }
    ColumnDomain::of_words(tokens, column.is_tag, is_counted)
}

/// Finds the counts that the layout does not show, and then each column's domain.
pub fn learn(columns: &mut [InputColumn], inputs: &[ParsedInput]) {
    for id in 0..columns.len() {
        if !columns[id].is_count
            && let Some(count) = word_length_rule(id, columns, inputs)
        {
            columns[id].word_length = Some(count);
            columns[count.column].is_count = true;
        }
    }
    // The number of vertices is a count even if no list has that length.
    for id in 0..columns.len() {
        let mut counts = columns[id].in_scope.clone();
        counts.retain(|&count| {
            columns[count].repeats.len() < columns[id].repeats.len()
                && indexes_into(id, count, inputs)
        });
        if !columns[id].is_tag && counts.iter().all(|&count| !columns[count].is_count) {
            for count in counts {
                columns[count].is_count = true;
            }
        }
    }
    for (id, column) in columns.iter_mut().enumerate() {
        let tokens: Vec<_> =
            all_cells(inputs, id).map(|(input, at)| &input.cells[at].text[..]).collect();
        column.domain = learn_domain(column, &tokens);
    }
}
