//! What the judge and a launcher say to each other, and how it is framed.

use std::ffi::OsString;
use std::io::{self, IoSlice, IoSliceMut, Read};
use std::mem::MaybeUninit;
use std::os::fd::{BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer,
    SendAncillaryMessage, SendFlags,
};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::stamped_folder::StampedFolder;

/// A launcher is started as `judge --launcher confined|free PRIVATE_FOLDER`.
pub const LAUNCHER_ARGUMENT: &str = "--launcher";
pub const CONFINED: &str = "confined";

/// A program to run in the launcher's scratch folder.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Job {
    /// The first word is the path of the executable.
    pub argv: Vec<OsString>,
    /// Each variable is written `NAME=value`.
    pub env: Vec<OsString>,
    /// The folder that it starts in, as a path below the scratch folder. Usually this is empty.
    pub working_folder: OsString,
    /// The files and folders that the program may read on every run.
    pub read: Arc<Vec<OsString>>,
    /// The files that the program may read on this run only, such as a checker's input.
    pub given: Vec<OsString>,
    /// The folders that the program may change, besides the scratch folder.
    pub write: Vec<OsString>,
    pub resources: ResourceLimits,
    /// Whether any exit code but 0 is a crash. That holds for a submission, but not for a checker.
    pub expects_success: bool,
    /// Whether it is a compiler, which can be trusted to fail if one of its writes does.
    pub is_compiler: bool,
    /// Whether it may do without a root folder of its own, where Landlock guards the files. That
    /// saves mounting a checker's files for each case, but gives it only stand-ins for /tmp.
    pub may_skip_view: bool,
    /// Whether the job may be forked from an interpreter that has already started.
    pub may_fork: bool,
    /// The modules that such an interpreter imports before the fork, besides the usual ones. One that
    /// lies beside the job's script is given with its folder, as in `/kit/module`.
    pub preload: Vec<String>,
    /// The cached folder that the program runs from, which must not change during the run.
    #[serde(skip)]
    pub build_folder: Option<StampedFolder>,
}

impl Job {
    pub(crate) fn starts_in(&self, scratch: &Path) -> PathBuf {
        scratch.iter().chain(Path::new(&self.working_folder)).collect()
    }
}

/// Passing any of these ends the program, with all its processes counted together.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct ResourceLimits {
    pub cpu: Duration,
    /// The time in which the program neither runs nor waits for a core.
    pub idle: Duration,
    pub memory: u64,
    pub stack: u64,
    /// The total size of the files in the scratch folder.
    pub disk: u64,
    /// The number of processes and threads at one time.
    pub tasks: usize,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum LauncherRequest {
    /// This message carries the descriptors of standard input, output and error.
    Start {
        job: Arc<Job>,
        scratch: OsString,
        peers: Peers,
    },
    Stop,
}

/// Who a program may be waiting for. While they are busy, the program is not idle.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Peers {
    /// The judge's thread that reads the program's output.
    pub reader: i32,
    /// The launchers of the programs that it talks to.
    pub partners: Vec<i32>,
}

/// A launcher's first message.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Greeting {
    /// The launcher's id, as the judge sees it.
    pub pid: i32,
    pub protections: Protections,
    /// The id of the user that programs run as, if that is not the judge's.
    pub other_user: Option<u32>,
    /// The ways of isolation that the system refused.
    pub refusals: Vec<String>,
}

/// What a launcher can confine programs with.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Protections {
    /// Landlock's version, or zero if there is none.
    pub landlock_abi: u32,
    pub seccomp: bool,
    pub isolation: Isolation,
}

/// What keeps a program from knowing anything of the files that are not its own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Isolation {
    /// Its root folder holds no others.
    Namespaces,
    /// The launcher answers its questions about files.
    Broker,
    /// It runs as a user to whom they are closed.
    OtherUser,
    #[default]
    None,
}

