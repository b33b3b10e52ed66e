//! Samples one running program, and holds it to its limits.

use std::collections::{BTreeMap, BTreeSet};
use std::os::fd::{AsFd, BorrowedFd};
use std::path::Path;
use std::time::{Duration, Instant};

use crate::broker::{Broker, tracer};
use crate::exempt::kill;
use crate::family::{self, Family};
use crate::fork_server::Fork;
use crate::isolation::view::ShownView;
use crate::kills::KillWatch;
use crate::procfs::{self, Activity, ProcessSample};
use crate::protocol::{
    Isolation, Job, Peers, ProcessOutcome, ResourceLimits, StopReason, Termination,
};
use crate::seccomp::BrokerChannel;
use crate::{footprint, gvisor, scratch};

/// The least and the most time between two checks. Most runs are over before the first.
const TICK: Duration = Duration::from_millis(10);
const LONGEST_TICK: Duration = Duration::from_millis(250);
/// Unless a limit is near, the launcher rests this many times as long as its last check took.
const REST: u32 = 60;
/// No program touches new memory faster than this many bytes a microsecond.
const FILL_RATE: u64 = 4096;
const DISK_TICK: Duration = Duration::from_millis(50);
/// How long children may sleep after the first process has exited, before they are taken for daemons.
const LONGEST_REST_OF_ORPHANS: Duration = Duration::from_secs(3);

/// The first process of a job, once it has been started.
pub struct StartedProgram {
    pub pid: i32,
    pub at: Instant,
    pub fork: Option<Fork>,
}

/// What the launcher knows that a supervisor needs.
#[derive(Clone, Copy)]
pub struct LauncherContext<'a> {
    pub scratch: &'a Path,
    pub peers: &'a Peers,
    pub channel: Option<BrokerChannel>,
    pub isolation: Isolation,
    pub view: Option<ShownView<'a>>,
    /// Whether a process whose parent has exited becomes the launcher's child.
    pub adopts_orphans: bool,
    /// The launcher's children that are no part of the program.
    pub fork_servers: &'a [i32],
}

pub struct Supervisor<'a> {
    pid: i32,
    fork: Option<Fork>,
    resources: ResourceLimits,
    expects_success: bool,
    launcher: LauncherContext<'a>,
    pub broker: Broker<'a>,
    kills: KillWatch,
    started: Instant,
    sampled: Instant,
    disk_checked: Instant,
    /// The time from the last check to the next.
    tick: Duration,
    tasks: usize,
    idle: Duration,
    idle_since_end: Duration,
    /// The exact CPU time of the processes that have been reaped.
    reaped_cpu: Duration,
    sampled_cpu: Duration,
    memory: u64,
    /// The sum of the processes' resident memory when their shares were last read.
    resident_at_last_count: u64,
    /// Under gVisor, the most that mapped files have added to one process's resident memory.
    mapped_files: u64,
    /// Under gVisor, the most that one process was seen to have written. All else is an estimate.
    most_written: u64,
    stack: u64,
    end: Option<(Termination, Duration)>,
}

fn duration(time: libc::timeval) -> Duration {
    Duration::new(time.tv_sec as u64, time.tv_usec as u32 * 1000)
}

fn own_cpu_time() -> Duration {
    let time = rustix::time::clock_gettime(rustix::time::ClockId::ThreadCPUTime);
    time.try_into().unwrap_or_default()
}

/// The next thread that a wait would report, which is left to be waited for.
fn peek_waitable() -> Option<i32> {
    let flags = libc::WEXITED | libc::WNOHANG | libc::WNOWAIT | libc::__WALL;
    // SAFETY: the structure is plain integers, and the call fills it.
    unsafe {
        let mut info: libc::siginfo_t = std::mem::zeroed();
        libc::waitid(libc::P_ALL, 0, &mut info, flags);
        Some(info.si_pid()).filter(|&pid| pid > 0)
    }
}

