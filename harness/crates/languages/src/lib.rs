//! All that the judge knows about programming languages. No other crate names one.
//!
//! - `languages.toml` has a row for each language: its command lines, and how it writes comments
//!   and strings. `row` is the type of a row, and `table` lays the user's rows over ours.
//! - `built_in/` has a file for each language whose [`Rules`] do not fit in a row, such as how Java
//!   names its files. The drivers that those files embed are in `drivers/`, beside `src/`.
//! - `lexer` is the one scanner of source text, and `inline` makes one file of a program.
//! - `program/` decides which of a folder's files make a program.
//! - [`messages`] reads what compilers and runtimes print, and [`toolchains`] knows their options.
//! - [`precompiled`] says when a C++ build may use a precompiled header, and [`notebook`] makes a
//!   program of a Jupyter notebook.
//! - [`crash_guard`] tells an uncaught exception from an exit that a program meant.

mod built_in;
pub mod crash_guard;
pub mod ids;
mod inline;
mod lexer;
pub mod messages;
mod mutation;
mod names;
pub mod notebook;
mod paths;
pub mod precompiled;
mod program;
mod row;
mod rules;
mod table;
pub mod toolchains;

pub use built_in::crate_root;
pub use lexer::{Syntax, Token, TokenKind};
pub use mutation::{ArraySizes, Directives, MutationRules, Schema, SchemaStart};
pub use names::{is_draft, is_named_main, is_trial_input, split_copy_number};
pub use paths::{Files, extension_of, normalise};
pub use program::{
    Claim, Dates, Fit, MAX_CANDIDATES, NameKind, Need, Outline, ProgramFinder, Purpose, SourceFile,
    Starts, imported_names, spare_units, without_included,
};
pub use row::{CompilerFlags, Language, first_word};
pub use rules::{
    Driver, DriverStart, JoinedRunner, Kit, Linking, PortableCommands, Rules, SitePrelude,
    TestRunner,
};
pub use table::{
    Languages, built_in_languages, check_language, is_any_header, is_in_any_language, language_of,
    languages_of, with_user_rows,
};
