//! Runs the programs that a submitted folder could be, where its names leave that in doubt.

use judge_model::{Program, SubmissionResult, Task};

use crate::judge::Judge;
use crate::schedule::{GradingPlan, grade};
use crate::submission::Submission;

/// Makes `submission` the way to run its folder that does best, as the grading of a class would.
pub fn settle_folder(judge: &Judge, submission: &mut Submission) {
    if matches!(submission.prepared.problem.rules.task, Task::OutputOnly) {
        return;
    }
    let ways = judge.builder.ways_to_run(submission.build_request());
    if ways.len() < 2 {
        return;
    }
    let mut best: Option<(Program, SubmissionResult)> = None;
    for program in ways {
        let trial = Submission { program: program.clone(), ..submission.clone() };
        let graded = grade(judge, &[trial], GradingPlan::default(), &|_| {}).remove(0);
        let is_settled = graded.has_full_marks();
        if best.as_ref().is_none_or(|(_, best)| graded.outranks(best)) {
            best = Some((program, graded));
        }
        if is_settled {
            break;
        }
    }
    if let Some((program, _)) = best {
        submission.program = program;
    }
}
