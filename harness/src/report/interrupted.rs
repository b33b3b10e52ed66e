//! Keeps a short account of the results so far, to show if the judge is stopped by a signal.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard};

use judge_base::{lock, text, uninterrupted};
use judge_engine::Submission;
use judge_model::{CaseResult, SubmissionResult, Verdict, show_score};

use super::style::{self, BOLD, hang, paint};
use super::terminal;

#[derive(Default)]
struct PartialResult {
    name: String,
    runs: usize,
    verdicts: BTreeMap<Verdict, usize>,
    /// The failed case that comes first in the problem, and its index.
    first_failure: Option<(usize, CaseResult)>,
}

struct ResultsSoFar {
    submissions: Vec<PartialResult>,
    /// In a class, a line for each finished result.
    marks: Vec<String>,
}

static SO_FAR: Mutex<ResultsSoFar> =
    Mutex::new(ResultsSoFar { submissions: Vec::new(), marks: Vec::new() });

/// Blocks for ever once the judge is exiting, so that a run which the exit kills is not counted as a result.
fn to_update() -> MutexGuard<'static, ResultsSoFar> {
    uninterrupted(|| lock(&SO_FAR))
}

pub fn forget() {
    *lock(&SO_FAR) = ResultsSoFar { submissions: Vec::new(), marks: Vec::new() };
}

pub fn expect(submissions: &[Submission]) {
    let start = |submission: &Submission| PartialResult {
        name: text::inline(format!(
            "{}  {}",
            submission.prepared.problem.meta.name, submission.program.label
        )),
        runs: submission.tests.runs(),
        ..PartialResult::default()
    };
    to_update().submissions = submissions.iter().map(start).collect();
}

pub fn add_case(submission: usize, case: usize, result: &CaseResult) {
    let mut so_far = to_update();
    let Some(partial) = so_far.submissions.get_mut(submission) else { return };
    *partial.verdicts.entry(result.verdict).or_default() += 1;
    if result.verdict.is_failure()
        && partial.first_failure.as_ref().is_none_or(|(first, _)| case < *first)
    {
        partial.first_failure = Some((case, result.clone()));
    }
}

pub fn add_mark(graded: &SubmissionResult) {
    let name = text::inline(format!("{}  {}", graded.who(), graded.problem));
    to_update().marks.push(format!(
        "{name}  {} {}",
        show_score(graded.score),
        style::verdict(graded.verdict)
    ));
}

/// `state` says how far the work had come.
pub fn summary(state: &str) -> String {
    let so_far = lock(&SO_FAR);
    let mut lines = vec![paint(BOLD, format!("interrupted: {state}"))];
    for partial in so_far.submissions.iter().filter(|partial| !partial.verdicts.is_empty()) {
        let count =
            |(verdict, count): (&Verdict, _)| format!("{count} {}", style::verdict(*verdict));
        let counts: Vec<_> = partial.verdicts.iter().map(count).collect();
        lines.push(format!(
            "{}  {} of {}",
            partial.name,
            counts.join(", "),
            text::count(partial.runs, "case")
        ));
        lines.extend(
            partial.first_failure.iter().map(|(_, case)| hang("  ", &terminal::failure(case))),
        );
    }
    lines.extend(so_far.marks.iter().cloned());
    if !so_far.marks.is_empty() {
        lines.push("the same command goes on from here".into());
    }
    lines.join("\n")
}
