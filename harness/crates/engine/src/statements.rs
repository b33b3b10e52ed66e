//! Runs the statements of a batch request in order, against one import of the submission.
//!
//! To start two processes costs as much as fifty calls, so the statements share them. Each still has
//! its own time, read from the submission's clock. A statement that ends the submission gets its
//! verdict, and the rest go on in new processes. Where the shared run cannot show on which side of a
//! limit a statement fell, that one is measured in a run of its own.

use std::time::{Duration, Instant};

use judge_base::{Fault, Size};
use judge_model::{Case, CaseResult, UnitTests, Verdict};
use judge_sandbox::{Finished, HeadAndTail, ProcessOutcome, StopReason, Termination, host};

use crate::build::Runnable;
use crate::case_result::{result_of, summarise};
use crate::case_run::{CaseRun, Pass};
use crate::judgement::Judgement;
use crate::plain_run::{self, CLOSE, RunOptions};
use crate::prepared::PreparedProblem;
use crate::task::unit_tests::messages::{Command, Outcome, line_of};
use crate::task::unit_tests::{Heard, Session};
use crate::workers::Workers;

/// The submission's process waits while the statements are checked, and has a limit on idle time.
const QUICK_CHECK: Duration = Duration::from_millis(250);

/// One statement's part of a shared run.
struct Lap {
    heard: Heard,
    /// Unset if the submission's process had gone by the end of it.
    cpu: Option<Duration>,
    wall: Duration,
    stderr: HeadAndTail,
}

impl Lap {
    fn has_passed(&self) -> bool {
        self.heard.report.as_ref().is_some_and(|report| report.outcome == Outcome::Passed)
    }

    fn was_cut_short(&self) -> bool {
        let Heard { report, was_stopped, .. } = &self.heard;
        *was_stopped || report.as_ref().is_none_or(|report| report.outcome == Outcome::Ended)
    }
}

/// What a shared run showed of one statement.
enum Shown {
    Verdict(CaseResult),
    /// It came near a limit. `reported` is its verdict but for the limits.
    NearLimit {
        measured: CaseResult,
        reported: Verdict,
    },
    Nothing,
}

impl Shown {
    fn settle(self, alone: impl FnOnce() -> CaseResult) -> CaseResult {
        let (measured, reported) = match self {
            Self::Verdict(result) => return result,
            Self::Nothing => return alone(),
            Self::NearLimit { measured, reported } => (measured, reported),
        };
        let alone = alone();
        // Without what the earlier statements left, it may do something else, which says nothing.
        let went_otherwise = alone.verdict != reported
            && matches!(alone.verdict, Verdict::Ac | Verdict::Wa | Verdict::Re);
        if went_otherwise { measured } else { alone }
    }
}

fn has_passed_limit(finished: &Finished) -> bool {
    finished.outcome.stop_reason.is_some_and(|reason| reason != StopReason::Stopped)
}

pub struct Statements<'a> {
    pub workers: &'a Workers,
    pub prepared: &'a PreparedProblem,
    pub runnable: &'a Runnable,
    pub tests: &'a UnitTests,
    pub stops_at_failure: bool,
}

