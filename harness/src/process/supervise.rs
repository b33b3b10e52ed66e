//! Samples one running program, and holds it to its limits.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::{Duration, Instant};

use super::broker::BrokerRecord;
use super::procfs::{self, Activity, ProcessSample};
use super::protocol::{Peers, ProcessOutcome, ResourceLimits, StopReason, Termination};
use super::{footprint, scratch};

/// How often limits are checked. Most runs are over before the first check.
pub const TICK: Duration = Duration::from_millis(10);
const TICKS_PER_DISK_CHECK: u32 = 5;

pub struct Supervisor<'a> {
    pid: i32,
    resources: ResourceLimits,
    scratch: &'a Path,
    peers: Peers,
    pub brokered: BrokerRecord,
    started: Instant,
    sampled: Instant,
    ticks: u32,
    idle: Duration,
    /// The exact CPU time of the processes that have been reaped.
    reaped_cpu: Duration,
    sampled_cpu: Duration,
    memory: u64,
    stack: u64,
    end: Option<(Termination, Duration)>,
}

fn duration(time: libc::timeval) -> Duration {
    Duration::new(time.tv_sec as u64, time.tv_usec as u32 * 1000)
}

fn own_descendants(most: usize) -> Vec<ProcessSample> {
    procfs::descendants(std::process::id() as i32, most)
}

fn kill(target: i32) {
    // SAFETY: the call takes two numbers.
    unsafe { libc::kill(target, libc::SIGKILL) };
}

impl<'a> Supervisor<'a> {
    pub fn new(
        pid: i32,
        started: Instant,
        resources: ResourceLimits,
        scratch: &'a Path,
        peers: Peers,
    ) -> Self {
        Self {
            pid,
            resources,
            scratch,
            peers,
            brokered: BrokerRecord::default(),
            started,
            sampled: started,
            ticks: 0,
            idle: Duration::ZERO,
            reaped_cpu: Duration::ZERO,
            sampled_cpu: Duration::ZERO,
            memory: 0,
            stack: 0,
            end: None,
        }
    }

    pub fn until_next_check(&self) -> Duration {
        TICK.saturating_sub(self.sampled.elapsed())
    }

    pub fn has_ended(&self) -> bool {
        self.end.is_some()
    }

    /// Collects one child that has ended. Gives its id, 0 if none has, or -1 if there are none.
    fn reap_one(&mut self, flags: i32) -> i32 {
        let mut status = 0;
        // SAFETY: the structure is plain integers, and the call fills both.
        let (pid, usage) = unsafe {
            let mut usage: libc::rusage = std::mem::zeroed();
            (libc::wait4(-1, &mut status, flags | libc::__WALL, &mut usage), usage)
        };
        if pid > 0 {
            self.reaped_cpu += duration(usage.ru_utime) + duration(usage.ru_stime);
            self.memory = self.memory.max(usage.ru_maxrss as u64 * 1024);
        }
        if pid == self.pid {
            let end = match libc::WIFEXITED(status) {
                true => Termination::Exit(libc::WEXITSTATUS(status)),
                false => Termination::Signal(libc::WTERMSIG(status)),
            };
            self.end = Some((end, self.started.elapsed()));
        }
        pid
    }

    /// Collects the children that have ended, up to the program itself.
    pub fn reap(&mut self) {
        while !self.has_ended() && self.reap_one(libc::WNOHANG) > 0 {}
    }

    pub fn check_limits(&mut self) -> Option<StopReason> {
        // A long gap means that the machine was suspended or starved, not the program.
        let gap = self.sampled.elapsed().min(10 * TICK);
        let processes = own_descendants(self.resources.tasks);
        self.ticks += 1;
        if processes.iter().map(|process| process.threads).sum::<usize>() > self.resources.tasks {
            return Some(StopReason::Tasks);
        }
        let cpu = self.reaped_cpu + processes.iter().map(|process| process.cpu).sum::<Duration>();
        self.sampled_cpu = self.sampled_cpu.max(cpu);
        self.memory = self.memory.max(self.memory_now(&processes));
        self.idle += self.idle_part(gap, &processes);
        let stop_reason = if self.memory > self.resources.memory {
            self.stack = processes.iter().map(ProcessSample::stack).max().unwrap_or(0);
            Some(self.memory_stop_reason())
        } else if cpu > self.resources.cpu {
            Some(StopReason::Cpu)
        } else if self.idle > self.resources.idle {
            Some(StopReason::Idle)
        } else if self.ticks.is_multiple_of(TICKS_PER_DISK_CHECK) && self.over_disk(&processes) {
            Some(StopReason::Disk)
        } else {
            None
        };
        self.sampled = Instant::now();
        stop_reason
    }

