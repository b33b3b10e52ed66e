//! `--sanitize`: runs a case again in builds that show undefined behaviour.
//!
//! The address and undefined-behaviour sanitizers miss a read of memory that was never written,
//! which is the commonest cause of a result that differs between machines. Valgrind sees those, but
//! takes about a second to start, so it gets only a problem's first cases. On any other case the
//! program runs with fresh memory filled in two ways, and its outputs are compared.

mod logs;

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use judge_base::contents::Contents;
use judge_base::{Digest, Fault, Size, TempDir, Time, text};
use judge_languages::messages::{failed_check, sanitizer_finding, uses_uninitialised_value};
use judge_model::{Case, CaseResult, Limits, Verdict};
use judge_sandbox::Termination;
use regex_lite::Regex;

use self::logs::{Evidence, LogCollector};
use crate::build::{BuildProfile, Builder, MemoryFill, Runnable};
use crate::case_result::given;
use crate::{PreparedProblem, RunOptions, Workers, plain_run};

/// How many of a problem's cases valgrind is tried on before there is any sign of a fault.
const VALGRIND_CASES: usize = 8;

/// One run of a build that was made to show faults.
struct InstrumentedRun {
    result: CaseResult,
    evidence: Evidence,
    /// The digest of the output, where the task leaves one.
    output: Option<Digest>,
    /// The folder of the build's sources.
    folder: PathBuf,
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
    /// The submission's source that a report means by `path`. The compiler ran in a folder that is
    /// gone, so leading folders are dropped until the rest names a source.
    fn own_source<'a>(&self, mut path: &'a str) -> Option<&'a str> {
        loop {
            path = path.trim_start_matches(['.', '/']);
            if self.folder.join(path).is_file() {
                return Some(path);
            }
            path = path.split_once('/')?.1;
        }
    }

    /// ` at a.cpp:7`, for the first line in the report that is the submission's own, or nothing.
    fn place(&self) -> String {
        static PLACE: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"([^\s():]+\.\w+):(\d+)").expect("a constant"));
        let Evidence { log, stderr, .. } = &self.evidence;
        for found in PLACE.captures_iter(log).chain(PLACE.captures_iter(stderr)) {
            if let Some(file) = self.own_source(&found[1]) {
                return format!(" at {file}:{}", &found[2]);
            }
        }
        String::new()
    }

    fn is_within_limits(&self) -> bool {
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
        let (scratch, logs) = (TempDir::new()?, LogCollector::new()?);
        let output = scratch.path().join("output");
        let record = if rules.judges_saved_output() { Some(output.as_path()) } else { None };
        let options = RunOptions {
            limits: Some(limits),
            instrument: Some(&logs),
            record,
            ..RunOptions::default()
        };
        let result = plain_run::run(self.workers, self.prepared, &runnable, self.case, options);
        if result.verdict == Verdict::Je {
            return Err(Fault::Machine(result.message));
        }
        Ok(Some(InstrumentedRun {
            result,
            output: record.map(|path| Digest::of("output", &Contents(path))).transpose()?,
            evidence: logs.evidence()?,
            folder: runnable.folder().map(Path::to_owned).unwrap_or_default(),
        }))
    }

    fn ask_valgrind(&self) -> Memcheck {
        // Valgrind does not work on every machine, and the two fills can stand in for it.
        let Ok(Some(run)) = self.run(BuildProfile::Memcheck) else { return Memcheck::NoAnswer };
        if uses_uninitialised_value(&run.evidence.log) {
            Memcheck::Found(format!("an uninitialised value is used{}", run.place()))
        } else if run.result.verdict == Verdict::Ac {
            Memcheck::Clean
        } else {
            Memcheck::NoAnswer
        }
    }

    /// Whether both fills give the same outcome twice more. A program that uses the clock or chance
    /// differs from run to run, whatever the fill.
    fn is_repeatable(
        &self,
        patterned: &InstrumentedRun,
        zeroed: &InstrumentedRun,
    ) -> Result<bool, Fault> {
        for (fill, before) in
            [(MemoryFill::Pattern, patterned), (MemoryFill::Zero, zeroed)].repeat(2)
        {
            let again = self.run(BuildProfile::Filled(fill))?;
            if again.is_none_or(|again| again.outcome() != before.outcome()) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// `patterned` is the run whose fresh memory was filled with a pattern.
    fn uninitialised_read(&self, patterned: &InstrumentedRun) -> Result<Option<String>, Fault> {
        let mut first_cases = self.prepared.problem.tests.cases.iter().take(VALGRIND_CASES);
        let is_early = first_cases.any(|case| case.name == self.case.name);
        if is_early {
            match self.ask_valgrind() {
                Memcheck::Clean => return Ok(None),
                Memcheck::Found(what) => return Ok(Some(what)),
                Memcheck::NoAnswer => {}
            }
        }
        let Some(zeroed) = self.run(BuildProfile::Filled(MemoryFill::Zero))? else {
            return Ok(None);
        };
        let are_comparable = patterned.is_within_limits() && zeroed.is_within_limits();
        if !are_comparable || patterned.outcome() == zeroed.outcome() {
            return Ok(None);
        }
        // The fills differ, so on a later case valgrind is now worth its time, for the line.
        if !is_early {
            match self.ask_valgrind() {
                Memcheck::Clean => return Ok(None),
                Memcheck::Found(what) => return Ok(Some(what)),
                Memcheck::NoAnswer => {}
            }
        }
        if !self.is_repeatable(patterned, &zeroed)? {
            return Ok(None);
        }
        Ok(Some("the result depends on uninitialised memory".into()))
    }

    /// What the program does that its language leaves undefined, with its line where that is known.
    fn finding(&self) -> Result<Option<String>, Fault> {
        let Some(run) = self.run(BuildProfile::Filled(MemoryFill::Pattern))? else {
            return Ok(None);
        };
        let Evidence { log, ends, stderr } = &run.evidence;
        let check_code = self.runnable.rules.failed_check_exit_code;
        let check_end =
            check_code.filter(|&code| code != self.case.options().exit_code).map(Termination::Exit);
        let what = if let Some(what) = sanitizer_finding(log, stderr) {
            what
        } else if check_end.is_some_and(|end| ends.contains(&end)) {
            failed_check(stderr).unwrap_or("a check of the debug build failed").into()
        } else {
            return self.uninitialised_read(&run);
        };
        Ok(Some(format!("{}{}", text::clip(&what, 200), run.place())))
    }

    /// Adds any finding to the ordinary run's `result`. A run that passed only by luck becomes RE.
    pub fn inspect(&self, result: &mut CaseResult) -> Result<(), Fault> {
        let Some(finding) = self.finding()? else { return Ok(()) };
        let finding = format!("sanitizer: {}", text::inline(finding));
        // A finding may quote the code that it is in.
        if !self.prepared.problem.rules.joins_own_code() {
            result.public_message = format!("{}\n{finding}", result.public_message).trim().into();
        }
        if result.verdict == Verdict::Ac {
            (result.verdict, result.credit) = (Verdict::Re, None);
            result.message = format!("{finding}\nthe ordinary build ran without a fault");
            result.detail = Some(Box::new(given(self.case, self.case.input.path())));
        } else {
            result.message = format!("{}\n{finding}", result.message);
        }
        Ok(())
    }
}
