//! What a stress test reports while it runs.

use judge_model::Verdict;

/// The steps of a stress test, in the order in which they come.
pub enum StressEvent<'a> {
    Building,
    Searching { tries: u64 },
    NothingFound { tries: u64, distinct: u64, largest_size: u64, next_seed: u64 },
    Found { verdict: Verdict, tries: u64, tokens: usize, command: &'a str },
    Shrinking { tokens: usize },
    Shrunk { tokens: usize, is_finished: bool, is_validated: bool, learned_from: Option<usize> },
}

pub type StressListener<'a> = &'a (dyn Fn(StressEvent) + Sync);
