//! Helps the unit tests read packages that are a few lines of text.

use std::path::Path;

use anyhow::Result;
use judge_languages::built_in_languages;
use judge_model::Problem;
use tempfile::TempDir;

use crate::context::LoadContext;
use crate::reading::yaml::YamlFile;
use crate::table;

/// A folder with these files, each given as its path and its text.
pub fn folder(files: &[(&str, &str)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }
    folder
}

pub fn load_folder(root: &Path) -> Result<Problem> {
    let (root, languages) = (root.canonicalize()?, built_in_languages());
    let context = LoadContext {
        languages: &languages,
        reach: &root,
        shared: &[],
        archive: None,
        not_cases: &[],
        dialect: None,
        run_script: &|_| anyhow::bail!("these tests run nothing"),
    };
    table::load("p", &root, &context)
}

/// The problem in a folder of these files, which is gone again on return.
pub fn load(files: &[(&str, &str)]) -> Result<Problem> {
    load_folder(folder(files).path())
}

pub fn refusal(files: &[(&str, &str)]) -> String {
    format!("{:#}", load(files).unwrap_err())
}

pub fn yaml(text: &str) -> YamlFile {
    YamlFile::parse("a.yaml".into(), text).unwrap()
}

pub fn words(text: &str) -> Vec<String> {
    text.split_whitespace().map(String::from).collect()
}

/// Each case's name, and after it the arguments of its generator.
pub fn cases(problem: &Problem) -> Vec<String> {
    let show = |case: &judge_model::Case| {
        let args = case.input.recipe().map(|recipe| recipe.args.clone()).unwrap_or_default();
        [vec![case.name.to_string()], args].concat().join(" ")
    };
    problem.tests.cases.iter().map(show).collect()
}

/// Each subtask's name, rule, points and cases.
pub fn subtasks(problem: &Problem) -> Vec<String> {
    let show = |subtask: judge_model::SubtaskCases| {
        let group = subtask.group;
        format!("{} {:?} {} {:?}", group.name, group.rule, group.max_score, subtask.cases)
    };
    problem.tests.subtasks().into_iter().map(show).collect()
}
