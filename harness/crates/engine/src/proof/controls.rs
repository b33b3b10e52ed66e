//! Makes control runs, and keeps their results in the cache.

use std::collections::HashSet;
use std::fs;
use std::path::Path;
use std::sync::{Arc, Mutex};

use judge_base::contents::Contents;
use judge_base::stamp::FileStamp;
use judge_base::{Digest, Fault, Size, Time, lock};
use judge_model::{
    Case, CaseFile, CaseResult, Credit, Limits, Problem, Protocol, ScorePolicy, Verdict,
};
use judge_sandbox::Launcher;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::case_result::result_of;
use crate::check::{CheckerFiles, Manner};
use crate::files::write_fresh;
use crate::judgement::Judgement;
use crate::plain_run::stored;
use crate::{Judge, PreparedProblem, RunOptions, Runnable};

/// The name of the one file in a cache entry.
const FILE: &str = "controls";
/// A larger file is known by its stamp, so that a rerun need not read it.
const HASHED_SIZE: Size = Size::mib(1);

/// What came of one control run.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Outcome {
    pub verdict: Verdict,
    /// Points are as the tool gave them, where their scale is yet to be learnt.
    pub credit: Option<Credit>,
    pub earns_anything: bool,
    pub message: String,
    pub manner: Manner,
}

impl Outcome {
    fn new(result: CaseResult, manner: Manner) -> Self {
        let earns_anything = result.earns_anything();
        let CaseResult { verdict, credit, message, .. } = result;
        Self { verdict, credit, earns_anything, message, manner }
    }

    pub fn points(&self) -> Option<f64> {
        match self.credit {
            Some(Credit::Points(points)) if self.earns_anything => Some(points),
            _ => None,
        }
    }

    /// The verdict, and the message if there is one.
    pub fn describe(&self) -> String {
        let Self { verdict, message, .. } = self;
        if message.is_empty() { verdict.to_string() } else { format!("{verdict}: {message}") }
    }
}

pub struct Controls<'a> {
    pub judge: &'a Judge,
    pub prepared: &'a PreparedProblem,
    /// The distinct cases that have their files, the smallest first.
    pub cases: Vec<Case>,
    /// The digest of all that every control run depends on.
    key: Digest,
    /// The results that the cache does not have yet.
    unsaved: Mutex<Vec<(Digest, Vec<u8>)>>,
}

/// Whether the problem leaves open what the tools' points on this case are out of.
pub fn is_to_be_measured(problem: &Problem, case: &Case) -> bool {
    let rules = &problem.rules;
    if rules.objective.is_some() {
        return false;
    }
    let speaks_testlib = rules.tools().any(|(_, tool)| tool.protocol == Protocol::Testlib);
    match case.options().scores {
        // In a subtask, the points of a Kattis checker are the subtask's own.
        ScorePolicy::Free => speaks_testlib || problem.tests.scoring.is_none(),
        ScorePolicy::AtMost(_) => speaks_testlib,
        _ => false,
    }
}

fn size_of(file: &CaseFile) -> u64 {
    file.path().and_then(|path| path.metadata().ok()).map_or(0, |data| data.len())
}

/// Stands for a program in a key. Where marks are given, all that it could import counts too, which
/// would take too long to look through for each quick run.
pub fn fingerprint(judge: &Judge, program: &Runnable) -> Result<Digest, Fault> {
    if !judge.settings.proofs.is_binding {
        return Ok(program.fingerprint.clone());
    }
    let installed = (judge.builder.toolchain_state(program)?, judge.builder.system_state()?);
    Digest::of("proved program", &(&program.fingerprint, installed))
}

impl<'a> Controls<'a> {
    pub fn new(
        judge: &'a Judge,
        prepared: &'a PreparedProblem,
        cases: &[Case],
    ) -> Result<Self, Fault> {
        let problem = &prepared.problem;
        let is_usable = |case: &&Case| {
            case.same_as.is_none() && case.input.path().is_some() && !prepared.lacks_answer(case)
        };
        let mut cases: Vec<_> = cases.iter().filter(is_usable).cloned().collect();
        // Where the output is not checked, a file to leave is what the checker will be asked about.
        for case in cases.iter_mut().filter(|case| case.options().ignores_output) {
            let file = case.options().answer_files.iter().flat_map(|folder| &folder.files).next();
            if let Some(file) = file {
                case.answer = CaseFile::File(file.path.clone());
            }
        }
        cases.retain(|case| !case.options().ignores_output || case.answer.path().is_some());
        cases.sort_by_cached_key(|case| size_of(&case.input));
        for case in &mut cases {
            if is_to_be_measured(problem, case) {
                *case.scores_mut() = ScorePolicy::Unbounded;
            }
        }
        let case_key = |case: &Case| {
            let files = case.files().map(|file| {
                let path = file.path()?;
                // The files of a zip are unpacked anew by each command, with new stamps.
                let is_hashed = size_of(file) <= HASHED_SIZE.0 || problem.meta.archive.is_some();
                Some(if is_hashed { Ok(Contents(path)) } else { Err(FileStamp::of(path)) })
            });
            Digest::of("control case", &(&*case.name, files, case.options()))
        };
        let readable: Vec<_> =
            judge.settings.allow_read.iter().map(|path| path.as_os_str()).collect();
        let mut tools = Vec::new();
        for (role, tool) in problem.rules.tools() {
            tools.push(fingerprint(judge, &prepared.tool(role, tool)?.runnable)?);
        }
        let depends_on = (
            prepared.rules_digest()?,
            (tools, prepared.proof.interactor_output),
            cases.iter().map(case_key).collect::<Result<Vec<_>, _>>()?,
            (&judge.sandbox.missing, readable),
        );
        let key = Digest::of("controls", &depends_on)?;
        Ok(Self { judge, prepared, cases, key, unsaved: Mutex::default() })
    }

