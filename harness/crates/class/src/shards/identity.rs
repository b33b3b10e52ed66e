//! Digests all that a class's marks depend on, so that shards of different jobs are never joined.

use anyhow::Result;
use judge_base::Digest;
use judge_engine::{Judge, PreparedProblem};
use judge_model::{Shard, TestSet};

use crate::hand_ins::{Class, Student};

/// Describes the whole job as shard 1 of 1. `case_digests` has the digests of each problem's cases.
pub fn identify(
    judge: &Judge,
    class: &Class,
    problems: &[PreparedProblem],
    case_digests: &[Vec<Digest>],
) -> Result<Shard> {
    let of_student = |student: &Student| {
        let candidates = student.work.iter().flatten().flat_map(|work| &work.candidates);
        let sources = candidates.map(|one| judge.builder.source_digest(&one.program).ok());
        anyhow::Ok((student.info.name.clone(), sources.collect::<Vec<_>>()))
    };
    let students = judge.workers.try_map(&class.students, of_student)?;
    let mut of_problems = Vec::new();
    for (PreparedProblem { problem, .. }, digests) in problems.iter().zip(case_digests) {
        let TestSet { cases, scoring } = &problem.tests;
        let names: Vec<_> = cases.iter().map(|case| (&case.name, case.sample)).collect();
        of_problems.push((&problem.meta.name, problem.meta.points, scoring, names, digests));
    }
    Ok(Shard {
        index: 1,
        count: 1,
        class: Digest::of("class", &students)?.as_str().into(),
        problems: Digest::of("problems", &(&judge.settings, of_problems))?.as_str().into(),
    })
}
