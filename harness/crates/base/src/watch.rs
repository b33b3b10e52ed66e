//! Notices saves by comparing what `stat` says of paths.
//!
//! Unlike inotify, this follows a name through any rename, misses nothing that
//! happened while we were busy, and works on network and WSL drives.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::thread::sleep;
use std::time::{Duration, Instant};

use walkdir::WalkDir;

use crate::skip::{self, is_clutter};
use crate::stamp::FileStamp;
use crate::walk::{MAX_DEPTH, in_real_folder};

/// A save is over when nothing has changed for this long.
const QUIET: Duration = Duration::from_millis(50);
const MIN_PAUSE: Duration = Duration::from_millis(100);
const MAX_PAUSE: Duration = Duration::from_secs(2);
/// The pause between two scans, as a multiple of the time that one takes.
const PAUSE_FACTOR: u32 = 30;

const MAX_LISTED: usize = 200_000;
/// Files that loaders read, which are neither cases nor programs.
const SETTINGS: [&str; 5] = ["toml", "yaml", "yml", "xml", "recipe"];

/// This is unset where only the file's presence matters.
type WatchedStamp = Option<FileStamp>;
type Snapshot = BTreeMap<PathBuf, WatchedStamp>;

#[derive(Default)]
pub struct WatchedPaths {
    /// Each path, with the depth to which it is listed, as it was when the last run began or first named it.
    seen: BTreeMap<(PathBuf, usize), Snapshot>,
    ignored: BTreeSet<PathBuf>,
}

impl WatchedPaths {
    /// Watches a file's contents, or the names and settings below a folder. The path need not exist yet.
    pub fn add(&mut self, path: &Path) {
        self.add_listing(path, MAX_DEPTH);
    }

    pub fn add_listing(&mut self, path: &Path, depth: usize) {
        let key = (std::path::absolute(path).unwrap_or_else(|_| path.to_owned()), depth);
        if !self.seen.contains_key(&key) {
            let snapshot = self.scan_path(&key.0, depth);
            self.seen.insert(key, snapshot);
        }
    }

    /// Ignores a file that the judge writes itself.
    pub fn ignore(&mut self, path: &Path) {
        // The file need not exist yet.
        self.ignored.extend(in_real_folder(path));
        self.ignored.extend(path.canonicalize());
    }

    fn scan_path(&self, path: &Path, depth: usize) -> Snapshot {
        if !path.is_dir() {
            return FileStamp::of(path)
                .map(|stamp| (path.to_owned(), Some(stamp)))
                .into_iter()
                .collect();
        }
        let wanted = |entry: &walkdir::DirEntry| {
            let is_built = entry.file_type().is_dir() && skip::generated(entry.path()).is_some();
            !(is_built || is_clutter(entry.file_name()) || self.ignored.contains(entry.path()))
        };
        let folder = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let entries = WalkDir::new(folder).min_depth(1).max_depth(depth).into_iter();
        let paths = entries.filter_entry(wanted).flatten().map(walkdir::DirEntry::into_path);
        // The user may send the judge's output to a log in here, so only settings are watched for their contents.
        let stamped = paths.take(MAX_LISTED).map(|path| {
            let is_settings =
                path.extension().is_some_and(|end| SETTINGS.iter().any(|s| end == *s));
            let stamp = if is_settings { FileStamp::of(&path) } else { None };
            (path, stamp)
        });
        stamped.collect()
    }

    fn scan(&self) -> Vec<Snapshot> {
        self.seen.keys().map(|(path, depth)| self.scan_path(path, *depth)).collect()
    }

    /// Takes `now` as the new start, and gives what differs from the old one.
    fn advance(&mut self, now: Vec<Snapshot>) -> Vec<PathBuf> {
        let mut changed = Vec::new();
        for (before, now) in self.seen.values_mut().zip(now) {
            let paths = before.keys().chain(now.keys());
            changed.extend(paths.filter(|&path| before.get(path) != now.get(path)).cloned());
            *before = now;
        }
        changed
    }
}

/// Gives the paths that changed, once they have settled.
pub fn wait_for_change<const N: usize>(mut all: [&mut WatchedPaths; N]) -> BTreeSet<PathBuf> {
    loop {
        let scan = || all.each_ref().map(|watched| watched.scan());
        let started = Instant::now();
        let mut now = scan();
        if all.iter().zip(&now).all(|(watched, now)| watched.seen.values().eq(now)) {
            sleep((started.elapsed() * PAUSE_FACTOR).clamp(MIN_PAUSE, MAX_PAUSE));
            continue;
        }
        // A file that never stops changing must not hold up the run for ever.
        while started.elapsed() < MAX_PAUSE {
            sleep(QUIET);
            let before = std::mem::replace(&mut now, scan());
            if before == now {
                break;
            }
        }
        let changed = all.iter_mut().zip(now).flat_map(|(watched, now)| watched.advance(now));
        let changed: BTreeSet<_> = changed.collect();
        if !changed.is_empty() {
            return changed;
        }
    }
}
