//! Picks a student's result on a problem from the results of the programs that could be their work.

use judge_base::{Fault, text};
use judge_model::{SubmissionResult, Verdict};

use crate::hand_ins::Candidate;

/// A candidate, and how it did on all of the problem's cases.
pub struct Trial<'a> {
    pub candidate: &'a Candidate,
    pub graded: SubmissionResult,
}

impl Trial<'_> {
    fn passed_share(&self) -> f64 {
        self.graded.passed() as f64 / self.graded.cases.len().max(1) as f64
    }

    /// Whether the file is work on this problem. One that only a run speaks for must earn something,
    /// and do no better in any of the `rivals`, as the work on one problem may pass a case of another by luck.
    fn is_for_problem(&self, rivals: &[&Trial]) -> bool {
        let is_better = |rival: &&Trial| {
            rival.candidate.program.source == self.candidate.program.source
                && rival.passed_share() > self.passed_share()
        };
        let earns = self.graded.passed() > 0 || self.graded.score > 0.0;
        !self.candidate.is_unclaimed || (earns && !rivals.iter().any(is_better))
    }
}

/// The trial that counts, which is the first of the best.
pub fn best<'t, 'a>(trials: &'t [Trial<'a>], rivals: &[&Trial]) -> Option<&'t Trial<'a>> {
    trials
        .iter()
        .filter(|trial| trial.graded.judge_failed() || trial.is_for_problem(rivals))
        .reduce(|best, trial| if trial.graded.outranks(&best.graded) { trial } else { best })
}

/// The files that were run, other than the `chosen` one.
fn other_names(trials: &[Trial], chosen: Option<&Trial>) -> String {
    let mut names: Vec<_> = trials.iter().map(|trial| &trial.candidate.name).collect();
    names.dedup();
    names.retain(|name| chosen.is_none_or(|chosen| **name != chosen.candidate.name));
    text::some_of(&names, 100)
}

/// What the teacher is told about the choice of `chosen`.
pub fn note(chosen: &Trial, trials: &[Trial]) -> String {
    let (Candidate { name, is_unclaimed, remarks, .. }, graded) =
        (chosen.candidate, &chosen.graded);
    let (others, mut remarks) = (other_names(trials, Some(chosen)), remarks.clone());
    if graded.judge_failed() {
        if !others.is_empty() {
            remarks.insert(0, format!("{name} may be the work, or {others} may be"));
        }
    } else if !others.is_empty() {
        remarks.insert(0, format!("took {name}, not {others}: each was run, and none did better"));
    } else if *is_unclaimed {
        remarks.insert(
            0,
            format!("took {name} for {}: a run shows that it is work on that", graded.problem),
        );
    }
    remarks.join("; ")
}

/// Why none of the `trials` counts.
pub fn why_none(problem: &str, trials: &[Trial]) -> String {
    let names = other_names(trials, None);
    format!(
        "unrecognised: no file is named after {problem}, and a run of {names} found no work on it"
    )
}

/// Leaves a mark open, for the teacher to settle.
pub fn make_not_final(graded: &mut SubmissionResult, fault: &Fault) {
    (graded.verdict, graded.as_expected) = (Verdict::Je, false);
    graded.message = text::visible(fault.message());
}
