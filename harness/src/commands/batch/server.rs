//! Judges a stream of requests with one [`Judge`], and answers each as it finishes.
//!
//! A fixed number of threads each take a line, judge it and take the next, so memory does not grow
//! with the stream, and a slow reader holds the writer back. Those threads only prepare and wait:
//! every compiler and program runs on the judge's workers, which keeps `--jobs` true.

use std::collections::HashMap;
use std::io::{self, Write};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result, anyhow, ensure};
use judge_base::{Digest, Exit, Fault, lock, text, uninterrupted};
use judge_engine::{
    Build, BuildFailure, BuildProfile, BuildRequest, Event, GradingPlan, Judge, PreparedProblem,
    Proof, StopPolicy, Submission, prove_grader,
};
use judge_model::{BatchAnswer, Problem, SandboxMode, SubmissionResult, UnprovenTool, Verdict};
use judge_sandbox::Launcher;
use serde::Serialize;
use serde_json::{Map, Value};
use tempfile::TempDir;

use super::outputs::with_outputs;
use super::recent::RecentResults;
use super::requests::{BatchRequest, RequestCases, RequestLine, RequestLines, RequestSettings};
use super::scope::RequestScope;
use crate::report::console;
use crate::targets::Loader;

/// Older builds are still found in the cache on the disk.
const RECENT_BUILDS: usize = 256;
const RECENT_TARGETS: usize = 64;
const MAX_ERROR_CHARS: usize = 2000;

/// Writes one whole line, and sends it at once, as a client may be waiting for it.
fn print(answer: &impl Serialize) -> io::Result<()> {
    let mut line = serde_json::to_vec(answer)?;
    line.push(b'\n');
    let mut stdout = io::stdout().lock();
    stdout.write_all(&line)?;
    stdout.flush()
}

struct LoadedTarget {
    prepared: PreparedProblem,
    _unpacked: Option<Loader>,
    /// The folder of the request that first named it, which may hold its checker.
    _folder: Arc<TempDir>,
}

/// Why a request has no result. Unlike `anyhow::Error`, it can go to several requests.
#[derive(Clone)]
struct Refusal {
    message: String,
    exit: Exit,
}

impl From<anyhow::Error> for Refusal {
    fn from(error: anyhow::Error) -> Self {
        let exit = if error.is::<Fault>() { Exit::JudgeFailed } else { Exit::BadInput };
        Self { message: text::visible(text::clip(&format!("{error:#}"), MAX_ERROR_CHARS)), exit }
    }
}

/// A request whose `tests` is a path need have no target.
type TargetKey = (Option<String>, Map<String, Value>);

struct BatchServer<'a> {
    judge: &'a Judge,
    scope: &'a RequestScope,
    fails_fast: bool,
    /// Each request gets a folder in this launcher's. It runs nothing, but removes its folder however
    /// the judge ends, SIGKILL included.
    keeper: Mutex<Launcher>,
    builds: RecentResults<Digest, Build>,
    targets: RecentResults<TargetKey, Result<Arc<LoadedTarget>, Refusal>>,
    /// For each tool that failed what should have passed, whether it has since passed a request.
    suspects: Mutex<HashMap<Digest, UnprovenTool>>,
    worst: Mutex<Exit>,
    /// Set once no more can be read or written.
    is_over: AtomicBool,
    failure: Mutex<Option<anyhow::Error>>,
}

