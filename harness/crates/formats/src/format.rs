//! What a package format tells the table about itself.

use std::path::Path;

use anyhow::Result;
use judge_model::{JurySubmission, Problem};

use crate::context::LoadContext;
use crate::export::{Description, Export, ExportedPackage};

pub struct PackageFormat {
    pub name: &'static str,
    /// The files that mark a package's root, by which one is noticed among loose cases.
    pub marks: &'static [&'static str],
    /// Whether a folder is the root of such a package. Another format may use the same marks.
    pub is_root: fn(&Path) -> bool,
    /// The folders of its cases and programs. A TARGET within one of them means the package.
    pub folders: &'static [&'static str],
    /// Fills in a problem that has only its name and its root.
    pub load: fn(&mut Problem, &LoadContext) -> Result<()>,
    /// Adds the title, statements and credits that a folder has in this format's places.
    pub describe: Option<fn(&Path, &mut Description) -> Result<()>>,
    /// One for each version of the format that can be exported.
    pub writers: &'static [PackageWriter],
}

type ListSubmissions = fn(&Export) -> Result<Vec<JurySubmission>>;

pub struct PackageWriter {
    /// The value of `--format`.
    pub name: &'static str,
    pub help: &'static str,
    /// Lists the submissions whose results `write` needs, if it needs any.
    pub submissions_to_grade: Option<ListSubmissions>,
    /// An error says what in the problem the format cannot express.
    pub write: fn(&Export, &mut ExportedPackage) -> Result<()>,
}
