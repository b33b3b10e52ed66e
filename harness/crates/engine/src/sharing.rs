//! Shares the machine between runs, and makes it quiet for one that must be timed again.
//!
//! A small machine is simply emptied. On a large one that would idle nearly every core for each
//! close call. There the run waits a little for other such runs, and they go together while at most
//! half of the cores are in use. That leaves each a physical core, where those have two threads.

use std::sync::{Condvar, Mutex, PoisonError};
use std::time::Duration;

use judge_base::lock;

/// A machine with at most this many cores is emptied.
const SMALL_MACHINE: usize = 8;
/// On a larger one, a run waits for up to this many time limits before it holds others back.
const PATIENCE: u32 = 2;

/// How quiet the machine must be for a run.
#[derive(Clone, Copy, PartialEq)]
pub struct Quiet {
    /// How many runs there may be, with this one.
    most_runs: usize,
    /// For this long it waits without holding any other run back.
    patience: Duration,
}

impl Quiet {
    pub const ALONE: Self = Self { most_runs: 1, patience: Duration::ZERO };

    pub fn for_close_call(cores: usize, time_limit: Duration) -> Self {
        if cores <= SMALL_MACHINE {
            return Self::ALONE;
        }
        Self { most_runs: cores / 2, patience: time_limit * PATIENCE }
    }
}

/// The rules of who may start. They know nothing of threads or clocks, so they can be simulated.
#[derive(Default)]
struct Occupancy {
    running: usize,
    /// What the quiet runs that are running need.
    granted: Vec<Quiet>,
    /// How many are waiting, and what those of them need whose patience has run out.
    waiting: usize,
    demanded: Vec<Quiet>,
}

fn remove_one(list: &mut Vec<Quiet>, quiet: Quiet) {
    if let Some(at) = list.iter().position(|other| *other == quiet) {
        list.swap_remove(at);
    }
}

impl Occupancy {
    fn has_room(&self, quiet: Option<Quiet>) -> bool {
        let is_below =
            |count: usize, bounds: &[Quiet]| bounds.iter().all(|one| count < one.most_runs);
        match quiet {
            Some(quiet) => self.running < quiet.most_runs && is_below(self.running, &self.granted),
            // Once the machine is being made quiet, all who wait for that go first.
            None => {
                let count = self.running + self.waiting;
                is_below(count, &self.granted) && is_below(count, &self.demanded)
            }
        }
    }

    fn start(&mut self, quiet: Option<Quiet>) {
        self.running += 1;
        self.granted.extend(quiet);
    }

    fn end(&mut self, quiet: Option<Quiet>) {
        self.running -= 1;
        if let Some(quiet) = quiet {
            remove_one(&mut self.granted, quiet);
        }
    }
}

#[derive(Default)]
pub struct SharedMachine {
    occupancy: Mutex<Occupancy>,
    changed: Condvar,
}

/// A run's place on the machine, which is given up when this is dropped.
pub struct Turn<'a> {
    machine: &'a SharedMachine,
    quiet: Option<Quiet>,
}

impl SharedMachine {
    pub fn ordinary_turn(&self) -> Turn<'_> {
        let waited = self.changed.wait_while(lock(&self.occupancy), |now| !now.has_room(None));
        waited.unwrap_or_else(PoisonError::into_inner).start(None);
        Turn { machine: self, quiet: None }
    }

    pub fn quiet_turn(&self, quiet: Quiet) -> Turn<'_> {
        let is_busy = |now: &mut Occupancy| !now.has_room(Some(quiet));
        let mut now = lock(&self.occupancy);
        now.waiting += 1;
        let waited = self.changed.wait_timeout_while(now, quiet.patience, is_busy);
        (now, _) = waited.unwrap_or_else(PoisonError::into_inner);
        now.demanded.push(quiet);
        now = self.changed.wait_while(now, is_busy).unwrap_or_else(PoisonError::into_inner);
        remove_one(&mut now.demanded, quiet);
        now.waiting -= 1;
        now.start(Some(quiet));
        Turn { machine: self, quiet: Some(quiet) }
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        let mut now = lock(&self.machine.occupancy);
        now.end(self.quiet);
        // An ordinary run waits only while a quiet one runs or waits.
        if self.quiet.is_some() || now.waiting > 0 || !now.granted.is_empty() {
            self.machine.changed.notify_all();
        }
    }
}

#[cfg(test)]
mod tests;
