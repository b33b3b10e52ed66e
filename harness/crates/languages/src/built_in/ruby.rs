//! Ruby.

use super::python::has_coding_line;
use crate::rules::{Driver, DriverStart, Linking, Rules};

pub const RUBY: Rules = Rules {
    linking: Linking::Imports,
    import_only: Some(|library| format!("require {library:?}\n")),
    declares_encoding: Some(has_coding_line),
    crash_driver: Some(Driver::new(
        "crash.rb",
        include_str!("../../drivers/crash.rb"),
        DriverStart::Preloaded("-r"),
    )),
    ..Rules::NONE
};
