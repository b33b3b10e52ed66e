//! The folders that the XDG Base Directory Specification gives the judge.

use std::path::PathBuf;

/// The judge's folder below the one that an XDG `variable` names, or else below `in_home`.
pub fn xdg_folder(variable: &str, in_home: &str) -> Option<PathBuf> {
    let set = |name| std::env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute());
    Some(set(variable).or_else(|| Some(set("HOME")?.join(in_home)))?.join("judge"))
}
