//! Shell scripts.

use judge_base::text::shell_word;

use crate::rules::{Linking, PortableCommands, Rules};

pub const SHELL: Rules = Rules {
    family: "shell",
    linking: Linking::Imports,
    is_glue: true,
    portable_commands: Some(PortableCommands { build: "true", run: "bash {dir}/{main}" }),
    hand_over: Some(hand_over),
    ..Rules::NONE
};

fn hand_over(source: &str, script: &str) -> String {
    let start = format!(r#"ADAPTED_BY=$BASH exec /bin/sh -c {} "$0" "$@""#, shell_word(script));
    format!("#!/bin/bash\n[ -n \"${{ADAPTED-}}\" ] || {start}\n{source}")
}
