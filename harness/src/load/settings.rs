//! A problem's settings, as the flags or a table of `judge.toml` give them.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use judge_base::walk::plain_name;
use judge_base::{Size, Time, text};
use judge_formats::context::{Dialect, own_program};
use judge_formats::subtasks::{self, SubtaskTable};
use judge_formats::tasks::{self, TaskName};
use judge_model::{
    Channel, Checker, Comparison, Layout, Objective, Problem, Program, Protocol, Role, ScorePolicy,
    Task, Tolerance, Tool,
};
use serde::Deserialize;

/// The headings that these flags stand under in `--help`.
pub mod headings {
    pub const LIMITS: &str = "Limits";
    pub const CHECKING: &str = "Checking the output";
    pub const TASK: &str = "Interactive and other kinds of task";
    pub const FILES: &str = "Where input comes from, and where output goes";
}

// Each field declares a setting whole: its key in `judge.toml`, its flag, the flag's help (the doc
// comment), and its place in "again:" commands and Slurm shards. `#[arg(skip)]` makes a key with no
// flag. What the setting does goes in `apply`.
#[derive(Clone, Debug, Default, Deserialize, clap::Args)]
#[serde(deny_unknown_fields)]
pub struct ProblemSettings {
    /// The problem's folder, where that is not `cases/NAME`.
    #[arg(skip)]
    pub path: Option<PathBuf>,
    #[arg(skip)]
    pub solver: Option<PathBuf>,
    #[arg(skip)]
    pub title: Option<String>,
    #[arg(skip)]
    pub source: Option<String>,
    #[arg(skip)]
    pub url: Option<String>,
    /// Whether the problem needs an interactor. Until it has one, no output is called right or wrong.
    #[arg(skip)]
    pub interactive: Option<bool>,
    /// CPU time for each case, like 1.5s or 500ms [default: the problem's, or 2s]
    #[arg(long, value_name = "TIME", help_heading = headings::LIMITS)]
    pub time: Option<Time>,
    /// Memory for each case, like 64MiB [default: the problem's, or 256MiB]
    #[arg(long, value_name = "SIZE", help_heading = headings::LIMITS)]
    pub memory: Option<Size>,
    /// Output for each case [default: twice the answer, and at least 64MiB]
    #[arg(long, value_name = "SIZE", help_heading = headings::LIMITS)]
    pub output_limit: Option<Size>,
    /// tokens, lines, exact, float, unordered, numbers, or a checker program [default: the problem's, or tokens]
    #[arg(long, value_name = "NAME|PATH", help_heading = headings::CHECKING)]
    pub checker: Option<String>,
    /// Accept numbers within this absolute or relative error, like 1e-6
    #[arg(long, value_name = "ERROR", help_heading = headings::CHECKING)]
    pub tolerance: Option<Tolerance>,
    /// Have the built-in checker ignore letter case
    #[arg(long, num_args = 0, default_missing_value = "true", help_heading = headings::CHECKING)]
    pub ignore_case: Option<bool>,
    /// Ignore what a program prints to ask for input, like "Enter n:"
    #[arg(long, num_args = 0, default_missing_value = "true", help_heading = headings::CHECKING)]
    pub ignore_prompts: Option<bool>,
    /// Also run each case under the sanitizers, and fail it on undefined behaviour
    #[arg(long, num_args = 0, default_missing_value = "true", help_heading = headings::CHECKING)]
    pub sanitize: Option<bool>,
    /// A program that talks to the submission and judges it, for an interactive problem
    #[arg(long, value_name = "PATH", help_heading = headings::TASK)]
    pub interactor: Option<PathBuf>,
    /// How a checker program or an interactor is called, and gives its verdict [default: testlib]
    #[arg(long, value_name = "NAME", help_heading = headings::TASK)]
    pub protocol: Option<Protocol>,
    /// Call the submission's function of this name. Each line of an input is one argument in JSON, and the answer is the result
    #[arg(long, value_name = "NAME", help_heading = headings::TASK)]
    pub function: Option<String>,
    /// A file or folder with the problem's own `main`, which is built with each submission in the same language
    #[arg(long, value_name = "PATH", help_heading = headings::TASK)]
    pub grader: Option<PathBuf>,
    /// Whether a submission is a program or a set of outputs [default: batch]
    #[arg(long, value_name = "KIND", help_heading = headings::TASK)]
    pub task: Option<TaskName>,
    /// Start N copies of the submission, which all talk to the interactor as to a CMS manager
    #[arg(long, value_name = "N", help_heading = headings::TASK)]
    pub processes: Option<u32>,
    /// How the copies of --processes talk to the manager [default: stdio, or fifo if the grader is called stub]
    #[arg(long, value_name = "NAME", help_heading = headings::TASK)]
    pub channel: Option<Channel>,
    /// Take the checker's points as a raw score, and say whether less or more is better
    #[arg(long, value_name = "min|max", hide_possible_values = true, help_heading = headings::TASK)]
    pub objective: Option<Objective>,
    /// Which system's rules a Kattis package is judged by [default: told from the package's files]
    #[arg(long, value_name = "NAME", help_heading = headings::TASK)]
    pub dialect: Option<Dialect>,
    /// A program that prints an input when called with SEED and SIZE [default: tools/generator]
    #[arg(long, value_name = "PATH", help_heading = headings::FILES)]
    pub generator: Option<PathBuf>,
    /// Take the generator's inputs for the seeds 1 to N as the cases
    #[arg(long, value_name = "N", help_heading = headings::FILES)]
    pub seeds: Option<u32>,
    /// Also put the input in the program's working folder, under this name
    #[arg(long, value_name = "NAME", help_heading = headings::FILES)]
    pub input_file: Option<String>,
    /// Take the output from this file, if the program writes it
    #[arg(long, value_name = "NAME", help_heading = headings::FILES)]
    pub output_file: Option<String>,
    /// Hand inputs over byte for byte, without converting CRLF, a BOM or UTF-16
    #[arg(long = "raw-input", num_args = 0, default_missing_value = "false", help_heading = headings::FILES)]
    pub clean_input: Option<bool>,
    /// Only `stress` and `strengthen` have a flag for the validator.
    #[arg(skip)]
    pub validator: Option<PathBuf>,

