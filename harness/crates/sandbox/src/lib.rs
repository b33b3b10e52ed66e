//! Starts programs, confines them and holds them to their limits. This crate knows nothing of
//! problems, and all `unsafe` and Linux-only code lives here.
//!
//! The judge never starts a program itself, because a child's peak memory begins at its parent's.
//! It asks a *launcher*: this binary run again as a small, single-threaded process, which runs
//! one [`Job`] at a time. A run passes through these files:
//!
//! | Step | In the judge | In the launcher |
//! |---|---|---|
//! | start the launcher, once | `launcher` | `confine`, which takes a way of `isolation` and loads the `seccomp` filter (`syscalls`, `bpf`) |
//! | send the job and its streams (`protocol`) | `launcher` | `server` |
//! | start it in an empty folder | `scratch` | `spawn`, or `fork_server` for Python |
//! | police it | | `landlock` for files; `broker` for the calls that the filter cannot decide |
//! | hold it to its limits | | `supervise`, which finds its `family` in `procfs` and allows for `gvisor` |
//! | read its output | `capture`; `dialogue` with an interactor; `communication` with a manager; `testing` with unit tests | |
//! | give an error if the machine failed it | `blame`, `inherited` | `kills` |
//!
//! The launcher's own calls pass the filter through `exempt`, and `footprint` keeps it small.
//! The rest serves the judge itself: `interrupt` cleans up on Ctrl-C, `host` describes the
//! machine, and `probe` misbehaves for `doctor`.

#![allow(unsafe_code)]

mod blame;
mod bpf;
mod broker;
mod capture;
mod communication;
mod confine;
mod dialogue;
mod exempt;
mod family;
mod files;
mod footprint;
mod fork_server;
mod gvisor;
pub mod host;
pub mod inherited;
mod interrupt;
mod isolation;
mod kills;
mod landlock;
mod launcher;
mod pinned;
mod poll;
pub mod probe;
mod procfs;
mod protocol;
mod scratch;
mod seccomp;
mod server;
mod spawn;
mod stamped_folder;
mod supervise;
mod syscalls;
mod testing;

pub use blame::check_room;
pub use capture::{Echo, Finished, HeadAndTail, Running};
pub use communication::{FifoPair, FinishedParticipant, HangUps, Participant, communicate};
pub use dialogue::{Dialogue, EofPolicy, Party, converse};
pub use files::{ByteLock, lock_byte, memory_file, open_untrusted, reopen, seal};
pub use interrupt::{exit_on_signals, in_foreground};
pub use launcher::{Launcher, OUT_OF_MEMORY_FILE};
pub use protocol::{
    HeadStart, Isolation, Job, ProcessOutcome, Protections, ResourceLimits, StopReason, Termination,
};
pub use server::serve_if_launcher;
pub use stamped_folder::StampedFolder;
pub use testing::{TestProcesses, TesterSaid};
