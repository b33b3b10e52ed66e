//! Gives an input fewer or more items, and keeps its counts and indices true.

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;

use super::column::MAX_INDEX;
use super::dimensions::Dimension;
use super::format::InputFormat;
use super::graph::{DisjointSets, EdgeList};
use super::layout::CountRule;
use super::parsed::{InputCell, ParsedInput, render};

/// What becomes of the numbers that point at items, when some of those items are dropped.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum IndexPolicy {
    /// An index follows its item, or moves to a neighbour if that is gone. A graph's edges are contracted.
    Renumber,
    /// What points at a dropped item is dropped too. A permutation keeps its cycles.
    DropWithItem,
    /// The numbers are not indices after all, and are only kept within their bounds.
    Keep,
}

impl CountRule {
    /// The items of a list that go with a range of a dimension's elements. Where the list has one
    /// item fewer than the count, the first element has none, as the root of a tree has no parent.
    fn items_of(self, elements: &Range<usize>) -> Range<usize> {
        let start =
            (elements.start * self.scale as usize).saturating_add_signed(self.offset as isize);
        start..start + elements.len() * self.scale as usize
    }
}

/// The number that each of `size` elements has once `dropped` are gone. A dropped one takes the
/// number of the nearest that is left.
fn renumbered(size: usize, dropped: &Range<usize>) -> Vec<usize> {
    let new = |element: usize| {
        if element < dropped.start {
            element
        } else if element < dropped.end {
            dropped.start.saturating_sub(1)
        } else {
            element - dropped.len()
        }
    };
    (0..size).map(new).collect()
}

/// Follows `next` from each dropped element until it comes to one that is kept, and numbers it as that one.
fn follow_links(numbers: &mut [usize], next: &[Option<usize>], dropped: &Range<usize>) {
    let mut sets = DisjointSets::new(numbers.len());
    for element in dropped.clone() {
        if let Some(next) = next[element] {
            sets.join(element, next);
        }
    }
    for element in dropped.clone() {
        numbers[element] = numbers[sets.root(element)];
    }
}

impl InputFormat {
    /// The cells to which a count applies: those up to the next cell of its column.
    fn scope_of(input: &ParsedInput, dimension: &Dimension, count: usize) -> Range<usize> {
        let end = input.cells.len();
        count..input.column_in(dimension.id, count + 1..end).first().copied().unwrap_or(end)
    }

    /// Drops a range of a dimension's items, and repairs what that breaks.
    pub fn without_range(
        &self,
        input: &ParsedInput,
        dimension: &Dimension,
        dropped: Range<usize>,
        policy: IndexPolicy,
    ) -> Option<ParsedInput> {
        let mut removal = ItemRemoval {
            format: self,
            input,
            dimension,
            changed: input.clone(),
            items: HashSet::new(),
            dropped,
        };
        for &(at, count) in &dimension.words {
            let (text, letters) =
                (&mut removal.changed.cells[at].text, count.items_of(&removal.dropped));
            if letters.end > text.len() || letters.len() >= text.len() {
                return None;
            }
            text.drain(letters);
        }
        for &(list, count) in &dimension.lists {
            removal.items.extend(count.items_of(&removal.dropped).map(|index| (list, index)));
        }
        if let Some(count) = dimension.count {
            self.set_number(
                &mut removal.changed,
                count,
                (dimension.size - removal.dropped.len()) as i128,
            );
            removal.move_indices(Self::scope_of(input, dimension, count), policy)?;
        }
        let lowered = if dimension.count.is_some() { Some(dimension.id) } else { None };
        Some(self.repair(self.without_items(removal.changed, &removal.items, lowered)?))
    }

    /// Gives a dimension `size` items, by dropping its last ones or by repeating them all in turn.
    /// A larger input is not repaired, as a validator may not ask for what the examples had by chance.
    /// `pick` gives a number below its argument: the vertex that a new one in a tree is joined to.
    pub fn resized(
        &self,
        input: &ParsedInput,
        dimension: &Dimension,
        size: usize,
        pick: &mut dyn FnMut(usize) -> usize,
    ) -> Option<ParsedInput> {
        if size == dimension.size {
            return Some(input.clone());
        }
        if size < dimension.size && (dimension.has_items() || dimension.size <= MAX_INDEX as usize)
        {
            return self.without_range(
                input,
                dimension,
                size..dimension.size,
                IndexPolicy::Renumber,
            );
        }
        self.grown(input, dimension, size, pick)
    }

    fn grown(
        &self,
        input: &ParsedInput,
        dimension: &Dimension,
        size: usize,
        pick: &mut dyn FnMut(usize) -> usize,
    ) -> Option<ParsedInput> {
        let mut changed = input.clone();
        if let Some(at) = dimension.count {
            self.set_number(&mut changed, at, size as i128);
        }
        for &(at, count) in &dimension.words {
            let letters = input.cells[at].text.iter().cycle().take(count.length(size as i128)?);
            changed.cells[at].text = letters.copied().collect();
        }
        // New cells, by the cell that they follow. Inner lists grow first, so that outer ones copy them whole.
        let mut added = BTreeMap::<usize, Vec<InputCell>>::new();
        let with_added =
            |cells: Range<usize>, added: &BTreeMap<usize, Vec<InputCell>>| -> Vec<InputCell> {
                cells
                    .flat_map(|at| {
                        [&changed.cells[at]].into_iter().chain(added.get(&at).into_iter().flatten())
                    })
                    .cloned()
                    .collect()
            };
        for &(list, count) in dimension.lists.iter().rev() {
            let list = &input.lists[list];
            let tree = self.graphs_on(dimension.id).find(|edges| edges.within == list.repeat);
            let (mut cells, old) = (Vec::new(), list.items.len());
            for index in old..count.length(size as i128)? {
                let mut item = with_added(list.items.get(index % old.max(1))?.clone(), &added);
                if let Some(edges) = tree {
                    let vertex = dimension.size + index - old;
                    for cell in &mut item {
                        let end = if cell.column == Some(edges.to) && edges.from.is_some() {
                            vertex
                        } else if cell.column == Some(edges.from.unwrap_or(edges.to)) {
                            pick(vertex)
                        } else {
                            continue;
                        };
                        cell.text = (end as i128 + edges.first_vertex).to_string().into_bytes();
                    }
                }
                cells.extend(item);
            }
            added.entry(list.cells().end - 1).or_default().extend(cells);
        }
        self.parse(&render(with_added(0..input.cells.len(), &added).iter()))
    }
}

