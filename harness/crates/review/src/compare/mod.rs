//! Submissions side by side: who is best, and what tells them apart.

mod disagree;
mod ranking;
mod scores;
mod speed;

use anyhow::Result;
use judge_base::TempDir;
use judge_engine::{GradingPlan, Judge, Listener, Submission};
use judge_model::{Objective, Standings, SubmissionResult, Verdict};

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
    let speeds = match rounds {
        Some(rounds) => {
            speed::measure(judge, submissions, &mut results, rounds, outputs.path(), listen)
        }
        None => Vec::new(),
    };
    let problem = &submissions[0].prepared.problem;
    let (order, scores) = match problem.rules.objective {
        Some(objective) if problem.has_raw_scores() => {
            scores::standings(&results, objective).into_iter().unzip()
        }
        objective => {
            (ranking::by_verdict(&results, objective.unwrap_or(Objective::Max)), Vec::new())
        }
    };
    let standings = Standings {
        scores,
        ranking: order.into_iter().map(|at| results[at].submission.clone()).collect(),
        telling_cases: ranking::telling_cases(&results),
        speeds,
        disagreements: disagree::find(judge, submissions[0].prepared, &results, outputs.path())?,
    };
    judge_engine::attach_sources(judge, submissions, &mut results);
    Ok((results, standings))
}
