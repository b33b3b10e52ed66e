//! `--sanitize`: runs a case again in builds that show undefined behaviour.
//!
//! The address and undefined-behaviour sanitizers miss a read of memory that was never written,
//! which is the commonest cause of a result that differs between machines. Valgrind sees those, but
//! takes about a second to start, so it gets only a problem's first cases. On any other case the
//! program runs with fresh memory filled in two ways, and its outputs are compared.

use std::sync::{LazyLock, Mutex};

use judge_base::contents::Contents;
use judge_base::{Digest, Fault, Size, TempDir, Time, lock, text};
use judge_languages::messages::{SANITIZER_STACK_OVERFLOW, UNINITIALISED, sanitizer_complaint};
use judge_model::{Case, CaseResult, Limits, Verdict};
use regex_lite::Regex;

use crate::build::{BuildProfile, Builder, MEMCHECK_EXIT_CODE, MemoryFill, Runnable};
use crate::files::start_of;
use crate::{PreparedProblem, RunOptions, Workers, plain_run};

/// How many of a problem's cases valgrind is tried on before there is any sign of a fault.
const VALGRIND_CASES: usize = 8;
/// How much of the end of standard error is searched for a report.
const REPORT_BYTES: usize = 64 << 10;

/// One run of a build that was made to show faults.
struct InstrumentedRun {
    result: CaseResult,
    stderr: String,
    /// The digest of the output, where the task leaves one.
    output: Option<Digest>,
    /// The folder of the build's sources, as its reports spell it.
    folder: String,
}

/// What valgrind says of a run.
enum Memcheck {
    /// It saw the whole run, and found nothing.
    Clean,
    Found(String),
    /// It is missing, or it could not follow the run to its end.
    NoAnswer,
}

/// A submission, and the case that it has just been run on.
pub struct Sanitizer<'a> {
    pub workers: &'a Workers,
    pub builder: &'a Builder,
    pub prepared: &'a PreparedProblem,
    pub runnable: &'a Runnable,
    pub case: &'a Case,
}

/// The limits that leave room for what sanitizers cost.
pub fn sanitizer_limits(Limits { time, memory, output }: Limits) -> Limits {
    Limits { time: Time(time.0 * 4), memory: Size(memory.0 * 3 + Size::mib(256).0), output }
}

impl InstrumentedRun {
    /// ` at a.cpp:7`, for the first line in the report that is the submission's own, or nothing.
    fn place(&self) -> String {
        static PATTERN: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"([^\s():]+\.\w+):(\d+)").expect("a constant"));
        let own = PATTERN.captures_iter(&self.stderr).find_map(|found| {
            // Compilers ran in a folder that is gone, so only the end of a path can be matched.
            let mut ends =
                std::iter::successors(Some(&found[1]), |path| Some(path.split_once('/')?.1));
            let is_own =
                |end: &&str| std::path::Path::new(&format!("{}/{end}", self.folder)).is_file();
            let file = ends.find(is_own)?.trim_start_matches(['.', '/']);
            Some(format!(" at {file}:{}", &found[2]))
        });
        own.unwrap_or_default()
    }

    fn has_ended(&self) -> bool {
        !matches!(self.result.verdict, Verdict::Tle | Verdict::Mle | Verdict::Ole)
    }

    fn outcome(&self) -> (Verdict, Option<&Digest>) {
        (self.result.verdict, self.output.as_ref())
    }
}

