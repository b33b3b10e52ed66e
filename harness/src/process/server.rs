//! The launcher process: confines itself, then runs one job after another.

use std::ffi::OsStr;
use std::io;
use std::os::fd::{AsFd, FromRawFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec};
use rustix::process::Resource;
use rustix::thread::CapabilitySet;

use super::landlock::{self, Rulesets};
use super::protocol::{
    self, Job, LauncherRequest, Peers, ProcessOutcome, Protections, StopReason, Termination,
};
use super::seccomp::{self, SignalFilter};
use super::spawn::{Restrictions, limit, spawn};
use super::supervise::Supervisor;
use super::{broker, footprint, host, scratch};

pub const ARGUMENT: &str = "--launcher";
pub const CONFINED: &str = "confined";

/// Does not return if this process was started as a launcher.
pub fn serve_if_launcher() {
    let args: Vec<_> = std::env::args_os().skip(1).take(4).collect();
    let [argument, mode, home] = &args[..] else { return };
    if argument != ARGUMENT {
        return;
    }
    // SAFETY: standard input is open, and nothing else uses it.
    let socket = unsafe { UnixStream::from_raw_fd(0) };
    if socket.local_addr().is_err() {
        std::mem::forget(socket);
        return;
    }
    // The socket closes however the judge ends, SIGKILL included.
    let _ = LauncherServer::new(socket, mode == CONFINED).and_then(LauncherServer::serve);
    scratch::remove(&PathBuf::from(home));
    std::process::exit(0);
}

struct LauncherServer {
    socket: UnixStream,
    signals: OwnedFd,
    listener: Option<OwnedFd>,
    protections: Protections,
    rulesets: Rulesets,
}

/// Gives programs default signal handling, and us a descriptor that signals arrive on.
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

