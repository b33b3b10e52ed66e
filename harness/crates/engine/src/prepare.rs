//! Gets problems ready to judge: builds their tools, makes their generated cases, derives their time
//! limits and proves their tools.

use std::collections::HashMap;

use judge_base::Fault;
use judge_model::{Case, Group, Problem, Program, Protocol, Task};

use crate::check::OutputChecker;
use crate::prepared::{PreparedProblem, Proof};
use crate::score::GroupGraderRunner;
use crate::{
    Build, BuildProfile, BuildRequest, Event, Judge, Listener, calibrate, generate, proof,
};

/// The cases that are not to be run, but whose answers bear on the verdicts of the others.
fn teaching_cases(problem: &Problem) -> &[Case] {
    if problem.rules.learns_from_answers() { &problem.unchosen_cases } else { &[] }
}

/// The programs that must be built before a problem can be judged.
fn build_requests(problem: &Problem) -> Vec<BuildRequest<'_>> {
    let mut requests: Vec<_> =
        problem.rules.tools().map(|(_, tool)| BuildRequest::tool(&tool.program)).collect();
    requests.extend(
        problem.tests.scoring.iter().flat_map(Group::custom_graders).map(BuildRequest::tool),
    );
    let timed_cases =
        problem.timing.derivation.iter().flat_map(|derivation| &derivation.tests.cases);
    for case in problem.tests.cases.iter().chain(timed_cases).chain(teaching_cases(problem)) {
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
    let tester = match &problem.rules.task {
        Task::UnitTests(tests) => Some(judge.builder.tester(&tests.language)?),
        _ => None,
    };
    let mut guards = HashMap::new();
    for (_, tool) in problem.rules.tools().filter(|(_, tool)| tool.protocol == Protocol::Testlib) {
        if let Ok(runnable) = &builds[&tool.program]
            && let Some(guard) = judge.runner.guards.for_tool(runnable)?
        {
            guards.insert(tool.program.clone(), guard);
        }
    }
    let mut prepared = PreparedProblem {
        guards,
        tester,
        is_proving_suite: false,
        checker: Ok(OutputChecker::new(&problem, Vec::new())),
        file_checker: None,
        problem,
        flags: judge.settings.flags.clone(),
        builds,
        group_graders: GroupGraderRunner::new(judge.workers.clone()),
        generated: Vec::new(),
        proof: Proof::default(),
        grader_proofs: Default::default(),
    };
    prepared.set_up_checker();
    proof::prove_channel(judge, &mut prepared)?;
    for made in generate::make_cases(judge, &prepared, &prepared.problem.tests.cases)? {
        prepared.generated.extend(made.entries);
        prepared.problem.tests.cases[made.index] = made.case;
    }
    for made in generate::make_cases(judge, &prepared, teaching_cases(&prepared.problem))? {
        prepared.generated.extend(made.entries);
        prepared.problem.unchosen_cases[made.index] = made.case;
    }
    // The checker must see the answers that have just been made.
    prepared.set_up_checker();
    if let Some(mut derivation) = prepared.problem.timing.derivation.take() {
        for made in generate::make_cases(judge, &prepared, &derivation.tests.cases)? {
            prepared.generated.extend(made.entries);
            derivation.tests.cases[made.index] = made.case;
        }
        let (time, note) = calibrate::derive_time_limit(judge, &prepared, &derivation, listen)?;
        prepared.problem.rules.limits.time = time;
        prepared.problem.notes.push(note);
    }
    proof::prove_tools(judge, &mut prepared, listen)?;
    proof::prove_prelude(judge, &mut prepared)?;
    proof::prove_suite(judge, &mut prepared, listen)?;
    Ok(prepared)
}

/// The tools of all the problems are built together, so that they share the workers.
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
    let mut prepared = Vec::new();
    let programs: Vec<Vec<Program>> = requests
        .iter()
        .map(|requests| requests.iter().map(|request| request.program.clone()).collect())
        .collect();
    for (problem, programs) in problems.into_iter().zip(programs) {
        let own_builds = programs.into_iter().zip(&mut builds).collect();
        prepared.push(prepare_one(judge, problem, own_builds, listen)?);
    }
    Ok(prepared)
}
