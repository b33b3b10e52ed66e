//! Marks the cache entries that are in use, so that no judge's trimming removes them.
//!
//! A class can keep thousands of entries in use. So each is marked by a lock on one byte of a
//! single file, and not by a descriptor of its own.

use std::collections::HashMap;
use std::fs::File;
use std::io::ErrorKind;
use std::path::Path;
use std::sync::{Arc, Mutex};

use judge_base::{Digest, lock};
use judge_sandbox::{ByteLock, lock_byte};

#[derive(Debug)]
pub struct CachePins {
    /// This is unset if the file cannot be made. Only this judge's own entries are safe then.
    file: Option<File>,
    /// How many pins this judge holds on each byte.
    counts: Mutex<HashMap<u32, usize>>,
}

/// Keeps one entry in the cache until it is dropped.
#[derive(Debug)]
pub struct CachePin {
    pins: Arc<CachePins>,
    byte: u32,
}

/// Two entries that share a byte only keep each other a little longer.
fn byte_of(name: &[u8]) -> u32 {
    u32::from_str_radix(&Digest::of_bytes(name).as_str()[..5], 16).unwrap_or(0)
}

impl CachePins {
    pub fn open(path: &Path) -> Arc<Self> {
        let file = File::options().read(true).write(true).create(true).truncate(false).open(path);
        Arc::new(Self { file: file.ok(), counts: Mutex::default() })
    }

    /// Gives false if another judge's lock is in the way. Some network file systems have no locks.
    fn set(&self, byte: u32, kind: ByteLock) -> bool {
        let Some(file) = &self.file else { return true };
        !lock_byte(file, byte, kind).is_err_and(|error| error.kind() == ErrorKind::WouldBlock)
    }

    pub fn pin(self: &Arc<Self>, name: &[u8]) -> CachePin {
        let (byte, mut counts) = (byte_of(name), lock(&self.counts));
        let count = counts.entry(byte).or_default();
        if *count == 0 {
            self.set(byte, ByteLock::Shared);
        }
        *count += 1;
        CachePin { pins: self.clone(), byte }
    }

    /// Calls `remove` if no judge is using the entry, and says whether it did.
    pub fn unless_pinned(&self, name: &[u8], remove: impl FnOnce()) -> bool {
        let (byte, counts) = (byte_of(name), lock(&self.counts));
        let is_free = !counts.contains_key(&byte) && self.set(byte, ByteLock::Exclusive);
        if is_free {
            remove();
            self.set(byte, ByteLock::Unlocked);
        }
        is_free
    }
}

impl Drop for CachePin {
    fn drop(&mut self) {
        let mut counts = lock(&self.pins.counts);
        let count = counts.entry(self.byte).or_insert(1);
        *count -= 1;
        if *count == 0 {
            counts.remove(&self.byte);
            self.pins.set(self.byte, ByteLock::Unlocked);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_entry_is_safe_from_every_judge_until_its_last_pin_goes() {
        let folder = tempfile::tempdir().unwrap();
        let [ours, theirs] = [(); 2].map(|()| CachePins::open(&folder.path().join("pins")));
        let can_remove = |name| [&ours, &theirs].map(|judge| judge.unless_pinned(name, || ()));
        let (first, second) = (ours.pin(b"a"), ours.pin(b"a"));
        drop(first);
        assert_eq!((can_remove(b"a"), can_remove(b"b")), ([false; 2], [true; 2]));
        drop(second);
        assert_eq!(can_remove(b"a"), [true; 2]);
    }
}
