//! The [`Rules`] of each built-in language that has any, a file for each.

mod c;
mod csharp;
mod go;
mod haskell;
mod java;
mod java_drivers;
mod javascript;
mod kotlin;
mod ocaml;
mod pascal;
mod php;
mod python;
mod ruby;
mod rust;
mod shell;

pub use self::rust::crate_root;
use crate::rules::Rules;

/// The rules for a language of the user's own that starts a class.
pub const JVM_RULES: &Rules = &java::CLASS_NAMING;

/// The rules of the row `id` of `languages.toml`.
pub fn rules_of(id: &str) -> &'static Rules {
    match id {
        "c" => &c::C,
        "cpp" => &c::CPP,
        "csharp" => &csharp::CSHARP,
        "go" => &go::GO,
        "haskell" => &haskell::HASKELL,
        "java" => &java::JAVA,
        "javascript" => &javascript::JAVASCRIPT,
        "kotlin" => &kotlin::KOTLIN,
        "ocaml" => &ocaml::OCAML,
        "pascal" => &pascal::PASCAL,
        "php" => &php::PHP,
        "python" | "pypy" => &python::PYTHON,
        "python2" => &python::PYTHON_2,
        "ruby" => &ruby::RUBY,
        "rust" => &rust::RUST,
        "shell" => &shell::SHELL,
        "typescript" => &javascript::TYPESCRIPT,
        _ => &Rules::NONE,
    }
}
