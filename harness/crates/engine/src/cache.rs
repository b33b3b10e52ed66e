//! Built programs and generated cases, kept between runs.
//!
//! An entry is a folder named by a hash of all that went into it. It appears by
//! one rename, so judges can share the cache, and is checked against its own
//! digest on every use. A judge pins each entry that it uses.

use std::fs::{self, File};
use std::io::{self, Read};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, SystemTime};

use judge_base::{Digest, Fault, Size, TempDir, xdg_folder};
use judge_sandbox::StampedFolder;
use walkdir::WalkDir;

use crate::pins::{CachePin, CachePins};

const MANIFEST: &str = "manifest";
const FILES: &str = "files";
/// An unfinished entry this old was left by a judge that was killed.
const ABANDONED: Duration = Duration::from_secs(6 * 3600);
/// A file beside the entries is removed once it has not been used for this long.
const LIFETIME: Duration = Duration::from_secs(90 * 86_400);

#[derive(Clone, Debug)]
pub struct CacheEntry {
    stamp: StampedFolder,
    _pin: Arc<CachePin>,
}

impl CacheEntry {
    pub fn path(&self) -> &Path {
        self.stamp.path()
    }

    /// Tells later whether someone has emptied the cache by hand.
    pub fn stamp(&self) -> &StampedFolder {
        &self.stamp
    }
}

pub struct Cache {
    root: PathBuf,
    limit: Size,
    added: AtomicU64,
    pins: Arc<CachePins>,
    /// Stands in when the user has no cache folder that can be written.
    _temporary: Option<TempDir>,
}

/// The cache holds answers and students' programs, so it is closed to other users.
fn make_private(folder: &Path) -> io::Result<()> {
    fs::DirBuilder::new().mode(0o700).recursive(true).create(folder)
}

fn user_folder() -> Option<PathBuf> {
    let root = xdg_folder("XDG_CACHE_HOME", ".cache")?;
    make_private(&root.join("entries")).ok()?;
    rustix::fs::access(root.join("entries"), rustix::fs::Access::WRITE_OK).ok()?;
    root.canonicalize().ok()
}

/// The size and digest of a folder's names, contents and execute bits.
fn describe(folder: &Path) -> io::Result<String> {
    let (mut executable, mut size) = (Vec::new(), 0);
    for entry in WalkDir::new(folder).min_depth(1).sort_by_file_name() {
        let data = entry?.metadata()?;
        executable.push((data.mode() & 0o100) as u8);
        size += data.len().next_multiple_of(4096);
    }
    let (contents, modes) = (Digest::of_contents(folder)?, Digest::of_bytes(&executable));
    Ok(format!("{} {} {}\n", size + 3 * 4096, contents.as_str(), modes.as_str()))
}

fn size_in(manifest: &str) -> u64 {
    manifest.split(' ').next().and_then(|size| size.parse().ok()).unwrap_or(0)
}

fn modified(path: &Path) -> Option<SystemTime> {
    path.metadata().ok()?.modified().ok()
}

fn is_older(path: &Path, age: Duration) -> bool {
    modified(path).and_then(|time| time.elapsed().ok()).is_some_and(|elapsed| elapsed > age)
}

fn open_manifest(entry: &Path) -> io::Result<File> {
    File::options().read(true).write(true).open(entry.join(MANIFEST))
}

