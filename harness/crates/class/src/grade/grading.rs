//! Grades a class, one submission at a time, keeping each result as it comes.

use std::path::PathBuf;
use std::sync::Mutex;

use anyhow::{Result, ensure};
use judge_base::{Digest, Fault, lock};
use judge_engine::{
    Build, BuildFailure, BuildProfile, BuildRequest, Judge, PreparedProblem, RunOptions, Runnable,
    Submission,
};
use judge_languages::Need;
use judge_model::{
    CaseResult, EarnedResult, Objective, Program, Report, ReportKind, RerunCommand, Shard,
    SubmissionResult, Verdict,
};
use rayon::prelude::*;

use super::disclosure::ProblemCode;
use super::excerpts::{sample_info, trim_details};
use super::journal::Journal;
use super::stamps::CaseStamp;
use super::tools;
use super::trials::{self, Trial};
use crate::hand_ins::{Class, NoProgram, Student};
use crate::shards;

/// How some of the planned runs were dealt with, for the progress display.
#[derive(Clone, Copy)]
pub enum RunProgress<'a> {
    Ran,
    /// This many results were taken from a journal.
    Reused(usize),
    /// This many runs are not made, because the program does not build or another has full marks.
    NotNeeded(usize),
    /// A student's work on one problem has its result.
    Graded(&'a SubmissionResult),
}

/// The grading of one class on some problems.
pub struct ClassGrading<'a> {
    judge: &'a Judge,
    problems: &'a [PreparedProblem],
    /// For each problem, the digest of each case.
    digests: Vec<Vec<Digest>>,
    /// For each problem, the stamp that each case had just before its digest was taken.
    stamps: Vec<Vec<CaseStamp>>,
    /// For each problem, what feedback must not quote.
    code: Vec<ProblemCode>,
    /// The folder of journals in the cache.
    journals: PathBuf,
    /// The journals that have been opened, each with the index of its problem.
    opened: Mutex<Vec<(usize, PathBuf)>>,
    fresh: bool,
}

impl<'a> ClassGrading<'a> {
    /// With `fresh`, nothing is taken from earlier runs.
    pub fn new(judge: &'a Judge, problems: &'a [PreparedProblem], fresh: bool) -> Result<Self> {
        for problem in problems.iter().map(|prepared| &prepared.problem) {
            ensure!(
                problem.rules.objective != Some(Objective::Min),
                "{}: a lower score is better, so it cannot be a mark; `judge compare` ranks such programs",
                problem.meta.name
            );
        }
        let journals = judge.cache.swept_folder("journals")?;
        let stamps = |PreparedProblem { problem, .. }: &PreparedProblem| {
            problem.tests.cases.iter().map(|case| CaseStamp::of(case, &problem.rules)).collect()
        };
        let stamps = problems.iter().map(stamps).collect();
        let digests = problems
            .iter()
            .map(|prepared| prepared.case_digests(&prepared.problem.tests.cases, &judge.workers));
        Ok(Self {
            judge,
            problems,
            digests: digests.collect::<Result<_, _>>()?,
            stamps,
            code: problems.iter().map(|one| ProblemCode::of(judge, &one.problem)).collect(),
            journals,
            opened: Mutex::default(),
            fresh,
        })
    }

    /// Describes the whole job as shard 1 of 1. Every shard of the same job has the same digests.
    pub fn identify(&self, class: &Class) -> Result<Shard> {
        shards::identify(self.judge, class, self.problems, &self.digests)
    }

    /// The most runs that these students' work can take.
    pub fn runs(&self, students: &[&Student]) -> usize {
        let work = students.iter().flat_map(|student| student.work.iter().zip(self.problems));
        work.filter_map(|(work, prepared)| {
            Some(work.as_ref().ok()?.candidates.len() * prepared.problem.tests.runs())
        })
        .sum()
    }

    /// Runs a case. Gives JE if its files were edited at any time between the start of grading and the end of the run.
    fn run_unedited(&self, problem: usize, at: usize, runnable: &Runnable) -> CaseResult {
        let (judge, prepared) = (self.judge, &self.problems[problem]);
        let case = &prepared.problem.tests.cases[at];
        let stamp = || CaseStamp::of(case, &prepared.problem.rules);
        let has_same_bytes = || {
            let digests = prepared.case_digests(std::slice::from_ref(case), &judge.workers);
            digests.is_ok_and(|digests| digests[0] == self.digests[problem][at])
        };
        // A file that was only saved again is worth a second try.
        for _ in 0..2 {
            let before = stamp();
            if before != self.stamps[problem][at] && !has_same_bytes() {
                break;
            }
            let result = judge.runner.run_case(prepared, runnable, case, RunOptions::default());
            if stamp() == before {
                return result;
            }
        }
        let why = "the case was changed while the class was graded; run the same command again";
        CaseResult::unrun(case.name.clone(), Verdict::Je, why.into())
    }

