//! Drops the items of guessed lists, and lowers their counts to match.

use std::collections::BTreeSet;
use std::ops::Range;
use std::rc::Rc;

use super::counts::{CountedItems, CountedList, Guessing};
use super::token_lines::{TokenLines, TokenPosition};
use crate::shrink::chunks::chunks;
use crate::shrink::strategy::{Moves, lazy_move};

/// Merging is tried on at most this many items, or chunks of them.
const MAX_MERGED: usize = 12;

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
                    for line in &mut shorter.lines[lines.clone()] {
                        line.drain(cut(line.len(), *skip));
                    }
                }
                CountedItems::Letters(lines) => {
                    for word in shorter.lines[lines.clone()].iter_mut().flatten() {
                        word.drain(cut(word.len(), 0));
                    }
                }
            }
        }
        let lines = std::mem::take(&mut shorter.lines).into_iter().enumerate();
        shorter.lines =
            lines.filter(|(at, _)| !dropped.contains(at)).map(|(_, line)| line).collect();
        shorter
    }

    /// Drops some edges of a graph, closes the gaps among the vertices, and repairs their number.
    fn without_vertices(&self, document: &TokenLines, range: Range<usize>) -> Option<TokenLines> {
        let [CountedItems::Lines(lines) | CountedItems::Tree(lines)] = &self.items[..] else {
            return None;
        };
        let ends = |lines: Range<usize>| lines.flat_map(|line| [(line, 0), (line, 1)]);
        let before: BTreeSet<_> =
            ends(lines.clone()).map(|place| document.number(place)).collect::<Option<_>>()?;
        let (first, vertices) = (i128::from(*before.first()? > 0), (self.count.0, 0));
        if *before.last()? > document.number(vertices)? {
            return None;
        }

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

    /// The position of an item, if the list's items are single tokens.
    fn place(&self, at: usize) -> Option<TokenPosition> {
        match &self.items[..] {
            [CountedItems::Tokens(lines, skip)] if lines.len() == 1 => {
                Some((lines.start, skip + at))
            }
            [CountedItems::Lines(lines)] if at < lines.len() => Some((lines.start + at, 0)),
            _ => None,
        }
    }

    /// Makes every item equal to the one that is furthest from zero.
    fn all_largest(&self, document: &TokenLines) -> Option<TokenLines> {
        let places: Vec<_> = (0..self.length).map(|at| self.place(at)).collect::<Option<_>>()?;
        let numbers: Vec<_> =
            places.iter().map(|&place| document.number(place)).collect::<Option<_>>()?;
        let largest = numbers.into_iter().max_by_key(|number| number.abs())?;
        let mut raised = document.clone();
        for place in places {
            raised.set(place, largest);
        }
        Some(raised)
    }

    /// Adds the item `from` to the item `to`, and drops it.
    fn merged(&self, document: &TokenLines, from: usize, to: usize) -> Option<TokenLines> {
        let (mut merged, target) = (document.clone(), self.place(to)?);
        merged.set(target, document.number(target)? + document.number(self.place(from)?)?);
        Some(self.without(&merged, from..from + 1))
    }
}

pub fn drop_items<'a>(document: &'a TokenLines, guessing: &'a Guessing) -> Moves<'a, TokenLines> {
    let is_strict = guessing.is_strict();
    let mut lists = guessing.lists(document);
    lists.sort_by_key(|list| std::cmp::Reverse(list.length));
    Box::new(lists.into_iter().map(Rc::new).flat_map(move |list| {
        // The first chunk is the whole list. An empty one is seldom legal, so only a validator can allow it.
        chunks(list.length).skip(usize::from(is_strict)).flat_map(move |range| {
            let (items, edges, edge_range) = (list.clone(), list.clone(), range.clone());
            let drop_items = lazy_move(move || Some(items.without(document, range)));
            let drop_edges = lazy_move(move || {
                if is_strict {
                    return None;
                }
                edges.without_vertices(document, edge_range)
            });
            [drop_items, drop_edges]
        })
    }))
}

/// Drops numbers and makes up for them in the others, since a sum that overflows needs only a few large terms.
pub fn merge_items<'a>(document: &'a TokenLines, guessing: &'a Guessing) -> Moves<'a, TokenLines> {
    let lists = guessing.lists(document).into_iter().filter(|list| list.length > 1).map(Rc::new);
    Box::new(lists.flat_map(move |list| {
        let mut moves = Vec::new();
        for range in chunks(list.length).skip(1).take(MAX_MERGED) {
            let list = list.clone();
            moves.push(lazy_move(move || Some(list.without(&list.all_largest(document)?, range))));
        }
        // The sum of two items may pass the bound on one, which only a validator can tell.
        if !guessing.is_strict() && list.length <= MAX_MERGED {
            for from in 0..list.length {
                for to in 0..from {
                    let list = list.clone();
                    moves.push(lazy_move(move || list.merged(document, from, to)));
                }
            }
        }
        moves
    }))
}
