//! Reads a program's output while it runs, in bounded memory.

use std::io::{self, Read};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};

use rustix::fs::OFlags;
use rustix::io::Errno;
use rustix::pipe::PipeFlags;

use crate::launcher::Launcher;
use crate::poll::{readable, wait_for};
use crate::protocol::{Job, ProcessOutcome, StopReason};

/// How many bytes are kept of each end of a stream.
const KEPT: usize = 8192;

/// The start and the end of a stream.
#[derive(Debug, Default)]
pub struct HeadAndTail {
    pub head: Vec<u8>,
    pub tail: Vec<u8>,
}

impl HeadAndTail {
    pub fn push(&mut self, bytes: &[u8]) {
        self.head.extend(&bytes[..bytes.len().min(KEPT - self.head.len())]);
        self.tail.extend(&bytes[bytes.len().saturating_sub(KEPT)..]);
        if self.tail.len() > 2 * KEPT {
            self.tail.drain(..self.tail.len() - KEPT);
        }
    }
}

impl io::Write for HeadAndTail {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.push(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// The judge's end of a pipe from a program. Reading it never blocks.
pub(super) struct OutputPipe(Option<OwnedFd>);

impl OutputPipe {
    /// Makes a pipe, and gives the judge's end and the program's.
    pub fn new() -> io::Result<(Self, OwnedFd)> {
        let (ours, theirs) = rustix::pipe::pipe_with(PipeFlags::CLOEXEC)?;
        rustix::fs::fcntl_setfl(&ours, OFlags::NONBLOCK)?;
        Ok((Self(Some(ours)), theirs))
    }

    /// Gives nothing once the stream has ended.
    pub fn fd(&self) -> Option<BorrowedFd<'_>> {
        self.0.as_ref().map(AsFd::as_fd)
    }

    /// Gives zero if there is nothing to read now.
    pub fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let Some(fd) = &self.0 else { return Ok(0) };
        match rustix::io::read(fd, buffer) {
            Ok(0) => self.0 = None,
            Err(Errno::AGAIN | Errno::INTR) => {}
            result => return Ok(result?),
        }
        Ok(0)
    }

    /// Reads once and hands the bytes to `to`. Says whether there were any.
    pub fn read_with(&mut self, mut to: impl FnMut(&[u8])) -> io::Result<bool> {
        let mut buffer = [0; 16384];
        let length = self.read(&mut buffer)?;
        to(&buffer[..length]);
        Ok(length > 0)
    }
}

/// A program that has ended.
#[derive(Debug)]
pub struct Finished {
    pub outcome: ProcessOutcome,
    /// This is empty if the output went to another program.
    pub stdout: HeadAndTail,
    pub stderr: HeadAndTail,
}

impl Finished {
    /// A program that printed nothing.
    pub fn silent(outcome: ProcessOutcome) -> Self {
        Self { outcome, stdout: HeadAndTail::default(), stderr: HeadAndTail::default() }
    }
}

/// Gets a program's standard error as it comes.
pub type Echo<'a> = &'a (dyn Fn(&[u8]) + Sync);

/// A program in progress. Reading gives its standard output, up to the limit.
pub struct Running<'a> {
    launcher: &'a mut Launcher,
    stdout: OutputPipe,
    stderr: OutputPipe,
    stdout_kept: HeadAndTail,
    stderr_kept: HeadAndTail,
    echo: Option<Echo<'a>>,
    /// How many more bytes the program may print.
    room: u64,
    printed: u64,
    overflowed: bool,
    outcome: Option<ProcessOutcome>,
}

impl<'a> Running<'a> {
    pub fn start(
        launcher: &'a mut Launcher,
        job: Job,
        stdin: BorrowedFd,
        output_limit: u64,
    ) -> io::Result<Self> {
        Self::start_with_partners(launcher, job, (stdin, None), &[], output_limit)
    }

    /// Starts a program that talks to other programs, whose launchers are the `partners`. If it is
    /// given a standard output, there is nothing to read.
    pub(super) fn start_with_partners(
        launcher: &'a mut Launcher,
        job: Job,
        (stdin, given_stdout): (BorrowedFd, Option<BorrowedFd>),
        partners: &[i32],
        output_limit: u64,
    ) -> io::Result<Self> {
        let (stdout, their_stdout) = OutputPipe::new()?;
        let (stderr, their_stderr) = OutputPipe::new()?;
        let streams = [stdin, given_stdout.unwrap_or(their_stdout.as_fd()), their_stderr.as_fd()];
        launcher.launch(job, streams, partners)?;
        Ok(Self {
            launcher,
            stdout,
            stderr,
            stdout_kept: HeadAndTail::default(),
            stderr_kept: HeadAndTail::default(),
            echo: None,
            room: output_limit,
            printed: 0,
            overflowed: false,
            outcome: None,
        })
    }

