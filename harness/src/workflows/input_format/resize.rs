//! Gives an input fewer or more items, and keeps its counts and indices true.

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;

use super::constraint::{Constraint, EdgeList, InputQuantity, VertexSets};
use super::domain::MAX_INDEX;
use super::layout::{ColumnId, CountRule, RepeatLength};
use super::parsed::{InputCell, render};
use super::{InputFormat, ParsedInput};

/// One size of an input, such as its n, with all that has that size.
#[derive(Clone, Debug)]
pub struct Dimension {
    pub size: usize,
    /// The column of its count or, if nothing counts it, the id of its repeat or of its word's column.
    pub id: usize,
    /// The cell that holds the count.
    count: Option<usize>,
    /// The lists, and the cells of the words, each with how its length follows from the size.
    lists: Vec<(usize, CountRule)>,
    words: Vec<(usize, CountRule)>,
}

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

impl Dimension {
    /// About how many tokens and letters the input would have if this had `size` items.
    pub fn tokens_at(&self, input: &ParsedInput, size: usize) -> usize {
        let lists = self.lists.iter().map(|&(list, _)| {
            input.cells[input.lists[list].cells()]
                .iter()
                .map(|cell| cell.number.map_or(cell.text.len(), |_| 1))
                .sum::<usize>()
        });
        let own = lists
            .chain(self.words.iter().map(|&(at, _)| input.cells[at].text.len()))
            .sum::<usize>();
        // In a square, a list of this size lies inside each item of another.
        let nests = self.lists.len() + self.words.len() > self.size.max(3);
        let growth = (size as f64 / self.size.max(1) as f64).powi(1 + i32::from(nests));
        (input.tokens() as f64 + own as f64 * (growth - 1.0)) as usize
    }

    /// Whether the input's length grows with it. The number of vertices, say, may only bound indices.
    pub fn has_items(&self) -> bool {
        !(self.lists.is_empty() && self.words.is_empty())
    }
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
    /// The outer dimensions come first.
    pub fn dimensions(&self, input: &ParsedInput) -> Vec<Dimension> {
        let (mut counted, mut free) = (BTreeMap::new(), Vec::new());
        let empty =
            |size, id, count| Dimension { size, id, count, lists: Vec::new(), words: Vec::new() };
        let itself = |column| CountRule { column, scale: 1, offset: 0 };
        let of_count = |count: CountRule, at: usize| {
            let cell = input.latest(count.column, at)?;
            Some((
                cell,
                empty(usize::try_from(input.cells[cell].number?).ok()?, count.column, Some(cell)),
            ))
        };
        for id in (0..self.columns.len()).filter(|&id| self.columns[id].is_count) {
            counted.extend(input.column(id).iter().filter_map(|&at| of_count(itself(id), at)));
        }
        for (index, list) in input.lists.iter().enumerate() {
            match list.length {
                RepeatLength::Fixed(_) => {}
                RepeatLength::Counted(count) => {
                    let Some((cell, new)) = of_count(count, list.start - 1) else { continue };
                    counted.entry(cell).or_insert(new).lists.push((index, count));
                }
                _ => free.push(Dimension {
                    lists: vec![(index, itself(0))],
                    ..empty(list.items.len(), list.repeat, None)
                }),
            }
        }
        let mut by_length = BTreeMap::<_, Vec<_>>::new();
        for (id, column) in
            self.columns.iter().enumerate().filter(|(_, column)| column.domain.words().is_some())
        {
            for &at in input.column(id) {
                match column.word_length.and_then(|count| Some((count, of_count(count, at)?))) {
                    Some((count, (cell, new))) => {
                        counted.entry(cell).or_insert(new).words.push((at, count))
                    }
                    None => by_length
                        .entry(input.cells[at].text.len())
                        .or_default()
                        .push((at, itself(id))),
                }
            }
        }
        // Words of one length may have to stay so, as the rows of a grid do.
        for (size, words) in by_length {
            let together = (words.len() > 1).then(|| words.clone());
            let groups = together.into_iter().chain(words.iter().map(|&word| vec![word]));
            free.extend(groups.map(|words| Dimension {
                id: words[0].1.column,
                words,
                ..empty(size, 0, None)
            }));
        }
        let mut all: Vec<_> = counted.into_values().chain(free).collect();
        all.sort_by_key(|dimension| {
            (dimension.lists.is_empty() && dimension.count.is_none(), dimension.id)
        });
        all
    }

    /// The columns that could be indices of the things that `count` counts, each with its first index.
    pub(super) fn bounded_by(&self, count: ColumnId) -> BTreeMap<ColumnId, i128> {
        let index = |constraint: &Constraint| match *constraint {
            Constraint::AtMost {
                at,
                low: InputQuantity::Value(low),
                high,
                slack: slack @ -2..=0,
            } if low == at && high == InputQuantity::Value(count) && !self.columns[at].is_count => {
                let least = *self.columns[at].domain.numbers()?.range.start();
                (least >= -1).then_some((at, i128::from(least > 0 || slack == 0)))
            }
            _ => None,
        };
        let mut found: BTreeMap<_, _> = self.constraints.iter().filter_map(index).collect();
        for edges in self.graphs_on(count) {
            found.extend(
                edges.from.into_iter().chain([edges.to]).map(|id| (id, edges.first_vertex)),
            );
        }
        found
    }

    /// Whether a column's values point at the items of some list.
    pub fn is_index(&self, column: ColumnId) -> bool {
        let counts = self.columns[column].visible.iter().filter(|&&id| self.columns[id].is_count);
        counts.into_iter().any(|&count| self.bounded_by(count).contains_key(&column))
    }

    /// The greatest value that an index can have in this input.
    pub fn greatest_index(&self, input: &ParsedInput, column: ColumnId) -> Option<i128> {
        let by_count = |&count: &ColumnId| {
            let first =
                *self.bounded_by(count).get(&column).filter(|_| self.columns[count].is_count)?;
            Some(input.numbers(input.column(count)).into_iter().min()? - 1 + first)
        };
        self.columns[column].visible.iter().filter_map(by_count).min()
    }

    /// Whether a column holds an end of the edges of a connected graph.
    pub fn is_vertex(&self, column: ColumnId) -> bool {
        let ends = |edges: &EdgeList| {
            edges.from.is_some() && (edges.to == column || edges.from == Some(column))
        };
        self.constraints
            .iter()
            .any(|one| matches!(one, Constraint::Connected(edges) if ends(edges)))
    }

    fn graphs_on(&self, count: ColumnId) -> impl Iterator<Item = EdgeList> {
        self.constraints.iter().filter_map(move |constraint| match constraint {
            Constraint::Connected(edges) if edges.vertices == count => Some(*edges),
            _ => None,
        })
    }

    fn is_distinct(&self, column: ColumnId) -> bool {
        self.constraints
            .iter()
            .any(|one| matches!(one, Constraint::Distinct { columns, .. } if *columns == [column]))
    }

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
