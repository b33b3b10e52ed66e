//! Starts Python jobs by forking an interpreter that has already started, which takes a small part
//! of the time. `fork_server.py` is the interpreter's side.
//!
//! A forked job is the launcher's own child, with the same limits and rules as any other. The
//! server itself is outside Landlock, as its children must read different files, so it runs only
//! the toolchain's code. Whenever anything is unusual or fails, the job is started cold instead.

use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io;
use std::os::fd::{AsFd, AsRawFd, OwnedFd, RawFd};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use rustix::event::Timespec;
use rustix::net::{AddressFamily, RecvFlags, SendFlags, SocketFlags, SocketType};
use rustix::pipe::PipeFlags;

use crate::broker::{self, Broker};
use crate::exempt::{self, kill};
use crate::poll::{readable, wait_for};
use crate::protocol::Job;
use crate::spawn::{Restrictions, limit_program, spawn};
use crate::supervise::StartedProgram;

/// These two are the same in `fork_server.py`.
const PLACEHOLDER: &str = "/judge-fork-server";
const LARGEST_JOB: usize = 1 << 15;
/// Python's options that take no value, and leave `sitecustomize` to be found.
const PLAIN_OPTIONS: &[u8] = b"BOPbqsu";
const SERVERS_KEPT: usize = 4;
const PATIENCE: Timespec = Timespec { tv_sec: 20, tv_nsec: 0 };

/// All that an interpreter has fixed by the time it is forked.
#[derive(PartialEq)]
struct ServerKey {
    /// The interpreter and its options.
    command: Vec<OsString>,
    env: Vec<OsString>,
    /// The C library sizes threads' stacks by the limit that it starts under.
    stack: u64,
    /// Python's `stdin` remembers whether it can seek.
    reads_pipe: bool,
}

impl ServerKey {
    /// Gives nothing for a job that must start cold. `folder` stands in for the job's home.
    fn of(job: &Job, scratch: &Path, stdin: &OwnedFd, folder: &Path) -> Option<Self> {
        let is_option = |word: &&OsString| match word.as_bytes() {
            [b'-', letters @ ..] => {
                !letters.is_empty() && letters.iter().all(|letter| PLAIN_OPTIONS.contains(letter))
            }
            _ => false,
        };
        let length = 1 + job.argv[1..].iter().take_while(is_option).count();
        let runs_code = match &job.argv[length..] {
            [option, _, ..] if option == "-c" => true,
            [script, ..] => Path::new(script).is_absolute(),
            [] => false,
        };
        let value = |name: &str| {
            job.env.iter().find_map(|set| set.as_bytes().strip_prefix(name.as_bytes()))
        };
        // Forks would share one random hash seed. PYTHONPATH could lead the server to a stranger's code.
        let is_plain = value("PYTHONHASHSEED=")
            .is_some_and(|seed| seed.first().is_some_and(u8::is_ascii_digit))
            && value("PYTHONPATH=").is_none();
        let is_python = Path::new(&job.argv[0]).file_name()?.as_bytes().starts_with(b"python");
        let without_scratch = |set: &OsString| {
            let is_named = |name: &&str| {
                let path = set.as_bytes().strip_prefix(name.as_bytes());
                path.is_some_and(|path| Path::new(OsStr::from_bytes(path)).starts_with(scratch))
            };
            let name = ["HOME=", "TMPDIR="].into_iter().find(is_named);
            name.map_or_else(|| set.clone(), |name| variable(name, folder))
        };
        (is_python && runs_code && is_plain).then(|| Self {
            command: job.argv[..length].to_vec(),
            env: job.env.iter().map(without_scratch).collect(),
            stack: job.resources.stack,
            reads_pipe: rustix::fs::tell(stdin).is_err(),
        })
    }
}

fn variable(name: &str, path: &Path) -> OsString {
    OsString::from_iter([name.as_ref(), path.as_os_str()])
}

/// A child of the launcher, which is killed when this is dropped unless it is released.
struct OwnChild(i32);

impl OwnChild {
    fn release(self) -> i32 {
        std::mem::ManuallyDrop::new(self).0
    }
}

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
struct ReplyWaiter<'a> {
    listener: Option<&'a OwnedFd>,
    broker: Broker<'a>,
}

