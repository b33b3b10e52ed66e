//! `problem.json`: a task's kind, its limits, its graders and its checker.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use judge_base::{Size, Time, walk};
use judge_model::{Communication, Layout, Problem, Task};
use serde::de::Error;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use super::{communication, programs, scripts};
use crate::reading::olympiad;
use crate::reading::package_files::PackageFiles;

/// The folder of the graders and the manager, in what `tps export CMS` writes.
pub const EXPORTED_GRADERS: &str = "graders";
pub const MARK: &str = "problem.json";
/// How many decimal places a score has, where the task does not say.
const DECIMALS: u8 = 2;

#[derive(Deserialize)]
pub struct ProblemJson {
    pub name: String,
    pub title: Option<String>,
    #[serde(rename = "type")]
    pub kind: TaskKind,
    #[serde(deserialize_with = "seconds")]
    pub time_limit: Time,
    /// In MiB.
    pub memory_limit: f64,
    pub has_grader: Option<bool>,
    pub grader_name: Option<String>,
    pub has_checker: Option<bool>,
    pub has_manager: Option<bool>,
    pub num_processes: Option<u32>,
    pub user_io: Option<String>,
    pub score_precision: Option<u8>,
    /// CMS's list of parameters for the kind of task, which TPS passes on as it is.
    #[serde(default, deserialize_with = "parameters")]
    pub task_type_parameters: Value,
    /// The same for older versions of CMS, as an object.
    #[serde(default, deserialize_with = "parameters")]
    pub type_params: Value,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
pub enum TaskKind {
    Batch,
    Communication,
    OutputOnly,
    TwoSteps,
}

pub fn seconds<'de, D: Deserializer<'de>>(from: D) -> Result<Time, D::Error> {
    Time::from_seconds(f64::deserialize(from)?).map_err(D::Error::custom)
}

/// CMS's parameters may be written as JSON inside a string.
pub fn parameters<'de, D: Deserializer<'de>>(from: D) -> Result<Value, D::Error> {
    match Value::deserialize(from)? {
        Value::String(text) if !text.is_empty() => {
            serde_json::from_str(&text).map_err(D::Error::custom)
        }
        other => Ok(other),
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

    /// The graders in `folder` and in its folders for each language, with the headers that they share.
    fn grader_files(&self, folder: &str, files: &PackageFiles) -> Result<Vec<PathBuf>> {
        let stem = self.grader_name.as_deref().unwrap_or("grader");
        let is_grader = |path: &Path| {
            let own = path.file_stem().unwrap_or_default().to_string_lossy();
            files.is_source(path) && own.strip_suffix("lib").unwrap_or(&own) == stem
        };
        let folders = ["", "cpp", "java", "pas", "py"]
            .map(|language| files.root().join(folder).join(language));
        let mut paths: Vec<_> = folders.iter().flat_map(|folder| walk::entries(folder)).collect();
        // A header that lies beside the manager is its own. But CMS gives a submission every header of an export.
        let is_shared = |path: &Path| {
            files.is_header(path)
                && (folder == EXPORTED_GRADERS
                    || !path.with_file_name("manager.cpp").exists()
                    || path.with_extension("").ends_with(&self.name))
        };
        paths.retain(|path| is_grader(path) || is_shared(path));
        if !paths.iter().any(|path| is_grader(path)) {
            bail!("the task has a grader, but {folder}/ has no file called {stem}");
        }
        Ok(paths)
    }

    /// Sets the limits, the graders, the checker and the kind of task. `folder` holds the graders and the manager.
    pub fn apply(&self, problem: &mut Problem, folder: &str, files: &PackageFiles) -> Result<()> {
        problem.meta.title.clone_from(&self.title);
        problem.timing.margins.is_binding = false;
        let rules = &mut problem.rules;
        rules.limits.time = self.time_limit;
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
            let tool = files.first_program(&path, &["cpp"])?;
            programs::as_made(tool.with_context(|| format!("there is no {path}.cpp"))?, files)
        };
        if self.has_grader.unwrap_or(self.kind != TaskKind::OutputOnly) {
            let paths = self.grader_files(folder, files)?;
            rules.graders = olympiad::graders(files, &paths, &walk::plain_name(&self.name)?)?;
        }
        let has_checker = match self.has_checker {
            Some(stated) => stated,
            None => self.kind != TaskKind::Communication || communication::implies_checker(files)?,
        };
        let checker = if has_checker { Some(required("checker/checker".into())?) } else { None };
        let own_check =
            scripts::own_check(checker.as_ref(), self.kind == TaskKind::Communication, files)?;
        let has_checker = has_checker || own_check.is_some();
        // With a manager and no checker, TPS takes whatever was printed for the score.
        let is_managed = self.kind == TaskKind::Communication;
        if !has_checker && self.has_manager.is_some_and(|stated| stated != is_managed) {
            bail!(
                "with no checker, has_manager must be true for a Communication task and no other"
            );
        }
        rules.checker = olympiad::checker(own_check.or(checker), Layout::Lines);
        let unused: &[_] = match self.kind {
            TaskKind::Batch | TaskKind::OutputOnly => &["run.judge.two-steps.sh"],
            TaskKind::TwoSteps => &["run.judge.batch.sh"],
            TaskKind::Communication => &["run.judge.batch.sh", "run.judge.two-steps.sh"],
        };
        scripts::ensure_usual_runs(unused, files)?;
        problem.notes.extend(scripts::notes_on_unfollowed(files)?);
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
                let stated = self.user_io.as_deref().or(user_io);
                let user_io = stated.unwrap_or(communication::usual_user_io(files)?);
                let is_channel_open = stated.is_none();
                let task =
                    olympiad::communication(manager, &rules.graders, processes, Some(user_io))?;
                let always_numbered = communication::always_numbers_copies(files)?;
                Task::Communication(Communication {
                    is_channel_open,
                    always_numbered,
                    has_checker,
                    ..task
                })
            }
        };
        Ok(())
    }

    pub fn decimals(&self) -> Option<u8> {
        Some(self.score_precision.unwrap_or(DECIMALS).min(9))
    }
}
