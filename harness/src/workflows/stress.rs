//! Looks for an input that a submission fails, and shrinks it.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use rayon::prelude::*;

use super::shrink::{Shrinker, Shrunk};
use super::validate::Validators;
use crate::judging::{
    BuildProfile, BuildRequest, Judge, PreparedProblem, RunOptions, Runnable, ToolCall, lock,
    time_limit,
};
use crate::model::{
    Case, CaseFile, CaseOptions, CaseResult, Fault, Limits, Program, Role, Time, Verdict, text,
};
use crate::process::TempDir;

/// The sizes rise from 1 to the largest over so many tries, and then start again. The first
/// sweep is short, so that slow programs meet large inputs too.
const FIRST_SWEEP: u64 = 40;
const SWEEP: u64 = 200;
/// A slow input is worth keeping once it takes this multiple of the time limit.
const CLEARLY_SLOW: f64 = 2.0;
/// A larger input is reported as it is.
const MAX_SHRINKABLE: u64 = 32 << 20;

/// What is to be tried, and for how long.
pub struct Search {
    pub seed: u64,
    pub max_size: u64,
    pub time: Duration,
}

/// A program, built.
struct BuiltProgram {
    label: String,
    runnable: Arc<Runnable>,
}

pub struct Stress<'a> {
    judge: &'a Judge,
    prepared: &'a PreparedProblem,
    submission: Arc<Runnable>,
    /// An interactor needs none.
    reference: Option<BuiltProgram>,
    /// With the arguments that come before the seed, if it takes no size.
    generators: Vec<(BuiltProgram, Option<Vec<String>>)>,
    pub validators: Validators,
    options: Option<Arc<CaseOptions>>,
    folder: TempDir,
}

/// An input that the submission fails, with the reference's answer.
pub struct Failure {
    pub case: Case,
    pub result: CaseResult,
    pub input: PathBuf,
    pub answer: PathBuf,
    reference_ms: f64,
    _folder: tempfile::TempDir,
}

enum Outcome {
    Passed,
    Failed(Box<Failure>),
    /// The validator or the reference would not have it.
    Unusable(String),
}

pub struct Found {
    /// How many tries it took, or were made in vain.
    pub tries: u64,
    /// The largest size that was asked for.
    pub size: u64,
    /// With the command that made it.
    pub failure: Option<(Failure, String)>,
}

/// What must stay the same while the input shrinks.
fn manner_of_failing(result: &CaseResult) -> (Verdict, String) {
    let stderr = result.detail.as_ref().map_or("", |detail| &detail.stderr);
    let sign =
        stderr.lines().find(|line| line.contains("panicked at") || line.contains("Exception in"));
    let last_words = sign.or(stderr.lines().last()).and_then(|line| line.split(": ").next());
    let words =
        [result.message.lines().next(), last_words].into_iter().flatten().collect::<String>();
    let words = if result.verdict == Verdict::Re {
        words.replace(|c: char| c.is_ascii_digit(), "")
    } else {
        String::new()
    };
    (result.verdict, words)
}

fn size_of_try(number: u64, max_size: u64) -> u64 {
    let (step, steps) = number
        .checked_sub(FIRST_SWEEP)
        .map_or((number, FIRST_SWEEP), |later| (later % SWEEP, SWEEP));
    1 + step.pow(2) * (max_size - 1) / (steps - 1).pow(2)
}

impl<'a> Stress<'a> {
    /// `options` are those of a case like the ones to be made.
    pub fn new(
        judge: &'a Judge,
        prepared: &'a PreparedProblem,
        submission: Arc<Runnable>,
        reference: Option<&Program>,
        options: Option<&CaseOptions>,
    ) -> Result<Self> {
        let problem = &prepared.problem;
        if let Some(fault) = prepared.fault() {
            bail!(fault.clone());
        }
        let build = |role: Role, program: &Program| -> Result<BuiltProgram> {
            let request =
                BuildRequest { program, problem: (role == Role::Reference).then_some(problem) };
            let build = judge.builder.build(request, BuildProfile::Release);
            let runnable = build.map_err(|failure| failure.as_fault(role, program))?;
            Ok(BuiltProgram { label: program.label.clone(), runnable })
        };
        let generators = match &problem.tools.generator {
            Some(program) => vec![(build(Role::Generator, program)?, None)],
            None => (problem.tools.generator_lines.iter())
                .map(|line| Ok((build(Role::Generator, &line.program)?, Some(line.args.clone()))))
                .collect::<Result<_>>()?,
        };
        let plain = |options: &CaseOptions| CaseOptions { files: None, ..options.clone() };
        Ok(Self {
            judge,
            prepared,
            submission,
            reference: reference.map(|program| build(Role::Reference, program)).transpose()?,
            generators,
            validators: Validators::build(judge, problem)?,
            options: options.map(|options| plain(options).into()),
            folder: TempDir::new()?,
        })
    }

