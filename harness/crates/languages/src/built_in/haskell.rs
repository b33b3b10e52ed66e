//! Haskell.

use crate::rules::{Assertions, Rules};

pub const HASKELL: Rules = Rules {
    import_only: Some(|module| format!("import {module} ()\nmain = return ()\n")),
    // To optimise implies to ignore them.
    assertions: Assertions { build: &["-fno-ignore-asserts"], ..Assertions::ALWAYS_ON },
    out_of_memory_exit_code: Some(251),
    ..Rules::NONE
};
