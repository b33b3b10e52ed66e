//! The files that make up a program, and all else that its build depends on.

use std::path::{Path, PathBuf};

use judge_base::{Digest, Fault, Size};
use judge_languages::toolchains::CLASS_PATH_OPTIONS;
use judge_languages::{Language, spare_units};
use judge_model::{BuildRules, Program, ToolLimits};
use serde::{Serialize, Serializer};

use super::BuildFailure;
use super::staged::StagedFiles;
use super::whole::WholeFolder;

/// Where the judge's drivers are staged. Java needs it to be named as their package.
pub const DRIVERS_FOLDER: &str = "judgedriver";
/// Where, in that folder, a suite is staged that is built with the submission.
pub const SUITE_FOLDER: &str = "suite";

/// A program that a row of the language table builds. Its build is a function of this whole value.
#[derive(Clone, Serialize)]
pub struct Sources {
    pub language: String,
    pub files: StagedFiles,
    /// The files that are named on the compiler's command line.
    #[serde(serialize_with = "any_names")]
    pub units: Vec<PathBuf>,
    #[serde(serialize_with = "any_name")]
    pub main: PathBuf,
    /// The class that starts a Java or Kotlin program.
    pub class: String,
    /// The words that start the program through one of the judge's drivers, if it has one.
    pub driver: Vec<String>,
    /// What a suite adds to the class path, after the user's own libraries.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub class_path: Vec<String>,
    /// The staged folder that the program starts in.
    #[serde(serialize_with = "any_optional_name")]
    pub working_folder: Option<PathBuf>,
    /// It is set if the staged files are all that a student or a folder has.
    pub whole: Option<WholeFolder>,
    pub with_trial_inputs: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub start_above: Option<usize>,
    /// Whether code of ours runs first, and says how much of the run is not the program's.
    pub reports_start: bool,
    /// For a submitted folder, each program that it could be.
    #[serde(skip)]
    pub ways_to_run: Vec<Program>,
    /// The `-std=` that a package states for the program.
    pub standard: Option<String>,
    /// A package's macro, which is defined wherever the build line defines `ONLINE_JUDGE`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub judge_macro: Option<&'static str>,
    /// Whether the build must leave the program's assertions on.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub keeps_assertions: bool,
    /// What a package guarantees the compiler. Only failures depend on it, and the cache keeps none.
    #[serde(skip)]
    pub compiler_limits: ToolLimits,
    /// The real paths of the files that the program names and is not given. Only messages use them.
    #[serde(skip)]
    pub closed: Vec<PathBuf>,
    pub grader: Option<JoinedGrader>,
    /// The name of a source that the problem includes, if none of those starts the program.
    #[serde(skip)]
    pub library: Option<String>,
}

/// How a grader's files were joined to a submission's.
#[derive(Clone, serde::Serialize)]
pub struct JoinedGrader {
    /// The name of the grader's main file.
    pub name: String,
    /// Why a failure on a case may not be the submission's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub doubt: Option<String>,
    /// Where the grader's own files are staged.
    #[serde(skip)]
    pub files: Vec<PathBuf>,
    /// The folder that they were read from.
    #[serde(skip)]
    pub folder: PathBuf,
}

/// Serde refuses a path that is not UTF-8, but a student's file may have one.
fn any_name<S: Serializer>(path: &Path, serializer: S) -> Result<S::Ok, S::Error> {
    path.as_os_str().serialize(serializer)
}

fn any_optional_name<S: Serializer>(
    path: &Option<PathBuf>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    any_names(path.as_slice(), serializer)
}

fn any_names<S: Serializer>(paths: &[PathBuf], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(paths.iter().map(|path| path.as_os_str()))
}

impl Sources {
    pub fn new(language: &str, files: StagedFiles, units: Vec<PathBuf>, main: PathBuf) -> Self {
        let (language, class) = (language.to_owned(), String::new());
        Self {
            language,
            files,
            units,
            main,
            class,
            driver: Vec::new(),
            class_path: Vec::new(),
            working_folder: None,
            whole: None,
            with_trial_inputs: false,
            start_above: None,
            reports_start: false,
            ways_to_run: Vec::new(),
            standard: None,
            judge_macro: None,
            keeps_assertions: false,
            compiler_limits: ToolLimits::default(),
            closed: Vec::new(),
            grader: None,
            library: None,
        }
    }