    /// Also hands standard error to `echo` as it comes.
    pub fn echo_stderr(&mut self, echo: Option<Echo<'a>>) {
        self.echo = echo;
    }

    /// A large pipe is quicker for much output, and slower to make. It follows what was printed,
    /// because a program can ask for its pipe's size.
    fn note_output(&mut self, length: u64) {
        const MUCH: u64 = 32 << 10;
        if self.printed < MUCH
            && self.printed + length >= MUCH
            && let Some(fd) = self.stdout.fd()
        {
            let _ = rustix::pipe::fcntl_setpipe_size(fd, 1 << 20);
        }
        self.printed += length;
        self.room -= length;
    }

    fn take_stderr(&mut self) -> io::Result<bool> {
        self.stderr.read_with(|bytes| {
            self.stderr_kept.push(bytes);
            if let Some(echo) = self.echo {
                echo(bytes);
            }
        })
    }

    /// Waits until a stream can be read or the program ends, and says whether standard output can be read.
    fn wait(&mut self) -> io::Result<bool> {
        let stdout = if self.overflowed { None } else { self.stdout.fd() };
        let sources = [stdout, self.stderr.fd(), Some(self.launcher.socket().as_fd())];
        let [output, errors, ended] = wait_for(sources.map(readable), None)?;
        if errors {
            self.take_stderr()?;
        }
        if ended {
            self.outcome = Some(self.launcher.outcome()?);
        }
        Ok(output)
    }

    /// Discards what is left of the output, and waits for the end.
    pub fn finish(mut self) -> io::Result<Finished> {
        if self.stdout.fd().is_some() {
            let mut rest = vec![0; 1 << 16];
            while self.read(&mut rest)? > 0 {}
        }
        let mut outcome = loop {
            match self.outcome.take() {
                Some(outcome) => break outcome,
                None => self.wait()?,
            };
        };
        while self.take_stderr()? {}
        if self.overflowed {
            outcome.stop_reason = Some(StopReason::Output);
        }
        Ok(Finished { outcome, stdout: self.stdout_kept, stderr: self.stderr_kept })
    }
}

impl Read for Running<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while !self.overflowed && self.stdout.fd().is_some() && !buffer.is_empty() {
            let ended = self.outcome.is_some();
            if !ended && !self.wait()? {
                continue;
            }
            let length = self.stdout.read(buffer)?;
            self.stdout_kept.push(&buffer[..length]);
            if length as u64 > self.room {
                self.overflowed = true;
                self.launcher.stop()?;
                return Ok(self.room as usize);
            }
            if length > 0 || ended {
                self.note_output(length as u64);
                return Ok(length);
            }
        }
        Ok(0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_ends_of_a_flood_are_kept_in_bounded_memory() {
        let flood: Vec<u8> = (0..10 * KEPT).map(|at| (at % 251) as u8).collect();
        for piece in [1, 1000, KEPT, 3 * KEPT + 1] {
            let mut kept = HeadAndTail::default();
            for bytes in flood.chunks(piece) {
                kept.push(bytes);
                assert!(kept.tail.len() <= 2 * KEPT);
            }
            assert!(kept.head == flood[..KEPT], "{piece}");
            assert!(kept.tail.ends_with(&flood[flood.len() - KEPT..]), "{piece}");
        }
    }

    #[test]
    fn an_empty_pipe_is_told_from_one_that_has_ended() {
        let (mut pipe, theirs) = OutputPipe::new().unwrap();
        let mut buffer = [0; 8];
        assert_eq!((pipe.read(&mut buffer).unwrap(), pipe.fd().is_some()), (0, true));
        rustix::io::write(theirs, b"abc").unwrap();
        assert_eq!((pipe.read(&mut buffer).unwrap(), pipe.fd().is_some()), (3, true));
        assert_eq!((pipe.read(&mut buffer).unwrap(), pipe.fd().is_some()), (0, false));
    }
}