impl ReplyWaiter<'_> {
    /// Gives the number in the next message on `socket`. It is an error if `sender` exits first.
    fn number(&mut self, socket: &OwnedFd, sender: Option<&OwnedFd>) -> io::Result<u64> {
        loop {
            let sources =
                [Some(socket), self.listener, sender].map(|fd| readable(fd.map(AsFd::as_fd)));
            match (wait_for(sources, Some(&PATIENCE))?, self.listener) {
                ([true, ..], _) => break,
                ([_, true, _], Some(listener)) => {
                    broker::listener::serve_one(listener, &mut self.broker)
                }
                _ => return Err(io::ErrorKind::TimedOut.into()),
            }
        }
        let mut bytes = [0; 8];
        rustix::net::recv(socket, &mut bytes, RecvFlags::empty())?;
        match u64::from_le_bytes(bytes) {
            0 => Err(io::ErrorKind::UnexpectedEof.into()),
            number => Ok(number),
        }
    }
}

struct ForkServer {
    process: OwnChild,
    control: OwnedFd,
    jobs: OwnedFd,
    startup_cpu: Duration,
}

/// Gives our end, and the server's with a number above those that the server will give it.
fn socket_pair() -> io::Result<(OwnedFd, OwnedFd)> {
    let (ours, theirs) = rustix::net::socketpair(
        AddressFamily::UNIX,
        SocketType::SEQPACKET,
        SocketFlags::CLOEXEC,
        None,
    )?;
    Ok((ours, rustix::io::fcntl_dupfd_cloexec(theirs, 5)?))
}

/// Lays a job out as `fork_server.py` reads it.
fn encode(job: &Job, scratch: &Path, filter: &[u8]) -> Vec<u8> {
    let mut message = [&[0; 24], filter].concat();
    for (index, words) in [&[][..], &job.argv, &job.env].into_iter().enumerate() {
        for word in words {
            message.extend(word.as_bytes().iter().chain(&[0]));
        }
        let end = message.len() as u64;
        message[8 * index..][..8].copy_from_slice(&end.to_le_bytes());
    }
    message.extend(scratch.as_os_str().as_bytes());
    message
}

/// Sends a message with up to four descriptors. The launcher's filter refuses a plain `sendmsg`.
fn send_with(socket: &OwnedFd, message: &[u8], descriptors: &[RawFd]) -> io::Result<()> {
    #[repr(C)]
    struct Rights(libc::cmsghdr, [RawFd; 4]);
    let mut data =
        libc::iovec { iov_base: message.as_ptr().cast_mut().cast(), iov_len: message.len() };
    // SAFETY: the structures are plain integers and pointers, and all that they point to outlives the call.
    unsafe {
        let (mut rights, mut header): (Rights, libc::msghdr) = std::mem::zeroed();
        rights.1[..descriptors.len()].copy_from_slice(descriptors);
        (rights.0.cmsg_level, rights.0.cmsg_type) = (libc::SOL_SOCKET, libc::SCM_RIGHTS);
        rights.0.cmsg_len = libc::CMSG_LEN(size_of_val(descriptors) as u32) as _;
        (header.msg_iov, header.msg_iovlen) = (&raw mut data, 1);
        (header.msg_control, header.msg_controllen) = ((&raw mut rights).cast(), rights.0.cmsg_len);
        let arguments =
            [socket.as_raw_fd() as usize, &raw const header as usize, libc::MSG_NOSIGNAL as usize];
        exempt::syscall(libc::SYS_sendmsg, arguments).map(drop)
    }
}

