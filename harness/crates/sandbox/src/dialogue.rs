//! Relays between a program and its interactor, and finds out who ended first.
//!
//! Comparing the times of the two exits would give different verdicts on different runs.
//! So when the program ends, the interactor is not told until it has dealt
//! with all that was said and is waiting for more. If it ends before then, it
//! made up its mind by itself, and counts as first.

use std::collections::VecDeque;
use std::io;
use std::os::fd::{AsFd, OwnedFd};

use rustix::event::Timespec;
use rustix::fs::OFlags;
use rustix::io::Errno;
use rustix::pipe::PipeFlags;

use crate::capture::{Finished, HeadAndTail, OutputPipe};
use crate::launcher::Launcher;
use crate::poll::{readable, wait_for, writable};
use crate::procfs::{self, Activity};
use crate::protocol::{Job, ProcessOutcome, StopReason, Termination};

/// How many bytes a speaker may get ahead of its listener.
const BACKLOG: usize = 1 << 20;
const TURNS_KEPT: usize = 16;
const TURN_BYTES: usize = 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Party {
    Program,
    Interactor,
}

/// How a program and its interactor ended, and what they said.
pub struct Dialogue {
    pub program: Finished,
    pub interactor: Finished,
    pub first_to_end: Party,
    /// The last things said, oldest first.
    pub turns: VecDeque<(Party, Vec<u8>)>,
    /// Whether the program had stopped reading what was sent to it.
    pub left_unread: bool,
}

struct Speaker<'a> {
    launcher: &'a mut Launcher,
    stdin: Option<OwnedFd>,
    /// What the other side has said and this one has not yet been given.
    inbox: VecDeque<u8>,
    stdout: OutputPipe,
    stderr: OutputPipe,
    stderr_kept: HeadAndTail,
    outcome: Option<ProcessOutcome>,
}

impl<'a> Speaker<'a> {
    fn start(launcher: &'a mut Launcher, job: Job, partner: i32) -> io::Result<Self> {
        let (their_stdin, stdin) = rustix::pipe::pipe_with(PipeFlags::CLOEXEC)?;
        rustix::fs::fcntl_setfl(&stdin, OFlags::NONBLOCK)?;
        let (stdout, their_stdout) = OutputPipe::new()?;
        let (stderr, their_stderr) = OutputPipe::new()?;
        let streams = [their_stdin.as_fd(), their_stdout.as_fd(), their_stderr.as_fd()];
        launcher.launch(job, streams, &[partner])?;
        let (inbox, stderr_kept) = Default::default();
        Ok(Self { launcher, stdin: Some(stdin), inbox, stdout, stderr, stderr_kept, outcome: None })
    }

    /// Writes the inbox to the process. What is said to a process that has gone is dropped, so that
    /// nobody gets SIGPIPE.
    fn deliver(&mut self) {
        while let Some(stdin) = &self.stdin
            && !self.inbox.is_empty()
        {
            match rustix::io::write(stdin, self.inbox.as_slices().0) {
                Ok(length) => {
                    self.inbox.drain(..length);
                }
                Err(Errno::AGAIN | Errno::INTR) => return,
                Err(_) => self.stdin = None,
            }
        }
        self.inbox.clear();
    }

    /// Whether all its processes are asleep, and so have dealt with what they were sent.
    fn is_waiting(&self) -> bool {
        let launcher = self.launcher.pid();
        let is_asleep = || {
            let mut processes = procfs::descendants(launcher, 1024, &[]);
            // Fork servers stay in the launcher's group.
            processes.retain(|process| process.group != launcher);
            // With no process left, its outcome is on the way.
            processes.iter().any(|process| process.is_alive())
                && procfs::activity(&processes) == Activity::Asleep
        };
        // A forked process also sleeps while the launcher is about to send it its job.
        is_asleep() && !procfs::is_occupied(launcher) && is_asleep()
    }

    fn finish(mut self) -> io::Result<Finished> {
        while self.stderr.read_with(|bytes| self.stderr_kept.push(bytes))? {}
        let outcome = self.outcome.ok_or_else(|| io::Error::other("a dialogue ended early"))?;
        Ok(Finished { stderr: self.stderr_kept, ..Finished::silent(outcome) })
    }
}

struct Relay<'a> {
    sides: [Speaker<'a>; 2],
    turns: VecDeque<(Party, Vec<u8>)>,
    said_by_program: u64,
    first_to_end: Option<Party>,
    left_unread: bool,
    early_eof: EofPolicy,
    /// Whether the interactor has ended in a way that lets the program go on.
    is_accepted: bool,
}

const PROGRAM: usize = Party::Program as usize;
const INTERACTOR: usize = Party::Interactor as usize;

/// Who meets EOF at once when the other side closes its output but keeps running. A side that it
/// does not reach meets EOF when the other has ended.
#[derive(Clone, Copy)]
pub struct EofPolicy {
    pub reaches_program: bool,
    pub reaches_interactor: bool,
}

