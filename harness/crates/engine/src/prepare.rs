//! Gets problems ready to judge: builds their tools, makes their generated cases and derives their time limits.

use std::collections::HashMap;

use judge_base::{Digest, Fault};
use judge_model::{Case, CaseFile, CustomGrader, Group, Problem, Program, Role, Tool};

use crate::cache::CacheEntry;
use crate::check::{BuiltTool, OutputChecker};
use crate::score::{GraderRunner, GroupResult};
use crate::{
    Build, BuildProfile, BuildRequest, Event, Judge, Listener, Workers, calibrate, generate,
};

/// A problem whose tools are built, and whose cases are all files or known to be missing.
pub struct PreparedProblem {
    pub problem: Problem,
    /// The flags that a command to run a case again must repeat, ready for a shell.
    pub(super) flags: Vec<String>,
    /// The build of each tool, generator and reference.
    pub(super) builds: HashMap<Program, Build>,
    /// An error says why nothing can be judged, such as an interactor that does not build.
    checker: Result<OutputChecker, Fault>,
    graders: GraderRunner,
    /// Keeps the generated files in the cache.
    generated: Vec<CacheEntry>,
}

fn built_tool(
    problem: &Problem,
    builds: &HashMap<Program, Build>,
    role: Role,
    tool: &Tool,
) -> Result<BuiltTool, Fault> {
    let Tool { program, protocol } = tool;
    let runnable = builds[program].clone().map_err(|failure| failure.as_fault(role, program))?;
    Ok(BuiltTool {
        role,
        label: program.label.clone(),
        runnable,
        protocol: *protocol,
        raw_objective: problem.rules.objective.filter(|_| problem.has_raw_scores()),
    })
}

impl PreparedProblem {
    /// Why no submission can be judged, if that is so.
    pub fn fault(&self) -> Option<&Fault> {
        self.checker.as_ref().err()
    }

    pub(super) fn checker(&self) -> Result<&OutputChecker, Fault> {
        self.checker.as_ref().map_err(Fault::clone)
    }

    /// `tool` must be one of those in the problem's rules.
    pub(super) fn tool(&self, role: Role, tool: &Tool) -> Result<BuiltTool, Fault> {
        built_tool(&self.problem, &self.builds, role, tool)
    }

    /// Has one of the problem's custom graders combine the results of a group's members.
    pub(super) fn run_grader(
        &self,
        grader: &CustomGrader,
        members: &[GroupResult],
    ) -> Result<GroupResult, Fault> {
        let build = self.builds[&grader.program].clone();
        let runnable = build.map_err(|failure| failure.as_fault(Role::Grader, &grader.program))?;
        self.graders.run(grader, &runnable, members)
    }

    /// Whether the case can be run, but not checked.
    pub fn lacks_answer(&self, case: &Case) -> bool {
        self.problem.rules.needs_answers()
            && case.input.path().is_some()
            && case.answer.path().is_none()
    }

    /// Names each case that lacks a file which judging needs, and says why.
    pub fn missing_files(&self) -> impl Iterator<Item = String> {
        let needs_answer = self.problem.rules.needs_answers();
        self.problem.tests.cases.iter().filter_map(move |case| {
            match (&case.input, &case.answer, needs_answer) {
                (CaseFile::Missing(why), ..) | (_, CaseFile::Missing(why), true) => {
                    Some(format!("{}: {why}", case.name))
                }
                _ => None,
            }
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

    /// The digest of the tools as they were built on this machine, toolchains and all.
    pub fn tools_fingerprint(&self) -> Result<Digest, Fault> {
        let tools = self
            .problem
            .rules
            .tools()
            .map(|(role, tool)| Ok(self.tool(role, tool)?.runnable.fingerprint.clone()));
        Digest::of("tools", &tools.collect::<Result<Vec<_>, Fault>>()?)
    }

    /// For each case, the digest of all that a verdict on it depends on, besides the submission.
    pub fn case_digests(&self, cases: &[Case], workers: &Workers) -> Result<Vec<Digest>, Fault> {
        let rules = self.rules_digest()?;
        workers.try_map(cases, |case| Digest::of("case", &(&rules, case)))
    }
}

/// The programs that must be built before a problem can be judged.
fn build_requests(problem: &Problem) -> Vec<BuildRequest<'_>> {
    let mut requests: Vec<_> =
        problem.rules.tools().map(|(_, tool)| BuildRequest::tool(&tool.program)).collect();
    requests.extend(
        problem.tests.scoring.iter().flat_map(Group::custom_graders).map(BuildRequest::tool),
    );
    let timed = problem.timing.derivation.iter().flat_map(|derivation| &derivation.tests.cases);
    for case in problem.tests.cases.iter().chain(timed) {
        requests.extend(case.input.recipe().map(|recipe| BuildRequest::tool(&recipe.program)));
        requests.extend(
            case.answer.recipe().map(|recipe| BuildRequest::submission(&recipe.program, problem)),
        );
    }
    requests
}

fn prepare_one(
    judge: &Judge,
    problem: Problem,
    builds: HashMap<Program, Build>,
    listen: Listener,
) -> Result<PreparedProblem, Fault> {
    let tools: Result<Vec<_>, _> = problem
        .rules
        .tools()
        .map(|(role, tool)| built_tool(&problem, &builds, role, tool))
        .collect();
    let checker = tools.map(|mut tools| {
        tools.retain(|tool| tool.role == Role::Checker);
        OutputChecker::new(&problem.rules, tools)
    });
    let flags = judge.settings.flags.clone();
    let graders = GraderRunner::new(judge.workers.clone());
    let mut prepared =
        PreparedProblem { problem, flags, builds, checker, graders, generated: Vec::new() };
    for made in generate::make_cases(judge, &prepared, &prepared.problem.tests.cases)? {
        prepared.generated.extend(made.entries);
        prepared.problem.tests.cases[made.index] = made.case;
    }
    if let Some(mut derivation) = prepared.problem.timing.derivation.take() {
        for made in generate::make_cases(judge, &prepared, &derivation.tests.cases)? {
            prepared.generated.extend(made.entries);
            derivation.tests.cases[made.index] = made.case;
        }
        let (time, note) = calibrate::derive_time_limit(judge, &prepared, &derivation, listen)?;
        prepared.problem.rules.limits.time = time;
        prepared.problem.notes.push(note);
    }
    Ok(prepared)
}

pub fn prepare(
    judge: &Judge,
    problems: Vec<Problem>,
    listen: Listener,
) -> Result<Vec<PreparedProblem>, Fault> {
    let requests: Vec<_> = problems.iter().map(build_requests).collect();
    let all = requests.concat();
    let mut builds = Vec::new().into_iter();
    if !all.is_empty() {
        listen(Event::Stage("building tools"));
        builds = judge.builder.build_all(&all, BuildProfile::Release).into_iter();
        listen(Event::Stage("making cases"));
    }
    let by_program = |requests: &Vec<BuildRequest>| {
        requests.iter().map(|request| request.program.clone()).zip(&mut builds).collect()
    };
    let builds: Vec<HashMap<_, _>> = requests.iter().map(by_program).collect();
    problems
        .into_iter()
        .zip(builds)
        .map(|(problem, builds)| prepare_one(judge, problem, builds, listen))
        .collect()
}