impl BatchServer<'_> {
    fn new_folder(&self) -> io::Result<TempDir> {
        let mut keeper = lock(&self.keeper);
        if !keeper.private_folder().is_dir() {
            // A cleaner of `TMPDIR` has been here, and has also taken what was unpacked for targets.
            self.targets.forget_all();
            *keeper = Launcher::start(false)?;
        }
        uninterrupted(|| TempDir::new_in(keeper.private_folder()))
    }

    fn build(&self, request: BuildRequest) -> Build {
        let Judge { builder, workers, .. } = self.judge;
        let build = || workers.install(|| builder.build(request, BuildProfile::Release));
        // The builds with sanitizers are made later, from source files that go when their request ends.
        if request.problem.is_some_and(|problem| problem.rules.sanitize) {
            return build();
        }
        self.builds.get_or_make(builder.request_digest(request)?, build, |build| {
            matches!(build, Ok(_) | Err(BuildFailure::Rejected(_)))
        })
    }

    fn prepare(&self, problem: Problem) -> Result<PreparedProblem> {
        // Requests that come together and name one checker must not each compile it.
        for (role, tool) in problem.rules.tools() {
            self.build(BuildRequest::tool(&tool.program))
                .map_err(|failure| failure.as_fault(role, &tool.program))?;
        }
        let prepare = || judge_engine::prepare(self.judge, vec![problem], &|_| {});
        Ok(self.judge.workers.install(prepare)?.remove(0))
    }

    fn load_target(
        &self,
        target: Option<&str>,
        settings: &RequestSettings,
        folder: Arc<TempDir>,
    ) -> Result<Arc<LoadedTarget>> {
        let (problem, loader) = match target {
            Some(target) => {
                let (problem, loader) = self.scope.target(target, settings)?;
                (problem, Some(loader))
            }
            None => (self.scope.suite(settings)?, None),
        };
        let prepared = self.prepare(problem)?;
        prepared.problem.notes.iter().for_each(console::note);
        Ok(Arc::new(LoadedTarget { prepared, _unpacked: loader, _folder: folder }))
    }

    /// The sandbox was set up before this problem was known, so it may not hide the problem's answers.
    fn check_closed(&self, problem: &Problem, build: &Build) -> Result<()> {
        let (root, settings) = (&problem.meta.root, &self.judge.settings);
        let is_allowed = settings.sandbox == SandboxMode::Off
            || settings.allow_read.iter().any(|allowed| root.starts_with(allowed));
        ensure!(
            is_allowed || !build.as_ref().is_ok_and(|runnable| runnable.can_read(root)),
            "programs could read the answers in {0}; --allow-problems {0} closes it to them",
            root.display()
        );
        Ok(())
    }

    /// Calls `finished` with the result, and with the folder of the outputs if some are wanted.
    /// It calls `refuse` instead if only the run shows that the request is bad.
    fn judge(
        &self,
        request: BatchRequest,
        finished: &(dyn Fn(&SubmissionResult, Option<&Path>) + Sync),
        refuse: &(dyn Fn(Refusal) + Sync),
    ) -> Result<(), Refusal> {
        let BatchRequest { language, source, cases, mut settings, fail_fast } = request;
        let folder = self.new_folder().map_err(|error| anyhow::Error::new(Fault::from(error)))?;
        let (folder, mut unanswered) = (Arc::new(folder), None);
        self.scope.store_checker(&mut settings, folder.path())?;
        let program = self.scope.program(language, &source, folder.path())?;
        let (loaded, inline);
        let remembered = |target: Option<String>| {
            let key = (target.clone(), settings.as_given.clone());
            let load = || Ok(self.load_target(target.as_deref(), &settings, folder.clone())?);
            self.targets.get_or_make(key, load, Result::is_ok)
        };
        let is_statements = matches!(cases, RequestCases::Statements { .. });
        let prepared = match cases {
            RequestCases::Target(target) => {
                loaded = remembered(Some(target))?;
                &loaded.prepared
            }
            RequestCases::Suite => {
                loaded = remembered(None)?;
                &loaded.prepared
            }
            RequestCases::Statements { tests, setup } => {
                inline =
                    self.prepare(self.scope.statements(tests, setup, &settings, folder.path())?)?;
                &inline
            }
            RequestCases::Inline(cases) => {
                inline = self.prepare(self.scope.inline(cases, &settings, folder.path())?)?;
                if inline.problem.tests.cases.iter().any(|case| inline.lacks_answer(case)) {
                    unanswered = Some(folder.path());
                }
                &inline
            }
        };
        let prove = || prove_grader(self.judge, prepared, &program, &|_| {});
        let grader_proof = self.judge.workers.install(prove).map_err(anyhow::Error::new)?;
        let proofs = [&prepared.proof, &*grader_proof];
        if let Some(fault) = proofs.iter().find_map(|proof| proof.failure.clone()) {
            return Err(anyhow::Error::new(fault).into());
        }
        let submission = Submission::new(prepared, program);
        let build = self.build(submission.build_request());
        self.check_closed(&prepared.problem, &build)?;
        let stop = if fail_fast.unwrap_or(self.fails_fast) {
            StopPolicy::Submission
        } else {
            StopPolicy::Nothing
        };
        let plan = GradingPlan { stop, unanswered, ..GradingPlan::default() };
        // The call may return much later than the result is known, as its worker can take up
        // another request's cases while it waits.
        judge_engine::grade_built(self.judge, &[submission], vec![build], plan, &|event| {
            if let Event::Graded(result) = event {
                // Statements are the request's own, so a fault in them makes it a bad one.
                if is_statements
                    && let Some(case) = result.cases.iter().find(|case| case.is_problems_fault)
                {
                    return refuse(anyhow!("{}", case.message).into());
                }
                // A remembered build or target may have caused the JE, as when the cache has been emptied.
                if result.verdict == Verdict::Je {
                    self.builds.forget_all();
                    self.targets.forget_all();
                }
                self.note_suspects(prepared, &proofs, result);
                finished(result, unanswered);
            }
        });
        Ok(())
    }

    /// One request that a tool passes clears it, whatever the cases.
    fn note_suspects(
        &self,
        prepared: &PreparedProblem,
        proofs: &[&Proof],
        graded: &SubmissionResult,
    ) {
        for doubt in proofs.iter().flat_map(|proof| &proof.doubt) {
            if doubt.is_suspicion
                && let Ok(rules) = prepared.rules_digest()
            {
                let tool = doubt.in_view_of(graded);
                let mut suspects = lock(&self.suspects);
                suspects.entry(rules).or_insert(tool.clone()).is_settled |= tool.is_settled;
            }
        }
    }

    fn send(&self, answer: &impl Serialize, exit: Exit) {
        // A signal to end takes the requests' files away, so no answer may be given after one.
        uninterrupted(|| ());
        let mut worst = lock(&self.worst);
        *worst = exit.max(*worst);
        match print(answer) {
            Ok(()) => {}
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => {
                self.is_over.store(true, Relaxed)
            }
            Err(error) => {
                self.fail(Fault::Machine(format!("cannot write a result: {error}")).into())
            }
        }
    }

    fn fail(&self, error: anyhow::Error) {
        self.is_over.store(true, Relaxed);
        lock(&self.failure).get_or_insert(error);
    }

    fn answer(&self, line: RequestLine) {
        let number = line.number;
        let (id, request) = line.parse();
        let refuse = |Refusal { message, exit }| {
            let is_bad_request = exit == Exit::BadInput;
            self.send(
                &BatchAnswer::Refused { id: &id, error: message, is_bad_request, line: number },
                exit,
            );
        };
        let finished = |result: &SubmissionResult, outputs: Option<&Path>| {
            let mut result = Box::new(result.clone());
            // The source is in no file that `judge debug` could be given.
            result.forget_rerun_commands();
            let exit = if result.judge_failed() { Exit::JudgeFailed } else { Exit::AsExpected };
            let answer = BatchAnswer::Judged { id: &id, result, sandbox: &self.judge.sandbox.name };
            match outputs.map(|folder| with_outputs(&answer, folder)) {
                None => self.send(&answer, exit),
                Some(Ok(answer)) => self.send(&answer, exit),
                Some(Err(error)) => refuse(anyhow::Error::new(Fault::from(error)).into()),
            }
        };
        if let Err(refusal) = request
            .map_err(Refusal::from)
            .and_then(|request| self.judge(request, &finished, &refuse))
        {
            refuse(refusal);
        }
    }

    fn next_line(&self, lines: &Mutex<RequestLines>) -> Option<RequestLine> {
        let mut lines = lock(lines);
        if self.is_over.load(Relaxed) {
            return None;
        }
        let line = match lines.next_line().context("cannot read the requests") {
            Ok(line) => line,
            Err(error) => {
                self.fail(error);
                None
            }
        };
        // A terminal gives its end of input once, and not to each thread.
        self.is_over.fetch_or(line.is_none(), Relaxed);
        line
    }
}

