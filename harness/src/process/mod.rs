//! Starts programs, confines them and holds them to their limits. It knows
//! nothing of problems, and all `unsafe` and Linux-only code lives here.
//!
//! The judge talks to a [`Launcher`]: this binary run again as a small,
//! single-threaded process, which starts one program at a time.

#![allow(unsafe_code)]

#[cfg(not(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64"))))]
compile_error!("judge needs Linux on x86-64 or AArch64; on Windows, use WSL 2");

mod atomic;
mod broker;
mod capture;
mod dialogue;
mod files;
mod filter;
mod footprint;
pub mod host;
mod interrupt;
mod launcher;
mod paths;
pub mod probe;
mod protocol;
mod scratch;
mod server;
mod spawn;
mod supervise;
mod tree;

pub use atomic::{Existing, write_whole};
pub use capture::{Echo, Finished, Running};
pub use dialogue::{Dialogue, Party, converse};
pub use files::{memory_file, open_untrusted, seal};
pub use interrupt::{TempDir, exit_on_signals, in_foreground, uninterrupted};
pub use launcher::Launcher;
pub use protocol::{Job, ProcessOutcome, Protections, ResourceLimits, StopReason, Termination};
pub use server::serve_if_launcher;
