//! Submissions side by side: who is best, and what tells them apart.

mod disagree;
mod scores;
mod speed;

use std::collections::{BTreeSet, HashMap};

use anyhow::Result;
use judge_base::TempDir;
use judge_engine::{GradingPlan, Judge, Listener, Submission};
use judge_model::{Objective, Standings, SubmissionResult, Verdict};

/// At most this many cases are named as telling the submissions apart.
const TELLING_CASES: usize = 5;

/// The indices of the results, the best first: by verdict, then score, time and memory.
fn ranking(results: &[SubmissionResult], objective: Objective) -> Vec<usize> {
    let class = |graded: &SubmissionResult| match graded.verdict {
        Verdict::Ac | Verdict::Skip => 0,
        Verdict::Ce | Verdict::Je => 2,
        _ => 1,
    };
    let mut order: Vec<_> = (0..results.len()).collect();
    order.sort_by(|&a, &b| {
        let (a, b) = (&results[a], &results[b]);
        (class(a).cmp(&class(b)))
            .then(objective.best_first(a.score, b.score))
            .then(a.total_cpu_ms().total_cmp(&b.total_cpu_ms()))
            .then(a.max_memory_kib().cmp(&b.max_memory_kib()))
    });
    order
}

/// Takes the case that splits the submissions into most classes, until none splits them further.
fn telling_cases(results: &[SubmissionResult]) -> Vec<String> {
    let ran: Vec<_> = results.iter().filter(|graded| graded.verdict != Verdict::Ce).collect();
    let Some(first) = ran.first() else { return Vec::new() };
    let (mut classes, mut chosen) = (vec![0; ran.len()], BTreeSet::new());
    let split = |classes: &[usize], case: usize| -> (usize, Vec<usize>) {
        let mut known = HashMap::new();
        let class_of = |(graded, class): (&&SubmissionResult, &usize)| {
            let verdict = Some(graded.cases[case].verdict).filter(|verdict| verdict.is_failure());
            let next = known.len();
            *known.entry((*class, verdict)).or_insert(next)
        };
        let finer = ran.iter().zip(classes).map(class_of).collect();
        (known.len(), finer)
    };
    let mut count = 1;
    while chosen.len() < TELLING_CASES {
        let best = (0..first.cases.len()).rev().max_by_key(|&case| split(&classes, case).0);
        let Some(case) = best.filter(|&case| split(&classes, case).0 > count) else { break };
        (count, classes) = split(&classes, case);
        chosen.insert(case);
    }
    chosen.into_iter().map(|case| first.cases[case].name.to_string()).collect()
}

/// The submissions must be of one problem. With `rounds`, those that pass are also timed against each other.
pub fn compare(
    judge: &Judge,
    submissions: &[Submission],
    plan: GradingPlan,
    rounds: Option<usize>,
    listen: Listener,
) -> Result<(Vec<SubmissionResult>, Standings)> {
    let outputs = TempDir::new()?;
    let mut results = judge_engine::grade(
        judge,
        submissions,
        GradingPlan { unanswered: Some(outputs.path()), ..plan },
        listen,
    );
    for graded in &mut results {
        // Where there is no answer, running to the end is all that can be asked.
        if graded.verdict == Verdict::Skip && graded.cases.iter().all(|case| case.has_run()) {
            (graded.as_expected, graded.unmet) = (true, String::new());
        }
    }
    let speeds = rounds.map(|rounds| {
        speed::measure(judge, submissions, &mut results, rounds, outputs.path(), listen)
    });
    let problem = &submissions[0].prepared.problem;
    let (order, scores) = match problem.rules.objective {
        Some(objective) if problem.has_raw_scores() => {
            scores::standings(&results, objective).into_iter().unzip()
        }
        objective => (ranking(&results, objective.unwrap_or(Objective::Max)), Vec::new()),
    };
    let standings = Standings {
        scores,
        ranking: order.into_iter().map(|at| results[at].submission.clone()).collect(),
        telling_cases: telling_cases(&results),
        speeds: speeds.transpose()?.unwrap_or_default(),
        disagreements: disagree::find(judge, submissions[0].prepared, &results, outputs.path())?,
    };
    judge_engine::attach_sources(judge, submissions, &mut results);
    Ok((results, standings))
}
