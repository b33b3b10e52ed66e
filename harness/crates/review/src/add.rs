//! Stores new cases, and records the answers that they lack.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use judge_base::{Existing, Fault, TempDir};
use judge_engine::validate::Validators;
use judge_engine::{BuildRequest, Judge, PreparedProblem, RunOptions};
use judge_formats::store::{CaseDestination, free_name};
use judge_model::{Case, Problem, Program, Role, Verdict};

/// What the user asked to add. The path `-` stands for standard input.
pub struct AddRequest<'a> {
    /// The case's name or, for a folder, the group's.
    pub name: Option<&'a str>,
    /// An input, or a folder of cases.
    pub input: &'a Path,
    pub answer: Option<&'a Path>,
    pub existing: Existing,
}

pub enum AddEvent<'a> {
    Checking,
    /// A validator rejects an input, or cannot be built. The case is added all the same.
    Warning(&'a str),
    Added {
        input: &'a Path,
        answered_by: Option<&'a Program>,
    },
}

struct CaseToAdd {
    name: String,
    input: PathBuf,
    answer: Option<PathBuf>,
}

/// Cases that have been read and have a place, but are not yet stored.
pub struct PendingCases {
    cases: Vec<(CaseToAdd, CaseDestination)>,
    /// Holds what was read from pipes, and the recorded answers.
    scratch: TempDir,
}

impl CaseToAdd {
    fn unanswered(&self) -> Case {
        Case::unanswered(&self.name, self.input.clone())
    }
}

/// Gives `path` if it is a plain file. A pipe can be read only once, so it is saved at `copy`.
fn as_file(path: &Path, copy: PathBuf) -> Result<PathBuf> {
    let read = || -> io::Result<PathBuf> {
        if path == "-" {
            io::copy(&mut io::stdin(), &mut File::create(&copy)?)?;
            return Ok(copy);
        }
        let mut file = File::open(path)?;
        if file.metadata()?.is_file() {
            return Ok(path.to_owned());
        }
        io::copy(&mut file, &mut File::create(&copy)?)?;
        Ok(copy)
    };
    read().with_context(|| format!("cannot read {}", path.display()))
}

fn single_case(request: &AddRequest, problem: &Problem, scratch: &Path) -> Result<CaseToAdd> {
    ensure!(
        request.input != "-" || request.answer != Some("-".as_ref()),
        "only one of --input and --answer can be standard input"
    );
    Ok(CaseToAdd {
        name: request.name.map_or_else(|| free_name(problem), str::to_owned),
        input: as_file(request.input, scratch.join("input"))?,
        answer: request.answer.map(|path| as_file(path, scratch.join("answer"))).transpose()?,
    })
}

fn folder_of_cases(request: &AddRequest, problem: &Problem) -> Result<Vec<CaseToAdd>> {
    ensure!(request.answer.is_none(), "a folder brings its own answers; leave --answer out");
    let real = request.input.canonicalize()?;
    let inside =
        problem.meta.case_folder.as_ref().and_then(|folder| real.strip_prefix(folder).ok());
    let group = request
        .name
        .map_or(inside.unwrap_or(real.file_name().unwrap_or_default().as_ref()), Path::new);
    let mut cases = Vec::new();
    for case in judge_formats::table::cases_in(&real)? {
        if let Some(part) = case.options().read_from.first() {
            bail!("{} cannot be added with its case; copy them by hand", part.display());
        }
        let input = case.input.path().with_context(|| {
            format!("{} is a recipe, which cannot be moved; copy it by hand", case.name)
        })?;
        let name = group.join(&*case.name).to_string_lossy().into_owned();
        cases.push(CaseToAdd {
            name,
            input: input.to_owned(),
            answer: case.answer.path().map(Path::to_owned),
        });
    }
    ensure!(!cases.is_empty(), "found no inputs in {}", request.input.display());
    if inside == Some(group) {
        // The cases are in place already, and those with answers keep them.
        cases.retain(|case| case.answer.is_none());
        ensure!(
            !cases.is_empty(),
            "every case in {} is part of {} already",
            request.input.display(),
            problem.meta.name
        );
    }
    Ok(cases)
}

impl PendingCases {
    /// Refuses a name that is taken or unfit before any program is built.
    pub fn read(request: &AddRequest, problem: &Problem) -> Result<Self> {
        let scratch = TempDir::new()?;
        let cases = if request.input.is_dir() {
            folder_of_cases(request, problem)?
        } else {
            vec![single_case(request, problem, scratch.path())?]
        };
        let place = |case: CaseToAdd| {
            CaseDestination::new(problem, &case.name, Some(&case.input), request.existing)
                .map(|destination| (case, destination))
        };
        Ok(Self { cases: cases.into_iter().map(place).collect::<Result<_>>()?, scratch })
    }

    pub fn lack_answers(&self) -> bool {
        self.cases.iter().any(|(case, _)| case.answer.is_none())
    }

    /// Says which inputs the problem's validators reject.
    fn warnings(&self, judge: &Judge, problem: &Problem) -> Result<Vec<String>> {
        let validators = match Validators::build(judge, problem) {
            Ok(validators) => validators,
            Err(fault) => return Ok(vec![fault.to_string()]),
        };
        let mut warnings = Vec::new();
        for (case, _) in &self.cases {
            if let Some(rejection) = validators.rejection(judge, &case.unanswered())? {
                warnings.push(format!("{} may be illegal: {}", case.name, rejection.message));
            }
        }
        Ok(warnings)
    }

    /// Saves the output of `reference` as the answer of the case at `index`.
    fn record_answer(
        &self,
        judge: &Judge,
        prepared: &PreparedProblem,
        reference: &Program,
        index: usize,
    ) -> Result<PathBuf> {
        let request = BuildRequest::submission(reference, &prepared.problem);
        let runnable = judge.builder.build_as(Role::Solver, request)?;
        let (case, to) =
            (&self.cases[index].0, self.scratch.path().join(format!("answer-{index}")));
        let options = RunOptions {
            limits: Some(prepared.problem.rules.limits.for_reference()),
            record: Some(&to),
            ..RunOptions::default()
        };
        let result = judge.runner.run_case(prepared, &runnable, &case.unanswered(), options);
        if result.verdict != Verdict::Ac {
            bail!(Fault::Problem(format!(
                "nothing was added: {} got {} on {}: {}",
                reference.label, result.verdict, case.name, result.message
            )));
        }
        Ok(to)
    }

    /// `reference` answers the cases that lack an answer. If it fails on any, nothing is stored.
    pub fn store(
        &self,
        judge: &Judge,
        prepared: &PreparedProblem,
        reference: Option<&Program>,
        listen: &dyn Fn(AddEvent),
    ) -> Result<()> {
        listen(AddEvent::Checking);
        for warning in self.warnings(judge, &prepared.problem)? {
            listen(AddEvent::Warning(&warning));
        }
        let mut answers = Vec::new();
        for (index, (case, _)) in self.cases.iter().enumerate() {
            answers.push(match (&case.answer, reference) {
                (Some(answer), _) => answer.clone(),
                (None, Some(reference)) => self.record_answer(judge, prepared, reference, index)?,
                (None, None) => {
                    bail!("{} has no answer, and nothing to record one with", case.name)
                }
            });
        }
        for ((case, destination), answer) in self.cases.iter().zip(answers) {
            destination.store(&case.input, &answer)?;
            let answered_by = if case.answer.is_none() { reference } else { None };
            listen(AddEvent::Added { input: &destination.input, answered_by });
        }
        Ok(())
    }
}