impl Cache {
    pub fn open(limit: Size) -> Result<Self, Fault> {
        let (root, temporary) = match user_folder() {
            Some(root) => (root, None),
            None => {
                let folder = TempDir::new()?;
                fs::create_dir(folder.path().join("entries"))?;
                (folder.path().to_owned(), Some(folder))
            }
        };
        let pins = CachePins::open(&root.join("pins"));
        Ok(Self { root, limit, pins, added: AtomicU64::new(0), _temporary: temporary })
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    fn place(&self, key: &Digest) -> PathBuf {
        self.root.join("entries").join(key.as_str())
    }

    /// A folder in which a language's compiler keeps its own cache.
    pub fn shared_folder(&self, language: &str) -> PathBuf {
        self.root.join("shared").join(Digest::of_bytes(language.as_bytes()).as_str())
    }

    pub fn get(&self, key: &Digest) -> Option<CacheEntry> {
        let place = self.place(key);
        let pin = self.pins.pin(key.as_str().as_bytes());
        let mut manifest = open_manifest(&place).ok()?;
        let mut recorded = String::new();
        manifest.read_to_string(&mut recorded).ok()?;
        let stamp = StampedFolder::of(place.join(FILES)).ok()?;
        if describe(stamp.path()).ok()? != recorded {
            return None;
        }
        let _ = manifest.set_modified(SystemTime::now());
        Some(CacheEntry { stamp, _pin: pin.into() })
    }

    fn unfinished(&self) -> io::Result<tempfile::TempDir> {
        // The cache may have been emptied by hand since it was opened.
        make_private(&self.root.join("entries"))?;
        tempfile::Builder::new().prefix(".").tempdir_in(self.root.join("entries"))
    }

    fn discard(&self, place: &Path) {
        // Moved away first, so that nobody sees half of it.
        if let Ok(bin) = self.unfinished() {
            let _ = fs::rename(place, bin.path().join("discarded"));
        }
    }

    /// Removes the entry, if there is one, so that another can take its key.
    pub fn forget(&self, key: &Digest) {
        let place = self.place(key);
        if place.exists() {
            self.discard(&place);
        }
    }

    /// Stores what `fill` puts into a new folder. If `fill` fails, nothing is stored.
    pub fn put<E: From<Fault>>(
        &self,
        key: &Digest,
        fill: impl FnOnce(&Path) -> Result<(), E>,
    ) -> Result<CacheEntry, E> {
        let unwritable = |error| self.unwritable(error);
        let draft = self.unfinished().map_err(unwritable)?;
        fs::create_dir(draft.path().join(FILES)).map_err(unwritable)?;
        fill(&draft.path().join(FILES))?;
        Ok(self.publish(key, draft).map_err(unwritable)?)
    }

    pub fn get_or_make<E: From<Fault>>(
        &self,
        key: &Digest,
        fill: impl FnOnce(&Path) -> Result<(), E>,
    ) -> Result<CacheEntry, E> {
        self.get(key).map_or_else(|| self.put(key, fill), Ok)
    }

    /// Makes a folder beside the entries, which the cache's size limit does not touch.
    pub fn own_folder(&self, name: &str) -> Result<PathBuf, Fault> {
        let folder = self.root.join(name);
        fs::create_dir_all(&folder).map_err(|error| self.unwritable(error))?;
        Ok(folder)
    }

    /// Like [`Self::own_folder`], and removes the files in it that have long been unused.
    pub fn swept_folder(&self, name: &str) -> Result<PathBuf, Fault> {
        let folder = self.own_folder(name)?;
        let files = fs::read_dir(&folder).into_iter().flatten().flatten().map(|entry| entry.path());
        for file in files.filter(|file| is_older(file, LIFETIME)) {
            let _ = fs::remove_file(file);
        }
        Ok(folder)
    }

    fn unwritable(&self, error: io::Error) -> Fault {
        Fault::Machine(format!("cannot write to the cache in {}: {error}", self.root.display()))
    }

    fn publish(&self, key: &Digest, mut draft: tempfile::TempDir) -> io::Result<CacheEntry> {
        let description = describe(&draft.path().join(FILES))?;
        fs::write(draft.path().join(MANIFEST), &description)?;
        let pin = self.pins.pin(key.as_str().as_bytes());
        let place = self.place(key);
        let mut tries = 0;
        while let Err(error) = fs::rename(draft.path(), &place) {
            // Either another judge was quicker, or what is there is damaged.
            if let Some(entry) = self.get(key) {
                return Ok(entry);
            }
            self.discard(&place);
            tries += 1;
            if tries == 5 {
                return Err(error);
            }
        }
        draft.disable_cleanup(true);
        let size = size_in(&description);
        if self.added.fetch_add(size, Relaxed) + size > self.limit.0 / 8 {
            self.added.store(1, Relaxed);
            self.trim();
        }
        Ok(CacheEntry { stamp: StampedFolder::of(place.join(FILES))?, _pin: pin.into() })
    }

    /// Drops the entries used longest ago until the rest fit.
    fn trim(&self) {
        let shared = self.root.join("shared");
        let files =
            WalkDir::new(&shared).into_iter().flatten().filter_map(|entry| entry.metadata().ok());
        let mut total: u64 = files.map(|data| data.len()).sum();
        let mut entries = Vec::new();
        for entry in fs::read_dir(self.root.join("entries")).into_iter().flatten().flatten() {
            let place = entry.path();
            if !entry.file_name().as_bytes().starts_with(b".") {
                let size = size_in(&fs::read_to_string(place.join(MANIFEST)).unwrap_or_default());
                total += size;
                entries.push((modified(&place.join(MANIFEST)), size, place));
            } else if is_older(&place, ABANDONED) {
                let _ = fs::remove_dir_all(place);
            }
        }
        entries.sort();
        for (_, size, place) in entries {
            if total <= self.limit.0 {
                return;
            }
            let name = place.file_name().unwrap_or_default().as_bytes();
            if self.pins.unless_pinned(name, || self.discard(&place)) {
                total -= size;
            }
        }
    }
}

impl Drop for Cache {
    fn drop(&mut self) {
        if *self.added.get_mut() > 0 {
            self.trim();
        }
    }
}
