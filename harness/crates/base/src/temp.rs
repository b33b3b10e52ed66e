//! Temporary folders, and work that must not be cut in half. Both hold when Ctrl-C ends the judge.

use std::cell::Cell;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, RwLock};

use crate::lock;
use crate::remove::remove_tree;

/// Work that must not be cut in half holds this for reading. The way out takes it for writing.
static EXITING: RwLock<()> = RwLock::new(());
static FOLDERS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

thread_local! {
    static IS_EXITING_THREAD: Cell<bool> = const { Cell::new(false) };
}

/// Runs `work` whole or not at all. Calls must not nest.
pub fn uninterrupted<T>(work: impl FnOnce() -> T) -> T {
    if IS_EXITING_THREAD.get() {
        return work();
    }
    let _guard = EXITING.read();
    work()
}

/// Waits for all [`uninterrupted`] work to end, and lets no other thread start more while the result is held.
#[must_use]
pub fn begin_exit() -> impl Sized {
    IS_EXITING_THREAD.set(true);
    EXITING.write()
}

/// Removes every [`TempDir`], for a process that is about to exit without dropping them.
pub fn remove_temporary_folders() {
    for folder in lock(&FOLDERS).iter() {
        remove_tree(folder);
    }
}

/// A new folder in `TMPDIR` that only this user can open.
pub fn private_folder() -> io::Result<tempfile::TempDir> {
    let parent = std::env::temp_dir();
    let owner_only = std::os::unix::fs::PermissionsExt::from_mode(0o700);
    let made = parent.canonicalize().and_then(|parent| {
        tempfile::Builder::new().prefix("judge-").permissions(owner_only).tempdir_in(parent)
    });
    made.map_err(|error| {
        io::Error::other(format!("cannot make a folder in {} (TMPDIR): {error}", parent.display()))
    })
}

/// A private folder that is removed when dropped, and on Ctrl-C.
pub struct TempDir(PathBuf);

impl TempDir {
    pub fn new() -> io::Result<Self> {
        uninterrupted(|| {
            let path = private_folder()?.keep();
            lock(&FOLDERS).push(path.clone());
            Ok(Self(path))
        })
    }

    pub fn path(&self) -> &Path {
        &self.0
    }
}

impl Drop for TempDir {
    fn drop(&mut self) {
        remove_tree(&self.0);
        lock(&FOLDERS).retain(|folder| *folder != self.0);
    }
}
