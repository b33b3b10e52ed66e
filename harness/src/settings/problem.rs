//! A problem's settings, as the flags or a table of `judge.toml` give them.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use clap::builder::{BoolValueParser, TypedValueParser};
use judge_base::walk::plain_name;
use judge_base::{Size, Time, text};
use judge_formats::context::{Dialect, own_program};
use judge_formats::samples::SampleGlobs;
use judge_formats::subtasks::{self, SubtaskTable};
use judge_formats::tasks::{self, TaskName};
use judge_model::{
    CaseFile, Channel, Checker, Comparison, Objective, Prelude, Problem, Program, Protocol, Role,
    ScorePolicy, Task, Tolerance, Tool,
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
// flag. What the setting does goes in `apply`. A boolean flag also needs a row in `switches`.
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
    /// The CPU time for each case, like 1.5s or 500ms [default: the problem's, or 2s]
    #[arg(long, value_name = "TIME", help_heading = headings::LIMITS)]
    pub time: Option<Time>,
    /// The memory for each case, like 64MiB [default: the problem's, or 256MiB]
    #[arg(long, value_name = "SIZE", help_heading = headings::LIMITS)]
    pub memory: Option<Size>,
    /// The most output for each case [default: twice the answer, and at least 64MiB]
    #[arg(long, value_name = "SIZE", help_heading = headings::LIMITS)]
    pub output_limit: Option<Size>,
    /// How outputs are compared: tokens, lines, trimmed, exact, float, unordered, numbers, or a checker program [default: the problem's, or tokens]
    #[arg(long, value_name = "NAME|PATH", help_heading = headings::CHECKING)]
    pub checker: Option<String>,
    /// Accept numbers within this absolute or relative error, like 1e-6
    #[arg(long, value_name = "ERROR", help_heading = headings::CHECKING)]
    pub tolerance: Option<Tolerance>,
    /// Have the built-in checker ignore letter case
    #[arg(long, help_heading = headings::CHECKING)]
    pub ignore_case: Option<bool>,
    /// Ignore what a program prints to ask for input, like "Enter n:"
    #[arg(long, help_heading = headings::CHECKING)]
    pub ignore_prompts: Option<bool>,
    /// Also run each case under the sanitizers, and fail it on undefined behaviour
    #[arg(long, help_heading = headings::CHECKING)]
    pub sanitize: Option<bool>,
    /// Say that the problem needs an interactor. Until it has one, no output is called right or wrong
    #[arg(long, help_heading = headings::TASK)]
    pub interactive: Option<bool>,
    /// A program that talks to the submission and judges it, for an interactive problem
    #[arg(long, value_name = "PATH", help_heading = headings::TASK)]
    pub interactor: Option<PathBuf>,
    /// How a checker program or an interactor is called, and gives its verdict [default: testlib]
    #[arg(long, value_name = "NAME", help_heading = headings::TASK)]
    pub protocol: Option<Protocol>,
    /// What the points of a checker or interactor are out of [default: what it gives to the answer]
    #[arg(long, value_name = "POINTS", help_heading = headings::TASK)]
    pub full_score: Option<f64>,
    /// Call the submission's function of this name. Each line of an input is one argument in JSON, and the answer is the result
    #[arg(long, value_name = "NAME", help_heading = headings::TASK)]
    pub function: Option<String>,
    /// A file or folder of unit tests, each of which is a case [default: tools/tests]
    #[arg(long, value_name = "PATH", help_heading = headings::TASK)]
    pub tests: Option<PathBuf>,
    #[arg(skip)]
    pub shared_process: Option<bool>,
    /// Code that runs before the submission: a file, or that site's imports, nodes and recursion depth
    #[arg(long, value_name = "leetcode|PATH", help_heading = headings::TASK)]
    pub prelude: Option<PathBuf>,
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
    #[arg(long = "raw-input", value_parser = BoolValueParser::new().map(|is_raw| !is_raw), help_heading = headings::FILES)]
    pub clean_input: Option<bool>,
    /// Only `stress`, `strengthen` and `verify` have a flag for the validator.
    #[arg(skip)]
    pub validator: Option<PathBuf>,

    #[arg(skip)]
    pub points: Option<f64>,
    #[arg(skip)]
    pub aliases: Option<Vec<String>>,
    #[arg(skip)]
    pub samples: Option<SampleGlobs>,
    #[arg(skip)]
    pub subtask: Option<Vec<SubtaskTable>>,
}

