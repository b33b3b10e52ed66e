//! The teacher's problems and settings, as far as they decide how a class's files are read.

use std::path::{Path, PathBuf};

use judge_languages::{Languages, Need, is_in_any_language};
use judge_model::{Problem, Task};

use crate::names;

pub struct Course<'a> {
    /// The names of the problems to grade.
    pub graded: Vec<String>,
    /// The names of all problems that students may have handed in work for, graded or not.
    pub known: Vec<String>,
    /// Other names that the teacher gave the problems, each with the problem's own.
    pub aliases: Vec<(String, String)>,
    /// The names of the graded problems for which students hand in outputs.
    pub output_only: Vec<String>,
    /// What each graded problem needs of the file that is graded.
    pub(crate) needs: Vec<Need>,
    pub languages: &'a Languages,
    /// The language that `--language` chose, for the files that it can take.
    pub language: Option<&'a str>,
    /// The real paths of the teacher's own files and folders, which are no student's work.
    pub own: Vec<PathBuf>,
    /// Whether the class may be just one student's files, as an autograder is given them.
    pub may_be_one_student: bool,
    /// Whether the user said that it is.
    pub is_one_student: bool,
}

impl<'a> Course<'a> {
    /// `known` names all the problems of the `project`, which is the folder of the teacher's `judge.toml`.
    pub fn new(
        problems: &[Problem],
        known: Vec<String>,
        project: Option<&Path>,
        languages: &'a Languages,
        language: Option<&'a str>,
    ) -> Self {
        let metadata = || problems.iter().map(|problem| &problem.meta);
        let graded: Vec<_> = metadata().map(|meta| meta.name.clone()).collect();
        let others = known.into_iter().filter(|name| !graded.contains(name));
        let aliases = metadata()
            .flat_map(|meta| meta.aliases.iter().map(|alias| (alias.clone(), meta.name.clone())));
        let roots = metadata().map(|meta| meta.archive.as_ref().unwrap_or(&meta.root).clone());
        let solvers = project.map(|project| project.join("solvers"));
        Self {
            known: graded.iter().cloned().chain(others).collect(),
            aliases: aliases.collect(),
            output_only: problems
                .iter()
                .filter(|problem| matches!(problem.rules.task, Task::OutputOnly))
                .map(|problem| problem.meta.name.clone())
                .collect(),
            needs: problems.iter().map(|problem| judge_engine::need_of(&problem.rules)).collect(),
            languages,
            language,
            own: roots.chain(solvers).collect(),
            may_be_one_student: false,
            is_one_student: false,
            graded,
        }
    }

    /// Adds a problem that is only a name by which students call their files.
    pub fn add_name(&mut self, name: String) {
        self.known.push(name.clone());
        self.graded.push(name);
        self.needs.push(Need::Main);
    }

    /// Every name that a problem goes by.
    pub(crate) fn problem_names(&self) -> impl Iterator<Item = &String> + Clone {
        self.known.iter().chain(self.aliases.iter().map(|(alias, _)| alias))
    }

    pub(crate) fn aliases_of(&self, problem: &str) -> impl Iterator<Item = &str> {
        let own = self.aliases.iter().filter(move |(_, owner)| owner == problem);
        own.map(|(alias, _)| alias.as_str())
    }

    /// Those of the teacher's files and folders that lie inside the real path `folder`.
    pub(crate) fn own_below(&self, folder: &Path) -> Vec<&Path> {
        let own = self.own.iter().map(PathBuf::as_path);
        own.filter(|own| own.starts_with(folder) && *own != folder).collect()
    }

    pub(crate) fn names_a_problem(&self, file: &str) -> bool {
        self.problem_names().any(|problem| names::is_called(file, problem))
    }

    pub(crate) fn is_source(&self, path: &Path) -> bool {
        is_in_any_language(self.languages, path)
    }
}
