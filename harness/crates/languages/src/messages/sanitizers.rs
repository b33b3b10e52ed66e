//! Reads the log files of the sanitizers and of valgrind. A log decides whether there is a finding.
//! Standard error, which is the program's own, can only add better words for it.

use regex_lite::Regex;

/// The first word of each report in which the address sanitizer runs out of memory. It enlarges
/// each frame and each block, so such a report says nothing of the ordinary build.
const OUT_OF_ROOM: [&str; 5] =
    ["stack-overflow", "requested", "allocator", "out", "allocation-size-too-big"];

/// The first group that matches, in the first match of `pattern`.
fn capture<'a>(pattern: &str, text: &'a str) -> Option<&'a str> {
    let found = Regex::new(pattern).expect("the patterns are constants").captures(text)?;
    Some(found.iter().skip(1).flatten().next()?.as_str())
}

/// What the undefined-behaviour sanitizer, an assertion or a panic says went wrong.
pub fn failed_check(text: &str) -> Option<&str> {
    capture(r": runtime error: (.+)|(Assertion .+ failed)|panicked at .+\n(.+)", text)
}

/// The fault that the sanitizers' `log` reports, if any.
pub fn sanitizer_finding(log: &str, stderr: &str) -> Option<String> {
    let Some(kind) = capture(r"ERROR: AddressSanitizer: (attempting \S+|[\w-]+)", log) else {
        return failed_check(log).map(String::from);
    };
    if OUT_OF_ROOM.contains(&kind) {
        return None;
    }
    if kind != "ABRT" {
        return Some(kind.into());
    }
    // GCC's undefined-behaviour sanitizer and the library's assertions write only to standard error.
    // They then abort, which the address sanitizer logs with the functions that led to it.
    Some(if let Some(what) = failed_check(stderr) {
        what.into()
    } else if let Some(check) = capture(r"in __ubsan_handle_(\w+?)(?:_v1)?(?:_abort)? ", log) {
        format!("undefined behaviour ({})", check.replace('_', " "))
    } else {
        "the program aborted".into()
    })
}

/// Whether valgrind's `log` reports the use of a value that was never set.
pub fn uses_uninitialised_value(log: &str) -> bool {
    log.contains("uninitialised")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_log_makes_a_finding() {
        let overflow = "a.c:3:9: runtime error: signed integer overflow\n";
        let abort =
            "ERROR: AddressSanitizer: ABRT on\n #5 0x1 in __ubsan_handle_add_overflow_abort a";
        for (log, stderr, expected) in [
            ("", overflow, None),
            ("", "ERROR: AddressSanitizer: heap-use-after-free", None),
            ("ERROR: AddressSanitizer: stack-overflow on", overflow, None),
            ("ERROR: AddressSanitizer: heap-use-after-free on", "", Some("heap-use-after-free")),
            (overflow, "", Some("signed integer overflow")),
            (abort, overflow, Some("signed integer overflow")),
            (abort, "", Some("undefined behaviour (add overflow)")),
        ] {
            assert_eq!(sanitizer_finding(log, stderr).as_deref(), expected, "{log}");
        }
    }
}
