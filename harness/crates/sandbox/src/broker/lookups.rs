//! Answers `stat` and its kin where no namespace hides the files, as Landlock does not police them.
//! An answer's size alone can tell "yes" from "no".
//!
//! /proc is closed to programs then, because it holds the judge's command line. The broker opens
//! for them what it holds about their own processes.

use std::cell::OnceCell;
use std::fs::Metadata;
use std::io;
use std::os::fd::{AsRawFd, OwnedFd};
use std::path::{Component, Path, PathBuf};

use libc::{AT_EMPTY_PATH, AT_SYMLINK_NOFOLLOW};
use rustix::fs::{Mode, OFlags};

use super::call::{BrokerReply, SystemCall};
use super::processes::OwnProcesses;
use crate::pinned::PinnedFile;
use crate::protocol::Job;

/// The parts of /proc that describe the machine, and no process.
pub const MACHINE_FILES: [&str; 9] = [
    "/proc/cpuinfo",
    "/proc/meminfo",
    "/proc/stat",
    "/proc/loadavg",
    "/proc/uptime",
    "/proc/version",
    "/proc/filesystems",
    "/proc/cgroups",
    "/proc/sys",
];

/// The files whose sizes and times one program may know.
pub struct VisibleFiles<'a> {
    job: &'a Job,
    scratch: &'a Path,
    /// Where the job's paths really lead. Most are real already, so this is seldom needed.
    real: OnceCell<Vec<PathBuf>>,
}

fn error(number: i32) -> io::Error {
    io::Error::from_raw_os_error(number)
}

/// To the launcher, a path through /proc/self would mean the launcher.
fn as_meant_by(thread: u32, path: PathBuf, follows: bool) -> PathBuf {
    let own_parts = [
        ("/proc/self", ""),
        ("/proc/thread-self", ""),
        ("/dev/fd", "fd"),
        ("/dev/stdin", "fd/0"),
        ("/dev/stdout", "fd/1"),
        ("/dev/stderr", "fd/2"),
    ];
    for (link, part) in own_parts {
        if let Ok(rest) = path.strip_prefix(link)
            && (follows || rest != "")
        {
            return Path::new(&format!("/proc/{thread}/{part}"))
                .components()
                .chain(rest.components())
                .collect();
        }
    }
    path
}

impl<'a> VisibleFiles<'a> {
    pub fn new(job: &'a Job, scratch: &'a Path) -> Self {
        Self { job, scratch, real: OnceCell::new() }
    }

    fn opened(&self) -> impl Iterator<Item = &Path> {
        let listed = self.job.read.iter().chain(&self.job.given).chain(&self.job.write);
        listed.map(Path::new).chain([self.scratch, "/dev/null".as_ref()])
    }

    fn includes(&self, real: &Path, data: &Metadata) -> bool {
        // Finding a real path means looking at each folder and link on the way to it.
        let is_on_the_way = data.is_dir() || data.is_symlink();
        let is_stream =
            !real.is_absolute() || real.as_os_str().as_encoded_bytes().starts_with(b"/memfd:");
        if is_on_the_way || is_stream || self.opened().any(|open| real.starts_with(open)) {
            return true;
        }
        let resolve = || self.opened().filter_map(|path| path.canonicalize().ok()).collect();
        self.real.get_or_init(resolve).iter().any(|open| real.starts_with(open))
    }

