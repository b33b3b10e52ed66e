//! Go.

use std::path::{Path, PathBuf};

use crate::crash_guard::{CrashGuard, GuardStart};
use crate::lexer::Syntax;
use crate::paths::Files;
use crate::rules::{Linking, PortableCommands, Rules};

pub const GO: Rules = Rules {
    family: "go",
    starter: "package main\n\nfunc main() {\n}\n",
    linking: Linking::Folder,
    builds_in_own_folder: true,
    arrange_units: Some(main_package),
    crash_guard: Some(&CrashGuard {
        language: "go",
        exit_code: 2,
        files: &[],
        // A panic then ends by a signal.
        variables: &[("GOTRACEBACK", "crash", "")],
        start: GuardStart::Variables,
    }),
    portable_commands: Some(PortableCommands {
        build: "GOCACHE=\"$PWD/.cache\" go build -o {exe} {sources}",
        run: "{dir}/{exe}",
    }),
    ..Rules::NONE
};

/// Go finds other packages by itself, and takes no tests on its command line.
fn main_package(_: &Files, main: &Path, mut units: Vec<PathBuf>, _: &Syntax) -> Vec<PathBuf> {
    let is_test = |unit: &Path| unit.to_string_lossy().ends_with("_test.go");
    units.retain(|unit| unit == main || (unit.parent() == main.parent() && !is_test(unit)));
    units
}
