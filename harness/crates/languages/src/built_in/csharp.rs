//! C#, under Mono.

use crate::crash_guard::{CrashGuard, GuardStart};
use crate::rules::Rules;

pub const CSHARP: Rules = Rules {
    crash_guard: Some(&CrashGuard {
        language: "csharp",
        exit_code: 1,
        files: &[("CrashGuard.cs", include_str!("../../drivers/crash_guards/CrashGuard.cs"))],
        variables: &[],
        start: GuardStart::Assembly("program.exe"),
    }),
    ..Rules::NONE
};
