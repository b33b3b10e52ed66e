//! Keeps from programs what Landlock leaves open: a file's size, and the command lines in /proc,
//! which say where the cases lie. Where there is no Landlock, this keeps the files closed too.
//!
//! A launcher takes the first of these ways that the system allows:
//!
//! | Way | Needs | Files |
//! |---|---|---|
//! | a root folder that holds only what the job may use | namespaces | `namespaces`, `view`, `layout`, `mounts`, `public_folders` |
//! | the broker answers each `stat` | Landlock and a seccomp listener | `filtered_thread`, `broker::lookups` |
//! | programs run as a user who owns nothing | root, and cases that are closed to other users | `other_user`, `stage`, `command_line` |

pub mod command_line;
pub mod filtered_thread;
mod layout;
mod mounts;
pub mod namespaces;
pub mod other_user;
pub mod public_folders;
pub mod stage;
pub mod view;

use std::io;

/// Says which step the system refused. `step` is worded to follow "cannot".
pub fn named<T>(step: &str, result: Result<T, impl Into<io::Error>>) -> io::Result<T> {
    result.map_err(|error| io::Error::other(format!("cannot {step}: {}", error.into())))
}
