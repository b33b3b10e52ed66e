//! JavaScript and TypeScript.

use crate::crash_guard::{CrashGuard, GuardStart};
use crate::rules::{Driver, DriverStart, Linking, PortableCommands, Rules};

pub const TYPESCRIPT: Rules = Rules {
    linking: Linking::Imports,
    // A folder is imported through its index.
    module_file: Some(|module, extension| format!("{module}/index.{extension}")),
    crash_guard: Some(&CrashGuard {
        language: "javascript",
        exit_code: 1,
        files: &[("guard.cjs", include_str!("../../drivers/crash_guards/guard.cjs"))],
        variables: &[("NODE_OPTIONS", "--require \"{dir}/guard.cjs\"", " ")],
        start: GuardStart::Variables,
    }),
    ..Rules::NONE
};

pub const JAVASCRIPT: Rules = Rules {
    family: "javascript",
    starter: "const lines = require(\"fs\").readFileSync(0, \"utf8\").split(\"\\n\");\n",
    function_driver: Some(Driver {
        helpers: &[("loading.cjs", include_str!("../../drivers/javascript/loading.cjs"))],
        ..Driver::new(
            "function.cjs",
            include_str!("../../drivers/javascript/function.cjs"),
            DriverStart::Script,
        )
    }),
    portable_commands: Some(PortableCommands { build: "true", run: "node {dir}/{main}" }),
    ..TYPESCRIPT
};
