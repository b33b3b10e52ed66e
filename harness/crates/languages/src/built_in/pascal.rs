//! Pascal.

use crate::rules::{Linking, Rules};

pub const PASCAL: Rules = Rules {
    linking: Linking::Imports,
    // The compiler also looks for a unit under its name in lower case.
    module_file: Some(|module, extension| format!("{}.{extension}", module.to_lowercase())),
    ..Rules::NONE
};