impl Sanitizer<'_> {
    /// Gives nothing if the language or this machine has no such build.
    fn run(&self, profile: BuildProfile) -> Result<Option<InstrumentedRun>, Fault> {
        let Some(build) = self.builder.variant(self.runnable, &self.prepared.problem, profile)
        else {
            return Ok(None);
        };
        let runnable = build.map_err(|failure| {
            Fault::Machine(format!("cannot build with sanitizers: {}", failure.message()))
        })?;
        let rules = &self.prepared.problem.rules;
        let mut limits = sanitizer_limits(rules.limits);
        if profile == BuildProfile::Memcheck {
            limits.time = limits.time.max(Time::secs(10));
        }
        let (scratch, stderr) = (TempDir::new()?, Mutex::new(Vec::new()));
        let output = scratch.path().join("output");
        let echo = |bytes: &[u8]| {
            let mut kept = lock(&stderr);
            kept.extend_from_slice(bytes);
            let excess = kept.len().saturating_sub(REPORT_BYTES);
            kept.drain(..excess);
        };
        let record = rules.judges_saved_output().then_some(output.as_path());
        let options =
            RunOptions { limits: Some(limits), echo: Some(&echo), record, ..RunOptions::default() };
        let result = plain_run::run(self.workers, self.prepared, &runnable, self.case, options);
        if result.verdict == Verdict::Je {
            return Err(Fault::Machine(result.message));
        }
        Ok(Some(InstrumentedRun {
            result,
            output: record.map(|path| Digest::of("output", &Contents(path))).transpose()?,
            stderr: String::from_utf8_lossy(&lock(&stderr)).into_owned(),
            folder: runnable.folder().map(|at| at.display().to_string()).unwrap_or_default(),
        }))
    }

    fn ask_valgrind(&self) -> Memcheck {
        // Valgrind does not work on every machine, and the two fills can stand in for it.
        let Ok(Some(run)) = self.run(BuildProfile::Memcheck) else { return Memcheck::NoAnswer };
        let has_stopped = run.result.verdict == Verdict::Re
            && run.result.message.contains(&MEMCHECK_EXIT_CODE.to_string());
        if has_stopped && run.stderr.contains(UNINITIALISED) {
            Memcheck::Found(format!("an uninitialised value is used{}", run.place()))
        } else if run.result.verdict == Verdict::Ac {
            Memcheck::Clean
        } else {
            Memcheck::NoAnswer
        }
    }

    fn uninitialised_read(&self, filled: &InstrumentedRun) -> Result<Option<String>, Fault> {
        let first_cases = self.prepared.problem.tests.cases.iter().take(VALGRIND_CASES);
        let is_early = first_cases.map(|case| &case.name).any(|name| *name == self.case.name);
        if is_early {
            match self.ask_valgrind() {
                Memcheck::Clean => return Ok(None),
                Memcheck::Found(what) => return Ok(Some(what)),
                Memcheck::NoAnswer => {}
            }
        }
        let (zero, pattern) = (MemoryFill::Zero, MemoryFill::Pattern);
        let Some(zeroed) = self.run(BuildProfile::Filled(zero))? else { return Ok(None) };
        if !(filled.has_ended() && zeroed.has_ended()) || filled.outcome() == zeroed.outcome() {
            return Ok(None);
        }
        if !is_early {
            match self.ask_valgrind() {
                Memcheck::Clean => return Ok(None),
                Memcheck::Found(what) => return Ok(Some(what)),
                Memcheck::NoAnswer => {}
            }
        }
        // A program that draws on the clock or on chance differs from itself, whatever the fill.
        for (fill, before) in [(pattern, filled), (zero, &zeroed)].repeat(2) {
            let again = self.run(BuildProfile::Filled(fill))?;
            if again.is_none_or(|again| again.outcome() != before.outcome()) {
                return Ok(None);
            }
        }
        Ok(Some("the result depends on uninitialised memory".into()))
    }

    /// What the program does that its language leaves undefined, with its line where that is known.
    fn finding(&self) -> Result<Option<String>, Fault> {
        let Some(run) = self.run(BuildProfile::Filled(MemoryFill::Pattern))? else {
            return Ok(None);
        };
        // Sanitizers enlarge each frame, so an overflow of their stack says nothing.
        let complaint = sanitizer_complaint(&run.stderr)
            .filter(|what| run.result.verdict == Verdict::Re && *what != SANITIZER_STACK_OVERFLOW);
        match complaint {
            Some(what) => Ok(Some(format!("{}{}", text::clip(what, 200), run.place()))),
            None => self.uninitialised_read(&run),
        }
    }

    /// Adds any finding to the ordinary run's `result`. A run that passed only by luck becomes RE.
    pub fn inspect(&self, result: &mut CaseResult) -> Result<(), Fault> {
        let Some(finding) = self.finding()? else { return Ok(()) };
        let finding = format!("sanitizer: {}", text::inline(finding));
        if result.verdict == Verdict::Ac {
            (result.verdict, result.credit) = (Verdict::Re, None);
            result.message = format!("{finding}\nthe ordinary build ran without a fault");
            let input = self.case.input.path().map(|path| start_of(path, 5));
            result.detail.get_or_insert_default().input = input.unwrap_or_default();
        } else {
            result.message = format!("{}\n{finding}", result.message);
        }
        Ok(())
    }
}
