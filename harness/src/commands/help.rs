//! What `--help` has beyond the flags' own texts: commands listed by task, examples, and a shorter `-h`.
//!
//! None of this is needed to parse a command line, so it is built only when parsing has stopped.

use std::fmt::Write;

use clap::{Command, CommandFactory};

use super::Cli;
use super::grade::SEVERAL_MACHINES;
use crate::settings::headings;

/// The flags under these headings are seldom needed, so `--help` shows them and `-h` does not.
const LEFT_OUT_OF_SHORT_HELP: [&str; 3] = [headings::TASK, headings::FILES, SEVERAL_MACHINES];

/// Each heading, with the first command under it. A heading covers the commands up to the next
/// one, in the order in which they are declared, so a new command is listed without being named here.
const TASKS: [(&str, &str); 5] = [
    ("Solve a problem", "run"),
    ("Find out why a program fails", "debug"),
    ("Set a problem", "verify"),
    ("Grade a class, or many programs", "grade"),
    ("Set up", "doctor"),
];

const TERMS: &str = "\
A TARGET is a problem: its name, a folder of cases, a package or a zip.
A SUB is a submission: a source file, a folder of sources, a crate or an executable.
The solver is the problem's own solution, which is graded when you name no SUB.";

const HELP_AND_EXIT_CODES: &str = "\
`judge COMMAND -h` shows a command's usual flags and examples, and `--help` shows every flag.

Exit codes:
  0  all as expected
  1  a verdict was not the expected one, or a check found a fault
  2  bad usage, settings or input, or no case was found
  3  the judge, or one of a problem's tools, failed";

/// Each is shown in the help of the command that is its first word.
const EXAMPLES: &[&str] = &[
    "run a.cpp",
    "run tests/ a.py --time 1s --checker float",
    "run coins mine.cpp --case sample --watch",
    "new a.cpp b.py",
    "new pair --language python",
    "add a",
    "add coins edge/empty --input in.txt --answer out.txt",
    "listen --watch",
    "debug a sample/1",
    "debug coins sample/1 mine.c --wrap gdb",
    "stress a.cpp --generator gen.py --reference slow.py --save found",
    "compare coins",
    "compare . old.cpp new.cpp --repeat 10",
    "verify pair",
    "strengthen pair --for 30s --save strong",
    "export pair --format kattis --to pair.zip",
    "grade class.zip --csv marks.csv --html report.html",
    "grade class.zip --roster list.csv --gradebook upload.csv --feedback feedback.zip",
    "similar class.zip --base starter.py --html similar.html",
    "report part-1.json part-2.json --csv marks.csv",
    "batch requests.jsonl --fail-fast",
    "completions bash",
    "manpages ~/.local/share/man/man1",
];

/// The command line with all of its help.
pub fn command() -> Command {
    let command = Cli::command().mut_subcommands(with_own_help);
    let header = command.get_styles().get_header();
    let template = format!(
        "{{about}}\n\n{{usage-heading}} {{usage}}\n{}\n{header}Options:{header:#}\n{{options}}{{after-help}}",
        commands_by_task(&command)
    );
    command.help_template(template).after_help(format!("{TERMS}\n{HELP_AND_EXIT_CODES}"))
}

fn commands_by_task(judge: &Command) -> String {
    let (header, literal) = (judge.get_styles().get_header(), judge.get_styles().get_literal());
    let width = judge.get_subcommands().map(|command| command.get_name().len()).max().unwrap_or(0);
    let mut list = String::new();
    for command in judge.get_subcommands().filter(|command| !command.is_hide_set()) {
        let (name, about) = (command.get_name(), command.get_about().cloned().unwrap_or_default());
        if let Some((task, _)) = TASKS.iter().find(|(_, first)| *first == name) {
            let _ = writeln!(list, "\n{header}{task}:{header:#}");
        }
        let _ = writeln!(list, "  {literal}{name:width$}{literal:#}  {about}");
    }
    list
}

/// Whether a command's help shows a flag. Each group of shared flags is accepted whole, so that one
/// set of them can be given to every command, but some flags of a group mean nothing to some commands.
fn is_shown(command: &str, flag: &str) -> bool {
    let flag = flag.trim_start_matches("no-");
    let left_out: &[&str] = match command {
        // Its problems are yet to come, so no flag that describes a problem can fit them all.
        "listen" => {
            let own = ["port", "watch", "language"];
            let for_watch = ["sanitize", "jobs", "sandbox", "allow-read", "color"];
            return own.contains(&flag) || for_watch.contains(&flag);
        }
        // It checks no output, and runs none of the problem's cases.
        "add" => &[
            "checker",
            "tolerance",
            "ignore-case",
            "sanitize",
            "objective",
            "interactive",
            "generator",
            "seeds",
        ],
        "debug" => &["sanitize"],
        "stress" => &["seeds"],
        "verify" | "export" => &["language"],
        "similar" => &["sandbox", "allow-read", "junit"],
        _ => &[],
    };
    !left_out.contains(&flag)
}

fn with_own_help(command: Command) -> Command {
    let name = command.get_name().to_owned();
    let command = command.mut_args(|flag| {
        let heading = flag.get_help_heading().unwrap_or_default();
        if flag.get_long().is_some_and(|long| !is_shown(&name, long)) {
            flag.hide(true)
        } else if LEFT_OUT_OF_SHORT_HELP.contains(&heading) {
            flag.hide_short_help(true)
        } else {
            flag
        }
    });
    let own = EXAMPLES.iter().filter(|line| line.split(' ').next() == Some(&name));
    let lines: String = own.flat_map(|line| ["\n  judge ", line]).collect();
    if lines.is_empty() {
        return command;
    }
    let header = *command.get_styles().get_header();
    let mut text = format!("{header}Examples:{header:#}{lines}");
    if command.get_arguments().any(|flag| flag.get_long() == Some("submission")) {
        text = format!("{TERMS}\n\n{text}");
    }
    command.after_help(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_command_is_listed_once_under_a_heading() {
        let help = command().render_help().to_string();
        let listed: Vec<_> = TASKS
            .iter()
            .flat_map(|(task, _)| {
                let (_, rest) = help.split_once(&format!("\n{task}:\n")).expect(task);
                rest.lines().map_while(|line| line.split_whitespace().next())
            })
            .collect();
        let judge = Cli::command();
        let shown = judge.get_subcommands().filter(|command| !command.is_hide_set());
        assert_eq!(listed, shown.map(Command::get_name).collect::<Vec<_>>());
    }

    #[test]
    fn every_example_parses() {
        for line in EXAMPLES {
            let parsed = command().no_binary_name(true).try_get_matches_from(line.split(' '));
            assert!(parsed.is_ok(), "{line}: {parsed:?}");
        }
    }
}
