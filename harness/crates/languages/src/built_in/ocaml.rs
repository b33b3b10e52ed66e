//! OCaml.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::crash_guard::{CrashGuard, GuardStart};
use crate::lexer::Syntax;
use crate::paths::{Files, module_name, text_of};
use crate::rules::{Linking, Rules};

pub const OCAML: Rules = Rules {
    linking: Linking::Modules,
    arrange_units: Some(in_order_of_use),
    crash_guard: Some(&CrashGuard {
        language: "ocaml",
        exit_code: 2,
        files: &[(
            "judge_crash_guard.ml",
            include_str!("../../drivers/crash_guards/judge_crash_guard.ml"),
        )],
        variables: &[],
        start: GuardStart::Linked,
    }),
    ..Rules::NONE
};

/// The compiler needs each module after those that it uses, and after its own interface.
fn in_order_of_use(
    files: &Files,
    main: &Path,
    mut waiting: Vec<PathBuf>,
    syntax: &Syntax,
) -> Vec<PathBuf> {
    waiting.sort_by_key(|unit| unit == main);
    let mut ordered = Vec::new();
    while !waiting.is_empty() {
        let is_ready = |unit: &PathBuf| {
            let text = text_of(files, unit);
            let words: HashSet<_> = syntax.code(&text).map(|token| token.text).collect();
            let mut others = waiting.iter().filter(|other| *other != main && *other != unit);
            !others.any(|other| words.contains(module_name(other).as_str()))
        };
        let unit = waiting.remove(waiting.iter().position(is_ready).unwrap_or(0));
        let interface = unit.with_extension("mli");
        if files.contains_key(&interface) {
            ordered.push(interface);
        }
        ordered.push(unit);
    }
    ordered
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_module_follows_what_it_needs() {
        let files = [
            ("add.ml", "Two.n"),
            ("add.mli", ""),
            ("main.ml", "Add.n"),
            ("two.ml", r#"(* for Add *) let s = "Add""#),
        ];
        let files = files.map(|(name, text)| (name.into(), text.into())).into();
        let units = ["add.ml", "main.ml", "two.ml"].map(PathBuf::from).into();
        let expected = ["two.ml", "add.mli", "add.ml", "main.ml"].map(PathBuf::from);
        let ocaml = &crate::built_in_languages()["ocaml"];
        assert_eq!(in_order_of_use(&files, "main.ml".as_ref(), units, ocaml.syntax()), expected);
    }
}
