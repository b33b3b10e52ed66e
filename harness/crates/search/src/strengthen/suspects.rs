//! Finds the programs that may be wrong, although they pass every case.

use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use judge_base::text;
use judge_engine::{
    BuildFailure, BuildProfile, Judge, PreparedProblem, RunOptions, Runnable, Submission,
};
use judge_model::{Case, Program, Verdict};
use rayon::prelude::*;

use super::mutants::MutatedSolution;
use super::runs::{distinct_cases, mutant_options, run, size_of_file};
use super::{StatusListener, TimeBudget};

#[derive(Clone, Copy, PartialEq)]
pub enum SuspectKind {
    /// If it fails a legal input, either it or the reference is wrong.
    Accepted,
    /// The user named it, or it is filed as wrong.
    Named,
    Mutant,
}

pub struct Suspect {
    pub kind: SuspectKind,
    /// A program's label, or a mutant's one-line diff.
    pub label: String,
    pub runnable: Arc<Runnable>,
}

#[derive(Default)]
pub struct MutantTally {
    pub made: usize,
    /// Those that compiled, and were run until they failed or had passed every case.
    pub tried: usize,
    pub uncompilable: usize,
    pub time: Duration,
}

#[derive(Default)]
pub struct Lineup {
    pub suspects: Vec<Suspect>,
    /// The label and the build of each submission that is filed as too slow.
    pub slow: Vec<(String, Arc<Runnable>)>,
    pub mutants: MutantTally,
    /// The named programs that the cases already fail.
    pub already_failed: Vec<String>,
    /// The solutions whose schemas the mutants run from, which must stay in the cache.
    solutions: Vec<MutatedSolution>,
    /// What was left out, each with the reason.
    pub skipped: Vec<String>,
}

/// The problem's own cases, and a judge to run them.
struct ExistingCases<'a> {
    judge: &'a Judge,
    prepared: &'a PreparedProblem,
    /// The smallest come first, since most wrong programs fail early and cheaply.
    cases: Vec<&'a Case>,
    deadline: Instant,
}

/// One accepted solution while its mutants are tried.
struct MutantBatch {
    solution: MutatedSolution,
    label: String,
    original: Arc<Runnable>,
    /// The mutants that are yet to be tried, the next one last.
    queue: Vec<usize>,
    /// The original's CPU time on each case, once it is needed. It is unset where the original fails.
    times: Vec<OnceLock<Option<f64>>>,
    spent: Duration,
    is_started: bool,
}

enum SuspectFate {
    Uncompilable,
    Failed,
    Passed(Arc<Runnable>),
    /// The time ran out first.
    Untried,
}

impl ExistingCases<'_> {
    /// `options` gives those for the case at an index, or nothing to leave the case out.
    fn fate(
        &self,
        runnable: Arc<Runnable>,
        options: impl Fn(usize) -> Option<RunOptions<'static>>,
    ) -> Result<SuspectFate> {
        for (index, case) in self.cases.iter().enumerate() {
            if Instant::now() >= self.deadline {
                return Ok(SuspectFate::Untried);
            }
            let Some(options) = options(index) else { continue };
            if run(self.judge, self.prepared, &runnable, case, options)?.verdict != Verdict::Ac {
                return Ok(SuspectFate::Failed);
            }
        }
        Ok(SuspectFate::Passed(runnable))
    }

    /// The original's CPU time on a case. The schema stands in for it, as its choices slow it a little.
    fn original_ms(&self, batch: &MutantBatch, index: usize) -> Option<f64> {
        *batch.times[index].get_or_init(|| {
            let original = batch.solution.schema().unwrap_or(&batch.original);
            let result = self.judge.runner.run_case(
                self.prepared,
                original,
                self.cases[index],
                RunOptions::default(),
            );
            (result.verdict == Verdict::Ac).then_some(result.cpu_ms)
        })
    }

    fn fate_of_mutant(&self, batch: &MutantBatch, mutant: usize) -> Result<SuspectFate> {
        // Where the original fails, a mutant's failure would show nothing.
        let options = |index| {
            Some(mutant_options(self.prepared, self.cases[index], self.original_ms(batch, index)?))
        };
        if let Some(runnable) = batch.solution.in_schema(mutant) {
            let fate = self.fate(runnable, options)?;
            if !matches!(fate, SuspectFate::Passed(_)) || !batch.solution.may_pass_falsely(mutant) {
                return Ok(fate);
            }
        }
        match batch.solution.build_alone(self.judge, &self.prepared.problem, mutant)? {
            Some(runnable) => self.fate(runnable, options),
            None => Ok(SuspectFate::Uncompilable),
        }
    }

    fn try_mutants(
        &self,
        mut batches: Vec<MutantBatch>,
        random: &mut fastrand::Rng,
        lineup: &mut Lineup,
        status: StatusListener,
    ) -> Result<()> {
        let (started, mut survivors) = (Instant::now(), Vec::new());
        for batch in &mut batches {
            batch.queue.extend(0..batch.solution.count());
            random.shuffle(&mut batch.queue);
            lineup.mutants.made += batch.queue.len();
        }
        // The solutions share the time evenly, so that a slow one cannot take it all.
        while Instant::now() < self.deadline
            && let Some((place, batch)) = batches
                .iter_mut()
                .enumerate()
                .filter(|(_, one)| !one.queue.is_empty())
                .min_by_key(|(_, one)| one.spent)
        {
            let tally = &lineup.mutants;
            status(format!(
                "trying mutants: {} of {}, and {} pass",
                tally.tried + tally.uncompilable,
                tally.made,
                survivors.len()
            ));
            let turn = Instant::now();
            if !std::mem::replace(&mut batch.is_started, true) {
                batch.solution.build_schema(self.judge, &self.prepared.problem, self.deadline)?;
                batch.queue.sort_by_key(|&mutant| batch.solution.is_in_schema(mutant));
                if self.original_ms(batch, 0).is_none() {
                    lineup.skipped.push(format!(
                        "the mutants of {}, which fails {}",
                        batch.label, self.cases[0].name
                    ));
                    batch.queue.clear();
                }
            }
            let is_cheap =
                batch.queue.last().is_some_and(|&mutant| batch.solution.is_in_schema(mutant));
            let count = self.judge.workers.jobs * if is_cheap { 4 } else { 1 };
            let mutants = batch.queue.split_off(batch.queue.len().saturating_sub(count));
            let fates = mutants
                .par_iter()
                .with_max_len(1)
                .map(|&mutant| self.fate_of_mutant(batch, mutant));
            for (fate, mutant) in fates.collect::<Result<Vec<_>>>()?.into_iter().zip(mutants) {
                lineup.mutants.uncompilable +=
                    usize::from(matches!(fate, SuspectFate::Uncompilable));
                lineup.mutants.tried +=
                    usize::from(matches!(fate, SuspectFate::Failed | SuspectFate::Passed(_)));
                if let SuspectFate::Passed(runnable) = fate {
                    let suspect = Suspect {
                        kind: SuspectKind::Mutant,
                        label: batch.solution.describe(mutant),
                        runnable,
                    };
                    survivors.push(((place, mutant), suspect));
                }
            }
            batch.spent += turn.elapsed();
        }
        survivors.sort_by_key(|(order, _)| *order);
        lineup.suspects.extend(survivors.into_iter().map(|(_, suspect)| suspect));
        lineup.mutants.time = started.elapsed();
        lineup.solutions = batches.into_iter().map(|batch| batch.solution).collect();
        Ok(())
    }
}

