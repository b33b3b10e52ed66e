//! Runs the problem's cases on the named programs and on the mutants, to find those that pass them all.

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
use super::progress::{StatusListener, TimeBudget};
use super::runs::{distinct_cases, mutant_options, run, size_of_file};
use super::suspects::{Screening, Suspect, SuspectKind};

/// The problem's own cases, and a judge to run them.
struct ExistingCases<'a> {
    judge: &'a Judge,
    prepared: &'a PreparedProblem,
    /// The smallest come first, since most wrong programs fail early and cheaply.
    cases: Vec<&'a Case>,
    deadline: Instant,
}

/// One accepted solution while its mutants are tried.
struct MutantQueue {
    solution: MutatedSolution,
    label: String,
    original: Arc<Runnable>,
    /// The mutants that are yet to be tried, the next one last.
    untried: Vec<usize>,
    /// The original's CPU time on each case, once it is needed. It is unset where the original fails.
    times: Vec<OnceLock<Option<f64>>>,
    spent: Duration,
    is_started: bool,
}

enum ScreeningResult {
    Uncompilable,
    Failed,
    Passed(Arc<Runnable>),
    /// The time ran out first.
    Untried,
}

impl ExistingCases<'_> {
    /// Runs the cases until one fails. `options` is asked by each case's index, and returns `None` to leave it out.
    fn run_all(
        &self,
        runnable: Arc<Runnable>,
        options: impl Fn(usize) -> Option<RunOptions<'static>>,
    ) -> Result<ScreeningResult> {
        for (index, case) in self.cases.iter().enumerate() {
            if Instant::now() >= self.deadline {
                return Ok(ScreeningResult::Untried);
            }
            let Some(options) = options(index) else { continue };
            if run(self.judge, self.prepared, &runnable, case, options)?.verdict != Verdict::Ac {
                return Ok(ScreeningResult::Failed);
            }
        }
        Ok(ScreeningResult::Passed(runnable))
    }

    /// The original's CPU time on a case. If the mutants share one build (the schema), that is
    /// timed in its place, since picking a mutant at run time slows it a little.
    fn original_ms(&self, queue: &MutantQueue, index: usize) -> Option<f64> {
        *queue.times[index].get_or_init(|| {
            let original = queue.solution.schema().unwrap_or(&queue.original);
            let result = self.judge.runner.run_case(
                self.prepared,
                original,
                self.cases[index],
                RunOptions::default(),
            );
            if result.verdict == Verdict::Ac { Some(result.cpu_ms) } else { None }
        })
    }

    fn screen_mutant(&self, queue: &MutantQueue, mutant: usize) -> Result<ScreeningResult> {
        // Where the original fails, a mutant's failure would show nothing.
        let options = |index| {
            Some(mutant_options(self.prepared, self.cases[index], self.original_ms(queue, index)?))
        };
        if let Some(runnable) = queue.solution.in_schema(mutant) {
            let result = self.run_all(runnable, options)?;
            if !matches!(result, ScreeningResult::Passed(_))
                || !queue.solution.may_pass_falsely(mutant)
            {
                return Ok(result);
            }
        }
        match queue.solution.build_alone(self.judge, &self.prepared.problem, mutant)? {
            Some(runnable) => self.run_all(runnable, options),
            None => Ok(ScreeningResult::Uncompilable),
        }
    }

    /// Builds a solution's schema when its first turn comes, and puts the mutants in it first, as they need no compile.
    fn start(&self, queue: &mut MutantQueue, screening: &mut Screening) -> Result<()> {
        queue.is_started = true;
        queue.solution.build_schema(self.judge, &self.prepared.problem, self.deadline)?;
        queue.untried.sort_by_key(|&mutant| queue.solution.is_in_schema(mutant));
        if self.original_ms(queue, 0).is_none() {
            let (label, case) = (&queue.label, &self.cases[0].name);
            screening.skipped.push(format!("the mutants of {label}, which fails {case}"));
            queue.untried.clear();
        }
        Ok(())
    }

    fn try_mutants(
        &self,
        mut queues: Vec<MutantQueue>,
        random: &mut fastrand::Rng,
        screening: &mut Screening,
        status: StatusListener,
    ) -> Result<()> {
        let (started, mut survivors) = (Instant::now(), Vec::new());
        for queue in &mut queues {
            queue.untried.extend(0..queue.solution.count());
            random.shuffle(&mut queue.untried);
            screening.mutants.made += queue.untried.len();
        }
        // The solutions share the time evenly, so that a slow one cannot take it all.
        while Instant::now() < self.deadline
            && let Some((place, queue)) = queues
                .iter_mut()
                .enumerate()
                .filter(|(_, one)| !one.untried.is_empty())
                .min_by_key(|(_, one)| one.spent)
        {
            let tally = &screening.mutants;
            status(format!(
                "trying mutants: {} of {}, and {} pass",
                tally.tried + tally.uncompilable,
                tally.made,
                survivors.len()
            ));
            let turn = Instant::now();
            if !queue.is_started {
                self.start(queue, screening)?;
            }
            let is_cheap =
                queue.untried.last().is_some_and(|&mutant| queue.solution.is_in_schema(mutant));
            let count = self.judge.workers.jobs * if is_cheap { 4 } else { 1 };
            let mutants = queue.untried.split_off(queue.untried.len().saturating_sub(count));
            let results =
                mutants.par_iter().with_max_len(1).map(|&mutant| self.screen_mutant(queue, mutant));
            for (result, mutant) in results.collect::<Result<Vec<_>>>()?.into_iter().zip(mutants) {
                match result {
                    ScreeningResult::Untried => {}
                    ScreeningResult::Uncompilable => screening.mutants.uncompilable += 1,
                    ScreeningResult::Failed => screening.mutants.tried += 1,
                    ScreeningResult::Passed(runnable) => {
                        screening.mutants.tried += 1;
                        let label = queue.solution.describe(mutant);
                        let suspect = Suspect { kind: SuspectKind::Mutant, label, runnable };
                        survivors.push(((place, mutant), suspect));
                    }
                }
            }
            queue.spent += turn.elapsed();
        }
        survivors.sort_by_key(|(order, _)| *order);
        screening.suspects.extend(survivors.into_iter().map(|(_, suspect)| suspect));
        screening.mutants.time = started.elapsed();
        screening.solutions = queues.into_iter().map(|queue| queue.solution).collect();
        Ok(())
    }
}