/// Closes the descriptors above the standard streams. Whatever the user's shell left open would reach the programs.
fn close_inherited_files() {
    // SAFETY: nothing of ours is open above the standard streams yet.
    unsafe {
        if libc::syscall(libc::SYS_close_range, 3, u32::MAX, 0) != 0 {
            (3..1024).for_each(|fd| _ = libc::close(fd));
        }
    }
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

/// Root keeps only the right to pass through other users' folders; Landlock still applies.
fn drop_capabilities() -> io::Result<()> {
    let mut sets = rustix::thread::capabilities(None)?;
    sets.permitted &= CapabilitySet::DAC_READ_SEARCH;
    sets.effective &= sets.permitted;
    sets.inheritable = CapabilitySet::empty();
    Ok(rustix::thread::set_capabilities(None, sets)?)
}

impl LauncherServer {
    fn new(socket: UnixStream, confined: bool) -> io::Result<Self> {
        close_inherited_files();
        let signals = take_signals()?;
        // A new session puts programs out of reach of the terminal, and of its Ctrl-C.
        rustix::process::setsid()?;
        // Orphans come to us, to be counted and ended.
        rustix::process::set_child_subreaper(Some(rustix::process::getpid()))?;
        // A core limit of one byte, unlike zero, also keeps crash reporters away.
        limit(Resource::Core, 1)?;
        if rustix::process::getuid().is_root() {
            outrank_programs();
        } else {
            limit(Resource::Nproc, host::tasks_running() + 8192)?;
        }
        let (mut protections, mut listener) = (Protections::default(), None);
        if confined {
            rustix::thread::set_no_new_privs(true)?;
            drop_capabilities()?;
            protections.landlock_abi = landlock::abi();
            if let Ok(loaded) = seccomp::load_for_launcher() {
                (protections.seccomp, listener) = (true, loaded);
            }
        }
        let rulesets = Rulesets::new(protections.landlock_abi);
        Ok(Self { socket, signals, listener, protections, rulesets })
    }

    fn serve(mut self) -> io::Result<()> {
        protocol::send(&self.socket, &self.protections, &[])?;
        footprint::shrink();
        loop {
            // A stop request between jobs crossed with the last job's outcome, and is ignored.
            if let (LauncherRequest::Start { job, scratch, peers }, streams) =
                protocol::receive(&self.socket)?
            {
                let outcome = self.run(&job, &scratch, peers, streams)?;
                protocol::send(&self.socket, &outcome, &[])?;
            }
        }
    }

    fn start(&mut self, job: &Job, scratch: &OsStr, streams: &[OwnedFd]) -> io::Result<i32> {
        let Protections { landlock_abi, seccomp } = self.protections;
        let ruleset = (landlock_abi > 0).then(|| self.rulesets.get(job, scratch)).transpose()?;
        for _ in 0..100 {
            let signals =
                (seccomp && landlock_abi < landlock::SCOPED_SIGNALS).then(SignalFilter::new);
            match spawn(job, scratch, streams, Restrictions { ruleset, signals }) {
                // A file just written stays busy until a process forked meanwhile calls exec.
                Err(error) if error.raw_os_error() == Some(libc::ETXTBSY) => {
                    std::thread::sleep(Duration::from_millis(10))
                }
                result => return result,
            }
        }
        Err(io::Error::from_raw_os_error(libc::ETXTBSY))
    }

    fn run(
        &mut self,
        job: &Job,
        scratch: &OsStr,
        peers: Peers,
        streams: Vec<OwnedFd>,
    ) -> io::Result<ProcessOutcome> {
        let started = Instant::now();
        let pid = self.start(job, scratch, &streams);
        drop(streams);
        let pid = match pid {
            Ok(pid) => pid,
            Err(error) => return Ok(not_started(&error)),
        };
        let scratch = Path::new(scratch);
        let mut supervisor = Supervisor::new(pid, started, job.resources, scratch, peers);
        let stop_reason = self.wait(&mut supervisor, scratch);
        let outcome = supervisor.finish(*stop_reason.as_ref().unwrap_or(&None));
        stop_reason.map(|_| outcome)
    }

    /// Waits until the program ends or must be ended. An error means that the launcher must go.
    fn wait(&self, supervisor: &mut Supervisor, scratch: &Path) -> io::Result<Option<StopReason>> {
        while !supervisor.has_ended() {
            if supervisor.until_next_check().is_zero()
                && let Some(stop_reason) = supervisor.check_limits()
            {
                return Ok(Some(stop_reason));
            }
            let listener = self.listener.as_ref().unwrap_or(&self.signals);
            let sources = [self.signals.as_fd(), self.socket.as_fd(), listener.as_fd()];
            let mut sources = sources.map(|fd| PollFd::from_borrowed_fd(fd, PollFlags::IN));
            let timeout =
                Timespec::try_from(supervisor.until_next_check()).map_err(io::Error::other)?;
            rustix::io::retry_on_intr(|| rustix::event::poll(&mut sources, Some(&timeout)))?;
            let [signalled, asked, called] = sources.map(|source| !source.revents().is_empty());
            if signalled {
                self.read_signal()?;
                supervisor.reap();
            } else if asked {
                protocol::receive::<LauncherRequest>(&self.socket)?;
                return Ok(Some(StopReason::Stopped));
            }
            if called && let Some(listener) = &self.listener {
                broker::serve_one(listener, scratch, &mut supervisor.brokered);
            }
        }
        Ok(None)
    }

    fn read_signal(&self) -> io::Result<()> {
        let mut info = [0u8; size_of::<libc::signalfd_siginfo>()];
        rustix::io::read(&self.signals, &mut info)?;
        match i32::from_ne_bytes([info[0], info[1], info[2], info[3]]) {
            libc::SIGCHLD => Ok(()),
            _ => Err(io::Error::other("told to end")),
        }
    }
}

fn not_started(error: &io::Error) -> ProcessOutcome {
    // SAFETY: the call takes only numbers and a null pointer.
    while unsafe { libc::waitpid(-1, std::ptr::null_mut(), 0) } > 0 {}
    ProcessOutcome {
        end: Termination::NotStarted(error.raw_os_error().unwrap_or(libc::EINVAL)),
        stop_reason: None,
        cpu: Duration::ZERO,
        wall: Duration::ZERO,
        memory: 0,
        refused: None,
    }
}