    /// What `run` gave in an earlier command, or else what it gives now. `what` tells it from other runs.
    pub fn remembered<T: Serialize + DeserializeOwned>(
        &self,
        what: &impl Serialize,
        run: impl FnOnce() -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        let key = Digest::of("control runs", &(&self.key, what))?;
        if !self.judge.settings.proofs.is_fresh
            && let Some(entry) = self.judge.cache.get(&key)
            && let Ok(record) = fs::read(entry.path().join(FILE))
            && let Ok(known) = postcard::from_bytes(&record)
        {
            return Ok(known);
        }
        let found = run()?;
        let record = postcard::to_stdvec(&found).map_err(std::io::Error::other)?;
        lock(&self.unsaved).push((key, record));
        Ok(found)
    }

    /// Keeps the results for later commands. Those of a failed proof must not be kept, as its cause
    /// may be mended in a way that no digest shows, such as by installing a program.
    pub fn keep(&self) -> Result<(), Fault> {
        for (key, record) in lock(&self.unsaved).drain(..) {
            let cache = &self.judge.cache;
            cache.forget(&key);
            cache.put(&key, |folder| Ok::<_, Fault>(fs::write(folder.join(FILE), record)?))?;
        }
        Ok(())
    }

    /// Calls `ask` with the files that the problem's tools would get for the case.
    pub fn with_files<T>(
        &self,
        case: &Case,
        ask: impl FnOnce(CheckerFiles, &mut Launcher) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        let workers = &self.judge.workers;
        let (_sharing, mut launcher) = (workers.share_machine(), workers.launcher()?);
        let answer = case.answer.path().unwrap_or(Path::new("/dev/null"));
        let (checker, time) = (self.prepared.checker()?, self.prepared.problem.rules.limits.time);
        ask(checker.files(case, stored(&case.input)?, answer, time, &launcher)?, &mut launcher)
    }

    /// Has the checker programs judge `output`, or with none the case's own answer.
    pub fn check(&self, case: &Case, output: Option<&[u8]>) -> Result<Outcome, Fault> {
        self.with_files(case, |mut files, launcher| {
            match output {
                Some(bytes) => write_fresh(&files.output, bytes)?,
                None => files.output.clone_from(&files.answer),
            }
            let mut outcome =
                Outcome::new(result_of(case, &Ok(Judgement::accepted())), Manner::Deliberate);
            for program in self.prepared.checker()?.programs() {
                let reply = program.check(&files, launcher)?;
                let mut result = result_of(case, &reply.judgement);
                if result.verdict == Verdict::Ac {
                    result.credit = result.credit.or(outcome.credit);
                }
                outcome = Outcome::new(result, reply.manner);
                if outcome.verdict != Verdict::Ac {
                    break;
                }
            }
            Ok(outcome)
        })
    }

    /// The program gets twice the time, as it is the tools that are on trial and not its speed.
    pub fn run(&self, runnable: &Runnable, case: &Case) -> Outcome {
        let limits = self.prepared.problem.rules.limits;
        let limits = Some(Limits { time: Time(limits.time.0 * 2), ..limits });
        let options = RunOptions { limits, ..RunOptions::default() };
        let result = self.judge.runner.run_case(self.prepared, runnable, case, options);
        let manner = match result.verdict {
            Verdict::Tle | Verdict::Mle | Verdict::Ole => Manner::PassedLimit,
            Verdict::Re | Verdict::Je => Manner::Crashed,
            _ => Manner::Deliberate,
        };
        Outcome::new(result, manner)
    }

    /// The names of the cases at these places.
    pub fn names_of(&self, places: &[usize]) -> HashSet<Arc<str>> {
        places.iter().map(|&at| self.cases[at].name.clone()).collect()
    }
}
