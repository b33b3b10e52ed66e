//! What decides a verdict, besides the submission and the case.

use judge_base::{Size, Time};
use serde::Serialize;

use crate::{
    Checker, Comparison, Graders, IncludedFiles, Layout, Objective, Prelude, Role, Task, TestSet,
    Tool,
};

/// Kept results are keyed by a digest of this whole value, so every setting that can change a
/// verdict belongs here.
#[derive(Clone, Debug, Serialize)]
pub struct JudgingRules {
    pub limits: Limits,
    pub task: Task,
    pub checker: Checker,
    /// Whether the tools are taken to speak testlib's protocol only because nothing names one.
    pub is_protocol_assumed: bool,
    /// Whether a setting of this problem's own asks for its built-in checker.
    pub is_checker_named: bool,
    /// The points that a tool gives to an output that is wholly right, if stated or measured.
    pub full_score: Option<f64>,
    /// How many times a Kattis-protocol tool may have the submission run on one case.
    pub passes: u32,
    /// The file that a submission reads in its working folder, besides standard input.
    pub input_file: Option<String>,
    /// The file that a submission may write in place of standard output.
    pub output_file: Option<String>,
    /// Whether programs get CRLF, BOM and UTF-16 files as plain LF text.
    pub clean_input: bool,
    /// Whether what a program prints to ask for input is left out of its output.
    pub ignore_prompts: bool,
    /// Whether each case also runs under the sanitizers, whose findings fail it.
    pub sanitize: bool,
    /// Whether unit tests run in the submission's own process.
    pub shared_process: bool,
    pub prelude: Option<Prelude>,
    /// Whether a source that is imported may fail, exit or ask for input at its top level.
    pub forgives_top_level: bool,
    pub included: IncludedFiles,
    pub graders: Graders,
    /// Set when the checker gives raw scores, to say which way is better.
    pub objective: Option<Objective>,
    pub build: BuildRules,
    /// The limits of the checker and the interactor.
    pub tool_limits: ToolLimits,
    pub early_eof: EarlyEof,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Limits {
    pub time: Time,
    pub memory: Size,
    /// If unset, the limit is twice the answer's size, and at least 64 MiB.
    pub output: Option<Size>,
}

/// What a package grants a compiler, checker or interactor. The judge's own limits apply where it says nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct ToolLimits {
    pub time: Option<Time>,
    pub memory: Option<Size>,
}

/// What a package says about building submissions.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct BuildRules {
    /// The rows of the language table that are allowed. If unset, all are.
    pub languages: Option<Vec<String>>,
    /// The most that a submission's files may hold together.
    pub code_size: Option<Size>,
    pub compiler: ToolLimits,
    /// The macro by which a program knows that the package's own judge is building it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub judge_macro: Option<&'static str>,
}

/// Who meets EOF at once when the other side of a dialogue closes its output but keeps running.
/// A side that it does not reach meets EOF when the other has ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[allow(clippy::enum_variant_names)]
pub enum EarlyEof {
    #[default]
    ReachesBoth,
    ReachesSubmission,
    ReachesNeither,
}

/// How the time limit relates to the jury's submissions.
#[derive(Clone, Debug)]
pub struct TimeLimitPolicy {
    /// Set when the problem states no time limit, so that one must be measured.
    pub derivation: Option<TimeLimitDerivation>,
    pub margins: TimeMargins,
}

/// A derived time limit is the slowest accepted run times its margin, rounded up.
#[derive(Clone, Debug)]
pub struct TimeLimitDerivation {
    /// The limit is rounded up to a multiple of this.
    pub resolution: Time,
    /// All the problem's cases, so that the limit does not depend on which are chosen for a run.
    pub tests: TestSet,
}

/// How far from the time limit the jury's submissions should stay.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TimeMargins {
    /// The limit is at least this multiple of an accepted run.
    pub accepted: f64,
    /// A submission that is meant to be too slow takes at least this multiple of the limit.
    pub slow: f64,
    /// Whether a thin margin is an error. A package's jury set its limit on another machine, so there it is not.
    pub is_binding: bool,
}

impl Default for JudgingRules {
    fn default() -> Self {
        Self {
            limits: Limits::default(),
            task: Task::Batch,
            checker: Checker::BuiltIn(Comparison::default()),
            is_protocol_assumed: false,
            is_checker_named: false,
            full_score: None,
            passes: 1,
            input_file: None,
            output_file: None,
            clean_input: true,
            sanitize: false,
            ignore_prompts: false,
            shared_process: false,
            prelude: None,
            forgives_top_level: true,
            included: IncludedFiles::default(),
            graders: Graders::default(),
            objective: None,
            build: BuildRules::default(),
            tool_limits: ToolLimits::default(),
            early_eof: EarlyEof::default(),
        }
    }
}

