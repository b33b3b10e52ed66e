//! Finds the shortest layouts that explain a set of examples.
//!
//! The search reads all the examples side by side. At each line it tries every earlier number as
//! the count of what follows, and then tries the line as a single one. The body of a repeat is
//! guessed from its first item, and then checked on the others.

use std::cell::Cell;
use std::collections::BTreeMap;

use super::layout::{
    ColumnId, CountRule, LayoutPart, LayoutReader, RepeatLength, SplitLines, integer,
};

/// The most lines and repeats that a layout may have.
const MAX_ELEMENTS: usize = 14;
const MAX_DEPTH: usize = 3;
/// A longer line is a list, and not a record of separate fields.
const MAX_FIELDS: usize = 8;
const MAX_TAGS: usize = 8;
/// A repeated line is guessed from this many of its occurrences in each example.
const SAMPLED_LINES: usize = 24;
/// The search stops at this many layouts that are equally short.
const MAX_LAYOUTS: usize = 4;
/// The search gives up after reading this many lines for each example, besides reading it 50 times over.
const WORK: usize = 4000;

/// What the search may leave unexplained by a count. Each level is tried only if those before it fail.
#[derive(Clone, Copy, PartialEq)]
enum Uncounted {
    Nothing,
    /// Records go on until the input ends, or until its closing line.
    Records,
    /// A list goes on until its line ends.
    Tokens,
}

/// The start of a layout, or of a repeat's body, and how far it has read in each example.
#[derive(Clone)]
struct PartialLayout<'a> {
    parts: Vec<LayoutPart>,
    readers: Vec<LayoutReader<'a>>,
    names: ColumnNames,
    elements_left: usize,
    depth: usize,
}

#[derive(Clone, Default)]
struct ColumnNames {
    /// The columns that could count what comes next.
    visible: Vec<ColumnId>,
    next_id: usize,
}

impl ColumnNames {
    fn fresh(&mut self) -> usize {
        self.next_id += 1;
        self.next_id - 1
    }

    fn list(&mut self, length: RepeatLength) -> LayoutPart {
        LayoutPart::Repeat { id: self.fresh(), length, body: vec![LayoutPart::Token(self.fresh())] }
    }

    fn field(&mut self) -> LayoutPart {
        self.visible.push(self.next_id);
        LayoutPart::Token(self.fresh())
    }
}

fn all_equal<T: PartialEq>(mut values: impl Iterator<Item = T>) -> bool {
    values.next().is_none_or(|first| values.all(|value| value == first))
}

/// The layout of the rest of a line, from the places where that line occurs.
fn plain_line(mut rows: Vec<LayoutReader>, names: &mut ColumnNames) -> Option<Vec<LayoutPart>> {
    let mut parts = Vec::new();
    loop {
        let widths: Vec<_> = rows.iter().map(|row| row.rest_of_line().len()).collect();
        let fixed = all_equal(widths.iter()).then_some(*widths.first()?);
        if fixed == Some(0) {
            parts.push(LayoutPart::LineEnd);
            return Some(parts);
        }
        let counts_the_rest = |at: usize| {
            rows.iter().zip(&widths).all(|(row, &width)| {
                row.rest_of_line().get(at).and_then(|token| integer(token))
                    == Some(width as i128 - at as i128 - 1)
            })
        };
        let has_own_count = fixed.is_none_or(|width| width > 3) && (0..3).any(counts_the_rest);
        let count = CountRule::all_for(&names.visible).into_iter().find(|&count| {
            (count.is_plain() || (fixed.is_none() && !has_own_count))
                && rows.iter().zip(&widths).all(|(row, &width)| row.length_by(count) == Some(width))
        });
        let part = match (count, fixed) {
            (Some(count), None | Some(3..)) => names.list(RepeatLength::Counted(count)),
            (_, Some(width)) if width > MAX_FIELDS && !has_own_count => {
                names.list(RepeatLength::Fixed(width))
            }
            _ if fixed.is_some() || parts.len() < MAX_FIELDS => names.field(),
            _ => return None,
        };
        rows.iter_mut().try_for_each(|row| row.read(std::slice::from_ref(&part), None))?;
        parts.push(part);
    }
}

/// A line that is a list with no count, and that may end with a closing token.
fn uncounted_line(rows: &[LayoutReader], names: &mut ColumnNames) -> Vec<LayoutPart> {
    let last_tokens = || rows.iter().map(|row| row.rest_of_line().last());
    let is_closed =
        rows.len() > 2 && all_equal(last_tokens()) && last_tokens().all(|last| last.is_some());
    let list = names.list(RepeatLength::RestOfLine { leaving: is_closed.into() });
    [Some(list), is_closed.then(|| names.field()), Some(LayoutPart::LineEnd)]
        .into_iter()
        .flatten()
        .collect()
}

