//! The launcher process: confines itself, then runs one job after another.

use std::convert::Infallible;
use std::ffi::OsStr;
use std::fmt::Display;
use std::io;
use std::mem::ManuallyDrop;
use std::os::fd::{AsFd, FromRawFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::time::{Duration, Instant};

use rustix::event::Timespec;
use rustix::fs::Mode;

use crate::confine::{self, Confinement};
use crate::footprint::Footprint;
use crate::fork_server::{ForkRequest, ForkServers};
use crate::isolation::other_user;
use crate::isolation::view::View;
use crate::landlock::{self, Rulesets};
use crate::poll::{readable, wait_for};
use crate::protocol::{
    self, CONFINED, Isolation, Job, LAUNCHER_ARGUMENT, LauncherRequest, Peers, ProcessOutcome,
    Protections, StopReason, Termination,
};
use crate::seccomp::{BrokerChannel, SignalFilter};
use crate::spawn::{Restrictions, spawn};
use crate::supervise::{LauncherContext, StartedProgram, Supervisor};
use crate::{broker, scratch};

/// Does not return if this process was started as a launcher.
pub fn serve_if_launcher() {
    let args: Vec<_> = std::env::args_os().skip(1).take(4).collect();
    let [argument, mode, folder] = &args[..] else { return };
    if argument != LAUNCHER_ARGUMENT {
        return;
    }
    // SAFETY: standard input is open, and nothing else uses it.
    let socket = unsafe { UnixStream::from_raw_fd(0) };
    if socket.local_addr().is_err() {
        std::mem::forget(socket);
        return;
    }
    // An abort would signal this process, and wait for ever for the broker's leave to do so.
    std::panic::set_hook(Box::new(|panic| {
        report_failure(panic);
        std::process::exit(101)
    }));
    let folder = Path::new(folder);
    match confine::enter(mode == CONFINED, folder) {
        Ok(confinement) => {
            let is_in_namespaces = confinement.view.is_some();
            // The socket closes however the judge ends, SIGKILL included.
            let Err(error) = LauncherServer::new(&socket, confinement, folder).serve();
            report_failure(error);
            if is_in_namespaces {
                // The process that stayed outside removes the folder.
                std::process::exit(0);
            }
        }
        Err(error) => report_failure(error),
    }
    scratch::remove(folder);
    std::process::exit(0);
}

/// Tells the judge, if it is still there, why this launcher must exit.
fn report_failure(reason: impl Display) {
    // SAFETY: standard input is the socket to the judge, and stays open.
    let socket = ManuallyDrop::new(unsafe { UnixStream::from_raw_fd(0) });
    let _ = protocol::send(&socket, &Err::<(), _>(reason.to_string()), &[]);
}

struct LauncherServer<'a> {
    socket: &'a UnixStream,
    confinement: Confinement,
    rulesets: Rulesets,
    fork_servers: ForkServers,
    footprint: Footprint,
}

impl<'a> LauncherServer<'a> {
    fn new(socket: &'a UnixStream, confinement: Confinement, folder: &Path) -> Self {
        let rulesets = Rulesets::new(confinement.greeting.protections);
        Self {
            socket,
            confinement,
            rulesets,
            fork_servers: ForkServers::new(folder),
            footprint: Footprint::new(),
        }
    }

    fn serve(mut self) -> io::Result<Infallible> {
        protocol::send(self.socket, &Ok::<_, String>(&self.confinement.greeting), &[])?;
        let _as_other_user = self.confinement.greeting.other_user.map(other_user::use_files_as);
        loop {
            // A stop request between jobs crossed with the last job's outcome, and is ignored.
            if let (LauncherRequest::Start { job, scratch, peers }, streams) =
                protocol::receive(self.socket)?
            {
                let outcome = self.run(&job, &scratch, &peers, streams)?;
                protocol::send(self.socket, &Ok::<_, String>(outcome), &[])?;
            }
        }
    }

    /// Lays out the root folder that the job will see. Says whether its input was opened anew.
    fn show_files(&mut self, job: &Job, scratch: &OsStr, input: &mut OwnedFd) -> io::Result<bool> {
        let Some(view) = &mut self.confinement.view else { return Ok(false) };
        let has_landlock = self.confinement.greeting.protections.landlock_abi > 0;
        if job.may_skip_view && has_landlock {
            return view.step_out().map(|()| false);
        }
        let mut is_reopened = false;
        if let Some(unnamed) = view.without_name(input)? {
            (*input, is_reopened) = (unnamed, true);
        }
        view.show(job, scratch, self.fork_servers.folder())?;
        if has_landlock {
            for server in self.fork_servers.pids_of_checkers() {
                view.hide_process(server)?;
            }
        }
        Ok(is_reopened)
    }

