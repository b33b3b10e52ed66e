//! Numbers that count lines, tokens or letters, and ways to drop what they count.

use std::collections::{BTreeSet, HashSet};
use std::mem::{Discriminant, discriminant};
use std::ops::Range;
use std::rc::Rc;

use super::token_lines::{TokenLines, TokenPosition};
use super::{GuessedMove, GuessedMoves, KnownCounts, chunks};

/// A longer line is data, and holds no counts but perhaps its own.
pub const HEADER_TOKENS: usize = 6;
/// How many stretches of lines after a count are searched for what it counts.
const STRETCHES: usize = 4;
/// In an input this short, any line may hold a count.
const FEW_LINES: usize = 40;
/// Merging is tried on at most this many items, or chunks of them.
const MERGEABLE: usize = 12;

#[derive(Clone, Debug)]
enum CountedItems {
    Lines(Range<usize>),
    /// The edges of a tree, which take one line fewer than the count.
    Tree(Range<usize>),
    /// Records that each have so many lines, such as grids of a fixed size.
    Records(Range<usize>, usize),
    /// The tokens of each of the lines, after the first so many.
    Tokens(Range<usize>, usize),
    /// The letters of the only token in each of the lines.
    Letters(Range<usize>),
}

/// A guess: the number at `count` is the length of each of `items`.
#[derive(Clone, Debug)]
pub struct CountedList {
    pub count: TokenPosition,
    length: usize,
    items: Vec<CountedItems>,
}

/// What the number `length` at `count` might be the length of.
fn counted(
    document: &TokenLines,
    runs: &[Range<usize>],
    (line, token): TokenPosition,
    length: usize,
    is_unvalidated: bool,
) -> Vec<CountedItems> {
    let mut found = Vec::new();
    let own = &document.lines[line];
    if own.len() - token - 1 == length && (token == 0 || !is_unvalidated) {
        found.push(CountedItems::Tokens(line..line + 1, token + 1));
    } else if own.len() > HEADER_TOKENS {
        return found;
    }
    let later = runs[runs.partition_point(|run| run.end <= line + 1)..].iter().take(STRETCHES);
    for run in later.map(|run| run.start.max(line + 1)..run.end) {
        if run.len() == length {
            found.push(CountedItems::Lines(run.clone()));
        } else if run.len() + 1 == length {
            found.push(CountedItems::Tree(run.clone()));
        }
        if document.lines[run.start].len() == length {
            found.push(CountedItems::Tokens(run.clone(), 0));
        }
        let is_row =
            |&line: &usize| matches!(&document.lines[line][..], [word] if word.len() == length);
        let rows = run.clone().take_while(is_row).count();
        if rows > 0 && !(is_unvalidated && document.number((run.start, 0)).is_some()) {
            found.push(CountedItems::Letters(run.start..run.start + rows));
        }
    }
    // The counted lines may also have several shapes, or be followed by more of their shape.
    let rest = document.lines.len() - line - 1;
    let has_lines = found.iter().any(|items| matches!(items, CountedItems::Lines(_)));
    if !has_lines && (length == rest || (length < rest && !is_unvalidated)) {
        found.push(CountedItems::Lines(line + 1..line + 1 + length));
    }
    if length > 1
        && rest > length
        && rest.is_multiple_of(length)
        && (!is_unvalidated || own.len() == 1)
    {
        found.push(CountedItems::Records(line + 1..document.lines.len(), rest / length));
    }
    if !has_lines && !is_unvalidated && length < rest {
        found.push(CountedItems::Lines(document.lines.len() - length..document.lines.len()));
    }
    found
}

/// The kinds of count that fit the original input exactly.
pub struct CountOutline {
    /// Whether the count is on the first line, its place in its line, and what it counts.
    kinds: HashSet<(bool, usize, Discriminant<CountedItems>)>,
    runs: usize,
}

impl CountOutline {
    pub fn of(document: &TokenLines) -> Self {
        let mut kinds = HashSet::new();
        // In the body, a 1 or a 2 fits something by chance.
        let is_telling = |list: &CountedList| list.count.0 == 0 || list.length > 2;
        for CountedList { count, items, .. } in
            guesses(document, true).into_iter().filter(is_telling)
        {
            // Many numbers divide the lines by chance.
            let likely = items
                .iter()
                .filter(|one| items.len() == 1 || !matches!(one, CountedItems::Records(..)));
            kinds.extend(likely.map(|one| (count.0 == 0, count.1, discriminant(one))));
        }
        Self { kinds, runs: document.runs().len() }
    }