    /// A journal is named after all that its results depend on, other than their cases.
    fn journal_name(
        &self,
        student: &str,
        prepared: &PreparedProblem,
        preview: &Runnable,
    ) -> Result<Digest> {
        let builder = &self.judge.builder;
        let readable: Vec<_> =
            self.judge.settings.allow_read.iter().map(|path| path.as_os_str()).collect();
        let inputs = (
            student,
            &prepared.problem.meta.name,
            &preview.fingerprint,
            (builder.toolchain_state(preview)?, builder.system_state()?),
            prepared.tools_fingerprint(builder)?,
            // A compile error may be for lack of the time or memory that these grant.
            &prepared.problem.rules.build,
            (&self.judge.sandbox.missing, readable),
        );
        Ok(Digest::of("journal", &inputs)?)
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
        if let Some(failure) = tools::missing_grader(judge, prepared, program) {
            return not_built(failure);
        }
        let preview = match judge.builder.preview(request) {
            Ok(preview) => preview,
            Err(failure) => return not_built(failure),
        };
        let name = self.journal_name(student, prepared, &preview)?;
        let unwritable = |error| {
            Fault::Machine(format!("cannot keep results in {}: {error}", self.journals.display()))
        };
        let path = self.journals.join(name.as_str());
        let journal = Journal::open(&path, self.fresh).map_err(unwritable)?;
        lock(&self.opened).push((problem, path));
        if let Some(error) = journal.compile_error.clone() {
            return not_built(BuildFailure::Rejected(error));
        }
        let mut results: Vec<_> =
            digests.iter().map(|digest| journal.cases.get(digest).cloned()).collect();
        let to_run: Vec<_> = distinct.iter().copied().filter(|&at| results[at].is_none()).collect();
        if !to_run.is_empty() {
            let build = judge.builder.build(request, BuildProfile::Release);
            if !judge
                .builder
                .preview(request)
                .is_ok_and(|now| now.fingerprint == preview.fingerprint)
            {
                let why =
                    "the submission was changed while it was built; run the same command again";
                return not_built(Fault::Machine(why.into()).into());
            }
            let runnable = match build {
                Ok(runnable) => runnable,
                Err(failure) => {
                    if let BuildFailure::Rejected(error) = &failure {
                        journal.add_compile_error(error).map_err(unwritable)?;
                    }
                    return not_built(failure);
                }
            };
            let run = |&at: &usize| {
                let result = self.run_unedited(problem, at, &runnable);
                if let Some(earned) = EarnedResult::new(&result) {
                    journal.add_case(&digests[at], earned).map_err(unwritable)?;
                }
                on_progress(RunProgress::Ran);
                anyhow::Ok((at, result))
            };
            for (at, result) in judge.workers.try_map(&to_run, run)? {
                results[at] = Some(result);
            }
        }
        on_progress(RunProgress::Reused(distinct.len() - to_run.len()));
        Ok((Ok(preview), results))
    }

