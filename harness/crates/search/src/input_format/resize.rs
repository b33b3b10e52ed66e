//! Gives an input fewer or more items, and keeps its counts and indices true.

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;

use super::dimensions::Dimension;
use super::domain::MAX_INDEX;
use super::graph::{EdgeList, VertexSets};
use super::layout::{ColumnId, CountRule, RepeatLength};
use super::parsed::{InputCell, render};
use super::{InputFormat, ParsedInput};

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
    /// The items that go with a range of the things that are counted. Where there is one item
    /// fewer than the count, the first thing has none, as the root of a tree has no parent.
    fn items_of(self, things: &Range<usize>) -> Range<usize> {
        let start =
            (things.start * self.scale as usize).saturating_add_signed(self.offset as isize);
        start..start + things.len() * self.scale as usize
    }
}

/// The number that each of `size` things has once `dropped` are gone. A dropped one takes the
/// number of the nearest that is left.
fn renumbered(size: usize, dropped: &Range<usize>) -> Vec<usize> {
    let new = |thing: usize| match thing {
        _ if thing < dropped.start => thing,
        _ if thing < dropped.end => dropped.start.saturating_sub(1),
        _ => thing - dropped.len(),
    };
    (0..size).map(new).collect()
}

/// Follows `next` from each dropped thing until it comes to one that is kept, and numbers it as that one.
fn follow_links(numbers: &mut [usize], next: &[Option<usize>], dropped: &Range<usize>) {
    let mut sets = VertexSets::new(numbers.len());
    dropped.clone().for_each(|thing| _ = next[thing].map(|next| sets.join(thing, next)));
    dropped.clone().for_each(|thing| numbers[thing] = numbers[sets.root(thing)]);
}

impl InputFormat {
    /// The cells to which a count applies: those up to the next cell of its column.
    fn scope_of(input: &ParsedInput, dimension: &Dimension, count: usize) -> Range<usize> {
        let end = input.cells.len();
        count..input.column_in(dimension.id, count + 1..end).first().copied().unwrap_or(end)
    }

    /// Drops items, each given by its list and its index there, and lowers the lists' counts to
    /// match. The count in the column `lowered` is right already.
    pub(super) fn without_items(
        &self,
        mut input: ParsedInput,
        items: &HashSet<(usize, usize)>,
        lowered: Option<ColumnId>,
    ) -> Option<ParsedInput> {
        let mut is_kept = vec![true; input.cells.len()];
        for &(list, index) in items {
            let list = &input.lists[list];
            is_kept[list.items.get(index)?.clone()].fill(false);
            if let RepeatLength::Counted(count) = list.length
                && Some(count.column) != lowered
            {
                let at = input.latest(count.column, list.start - 1)?;
                let number = input.cells[at].number? - 1;
                self.set_number(&mut input, at, number);
            }
        }
        let kept =
            input.cells.iter().zip(is_kept).filter_map(|(cell, is_kept)| is_kept.then_some(cell));
        self.parse(&render(kept))
    }

    /// Drops a range of a dimension's items, and mends what that breaks.
    pub fn without(
        &self,
        input: &ParsedInput,
        dimension: &Dimension,
        dropped: Range<usize>,
        policy: IndexPolicy,
    ) -> Option<ParsedInput> {
        let mut edit = ItemRemoval {
            format: self,
            input,
            dimension,
            changed: input.clone(),
            items: HashSet::new(),
            dropped,
        };
        for &(at, count) in &dimension.words {
            let (text, letters) = (&mut edit.changed.cells[at].text, count.items_of(&edit.dropped));
            (letters.end <= text.len() && letters.len() < text.len())
                .then(|| drop(text.drain(letters)))?;
        }
        for &(list, count) in &dimension.lists {
            edit.items.extend(count.items_of(&edit.dropped).map(|index| (list, index)));
        }
        if let Some(count) = dimension.count {
            self.set_number(
                &mut edit.changed,
                count,
                (dimension.size - edit.dropped.len()) as i128,
            );
            edit.move_indices(Self::scope_of(input, dimension, count), policy)?;
        }
        let counted = dimension.count.map(|_| dimension.id);
        self.without_items(edit.changed, &edit.items, counted).map(|shorter| self.mend(shorter))
    }

