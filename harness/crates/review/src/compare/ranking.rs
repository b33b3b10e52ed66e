//! Puts submissions in order by their verdicts, and finds the cases on which those differ.

use std::collections::{BTreeSet, HashMap};

use judge_model::{Objective, SubmissionResult, Verdict};

/// At most this many cases are named as telling the submissions apart.
const MAX_TELLING_CASES: usize = 5;

/// The indices of the results, the best first: by verdict, then score, time and memory.
pub fn by_verdict(results: &[SubmissionResult], objective: Objective) -> Vec<usize> {
    let tier = |graded: &SubmissionResult| match graded.verdict {
        Verdict::Ac | Verdict::Skip => 0,
        Verdict::Ce | Verdict::Je => 2,
        _ => 1,
    };
    let mut order: Vec<_> = (0..results.len()).collect();
    order.sort_by(|&a, &b| {
        let (a, b) = (&results[a], &results[b]);
        (tier(a).cmp(&tier(b)))
            .then(objective.best_first(a.score, b.score))
            .then(a.total_cpu_ms().total_cmp(&b.total_cpu_ms()))
            .then(a.max_memory_kib().cmp(&b.max_memory_kib()))
    });
    order
}

/// Submissions in groups that no case so far tells apart.
struct Partition {
    groups: usize,
    group_of: Vec<usize>,
}

impl Partition {
    /// Splits each group by how its submissions fail a case, if they do.
    fn split_by(&self, results: &[&SubmissionResult], case: usize) -> Self {
        let (mut new_groups, mut group_of) = (HashMap::new(), Vec::new());
        for (graded, group) in results.iter().zip(&self.group_of) {
            let verdict = graded.cases[case].verdict;
            let failure = if verdict.is_failure() { Some(verdict) } else { None };
            let next = new_groups.len();
            group_of.push(*new_groups.entry((group, failure)).or_insert(next));
        }
        Self { groups: new_groups.len(), group_of }
    }
}

/// The names of a few cases that tell the submissions apart. Each in turn is the earliest that
/// splits them into most groups, until none splits them further.
pub fn telling_cases(results: &[SubmissionResult]) -> Vec<String> {
    let ran: Vec<_> = results.iter().filter(|graded| graded.verdict != Verdict::Ce).collect();
    let Some(first) = ran.first() else { return Vec::new() };
    let mut partition = Partition { groups: 1, group_of: vec![0; ran.len()] };
    let mut chosen = BTreeSet::new();
    while chosen.len() < MAX_TELLING_CASES {
        let splits = (0..first.cases.len()).map(|case| (case, partition.split_by(&ran, case)));
        let Some((case, finer)) = splits.rev().max_by_key(|(_, finer)| finer.groups) else { break };
        if finer.groups == partition.groups {
            break;
        }
        partition = finer;
        chosen.insert(case);
    }
    chosen.into_iter().map(|case| first.cases[case].name.to_string()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::test_results::result_of;

    #[test]
    fn the_order_is_by_verdict_then_score_then_time_then_memory() {
        let rows = [
            ("C", 0.0, 0.0, 0),
            ("W", 0.0, 1.0, 1),
            ("T", 99.0, 9.0, 1),
            (".", 50.0, 2.0, 1),
            (".", 50.0, 1.0, 2),
            (".", 50.0, 1.0, 1),
        ];
        let results = rows.map(|(grid, score, cpu_ms, memory_kib)| {
            let mut graded = result_of("a", grid);
            (graded.score, graded.cases[0].cpu_ms, graded.cases[0].memory_kib) =
                (score, cpu_ms, memory_kib);
            graded
        });
        assert_eq!(by_verdict(&results, Objective::Max), [5, 4, 3, 2, 1, 0]);
        assert_eq!(by_verdict(&results, Objective::Min), [5, 4, 3, 1, 2, 0]);
    }

    #[test]
    fn few_cases_are_named_and_each_splits_the_submissions_further() {
        let one_each = ["......", "W.....", ".W....", "..W...", "...W..", "....W.", ".....W"];
        for (grids, names) in [
            (&["...", "..."][..], ""),
            (&["W..", "W.."], ""),
            (&["...", "CCC"], ""),
            (&["...", ".--"], ""),
            (&["...", ".WW"], "2"),
            (&["...", "W.W", "..T"], "3"),
            (&["...", "W..", "..W"], "1 3"),
            (&one_each, "1 2 3 4 5"),
        ] {
            let results: Vec<_> = grids.iter().map(|grid| result_of("a", grid)).collect();
            assert_eq!(telling_cases(&results).join(" "), names, "{grids:?}");
        }
    }
}
