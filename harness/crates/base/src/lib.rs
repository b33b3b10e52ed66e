//! What every other crate needs and none of them owns: text, units, faults, digests, and the safe
//! reading and writing of other people's files. Nothing here knows what a problem is.

pub mod archive;
pub mod clean;
pub mod contents;
mod digest;
pub mod encoding;
mod exit;
mod fault;
pub mod own_files;
pub mod read;
pub mod remove;
pub mod skip;
pub mod stamp;
mod temp;
pub mod text;
pub mod toml_error;
mod units;
pub mod walk;
pub mod watch;
mod write;
mod xdg;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use digest::{Digest, set_build_identity};
pub use exit::Exit;
pub use fault::Fault;
pub use temp::{TempDir, begin_exit, private_folder, remove_temporary_folders, uninterrupted};
pub use units::{Size, Time, millis, parse_scalar, show_millis};
pub use write::{Existing, write_whole};
pub use xdg::xdg_folder;

/// Locks a mutex even if a thread panicked while it held it.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
