//! Hands a job's files to the other user that its programs run as.
//!
//! That user cannot pass through the cache or the cases' folders, and must not. So the judge copies
//! what a job may use from there into a folder of the launcher's, and rewrites the job to match.

use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::fs::{self, DirBuilder, File, Permissions};
use std::io;
use std::os::fd::BorrowedFd;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::fs::{FileTypeExt, MetadataExt, PermissionsExt, fchown, lchown, symlink};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use judge_base::remove::remove_tree;
use judge_base::{Size, stamp};
use rustix::fs::FileType;
use walkdir::WalkDir;

use super::named;
use super::other_user::closed_folder_above;
use crate::protocol::Job;

/// A larger folder is a toolchain, and too slow to copy whenever the jobs change.
const MOST_COPIED: Size = Size::mib(512);
/// Every user may make files in these.
const PUBLIC_FOLDERS: [&str; 5] = ["/tmp", "/var/tmp", "/dev/shm", "/dev/mqueue", "/run/lock"];

pub struct Stage {
    user: u32,
    /// A file's copy lies at its own path below this folder.
    folder: PathBuf,
    /// The paths whose copies are there now.
    copied: BTreeSet<PathBuf>,
    /// The copies that the running job may change.
    lent: Vec<PathBuf>,
    started: SystemTime,
}

impl Stage {
    pub fn new(user: u32, launchers_folder: &Path) -> Self {
        let folder = launchers_folder.join("copy");
        Self { user, folder, copied: BTreeSet::new(), lent: Vec::new(), started: SystemTime::now() }
    }

    fn place(&self, path: &Path) -> PathBuf {
        self.folder.join(path.strip_prefix("/").unwrap_or(path))
    }

    /// Makes the copies, and points the job at them.
    pub fn set(&mut self, job: &mut Job, scratch: &Path, streams: &[BorrowedFd]) -> io::Result<()> {
        self.started = SystemTime::now();
        let is_closed = |path: &&OsString| {
            Path::new(path).exists() && closed_folder_above(path.as_ref()).is_some()
        };
        let read: BTreeSet<_> = job.read.iter().filter(is_closed).map(PathBuf::from).collect();
        let for_one_job = job.given.iter().chain(&job.write).filter(|path| *path != "/dev/null");
        let for_one_job: BTreeSet<_> = for_one_job.map(PathBuf::from).collect();
        if read != self.copied || !for_one_job.is_empty() {
            self.copied.clear();
            remove_tree(&self.folder);
            for path in &read {
                check_size(path)?;
            }
            for path in read.union(&for_one_job).filter(|path| path.exists()) {
                named(&format!("copy {} for another user", path.display()), self.copy_in(path))?;
            }
            self.copied = read.union(&for_one_job).cloned().collect();
        }
        self.lent = job.write.iter().map(PathBuf::from).collect();
        for path in &self.lent {
            self.hand_over(&self.place(path))?;
        }
        self.hand_over(scratch)?;
        for word in job.argv.iter_mut().chain(&mut job.env).chain(&mut job.write) {
            *word = self.rewrite(word);
        }
        for stream in streams {
            // Only a pipe's owner may open it again, as /dev/stdout.
            if FileType::from_raw_mode(rustix::fs::fstat(stream)?.st_mode) == FileType::Fifo {
                let _ = fchown(stream, Some(self.user), None);
            }
        }
        Ok(())
    }

    fn copy_in(&self, path: &Path) -> io::Result<()> {
        let place = self.place(path);
        let parent = place.parent().unwrap_or(&self.folder);
        DirBuilder::new().recursive(true).create(parent)?;
        for folder in parent.ancestors().take_while(|folder| folder.starts_with(&self.folder)) {
            fs::set_permissions(folder, Permissions::from_mode(0o755))?;
        }
        for entry in WalkDir::new(path) {
            let entry = entry?;
            let to = self.place(entry.path());
            let kind =
                if entry.depth() == 0 { path.metadata()?.file_type() } else { entry.file_type() };
            if to.symlink_metadata().is_ok() {
                continue;
            }
            if kind.is_symlink() {
                symlink(entry.path().read_link()?, to)?;
            } else if kind.is_fifo() {
                // Two launchers' users share it, and each reaches it only through its own folder.
                fs::hard_link(entry.path(), &to)?;
                fs::set_permissions(to, Permissions::from_mode(0o666))?;
            } else if kind.is_dir() {
                fs::create_dir(&to)?;
                fs::set_permissions(to, Permissions::from_mode(0o755))?;
            } else if kind.is_file() {
                copy_file(entry.path(), &File::create_new(to)?)?;
            }
        }
        Ok(())
    }