impl ForkServer {
    fn start(
        key: &ServerKey,
        job: &Job,
        folder: &Path,
        waiter: &mut ReplyWaiter,
    ) -> io::Result<Self> {
        fs::create_dir_all(folder)?;
        fs::write(folder.join("sitecustomize.py"), include_str!("fork_server.py"))?;
        let server = Job {
            argv: key.command.iter().cloned().chain([PLACEHOLDER.into()]).collect(),
            env: key.env.iter().cloned().chain([variable("PYTHONPATH=", folder)]).collect(),
            ..job.clone()
        };
        // Python makes its stream objects before the fork, so these are of the same kinds as a job's.
        let (printed, output) = rustix::pipe::pipe_with(PipeFlags::CLOEXEC)?;
        let input =
            if key.reads_pipe { printed.try_clone()? } else { File::open("/dev/null")?.into() };
        let ((control, their_control), (jobs, their_jobs)) = (socket_pair()?, socket_pair()?);
        let streams = [input, output.try_clone()?, output, their_control, their_jobs];
        let process =
            OwnChild(spawn(&server, folder.as_os_str(), &streams, Restrictions::default())?);
        drop(streams);
        let startup_cpu = Duration::from_nanos(waiter.number(&control, None)?);
        if rustix::io::ioctl_fionread(&printed)? > 0 {
            return Err(io::Error::other("it prints as it starts, which a fork would not"));
        }
        Ok(Self { process, control, jobs, startup_cpu })
    }

    /// The child runs nothing of the job's before it has replied that it is confined.
    fn fork(&self, request: ForkRequest, waiter: &mut ReplyWaiter) -> io::Result<StartedProgram> {
        let ForkRequest { job, scratch, streams, restrictions } = request;
        let at = Instant::now();
        rustix::net::send(&self.control, b"f", SendFlags::NOSIGNAL)?;
        let child = OwnChild(waiter.number(&self.control, None)? as i32);
        let pid = rustix::process::Pid::from_raw(child.0).ok_or(io::ErrorKind::InvalidData)?;
        let pidfd = rustix::process::pidfd_open(pid, rustix::process::PidfdFlags::empty())?;
        // SAFETY: the call takes two numbers.
        unsafe { exempt::syscall(libc::SYS_setpgid, [child.0 as usize; 2]) }?;
        limit_program(child.0, &job.resources)?;
        let filter = restrictions.signals.map(|filter| filter.into_bytes_for(child.0 as u32));
        let message = encode(job, scratch, &filter.unwrap_or_default());
        if message.len() > LARGEST_JOB {
            return Err(io::ErrorKind::ArgumentListTooLong.into());
        }
        let descriptors = streams.iter().map(AsRawFd::as_raw_fd).chain(restrictions.ruleset);
        send_with(&self.jobs, &message, &descriptors.collect::<Vec<_>>())?;
        waiter.number(&self.jobs, Some(&pidfd))?;
        Ok(StartedProgram { pid: child.release(), at, startup_cpu: self.startup_cpu })
    }
}

/// A job, with all that `spawn` would be given for it.
pub struct ForkRequest<'a> {
    pub job: &'a Job,
    pub scratch: &'a Path,
    pub streams: &'a [OwnedFd],
    pub restrictions: Restrictions,
}

/// One launcher's servers, the last used first.
pub struct ForkServers {
    folder: PathBuf,
    /// An interpreter that cannot serve is remembered with no server.
    recent: Vec<(ServerKey, Option<ForkServer>)>,
}

impl ForkServers {
    /// `home` is the launcher's private folder, which no program can change.
    pub fn new(home: &Path) -> Self {
        Self { folder: home.join("fork-server"), recent: Vec::new() }
    }

    pub fn pids(&self) -> Vec<i32> {
        self.recent.iter().filter_map(|(_, server)| Some(server.as_ref()?.process.0)).collect()
    }

    /// Gives nothing if the job must be started cold.
    pub fn start(
        &mut self,
        request: ForkRequest,
        listener: Option<&OwnedFd>,
    ) -> Option<StartedProgram> {
        let key = ServerKey::of(request.job, request.scratch, &request.streams[0], &self.folder)?;
        let mut waiter = ReplyWaiter { listener, broker: Broker::new(&self.folder, &[]) };
        let server = match self.recent.iter().position(|(known, _)| *known == key) {
            Some(at) => self.recent.remove(at).1,
            None => {
                self.recent.truncate(SERVERS_KEPT - 1);
                ForkServer::start(&key, request.job, &self.folder, &mut waiter).ok()
            }
        };
        let program = server.as_ref().and_then(|server| server.fork(request, &mut waiter).ok());
        // After a failure a job may be left unread on the socket, so that server is never used again.
        self.recent.insert(0, (key, if program.is_some() { server } else { None }));
        program
    }
}
