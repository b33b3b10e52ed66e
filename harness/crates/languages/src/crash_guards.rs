//! Tells an uncaught exception from an exit that a program meant.
//!
//! Most runtimes end both with the same code. Where a case expects that code, a guard is loaded
//! before the program, and ends an uncaught exception in another way.

use crate::ids;

/// The code that the guards exit with. Each of their files has it too.
pub const CRASH_EXIT_CODE: i32 = 113;

#[derive(Debug)]
pub struct CrashGuard {
    /// The ids of the rows that it is for, or their families.
    pub languages: &'static [&'static str],
    /// The code that their runtime gives an uncaught exception.
    pub exit_code: i32,
    /// Each file's name and text.
    pub files: &'static [(&'static str, &'static str)],
    pub start: GuardStart,
}

#[derive(Debug)]
pub enum GuardStart {
    /// The runtime finds the guard by these variables. Each has its name, its value, in which `{dir}`
    /// is the folder of the files, and what divides that from any value which it has already.
    Variables(&'static [(&'static str, &'static str, &'static str)]),
    /// The one file is built, and this class of it starts the program's own.
    Class(&'static str),
    /// The one file is built to the assembly of this name, which starts the program's own.
    Assembly(&'static str),
}

macro_rules! guard_file {
    ($name:literal) => {
        ($name, include_str!(concat!("../drivers/crash_guards/", $name)))
    };
}

static GUARDS: [CrashGuard; 7] = [
    CrashGuard {
        languages: &[ids::PYTHON, ids::PYTHON_2],
        exit_code: 1,
        files: &[guard_file!("sitecustomize.py")],
        start: GuardStart::Variables(&[("PYTHONPATH", "{dir}", ":")]),
    },
    CrashGuard {
        languages: &["javascript", "typescript"],
        exit_code: 1,
        files: &[guard_file!("guard.cjs")],
        start: GuardStart::Variables(&[("NODE_OPTIONS", "--require \"{dir}/guard.cjs\"", " ")]),
    },
    CrashGuard {
        languages: &["ruby"],
        exit_code: 1,
        files: &[guard_file!("judge_crash_guard.rb")],
        start: GuardStart::Variables(&[
            ("RUBYLIB", "{dir}", ":"),
            ("RUBYOPT", "-rjudge_crash_guard", " "),
        ]),
    },
    CrashGuard {
        languages: &["php"],
        exit_code: 255,
        files: &[guard_file!("guard.php"), ("guard.ini", "auto_prepend_file=\"${CRASH_GUARD}\"\n")],
        // The empty entry stands for PHP's own folder of settings.
        start: GuardStart::Variables(&[
            ("PHP_INI_SCAN_DIR", ":{dir}", ":"),
            ("CRASH_GUARD", "{dir}/guard.php", ""),
        ]),
    },
    CrashGuard {
        languages: &["go"],
        exit_code: 2,
        files: &[],
        start: GuardStart::Variables(&[("GOTRACEBACK", "crash", "")]),
    },
    CrashGuard {
        languages: &[ids::JAVA, "kotlin"],
        exit_code: 1,
        files: &[guard_file!("CrashGuard.java")],
        start: GuardStart::Class("judgeguard.CrashGuard"),
    },
    CrashGuard {
        languages: &["csharp"],
        exit_code: 1,
        files: &[guard_file!("CrashGuard.cs")],
        start: GuardStart::Assembly("program.exe"),
    },
];

/// The guards for a program that must end with `exit_code`. `language` is its row's id and family.
/// A command may start any runtime, so it gets every guard that can be left unused.
pub fn crash_guards(
    language: Option<[&str; 2]>,
    exit_code: i32,
) -> impl Iterator<Item = &'static CrashGuard> {
    let fits = move |guard: &CrashGuard| match language {
        Some(names) => names.iter().any(|name| guard.languages.contains(name)),
        None => matches!(guard.start, GuardStart::Variables(_)),
    };
    GUARDS.iter().filter(move |guard| guard.exit_code == exit_code && fits(guard))
}
