//! On cases with no answer, sorts the submissions into camps that agree.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use rayon::prelude::*;

use crate::judging::{Judge, PreparedProblem, saved_output, start_of};
use crate::model::{AgreeingOutputs, CaseResult, Disagreement, Fault, SubmissionResult, Verdict};

fn camps(
    judge: &Judge,
    prepared: &PreparedProblem,
    results: &[SubmissionResult],
    case: usize,
    outputs: &Path,
) -> Result<Vec<AgreeingOutputs>> {
    let check = |answer: &Path, output: &Path| {
        judge.runner.check_saved(prepared, &prepared.problem.tests.cases[case], answer, output)
    };
    let mut camps = Vec::<(PathBuf, AgreeingOutputs)>::new();
    'submissions: for (entry, graded) in results.iter().enumerate() {
        let output = saved_output(outputs, entry, case);
        if graded.cases[case].verdict != Verdict::Skip || !output.exists() {
            continue;
        }
        // A checker need not read the answer, so an output must first pass by itself.
        let CaseResult { verdict, message, .. } = check(&output, &output);
        ensure!(
            verdict != Verdict::Je,
            Fault::Problem(format!("{}: {message}", graded.cases[case].name))
        );
        for (theirs, camp) in &mut camps {
            if check(theirs, &output).verdict == Verdict::Ac
                && check(&output, theirs).verdict == Verdict::Ac
            {
                camp.submissions.push(graded.submission.clone());
                continue 'submissions;
            }
        }
        let submissions = vec![graded.submission.clone()];
        let difference =
            if verdict == Verdict::Ac { String::new() } else { format!("rejected: {message}") };
        let camp = AgreeingOutputs { submissions, output: start_of(&output, 3), difference };
        camps.push((output, camp));
    }
    camps.sort_by_key(|(_, camp)| std::cmp::Reverse(camp.submissions.len()));
    if let [(first, _), others @ ..] = &mut camps[..] {
        for (output, camp) in others.iter_mut().filter(|(_, camp)| camp.difference.is_empty()) {
            camp.difference = check(first, output).message;
        }
    }
    Ok(camps.into_iter().map(|(_, camp)| camp).collect())
}

/// `outputs` is the folder that the plan saved them in.
pub fn find(
    judge: &Judge,
    prepared: &PreparedProblem,
    results: &[SubmissionResult],
    outputs: &Path,
) -> Result<Vec<Disagreement>> {
    let cases = prepared
        .problem
        .tests
        .cases
        .par_iter()
        .enumerate()
        .filter(|(_, case)| prepared.lacks_answer(case));
    let found = cases.map(|(at, case)| {
        Ok(Disagreement {
            case: case.name.to_string(),
            camps: camps(judge, prepared, results, at, outputs)?,
        })
    });
    let mut found: Vec<Disagreement> = judge.workers.install(|| found.collect::<Result<_>>())?;
    found.retain(|case| {
        case.camps.len() > 1 || case.camps.iter().any(|camp| !camp.difference.is_empty())
    });
    Ok(found)
}
