//! The flags that every judging command takes.

mod repeat;
mod switches;

use std::path::PathBuf;

use anyhow::{Context, Result};
use judge_base::Size;
use judge_engine::Settings;
use judge_model::SandboxMode;

use self::repeat::RepeatedFlags;
use self::switches::ProblemFlags;
use crate::report::console;
use crate::settings::ProblemSettings;
use crate::targets::{Loader, TypedWords};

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
    problem: ProblemFlags,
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
    /// Run only the cases that have this name, lie in this folder or match this glob
    #[arg(long = "case", value_name = "GLOB")]
    pub globs: Vec<String>,
    /// Run again whenever a source or a case is saved
    #[arg(long)]
    pub watch: bool,
}

/// For the commands that check inputs.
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
        common.loader_with(ProblemSettings { validator, ..common.problem_settings() })
    }
}

/// The programs that are named by a flag.
#[derive(Default, clap::Args)]
pub struct ProgramFlags {
    /// Take this as a SUB, even where it could be a TARGET
    #[arg(short, long = "submission", value_name = "SUB")]
    pub submissions: Vec<PathBuf>,
    /// Take this shell command as a program
    #[arg(long = "cmd", value_name = "LINE")]
    pub commands: Vec<String>,
}

impl CommonFlags {
    /// The flags of a command that judges no problem of the user's.
    pub fn of_machine(machine: &MachineFlags) -> Self {
        Self { rules: JudgingFlags::default(), machine: machine.clone() }
    }

    /// Reads `judge.toml`. Every command starts here.
    pub fn loader(&self) -> Result<Loader> {
        self.loader_with(self.problem_settings())
    }

    pub fn problem_settings(&self) -> ProblemSettings {
        self.rules.problem.0.clone()
    }

    /// Reads `judge.toml` for a command that adds flags of its own to the problem's `settings`.
    fn loader_with(&self, settings: ProblemSettings) -> Result<Loader> {
        self.machine.color.apply();
        let mut loader = Loader::new(settings)?;
        for path in &self.machine.allow_read {
            let real =
                path.canonicalize().with_context(|| format!("--allow-read {}", path.display()))?;
            loader.allow_read.push(real);
        }
        loader.machine = Some(self.settings(&loader)?);
        if let Some(note) = loader.config.distrust_note() {
            console::note(note);
        }
        Ok(loader)
    }

    /// The flags that were given and can change a verdict, as arguments.
    pub fn repeated_words(&self) -> Vec<String> {
        self.rules.repeated.0.clone()
    }

    pub fn settings(&self, loader: &Loader) -> Result<Settings> {
        Ok(Settings {
            jobs: self.machine.jobs.map(usize::from),
            sandbox: self.machine.sandbox.unwrap_or_default(),
            allow_read: loader.allow_read.clone(),
            named_sources: loader.named_sources(),
            languages: loader.languages.clone(),
            cache_size: loader.config.cache_size.unwrap_or(Size::mib(2048)),
            flags: self.repeated_words(),
            proofs: Default::default(),
        })
    }

    /// The id of the language that `--language` names.
    pub fn language<'a>(&self, loader: &'a Loader) -> Result<Option<&'a str>> {
        self.rules.language.as_deref().map(|name| loader.language(name)).transpose()
    }

    /// All that the command line says about problems and programs. The `bare` words follow no flag.
    pub fn typed_words(&self, bare: Vec<PathBuf>, flagged: &ProgramFlags) -> TypedWords {
        TypedWords {
            bare,
            submissions: flagged.submissions.clone(),
            commands: flagged.commands.clone(),
            language: self.rules.language.clone(),
        }
    }
}
