//! The flags that every judging command takes.

mod repeat;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use judge_base::Size;
use judge_engine::Settings;
use judge_model::{Problem, Program, SandboxMode, Source};

use self::repeat::RepeatedFlags;
use crate::load::{Loader, ProblemSettings};

/// How the machine is used.
#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Machine")]
pub struct MachineFlags {
    /// How many programs run at once [default: what the cores and memory allow]
    #[arg(short, long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub jobs: Option<u16>,
    /// How programs are confined [default: auto; for `grade` and `batch`, require]
    #[arg(long, value_name = "MODE")]
    pub sandbox: Option<SandboxMode>,
    /// Let programs and compilers read this file or folder
    #[arg(long, value_name = "PATH")]
    pub allow_read: Vec<PathBuf>,
    #[command(flatten)]
    pub color: ColorFlag,
}

#[derive(Clone, clap::Args)]
pub struct ColorFlag {
    /// When to use colour; `auto` honours NO_COLOR
    #[arg(long, value_name = "WHEN", default_value = "auto", default_missing_value = "always", num_args = 0..=1)]
    color: clap::ColorChoice,
}

impl ColorFlag {
    pub fn apply(&self) {
        match self.color {
            clap::ColorChoice::Auto => {}
            clap::ColorChoice::Always => anstream::ColorChoice::Always.write_global(),
            clap::ColorChoice::Never => anstream::ColorChoice::Never.write_global(),
        }
    }
}

/// The flags that override a problem's own settings.
#[derive(Clone, Default, clap::Args)]
pub struct JudgingFlags {
    // This comes first, since clap takes each value out of the matches as it fills a field.
    #[command(flatten)]
    repeated: RepeatedFlags,
    #[command(flatten)]
    pub problem: ProblemSettings,
    /// The submissions' language, like pypy [default: by the #! line or the extension]
    #[arg(long, value_name = "NAME", help_heading = None)]
    pub language: Option<String>,
}

#[derive(Clone, clap::Args)]
pub struct CommonFlags {
    #[command(flatten)]
    pub rules: JudgingFlags,
    #[command(flatten)]
    pub machine: MachineFlags,
}

/// Which cases run, and when.
#[derive(clap::Args)]
pub struct CaseFlags {
    /// Only the cases with this name, in this folder or matching this glob
    #[arg(long = "case", value_name = "GLOB")]
    pub globs: Vec<String>,
    /// Run again whenever a source or a case is saved
    #[arg(long)]
    pub watch: bool,
}

/// For the commands that make inputs of their own.
#[derive(clap::Args)]
pub struct ValidatorFlag {
    /// A program that exits with 0 or 42 if an input is legal [default: the problem's]
    #[arg(long, value_name = "PATH")]
    validator: Option<PathBuf>,
}

impl ValidatorFlag {
    /// Like [`CommonFlags::loader`], with this validator in the place of the problem's.
    pub fn loader(&self, common: &CommonFlags) -> Result<Loader> {
        let validator = self.validator.clone();
        common.loader_with(ProblemSettings { validator, ..common.rules.problem.clone() })
    }
}

/// The one program that a command is about.
#[derive(clap::Args)]
pub struct SubmissionFlags {
    /// The program: a source file, a folder, a crate or an executable [default: the problem's solver]
    #[arg(short, long, value_name = "SUB")]
    pub submission: Option<PathBuf>,
    /// Run this shell command as the program
    #[arg(long, value_name = "LINE", conflicts_with = "submission")]
    pub cmd: Option<String>,
}

impl SubmissionFlags {
    pub fn program(
        &self,
        common: &CommonFlags,
        loader: &Loader,
        problem: &Problem,
    ) -> Result<Program> {
        // A package's own program may be named by its label in a report, even inside a zip.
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

impl CommonFlags {
    /// The flags of a command that judges no problem of the user's.
    pub fn of_machine(machine: &MachineFlags) -> Self {
        Self { rules: JudgingFlags::default(), machine: machine.clone() }
    }

    /// Reads `judge.toml`. Every command starts here.
    pub fn loader(&self) -> Result<Loader> {
        self.loader_with(self.rules.problem.clone())
    }

    /// Reads `judge.toml` for a command that adds flags of its own to the problem's `settings`.
    pub fn loader_with(&self, settings: ProblemSettings) -> Result<Loader> {
        self.machine.color.apply();
        let loader = Loader::new(settings)?;
        loader.config.distrust_note().into_iter().for_each(crate::report::console::note);
        Ok(loader)
    }

    /// The flags that were given and can change a verdict, as arguments.
    pub fn words(&self) -> Vec<String> {
        self.rules.repeated.0.clone()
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
            flags: self.words(),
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

    /// The program that a SUB names.
    pub fn submission(&self, loader: &Loader, path: &Path) -> Result<Program> {
        let real = path
            .canonicalize()
            .with_context(|| format!("cannot read the submission {}", path.display()))?;

        // `.` and `..` would make a useless label.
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
        note_nested_submissions(paths);
        paths
            .iter()
            .map(|path| self.submission(loader, path))
            .chain(lines.iter().map(command))
            .collect()
    }
}

/// No submission may read another, so a folder is built without those that lie in it.
fn note_nested_submissions(paths: &[PathBuf]) {
    let as_typed: BTreeMap<_, _> =
        paths.iter().filter_map(|path| Some((path.canonicalize().ok()?, path))).collect();
    for (real, inner) in &as_typed {
        for folder in real.ancestors().skip(1).filter_map(|above| as_typed.get(above)) {
            crate::report::console::note(format!(
                "{} is a submission of its own, so it is left out of {}",
                inner.display(),
                folder.display()
            ));
        }
    }
}
