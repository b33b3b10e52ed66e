//! Tells the TARGETs of a command line from its SUBs, and makes a program of each SUB.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use judge_base::archive;
use judge_formats::store::is_same_program;
use judge_formats::table;
use judge_model::{Problem, Program, Source};

use super::loader::Loader;
use super::namesake;

/// What a command line says about problems and programs.
#[derive(Clone, Default)]
pub struct TypedWords {
    /// The TARGETs and SUBs that follow no flag, in any order.
    pub bare: Vec<PathBuf>,
    /// The SUBs after `-s`.
    pub submissions: Vec<PathBuf>,
    /// The lines after `--cmd`.
    pub commands: Vec<String>,
    /// The language of the SUBs.
    pub language: Option<String>,
}

/// What a bare word is, as far as can be told from it alone.
#[derive(Clone, Copy, PartialEq)]
enum WordKind {
    /// The name of a problem.
    Name,
    File,
    FolderOrZip,
    /// No problem and no path. It may be the label of a jury's submission.
    Unknown,
}

#[derive(Default)]
pub(super) struct SortedWords<'a> {
    pub targets: Vec<&'a Path>,
    /// The bare SUBs, and then those after `-s`.
    pub submissions: Vec<&'a Path>,
}

impl TypedWords {
    /// The paths that were typed. They need not exist.
    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.bare.iter().chain(&self.submissions)
    }

    pub(super) fn command_programs(&self) -> Result<Vec<Program>> {
        let program = |line: &String| {
            ensure!(!line.trim().is_empty(), "--cmd needs a command");
            Ok(Program::new(line, Source::Command(line.clone())))
        };
        self.commands.iter().map(program).collect()
    }
}

impl Loader {
    /// Whether a folder has sources, and nothing that would make it a problem.
    fn is_folder_of_sources(&self, word: &Path) -> bool {
        let folder = self.here.join(word);
        let real = folder.canonicalize().ok();
        let has_sources = [&folder, &folder.join("src")]
            .iter()
            .any(|folder| !namesake::sources_in(folder, &self.languages).is_empty());
        let is_problem = || {
            let listed = self.config.problem_folders();
            real.as_ref() == Some(&self.here)
                || listed.iter().any(|(_, path)| path.canonicalize().ok() == real)
                || table::is_package(&folder)
                || folder.join("tools").exists()
                || table::cases_in(&folder).map_or(true, |cases| !cases.is_empty())
        };
        has_sources && !is_problem()
    }

    /// A name comes before a file, so that the executable `a` does not hide the problem `a`.
    fn word_kind(&self, word: &Path) -> Result<WordKind> {
        let (full, name) = (self.here.join(word), word.to_string_lossy());
        Ok(if self.is_listed(word) {
            WordKind::Name
        } else if full.is_dir() || (full.is_file() && archive::is_archive(&full)) {
            WordKind::FolderOrZip
        } else if full.exists() {
            WordKind::File
        } else if self.unlisted_folder(&name).is_some() || self.unlisted_source(&name)?.is_some() {
            WordKind::Name
        } else {
            WordKind::Unknown
        })
    }

    /// Whether a word is neither a problem's name nor a path.
    pub fn is_unknown(&self, word: &Path) -> Result<bool> {
        Ok(self.word_kind(word)? == WordKind::Unknown)
    }

    /// Unless the command `takes_several` TARGETs, every path after the first one is a SUB.
    pub(super) fn sort_words<'a>(
        &self,
        words: &'a TypedWords,
        takes_several: bool,
    ) -> Result<SortedWords<'a>> {
        let mut sorted = SortedWords::default();
        let mut names_a_problem = false;
        for word in &words.bare {
            names_a_problem |= match self.word_kind(word)? {
                WordKind::Name => true,
                WordKind::FolderOrZip => !self.is_folder_of_sources(word),
                WordKind::File | WordKind::Unknown => false,
            };
        }
        for (at, word) in words.bare.iter().enumerate() {
            let has_every_target = !takes_several && !sorted.targets.is_empty();
            let is_target = match self.word_kind(word)? {
                _ if has_every_target && self.here.join(word).exists() => false,
                WordKind::Name => true,
                WordKind::FolderOrZip if at == 0 && !names_a_problem => true,
                WordKind::FolderOrZip => !self.is_folder_of_sources(word),
                WordKind::File => false,
                // Only a problem can give a label its meaning.
                WordKind::Unknown => sorted.targets.is_empty(),
            };
            if is_target {
                sorted.targets.push(word);
            } else {
                sorted.submissions.push(word);
            }
        }
        sorted.submissions.extend(words.submissions.iter().map(PathBuf::as_path));
        Ok(sorted)
    }

    fn program_at(&self, path: &Path) -> Result<Program> {
        let full = std::path::absolute(self.here.join(path))?;
        let real = full
            .canonicalize()
            .with_context(|| format!("cannot read the submission {}", path.display()))?;
        // `.` and `..` would make a useless label.
        let label =
            if path.file_name().is_some() { path.components().collect() } else { real.clone() };
        let reach = self.config.folder.iter().chain([&self.here]);
        let reach = reach.filter(|folder| real.starts_with(folder)).cloned().collect();
        Ok(Program { reach, ..Program::new(label.to_string_lossy(), Source::Path(full)) })
    }

    /// The program that a SUB names: the file or folder at that path, or else the jury's program
    /// that reports label so, which may lie inside a zip.
    pub fn program(&self, typed: &Path, problem: &Problem) -> Result<Program> {
        let has_label = |program: &&Program| typed == Path::new(&program.label);
        let filed = problem.jury.submissions.iter().map(|filed| &filed.program).find(has_label);
        match (self.program_at(typed), filed) {
            // The package may know the file's language and headers.
            (Ok(program), Some(filed)) if is_same_program(&program, filed) => Ok(filed.clone()),
            (Ok(program), _) => Ok(program),
            (Err(error), _) => {
                filed.or(problem.jury.solver.iter().find(has_label)).cloned().ok_or(error)
            }
        }
    }
}