    fn memory_stop_reason(&self) -> StopReason {
        if self.stack > self.resources.memory / 2 { StopReason::Stack } else { StopReason::Memory }
    }

    fn memory_now(&self, processes: &[ProcessSample]) -> u64 {
        let resident = procfs::memory(processes);
        if self.brokered.shared_memory == 0 {
            return resident;
        }
        let counted = processes.iter().map(ProcessSample::resident_shared).sum();
        resident.saturating_add(self.brokered.shared_memory.saturating_sub(counted))
    }

    fn idle_part(&self, gap: Duration, processes: &[ProcessSample]) -> Duration {
        match procfs::activity(processes) {
            Activity::Runnable => Duration::ZERO,
            _ if self.peers_are_busy() => Duration::ZERO,
            // A slow disk is not the program's fault, but a parent stuck in vfork looks the same.
            Activity::OnDisk => gap / 4,
            Activity::Asleep => gap,
        }
    }

    fn peers_are_busy(&self) -> bool {
        let runnable =
            |processes: Vec<ProcessSample>| procfs::activity(&processes) == Activity::Runnable;
        let Some(partner) = self.peers.partner else {
            return procfs::is_occupied(self.peers.reader);
        };
        // In a quick exchange the turn can pass while we look, so look more than once.
        (0..3).any(|_| {
            procfs::is_occupied(self.peers.reader)
                || runnable(procfs::descendants(partner, self.resources.tasks))
                || runnable(own_descendants(self.resources.tasks))
        })
    }

    fn over_disk(&self, processes: &[ProcessSample]) -> bool {
        let deleted: BTreeMap<_, _> =
            processes.iter().flat_map(|process| process.deleted_files(self.scratch)).collect();
        let room = self.resources.disk.checked_sub(deleted.values().sum());
        room.is_none_or(|room| scratch::holds_more_than(self.scratch, room))
    }

    /// Ends and collects every process that is left.
    pub fn finish(mut self, stop_reason: Option<StopReason>) -> ProcessOutcome {
        while let left @ 0.. = self.reap_one(libc::WNOHANG) {
            if left > 0 {
                continue;
            }
            kill(-self.pid);
            // Without seccomp, processes can leave the group. Orphans come to us, so each round gets more.
            own_descendants(usize::MAX).iter().for_each(|process| kill(process.pid));
            std::thread::sleep(Duration::from_micros(200));
        }
        let (end, wall) =
            self.end.unwrap_or((Termination::Signal(libc::SIGKILL), self.started.elapsed()));
        let cpu = self.reaped_cpu.max(self.sampled_cpu);
        self.memory = self.memory.max(self.brokered.shared_memory);
        let found_afterwards =
            if self.memory > self.resources.memory && self.memory > footprint::peak() {
                // The stack's limit is the memory limit, so endless recursion ends just here.
                let overflowed = matches!(end, Termination::Signal(libc::SIGSEGV | libc::SIGABRT))
                    && self.memory >= self.resources.stack
                    && self.memory - self.resources.stack < (8 << 20);
                Some(if overflowed { StopReason::Stack } else { self.memory_stop_reason() })
            } else if end == Termination::Signal(libc::SIGXFSZ) {
                Some(StopReason::Disk)
            } else {
                (cpu > self.resources.cpu).then_some(StopReason::Cpu)
            };
        // A request to stop may come when the program is already on its way out.
        let too_late =
            stop_reason == Some(StopReason::Stopped) && end != Termination::Signal(libc::SIGKILL);
        let stop_reason = stop_reason.filter(|_| !too_late).or(found_afterwards);
        ProcessOutcome {
            end,
            stop_reason,
            cpu,
            wall,
            memory: self.memory,
            refused: self.brokered.refused,
        }
    }
}
