//! The flags that an "again:" command and a Slurm shard must repeat to get the same verdicts.
//!
//! They are read back from clap's matches, so a new flag is repeated without being listed here.

use std::ffi::OsStr;

use clap::parser::ValueSource;
use clap::{Arg, ArgMatches, Args, Command, FromArgMatches};

use super::CommonFlags;

/// The only flags of [`CommonFlags`] that cannot change a verdict.
const NOT_REPEATED: [&str; 2] = ["jobs", "color"];

/// The flags of [`CommonFlags`] as the user typed them. It declares no flag of its own.
#[derive(Clone, Default)]
pub struct RepeatedFlags(pub Vec<String>);

fn typed_words(flag: &Arg, matches: &ArgMatches) -> Vec<String> {
    let id = flag.get_id().as_str();
    let is_typed = matches.value_source(id) == Some(ValueSource::CommandLine);
    let Some(long) = flag.get_long() else { return Vec::new() };
    if !is_typed || NOT_REPEATED.contains(&id) {
        return Vec::new();
    }
    let mut words = Vec::new();
    for value in matches.get_raw(id).into_iter().flatten().map(OsStr::to_string_lossy) {
        let is_switch = flag.is_require_equals_set() || !flag.get_action().takes_values();
        if is_switch && value == "true" {
            words.push(format!("--{long}"));
        } else if is_switch || value.starts_with('-') {
            // As a word of its own, the value would be taken for a TARGET or a flag.
            words.push(format!("--{long}={value}"));
        } else {
            words.extend([format!("--{long}"), value.into_owned()]);
        }
    }
    words
}

impl FromArgMatches for RepeatedFlags {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let common = CommonFlags::augment_args(Command::new("judge"));
        Ok(Self(common.get_arguments().flat_map(|flag| typed_words(flag, matches)).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        *self = Self::from_arg_matches(matches)?;
        Ok(())
    }
}

impl Args for RepeatedFlags {
    fn augment_args(command: Command) -> Command {
        command
    }

    fn augment_args_for_update(command: Command) -> Command {
        command
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn repeated(line: &str) -> String {
        let command = CommonFlags::augment_args(Command::new("judge").no_binary_name(true));
        let matches = command.try_get_matches_from(line.split_whitespace()).unwrap();
        CommonFlags::from_arg_matches(&matches).unwrap().repeated_words().join(" ")
    }

    #[test]
    fn the_flags_that_can_change_a_verdict_are_repeated() {
        let line = "--time 500ms --checker=-odd.py --ignore-case --raw-input --language pypy \
                    --sandbox off --allow-read a --allow-read b";
        assert_eq!(repeated(&format!("-j 3 --color never {line}")), line);
        assert_eq!(repeated(""), "");
        let off = "--ignore-case=false --no-sanitize";
        assert_eq!(repeated(&format!("--sanitize {off}")), off);
    }
}
