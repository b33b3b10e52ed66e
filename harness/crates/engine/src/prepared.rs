//! A problem that is ready to judge.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex};

use judge_base::{Digest, Fault, lock};
use judge_model::{
    Case, CaseFile, CustomGrader, JudgingRules, Problem, Program, Role, SubmissionResult, TestSet,
    Tool, UnprovenTool,
};

use crate::build::{Build, BuildFailure, Builder, Runnable};
use crate::cache::CacheEntry;
use crate::check::{BuiltTool, InteractorOutput, OutputChecker};
use crate::crash_guard::ReadyGuard;
use crate::score::{GroupGraderRunner, GroupResult};
use crate::workers::Workers;

/// A problem whose tools are built, and whose cases are all files or known to be missing.
pub struct PreparedProblem {
    pub problem: Problem,
    /// The flags that a command to run a case again must repeat, ready for a shell.
    pub(super) flags: Vec<String>,
    /// The build of each tool, generator and reference.
    pub(super) builds: HashMap<Program, Build>,
    /// An error says why nothing can be judged, such as an interactor that does not build.
    pub(super) checker: Result<OutputChecker, Fault>,
    /// The same checker for the files that cases must leave, if any must.
    pub(super) file_checker: Option<OutputChecker>,
    /// The guards of the tools whose crash could be taken for a verdict.
    pub(super) guards: HashMap<Program, Arc<ReadyGuard>>,
    pub(super) group_graders: GroupGraderRunner,
    /// The program that runs the problem's unit tests, if it has any.
    pub(super) tester: Option<Arc<Runnable>>,
    /// Set while a reference runs on the tests.
    pub(super) is_proving_suite: bool,
    /// Keeps the generated files in the cache.
    pub(super) generated: Vec<CacheEntry>,
    /// The proof of the checker, interactor or manager.
    pub proof: Proof,
    /// The proofs of the graders that have been needed so far, by language.
    pub(super) grader_proofs: Mutex<HashMap<String, Arc<Proof>>>,
}

/// What control runs showed of a tool. The default is that of a sound one.
#[derive(Debug, Default)]
pub struct Proof {
    /// Why the tool may give no mark.
    pub failure: Option<Fault>,
    /// Set if it was not seen to pass anything on some cases, but may well be sound.
    pub doubt: Option<Doubt>,
    /// What is odd about a tool that is used all the same.
    pub warning: Option<String>,
    /// Whether junk loses nothing under the tool.
    pub(super) accepts_junk: bool,
    /// Whether the reference passed where the answers did not.
    pub(super) takes_answers_as_hints: bool,
    /// Whether the checker fails some answers, and a class's work will show if they are only hints.
    pub(super) awaits_class: bool,
    pub(super) interactor_output: InteractorOutput,
    /// Whether the `failure` is that the reference got CE or RE, which then say nothing of any submission.
    pub(super) breaks_submissions: bool,
}

#[derive(Debug)]
pub struct Doubt {
    /// Names the tool, and says what is not known of it.
    pub text: String,
    /// Whether it failed what should have passed, and not merely had nothing to be tried on.
    pub is_suspicion: bool,
    /// The names of the cases in doubt.
    pub(super) cases: HashSet<Arc<str>>,
}

impl Proof {
    pub(super) fn failed(why: String) -> Self {
        Self { failure: Some(Fault::Problem(why)), ..Self::default() }
    }

    /// Turns a submission's compile error into this grader's fault, if the reference fails too.
    pub fn blame_grader(&self, build: &mut Build) {
        if self.breaks_submissions
            && matches!(build, Err(BuildFailure::Rejected(_)))
            && let Some(fault) = &self.failure
        {
            *build = Err(fault.clone().into());
        }
    }
}

impl Doubt {
    /// The doubt, and whether this result settles it.
    pub fn in_view_of(&self, graded: &SubmissionResult) -> UnprovenTool {
        let mut earning = graded.cases.iter().filter(|case| case.earns_anything());
        let is_settled = earning.any(|case| self.cases.contains(&case.name));
        UnprovenTool { doubt: self.text.clone(), is_settled }
    }
}

/// The problem whose answers are the files that its cases must leave. A lenient checker learns
/// their form apart from the outputs', and they have no prompts.
fn answer_files_as_cases(problem: &Problem) -> Option<Problem> {
    let mut cases = Vec::new();
    for case in problem.tests.cases.iter().chain(&problem.unchosen_cases) {
        for file in case.options().answer_files.iter().flat_map(|folder| &folder.files) {
            cases.push(Case { answer: CaseFile::File(file.path.clone()), ..case.clone() });
        }
    }
    if cases.is_empty() {
        return None;
    }
    let rules = JudgingRules { ignore_prompts: false, ..problem.rules.clone() };
    Some(Problem { rules, tests: TestSet::of(cases), ..Problem::default() })
}

