//! Pascal.

use crate::rules::{Assertions, Linking, Rules};

pub const PASCAL: Rules = Rules {
    linking: Linking::Imports,
    // The compiler also looks for a unit under its name in lower case.
    module_file: Some(|module, extension| format!("{}.{extension}", module.to_lowercase())),
    import_only: Some(|unit| format!("uses {unit};\nbegin end.\n")),
    assertions: Assertions { build: &["-Sa"], ..Assertions::ALWAYS_ON },
    ..Rules::NONE
};
