//! The folder that holds several packages, and the files that they share.

use std::path::{Path, PathBuf};

/// The files with which BAPCtools, CMS, Polygon and the ICPC's tools list a contest's problems.
const MARKS: [&str; 4] = ["contest.yaml", "problems.yaml", "contest.xml", "problemset.yaml"];

pub fn is_marked(folder: &Path) -> bool {
    MARKS.iter().any(|mark| folder.join(mark).is_file())
}

/// The Git repository that the real path `root` lies in, or else its contest's folder. A user's home
/// is neither, even if it is kept in Git, as a download could then link to any of their files.
pub fn repository(root: &Path) -> Option<PathBuf> {
    let home = std::env::home_dir().and_then(|home| home.canonicalize().ok());
    let is_too_wide = |folder: &&Path| {
        folder.parent().is_none() || home.as_ref().is_some_and(|home| home.starts_with(folder))
    };
    let mut above = root.ancestors().take_while(|folder| !is_too_wide(folder));
    let cloned = above.clone().find(|folder| folder.join(".git").exists());
    // A repository that was downloaded as an archive has only these. A package may have its own.
    let is_download = |folder: &&Path| {
        *folder != root
            && [".gitignore", ".gitattributes"].iter().any(|name| folder.join(name).is_file())
    };
    let found = cloned.or_else(|| above.clone().find(is_download));
    found.or_else(|| above.find(|folder| is_marked(folder))).map(Path::to_owned)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::folder;

    #[test]
    fn a_repository_is_known_by_git_or_else_by_a_list_of_problems() {
        let top = folder(&[
            ("a/.git", ""),
            ("a/day/contest.yaml", ""),
            ("b/problems.yaml", ""),
            ("d/.gitignore", ""),
            ("d/p/.gitignore", ""),
        ]);
        let of = |root: &str| repository(&top.path().join(root));
        assert_eq!(of("a/day/p"), Some(top.path().join("a")));
        assert_eq!(of("b/p"), Some(top.path().join("b")));
        assert_eq!(of("d/p"), Some(top.path().join("d")));
        assert!(of("c/p").is_none_or(|found| !found.starts_with(top.path())));
    }
}
