//! Made-up results for the unit tests.

use judge_model::{CaseResult, SubmissionResult, Verdict};

/// A result with a case for each letter, as in the grid of `compare`: `.` is AC, `W` is WA, `T` is
/// TLE, `C` is CE and `-` was not run. The cases are named from 1.
pub fn result_of(label: &str, grid: &str) -> SubmissionResult {
    let case = |(index, letter): (usize, char)| {
        let verdict = match letter {
            '.' => Verdict::Ac,
            'W' => Verdict::Wa,
            'T' => Verdict::Tle,
            'C' => Verdict::Ce,
            _ => Verdict::Skip,
        };
        CaseResult::unrun((index + 1).to_string().into(), verdict, String::new())
    };
    let cases: Vec<_> = grid.chars().enumerate().map(case).collect();
    let verdict = cases.iter().map(|case| case.verdict).find(|&verdict| verdict != Verdict::Ac);
    let result = SubmissionResult::new("sum", verdict.unwrap_or(Verdict::Ac));
    SubmissionResult { submission: label.into(), max_score: 100.0, cases, ..result }
}
