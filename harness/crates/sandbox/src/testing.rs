//! Runs a program that holds tests, beside the program that they test.
//!
//! The tester's standard input is a socket to the judge, on which it is told what to run and says
//! what came of it. Its standard output is a socket to the other program, which has that socket as
//! both its streams. The judge relays nothing, so a call costs no more than a write and a read.

use std::io;
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::net::UnixStream;
use std::time::{Duration, Instant};

use rustix::event::Timespec;
use rustix::io::Errno;
use rustix::net::{RecvFlags, SendFlags};

use crate::capture::{Echo, Finished, HeadAndTail, OutputPipe};
use crate::launcher::Launcher;
use crate::poll::{readable, wait_for};
use crate::procfs::{self, ProcessSample};
use crate::protocol::{Job, ProcessOutcome};

const LONGEST_LINE: usize = 64 << 20;

struct Side<'a> {
    launcher: &'a mut Launcher,
    stderr: OutputPipe,
    stderr_kept: HeadAndTail,
    outcome: Option<ProcessOutcome>,
}

impl<'a> Side<'a> {
    /// With no `output`, what it prints joins its standard error.
    fn start(
        (launcher, job): (&'a mut Launcher, Job),
        input: BorrowedFd,
        output: Option<BorrowedFd>,
        partners: &[i32],
    ) -> io::Result<Self> {
        let (stderr, their_stderr) = OutputPipe::new()?;
        let errors = their_stderr.as_fd();
        launcher.launch(job, [input, output.unwrap_or(errors), errors], partners)?;
        Ok(Self { launcher, stderr, stderr_kept: HeadAndTail::default(), outcome: None })
    }

    fn end_signal(&self) -> Option<BorrowedFd<'_>> {
        if self.outcome.is_some() { None } else { Some(self.launcher.socket().as_fd()) }
    }

    fn take_stderr(&mut self, echo: Option<Echo>) -> io::Result<bool> {
        self.stderr.read_with(|bytes| {
            self.stderr_kept.push(bytes);
            if let Some(echo) = echo {
                echo(bytes);
            }
        })
    }

    fn processes(&self) -> Vec<ProcessSample> {
        let launcher = self.launcher.pid();
        let mut processes = procfs::descendants(launcher, 1024, &[]);
        // Fork servers stay in the launcher's group.
        processes.retain(|process| process.group != launcher);
        processes
    }

    fn finish(mut self, echo: Option<Echo>) -> io::Result<Finished> {
        let outcome = match self.outcome.take() {
            Some(outcome) => outcome,
            None => self.launcher.outcome()?,
        };
        while self.take_stderr(echo)? {}
        Ok(Finished { stderr: self.stderr_kept, ..Finished::silent(outcome) })
    }
}

/// What came of waiting for the tester.
pub enum TesterSaid {
    Line(Vec<u8>),
    Nothing,
    /// It will say no more.
    End,
}

/// A tester at work. Where tests share the submission's process, that one program is both sides.
pub struct TestProcesses<'a> {
    /// The one that holds the submission, and then the tester if that is another.
    sides: Vec<Side<'a>>,
    channel: UnixStream,
    is_channel_open: bool,
    unread: Vec<u8>,
    echo: Option<Echo<'a>>,
    /// The clock that counts the CPU time of the submission's first process.
    clock: Option<libc::clockid_t>,
}

