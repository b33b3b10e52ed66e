//! The steps between fork and exec.
//!
//! The child borrows the launcher's memory until it calls exec, which is much
//! cheaper than copying it. So nothing in [`ChildSetup::enter`] may allocate.

use std::convert::Infallible;
use std::ffi::{CString, OsStr, OsString, c_char, c_int, c_void};
use std::io;
use std::os::fd::{AsRawFd, OwnedFd, RawFd};
use std::os::unix::ffi::OsStrExt;

use rustix::process::{Resource, Rlimit, Signal};

use super::filter::{SignalFilter, keyed};
use super::protocol::Job;

const OPEN_FILES: u64 = 1024;

/// What confines the child, besides the filter that it inherits.
pub struct Restrictions {
    pub ruleset: Option<RawFd>,
    pub signals: Option<SignalFilter>,
}

struct ChildSetup<'a> {
    job: &'a Job,
    argv: &'a [*const c_char],
    env: &'a [*const c_char],
    scratch: CString,
    streams: &'a [OwnedFd],
    fences: Restrictions,
    failure: Option<io::Error>,
}

/// Lowers a limit for good, as far as the present hard limit allows.
pub fn limit(resource: Resource, value: u64) -> io::Result<()> {
    let both = |value| Rlimit { current: value, maximum: value };
    rustix::process::setrlimit(resource, both(Some(value)))
        .or_else(|_| {
            rustix::process::setrlimit(resource, both(rustix::process::getrlimit(resource).maximum))
        })
        .map_err(io::Error::from)
}

fn check(result: impl Into<i64>) -> io::Result<()> {
    if result.into() < 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

impl ChildSetup<'_> {
    fn enter(&mut self) -> io::Result<Infallible> {
        // One signal to the group ends every process of the case.
        // SAFETY: the call takes two numbers.
        unsafe { keyed(libc::SYS_setpgid, [0; 4]) }?;
        // For when the launcher itself is killed.
        rustix::process::set_parent_process_death_signal(Some(Signal::KILL))?;
        self.connect_streams()?;
        rustix::process::chdir(self.scratch.as_c_str())?;
        self.set_limits()?;
        self.raise_fences()?;
        self.exec()
    }

    fn connect_streams(&self) -> io::Result<()> {
        // SAFETY: both descriptors are open, and the table is the child's own.
        (0..)
            .zip(self.streams)
            .try_for_each(|(to, from)| check(unsafe { libc::dup2(from.as_raw_fd(), to) }))
    }

    fn set_limits(&self) -> io::Result<()> {
        let resources = &self.job.resources;
        limit(Resource::Stack, resources.stack)?;
        limit(Resource::Fsize, resources.disk + 1)?;
        limit(Resource::Nofile, OPEN_FILES)?;
        // Only a backstop: the launcher ends it long before.
        limit(Resource::Cpu, resources.cpu.as_secs() + 5)
    }

    fn raise_fences(&mut self) -> io::Result<()> {
        if let Some(filter) = &mut self.fences.signals {
            filter.install_for(rustix::process::getpid().as_raw_pid() as u32)?;
        }
        let Some(ruleset) = self.fences.ruleset else { return Ok(()) };
        // SAFETY: the call takes a descriptor and flags.
        check(unsafe { libc::syscall(libc::SYS_landlock_restrict_self, ruleset, 0) })
    }

    fn exec(&self) -> io::Result<Infallible> {
        // SAFETY: a zeroed set is empty, and both lists end with a null pointer.
        unsafe {
            let nothing: libc::sigset_t = std::mem::zeroed();
            libc::sigprocmask(libc::SIG_SETMASK, &nothing, std::ptr::null_mut());
            libc::execve(self.argv[0], self.argv.as_ptr(), self.env.as_ptr());
        }
        Err(io::Error::last_os_error())
    }
}

extern "C" fn child(entry: *mut c_void) -> c_int {
    // SAFETY: the launcher is suspended, so the child alone uses the entry.
    let entry = unsafe { &mut *entry.cast::<ChildSetup>() };
    let Err(error) = entry.enter();
    entry.failure = Some(error);
    127
}

fn c_strings(words: &[OsString]) -> io::Result<(Vec<CString>, Vec<*const c_char>)> {
    let strings =
        words.iter().map(|word| CString::new(word.as_bytes())).collect::<Result<Vec<_>, _>>()?;
    let pointers = strings.iter().map(|word| word.as_ptr()).chain([std::ptr::null()]).collect();
    Ok((strings, pointers))
}

/// Starts the job, and gives its process id. After an error a child may be left to reap.
pub fn spawn(
    job: &Job,
    scratch: &OsStr,
    streams: &[OwnedFd],
    fences: Restrictions,
) -> io::Result<i32> {
    let (_arguments, argv) = c_strings(&job.argv)?;
    let (_variables, env) = c_strings(&job.env)?;
    let scratch = CString::new(scratch.as_bytes())?;
    let mut entry =
        ChildSetup { job, argv: &argv, env: &env, scratch, streams, fences, failure: None };
    let mut stack = std::mem::MaybeUninit::<[u128; 4096]>::uninit();
    let flags = libc::CLONE_VM | libc::CLONE_VFORK | libc::SIGCHLD;
    // SAFETY: the child has its own stack, and we sleep until it has called exec or exited.
    let pid = unsafe {
        libc::clone(child, stack.as_mut_ptr().add(1).cast(), flags, (&raw mut entry).cast())
    };
    check(pid)?;
    entry.failure.map_or(Ok(pid), Err)
}
