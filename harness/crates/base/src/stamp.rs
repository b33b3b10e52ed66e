//! Tells that a file has changed, without reading it.

use std::fs::Metadata;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::{Duration, SystemTime};

use serde::{Serialize, Serializer};

/// What `stat` says of a file or folder. Any write changes it, even one that is undone.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FileStamp {
    /// The device and the inode.
    identity: (u64, u64),
    size: u64,
    mode: u32,
    modified: (i64, i64),
    /// Unlike the time of modification, this cannot be set back.
    changed: (i64, i64),
    is_from_distribution: bool,
}

/// In a digest, a stamp holds only what machines that share a disk or a distribution agree on.
impl Serialize for FileStamp {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let changed = if self.is_from_distribution { None } else { Some(self.changed) };
        (self.size, self.modified, changed).serialize(serializer)
    }
}

/// Whether a path is one that the system's package manager looks after.
pub fn is_from_distribution(path: &Path) -> bool {
    let folders = ["/usr", "/lib", "/lib64", "/bin", "/nix/store", "/gnu/store"];
    folders.iter().any(|folder| path.starts_with(folder)) && !path.starts_with("/usr/local")
}

impl FileStamp {
    pub fn new(path: &Path, data: &Metadata) -> Self {
        Self {
            identity: (data.dev(), data.ino()),
            size: data.len(),
            mode: data.mode(),
            modified: (data.mtime(), data.mtime_nsec()),
            changed: (data.ctime(), data.ctime_nsec()),
            is_from_distribution: is_from_distribution(path),
        }
    }

    pub fn size(&self) -> u64 {
        self.size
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

#[cfg(test)]
mod tests {
    use std::fs::{self, File};

    use super::*;

    #[test]
    fn a_file_that_was_swapped_for_its_twin_has_another_stamp() {
        let folder = tempfile::tempdir().unwrap();
        let [path, twin] = ["a", "b"].map(|name| folder.path().join(name));
        for file in [&path, &twin] {
            fs::write(file, "1").unwrap();
            File::open(file).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
        }
        let before = FileStamp::of(&path).unwrap();
        assert_eq!(FileStamp::of(&path), Some(before));
        fs::rename(&twin, &path).unwrap();
        assert_ne!(FileStamp::of(&path), Some(before));
        assert_eq!(FileStamp::of(&twin), None);
    }
}
