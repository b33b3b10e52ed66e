//! The flags that every judging command takes.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;

use crate::load::{Loader, Options};
use crate::model::{
    Problem, Program, Protocol, SandboxMode, Settings, Size, Source, Time, Tolerance, text,
};

/// How the machine is used.
#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Machine")]
pub struct Machine {
    /// Programs to run at once [default: what the cores and memory allow]
    #[arg(short, long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub jobs: Option<u16>,
    /// How programs are confined [default: auto; for `grade`, require]
    #[arg(long, value_name = "MODE")]
    pub sandbox: Option<SandboxMode>,
    /// Let programs and compilers read this file or folder
    #[arg(long, value_name = "PATH")]
    pub allow_read: Vec<PathBuf>,
    #[command(flatten)]
    pub color: Color,
}

#[derive(Clone, clap::Args)]
pub struct Color {
    /// When to use colour; `auto` honours NO_COLOR
    #[arg(long, value_name = "WHEN", default_value = "auto", default_missing_value = "always", num_args = 0..=1)]
    color: clap::ColorChoice,
}

impl Color {
    pub fn apply(&self) {
        match self.color {
            clap::ColorChoice::Auto => {}
            clap::ColorChoice::Always => anstream::ColorChoice::Always.write_global(),
            clap::ColorChoice::Never => anstream::ColorChoice::Never.write_global(),
        }
    }
}

/// What overrides a problem's own settings.
#[derive(Clone, Default, clap::Args)]
#[command(next_help_heading = "Judging")]
pub struct Rules {
    /// CPU time for each case, like 1.5s or 500ms [default: 2s]
    #[arg(long, value_name = "TIME")]
    pub time: Option<Time>,
    /// Memory for each case, like 256MiB [default: 256MiB]
    #[arg(long, value_name = "SIZE")]
    pub memory: Option<Size>,
    /// Output for each case [default: 64MiB, or twice the answer]
    #[arg(long, value_name = "SIZE")]
    pub output_limit: Option<Size>,
    /// tokens, lines, exact, float, unordered, or a checker program [default: tokens]
    #[arg(long, value_name = "NAME|PATH")]
    pub checker: Option<String>,
    /// Accept numbers within this absolute or relative error, like 1e-6
    #[arg(long, value_name = "ERROR")]
    pub tolerance: Option<Tolerance>,
    /// Have the built-in checker ignore letter case
    #[arg(long)]
    pub ignore_case: bool,
    /// A program that talks to the submission
    #[arg(long, value_name = "PATH")]
    pub interactor: Option<PathBuf>,
    /// How to talk to the checker and the interactor [default: testlib]
    #[arg(long, value_name = "NAME")]
    pub protocol: Option<Protocol>,
    /// Also put the input in the working folder under this name
    #[arg(long, value_name = "NAME")]
    pub input_file: Option<String>,
    /// Take the output from this file, if the program writes it
    #[arg(long, value_name = "NAME")]
    pub output_file: Option<String>,
    /// Hand inputs over as they are, with any CRLF, BOM or UTF-16
    #[arg(long)]
    pub raw_input: bool,
    /// The submissions' language, where the extension does not decide, like pypy
    #[arg(long, value_name = "NAME")]
    pub language: Option<String>,
}

#[derive(Clone, clap::Args)]
pub struct Common {
    #[command(flatten)]
    pub rules: Rules,
    #[command(flatten)]
    pub machine: Machine,
}

/// Which cases run, and when.
#[derive(clap::Args)]
pub struct Cases {
    /// Only the cases with this name, in this folder or matching this glob
    #[arg(long = "case", value_name = "GLOB")]
    pub globs: Vec<String>,
    /// Run again whenever a source or a case is saved
    #[arg(long)]
    pub watch: bool,
}

/// The one program that a command is about.
#[derive(clap::Args)]
pub struct Subject {
    /// A source file, a folder, a crate or an executable [default: the solver]
    #[arg(short, long, value_name = "SUB")]
    pub submission: Option<PathBuf>,
    /// A command line, in place of a submission
    #[arg(long, value_name = "LINE", conflicts_with = "submission")]
    pub cmd: Option<String>,
}

impl Subject {
    pub fn program(&self, common: &Common, loader: &Loader, problem: &Problem) -> Result<Program> {
        // A report names a package's own programs so, even inside a zip.
        let is_typed =
            |program: &&Program| self.submission.as_deref() == Some(program.label.as_ref());
        let filed = problem.jury.submissions.iter().map(|filed| &filed.program).find(is_typed);
        if let Some(program) = filed.filter(|_| common.rules.language.is_none()) {
            return Ok(program.clone());
        }
        let named =
            common.submissions(loader, self.submission.as_slice(), self.cmd.as_slice())?.pop();
        named.map_or_else(|| super::session::solver(problem).cloned(), Ok)
    }
}

fn value_name(value: &impl ValueEnum) -> String {
    value.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default()
}

