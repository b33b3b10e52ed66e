//! Progress through the grading of a class.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use judge_base::text;
use judge_class::grade::RunProgress;

use crate::report::{console, interrupted, progress};

#[derive(Default)]
pub struct ClassProgress {
    ran: AtomicUsize,
    reused: AtomicUsize,
}

impl ClassProgress {
    pub fn start(students: usize, runs: usize) -> Self {
        let students = text::count(students, "student");
        console::aside(&format!("grading {students}, up to {}", text::count(runs, "run")));
        progress::start(runs, "runs");
        Self::default()
    }

    pub fn add(&self, step: RunProgress) {
        match step {
            RunProgress::Ran => {
                self.ran.fetch_add(1, Relaxed);
                progress::step();
            }
            RunProgress::Reused(runs) => {
                self.reused.fetch_add(runs, Relaxed);
                progress::shorten(runs);
            }
            RunProgress::NotNeeded(runs) => progress::shorten(runs),
            RunProgress::Graded(graded) => interrupted::add_mark(graded),
        }
    }

    pub fn finish(self) {
        progress::clear();
        let (ran, reused) = (self.ran.into_inner(), self.reused.into_inner());
        console::aside(&format!("{} made, {reused} kept from before", text::count(ran, "run")));
    }
}
