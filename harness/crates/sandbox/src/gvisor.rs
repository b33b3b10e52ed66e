//! What gVisor does differently from Linux in ways that would change a verdict.
//!
//! It maps a program's whole stack at the start, and never more than 128 MiB. And it counts a mapped
//! file as resident from the first touch, which adds 150 MiB to every Java program.

use std::sync::LazyLock;

use rustix::process::Resource;

/// `maxStackSize` in gVisor's `pkg/sentry/mm/syscalls.go`.
pub const LARGEST_STACK: u64 = 128 << 20;

/// gVisor is known by this process's own stack, which under Linux starts small and grows.
pub fn is_host() -> bool {
    static IS_HOST: LazyLock<bool> = LazyLock::new(|| {
        let maps = std::fs::read_to_string("/proc/self/maps").unwrap_or_default();
        // It takes the usual 8 MiB for no limit.
        let limit = rustix::process::getrlimit(Resource::Stack).current.unwrap_or(8 << 20);
        stack_size(&maps).is_some_and(|size| size >= limit.min(LARGEST_STACK))
    });
    *IS_HOST
}

fn stack_size(maps: &str) -> Option<u64> {
    let line = maps.lines().find(|line| line.ends_with("[stack]"))?;
    let (start, end) = line.split(' ').next()?.split_once('-')?;
    u64::from_str_radix(end, 16).ok()?.checked_sub(u64::from_str_radix(start, 16).ok()?)
}

/// The memory that a process has written, given its `smaps`.
pub fn anonymous_memory(smaps: &str) -> u64 {
    let kib = |line: &str| line.strip_prefix("Anonymous:")?.split_whitespace().next()?.parse().ok();
    smaps.lines().filter_map(kib).map(|kib: u64| kib * 1024).sum()
}
