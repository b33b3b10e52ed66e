//! Adds up a program's anonymous shared maps, whose pages can be hidden from its resident memory.
//!
//! A map keeps all its pages while any process has any part of it. /proc tells how many are left,
//! but not how long each was, so those are taken to be the longest.

use std::collections::BTreeSet;

use crate::family::Family;

/// The maps are counted again when the program has asked for this much more.
const STEP: u64 = 4 << 20;
/// Or for this many more, which keeps the list short.
const MOST_UNCOUNTED: usize = 4096;

#[derive(Default)]
pub struct SharedMaps {
    lengths: Vec<u64>,
    total: u64,
    /// The number and the total length of the maps, when they were last counted.
    counted: (usize, u64),
}

/// The most maps that the program can have, while one of its threads waits to make another.
fn most_left(family: &Family) -> Option<usize> {
    let (mut inodes, mut threads) = (BTreeSet::new(), 0);
    for process in family.processes(usize::MAX) {
        inodes.extend(process.shared_maps()?);
        threads += process.threads;
    }
    // Any other thread may be about to make one that was already allowed.
    Some(inodes.len() + threads.checked_sub(1)?)
}

impl SharedMaps {
    /// Gives the total length with one more map.
    pub fn add(&mut self, length: u64, family: &Family) -> u64 {
        let (number, total) = self.counted;
        if self.total.saturating_add(length) - total > STEP
            || self.lengths.len() > number + MOST_UNCOUNTED
        {
            self.lengths.sort_unstable_by(|a, b| b.cmp(a));
            self.lengths.truncate(most_left(family).unwrap_or(usize::MAX));
            self.total = self.lengths.iter().copied().fold(0, u64::saturating_add);
            self.counted = (self.lengths.len(), self.total);
        }
        self.lengths.push(length);
        self.total = self.total.saturating_add(length);
        self.total
    }
}
