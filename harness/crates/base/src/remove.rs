//! Removes a tree, even if a program closed its folders or nested them very deeply.

use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

/// The calls that a removal makes. A process under the sandbox's filter has its own way to make them.
pub struct FileCalls {
    pub set_mode: fn(&Path, u32) -> io::Result<()>,
    pub remove_file: fn(&Path) -> io::Result<()>,
    pub rename: fn(&Path, &Path) -> io::Result<()>,
}

pub fn remove_tree(root: &Path) {
    let calls = FileCalls {
        set_mode: |path, mode| fs::set_permissions(path, Permissions::from_mode(mode)),
        remove_file: |path| fs::remove_file(path),
        rename: |from, to| fs::rename(from, to),
    };
    remove_tree_with(root, &calls);
}

pub fn remove_tree_with(root: &Path, calls: &FileCalls) {
    let mut waiting = vec![root.to_owned()];
    let mut lifted = 0u64;
    while let Some(folder) = waiting.pop() {
        let _ = (calls.set_mode)(&folder, 0o700);
        for entry in fs::read_dir(&folder).into_iter().flatten().flatten() {
            let path = entry.path();
            if !entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                let _ = (calls.remove_file)(&path);
            } else if folder == root {
                waiting.push(path);
            } else {
                // Moving a deep folder to the top keeps every path short.
                lifted += 1;
                let top = root.join(format!(".lifted-{lifted}"));
                if (calls.set_mode)(&path, 0o700).is_ok() && (calls.rename)(&path, &top).is_ok() {
                    waiting.push(top);
                }
            }
        }
        let _ = fs::remove_dir(&folder);
    }
    if root.exists() {
        let _ = fs::remove_dir_all(root);
    }
}
