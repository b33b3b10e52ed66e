//! One waiting interpreter: starting it, proving it, and forking it.

use std::ffi::OsString;
use std::fs::File;
use std::io;
use std::os::fd::{AsFd, AsRawFd, OwnedFd};
use std::path::Path;
use std::rc::Rc;
use std::time::Duration;

use rustix::event::Timespec;
use rustix::net::{RecvFlags, SendFlags};
use rustix::pipe::PipeFlags;

use super::key::ServerKey;
use super::messages::{self, DECLINED, JobMessage, socket_pair};
use crate::broker::{self, Broker};
use crate::exempt::{self, kill};
use crate::poll::{readable, wait_for};
use crate::protocol::{HeadStart, Job, ResourceLimits};
use crate::spawn::{Restrictions, limit_program, spawn};

const SOURCES: [(&str, &str); 6] = [
    ("start.py", include_str!("../../python/start.py")),
    ("judge_ending.py", include_str!("../../python/judge_ending.py")),
    ("judge_preloading.py", include_str!("../../python/judge_preloading.py")),
    ("judge_program.py", include_str!("../../python/judge_program.py")),
    ("judge_recursion.py", include_str!("../../python/judge_recursion.py")),
    ("judge_serving.py", include_str!("../../python/judge_serving.py")),
];
const PATIENCE: Timespec = Timespec { tv_sec: 20, tv_nsec: 0 };
/// Programs whose exit codes are known. Both are left to the interpreter to end, as that is the
/// part that can differ from one version to the next.
const PROOFS: [(&str, i32); 2] =
    [("import atexit; atexit.register(int); raise SystemExit(3)", 3), ("1 / 0", 1)];

/// The proofs run in this folder, where nothing can be imported by mistake.
const EMPTY_FOLDER: &str = "empty";

/// Writes the files that a server runs.
pub fn install(folder: &Path) -> io::Result<()> {
    exempt::make_folders(&folder.join(EMPTY_FOLDER))?;
    for (name, text) in SOURCES {
        exempt::write(&folder.join(name), text)?;
    }
    Ok(())
}

/// A child of the launcher, which is killed when this is dropped.
struct OwnChild(i32);

impl Drop for OwnChild {
    fn drop(&mut self) {
        // SAFETY: the call takes only numbers and a null pointer.
        let wait = |flags| unsafe { libc::waitpid(self.0, std::ptr::null_mut(), flags) };
        // If it has been reaped already, its id may be another process's by now.
        if wait(libc::WNOHANG) == 0 {
            kill(self.0);
            wait(0);
        }
    }
}

/// Waits for replies, and meanwhile serves the brokered calls that the interpreter makes.
pub struct ReplyWaiter<'a> {
    pub listener: Option<&'a OwnedFd>,
    pub broker: Broker<'a>,
}

impl ReplyWaiter<'_> {
    /// Gives the next message on `socket`. It is an error if one comes on `failure` first.
    fn next<const N: usize>(
        &mut self,
        socket: &OwnedFd,
        failure: Option<&OwnedFd>,
    ) -> io::Result<[u64; N]> {
        loop {
            // The listener is looked at first. A call that a program made after its fork's last
            // reply is then never taken for the server's, which may do more.
            let sources =
                [self.listener, Some(socket), failure].map(|fd| readable(fd.map(AsFd::as_fd)));
            match (wait_for(sources, Some(&PATIENCE))?, self.listener) {
                ([_, true, _], _) => return messages::receive(socket, RecvFlags::empty()),
                ([true, ..], Some(listener)) => {
                    broker::listener::serve_one(listener, &mut self.broker)
                }
                _ => return Err(io::ErrorKind::TimedOut.into()),
            }
        }
    }
}

/// A running program whose parent is a server, which alone can say how it ended.
pub struct Fork {
    pub pid: i32,
    control: Rc<OwnedFd>,
    /// What to add to the fork's CPU time: a new interpreter's start, less our own preparations.
    pub startup_cpu: Duration,
    /// The memory of a new interpreter.
    startup_memory: u64,
    pub head_start: HeadStart,
}

/// What `wait4` told the server.
pub struct ForkEnd {
    pub status: i32,
    pub cpu: Duration,
    pub memory: u64,
}

impl Fork {
    /// This becomes readable when the fork has ended, or the server has.
    pub fn control(&self) -> &OwnedFd {
        &self.control
    }

    /// Gives nothing while the fork runs, and an error once the server is gone.
    pub fn try_wait(&self) -> io::Result<Option<ForkEnd>> {
        match messages::receive(&self.control, RecvFlags::DONTWAIT) {
            Ok([status, cpu, kib]) => {
                let (status, cpu) = (status as i32, Duration::from_nanos(cpu));
                Ok(Some(ForkEnd { status, cpu, memory: kib * 1024 }))
            }
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => Ok(None),
            Err(error) => Err(error),
        }
    }

    /// Takes the preloaded modules out of a figure that was measured.
    pub fn own_memory(&self, measured: u64) -> u64 {
        let preloaded = self.head_start.memory.saturating_sub(self.startup_memory);
        measured.saturating_sub(preloaded).max(self.startup_memory)
    }
}

