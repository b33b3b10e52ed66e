//! Test cases, and where their files come from.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use judge_base::{contents, text};
use serde::{Serialize, Serializer};

use crate::{CaseFolder, Comparison, Program};

/// Its serialized form is what a verdict on it depends on, so a case can be renamed and keep its results.
#[derive(Clone, Debug, Serialize)]
pub struct Case {
    #[serde(skip)]
    pub name: Arc<str>,
    pub input: CaseFile,
    pub answer: CaseFile,
    /// Whether students may see the case.
    #[serde(skip)]
    pub sample: bool,
    /// The index of an earlier case with the same files and settings, whose result this one shares.
    #[serde(skip)]
    pub same_as: Option<usize>,
    pub options: Option<Arc<CaseOptions>>,
}

/// What a case has besides its input and its answer. Some packages give these to a whole group.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct CaseOptions {
    /// The submission's arguments.
    pub args: Vec<String>,
    /// Extra arguments for the checker and the interactor.
    pub checker_args: Vec<String>,
    /// Replaces the problem's built-in comparison.
    pub comparison: Option<Comparison>,
    /// Replaces the problem's way of asking its validators, as a subtask's constraints do.
    pub validator_calls: Option<Vec<ValidatorCall>>,
    /// More right answers, besides the case's own. The one that earns the most counts.
    #[serde(serialize_with = "contents_of_each", skip_serializing_if = "Vec::is_empty")]
    pub other_answers: Vec<PathBuf>,
    /// What is copied into the working folder.
    pub files: Option<CaseFolder>,
    /// What the submission must leave there.
    pub answer_files: Option<CaseFolder>,
    /// The code that the submission must exit with.
    pub exit_code: i32,
    /// Whether the case has no answer, and is judged by its exit code and its files alone.
    pub ignores_output: bool,
    /// Whether the input is empty only because the case has none.
    #[serde(skip)]
    pub has_no_input: bool,
    /// The files and folders beside a loose case that these come from.
    #[serde(skip)]
    pub read_from: Vec<PathBuf>,
    /// The unit test that the case is, as its runner knows it: an id, or a statement.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub test: Option<String>,
    pub scores: ScorePolicy,
}

fn contents_of_each<S: Serializer>(paths: &[PathBuf], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(paths.iter().map(|path| contents::Contents(path)))
}

impl CaseOptions {
    /// Whether more of a run is judged than what it prints.
    pub fn checks_ending(&self) -> bool {
        self.exit_code != 0 || self.answer_files.is_some()
    }

    /// Every file and folder that these stand for.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        let folders = self.files.iter().chain(&self.answer_files);
        self.read_from.iter().map(PathBuf::as_path).chain(folders.flat_map(CaseFolder::paths))
    }

    /// The arguments, as they would be typed in a shell.
    pub fn typed_args(&self) -> String {
        Vec::from_iter(self.args.iter().map(|arg| text::shell_word(arg))).join(" ")
    }

    /// Names what these ask of a submission beyond an input and an output, if anything.
    pub fn command_line_part(&self) -> Option<&'static str> {
        let parts = [
            (!self.args.is_empty(), "arguments"),
            (self.files.is_some(), "files to start with"),
            (self.answer_files.is_some(), "files to leave"),
            (self.exit_code != 0, "an exit code"),
        ];
        parts.into_iter().find(|(has, _)| *has).map(|(_, name)| name)
    }
}

/// What a checker's score for a case means.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub enum ScorePolicy {
    /// The checker may give a score or not.
    #[default]
    Free,
    /// The score in `score.txt` counts even for a rejected output, as on DOMjudge.
    KeptIfRejected,
    /// Testlib's points have no maximum, and are added up as they are.
    Unbounded,
    Ignored,
    /// To give a score is the checker's fault.
    Refused,
    /// An accepted output must get points.
    Required,
    /// The case is worth this many points, and to give more is the checker's fault.
    AtMost(f64),
    /// The checker's points are out of this many.
    OutOf(f64),
}

/// The flag by which a validator is told the subtask, as under testlib.
pub const GROUP_FLAG: &str = "--group";

/// One run of a validator on an input. A case in several subtasks may have one for each.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct ValidatorCall {
    /// An index into the problem's validators.
    pub validator: usize,
    pub args: Vec<String>,
    /// Environment variables, each as `NAME=VALUE`.
    pub variables: Vec<String>,
    /// The name under which the input is also put in the validator's working folder.
    pub input_file: Option<String>,
}

impl ValidatorCall {
    pub fn new(validator: usize, args: Vec<String>) -> Self {
        Self { validator, args, ..Self::default() }
    }

    /// A call of each of the `validators`, all with the same arguments.
    pub fn of_each(validators: &[Program], args: &[String]) -> Vec<Self> {
        (0..validators.len()).map(|validator| Self::new(validator, args.to_vec())).collect()
    }
}

/// A case's input or its answer.
#[derive(Clone, Debug, Serialize)]
pub enum CaseFile {
    File(#[serde(serialize_with = "contents::of_path")] PathBuf),
    Recipe(Arc<Recipe>),
    /// The file's contents, which a package keeps inside another file.
    Text(Arc<str>),
    /// The case lacks this file, for the reason given.
    Missing(#[serde(skip)] String),
}

/// A program whose output is the file. A program that makes an answer reads the case's input,
/// unless it is a generator that writes the answer to a `file`.
#[derive(Clone, Debug, Serialize)]
pub struct Recipe {
    pub program: Program,
    pub args: Vec<String>,
    /// The file that a generator writes, if it does not print the input.
    pub file: Option<String>,
    /// Whether what it prints counts if it does not write that file.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub may_print: bool,
    /// The text that goes before a generator's output, and the text that goes after it.
    pub frame: [String; 2],
    /// The files that a generator finds in its working folder, each with its path there.
    #[serde(serialize_with = "contents::of_named_paths", skip_serializing_if = "Vec::is_empty")]
    pub given: Vec<(String, PathBuf)>,
}

impl Recipe {
    pub fn new(program: Program, args: Vec<String>) -> Self {
        Self {
            program,
            args,
            file: None,
            may_print: false,
            frame: Default::default(),
            given: Vec::new(),
        }
    }
}

impl Case {
    pub fn new(name: &str, input: CaseFile, answer: CaseFile) -> Self {
        Self { name: name.into(), input, answer, sample: false, same_as: None, options: None }
    }

    /// A case that has an input, and no answer yet.
    pub fn unanswered(name: &str, input: PathBuf) -> Self {
        Self::new(name, CaseFile::File(input), CaseFile::Missing(String::new()))
    }

    /// The input and the answer.
    pub fn files(&self) -> [&CaseFile; 2] {
        [&self.input, &self.answer]
    }

    pub fn scores_mut(&mut self) -> &mut ScorePolicy {
        &mut Arc::make_mut(self.options.get_or_insert_default()).scores
    }

    pub fn options(&self) -> &CaseOptions {
        static NONE: std::sync::LazyLock<CaseOptions> =
            std::sync::LazyLock::new(CaseOptions::default);
        self.options.as_deref().unwrap_or(&NONE)
    }
}

impl CaseFile {
    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::File(path) => Some(path),
            _ => None,
        }
    }

    pub fn recipe(&self) -> Option<&Recipe> {
        match self {
            Self::Recipe(recipe) => Some(recipe),
            _ => None,
        }
    }
}
