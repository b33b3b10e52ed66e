//! What `tps export CMS` writes: stored tests, a file for each subtask, and a folder of solutions for each verdict.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use judge_base::{Size, Time, clean, text, walk};
use judge_model::Problem;
use serde::Deserialize;
use serde_json::Value;

use super::gen_data::SubtaskTests;
use super::problem_json::{EXPORTED_GRADERS, MARK, ProblemJson, TaskKind, parameters, seconds};
use super::programs::CPP_STANDARD;
use super::solutions::{SolutionVerdict, unknown_verdict};
use super::{cases, subtasks};
use crate::context::LoadContext;
use crate::reading::jury;
use crate::reading::olympiad::Subtask;
use crate::reading::package_files::PackageFiles;

#[derive(Deserialize)]
struct ExportedProblem {
    code: String,
    name: Option<String>,
    #[serde(deserialize_with = "seconds")]
    time_limit: Time,
    /// In bytes.
    memory_limit: f64,
    task_type: TaskKind,
    /// CMS's list of parameters or, in older exports, an object.
    #[serde(default, deserialize_with = "parameters")]
    task_type_params: Value,
    score_precision: Option<u8>,
}

#[derive(Deserialize)]
struct ExportedSubtask {
    score: f64,
    testcases: BTreeSet<String>,
}

/// Other formats have a `problem.json` too, but not with this key.
pub fn is_root(root: &Path) -> bool {
    let file = root.join(MARK);
    let text = || clean::read_text(&file, Size::mib(1));
    root.join("tests").is_dir()
        && file.is_file()
        && text().is_ok_and(|text| text.contains("\"task_type\""))
}

impl ExportedProblem {
    fn into_problem_json(self, files: &PackageFiles) -> Result<ProblemJson> {
        let graders = files.sources_in(EXPORTED_GRADERS);
        let has = |stem: &&str| graders.iter().any(|path| path.with_extension("").ends_with(stem));
        let grader_name = ["grader", "stub"].into_iter().find(has).map(String::from);
        let (task_type_parameters, type_params) = match self.task_type_params {
            older @ Value::Object(_) => (Value::Null, older),
            list => (list, Value::Null),
        };
        Ok(ProblemJson {
            name: self.code,
            title: self.name,
            kind: self.task_type,
            time_limit: self.time_limit,
            memory_limit: self.memory_limit / 1_048_576.0,
            has_grader: Some(grader_name.is_some()),
            grader_name,
            has_checker: Some(files.first_program("checker/checker", &["cpp"])?.is_some()),
            has_manager: None,
            num_processes: None,
            user_io: None,
            score_precision: self.score_precision,
            task_type_parameters,
            type_params,
        })
    }
}

fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

fn with_extension(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let mut paths = walk::entries(folder);
    paths.retain(|path| path.extension().is_some_and(|end| end == extension));
    paths
}

fn read_solutions(problem: &mut Problem, files: &PackageFiles) {
    for folder in walk::entries(&files.root().join("solutions")) {
        if !folder.is_dir() {
            continue;
        }
        let verdict = SolutionVerdict::called(&stem(&folder));
        if verdict == SolutionVerdict::Unknown {
            problem.left_out.push(unknown_verdict(&stem(&folder), &files.label(&folder)));
        }
        for path in walk::entries(&folder) {
            let program = jury::optional(files.program(path));
            if verdict == SolutionVerdict::ModelSolution
                && let Ok(model) = &program
            {
                problem.jury.solver = Some(model.clone());
            }
            jury::add_submission(problem, program, Ok(verdict.expectation()));
        }
    }
}

pub fn load(problem: &mut Problem, context: &LoadContext) -> Result<()> {
    let files = PackageFiles::new(problem, context).with_cpp_standard(CPP_STANDARD);
    let exported: ExportedProblem = files.json(MARK)?.context("there is no problem.json")?;
    let json = exported.into_problem_json(&files).with_context(|| files.label(MARK))?;
    json.apply(problem, EXPORTED_GRADERS, &files).with_context(|| files.label(MARK))?;
    read_solutions(problem, &files);

    let (mut points, mut members) = (Vec::new(), SubtaskTests::new());
    for path in with_extension(&files.root().join("subtasks"), "json") {
        let Some(ExportedSubtask { score, testcases }) = files.json(&path)? else {
            continue;
        };
        points.push((stem(&path), score));
        members.insert(stem(&path), testcases);
    }
    let stored =
        with_extension(&files.root().join("tests"), "in").into_iter().map(|path| stem(&path));
    let mut names: Vec<_> = stored.chain(members.values().flatten().cloned()).collect();
    names.sort_by(|a, b| text::natural(a, b));
    names.dedup();
    for name in names {
        let case = cases::case(problem, &name, cases::not_stored(&name), &files)?;
        problem.tests.cases.push(case);
    }
    let mut members = cases::by_index(members, &problem.tests.cases);
    let subtask = |(stem, points): (String, f64)| {
        let name = stem.split_once('-').map_or(stem.as_str(), |(_index, name)| name).to_owned();
        Subtask { name, points, cases: members.remove(&stem).unwrap_or_default() }
    };
    let listed: Vec<_> = points.into_iter().map(subtask).collect();
    if listed.is_empty() {
        return Ok(());
    }
    subtasks::score(problem, &listed, json.decimals()).with_context(|| files.label("subtasks"))
}