impl Protections {
    /// A short name for what keeps the files closed.
    pub fn name(self) -> &'static str {
        match self.isolation {
            Isolation::Namespaces if self.landlock_abi > 0 => "landlock+namespaces",
            Isolation::Namespaces => "namespaces",
            Isolation::Broker => "landlock",
            Isolation::OtherUser => "user",
            Isolation::None => "partial",
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ProcessOutcome {
    pub end: Termination,
    /// Why the judge ended the program, or the limit that it was afterwards found to have passed.
    pub stop_reason: Option<StopReason>,
    pub cpu: Duration,
    pub wall: Duration,
    pub memory: u64,
    /// The first thing that the sandbox is known to have refused.
    pub refused: Option<String>,
    /// Whether it asked for a socket of a network. Some runtimes do so only to see which kinds there are.
    pub was_refused_network: bool,
    /// What it asked for that the sandbox cannot give it here, and why, worded to follow "refused it".
    pub missing_feature: Option<String>,
    /// Whether the kernel refused it more memory than its limit, or its runtime's heap ran out.
    pub was_refused_memory: bool,
    /// Whether its scratch folder held a file at any time.
    pub had_files: bool,
    /// Whether it named a file in /tmp or /var/tmp, where it had only stand-ins. Not all calls work on those.
    pub used_stand_ins: bool,
    /// Set if the program was forked from a waiting interpreter.
    pub head_start: Option<HeadStart>,
}

/// What a waiting interpreter had used before the fork. In a new interpreter, the program's figures
/// could differ by this much.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct HeadStart {
    pub cpu: Duration,
    pub memory: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Termination {
    Exit(i32),
    Signal(i32),
    /// The file is no program, as when a source builds into a library.
    NotExecutable,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum StopReason {
    Cpu,
    Idle,
    Memory,
    /// The program passed the memory limit, and most of its memory was stack.
    Stack,
    Output,
    Disk,
    Tasks,
    /// The judge had no more use for the program, as when an interactor has rejected it.
    Stopped,
}

impl ProcessOutcome {
    /// The outcome where no process ran, so nothing was used.
    pub fn unmeasured(end: Termination) -> Self {
        Self {
            end,
            stop_reason: None,
            cpu: Duration::ZERO,
            wall: Duration::ZERO,
            memory: 0,
            refused: None,
            was_refused_network: false,
            missing_feature: None,
            was_refused_memory: false,
            had_files: false,
            used_stand_ins: false,
            head_start: None,
        }
    }

    /// Gives nothing if the program crashed or passed a limit.
    pub fn exit_code(&self) -> Option<i32> {
        match (self.stop_reason, self.end) {
            (None, Termination::Exit(code)) => Some(code),
            _ => None,
        }
    }

    pub fn succeeded(&self) -> bool {
        self.exit_code() == Some(0)
    }
}

impl std::fmt::Display for Termination {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let signal = match *self {
            Self::Exit(code) => return write!(f, "exit code {code}"),
            Self::NotExecutable => {
                return f
                    .write_str("could not start: it is not a program that this machine can run");
            }
            Self::Signal(signal) => signal,
        };
        let meaning = match signal {
            libc::SIGSEGV => " (invalid memory access)",
            libc::SIGABRT => " (aborted: a failed assertion or an uncaught exception)",
            libc::SIGFPE => " (division by zero, or its overflow)",
            libc::SIGILL | libc::SIGTRAP => {
                " (a trap: often a missing return, or undefined behaviour)"
            }
            libc::SIGSYS => " (a system call of another architecture)",
            _ => "",
        };
        match signal_hook::low_level::signal_name(signal) {
            Some(name) => write!(f, "killed by {name}{meaning}"),
            None => write!(f, "killed by signal {signal}"),
        }
    }
}

const CONTROL_SPACE: usize = rustix::cmsg_space!(ScmRights(3));

/// Sends a message as its length and then its bytes, with up to three descriptors.
pub fn send(socket: &UnixStream, message: &impl Serialize, fds: &[BorrowedFd]) -> io::Result<()> {
    let mut frame = Vec::with_capacity(2048);
    frame.extend([0; 4]);
    let mut frame = postcard::to_extend(message, frame).map_err(io::Error::other)?;
    let length = frame.len() as u32 - 4;
    frame[..4].copy_from_slice(&length.to_ne_bytes());

    let mut sent = 0;
    if !fds.is_empty() {
        let mut space = [MaybeUninit::uninit(); CONTROL_SPACE];
        let mut control = SendAncillaryBuffer::new(&mut space);
        control.push(SendAncillaryMessage::ScmRights(fds));
        sent = rustix::io::retry_on_intr(|| {
            rustix::net::sendmsg(socket, &[IoSlice::new(&frame)], &mut control, SendFlags::NOSIGNAL)
        })?;
    }
    while sent < frame.len() {
        let rest = &frame[sent..];
        sent += rustix::io::retry_on_intr(|| rustix::net::send(socket, rest, SendFlags::NOSIGNAL))?;
    }
    Ok(())
}

pub fn receive<T: DeserializeOwned>(mut socket: &UnixStream) -> io::Result<(T, Vec<OwnedFd>)> {
    let mut header = [0; 4];
    let mut space = [MaybeUninit::uninit(); CONTROL_SPACE];
    let mut control = RecvAncillaryBuffer::new(&mut space);
    let received = rustix::io::retry_on_intr(|| {
        let buffers = &mut [IoSliceMut::new(&mut header)];
        rustix::net::recvmsg(socket, buffers, &mut control, RecvFlags::CMSG_CLOEXEC)
    })?;
    let mut fds = Vec::new();
    for message in control.drain() {
        if let RecvAncillaryMessage::ScmRights(rights) = message {
            fds.extend(rights);
        }
    }
    socket.read_exact(&mut header[received.bytes..])?;
    let mut body = vec![0; u32::from_ne_bytes(header) as usize];
    socket.read_exact(&mut body)?;
    Ok((postcard::from_bytes(&body).map_err(io::Error::other)?, fds))
}

#[cfg(test)]
mod tests {
    use std::os::fd::AsFd;
    use std::os::unix::ffi::OsStringExt;

    use super::*;

    #[test]
    fn a_message_arrives_whole_with_its_descriptors() {
        let (ours, theirs) = UnixStream::pair().unwrap();
        let (mut reader, writer) = io::pipe().unwrap();
        // The first word is not UTF-8, and the second is larger than the socket's buffer.
        let words = [vec![0xff, b'a'], vec![b'x'; 1 << 19]].map(OsString::from_vec).to_vec();
        std::thread::scope(|scope| {
            scope.spawn(|| {
                send(&ours, &words, &[writer.as_fd(); 3]).unwrap();
                send(&ours, &7u8, &[]).unwrap();
            });
            let (got, mut fds) = receive::<Vec<OsString>>(&theirs).unwrap();
            assert!(got == words);
            assert_eq!(fds.len(), 3);
            rustix::io::write(fds.remove(2), b"!").unwrap();
            let (next, fds) = receive::<u8>(&theirs).unwrap();
            assert_eq!((next, fds.len()), (7, 0));
        });
        let mut byte = [0];
        reader.read_exact(&mut byte).unwrap();
        assert_eq!(&byte, b"!");
    }

    #[test]
    fn a_message_that_is_cut_short_is_an_error() {
        let frame = [&2u32.to_ne_bytes()[..], &[1, 2]].concat();
        for length in 0..=frame.len() {
            let (ours, theirs) = UnixStream::pair().unwrap();
            rustix::io::write(ours, &frame[..length]).unwrap();
            let got = receive::<[u8; 2]>(&theirs).map(|(got, _)| got).map_err(|error| error.kind());
            let expected =
                if length == frame.len() { Ok([1, 2]) } else { Err(io::ErrorKind::UnexpectedEof) };
            assert_eq!(got, expected, "{length}");
        }
    }

    #[test]
    fn a_program_that_passed_a_limit_has_no_exit_code() {
        let ended = ProcessOutcome::unmeasured;
        assert_eq!(ended(Termination::Exit(3)).exit_code(), Some(3));
        assert_eq!(ended(Termination::Signal(libc::SIGSEGV)).exit_code(), None);
        let late =
            ProcessOutcome { stop_reason: Some(StopReason::Cpu), ..ended(Termination::Exit(0)) };
        assert!(ended(Termination::Exit(0)).succeeded() && !late.succeeded());
    }
}
