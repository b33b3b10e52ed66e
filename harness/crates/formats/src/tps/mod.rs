//! The IOI's Task Preparation System: a task as its authors keep it, and as it is exported for CMS.

mod cases;
mod communication;
mod export;
mod gen_data;
mod solutions;
mod subtasks;

use std::path::Path;

use anyhow::{Context, Result, anyhow, bail};
use serde::de::{DeserializeOwned, Error};
use serde::{Deserialize, Deserializer};
use serde_json::Value;

pub use self::export::{is_root as is_export_root, load as load_export};
use judge_base::{Size, Time, walk};
use judge_model::{Communication, Layout, Problem, Program, Task};

use crate::context::LoadContext;
use crate::olympiad;
use crate::package_files::PackageFiles;

pub const MARK: &str = "problem.json";
const CPP_STANDARD: &str = "gnu++17";
/// How many decimal places a score has, where the task does not say.
const DECIMALS: u8 = 2;

#[derive(Deserialize)]
struct ProblemJson {
    name: String,
    title: Option<String>,
    #[serde(rename = "type")]
    kind: TaskKind,
    time_limit: f64,
    /// In MiB.
    memory_limit: f64,
    has_grader: Option<bool>,
    grader_name: Option<String>,
    has_checker: Option<bool>,
    num_processes: Option<u32>,
    user_io: Option<String>,
    score_precision: Option<u8>,
    /// CMS's list of parameters for the kind of task, which TPS passes on as it is.
    #[serde(default, deserialize_with = "parameters")]
    task_type_parameters: Value,
    /// The same for older versions of CMS, as an object.
    #[serde(default, deserialize_with = "parameters")]
    type_params: Value,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
enum TaskKind {
    Batch,
    Communication,
    OutputOnly,
    TwoSteps,
}

/// CMS's parameters may be written as JSON inside a string.
fn parameters<'de, D: Deserializer<'de>>(from: D) -> Result<Value, D::Error> {
    match Value::deserialize(from)? {
        Value::String(text) if !text.is_empty() => serde_json::from_str(&text)
            .map_err(|error| D::Error::custom(format!("the task type's parameters: {error}"))),
        other => Ok(other),
    }
}

pub fn is_root(root: &Path) -> bool {
    root.join(MARK).is_file() && root.join(subtasks::FILE).is_file()
}

/// Gives nothing if the file is not there.
fn read_json<T: DeserializeOwned>(
    files: &PackageFiles,
    path: impl AsRef<Path>,
) -> Result<Option<T>> {
    let text = files.text(&path)?;
    text.map(|text| serde_json::from_str(&text))
        .transpose()
        .with_context(|| format!("cannot read {}", files.label(path)))
}

/// The program that a command's first word names in `folder`, with or without an extension.
fn program_for(files: &PackageFiles, folder: &str, word: &str) -> Result<Option<Program>> {
    let path = format!("{folder}/{}", word.trim_end_matches(".exe"));
    match files.is_source(path.as_ref()) {
        true => Ok(files.program(path)?.ok()),
        false => files.program_called(&[&path]),
    }
}

impl ProblemJson {
    /// One of CMS's parameters, by its `place` in the list or by how its older name ends.
    fn parameter(&self, place: &str, name_end: &str) -> Option<&Value> {
        let mut named = self.type_params.as_object().into_iter().flatten();
        let older = named.find(|(name, _)| name.ends_with(name_end)).map(|(_, value)| value);
        self.task_type_parameters.pointer(place).or(older)
    }

    /// The file that a batch task uses in place of a standard stream.
    fn stream_file(&self, place: &str, name_end: &str) -> Result<Option<String>> {
        let name = self.parameter(place, name_end).and_then(Value::as_str);
        name.filter(|name| !name.is_empty()).map(walk::plain_name).transpose()
    }

