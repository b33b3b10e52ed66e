//! Lists all of the files that a person keeps in a folder of their work, for copying.

use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::skip::{self, is_resource_fork};
use crate::{Size, walk};

pub const MAX_SIZE: Size = Size::mib(256);
pub const MAX_ENTRIES: usize = 20_000;

/// Each path starts with the folder that was listed.
#[derive(Default)]
pub struct OwnFiles {
    pub files: Vec<PathBuf>,
    pub folders: Vec<PathBuf>,
    /// The folders of packages that a program finds by their place. They are not looked into.
    pub packages: Vec<PathBuf>,
}

/// Gives nothing if the files pass a limit, which is known before any of them is read. It leaves out
/// the folders that tools fill, links that lead out of the real path `root`, and what `is_closed`.
pub fn list(root: &Path, is_closed: impl Fn(&Path) -> bool) -> std::io::Result<Option<OwnFiles>> {
    let (mut own, mut size) = (OwnFiles::default(), 0u64);
    let walk = WalkDir::new(root).min_depth(1).max_depth(walk::MAX_DEPTH + 1).follow_links(true);
    let mut walk = walk.into_iter();
    while let Some(entry) = walk.next() {
        let entry = match entry {
            Ok(entry) => entry,
            // Such a link leads nowhere, or round in a circle.
            Err(error) if error.path().is_some_and(Path::is_symlink) => continue,
            Err(error) => return Err(std::io::Error::other(error)),
        };
        let (path, name, kind) = (entry.path(), entry.file_name(), entry.file_type());
        let real = path.canonicalize()?;
        let is_own = real.starts_with(root) && !is_closed(&real) && !is_resource_fork(name);
        if kind.is_dir() {
            if is_own && skip::generated(path).is_none() {
                own.folders.push(path.into());
            } else {
                if is_own && name == skip::LOCAL_PACKAGES {
                    own.packages.push(path.into());
                }
                walk.skip_current_dir();
            }
        } else if is_own && kind.is_file() {
            size = size.saturating_add(entry.metadata()?.len());
            own.files.push(path.into());
        }
        if size > MAX_SIZE.0 || own.files.len() + own.folders.len() > MAX_ENTRIES {
            return Ok(None);
        }
    }
    own.files.sort();
    own.folders.sort();
    own.packages.sort();
    Ok(Some(own))
}

/// What to say when [`list`] gives nothing.
pub fn past_limit() -> String {
    format!(
        "its folder passes the limit of {MAX_SIZE} or {MAX_ENTRIES} files; take out those that the program does not need"
    )
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::os::unix::fs::symlink;

    use super::*;

    #[test]
    fn all_is_listed_but_tools_folders_and_what_lies_outside() {
        let folder = tempfile::tempdir().unwrap();
        let top = folder.path().canonicalize().unwrap();
        let root = top.join("ann");
        for name in ["ann/.data", "ann/.idea", "ann/__pycache__", "ann/node_modules", "bob"] {
            fs::create_dir_all(top.join(name)).unwrap();
        }
        for name in ["ann/.env", "ann/a.bak", "ann/.idea/a", "ann/closed", "bob/a.h"] {
            fs::write(top.join(name), "").unwrap();
        }
        for (link, target) in [("b", "../bob"), ("a.h", "../bob/a.h"), ("c", "closed"), ("d", ".")]
        {
            symlink(target, root.join(link)).unwrap();
        }
        let own = list(&root, |path| path.ends_with("closed")).unwrap().unwrap();
        assert_eq!(own.files, [root.join(".env"), root.join("a.bak")]);
        assert_eq!(
            [own.folders, own.packages],
            [[root.join(".data")], [root.join("node_modules")]]
        );

        fs::File::create(root.join("film")).unwrap().set_len(MAX_SIZE.0 + 1).unwrap();
        assert!(list(&root, |_| false).unwrap().is_none());
    }
}
