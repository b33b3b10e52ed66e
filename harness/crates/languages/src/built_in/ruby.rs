//! Ruby.

use super::python::has_coding_line;
use crate::crash_guard::{CrashGuard, GuardStart};
use crate::rules::{Linking, Rules};

pub const RUBY: Rules = Rules {
    linking: Linking::Imports,
    import_only: Some(|library| format!("require {library:?}\n")),
    declares_encoding: Some(has_coding_line),
    crash_guard: Some(&CrashGuard {
        language: "ruby",
        exit_code: 1,
        files: &[(
            "judge_crash_guard.rb",
            include_str!("../../drivers/crash_guards/judge_crash_guard.rb"),
        )],
        variables: &[("RUBYLIB", "{dir}", ":"), ("RUBYOPT", "-rjudge_crash_guard", " ")],
        start: GuardStart::Variables,
    }),
    ..Rules::NONE
};
