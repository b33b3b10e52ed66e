//! Reads a launcher's descendants, and what they use, from /proc.

use std::fs;
use std::io::Read;
use std::os::fd::IntoRawFd;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::Duration;

use crate::gvisor;

const OWN: &str = "/proc";
static JUDGES_PROC: OnceLock<String> = OnceLock::new();

/// What a process is doing, ordered from least to most busy.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Activity {
    Asleep,
    OnDisk,
    /// The process is on a core, or waiting for one.
    Runnable,
}

pub struct ProcessSample {
    pub pid: i32,
    parent: i32,
    pub group: i32,
    pub session: i32,
    /// A thread that still has the memory and files; the first may have exited.
    thread: i32,
    pub threads: usize,
    pub activity: Activity,
    /// The CPU time of the process, and of the children that it has waited for.
    pub cpu: Duration,
    pub resident: u64,
}

/// Files in /proc have no length, so asking for one is a wasted call.
fn read(path: String) -> Option<String> {
    let mut bytes = Vec::with_capacity(1024);
    fs::File::open(path).ok()?.take(u64::MAX).read_to_end(&mut bytes).ok()?;
    Some(String::from_utf8_lossy(&bytes).into_owned())
}

fn numbered_entries(folder: &str) -> impl Iterator<Item = i32> + use<> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok())
}

fn parse_stat(id: i32, text: &str) -> Option<ProcessSample> {
    // The program chooses its name, which may hold spaces and brackets.
    let fields: Vec<&str> = text.rsplit_once(')')?.1.split_ascii_whitespace().collect();
    let number = |field: usize| fields.get(field - 3)?.parse::<u64>().ok();
    let ticks = number(14)? + number(15)? + number(16)? + number(17)?;
    Some(ProcessSample {
        pid: id,
        parent: number(4)? as i32,
        group: number(5)? as i32,
        session: number(6)? as i32,
        thread: id,
        threads: number(20)? as usize,
        activity: match fields[0] {
            // A thread in state `t` is waiting for the launcher, its tracer.
            "R" | "t" => Activity::Runnable,
            "D" => Activity::OnDisk,
            _ => Activity::Asleep,
        },
        cpu: Duration::from_millis(ticks * 1000 / rustix::param::clock_ticks_per_second()),
        resident: number(24)? * rustix::param::page_size() as u64,
    })
}

fn process(proc: &str, pid: i32) -> Option<ProcessSample> {
    parse_stat(pid, &read(format!("{proc}/{pid}/stat"))?)
}

fn thread(proc: &str, pid: i32, id: i32) -> Option<ProcessSample> {
    parse_stat(id, &read(format!("{proc}/{pid}/task/{id}/stat"))?)
}

/// A launcher with a /proc of its own still reads the judge's, to see whether its peers are busy.
pub fn keep_judges_view(proc: fs::File) {
    JUDGES_PROC.get_or_init(|| format!("/proc/self/fd/{}", proc.into_raw_fd()));
}

fn judges_proc() -> &'static str {
    JUDGES_PROC.get().map_or(OWN, String::as_str)
}

/// Whether a thread of the judge, or a launcher, is at work, or was stopped by the user.
pub fn is_occupied(id: i32) -> bool {
    let state = |text: String| text.rsplit_once(") ").map(|(_, rest)| !rest.starts_with('S'));
    read(format!("{}/{id}/task/{id}/stat", judges_proc())).and_then(state).unwrap_or(false)
}

fn children(proc: &str, pid: i32, thread: i32) -> Vec<i32> {
    if let Some(list) = read(format!("{proc}/{pid}/task/{thread}/children")) {
        return list.split_ascii_whitespace().filter_map(|id| id.parse().ok()).collect();
    }
    if thread != pid || Path::new("/proc/thread-self/children").exists() {
        return Vec::new();
    }
    // This kernel was built without the lists of children, so every process is asked for its parent.
    numbered_entries(proc)
        .filter(|&id| process(proc, id).is_some_and(|found| found.parent == pid))
        .collect()
}

/// Samples the processes below a launcher. Parents come before their children, so that time is
/// never counted twice. The search stops early after `most` tasks.
/// The launcher's children in `servers` are left out, but not their own children.
pub fn descendants(launcher: i32, most: usize, servers: &[i32]) -> Vec<ProcessSample> {
    descendants_in(OWN, launcher, most, servers)
}

