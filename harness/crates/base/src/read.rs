//! Reads a file into memory, and never more of it than the caller is ready for.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use anyhow::{Result, ensure};

use crate::Size;

/// The first `length` bytes of a file, or all of a shorter one.
pub fn start(path: &Path, length: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?.take(length).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// All of a file, unless it is larger than `limit`. The caller adds the file's name to any error.
pub fn whole(path: &Path, limit: Size) -> Result<Vec<u8>> {
    let bytes = start(path, limit.0 + 1)?;
    ensure!(bytes.len() as u64 <= limit.0, "it is larger than the limit of {limit}");
    Ok(bytes)
}

/// Whether two files hold the same bytes. One that cannot be read is like no other.
pub fn same_contents(a: &Path, b: &Path) -> bool {
    let size = |path: &Path| path.metadata().map(|data| data.len()).ok();
    let digest = |path: &Path| {
        let file = File::open(path).ok()?;
        Some(blake3::Hasher::new().update_reader(file).ok()?.finalize())
    };
    size(a) == size(b) && digest(a).is_some_and(|first| digest(b) == Some(first))
}