impl Common {
    /// Reads `judge.toml`. Every command starts here.
    pub fn loader(&self) -> Result<Loader> {
        self.loader_with(Options::default())
    }

    /// `more` holds the options that only one command has flags for.
    pub fn loader_with(&self, more: Options) -> Result<Loader> {
        self.machine.color.apply();
        let rules = self.rules.clone();
        Loader::new(Options {
            time: rules.time,
            memory: rules.memory,
            output_limit: rules.output_limit,
            checker: rules.checker,
            tolerance: rules.tolerance,
            ignore_case: rules.ignore_case.then_some(true),
            interactor: rules.interactor,
            protocol: rules.protocol,
            input_file: rules.input_file,
            output_file: rules.output_file,
            clean_input: rules.raw_input.then_some(false),
            ..more
        })
    }

    /// The flags that were given and can change a verdict, as arguments.
    pub fn words(&self) -> Vec<String> {
        let Self { rules, machine } = self;
        let path = |path: &PathBuf| path.to_string_lossy().into_owned();
        let size = |size: Size| {
            [(20, "MiB"), (10, "KiB"), (0, "B")]
                .iter()
                .find(|(shift, _)| size.0.trailing_zeros() >= *shift)
                .map(|(shift, unit)| format!("{}{unit}", size.0 >> shift))
        };
        let valued = [
            ("time", rules.time.map(|time| format!("{}s", time.0.as_secs_f64()))),
            ("memory", rules.memory.and_then(size)),
            ("output-limit", rules.output_limit.and_then(size)),
            ("checker", rules.checker.clone()),
            ("tolerance", rules.tolerance.map(|tolerance| format!("{:e}", tolerance.absolute))),
            ("interactor", rules.interactor.as_ref().map(path)),
            ("protocol", rules.protocol.as_ref().map(value_name)),
            ("input-file", rules.input_file.clone()),
            ("output-file", rules.output_file.clone()),
            ("language", rules.language.clone()),
            ("sandbox", machine.sandbox.as_ref().map(value_name)),
        ];
        let valued = valued
            .into_iter()
            .chain(machine.allow_read.iter().map(|allowed| ("allow-read", Some(path(allowed)))));
        let switches = [("--ignore-case", rules.ignore_case), ("--raw-input", rules.raw_input)];
        let switches =
            switches.into_iter().filter(|(_, set)| *set).map(|(name, _)| name.to_owned());
        valued
            .filter_map(|(name, value)| Some([format!("--{name}"), value?]))
            .flatten()
            .chain(switches)
            .collect()
    }

    pub fn settings(&self, loader: &Loader) -> Result<Settings> {
        let real = |path: &PathBuf| {
            path.canonicalize().with_context(|| format!("--allow-read {}", path.display()))
        };
        let mut allow_read =
            self.machine.allow_read.iter().map(real).collect::<Result<Vec<_>>>()?;
        allow_read.extend(loader.config.allow_read.clone());
        Ok(Settings {
            jobs: self.machine.jobs.map(usize::from),
            sandbox: self.machine.sandbox.unwrap_or_default(),
            allow_read,
            languages: loader.languages.clone(),
            cache_size: loader.config.cache_size.unwrap_or(Size::mib(2048)),
            flags: self.words().iter().map(|word| text::shell_word(word)).collect(),
        })
    }

    pub fn language(&self, loader: &Loader) -> Result<Option<&str>> {
        let Some(name) = &self.rules.language else { return Ok(None) };
        let known: Vec<_> = loader.languages.keys().map(String::as_str).collect();
        ensure!(
            known.contains(&name.as_str()),
            "there is no language called `{name}`; there are {}",
            known.join(", ")
        );
        Ok(Some(name))
    }

    /// A SUB, as typed.
    pub fn submission(&self, loader: &Loader, path: &Path) -> Result<Program> {
        let real = path
            .canonicalize()
            .with_context(|| format!("cannot read the submission {}", path.display()))?;

        // `.` and `..` say nothing of what it is.
        let label =
            if path.file_name().is_some() { path.components().collect() } else { real.clone() };
        let reach =
            [loader.config.folder.clone(), std::env::current_dir().ok()].into_iter().flatten();
        let reach = reach.filter(|folder| real.starts_with(folder)).collect();
        let program =
            Program::new(label.to_string_lossy(), Source::Path(std::path::absolute(path)?));
        Ok(Program { language: self.language(loader)?.map(Into::into), reach, ..program })
    }

    /// The SUBs, and then a program for each `--cmd`.
    pub fn submissions(
        &self,
        loader: &Loader,
        paths: &[PathBuf],
        lines: &[String],
    ) -> Result<Vec<Program>> {
        let command = |line: &String| {
            ensure!(!line.trim().is_empty(), "--cmd needs a command");
            Ok(Program::new(line, Source::Command(line.clone())))
        };
        paths
            .iter()
            .map(|path| self.submission(loader, path))
            .chain(lines.iter().map(command))
            .collect()
    }
}