    /// `write` makes the input, and the reference has `patience` for its answer.
    fn probe(&self, patience: Time, write: impl FnOnce(&Path) -> Result<()>) -> Result<Outcome> {
        let folder = crate::process::uninterrupted(|| tempfile::tempdir_in(self.folder.path()))?;
        let (input, answer) = (folder.path().join("input"), folder.path().join("answer"));
        write(&input)?;
        File::create(&answer)?;
        let case =
            Case::new("stress", CaseFile::File(input.clone()), CaseFile::File(answer.clone()));
        let case = Case { options: self.options.clone(), ..case };
        if let Some(objection) = self.validators.objection(self.judge, &case)? {
            return Ok(Outcome::Unusable(objection.account));
        }

        let mut reference_ms = 0.0;
        if let Some(BuiltProgram { label, runnable }) = &self.reference {
            let limits =
                Limits { time: patience, ..self.prepared.problem.rules.limits.for_reference() };
            let run_options =
                RunOptions { limits: Some(limits), record: Some(&answer), ..RunOptions::default() };
            let unanswered = Case { answer: CaseFile::Missing(String::new()), ..case.clone() };
            let run = self.judge.runner.run_case(self.prepared, runnable, &unanswered, run_options);
            if run.verdict != Verdict::Ac {
                let hint = if run.verdict == Verdict::Tle {
                    "\n--max-size keeps the inputs small"
                } else {
                    ""
                };
                let said =
                    run.detail.map(|detail| format!("\n{}", detail.stderr)).unwrap_or_default();
                let account = format!(
                    "the reference {label} got {}: {}{hint}{said}",
                    run.verdict, run.message
                );
                return Ok(Outcome::Unusable(account.trim_end().into()));
            }
            reference_ms = run.cpu_ms;
        }
        let result = self.judge.runner.run_case(
            self.prepared,
            &self.submission,
            &case,
            RunOptions { overrun: CLEARLY_SLOW, ..RunOptions::default() },
        );
        let is_checked = self.prepared.problem.rules.judges_saved_output();
        Ok(match (result.verdict, &self.reference) {
            (Verdict::Ac, _) => Outcome::Passed,
            (_, Some(BuiltProgram { label, .. }))
                if is_checked
                    && let CaseResult { verdict, message: why, .. } =
                        self.judge.runner.check_saved(self.prepared, &case, &answer, &answer)
                    && matches!(verdict, Verdict::Wa | Verdict::Pe) =>
            {
                Outcome::Unusable(format!(
                    "the checker rejects the output of the reference {label}: {why}"
                ))
            }
            (Verdict::Je, _) => Outcome::Unusable(result.message),
            _ => Outcome::Failed(Box::new(Failure {
                case,
                result,
                input,
                answer,
                reference_ms,
                _folder: folder,
            })),
        })
    }

    fn attempt(&self, search: &Search, number: u64) -> Result<Option<(Failure, String)>> {
        let (BuiltProgram { label, runnable }, own_args) =
            &self.generators[number as usize % self.generators.len()];
        let seed = (search.seed + number).to_string();
        let args = match own_args {
            Some(args) => [&args[..], &[seed]].concat(),
            None => vec![seed, size_of_try(number, search.max_size).to_string()],
        };
        let words: Vec<_> =
            [label].into_iter().chain(&args).map(|word| text::shell_word(word)).collect();
        let command = words.join(" ");
        let patience = Time(self.prepared.problem.rules.limits.time.0 * 5).max(Time::secs(10));
        let generate = |to: &Path| {
            let run = self
                .judge
                .runner
                .run_tool(ToolCall::new(runnable, &args), &mut File::create(to)?)?;
            match run.exit_code {
                Some(0) => Ok(()),
                _ => {
                    bail!(Fault::Problem(format!("the generator `{command}` {}", run.description)))
                }
            }
        };
        match self.probe(patience, generate)? {
            Outcome::Passed => Ok(None),
            Outcome::Failed(failure) => Ok(Some((*failure, command))),
            Outcome::Unusable(why) => {
                bail!(Fault::Problem(format!("on the input from the generator `{command}`, {why}")))
            }
        }
    }

