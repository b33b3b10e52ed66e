//! Marks the fields that a digest must follow to the disk.
//!
//! A digest is taken of a value's serialized form. Where a path stands for what is stored there,
//! it is serialized under one of these keys, and the digest puts the contents in its place.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Serialize, Serializer};

pub const FILE_KEY: &str = "$contents";
pub const PROGRAM_KEY: &str = "$program";

/// A file or folder that counts by what it holds, wherever it lies.
pub struct Contents<'a>(pub &'a Path);

impl Serialize for Contents<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        BTreeMap::from([(FILE_KEY, self.0.as_os_str())]).serialize(serializer)
    }
}

pub fn of_path<S: Serializer>(path: &Path, serializer: S) -> Result<S::Ok, S::Error> {
    Contents(path).serialize(serializer)
}

pub fn of_optional_path<S: Serializer>(
    path: &Option<impl AsRef<Path>>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    path.as_ref().map(|path| Contents(path.as_ref())).serialize(serializer)
}

pub fn of_named_paths<S: Serializer>(
    paths: &[(String, impl AsRef<Path>)],
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(paths.iter().map(|(name, path)| (name, Contents(path.as_ref()))))
}
