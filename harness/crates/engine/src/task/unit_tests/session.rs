//! Starts a test runner with a submission, has it run tests, and decides whose any failure is.

use std::fs;
use std::hash::{BuildHasher, RandomState};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use judge_base::{Fault, text};
use judge_model::{Case, Suite, TestSource, UnitTests, Verdict};
use judge_sandbox::{
    Finished, Isolation, Job, Launcher, ResourceLimits, StopReason, TestProcesses, TesterSaid,
};

use super::messages::{Command, Opening, Outcome, Reply, TestReport, line_of};
use crate::case_run::CaseRun;
use crate::explain;
use crate::files::make_parent;
use crate::judgement::Judgement;
use crate::resources::default_tool_resources;
use crate::tool_end::{tool_end, tool_failure};

/// How often a long test's time is looked at, where one run holds several tests.
const TICK: Duration = Duration::from_millis(50);
/// How long the programs have to exit once the tests are over.
const TIME_TO_EXIT: Duration = Duration::from_millis(500);
/// The tests may take this many times the submission's time, and this much more for their framework.
const TESTER_FACTOR: u32 = 3;
const FRAMEWORK_TIME: Duration = Duration::from_secs(5);

/// What the runner said of one test.
#[derive(Default)]
pub struct Heard {
    /// Unset if the runner ended without one.
    pub report: Option<TestReport>,
    has_called: bool,
    /// See [`Reply::Used`].
    pub has_used_submission: bool,
    /// See [`Reply::SharedValues`].
    pub has_shared_values: bool,
    /// Whether the submission was stopped for passing its time on this test.
    pub was_stopped: bool,
}

pub struct Session<'a> {
    run: &'a CaseRun<'a>,
    pub processes: TestProcesses<'a>,
    pub tester_resources: ResourceLimits,
    has_several_tests: bool,
    seal: Option<String>,
}

/// Copies the suite into `parent`, and gives its folder there and its size.
pub fn place_suite(suite: &Suite, parent: &Path) -> io::Result<(PathBuf, u64)> {
    let (folder, mut size) = (parent.join(".suite").join(&suite.folder), 0);
    for (name, path) in &suite.files {
        let place = folder.join(name);
        make_parent(&place)?;
        size += 8192 + fs::copy(path, place)?;
    }
    Ok((folder, size))
}

/// Waits for the one reply of a runner that holds no submission. It is empty if there is none.
pub fn listen_for_listing(processes: &mut TestProcesses) -> io::Result<Vec<u8>> {
    loop {
        match processes.listen(TICK)? {
            TesterSaid::Line(line) => return Ok(line),
            TesterSaid::Nothing => {}
            TesterSaid::End => return Ok(Vec::new()),
        }
    }
}

fn tester_resources(submission: ResourceLimits) -> ResourceLimits {
    let usual = default_tool_resources();
    ResourceLimits {
        cpu: submission.cpu * TESTER_FACTOR + FRAMEWORK_TIME,
        // If each is waiting for the other, the submission must reach its idle limit first.
        idle: submission.idle + usual.idle,
        memory: usual.memory.max(submission.memory),
        ..usual
    }
}

impl<'a> Session<'a> {
    /// The tests get the `partner` if there is one. The processes have the time for `count` tests.
    pub fn start(
        run: &'a CaseRun<'a>,
        tests: &UnitTests,
        launcher: &'a mut Launcher,
        partner: Option<&'a mut Launcher>,
        count: u32,
    ) -> Result<Self, Fault> {
        let mut job = run.job(launcher)?;
        job.resources.cpu *= count;
        let resources = tester_resources(job.resources);
        let scratch = launcher.scratch().to_owned();
        let mut working_folder = scratch.join(run.runnable.data_files.working_folder());
        let mut tester = None;
        if let Some(partner) = partner {
            let own_folder = partner.reset()?.to_owned();
            let mut job = run.prepared.tester()?.job(&[""; 0], resources, &own_folder);
            job.may_fork &= run.echo.is_none();
            // Two users cannot both own one folder.
            if partner.protections()?.isolation == Isolation::OtherUser {
                working_folder = own_folder;
            } else {
                job.write.push(scratch.into());
            }
            tester = Some((partner, job));
        } else {
            job.argv.push("shared".into());
        }

        let (holder, holders_job): (&Launcher, &mut Job) = match &mut tester {
            Some((partner, job)) => (partner, job),
            None => (launcher, &mut job),
        };
        let mut seal = None;
        if run.rules().task.suite().is_some_and(|suite| suite.joined.is_some()) {
            // The system's randomness gives this hasher its key.
            seal = Some(format!("{:x}", RandomState::new().hash_one(())));
        }
        let mut opening = Opening {
            seal: seal.as_deref(),
            working_folder: Some(&working_folder),
            function: tests.function.as_deref(),
            is_proof: run.prepared.is_proving_suite,
            is_sample: run.case.sample,
            // Of several tests, one that ends the runner is run again by itself.
            tells_of_calls: count == 1,
            ..Opening::default()
        };
        let (folder, size);
        match &tests.source {
            TestSource::Statements { setup } => {
                opening.setup = setup;
                let cases = &run.prepared.problem.tests.cases;
                let texts = || cases.iter().flat_map(|case| &case.options().test).chain([setup]);
                let names = |word: &str| texts().any(|text| text.contains(word));
                holders_job.preload.extend(run.runnable.rules.modules_to_preload(names));
            }
            TestSource::Suite(suite) => {
                (folder, size) = place_suite(suite, holder.scratch())?;
                holders_job.resources.disk += size;
                holders_job.preload.extend_from_slice(&suite.preload);
                (opening.folder, opening.plan) = (Some(folder.as_path()), &suite.plan);
            }
        }
        let tester_resources = holders_job.resources;
        let mut processes = TestProcesses::start((launcher, job), tester, run.echo)?;
        processes.tell(&line_of(&opening)?);
        Ok(Self { run, processes, tester_resources, has_several_tests: count > 1, seal })
    }

