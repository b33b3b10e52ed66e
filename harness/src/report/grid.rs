//! Submissions by cases, one mark for a case or for as many as it takes to fit.

use super::style::{self, DIM, pad, paint};
use crate::model::{Case, CaseResult, SubmissionResult, Verdict, text};

const NAME_COLUMNS: usize = 30;

#[derive(Clone, Copy, PartialEq)]
enum Mark {
    Waiting,
    Unchecked,
    Got(Verdict),
}

pub struct Grid {
    names: Vec<String>,
    marks: Vec<Vec<Mark>>,
    /// The folder of each case.
    groups: Vec<String>,
    /// For each case, the one whose result it shares.
    sources: Vec<usize>,
    cases_per_mark: usize,
}

/// As few of their last folders as tell them apart, cut to fit.
pub fn short_names(labels: &[&str]) -> Vec<String> {
    let ending = |label: &str, parts: usize| {
        let start = label.trim_end_matches('/').rmatch_indices('/').nth(parts - 1);
        text::inline(&label[start.map_or(0, |(slash, _)| slash + 1)..])
    };
    let short = |label: &&str| {
        let is_own = |&parts: &usize| {
            labels
                .iter()
                .all(|other| other == label || ending(other, parts) != ending(label, parts))
        };
        // A command line is no path.
        let parts = (1..20).find(is_own).filter(|_| !label.contains(' '));
        style::fit(&parts.map_or(text::inline(label), |parts| ending(label, parts)), NAME_COLUMNS)
    };
    labels.iter().map(short).collect()
}

fn mark_of(result: &CaseResult) -> Mark {
    if result.verdict == Verdict::Skip && result.has_run() {
        Mark::Unchecked
    } else {
        Mark::Got(result.verdict)
    }
}

fn glyph(marks: &[Mark]) -> String {
    let failure = marks.iter().find_map(|mark| match mark {
        Mark::Got(verdict) if verdict.is_failure() => Some(*verdict),
        _ => None,
    });
    match failure {
        Some(verdict) => paint(style::of_verdict(verdict).bold(), &verdict.code()[..1]),
        None if marks.contains(&Mark::Waiting) => " ".into(),
        None if marks.contains(&Mark::Unchecked) => "?".into(),
        None if marks.contains(&Mark::Got(Verdict::Skip)) => paint(DIM, "-"),
        None => paint(style::GOOD, "."),
    }
}

impl Grid {
    pub fn new(labels: &[&str], cases: &[Case], columns: usize) -> Self {
        let names = short_names(labels);
        let widest = names.iter().map(|name| style::width(name)).max().unwrap_or(0);
        let room = columns.saturating_sub(widest + 3).max(10);
        let folder =
            |case: &Case| case.name.rsplit('/').nth(1).map(text::inline).unwrap_or_default();
        Self {
            marks: vec![vec![Mark::Waiting; cases.len()]; names.len()],
            names: names.iter().map(|name| pad(name, widest)).collect(),
            groups: cases.iter().map(folder).collect(),
            sources: cases
                .iter()
                .enumerate()
                .map(|(at, case)| case.same_as.unwrap_or(at))
                .collect(),
            cases_per_mark: cases.len().div_ceil(room).max(1),
        }
    }

    pub fn set(&mut self, entry: usize, case: usize, result: &CaseResult) {
        self.marks[entry][case] = mark_of(result);
    }

    pub fn set_all(&mut self, entry: usize, graded: &SubmissionResult) {
        let never_ran = graded.verdict.is_failure() && graded.failures().next().is_none();
        let mark = |case| if never_ran { Mark::Got(graded.verdict) } else { mark_of(case) };
        self.marks[entry] = graded.cases.iter().map(mark).collect();
    }

    /// Each folder's name, over the mark where its cases start and as far as they go.
    fn ruler(&self) -> String {
        let firsts: Vec<_> = self.groups.iter().step_by(self.cases_per_mark).collect();
        let label = |same: &[&String]| format!("|{:<1$.1$}", same[0], same.len() - 1);
        firsts.chunk_by(|a, b| a == b).map(label).collect::<String>().trim_end().into()
    }

    pub fn draw(&self) -> String {
        let indent = " ".repeat(self.names.first().map_or(0, |name| style::width(name)) + 2);
        let has_groups = self.groups.iter().any(|group| !group.is_empty());
        let ruler = has_groups.then(|| paint(DIM, format!("{indent}{}", self.ruler())));
        let rows = self.names.iter().zip(&self.marks).map(|(name, marks)| {
            let marks: Vec<_> = self.sources.iter().map(|&source| marks[source]).collect();
            format!("{name}  {}", marks.chunks(self.cases_per_mark).map(glyph).collect::<String>())
        });
        ruler.into_iter().chain(rows).collect::<Vec<_>>().join("\n")
    }

    pub fn legend(&self) -> String {
        let scale = match self.cases_per_mark {
            1 => String::new(),
            many => format!("; a mark is the first failure among {many} cases"),
        };
        let has = |mark| self.marks.iter().flatten().any(|other| *other == mark);
        let unchecked = if has(Mark::Unchecked) { ", ? no answer" } else { "" };
        paint(DIM, format!(". AC, W WA, T TLE…{unchecked}{scale}"))
    }
}
