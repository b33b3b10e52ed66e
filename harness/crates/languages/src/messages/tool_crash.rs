//! Tells a tool that crashed from one that rejected an output.
//!
//! Python, Java and Node die with exit code 1, and Go with 2, which testlib takes for verdicts. A
//! stack trace tells the two apart, but a checker may also quote one that the submission printed.
//! So a trace counts only if it is anchored in something that the submission does not control.

use std::path::Path;

use crate::built_in::rules_of;
use crate::table::built_in_languages;

/// Exceptions that a plain checker raises when an output is wrong or cannot be parsed.
const ABOUT_THE_OUTPUT: [&str; 15] = [
    "AssertionError",
    "EOFError",
    "IndexError",
    "JSONDecodeError",
    "KeyError",
    "OverflowError",
    "StopIteration",
    "UnicodeDecodeError",
    "ValueError",
    "ArrayIndexOutOfBoundsException",
    "IndexOutOfBoundsException",
    "InputMismatchException",
    "NoSuchElementException",
    "NumberFormatException",
    "StringIndexOutOfBoundsException",
];

/// An exception that a tool did not catch.
#[derive(Debug, PartialEq)]
pub struct UncaughtException {
    /// The exception's type and message, as the runtime printed them.
    pub summary: String,
}

impl UncaughtException {
    /// Reads a trace that can only be the tool's own: one that names a file in the tool's private
    /// `folder`, or that the tool's runtime printed before anything else.
    pub fn find(stderr: &str, folder: Option<&Path>, language: Option<&str>) -> Option<Self> {
        let leading = |id: &str| rules_of(id).leading_exception?(stderr);
        let leading = match language {
            Some(id) => leading(id),
            // A tool with no language is a ready-made program, which may have any runtime.
            None => built_in_languages().keys().find_map(|id| leading(id)),
        };
        let summary = leading.or_else(|| {
            let folder = folder?.to_str()?;
            python_exception(stderr, folder).or_else(|| node_exception(stderr, folder))
        })?;
        Some(Self { summary: summary.to_owned() })
    }

    /// Whether a wrong output could have caused it. Any other exception is a bug in the tool.
    pub fn may_be_about_the_output(&self) -> bool {
        ABOUT_THE_OUTPUT.contains(&self.name())
    }

    /// Whether it is one of the tool's own checks that failed.
    pub fn is_assertion(&self) -> bool {
        self.name() == "AssertionError"
    }

    /// The exception's type, without its package.
    fn name(&self) -> &str {
        let full_name = self.summary.split([':', ' ']).next().unwrap_or_default();
        full_name.rsplit('.').next().unwrap_or_default()
    }
}

/// Python prints the exception on the first line that is not indented, after the last frame.
fn python_exception<'a>(stderr: &'a str, folder: &str) -> Option<&'a str> {
    let (_, frames) = stderr.rsplit_once(&format!("  File \"{folder}/"))?;
    frames.lines().skip(1).find(|line| !line.starts_with(' '))
}

/// Node prints the exception on the last line that is not indented, before the frames.
fn node_exception<'a>(stderr: &'a str, folder: &str) -> Option<&'a str> {
    let lines: Vec<_> = stderr.lines().collect();
    let frame =
        lines.iter().position(|line| line.starts_with("    at ") && line.contains(folder))?;
    let before = || lines[..frame].iter().filter(|line| !line.starts_with(' '));
    before()
        .find(|line| line.split([':', ' ']).next().is_some_and(|name| name.ends_with("Error")))
        .or(before().next_back())
        .copied()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(stderr: &str) -> Option<(String, bool)> {
        let uncaught = UncaughtException::find(stderr, Some("/own".as_ref()), None)?;
        Some((uncaught.summary.clone(), uncaught.may_be_about_the_output()))
    }

    #[test]
    fn each_runtime_names_its_exception() {
        for (stderr, summary, is_about_output) in [
            (
                "Traceback:\n  File \"/own/c.py\", line 1\n    f()\nValueError: 'x'\nNameError",
                "ValueError: 'x'",
                true,
            ),
            (
                "  File \"/own/c.py\", line 1\n  File \"/lib/j.py\"\njson.decoder.JSONDecodeError: no",
                "json.decoder.JSONDecodeError: no",
                true,
            ),
            ("  File \"/own/c.py\", line 1\nNameError: ValueError", "NameError: ValueError", false),
            (
                "Exception in thread \"main\" java.util.NoSuchElementException\n\tat C.main",
                "java.util.NoSuchElementException",
                true,
            ),
            (
                "/own/c.js:1\nx\n^\n\nReferenceError: x\nmore\n    at f (/own/c.js:1:1)",
                "ReferenceError: x",
                false,
            ),
            ("panic: oops\n\ngoroutine 1 [running]:", "panic: oops", false),
        ] {
            assert_eq!(found(stderr), Some((summary.into(), is_about_output)));
        }
    }

    #[test]
    fn a_quoted_trace_is_not_the_tools() {
        for quoted in [
            "found Traceback (most recent call last):\n  File \"c.py\", line 1\nNameError: x",
            "found x\nException in thread \"main\" java.lang.Error",
            "found Error: x\n    at y (c.js:1:1)",
            "/own is my folder\n    at y",
            "panic: I have no trace",
            "found panic: x\ngoroutine 1 [",
        ] {
            assert_eq!(found(quoted), None, "{quoted}");
        }
        for foreign in ["panic: x\ngoroutine 1 [", "Exception in thread \"main\" java.lang.Error"] {
            assert_eq!(
                UncaughtException::find(foreign, Some("/own".as_ref()), Some("python")),
                None
            );
        }
    }
}
