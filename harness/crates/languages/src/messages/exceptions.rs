//! Finds the uncaught exception in a crashed program's standard error. It only words the message:
//! the verdict is decided before, as a program can print whatever it likes.

use std::sync::LazyLock;

use judge_base::text;
use regex_lite::Regex;

/// How each runtime reports one. The groups that match are joined with a colon.
const REPORTS: [&str; 5] = [
    r#"(?m)^Exception in thread "[^"\n]*" (.+)$"#,
    r"(?m)^terminate called after throwing an instance of '(.+)'(?:\n\s*what\(\):\s*(.+))?$",
    r"(?m)^thread '.*' (?:\(\d+\) )?(panicked) at .*:\n(.+)$",
    r"(?m)^(panic: .+)$",
    // Python and JavaScript.
    r"(?m)^([\w.]*(?:Error|Exception|StopIteration)(?:(?: \[\w+\])?: .*)?)$",
];

/// Such as `ZeroDivisionError: division by zero`. Of several, the last one ended the program.
pub fn last_exception(stderr: &[u8]) -> Option<String> {
    static PATTERNS: LazyLock<[Regex; 5]> = LazyLock::new(|| {
        REPORTS.map(|report| Regex::new(report).expect("the patterns are constants"))
    });
    let stderr = text::visible(stderr);
    let found = PATTERNS.iter().find_map(|pattern| pattern.captures_iter(&stderr).last())?;
    let parts: Vec<_> = found.iter().skip(1).flatten().map(|part| part.as_str()).collect();
    Some(text::clip(&text::inline(parts.join(": ")), 160))
}

/// What tells one kind of crash from another in standard error, without the values in its message.
pub fn crash_kind(stderr: &str) -> Option<&str> {
    let report =
        stderr.lines().find(|line| line.contains("panicked at") || line.contains("Exception in"));
    report.or(stderr.lines().last())?.split(": ").next()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_runtimes_report_gives_its_exception() {
        for (stderr, expected) in [
            ("KeyError: 1\n\nDuring handling:\n  File \"a.py\"\nEOFError\n", Some("EOFError")),
            (
                "Exception in thread \"main\" java.lang.Error: x\n\tat A.main\n",
                Some("java.lang.Error: x"),
            ),
            (
                "terminate called after throwing an instance of 'std::out_of_range'\n  what():  at\n",
                Some("std::out_of_range: at"),
            ),
            (
                "\nthread 'main' (7) panicked at a.rs:1:9:\nno input\nnote: run with\n",
                Some("panicked: no input"),
            ),
            ("panic: runtime error: x\n\ngoroutine 1\n", Some("panic: runtime error: x")),
            (
                "a.js:1\n\nTypeError: f is not a function\n    at x\n",
                Some("TypeError: f is not a function"),
            ),
            ("Error opening the file\n", None),
        ] {
            assert_eq!(last_exception(stderr.as_bytes()).as_deref(), expected);
        }
    }

    #[test]
    fn a_crash_is_named_without_its_values() {
        assert_eq!(crash_kind("Traceback\nKeyError: 7"), Some("KeyError"));
    }
}