    pub fn has_counts(&self) -> bool {
        !self.kinds.is_empty()
    }

    /// Whether the numbers of the first line still count what they did.
    pub fn fits(&self, document: &TokenLines) -> bool {
        let lists = find(document, Some(self));
        let record = discriminant(&CountedItems::Records(0..0, 0));
        let holds = |place, kind| {
            (kind == record && document.number(place) == Some(1))
                || lists.iter().any(|list| list.count == place)
        };
        let counts = || self.kinds.iter().filter(|(is_first, ..)| *is_first);
        // Two counts must not come to share lines that were apart.
        let has_several = counts().any(|(_, token, _)| *token > 0);
        counts().all(|&(_, token, kind)| holds((0, token), kind))
            && !(has_several && document.runs().len() < self.runs)
    }
}

pub fn find(document: &TokenLines, known_counts: KnownCounts) -> Vec<CountedList> {
    let mut lists = guesses(document, known_counts.is_some());
    for CountedList { count, items, .. } in &mut lists {
        items.retain(|items| {
            known_counts.is_none_or(|outline| {
                outline.kinds.contains(&(count.0 == 0, count.1, discriminant(items)))
            })
        });
    }
    lists.retain(|list| !list.items.is_empty());
    lists
}

/// The numbers that could be counts. If the input `is_unvalidated`, they must fit exactly.
fn guesses(document: &TokenLines, is_unvalidated: bool) -> Vec<CountedList> {
    let (runs, mut lists) = (document.runs(), Vec::new());
    let is_edge = |line| {
        runs.binary_search_by(|run| run.start.cmp(&line)).is_ok()
            || runs.binary_search_by(|run| run.end.cmp(&(line + 1))).is_ok()
    };
    let is_short = !is_unvalidated && document.lines.len() <= FEW_LINES;
    for line in (0..document.lines.len()).filter(|&line| is_short || is_edge(line)) {
        for token in 0..document.lines[line].len().min(HEADER_TOKENS) {
            let count = (line, token);
            let Some(length) =
                document.number(count).and_then(|number| usize::try_from(number).ok())
            else {
                continue;
            };
            let items = counted(document, &runs, count, length, is_unvalidated);
            // A square, or parallel arrays, lose items together; otherwise the match was chance.
            let alone = items
                .iter()
                .filter(|_| items.len() > 1 && !is_unvalidated)
                .map(|one| vec![one.clone()]);
            let guesses = [items.clone()]
                .into_iter()
                .chain(alone)
                .filter(|items| length > 0 && !items.is_empty());
            lists.extend(guesses.map(|items| CountedList { count, length, items }));
        }
    }
    lists
}

impl CountedList {
    fn without(&self, document: &TokenLines, range: Range<usize>) -> TokenLines {
        let mut shorter = document.clone();
        shorter.set(self.count, (self.length - range.len()) as i128);
        let mut dropped = BTreeSet::new();
        let cut = |length: usize, skip: usize| {
            (range.start + skip).min(length)..(range.end + skip).min(length)
        };
        for items in &self.items {
            match items {
                CountedItems::Lines(lines) | CountedItems::Tree(lines) => {
                    let end = range.end.min(lines.len());
                    dropped
                        .extend(lines.start + end.saturating_sub(range.len())..lines.start + end);
                }
                CountedItems::Records(lines, each) => {
                    dropped
                        .extend(lines.start + range.start * each..lines.start + range.end * each);
                }
                CountedItems::Tokens(lines, skip) => {
                    shorter.lines[lines.clone()]
                        .iter_mut()
                        .for_each(|line| _ = line.drain(cut(line.len(), *skip)));
                }
                CountedItems::Letters(lines) => {
                    let words = shorter.lines[lines.clone()].iter_mut().flatten();
                    words.for_each(|word| _ = word.drain(cut(word.len(), 0)));
                }
            }
        }
        let lines = std::mem::take(&mut shorter.lines).into_iter().enumerate();
        shorter.lines =
            lines.filter(|(at, _)| !dropped.contains(at)).map(|(_, line)| line).collect();
        shorter
    }

