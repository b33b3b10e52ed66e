//! On cases with no answer, sorts the submissions into groups whose outputs agree.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use judge_base::Fault;
use judge_engine::{Judge, PreparedProblem, saved_output, start_of};
use judge_model::{AgreeingOutputs, CaseResult, Disagreement, SubmissionResult, Verdict};

fn agreeing_groups(
    judge: &Judge,
    prepared: &PreparedProblem,
    results: &[SubmissionResult],
    case: usize,
    outputs: &Path,
) -> Result<Vec<AgreeingOutputs>> {
    let check = |answer: &Path, output: &Path| {
        judge.runner.check_saved(prepared, &prepared.problem.tests.cases[case], answer, output)
    };
    let mut groups = Vec::<(PathBuf, AgreeingOutputs)>::new();
    'submissions: for (index, graded) in results.iter().enumerate() {
        let output = saved_output(outputs, index, case);
        if graded.cases[case].verdict != Verdict::Skip || !output.exists() {
            continue;
        }
        // A checker need not read the answer, so an output must first pass by itself.
        let CaseResult { verdict, message, .. } = check(&output, &output);
        ensure!(
            verdict != Verdict::Je,
            Fault::Problem(format!("{}: {message}", graded.cases[case].name))
        );
        for (theirs, group) in &mut groups {
            if check(theirs, &output).verdict == Verdict::Ac
                && check(&output, theirs).verdict == Verdict::Ac
            {
                group.submissions.push(graded.submission.clone());
                continue 'submissions;
            }
        }
        let submissions = vec![graded.submission.clone()];
        let difference =
            if verdict == Verdict::Ac { String::new() } else { format!("rejected: {message}") };
        let group = AgreeingOutputs { submissions, output: start_of(&output, 3), difference };
        groups.push((output, group));
    }
    groups.sort_by_key(|(_, group)| std::cmp::Reverse(group.submissions.len()));
    if let [(first, _), others @ ..] = &mut groups[..] {
        for (output, group) in others.iter_mut().filter(|(_, group)| group.difference.is_empty()) {
            group.difference = check(first, output).message;
        }
    }
    Ok(groups.into_iter().map(|(_, group)| group).collect())
}

/// `outputs` is the folder in which grading saved the outputs.
pub fn find(
    judge: &Judge,
    prepared: &PreparedProblem,
    results: &[SubmissionResult],
    outputs: &Path,
) -> Result<Vec<Disagreement>> {
    let cases = prepared.problem.tests.cases.iter().enumerate();
    let unanswered: Vec<_> = cases.filter(|(_, case)| prepared.lacks_answer(case)).collect();
    let groups_by_case = judge
        .workers
        .try_map(&unanswered, |&(at, _)| agreeing_groups(judge, prepared, results, at, outputs))?;
    let mut found = Vec::new();
    for ((_, case), groups) in unanswered.into_iter().zip(groups_by_case) {
        // A lone group has a difference only if the checker rejects its output.
        if groups.len() > 1 || groups.iter().any(|group| !group.difference.is_empty()) {
            found.push(Disagreement { case: case.name.to_string(), groups });
        }
    }
    Ok(found)
}
