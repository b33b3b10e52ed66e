//! Decides the system calls that the filter hands to the launcher, because their arguments are
//! in memory, or because the launcher must know of them.
//!
//! Calls arrive on a seccomp `listener`, or through the `tracer` where there can be none.
//! Letting a call proceed is always safe, as Landlock still judges it. Where Landlock cannot, the
//! launcher carries the call out itself (`files`), so that nothing can change after its check.

mod files;
pub mod listener;
pub mod tracer;

use std::ffi::OsString;
use std::fs::File;
use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::fs::FileExt;
use std::path::Path;

use libc::c_long;
use rustix::process::Resource;

/// Serves one program, and keeps what it learns of it.
pub struct Broker<'a> {
    scratch: &'a Path,
    /// The folders that the program may change, besides the scratch folder.
    writable: &'a [OsString],
    /// The total length of the program's anonymous shared maps.
    pub shared_memory: u64,
    /// The first thing that was refused, worded to follow "to let it".
    pub refused: Option<String>,
    /// The fatal signals that the program sent to its own processes.
    pub signals_sent: Vec<i32>,
    /// Whether the program asked for a larger stack than the judge's own hard limit.
    pub was_denied_stack: bool,
}

/// A system call that a thread is stopped in.
struct SystemCall {
    thread: u32,
    number: c_long,
    args: [u64; 6],
}

enum BrokerReply {
    /// The call returns zero without reaching the kernel.
    Done,
    Proceed,
    /// The call returns a copy of this descriptor.
    Opened(OwnedFd),
}

impl SystemCall {
    fn read(&self, address: u64, buffer: &mut [u8]) -> io::Result<usize> {
        File::open(format!("/proc/{}/mem", self.thread))?.read_at(buffer, address)
    }

    /// The first two words of a structure in the caller's memory.
    fn two_words(&self, address: u64) -> Option<[u64; 2]> {
        let mut words = [[0; 8]; 2];
        (address != 0 && self.read(address, words.as_flattened_mut()).is_ok())
            .then(|| words.map(u64::from_ne_bytes))
    }

    /// Turns a call that only x86-64 has into the `*at` call that does the same.
    fn in_modern_form(self) -> Self {
        let [a, b, c, d, ..] = self.args;
        #[cfg(target_arch = "x86_64")]
        let cwd = libc::AT_FDCWD as u64;
        let (number, [a, b, c, d]) = match self.number {
            #[cfg(target_arch = "x86_64")]
            libc::SYS_chmod => (libc::SYS_fchmodat, [cwd, a, b, 0]),
            #[cfg(target_arch = "x86_64")]
            libc::SYS_open => (libc::SYS_openat, [cwd, a, b, c]),
            #[cfg(target_arch = "x86_64")]
            libc::SYS_unlink => (libc::SYS_unlinkat, [cwd, a, 0, 0]),
            #[cfg(target_arch = "x86_64")]
            libc::SYS_link => (libc::SYS_linkat, [cwd, a, cwd, b]),
            #[cfg(target_arch = "x86_64")]
            libc::SYS_rename => (libc::SYS_renameat2, [cwd, a, cwd, b]),
            super::seccomp::RENAMEAT => (libc::SYS_renameat2, [a, b, c, d]),
            libc::SYS_fchmod => (libc::SYS_fchmodat, [a, 0, b, 0]),
            _ => return self,
        };
        Self { number, args: [a, b, c, d, 0, 0], ..self }
    }
}

impl<'a> Broker<'a> {
    pub fn new(scratch: &'a Path, writable: &'a [OsString]) -> Self {
        Self {
            scratch,
            writable,
            shared_memory: 0,
            refused: None,
            signals_sent: Vec::new(),
            was_denied_stack: false,
        }
    }

    fn decide(&mut self, call: SystemCall) -> io::Result<BrokerReply> {
        let call = call.in_modern_form();
        let args = call.args;
        match call.number {
            libc::SYS_mmap => self.shared_memory = self.shared_memory.saturating_add(args[1]),
            libc::SYS_kill | libc::SYS_tkill => self.note_signal(args[1]),
            libc::SYS_tgkill => self.note_signal(args[2]),
            libc::SYS_prlimit64 => {
                let hard = rustix::process::getrlimit(Resource::Stack).maximum.unwrap_or(u64::MAX);
                self.was_denied_stack |= call.two_words(args[2]).is_some_and(|[_, max]| max > hard);
            }
            libc::SYS_rt_sigaction if would_disown_children(&call) => return Ok(BrokerReply::Done),
            libc::SYS_socket => {
                // The C library tries a local socket whenever it looks a user up.
                if args[0] as i32 != libc::AF_UNIX {
                    self.refused.get_or_insert_with(|| "use the network".into());
                }
                return Err(io::Error::from_raw_os_error(libc::EACCES));
            }
            libc::SYS_utimensat => return self.set_times(&call),
            libc::SYS_fchmodat => return self.chmod(&call),
            libc::SYS_openat => return self.open_shared_memory(&call),
            libc::SYS_unlinkat => return self.remove_shared_memory(&call),
            libc::SYS_linkat | libc::SYS_renameat2 => return self.link_or_rename(&call),
            _ => {}
        }
        Ok(BrokerReply::Proceed)
    }

    fn note_signal(&mut self, signal: u64) {
        if !self.signals_sent.contains(&(signal as i32)) {
            self.signals_sent.push(signal as i32);
        }
    }
}

/// Whether a `sigaction` for SIGCHLD would have children reaped with their CPU time uncounted.
fn would_disown_children(call: &SystemCall) -> bool {
    call.two_words(call.args[1]).is_some_and(|[handler, flags]| {
        handler == libc::SIG_IGN as u64 || flags & libc::SA_NOCLDWAIT as u64 != 0
    })
}

fn error_number(error: &io::Error) -> i32 {
    error.raw_os_error().unwrap_or(libc::EPERM)
}
