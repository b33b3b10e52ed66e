//! What is known of compilers and runtimes by their own names. It holds whichever row starts them,
//! and also for a command line, which has no row.

use std::path::{Path, PathBuf};

/// The language of a folder with a `Cargo.toml`.
pub const CARGO_LANGUAGE: &str = "rust";

/// The main source of the crate in `folder`, or nothing if it is no crate.
pub fn crate_main(folder: &Path) -> Option<PathBuf> {
    if folder.join("Cargo.toml").is_file() { Some(folder.join("src/main.rs")) } else { None }
}

/// Toolchains keep their settings in /etc, under names that start with one of these.
pub const SETTINGS_IN_ETC: [&str; 9] =
    ["crypto-policies", "fpc", "java", "jvm", "mono", "perl", "php", "pypy", "python"];

/// Node does not start if this file is there and cannot be read.
pub const FILES_IN_ETC: [&str; 1] = ["/etc/ssl/openssl.cnf"];

/// The tools that can say where they are installed. Each has the arguments that ask it, and the
/// text that comes before the path in its answer.
pub const SELF_LOCATING: [(&str, &str, &str); 4] = [
    ("java", "-XshowSettings:properties -version", "java.home = "),
    ("javac", "-J-XshowSettings:properties -version", "java.home = "),
    ("gcc", "-v", "COLLECT_GCC="),
    ("g++", "-v", "COLLECT_GCC="),
];

/// The options that take a path as the next word.
pub const PATH_OPTIONS: [&str; 7] =
    ["-I", "-L", "-isystem", "-iquote", "-idirafter", "-include", "-imacros"];
/// The options that have a path attached.
pub const PATH_PREFIXES: [&str; 7] = ["-I", "-L", "-Fu", "-Fi", "-r:", "-i", "@"];
/// The options that take Java's class path as the next word.
pub const CLASS_PATH_OPTIONS: [&str; 3] = ["-cp", "-classpath", "--class-path"];

/// The variables that make a runtime say where a program crashed.
pub const BACKTRACE_VARIABLES: [(&str, &str); 2] =
    [("RUST_BACKTRACE", "1"), ("PYTHONFAULTHANDLER", "1")];
