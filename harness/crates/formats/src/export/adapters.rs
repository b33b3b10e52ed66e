//! Makes a problem's tools speak another judge's protocol.
//!
//! An adapter is a shell script in which the function `program` runs the original tool. Kattis runs
//! such a script as it stands. CMS wants a single source, so there a few lines are added to the
//! tool that make it start the script, which in turn starts the tool itself.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::path::Path;

use anyhow::{Result, bail};
use judge_base::encoding;
use judge_base::text::shell_word;
use judge_languages::{Languages, ids};
use judge_model::{Comparison, Layout, Problem, Protocol, ScorePolicy, ValidatorCall};

use super::bundle::Bundle;
use super::package::{ExportedPackage, PackageEntry};
use super::values::shell_words;

/// An awk program that reads what share of the score a tool gave.
pub const READ_SHARE: &str = include_str!("templates/read_share.awk");
/// The `full_score` under which a Kattis validator's points are not read.
pub const POINTS_IGNORED: &str = "ignore";
const COMPARISON: &str = include_str!("templates/comparison.cpp");

/// Defines `judge_with`, which runs a tool of any protocol and reads its verdict.
pub fn read_verdict(full_score: &str) -> String {
    let read_share = shell_word(READ_SHARE);
    format!(
        "full_score={full_score} read_share={read_share}\n{}",
        include_str!("templates/read_verdict.sh")
    )
}

/// What testlib's points are out of, if that is the same on all the cases that are worth any.
/// It is 0 where nothing shows it.
pub fn common_full_score(problem: &Problem) -> Option<f64> {
    let (mut found, usual) = (Vec::new(), problem.rules.full_score.unwrap_or(0.0));
    for case in &problem.tests.cases {
        match case.options().scores {
            ScorePolicy::Unbounded => return None,
            ScorePolicy::OutOf(0.0) => {}
            ScorePolicy::OutOf(whole) => found.push(whole),
            _ => found.push(usual),
        }
    }
    found.dedup();
    if found.len() > 1 { None } else { Some(found.pop().unwrap_or(usual)) }
}

/// The value of `full_score` in [`READ_SHARE`], for a target that takes no points from a tool.
pub fn full_score_word(problem: &Problem) -> Result<String> {
    let usual = common_full_score(problem).unwrap_or(0.0);
    if !has_kattis_tool(problem) {
        return Ok(usual.to_string());
    }
    let mut found = Vec::new();
    for case in problem.tests.cases.iter().filter(|case| !case.sample) {
        match case.options().scores {
            ScorePolicy::Required => {
                bail!("its output validator gives points, which only the format `kattis` keeps")
            }
            ScorePolicy::Ignored | ScorePolicy::Refused => found.push(POINTS_IGNORED.into()),
            ScorePolicy::AtMost(whole) => found.push(whole.to_string()),
            _ => found.push(usual.to_string()),
        }
    }
    found.dedup();
    Ok(if found.len() == 1 { found.remove(0) } else { "0".into() })
}

pub fn has_kattis_tool(problem: &Problem) -> bool {
    problem.rules.tools().any(|(_, tool)| tool.protocol == Protocol::Kattis)
}

pub fn protocol_name(protocol: Protocol) -> &'static str {
    match protocol {
        Protocol::Testlib => "testlib",
        Protocol::Kattis => "kattis",
        Protocol::Cms => "cms",
    }
}

/// A testlib checker that does what the built-in ones do, for a target that has no such comparison.
pub fn comparison_checker(languages: &Languages) -> Bundle {
    Bundle::of_text(ids::CPP, "comparison.cpp", COMPARISON, languages)
}