    /// Gives a tree to the user, and points its links at the copies.
    fn hand_over(&self, tree: &Path) -> io::Result<()> {
        for entry in WalkDir::new(tree).into_iter().flatten() {
            let path = entry.path();
            if let Ok(target) = path.read_link() {
                fs::remove_file(path)?;
                symlink(self.rewrite(target.as_os_str()), path)?;
            }
            lchown(path, Some(self.user), Some(self.user))?;
        }
        Ok(())
    }

    /// Points each copied path in a word, such as `-I/path`, at its copy.
    fn rewrite(&self, word: &OsStr) -> OsString {
        let (mut rest, mut rewritten) = (word.as_bytes(), Vec::new());
        while let Some(&first) = rest.first() {
            let starts_here = |path: &&PathBuf| {
                let after = rest.strip_prefix(path.as_os_str().as_bytes());
                after.is_some_and(|after| {
                    after.first().is_none_or(|byte| b"/:,;\"' ".contains(byte))
                })
            };
            if let Some(path) = self.copied.iter().find(starts_here) {
                rewritten.extend(self.place(path).as_os_str().as_bytes());
                rest = &rest[path.as_os_str().len()..];
            } else {
                rewritten.push(first);
                rest = &rest[1..];
            }
        }
        OsString::from_vec(rewritten)
    }

    /// Call this once the job's processes are gone. It takes back what the job wrote.
    pub fn clear(&mut self) -> io::Result<()> {
        self.remove_public_files();
        for path in std::mem::take(&mut self.lent) {
            named(&format!("write in {}", path.display()), self.copy_out(&path))?;
        }
        Ok(())
    }

    /// Links are left out, as they could lead anywhere.
    fn copy_out(&self, path: &Path) -> io::Result<()> {
        let place = self.place(path);
        for entry in
            WalkDir::new(&place).follow_root_links(false).min_depth(1).into_iter().flatten()
        {
            let (data, name) = (entry.metadata()?, entry.path().strip_prefix(&place));
            let to = path.join(name.map_err(io::Error::other)?);
            let is_same = |old: fs::Metadata| {
                old.len() == data.len() && old.modified().ok() == data.modified().ok()
            };
            if data.is_dir() {
                fs::create_dir_all(to)?;
            } else if data.is_file() && !to.metadata().is_ok_and(is_same) {
                // A compiler's cache is read by other jobs meanwhile.
                let draft = tempfile::NamedTempFile::new_in(to.parent().unwrap_or(path))?;
                copy_file(entry.path(), draft.as_file())?;
                draft.persist(to)?;
            }
        }
        Ok(())
    }

    /// Keeps a program from leaving anything for a later case.
    fn remove_public_files(&self) {
        // A folder's time may be a second or two behind the clock.
        let since = self.started - Duration::from_secs(2);
        let public = PUBLIC_FOLDERS.map(PathBuf::from).into_iter().chain([std::env::temp_dir()]);
        for folder in public.filter(|folder| stamp::changed_since(folder, since)) {
            for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
                match entry.metadata() {
                    Ok(data) if data.uid() != self.user => {}
                    Ok(data) if data.is_dir() => remove_tree(&entry.path()),
                    Ok(_) => drop(fs::remove_file(entry.path())),
                    Err(_) => {}
                }
            }
        }
    }
}

/// The copy keeps the file's time, and anyone who can reach it may read it.
fn copy_file(from: &Path, mut to: &File) -> io::Result<()> {
    let mut from = File::open(from)?;
    let data = from.metadata()?;
    io::copy(&mut from, &mut to)?;
    to.set_permissions(Permissions::from_mode(if data.mode() & 0o100 == 0 {
        0o644
    } else {
        0o755
    }))?;
    to.set_modified(data.modified()?)
}

fn check_size(path: &Path) -> io::Result<()> {
    let files = WalkDir::new(path).into_iter().flatten().filter_map(|entry| entry.metadata().ok());
    let mut total = 0;
    let is_too_large = files.map(|data| data.len()).any(|size| {
        total += size;
        total > MOST_COPIED.0
    });
    if !is_too_large {
        return Ok(());
    }
    let closed = closed_folder_above(path).unwrap_or(path).display();
    Err(io::Error::other(format!(
        "programs run as another user, who cannot reach {}; `chmod o+x {closed}` mends that",
        path.display()
    )))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_whole_path_is_pointed_at_its_copy() {
        let copied = ["/c/a", "/c/a/b"].map(PathBuf::from).into();
        let stage = Stage { copied, ..Stage::new(0, "/s".as_ref()) };
        for (word, expected) in [
            ("-I/c/a/b/x.h", "-I/s/copy/c/a/b/x.h"),
            ("PATH=/c/a:/c/ab:/c/a", "PATH=/s/copy/c/a:/c/ab:/s/copy/c/a"),
        ] {
            assert_eq!(stage.rewrite(word.as_ref()), expected);
        }
    }
}
