//! Tells an uncaught exception from an exit that a program meant.
//!
//! Most runtimes end both with the same code, which may be a checker's verdict or what a case
//! expects. A stack trace proves nothing, as a program can print one. So a guard is loaded before
//! such a program, and ends it with the code of an [`Exception`]. Each language's rules hold its guard.

/// Each guard's source has these codes too.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Exception {
    /// One of the program's own checks failed.
    Assertion = 241,
    /// It is of a kind that a plain checker raises on an output that it cannot parse.
    Parsing = 242,
    /// No output is to blame for it.
    Bug = 243,
}

impl Exception {
    pub fn of(exit_code: i32) -> Option<Self> {
        let kinds = [Self::Assertion, Self::Parsing, Self::Bug];
        kinds.into_iter().find(|&kind| kind as i32 == exit_code)
    }
}

#[derive(Debug)]
pub struct CrashGuard {
    /// The row that it is written in.
    pub language: &'static str,
    /// The code that the runtime by itself gives an uncaught exception.
    pub exit_code: i32,
    /// Each file's name and text. The first is the one that starts.
    pub files: &'static [(&'static str, &'static str)],
    /// The runtime finds the guard by these, whatever starts it. Each has its name, its value, in which
    /// `{dir}` is the folder of the files, and what divides that from any value which it has already.
    pub variables: &'static [(&'static str, &'static str, &'static str)],
    pub start: GuardStart,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum GuardStart {
    Variables,
    /// The same, but a tool is the guard's first argument instead, so that it can still be forked.
    Script,
    /// The files are built, and the class `name` starts the program's own. A tool also gets `tool_flag`.
    Class {
        name: &'static str,
        tool_flag: &'static str,
    },
    /// The file is built to the assembly of this name, which starts the program's own.
    Assembly(&'static str),
    /// The file is built into each tool, and starts by itself. A submission goes without.
    Linked,
}
