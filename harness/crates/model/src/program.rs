//! Something to build and run: a submission, or one of a problem's tools.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::{Path, PathBuf};

use judge_base::contents;
use serde::{Serialize, Serializer};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Source {
    /// A source file, a folder of sources, a cargo crate or an executable.
    Path(PathBuf),
    /// A command line, as the user typed it.
    Command(String),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Program {
    /// What reports call the program. It ends with the file's or folder's name.
    pub label: String,
    pub source: Source,
    /// A row of the language table, where the extension does not decide.
    pub language: Option<String>,
    /// A row that takes the place of the usual one, where its toolchain is there.
    pub language_if_installed: Option<String>,
    /// The `-std=` that a package states for the program, in place of its language's.
    pub standard: Option<String>,
    /// The file of a folder that starts the program, where its name does not decide.
    pub entry: Option<String>,
    /// Files that are compiled together with a program of one file.
    pub companions: Vec<PathBuf>,
    /// Files that a package's own scripts would write before a build, with their paths and text.
    pub added_files: Vec<(PathBuf, String)>,
    /// Folders besides its own from which it may include source files.
    pub reach: Vec<PathBuf>,
    /// Folders searched for a header that is not beside the source, such as testlib.h.
    pub header_dirs: Vec<PathBuf>,
    /// Whether the program may use nothing but its own file or folder.
    pub alone: bool,
    /// The folder of a student's work that holds the source. The program runs in a copy of it all.
    pub hand_in: Option<PathBuf>,
    /// Whether it also gets those of its files that are named like a trial run's input.
    pub with_trial_inputs: bool,
    /// How many folders above its main file it starts. If this is not set, it starts beside that file,
    /// and what lies in the folders above is linked there.
    pub start_above: Option<usize>,
    /// Whether its folder's `build` and `run` scripts take the place of a language.
    pub has_scripts: bool,
    /// Whether the files of its folder count only if their names are portable.
    pub limits_names: bool,
    pub constants: Constants,
}

impl Program {
    pub fn new(label: impl Into<String>, source: Source) -> Self {
        Self {
            label: label.into(),
            source,
            language: None,
            standard: None,
            entry: None,
            companions: Vec::new(),
            added_files: Vec::new(),
            reach: Vec::new(),
            header_dirs: Vec::new(),
            alone: false,
            hand_in: None,
            with_trial_inputs: false,
            start_above: None,
            language_if_installed: None,
            has_scripts: false,
            limits_names: false,
            constants: Constants::default(),
        }
    }

    /// Tells programs apart within one run of the judge.
    pub fn id(&self) -> u64 {
        BuildHasherDefault::<DefaultHasher>::default().hash_one(self)
    }

    pub fn path(&self) -> Option<&Path> {
        match &self.source {
            Source::Path(path) => Some(path),
            Source::Command(_) => None,
        }
    }
}

/// Only the builder knows which files a program is made of, so a digest gets a mark in its place.
impl Serialize for Program {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map([(contents::PROGRAM_KEY, self.id())])
    }
}

/// All the files that a program is built from, by their paths below one folder.
#[derive(Clone)]
pub struct SourceTree {
    /// This is empty for a program with its own `build` and `run` scripts.
    pub language: String,
    pub files: std::collections::BTreeMap<PathBuf, Vec<u8>>,
    /// The files that the program, or its own scripts, may start.
    pub executables: Vec<PathBuf>,
    /// The files that are named on the compiler's command line.
    pub units: Vec<PathBuf>,
    pub main: PathBuf,
    /// The class that starts a Java or Kotlin program.
    pub class: String,
}

/// What one of a problem's own programs is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Checker,
    Interactor,
    Manager,
    /// It scores a group of a Kattis package.
    Grader,
    Validator,
    Generator,
    /// It gives the answers.
    Reference,
    Solver,
}

impl std::fmt::Display for Role {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(match self {
            Self::Checker => "checker",
            Self::Interactor => "interactor",
            Self::Manager => "manager",
            Self::Grader => "grader",
            Self::Validator => "validator",
            Self::Generator => "generator",
            Self::Reference => "reference",
            Self::Solver => "solver",
        })
    }
}

/// Values that replace `{{name}}` in a package's sources.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize)]
pub struct Constants(pub Vec<(String, String)>);

impl Constants {
    pub fn fill(&self, text: &str) -> String {
        let mut filled = String::new();
        // One pass, so that a value is never filled in itself.
        for piece in text.split_inclusive("}}") {
            let named = piece.strip_suffix("}}").and_then(|piece| piece.rsplit_once("{{"));
            let value = |name| self.0.iter().find(|(known, _)| known == name);
            match named.and_then(|(before, name)| Some((before, value(name)?))) {
                Some((before, (_, value))) => filled.extend([before, value]),
                None => filled.push_str(piece),
            }
        }
        filled
    }
}

/// The problem's own code, which holds `main` and is built with each submission of its language.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Graders {
    /// The sources and headers of every language, each with the name that the compiler sees.
    #[serde(serialize_with = "contents::of_named_paths")]
    pub files: Vec<(String, PathBuf)>,
    /// The module that a grader most likely imports the submission as, which is usually the problem's name.
    pub submission_name: Option<String>,
}

/// Files that a problem adds to every submission.
#[derive(Clone, Debug, Default, Serialize)]
pub struct IncludedFiles {
    /// By language, or `default` for any other.
    #[serde(serialize_with = "contents::of_named_paths")]
    pub folders: Vec<(String, PathBuf)>,
    /// The sources in them that start a program, and so are graders.
    #[serde(skip)]
    pub drivers: Vec<PathBuf>,
    /// Whether the files count only if their names are portable.
    pub limits_names: bool,
    pub constants: Constants,
}

impl IncludedFiles {
    /// Whether the file with this path below its language's folder is added.
    pub fn counts(&self, name: &Path) -> bool {
        !self.limits_names || judge_base::skip::is_portable(name)
    }

    pub fn folder_for(&self, language: &str) -> Option<&Path> {
        let named = |wanted: &str| self.folders.iter().find(|(id, _)| id == wanted);
        named(language).or_else(|| named("default")).map(|(_, folder)| folder.as_path())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn constants_are_filled_in_once_and_unknown_ones_stay() {
        let constants = Constants(vec![("n".into(), "{{m}}".into()), ("m".into(), "7".into())]);
        assert_eq!(constants.fill("{{{m}}, {{n}}, {{k}}}"), "{7, {{m}}, {{k}}}");
    }
}