    /// Gives every staged file and folder a new path.
    pub fn move_paths(&mut self, moved: impl Fn(&Path) -> PathBuf) {
        let contents = std::mem::take(&mut self.files.contents);
        self.files.contents =
            contents.into_iter().map(|(path, bytes)| (moved(&path), bytes)).collect();
        let sources = self.units.iter_mut().chain([&mut self.main]);
        for path in sources.chain(&mut self.files.executables).chain(&mut self.working_folder) {
            *path = moved(path);
        }
        for place in self.whole.iter_mut().flat_map(WholeFolder::places) {
            *place = moved(place.as_ref()).into();
        }
    }

    /// Holds a submission to its problem's rules, before any of the problem's files are added.
    pub fn follow_rules(&mut self, rules: &BuildRules) -> Result<(), BuildFailure> {
        (self.compiler_limits, self.judge_macro) = (rules.compiler, rules.judge_macro);
        if let Some(allowed) = rules.languages.as_ref().filter(|ids| !ids.contains(&self.language))
        {
            return Err(BuildFailure::rejected(format!(
                "the problem does not allow {}, only {}",
                self.language,
                allowed.join(", ")
            )));
        }
        let all: u64 = self.files.contents.values().map(|bytes| bytes.len() as u64).sum();
        let size = all.saturating_sub(self.whole.as_ref().map_or(0, |whole| whole.other_bytes));
        match rules.code_size {
            Some(limit) if Size(size) > limit => Err(BuildFailure::rejected(format!(
                "its files hold {size} bytes, over the problem's code limit of {limit}"
            ))),
            _ => Ok(()),
        }
    }

    /// A command line that also finds the headers and libraries of a suite, and those among all of a
    /// hand-in's files.
    pub fn with_own_search_path(&self, line: &[String], row: &Language) -> Vec<String> {
        let mut line = line.to_vec();
        let option = line.iter().position(|word| CLASS_PATH_OPTIONS.contains(&word.as_str()));
        if let Some(list) = option.and_then(|at| line.get_mut(at + 1)) {
            list.extend(self.class_path.iter().map(|place| format!(":{place}")));
        }
        if let (Some(_), Some(add)) = (&self.whole, row.rules.add_own_search_path) {
            add(&mut line, &self.files.contents, &self.main, row.syntax());
        }
        line
    }

    /// The build lines that also name the other sources of a hand-in, in the order to try them.
    pub fn with_spare_units(&self, line: &[String], row: &Language) -> Vec<Vec<String>> {
        let at = line.iter().position(|word| word == "{sources}");
        let (Some(_), Some(at)) = (&self.whole, at) else { return Vec::new() };
        let spare = |has_extension: &dyn Fn(&str) -> bool| {
            let paths =
                spare_units(row, &self.files.contents, &self.units, &self.main, has_extension);
            Vec::from_iter(paths.iter().map(|path| format!("{{dir}}/{}", path.display())))
        };
        let (own, mut additions) = (spare(&|extension| row.has_extension(extension)), Vec::new());
        if !own.is_empty() {
            additions.push(own.clone());
        }
        if line[..at].windows(2).any(|words| words == ["-x", "c++"]) {
            let in_c = spare(&|extension| extension == "c");
            if !in_c.is_empty() {
                // A C file is built as C for a caller that says `extern "C"`, and as C++ by `g++ *.c *.cpp`.
                let words = in_c.iter().flat_map(|path| ["-x", "c", path, "-x", "c++"]);
                let as_c = Vec::from_iter(words.map(String::from));
                additions.extend([[&as_c[..], &own].concat(), [in_c, own].concat()]);
            }
        }
        additions.iter().map(|words| [&line[..=at], words, &line[at + 1..]].concat()).collect()
    }

    pub fn digest(&self) -> Result<Digest, Fault> {
        Digest::of("sources", self)
    }
}
