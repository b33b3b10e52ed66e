//! Notices when a folder in the cache is removed under a running program.

use std::io;
use std::path::{Path, PathBuf};

use judge_base::stamp::FileStamp;

/// A folder as it was at one moment. Removing it, or anything directly in it, changes the stamp.
#[derive(Clone, Debug, PartialEq)]
pub struct StampedFolder {
    path: PathBuf,
    stamp: FileStamp,
}

impl StampedFolder {
    pub fn of(path: PathBuf) -> io::Result<Self> {
        Ok(Self { stamp: FileStamp::new(&path, &path.metadata()?), path })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn has_changed(&self) -> bool {
        !self.path.metadata().is_ok_and(|now| FileStamp::new(&self.path, &now) == self.stamp)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_removed_folder_has_changed() {
        let folder = tempfile::tempdir().unwrap();
        let stamped = StampedFolder::of(folder.path().to_owned()).unwrap();
        assert!(!stamped.has_changed());
        folder.close().unwrap();
        assert!(stamped.has_changed());
    }
}