pub struct ForkServer {
    process: OwnChild,
    control: Rc<OwnedFd>,
    jobs: OwnedFd,
    startup_cpu: Duration,
    startup_memory: u64,
    head_start: HeadStart,
}

impl ForkServer {
    /// An error means that this interpreter cannot serve. `folder` is for its own files.
    pub fn start(
        key: &ServerKey,
        job: &Job,
        folder: &Path,
        waiter: &mut ReplyWaiter,
    ) -> io::Result<Self> {
        let mut argv = key.command.clone();
        argv.push(folder.join("start.py").into());
        argv.extend(key.preload.iter().map(OsString::from));
        let server = Job { argv, env: key.env.clone(), ..job.clone() };
        // Python makes its stream objects before the fork, so these are of the same kinds as a job's.
        let (printed, output) = rustix::pipe::pipe_with(PipeFlags::CLOEXEC)?;
        let input =
            if key.reads_pipe { printed.try_clone()? } else { File::open("/dev/null")?.into() };
        let ((control, their_control), (jobs, their_jobs)) = (socket_pair()?, socket_pair()?);
        let streams = [input, output.try_clone()?, output, their_control, their_jobs];
        let process = OwnChild(spawn(&server, folder, &streams, Restrictions::default())?);
        drop(streams);
        let [startup_cpu, startup_kib, cpu, kib] = waiter.next(&control, None)?;
        if rustix::io::ioctl_fionread(&printed)? > 0 {
            return Err(io::Error::other("it prints as it starts, which a fork would not"));
        }
        let server = Self {
            process,
            control: Rc::new(control),
            jobs,
            startup_cpu: Duration::from_nanos(startup_cpu),
            startup_memory: startup_kib * 1024,
            head_start: HeadStart { cpu: Duration::from_nanos(cpu), memory: kib * 1024 },
        };
        server.prove_exit_codes(key, folder, waiter)?;
        Ok(server)
    }

    pub fn pid(&self) -> i32 {
        self.process.0
    }

    /// If an exit code were lost, a crash would pass for a success, and a checker would accept anything.
    fn prove_exit_codes(
        &self,
        key: &ServerKey,
        folder: &Path,
        waiter: &mut ReplyWaiter,
    ) -> io::Result<()> {
        let nothing = || exempt::open("/dev/null".as_ref(), libc::O_RDWR, 0).map(Into::into);
        let streams = [nothing()?, nothing()?, nothing()?];
        let empty = folder.join(EMPTY_FOLDER);
        for (code, expected) in PROOFS {
            let job = JobMessage {
                command: &key.command,
                arguments: &["-c".into(), code.into()],
                env: &key.env,
                working_folder: &empty,
                import_folder: &empty,
            };
            let fork = self.fork(&job, &streams, Restrictions::default(), waiter)?;
            fork.ok_or(io::ErrorKind::Unsupported)?;
            let [status, _, _] = waiter.next(&self.control, None)?;
            if !libc::WIFEXITED(status as i32) || libc::WEXITSTATUS(status as i32) != expected {
                return Err(io::Error::other("its forks lose their exit codes"));
            }
        }
        Ok(())
    }

    /// Gives nothing if this one job must start cold. After an error, the server must not be used again.
    pub fn fork(
        &self,
        job: &JobMessage,
        streams: &[OwnedFd],
        restrictions: Restrictions,
        waiter: &mut ReplyWaiter,
    ) -> io::Result<Option<Fork>> {
        rustix::net::send(&self.control, b"f", SendFlags::NOSIGNAL)?;
        let [pid] = waiter.next(&self.jobs, Some(&self.control))?;
        let pid = pid as i32;
        hold_to_limits(pid, restrictions.limits)?;
        let filter = restrictions.signals.map(|filter| filter.into_bytes_for(pid as u32));
        let message = job.encode(&filter.unwrap_or_default())?;
        let descriptors = streams.iter().map(AsRawFd::as_raw_fd).chain(restrictions.ruleset);
        messages::send_with(&self.jobs, &message, &descriptors.collect::<Vec<_>>())?;
        // The fork runs nothing of the job's before it has replied that it is confined.
        let [preparation] = waiter.next(&self.jobs, Some(&self.control))?;
        if preparation == DECLINED {
            waiter.next::<3>(&self.control, None)?;
            return Ok(None);
        }
        Ok(Some(Fork {
            pid,
            control: self.control.clone(),
            startup_cpu: self.startup_cpu.saturating_sub(Duration::from_nanos(preparation)),
            startup_memory: self.startup_memory,
            head_start: self.head_start,
        }))
    }
}

fn hold_to_limits(pid: i32, limits: Option<ResourceLimits>) -> io::Result<()> {
    // Where there is no broker, the filter ignores the call that makes a group.
    let process = rustix::process::Pid::from_raw(pid);
    if Some(rustix::process::getpgid(process)?) != process {
        return Err(io::Error::other("the fork leads no group of its own"));
    }
    limits.map_or(Ok(()), |limits| limit_program(pid, &limits))
}