/// Answers every line. The exit code does not depend on the programs' verdicts.
pub fn serve(
    judge: &Judge,
    scope: &RequestScope,
    lines: RequestLines,
    fails_fast: bool,
) -> Result<Exit> {
    let server = BatchServer {
        judge,
        scope,
        fails_fast,
        keeper: Mutex::new(Launcher::start(false).map_err(Fault::from)?),
        builds: RecentResults::new(RECENT_BUILDS),
        targets: RecentResults::new(RECENT_TARGETS),
        suspects: Mutex::default(),
        worst: Mutex::new(Exit::AsExpected),
        is_over: AtomicBool::new(false),
        failure: Mutex::default(),
    };
    let lines = Mutex::new(lines);
    std::thread::scope(|threads| {
        // With two requests a worker, the next one is ready when a worker is.
        for _ in 0..2 * judge.workers.jobs {
            threads.spawn(|| {
                while let Some(line) = server.next_line(&lines) {
                    server.answer(line);
                }
            });
        }
    });
    for tool in lock(&server.suspects).values().filter(|tool| !tool.is_settled) {
        console::note(format!("verdicts may be wrong: {}, and it passed no request", tool.doubt));
        *lock(&server.worst) = Exit::JudgeFailed;
    }
    let (failure, worst) = (lock(&server.failure).take(), *lock(&server.worst));
    failure.map_or(Ok(worst), Err)
}
