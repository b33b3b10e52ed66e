//! The state of all that is installed where a program could import it, so that a kept result is
//! dropped when any of it changes.
//!
//! Only some runtimes can say which files a run read, and a forked one has read many before the run.
//! But the sandbox bounds what any run can read: the system, its toolchain, and the user's libraries,
//! which `libraries` follows. So the first two are stamped here, once in a command, for every language.

use std::path::{Path, PathBuf};

use judge_base::skip::{self, Generated};
use judge_base::stamp::FileStamp;
use judge_base::{Digest, Fault};
use walkdir::{DirEntry, WalkDir};

use super::files_read::{UNKNOWN, state_of};
use super::{Builder, Runnable};

/// One of these changes whenever a package manager changes the system, which is too large to walk.
const PACKAGE_RECORDS: [&str; 8] = [
    "/etc/ld.so.cache",
    "/var/lib/dpkg/status",
    "/var/lib/rpm/Packages",
    "/var/lib/rpm/rpmdb.sqlite",
    "/usr/lib/sysimage/rpm/Packages.db",
    "/usr/lib/sysimage/rpm/rpmdb.sqlite",
    "/var/lib/pacman/local",
    "/lib/apk/db/installed",
];
/// The parts of the system that no package manager looks after.
const LOCAL_FOLDERS: [&str; 4] =
    ["/usr/local/bin", "/usr/local/lib", "/usr/local/lib64", "/usr/local/share"];
/// Past this many files and folders in one place, nothing is reused.
const MAX_ENTRIES: usize = 1_000_000;

/// The real paths, without those that lie within another.
fn outermost<'a>(paths: impl Iterator<Item = &'a Path>) -> Vec<PathBuf> {
    let mut real: Vec<_> = paths.filter_map(|path| path.canonicalize().ok()).collect();
    real.sort();
    real.dedup_by(|later, earlier| later.starts_with(earlier));
    real
}

impl Builder {
    /// The state of a program's toolchain, with the packages that are installed in it.
    pub fn toolchain_state(&self, program: &Runnable) -> Result<Digest, Fault> {
        self.state_below(outermost(program.installed.iter().map(PathBuf::as_path)))
    }

    /// The state of the system's programs and shared libraries.
    pub fn system_state(&self) -> Result<Digest, Fault> {
        let records = PACKAGE_RECORDS.map(|path| FileStamp::of(path.as_ref()));
        let local = self.state_below(outermost(LOCAL_FOLDERS.into_iter().map(Path::new)))?;
        Digest::of("system", &(records, local))
    }

    fn state_below(&self, roots: Vec<PathBuf>) -> Result<Digest, Fault> {
        let mut states = Vec::new();
        for root in roots {
            states.push(self.installed.get_or_compute(root.clone(), || self.stamp_files(&root))?);
        }
        Digest::of("installed", &states)
    }

    fn stamp_files(&self, root: &Path) -> Result<Digest, Fault> {
        let is_wanted = |entry: &DirEntry| {
            // Only the folder's name matters here, so the disk is not asked about its files.
            let kind = skip::generated_given(entry.path(), |_| false);
            kind != Some(Generated::Records) && !self.access.is_cache_or_submission(entry.path())
        };
        let walk = WalkDir::new(root).follow_links(true).sort_by_file_name();
        let mut files = Vec::new();
        for (count, entry) in walk.into_iter().filter_entry(is_wanted).flatten().enumerate() {
            if count == MAX_ENTRIES {
                return Ok(UNKNOWN.clone());
            }
            if entry.file_type().is_file() {
                files.push(entry.into_path().into_os_string());
            }
        }
        state_of(Vec::new(), Some(&files))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_folder_is_walked_twice() {
        let folder = tempfile::tempdir().unwrap();
        let paths = ["lib/site", "lib", "lib-2", "none"].map(|name| folder.path().join(name));
        for path in &paths[..3] {
            std::fs::create_dir_all(path).unwrap();
        }
        let expected = [&paths[1], &paths[2]].map(|path| path.canonicalize().unwrap());
        assert_eq!(outermost(paths.iter().map(PathBuf::as_path)), expected);
    }
}