/// The names of the languages that have rules for mutation.
fn mutated_languages(judge: &Judge) -> String {
    let rows = judge.settings.languages.iter().filter(|(_, row)| row.rules.mutation.is_some());
    Vec::from_iter(rows.map(|(id, row)| row.name.as_deref().unwrap_or(id))).join(", ")
}

pub fn screen(
    judge: &Judge,
    prepared: &PreparedProblem,
    jury: &[Submission],
    named: &[Program],
    random: &mut fastrand::Rng,
    budget: TimeBudget,
    status: StatusListener,
) -> Result<Screening> {
    let mut cases = distinct_cases(prepared);
    cases.sort_by_cached_key(|case| size_of_file(&case.input) + size_of_file(&case.answer));
    let mut existing = ExistingCases { judge, prepared, cases, deadline: budget.share(0.6) };

    let named = named.iter().map(|program| (Submission::new(prepared, program.clone()), true));
    let all: Vec<_> = named.chain(jury.iter().map(|filed| (filed.clone(), false))).collect();
    let requests: Vec<_> = all.iter().map(|(submission, _)| submission.build_request()).collect();
    let (mut screening, mut queues, mut unscreened) =
        (Screening::default(), Vec::new(), Vec::new());
    let builds = judge.builder.build_all(&requests, BuildProfile::Release);
    // One broken hand-in must not stop the search for a whole class.
    let has_runnable_named =
        all.iter().zip(&builds).any(|((_, is_named), build)| *is_named && build.is_ok());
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
                screening.skipped.push(format!("{label}: {}", text::first_error_line(message)));
            }
            Ok(runnable) if expectation.is_slow() => screening.slow.push((label, runnable)),
            Ok(runnable) if *is_named || !expectation.is_accepted() => {
                unscreened.push((label, runnable, *is_named))
            }
            Ok(original) => {
                screening.suspects.push(Suspect {
                    kind: SuspectKind::Accepted,
                    label: label.clone(),
                    runnable: original.clone(),
                });
                let Some(solution) = MutatedSolution::read(judge, &submission.program, &original)
                else {
                    let languages = mutated_languages(judge);
                    screening.skipped.push(format!(
                        "the mutants of {label}: only sources in {languages} are mutated"
                    ));
                    continue;
                };
                let times = vec![OnceLock::new(); existing.cases.len()];
                queues.push(MutantQueue {
                    solution,
                    label,
                    original,
                    untried: Vec::new(),
                    times,
                    spent: Duration::ZERO,
                    is_started: false,
                });
            }
        }
    }

    status("running the cases on the suspects".into());
    let results = unscreened.par_iter().with_max_len(1).map(|(_, runnable, _)| {
        existing.run_all(runnable.clone(), |_| Some(RunOptions::default()))
    });
    for (result, (label, _, is_named)) in
        results.collect::<Result<Vec<_>>>()?.into_iter().zip(unscreened)
    {
        match result {
            ScreeningResult::Passed(runnable) => {
                screening.suspects.push(Suspect { kind: SuspectKind::Named, label, runnable })
            }
            ScreeningResult::Untried => {
                screening.skipped.push(format!("{label}: the time ran out"))
            }
            ScreeningResult::Failed if is_named => screening.already_failed.push(label),
            ScreeningResult::Failed | ScreeningResult::Uncompilable => {}
        }
    }
    existing.deadline = budget.share(0.45);
    existing.try_mutants(queues, random, &mut screening, status)?;
    Ok(screening)
}
