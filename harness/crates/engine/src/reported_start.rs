//! Leaves out of a program's figures the start of a runtime that is slow to start, such as IPython.
//!
//! The judge's own code starts it, and writes what that took as the first line of standard error.
//! Nothing of the program has run by then, so the program cannot forge or change the line.

use std::time::Duration;

use judge_base::Size;
use judge_sandbox::{Finished, ResourceLimits, StopReason};

/// The most that a start is allowed.
const MOST_CPU: Duration = Duration::from_secs(5);
const MOST_MEMORY: u64 = 128 << 20;

/// The limits with room for the start.
pub fn widened(limits: ResourceLimits) -> ResourceLimits {
    let memory = limits.memory.saturating_add(MOST_MEMORY);
    ResourceLimits { cpu: limits.cpu + MOST_CPU, memory, ..limits }
}

/// The length of the first line, and the milliseconds and KiB that it gives.
fn read_report(stderr: &[u8]) -> Option<(usize, u64, u64)> {
    let line = str::from_utf8(stderr.split_inclusive(|&byte| byte == b'\n').next()?).ok()?;
    let figures =
        line.strip_prefix("starting took ")?.strip_suffix(" KiB, which are not counted\n")?;
    let (milliseconds, kib) = figures.split_once(" ms and ")?;
    Some((line.len(), milliseconds.parse().ok()?, kib.parse().ok()?))
}

/// Takes the start off a run's figures, and holds the rest to the program's own limit on `memory`.
pub fn deduct(Finished { outcome, stderr, .. }: &mut Finished, memory: Size) {
    let (length, milliseconds, kib) = read_report(&stderr.head).unwrap_or_default();
    if stderr.tail.starts_with(&stderr.head[..length]) {
        stderr.tail.drain(..length);
    }
    stderr.head.drain(..length);
    let cpu = Duration::from_millis(milliseconds).min(MOST_CPU);
    outcome.cpu = outcome.cpu.saturating_sub(cpu);
    outcome.wall = outcome.wall.saturating_sub(cpu);
    outcome.memory = outcome.memory.saturating_sub(kib.saturating_mul(1024).min(MOST_MEMORY));
    if outcome.stop_reason.is_none() && outcome.memory > memory.0 {
        outcome.stop_reason = Some(StopReason::Memory);
    }
}
