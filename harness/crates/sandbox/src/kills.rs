//! Tells when someone else has killed one of a program's processes: an administrator, a cluster's
//! scheduler, or the kernel when the machine is out of memory. That says nothing about the program.

use std::os::fd::{AsRawFd, OwnedFd};

use rustix::process::{Pid, PidfdFlags};

use crate::exempt;
use crate::procfs::{self, ProcessSample};
use crate::protocol::Termination;

/// The signals that one process ends another with. No bug in a program raises one of them.
pub const FATAL_SIGNALS: [i32; 4] = [libc::SIGKILL, libc::SIGTERM, libc::SIGINT, libc::SIGHUP];
/// How many of a program's children are followed at one time. Each takes a descriptor.
const FOLLOWED: usize = 8;

fn open_pidfd(pid: i32) -> Option<OwnedFd> {
    rustix::process::pidfd_open(Pid::from_raw(pid)?, PidfdFlags::empty()).ok()
}

/// The wait status of a process that its parent has reaped. Linux tells this from 6.15.
fn exit_status(pidfd: &OwnedFd) -> Option<i32> {
    const PIDFD_GET_INFO: usize = 0xc040_ff0b;
    const PIDFD_INFO_EXIT: i32 = 1 << 3;
    // `pidfd_info` starts with a mask of what is wanted, and its first version ends with the status.
    let mut info = [0i32; 16];
    info[0] = PIDFD_INFO_EXIT;
    let arguments = [pidfd.as_raw_fd() as usize, PIDFD_GET_INFO, info.as_mut_ptr() as usize];
    // SAFETY: the request reads and writes 64 bytes.
    unsafe { exempt::syscall(libc::SYS_ioctl, arguments) }.ok()?;
    (info[0] & PIDFD_INFO_EXIT != 0).then_some(info[15])
}

/// Follows the processes below a program's first, whose ends only their parents are told of.
#[derive(Default)]
pub struct KillWatch {
    children: Vec<(i32, OwnedFd)>,
    /// The fatal signals that ended children so far.
    deaths: Vec<i32>,
    /// How many processes the kernel had killed for memory when the first child was seen.
    oom_kills: Option<u64>,
}

impl KillWatch {
    /// Takes in the latest sample of the program's processes.
    pub fn follow(&mut self, processes: &[ProcessSample], first: i32) {
        let gone = |(pid, _): &mut (i32, OwnedFd)| processes.iter().all(|seen| seen.pid != *pid);
        let gone: Vec<_> = self.children.extract_if(.., gone).collect();
        self.note_deaths(&gone);
        for pid in processes.iter().map(|process| process.pid).filter(|&pid| pid != first) {
            if self.oom_kills.is_none() {
                self.oom_kills = Some(procfs::oom_kills());
            }
            if self.children.len() < FOLLOWED
                && self.children.iter().all(|child| child.0 != pid)
                && let Some(pidfd) = open_pidfd(pid)
            {
                self.children.push((pid, pidfd));
            }
        }
    }

    fn note_deaths(&mut self, children: &[(i32, OwnedFd)]) {
        for status in children.iter().filter_map(|(_, pidfd)| exit_status(pidfd)) {
            let signal = libc::WTERMSIG(status);
            if FATAL_SIGNALS.contains(&signal) && !self.deaths.contains(&signal) {
                self.deaths.push(signal);
            }
        }
    }

    /// The signal that came from outside, if one did. Ask before the launcher kills anything.
    ///
    /// `end` is unset while the first process lives. `sent` lists the fatal signals that the
    /// program sent itself, and is unset where no broker could see them.
    pub fn outside_signal(
        &mut self,
        end: Option<Termination>,
        sent: Option<&[i32]>,
    ) -> Option<i32> {
        let failed = end != Some(Termination::Exit(0));
        if failed && self.oom_kills.is_some_and(|before| procfs::oom_kills() > before) {
            return Some(libc::SIGKILL);
        }
        let Some(sent) = sent else {
            // Programs seldom kill themselves, and a wrong JE does less harm than a wrong mark.
            return (end == Some(Termination::Signal(libc::SIGKILL))).then_some(libc::SIGKILL);
        };
        let children = std::mem::take(&mut self.children);
        self.note_deaths(&children);
        let own_end = match end {
            Some(Termination::Signal(signal)) => Some(signal),
            // A shell passes on its child's signal in this way.
            Some(Termination::Exit(137)) if self.oom_kills.is_some() => Some(libc::SIGKILL),
            _ => None,
        };
        let mut signals = own_end.into_iter().chain(self.deaths.iter().copied());
        signals.find(|signal| FATAL_SIGNALS.contains(signal) && !sent.contains(signal))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fatal_signal_came_from_outside_unless_the_program_sent_it() {
        use libc::{SIGKILL, SIGSEGV, SIGTERM};
        let rows = [
            (Termination::Signal(SIGTERM), Some(&[][..]), Some(SIGTERM)),
            (Termination::Signal(SIGTERM), Some(&[SIGTERM]), None),
            (Termination::Signal(SIGKILL), Some(&[SIGTERM]), Some(SIGKILL)),
            (Termination::Signal(SIGSEGV), Some(&[]), None),
            // With no child, 137 is only an exit code.
            (Termination::Exit(137), Some(&[]), None),
            (Termination::Signal(SIGKILL), None, Some(SIGKILL)),
            (Termination::Signal(SIGTERM), None, None),
        ];
        for (end, sent, expected) in rows {
            assert_eq!(
                KillWatch::default().outside_signal(Some(end), sent),
                expected,
                "{end} {sent:?}"
            );
        }
    }
}
