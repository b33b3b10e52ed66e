//! Finds how a task's stub talks to its manager, where the package does not say, by running the solver each way.

use std::fs;

use judge_base::{Digest, Fault, TempDir};
use judge_model::{Case, CaseFile, Channel, Task, Verdict};

use crate::{BuildProfile, BuildRequest, Judge, PreparedProblem, RunOptions, Runnable, generate};

/// The name of the one file in a cache entry.
const FILE: &str = "way";

/// A channel, and whether a lone copy of the submission is given its number.
type Way = (Channel, bool);

fn use_way(prepared: &mut PreparedProblem, way: Way) {
    if let Task::Communication(task) = &mut prepared.problem.rules.task {
        (task.channel, task.always_numbered) = way;
    }
}

/// The first of the `ways` in which the solver earns something on the first case.
fn working_way(
    judge: &Judge,
    prepared: &mut PreparedProblem,
    solver: &Runnable,
    ways: &[Way],
) -> Result<Option<Way>, Fault> {
    let Some(mut case) = prepared.problem.tests.cases.first().cloned() else { return Ok(None) };
    // The solver cannot make an answer before it can talk.
    if case.answer.recipe().is_some() {
        case.answer = CaseFile::Missing(String::new());
    }
    let made = generate::make_cases(judge, prepared, std::slice::from_ref(&case))?;
    let case: &Case = made.first().map_or(&case, |made| &made.case);
    let scratch = TempDir::new()?;
    for &way in ways {
        use_way(prepared, way);
        let output = scratch.path().join("output");
        let result =
            judge.runner.run_or_record(prepared, solver, case, RunOptions::default(), &output);
        if result.verdict == Verdict::Skip || result.earns_anything() {
            return Ok(Some(way));
        }
    }
    Ok(None)
}

/// The way that an earlier command found, or else the one that is found now.
fn proved_way(
    judge: &Judge,
    prepared: &mut PreparedProblem,
    ways: &[Way],
) -> Result<Option<Way>, Fault> {
    let Some(solver) = &prepared.problem.jury.solver else { return Ok(None) };
    let request = BuildRequest::submission(solver, &prepared.problem);
    let Ok(solver) = judge.builder.build(request, BuildProfile::Release) else { return Ok(None) };
    let key = Digest::of(
        "channel",
        &(&solver.fingerprint, prepared.tools_fingerprint(&judge.builder)?, ways),
    )?;
    let kept = judge.cache.get(&key).and_then(|entry| fs::read(entry.path().join(FILE)).ok());
    if let Some(way) = kept.and_then(|kept| serde_json::from_slice(&kept).ok()) {
        return Ok(Some(way));
    }
    let Some(way) = working_way(judge, prepared, &solver, ways)? else { return Ok(None) };
    let json = serde_json::json!(way).to_string();
    judge.cache.put::<Fault>(&key, |folder| Ok(fs::write(folder.join(FILE), &json)?))?;
    Ok(Some(way))
}

/// If the solver works in no way, the task keeps the one that its own system would use.
pub fn prove_channel(judge: &Judge, prepared: &mut PreparedProblem) -> Result<(), Fault> {
    let Task::Communication(task) = &prepared.problem.rules.task else { return Ok(()) };
    if !task.is_channel_open || prepared.fault().is_some() {
        return Ok(());
    }
    let (usual, is_numbered) = (task.channel, task.always_numbered);
    let other = if usual == Channel::Fifo { Channel::Stdio } else { Channel::Fifo };
    let mut ways = vec![(usual, is_numbered), (other, is_numbered)];
    if task.processes == 1 {
        ways.extend([(usual, !is_numbered), (other, !is_numbered)]);
    }
    let proved = proved_way(judge, prepared, &ways)?;
    use_way(prepared, proved.unwrap_or(ways[0]));
    if proved.is_none() {
        let how =
            if usual == Channel::Fifo { "through FIFOs" } else { "on their standard streams" };
        let note = format!(
            "no solution of {} shows how submissions reach its manager, so they talk {how}; --channel chooses",
            prepared.problem.meta.name
        );
        prepared.problem.notes.push(note);
    }
    Ok(())
}