    /// Gives a dimension `size` items, by dropping its last ones or by repeating them all in turn.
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
        } else if size < dimension.size
            && (dimension.has_items() || dimension.size <= MAX_INDEX as usize)
        {
            return self.without(input, dimension, size..dimension.size, IndexPolicy::Renumber);
        }
        let mut changed = input.clone();
        dimension.count.into_iter().for_each(|at| self.set_number(&mut changed, at, size as i128));
        for &(at, count) in &dimension.words {
            let letters = input.cells[at].text.iter().cycle().take(count.length(size as i128)?);
            changed.cells[at].text = letters.copied().collect();
        }
        // Each cell is followed by the cells that are added after it. Inner lists grow first.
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
        let longer = self.parse(&render(with_added(0..input.cells.len(), &added).iter()))?;
        Some(self.mend(longer))
    }
}

/// The dropping of some of a dimension's items, while it is worked out.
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
            graph.into_iter().flatten().for_each(|[child, parent]| parents[child] = Some(parent));
            follow_links(&mut numbers, &parents, dropped);
            return Some(numbers);
        }
        self.items.retain(|&(list, _)| list != index);
        let mut sets = VertexSets::new(vertices);
        for (item, [a, b]) in graph.into_iter().flatten().enumerate() {
            let (gone, into) = if dropped.contains(&sets.root(b)) { (b, a) } else { (a, b) };
            if dropped.contains(&sets.root(gone)) && sets.join(gone, into) {
                self.items.insert((index, item));
            }
        }
        Some((0..vertices).map(|vertex| numbers[sets.root(vertex)]).collect())
    }

    /// Numbers what is left of a permutation from `first` again, in the same order of size.
    fn rank(&mut self, cells: &[usize], first: i128) {
        let is_kept = |&&at: &&usize| {
            self.input.cells[at].item.is_none_or(|item| !self.items.contains(&item))
        };
        let mut kept: Vec<_> = cells.iter().filter(is_kept).copied().collect();
        kept.sort_by_key(|&at| self.input.cells[at].number);
        kept.into_iter()
            .zip(first..)
            .for_each(|(at, rank)| self.format.set_number(&mut self.changed, at, rank));
    }

    /// Gives nothing if the policy makes no difference, so that the same input is not made again.
    fn move_indices(&mut self, scope: Range<usize>, policy: IndexPolicy) -> Option<()> {
        let (format, input, size) = (self.format, self.input, self.dimension.size);
        let indices = format.bounded_by(self.dimension.id);
        if indices.is_empty() || policy == IndexPolicy::Keep {
            return (indices.is_empty() == (policy == IndexPolicy::Renumber)).then_some(());
        }
        let graph = format.graphs_on(self.dimension.id).next();
        let numbers = match graph {
            Some(edges) if policy == IndexPolicy::Renumber => self.contract(edges, &scope)?,
            _ => renumbered(size, &self.dropped),
        };
        for (column, first) in indices {
            let cells = input.column_in(column, scope.clone());
            let thing = |at: usize| {
                usize::try_from(input.cells[at].number? - first).ok().filter(|&thing| thing < size)
            };
            let is_own = |at: usize| {
                input.cells[at]
                    .item
                    .is_some_and(|(list, _)| self.dimension.lists.iter().any(|own| own.0 == list))
            };
            let mut numbers = numbers.clone();
            if cells.len() == size && is_own(cells[0]) && graph.is_none() {
                if format.is_distinct(column) && policy == IndexPolicy::Renumber {
                    self.rank(cells, first);
                    continue;
                }
                follow_links(
                    &mut numbers,
                    &cells.iter().map(|&at| thing(at)).collect::<Vec<_>>(),
                    &self.dropped,
                );
            }
            for (at, thing) in cells.iter().filter_map(|&at| Some((at, thing(at)?))) {
                if policy == IndexPolicy::DropWithItem
                    && self.dropped.contains(&thing)
                    && !is_own(at)
                {
                    self.items.extend(input.cells[at].item);
                }
                format.set_number(&mut self.changed, at, numbers[thing] as i128 + first);
            }
        }
        Some(())
    }
}
