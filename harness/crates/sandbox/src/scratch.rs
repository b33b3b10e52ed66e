//! A program's working folder, which no later program may learn anything from.

use std::fs::File;
use std::io;
use std::mem::MaybeUninit;
use std::path::{Path, PathBuf};

use judge_base::remove::{FileCalls, remove_tree_with};
use judge_base::stamp::FileStamp;
use rustix::fs::{RawDir, SeekFrom};
use walkdir::WalkDir;

use crate::exempt::{remove_file, rename, set_mode};

/// What an empty file or a folder costs, so that many files pass the limit too.
const ENTRY_COST: u64 = 4096;
const MAX_DEPTH: usize = 64;

pub struct ScratchFolder {
    path: PathBuf,
    folder: File,
    stamp: FileStamp,
}

impl ScratchFolder {
    pub fn new(parent: &Path) -> io::Result<Self> {
        // The name is random, because a counter would tell a program about the runs before it.
        let made = tempfile::Builder::new().prefix("run-").tempdir_in(parent);
        let path = made
            .map_err(|error| io::Error::other(format!("cannot make a working folder: {error}")))?
            .keep();
        let folder = File::open(&path)?;
        // Times are coarse, so with the present one a file could come and go unnoticed.
        folder
            .set_modified(std::time::UNIX_EPOCH + std::time::Duration::from_secs(1_000_000_000))?;
        Ok(Self { stamp: FileStamp::new(&path, &folder.metadata()?), path, folder })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Whether the folder is as it was made. Most programs never touch it, and checking is far
    /// cheaper than making a new one.
    pub fn is_untouched(&self) -> bool {
        if !self.folder.metadata().is_ok_and(|now| FileStamp::new(&self.path, &now) == self.stamp)
            || rustix::fs::seek(&self.folder, SeekFrom::Start(0)).is_err()
        {
            return false;
        }
        // Not every file system keeps times truly, so the folder is read too.
        let mut buffer = [MaybeUninit::uninit(); 1024];
        let mut entries = RawDir::new(&self.folder, &mut buffer);
        while let Some(entry) = entries.next() {
            if !entry.is_ok_and(|entry| matches!(entry.file_name().to_bytes(), b"." | b"..")) {
                return false;
            }
        }
        true
    }
}

/// Whether a folder's files pass `limit`. A folder that cannot be measured, because it is closed
/// or too deep, counts as too large.
pub fn holds_more_than(folder: &Path, limit: u64) -> bool {
    let mut total = 0u64;
    WalkDir::new(folder).min_depth(1).into_iter().any(|entry| {
        match entry.and_then(|entry| Ok((entry.depth(), entry.metadata()?))) {
            Ok((depth, data)) => {
                total = total.saturating_add(data.len().max(ENTRY_COST));
                total > limit || depth > MAX_DEPTH
            }
            Err(error) => error.io_error().is_none_or(|error| {
                !matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory)
            }),
        }
    })
}

/// Removes a tree, in the judge or in the launcher.
pub fn remove(root: &Path) {
    remove_tree_with(root, &FileCalls { set_mode, remove_file, rename });
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn any_trace_of_a_program_is_noticed() {
        let parent = tempfile::tempdir().unwrap();
        let scratch = ScratchFolder::new(parent.path()).unwrap();
        assert!(scratch.is_untouched() && scratch.is_untouched());
        fs::write(scratch.path().join(".hidden"), "").unwrap();
        assert!(!scratch.is_untouched());
        set_mode(scratch.path(), 0).unwrap();
        remove(scratch.path());
        assert!(!scratch.path().exists());
    }

    #[test]
    fn empty_files_and_deep_folders_count_against_the_limit() {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("empty"), "").unwrap();
        fs::write(folder.path().join("full"), [0; 10_000]).unwrap();
        let total = ENTRY_COST + 10_000;
        assert!(
            holds_more_than(folder.path(), total - 1) && !holds_more_than(folder.path(), total)
        );
        fs::create_dir_all(folder.path().join("d/".repeat(MAX_DEPTH + 1))).unwrap();
        assert!(holds_more_than(folder.path(), u64::MAX));
    }
}
