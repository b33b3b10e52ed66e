//! The resource limits that the judge inherits, as from a `ulimit` line in the user's shell.
//!
//! Soft limits are raised. A hard limit cannot be, so it is compared with what programs need. One
//! that is far too low stops the judge at the start. Under one that is merely tight, programs
//! run, but a failure that the limit could have caused is the machine's.

use std::sync::{LazyLock, OnceLock};
use std::time::Duration;

use judge_base::Size;
use rustix::process::{Resource, Rlimit, getrlimit};

use crate::procfs;
use crate::protocol::{ProcessOutcome, ResourceLimits, StopReason, Termination};

const MIB: u64 = 1 << 20;
const GIB: u64 = 1 << 30;

/// The limits that can break a program. The rest govern things that the sandbox refuses anyway.
const RESOURCES: [(Resource, &str, char); 8] = [
    (Resource::Stack, "the stack", 's'),
    (Resource::Fsize, "the size of a file", 'f'),
    (Resource::As, "virtual memory", 'v'),
    (Resource::Data, "data memory", 'd'),
    (Resource::Cpu, "CPU seconds", 't'),
    (Resource::Nofile, "open files", 'n'),
    (Resource::Nproc, "processes", 'u'),
    (Resource::Sigpending, "pending signals", 'i'),
];

/// A hard limit that is lower than programs may need.
pub struct Shortfall {
    resource: Resource,
    hard: u64,
    /// Whether nothing can be judged under it.
    pub is_fatal: bool,
    /// Names the limit, and says how to lift it.
    pub description: String,
}

/// Each limit is read once, as every run asks for several. This allocates nothing.
pub fn hard_limit(resource: Resource) -> u64 {
    static INHERITED: [OnceLock<u64>; 16] = [const { OnceLock::new() }; 16];
    *INHERITED[resource as usize].get_or_init(|| getrlimit(resource).maximum.unwrap_or(u64::MAX))
}

/// Raises the soft limits to the hard ones. The launcher sets each program's stack itself.
pub fn raise_soft_limits() {
    for (resource, ..) in RESOURCES.into_iter().filter(|row| row.0 != Resource::Stack) {
        let maximum = getrlimit(resource).maximum;
        // With a second to spare the judge gets SIGXCPU, and can say why it ends.
        let spare = u64::from(resource == Resource::Cpu && maximum > Some(1));
        let current = maximum.map(|maximum| maximum - spare);
        let _ = rustix::process::setrlimit(resource, Rlimit { current, maximum });
    }
}

/// The least of a resource that judging needs, and an amount that no honest program runs out of.
fn least_and_ample(resource: Resource, hard: u64, need: &ResourceLimits) -> (u64, u64) {
    match resource {
        Resource::Stack => (4 * MIB, need.stack.min(need.memory)),
        Resource::Fsize => (64 * MIB, need.disk),
        // Compilers may use 2 GiB, and runtimes reserve far more than they touch.
        Resource::As | Resource::Data => (need.memory.saturating_add(GIB).max(2 * GIB), 64 * GIB),
        Resource::Cpu => (need.cpu.as_secs() + 1, (need.cpu.as_secs() + 1).max(120)),
        Resource::Nofile => (32, 256),
        // This limit counts all the user's processes, and does not bind root.
        Resource::Nproc => {
            let tasks = need.tasks as u64;
            let uid = rustix::process::getuid();
            if uid.is_root() || hard >= procfs::tasks_of_machine() + tasks {
                return (0, 0);
            }
            let used = procfs::tasks_of_user(uid.as_raw());
            (used + 64, used + tasks)
        }
        // gVisor reports a limit of zero on pending signals, and keeps to none.
        _ if hard == 0 && can_queue_a_signal() => (0, 0),
        _ => (0, 64),
    }
}

/// A timer takes a place in the queue of pending signals as it is made.
fn can_queue_a_signal() -> bool {
    let mut timer = 0i32;
    // SAFETY: the first call writes one number, and the timer is never set.
    unsafe {
        libc::syscall(libc::SYS_timer_create, libc::CLOCK_MONOTONIC, 0usize, &raw mut timer) == 0
            && libc::syscall(libc::SYS_timer_delete, timer) == 0
    }
}

