//! What the engine tells a command while it works, so that the command can show progress.

use judge_model::{CaseResult, SubmissionResult};

use crate::submission::Submission;

pub enum Event<'a> {
    /// What the judge is busy with, before cases start.
    Stage(&'a str),
    /// A grader has failed its proof, in a command that goes on regardless.
    Warning(&'a str),
    /// These submissions are about to be graded.
    Submissions(&'a [Submission<'a>]),
    /// This many runs are about to start.
    Started { runs: usize },
    /// A case has ended. These come in any order, with indices into the submissions and their cases.
    Case { submission: usize, case: usize, result: &'a CaseResult },
    /// A run that is not a submission on a case, such as a validator's, has ended.
    Step,
    /// One of the runs that were announced is left out, because of an earlier failure.
    Cancelled,
    /// A submission has its result. These come in the order of the submissions.
    Graded(&'a SubmissionResult),
}

pub type Listener<'a> = &'a (dyn Fn(Event) + Sync);
