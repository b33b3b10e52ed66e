//! Picks inputs that differ from each other. Most real wrong programs resemble no suspect, and fail
//! on ordinary inputs that are merely unlike the cases.

use std::collections::{HashMap, HashSet};
use std::fs;

use anyhow::Result;

use super::search::NewCase;
use crate::tokens::parse_integer;

/// How many cases are kept for their variety alone.
const VARIED: usize = 20;
/// How many of an input's numbers tell it from others. They are its last, since counts come first.
const COMPARED: usize = 4;

/// One way in which cases can be alike.
#[derive(PartialEq, Eq, Hash)]
enum Likeness {
    Answer(blake3::Hash),
    /// For each number, how many of the others are less.
    Ranks(Vec<usize>),
    Signs(Vec<i128>),
}

fn likenesses(case: &NewCase) -> Result<[Likeness; 3]> {
    let tokens = case.input.rsplit(u8::is_ascii_whitespace);
    let numbers: Vec<_> = tokens.filter_map(parse_integer).take(COMPARED).collect();
    let rank = |number| numbers.iter().filter(|&other| other < number).count();
    Ok([
        Likeness::Answer(blake3::hash(&fs::read(&case.trial.answer)?)),
        Likeness::Ranks(numbers.iter().map(rank).collect()),
        Likeness::Signs(numbers.iter().map(|number| number.signum()).collect()),
    ])
}

/// Adds spares to `chosen`, each time the one that is least like those added before it, and has most
/// characters that they lack.
pub fn add_varied(mut spares: Vec<NewCase>, chosen: &mut Vec<NewCase>) -> Result<()> {
    spares.retain(|spare| chosen.iter().all(|case| case.input != spare.input));
    let mut left = Vec::new();
    for spare in spares {
        left.push((likenesses(&spare)?, HashSet::from_iter(spare.input.clone()), spare));
    }
    let (mut taken, mut characters) = (HashMap::<_, isize>::new(), HashSet::<u8>::new());
    for _ in 0..VARIED {
        let sameness = |&index: &usize| {
            let (likenesses, own, _) = &left[index];
            let shared: isize = likenesses.iter().filter_map(|one| taken.get(one)).sum();
            shared - HashSet::difference(own, &characters).count() as isize
        };
        let Some(best) = (0..left.len()).min_by_key(sameness) else { break };
        let (likenesses, own, case) = left.remove(best);
        for likeness in likenesses {
            *taken.entry(likeness).or_default() += 1;
        }
        characters.extend(own);
        chosen.push(case);
    }
    Ok(())
}
