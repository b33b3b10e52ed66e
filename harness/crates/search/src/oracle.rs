//! Turns a new input into a case: the validators must accept it, and the reference answers it.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, bail};
use judge_base::{TempDir, Time, clean};
use judge_engine::validate::Validators;
use judge_engine::{BuildRequest, Judge, PreparedProblem, RunOptions, Runnable};
use judge_model::{Case, CaseFile, CaseOptions, Limits, Problem, Program, Role, Verdict};

/// A run that takes this multiple of the time limit is too slow beyond doubt, and is stopped.
pub const CLEARLY_SLOW: f64 = 2.0;
/// How many lines of a new input a report shows.
pub const INPUT_LINES: usize = 30;

/// Says whether an input is legal, and what its answer is.
pub struct Oracle<'a> {
    pub judge: &'a Judge,
    pub prepared: &'a PreparedProblem,
    pub validators: Validators,
    /// The reference's label and build. An interactive problem needs none.
    reference: Option<(String, Arc<Runnable>)>,
    /// The settings that each new case gets.
    options: Option<Arc<CaseOptions>>,
    folder: TempDir,
}

/// A case that is not one of the problem's. Its files are removed when it is dropped.
pub struct TrialCase {
    pub case: Case,
    pub input: PathBuf,
    pub answer: PathBuf,
    /// The CPU time that the reference took to answer it.
    pub reference_ms: f64,
    _folder: tempfile::TempDir,
}

/// Why an input cannot be a case.
pub struct UnusableInput {
    /// It is worded to follow "on this input,".
    pub message: String,
    /// Whether the reference ran out of time.
    pub is_slow: bool,
}

impl UnusableInput {
    pub fn new(message: String) -> Self {
        Self { message, is_slow: false }
    }
}

/// Refuses a problem whose cases are more than a generator can make. A package may give all its cases
/// the same arguments, which a new one then gets too.
pub fn refuse_command_lines(problem: &Problem, command: &str) -> Result<()> {
    let cases = &problem.tests.cases;
    for case in cases {
        let options = case.options();
        let is_shared = options.read_from.is_empty()
            && options.files.is_none()
            && cases.last().is_some_and(|last| last.options().args == options.args);
        if !is_shared && let Some(part) = options.command_line_part() {
            bail!("{command} makes cases of standard input alone, but {} has {part}", case.name);
        }
    }
    Ok(())
}

/// The input files of at most `max_bytes`, as the problem's programs get them.
pub fn read_inputs(
    paths: impl IntoIterator<Item: AsRef<Path>>,
    max_bytes: u64,
    problem: &Problem,
) -> Result<Vec<Vec<u8>>> {
    let mut inputs = Vec::new();
    for path in paths {
        if fs::metadata(&path)?.len() <= max_bytes {
            let bytes = fs::read(path)?;
            inputs.push(if problem.rules.clean_input { clean::bytes(&bytes) } else { bytes });
        }
    }
    Ok(inputs)
}

impl<'a> Oracle<'a> {
    /// `options` are those of one of the problem's cases, which the new ones are to resemble.
    pub fn new(
        judge: &'a Judge,
        prepared: &'a PreparedProblem,
        reference: Option<&Program>,
        options: Option<&CaseOptions>,
    ) -> Result<Self> {
        let problem = &prepared.problem;
        if let Some(fault) = prepared.fault() {
            return Err(fault.clone().into());
        }
        let build = |program: &Program| {
            let request = BuildRequest::submission(program, problem);
            let build = judge.builder.build_as(Role::Reference, request);
            build.map(|runnable| (program.label.clone(), runnable))
        };
        Ok(Self {
            judge,
            prepared,
            reference: reference.map(build).transpose()?,
            validators: Validators::build(judge, problem)?,
            options: options.map(|options| options.clone().into()),
            folder: TempDir::new()?,
        })
    }

    /// The time that the reference gets on an input about which nothing is known.
    pub fn generous_time(&self) -> Time {
        Time(self.prepared.problem.rules.limits.time.0 * 5).max(Time::secs(10))
    }

    /// A case with this input. It is not yet validated, and its answer is empty.
    pub fn draft(&self, bytes: &[u8]) -> Result<TrialCase> {
        let folder = judge_base::uninterrupted(|| tempfile::tempdir_in(self.folder.path()))?;
        let (input, answer) = (folder.path().join("input"), folder.path().join("answer"));
        fs::write(&input, bytes)?;
        File::create(&answer)?;
        let case =
            Case::new("stress", CaseFile::File(input.clone()), CaseFile::File(answer.clone()));
        let case = Case { options: self.options.clone(), ..case };
        Ok(TrialCase { case, input, answer, reference_ms: 0.0, _folder: folder })
    }

    /// Whether every validator accepts an input.
    pub fn is_legal(&self, bytes: &[u8]) -> Result<bool> {
        Ok(self.validators.rejection(self.judge, &self.draft(bytes)?.case)?.is_none())
    }

    /// Validates a draft, and has the reference answer it within `time`.
    pub fn answer(&self, draft: TrialCase, time: Time) -> Result<Result<TrialCase, UnusableInput>> {
        if let Some(rejection) = self.validators.rejection(self.judge, &draft.case)? {
            return Ok(Err(UnusableInput::new(rejection.message)));
        }
        self.answer_legal(draft, time)
    }

    /// Has the reference answer a draft that is known to be legal.
    pub fn answer_legal(
        &self,
        draft: TrialCase,
        time: Time,
    ) -> Result<Result<TrialCase, UnusableInput>> {
        let Some((label, runnable)) = &self.reference else { return Ok(Ok(draft)) };
        let limits = Limits { time, ..self.prepared.problem.rules.limits.for_reference() };
        let record = Some(draft.answer.as_path());
        let options = RunOptions { limits: Some(limits), record, ..RunOptions::default() };
        let unanswered = Case { answer: CaseFile::Missing(String::new()), ..draft.case.clone() };
        let run = self.judge.runner.run_case(self.prepared, runnable, &unanswered, options);
        if run.verdict == Verdict::Ac {
            return Ok(Ok(TrialCase { reference_ms: run.cpu_ms, ..draft }));
        }
        let stderr = run.detail.map(|detail| format!("\n{}", detail.stderr)).unwrap_or_default();
        let why = format!("the reference {label} got {}: {}{stderr}", run.verdict, run.message);
        Ok(Err(UnusableInput {
            message: why.trim_end().into(),
            is_slow: run.verdict == Verdict::Tle,
        }))
    }

    /// Has the checker judge the reference's own output. If it rejects that, a failure on the case means nothing.
    pub fn check_own_answer(&self, trial: &TrialCase) -> Result<(), UnusableInput> {
        let Some((label, _)) = &self.reference else { return Ok(()) };
        if !self.prepared.problem.rules.judges_saved_output() {
            return Ok(());
        }
        let TrialCase { case, answer, .. } = trial;
        let result = self.judge.runner.check_saved(self.prepared, case, answer, answer);
        if matches!(result.verdict, Verdict::Wa | Verdict::Pe) {
            return Err(UnusableInput::new(format!(
                "the checker rejects the output of the reference {label}: {}",
                result.message
            )));
        }
        Ok(())
    }
}