/// The layout of a repeated line that is of one of a few kinds, such as `1 l r` or `2 i x`.
fn tagged_line(rows: &[LayoutReader], names: &mut ColumnNames) -> Option<Vec<LayoutPart>> {
    let mut by_tag = BTreeMap::<_, Vec<_>>::new();
    for row in rows {
        by_tag.entry(*row.rest_of_line().first()?).or_default().push(row);
    }
    let tags = by_tag.len();
    if !(2..=MAX_TAGS).contains(&tags) || rows.len() <= tags {
        return None;
    }
    let fields = || rows.iter().flat_map(|row| &row.rest_of_line()[1..]);
    let is_likely = match by_tag.keys().map(|tag| integer(tag)).collect::<Option<Vec<_>>>() {
        Some(numbers) if numbers.iter().any(|number| !(0..=MAX_TAGS as i128).contains(number)) => {
            false
        }
        // Lines of several widths may instead start with their own count.
        _ if !all_equal(rows.iter().map(|row| row.rest_of_line().len())) => {
            plain_line(rows.to_vec(), &mut names.clone()).is_none() || tags == 2
        }
        _ if rows.len() < 3 * tags => false,
        Some(_) => {
            tags <= 4
                && fields()
                    .any(|token| integer(token).is_none_or(|number| number > 2 * tags as i128))
        }
        None => fields().next().is_some(),
    };
    if !is_likely {
        return None;
    }
    let tag = names.fresh();
    let mut variants = Vec::new();
    for (text, rows) in by_tag {
        let mut rows: Vec<_> = rows.into_iter().cloned().collect();
        rows.iter_mut().try_for_each(|row| row.read(&[LayoutPart::Token(tag)], None))?;
        let mut own = names.clone();
        variants.push((text.to_vec(), plain_line(rows, &mut own)?));
        names.next_id = own.next_id;
    }
    Some(vec![LayoutPart::Tagged { tag, variants }])
}

/// The height of a grid that no number gives: how many lines ahead are alike in every example.
fn fixed_heights(readers: &[LayoutReader]) -> Vec<usize> {
    let shape = |line: &Vec<&[u8]>| match line[..] {
        [word] if word.len() >= 3 && (word.len() > 6 || integer(word).is_none()) => {
            Some((1, word.len()))
        }
        [_, _, _, ..] => Some((line.len(), 0)),
        _ => None,
    };
    let Some(first) = readers[0].lines_left().first().and_then(shape) else { return Vec::new() };
    let alike = |reader: &LayoutReader| {
        reader.lines_left().iter().take_while(|line| shape(line) == Some(first)).count()
    };
    let most = readers.iter().map(alike).min().unwrap_or(0);
    // If every example holds several grids, a square is the likeliest shape for one.
    let side = first.0.max(first.1);
    let mut heights: Vec<_> =
        [side, most].into_iter().filter(|height| (3..=most).contains(height)).collect();
    heights.dedup();
    heights
}

/// Told of each layout that fits so far. It returns true to end the search.
type OnLayout<'a, 'b> = &'b mut dyn FnMut(&PartialLayout<'a>) -> bool;

struct LayoutSearch {
    uncounted: Uncounted,
    work_left: Cell<usize>,
}

impl LayoutSearch {
    fn spend(&self, lines: usize) -> bool {
        self.work_left.set(self.work_left.get().saturating_sub(lines));
        self.work_left.get() > 0
    }

    /// The layouts that one line could have, each with the names that it leaves.
    fn lines(
        &self,
        rows: Vec<LayoutReader>,
        names: &ColumnNames,
        is_repeated: bool,
    ) -> Vec<(Vec<LayoutPart>, ColumnNames)> {
        self.spend(rows.len());
        let [mut tagged, mut plain, mut uncounted] = [(); 3].map(|()| names.clone());
        let mut found = Vec::new();
        if is_repeated {
            found.extend(tagged_line(&rows, &mut tagged).map(|parts| (parts, tagged)));
        }
        let fallback =
            (self.uncounted == Uncounted::Tokens).then(|| uncounted_line(&rows, &mut uncounted));
        let plain = plain_line(rows, &mut plain).map(|parts| (parts, plain));
        found.extend(plain.or(fallback.map(|parts| (parts, uncounted))));
        found
    }

