//! Ruby.

use super::python::has_coding_line;
use crate::rules::{Linking, Rules};

pub const RUBY: Rules = Rules {
    linking: Linking::Imports,
    import_only: Some(|library| format!("require {library:?}\n")),
    declares_encoding: Some(has_coding_line),
    ..Rules::NONE
};
