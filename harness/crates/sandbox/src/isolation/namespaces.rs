//! Moves a launcher into namespaces of its own, once: one for mounts, one for process ids, and one
//! for users unless it is root. That is far cheaper than making them for each program.
//!
//! Only a new process can enter a namespace of process ids, so the launcher forks. The old process
//! stays outside, and goes on as the launcher if the system refuses any step.

use std::fs::{self, File};
use std::io::{self, PipeReader, Read, Write};
use std::path::Path;

use rustix::process::{Gid, Signal, Uid};
use rustix::thread::CapabilitySet;

use super::view::View;
use super::{mounts, named};
use crate::{procfs, scratch};

/// What the launcher needs in order to change the view between jobs.
pub const CAPABILITIES: CapabilitySet = CapabilitySet::SYS_ADMIN.union(CapabilitySet::SYS_CHROOT);
const READY: &str = "ready";

/// The launcher's state once it is inside.
pub struct Namespaces {
    pub view: View,
    /// The launcher's id as the judge sees it. Its own is 1.
    pub outer_pid: i32,
}

/// On success this returns in the new process, and on failure in the old one.
pub fn enter(folder: &Path, has_landlock: bool) -> io::Result<Namespaces> {
    let is_privileged = rustix::thread::capabilities(None)?.effective.contains(CAPABILITIES);
    let (ids, new_user) = if is_privileged {
        (None, 0)
    } else {
        (Some((rustix::process::geteuid(), rustix::process::getegid())), libc::CLONE_NEWUSER)
    };
    let outer_mounts = named("tell mount namespaces apart", fs::read_link("/proc/self/ns/mnt"))?;
    let (reader, mut writer) = io::pipe()?;
    let flags = new_user | libc::CLONE_NEWNS | libc::CLONE_NEWPID | libc::SIGCHLD;
    // SAFETY: with no stack given, this is a fork, and the launcher has one thread.
    match unsafe { libc::syscall(libc::SYS_clone, flags as usize, 0usize, 0usize, 0usize, 0usize) }
    {
        -1 => named("make a namespace", Err(io::Error::last_os_error())),
        0 => {
            let entered = set_up(folder, ids, &outer_mounts, has_landlock);
            let report = entered.as_ref().map_or_else(io::Error::to_string, |_| READY.into());
            if writer.write_all(report.as_bytes()).is_err() || entered.is_err() {
                std::process::exit(1);
            }
            entered
        }
        child => {
            drop(writer);
            Err(stay_outside(child as i32, reader, folder))
        }
    }
}

/// Returns only if the child could not set itself up, and says why.
fn stay_outside(child: i32, mut from_child: PipeReader, folder: &Path) -> io::Error {
    let mut report = String::new();
    let _ = from_child.read_to_string(&mut report);
    let mut status = 1;
    // SAFETY: standard input is the socket to the judge, which this process will not use again.
    unsafe {
        if report == READY {
            libc::close(0);
        }
        libc::waitpid(child, &mut status, 0);
    }
    if report.is_empty() {
        return io::Error::other("the process that tried a namespace was killed");
    }
    if report != READY {
        return io::Error::other(report);
    }
    // From inside, the removal could pass through a mount and reach the user's files.
    scratch::remove(folder);
    let is_killed = libc::WIFSIGNALED(status);
    std::process::exit(if is_killed {
        128 + libc::WTERMSIG(status)
    } else {
        libc::WEXITSTATUS(status)
    })
}

fn set_up(
    folder: &Path,
    ids: Option<(Uid, Gid)>,
    outer_mounts: &Path,
    has_landlock: bool,
) -> io::Result<Namespaces> {
    // Older gVisor accepts the flag and ignores it.
    if fs::read_link("/proc/self/ns/mnt")? == outer_mounts {
        return Err(io::Error::other("this system has no mount namespaces"));
    }
    if let Some((user, group)) = ids {
        named("map the user into a namespace", keep_ids(user, group))?;
    }
    named(
        "follow the parent",
        rustix::process::set_parent_process_death_signal(Some(Signal::KILL)),
    )?;
    // Disks that are mounted later still appear here, but nothing of ours appears outside.
    named("unshare the mounts", mounts::change("/".as_ref(), libc::MS_REC | libc::MS_SLAVE))?;
    let outer_pid =
        fs::read_link("/proc/self")?.to_string_lossy().parse().map_err(io::Error::other)?;
    let outer_proc = File::open("/proc")?;
    named("mount /proc", mounts::new(c"proc", "/proc".as_ref()))?;
    procfs::keep_judges_view(outer_proc);
    let view = View::new(folder, has_landlock)?;
    named("bound the capabilities", bound_capabilities())?;
    Ok(Namespaces { view, outer_pid })
}

/// Programs see the same user and group as they would outside.
fn keep_ids(user: Uid, group: Gid) -> io::Result<()> {
    // Linux wants this first, and gVisor has no such file.
    let _ = fs::write("/proc/self/setgroups", "deny");
    fs::write("/proc/self/uid_map", format!("{0} {0} 1", user.as_raw()))?;
    fs::write("/proc/self/gid_map", format!("{0} {0} 1", group.as_raw()))
}

/// An exec by root gives it the bounding set, so this keeps the launcher's powers from programs.
fn bound_capabilities() -> io::Result<()> {
    for bit in 0..u64::BITS {
        let capability = CapabilitySet::from_bits_retain(1 << bit);
        if capability == CapabilitySet::DAC_READ_SEARCH {
            continue;
        }
        match rustix::thread::remove_capability_from_bounding_set(capability) {
            // The kernel knows no more capabilities.
            Err(rustix::io::Errno::INVAL) if bit > 32 => break,
            result => result?,
        }
    }
    Ok(())
}
