//! A problem's settings, as flags or a table of `judge.toml` give them.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use serde::Deserialize;

use super::subtasks::{self, Subtask};
use crate::model::{
    Checker, Comparison, Layout, Problem, Program, Protocol, Size, Source, Task, Time, Tolerance,
    Tool, text,
};

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Options {
    pub path: Option<PathBuf>,
    pub solver: Option<PathBuf>,
    pub time: Option<Time>,
    pub memory: Option<Size>,
    pub output_limit: Option<Size>,
    pub checker: Option<String>,
    pub protocol: Option<Protocol>,
    pub tolerance: Option<Tolerance>,
    pub ignore_case: Option<bool>,
    pub interactor: Option<PathBuf>,
    pub validator: Option<PathBuf>,
    pub generator: Option<PathBuf>,
    pub input_file: Option<String>,
    pub output_file: Option<String>,
    pub clean_input: Option<bool>,
    pub subtask: Option<Vec<Subtask>>,
}

/// A program that the user named, which may include sources from below `reach`.
pub fn own_program(path: &Path, reach: &Path) -> Program {
    let here = std::env::current_dir().unwrap_or_default();
    let label =
        path.strip_prefix(here).ok().filter(|rest| rest.file_name().is_some()).unwrap_or(path);
    Program {
        reach: vec![reach.to_owned()],
        ..Program::new(label.to_string_lossy(), Source::Path(path.to_owned()))
    }
}

/// Where the options come from.
#[derive(Clone, Copy)]
pub struct Origin<'a> {
    /// The real path that their paths are relative to.
    pub folder: &'a Path,
    /// Options for every problem yield to a problem's own checker program.
    pub is_default: bool,
}

impl Origin<'_> {
    fn program(&self, role: &str, path: &Path, problem: &Problem) -> Result<Program> {
        let full = self.folder.join(path);
        ensure!(full.exists(), "the {role} {} does not exist", path.display());
        let header_dirs = vec![problem.meta.root.clone(), problem.meta.root.join("tools")];
        Ok(Program { header_dirs, ..own_program(&full, self.folder) })
    }
}

pub fn plain_name(name: &str) -> Result<String> {
    ensure!(
        Path::new(name).file_name().is_some_and(|last| last == name),
        "`{name}` must be a file's name, with no folder"
    );
    Ok(name.to_owned())
}

impl Options {
    pub(super) fn apply(&self, origin: Origin, problem: &mut Problem) -> Result<()> {
        let limits = &mut problem.rules.limits;
        limits.time = self.time.unwrap_or(limits.time);
        limits.memory = self.memory.unwrap_or(limits.memory);
        limits.output = self.output_limit.or(limits.output);
        problem.timing.derivation =
            problem.timing.derivation.take().filter(|_| self.time.is_none());
        problem.rules.clean_input = self.clean_input.unwrap_or(problem.rules.clean_input);
        if let Some(name) = &self.input_file {
            problem.rules.input_file = Some(plain_name(name)?);
        }
        if let Some(name) = &self.output_file {
            problem.rules.output_file = Some(plain_name(name)?);
        }
        if let Some(path) = &self.solver {
            problem.jury.solver = Some(origin.program("solver", path, problem)?);
        }
        if let Some(path) = &self.generator {
            problem.tools.generator = Some(origin.program("generator", path, problem)?);
        }
        if let Some(path) = &self.validator {
            problem.tools.validators = vec![origin.program("validator", path, problem)?];
        }
        if let Some(path) = &self.interactor {
            let program = origin.program("interactor", path, problem)?;
            problem.rules.task = Task::Interactive(Tool { program, protocol: Protocol::default() });
        }
        if let Some(list) = &self.subtask {
            problem.tests.scoring = Some(subtasks::scoring(list, &mut problem.tests.cases)?);
        }
        if !(origin.is_default && matches!(problem.rules.checker, Checker::Programs(_))) {
            self.choose_checker(origin, problem)?;
            self.adjust_comparison(origin, problem)?;
        }
        if let Some(protocol) = self.protocol {
            let checkers = if let Checker::Programs(tools) = &mut problem.rules.checker {
                &mut tools[..]
            } else {
                &mut []
            };
            checkers
                .iter_mut()
                .chain(problem.rules.task.tools_mut())
                .for_each(|tool| tool.protocol = protocol);
        }
        Ok(())
    }

    fn choose_checker(&self, origin: Origin, problem: &mut Problem) -> Result<()> {
        let Some(name) = &self.checker else { return Ok(()) };
        problem.rules.checker = match Comparison::named(name) {
            Some(comparison) => Checker::BuiltIn(comparison),
            None if origin.folder.join(name).exists() && !name.is_empty() => {
                let program = origin.program("checker", name.as_ref(), problem)?;
                Checker::Programs(vec![Tool { program, protocol: Protocol::default() }])
            }
            None => bail!(
                "the checker `{name}` is neither a file nor one of {}{}",
                Comparison::NAMES.join(", "),
                text::suggestion(name, Comparison::NAMES)
            ),
        };
        for options in problem.tests.cases.iter_mut().flat_map(|case| &mut case.options) {
            std::sync::Arc::make_mut(options).comparison = None;
        }
        Ok(())
    }

    fn adjust_comparison(&self, origin: Origin, problem: &mut Problem) -> Result<()> {
        if self.tolerance.is_none() && self.ignore_case.is_none() {
            return Ok(());
        }
        let Checker::BuiltIn(comparison) = &mut problem.rules.checker else {
            bail!(
                "a tolerance and ignoring case are for the built-in checkers, but the checker is {}",
                problem.rules.checker.name()
            );
        };
        let takes_numbers = !matches!(comparison.layout, Layout::Exact | Layout::Unordered);
        ensure!(
            takes_numbers || origin.is_default || self.tolerance.is_none(),
            "the checkers `exact` and `unordered` take no tolerance"
        );
        let of_cases = problem.tests.cases.iter_mut().flat_map(|case| &mut case.options);
        for comparison in of_cases
            .flat_map(|options| &mut std::sync::Arc::make_mut(options).comparison)
            .chain([comparison])
        {
            comparison.tolerance =
                self.tolerance.filter(|_| takes_numbers).or(comparison.tolerance);
            comparison.ignore_case = self.ignore_case.unwrap_or(comparison.ignore_case);
        }
        Ok(())
    }
}
