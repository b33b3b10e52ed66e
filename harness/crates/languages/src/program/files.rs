//! What a caller says about the files that a program is looked for in.

use std::path::Path;

use crate::table::Languages;

/// A folder with more sources than this holds a library, and reading it all is not worth the time.
pub const MANY_FILES: usize = 1000;

pub struct ProgramFinder<'a> {
    pub languages: &'a Languages,
    /// The sources and headers, in the order of their names.
    pub files: &'a [SourceFile<'a>],
    pub purpose: Purpose<'a>,
    /// Gives a file's text.
    pub read: &'a dyn Fn(&Path) -> String,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Purpose<'a> {
    /// Someone's work on the problem of this name. It may lie among drafts and scraps.
    Submission(&'a str),
    /// One of a problem's own programs. Every source counts, as it does on other judges.
    Packaged,
}

pub struct SourceFile<'a> {
    pub path: &'a Path,
    /// The file's path within the folder or the hand-in.
    pub name: &'a str,
    /// A header has no language.
    pub language: Option<&'a str>,
    /// Only files with the same root can be built together. One with none stands alone.
    pub root: Option<&'a Path>,
    /// Only a file with a fit may start the program.
    pub fit: Option<Fit>,
}

/// What the caller knows of a file that may start the program.
#[derive(Clone, Copy, Debug, Default)]
pub struct Fit {
    /// How far the file's name is from the problem's. The nearest is preferred.
    pub name_distance: u8,
    /// What to say if that decides.
    pub name_reason: &'static str,
    /// A number that is larger for a later attempt.
    pub attempt: u64,
    /// Whether the file was made from another, such as a notebook.
    pub is_converted: bool,
}

impl SourceFile<'_> {
    pub(super) fn depth(&self) -> usize {
        self.name.matches('/').count()
    }
}