    /// Fails if the statements that the runner has been told of are at fault.
    pub fn check_statements(&mut self) -> Result<(), Fault> {
        self.processes.tell(&line_of(&Command::Check)?);
        match serde_json::from_slice(&listen_for_listing(&mut self.processes)?) {
            Ok(Reply::Report(report)) if report.outcome == Outcome::Passed => Ok(()),
            Ok(Reply::Report(report)) => Err(Fault::Problem(report.shown_message())),
            _ => Err(Fault::Machine("the tests' process ended as it compiled them".into())),
        }
    }

    pub fn run_test(&mut self, case: &Case) -> Result<Heard, Fault> {
        let test = case.options().test.as_deref().ok_or_else(|| {
            Fault::Problem("the problem's cases are unit tests, so it takes no input".into())
        })?;
        self.processes.tell(&line_of(&Command::Run(test))?);
        let (mut heard, mut at_first_tick) = (Heard::default(), None);
        loop {
            match self.processes.listen(TICK)? {
                TesterSaid::Line(line) => match serde_json::from_slice(&line) {
                    Ok(Reply::Called) => heard.has_called = true,
                    Ok(Reply::SharedValues) => heard.has_shared_values = true,
                    Ok(Reply::Used) => heard.has_used_submission = true,
                    Ok(Reply::Report(report)) if report.seal == self.seal => {
                        return Ok(Heard { report: Some(report), ..heard });
                    }
                    Ok(Reply::Report(_) | Reply::Listing(_)) | Err(_) => return Ok(heard),
                },
                TesterSaid::End => return Ok(heard),
                // The launchers hold the processes only to the time of all the tests together.
                TesterSaid::Nothing if self.has_several_tests => {
                    let now = self.processes.total_cpu();
                    let before = *at_first_tick.get_or_insert(now);
                    let limits = self.run.limits.resources;
                    if now[0] > before[0] + limits.cpu {
                        heard.was_stopped = true;
                        self.processes.stop_submission()?;
                    } else if now[1] > before[1] + tester_resources(limits).cpu {
                        return Ok(heard);
                    }
                }
                TesterSaid::Nothing => {}
            }
        }
    }

    /// Gives how the submission ended, and how the tests did if they had a process of their own.
    pub fn finish(self) -> Result<(Finished, Option<Finished>), Fault> {
        Ok(self.processes.finish(TIME_TO_EXIT)?)
    }
}

impl Heard {
    /// `tester` is how the tests' own process ended, with its limits.
    pub fn judgement(
        &self,
        run: &CaseRun,
        submission: &Finished,
        tester: Option<(&Finished, &ResourceLimits)>,
    ) -> Result<Judgement, Fault> {
        let failure = explain::failure(submission, run.runnable, &run.limits);
        let Some(report) = &self.report else {
            return match (tester, failure) {
                (Some((tester, limits)), _) if !self.has_called => Err(Fault::Problem(format!(
                    "the tests' process {}",
                    tool_failure(tester, limits)
                ))),
                (_, Some(failure)) => Ok(failure),
                (Some((tester, limits)), None) => Ok(tester_broken_by_submission(tester, limits)),
                (None, None) => {
                    Ok(Judgement::new(Verdict::Re, "the program ended before the test did".into()))
                }
            };
        };
        let Some(reported) = report.judgement() else {
            let message = report.shown_message();
            return Err(Fault::Problem(match report.outcome {
                Outcome::CannotCross => format!(
                    "the test cannot work across processes, as {message}; set `shared_process = true` to run it in the submission's"
                ),
                _ => message,
            }));
        };
        let mut judgement = failure.unwrap_or(reported);
        if !report.call.is_empty() {
            judgement.message = format!("{}: {}", text::inline(&report.call), judgement.message);
        }
        Ok(judgement)
    }
}

/// A test can loop or fill its memory on what the submission gives it.
fn tester_broken_by_submission(tester: &Finished, limits: &ResourceLimits) -> Judgement {
    let verdict = match tester.outcome.stop_reason {
        Some(StopReason::Cpu | StopReason::Idle) => Verdict::Tle,
        Some(StopReason::Memory | StopReason::Stack) => Verdict::Mle,
        _ => Verdict::Re,
    };
    let end = tool_end(&tester.outcome, limits);
    Judgement::new(verdict, format!("on what the program gave it, the test {end}"))
}
