//! Progress through a long grading: a bar on a terminal, and now and then a line elsewhere.

use std::io::IsTerminal;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use super::{console, progress};
use crate::judging::lock;
use crate::model::text;
use crate::workflows::grade::RunProgress;

const BETWEEN_LINES: Duration = Duration::from_secs(5);

#[derive(Default)]
struct RunCounts {
    ran: usize,
    reused: usize,
    not_needed: usize,
    lines: u32,
}

pub struct ClassProgress {
    total: usize,
    started: Instant,
    counts: Mutex<RunCounts>,
}

impl ClassProgress {
    pub fn start(students: usize, runs_each: usize) -> Self {
        let total = students * runs_each;
        console::aside(&format!(
            "grading {}, up to {}",
            text::count(students, "student"),
            text::count(total, "run")
        ));
        progress::start(total);
        Self { total, started: Instant::now(), counts: Mutex::default() }
    }

    pub fn add(&self, step: RunProgress) {
        let counts = &mut *lock(&self.counts);
        match step {
            RunProgress::Ran => counts.ran += 1,
            RunProgress::Reused(runs) => counts.reused += runs,
            RunProgress::NotNeeded(runs) => counts.not_needed += runs,
        }
        let (done, elapsed) =
            (counts.ran + counts.reused + counts.not_needed, self.started.elapsed());
        progress::reach(done);
        if elapsed > BETWEEN_LINES * (counts.lines + 1)
            && counts.ran > 0
            && !std::io::stderr().is_terminal()
        {
            counts.lines = (elapsed.as_secs() / BETWEEN_LINES.as_secs()) as u32;
            let left = elapsed
                .mul_f64((self.total - done) as f64 / (counts.ran + counts.not_needed) as f64);
            console::aside(&format!(
                "{done} of {} runs, about {} left",
                self.total,
                indicatif::HumanDuration(left)
            ));
        }
    }

    pub fn finish(&self) {
        progress::clear();
        let RunCounts { ran, reused, .. } = *lock(&self.counts);
        console::aside(&format!("{} made, {reused} kept from before", text::count(ran, "run")));
    }
}