impl<'a> Supervisor<'a> {
    pub fn new(program: StartedProgram, job: &'a Job, launcher: LauncherContext<'a>) -> Self {
        Self {
            pid: program.pid,
            resources: job.resources,
            expects_success: job.expects_success,
            launcher,
            broker: Broker::for_program(
                job,
                program.pid,
                Family::new(launcher.adopts_orphans, launcher.fork_servers),
                launcher.scratch,
                launcher.channel == Some(BrokerChannel::Listener),
                launcher.isolation,
                launcher.view,
            ),
            kills: KillWatch::default(),
            started: program.at,
            sampled: program.at,
            disk_checked: program.at,
            tick: TICK,
            tasks: 1,
            idle: Duration::ZERO,
            idle_since_end: Duration::ZERO,
            reaped_cpu: program.fork.as_ref().map_or(Duration::ZERO, |fork| fork.startup_cpu),
            sampled_cpu: Duration::ZERO,
            memory: 0,
            resident_at_last_count: 0,
            mapped_files: 0,
            most_written: 0,
            stack: 0,
            end: None,
            fork: program.fork,
        }
    }

    pub fn until_next_check(&self) -> Duration {
        self.tick.saturating_sub(self.sampled.elapsed())
    }

    fn has_ended(&self) -> bool {
        self.end.is_some()
    }

    /// Whether there is nothing more to wait for. By hand, what a child prints after its parent has
    /// exited is output too, so a submission's children may finish.
    pub fn is_over(&mut self) -> bool {
        let Some((end, _)) = self.end else { return false };
        let may_finish = matches!(end, Termination::Exit(_))
            && self.expects_success
            && self.launcher.peers.partners.is_empty();
        // A child that never ends must not cost a TLE. Programs are stopped at 1.5 times their limit.
        let is_out_of_time = self.sampled_cpu.max(self.reaped_cpu) > self.resources.cpu / 2
            || self.idle > self.resources.idle
            || self.idle_since_end > LONGEST_REST_OF_ORPHANS;
        if !may_finish || is_out_of_time {
            return true;
        }
        self.tick = TICK;
        (self.launcher.adopts_orphans && self.reap_one() < 0) || self.processes(1).is_empty()
    }

    fn running_fork(&self) -> Option<&Fork> {
        if self.has_ended() { None } else { self.fork.as_ref() }
    }