impl PreparedProblem {
    /// Sets up the checker by the rules and the proof as they now are.
    pub(super) fn set_up_checker(&mut self) {
        let tools = self.problem.rules.tools().map(|(role, tool)| self.tool(role, tool));
        self.checker = tools.collect::<Result<Vec<_>, _>>().map(|mut tools| {
            tools.retain(|tool| tool.role == Role::Checker);
            let mut checker = OutputChecker::new(&self.problem, tools);
            checker.set_interactor_output(&self.problem, self.proof.interactor_output);
            checker
        });
        if let (Ok(checker), Some(files)) = (&self.checker, answer_files_as_cases(&self.problem)) {
            self.file_checker = Some(OutputChecker::new(&files, checker.programs().to_vec()));
        }
    }

    /// Why a CE or an RE in this language is not the submission's, if its grader's proof showed that.
    pub(super) fn grader_fault(&self, language: &str) -> Option<Fault> {
        let proof = lock(&self.grader_proofs).get(language)?.clone();
        if proof.breaks_submissions { proof.failure.clone() } else { None }
    }

    /// Why no submission can be judged, if that is so.
    pub fn fault(&self) -> Option<&Fault> {
        self.checker.as_ref().err()
    }

    pub(super) fn checker(&self) -> Result<&OutputChecker, Fault> {
        self.checker.as_ref().map_err(Fault::clone)
    }

    pub(super) fn file_checker(&self) -> Result<&OutputChecker, Fault> {
        self.file_checker.as_ref().map_or_else(|| self.checker(), Ok)
    }

    pub(super) fn tester(&self) -> Result<&Runnable, Fault> {
        self.tester.as_deref().ok_or_else(|| Fault::Machine("the tests have no runner".into()))
    }

    /// `tool` must be one of those in the problem's rules.
    pub(super) fn tool(&self, role: Role, tool: &Tool) -> Result<BuiltTool, Fault> {
        let (Tool { program, protocol }, rules) = (tool, &self.problem.rules);
        let build = self.builds[program].clone();
        Ok(BuiltTool {
            role,
            label: program.label.clone(),
            runnable: build.map_err(|failure| failure.as_fault(role, program))?,
            guard: self.guards.get(program).cloned(),
            protocol: *protocol,
            is_protocol_assumed: rules.is_protocol_assumed,
            full_score: rules.full_score,
            takes_answers_as_hints: self.proof.takes_answers_as_hints,
            awaits_class: self.proof.awaits_class,
            raw_objective: if self.problem.has_raw_scores() { rules.objective } else { None },
        })
    }

    /// Has one of the problem's group graders combine the results of a group's members.
    pub(super) fn run_group_grader(
        &self,
        grader: &CustomGrader,
        members: &[GroupResult],
    ) -> Result<GroupResult, Fault> {
        let build = self.builds[&grader.program].clone();
        let runnable = build.map_err(|failure| failure.as_fault(Role::Grader, &grader.program))?;
        self.group_graders.run(grader, &runnable, members)
    }

    /// Whether the case can be run, but not checked.
    pub fn lacks_answer(&self, case: &Case) -> bool {
        self.problem.needs_answer(case)
            && case.input.path().is_some()
            && case.answer.path().is_none()
    }

    /// Names each case that lacks a file which judging needs, and says why.
    pub fn missing_files(&self) -> impl Iterator<Item = String> {
        self.problem.tests.cases.iter().filter_map(move |case| {
            let why = match (&case.input, &case.answer) {
                (CaseFile::Missing(why), _) => why,
                (_, CaseFile::Missing(why)) if self.problem.needs_answer(case) => why,
                _ => return None,
            };
            Some(format!("{}: {why}", case.name))
        })
    }

    /// The digest of the problem's rules and the sources of its tools. It is the same on any machine.
    pub fn rules_digest(&self) -> Result<Digest, Fault> {
        self.checker()?;
        let built = self.builds.iter().filter_map(|(program, build)| {
            Some((program.id(), &build.as_ref().ok()?.source_digest))
        });
        Digest::with_programs("rules", &self.problem.rules, &built.collect::<Vec<_>>())
    }

    /// The digest of the tools as they were built on this machine, with all that they can import.
    pub fn tools_fingerprint(&self, builder: &Builder) -> Result<Digest, Fault> {
        let mut fingerprints = Vec::new();
        for (role, tool) in self.problem.rules.tools() {
            let runnable = self.tool(role, tool)?.runnable;
            fingerprints.push((runnable.fingerprint.clone(), builder.toolchain_state(&runnable)?));
        }
        if let Some(tester) = &self.tester {
            fingerprints.push((tester.fingerprint.clone(), builder.toolchain_state(tester)?));
        }
        Digest::of("tools", &fingerprints)
    }

    /// For each case, the digest of all that a verdict on it depends on, besides the submission.
    pub fn case_digests(&self, cases: &[Case], workers: &Workers) -> Result<Vec<Digest>, Fault> {
        let learned = [self.checker()?.learned_digest()?, self.file_checker()?.learned_digest()?];
        let rules = (self.rules_digest()?, learned);
        workers.try_map(cases, |case| Digest::of("case", &(&rules, case)))
    }
}