impl Statements<'_> {
    /// Gives a result for each case, up to the first failure if it `stops_at_failure`.
    pub fn run(&self, cases: &[Case]) -> Vec<CaseResult> {
        let mut results: Vec<CaseResult> = Vec::new();
        while results.len() < cases.len() {
            let rest = &cases[results.len()..];
            let (shared, is_for_all) =
                self.run_together(rest, results.is_empty()).unwrap_or_else(|fault| {
                    (vec![Shown::Verdict(result_of(&rest[0], &Err(fault)))], true)
                });
            for (case, shown) in rest.iter().zip(shared) {
                let alone = || {
                    let options = RunOptions::default();
                    plain_run::run(self.workers, self.prepared, self.runnable, case, options)
                };
                let result = shown.settle(alone);
                let has_failed = result.verdict.is_failure();
                results.push(result);
                if has_failed && self.stops_at_failure {
                    return results;
                }
            }
            if let Some(last) = results.last().cloned()
                && is_for_all
                && last.verdict.is_failure()
            {
                let copy = |case: &Case| CaseResult { name: case.name.clone(), ..last.clone() };
                results.extend(cases[results.len()..].iter().map(copy));
            }
        }
        results
    }

    /// Runs at least one of the cases. Also says whether the last failure holds for all the rest.
    /// `is_whole` if these are all the request's cases.
    fn run_together(&self, cases: &[Case], is_whole: bool) -> Result<(Vec<Shown>, bool), Fault> {
        let Self { workers, prepared, runnable, .. } = *self;
        let options = RunOptions::default();
        let run = plain_run::describe(workers, prepared, runnable, &cases[0], options)?;
        let (laps, finished) = self.time_each(&run, cases, is_whole)?;
        let is_vacuous = |lap: &Lap| lap.has_passed() && !lap.heard.has_used_submission;
        if is_whole && laps.len() == cases.len() && laps.iter().all(is_vacuous) {
            let why = "the tests use nothing of the program's. If they mean a name that is also a built-in or a standard module, give it as `function`";
            return Err(Fault::Problem(why.into()));
        }
        // Memory, files and idle time add up. So the statement that passed such a limit gets to be
        // the first of a run, and those before it are measured without it.
        if laps.len() > 1 && has_passed_limit(&finished) && laps[laps.len() - 1].was_cut_short() {
            return self.run_together(&cases[..laps.len() - 1], false);
        }
        let is_for_all = laps.last().and_then(|lap| lap.heard.report.as_ref());
        let is_for_all = is_for_all.is_some_and(|report| report.is_for_all);
        let results = judge_laps(&run, cases, laps, finished)?;
        let has_crashed = |shown: &Shown| match shown {
            Shown::Verdict(result) | Shown::NearLimit { measured: result, .. } => {
                matches!(result.verdict, Verdict::Re | Verdict::Mle | Verdict::Tle)
            }
            Shown::Nothing => false,
        };
        if results.iter().any(has_crashed) {
            runnable.check_toolchain()?;
        }
        Ok((results, is_for_all))
    }

    fn time_each(
        &self,
        run: &CaseRun,
        cases: &[Case],
        is_whole: bool,
    ) -> Result<(Vec<Lap>, Finished), Fault> {
        let (_sharing, mut launcher) = (self.workers.share_machine(), self.workers.launcher()?);
        let mut partner =
            if run.rules().shared_process { None } else { Some(self.workers.launcher()?) };
        let count = cases.len() as u32;
        let mut session =
            Session::start(run, self.tests, &mut launcher, partner.as_deref_mut(), count)?;
        if is_whole {
            let statements = cases.iter().flat_map(|case| &case.options().test).collect();
            let (upcoming, started) = (line_of(&Command::Upcoming(statements))?, Instant::now());
            session.processes.tell(&upcoming);
            session.check_statements()?;
            // In the submission's own process, the check would count as its time and memory.
            if run.rules().shared_process || started.elapsed() > QUICK_CHECK {
                session.finish()?;
                let partner = partner.as_deref_mut();
                session = Session::start(run, self.tests, &mut launcher, partner, count)?;
                session.processes.tell(&upcoming);
            }
        }
        let (mut laps, mut used) = (Vec::new(), Duration::ZERO);
        for case in cases {
            let started = Instant::now();
            let heard = session.run_test(case)?;
            let (wall, now) = (started.elapsed(), session.processes.own_cpu());
            let report = heard.report.as_ref();
            let has_passed = report.is_some_and(|report| report.outcome == Outcome::Passed);
            let goes_on = report.is_some_and(|report| !report.is_last && !report.is_for_all)
                && (has_passed || !self.stops_at_failure);
            let stderr = session.processes.take_stderr()?;
            let stderr = if has_passed { HeadAndTail::default() } else { stderr };
            let is_over = !goes_on || heard.was_stopped || now.is_none();
            laps.push(Lap { heard, cpu: now.map(|now| now.saturating_sub(used)), wall, stderr });
            used = now.unwrap_or(used);
            if is_over {
                break;
            }
        }
        Ok((laps, session.finish()?.0))
    }
}

fn judge_laps(
    run: &CaseRun,
    cases: &[Case],
    laps: Vec<Lap>,
    finished: Finished,
) -> Result<Vec<Shown>, Fault> {
    let (whole, limits, count) = (&finished.outcome, &run.limits, laps.len());
    // This is the time of the submission's children, of the interpreter's start, and of a last lap
    // whose end could not be read.
    let unassigned = whole.cpu.saturating_sub(laps.iter().filter_map(|lap| lap.cpu).sum());
    let (spare_cpu, spare_memory) =
        whole.head_start.map_or((Duration::ZERO, 0), |start| (start.cpu, start.memory));
    let is_near_memory = Size(whole.memory + spare_memory) >= limits.memory;
    let is_whole_in_doubt = is_near_memory || has_passed_limit(&finished);
    let cores = host::cores() as u32;

    let mut results = Vec::new();
    for (at, (case, mut lap)) in cases.iter().zip(laps).enumerate() {
        let ended_it = at + 1 == count && lap.was_cut_short();
        let mut outcome = ProcessOutcome { wall: lap.wall, ..whole.clone() };
        outcome.cpu = lap.cpu.unwrap_or_default();
        let most_cpu = outcome.cpu + unassigned.min(lap.wall * cores) + spare_cpu;
        if ended_it {
            outcome.cpu += unassigned;
            lap.stderr.push(&finished.stderr.tail);
        } else {
            (outcome.end, outcome.stop_reason) = (Termination::Exit(0), None);
        }
        let is_near_time = most_cpu.max(outcome.cpu) >= limits.time.0.mul_f64(CLOSE);
        let is_clear = if lap.heard.was_stopped {
            outcome.stop_reason = Some(StopReason::Cpu);
            true
        } else if lap.heard.report.is_none() {
            false
        } else {
            let passed_limit_alone = ended_it && has_passed_limit(&finished);
            passed_limit_alone || !(is_whole_in_doubt || is_near_time)
        };
        let reported = lap.heard.report.as_ref().and_then(|report| report.judgement());
        if !is_clear && reported.is_none() {
            results.push(Shown::Nothing);
            continue;
        }
        let finished = Finished { stderr: lap.stderr, ..Finished::silent(outcome) };
        let run = CaseRun { case, ..*run };
        let judgement = lap.heard.judgement(&run, &finished, None);
        let pass = Pass { finished, judgement, transcript: String::new() };
        let measured = summarise(&run, vec![pass])?;
        results.push(match reported {
            Some(Judgement { verdict, .. }) if !is_clear => {
                Shown::NearLimit { measured, reported: verdict }
            }
            _ => Shown::Verdict(measured),
        });
    }
    Ok(results)
}
