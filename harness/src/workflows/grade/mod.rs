//! Grades a class, one submission at a time, keeping each result as it comes.

mod journal;
pub mod slurm;

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use rayon::prelude::*;

use self::journal::Journal;
use crate::judging::{
    self, Build, BuildFailure, BuildProfile, BuildRequest, Digest, Judge, PreparedProblem,
    RunOptions, Runnable, Submission,
};
use crate::load::class::{Class, Student};
use crate::model::{
    CaseResult, EarnedResult, Fault, Program, Shard, Source, SubmissionResult, TestSet, text,
};

/// This many of a submission's failed cases keep their excerpts whole. Later ones are clipped.
const WHOLE_DETAILS: usize = 5;
const CLIPPED_CHARS: usize = 200;
/// A submission keeps no more bytes of excerpts than this, which bounds the judge's memory.
const DETAIL_BYTES: usize = 32 << 10;

/// How some of the planned runs were dealt with, for the progress display.
#[derive(Clone, Copy)]
pub enum RunProgress {
    Ran,
    /// This many results were taken from a journal.
    Reused(usize),
    /// This many runs cannot be made, because there is no program that builds.
    NotNeeded(usize),
}

pub struct ClassGrader<'a> {
    judge: &'a Judge,
    problems: &'a [PreparedProblem],
    /// For each problem, the digest of each case.
    digests: Vec<Vec<Digest>>,
    /// The folder of journals in the cache.
    journals: PathBuf,
    fresh: bool,
}

fn trim_details(cases: &mut [CaseResult]) {
    let mut spent = 0;
    for (at, case) in
        cases.iter_mut().filter(|case| case.detail.is_some() && !case.sample).enumerate()
    {
        let Some(detail) = case.detail.as_mut().filter(|_| spent < DETAIL_BYTES) else {
            case.detail = None;
            continue;
        };
        spent += detail.again.len();
        for part in [
            &mut detail.input,
            &mut detail.expected,
            &mut detail.output,
            &mut detail.stderr,
            &mut detail.dialogue,
        ] {
            if at >= WHOLE_DETAILS {
                *part = text::clip(part, CLIPPED_CHARS);
            }
            spent += part.len();
        }
    }
}

impl<'a> ClassGrader<'a> {
    /// With `fresh`, nothing is taken from earlier runs.
    pub fn new(judge: &'a Judge, problems: &'a [PreparedProblem], fresh: bool) -> Result<Self> {
        let journals = judge.cache.own_folder("journals")?;
        journal::remove_stale(&journals);
        let digests = problems
            .iter()
            .map(|prepared| prepared.case_digests(&prepared.problem.tests.cases, &judge.workers));
        Ok(Self { judge, problems, digests: digests.collect::<Result<_, _>>()?, journals, fresh })
    }

    /// Describes the whole job as shard 1 of 1. Every shard of the same job has the same digests.
    pub fn identify(&self, class: &Class) -> Result<Shard> {
        let of_student = |student: &Student| {
            let sources = student
                .work
                .iter()
                .map(|work| self.judge.builder.source_digest(&work.as_ref().ok()?.program).ok());
            (student.name.clone(), sources.collect::<Vec<_>>())
        };
        let students: Vec<_> =
            self.judge.workers.install(|| class.students.par_iter().map(of_student).collect());
        let problems = self.problems.iter().zip(&self.digests).map(
            |(PreparedProblem { problem, .. }, digests)| {
                let TestSet { cases, scoring } = &problem.tests;
                let names: Vec<_> = cases.iter().map(|case| (&case.name, case.sample)).collect();
                (&problem.meta.name, scoring, names, digests)
            },
        );
        let problems: Vec<_> = problems.collect();
        Ok(Shard {
            index: 1,
            count: 1,
            class: Digest::of("class", &students)?.as_str().into(),
            problems: Digest::of("problems", &(&self.judge.settings, problems))?.as_str().into(),
        })
    }

    /// How many runs one student's work can take.
    pub fn runs_each(&self) -> usize {
        self.problems.iter().map(|prepared| prepared.problem.tests.runs()).sum()
    }

