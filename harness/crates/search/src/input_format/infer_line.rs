//! Guesses the layout of one line, from the places where that line occurs in the examples.

use std::collections::BTreeMap;

use super::layout::{ColumnId, CountRule, LayoutPart, RepeatLength};
use super::reader::LayoutReader;
use crate::tokens::parse_integer;

/// A longer line is a list, and not a record of separate fields.
const MAX_FIELDS: usize = 8;
/// The most kinds of line that a first token can choose between.
const MAX_TAGS: usize = 8;

/// The columns that a layout has so far.
#[derive(Clone, Default)]
pub struct ColumnScope {
    /// The columns that could count what comes next.
    pub columns: Vec<ColumnId>,
    pub next_id: usize,
}

impl ColumnScope {
    pub fn new_id(&mut self) -> usize {
        self.next_id += 1;
        self.next_id - 1
    }

    fn list(&mut self, length: RepeatLength) -> LayoutPart {
        LayoutPart::Repeat {
            id: self.new_id(),
            length,
            body: vec![LayoutPart::Token(self.new_id())],
        }
    }

    fn field(&mut self) -> LayoutPart {
        self.columns.push(self.next_id);
        LayoutPart::Token(self.new_id())
    }
}

pub fn all_equal<T: PartialEq>(mut values: impl Iterator<Item = T>) -> bool {
    values.next().is_none_or(|first| values.all(|value| value == first))
}

/// The layout of the rest of a line, from the places where that line occurs.
pub fn plain_line(mut rows: Vec<LayoutReader>, scope: &mut ColumnScope) -> Option<Vec<LayoutPart>> {
    let mut parts = Vec::new();
    loop {
        let widths: Vec<_> = rows.iter().map(|row| row.rest_of_line().len()).collect();
        let first_width = *widths.first()?;
        let fixed_width = if all_equal(widths.iter()) { Some(first_width) } else { None };
        if fixed_width == Some(0) {
            parts.push(LayoutPart::LineEnd);
            return Some(parts);
        }
        let counts_the_rest = |index: usize| {
            rows.iter().zip(&widths).all(|(row, &width)| {
                row.rest_of_line().get(index).and_then(|token| parse_integer(token))
                    == Some(width as i128 - index as i128 - 1)
            })
        };
        let has_own_count =
            fixed_width.is_none_or(|width| width > 3) && (0..3).any(counts_the_rest);
        let count = CountRule::all_for(&scope.columns).into_iter().find(|&count| {
            (count.is_plain() || (fixed_width.is_none() && !has_own_count))
                && rows.iter().zip(&widths).all(|(row, &width)| row.length_by(count) == Some(width))
        });
        let part = match (count, fixed_width) {
            (Some(count), None | Some(3..)) => scope.list(RepeatLength::Counted(count)),
            (_, Some(width)) if width > MAX_FIELDS && !has_own_count => {
                scope.list(RepeatLength::Fixed(width))
            }
            _ if fixed_width.is_some() || parts.len() < MAX_FIELDS => scope.field(),
            _ => return None,
        };
        for row in &mut rows {
            row.read(std::slice::from_ref(&part), None)?;
        }
        parts.push(part);
    }
}

/// A line that was seen only once, with one or two tokens, may be a list although it looks like fields.
pub fn short_list_line(rows: &[LayoutReader], scope: &mut ColumnScope) -> Option<Vec<LayoutPart>> {
    let ([row], Some(&column)) = (rows, scope.columns.last()) else { return None };
    let (count, width) = (CountRule { column, scale: 1, offset: 0 }, row.rest_of_line().len());
    if width > 2 || row.length_by(count) != Some(width) {
        return None;
    }
    Some(vec![scope.list(RepeatLength::Counted(count)), LayoutPart::LineEnd])
}

/// A line that is a list with no count, and that may end with a closing token.
pub fn uncounted_line(rows: &[LayoutReader], scope: &mut ColumnScope) -> Vec<LayoutPart> {
    let last_tokens = || rows.iter().map(|row| row.rest_of_line().last());
    let is_closed =
        rows.len() > 2 && all_equal(last_tokens()) && last_tokens().all(|last| last.is_some());
    let list = scope.list(RepeatLength::RestOfLine { leaving: is_closed.into() });
    let mut parts = vec![list];
    if is_closed {
        parts.push(scope.field());
    }
    parts.push(LayoutPart::LineEnd);
    parts
}

/// Whether the `first_tokens` that some lines have are likelier to be tags than data.
fn starts_with_tag<'a>(
    rows: &[LayoutReader],
    first_tokens: impl ExactSizeIterator<Item = &'a [u8]>,
    scope: &ColumnScope,
) -> bool {
    let tags = first_tokens.len();
    if !(2..=MAX_TAGS).contains(&tags) || rows.len() <= tags {
        return false;
    }
    // Tags are all small numbers, or all words.
    let numbers: Vec<_> = first_tokens.filter_map(parse_integer).collect();
    let small = numbers.iter().filter(|&number| (0..=MAX_TAGS as i128).contains(number));
    if !numbers.is_empty() && small.count() < tags {
        return false;
    }
    if !all_equal(rows.iter().map(|row| row.rest_of_line().len())) {
        // Lines of several widths may instead start with their own count.
        return tags == 2 || plain_line(rows.to_vec(), &mut scope.clone()).is_none();
    }
    if rows.len() < 3 * tags {
        return false;
    }
    let mut fields = rows.iter().flat_map(|row| &row.rest_of_line()[1..]);
    if numbers.is_empty() {
        return fields.next().is_some();
    }
    // A small number among other small numbers is more likely a vertex.
    tags <= 4
        && fields.any(|token| parse_integer(token).is_none_or(|number| number > 2 * tags as i128))
}

/// The layout of a repeated line that is of one of a few kinds, such as `1 l r` or `2 i x`.
pub fn tagged_line(rows: &[LayoutReader], scope: &mut ColumnScope) -> Option<Vec<LayoutPart>> {
    let mut by_tag = BTreeMap::<_, Vec<_>>::new();
    for row in rows {
        by_tag.entry(*row.rest_of_line().first()?).or_default().push(row);
    }

    if !starts_with_tag(rows, by_tag.keys().copied(), scope) {
        return None;
    }
    let tag = scope.new_id();
    let mut variants = Vec::new();
    for (text, rows) in by_tag {
        let mut rows: Vec<_> = rows.into_iter().cloned().collect();
        for row in &mut rows {
            row.read(&[LayoutPart::Token(tag)], None)?;
        }
        let mut own = scope.clone();
        variants.push((text.to_vec(), plain_line(rows, &mut own)?));
        scope.next_id = own.next_id;
    }
    Some(vec![LayoutPart::Tagged { tag, variants }])
}
