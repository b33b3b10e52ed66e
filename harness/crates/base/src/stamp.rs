//! Tells that a file outside a program has changed, without reading it.

use std::fs::Metadata;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::{Duration, SystemTime};

use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct FileStamp {
    size: u64,
    modified: (i64, i64),
    /// Unlike the time of modification, this cannot be set back. It is left out for the
    /// distribution's files, so that machines which have the same packages agree.
    changed: Option<(i64, i64)>,
}

/// Whether a path is one that the system's package manager looks after.
pub fn is_from_distribution(path: &Path) -> bool {
    let folders = ["/usr", "/lib", "/lib64", "/bin", "/nix/store", "/gnu/store"];
    folders.iter().any(|folder| path.starts_with(folder)) && !path.starts_with("/usr/local")
}

impl FileStamp {
    pub fn new(path: &Path, data: &Metadata) -> Self {
        Self {
            size: data.len(),
            modified: (data.mtime(), data.mtime_nsec()),
            changed: (!is_from_distribution(path)).then(|| (data.ctime(), data.ctime_nsec())),
        }
    }

    /// Gives nothing if the file is not there.
    pub fn of(path: &Path) -> Option<Self> {
        Some(Self::new(path, &path.metadata().ok()?))
    }
}

pub fn changed_since(path: &Path, time: SystemTime) -> bool {
    path.metadata().is_ok_and(|data| {
        let changed = Duration::new(data.ctime().max(0) as u64, data.ctime_nsec() as u32);
        SystemTime::UNIX_EPOCH + changed >= time
    })
}
