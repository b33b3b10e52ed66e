//! Finds the shortest layouts that explain a set of examples.
//!
//! The search reads all the examples side by side. At each line it tries every earlier number as
//! the count of what follows, and then tries the line as a single one. The body of a repeat is
//! guessed from its first item, and then checked on the others.

use std::cell::Cell;

use super::infer_line::{
    ColumnScope, all_equal, plain_line, short_list_line, tagged_line, uncounted_line,
};
use super::layout::{CountRule, LayoutPart, RepeatLength};
use super::reader::LayoutReader;
use crate::tokens::{SplitLines, parse_integer};

/// The most lines and repeats that a layout may have.
const MAX_ELEMENTS: usize = 14;
/// The most levels of nesting, counting the input itself as one.
const MAX_DEPTH: usize = 3;
/// A repeated line is guessed from this many of its occurrences in each example.
const SAMPLED_LINES: usize = 24;
/// The search stops at this many layouts that are equally short.
const MAX_LAYOUTS: usize = 4;
/// The search may read this many lines for each example, and 50 more for each line that it has.
const BASE_WORK: usize = 4000;

/// What the search may leave unexplained by a count. Each level is tried only if those before it fail.
#[derive(Clone, Copy, PartialEq)]
pub enum Uncounted {
    Nothing,
    /// Records go on until the input ends, or until its closing line.
    Records,
    /// A list goes on until its line ends.
    Tokens,
}

impl Uncounted {
    pub const ALL: [Self; 3] = [Self::Nothing, Self::Records, Self::Tokens];
}

/// The start of a layout, or of a repeat's body, and how far it has read in each example.
#[derive(Clone)]
struct PartialLayout<'a> {
    parts: Vec<LayoutPart>,
    readers: Vec<LayoutReader<'a>>,
    scope: ColumnScope,
    elements_left: usize,
    depth: usize,
}

/// The height of a grid that no number gives: how many lines ahead are alike in every example.
fn fixed_heights(readers: &[LayoutReader]) -> Vec<usize> {
    let shape = |line: &Vec<&[u8]>| match line[..] {
        [word] if word.len() >= 3 && (word.len() > 6 || parse_integer(word).is_none()) => {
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
    /// Charges for reading some lines, and returns whether the search may go on.
    fn spend(&self, lines: usize) -> bool {
        self.work_left.set(self.work_left.get().saturating_sub(lines));
        self.work_left.get() > 0
    }

    /// The layouts that one line could have, each with the scope after it.
    fn lines(
        &self,
        rows: Vec<LayoutReader>,
        scope: &ColumnScope,
        is_repeated: bool,
    ) -> Vec<(Vec<LayoutPart>, ColumnScope)> {
        self.spend(rows.len());
        let mut found = Vec::new();
        let mut after = scope.clone();
        if is_repeated && let Some(parts) = tagged_line(&rows, &mut after) {
            found.push((parts, after));
        }
        let mut after = scope.clone();
        if let Some(parts) = plain_line(rows.clone(), &mut after) {
            found.push((parts, after));
        } else if self.uncounted == Uncounted::Tokens {
            let mut after = scope.clone();
            found.push((uncounted_line(&rows, &mut after), after));
        }
        let mut after = scope.clone();
        if let Some(parts) = short_list_line(&rows, &mut after) {
            found.push((parts, after));
        }
        found
    }

    /// Adds `parts` to `layout`, and goes on from there if every example has them.
    fn extend_with<'a>(
        &self,
        layout: &PartialLayout<'a>,
        parts: &[LayoutPart],
        scope: ColumnScope,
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
        let longer = PartialLayout { parts, readers, scope, elements_left, depth: layout.depth };
        found(&longer) || self.extend(&longer, found)
    }

    /// Tries a repeat of this length next: first with one line as its body, and then with several.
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
        let mut scope = layout.scope.clone();
        let id = scope.new_id();
        let mut finish = |body: &[LayoutPart], next_id: usize, elements_left: usize| {
            let repeat = LayoutPart::Repeat { id, length, body: body.to_vec() };
            let scope = ColumnScope { next_id, ..layout.scope.clone() };
            self.extend_with(layout, &[repeat], scope, elements_left, found)
        };

        let sampled = |(reader, &items): (&LayoutReader<'a>, &usize)| {
            let step = items.div_ceil(SAMPLED_LINES).max(1);
            (0..items).step_by(step).map(|line| reader.skipping(line)).collect::<Vec<_>>()
        };
        let rows = layout.readers.iter().zip(&items).flat_map(sampled).collect();
        for (body, after) in self.lines(rows, &scope, true) {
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
            scope,
            elements_left: layout.elements_left - 1,
            depth: layout.depth + 1,
        };
        self.extend(&body, &mut |longer| {
            let is_one_line = longer.elements_left + 1 == body.elements_left;
            !is_one_line && finish(&longer.parts, longer.scope.next_id, longer.elements_left)
        })
    }

    /// Tries each way to go on from `layout`. Returns true if `found` ended the search.
    fn extend<'a>(&self, layout: &PartialLayout<'a>, found: OnLayout<'a, '_>) -> bool {
        let is_at_end = layout.readers.iter().all(|reader| reader.lines_left().is_empty());
        if layout.elements_left == 0 || is_at_end || !self.spend(1) {
            return false;
        }
        if layout.elements_left >= 2 {
            let mut counts = CountRule::all_for(&layout.scope.columns);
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
        let lines = self.lines(layout.readers.clone(), &layout.scope, false);
        lines.into_iter().any(|(parts, scope)| {
            self.extend_with(layout, &parts, scope, layout.elements_left - 1, found)
        })
    }
}

/// Allows one more element at a time, so that the first layouts to be found are the shortest.
pub fn shortest_layouts(examples: &[SplitLines], levels: &[Uncounted]) -> Vec<Vec<LayoutPart>> {
    let readers: Vec<_> = examples.iter().map(|lines| LayoutReader::new(lines)).collect();
    let work = examples.iter().map(|lines| BASE_WORK + 50 * lines.len()).sum();
    let mut complete = Vec::new();
    for &uncounted in levels {
        let search = LayoutSearch { uncounted, work_left: Cell::new(work) };
        for elements_left in 1..=MAX_ELEMENTS {
            let scope = ColumnScope::default();
            let start = PartialLayout {
                parts: Vec::new(),
                readers: readers.clone(),
                scope,
                elements_left,
                depth: 0,
            };
            search.extend(&start, &mut |layout| {
                if layout.readers.iter().all(|reader| reader.lines_left().is_empty()) {
                    complete.push(layout.parts.clone());
                }
                complete.len() >= MAX_LAYOUTS
            });
            if !complete.is_empty() {
                return complete;
            }
        }
    }
    complete
}
