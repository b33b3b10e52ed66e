//! Lowers numbers, and makes letters alike.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::token_lines::{TokenLines, TokenPosition};
use super::{GuessedMove, GuessedMoves, KnownCounts, chunks, lists};

/// The tries for one number: 0, 1, and then a binary search down from it.
const STEPS: u32 = 66;

fn lowered(number: i128, step: u32, is_unvalidated: bool) -> Option<i128> {
    let size = number.abs();
    let smaller = if step < 2 { step.into() } else { size - (size >> (step - 1)) };
    // Many formats start at 1, and only a validator knows.
    (smaller < size && (smaller > 0 || !is_unvalidated)).then_some(smaller * number.signum())
}

/// The numbers that may be lowered. With no validator, those that look like counts are left out.
fn numbers(document: &TokenLines, known_counts: KnownCounts) -> Vec<(TokenPosition, i128)> {
    let lists =
        if known_counts.is_some() { lists::find(document, known_counts) } else { Vec::new() };
    let counts: BTreeSet<_> = lists.iter().map(|list| list.count).collect();
    // Beside a count there is often a bound on the numbers below.
    let is_free = |place: &TokenPosition| {
        !(counts.contains(place) || (place.0 == 0 && counts.iter().any(|count| count.0 == 0)))
    };
    let places = document.places(0..document.lines.len()).filter(is_free);
    places.filter_map(|place| Some((place, document.number(place)?))).collect()
}

fn lower(
    document: &TokenLines,
    places: Vec<TokenPosition>,
    number: i128,
    is_unvalidated: bool,
) -> impl Iterator<Item = GuessedMove<'_>> {
    let places = Rc::new(places);
    (0..STEPS).map(move |step| -> GuessedMove {
        let places = places.clone();
        Box::new(move || {
            let smaller = lowered(number, step, is_unvalidated)?;
            let mut lower = document.clone();
            places.iter().for_each(|&place| lower.set(place, smaller));
            Some(lower)
        })
    })
}

pub fn lower_each<'a>(document: &'a TokenLines, known_counts: KnownCounts<'a>) -> GuessedMoves<'a> {
    let is_unvalidated = known_counts.is_some();
    let all = numbers(document, known_counts).into_iter();
    Box::new(
        all.flat_map(move |(place, number)| lower(document, vec![place], number, is_unvalidated)),
    )
}

/// A failure may need numbers to stay equal, or in order.
pub fn lower_together<'a>(
    document: &'a TokenLines,
    known_counts: KnownCounts<'a>,
) -> GuessedMoves<'a> {
    let is_unvalidated = known_counts.is_some();
    let mut equal = BTreeMap::<_, Vec<_>>::new();
    for (place, number) in
        numbers(document, known_counts).into_iter().filter(|(place, _)| place.0 > 0)
    {
        equal.entry(number).or_default().push(place);
    }
    let positive: Vec<_> = equal.range(1..).map(|(_, places)| places.clone()).collect();
    let by_rank: GuessedMove = Box::new(move || {
        let mut lower = document.clone();
        for (rank, places) in (1..).zip(positive) {
            places.into_iter().for_each(|place| lower.set(place, rank));
        }
        Some(lower)
    });
    let repeated = equal.into_iter().filter(|(_, places)| places.len() > 1);
    Box::new([by_rank].into_iter().chain(
        repeated.flat_map(move |(number, places)| lower(document, places, number, is_unvalidated)),
    ))
}

pub fn simplify_letters<'a>(
    document: &'a TokenLines,
    known_counts: KnownCounts<'a>,
) -> GuessedMoves<'a> {
    let is_unvalidated = known_counts.is_some();
    let is_word = move |&(line, token): &TokenPosition| {
        let word = &document.lines[line][token];
        !is_unvalidated && word.is_ascii() && word.iter().any(u8::is_ascii_alphabetic)
    };
    let words = document.places(0..document.lines.len()).filter(is_word);
    let least = words.clone().flat_map(|(line, token)| &document.lines[line][token]).min().copied();
    Box::new(words.flat_map(move |(line, token)| {
        chunks(document.lines[line][token].len()).map(move |range| -> GuessedMove {
            Box::new(move || {
                let mut plainer = document.clone();
                plainer.lines[line][token][range].fill(least?);
                Some(plainer)
            })
        })
    }))
}