/// The arguments that make [`comparison_checker`] compare in this way.
pub fn comparison_args(comparison: Comparison) -> Vec<String> {
    let layout = match comparison.layout {
        Layout::Tokens => "tokens",
        Layout::Lines | Layout::NonBlankLines => "lines",
        Layout::Exact | Layout::Spacing => "exact",
        Layout::Trimmed => "trimmed",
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
        let pattern = if at + 1 == calls.len() { "*".into() } else { shell_word(subtask) };
        let _ = write!(script, "    {pattern})");
        for call in own.iter().filter(|call| call.validator == validator) {
            let mut args = String::new();
            for arg in &call.args {
                let is_input = call.input_file.as_ref() == Some(arg);
                args += " ";
                args += &if is_input { "\"$input\"".into() } else { shell_word(arg) };
            }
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
    if tree.language.is_empty() {
        let build = "if [ -f build ]; then chmod +x build && ./build; fi && chmod +x run";
        return Ok((build.into(), format!("{folder}/run")));
    }
    let Some(commands) = bundle.language.rules.portable_commands else {
        bail!(
            "{} is in {}, in which a tool cannot be adapted to another judge",
            bundle.stem,
            tree.language
        );
    };
    let word = |path: &Path| shell_word(&path.to_string_lossy());
    let units: Vec<_> = tree.units.iter().map(|unit| word(unit)).collect();
    let values = [
        ("{exe}", built.to_owned()),
        ("{dir}", folder.to_owned()),
        ("{class}", shell_word(&tree.class)),
        ("{main}", word(&tree.main)),
        ("{sources}", units.join(" ")),
    ];
    // One pass, so that a file's name is never taken for a placeholder.
    let fill_piece = |piece: &str| {
        let filled = values
            .iter()
            .find_map(|(name, value)| Some(piece.strip_suffix(name)?.to_owned() + value));
        filled.unwrap_or(piece.to_owned())
    };
    let fill = |line: &str| line.split_inclusive('}').map(fill_piece).collect();
    Ok((fill(commands.build), fill(commands.run)))
}

/// Whether [`add_scripted`] can build and start the program.
pub fn can_be_scripted(bundle: &Bundle) -> bool {
    bundle.tree.language.is_empty() || bundle.language.rules.portable_commands.is_some()
}

/// Whether the programs can share one folder with the scripts `build` and `run`.
fn can_share_a_folder(programs: &[(String, Bundle)]) -> bool {
    let mut taken = BTreeSet::from([Path::new("build"), Path::new("run")]);
    let trees = || programs.iter().map(|(_, bundle)| &bundle.tree);
    // Two programs that are started by a class may have classes of one name, whatever their files are called.
    trees().filter(|tree| !tree.class.is_empty()).count() < 2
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
    let is_flat = can_share_a_folder(programs);
    for (name, bundle) in programs {
        let own = if is_flat { String::new() } else { format!("/{name}") };
        let (builds, starts) =
            commands(bundle, &format!("\"$here\"{own}"), &format!("{name}.built"))?;
        // BAPCtools takes no folder inside a program and DOMjudge flattens them, so `build` makes them.
        for (path, entry) in bundle.entries() {
            let path = format!("{own}/{path}")[1..].to_owned();
            let stored = path.replace('/', "--");
            if let Some((parent, _)) = path.rsplit_once('/') {
                let [parent, stored, path] =
                    [parent, &stored, &path].map(|name| shell_word(&format!("./{name}")));
                let _ = writeln!(build, "mkdir -p {parent} && cp {stored} {path}");
            }
            // DOMjudge lets only the outer `build` and `run` be executable.
            if matches!(entry, PackageEntry::Executable(_)) {
                let _ = writeln!(build, "chmod +x {}", shell_word(&format!("./{path}")));
            }
            package.add(format!("{folder}/{stored}"), entry);
        }
        let _ = writeln!(build, "(cd .{own} && {builds})");
        let _ = writeln!(run, "{name}() {{ {starts} \"$@\"; }}");
    }
    package.add(format!("{folder}/build"), PackageEntry::Executable(build.into()));
    package.add(format!("{folder}/run"), PackageEntry::Executable((run + script).into()));
    Ok(())
}

/// The tool as one source that runs `script` whenever the script is not what started it.
pub fn embedded(bundle: &Bundle, script: &str) -> Result<String> {
    let Some(source) = bundle.only_file().map(encoding::decode) else {
        bail!("{} has several files, but the target takes only one", bundle.stem);
    };
    let script = format!(
        "program() {{ ADAPTED=1 ${{ADAPTED_BY:+\"$ADAPTED_BY\"}} \"$0\" \"$@\"; }}\n{script}"
    );
    let Some(hand_over) = bundle.language.rules.hand_over else {
        bail!(
            "{} is in {}, in which a tool cannot be adapted to CMS",
            bundle.stem,
            bundle.tree.language
        );
    };
    Ok(hand_over(&source, &script))
}
