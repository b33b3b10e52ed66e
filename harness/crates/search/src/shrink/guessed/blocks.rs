//! Drops whole tests from an input that holds many, and whatever else no count describes.

use std::ops::Range;
use std::rc::Rc;

use super::counts::{Guessing, HEADER_TOKENS};
use super::token_lines::TokenLines;
use crate::shrink::chunks::chunks;
use crate::shrink::strategy::{Moves, lazy_move, no_moves};

/// Lines inside a test may look like the start of one. A test may span this many such starts.
const MAX_STARTS_IN_TEST: usize = 4;

/// Drops ranges of lines, which must be in order. With `count`, the first token becomes that.
fn without_lines(
    document: &TokenLines,
    ranges: &[Range<usize>],
    count: Option<i128>,
) -> Option<TokenLines> {
    let mut shorter = document.clone();
    if let Some(count) = count {
        if count <= 0 {
            return None;
        }
        shorter.set((0, 0), count);
    }
    for range in ranges.iter().rev() {
        shorter.lines.drain(range.clone());
    }
    Some(shorter)
}

/// Takes each line that has the shape of the first test's first line for the start of a test.
/// `count` is the number of tests, if the input's first line gives it.
fn drop_tests_counted_by<'a>(
    document: &'a TokenLines,
    count: Option<i128>,
    guessing: &Guessing,
) -> Moves<'a, TokenLines> {
    let (first, end) = (usize::from(count.is_some()), document.lines.len());
    if first >= end {
        return no_moves();
    }
    let shape = document.shape(first);
    let mut starts: Vec<_> = (first..end).filter(|&line| document.shape(line) == shape).collect();
    let tests = starts.len();
    starts.push(end);
    let starts = Rc::new(starts);
    let are_starts_certain = match count {
        Some(count) => count == tests as i128,
        None => {
            (2..end).contains(&tests)
                && guessing.lists(document).iter().any(|list| list.count.0 > 0)
        }
    };
    if guessing.is_strict() && !are_starts_certain {
        return no_moves();
    }

    // With no count, the last line may be the one that ends the input.
    let keeps_last = guessing.is_strict() && count.is_none() && starts[tests - 1] + 1 == end;
    let chunk_starts = starts.clone();
    let drop_chunks = chunks(tests - usize::from(keeps_last)).map(move |dropped| {
        let lines = chunk_starts[dropped.start]..chunk_starts[dropped.end];
        let left = count.map(|count| count - dropped.len() as i128);
        lazy_move(move || without_lines(document, &[lines], left))
    });
    if count.is_none() || are_starts_certain {
        return Box::new(drop_chunks);
    }

    let spans = (0..tests).flat_map(move |from| {
        (from + 1..=tests.min(from + MAX_STARTS_IN_TEST)).map(move |to| (from, to))
    });
    let single_tests = spans.flat_map(move |(from, to)| {
        let (from, to) = (starts[from], starts[to]);
        let (test, left) = (from..to, count.map(|count| count - 1));
        let keep_alone =
            lazy_move(move || without_lines(document, &[first..from, to..end], Some(1)));
        let drop_it = lazy_move(move || without_lines(document, &[test], left));
        [keep_alone, drop_it]
    });
    Box::new(single_tests.chain(drop_chunks))
}

pub fn drop_tests<'a>(document: &'a TokenLines, guessing: &'a Guessing) -> Moves<'a, TokenLines> {
    let counted = match document.number((0, 0)) {
        Some(count) if count > 1 => drop_tests_counted_by(document, Some(count), guessing),
        _ => no_moves(),
    };
    Box::new(counted.chain(drop_tests_counted_by(document, None, guessing)))
}

/// Drops lines, tokens and letters, and changes no count.
pub fn drop_anything<'a>(
    document: &'a TokenLines,
    guessing: &'a Guessing,
) -> Moves<'a, TokenLines> {
    if guessing.must_keep_counts() {
        return no_moves();
    }
    let (is_strict, lines, runs) =
        (guessing.is_strict(), document.lines.len(), document.runs().len());

    // A few lines that differ are the fields of one test, as are a few tokens in a line.
    let are_fields = is_strict && runs > 1 && lines <= HEADER_TOKENS;
    let drop_lines = chunks(if are_fields { 0 } else { lines })
        .map(move |range| lazy_move(move || without_lines(document, &[range], None)));

    // Where all lines are alike, each is a record, and a part of one means nothing.
    let are_records = lines > 1 && runs == 1;
    let is_list = move |&line: &usize| {
        !is_strict || (!are_records && document.lines[line].len() > HEADER_TOKENS)
    };
    let drop_tokens = (0..lines).filter(is_list).flat_map(move |line| {
        chunks(document.lines[line].len()).skip(1).map(move |range| {
            lazy_move(move || {
                let mut shorter = document.clone();
                shorter.lines[line].drain(range);
                Some(shorter)
            })
        })
    });

    let is_word = move |&(line, token): &(usize, usize)| {
        document.number((line, token)).is_none() && document.lines[line][token].is_ascii()
    };
    let drop_letters = document.places(0..lines).filter(is_word).flat_map(move |(line, token)| {
        chunks(document.lines[line][token].len()).skip(1).map(move |range| {
            lazy_move(move || {
                let mut shorter = document.clone();
                shorter.lines[line][token].drain(range);
                Some(shorter)
            })
        })
    });
    Box::new(drop_lines.chain(drop_tokens).chain(drop_letters))
}