    #[arg(skip)]
    pub points: Option<f64>,
    #[arg(skip)]
    pub aliases: Option<Vec<String>>,
    #[arg(skip)]
    pub subtask: Option<Vec<SubtaskTable>>,
}

/// Where settings come from: the flags, `[defaults]` or a problem's own table.
#[derive(Clone, Copy)]
pub struct SettingsOrigin<'a> {
    /// The real path that the settings' paths are relative to.
    pub folder: &'a Path,
    /// Whether they are `[defaults]`, which yield to a problem's own checker program.
    pub is_default: bool,
}

impl SettingsOrigin<'_> {
    fn program(&self, role: Role, path: &Path, problem: &Problem) -> Result<Program> {
        let full = self.folder.join(path);
        ensure!(full.exists(), "the {role} {} does not exist", path.display());
        let header_dirs = vec![problem.meta.root.clone(), problem.meta.root.join("tools")];
        Ok(Program { header_dirs, ..own_program(&full, self.folder) })
    }
}

impl ProblemSettings {
    /// These `[defaults]`, less what every package decides for itself: how its tools judge a run.
    pub(super) fn for_package(&self, problem: &Problem) -> Self {
        Self {
            checker: None,
            tolerance: None,
            ignore_case: None,
            ignore_prompts: None,
            function: None,
            interactor: None,
            processes: None,
            channel: None,
            grader: None,
            task: None,
            objective: None,
            protocol: None,
            validator: self.validator.clone().filter(|_| problem.tools.validators.is_empty()),
            subtask: self.subtask.clone().filter(|_| problem.tests.scoring.is_none()),
            ..self.clone()
        }
    }

