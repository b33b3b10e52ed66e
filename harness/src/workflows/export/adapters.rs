//! Makes a problem's tools speak another judge's protocol.
//!
//! An adapter is a shell script in which the function `program` runs the original tool. Kattis runs
//! such a script as it stands. CMS wants a single source, so there a few lines are added to the
//! tool that make it start the script, which in turn starts the tool itself.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::path::Path;

use anyhow::{Result, bail};
use judge_base::text::shell_word;
use judge_model::{Comparison, Layout, Protocol, ValidatorCall};

use super::bundle::Bundle;
use super::package::{ExportedPackage, PackageEntry};
use super::quoting::{quoted, shell_words};

/// Defines `judge_with`, which runs a tool of any protocol and reads what share of the score it gave.
pub const READ_VERDICT: &str = include_str!("../../../templates/export/read_verdict.sh");
const COMPARISON: &str = include_str!("../../../templates/export/comparison.cpp");

pub fn protocol_name(protocol: Protocol) -> &'static str {
    match protocol {
        Protocol::Testlib => "testlib",
        Protocol::Kattis => "kattis",
        Protocol::Cms => "cms",
    }
}

/// A testlib checker that does what the built-in ones do, for a target that has no such comparison.
pub fn comparison_checker() -> Bundle {
    Bundle::of_text("cpp", "comparison.cpp", COMPARISON)
}

/// The arguments that make [`comparison_checker`] compare in this way.
pub fn comparison_args(comparison: Comparison) -> Vec<String> {
    let layout = match comparison.layout {
        Layout::Tokens => "tokens",
        Layout::Lines | Layout::NonBlankLines => "lines",
        Layout::Exact | Layout::Spacing => "exact",
        Layout::Unordered => "unordered",
        Layout::Numbers => unreachable!("`check_own_settings` refuses it"),
    };
    let case = if comparison.ignore_case { "ignore-case" } else { "keep-case" };
    let errors =
        comparison.tolerance.into_iter().flat_map(|error| [error.absolute, error.relative]);
    [layout.into(), case.into()]
        .into_iter()
        .chain(errors.map(|error| format!("{error:e}")))
        .collect()
}

/// A script that makes the calls of one validator for the subtask that `$2` names, on the input in
/// the file `$input`. The last of `calls` is for any other. It exits with `valid` or `invalid`.
pub fn validator_script(
    validator: usize,
    calls: &[(String, Vec<ValidatorCall>)],
    (valid, invalid): (u8, u8),
) -> String {
    let mut script = format!(
        "check() {{\n    program \"$@\" < \"$input\"\n    case $? in 0 | 42) ;; *) exit {invalid} ;; esac\n}}\ncase ${{2-}} in\n"
    );
    for (at, (subtask, own)) in calls.iter().enumerate() {
        let _ = write!(
            script,
            "    {})",
            if at + 1 == calls.len() { "*".into() } else { shell_word(subtask) }
        );
        for call in own.iter().filter(|call| call.validator == validator) {
            let args: String = call
                .args
                .iter()
                .map(|arg| match call.input_file.as_ref() == Some(arg) {
                    true => " \"$input\"".into(),
                    false => format!(" {}", shell_word(arg)),
                })
                .collect();
            if !call.variables.is_empty() {
                let _ = write!(script, " export{};", shell_words(&call.variables));
            }
            let _ = write!(script, " check{args};");
        }
        script += " ;;\n";
    }
    script + &format!("esac\nexit {valid}\n")
}

/// The command that builds a program into the file `built`, when run in its folder, and the one that
/// starts it from `folder`. They use only tools that judges have.
fn commands(bundle: &Bundle, folder: &str, built: &str) -> Result<(String, String)> {
    let tree = &bundle.tree;
    let word = |path: &Path| shell_word(&path.to_string_lossy());
    let (main, units) =
        (word(&tree.main), tree.units.iter().map(|unit| word(unit)).collect::<Vec<_>>().join(" "));
    let compiled = |line: String| (line, format!("{folder}/{built}"));
    Ok(match tree.language.as_str() {
        "c" => compiled(format!("cc -O2 -o {built} {units} -lm")),
        "cpp" => compiled(format!("c++ -O2 -std=gnu++2a -o {built} {units}")),
        "rust" => {
            compiled(format!("rustc --edition 2021 -O --crate-name program -o {built} {main}"))
        }
        "go" => compiled(format!("GOCACHE=\"$PWD/.cache\" go build -o {built} {units}")),
        "java" => (
            format!("javac -encoding UTF-8 -d . {units}"),
            format!(
                "java -XX:+UseSerialGC -Xmx1g -Xss64m -cp {folder} {}",
                shell_word(&tree.class)
            ),
        ),
        "python" | "pypy" => ("true".into(), format!("python3 -B {folder}/{main}")),
        "javascript" => ("true".into(), format!("node {folder}/{main}")),
        "shell" => ("true".into(), format!("bash {folder}/{main}")),
        "" => (
            "if [ -f build ]; then chmod +x build && ./build; fi && chmod +x run".into(),
            format!("{folder}/run"),
        ),
        other => bail!(
            "{} is in {other}, in which a tool cannot be adapted to another judge",
            bundle.stem
        ),
    })
}

