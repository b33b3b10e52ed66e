//! Lowers numbers, and makes letters alike.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::counts::Guessing;
use super::token_lines::{TokenLines, TokenPosition};
use crate::shrink::chunks::chunks;
use crate::shrink::strategy::{Move, Moves, lazy_move, no_moves};

/// The tries for one number: 0, 1, and then a binary search down from it.
const STEPS: u32 = 66;

fn lowered(number: i128, step: u32, is_strict: bool) -> Option<i128> {
    let size = number.abs();
    let smaller = if step < 2 { step.into() } else { size - (size >> (step - 1)) };
    // Many formats start at 1, so only a validator can allow a 0.
    (smaller < size && (smaller > 0 || !is_strict)).then_some(smaller * number.signum())
}

/// The numbers that may be lowered. With no validator, those that look like counts are left out.
fn numbers(document: &TokenLines, guessing: &Guessing) -> Vec<(TokenPosition, i128)> {
    let lists = if guessing.is_strict() { guessing.lists(document) } else { Vec::new() };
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
    is_strict: bool,
) -> impl Iterator<Item = Move<'_, TokenLines>> {
    let places = Rc::new(places);
    (0..STEPS).map(move |step| {
        let places = places.clone();
        lazy_move(move || {
            let smaller = lowered(number, step, is_strict)?;
            let mut lower = document.clone();
            for &place in places.iter() {
                lower.set(place, smaller);
            }
            Some(lower)
        })
    })
}

pub fn lower_each<'a>(document: &'a TokenLines, guessing: &'a Guessing) -> Moves<'a, TokenLines> {
    let is_strict = guessing.is_strict();
    let all = numbers(document, guessing).into_iter();
    Box::new(all.flat_map(move |(place, number)| lower(document, vec![place], number, is_strict)))
}

/// Lowers many numbers at once, since a failure may need them to stay equal or in order.
pub fn lower_together<'a>(
    document: &'a TokenLines,
    guessing: &'a Guessing,
) -> Moves<'a, TokenLines> {
    let is_strict = guessing.is_strict();
    let mut equal = BTreeMap::<_, Vec<_>>::new();
    for (place, number) in numbers(document, guessing).into_iter().filter(|(place, _)| place.0 > 0)
    {
        equal.entry(number).or_default().push(place);
    }
    let positive: Vec<_> = equal.range(1..).map(|(_, places)| places.clone()).collect();
    let by_rank = lazy_move(move || {
        let mut lower = document.clone();
        for (rank, places) in (1..).zip(positive) {
            for place in places {
                lower.set(place, rank);
            }
        }
        Some(lower)
    });
    let repeated = equal.into_iter().filter(|(_, places)| places.len() > 1);
    Box::new([by_rank].into_iter().chain(
        repeated.flat_map(move |(number, places)| lower(document, places, number, is_strict)),
    ))
}

/// Turns letters into the least one in the input. Only a validator can tell whether that is legal.
pub fn simplify_letters<'a>(
    document: &'a TokenLines,
    guessing: &'a Guessing,
) -> Moves<'a, TokenLines> {
    if guessing.is_strict() {
        return no_moves();
    }
    let is_word = move |&(line, token): &TokenPosition| {
        let word = &document.lines[line][token];
        word.is_ascii() && word.iter().any(u8::is_ascii_alphabetic)
    };
    let words = document.places(0..document.lines.len()).filter(is_word);
    let least = words.clone().flat_map(|(line, token)| &document.lines[line][token]).min().copied();
    Box::new(words.flat_map(move |(line, token)| {
        chunks(document.lines[line][token].len()).map(move |range| {
            lazy_move(move || {
                let mut simpler = document.clone();
                simpler.lines[line][token][range].fill(least?);
                Some(simpler)
            })
        })
    }))
}
