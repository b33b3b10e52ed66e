//! Asks a problem's validators about inputs.

use std::io;
use std::sync::{Arc, OnceLock};

use anyhow::Result;
use judge_base::Fault;
use judge_model::{
    Case, CaseOptions, GROUP_FLAG, Problem, Role, SubtaskCases, TestSet, ValidatorCall,
};

use crate::{BuildProfile, BuildRequest, Judge, Runnable, ToolCall};

/// No validator knows this flag. It is as long as [`GROUP_FLAG`], so that messages are cut alike.
const UNKNOWN_FLAG: &str = "--gzqxj";

pub struct Validators {
    /// The label and the build of each.
    programs: Vec<(String, Arc<Runnable>)>,
    /// How they are asked about a case that has no calls of its own.
    usual_calls: Vec<ValidatorCall>,
    /// For each of those calls, whether it may be told the subtask, once that has been tried.
    takes_group: Vec<OnceLock<bool>>,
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
        let stated_calls = problem.tools.validator_calls.clone();
        let usual_calls = stated_calls.unwrap_or_else(|| ValidatorCall::of_each(programs, &[]));
        Ok(Self {
            programs: built.collect::<Result<_, _>>()?,
            takes_group: vec![OnceLock::new(); usual_calls.len()],
            usual_calls,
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
        let mut calls = Vec::new();
        for (at, call) in self.usual_calls.iter().enumerate() {
            if self.takes_group(judge, at, case, tests)? {
                calls.push(with_flag(call, GROUP_FLAG, &subtask.group.name));
            } else {
                calls.push(call.clone());
            }
        }
        ask(calls)
    }

    /// Whether the validator of the usual call `at` knows the flag that names a subtask. One that does
    /// not takes it for a mistake or a file, so it rejects every input, and just as it does with a
    /// flag that means nothing. `spare` is tried for a subtask that has no input yet.
    fn takes_group(&self, judge: &Judge, at: usize, spare: &Case, tests: &TestSet) -> Result<bool> {
        if let Some(known) = self.takes_group[at].get() {
            return Ok(*known);
        }
        let try_subtasks = || {
            for subtask in tests.subtasks() {
                let mut members = subtask.cases.iter().map(|&index| &tests.cases[index]);
                let case = members.find(|case| case.input.path().is_some()).unwrap_or(spare);
                let ask = |flag: &str| {
                    let call = with_flag(&self.usual_calls[at], flag, &subtask.group.name);
                    let rejection = self.call(judge, &call, case, self.cleans_input)?;
                    anyhow::Ok(rejection.map(|rejection| rejection.message))
                };
                let Some(with_group) = ask(GROUP_FLAG)? else { return Ok(true) };
                let with_unknown = ask(UNKNOWN_FLAG)?;
                let alike = |message: &str| message.replace(UNKNOWN_FLAG, GROUP_FLAG);
                if with_unknown.is_none_or(|message| alike(&message) != with_group) {
                    return Ok(true);
                }
            }
            anyhow::Ok(false)
        };
        let takes = try_subtasks()?;
        Ok(*self.takes_group[at].get_or_init(|| takes))
    }

    pub fn usual_calls(&self) -> &[ValidatorCall] {
        &self.usual_calls
    }

    /// Asks about the input's stored bytes, which are what another judge would hand over.
    pub fn rejection_as_stored(&self, judge: &Judge, case: &Case) -> Result<Option<Rejection>> {
        self.ask(judge, case, false)
    }

    fn ask(&self, judge: &Judge, case: &Case, cleans_input: bool) -> Result<Option<Rejection>> {
        if case.options().has_no_input {
            return Ok(None);
        }
        for call in case.options().validator_calls.as_ref().unwrap_or(&self.usual_calls) {
            if let Some(rejection) = self.call(judge, call, case, cleans_input)? {
                return Ok(Some(rejection));
            }
        }
        Ok(None)
    }

    fn call(
        &self,
        judge: &Judge,
        call: &ValidatorCall,
        case: &Case,
        cleans_input: bool,
    ) -> Result<Option<Rejection>> {
        let (label, runnable) = &self.programs[call.validator];
        let files = case.options().files.iter().flat_map(|folder| &folder.files);
        let given: Vec<_> = files.map(|file| (file.name.clone(), file.path.clone())).collect();
        let tool_call = ToolCall {
            given: &given,
            input: case.input.path(),
            cleans_input,
            input_file: call.input_file.as_deref(),
            variables: &call.variables,
            ..ToolCall::new(runnable, &call.args)
        };
        let run = judge.runner.run_tool(tool_call, &mut io::sink())?;
        // A testlib validator accepts with 0, and a Kattis one with 42.
        if matches!(run.exit_code, Some(0 | 42)) {
            return Ok(None);
        }
        let message = format!("the validator {label} {}", run.description);
        Ok(Some(Rejection { message, is_crash: run.exit_code.is_none() }))
    }
}

fn with_flag(call: &ValidatorCall, flag: &str, value: &str) -> ValidatorCall {
    let mut call = call.clone();
    call.args.extend([flag.into(), value.into()]);
    call
}