    /// Drops some edges of a graph, closes the gaps among the vertices, and mends their number.
    fn without_vertices(&self, document: &TokenLines, range: Range<usize>) -> Option<TokenLines> {
        let [CountedItems::Lines(lines) | CountedItems::Tree(lines)] = &self.items[..] else {
            return None;
        };
        let ends = |lines: Range<usize>| lines.flat_map(|line| [(line, 0), (line, 1)]);
        let before: BTreeSet<_> =
            ends(lines.clone()).map(|place| document.number(place)).collect::<Option<_>>()?;
        let (first, vertices) = (i128::from(*before.first()? > 0), (self.count.0, 0));
        document.number(vertices).filter(|number| before.last() <= Some(number))?;

        let mut shorter = self.without(document, range);
        let left = lines.start..lines.end - (document.lines.len() - shorter.lines.len());
        let labels: BTreeSet<_> =
            ends(left.clone()).filter_map(|place| shorter.number(place)).collect();
        let labels = Vec::from_iter(labels);
        for place in ends(left) {
            shorter.set(place, first + labels.binary_search(&shorter.number(place)?).ok()? as i128);
        }
        if vertices != self.count {
            shorter.set(vertices, labels.len() as i128);
        }
        Some(shorter)
    }

    /// Where an item that is one number stands.
    fn place(&self, at: usize) -> Option<TokenPosition> {
        match &self.items[..] {
            [CountedItems::Tokens(lines, skip)] if lines.len() == 1 => {
                Some((lines.start, skip + at))
            }
            [CountedItems::Lines(lines)] if at < lines.len() => Some((lines.start + at, 0)),
            _ => None,
        }
    }
}

pub fn drop_items<'a>(document: &'a TokenLines, known_counts: KnownCounts<'a>) -> GuessedMoves<'a> {
    let is_unvalidated = known_counts.is_some();
    let mut lists = find(document, known_counts);
    lists.sort_by_key(|list| std::cmp::Reverse(list.length));
    Box::new(lists.into_iter().map(Rc::new).flat_map(move |list| {
        // An empty list is seldom legal, so it takes a validator to allow one.
        chunks(list.length).skip(usize::from(is_unvalidated)).flat_map(
            move |range| -> [GuessedMove; 2] {
                let (list, same, also) = (list.clone(), list.clone(), range.clone());
                [
                    Box::new(move || Some(list.without(document, range))),
                    Box::new(move || {
                        same.without_vertices(document, also).filter(|_| !is_unvalidated)
                    }),
                ]
            },
        )
    }))
}

/// Drops a number and makes up for it in the others: a sum that overflows needs few large terms.
pub fn merge_items<'a>(
    document: &'a TokenLines,
    known_counts: KnownCounts<'a>,
) -> GuessedMoves<'a> {
    let is_unvalidated = known_counts.is_some();
    let lists =
        find(document, known_counts).into_iter().filter(|list| list.length > 1).map(Rc::new);
    Box::new(lists.flat_map(move |list| {
        let (length, whole) = (list.length, list.clone());
        let raises = chunks(length).skip(1).take(MERGEABLE).map(move |range| -> GuessedMove {
            let list = whole.clone();
            Box::new(move || {
                let places: Vec<_> = (0..length).map(|at| list.place(at)).collect::<Option<_>>()?;
                let largest = places
                    .iter()
                    .filter_map(|&place| document.number(place))
                    .max_by_key(|number| number.abs())?;
                let mut raised = document.clone();
                places.iter().try_for_each(|&place| {
                    document.number(place).map(|_| raised.set(place, largest))
                })?;
                Some(list.without(&raised, range))
            })
        });
        let pairs = (0..if length > MERGEABLE { 0 } else { length })
            .flat_map(|from| (0..from).map(move |to| (from, to)));
        // With no validator, a sum may pass the bound on one number.
        raises.chain(pairs.filter(move |_| !is_unvalidated).map(move |(from, to)| -> GuessedMove {
            let list = list.clone();
            Box::new(move || {
                let (mut merged, target) = (document.clone(), list.place(to)?);
                merged.set(target, document.number(target)? + document.number(list.place(from)?)?);
                Some(list.without(&merged, from..from + 1))
            })
        }))
    }))
}
