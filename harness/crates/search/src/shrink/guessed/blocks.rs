//! Drops whole tests from an input that holds many, and whatever else no count describes.

use std::ops::Range;
use std::rc::Rc;

use super::token_lines::TokenLines;
use super::{GuessedMove, GuessedMoves, KnownCounts, chunks, lists};

/// A line inside a test may look like the start of one; so many in a row are allowed for.
const LOOKALIKES: usize = 4;

/// Drops `ranges`, which are in order. With `count`, the first token becomes that.
fn without(
    document: &TokenLines,
    ranges: &[Range<usize>],
    count: Option<i128>,
) -> Option<TokenLines> {
    let mut shorter = document.clone();
    if let Some(count) = count {
        shorter.set((0, 0), Some(count).filter(|count| *count > 0)?);
    }
    ranges.iter().rev().for_each(|range| _ = shorter.lines.drain(range.clone()));
    Some(shorter)
}

/// `first` is the line on which the first test starts: 1 if a count comes before it.
fn tests<'a>(
    document: &'a TokenLines,
    first: usize,
    known_counts: KnownCounts,
) -> Option<GuessedMoves<'a>> {
    let is_unvalidated = known_counts.is_some();
    let end = document.lines.len();
    let count =
        if first == 1 { Some(document.number((0, 0)).filter(|count| *count > 1)?) } else { None };
    let shape = (first < end).then(|| document.shape(first))?;
    let starts: Vec<_> =
        (first..end).filter(|&line| document.shape(line) == shape).chain([end]).collect();
    let (number, starts) = (starts.len() - 1, Rc::new(starts));
    let is_plain = match count {
        Some(count) => count == number as i128,
        None => {
            (2..end).contains(&number)
                && lists::find(document, known_counts).iter().any(|list| list.count.0 > 0)
        }
    };
    if is_unvalidated && !is_plain {
        return None;
    }

    let (these, those) = (starts.clone(), starts.clone());
    // With no count, the last line may be the one that ends the input.
    let droppable =
        number - usize::from(is_unvalidated && count.is_none() && starts[number - 1] + 1 == end);
    let halves = chunks(droppable).map(move |tests| -> GuessedMove {
        let (lines, left) =
            (these[tests.start]..these[tests.end], count.map(|count| count - tests.len() as i128));
        Box::new(move || without(document, &[lines], left))
    });
    let spans = (0..number)
        .flat_map(move |at| (at + 1..=number.min(at + LOOKALIKES)).map(move |to| (at, to)));
    let singles = spans.filter(move |_| count.is_some() && !is_plain).flat_map(
        move |(at, to)| -> [GuessedMove; 2] {
            let (from, to) = (those[at], those[to]);
            [
                Box::new(move || without(document, &[first..from, to..end], Some(1))),
                Box::new(move || {
                    without(
                        document,
                        std::slice::from_ref(&(from..to)),
                        count.map(|count| count - 1),
                    )
                }),
            ]
        },
    );
    Some(Box::new(singles.chain(halves)))
}

pub fn drop_blocks<'a>(
    document: &'a TokenLines,
    known_counts: KnownCounts<'a>,
) -> GuessedMoves<'a> {
    Box::new(
        [1, 0].into_iter().filter_map(move |first| tests(document, first, known_counts)).flatten(),
    )
}

/// Drops lines, tokens and letters, and mends no count.
pub fn drop_anything<'a>(
    document: &'a TokenLines,
    known_counts: KnownCounts<'a>,
) -> GuessedMoves<'a> {
    let is_unvalidated = known_counts.is_some();
    let all = 0..document.lines.len();
    if known_counts.is_some_and(lists::CountOutline::has_counts) {
        return Box::new(std::iter::empty());
    }
    // A few lines that differ are the fields of one test, as are a few tokens in a line.
    let is_fixed = is_unvalidated && document.runs().len() > 1 && all.len() <= lists::HEADER_TOKENS;
    let lines = chunks(if is_fixed { 0 } else { all.end })
        .map(move |range| -> GuessedMove { Box::new(move || without(document, &[range], None)) });
    // Where all lines are alike, each is a record, and a part of one means nothing.
    let has_records = is_unvalidated && all.len() > 1 && document.runs().len() == 1;
    let tokens = all
        .clone()
        .filter(move |&line| {
            !(has_records || (is_unvalidated && document.lines[line].len() <= lists::HEADER_TOKENS))
        })
        .flat_map(move |line| {
            chunks(document.lines[line].len()).skip(1).map(move |range| -> GuessedMove {
                Box::new(move || {
                    let mut shorter = document.clone();
                    shorter.lines[line].drain(range);
                    Some(shorter)
                })
            })
        });
    let words = document.places(all).filter(move |&place| document.number(place).is_none());
    let letters = words.flat_map(move |(line, token)| {
        let word = &document.lines[line][token];
        chunks(if word.is_ascii() { word.len() } else { 0 }).skip(1).map(
            move |range| -> GuessedMove {
                Box::new(move || {
                    let mut shorter = document.clone();
                    shorter.lines[line][token].drain(range);
                    Some(shorter)
                })
            },
        )
    });
    Box::new(lines.chain(tokens).chain(letters))
}