    /// Builds the program if need be, and gives each case's result from the journal or from a new run.
    fn case_results(
        &self,
        student: &str,
        problem: usize,
        program: &Program,
        on_progress: &(dyn Fn(RunProgress) + Sync),
    ) -> Result<(Build, Vec<Option<CaseResult>>)> {
        let (judge, prepared, digests) =
            (self.judge, &self.problems[problem], &self.digests[problem]);
        let (request, cases) =
            (BuildRequest::submission(program, &prepared.problem), &prepared.problem.tests.cases);
        let distinct: Vec<_> = (0..cases.len()).filter(|&at| cases[at].same_as.is_none()).collect();
        let not_built = |failure| {
            on_progress(RunProgress::NotNeeded(distinct.len()));
            Ok((Err(failure), vec![None; cases.len()]))
        };
        let preview = match judge.builder.preview(request) {
            Ok(preview) => preview,
            Err(failure) => return not_built(failure),
        };
        let readable: Vec<_> =
            judge.settings.allow_read.iter().map(|path| path.as_os_str()).collect();
        let sandbox = (&judge.sandbox.missing, readable);
        let name = Digest::of(
            "journal",
            &(student, &prepared.problem.meta.name, &preview.fingerprint, sandbox),
        )?;
        let unwritable = |error| {
            Fault::Machine(format!("cannot keep results in {}: {error}", self.journals.display()))
        };
        let journal =
            Journal::open(&self.journals.join(name.as_str()), self.fresh).map_err(unwritable)?;
        if let Some(error) = journal.compile_error.clone() {
            return not_built(BuildFailure::Rejected(error));
        }
        let mut results: Vec<_> =
            digests.iter().map(|digest| journal.cases.get(digest).cloned()).collect();
        let open: Vec<_> = distinct.iter().copied().filter(|&at| results[at].is_none()).collect();
        if !open.is_empty() {
            let runnable = match judge.builder.build(request, BuildProfile::Release) {
                Ok(runnable) => runnable,
                Err(failure) => {
                    if let BuildFailure::Rejected(error) = &failure {
                        journal.add_compile_error(error).map_err(unwritable)?;
                    }
                    return not_built(failure);
                }
            };
            let run = |&at: &usize| {
                let result =
                    judge.runner.run_case(prepared, &runnable, &cases[at], RunOptions::default());
                if let Some(earned) = EarnedResult::new(&result) {
                    journal.add_case(&digests[at], earned).map_err(unwritable)?;
                }
                on_progress(RunProgress::Ran);
                Ok((at, result))
            };
            let ran: Vec<_> = open.par_iter().with_max_len(1).map(run).collect::<Result<_>>()?;
            ran.into_iter().for_each(|(at, result)| results[at] = Some(result));
        }
        on_progress(RunProgress::Reused(distinct.len() - open.len()));
        Ok((Ok(preview), results))
    }

    fn grade_one(
        &self,
        student: &Student,
        problem: usize,
        on_progress: &(dyn Fn(RunProgress) + Sync),
    ) -> Result<SubmissionResult> {
        let prepared = &self.problems[problem];
        let submission = |program| Submission::new(prepared, program);
        let mut graded = match &student.work[problem] {
            Ok(work) => {
                let (build, results) =
                    self.case_results(&student.name, problem, &work.program, on_progress)?;
                SubmissionResult {
                    note: work.note.clone(),
                    ..judging::assemble(&submission(work.program.clone()), &build, results)
                }
            }
            Err(reason) => {
                let cases = &prepared.problem.tests.cases;
                on_progress(RunProgress::NotNeeded(prepared.problem.tests.runs()));
                let nothing = submission(Program::new("", Source::Command(String::new())));
                let graded = judging::assemble(
                    &nothing,
                    &Ok(Arc::new(Runnable::default())),
                    vec![None; cases.len()],
                );
                SubmissionResult { message: reason.clone(), ..graded }
            }
        };
        trim_details(&mut graded.cases);
        Ok(SubmissionResult { student: Some(student.name.clone()), unmet: String::new(), ..graded })
    }

    /// Gives every student's result on every problem, ordered by student and then by problem.
    pub fn grade(
        &self,
        students: &[&Student],
        on_progress: &(dyn Fn(RunProgress) + Sync),
    ) -> Result<Vec<SubmissionResult>> {
        let count = self.problems.len();
        let grade_one =
            |at: usize| Ok((at, self.grade_one(students[at / count], at % count, on_progress)?));
        // `par_bridge` hands submissions out in order and one at a time, which splitting a range would not.
        let all =
            || (0..students.len() * count).par_bridge().map(grade_one).collect::<Result<Vec<_>>>();
        let mut results = self.judge.workers.install(all)?;
        results.sort_by_key(|(at, _)| *at);
        Ok(results.into_iter().map(|(_, graded)| graded).collect())
    }
}
