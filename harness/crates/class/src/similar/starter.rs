//! Marks starter code, and tells it from a program that most of the class handed in.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::profile::{PASSAGE, TokenStream, hash};

/// A run of this many tokens, names and all, that most of the class has is taken for starter code.
const COMMON_RUN: usize = 24;
/// In a small class, four students who share a passage may well have copied it.
const FEWEST_HOLDERS: usize = 5;
/// Two programs that are the same are only a pair.
const FEWEST_IDENTICAL: usize = 3;

/// Marks each run of `length` tokens that starts where `starts` is true.
fn mark(is_given: &mut [bool], starts: impl Iterator<Item = bool>, length: usize) {
    for (at, is_start) in starts.enumerate() {
        if is_start {
            is_given[at..at + length].fill(true);
        }
    }
}

/// Marks what the teacher handed out.
pub fn mark_handed_out(streams: &mut [TokenStream], starters: &[TokenStream]) {
    let given: HashSet<_> =
        starters.iter().flat_map(|starter| starter.masked.windows(PASSAGE).map(hash)).collect();
    for stream in streams {
        let starts = stream.masked.windows(PASSAGE).map(|run| given.contains(&hash(run)));
        mark(&mut stream.is_given, starts, PASSAGE);
    }
}

/// The indices of the programs, with those that are the same together.
fn same_programs(class: &[TokenStream]) -> Vec<Vec<usize>> {
    let mut by_digest = BTreeMap::<_, Vec<_>>::new();
    for (at, stream) in class.iter().enumerate() {
        by_digest.entry(stream.digest()).or_default().push(at);
    }
    by_digest.into_values().collect()
}

/// Each set of students who have one and the same program, if it is more than was handed out.
pub fn identical_sets(class: &[TokenStream]) -> Vec<Vec<usize>> {
    let mut sets = same_programs(class);
    sets.retain(|same| same.len() >= FEWEST_IDENTICAL && class[same[0]].own_length() > 0);
    sets.sort();
    sets
}

/// Marks the long passages that most of the class's programs have word for word. The class is the
/// first `students` of the streams. Gives those of them who lose most of their program by it.
pub fn mark_common(streams: &mut [TokenStream], students: usize) -> Vec<usize> {
    // Programs that are the same count once, or enough copies would pass for starter code.
    let distinct = same_programs(&streams[..students]);
    let mut holders = HashMap::<_, usize>::new();
    for same in &distinct {
        let runs = same.iter().flat_map(|&at| streams[at].verbatim.windows(COMMON_RUN).map(hash));
        for run in runs.collect::<HashSet<_>>() {
            *holders.entry(run).or_default() += 1;
        }
    }
    holders.retain(|_, count| *count >= FEWEST_HOLDERS && 2 * *count > distinct.len());
    let mut mostly_common = Vec::new();
    for (at, stream) in streams.iter_mut().enumerate() {
        let before = stream.own_length();
        let starts =
            stream.verbatim.windows(COMMON_RUN).map(|run| holders.contains_key(&hash(run)));
        mark(&mut stream.is_given, starts, COMMON_RUN);
        if at < students && 2 * stream.own_length() < before {
            mostly_common.push(at);
        }
    }
    mostly_common
}
