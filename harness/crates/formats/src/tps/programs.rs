//! Finds the programs that TPS's commands name, and how the task has C++ built.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;
use judge_base::{text, walk};
use judge_model::{Problem, Program};

use crate::reading::package_files::PackageFiles;

/// What g++ builds by default, and so what holds where a task names no standard.
pub const CPP_STANDARD: &str = "gnu++17";
/// The script that builds solutions, under its present name and its first.
const COMPILE_SCRIPTS: [&str; 2] = ["scripts/internal/compile_solution.sh", "scripts/compile.sh"];

fn lines_of_code(script: &str) -> impl Iterator<Item = &str> {
    script.lines().map(|line| line.split('#').next().unwrap_or_default())
}

/// The words of a line, of which `FLAGS="-a -std=b"` has `-a` and `-std=b`.
fn words(line: &str) -> impl Iterator<Item = &str> {
    let words = line.split([' ', '\t', '"', '\'']).filter(|word| !word.is_empty());
    words.map(|word| word.find("=-").map_or(word, |at| &word[at + 1..]))
}

fn standard_in(word: &str) -> Option<&str> {
    word.trim_start_matches('-').strip_prefix("std=")
}

/// Whether a flag changes what a program means, or what it is linked with.
fn changes_program(word: &str) -> bool {
    let starts = ["-D", "-U", "-l", "-L", "-f", "-m", "-Wl,", "-include", "-Ofast"];
    word.len() > 2
        && word != "-lm"
        && starts.iter().any(|start| word.starts_with(start))
        && !word.starts_with("-fdiagnostics")
}

fn makefile(folder: &Path, files: &PackageFiles) -> Result<String> {
    Ok(files.text(folder.join("Makefile"))?.unwrap_or_default())
}

pub fn runs_python(folder: &str, files: &PackageFiles) -> Result<bool> {
    Ok(lines_of_code(&makefile(folder.as_ref(), files)?).any(|line| line.contains("python")))
}

/// The line that has a folder's Makefile build a program. It names g++, as the sandbox opens only the toolchains that a script names.
pub fn make_line(stem: &str) -> String {
    format!("make -B CXX=g++ {}", text::shell_word(&format!("{stem}.exe")))
}

/// A tool, as the Makefile beside it builds it. One that only chooses a standard and folders of
/// headers is followed without `make`, so that the tool stays a plain source that can be exported.
pub fn as_made(mut tool: Program, files: &PackageFiles) -> Result<Program> {
    let Some(path) = tool.path().filter(|path| files.is_cpp(path)).map(Path::to_owned) else {
        return Ok(tool);
    };
    let folder = path.with_file_name("");
    let (makefile, mut standards) = (makefile(&folder, files)?, BTreeSet::new());
    let mut needs_make = false;
    for line in lines_of_code(&makefile) {
        let is_unit = |word: &&str| word.ends_with(".cpp") && !word.contains(['%', '*']);
        needs_make |= words(line).filter(is_unit).count() > 1;
        let mut words = words(line);
        while let Some(word) = words.next() {
            needs_make |= changes_program(word) || word.ends_with(".o");
            standards.extend(standard_in(word));
            let headers = if word == "-I" { words.next() } else { word.strip_prefix("-I") };
            match headers {
                Some(name) if name.contains('$') || name.starts_with('/') => needs_make = true,
                Some(name) if walk::exists_within(&folder.join(name), files.bounds())? => {
                    tool.header_dirs.push(folder.join(name).canonicalize()?);
                }
                _ => {}
            }
        }
    }
    if needs_make || standards.len() > 1 || standards.iter().any(|name| name.contains('$')) {
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        let built = text::shell_word(&format!("{stem}.exe")).to_string();
        let build = format!("#!/bin/sh\n{} && mv {built} run\n", make_line(&stem));
        return Ok(files.scripted(tool.label, &folder, vec![("build", build)]));
    }
    tool.standard = Some(standards.pop_first().unwrap_or(CPP_STANDARD).to_owned());
    Ok(tool)
}

/// The standard that the task's scripts build solutions to. Any other flag of theirs that matters is a doubt.
pub fn solution_standard(problem: &mut Problem, files: &PackageFiles) -> Result<String> {
    let mut standard = CPP_STANDARD.to_owned();
    for name in COMPILE_SCRIPTS {
        let script = files.text(name)?.unwrap_or_default();
        let sets_flags =
            |line: &&str| line.contains("CPP_STD_OPT=\"") || line.contains("CPP_OPTS=\"");
        for word in lines_of_code(&script).filter(sets_flags).flat_map(words) {
            if let Some(stated) = standard_in(word).filter(|name| !name.contains('$')) {
                stated.clone_into(&mut standard);
            } else if changes_program(word) && word != "-DEVAL" {
                problem.add_doubt(format!(
                    "skipped the flag {word} of {}; move it to `flags` under [language.cpp] in judge.toml",
                    files.label(name)
                ));
            }
        }
    }
    Ok(standard)
}

/// The program that a command's first word names in `folder`, with or without an extension.
pub fn program_for(files: &PackageFiles, folder: &str, word: &str) -> Result<Option<Program>> {
    let path = format!("{folder}/{}", word.trim_end_matches(".exe"));
    let program = if files.is_source(path.as_ref()) {
        files.program(path)?.ok()
    } else {
        files.first_program(&path, &["sh", "py", "cpp"])?
    };
    program.map(|program| as_made(program, files)).transpose()
}
