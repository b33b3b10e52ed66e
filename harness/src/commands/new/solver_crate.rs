//! Starts a problem: a solver crate, and a case folder that it passes.

use std::path::PathBuf;

use anyhow::{Result, ensure};

use crate::settings::project::{Project, create_file};

const SOLVER: &str = r#"//! Task: print the sum of the numbers in the input.

use std::io::{self, Read};

fn main() {
    let mut input = String::new();
    io::stdin().read_to_string(&mut input).unwrap();
    let numbers = input.split_ascii_whitespace().map(str::parse::<i64>);
    println!("{}", numbers.map(Result::unwrap).sum::<i64>());
}
"#;

/// Cargo or Rust keeps these names for itself.
const RESERVED: [&str; 10] =
    ["build", "deps", "examples", "incremental", "judge", "std", "core", "test", "crate", "self"];

/// Makes a crate that solves a small problem, and gives the files that it made.
pub fn solver_crate(project: &Project, name: &str) -> Result<Vec<PathBuf>> {
    let is_plain = name.starts_with(|c: char| c.is_ascii_alphabetic())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
    ensure!(
        is_plain && name.len() <= 64,
        "`{name}` cannot name a crate: start with a letter, and use up to 64 letters, digits, - and _"
    );
    ensure!(!RESERVED.contains(&name), "`{name}` cannot name a crate: it is reserved");
    let (solver, cases) = (project.folder.join("solvers").join(name), project.case_folder(name));
    for folder in [&solver, &cases] {
        ensure!(folder.symlink_metadata().is_err(), "{} exists, and was kept", folder.display());
    }
    let manifest = format!(
        "[package]\nname = \"{name}\"\nversion = \"0.1.0\"\nedition = \"2021\"\npublish = false\n"
    );
    let files = [
        (solver.join("src/main.rs"), SOLVER.to_owned()),
        (solver.join("Cargo.toml"), manifest),
        (
            cases.join("statement.md"),
            format!("# {name}\n\nPrint the sum of the numbers in the input.\n"),
        ),
        (cases.join("sample/1.ans"), "3\n".into()),
        (cases.join("sample/1.in"), "1 2\n".into()),
    ];
    for (path, text) in &files {
        create_file(path, text.as_bytes())?;
    }
    Ok(files.into_iter().map(|(path, _)| path).chain(project.add_problem(name)?).collect())
}
