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

use crate::fork_server::{ForkRequest, ForkServers};
use crate::landlock::{self, Rulesets};
use crate::protocol::{
    self, Job, LauncherRequest, Peers, ProcessOutcome, Protections, StopReason, Termination,
};
use crate::seccomp::{self, BrokerChannel, SignalFilter};
use crate::spawn::{Restrictions, limit, spawn};
use crate::supervise::{StartedProgram, Supervisor, Surroundings};
use crate::{broker, footprint, host, scratch};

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
    let _ = LauncherServer::new(socket, mode == CONFINED, home.as_ref())
        .and_then(LauncherServer::serve);
    scratch::remove(&PathBuf::from(home));
    std::process::exit(0);
}

struct LauncherServer {
    socket: UnixStream,
    signals: OwnedFd,
    channel: Option<BrokerChannel>,
    listener: Option<OwnedFd>,
    protections: Protections,
    rulesets: Rulesets,
    fork_servers: ForkServers,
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
    fn new(socket: UnixStream, confined: bool, home: &Path) -> io::Result<Self> {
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
        let (mut protections, mut channel, mut listener) = (Protections::default(), None, None);
        if confined {
            rustix::thread::set_no_new_privs(true)?;
            drop_capabilities()?;
            protections.landlock_abi = landlock::abi();
            let brokers_renames = (1..landlock::RENAME_RULES).contains(&protections.landlock_abi);
            if let Ok(loaded) = seccomp::load_for_launcher(brokers_renames) {
                (protections.seccomp, (channel, listener)) = (true, loaded);
            }
        }
        let rulesets = Rulesets::new(protections.landlock_abi);
        Ok(Self {
            socket,
            signals,
            channel,
            listener,
            protections,
            rulesets,
            fork_servers: ForkServers::new(home),
        })
    }

    fn serve(mut self) -> io::Result<()> {
        protocol::send(&self.socket, &self.protections, &[])?;
        footprint::shrink();
        loop {
            // A stop request between jobs crossed with the last job's outcome, and is ignored.
            if let (LauncherRequest::Start { job, scratch, peers }, streams) =
                protocol::receive(&self.socket)?
            {
                let outcome = self.run(&job, &scratch, &peers, streams)?;
                protocol::send(&self.socket, &outcome, &[])?;
            }
        }
    }

    fn start(
        &mut self,
        job: &Job,
        scratch: &OsStr,
        streams: &[OwnedFd],
    ) -> io::Result<StartedProgram> {
        let Protections { landlock_abi, seccomp } = self.protections;
        let ruleset = (landlock_abi > 0).then(|| self.rulesets.get(job, scratch)).transpose()?;
        let is_traced = self.channel == Some(BrokerChannel::Tracer);
        let restrictions = || Restrictions {
            limits: Some(job.resources),
            is_traced,
            ruleset,
            signals: (seccomp && landlock_abi < landlock::SCOPED_SIGNALS).then(SignalFilter::new),
        };
        // A tracer would have to follow the server too, so under one every job starts cold.
        if job.may_fork && !is_traced {
            let request = ForkRequest {
                job,
                scratch: scratch.as_ref(),
                streams,
                restrictions: restrictions(),
            };
            if let Some(program) = self.fork_servers.start(request, self.listener.as_ref()) {
                return Ok(program);
            }
        }
        for _ in 0..100 {
            let at = Instant::now();
            match spawn(job, scratch, streams, restrictions()) {
                // A file just written stays busy until a process forked meanwhile calls exec.
                Err(error) if error.raw_os_error() == Some(libc::ETXTBSY) => {
                    std::thread::sleep(Duration::from_millis(10))
                }
                pid => return Ok(StartedProgram { pid: pid?, at, startup_cpu: Duration::ZERO }),
            }
        }
        Err(io::Error::from_raw_os_error(libc::ETXTBSY))
    }

    /// The inner error says how the machine failed this job. The outer means that the launcher must go.
    fn run(
        &mut self,
        job: &Job,
        scratch: &OsStr,
        peers: &Peers,
        streams: Vec<OwnedFd>,
    ) -> io::Result<Result<ProcessOutcome, String>> {
        // The kernel drops descriptors from a message when we have no room for them.
        let program = match streams.len() {
            3 => self.start(job, scratch, &streams),
            _ => Err(io::Error::from_raw_os_error(libc::EMFILE)),
        };
        drop(streams);
        let program = match program {
            Ok(program) => program,
            Err(error) => return Ok(not_started(job, &error)),
        };
        let fork_servers = self.fork_servers.pids();
        let around = Surroundings {
            scratch: Path::new(scratch),
            peers,
            channel: self.channel,
            fork_servers: &fork_servers,
        };
        let mut supervisor = Supervisor::new(program, job, around);
        let stop_reason = self.wait(&mut supervisor);
        let outcome = supervisor.finish(*stop_reason.as_ref().unwrap_or(&None));
        stop_reason.map(|_| outcome)
    }

    /// Waits until the program ends or must be ended. An error means that the launcher must go.
    fn wait(&self, supervisor: &mut Supervisor) -> io::Result<Option<StopReason>> {
        while !supervisor.has_ended() {
            if supervisor.until_next_check().is_zero() {
                if let Some(stop_reason) = supervisor.check_limits() {
                    return Ok(Some(stop_reason));
                }
                // The check may have cut reaping short, and no new signal will say so.
                supervisor.reap();
                if supervisor.has_ended() {
                    break;
                }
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
                broker::listener::serve_one(listener, &mut supervisor.broker);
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

/// A file that is no program is its author's failure. Whatever else refuses an exec is the machine's.
fn not_started(job: &Job, error: &io::Error) -> Result<ProcessOutcome, String> {
    let program = Path::new(&job.argv[0]).display();
    match error.raw_os_error() {
        Some(libc::ENOEXEC) => Ok(ProcessOutcome {
            end: Termination::NotExecutable,
            stop_reason: None,
            cpu: Duration::ZERO,
            wall: Duration::ZERO,
            memory: 0,
            refused: None,
        }),
        Some(libc::EACCES) => Err(format!(
            "cannot start {program}: {error}; is it executable, and on a disk that is not mounted noexec? XDG_CACHE_HOME moves the cache"
        )),
        _ => Err(format!("cannot start {program}: {error}")),
    }
}
