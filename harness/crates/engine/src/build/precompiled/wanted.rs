//! The headers that one command has asked for, and whether making one now would pay.

use std::collections::{HashMap, HashSet};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use judge_base::{Digest, Size, lock};

use super::background;
use super::job::{HeaderJob, PrecompiledHeader};
use crate::cache::Cache;

/// After this many builds, making a header adds a tenth at most, even if no more builds come.
const ALWAYS_WORTHWHILE: usize = 20;
/// A header pays for itself if each worker has this many builds left that can use it.
const BUILDS_TO_PAY_BACK: usize = 4;

/// What one command knows of one header.
pub enum HeaderState {
    Ready(Arc<PrecompiledHeader>),
    /// This many builds have gone without it.
    Wanted(HeaderJob, usize),
    /// It is being made, or cannot be made or used.
    Unavailable,
}

/// The headers that one command has asked for.
pub struct PrecompiledHeaders {
    pub states: Mutex<HashMap<Digest, HeaderState>>,
    /// How many programs the command will build.
    expected: AtomicUsize,
    /// The ids of those that it has started on.
    reached: Mutex<HashSet<u64>>,
    cache: Arc<Cache>,
    pub cache_size: Size,
    confined: bool,
}

impl PrecompiledHeaders {
    pub fn new(cache: Arc<Cache>, cache_size: Size, confined: bool) -> Self {
        let (states, expected, reached) = Default::default();
        Self { states, expected, reached, cache, cache_size, confined }
    }

    pub fn expect_programs(&self, count: usize) {
        self.expected.store(count, Relaxed);
        lock(&self.reached).clear();
    }

    /// A program counts once, however often its `id` is given.
    pub fn count_program(&self, id: u64) {
        let mut reached = lock(&self.reached);
        if reached.len() < self.expected.load(Relaxed) {
            reached.insert(id);
        }
    }

    /// Supposes that the programs to come will want the header as often as those so far.
    pub fn pays_back(&self, misses: usize, jobs: usize) -> bool {
        let reached = lock(&self.reached).len().max(misses);
        let to_come = self.expected.load(Relaxed).saturating_sub(reached) * misses / reached;
        misses >= ALWAYS_WORTHWHILE || misses >= 2 && to_come >= BUILDS_TO_PAY_BACK * jobs
    }
}

impl Drop for PrecompiledHeaders {
    fn drop(&mut self) {
        let states = std::mem::take(&mut *lock(&self.states));
        let wanted = states.into_values().filter_map(|state| match state {
            HeaderState::Wanted(job, _) => Some(job),
            _ => None,
        });
        // If this fails, builds are merely as slow as by hand.
        let _ =
            background::start(wanted.collect(), self.cache.root(), self.cache_size, self.confined);
    }
}