impl<'a> TestProcesses<'a> {
    pub fn start(
        program: (&'a mut Launcher, Job),
        tester: Option<(&'a mut Launcher, Job)>,
        echo: Option<Echo<'a>>,
    ) -> io::Result<Self> {
        let (channel, testers_end) = UnixStream::pair()?;
        let sides = if let Some(tester) = tester {
            let (ours, theirs) = UnixStream::pair()?;
            let (program_pid, tester_pid) = (program.0.pid(), tester.0.pid());
            let tester =
                Side::start(tester, testers_end.as_fd(), Some(ours.as_fd()), &[program_pid])?;
            vec![Side::start(program, theirs.as_fd(), Some(theirs.as_fd()), &[tester_pid])?, tester]
        } else {
            vec![Side::start(program, testers_end.as_fd(), None, &[])?]
        };
        Ok(Self { sides, channel, is_channel_open: true, unread: Vec::new(), echo, clock: None })
    }

    /// If the tester has gone, [`Self::listen`] will say so.
    pub fn tell(&mut self, mut line: &[u8]) {
        while !line.is_empty() {
            match rustix::net::send(&self.channel, line, SendFlags::NOSIGNAL) {
                Ok(sent) => line = &line[sent..],
                Err(Errno::INTR) => {}
                Err(_) => return,
            }
        }
    }

    /// Says whether there was anything to read.
    fn read_channel(&mut self) -> bool {
        let mut buffer = [0; 16384];
        match rustix::net::recv(&self.channel, &mut buffer, RecvFlags::DONTWAIT) {
            Ok((length @ 1.., _)) if self.unread.len() < LONGEST_LINE => {
                self.unread.extend(&buffer[..length]);
                return true;
            }
            Err(Errno::AGAIN | Errno::INTR) => {}
            _ => self.is_channel_open = false,
        }
        false
    }

    /// Waits for the tester's next line, and meanwhile reads what both sides print.
    pub fn listen(&mut self, patience: Duration) -> io::Result<TesterSaid> {
        let (deadline, mut searched) = (Instant::now() + patience, 0);
        loop {
            if let Some(at) = self.unread[searched..].iter().position(|&byte| byte == b'\n') {
                return Ok(TesterSaid::Line(self.unread.drain(..=searched + at).collect()));
            }
            searched = self.unread.len();
            let has_ended = self.sides.last().is_some_and(|tester| tester.outcome.is_some());
            if has_ended && self.read_channel() {
                continue;
            } else if has_ended || !self.is_channel_open {
                return Ok(TesterSaid::End);
            }
            let Some(left) = deadline.checked_duration_since(Instant::now()) else {
                return Ok(TesterSaid::Nothing);
            };
            self.wait(left)?;
        }
    }

    fn wait(&mut self, patience: Duration) -> io::Result<()> {
        let (first, second) = (self.sides.first(), self.sides.get(1));
        let sources = [
            if self.is_channel_open { Some(self.channel.as_fd()) } else { None },
            first.and_then(|side| side.stderr.fd()),
            first.and_then(Side::end_signal),
            second.and_then(|side| side.stderr.fd()),
            second.and_then(Side::end_signal),
        ];
        let timeout = Timespec::try_from(patience).map_err(io::Error::other)?;
        let ready = wait_for(sources.map(readable), Some(&timeout))?;
        if ready[0] {
            self.read_channel();
        }
        for (side, ready) in self.sides.iter_mut().zip(ready[1..].chunks(2)) {
            if ready[0] {
                side.take_stderr(self.echo)?;
            }
            if ready[1] {
                side.outcome = Some(side.launcher.outcome()?);
            }
        }
        Ok(())
    }

    /// The CPU time so far of the submission's first process, if that is still there. This is exact
    /// and cheap, but leaves out its children.
    pub fn own_cpu(&mut self) -> Option<Duration> {
        if self.sides[0].outcome.is_some() {
            return None;
        }
        if self.clock.is_none() {
            let (pid, mut clock) = (self.sides[0].processes().first()?.pid, 0);
            // SAFETY: the call only fills in `clock`.
            if unsafe { libc::clock_getcpuclockid(pid, &mut clock) } == 0 {
                self.clock = Some(clock);
            }
        }
        // SAFETY: the structure is plain integers, and the call fills it.
        let mut time: libc::timespec = unsafe { std::mem::zeroed() };
        // SAFETY: as above.
        if unsafe { libc::clock_gettime(self.clock?, &mut time) } != 0 {
            return None;
        }
        Some(Duration::new(time.tv_sec as u64, time.tv_nsec as u32))
    }

    /// The CPU time so far of all the submission's processes and of all the tester's, to the kernel's tick.
    pub fn total_cpu(&self) -> [Duration; 2] {
        [0, 1].map(|at| {
            let processes = self.sides.get(at).map(Side::processes).unwrap_or_default();
            processes.iter().map(|process| process.cpu).sum()
        })
    }

    /// What the submission has written to standard error since this was last called.
    pub fn take_stderr(&mut self) -> io::Result<HeadAndTail> {
        // A thread of the submission's could print for ever.
        for _ in 0..8 {
            if !self.sides[0].take_stderr(self.echo)? {
                break;
            }
        }
        Ok(std::mem::take(&mut self.sides[0].stderr_kept))
    }

    pub fn stop_submission(&self) -> io::Result<()> {
        if self.sides[0].outcome.is_none() { self.sides[0].launcher.stop() } else { Ok(()) }
    }

    /// Gives how the submission ended, and how the tester did if it is another program. Both are
    /// stopped if they have not ended within `patience`.
    pub fn finish(mut self, patience: Duration) -> io::Result<(Finished, Option<Finished>)> {
        self.channel.shutdown(std::net::Shutdown::Both)?;
        self.is_channel_open = false;
        let deadline = Instant::now() + patience;
        while self.sides.iter().any(|side| side.outcome.is_none())
            && let Some(left) = deadline.checked_duration_since(Instant::now())
        {
            self.wait(left)?;
        }
        for side in self.sides.iter().filter(|side| side.outcome.is_none()) {
            side.launcher.stop()?;
        }
        let program = self.sides.remove(0).finish(self.echo)?;
        Ok((program, self.sides.pop().map(|tester| tester.finish(self.echo)).transpose()?))
    }
}
