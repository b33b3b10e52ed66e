//! `strengthen`: finds wrong programs that a problem's cases pass, and new cases that fail them.
//!
//! 1. `screening` runs the cases on mutants of the accepted solutions (`mutants`), and on any named
//!    programs. Those that pass them all are the `suspects`.
//! 2. `space` learns the input format, and `probe` asks the validator for the `bounds` of each size
//!    and value, and for the letters of each word.
//! 3. `search` tries new inputs on the suspects: `extremes`, the generator's, and random `changes`.
//!    `slow` seeks the inputs on which the slow submissions are slowest.
//! 4. `choose` takes a small set of those inputs that fails every suspect caught, and has each of the
//!    `features` that no case had. It adds some for their `variety`. `placement` stores them, and
//!    `findings` words the report.

mod bounds;
mod changes;
mod choose;
mod extremes;
mod features;
mod findings;
mod mutants;
mod placement;
mod probe;
mod progress;
mod runs;
mod screening;
mod search;
mod slow;
mod space;
mod suspects;
mod variety;

use std::fs;
use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};
use judge_base::Fault;
use judge_engine::{Judge, PreparedProblem, Submission};
use judge_model::{Finding, Program, Task};
use rayon::prelude::*;

pub use self::placement::check_folder;
pub use self::progress::StatusListener;
use self::progress::TimeBudget;
use self::search::CaseSearch;
use self::space::InputSpace;
use crate::generators::{EXAMPLE_COUNT, Generators, MAX_SIZE, example_size};
use crate::oracle::{Oracle, read_inputs};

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

fn smallest_first(mut inputs: Vec<Vec<u8>>) -> Vec<Vec<u8>> {
    inputs.sort_by(|a, b| (a.len(), a).cmp(&(b.len(), b)));
    inputs.dedup();
    inputs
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
        Ok(fs::read(&call.run(oracle)?.input)?)
    };
    let in_time = (0..2 * EXAMPLE_COUNT).take_while(|_| Instant::now() < deadline).par_bridge();
    let inputs = in_time.map(generate).collect::<Result<_>>()?;
    Ok(smallest_first(inputs))
}

fn strengthen_on_workers(
    judge: &Judge,
    prepared: &PreparedProblem,
    request: &StrengthenRequest,
    status: StatusListener,
) -> Result<StrengthenOutcome> {
    let (problem, budget) = (&prepared.problem, TimeBudget::until(Instant::now() + request.time));
    ensure!(
        !matches!(problem.rules.task, Task::OutputOnly),
        "{} is output-only, so it has no programs to fail",
        problem.meta.name
    );
    if let Some(missing) = prepared.missing_files().next() {
        return Err(Fault::Problem(missing).into());
    }
    let jury = Submission::all_of_jury(prepared);
    let Some(accepted) = jury.iter().find(|submission| submission.expectation.is_accepted()) else {
        bail!(
            "{} has no solver and nothing in submissions/accepted to give the answers",
            problem.meta.name
        );
    };
    status("building".into());
    let reference = if problem.rules.task.checks_output() { Some(&accepted.program) } else { None };
    let mut options = problem.tests.cases.last().and_then(|case| case.options.as_deref()).cloned();
    // The validators are asked what the whole problem allows, and not what the last case's subtask does.
    if problem.tests.scoring.is_some()
        && let Some(options) = &mut options
    {
        options.validator_calls = None;
    }
    let oracle = Oracle::new(judge, prepared, reference, options.as_ref())?;
    let mut random = fastrand::Rng::with_seed(request.seed);
    let screening =
        screening::screen(judge, prepared, &jury, request.named, &mut random, budget, status)?;

    status("learning the input format".into());
    let paths = problem.tests.cases.iter().filter_map(|case| case.input.path());
    let stored = smallest_first(read_inputs(paths, MAX_READ, problem)?);
    let generated = generated_inputs(&oracle, request.seed, budget.share(0.1))?;
    status("probing the validator".into());
    let mut space = InputSpace::learn(&stored, &generated);
    let mut at_bounds = Vec::new();
    if let Some(space) = &mut space {
        at_bounds = smallest_first(probe::widen_bounds(space, &oracle, budget.share(0.3))?);
    }

    let mut search = CaseSearch::new(&oracle, &screening, space.as_ref(), &stored, status);
    search.run(&generated, &at_bounds, &mut random, budget)?;
    let slowest = slow::find_slowest_inputs(&mut search, &mut random, budget.share(0.4))?;
    let chosen = search.choose(budget)?;

    let placed = match request.save {
        Some(folder) => Some(placement::store(&oracle, &chosen, folder)?),
        None => None,
    };
    let findings = findings::describe(&search, &chosen, &slowest, placed.as_deref());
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
