//! The files and folders that tools leave among a person's own. No other file lists them.

use std::ffi::OsStr;
use std::path::Path;

/// Whether a file is something that editors, archivers and file managers leave behind.
pub fn is_clutter(name: &OsStr) -> bool {
    let name = name.to_string_lossy().to_lowercase();
    name.starts_with(['.', '#'])
        || name.starts_with("~$")
        || ["~", ".swp", ".bak", ".orig", ":zone.identifier"].iter().any(|end| name.ends_with(end))
        || ["__macosx", "thumbs.db", "desktop.ini"].contains(&name.as_str())
}

/// Whether a file among a program's data is surely a tool's. A `.profile` or a `notes.bak` may be meant.
pub fn is_clutter_among_data(name: &OsStr) -> bool {
    let lower = name.to_string_lossy().to_lowercase();
    is_resource_fork(name)
        || ["~", ".swp", ":zone.identifier"].iter().any(|end| lower.ends_with(end))
        || [".ds_store", ".gitkeep", "thumbs.db", "desktop.ini"].contains(&lower.as_str())
}

/// Whether a file or folder is one that macOS adds to an archive, to hold another's attributes.
pub fn is_resource_fork(name: &OsStr) -> bool {
    name == "__MACOSX" || name.as_encoded_bytes().starts_with(b"._")
}

/// Whether a relative path leads through a hidden folder. Tools keep copies of sources there, so a
/// file in one is never taken for a part of a program unless the program names it.
pub fn is_in_hidden_folder(path: &Path) -> bool {
    let is_hidden = |folder: &Path| {
        folder.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
    };
    path.ancestors().skip(1).any(is_hidden)
}

/// Whether a character is one that POSIX promises every system takes in a file's name.
pub fn is_portable_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || "_.-".contains(c)
}

/// Whether each name in a relative path is portable, and starts with neither `.` nor `-`.
pub fn is_portable(path: &Path) -> bool {
    let mut names = path.iter().map(OsStr::to_string_lossy);
    names.all(|name| !name.starts_with(['.', '-']) && name.chars().all(is_portable_char))
}

/// What a folder holds that a tool filled.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Generated {
    /// Python's bytecode, or the records of an editor or of Git. Nothing runs differently without them.
    Records,
    /// What a build made.
    BuildOutput,
    /// Installed packages, which a program may import.
    Packages,
}

/// The one folder of packages that a runtime finds by its place beside a program.
pub const LOCAL_PACKAGES: &str = "node_modules";
/// The file that marks a Python virtual environment.
pub const ENVIRONMENT_MARK: &str = "pyvenv.cfg";
/// The file that marks a cache, by the Cache Directory Tagging Specification.
const CACHE_MARK: &str = "CACHEDIR.TAG";
/// The folders that a virtual environment is made with.
const ENVIRONMENT_FOLDERS: [&str; 7] =
    ["bin", "etc", "include", "lib", "lib64", "scripts", "share"];

/// Some of these are very large, and `.cph` and `.judge-shards` hold answers.
#[rustfmt::skip]
const RECORD_FOLDERS: [&str; 14] = [
    "__pycache__", ".git", ".hg", ".svn", ".idea", ".vs", ".vscode", ".metadata", ".history",
    ".ipynb_checkpoints", ".gradle", ".ccls-cache", ".cph", ".judge-shards",
];

/// Whether [`generated_given`] could ask about the file at this path.
pub fn is_mark(path: &[u8]) -> bool {
    [ENVIRONMENT_MARK, CACHE_MARK].iter().any(|mark| path.ends_with(mark.as_bytes()))
}

/// Says what a folder on the disk holds, if a tool filled it.
pub fn generated(folder: &Path) -> Option<Generated> {
    generated_given(folder, Path::exists)
}

/// Whether a folder is a virtual environment, or was filled by a tool.
pub fn is_installed(folder: &Path) -> bool {
    folder.is_dir() && (folder.join(ENVIRONMENT_MARK).exists() || generated(folder).is_some())
}

/// Like [`generated`], for a folder in an archive, whose files `exists` knows.
pub fn generated_given(folder: &Path, exists: impl Fn(&Path) -> bool) -> Option<Generated> {
    let name = folder.file_name()?.to_str().unwrap_or_default();
    let is_environment = |folder: &Path| {
        folder.ends_with("venv")
            || folder.ends_with(".venv")
            || exists(&folder.join(ENVIRONMENT_MARK))
    };
    // Beginners save their work in the top folder of an environment, so that one is never skipped.
    let is_of_environment = ENVIRONMENT_FOLDERS.iter().any(|own| own.eq_ignore_ascii_case(name))
        && folder.parent().is_some_and(is_environment);
    match name {
        _ if RECORD_FOLDERS.contains(&name) => Some(Generated::Records),
        LOCAL_PACKAGES | "site-packages" | ".conda" | ".pixi" | ".tox" => Some(Generated::Packages),
        "CMakeFiles" | ".stack-work" => Some(Generated::BuildOutput),
        _ if is_of_environment => Some(Generated::Packages),
        _ if exists(&folder.join(CACHE_MARK)) && !is_environment(folder) => {
            Some(Generated::BuildOutput)
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_folders_that_a_tool_filled_are_generated() {
        let marks = ["ann/env/pyvenv.cfg", "ann/env/CACHEDIR.TAG", "bob/target/CACHEDIR.TAG"];
        let kind = |folder: &str| {
            generated_given(folder.as_ref(), |path| marks.iter().any(|mark| path == *mark))
        };
        assert_eq!(kind("ann/env/Lib"), Some(Generated::Packages));
        assert_eq!(kind("cy/venv/bin"), Some(Generated::Packages));
        assert_eq!(kind("bob/target"), Some(Generated::BuildOutput));
        assert_eq!(kind("bob/__pycache__"), Some(Generated::Records));
        for own in ["ann/env", "ann/env/week1", "ann/lib", "cy/venv", "cy/target"] {
            assert_eq!(kind(own), None, "{own}");
        }
    }

    #[test]
    fn clutter_is_known_in_any_letter_case() {
        for name in [".DS_Store", "Thumbs.db", "a.py~", "~$marks.csv", "1.in:Zone.Identifier"] {
            assert!(is_clutter(name.as_ref()), "{name}");
        }
        assert!(!is_clutter("1.in".as_ref()) && !is_clutter("bak.py".as_ref()));
    }
}
