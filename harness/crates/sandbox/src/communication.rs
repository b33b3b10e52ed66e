//! Runs a manager together with several programs, each of which talks to it through two FIFOs.
//!
//! Opening a FIFO blocks until its other end is opened. So once one side has ended, the judge keeps
//! opening and closing that side's FIFOs, and the other side meets their end instead of waiting.
//!
//! If both sides fail, the times at which they exit cannot tell which upset the other: a manager that
//! crashes closes its FIFOs as it unwinds, and a program that then lacks input may well be gone first.
//! So a run can also be made in which the programs never notice that the manager has hung up.

use std::fs::File;
use std::io::{self, Read};
use std::os::fd::{AsFd, OwnedFd};
use std::path::{Path, PathBuf};
use std::thread::{self, ScopedJoinHandle};
use std::time::{Duration, Instant};

use rustix::fs::{CWD, FileType, Mode, OFlags};

use crate::capture::{Finished, Running};
use crate::launcher::Launcher;
use crate::procfs::{self, Activity};
use crate::protocol::{Job, Termination};

const POLL: Duration = Duration::from_millis(1);
/// A program that has slept through this many polls since the manager ended is waiting for it.
const POLLS_ASLEEP: u32 = 100;

/// What the programs meet when the manager closes its FIFOs.
#[derive(Clone, Copy, PartialEq)]
pub enum HangUps {
    /// The end of their input, or a broken pipe.
    Seen,
    /// Silence, for as long as they have anything else to do.
    Hidden,
}

/// The two FIFOs between the manager and one program.
pub struct FifoPair {
    pub to_manager: PathBuf,
    pub from_manager: PathBuf,
}

impl FifoPair {
    pub fn new(folder: &Path, index: usize) -> io::Result<Self> {
        let make = |name: &str| {
            let path = folder.join(format!("{name}-{index}"));
            rustix::fs::mknodat(CWD, &path, FileType::Fifo, Mode::RUSR | Mode::WUSR, 0)
                .map(|()| path)
        };
        Ok(Self { to_manager: make("to-manager")?, from_manager: make("from-manager")? })
    }

    /// Lets anyone who is waiting to open them go on.
    fn release(&self) {
        for path in [&self.to_manager, &self.from_manager] {
            let _ = rustix::fs::open(
                path,
                OFlags::RDWR | OFlags::NONBLOCK | OFlags::CLOEXEC,
                Mode::empty(),
            );
        }
    }

    /// Opens the manager's ends too, so that the program does not notice when the manager closes them.
    fn hold(&self) -> io::Result<[OwnedFd; 2]> {
        let open = |path, flags| {
            rustix::fs::open(path, flags | OFlags::NONBLOCK | OFlags::CLOEXEC, Mode::empty())
        };
        Ok([open(&self.from_manager, OFlags::RDWR)?, open(&self.to_manager, OFlags::RDONLY)?])
    }

    /// Opens the program's ends, in whichever order the manager opens its own.
    fn open_as_streams(&self) -> io::Result<(File, File)> {
        thread::scope(|scope| {
            let stdin = scope.spawn(|| File::open(&self.from_manager));
            let stdout = File::options().write(true).open(&self.to_manager);
            Ok((join(stdin)?, stdout?))
        })
    }
}

/// The manager, or one of the programs that it talks to.
pub struct Participant<'a> {
    pub launcher: &'a mut Launcher,
    pub job: Job,
    pub output_limit: u64,
    /// How many bytes of its standard output are kept.
    pub kept_output: u64,
}

/// How a participant ended.
pub struct FinishedParticipant {
    pub finished: Finished,
    pub ended_at: Instant,
    /// Whether it was waiting for a manager that had ended. This is known only if hang-ups were hidden.
    pub was_left_waiting: bool,
    /// The start of what it printed, unless its standard output was a FIFO.
    pub stdout: Vec<u8>,
}

impl FinishedParticipant {
    /// Whether it was ended for writing to a partner that had gone.
    pub fn lost_its_reader(&self) -> bool {
        let outcome = &self.finished.outcome;
        outcome.stop_reason.is_none() && outcome.end == Termination::Signal(libc::SIGPIPE)
    }
}

fn join<T>(thread: ScopedJoinHandle<io::Result<T>>) -> io::Result<T> {
    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

impl Participant<'_> {
    fn run(
        self,
        stdin: File,
        stdout: Option<File>,
        partners: &[i32],
    ) -> io::Result<FinishedParticipant> {
        let streams = (stdin.as_fd(), stdout.as_ref().map(AsFd::as_fd));
        let mut running = Running::start_with_partners(
            self.launcher,
            self.job,
            streams,
            partners,
            self.output_limit,
        )?;
        drop((stdin, stdout));
        let mut stdout = Vec::new();
        running.by_ref().take(self.kept_output).read_to_end(&mut stdout)?;
        Ok(FinishedParticipant {
            finished: running.finish()?,
            ended_at: Instant::now(),
            was_left_waiting: false,
            stdout,
        })
    }
}

/// The manager reads `input`. With `as_streams`, each program's FIFOs are its standard input and
/// output; otherwise it opens them itself. Gives how the manager ended, and then how each program did.
pub fn communicate(
    manager: Participant,
    input: File,
    programs: Vec<Participant>,
    fifos: &[FifoPair],
    as_streams: bool,
    hang_ups: HangUps,
) -> io::Result<(FinishedParticipant, Vec<FinishedParticipant>)> {
    let partners: &Vec<_> =
        &programs.iter().chain([&manager]).map(|one| one.launcher.pid()).collect();
    let run_program = |program: Participant, fifos: &FifoPair| {
        if as_streams {
            let (stdin, stdout) = fifos.open_as_streams()?;
            program.run(stdin, Some(stdout), partners)
        } else {
            program.run(File::open("/dev/null")?, None, partners)
        }
    };
    let hold = |fifos: &FifoPair| match hang_ups {
        HangUps::Seen => Ok(None),
        HangUps::Hidden => fifos.hold().map(Some),
    };
    let mut holds = fifos.iter().map(hold).collect::<io::Result<Vec<_>>>()?;
    let mut polls_asleep = vec![0; fifos.len()];
    let is_asleep = |launcher: i32| {
        procfs::activity(&procfs::descendants(launcher, usize::MAX, &[])) == Activity::Asleep
    };
    thread::scope(|scope| {
        let manager = scope.spawn(|| manager.run(input, None, partners));
        let programs = programs.into_iter().zip(fifos);
        let programs: Vec<_> = programs
            .map(|(program, fifos)| scope.spawn(move || run_program(program, fifos)))
            .collect();
        while !programs.iter().chain([&manager]).all(ScopedJoinHandle::is_finished) {
            for (at, program) in programs.iter().enumerate() {
                if holds[at].is_some() && manager.is_finished() {
                    polls_asleep[at] =
                        if is_asleep(partners[at]) { polls_asleep[at] + 1 } else { 0 };
                }
                if program.is_finished() || polls_asleep[at] == POLLS_ASLEEP {
                    holds[at] = None;
                }
                if program.is_finished() != manager.is_finished() {
                    fifos[at].release();
                }
            }
            thread::sleep(POLL);
        }
        let programs = programs.into_iter().zip(polls_asleep).map(|(program, polls)| {
            Ok(FinishedParticipant { was_left_waiting: polls == POLLS_ASLEEP, ..join(program)? })
        });
        Ok((join(manager)?, programs.collect::<io::Result<_>>()?))
    })
}
