//! C and C++.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::path::Path;

use judge_base::skip::is_in_hidden_folder;
use regex_lite::{Captures, Regex};

use crate::lexer::Syntax;
use crate::mutation::{ArraySizes, Directives, MutationRules, Schema, SchemaStart};
use crate::names::is_draft;
use crate::paths::{Files, extension_of, normalise};
use crate::rules::{
    Assertions, Driver, DriverStart, Expansion, Inliner, PortableCommands, Rules, with_script,
};

pub const C: Rules = Rules {
    family: "c",
    is_native: true,
    starter: "#include <stdio.h>\n\nint main(void) {\n    return 0;\n}\n",
    includes_text: true,
    stubs: Some(stubs),
    early_stages: Some(["-E", "-c"]),
    assertions: Assertions { off: &["-DNDEBUG", "-DNDEBUG=1"], ..Assertions::ALWAYS_ON },
    is_bare_header: Some(is_bare_header),
    add_own_search_path: Some(add_header_folders),
    prompt_driver: Some(PROMPT_DRIVER),
    mutation: Some(&MUTATION),
    portable_commands: Some(PortableCommands {
        build: "cc -O2 -o {exe} {sources} -lm",
        run: "{dir}/{exe}",
    }),
    inliner: Some(Inliner {
        pattern: r#"(?m)^[ \t]*#\s*include\s*["<]([^">\n]+)[">]"#,
        expand: expand_include,
        once: Some("#pragma once"),
    }),
    hand_over: Some(|source, script| {
        with_script(include_str!("../../drivers/hand_over.c.in"), script) + "\n" + source
    }),
    ..Rules::NONE
};

pub const CPP: Rules = Rules {
    starter: "#include <bits/stdc++.h>\nusing namespace std;\n\nint main() {\n    ios::sync_with_stdio(false);\n    cin.tie(nullptr);\n}\n",
    prompt_driver: Some(Driver { file_name: "prompts.cpp", ..PROMPT_DRIVER }),
    portable_commands: Some(PortableCommands {
        build: "c++ -O2 -std=gnu++2a -o {exe} {sources}",
        run: "{dir}/{exe}",
    }),
    ..C
};

const PROMPT_DRIVER: Driver = Driver {
    // The driver's `stdin` is no real file, which these calls need.
    conflicts_with: &["freopen", "wscanf", "getwchar", "fgetws"],
    ..Driver::new("prompts.c", include_str!("../../drivers/prompts.c"), DriverStart::Linked)
};

/// The linker names a C++ function with its parameters, and does not look at the type of its result.
fn stubs(error: &str, _grader: &str) -> Vec<String> {
    let missing = error
        .lines()
        .filter_map(|line| line.split_once("undefined reference to `")?.1.strip_suffix('\''));
    let missing = BTreeSet::from_iter(missing);
    if missing.is_empty() {
        return Vec::new();
    }
    let with_result = |(kind, value)| {
        let mut source = String::new();
        if missing.iter().any(|name| name.contains("std::")) {
            source += "#include <bits/stdc++.h>\n";
        }
        for name in &missing {
            if name.contains('(') {
                source += &format!("{kind} {name} {{ return {value}; }}\n");
            } else {
                source += "#ifdef __cplusplus\nextern \"C\"\n#endif\n";
                source += &format!("{kind} {name}() {{ return {value}; }}\n");
            }
        }
        source
    };
    // Whatever type the grader expects, these are not all the right result.
    [("long", "0"), ("long", "-987654271"), ("double", "-9876.54")].map(with_result).into()
}

/// Every folder with a header is searched, the nearest first. For `<queue>` the system's come before
/// them, as a student may well have an executable called `queue`.
fn add_header_folders(line: &mut Vec<String>, files: &Files, main: &Path, _: &Syntax) {
    let Some(at) = line.iter().position(|word| word == "-I{folder}") else { return };
    let is_header = |path: &&Path| ["h", "hpp", "hh", "hxx"].contains(&extension_of(path));
    let headers = files.keys().map(|path| path.as_path()).filter(is_header);
    // `#include "shapes/circle.h"` starts from a folder above the header's own.
    let mut folders: Vec<_> =
        headers.chain([main]).flat_map(|path| path.ancestors().skip(1)).collect();
    folders.sort_by_key(|&folder| {
        let shared = folder.iter().zip(main).take_while(|(a, b)| a == b).count();
        let is_scrap =
            is_draft(&folder.to_string_lossy()) || is_in_hidden_folder(&folder.join("header"));
        (Reverse(shared), is_scrap, folder.iter().count(), folder)
    });
    folders.dedup();
    let options = |folder: &&Path| {
        ["-iquote", "-idirafter"].map(|option| format!("{option}{{dir}}/{}", folder.display()))
    };
    line.splice(at..=at, folders.iter().flat_map(options));
}

const MUTATION: MutationRules = MutationRules {
    directives: Directives::Preprocessor,
    statements_are_lines: false,
    empty_statement: ";",
    word_operators: &[],
    range_function: None,
    infinity_function: None,
    narrowings: &[
        ("long", "int"),
        ("ll", "int"),
        ("int64_t", "int"),
        ("uint64_t", "unsigned"),
        ("__int128", "long"),
        ("double", "float"),
    ],
    converts_numbers: true,
    returns_exit_code: true,
    allows_unset_variables: true,
    brackets_conditions: true,
    schema: Some(Schema {
        opening: "extern signed judge_mutant; ",
        start: SchemaStart::FirstToken,
        ending: r#"
signed judge_mutant;
char *judge_getenv(const char *) __asm__("getenv");
__attribute__((constructor(101))) static void judge_choose_mutant(void) {
    const char *judge_digits = judge_getenv("JUDGE_MUTANT");
    while (judge_digits && *judge_digits) judge_mutant = 10 * judge_mutant + (*judge_digits++ - '0');
}
"#,
        expression: ("(judge_mutant == {id} ? ({mutated}) : (", "))"),
        statement: ("if (judge_mutant == {id}) {} else ", ""),
        separators: &["?"],
        has_closure_bars: false,
        chooses_assignments: false,
        array_sizes: ArraySizes::AfterName,
    }),
};

/// C++ libraries have headers with no extension, like the standard one. Answers and private files
/// may have none either, so such a file must read as C.
fn is_bare_header(text: &str, is_among_cases: bool) -> bool {
    let has = |pattern| Regex::new(pattern).expect("the patterns are constants").is_match(text);
    has(r#"(?m)^\s*#\s*(include\s*["<]|pragma\s|define\s|ifn?def\s)"#)
        || (!is_among_cases && has(r"(?m)[;{]\s*}\s*;?\s*$|\);\s*$"))
}

fn expand_include(files: &Files, from: &Path, found: &Captures) -> Option<Expansion> {
    let mut header = normalise(&from.with_file_name("").join(&found[1]));
    if !files.contains_key(&header) {
        header = files.keys().find(|path| path.ends_with(&found[1]))?.clone();
    }
    Some(Expansion { file: Some(header), after: "\n", ..Expansion::default() })
}
