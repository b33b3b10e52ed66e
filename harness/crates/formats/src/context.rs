//! What every reader is told besides the folder, and how it names the programs that it finds.

use std::path::{Path, PathBuf};

use anyhow::Result;
use judge_base::walk::Bounds;
use judge_languages::{Language, Languages, is_any_header, is_in_any_language, languages_of};
use judge_model::{Problem, Program, Source};

/// The folders beside loose cases that hold programs, and never cases.
pub(crate) const PROGRAM_FOLDERS: [&str; 2] = ["tools", "submissions"];

#[derive(Clone, Copy)]
pub struct LoadContext<'a> {
    pub languages: &'a Languages,
    /// The real path below which links may lead, and the problem's programs may include sources.
    pub reach: &'a Path,
    /// The real paths of other folders into which they may lead, such as those that the user has opened.
    pub shared: &'a [PathBuf],
    /// The zip that the folder was unpacked from, as the user would name it.
    pub archive: Option<&'a Path>,
    /// The real paths of folders that hold no cases, such as a class's submissions.
    pub not_cases: &'a [PathBuf],
    /// If unset, a Kattis package is judged as the system that it shows signs of would judge it.
    pub dialect: Option<Dialect>,
    /// Runs a script of the package in the sandbox, and gives what it printed.
    pub run_script: &'a dyn Fn(&Program) -> Result<String>,
}

impl LoadContext<'_> {
    pub(crate) fn bounds(&self) -> Bounds<'_> {
        Bounds { own: self.reach, shared: self.shared }
    }

    /// The folders from which the problem's programs may include sources.
    pub(crate) fn source_folders(&self) -> Vec<PathBuf> {
        [&[self.reach.to_owned()], self.shared].concat()
    }

    pub fn is_source(&self, path: &Path) -> bool {
        is_in_any_language(self.languages, path)
    }

    /// The language that a source's extension names.
    pub(crate) fn language_of(&self, path: &Path) -> Option<&Language> {
        self.languages.get(*languages_of(self.languages, path).first()?)
    }

    /// A source's text, with spaces in place of its comments.
    pub(crate) fn without_comments(&self, path: &Path, source: &str) -> String {
        self.language_of(path).unwrap_or(&Language::default()).syntax().without_comments(source)
    }

    /// Whether sources may include the file, though it is no program itself.
    pub fn is_header(&self, path: &Path) -> bool {
        !self.is_source(path) && is_any_header(self.languages, path)
    }
}

/// The systems that read Kattis packages, each in its own way.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Dialect {
    Kattis,
    Domjudge,
    Bapctools,
}

impl std::fmt::Display for Dialect {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(match self {
            Self::Kattis => "Kattis",
            Self::Domjudge => "DOMjudge",
            Self::Bapctools => "BAPCtools",
        })
    }
}

/// What reports call the problem's program at `path`.
pub(crate) fn label_in(problem: &Problem, path: &Path, context: &LoadContext) -> String {
    let here = std::env::current_dir().unwrap_or_default();
    let inside = context.archive.zip(path.strip_prefix(&problem.meta.root).ok());
    let path = inside.map_or(path.to_owned(), |(archive, inside)| archive.join(inside));
    path.strip_prefix(here).unwrap_or(&path).to_string_lossy().into_owned()
}

/// A program that the user wrote or named, which may include sources from below `reach`.
pub fn own_program(path: &Path, reach: &Path) -> Program {
    let here = std::env::current_dir().unwrap_or_default();
    let label =
        path.strip_prefix(here).ok().filter(|rest| rest.file_name().is_some()).unwrap_or(path);
    Program {
        reach: vec![reach.to_owned()],
        ..Program::new(label.to_string_lossy(), Source::Path(path.to_owned()))
    }
}