/// A boolean setting, and the flag that turns it off.
pub struct Switch<'a> {
    /// The name of that flag, such as `no-sanitize`.
    pub opposite: &'static str,
    pub heading: &'static str,
    pub field: &'a mut Option<bool>,
    pub value_when_off: bool,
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

/// The samples of an interactive problem are one possible dialogue, so without an interactor no
/// output can be checked against them.
pub fn withhold_answers(problem: &mut Problem) {
    if !problem.rules.task.checks_output() {
        return;
    }
    let why = "the problem is interactive, so only an interactor can judge it; name one with --interactor";
    for case in &mut problem.tests.cases {
        case.answer = CaseFile::Missing(why.into());
    }
}

impl ProblemSettings {
    /// Every boolean setting that has a flag.
    pub fn switches(&mut self) -> Vec<Switch<'_>> {
        let switch = |opposite, heading, field, value_when_off| Switch {
            opposite,
            heading,
            field,
            value_when_off,
        };
        vec![
            switch("no-ignore-case", headings::CHECKING, &mut self.ignore_case, false),
            switch("no-ignore-prompts", headings::CHECKING, &mut self.ignore_prompts, false),
            switch("no-sanitize", headings::CHECKING, &mut self.sanitize, false),
            switch("no-interactive", headings::TASK, &mut self.interactive, false),
            switch("no-raw-input", headings::FILES, &mut self.clean_input, true),
        ]
    }

    /// These `[defaults]`, less what every package decides for itself: how its tools judge a run.
    pub fn for_package(&self, problem: &Problem) -> Self {
        let mut kept = Self {
            checker: None,
            tolerance: None,
            ignore_case: None,
            ignore_prompts: None,
            function: None,
            tests: None,
            prelude: None,
            interactor: None,
            processes: None,
            channel: None,
            grader: None,
            task: None,
            objective: None,
            protocol: None,
            full_score: None,
            ..self.clone()
        };
        if !problem.tools.validators.is_empty() {
            kept.validator = None;
        }
        if problem.tests.scoring.is_some() {
            kept.subtask = None;
        }
        kept
    }

    /// Lays the settings that are given over the problem's.
    pub fn apply(&self, origin: SettingsOrigin, problem: &mut Problem) -> Result<()> {
        self.describe(origin, problem)?;
        self.set_rules(problem)?;
        self.choose_programs(origin, problem)?;
        self.choose_task(origin, problem)?;
        // A broken suite has no tests to name, and its own error is the one to give.
        let has_cases = problem.rules.task.suite().is_none_or(|suite| suite.fault.is_none());
        if has_cases && let Some(list) = &self.subtask {
            problem.tests.scoring = Some(subtasks::scoring(list, &mut problem.tests.cases)?);
        }
        if !(origin.is_default && matches!(problem.rules.checker, Checker::Programs(_))) {
            self.choose_checker(origin, problem)?;
            self.adjust_comparison(origin, problem)?;
        }
        self.choose_protocol(problem)?;
        if self.objective.is_some() {
            problem.rules.objective = self.objective;
            problem.tests.scoring = None;
            for case in problem.tests.cases.iter_mut().filter(|case| case.options.is_some()) {
                *case.scores_mut() = ScorePolicy::Free;
            }
        }
        if let Some(count) = self.seeds {
            tasks::use_seeds(problem, count)?;
        }
        if has_cases && let Some(samples) = &self.samples {
            samples.apply(&mut problem.tests.cases, origin.is_default).context("`samples`")?;
        }
        Ok(())
    }

    fn describe(&self, origin: SettingsOrigin, problem: &mut Problem) -> Result<()> {
        let meta = &mut problem.meta;
        meta.title = self.title.clone().or(meta.title.take());
        meta.source = self.source.clone().or(meta.source.take());
        meta.url = self.url.clone().or(meta.url.take());
        if let Some(points) = self.points {
            ensure!(
                (0.0..=1e9).contains(&points),
                "`points` must be a number from 0 to 1e9, not {points}"
            );
            meta.points = Some(points);
        }
        if let Some(aliases) = &self.aliases {
            ensure!(!origin.is_default, "`aliases` belongs to one problem, and not in [defaults]");
            meta.aliases.clone_from(aliases);
        }
        Ok(())
    }

    fn set_rules(&self, problem: &mut Problem) -> Result<()> {
        let rules = &mut problem.rules;
        if let Some(time) = self.time {
            rules.limits.time = time;
            problem.timing.derivation = None;
        }
        rules.limits.memory = self.memory.unwrap_or(rules.limits.memory);
        rules.limits.output = self.output_limit.or(rules.limits.output);
        rules.clean_input = self.clean_input.unwrap_or(rules.clean_input);
        rules.ignore_prompts = self.ignore_prompts.unwrap_or(rules.ignore_prompts);
        rules.shared_process = self.shared_process.unwrap_or(rules.shared_process);
        rules.sanitize = self.sanitize.unwrap_or(rules.sanitize);
        if let Some(name) = &self.input_file {
            rules.input_file = Some(plain_name(name)?);
        }
        if let Some(name) = &self.output_file {
            rules.output_file = Some(plain_name(name)?);
        }
        Ok(())
    }

    fn choose_programs(&self, origin: SettingsOrigin, problem: &mut Problem) -> Result<()> {
        problem.rules.is_checker_named |= self.checker.is_some() && !origin.is_default;
        if let Some(path) = &self.solver {
            problem.jury.solver = Some(origin.program(Role::Solver, path, problem)?);
        }
        if let Some(path) = &self.generator {
            problem.tools.generator = Some(origin.program(Role::Generator, path, problem)?);
        }
        if let Some(path) = &self.validator {
            problem.replace_validators(origin.program(Role::Validator, path, problem)?);
        }
        Ok(())
    }

    fn choose_protocol(&self, problem: &mut Problem) -> Result<()> {
        if let Some(points) = self.full_score {
            ensure!(
                points > 0.0 && points.is_finite(),
                "`full_score` must be a number above 0, not {points}"
            );
            problem.rules.full_score = Some(points);
        }
        if let Some(protocol) = self.protocol {
            problem.rules.is_protocol_assumed = false;
            if let Checker::Programs(checkers) = &mut problem.rules.checker {
                for checker in checkers {
                    checker.protocol = protocol;
                }
            }
            for tool in problem.rules.task.tools_mut() {
                tool.protocol = protocol;
            }
        }
        // An interactor can speak CMS's protocol only as a manager.
        if matches!(&problem.rules.task, Task::Interactive(tool) if tool.protocol == Protocol::Cms)
        {
            tasks::set_communication(problem, None, None)?;
        }
        Ok(())
    }

    fn choose_task(&self, origin: SettingsOrigin, problem: &mut Problem) -> Result<()> {
        if let Some(path) = &self.prelude {
            let full = origin.folder.join(path);
            problem.rules.prelude = Some(if path == Path::new("leetcode") {
                Prelude::LeetCode
            } else {
                ensure!(
                    full.is_file(),
                    "the prelude {} is neither `leetcode` nor a file",
                    path.display()
                );
                Prelude::File(full)
            });
        }
        if let Task::UnitTests(tests) = &mut problem.rules.task {
            let is_other_task = self.interactor.is_some() || self.task.is_some();
            ensure!(!is_other_task, "unit tests cannot go with `interactor` or `task`");
            tests.function = self.function.clone().or(tests.function.take());
            return Ok(());
        }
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
            problem.rules.is_protocol_assumed = true;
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
                problem.rules.is_protocol_assumed = true;
                Checker::Programs(vec![Tool { program, protocol: Protocol::default() }])
            }
            None => bail!(
                "the checker `{name}` is neither a file nor one of {}{}",
                Comparison::NAMES.join(", "),
                text::suggestion(name, Comparison::NAMES)
            ),
        };
        for options in problem.tests.cases.iter_mut().flat_map(|case| &mut case.options) {
            Arc::make_mut(options).comparison = None;
        }
        Ok(())
    }

    fn adjust_comparison(&self, origin: SettingsOrigin, problem: &mut Problem) -> Result<()> {
        if self.tolerance.is_none() && self.ignore_case.is_none() {
            return Ok(());
        }
        let Checker::BuiltIn(comparison) = &mut problem.rules.checker else {
            ensure!(
                self.tolerance.is_none() && self.ignore_case != Some(true),
                "a tolerance and ignoring case are for the built-in checkers, but the checker is {}",
                problem.rules.checker.name()
            );
            return Ok(());
        };
        let takes_numbers = comparison.layout.takes_tolerance();
        ensure!(
            takes_numbers || origin.is_default || self.tolerance.is_none(),
            "the checkers `trimmed`, `exact` and `unordered` take no tolerance"
        );
        let of_cases = problem.tests.cases.iter_mut().flat_map(|case| &mut case.options);
        for comparison in
            of_cases.flat_map(|options| &mut Arc::make_mut(options).comparison).chain([comparison])
        {
            if takes_numbers {
                comparison.tolerance = self.tolerance.or(comparison.tolerance);
            }
            comparison.ignore_case = self.ignore_case.unwrap_or(comparison.ignore_case);
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests;
