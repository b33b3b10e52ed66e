//! A file or folder for each command, with its flags, its policy and its view.
//!
//! Each has a `run` that takes the same steps: it finds the problems (`targets`), starts the judge
//! (`cli::session`), calls a crate to do the work, and hands the result to `report`. `help` lays out `--help`.

mod add;
mod batch;
mod compare;
mod debug;
mod doctor;
mod export;
mod grade;
mod help;
mod listen;
mod manpages;
mod new;
mod report;
mod run;
mod similar;
mod strengthen;
mod stress;
mod verify;

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};
use judge_base::{Exit, text};

use crate::report::{console, events};
use crate::settings::Config;

/// A local online judge. The word `run` may be left out, as in `judge a.cpp`
#[derive(Parser)]
#[command(name = "judge", version, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

// `--help` lists the commands in this order, under the headings of `help::TASKS`.
#[derive(Subcommand)]
enum Command {
    /// Run programs on a problem's cases, and give their verdicts
    Run(run::RunArgs),
    /// Start a source from your template, a Rust crate, or a whole problem
    New(new::NewArgs),
    /// Add a case, or a folder of them, to a problem
    Add(add::AddArgs),
    /// Take problems from the Competitive Companion browser extension
    Listen(listen::ListenArgs),
    /// Run one case under the sanitizers, or in a debugger
    Debug(debug::DebugArgs),
    /// Find a random input that a program fails, and shrink it
    Stress(stress::StressArgs),
    /// Show several programs' verdicts and speeds side by side
    Compare(compare::CompareArgs),
    /// Check a problem's cases, tools, solutions and time limit
    Verify(verify::VerifyArgs),
    /// Find wrong programs that pass, and new cases that fail them
    Strengthen(strengthen::StrengthenArgs),
    /// Write a problem out for Kattis, DOMjudge or CMS, or as plain cases
    Export(export::ExportArgs),
    /// Mark a folder or zip of students' programs
    Grade(grade::GradeArgs),
    /// Rank pairs of students by how alike their programs are
    Similar(similar::SimilarArgs),
    /// Join saved results, and write reports or gradebooks from them
    Report(report::ReportArgs),
    /// Judge programs sent as JSON, one request and one result a line
    Batch(batch::BatchArgs),
    /// Show which languages and protections work on this machine
    Doctor(doctor::DoctorArgs),
    /// Print a shell's completion script
    Completions {
        /// The shell that the script is for
        shell: clap_complete::Shell,
    },
    /// Write the man pages into a folder
    Manpages(manpages::ManpagesArgs),
}

/// The arguments, with `run` put in where no command is named.
fn arguments() -> Vec<std::ffi::OsString> {
    let mut words: Vec<_> = std::env::args_os().collect();
    let first = words.get(1).map(|word| word.to_string_lossy().into_owned()).unwrap_or_default();
    let is_command = Command::has_subcommand(&first)
        || ["help", "-h", "--help", "-V", "--version"].contains(&first.as_str());
    if !is_command && !is_mistyped_command(&first) {
        words.insert(words.len().min(1), "run".into());
    }
    words
}

/// Whether a word is one letter away from a command, and is no target. Clap then suggests the command.
fn is_mistyped_command(word: &str) -> bool {
    let here = std::env::current_dir().unwrap_or_default();
    let is_target = || {
        let project = Config::nearest(&here).unwrap_or(&here);
        std::path::Path::new(word).exists() || project.join("cases").join(word).exists()
    };
    let resembles = |name: &str| strsim::damerau_levenshtein(&text::clip(word, 20), name) == 1;
    !word.is_empty()
        && !word.starts_with('-')
        && !is_target()
        && Cli::command().get_subcommands().any(|command| resembles(command.get_name()))
}

/// Parses the arguments. If they are wrong or ask for help, it says so and ends the process.
fn parse() -> Cli {
    let words = arguments();
    Cli::try_parse_from(&words).unwrap_or_else(|error| {
        help::command().try_get_matches_from(&words).err().unwrap_or(error).exit()
    })
}

pub fn run() -> Result<Exit> {
    let Cli { command } = parse();
    judge_sandbox::exit_on_signals(events::on_interrupt)?;
    match command {
        Command::Run(args) => run::run(&args),
        Command::Add(args) => add::run(&args),
        Command::New(args) => new::run(&args),
        Command::Listen(args) => listen::run(&args),
        Command::Compare(args) => compare::run(&args),
        Command::Stress(args) => stress::run(&args),
        Command::Debug(args) => debug::run(&args),
        Command::Verify(args) => verify::run(&args),
        Command::Export(args) => export::run(&args),
        Command::Strengthen(args) => strengthen::run(&args),
        Command::Grade(args) => grade::run(&args),
        Command::Similar(args) => similar::run(&args),
        Command::Batch(args) => batch::run(&args),
        Command::Report(args) => report::run(&args),
        Command::Doctor(args) => doctor::run(&args),
        Command::Manpages(args) => manpages::run(&args),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "judge", &mut script);
            console::say(String::from_utf8(script)?.trim_end());
            Ok(Exit::AsExpected)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_flags_are_consistent() {
        help::command().debug_assert();
    }
}