impl JudgingRules {
    /// The problem's programs that have a say in a verdict: its checkers, and then the task's own.
    pub fn tools(&self) -> impl Iterator<Item = (Role, &Tool)> {
        let checkers = match &self.checker {
            Checker::Programs(tools) => &tools[..],
            Checker::BuiltIn(_) => &[],
        };
        checkers.iter().map(|tool| (Role::Checker, tool)).chain(self.task.tools())
    }

    /// Whether `ignore_prompts` is set, and the task is one in which it has a meaning.
    pub fn removes_prompts(&self) -> bool {
        self.ignore_prompts && matches!(self.task, Task::Batch) && self.passes == 1
    }

    /// Whether code of the problem's own is built into each submission, so that what the compiler
    /// or the program says may quote it.
    pub fn joins_own_code(&self) -> bool {
        !self.graders.files.is_empty() || !self.included.folders.is_empty()
    }

    /// The names of the graders' files, and of the included files that start a program.
    pub fn grader_names(&self) -> Vec<String> {
        let drivers = self.included.drivers.iter().filter_map(|path| path.file_name());
        let drivers = drivers.map(|name| name.to_string_lossy().into_owned());
        self.graders.files.iter().map(|(name, _)| name.clone()).chain(drivers).collect()
    }

    /// Whether a verdict on one case can depend on the answers of the others.
    pub fn learns_from_answers(&self) -> bool {
        let learns = |rules: Comparison| rules.layout == Layout::Numbers || self.removes_prompts();
        self.checker.comparison().is_some_and(learns)
    }

    /// Whether one saved output is enough to give a verdict.
    pub fn judges_saved_output(&self) -> bool {
        self.task.checks_output() && self.passes == 1 && !matches!(self.task, Task::RunTwice(_))
    }

    /// Whether a case that has no answer cannot be judged.
    pub fn needs_answers(&self) -> bool {
        self.task.checks_output() && self.objective.is_none()
    }
}

impl Default for Limits {
    fn default() -> Self {
        Self { time: Time::secs(2), memory: Size::mib(256), output: None }
    }
}

impl Limits {
    /// The output limit on a case whose answer has this size.
    pub fn output_for(&self, answer: Size) -> Size {
        self.output.unwrap_or(Size::mib(64).max(Size(answer.0.saturating_mul(2))))
    }

    /// The limits for a reference solution that writes an answer, which need only finish.
    pub fn for_reference(&self) -> Self {
        Self {
            time: Time(self.time.0 * 10).max(Time::secs(60)),
            memory: self.memory.max(Size::mib(2048)),
            output: Some(Size::mib(2048)),
        }
    }
}

impl Default for TimeLimitPolicy {
    fn default() -> Self {
        Self {
            derivation: None,
            margins: TimeMargins { accepted: 2.0, slow: 1.5, is_binding: true },
        }
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use judge_base::Digest;

    use super::*;
    use crate::{Case, CaseFile, Program, Protocol, Source};

    #[test]
    fn a_case_counts_by_its_bytes_and_not_by_its_name_or_place() {
        let folder = tempfile::tempdir().unwrap();
        let digest = |name: &str, bytes: &str| {
            let path = folder.path().join(name);
            fs::write(&path, bytes).unwrap();
            let case = Case::new(name, CaseFile::File(path), CaseFile::Missing(name.into()));
            Digest::of("case", &case).unwrap()
        };
        assert_eq!(digest("a", "1"), digest("b", "1"));
        assert_ne!(digest("a", "1"), digest("a", "2"));
    }

    #[test]
    fn a_program_cannot_be_left_out_of_a_digest() {
        let program = Program::new("checker", Source::Path("checker.py".into()));
        let tool = Tool { program: program.clone(), protocol: Protocol::Testlib };
        let rules =
            JudgingRules { checker: Checker::Programs(vec![tool]), ..JudgingRules::default() };
        assert!(Digest::of("rules", &rules).is_err());
        let with = |source: &[u8]| {
            Digest::with_programs("rules", &rules, &[(program.id(), &Digest::of_bytes(source))])
                .unwrap()
        };
        assert_ne!(with(b"old"), with(b"new"));
    }
}
