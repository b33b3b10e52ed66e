//! The rows that other systems' files name, each in a way of its own.

pub const C: &str = "c";
pub const CPP: &str = "cpp";
pub const JAVA: &str = "java";
pub const PYPY: &str = "pypy";
pub const PYTHON: &str = "python";
pub const PYTHON_2: &str = "python2";
pub const SHELL: &str = "shell";