    /// This becomes readable when a forked program has ended, which no signal tells the launcher.
    pub fn fork_control(&self) -> Option<BorrowedFd<'_>> {
        self.running_fork().map(|fork| fork.control().as_fd())
    }

    fn processes(&self, most: usize) -> Vec<ProcessSample> {
        self.broker.processes.family.processes(most)
    }

    fn note_memory(&mut self, measured: u64) {
        let own = self.fork.as_ref().map_or(measured, |fork| fork.own_memory(measured));
        self.memory = self.memory.max(own);
    }

    fn note_end(&mut self, pid: i32, status: i32, cpu: Duration, memory: u64) {
        self.reaped_cpu += cpu;
        self.note_memory(memory.saturating_sub(self.mapped_files));
        if pid == self.pid {
            let end = if libc::WIFEXITED(status) {
                Termination::Exit(libc::WEXITSTATUS(status))
            } else {
                Termination::Signal(libc::WTERMSIG(status))
            };
            self.end = Some((end, self.started.elapsed()));
        }
    }

    /// Takes the server's word on how its fork ended, if that has come.
    fn reap_fork(&mut self) {
        let Some(fork) = self.running_fork() else { return };
        match fork.try_wait() {
            Ok(None) => {}
            Ok(Some(end)) => self.note_end(self.pid, end.status, end.cpu, end.memory),
            // Someone has killed the server, and the fork dies with it.
            Err(_) => self.note_end(self.pid, libc::SIGKILL, Duration::ZERO, 0),
        }
    }

    /// Collects one child that has ended. Gives its id, 0 if none has, or -1 if there are none.
    fn reap_one(&mut self) -> i32 {
        let (mut target, mut is_child) = (-1, true);
        // A tracer also hears of threads and grandchildren, whose time their parents will report.
        if self.launcher.channel == Some(BrokerChannel::Tracer) {
            target = peek_waitable().unwrap_or(self.pid);
            is_child = self.broker.processes.family.is_left_to_launcher(target);
        }
        let mut status = 0;
        // SAFETY: the structure is plain integers, and the call fills both.
        let (pid, usage) = unsafe {
            let mut usage: libc::rusage = std::mem::zeroed();
            (libc::wait4(target, &mut status, libc::WNOHANG | libc::__WALL, &mut usage), usage)
        };
        if pid <= 0 {
            return if target == -1 { pid } else { 0 };
        }
        if libc::WIFSTOPPED(status) {
            tracer::resume(pid, status, &mut self.broker);
        } else if is_child && !self.launcher.fork_servers.contains(&pid) {
            let cpu = duration(usage.ru_utime) + duration(usage.ru_stime);
            self.note_end(pid, status, cpu, usage.ru_maxrss as u64 * 1024);
        }
        pid
    }

    /// Collects the children that have ended, until a check is due.
    pub fn reap(&mut self) {
        self.reap_fork();
        while self.reap_one() > 0 && !self.until_next_check().is_zero() {}
    }

    /// Samples the program, and gives the limit that it has passed, if any. Also sets the next check.
    pub fn check_limits(&mut self) -> Option<StopReason> {
        let cpu_before = own_cpu_time();
        // A long gap means that the machine was suspended or starved, not the program.
        let gap = self.sampled.elapsed().min(self.tick + 9 * TICK);
        let mut processes = self.processes(self.resources.tasks);
        if gvisor::is_host() {
            self.leave_out_mapped_files(&mut processes);
        }
        let tasks = processes.iter().map(|process| process.threads).sum();
        if tasks > self.resources.tasks {
            return Some(StopReason::Tasks);
        }
        self.kills.follow(&processes, self.pid);
        let cpu = self.reaped_cpu + processes.iter().map(|process| process.cpu).sum::<Duration>();
        self.sampled_cpu = self.sampled_cpu.max(cpu);
        let memory = self.memory_now(&processes);
        self.note_memory(memory);
        let idle = self.idle_time_in(gap, &processes);
        self.idle += idle;
        if self.has_ended() {
            self.idle_since_end += idle;
        }
        let stop_reason = if self.is_over_memory() {
            self.stack = processes.iter().map(ProcessSample::stack).max().unwrap_or(0);
            Some(self.memory_stop_reason())
        } else if cpu > self.resources.cpu {
            Some(StopReason::Cpu)
        } else if self.idle > self.resources.idle && !self.has_ended() {
            Some(StopReason::Idle)
        } else if self.is_over_disk(&processes) {
            Some(StopReason::Disk)
        } else {
            None
        };
        let is_multiplying = tasks > std::mem::replace(&mut self.tasks, tasks) + 8;
        let rest = (own_cpu_time() - cpu_before) * REST;
        self.tick = if is_multiplying { TICK } else { rest.min(self.time_to_a_limit()) };
        self.tick = self.tick.clamp(TICK, LONGEST_TICK);
        self.sampled = Instant::now();
        stop_reason
    }

    fn leave_out_mapped_files(&mut self, processes: &mut [ProcessSample]) {
        for process in processes {
            let estimate = process.resident.saturating_sub(self.mapped_files);
            // A process that is exiting has no maps left to read.
            let own = match process.anonymous_memory() {
                None | Some(0) => estimate,
                Some(own) => {
                    self.most_written = self.most_written.max(own);
                    own
                }
            };
            self.mapped_files = self.mapped_files.max(process.resident.saturating_sub(own));
            process.resident = own;
        }
    }

    /// Until its exec is complete a child shows the launcher's memory, which is not the program's.
    fn is_over_memory(&self) -> bool {
        self.memory > self.resources.memory && self.memory > footprint::most_inherited()
    }

    /// How soon the program could pass its limit on memory or time.
    fn time_to_a_limit(&self) -> Duration {
        let memory_left = self.resources.memory.saturating_sub(self.memory);
        let cpu_left = self.resources.cpu.saturating_sub(self.sampled_cpu);
        Duration::from_micros(memory_left / FILL_RATE).min(cpu_left)
    }

    fn memory_stop_reason(&self) -> StopReason {
        if self.stack > self.resources.memory / 2 { StopReason::Stack } else { StopReason::Memory }
    }

    /// Counting each page once walks every page table, which takes milliseconds. So it is done
    /// only when the limit may have been passed, or the peak may have risen by an eighth.
    fn resident_now(&mut self, processes: &[ProcessSample]) -> u64 {
        let each = processes.iter().map(|process| process.resident);
        let (largest, sum) = (each.clone().max().unwrap_or(0), each.sum::<u64>());
        let known = self.memory.max(largest).max(self.resident_at_last_count);
        let may_pass = sum.saturating_add(self.broker.shared_memory) > self.resources.memory;
        if !may_pass && sum <= known + known / 8 {
            return largest;
        }
        self.resident_at_last_count = sum;
        procfs::memory(processes)
    }

    /// Resident memory, plus the part of the shared maps that is not in that figure.
    fn memory_now(&mut self, processes: &[ProcessSample]) -> u64 {
        let resident = self.resident_now(processes);
        if self.broker.shared_memory == 0 {
            return resident;
        }
        let counted = processes.iter().map(ProcessSample::resident_shared).sum();
        resident.saturating_add(self.broker.shared_memory.saturating_sub(counted))
    }

    /// How much of the `gap` since the last check counts as idle.
    fn idle_time_in(&self, gap: Duration, processes: &[ProcessSample]) -> Duration {
        match procfs::activity(processes) {
            Activity::Runnable => Duration::ZERO,
            _ if self.peers_are_busy() => Duration::ZERO,
            // A slow disk is not the program's fault, but a parent stuck in vfork looks the same.
            Activity::OnDisk => gap / 4,
            Activity::Asleep => gap,
        }
    }

    fn peers_are_busy(&self) -> bool {
        let runnable = |processes: Vec<_>| procfs::activity(&processes) == Activity::Runnable;
        let Peers { reader, ref partners } = *self.launcher.peers;
        if partners.is_empty() {
            return procfs::is_occupied(reader);
        }
        let started_by = |&partner: &i32| procfs::started_by_peer(partner, self.resources.tasks);
        // In a quick exchange the turn can pass while we look, so look more than once.
        (0..3).any(|_| {
            procfs::is_occupied(reader)
                || partners.iter().map(started_by).any(runnable)
                || runnable(self.processes(self.resources.tasks))
        })
    }

    /// Files that were deleted but are still open count too, as they still take room.
    fn is_over_disk(&mut self, processes: &[ProcessSample]) -> bool {
        if self.disk_checked.elapsed() < DISK_TICK {
            return false;
        }
        self.disk_checked = Instant::now();
        let (mut shown, mut real) = (vec![self.launcher.scratch], BTreeSet::new());
        if let Some(view) = self.launcher.view {
            shown.extend(view.public.iter().map(|folder| folder.shown.as_path()));
            // Through the view, the walk would reach all that is mounted in them.
            real.extend(view.public.iter().map(|folder| view.real(&folder.real)));
        }
        let folders = Vec::from_iter(real.iter().map(Path::new).chain([self.launcher.scratch]));
        let deleted: BTreeMap<_, _> =
            processes.iter().flat_map(|process| process.deleted_files(&shown)).collect();
        let room = self.resources.disk.checked_sub(deleted.values().sum());
        room.is_none_or(|room| scratch::holds_more_than(&folders, room))
    }

    /// No fork outruns a signal to its group, and no group can be made while the broker does not answer.
    fn kill_the_rest(&mut self) {
        if !self.has_ended() || !self.launcher.adopts_orphans {
            kill(-self.pid);
        }
        loop {
            let reaped = self.reap_one();
            if reaped > 0 {
                continue;
            }
            if reaped < 0 && self.launcher.adopts_orphans {
                return;
            }
            self.reap_fork();
            let left = self.processes(usize::MAX);
            if left.is_empty() && self.running_fork().is_none() {
                return;
            }
            let mut groups = BTreeSet::from_iter(left.iter().map(|process| process.group));
            // With the sandbox off, a process can join the launcher's. To `kill`, 0 and 1 name no group.
            groups.retain(|&group| group > 1 && group != family::launcher());
            for group in groups {
                kill(-group);
            }
            for process in &left {
                kill(process.pid);
            }
            std::thread::sleep(Duration::from_micros(200));
        }
    }

    /// The limit that a program turns out to have passed between two checks.
    fn limit_passed(&self, end: Termination, cpu: Duration) -> Option<StopReason> {
        if self.is_over_memory() {
            // Endless recursion ends at the stack's limit, if no check came before.
            let overflowed = matches!(end, Termination::Signal(libc::SIGSEGV | libc::SIGABRT))
                && self.memory.checked_sub(self.resources.stack).is_some_and(|more| more < 8 << 20);
            Some(if overflowed { StopReason::Stack } else { self.memory_stop_reason() })
        } else if end == Termination::Signal(libc::SIGXFSZ) {
            Some(StopReason::Disk)
        } else if cpu > self.resources.cpu {
            Some(StopReason::Cpu)
        } else {
            None
        }
    }

    /// Ends and collects every process that is left. An error says how the machine failed the program.
    pub fn finish(mut self, stop_reason: Option<StopReason>) -> Result<ProcessOutcome, String> {
        let sent = if self.launcher.channel.is_some() {
            Some(&self.broker.processes.signals_sent[..])
        } else {
            None
        };
        let outside_signal = self.kills.outside_signal(self.end.map(|(end, _)| end), sent);
        self.kill_the_rest();
        let (end, wall) =
            self.end.unwrap_or((Termination::Signal(libc::SIGKILL), self.started.elapsed()));
        let cpu = self.reaped_cpu.max(self.sampled_cpu);
        self.memory = self.memory.max(self.broker.shared_memory);
        // A request to stop may come when the program is already on its way out.
        let too_late =
            stop_reason == Some(StopReason::Stopped) && end != Termination::Signal(libc::SIGKILL);
        let stop_reason = if too_late || stop_reason.is_none() {
            self.limit_passed(end, cpu)
        } else {
            stop_reason
        };

        // The kernel may rightly kill a program that has passed its limit on memory or time.
        let passed_a_limit =
            matches!(stop_reason, Some(StopReason::Memory | StopReason::Stack | StopReason::Cpu));
        if let Some(signal) = outside_signal
            && !passed_a_limit
        {
            return Err(format!(
                "a process was {} from outside the judge: is the machine out of memory, or has it a limit on CPU time (`ulimit -t`)?",
                Termination::Signal(signal)
            ));
        }
        if matches!(stop_reason, Some(StopReason::Memory | StopReason::Stack))
            && gvisor::is_host()
            && self.most_written.saturating_add(self.broker.shared_memory) <= self.resources.memory
        {
            return Err("the program may have passed its memory limit, but gVisor's figure includes mapped files, and counts shared pages once for each process".into());
        }
        let crashed = stop_reason.is_none() && end != Termination::Exit(0);
        if crashed && self.expects_success && self.broker.was_denied_stack {
            return Err("the program could not raise its stack limit past the one that the judge inherited; start the judge from a shell that has not run `ulimit -s`".into());
        }
        let is_bad_access = matches!(end, Termination::Signal(libc::SIGSEGV | libc::SIGABRT));
        if crashed
            && is_bad_access
            && self.memory >= gvisor::LARGEST_STACK - (8 << 20)
            && gvisor::is_host()
        {
            return Err(
                "the program may have crashed because gVisor gives it only 128 MiB of stack".into(),
            );
        }
        if let Some(lack) = self.broker.lack()
            && (crashed || stop_reason == Some(StopReason::Idle))
        {
            return Err(format!("the program failed after the sandbox refused it {lack}"));
        }
        let was_refused_memory = self.broker.refused_memory > self.resources.memory;
        if crashed && self.broker.refused_memory > 0 && !was_refused_memory {
            return Err("the machine refused the program memory that its limit allows".into());
        }
        let (had_files, used_stand_ins) =
            (self.broker.made_unnamed_file, self.broker.used_stand_ins());
        let missing_feature = self.broker.withheld().map(String::from);
        let (memory, refused) = (self.memory, self.broker.refused);
        let head_start = self.fork.map(|fork| fork.head_start);
        Ok(ProcessOutcome {
            end,
            stop_reason,
            cpu,
            wall,
            memory,
            refused,
            was_refused_network: self.broker.was_refused_network,
            missing_feature,
            was_refused_memory,
            had_files,
            used_stand_ins,
            head_start,
        })
    }
}