    pub(super) fn apply(&self, origin: SettingsOrigin, problem: &mut Problem) -> Result<()> {
        let meta = &mut problem.meta;
        meta.title = self.title.clone().or(meta.title.take());
        meta.source = self.source.clone().or(meta.source.take());
        meta.url = self.url.clone().or(meta.url.take());
        let limits = &mut problem.rules.limits;
        limits.time = self.time.unwrap_or(limits.time);
        limits.memory = self.memory.unwrap_or(limits.memory);
        limits.output = self.output_limit.or(limits.output);
        problem.timing.derivation =
            problem.timing.derivation.take().filter(|_| self.time.is_none());
        problem.rules.clean_input = self.clean_input.unwrap_or(problem.rules.clean_input);
        if let Some(points) = self.points {
            ensure!(
                (0.0..=1e9).contains(&points),
                "`points` must be a number from 0 to 1e9, not {points}"
            );
            problem.meta.points = Some(points);
        }
        if let Some(aliases) = &self.aliases {
            ensure!(!origin.is_default, "`aliases` belongs to one problem, and not in [defaults]");
            problem.meta.aliases.clone_from(aliases);
        }
        problem.rules.ignore_prompts = self.ignore_prompts.unwrap_or(problem.rules.ignore_prompts);
        problem.rules.sanitize = self.sanitize.unwrap_or(problem.rules.sanitize);
        if let Some(name) = &self.input_file {
            problem.rules.input_file = Some(plain_name(name)?);
        }
        if let Some(name) = &self.output_file {
            problem.rules.output_file = Some(plain_name(name)?);
        }
        if let Some(path) = &self.solver {
            problem.jury.solver = Some(origin.program(Role::Solver, path, problem)?);
        }
        if let Some(path) = &self.generator {
            problem.tools.generator = Some(origin.program(Role::Generator, path, problem)?);
        }
        if let Some(path) = &self.validator {
            problem.replace_validators(origin.program(Role::Validator, path, problem)?);
        }
        self.choose_task(origin, problem)?;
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
        // An interactor can speak CMS's protocol only as a manager.
        if matches!(&problem.rules.task, Task::Interactive(tool) if tool.protocol == Protocol::Cms)
        {
            tasks::set_communication(problem, None, None)?;
        }
        if self.objective.is_some() {
            (problem.rules.objective, problem.tests.scoring) = (self.objective, None);
            problem
                .tests
                .cases
                .iter_mut()
                .filter(|case| case.options.is_some())
                .for_each(|case| *case.scores_mut() = ScorePolicy::Free);
        }
        self.seeds.map_or(Ok(()), |count| tasks::use_seeds(problem, count))
    }

    fn choose_task(&self, origin: SettingsOrigin, problem: &mut Problem) -> Result<()> {
        if let Some(path) = &self.grader {
            problem.rules.graders =
                tasks::graders(&[origin.folder.join(path)], "/".as_ref(), &problem.meta.name)?;
        }
        if let Some(name) = &self.function {
            let is_name = name.chars().all(|c| c.is_alphanumeric() || c == '_' || c == '$');
            ensure!(
                is_name && !name.is_empty(),
                "`{name}` is not a function's name, such as `add`"
            );
            ensure!(
                self.interactor.is_none() && self.task.is_none(),
                "`function` cannot go with `interactor` or `task`"
            );
            problem.rules.task = Task::Function(name.clone());
        }
        if let Some(name) = self.task {
            problem.rules.task = name.into();
        }
        if let Some(path) = &self.interactor {
            let program = origin.program(Role::Interactor, path, problem)?;
            match &mut problem.rules.task {
                Task::Communication(task) => task.manager.program = program,
                task => *task = Task::Interactive(Tool { program, protocol: Protocol::default() }),
            }
        }
        if self.processes.is_some() || self.channel.is_some() {
            tasks::set_communication(problem, self.processes, self.channel)?;
        }
        Ok(())
    }

    fn choose_checker(&self, origin: SettingsOrigin, problem: &mut Problem) -> Result<()> {
        let Some(name) = &self.checker else { return Ok(()) };
        problem.rules.checker = match Comparison::named(name) {
            Some(comparison) => Checker::BuiltIn(comparison),
            None if origin.folder.join(name).exists() && !name.is_empty() => {
                let program = origin.program(Role::Checker, name.as_ref(), problem)?;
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

    fn adjust_comparison(&self, origin: SettingsOrigin, problem: &mut Problem) -> Result<()> {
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
