//! Kotlin, of which just enough is read to know which class to start.

use regex_lite::Regex;

use super::java::names_and_brackets;
use crate::lexer::Syntax;
use crate::paths::module_name;
use crate::rules::{Linking, Rules};

const FILE_CLASS_SUFFIX: &str = "Kt";

pub const KOTLIN: Rules = Rules {
    assertions: super::java::ASSERTIONS,
    starter: "fun main() {\n}\n",
    linking: Linking::Folder,
    main_class: Some(main_class),
    file_class_suffix: FILE_CLASS_SUFFIX,
    crash_guard: Some(&super::java_drivers::CRASH_GUARD),
    ..Rules::NONE
};

/// The class that the compiler puts a file's top-level functions in.
fn file_class(source: &str, stem: &str) -> String {
    let renamed =
        Regex::new(r#"(?m)^\s*@file\s*:\s*JvmName\s*\(\s*"([^"]+)""#).expect("a constant");
    if let Some(found) = renamed.captures(source) {
        return found[1].to_owned();
    }
    let mut name = stem.replace(|c: char| !c.is_alphanumeric(), "_");
    if name.starts_with(char::is_numeric) {
        name.insert(0, '_');
    }
    module_name(name.as_ref()) + FILE_CLASS_SUFFIX
}

/// The class with the main function, with its package. `stem` is the file's name less `.kt`.
fn main_class(source: &str, stem: &str, syntax: &Syntax) -> String {
    let tokens = names_and_brackets(source, syntax);
    let mut package = String::new();
    // The class whose opening brace comes next, and the one that has a static main function.
    let (mut declared, mut with_main) = (None, None);
    // This stack has an item for each open brace: the class or object that it begins, if any.
    let mut open: Vec<Option<&str>> = Vec::new();
    for at in 0..tokens.len() {
        match tokens[at..] {
            ["package", name, ..] if package.is_empty() => package = name.replace('`', "") + ".",
            // A companion's static functions belong to the class around it.
            ["object", ..] if at > 0 && tokens[at - 1] == "companion" => declared = None,
            ["class" | "object", name, ..] => declared = Some(name),
            ["{", ..] => open.push(declared.take()),
            ["}", ..] => {
                open.pop();
            }
            ["fun", "main", "(", ..] if open.is_empty() => {
                return package + &file_class(source, stem);
            }
            ["fun", "main", "(", ..] if tokens[at.saturating_sub(5)..at].contains(&"JvmStatic") => {
                with_main = Some(open.iter().flatten().copied().collect::<Vec<_>>().join("$"));
            }
            _ => {}
        }
    }
    package + &with_main.unwrap_or_else(|| file_class(source, stem))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_class_is_found_wherever_main_is() {
        let kotlin = &crate::built_in_languages()["kotlin"];
        let main = "@JvmStatic fun main(args: Array<String>) {}";
        for (source, stem, class) in [
            ("fun main() {}".into(), "two-sum", "Two_sumKt"),
            ("package a.b\nfun main() {}".into(), "1a", "a.b._1aKt"),
            ("@file:JvmName(\"Sum\")\nfun main() {}".into(), "a", "Sum"),
            (format!("class P(val x: Int)\nobject Main: Q() {{ {main} }}"), "a", "Main"),
            (format!("class Sum {{ companion object Start {{ {main} }} }}"), "a", "Sum"),
            (format!("object A {{ {main} }}\nfun main() {{}}"), "b", "BKt"),
        ] {
            assert_eq!(main_class(&source, stem, kotlin.syntax()), class, "{source}");
        }
    }
}
