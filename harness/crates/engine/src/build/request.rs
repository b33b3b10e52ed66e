//! A program to build, with the problem that it is built for.

use judge_languages::{Need, Purpose};
use judge_model::{JudgingRules, Jury, Problem, Program, Task, TestSource, UnitTests};

/// What a problem needs of the file that is graded.
pub fn need_of(rules: &JudgingRules) -> Need {
    let graders = rules.grader_names();
    if let Some(joined) = rules.task.suite().and_then(|suite| suite.joined.as_ref()) {
        return Need::Types(joined.names.clone());
    }
    match &rules.task {
        Task::Function(name) => Need::Function(name.clone()),
        Task::UnitTests(UnitTests { function: Some(name), .. }) => Need::Function(name.clone()),
        Task::UnitTests(UnitTests { source: TestSource::Suite(suite), .. }) => {
            Need::Grader(suite.files.iter().map(|(name, _)| name.clone()).collect())
        }
        _ if !graders.is_empty() => Need::Grader(graders),
        _ => Need::Main,
    }
}

#[derive(Clone, Copy)]
pub struct BuildRequest<'a> {
    pub program: &'a Program,
    /// The problem that the program is a submission to, which may add files of its own.
    pub problem: Option<&'a Problem>,
    /// Whether it is one of a problem's own programs, which is trusted with the files beside it.
    pub(super) is_tool: bool,
}

impl<'a> BuildRequest<'a> {
    pub fn submission(program: &'a Program, problem: &'a Problem) -> Self {
        Self { program, problem: Some(problem), is_tool: false }
    }

    /// A generator, validator or other program of a problem's own.
    pub fn tool(program: &'a Program) -> Self {
        Self { is_tool: true, ..Self::bare(program) }
    }

    /// Any program, with nothing added to it.
    pub(super) fn bare(program: &'a Program) -> Self {
        Self { program, problem: None, is_tool: false }
    }

    /// Whether the program is someone's work, which may lie among scraps, or one of the problem's own.
    pub(super) fn purpose(self) -> Purpose<'a> {
        let Some(problem) = self.problem else { return Purpose::Packaged };
        let Jury { solver, submissions } = &problem.jury;
        let mut jury = solver.iter().chain(submissions.iter().map(|filed| &filed.program));
        // A mutant is a copy of the program in another place, under the same label.
        if jury.any(|own| own.source == self.program.source || own.label == self.program.label) {
            Purpose::Packaged
        } else {
            Purpose::Submission(&problem.meta.name)
        }
    }
}
