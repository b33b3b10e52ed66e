//! `strengthen`: finds wrong programs that a problem's cases pass, and new cases that fail them.
//!
//! 1. `suspects` runs the cases on mutants of the accepted solutions (`mutants`), and on any named programs.
//! 2. `bounds` learns the input format, and asks the validator how far each size and value may go.
//! 3. `hunt` tries new inputs (`inputs`) on the suspects that passed, and `slow` seeks the inputs on
//!    which the slow submissions are slowest.
//! 4. `choose` takes a small set of those inputs that fails every suspect caught, and has each of the
//!    `features` that no case had. `placement` stores them, and `findings` says what came of it all.

mod bounds;
mod choose;
mod features;
mod findings;
mod hunt;
mod inputs;
mod mutants;
mod placement;
mod runs;
mod slow;
mod suspects;

use std::fs;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use judge_base::{Fault, clean};
use judge_engine::{Judge, PreparedProblem, Submission};
use judge_model::{CaseOptions, Finding, Program, Task};
use rayon::prelude::*;

use self::bounds::InputSpace;
use self::hunt::CaseHunt;
pub use self::placement::check_folder;
use crate::generators::{Generators, MAX_SIZE};
use crate::oracle::Oracle;
use crate::shrink::{EXAMPLES, example_size};

/// A case of more bytes than this is not read for its format and its features.
const MAX_READ: u64 = 16 << 20;

pub struct StrengthenRequest<'a> {
    /// Programs that the user suspects.
    pub named: &'a [Program],
    pub time: Duration,
    pub seed: u64,
    /// The group to store the new cases in.
    pub save: Option<&'a str>,
}

pub struct StrengthenOutcome {
    pub findings: Vec<Finding>,
    /// How many cases are worth keeping.
    pub new_cases: usize,
}

/// Told what is being done, in words for a progress line.
pub type StatusListener<'a> = &'a (dyn Fn(String) + Sync);

/// Shares out the time. What one step leaves unused goes to those after it.
#[derive(Clone, Copy)]
struct TimeBudget(Instant);

impl TimeBudget {
    /// The deadline of a step that may take this share of the time that is left.
    fn share(self, share: f64) -> Instant {
        let now = Instant::now();
        now + self.0.saturating_duration_since(now).mul_f64(share)
    }
}

fn smallest_first(mut inputs: Vec<Vec<u8>>) -> Vec<Vec<u8>> {
    inputs.sort_by(|a, b| (a.len(), a).cmp(&(b.len(), b)));
    inputs.dedup();
    inputs
}

/// The problem's inputs as programs get them.
fn stored_inputs(prepared: &PreparedProblem) -> Result<Vec<Vec<u8>>> {
    let mut inputs = Vec::new();
    for path in prepared.problem.tests.cases.iter().filter_map(|case| case.input.path()) {
        if path.metadata()?.len() <= MAX_READ {
            let bytes = fs::read(path)?;
            inputs.push(if prepared.problem.rules.clean_input {
                clean::bytes(&bytes)
            } else {
                bytes
            });
        }
    }
    Ok(smallest_first(inputs))
}

/// Inputs from the generator, if there is one: half of them small, and half of any size.
fn generated_inputs(oracle: &Oracle, seed: u64, deadline: Instant) -> Result<Vec<Vec<u8>>> {
    let problem = &oracle.prepared.problem;
    if !problem.tools.has_generator() {
        return Ok(Vec::new());
    }
    let generators = Generators::build(oracle.judge, problem)?;
    let generate = |number: u64| -> Result<Vec<u8>> {
        let size =
            example_size(number / 2, if number.is_multiple_of(2) { 1 } else { MAX_SIZE }, MAX_SIZE);
        let call = generators.call(number, seed + number, size);
        Ok(fs::read(&oracle.draft(|to| call.write_to(oracle.judge, to))?.input)?)
    };
    let in_time = (0..2 * EXAMPLES).take_while(|_| Instant::now() < deadline).par_bridge();
    let inputs = in_time.map(generate).collect::<Result<_>>()?;
    Ok(smallest_first(inputs))
}

fn strengthen_on_workers(
    judge: &Judge,
    prepared: &PreparedProblem,
    request: &StrengthenRequest,
    status: StatusListener,
) -> Result<StrengthenOutcome> {
    let (problem, budget) = (&prepared.problem, TimeBudget(Instant::now() + request.time));
    ensure!(
        !matches!(problem.rules.task, Task::OutputOnly),
        "{} is output-only, so it has no programs to fail",
        problem.meta.name
    );
    if let Some(missing) = prepared.missing_files().next() {
        return Err(Fault::Problem(missing).into());
    }
    let jury = Submission::all_of_jury(prepared);
    let reference = jury.iter().find(|submission| submission.expectation.is_accepted());
    ensure!(
        reference.is_some(),
        "{} has no solver and nothing in submissions/accepted to give the answers",
        problem.meta.name
    );
    status("building".into());
    let reference = reference
        .map(|submission| &submission.program)
        .filter(|_| problem.rules.task.checks_output());
    let options = problem.tests.cases.last().and_then(|case| case.options.as_deref());
    // The validators are asked what the whole problem allows, and not what the last case's subtask does.
    let options = options.map(|options| CaseOptions {
        validator_calls: options
            .validator_calls
            .clone()
            .filter(|_| problem.tests.scoring.is_none()),
        ..options.clone()
    });
    let oracle = Oracle::new(judge, prepared, reference, options.as_ref())?;
    let mut random = fastrand::Rng::with_seed(request.seed);
    let lineup =
        suspects::gather(judge, prepared, &jury, request.named, &mut random, budget, status)?;

    status("learning the input format".into());
    let stored = stored_inputs(prepared)?;
    let generated = generated_inputs(&oracle, request.seed, budget.share(0.1))?;
    status("probing the validator".into());
    let space = InputSpace::explore(&oracle, &stored, &generated, budget.share(0.25))?;

    let mut hunt = CaseHunt::new(&oracle, &lineup, space.as_ref(), &stored, status);
    hunt.search(&generated, &mut random, budget)?;
    let slowest = slow::search(&mut hunt, &mut random, budget.share(0.4))?;
    let chosen = hunt.choose(budget)?;

    let placed =
        request.save.map(|folder| placement::store(&oracle, &chosen, folder)).transpose()?;
    let findings = findings::describe(&hunt, &chosen, &slowest, placed.as_deref());
    Ok(StrengthenOutcome { findings, new_cases: chosen.len() })
}

pub fn strengthen(
    judge: &Judge,
    prepared: &PreparedProblem,
    request: &StrengthenRequest,
    status: StatusListener,
) -> Result<StrengthenOutcome> {
    judge.workers.install(|| strengthen_on_workers(judge, prepared, request, status))
}