    /// Adds `parts` to `layout`, and goes on from there if every example has them.
    fn extend_with<'a>(
        &self,
        layout: &PartialLayout<'a>,
        parts: &[LayoutPart],
        names: ColumnNames,
        elements_left: usize,
        found: OnLayout<'a, '_>,
    ) -> bool {
        let mut readers = Vec::new();
        for before in &layout.readers {
            let mut reader = before.clone();
            let fits = reader.read(parts, None).is_some();
            if !self.spend(1 + reader.line - before.line) || !fits {
                return false;
            }
            readers.push(reader);
        }
        let parts = [&layout.parts, parts].concat();
        let longer = PartialLayout { parts, readers, names, elements_left, depth: layout.depth };
        found(&longer) || self.extend(&longer, found)
    }

    fn extend_with_repeat<'a>(
        &self,
        layout: &PartialLayout<'a>,
        length: RepeatLength,
        found: OnLayout<'a, '_>,
    ) -> bool {
        let items_at = |reader: &LayoutReader| {
            let left = reader.lines_left().len();
            match length {
                RepeatLength::Counted(count) => {
                    reader.length_by(count).filter(|&items| items <= left + 1)
                }
                RepeatLength::Fixed(items) => Some(items),
                RepeatLength::RestOfInput { leaving } | RepeatLength::RestOfLine { leaving } => {
                    left.checked_sub(leaving)
                }
            }
        };
        let Some(items) = layout.readers.iter().map(items_at).collect::<Option<Vec<_>>>() else {
            return false;
        };
        // With at most one item everywhere, nothing shows that it is a repeat.
        if items.iter().all(|&items| items < 2) {
            return false;
        }
        let mut names = layout.names.clone();
        let id = names.fresh();
        let mut finish = |body: &[LayoutPart], next_id: usize, elements_left: usize| {
            let repeat = LayoutPart::Repeat { id, length, body: body.to_vec() };
            let names = ColumnNames { next_id, ..layout.names.clone() };
            self.extend_with(layout, &[repeat], names, elements_left, found)
        };

        let sampled = |(reader, &items): (&LayoutReader<'a>, &usize)| {
            let step = items.div_ceil(SAMPLED_LINES).max(1);
            (0..items).step_by(step).map(|line| reader.skipping(line)).collect::<Vec<_>>()
        };
        let rows = layout.readers.iter().zip(&items).flat_map(sampled).collect();
        for (body, after) in self.lines(rows, &names, true) {
            if finish(&body, after.next_id, layout.elements_left - 2) {
                return true;
            }
        }
        if matches!(length, RepeatLength::Fixed(_))
            || layout.depth + 1 >= MAX_DEPTH
            || layout.elements_left < 3
        {
            return false;
        }
        let entered = layout.readers.iter().zip(&items).filter(|(_, items)| **items > 0);
        let body = PartialLayout {
            parts: Vec::new(),
            readers: entered.map(|(reader, _)| reader.clone()).collect(),
            names,
            elements_left: layout.elements_left - 1,
            depth: layout.depth + 1,
        };
        self.extend(&body, &mut |longer| {
            let is_one_line = longer.elements_left + 1 == body.elements_left;
            !is_one_line && finish(&longer.parts, longer.names.next_id, longer.elements_left)
        })
    }

    /// Tries each way to go on from `layout`. Gives true if `found` ended the search.
    fn extend<'a>(&self, layout: &PartialLayout<'a>, found: OnLayout<'a, '_>) -> bool {
        let is_at_end = layout.readers.iter().all(|reader| reader.lines_left().is_empty());
        if layout.elements_left == 0 || is_at_end || !self.spend(1) {
            return false;
        }
        if layout.elements_left >= 2 {
            let mut counts = CountRule::all_for(&layout.names.visible);
            // Lists tend to come in the order of their counts.
            counts.sort_by_key(|count| count.column);
            let mut lengths: Vec<_> = counts.into_iter().map(RepeatLength::Counted).collect();
            lengths.extend(fixed_heights(&layout.readers).into_iter().map(RepeatLength::Fixed));
            if self.uncounted == Uncounted::Records && layout.depth == 0 {
                let last_lines = layout.readers.iter().map(|reader| reader.lines_left().last());
                lengths.push(RepeatLength::RestOfInput { leaving: all_equal(last_lines).into() });
            }
            if lengths.into_iter().any(|length| self.extend_with_repeat(layout, length, found)) {
                return true;
            }
        }
        let lines = self.lines(layout.readers.clone(), &layout.names, false);
        lines.into_iter().any(|(parts, names)| {
            self.extend_with(layout, &parts, names, layout.elements_left - 1, found)
        })
    }
}

pub fn layouts(examples: &[SplitLines]) -> Vec<Vec<LayoutPart>> {
    let readers: Vec<_> = examples.iter().map(|lines| LayoutReader::new(lines)).collect();
    let work = examples.iter().map(|lines| WORK + 50 * lines.len()).sum();
    let mut whole = Vec::new();
    for uncounted in [Uncounted::Nothing, Uncounted::Records, Uncounted::Tokens] {
        let search = LayoutSearch { uncounted, work_left: Cell::new(work) };
        for elements_left in 1..=MAX_ELEMENTS {
            let names = ColumnNames::default();
            let start = PartialLayout {
                parts: Vec::new(),
                readers: readers.clone(),
                names,
                elements_left,
                depth: 0,
            };
            search.extend(&start, &mut |layout| {
                if layout.readers.iter().all(|reader| reader.lines_left().is_empty()) {
                    whole.push(layout.parts.clone());
                }
                whole.len() >= MAX_LAYOUTS
            });
            if !whole.is_empty() {
                return whole;
            }
        }
    }
    whole
}
