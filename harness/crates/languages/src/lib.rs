//! The table of languages, and all else that is known about a language.

mod row;

pub use row::*;

/// The table that the judge comes with.
pub fn built_in_languages() -> Languages {
    toml::from_str(include_str!("languages.toml")).expect("the table is a tested constant")
}
