//! A program's files in memory, and their paths.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

use judge_base::encoding;

/// The contents of files, by their paths.
pub type Files = BTreeMap<PathBuf, Vec<u8>>;

/// The text of one of the `files`, which is empty if there is no such file.
pub fn text_of<'a>(files: &'a Files, path: &Path) -> Cow<'a, str> {
    encoding::decode(files.get(path).map_or(&[], Vec::as_slice))
}

/// A file's extension, which is empty if it has none.
pub fn extension_of(path: &Path) -> &str {
    path.extension().and_then(|text| text.to_str()).unwrap_or_default()
}

/// A file's name without its extension.
pub fn stem_of(path: &Path) -> Cow<'_, str> {
    path.file_stem().unwrap_or_default().to_string_lossy()
}

/// Resolves `..` without asking the disk, as a copy of a program has no links.
pub fn normalise(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for component in path.components() {
        match component {
            Component::ParentDir => {
                plain.pop();
            }
            Component::CurDir => {}
            other => plain.push(other),
        }
    }
    plain
}

/// A file's stem with its first letter as a capital.
pub fn module_name(path: &Path) -> String {
    let mut name = stem_of(path).into_owned();
    if let Some(first) = name.get_mut(..1) {
        first.make_ascii_uppercase();
    }
    name
}
