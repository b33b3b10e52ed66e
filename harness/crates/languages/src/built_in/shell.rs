//! Shell scripts.

use crate::rules::{Linking, PortableCommands, Rules};

pub const SHELL: Rules = Rules {
    family: "shell",
    linking: Linking::Imports,
    is_glue: true,
    portable_commands: Some(PortableCommands { build: "true", run: "bash {dir}/{main}" }),
    run_first: Some(|source, first| format!("#!/bin/bash\n{first}\n{source}")),
    ..Rules::NONE
};
