//! The launcher process: confines itself, then runs one job after another.

use std::ffi::OsStr;
use std::io;
use std::os::fd::{AsFd, FromRawFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use rustix::event::Timespec;

use crate::confine::{self, Confinement};
use crate::fork_server::{ForkRequest, ForkServers};
use crate::landlock::{self, Rulesets};
use crate::poll::{readable, wait_for};
use crate::protocol::{
    self, CONFINED, Job, LAUNCHER_ARGUMENT, LauncherRequest, Peers, ProcessOutcome, Protections,
    StopReason, Termination,
};
use crate::seccomp::{BrokerChannel, SignalFilter};
use crate::spawn::{Restrictions, spawn};
use crate::supervise::{LauncherContext, StartedProgram, Supervisor};
use crate::{broker, footprint, scratch};

/// Does not return if this process was started as a launcher.
pub fn serve_if_launcher() {
    let args: Vec<_> = std::env::args_os().skip(1).take(4).collect();
    let [argument, mode, private_folder] = &args[..] else { return };
    if argument != LAUNCHER_ARGUMENT {
        return;
    }
    // SAFETY: standard input is open, and nothing else uses it.
    let socket = unsafe { UnixStream::from_raw_fd(0) };
    if socket.local_addr().is_err() {
        std::mem::forget(socket);
        return;
    }
    // The socket closes however the judge ends, SIGKILL included.
    let _ = LauncherServer::new(socket, mode == CONFINED, private_folder.as_ref())
        .and_then(LauncherServer::serve);
    scratch::remove(&PathBuf::from(private_folder));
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

impl LauncherServer {
    fn new(socket: UnixStream, confined: bool, private_folder: &Path) -> io::Result<Self> {
        let Confinement { signals, protections, channel, listener } = confine::enter(confined)?;
        let (rulesets, fork_servers) =
            (Rulesets::new(protections.landlock_abi), ForkServers::new(private_folder));
        Ok(Self { socket, signals, channel, listener, protections, rulesets, fork_servers })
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
        let ruleset = if landlock_abi > 0 { Some(self.rulesets.get(job, scratch)?) } else { None };
        let is_traced = self.channel == Some(BrokerChannel::Tracer);
        let filters_signals = seccomp && landlock_abi < landlock::SCOPED_SIGNALS;
        let restrictions = || Restrictions {
            limits: Some(job.resources),
            is_traced,
            ruleset,
            signals: if filters_signals { Some(SignalFilter::new()) } else { None },
        };
        // A tracer would have to follow the server too, so under one every job starts cold.
        if job.may_fork && !is_traced {
            let request = ForkRequest {
                job,
                scratch: scratch.as_ref(),
                streams,
                restrictions: restrictions(),
            };
            if let Some(fork) = self.fork_servers.start(request, self.listener.as_ref()) {
                return Ok(StartedProgram { pid: fork.pid, at: Instant::now(), fork: Some(fork) });
            }
        }
        for _ in 0..100 {
            let at = Instant::now();
            match spawn(job, scratch, streams, restrictions()) {
                // A file just written stays busy until a process forked meanwhile calls exec.
                Err(error) if error.raw_os_error() == Some(libc::ETXTBSY) => {
                    std::thread::sleep(Duration::from_millis(10))
                }
                pid => return Ok(StartedProgram { pid: pid?, at, fork: None }),
            }
        }
        Err(io::Error::from_raw_os_error(libc::ETXTBSY))
    }

    /// The inner error says how the machine failed this job. The outer means that the launcher must exit.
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
        let context = LauncherContext {
            scratch: Path::new(scratch),
            peers,
            channel: self.channel,
            fork_servers: &fork_servers,
        };
        let mut supervisor = Supervisor::new(program, job, context);
        let stop_reason = self.wait(&mut supervisor);
        let outcome = supervisor.finish(*stop_reason.as_ref().unwrap_or(&None));
        stop_reason?;
        Ok(outcome)
    }

    /// Waits until the program ends or must be ended. An error means that the launcher must exit.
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
            let sources = [
                Some(self.signals.as_fd()),
                supervisor.fork_control(),
                Some(self.socket.as_fd()),
                self.listener.as_ref().map(AsFd::as_fd),
            ];
            let timeout =
                Timespec::try_from(supervisor.until_next_check()).map_err(io::Error::other)?;
            let [signalled, fork_has_ended, is_told_to_stop, has_brokered_call] =
                wait_for(sources.map(readable), Some(&timeout))?;
            if signalled {
                self.read_signal()?;
            }
            if signalled || fork_has_ended {
                supervisor.reap();
            } else if is_told_to_stop {
                protocol::receive::<LauncherRequest>(&self.socket)?;
                return Ok(Some(StopReason::Stopped));
            }
            if has_brokered_call && let Some(listener) = &self.listener {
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
        Some(libc::ENOEXEC) => Ok(ProcessOutcome::unmeasured(Termination::NotExecutable)),
        Some(libc::EACCES) => Err(format!(
            "cannot start {program}: {error}; is it executable, and on a disk that is not mounted noexec? XDG_CACHE_HOME moves the cache"
        )),
        _ => Err(format!("cannot start {program}: {error}")),
    }
}
