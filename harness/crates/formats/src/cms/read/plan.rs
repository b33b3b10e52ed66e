//! The cases and subtasks that a task's `gen/` folder lists, in whichever of its two languages.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, ensure};
use judge_base::text;
use judge_model::{CaseFile, Program, Recipe};

use crate::reading::olympiad::{MAX_CASES, Subtask};
use crate::reading::package_files::PackageFiles;

/// The name under which task-maker puts the input in a validator's working folder.
pub const VALIDATED_FILE: &str = "tm_validation_file";

#[derive(Default)]
pub struct CasePlan {
    /// How each input is made, if the package does not store it.
    pub inputs: Vec<CaseFile>,
    pub subtasks: Vec<PlannedSubtask>,
    /// The declared validators that cannot be run, by name, each with the reason.
    pub lost_validators: BTreeMap<String, String>,
}

#[derive(Default)]
pub struct PlannedSubtask {
    pub name: Option<String>,
    pub points: f64,
    pub cases: BTreeSet<usize>,
    /// The names of the subtasks whose cases it also holds, or `*` for all.
    pub dependencies: Vec<String>,
    /// Its validator with the arguments, where that is not `gen/validator`.
    pub validator: Option<(Program, Vec<String>)>,
}

impl CasePlan {
    pub fn open_subtask(&mut self, points: &str) -> Result<()> {
        let number = points.parse().ok().filter(|points| (0.0..=1e9).contains(points));
        let points = number.with_context(|| format!("{points:?} is not a subtask's score"))?;
        ensure!(self.subtasks.len() < 1000, "there are more than 1000 subtasks");
        ensure!(
            !self.subtasks.is_empty() || self.inputs.is_empty(),
            "cases come before the first subtask"
        );
        self.subtasks.push(PlannedSubtask { points, ..PlannedSubtask::default() });
        Ok(())
    }

    pub fn current(&mut self) -> Result<&mut PlannedSubtask> {
        self.subtasks.last_mut().context("no subtask has been opened")
    }

    pub fn name_subtask(&mut self, name: &str) -> Result<()> {
        let is_taken = self.subtasks.iter().any(|other| other.name.as_deref() == Some(name));
        ensure!(!is_taken, "an earlier subtask is called {name}");
        self.current()?.name = Some(name.to_owned());
        Ok(())
    }

    pub fn add(&mut self, input: CaseFile) -> Result<()> {
        ensure!(self.inputs.len() < MAX_CASES, "there are more than {MAX_CASES} cases");
        if let Some(subtask) = self.subtasks.last_mut() {
            subtask.cases.insert(self.inputs.len());
        }
        self.inputs.push(input);
        Ok(())
    }

    pub fn add_copy(&mut self, files: &PackageFiles, path: &str) -> Result<()> {
        let missing =
            || CaseFile::Missing(format!("{path}, which it copies, is not in the package"));
        self.add(files.file(path)?.map_or_else(missing, CaseFile::File))
    }

    pub fn add_generated(&mut self, generator: Option<&Program>, args: Vec<String>) -> Result<()> {
        self.add(match generator {
            Some(generator) => CaseFile::Recipe(Recipe::new(generator.clone(), args).into()),
            None => CaseFile::Missing("it is not in input/, and there is no gen/generator".into()),
        })
    }

    /// The subtasks, each with the cases of all that it depends on, directly or not.
    pub fn resolved_subtasks(&self) -> Result<Vec<Subtask>> {
        let names = || self.subtasks.iter().filter_map(|subtask| subtask.name.as_deref());
        let mut resolved = Vec::new();
        for (start, subtask) in self.subtasks.iter().enumerate() {
            let (mut reached, mut waiting) = (BTreeSet::from([start]), vec![start]);
            while let Some(next) = waiting.pop() {
                for name in &self.subtasks[next].dependencies {
                    ensure!(
                        name == "*" || names().any(|known| known == name),
                        "STDEP names `{name}`, which is no subtask{}",
                        text::suggestion(name, names())
                    );
                    for (at, other) in self.subtasks.iter().enumerate() {
                        let is_meant = name == "*" || other.name.as_ref() == Some(name);
                        if is_meant && reached.insert(at) {
                            waiting.push(at);
                        }
                    }
                }
            }
            resolved.push(Subtask {
                name: subtask.name.clone().unwrap_or_else(|| (start + 1).to_string()),
                points: subtask.points,
                cases: reached.iter().flat_map(|&at| &self.subtasks[at].cases).copied().collect(),
            });
        }
        Ok(resolved)
    }
}

/// Gives a generator or validator the task's constraints, which it finds in its working folder.
pub fn with_constraints(mut program: Program, files: &PackageFiles) -> Result<Program> {
    for name in ["limiti.yaml", "constraints.yaml"] {
        let beside = program.path().map(|path| path.with_file_name(name));
        if let Some(text) = files.text(format!("gen/{name}"))?
            && let Some(beside) = beside
        {
            program.added_files.push((beside, text));
        }
    }
    Ok(program)
}
