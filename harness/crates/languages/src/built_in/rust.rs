//! Rust.

use std::path::{Path, PathBuf};

use judge_base::{Size, clean};
use regex_lite::{Captures, Regex};

use crate::mutation::{ArraySizes, Directives, MutationRules, Schema, SchemaStart};
use crate::paths::{Files, normalise};
use crate::rules::{Expansion, Inliner, Linking, PortableCommands, Rules, with_script};
use crate::toolchains::crate_main;

pub const RUST: Rules = Rules {
    family: "rust",
    is_native: true,
    starter: "fn main() {\n    let input = std::io::read_to_string(std::io::stdin()).unwrap();\n    let mut words = input.split_ascii_whitespace();\n}\n",
    linking: Linking::Imports,
    failed_check_exit_code: Some(101),
    mutation: Some(&MUTATION),
    portable_commands: Some(PortableCommands {
        build: "rustc --edition 2021 -O --crate-name program -o {exe} {main}",
        run: "{dir}/{exe}",
    }),
    inliner: Some(Inliner {
        pattern: r#"(?m)^[ \t]*(#\[cfg\(test\)\]\s*)?(?:#\[path\s*=\s*"([^"]+)"\]\s*)?((?:pub\S*\s+)?mod\s+(\w+))\s*;"#,
        expand: expand_module,
        once: None,
    }),
    hand_over: Some(hand_over),
    ..Rules::NONE
};

const MUTATION: MutationRules = MutationRules {
    directives: Directives::Attributes { tests: "#[cfg(test)]" },
    statements_are_lines: false,
    empty_statement: ";",
    word_operators: &[],
    range_function: None,
    infinity_function: None,
    narrowings: &[("i64", "i32"), ("u64", "u32"), ("i128", "i64"), ("u128", "u64"), ("f64", "f32")],
    converts_numbers: false,
    returns_exit_code: false,
    allows_unset_variables: false,
    brackets_conditions: false,
    schema: Some(Schema {
        opening: " crate::judge_choose_mutant(); ",
        start: SchemaStart::BodyOf(["fn", "main"]),
        ending: r#"
static mut JUDGE_MUTANT: u32 = 0;
fn judge_mutant() -> u32 { unsafe { JUDGE_MUTANT } }
fn judge_choose_mutant() { unsafe { JUDGE_MUTANT = std::env::var("JUDGE_MUTANT").map_or(0, |id| id.parse().unwrap()) } }
"#,
        expression: ("(if crate::judge_mutant() == {id} { {mutated} } else { ", " })"),
        statement: ("if crate::judge_mutant() != {id} { ", " }"),
        separators: &[],
        has_closure_bars: true,
        chooses_assignments: true,
        array_sizes: ArraySizes::AfterSemicolon,
    }),
};

fn expand_module(files: &Files, from: &Path, found: &Captures) -> Option<Expansion> {
    let (name, folder) = (&found[4], from.with_file_name(""));
    let stated = found.get(2).map(|path| folder.join(path.as_str()));
    let usual = [folder, from.with_extension("")]
        .into_iter()
        .flat_map(|folder| [folder.join(format!("{name}.rs")), folder.join(name).join("mod.rs")]);
    let mut paths = stated.into_iter().chain(usual).map(|path| normalise(&path));
    let file = paths.find(|path| files.contains_key(path));
    // Unit tests are of no use to a judge.
    if found.get(1).is_some() {
        return Some(Expansion { file, is_dropped: true, ..Expansion::default() });
    }
    let before = format!("{} {{\n", &found[3]);
    Some(Expansion { before, file: Some(file?), is_dropped: false, after: "\n}" })
}

fn hand_over(source: &str, script: &str) -> String {
    let first = with_script(include_str!("../../drivers/hand_over.rs.in"), script);
    let main = Regex::new(r"(?m)^(pub )?fn main\s*\(").expect("the pattern is a constant");
    // An earlier version of `main` may lie in a comment before the real one.
    format!("{}\n{first}", main.replace_all(source, "fn adapted_main("))
}

/// The source at which `rustc` alone can build the crate in `folder`, or nothing if it is no crate.
/// An error says why it needs cargo.
pub fn crate_root(folder: &Path) -> Result<Option<PathBuf>, String> {
    let Some(main) = crate_main(folder) else { return Ok(None) };
    let manifest = folder.join("Cargo.toml");
    let text = clean::read_text(&manifest, Size::mib(1)).map_err(|error| format!("{error:#}"))?;
    let manifest: toml::Table = text.parse().map_err(|_| "its Cargo.toml is not valid TOML")?;
    let dependencies = manifest.get("dependencies").and_then(toml::Value::as_table);
    if dependencies.is_some_and(|all| !all.is_empty()) {
        return Err("it is a crate with dependencies".into());
    }
    Ok(Some(main))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn main_is_renamed_even_after_one_in_a_comment() {
        let adapted = hand_over("/*\nfn main() {}\n*/\nfn main() { check() }", "");
        assert!(adapted.contains("\nfn adapted_main() { check() }"), "{adapted}");
    }
}