/// Whether the programs can share one folder with the scripts `build` and `run`.
fn can_share_a_folder(programs: &[(String, Bundle)]) -> bool {
    let mut taken = BTreeSet::from([Path::new("build"), Path::new("run")]);
    let trees = || programs.iter().map(|(_, bundle)| &bundle.tree);
    // Two Java programs may have classes of one name, whatever their files are called.
    trees().filter(|tree| tree.language == "java").count() < 2
        && trees().flat_map(|tree| tree.files.keys()).all(|path| taken.insert(path))
}

/// Adds a folder whose `run` is `script`, in which each of the named `programs` is a function.
pub fn add_scripted(
    folder: &str,
    programs: &[(String, Bundle)],
    script: &str,
    package: &mut ExportedPackage,
) -> Result<()> {
    let mut build = String::from("#!/bin/sh\nset -e\ncd \"$(dirname \"$0\")\"\n");
    let mut run = String::from("#!/bin/sh\nhere=$(dirname \"$0\")\n");
    // BAPCtools takes no folder inside a program, so each gets its own only if it must.
    let is_flat = can_share_a_folder(programs);
    for (name, bundle) in programs {
        let own = if is_flat { String::new() } else { format!("/{name}") };
        let (builds, starts) =
            commands(bundle, &format!("\"$here\"{own}"), &format!("{name}.built"))?;
        let _ = writeln!(build, "(cd .{own} && {builds})");
        let _ = writeln!(run, "{name}() {{ {starts} \"$@\"; }}");
        bundle.add_as_folder(&format!("{folder}{own}"), package);
    }
    package.add(format!("{folder}/build"), PackageEntry::Executable(build.into()));
    package.add(format!("{folder}/run"), PackageEntry::Executable((run + script).into()));
    Ok(())
}

/// The tool as one source that runs `script` whenever the script is not what started it.
pub fn embedded(bundle: &Bundle, script: &str) -> Result<String> {
    let Some(source) = bundle.only_file().map(String::from_utf8_lossy) else {
        bail!("{} has several files, but the target takes only one", bundle.stem);
    };
    let script = format!(
        "program() {{ ADAPTED=1 ${{ADAPTED_BY:+\"$ADAPTED_BY\"}} \"$0\" \"$@\"; }}\n{script}"
    );
    let literal = quoted(&script);
    let fill = |template: &str| template.replace("\"SCRIPT\"", &literal);
    Ok(match bundle.tree.language.as_str() {
        "c" | "cpp" => {
            format!("{}\n{source}", fill(include_str!("../../../templates/export/start.c.in")))
        }
        "rust" => {
            let main = regex_lite::Regex::new(r"(?m)^(pub )?fn main\s*\(")?;
            let start = fill(include_str!("../../../templates/export/start.rs.in"));
            format!("{}\n{start}", main.replace(&source, "fn adapted_main("))
        }
        "python" | "pypy" => {
            // Nothing may come before an import from `__future__`.
            let future = source.rfind("from __future__");
            let at = future.and_then(|at| Some(at + source[at..].find('\n')? + 1)).unwrap_or(0);
            let start = fill(include_str!("../../../templates/export/start.py.in"));
            format!("#!/usr/bin/env python3\n{}{start}\n{}", &source[..at], &source[at..])
        }
        "shell" => format!(
            "#!/bin/bash\n[ -n \"${{ADAPTED-}}\" ] || ADAPTED_BY=$BASH exec /bin/sh -c {} \"$0\" \"$@\"\n{source}",
            shell_word(&script)
        ),
        _ => bail!(
            "{} is not in C, C++, Rust, Python or shell, so it cannot be adapted to CMS",
            bundle.stem
        ),
    })
}
