//! Marks the fields that a digest must follow to the disk.
//!
//! A digest is taken of a value's serialized form. Where a path stands for what is stored there,
//! it is serialized under one of these keys, and the digest puts the contents in its place.

use std::collections::BTreeMap;
use std::path::Path;

use serde::ser::Error;
use serde::{Serialize, Serializer};

use crate::walk;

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

/// The caller must have checked that the links in any folder stay within their bounds.
pub fn of_named_paths<S: Serializer>(
    paths: &[(String, impl AsRef<Path>)],
    serializer: S,
) -> Result<S::Ok, S::Error> {
    let mut all = Vec::new();
    for (name, path) in paths {
        let path = path.as_ref();
        all.push((name.clone(), path.to_owned()));
        // The digest of a folder stops at a link to another, but a program gets what lies behind it.
        if path.is_dir() {
            let listing = walk::files(path, "/", |_| false).map_err(S::Error::custom)?;
            if listing.has_links {
                let mut files = listing.files;
                files.sort_by(|a, b| a.name.cmp(&b.name));
                all.extend(
                    files.into_iter().map(|file| (format!("{name}/{}", file.name), file.path)),
                );
            }
        }
    }
    serializer.collect_seq(all.iter().map(|(name, path)| (name, Contents(path))))
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::path::PathBuf;

    use super::*;
    use crate::Digest;

    #[test]
    fn a_named_folder_counts_by_what_lies_behind_its_links() {
        #[derive(Serialize)]
        struct Folders(#[serde(serialize_with = "of_named_paths")] Vec<(String, PathBuf)>);
        let [own, shared] = [(); 2].map(|()| tempfile::tempdir().unwrap());
        std::os::unix::fs::symlink(shared.path(), own.path().join("data")).unwrap();
        let digest = |bytes: &str| {
            fs::write(shared.path().join("table"), bytes).unwrap();
            Digest::of("rules", &Folders(vec![("default".into(), own.path().into())])).unwrap()
        };
        assert_eq!(digest("1"), digest("1"));
        assert_ne!(digest("1"), digest("2"));
    }
}
