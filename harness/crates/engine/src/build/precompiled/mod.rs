//! Precompiled C++ headers, which take most of the time out of a build.
//!
//! Making one takes as long as two builds, and nobody should wait for that. So a command makes one
//! itself only if enough programs are still to come to pay it back. Otherwise it leaves the work to
//! a process of the lowest priority that starts as the command ends (`background`).

mod background;
mod job;
mod wanted;

pub use self::background::precompile_if_asked;
pub use self::job::{COMPILED, HEADER, HeaderJob, PrecompiledHeader};
pub use self::wanted::{HeaderState, PrecompiledHeaders};
