//! A program's working folder, which no later program may learn anything from.

use std::fs::{self, File};
use std::io;
use std::mem::MaybeUninit;
use std::path::{Path, PathBuf};

use judge_base::remove::{FileCalls, remove_tree_with};
use judge_base::stamp::FileStamp;
use rustix::fs::{RawDir, SeekFrom};
use walkdir::WalkDir;

use crate::exempt::{backdate, remove_file, rename, set_mode};

/// What an empty file or a folder costs, so that many files pass the limit too.
const ENTRY_COST: u64 = 4096;
const MAX_DEPTH: usize = 64;

/// A folder that shows whether a name in it has come or gone since it was marked.
pub struct MarkedFolder {
    path: PathBuf,
    folder: File,
    stamp: FileStamp,
}

impl MarkedFolder {
    pub fn new(path: PathBuf) -> io::Result<Self> {
        let folder = File::open(&path)?;
        Ok(Self { stamp: mark(&path, &folder)?, path, folder })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn mark(&mut self) -> io::Result<()> {
        self.stamp = mark(&self.path, &self.folder)?;
        Ok(())
    }

    pub fn has_changed(&self) -> bool {
        !self.folder.metadata().is_ok_and(|now| FileStamp::new(&self.path, &now) == self.stamp)
    }

    fn is_empty(&self) -> bool {
        if rustix::fs::seek(&self.folder, SeekFrom::Start(0)).is_err() {
            return false;
        }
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

fn mark(path: &Path, folder: &File) -> io::Result<FileStamp> {
    // Times are coarse, so with the present one a file could come and go unnoticed.
    backdate(folder)?;
    Ok(FileStamp::new(path, &folder.metadata()?))
}

/// A new folder needs a new view and new Landlock rules, which cost more than a short run. So one
/// is used until a program makes or removes a name in it.
pub struct ScratchFolder {
    folder: MarkedFolder,
    /// The folder's own size when it was new. One that once held many names stays large.
    new_size: u64,
    /// Whether the judge has put files in it for this job.
    is_filled: bool,
    is_spoilt: bool,
    is_known_empty: bool,
}

impl ScratchFolder {
    pub fn new(parent: &Path) -> io::Result<Self> {
        // The name is random, because a counter would tell a program about the runs before it.
        let made = tempfile::Builder::new().prefix("run-").tempdir_in(parent);
        let made = made
            .map_err(|error| io::Error::other(format!("cannot make a working folder: {error}")))?;
        let folder = MarkedFolder::new(made.keep())?;
        let new_size = folder.stamp.size();
        Ok(Self { folder, new_size, is_filled: false, is_spoilt: false, is_known_empty: true })
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    /// Call this once the judge's own files are in place.
    pub fn hand_over(&mut self) -> io::Result<()> {
        self.is_known_empty = false;
        if self.folder.has_changed() {
            self.is_filled = true;
            self.folder.mark()?;
        }
        Ok(())
    }

    /// Call this once the job's processes are gone. It says whether the folder has held any file.
    pub fn take_back(&mut self) -> bool {
        // Not every file system keeps times truly, so the folder is read too.
        self.is_spoilt |= self.folder.has_changed() || !(self.is_filled || self.folder.is_empty());
        self.is_known_empty = !self.is_spoilt && !self.is_filled;
        !self.is_known_empty
    }

    /// Makes the folder as good as new, or replaces it with one in `parent`.
    pub fn reset(&mut self, parent: &Path) -> io::Result<()> {
        if !self.is_known_empty && (self.is_spoilt || !self.empty_in_place()?) {
            remove(std::mem::replace(self, Self::new(parent)?).path());
        }
        // The judge is about to put files in it.
        self.is_known_empty = false;
        Ok(())
    }

    fn empty_in_place(&mut self) -> io::Result<bool> {
        for entry in fs::read_dir(self.path()).into_iter().flatten().flatten() {
            if entry.file_type()?.is_dir() {
                remove(&entry.path());
            } else {
                let _ = remove_file(&entry.path());
            }
        }
        self.is_filled = false;
        Ok(self.folder.mark().is_ok()
            && self.folder.stamp.size() == self.new_size
            && self.folder.is_empty())
    }
}

/// Whether the files in some folders together pass `limit`. A folder that cannot be measured, because it is closed
/// or too deep, counts as too large.
pub fn holds_more_than(folders: &[&Path], limit: u64) -> bool {
    let mut total = 0u64;
    folders.iter().flat_map(|folder| WalkDir::new(folder).min_depth(1)).any(|entry| {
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
    use super::*;

    #[test]
    fn a_folder_is_used_again_unless_a_program_left_a_trace() {
        let parent = tempfile::tempdir().unwrap();
        let mut scratch = ScratchFolder::new(parent.path()).unwrap();
        let first = scratch.path().to_owned();
        // Says whether the run had files, and whether the next gets the same folder.
        let mut run = |judge: &dyn Fn(&Path), program: &dyn Fn(&Path)| {
            judge(scratch.path());
            scratch.hand_over().unwrap();
            program(scratch.path());
            let had_files = scratch.take_back();
            scratch.reset(parent.path()).unwrap();
            assert_eq!(fs::read_dir(scratch.path()).unwrap().count(), 0);
            (had_files, scratch.path() == first)
        };
        let copy = |folder: &Path| fs::create_dir(folder.join("data")).unwrap();
        let write_below = |folder: &Path| fs::write(folder.join("data/new"), "").unwrap();
        let come_and_go = |folder: &Path| drop(tempfile::NamedTempFile::new_in(folder).unwrap());
        assert_eq!(run(&|_| (), &|_| ()), (false, true));
        assert_eq!(run(&copy, &write_below), (true, true));
        assert_eq!(run(&|_| (), &|_| ()), (false, true));
        assert_eq!(run(&copy, &come_and_go), (true, false));
        assert_eq!(run(&|_| (), &|folder| set_mode(folder, 0).unwrap()), (true, false));
        assert_eq!(fs::read_dir(parent.path()).unwrap().count(), 1);
    }

    #[test]
    fn empty_files_and_deep_folders_count_against_the_limit() {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("empty"), "").unwrap();
        fs::write(folder.path().join("full"), [0; 10_000]).unwrap();
        let total = ENTRY_COST + 10_000;
        assert!(
            holds_more_than(&[folder.path()], total - 1)
                && !holds_more_than(&[folder.path()], total)
        );
        fs::create_dir_all(folder.path().join("d/".repeat(MAX_DEPTH + 1))).unwrap();
        assert!(holds_more_than(&[folder.path()], u64::MAX));
    }
}