pub(super) fn gather(
    judge: &Judge,
    prepared: &PreparedProblem,
    jury: &[Submission],
    named: &[Program],
    random: &mut fastrand::Rng,
    budget: TimeBudget,
    status: StatusListener,
) -> Result<Lineup> {
    let mut cases = distinct_cases(prepared);
    cases.sort_by_cached_key(|case| size_of_file(&case.input) + size_of_file(&case.answer));
    let mut existing = ExistingCases { judge, prepared, cases, deadline: budget.share(0.6) };

    let named = named.iter().map(|program| (Submission::new(prepared, program.clone()), true));
    let all: Vec<_> = named.chain(jury.iter().map(|filed| (filed.clone(), false))).collect();
    let requests: Vec<_> = all.iter().map(|(submission, _)| submission.build_request()).collect();
    let (mut lineup, mut batches, mut doubted) = (Lineup::default(), Vec::new(), Vec::new());
    let builds = judge.builder.build_all(&requests, BuildProfile::Release);
    // One broken hand-in must not stop the search for a whole class.
    let has_runnable_named = all.iter().zip(&builds).any(|(one, build)| one.1 && build.is_ok());
    for ((submission, is_named), build) in all.iter().zip(builds) {
        let (label, expectation) = (submission.program.label.clone(), &submission.expectation);
        match build {
            Err(BuildFailure::Fault(fault)) => return Err(fault.into()),
            Err(failure) => {
                let message = failure.message();
                ensure!(
                    !is_named || has_runnable_named,
                    "{label} cannot be run:\n{}",
                    text::visible(message)
                );
                let reason = message.lines().find(|line| line.to_lowercase().contains("error"));
                let reason = reason.or(message.lines().next()).unwrap_or_default();
                lineup.skipped.push(format!("{label}: {}", reason.trim()));
            }
            Ok(runnable) if expectation.is_slow() => lineup.slow.push((label, runnable)),
            Ok(runnable) if *is_named || !expectation.is_accepted() => {
                doubted.push((label, runnable, *is_named))
            }
            Ok(original) => {
                lineup.suspects.push(Suspect {
                    kind: SuspectKind::Accepted,
                    label: label.clone(),
                    runnable: original.clone(),
                });
                let Some(solution) = MutatedSolution::read(judge, &submission.program, &original)
                else {
                    lineup.skipped.push(format!(
                        "the mutants of {label}: only C, C++, Rust, Java and Python are mutated"
                    ));
                    continue;
                };
                let times = vec![OnceLock::new(); existing.cases.len()];
                batches.push(MutantBatch {
                    solution,
                    label,
                    original,
                    queue: Vec::new(),
                    times,
                    spent: Duration::ZERO,
                    is_started: false,
                });
            }
        }
    }

    status("running the cases on the suspects".into());
    let fates = doubted
        .par_iter()
        .with_max_len(1)
        .map(|(_, runnable, _)| existing.fate(runnable.clone(), |_| Some(RunOptions::default())));
    for (fate, (label, _, is_named)) in fates.collect::<Result<Vec<_>>>()?.into_iter().zip(doubted)
    {
        match fate {
            SuspectFate::Passed(runnable) => {
                lineup.suspects.push(Suspect { kind: SuspectKind::Named, label, runnable })
            }
            SuspectFate::Untried => lineup.skipped.push(format!("{label}: the time ran out")),
            _ => lineup.already_failed.extend(is_named.then_some(label)),
        }
    }
    existing.deadline = budget.share(0.45);
    existing.try_mutants(batches, random, &mut lineup, status)?;
    Ok(lineup)
}
