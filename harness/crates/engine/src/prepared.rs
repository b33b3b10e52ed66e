//! A problem that is ready to judge.

use std::collections::HashMap;

use judge_base::{Digest, Fault};
use judge_model::{Case, CaseFile, CustomGrader, Problem, Program, Role, Tool};

use crate::build::{Build, Builder};
use crate::cache::CacheEntry;
use crate::check::{BuiltTool, OutputChecker};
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
    pub(super) group_graders: GroupGraderRunner,
    /// Keeps the generated files in the cache.
    pub(super) generated: Vec<CacheEntry>,
}

pub fn built_tool(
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
        raw_objective: if problem.has_raw_scores() { problem.rules.objective } else { None },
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
        self.problem.rules.needs_answers()
            && case.input.path().is_some()
            && case.answer.path().is_none()
    }

    /// Names each case that lacks a file which judging needs, and says why.
    pub fn missing_files(&self) -> impl Iterator<Item = String> {
        let needs_answer = self.problem.rules.needs_answers();
        self.problem.tests.cases.iter().filter_map(move |case| {
            let why = match (&case.input, &case.answer) {
                (CaseFile::Missing(why), _) => why,
                (_, CaseFile::Missing(why)) if needs_answer => why,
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
        Digest::of("tools", &fingerprints)
    }

    /// For each case, the digest of all that a verdict on it depends on, besides the submission.
    pub fn case_digests(&self, cases: &[Case], workers: &Workers) -> Result<Vec<Digest>, Fault> {
        let rules = self.rules_digest()?;
        workers.try_map(cases, |case| Digest::of("case", &(&rules, case)))
    }
}
