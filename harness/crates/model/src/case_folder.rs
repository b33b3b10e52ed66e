//! The files that a case starts a program with, or that the program must leave behind.

use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use judge_base::contents;
use serde::Serialize;

/// It is listed once, so a digest, a run and an export all see the same files, through any links.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct CaseFolder {
    #[serde(skip)]
    pub root: PathBuf,
    /// In the order of their names.
    pub files: Vec<FolderFile>,
    /// The paths from the root of the folders that hold nothing.
    pub empty_folders: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct FolderFile {
    /// Its path from the working folder.
    pub name: String,
    #[serde(serialize_with = "contents::of_path")]
    pub path: PathBuf,
    pub is_executable: bool,
}

impl CaseFolder {
    /// `names` are paths from `root`.
    pub fn new(root: &Path, names: impl IntoIterator<Item = String>) -> Self {
        let file = |name: String| {
            let path = root.join(&name);
            let is_executable =
                path.metadata().is_ok_and(|it| it.permissions().mode() & 0o100 != 0);
            FolderFile { name, path, is_executable }
        };
        let mut files: Vec<_> = names.into_iter().map(file).collect();
        files.sort_by(|a, b| a.name.cmp(&b.name));
        Self { root: root.to_owned(), files, empty_folders: Vec::new() }
    }

    /// The root, and then each file.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        [self.root.as_path()].into_iter().chain(self.files.iter().map(|file| file.path.as_path()))
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        let files = self.files.iter().map(|file| &file.name);
        files.chain(&self.empty_folders).map(String::as_str)
    }

    /// The size of all the files together, in bytes.
    pub fn size(&self) -> u64 {
        self.files.iter().flat_map(|file| file.path.metadata()).map(|data| data.len()).sum()
    }
}
