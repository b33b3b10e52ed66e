//! Writes the files that people edit afterwards, such as marks and feedback, and loses no edit.
//!
//! The cache holds the digest of each such file that the judge has written. A file with any other
//! digest is a person's work, so it is moved aside before the new one takes its place. If the cache
//! has been emptied, that costs only a spare copy.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use anyhow::{Context, Result};
use judge_base::{Digest, Existing, Size, write_whole};
use judge_engine::Cache;

use super::{console, style};

/// The file whose presence says that the judge wrote these bytes.
fn record_of(bytes: &[u8]) -> Option<PathBuf> {
    static RECORDS: LazyLock<Option<PathBuf>> =
        LazyLock::new(|| Cache::open(Size(u64::MAX)).ok()?.swept_folder("written").ok());
    Some(RECORDS.as_ref()?.join(Digest::of_bytes(bytes).as_str()))
}

/// `marks.edited.csv` for `marks.csv`, or `marks.edited-2.csv` if that is taken.
fn free_name_beside(path: &Path) -> PathBuf {
    let end = path.extension().map(|end| format!(".{}", end.display())).unwrap_or_default();
    let name = |number: u64| match number {
        1 => path.with_extension(format!("edited{end}")),
        _ => path.with_extension(format!("edited-{number}{end}")),
    };
    (1..).map(name).find(|name| name.symlink_metadata().is_err()).expect("the names never run out")
}

pub fn write_keeping_edits(path: &Path, bytes: &[u8]) -> Result<()> {
    let mut old = Vec::new();
    if path.is_file() {
        old = fs::read(path)
            .with_context(|| format!("cannot read {}, so it was kept", path.display()))?;
    }
    let is_edited =
        !(old.is_empty() || old == bytes || record_of(&old).is_some_and(|record| record.exists()));
    if is_edited {
        let kept = free_name_beside(path);
        write_whole(&kept, Existing::Keep, |to| Ok(to.write_all(&old)?))?;
        let _ = fs::set_permissions(&kept, path.metadata()?.permissions());
        console::note(format!(
            "{} may have been edited by hand, so it was kept as {}; with --adjust, changes last through a regrade",
            style::path(path),
            style::path(&kept)
        ));
    }
    if let Some(record) = record_of(bytes) {
        // Without its record, the file will only be taken for an edited one.
        let _ = fs::write(record, "1");
    }
    write_whole(path, Existing::Replace, |to| Ok(to.write_all(bytes)?))
}