    /// Runs the student's candidates for a problem, until one has full marks.
    fn run_candidates<'s>(
        &self,
        student: &'s Student,
        problem: usize,
        on_progress: &(dyn Fn(RunProgress) + Sync),
    ) -> Result<Vec<Trial<'s>>> {
        let (prepared, mut trials) = (&self.problems[problem], Vec::<Trial>::new());
        for candidate in student.work[problem].iter().flat_map(|work| &work.candidates) {
            if trials.last().is_some_and(|trial| trial.graded.has_full_marks()) {
                on_progress(RunProgress::NotNeeded(prepared.problem.tests.runs()));
                continue;
            }
            let (build, results) =
                self.case_results(&student.info.name, problem, &candidate.program, on_progress)?;
            let submission = Submission::new(prepared, candidate.program.clone());
            let mut graded = judge_engine::assemble(&submission, &build, results);
            graded.unproven = tools::unproven(self.judge, prepared, &candidate.program, &graded)?;
            trials.push(Trial { candidate, graded });
        }
        Ok(trials)
    }

    /// The student's result on a problem, given their trials on every problem.
    fn result(
        &self,
        class: &Class,
        student: &Student,
        problem: usize,
        all_trials: &[Vec<Trial>],
    ) -> SubmissionResult {
        let (prepared, trials) = (&self.problems[problem], &all_trials[problem]);
        let missing = |message| SubmissionResult { message, ..prepared.unrun_result() };
        let work = match &student.work[problem] {
            Ok(work) => work,
            Err(NoProgram::Missing(reason)) => return missing(reason.clone()),
            Err(NoProgram::Unreadable(fault)) => {
                let mut graded = prepared.unrun_result();
                trials::make_not_final(&mut graded, fault);
                return graded;
            }
        };
        // No luck gives a file the function that a problem or its grader calls.
        let mut rivals = Vec::new();
        if judge_engine::need_of(&prepared.problem.rules) == Need::Main {
            rivals.extend(all_trials.iter().flatten());
        }
        let chosen = trials::best(trials, &rivals);
        let mut graded = match chosen {
            Some(chosen) => {
                let (program, mut graded) = (&chosen.candidate.program, chosen.graded.clone());
                graded.note = trials::note(chosen, trials);
                graded.sources = judge_engine::sources_of(self.judge, program);
                let mut flags = self.judge.settings.flags.clone();
                if class.is_one_student {
                    flags.push("--one-student".into());
                }
                RerunCommand {
                    problem: &prepared.problem,
                    program,
                    flags: &flags,
                    class: Some(&class.path),
                }
                .add_to(&mut graded);
                graded
            }
            None => missing(trials::why_none(&prepared.problem.meta.name, trials)),
        };
        if let Some(fault) = &work.doubt
            && !chosen.is_some_and(|trial| trial.graded.has_full_marks())
        {
            trials::make_not_final(&mut graded, fault);
        }
        graded
    }

    fn grade_student(
        &self,
        class: &Class,
        student: &Student,
        on_progress: &(dyn Fn(RunProgress) + Sync),
    ) -> Result<Vec<SubmissionResult>> {
        let problems = Vec::from_iter(0..self.problems.len());
        let run = |&problem: &usize| self.run_candidates(student, problem, on_progress);
        let (trials, mut results) = (self.judge.workers.try_map(&problems, run)?, Vec::new());
        for problem in problems {
            let mut graded = self.result(class, student, problem, &trials);
            self.code[problem].disclose(&mut graded);
            trim_details(&mut graded.cases);
            (graded.student, graded.unmet) = (Some(student.info.name.clone()), String::new());
            on_progress(RunProgress::Graded(&graded));
            results.push(graded);
        }
        Ok(results)
    }

    /// Reports every student's result on every problem, ordered by student and then by problem.
    pub fn grade(
        &self,
        class: &Class,
        students: &[&Student],
        shard: Option<Shard>,
        on_progress: &(dyn Fn(RunProgress) + Sync),
    ) -> Result<Report> {
        self.judge.builder.expect_programs(students.len() * self.problems.len());
        let one = |at: usize| Ok((at, self.grade_student(class, students[at], on_progress)?));
        // `par_bridge` hands students out in order and one at a time, which splitting a range would not.
        let all = || (0..students.len()).par_bridge().map(one).collect::<Result<Vec<_>>>();
        let mut results = self.judge.workers.install(all)?;
        results.sort_by_key(|(at, _)| *at);
        let results = results.into_iter().flat_map(|(_, graded)| graded).collect();
        let mut report = judge_engine::report(self.judge, "grade", self.problems, results);
        let students = students.iter().map(|student| student.info.clone()).collect();
        report.kind = ReportKind::Class { students, shard };
        for (info, prepared) in report.problems.iter_mut().zip(self.problems) {
            let samples = prepared.problem.tests.cases.iter().filter(|case| case.sample);
            info.samples = samples.map(sample_info).collect();
        }
        // A tool that passed nobody may be mended in a way that no digest shows, as by installing a program.
        let unproven = report.unproven_tools();
        for (problem, path) in lock(&self.opened).drain(..) {
            let name = &self.problems[problem].problem.meta.name;
            if unproven.iter().any(|finding| finding.problem == *name) {
                let _ = std::fs::remove_file(path);
            }
        }
        Ok(report)
    }
}