    /// False for a TLE that another run might pass.
    fn is_clear(&self, failure: &Failure) -> bool {
        let limit = time_limit(&self.prepared.problem.rules.limits, &self.submission).millis();
        failure.result.verdict != Verdict::Tle
            || !(limit..CLEARLY_SLOW * limit).contains(&failure.result.cpu_ms)
    }

    /// Of the tries that clearly fail, the earliest counts, however many run at once.
    pub fn search(&self, search: &Search, tried: &(dyn Fn(u64) + Sync)) -> Result<Found> {
        let (started, next) = (Instant::now(), AtomicU64::new(0));
        let (earliest, narrow) = (Mutex::new(None), Mutex::new(None));
        let work = |_| {
            while lock(&earliest).is_none()
                && (started.elapsed() < search.time || next.load(Relaxed) == 0)
            {
                let number = next.fetch_add(1, Relaxed);
                if let Some(end) = self.attempt(search, number).transpose() {
                    let is_narrow = end.as_ref().is_ok_and(|(failure, _)| !self.is_clear(failure));
                    let mut earliest = lock(if is_narrow { &narrow } else { &earliest });
                    if earliest.as_ref().is_none_or(|(other, _)| number < *other) {
                        *earliest = Some((number, end));
                    }
                }
                tried(number + 1);
            }
        };
        self.judge.workers.install(|| {
            (0..self.judge.workers.jobs).into_par_iter().with_max_len(1).for_each(work)
        });
        let (earliest, narrow) = (lock(&earliest).take(), lock(&narrow).take());
        // A reference that fails on larger inputs does not undo what was found.
        let earliest =
            if matches!(earliest, Some((_, Ok(_)))) { earliest } else { narrow.or(earliest) };
        let tries = earliest.as_ref().map_or(next.into_inner(), |(number, _)| number + 1);
        let size = size_of_try(tries.min(FIRST_SWEEP) - 1, search.max_size);
        Ok(Found { tries, size, failure: earliest.map(|(_, end)| end).transpose()? })
    }

    /// Gives the smallest failure that it reached, and whether it had time to finish.
    pub fn shrink(
        &self,
        first: Failure,
        time: Duration,
        improved: &(dyn Fn(&[u8]) + Sync),
    ) -> Result<(Failure, bool)> {
        if first.input.metadata()?.len() > MAX_SHRINKABLE {
            return Ok((first, false));
        }
        // A smaller input on which the reference hangs is a malformed one.
        let patience = Time(Duration::from_secs_f64(first.reference_ms / 250.0))
            .max(self.prepared.problem.rules.limits.time);
        let same_failure = |bytes: &[u8]| -> Result<Option<Failure>> {
            Ok(match self.probe(patience, |to| Ok(fs::write(to, bytes)?))? {
                Outcome::Failed(failure)
                    if self.is_clear(&failure)
                        && manner_of_failing(&failure.result)
                            == manner_of_failing(&first.result) =>
                {
                    Some(*failure)
                }
                _ => None,
            })
        };
        let shrinker = Shrinker {
            still_fails: &|bytes| Ok(same_failure(bytes)?.is_some()),
            improved,
            has_validator: !self.validators.is_empty(),
            deadline: Instant::now() + time,
        };
        let original = fs::read(&first.input)?;
        let Shrunk { input, is_finished } =
            self.judge.workers.install(|| shrinker.shrink(&original))?;
        // A program that fails only now and then may pass this time.
        let smallest = if input == original { None } else { same_failure(&input)? };
        Ok((smallest.unwrap_or(first), is_finished))
    }
}
