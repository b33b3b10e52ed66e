//! The data files beside one of a problem's own programs, which it may open as it did at home.
//!
//! Only those that its sources name come along. The rest may be large, and a grader's files can be
//! read by the submission that it runs with.

use std::path::Path;

use judge_base::skip::is_clutter;
use judge_base::{Size, walk};
use judge_languages::{Language, extension_of, is_in_any_language};
use walkdir::WalkDir;

use super::staged::StagedFiles;
use super::{BuildFailure, Builder};

/// A file or folder that holds more than this is no tool's data.
const MAX_SIZE: Size = Size::mib(32);
const MAX_FILES: usize = 2000;

/// Whether `code` has `name` as a path or a part of one. A plain word must stand in quotes.
fn names(code: &str, name: &str) -> bool {
    code.match_indices(name).any(|(at, _)| {
        let around = [code[..at].chars().next_back(), code[at + name.len()..].chars().next()];
        around.into_iter().all(|next| match next {
            Some('"' | '\'' | '`' | '/') => true,
            Some(next) if next.is_alphanumeric() || "_-.".contains(next) => false,
            _ => name.contains('.'),
        })
    })
}

impl Builder {
    /// Stages, beside `main`, what lies in `folder` and is named by one of the sources among `files`.
    pub(super) fn add_named_neighbours(
        &self,
        files: &mut StagedFiles,
        main: &Path,
        folder: &Path,
        row: &Language,
    ) -> Result<(), BuildFailure> {
        let is_unit = |path: &&Path| *path == main || row.has_extension(extension_of(path));
        let units = files.contents.keys().map(|path| path.as_path()).filter(is_unit);
        let code: String =
            units.map(|path| row.syntax().without_comments(&files.text(path))).collect();
        for neighbour in walk::entries(folder) {
            let name = neighbour.file_name().unwrap_or_default();
            if is_clutter(name) || !names(&code, &name.to_string_lossy()) {
                continue;
            }
            let Ok(real) = neighbour.canonicalize() else { continue };
            if neighbour.is_symlink() || (real.is_dir() && self.access.holds_cases(&real)) {
                continue;
            }
            let entries = WalkDir::new(&neighbour).max_depth(walk::MAX_DEPTH).into_iter().flatten();
            let is_data = |entry: &walkdir::DirEntry| {
                entry.file_type().is_file()
                    && !row.is_source(entry.path())
                    && !is_in_any_language(&self.languages, entry.path())
            };
            let data: Vec<_> = entries.filter(is_data).take(MAX_FILES + 1).collect();
            let size: u64 =
                data.iter().flat_map(|entry| entry.metadata()).map(|data| data.len()).sum();
            if data.len() > MAX_FILES || size > MAX_SIZE.0 {
                continue;
            }
            for entry in data {
                let below = entry.path().strip_prefix(folder).unwrap_or(entry.path());
                files.add(main.with_file_name(below), entry.path(), false)?;
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_is_named_whole_and_a_plain_word_only_in_quotes() {
        assert!(names("grep -qx $w words.txt", "words.txt") && names("open('lists/a')", "lists"));
        assert!(
            !names("open('more_words.txt')", "words.txt") && !names("for a in lists:", "lists")
        );
    }
}
