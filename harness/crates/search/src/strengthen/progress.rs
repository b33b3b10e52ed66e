//! How the steps of `strengthen` share their time, and say what they are doing.

use std::time::Instant;

/// Called with the text of a progress line.
pub type StatusListener<'a> = &'a (dyn Fn(String) + Sync);

/// Shares out the time. What one step leaves unused goes to those after it.
#[derive(Clone, Copy)]
pub struct TimeBudget {
    pub end: Instant,
}

impl TimeBudget {
    pub fn until(end: Instant) -> Self {
        Self { end }
    }

    /// The deadline of a step that may take this share of the time that is left.
    pub fn share(self, share: f64) -> Instant {
        let now = Instant::now();
        now + self.end.saturating_duration_since(now).mul_f64(share)
    }
}
