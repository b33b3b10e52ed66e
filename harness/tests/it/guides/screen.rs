//! Compares what a command printed with what a page shows.
//!
//! On the page, a line of `...` stands for any number of lines, and ` ...` at the end of a line for
//! the rest of it. What differs from run to run is masked on both sides. So is the width of each gap,
//! as the columns move with those figures.

use std::sync::LazyLock;

use regex_lite::{Captures, Regex};

/// The first group is a limit, which looks like a measurement but never varies.
static VARYING: LazyLock<Regex> = LazyLock::new(|| {
    let patterns = [
        r"(\bof [\d.]+ m?s\b|samples?, .*iB;)",
        r"\b[\d.]+ (?:m?s|[KMG]iB)\b",
        // Which case came nearest to a limit is chance, where all of them are far from it.
        r"(?:under )?\d+% of the limit, on .*",
        r"\bport \d+",
        r"/home/me/[\w-]+",
    ];
    Regex::new(&patterns.join("|")).unwrap()
});

fn masked_lines(text: &str) -> Vec<String> {
    let mask = |found: &Captures| found.get(1).map_or("#", |limit| limit.as_str()).to_owned();
    let masked =
        |line| Vec::from_iter(VARYING.replace_all(line, mask).split_whitespace()).join(" ");
    text.trim().lines().map(masked).collect()
}

fn lines_fit(shown: &[String], printed: &[String]) -> bool {
    match (shown, printed) {
        ([gap, rest @ ..], _) if gap == "..." => {
            (0..=printed.len()).any(|skipped| lines_fit(rest, &printed[skipped..]))
        }
        ([line, shown @ ..], [real, printed @ ..]) => {
            line.strip_suffix(" ...").map_or(line == real, |start| real.starts_with(start))
                && lines_fit(shown, printed)
        }
        _ => shown.is_empty() && printed.is_empty(),
    }
}

pub fn fits(shown: &str, printed: &str) -> bool {
    lines_fit(&masked_lines(shown), &masked_lines(printed))
}

#[test]
fn measurements_may_differ_and_nothing_else() {
    let shown = "a  a.py  AC  2/2  max 9.1 ms of 2 s  8.4 MiB";
    assert!(fits(shown, "a  a.py  AC  2/2  max  1.2 s of 2 s   12 MiB\n"));
    for (right, wrong) in [("AC", "WA"), ("2/2", "3/3"), ("of 2 s", "of 1 s"), ("max", "most")] {
        assert!(!fits(shown, &shown.replace(right, wrong)), "{wrong}");
    }
    assert!(fits("a ...\n...\nd", "a b\nc\nd") && !fits("a ...\nd", "a b\nc\nd"));
    assert!(!fits("", "a") && !fits("a", ""));
}
