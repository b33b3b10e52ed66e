//! The limits at which the sandbox stops a submission, a compiler or one of a problem's tools.

use std::time::Duration;

use judge_base::{Size, Time};
use judge_model::ToolLimits;
use judge_sandbox::ResourceLimits;

/// How many processes and threads one program may have at once.
const MAX_TASKS: usize = 512;
/// A program runs on to this multiple of the time limit, so that a close call can be told from a clear one.
pub const OVERRUN: f64 = 1.5;

/// The limits for a submission. It may run to `overrun` times its time limit, if that is more than [`OVERRUN`].
pub fn submission_resources(
    time: Time,
    memory: Size,
    output: Size,
    overrun: f64,
) -> ResourceLimits {
    ResourceLimits {
        cpu: time.0.mul_f64(overrun.max(OVERRUN)),
        idle: time.0 + Duration::from_secs(1),
        memory: memory.0,
        stack: memory.0.max(Size::mib(1).0).max(judge_sandbox::inherited::roomy_stack()),
        disk: output.max(Size::mib(64)).0,
        tasks: MAX_TASKS,
    }
}

/// The limits for a compiler or one of a problem's tools.
pub fn tool_resources(time: Time, memory: Size) -> ResourceLimits {
    ResourceLimits {
        cpu: time.0,
        idle: time.0.min(Duration::from_secs(10)),
        memory: memory.0,
        stack: memory.0.min(Size::mib(512).0),
        disk: Size::mib(2048).0,
        tasks: MAX_TASKS,
    }
}

/// The limits for a generator, validator or checker.
pub fn default_tool_resources() -> ResourceLimits {
    tool_resources(Time::secs(60), Size::mib(2048))
}

/// The `usual` limits, with at least the time and memory that a package grants.
pub fn raised_to(usual: ResourceLimits, granted: ToolLimits) -> ResourceLimits {
    let time = granted.time.map_or(Duration::ZERO, |time| time.0);
    ResourceLimits {
        cpu: usual.cpu.max(time),
        idle: usual.idle.max(time),
        memory: usual.memory.max(granted.memory.map_or(0, |memory| memory.0)),
        ..usual
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_submission_is_stopped_some_way_past_its_time_limit() {
        let stopped_at =
            |overrun| submission_resources(Time::secs(2), Size::mib(256), Size::mib(1), overrun);
        assert_eq!([0.0, 1.2, 4.0].map(|overrun| stopped_at(overrun).cpu.as_secs()), [3, 3, 8]);
        let ResourceLimits { idle, memory, stack, disk, .. } = stopped_at(0.0);
        assert_eq!((idle.as_secs(), memory, disk), (3, 256 << 20, 64 << 20));
        assert!(stack >= memory);
    }

    #[test]
    fn a_package_can_raise_a_tools_limits_but_not_lower_them() {
        let granted = |seconds, mib| {
            let granted =
                ToolLimits { time: Some(Time::secs(seconds)), memory: Some(Size::mib(mib)) };
            let raised = raised_to(default_tool_resources(), granted);
            (raised.cpu.as_secs(), raised.memory >> 20)
        };
        assert_eq!([granted(1, 4096), granted(90, 1)], [(60, 4096), (90, 2048)]);
    }
}
