//! The limits that one run of a submission is judged by.

use judge_base::{Size, Time};
use judge_model::Limits;
use judge_sandbox::ResourceLimits;

use crate::build::{HeapBound, Runnable};
use crate::reported_start;
use crate::resources::submission_resources;

/// The time limit with the factor of the program's language applied.
pub fn time_limit(limits: &Limits, runnable: &Runnable) -> Time {
    Time(limits.time.0.mul_f64(runnable.time_factor.unwrap_or(1.0)))
}

/// The limits of one run of a submission.
#[derive(Clone, Copy, Debug)]
pub struct RunLimits {
    pub time: Time,
    pub memory: Size,
    pub heap: HeapBound,
    pub output: Size,
    /// The exit code that is no crash, besides 0.
    pub exit_code: i32,
    /// Where the launcher stops the program, which for time is past the limit.
    pub resources: ResourceLimits,
}

impl RunLimits {
    pub fn new(limits: &Limits, runnable: &Runnable, overrun: f64, answer: Size) -> Self {
        let (time, memory, output) =
            (time_limit(limits, runnable), limits.memory, limits.output_for(answer));
        let mut resources = submission_resources(time, memory, output, overrun);
        if runnable.reports_start {
            resources = reported_start::widened(resources);
        }
        Self { time, memory, heap: HeapBound::WithinLimit, output, exit_code: 0, resources }
    }
}