    /// In the view, the servers' folder may be read-only.
    fn install_fork_servers(&mut self) -> io::Result<()> {
        if self.fork_servers.is_installed() {
            return Ok(());
        }
        if let Some(view) = &mut self.confinement.view {
            view.step_out()?;
            view.forget_layout();
        }
        self.fork_servers.install()
    }

    fn start(
        &mut self,
        job: &Job,
        scratch: &OsStr,
        streams: &mut [OwnedFd],
    ) -> io::Result<StartedProgram> {
        let Protections { landlock_abi, seccomp, isolation } =
            self.confinement.greeting.protections;
        let channel = self.confinement.channel;
        // A tracer would have to follow the server too. Another user's program could change it.
        let may_fork = job.may_fork
            && channel != Some(BrokerChannel::Tracer)
            && isolation != Isolation::OtherUser
            && self.install_fork_servers().is_ok();
        let is_reopened = self.show_files(job, scratch, &mut streams[0])?;
        let mut ruleset = None;
        if landlock_abi > 0 {
            let input = if is_reopened { Some(streams[0].as_fd()) } else { None };
            let view = self.confinement.view.as_ref().and_then(View::shown);
            ruleset = Some(self.rulesets.get(job, scratch, view, input)?);
        }
        let is_traced = channel == Some(BrokerChannel::Tracer);
        let filters_signals =
            seccomp && channel.is_none() && landlock_abi < landlock::SCOPED_SIGNALS;
        let restrictions = || Restrictions {
            limits: Some(job.resources),
            is_traced,
            ruleset,
            signals: if filters_signals { Some(SignalFilter::new()) } else { None },
        };
        if may_fork {
            let request = ForkRequest {
                job,
                scratch: scratch.as_ref(),
                streams,
                restrictions: restrictions(),
            };
            if let Some(fork) = self.fork_servers.start(request, self.confinement.listener.as_ref())
            {
                return Ok(StartedProgram { pid: fork.pid, at: Instant::now(), fork: Some(fork) });
            }
        }
        if isolation == Isolation::OtherUser {
            // All users share /tmp, where an interactor may keep its secret.
            rustix::process::umask(Mode::from_raw_mode(if job.expects_success {
                0o022
            } else {
                0o077
            }));
        }
        self.footprint.shrink_for(job);
        for _ in 0..100 {
            let at = Instant::now();
            match spawn(job, &job.starts_in(scratch.as_ref()), streams, restrictions()) {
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
        mut streams: Vec<OwnedFd>,
    ) -> io::Result<Result<ProcessOutcome, String>> {
        // The kernel drops descriptors from a message when we have no room for them.
        let program = match streams.len() {
            3 => self.start(job, scratch, &mut streams),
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
            channel: self.confinement.channel,
            isolation: self.confinement.greeting.protections.isolation,
            view: self.confinement.view.as_ref().and_then(View::shown),
            adopts_orphans: self.confinement.adopts_orphans,
            fork_servers: &fork_servers,
        };
        let mut supervisor = Supervisor::new(program, job, context);
        let stop_reason = self.wait(&mut supervisor);
        let outcome = supervisor.finish(*stop_reason.as_ref().unwrap_or(&None));
        stop_reason?;
        if let Some(view) = &mut self.confinement.view
            && view.clear_public_folders(scratch.as_ref())?
        {
            self.rulesets.forget();
        }
        Ok(outcome)
    }

    /// Waits until the program ends or must be ended. An error means that the launcher must exit.
    fn wait(&self, supervisor: &mut Supervisor) -> io::Result<Option<StopReason>> {
        while !supervisor.is_over() {
            if supervisor.until_next_check().is_zero() {
                if let Some(stop_reason) = supervisor.check_limits() {
                    return Ok(Some(stop_reason));
                }
                // The check may have cut reaping short, and no new signal will say so.
                supervisor.reap();
                if supervisor.is_over() {
                    break;
                }
            }
            let sources = [
                Some(self.confinement.signals.as_fd()),
                supervisor.fork_control(),
                Some(self.socket.as_fd()),
                self.confinement.listener.as_ref().map(AsFd::as_fd),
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
                protocol::receive::<LauncherRequest>(self.socket)?;
                return Ok(Some(StopReason::Stopped));
            }
            if has_brokered_call && let Some(listener) = &self.confinement.listener {
                broker::listener::serve_one(listener, &mut supervisor.broker);
            }
        }
        Ok(None)
    }

    fn read_signal(&self) -> io::Result<()> {
        let mut info = [0u8; size_of::<libc::signalfd_siginfo>()];
        rustix::io::read(&self.confinement.signals, &mut info)?;
        match i32::from_ne_bytes([info[0], info[1], info[2], info[3]]) {
            libc::SIGCHLD => Ok(()),
            _ => Err(io::Error::other("it was told to end by a signal from outside the judge")),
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
