//! The grid of `compare`: a row for each submission, and a one-character cell for each case.
//! When the terminal is too narrow, one cell covers several cases and shows the first that failed.

use judge_base::text;
use judge_model::{Case, CaseResult, SubmissionResult, Verdict};

use crate::report::style::{self, DIM, pad, paint, short_names};

#[derive(Clone, Copy, PartialEq)]
enum CaseStatus {
    Waiting,
    /// The program ran, but the case has no answer to check its output against.
    Unchecked,
    Got(Verdict),
}

pub struct Grid {
    names: Vec<String>,
    statuses: Vec<Vec<CaseStatus>>,
    /// The folder of each case.
    groups: Vec<String>,
    /// For each case, the index of the case whose run it shares, which is usually its own.
    run_of_case: Vec<usize>,
    cases_per_cell: usize,
}

fn status_of(result: &CaseResult) -> CaseStatus {
    if result.verdict == Verdict::Skip && result.has_run() {
        CaseStatus::Unchecked
    } else {
        CaseStatus::Got(result.verdict)
    }
}

fn glyph(statuses: &[CaseStatus]) -> String {
    let failure = statuses.iter().find_map(|status| match status {
        CaseStatus::Got(verdict) if verdict.is_failure() => Some(*verdict),
        _ => None,
    });
    match failure {
        Some(verdict) => paint(style::of_verdict(verdict).bold(), &verdict.code()[..1]),
        None if statuses.contains(&CaseStatus::Waiting) => " ".into(),
        None if statuses.contains(&CaseStatus::Unchecked) => "?".into(),
        None if statuses.contains(&CaseStatus::Got(Verdict::Skip)) => paint(DIM, "-"),
        None => paint(style::GOOD, "."),
    }
}

impl Grid {
    pub fn new(labels: &[&str], cases: &[Case], columns: usize) -> Self {
        let names = short_names(labels);
        let widest = style::widest(&names);
        let room = columns.saturating_sub(widest + 3).max(10);
        let folder =
            |case: &Case| case.name.rsplit('/').nth(1).map(text::inline).unwrap_or_default();
        Self {
            statuses: vec![vec![CaseStatus::Waiting; cases.len()]; names.len()],
            names: names.iter().map(|name| pad(name, widest)).collect(),
            groups: cases.iter().map(folder).collect(),
            run_of_case: cases
                .iter()
                .enumerate()
                .map(|(at, case)| case.same_as.unwrap_or(at))
                .collect(),
            cases_per_cell: cases.len().div_ceil(room).max(1),
        }
    }

    pub fn set(&mut self, submission: usize, case: usize, result: &CaseResult) {
        self.statuses[submission][case] = status_of(result);
    }

    pub fn set_all(&mut self, submission: usize, graded: &SubmissionResult) {
        let never_ran = graded.verdict.is_failure() && graded.failures().next().is_none();
        let status =
            |case| if never_ran { CaseStatus::Got(graded.verdict) } else { status_of(case) };
        self.statuses[submission] = graded.cases.iter().map(status).collect();
    }

    /// The line above the grid, which names each folder of cases over the cells that it covers.
    fn ruler(&self) -> String {
        let firsts: Vec<_> = self.groups.iter().step_by(self.cases_per_cell).collect();
        let label = |same: &[&String]| format!("|{:<1$.1$}", same[0], same.len() - 1);
        firsts.chunk_by(|a, b| a == b).map(label).collect::<String>().trim_end().into()
    }

    pub fn draw(&self) -> String {
        let indent = " ".repeat(self.names.first().map_or(0, |name| style::width(name)) + 2);
        let mut lines = Vec::new();
        if self.groups.iter().any(|group| !group.is_empty()) {
            lines.push(paint(DIM, format!("{indent}{}", self.ruler())));
        }
        let rows = self.names.iter().zip(&self.statuses).map(|(name, statuses)| {
            let statuses: Vec<_> = self.run_of_case.iter().map(|&run| statuses[run]).collect();
            format!(
                "{name}  {}",
                statuses.chunks(self.cases_per_cell).map(glyph).collect::<String>()
            )
        });
        lines.extend(rows);
        lines.join("\n")
    }

    pub fn legend(&self) -> String {
        let scale = match self.cases_per_cell {
            1 => String::new(),
            many => format!("; a mark is the first failure among {many} cases"),
        };
        let has = |status| self.statuses.iter().flatten().any(|other| *other == status);
        let unchecked = if has(CaseStatus::Unchecked) { ", ? no answer" } else { "" };
        paint(DIM, format!(". AC, W WA, T TLE…{unchecked}{scale}"))
    }
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::*;
    use judge_model::CaseFile;

    /// Each row is a label and a verdict letter for each case. A space is a case that is still waiting.
    fn drawn(rows: &[(&str, &str)], columns: usize) -> String {
        let case = |at: usize| {
            let name = format!("{}/{at}", if at < 8 { "sample" } else { "secret" });
            Case::new(&name, CaseFile::Missing(String::new()), CaseFile::Missing(String::new()))
        };
        let cases: Vec<_> = (0..rows[0].1.len()).map(case).collect();
        let labels: Vec<_> = rows.iter().map(|(label, _)| *label).collect();
        let mut grid = Grid::new(&labels, &cases, columns);
        for (row, (_, letters)) in rows.iter().enumerate() {
            for (at, letter) in letters.char_indices().filter(|(_, letter)| *letter != ' ') {
                let verdict = match letter {
                    'A' => Verdict::Ac,
                    'W' => Verdict::Wa,
                    'T' => Verdict::Tle,
                    _ => Verdict::Skip,
                };
                grid.set(row, at, &CaseResult::unrun("".into(), verdict, String::new()));
            }
        }
        style::without_colours(&format!("{}\n{}", grid.draw(), grid.legend()))
    }

    const ROWS: [(&str, &str); 3] = [
        ("submissions/accepted/a.c", "AAAAAAAAAAAAAAAAAAAA"),
        ("submissions/wrong/a.c", "AAAWAAAAAAAAAAAATWSS"),
        ("submissions/slow/brute.py", "AAAAAAAAAA  AAAATTTT"),
    ];

    #[test]
    fn a_wide_terminal_has_a_cell_for_each_case() {
        expect![[r#"
                          |sample |secret
            accepted/a.c  ....................
            wrong/a.c     ...W............TW--
            brute.py      ..........  ....TTTT
            . AC, W WA, T TLE…"#]]
        .assert_eq(&drawn(&ROWS, 80));
    }

    #[test]
    fn a_narrow_terminal_shows_the_first_failure_of_several_cases() {
        expect![[r#"
                          |sam|secre
            accepted/a.c  ..........
            wrong/a.c     .W......T-
            brute.py      ..... ..TT
            . AC, W WA, T TLE…; a mark is the first failure among 2 cases"#]]
        .assert_eq(&drawn(&ROWS, 25));
    }
}