impl Relay<'_> {
    /// Passes on what `speaker` has printed, and says whether there was anything.
    fn relay_from(&mut self, speaker: Party) -> io::Result<bool> {
        let [program, interactor] = &mut self.sides;
        let (from, to) =
            if speaker == Party::Program { (program, interactor) } else { (interactor, program) };
        from.stdout.read_with(|bytes| {
            if bytes.is_empty() {
                return;
            }
            to.inbox.extend(bytes);
            to.deliver();
            if speaker == Party::Program {
                self.said_by_program += bytes.len() as u64;
            }
            if self.turns.back().is_none_or(|(last, _)| *last != speaker) {
                self.turns.drain(..self.turns.len().saturating_sub(TURNS_KEPT - 1));
                self.turns.push_back((speaker, Vec::new()));
            }
            if let Some((_, turn)) = self.turns.back_mut() {
                turn.extend(bytes);
                turn.drain(..turn.len().saturating_sub(TURN_BYTES));
            }
        })
    }

    /// Whether the program has hung up and the interactor has yet to be told.
    fn is_withholding_eof(&self) -> bool {
        self.has_hung_up(PROGRAM) && self.sides[INTERACTOR].stdin.is_some()
    }

    /// Whether a side has closed its output, and the other may be told so.
    fn has_hung_up(&self, side: usize) -> bool {
        let is_told_early = if side == INTERACTOR {
            self.early_eof.reaches_program
        } else {
            self.early_eof.reaches_interactor
        };
        let speaker = &self.sides[side];
        speaker.stdout.fd().is_none() && (is_told_early || speaker.outcome.is_some())
    }

    /// Waits on four things for each side: its output, its errors, its end, and room in its input.
    fn step(&mut self) -> io::Result<()> {
        let wanted: [_; 8] = std::array::from_fn(|slot| {
            let (side, other) = (&self.sides[slot / 4], &self.sides[1 - slot / 4]);
            match slot % 4 {
                0 if other.inbox.len() < BACKLOG || side.outcome.is_some() => {
                    readable(side.stdout.fd())
                }
                1 => readable(side.stderr.fd()),
                2 if side.outcome.is_none() => readable(Some(side.launcher.socket().as_fd())),
                3 if !side.inbox.is_empty() => writable(side.stdin.as_ref().map(AsFd::as_fd)),
                _ => None,
            }
        });
        let soon = Timespec { tv_sec: 0, tv_nsec: 500_000 };
        let ready = wait_for(wanted, self.is_withholding_eof().then_some(&soon))?;
        for party in [Party::Program, Party::Interactor] {
            let ready = &ready[party as usize * 4..];
            if ready[0] {
                self.relay_from(party)?;
            }
            let side = &mut self.sides[party as usize];
            if ready[1] {
                side.stderr.read_with(|bytes| side.stderr_kept.push(bytes))?;
            }
            if ready[2] {
                side.outcome = Some(side.launcher.outcome()?);
            }
            if party == Party::Program && side.stdin.is_some() {
                self.left_unread = side.inbox.len() >= BACKLOG / 2;
            }
            side.deliver();
        }
        if !ready.contains(&true) || self.sides[INTERACTOR].stdout.fd().is_none() {
            self.pass_on_eof();
        }
        Ok(())
    }

    /// Closes the input of a side whose partner has hung up, once that cannot confuse who ended first.
    fn pass_on_eof(&mut self) {
        // Some interactors close their output early, and the program waits for that.
        // But once the program has closed its own, EOF must not make it crash before it can be stopped.
        let may_meet_eof = self.is_accepted || self.first_to_end != Some(Party::Program);
        if may_meet_eof && self.has_hung_up(INTERACTOR) && self.sides[PROGRAM].inbox.is_empty() {
            self.sides[PROGRAM].stdin = None;
        }
        let interactor = &self.sides[INTERACTOR];
        if self.is_withholding_eof() && interactor.inbox.is_empty() && interactor.is_waiting() {
            self.first_to_end.get_or_insert(Party::Program);
            self.sides[INTERACTOR].stdin = None;
        }
    }
}

/// Runs a program and its interactor until both have ended.
/// `accepts` says whether the interactor's end leaves any reason to let the program go on.
pub fn converse(
    (launcher, job): (&mut Launcher, Job),
    (partner, interactor): (&mut Launcher, Job),
    output_limit: u64,
    early_eof: EofPolicy,
    accepts: impl Fn(Termination) -> bool,
) -> io::Result<Dialogue> {
    let (ours, theirs) = (launcher.pid(), partner.pid());
    let interactor = Speaker::start(partner, interactor, ours)?;
    let sides = [Speaker::start(launcher, job, theirs)?, interactor];
    let mut relay = Relay {
        sides,
        turns: VecDeque::new(),
        said_by_program: 0,
        first_to_end: None,
        left_unread: false,
        early_eof,
        is_accepted: false,
    };
    let mut stopped = false;
    while relay.sides.iter().any(|side| side.outcome.is_none()) {
        relay.step()?;
        let mut must_stop = relay.said_by_program > output_limit;
        if let Some(outcome) = &relay.sides[INTERACTOR].outcome {
            relay.first_to_end.get_or_insert(Party::Interactor);
            relay.sides[INTERACTOR].stdin = None;
            relay.is_accepted = outcome.stop_reason.is_none() && accepts(outcome.end);
            must_stop |= !relay.is_accepted;
            relay.pass_on_eof();
        }
        if must_stop && !stopped {
            stopped = true;
            relay.sides[PROGRAM].launcher.stop()?;
        }
    }
    while relay.relay_from(Party::Program)? || relay.relay_from(Party::Interactor)? {}
    let [program, interactor] = relay.sides;
    let mut program = program.finish()?;
    if relay.said_by_program > output_limit {
        program.outcome.stop_reason = Some(StopReason::Output);
    }
    Ok(Dialogue {
        program,
        interactor: interactor.finish()?,
        first_to_end: relay.first_to_end.unwrap_or(Party::Interactor),
        turns: relay.turns,
        left_unread: relay.left_unread,
    })
}