/// Like [`descendants`], for another launcher, which has the id that the judge knows it by.
pub fn started_by_peer(launcher: i32, most: usize) -> Vec<ProcessSample> {
    descendants_in(judges_proc(), launcher, most, &[])
}

fn descendants_in(proc: &str, launcher: i32, most: usize, servers: &[i32]) -> Vec<ProcessSample> {
    let (mut found, mut tasks) = (Vec::new(), 0);
    let threads = numbered_entries(&format!("{proc}/{launcher}/task"));
    let mut waiting: Vec<_> = threads.flat_map(|id| children(proc, launcher, id)).collect();
    waiting.retain(|pid| !servers.contains(pid));
    for &server in servers {
        waiting.extend(children(proc, server, server));
    }
    while tasks <= most
        && let Some(pid) = waiting.pop()
    {
        let Some(mut process) = process(proc, pid) else { continue };
        tasks += process.threads;
        if process.threads <= 1 {
            waiting.extend(children(proc, pid, pid));
        } else {
            for id in numbered_entries(&format!("{proc}/{pid}/task")).take(most) {
                waiting.extend(children(proc, pid, id));
                let Some(thread) = thread(proc, pid, id) else { continue };
                process.activity = process.activity.max(thread.activity);
                if process.resident == 0 {
                    (process.thread, process.resident) = (id, thread.resident);
                }
            }
        }
        found.push(process);
    }
    found
}

pub fn all_processes() -> impl Iterator<Item = ProcessSample> {
    numbered_entries(OWN).filter_map(|id| process(OWN, id))
}

/// Whether a process or a thread descends from `ancestor`. Gives nothing if it is gone.
pub fn is_below(id: i32, ancestor: i32) -> Option<bool> {
    const TRIES: usize = 8;
    for _ in 0..TRIES {
        // If a process on the way exits, its children have a new parent, and the walk starts again.
        let mut next = Some(process(OWN, id)?);
        while let Some(ProcessSample { parent, .. }) = next {
            if parent == ancestor || parent <= 1 {
                return Some(parent == ancestor);
            }
            next = process(OWN, parent);
        }
    }
    Some(false)
}

/// The number that follows `name` at the start of a line.
fn number_after(text: &str, name: &str) -> Option<u64> {
    let rest = text.lines().find_map(|line| line.strip_prefix(name))?;
    rest.split_ascii_whitespace().next()?.parse().ok()
}

/// The process that a thread is of, and that process's parent.
pub fn process_and_parent(thread: i32) -> Option<(i32, i32)> {
    let status = read(format!("/proc/{thread}/status"))?;
    Some((number_after(&status, "Tgid:")? as i32, number_after(&status, "PPid:")? as i32))
}

/// How many processes the kernel has killed for want of memory, since it started.
pub fn oom_kills() -> u64 {
    read("/proc/vmstat".into()).and_then(|text| number_after(&text, "oom_kill ")).unwrap_or(0)
}

/// How many processes and threads, of all users, are runnable now, and how many there are.
pub fn task_counts() -> Option<(u64, u64)> {
    let load = fs::read_to_string("/proc/loadavg").ok()?;
    let (runnable, all) = load.split(' ').nth(3)?.split_once('/')?;
    Some((runnable.parse().ok()?, all.parse().ok()?))
}

/// How many processes and threads the machine has, or a generous guess.
pub fn tasks_of_machine() -> u64 {
    task_counts().map_or(1 << 16, |(_, all)| all)
}

/// How many processes and threads a user has.
pub fn tasks_of_user(uid: u32) -> u64 {
    let is_theirs =
        |id: &i32| fs::metadata(format!("/proc/{id}")).is_ok_and(|data| data.uid() == uid);
    numbered_entries("/proc")
        .filter(is_theirs)
        .filter_map(|id| process(OWN, id))
        .map(|found| found.threads as u64)
        .sum()
}

pub fn activity(processes: &[ProcessSample]) -> Activity {
    processes.iter().map(|process| process.activity).max().unwrap_or(Activity::Asleep)
}

