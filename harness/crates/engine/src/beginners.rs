//! Explains the failures of programs that work at their author's keyboard. Like any hint, these
//! never change a verdict, and a student may read them.

use std::sync::LazyLock;

use judge_base::{Size, clean};
use judge_model::Verdict;
use judge_sandbox::{Finished, Termination};
use regex_lite::Regex;

use crate::build::Runnable;
use crate::tool_end::printed;

struct Mistake {
    languages: &'static [&'static str],
    /// A pattern for the source.
    source: &'static str,
    /// What the program's standard error must hold.
    sign: &'static str,
    explanation: &'static str,
}

/// Each ends a program with an exit code other than 0.
const MISTAKES: [Mistake; 3] = [
    Mistake {
        languages: &["c"],
        source: r"\bvoid\s+main\s*\(",
        sign: "",
        explanation: "`void main` leaves the exit code to chance; write `int main`, and return 0",
    },
    // A Scanner reads ahead, and at a keyboard there is nothing ahead yet.
    Mistake {
        languages: &["java", "kotlin"],
        source: r"(?s)Scanner\s*\(\s*System\s*\.\s*`?in\b",
        sign: "NoSuchElementException",
        explanation: "a Scanner found no input left; if the program makes more than one on \
            System.in, the first takes all of it, so make one and use it for every read",
    },
    Mistake {
        languages: &["python", "pypy"],
        source: r"\binput\s*\(",
        sign: "EOFError",
        explanation: "`input` was called when no line was left; several values may be on one \
            line, and nobody is there to press Enter",
    },
];

static PATTERNS: LazyLock<[Regex; 3]> =
    LazyLock::new(|| MISTAKES.map(|mistake| Regex::new(mistake.source).expect("a constant")));

pub fn explanation(
    finished: &Finished,
    runnable: &Runnable,
    verdict: Verdict,
) -> Option<&'static str> {
    if verdict != Verdict::Re || !matches!(finished.outcome.end, Termination::Exit(1..)) {
        return None;
    }
    let language = runnable.language.as_deref()?;
    let at = MISTAKES.iter().position(|mistake| {
        mistake.languages.contains(&language) && printed(finished, mistake.sign)
    })?;
    let source = clean::read_text(runnable.main_source.as_ref()?, Size::mib(1)).ok()?;
    PATTERNS[at].is_match(&source).then_some(MISTAKES[at].explanation)
}