    /// Sets the limits, the graders, the checker and the kind of task. `folder` holds the graders and the manager.
    fn apply(&self, problem: &mut Problem, folder: &str, files: &PackageFiles) -> Result<()> {
        problem.meta.title.clone_from(&self.title);
        problem.timing.margins.is_binding = false;
        let rules = &mut problem.rules;
        rules.limits.time =
            Time::from_seconds(self.time_limit).map_err(|why| anyhow!("time_limit: {why}"))?;
        if !(1.0..=1_048_576.0).contains(&self.memory_limit) {
            bail!("memory_limit must be from 1 MiB to 1024 GiB");
        }
        rules.limits.memory = Size::mib(self.memory_limit as u64);
        rules.build.judge_macro = Some(olympiad::JUDGE_MACRO);
        if self.kind == TaskKind::Batch {
            rules.input_file = self.stream_file("/1/0", "inputfile")?;
            rules.output_file = self.stream_file("/1/1", "outputfile")?;
        }

        let required = |path: String| {
            files.program_called(&[&path])?.with_context(|| format!("there is no {path}.cpp"))
        };
        if self.has_grader.unwrap_or(self.kind != TaskKind::OutputOnly) {
            let stem = self.grader_name.as_deref().unwrap_or("grader");
            let is_grader = |path: &Path| {
                let own = path.file_stem().unwrap_or_default().to_string_lossy();
                files.is_source(path) && own.strip_suffix("lib").unwrap_or(&own) == stem
            };
            let folders = ["", "cpp", "java", "pas", "py"]
                .map(|language| files.root().join(folder).join(language));
            let mut paths: Vec<_> =
                folders.iter().flat_map(|folder| walk::entries(folder)).collect();
            // A header that lies beside the manager is its own. But CMS gives a submission every header of an export.
            let is_shared = |path: &Path| {
                files.is_header(path)
                    && (folder == export::GRADERS
                        || !path.with_file_name("manager.cpp").exists()
                        || path.with_extension("").ends_with(&self.name))
            };
            paths.retain(|path| is_grader(path) || is_shared(path));
            if !paths.iter().any(|path| is_grader(path)) {
                bail!("the task has a grader, but {folder}/ has no file called {stem}");
            }
            rules.graders = olympiad::graders(files, &paths, &walk::plain_name(&self.name)?)?;
        }
        let has_checker = match self.has_checker {
            Some(stated) => stated,
            None => self.kind != TaskKind::Communication || communication::implies_checker(files)?,
        };
        let checker = has_checker.then(|| required("checker/checker".into())).transpose()?;
        rules.checker = olympiad::checker(checker, Layout::Lines);
        rules.task = match self.kind {
            TaskKind::Batch => Task::Batch,
            TaskKind::OutputOnly => Task::OutputOnly,
            TaskKind::TwoSteps => Task::TwoSteps,
            TaskKind::Communication => {
                let manager = required(format!("{folder}/manager"))?;
                let processes = self.parameter("/0", "num_processes").and_then(Value::as_u64);
                let processes = processes.map(|count| count.try_into().unwrap_or(u32::MAX));
                let processes = self.num_processes.or(processes).unwrap_or(1);
                let user_io = self.parameter("/2", "user_io").and_then(Value::as_str);
                let user_io = match self.user_io.as_deref().or(user_io) {
                    Some(stated) => stated,
                    None => communication::implied_user_io(&rules.graders, files)?,
                };
                let task =
                    olympiad::communication(manager, &rules.graders, processes, Some(user_io))?;
                let always_numbered = communication::always_numbers_copies(files)?;
                Task::Communication(Communication { always_numbered, has_checker, ..task })
            }
        };
        Ok(())
    }

    fn decimals(&self) -> Option<u8> {
        Some(self.score_precision.unwrap_or(DECIMALS).min(9))
    }
}

pub fn load(problem: &mut Problem, context: &LoadContext) -> Result<()> {
    let files = PackageFiles::new(problem, context).with_cpp_standard(CPP_STANDARD);
    let json: ProblemJson = read_json(&files, MARK)?.context("there is no problem.json")?;
    json.apply(problem, "grader", &files).with_context(|| files.label(MARK))?;
    let listed = solutions::read_list(problem, &files)?;
    let members = cases::read(problem, json.kind == TaskKind::OutputOnly, &files)?;
    let subtasks = subtasks::read(problem, members, json.decimals(), &files)?;
    solutions::add(problem, &listed, &subtasks, &files)
}
