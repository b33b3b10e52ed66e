//! A file or folder that is held open, so that its name cannot come to mean another.

use std::fs::File;
use std::io;
use std::os::fd::AsRawFd;
use std::path::{Path, PathBuf};

use rustix::fs::{Mode, OFlags};

pub struct PinnedFile {
    pub held: File,
    /// A path that leads to the file itself for as long as it is held.
    pub handle: PathBuf,
    pub real: PathBuf,
}

impl PinnedFile {
    pub fn open(path: &Path) -> io::Result<Self> {
        Self::open_with(path, OFlags::empty())
    }

    pub fn open_with(path: &Path, flags: OFlags) -> io::Result<Self> {
        let fd = rustix::fs::open(path, flags | OFlags::PATH | OFlags::CLOEXEC, Mode::empty())?;
        let handle = PathBuf::from(format!("/proc/self/fd/{}", fd.as_raw_fd()));
        Ok(Self { real: handle.read_link()?, handle, held: fd.into() })
    }
}
