//! What a caller says about the files that a program is looked for in.

use std::path::Path;

use super::versions::Dates;
use crate::names::distance_from_problem;
use crate::table::Languages;

/// A folder with more sources than this holds a library, and reading it all is not worth the time.
pub const MANY_FILES: usize = 1000;

pub struct ProgramFinder<'a> {
    pub languages: &'a Languages,
    /// The sources and headers, in the order of their names.
    pub files: &'a [SourceFile<'a>],
    pub purpose: Purpose<'a>,
    pub need: &'a Need,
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

/// What the task needs of the file that is graded.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Need {
    /// It must start a program.
    #[default]
    Main,
    /// It must define the function of this name.
    Function(String),
    /// It is called by the problem's grader, whose files have these names.
    Grader(Vec<String>),
    /// It must declare a type that has one of these names, which are those that the tests use.
    Types(Vec<String>),
}

/// What a file's name says about whether it is for the problem. The strongest comes first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Claim {
    /// The file or its folder is named after the problem.
    Named,
    /// The name is near the problem's, or there is only one problem.
    #[default]
    Likely,
    /// It names no problem.
    Unclaimed,
    OtherProblem,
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
    pub claim: Claim,
    /// How far the file's name is from the problem's. The nearest is tried first.
    pub name_distance: u8,
    /// A number that is larger for a later attempt, which takes the place of all earlier work.
    pub attempt: u64,
    pub dates: Dates,
    /// Whether the file was made from another, such as a notebook.
    pub is_converted: bool,
}

impl Fit {
    /// The fit of the file `name` in a folder that is known to be for `problem`.
    pub fn by_name(name: &str, problem: &str) -> Self {
        match distance_from_problem(name, problem) {
            Some(name_distance) => Self { claim: Claim::Named, name_distance, ..Self::default() },
            None => Self { name_distance: u8::MAX, ..Self::default() },
        }
    }
}

impl SourceFile<'_> {
    pub(super) fn depth(&self) -> usize {
        self.name.matches('/').count()
    }
}