/// The resident memory of all the processes, with each page counted once.
pub fn memory(processes: &[ProcessSample]) -> u64 {
    let alive: Vec<_> = processes.iter().filter(|process| process.is_alive()).collect();
    if let [only] = alive[..] {
        return only.resident;
    }
    let is_in_parents_memory = |child: &ProcessSample| {
        alive.iter().any(|parent| parent.pid == child.parent && parent.shares_memory(child))
    };
    alive
        .iter()
        .filter(|process| !is_in_parents_memory(process))
        .map(|process| process.proportional_share())
        .sum()
}

impl ProcessSample {
    fn read(&self, file: &str) -> Option<String> {
        read(format!("/proc/{}/task/{}/{file}", self.pid, self.thread))
    }

    /// One of the sizes in the process's status file, in bytes.
    fn status_size(&self, name: &str) -> u64 {
        self.read("status").and_then(|text| number_after(&text, name)).unwrap_or(0) * 1024
    }

    /// Its resident memory, with each shared page divided among those that share it.
    fn proportional_share(&self) -> u64 {
        match self.read("smaps_rollup") {
            Some(text) => number_after(&text, "Pss:").unwrap_or(0) * 1024,
            // A process that is alive but unreadable is charged all its resident memory.
            None => {
                thread(OWN, self.pid, self.thread).map_or(0, |now| now.resident.min(self.resident))
            }
        }
    }

    /// Gives false once the process has begun to exit.
    pub fn is_alive(&self) -> bool {
        self.resident > 0
    }

    /// The memory that it has written, without the files that it maps.
    pub fn anonymous_memory(&self) -> Option<u64> {
        self.read("smaps").map(|smaps| gvisor::anonymous_memory(&smaps))
    }

    /// The inodes of its anonymous shared maps.
    pub fn shared_maps(&self) -> Option<Vec<u64>> {
        let inode = |line: &str| {
            let mut fields = line.split_whitespace().skip(4);
            let (inode, name) = (fields.next()?, fields.next()?);
            if name == "/dev/zero" || name.starts_with("[anon_shmem:") {
                inode.parse().ok()
            } else {
                None
            }
        };
        Some(self.read("maps")?.lines().filter_map(inode).collect())
    }

    pub fn stack(&self) -> u64 {
        self.status_size("VmStk:")
    }

    pub fn resident_shared(&self) -> u64 {
        self.status_size("RssShmem:")
    }

    /// Whether `child` is between vfork and exec, as in every `system()` call.
    fn shares_memory(&self, child: &Self) -> bool {
        const KCMP_VM: i32 = 1;
        // SAFETY: the call compares two processes, and takes only numbers.
        match unsafe { libc::syscall(libc::SYS_kcmp, self.thread, child.thread, KCMP_VM, 0, 0) } {
            -1 => self.resident == child.resident && self.activity == Activity::OnDisk,
            order => order == 0,
        }
    }

    /// The inode and size of each file that the process holds open after deleting it from one of `folders`.
    pub fn deleted_files(&self, folders: &[&Path]) -> Vec<(u64, u64)> {
        let folder = format!("/proc/{}/task/{}/fd", self.pid, self.thread);
        let held = numbered_entries(&folder).map(|fd| Path::new(&folder).join(fd.to_string()));
        let is_within = |target: PathBuf| folders.iter().any(|folder| target.starts_with(folder));
        held.filter(|link| link.read_link().is_ok_and(is_within))
            .filter_map(|link| link.metadata().ok())
            .filter(|file| file.nlink() == 0)
            .map(|file| (file.ino(), file.len()))
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_cannot_forge_the_fields_after_it() {
        let ticks = rustix::param::clock_ticks_per_second();
        let stat = format!(
            "9 (a) S 1 1 (b) R 7 8 0 0 0 0 0 0 0 0 {ticks} {ticks} {ticks} 0 20 0 5 0 0 0 6"
        );
        let sample = parse_stat(9, &stat).unwrap();
        assert_eq!((sample.parent, sample.group, sample.threads), (7, 8, 5));
        assert_eq!((sample.activity, sample.cpu), (Activity::Runnable, Duration::from_secs(3)));
        assert_eq!(sample.resident, 6 * rustix::param::page_size() as u64);
        assert!(parse_stat(9, "9 (a) R 7 8").is_none());
    }
}
