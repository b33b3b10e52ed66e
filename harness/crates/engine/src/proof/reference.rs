//! The half of a proof in which something that is right must pass.

use judge_base::Fault;
use judge_model::{Problem, Program, Verdict};

use super::controls::{Controls, Outcome, fingerprint};
use crate::check::Manner;
use crate::prepared::Doubt;
use crate::{BuildFailure, BuildProfile, BuildRequest, Runnable};

/// No more references than this are tried, so that a broken tool is not waited for at length.
pub const MAX_REFERENCES: usize = 3;
/// A reference is tried on this many cases first. A command that gives no marks stops there.
pub const FIRST_CASES: usize = 3;

/// A reference that did not pass.
pub struct Setback {
    pub label: String,
    /// The place of its case among the controls', unless it did not build.
    pub case: Option<usize>,
    pub verdict: Verdict,
    /// What it got, worded to follow its name.
    pub description: String,
}

/// What the answers and the references earned.
pub struct Evidence {
    /// For each of the controls' cases, the best that was earned, if anything was.
    pub right: Vec<Option<Outcome>>,
    pub setbacks: Vec<Setback>,
}

/// The programs that must pass, the likeliest first. A solver that is not filed as accepted counts
/// only where marks are given: elsewhere it is the program that the user is still writing.
pub fn references(problem: &Problem, is_binding: bool) -> Vec<&Program> {
    let jury = &problem.jury;
    let accepted = jury.submissions.iter().filter(|filed| filed.expectation.is_accepted());
    let mut programs: Vec<_> = accepted.map(|filed| &filed.program).collect();
    if let Some(solver) = &jury.solver {
        let is_filed = jury.submissions.iter().any(|filed| filed.program.source == solver.source);
        programs.sort_by_key(|program| program.source != solver.source);
        if is_binding && !is_filed {
            programs.insert(0, solver);
        }
    }
    programs
}

impl Evidence {
    pub fn new(controls: &Controls) -> Self {
        let count = controls.cases.len();
        Self { right: vec![None; count], setbacks: Vec::new() }
    }

    pub fn add(&mut self, at: usize, outcome: &Outcome) {
        let known = &self.right[at];
        let is_better = known.as_ref().is_none_or(|known| match outcome.points() {
            Some(points) => known.points().is_some_and(|known| points > known),
            None => outcome.credit.is_none(),
        });
        if outcome.earns_anything && is_better {
            self.right[at] = Some(outcome.clone());
        }
    }

    /// The places of the cases on which nothing has passed.
    pub fn unproven(&self) -> Vec<usize> {
        (0..self.right.len()).filter(|&at| self.right[at].is_none()).collect()
    }

    /// The first setback with one of these verdicts that nothing else made up for. Where a case may
    /// be failed at a price, the jury's solutions may fail one too, so there all must have failed.
    pub fn decisive_setback(&self, problem: &Problem, verdicts: &[Verdict]) -> Option<&Setback> {
        let has_passed = self.right.iter().any(Option::is_some);
        if has_passed && problem.tests.scoring.is_some() {
            return None;
        }
        self.setbacks.iter().find(|setback| {
            verdicts.contains(&setback.verdict)
                && setback.case.map_or(!has_passed, |at| self.right[at].is_none())
        })
    }

    /// The doubt that is left about `tool` on the cases where nothing has passed.
    pub fn doubt(&self, controls: &Controls, tool: &str) -> Doubt {
        let is_open = |setback: &&Setback| setback.case.is_none_or(|at| self.right[at].is_none());
        let setback = self.setbacks.iter().find(is_open);
        let text = match setback {
            Some(Setback { label, description, .. }) => {
                let description = description.lines().next().unwrap_or_default();
                format!("{tool} is unproven, as the reference {label} {description}")
            }
            None => format!("{tool} has no reference to prove it"),
        };
        Doubt { text, is_suspicion: setback.is_some(), cases: controls.names_of(&self.unproven()) }
    }

    /// Runs references on the cases where nothing has passed, and on those that are also `wanted`.
    pub fn add_references(
        &mut self,
        controls: &Controls,
        references: &[&Program],
        mut wanted: Vec<usize>,
    ) -> Result<(), Fault> {
        let Controls { judge, prepared, .. } = controls;
        let mut tried = 0;
        for reference in references {
            wanted.extend(self.unproven());
            wanted.sort_unstable();
            wanted.dedup();
            if wanted.is_empty() || tried == MAX_REFERENCES {
                break;
            }
            let request = BuildRequest::submission(reference, &prepared.problem);
            let runnable = match judge.builder.build(request, BuildProfile::Release) {
                Ok(runnable) => runnable,
                Err(failure @ BuildFailure::Rejected(_)) => {
                    tried += 1;
                    self.setbacks.push(Setback {
                        label: reference.label.clone(),
                        case: None,
                        verdict: Verdict::Ce,
                        description: format!("does not build: {}", failure.message()),
                    });
                    continue;
                }
                // This machine cannot run it, which says nothing of the tools.
                Err(_) => continue,
            };
            tried += 1;
            let what = ("reference", fingerprint(judge, &runnable)?, &wanted);
            let outcomes = controls.remembered(&what, || run(controls, &runnable, &wanted))?;
            for (&at, outcome) in wanted.iter().zip(&outcomes) {
                self.add(at, outcome);
                if !outcome.earns_anything {
                    let case = &controls.cases[at].name;
                    self.setbacks.push(Setback {
                        label: reference.label.clone(),
                        case: Some(at),
                        verdict: outcome.verdict,
                        description: format!("fails {case} with {}", outcome.describe()),
                    });
                }
            }
            if !outcomes.is_empty() && outcomes.iter().all(|outcome| outcome.earns_anything) {
                break;
            }
        }
        Ok(())
    }
}

/// The reference's outcomes on the first of the `wanted` cases, or on them all.
fn run(controls: &Controls, reference: &Runnable, wanted: &[usize]) -> Result<Vec<Outcome>, Fault> {
    let run_one = |&at: &usize| {
        let outcome = controls.run(reference, &controls.cases[at]);
        // A solution that draws on chance may fail once.
        if !outcome.earns_anything && outcome.manner == Manner::Deliberate {
            return Ok::<_, Fault>(controls.run(reference, &controls.cases[at]));
        }
        Ok(outcome)
    };
    let (first, rest) = wanted.split_at(wanted.len().min(FIRST_CASES));
    let mut outcomes = controls.judge.workers.try_map(first, run_one)?;
    let has_crashed = outcomes.iter().any(|outcome| outcome.verdict == Verdict::Je);
    if has_crashed && reference.check_toolchain().is_err() {
        return Ok(Vec::new());
    }
    // Points must be measured on every case, whatever the command.
    let goes_on = if controls.judge.settings.proofs.is_binding {
        outcomes.iter().any(|outcome| outcome.earns_anything)
    } else {
        controls.prepared.problem.rules.objective.is_none()
            && outcomes.iter().any(|outcome| outcome.points().is_some())
    };
    if goes_on {
        outcomes.extend(controls.judge.workers.try_map(rest, run_one)?);
    }
    Ok(outcomes)
}
