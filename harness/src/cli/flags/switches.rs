//! Lets a flag turn off what `judge.toml` turns on: each switch also takes `--no-NAME` and `--NAME=false`.

use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches};

use crate::settings::{ProblemSettings, Switch};

/// The flags of [`ProblemSettings`], and the opposite of each switch. Of the two, the later one wins.
#[derive(Clone, Default)]
pub struct ProblemFlags(pub ProblemSettings);

impl Args for ProblemFlags {
    fn augment_args(command: Command) -> Command {
        let mut settings = ProblemSettings::default();
        let switches = settings.switches();
        let mut added = Vec::new();
        let command = ProblemSettings::augment_args(command).mut_args(|flag| {
            let name = flag.get_long().unwrap_or_default();
            let is_own = |switch: &&Switch| switch.opposite.strip_prefix("no-") == Some(name);
            let Some(&Switch { opposite, heading, .. }) = switches.iter().find(is_own) else {
                return flag;
            };
            added.push(
                Arg::new(opposite)
                    .long(opposite)
                    .action(ArgAction::SetTrue)
                    .overrides_with(flag.get_id())
                    .help(format!("Turn off --{name}, where judge.toml or a package turns it on"))
                    .help_heading(heading)
                    .hide_short_help(true),
            );
            // Without the `=`, the switch would take a TARGET after it as its value.
            flag.num_args(0..=1)
                .require_equals(true)
                .default_missing_value("true")
                .value_name("BOOL")
                .hide_possible_values(true)
        });
        command.args(added)
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for ProblemFlags {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut settings = ProblemSettings::from_arg_matches(matches)?;
        for switch in settings.switches() {
            if matches.get_flag(switch.opposite) {
                *switch.field = Some(switch.value_when_off);
            }
        }
        Ok(Self(settings))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        *self = Self::from_arg_matches(matches)?;
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn command() -> Command {
        ProblemFlags::augment_args(Command::new("judge").no_binary_name(true))
    }

    #[test]
    fn every_switch_can_be_turned_on_and_off_and_the_later_flag_wins() {
        let mut command = command();
        command.build();
        let is_switch = |flag: &&Arg| {
            flag.get_value_parser().type_id() == std::any::TypeId::of::<bool>()
                && flag.get_action().takes_values()
        };
        let names: Vec<_> =
            command.get_arguments().filter(is_switch).flat_map(Arg::get_long).collect();
        assert!(names.contains(&"raw-input"));
        for name in names {
            for (line, expected) in [
                ("", None),
                ("--X", Some(true)),
                ("--X=true", Some(true)),
                ("--X=false", Some(false)),
                ("--no-X", Some(false)),
                ("--X --no-X", Some(false)),
                ("--no-X --X", Some(true)),
            ] {
                let line = line.replace('X', name);
                let matches =
                    self::command().try_get_matches_from(line.split_whitespace()).unwrap();
                let mut settings = ProblemFlags::from_arg_matches(&matches).unwrap().0;
                let own = settings
                    .switches()
                    .into_iter()
                    .find(|switch| switch.opposite == format!("no-{name}"));
                let switch = own.expect(name);
                assert_eq!(
                    switch.field.map(|value| value != switch.value_when_off),
                    expected,
                    "{line}"
                );
            }
        }
    }
}
