//! Python, under CPython or PyPy, and Python 2.

use crate::crash_guard::{CrashGuard, GuardStart};
use crate::ids;
use crate::lexer::{Syntax, Token, TokenKind};
use crate::mutation::{Directives, MutationRules};
use crate::rules::{
    Driver, DriverStart, Kit, Linking, OlderVersion, PortableCommands, Rules, TestRunner,
    with_script,
};

pub const PYTHON_2: Rules = Rules {
    linking: Linking::Imports,
    never_main: &["__init__.py"],
    import_only: Some(|module| format!("import {module}\n")),
    declares_encoding: Some(has_coding_line),
    crash_guard: Some(&CrashGuard {
        language: ids::PYTHON,
        exit_code: 1,
        files: &[("sitecustomize.py", include_str!("../../drivers/crash_guards/sitecustomize.py"))],
        variables: &[("PYTHONPATH", "{dir}", ":")],
        start: GuardStart::Script,
    }),
    inherited_variables: &["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"],
    ..Rules::NONE
};

pub const PYTHON: Rules = Rules {
    family: "python",
    contest_runtime: Some(ids::PYPY),
    older_version: Some(OlderVersion {
        id: ids::PYTHON_2,
        is_declared: declares_python_2,
        is_needed: needs_python_2,
    }),
    starter: "import sys\n\ninput = sys.stdin.readline\n",
    idle_submission: "def __getattr__(name):\n    if name.startswith('__'):\n        raise AttributeError(name)\n    return lambda *given, **named: None\n",
    kit: Some(&KIT),
    test_runner: Some(TestRunner::Kit),
    prompt_driver: Some(Driver::new(
        "prompts.py",
        include_str!("../../drivers/prompts.py"),
        DriverStart::Script,
    )),
    preload_if_named: &[("numpy", &["numpy", "numpy.random"])],
    starts_cold_if_named: LOOKS_BENEATH,
    mutation: Some(&MUTATION),
    portable_commands: Some(PortableCommands { build: "true", run: "python3 -B {dir}/{main}" }),
    portable_extension: Some("py"),
    portable_main: Some("main.py"),
    hand_over: Some(hand_over),
    ..PYTHON_2
};

macro_rules! kit_files {
    ($($name:literal),* $(,)?) => {
        &[$(($name, include_str!(concat!("../../drivers/python/", $name)))),*]
    };
}

const KIT: Kit = Kit {
    files: kit_files![
        "judge_annotations.py",
        "judge_answering.py",
        "judge_calling.py",
        "judge_comparing.py",
        "judge_failures.py",
        "judge_files.py",
        "judge_frameworks.py",
        "judge_inspection.py",
        "judge_leetcode.py",
        "judge_lending.py",
        "judge_loading.py",
        "judge_modules.py",
        "judge_names.py",
        "judge_nodes.py",
        "judge_peer.py",
        "judge_proxies.py",
        "judge_remote.py",
        "judge_request.py",
        "judge_samples.py",
        "judge_surroundings.py",
        "judge_survey.py",
        "judge_testing.py",
        "judge_values.py",
        "judge_wire.py",
        "start.py"
    ],
    start: "start.py",
    modules: &["judge_answering", "judge_calling", "judge_testing"],
    // The files' times change as they go into the cache, and their text never does.
    compile: &["-m", "compileall", "-q", "--invalidation-mode", "unchecked-hash", "."],
};

#[rustfmt::skip]
const LOOKS_BENEATH: &[&str] = &[
    // The frames below the program's own.
    "f_back", "_getframe", "_current_frames", "inspect", "print_stack", "extract_stack", "format_stack",
    "walk_stack", "stack_info", "stacklevel", "warn(", "faulthandler", "settrace", "setprofile", "addaudithook",
    // What was imported, and how.
    "meta_path", "path_importer_cache", "find_spec", "__subclasses__", "get_objects", "get_referrers", "freeze",
    // The order in which objects are destroyed at the end, which follows from what was imported.
    "__del__", "weakref",
    // The process.
    "/proc/", "getrusage", "psutil", "RLIMIT_AS", "RLIMIT_DATA",
];

const MUTATION: MutationRules = MutationRules {
    directives: Directives::None,
    statements_are_lines: true,
    empty_statement: "pass",
    word_operators: &[("and", "or"), ("or", "and")],
    range_function: Some("range"),
    infinity_function: Some("float"),
    narrowings: &[],
    converts_numbers: false,
    returns_exit_code: false,
    allows_unset_variables: false,
    brackets_conditions: false,
    schema: None,
};

/// Whether a comment on one of the first two lines declares the encoding.
pub fn has_coding_line(source: &[u8]) -> bool {
    let mut comments =
        source.split(|&byte| byte == b'\n').take(2).filter(|line| line.starts_with(b"#"));
    comments.any(|line| line.windows(7).any(|word| word == b"coding:" || word == b"coding="))
}

fn declares_python_2(source: &str) -> Option<bool> {
    let line = source.lines().next()?;
    if !(line.starts_with("#!") && line.contains(['2', '3'])) {
        return None;
    }
    Some(line.contains("python2") || line.contains("pypy2"))
}

/// Whether a source has a `print` statement, or calls a `raw_input` that it does not define.
fn needs_python_2(source: &str, syntax: &Syntax) -> bool {
    let tokens: Vec<_> = syntax.code(source).collect();
    let has = |pair: [&str; 2]| {
        tokens.array_windows().any(|[a, b]: &[Token; 2]| [a.text, b.text] == pair)
    };
    let starts_statement = |at: usize| {
        tokens[..at].last().is_none_or(|before| {
            before.last_line() < tokens[at].line || [":", ";"].contains(&before.text)
        })
    };
    let has_print_statement = tokens.array_windows().enumerate().any(|(at, [word, next])| {
        word.text == "print"
            && next.line == word.line
            && next.kind != TokenKind::Symbol
            && starts_statement(at)
    });
    let defines_input = has(["raw_input", "="]) || has(["def", "raw_input"]);
    has_print_statement || (has(["raw_input", "("]) && !defines_input)
}

fn hand_over(source: &str, script: &str) -> String {
    let first = with_script(include_str!("../../drivers/hand_over.py.in"), script);
    // Nothing may come before an import from `__future__`.
    let future = source.rfind("from __future__");
    let at = future.and_then(|at| Some(at + source[at..].find('\n')? + 1)).unwrap_or(0);
    format!("#!/usr/bin/env python3\n{}{first}\n{}", &source[..at], &source[at..])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_coding_line_must_be_one_of_the_first_two() {
        assert!(has_coding_line(b"#!/bin/python\n# coding: latin-1\n'\xe9'"));
        assert!(!has_coding_line(b"\n\n# coding: latin-1") && !has_coding_line(b"coding=1"));
    }
}