    /// Carries out a `newfstatat` or a `statx`. A file that is closed to the program is not there.
    /// `stand_in` is what the call's path means, if that is one of the program's temporary files.
    pub fn stat(&self, call: &SystemCall, stand_in: Option<PathBuf>) -> io::Result<BrokerReply> {
        let [folder, name, third, fourth, fifth, _] = call.args;
        let is_statx = call.number == libc::SYS_statx;
        let (flags, address) =
            if is_statx { (third as i32, fifth) } else { (fourth as i32, third) };
        let follows = flags & AT_SYMLINK_NOFOLLOW == 0;
        let name = call.name(name)?;
        let file = if !name.as_os_str().is_empty() {
            let path = stand_in.unwrap_or_else(|| {
                as_meant_by(call.thread, call.descriptor(folder).join(name), follows)
            });
            PinnedFile::open_with(&path, if follows { OFlags::empty() } else { OFlags::NOFOLLOW })?
        } else if flags & AT_EMPTY_PATH != 0 {
            PinnedFile::open(&call.descriptor(folder)).map_err(|_| error(libc::EBADF))?
        } else {
            return Err(error(if call.args[1] == 0 { libc::EFAULT } else { libc::ENOENT }));
        };
        if !self.includes(&file.real, &file.held.metadata()?) {
            return Err(error(libc::ENOENT));
        }
        let mut result = [0u8; size_of::<libc::statx>()];
        let (fd, empty, into) = (file.held.as_raw_fd(), c"".as_ptr(), result.as_mut_ptr());
        // SAFETY: the buffer has room for either structure.
        let (status, length) = unsafe {
            if is_statx {
                (libc::syscall(call.number, fd, empty, AT_EMPTY_PATH, fourth, into), result.len())
            } else {
                (
                    libc::syscall(call.number, fd, empty, into, AT_EMPTY_PATH),
                    size_of::<libc::stat>(),
                )
            }
        };
        if status != 0 {
            return Err(io::Error::last_os_error());
        }
        call.write(address, &result[..length]).map_err(|_| error(libc::EFAULT))?;
        Ok(BrokerReply::Done)
    }
}

/// Serves an `openat` for reading. Whatever is no plain file of the program's in /proc is left to Landlock.
pub fn open_for_reading(call: &SystemCall, processes: &OwnProcesses) -> BrokerReply {
    let closes_on_exec = call.args[2] as i32 & libc::O_CLOEXEC != 0;
    match open_own_process_file(call, processes) {
        Some(file) => BrokerReply::Opened { file, closes_on_exec },
        None => BrokerReply::Proceed,
    }
}

fn open_own_process_file(call: &SystemCall, processes: &OwnProcesses) -> Option<OwnedFd> {
    let name = call.name(call.args[1]).ok()?;
    // A descriptor that was opened with O_PATH cannot be handed over, and needs no leave from Landlock.
    if !name.starts_with("/proc") || call.args[2] as i32 & libc::O_PATH != 0 {
        return None;
    }
    let path = as_meant_by(call.thread, name, true);
    let inside = path.strip_prefix("/proc").ok()?;
    let process = inside.iter().next()?.to_str()?.parse().ok()?;
    if !processes.include(call, process).ok()? {
        return None;
    }
    let flags = OFlags::RDONLY | OFlags::NOFOLLOW | OFlags::CLOEXEC;
    let mut file = rustix::fs::open("/proc", flags, Mode::empty()).ok()?;
    // No link is followed, as `root`, `cwd` and the descriptors lead to the real disk.
    for component in inside.components() {
        let Component::Normal(name) = component else { return None };
        // The tables of mounts would say where a container's cases lie.
        if name.as_encoded_bytes().starts_with(b"mount") {
            return None;
        }
        file = rustix::fs::openat(&file, name, flags, Mode::empty()).ok()?;
    }
    Some(file)
}

/// Whether the broker can read and write its programs' memory, which Yama may forbid.
pub fn is_possible() -> bool {
    // SAFETY: the launcher has one thread, and the child only waits to be killed.
    unsafe {
        let child = match libc::fork() {
            -1 => return false,
            0 => loop {
                libc::pause();
            },
            child => child,
        };
        let mut word = 0u8;
        let call = SystemCall { thread: child as u32, number: 0, args: [0; 6] };
        let is_written = call.write(&raw mut word as u64, &[1]).is_ok();
        libc::kill(child, libc::SIGKILL);
        libc::waitpid(child, std::ptr::null_mut(), 0);
        is_written
    }
}
