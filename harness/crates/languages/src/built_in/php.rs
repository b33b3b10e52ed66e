//! PHP.

use crate::crash_guard::{CrashGuard, GuardStart};
use crate::rules::{Assertions, Linking, Rules};

pub const PHP: Rules = Rules {
    assertions: Assertions { run: &["-d", "zend.assertions=1"], ..Assertions::ALWAYS_ON },
    linking: Linking::Imports,
    end_of_code: Some(end_of_code),
    crash_guard: Some(&CrashGuard {
        language: "php",
        exit_code: 255,
        files: &[
            ("guard.php", include_str!("../../drivers/crash_guards/guard.php")),
            ("guard.ini", "auto_prepend_file=\"${CRASH_GUARD}\"\n"),
        ],
        // The empty entry stands for PHP's own folder of settings.
        variables: &[("PHP_INI_SCAN_DIR", ":{dir}", ":"), ("CRASH_GUARD", "{dir}/guard.php", "")],
        start: GuardStart::Variables,
    }),
    ..Rules::NONE
};

/// PHP prints whatever follows its closing tag.
fn end_of_code(source: &[u8]) -> usize {
    let last = |tag: &[u8]| source.windows(tag.len()).rposition(|bytes| bytes == tag);
    match last(b"?>") {
        Some(closing) if last(b"<?").is_none_or(|opening| opening < closing) => closing,
        _ => source.len(),
    }
}
