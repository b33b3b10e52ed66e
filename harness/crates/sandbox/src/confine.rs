//! The steps by which a launcher confines itself, once. Every program inherits the result, and
//! `spawn` adds what differs from job to job.

use std::io;
use std::os::fd::{FromRawFd, OwnedFd};

use rustix::process::Resource;
use rustix::thread::CapabilitySet;

use crate::protocol::Protections;
use crate::seccomp::{self, BrokerChannel};
use crate::spawn::lower_own_limit;
use crate::{landlock, procfs};

/// What a launcher has once it is confined.
pub struct Confinement {
    /// The descriptor that its signals arrive on.
    pub signals: OwnedFd,
    pub protections: Protections,
    pub channel: Option<BrokerChannel>,
    pub listener: Option<OwnedFd>,
}

/// Unless `is_sandboxed`, only the steps that hold programs to their limits are taken.
pub fn enter(is_sandboxed: bool) -> io::Result<Confinement> {
    close_inherited_files();
    let signals = take_signals()?;
    leave_terminal()?;
    adopt_orphans()?;
    forbid_core_dumps()?;
    contain_fork_bombs()?;
    let mut confinement =
        Confinement { signals, protections: Protections::default(), channel: None, listener: None };
    if is_sandboxed {
        forbid_new_privileges()?;
        drop_capabilities()?;
        confinement.protections.landlock_abi = landlock::abi();
        filter_system_calls(&mut confinement);
    }
    Ok(confinement)
}

/// Keeps whatever the user's shell left open from reaching programs.
fn close_inherited_files() {
    // SAFETY: nothing of ours is open above the standard streams yet.
    unsafe {
        if libc::syscall(libc::SYS_close_range, 3, u32::MAX, 0) != 0 {
            for fd in 3..1024 {
                libc::close(fd);
            }
        }
    }
}

/// Keeps a signal that the user's shell ignores from being ignored in programs. Gives the descriptor
/// that the launcher's own signals arrive on.
fn take_signals() -> io::Result<OwnedFd> {
    // SAFETY: the set is initialised before use, and the descriptor is new.
    unsafe {
        let mut set: libc::sigset_t = std::mem::zeroed();
        for signal in [libc::SIGCHLD, libc::SIGTERM, libc::SIGINT, libc::SIGHUP] {
            libc::sigaddset(&mut set, signal);
        }
        libc::sigprocmask(libc::SIG_SETMASK, &set, std::ptr::null_mut());
        for signal in 1..32 {
            libc::signal(signal, libc::SIG_DFL);
        }
        match libc::signalfd(-1, &set, libc::SFD_CLOEXEC | libc::SFD_NONBLOCK) {
            -1 => Err(io::Error::last_os_error()),
            fd => Ok(OwnedFd::from_raw_fd(fd)),
        }
    }
}

/// Keeps programs from the user's terminal, and its Ctrl-C from them.
fn leave_terminal() -> io::Result<()> {
    rustix::process::setsid()?;
    Ok(())
}

/// Keeps a process whose parent has exited from running on uncounted.
fn adopt_orphans() -> io::Result<()> {
    Ok(rustix::process::set_child_subreaper(Some(rustix::process::getpid()))?)
}

/// Keeps a crash from filling the disk. A limit of one byte, unlike zero, also stops crash reporters.
fn forbid_core_dumps() -> io::Result<()> {
    lower_own_limit(Resource::Core, 1)
}

/// Keeps a program from using up the machine's processes between two checks.
fn contain_fork_bombs() -> io::Result<()> {
    if rustix::process::getuid().is_root() {
        outrank_programs();
        return Ok(());
    }
    lower_own_limit(Resource::Nproc, procfs::tasks_of_machine() + 8192)
}

/// No process limit binds root, so there the launcher must be able to outrun a fork bomb.
fn outrank_programs() {
    let parameters = libc::sched_param { sched_priority: 0 };
    // SAFETY: the parameters outlive the call.
    if unsafe {
        libc::sched_setscheduler(0, libc::SCHED_OTHER | libc::SCHED_RESET_ON_FORK, &parameters)
    } == 0
    {
        let _ = rustix::process::setpriority_process(None, -10);
    }
}

/// Keeps a program from gaining rights through a setuid file. Landlock and seccomp both require this.
fn forbid_new_privileges() -> io::Result<()> {
    Ok(rustix::thread::set_no_new_privs(true)?)
}

/// Keeps root's powers from programs, except that of passing through other users' folders, which
/// Landlock still limits.
fn drop_capabilities() -> io::Result<()> {
    let mut sets = rustix::thread::capabilities(None)?;
    sets.permitted &= CapabilitySet::DAC_READ_SEARCH;
    sets.effective &= sets.permitted;
    sets.inheritable = CapabilitySet::empty();
    Ok(rustix::thread::set_capabilities(None, sets)?)
}

/// Keeps programs from the network, other processes and the modes of the user's files. If the filter
/// cannot be loaded, the protections say so, and the judge decides whether to go on.
fn filter_system_calls(confinement: &mut Confinement) {
    let brokers_renames =
        (1..landlock::RENAME_RULES).contains(&confinement.protections.landlock_abi);
    if let Ok((channel, listener)) = seccomp::load_for_launcher(brokers_renames) {
        confinement.protections.seccomp = true;
        (confinement.channel, confinement.listener) = (channel, listener);
    }
}