/// The state of [`InputFormat::without_range`] while it updates the indices.
struct ItemRemoval<'a> {
    format: &'a InputFormat,
    input: &'a ParsedInput,
    dimension: &'a Dimension,
    dropped: Range<usize>,
    /// The input with its new values, but still with all its cells.
    changed: ParsedInput,
    /// The items that are to go, each as its list and its index there.
    items: HashSet<(usize, usize)>,
}

impl ItemRemoval<'_> {
    /// Merges each dropped vertex into a neighbour, so that a tree stays a tree. Gives each vertex's new number.
    fn contract(&mut self, edges: EdgeList, scope: &Range<usize>) -> Option<Vec<usize>> {
        let (input, dropped) = (self.input, &self.dropped);
        let mut lists = input.lists.iter().enumerate();
        let (index, list) = lists
            .find(|(_, list)| list.repeat == edges.within && scope.contains(&(list.start - 1)))?;
        let (vertices, graph) = edges.graph(input, list)?;
        let mut numbers = renumbered(vertices, dropped);
        if edges.from.is_none() {
            let mut parents = vec![None; vertices];
            for [child, parent] in graph.into_iter().flatten() {
                parents[child] = Some(parent);
            }
            follow_links(&mut numbers, &parents, dropped);
            return Some(numbers);
        }
        self.items.retain(|&(list, _)| list != index);
        let mut sets = DisjointSets::new(vertices);
        for (item, [a, b]) in graph.into_iter().flatten().enumerate() {
            let (gone, into) = if dropped.contains(&sets.root(b)) { (b, a) } else { (a, b) };
            if dropped.contains(&sets.root(gone)) && sets.join(gone, into) {
                self.items.insert((index, item));
            }
        }
        Some((0..vertices).map(|vertex| numbers[sets.root(vertex)]).collect())
    }

    /// Numbers what is left of a permutation from `first` again, in the same order of size.
    fn renumber_permutation(&mut self, cells: &[usize], first: i128) {
        let is_kept = |&&at: &&usize| {
            self.input.cells[at].item.is_none_or(|item| !self.items.contains(&item))
        };
        let mut kept: Vec<_> = cells.iter().filter(is_kept).copied().collect();
        kept.sort_by_key(|&at| self.input.cells[at].number);
        for (at, rank) in kept.into_iter().zip(first..) {
            self.format.set_number(&mut self.changed, at, rank);
        }
    }

    /// Updates the indices in `scope`. With no indices all policies give one result, so all but
    /// `Renumber` then return `None`.
    fn move_indices(&mut self, scope: Range<usize>, policy: IndexPolicy) -> Option<()> {
        let (format, input, size) = (self.format, self.input, self.dimension.size);
        let indices = format.index_columns(self.dimension.id);
        if indices.is_empty() {
            return if policy == IndexPolicy::Renumber { Some(()) } else { None };
        }
        if policy == IndexPolicy::Keep {
            return Some(());
        }
        // One end of each edge can look like a list of parents by chance.
        let graph = format.graphs_on(self.dimension.id).min_by_key(|edges| edges.from.is_none());
        let numbers = match graph {
            Some(edges) if policy == IndexPolicy::Renumber => self.contract(edges, &scope)?,
            _ => renumbered(size, &self.dropped),
        };
        for (column, first) in indices {
            let cells = input.column_in(column, scope.clone());
            let element = |at: usize| {
                usize::try_from(input.cells[at].number? - first)
                    .ok()
                    .filter(|&element| element < size)
            };
            let is_own = |at: usize| {
                input.cells[at]
                    .item
                    .is_some_and(|(list, _)| self.dimension.lists.iter().any(|own| own.0 == list))
            };
            let mut numbers = numbers.clone();
            // Each element points at another, as in a permutation or a list of successors.
            if cells.len() == size && is_own(cells[0]) && graph.is_none() {
                if format.is_distinct(column) && policy == IndexPolicy::Renumber {
                    self.renumber_permutation(cells, first);
                    continue;
                }
                follow_links(
                    &mut numbers,
                    &cells.iter().map(|&at| element(at)).collect::<Vec<_>>(),
                    &self.dropped,
                );
            }
            for (at, element) in cells.iter().filter_map(|&at| Some((at, element(at)?))) {
                if policy == IndexPolicy::DropWithItem
                    && self.dropped.contains(&element)
                    && !is_own(at)
                {
                    self.items.extend(input.cells[at].item);
                }
                format.set_number(&mut self.changed, at, numbers[element] as i128 + first);
            }
        }
        Some(())
    }
}