/// The hard limits that are too low for a program with these limits.
pub fn shortfalls(need: &ResourceLimits) -> Vec<Shortfall> {
    let check = |(resource, name, flag): (Resource, &str, char)| {
        let hard = hard_limit(resource);
        let (least, ample) = least_and_ample(resource, hard, need);
        let is_size =
            matches!(resource, Resource::Stack | Resource::Fsize | Resource::As | Resource::Data);
        let show = |amount| if is_size { Size(amount).to_string() } else { format!("{amount}") };
        if hard >= least.max(ample) {
            return None;
        }
        Some(Shortfall {
            resource,
            hard,
            is_fatal: hard < least,
            description: format!(
                "the judge inherited a hard limit of {} on {name}, and programs may need {}; start it from a shell that has not run `ulimit -{flag}`",
                show(hard),
                show(if hard < least { least } else { ample }),
            ),
        })
    };
    RESOURCES.into_iter().filter_map(check).collect()
}

impl Shortfall {
    /// Whether a failed run could have failed because of this limit. A tool's exit code may be
    /// its verdict, so that is a sign only if the program `expects_success`.
    pub(super) fn could_explain(&self, outcome: &ProcessOutcome, expects_success: bool) -> bool {
        // A shell passes on its child's signal as an exit code.
        let died_of = |signal| {
            [Termination::Signal(signal), Termination::Exit(128 + signal)].contains(&outcome.end)
        };
        match (self.resource, outcome.stop_reason) {
            (Resource::Fsize, None | Some(StopReason::Disk)) if died_of(libc::SIGXFSZ) => true,
            (_, Some(_)) => false,
            // Rust aborts when its stack overflows, but so does a failed assertion.
            (Resource::Stack, _) => {
                died_of(libc::SIGSEGV) || (died_of(libc::SIGABRT) && outcome.memory > self.hard / 2)
            }
            (Resource::Cpu, _) => {
                outcome.cpu + Duration::from_millis(100) >= Duration::from_secs(self.hard)
            }
            (Resource::Fsize, _) => false,
            _ => expects_success || matches!(outcome.end, Termination::Signal(_)),
        }
    }

    /// The size at which files are cut off, if this is the limit on them.
    pub(super) fn file_size(&self) -> Option<u64> {
        (self.resource == Resource::Fsize).then_some(self.hard)
    }
}

/// A stack limit that leaves room for one huge frame, so that the memory which a program touches
/// decides its verdict. Each thread reserves as much, so it is zero where reserving has a cost.
pub fn roomy_stack() -> u64 {
    static ROOMY: LazyLock<u64> = LazyLock::new(|| {
        let overcommit = std::fs::read_to_string("/proc/sys/vm/overcommit_memory");
        let is_bounded = overcommit.is_ok_and(|mode| mode.trim() == "2")
            || hard_limit(Resource::As).min(hard_limit(Resource::Data)) < u64::MAX;
        let system = rustix::system::sysinfo();
        if is_bounded { 0 } else { GIB.min(system.totalram * u64::from(system.mem_unit) / 2) }
    });
    *ROOMY
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tight_limit_explains_only_the_failures_that_it_can_cause() {
        use Termination::{Exit, Signal};
        for (resource, end, stop_reason, expects_success, explains) in [
            (Resource::Stack, Signal(libc::SIGSEGV), None, true, true),
            (Resource::Stack, Exit(128 + libc::SIGSEGV), None, true, true),
            (Resource::Stack, Signal(libc::SIGABRT), None, true, false),
            (Resource::Stack, Signal(libc::SIGSEGV), Some(StopReason::Memory), true, false),
            (Resource::Fsize, Signal(libc::SIGXFSZ), Some(StopReason::Disk), true, true),
            (Resource::Fsize, Exit(1), None, true, false),
            (Resource::Cpu, Signal(libc::SIGKILL), None, true, false),
            (Resource::As, Exit(1), None, true, true),
            // A checker's exit code is its verdict.
            (Resource::As, Exit(1), None, false, false),
            (Resource::As, Signal(libc::SIGABRT), None, false, true),
        ] {
            let limit =
                Shortfall { resource, hard: 8 * MIB, is_fatal: false, description: String::new() };
            let outcome = ProcessOutcome { stop_reason, ..ProcessOutcome::unmeasured(end) };
            assert_eq!(
                limit.could_explain(&outcome, expects_success),
                explains,
                "{resource:?} {end}"
            );
        }
    }
}
