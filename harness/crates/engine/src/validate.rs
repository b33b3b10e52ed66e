//! Asks a problem's validators about inputs.

use std::io;
use std::sync::Arc;

use anyhow::Result;
use judge_base::Fault;
use judge_model::{
    Case, CaseOptions, GROUP_FLAG, Problem, Role, SubtaskCases, TestSet, ValidatorCall,
};

use crate::{BuildProfile, BuildRequest, Judge, Runnable, ToolCall};

pub struct Validators {
    /// The label and the build of each.
    programs: Vec<(String, Arc<Runnable>)>,
    /// How they are asked about a case that has no calls of its own.
    usual_calls: Vec<ValidatorCall>,
    /// Whether submissions get their input cleaned of CRLF, a BOM or UTF-16.
    cleans_input: bool,
}

/// A validator's refusal of an input.
pub struct Rejection {
    /// Names the validator, and says how it ended.
    pub message: String,
    /// Whether the validator ended by a signal, a limit or a stack trace, as one that uses `assert` does.
    pub is_crash: bool,
}

impl Validators {
    /// If a validator does not build, the fault names it.
    pub fn build(judge: &Judge, problem: &Problem) -> Result<Self, Fault> {
        let programs = &problem.tools.validators;
        let requests: Vec<_> = programs.iter().map(BuildRequest::tool).collect();
        let builds = programs.iter().zip(judge.builder.build_all(&requests, BuildProfile::Release));
        let built = builds.map(|(program, build)| match build {
            Ok(runnable) => Ok((program.label.clone(), runnable)),
            Err(failure) => Err(failure.as_fault(Role::Validator, program)),
        });
        Ok(Self {
            programs: built.collect::<Result<_, _>>()?,
            usual_calls: problem
                .tools
                .validator_calls
                .clone()
                .unwrap_or_else(|| ValidatorCall::of_each(programs, &[])),
            cleans_input: problem.rules.clean_input,
        })
    }

    pub fn is_empty(&self) -> bool {
        self.programs.is_empty()
    }

    /// Asks about the input as a submission would get it.
    pub fn rejection(&self, judge: &Judge, case: &Case) -> Result<Option<Rejection>> {
        self.ask(judge, case, self.cleans_input)
    }

    /// Asks whether the input meets the limits of `subtask`, which is one of those of `tests`. The
    /// case need not be among them.
    pub fn rejection_in(
        &self,
        judge: &Judge,
        case: &Case,
        tests: &TestSet,
        subtask: &SubtaskCases,
    ) -> Result<Option<Rejection>> {
        Ok(self.calls_and_rejection(judge, case, tests, subtask)?.1)
    }

    /// Like [`Self::rejection_in`], and also gives the calls that were made.
    pub fn calls_and_rejection(
        &self,
        judge: &Judge,
        case: &Case,
        tests: &TestSet,
        subtask: &SubtaskCases,
    ) -> Result<(Vec<ValidatorCall>, Option<Rejection>)> {
        let ask = |calls: Vec<ValidatorCall>| {
            let options =
                CaseOptions { validator_calls: Some(calls.clone()), ..case.options().clone() };
            let case = Case { options: Some(options.into()), ..case.clone() };
            self.rejection(judge, &case).map(|rejection| (calls, rejection))
        };
        if let Some(stated) = tests.common_calls(&subtask.cases) {
            return ask(stated);
        }
        let mut with_flag = self.usual_calls.clone();
        for call in &mut with_flag {
            call.args.extend([GROUP_FLAG.into(), subtask.group.name.clone()]);
        }
        // A validator that knows of no subtasks may take the flag for a mistake, or for a file.
        let is_about_flag = |message: &str| {
            message.contains(GROUP_FLAG) || message.to_lowercase().contains("usage:")
        };
        match ask(with_flag)? {
            (_, Some(rejection)) if is_about_flag(&rejection.message) => {
                ask(self.usual_calls.clone())
            }
            answer => Ok(answer),
        }
    }

    pub fn usual_calls(&self) -> &[ValidatorCall] {
        &self.usual_calls
    }

    /// Asks about the input's stored bytes, which are what another judge would hand over.
    pub fn rejection_as_stored(&self, judge: &Judge, case: &Case) -> Result<Option<Rejection>> {
        self.ask(judge, case, false)
    }

    fn ask(&self, judge: &Judge, case: &Case, cleans_input: bool) -> Result<Option<Rejection>> {
        for call in case.options().validator_calls.as_ref().unwrap_or(&self.usual_calls) {
            let (label, runnable) = &self.programs[call.validator];
            let run = judge.runner.run_tool(
                ToolCall {
                    input: case.input.path(),
                    cleans_input,
                    input_file: call.input_file.as_deref(),
                    variables: &call.variables,
                    ..ToolCall::new(runnable, &call.args)
                },
                &mut io::sink(),
            )?;
            // A testlib validator accepts with 0, and a Kattis one with 42.
            if !matches!(run.exit_code, Some(0 | 42)) {
                let message = format!("the validator {label} {}", run.description);
                return Ok(Some(Rejection { message, is_crash: run.exit_code.is_none() }));
            }
        }
        Ok(None)
    }
}
