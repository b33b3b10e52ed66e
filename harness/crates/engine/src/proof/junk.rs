//! The half of a proof in which junk must lose points.

use std::fs;

use judge_base::{Fault, TempDir};
use judge_model::{Case, Channel, Credit, Objective, Program, Source, Task};
use serde::{Deserialize, Serialize};

use super::controls::{Controls, Outcome};
use crate::check::answer_form::{is_only_numbers, misspellings_with_same_signs, read_if_small};
use crate::check::{Manner, lone_share};
use crate::{BuildFailure, BuildProfile, BuildRequest};

pub const TEXT: &[u8] = b"~junk? {not} -data- 7q;\n";
/// So many of the smallest cases are searched for an answer that differs from a case's own.
const OTHER_ANSWERS: usize = 10;

/// What a tool makes of junk.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum JunkFate {
    LosesPoints,
    /// The checker fails what it cannot parse, and accepts all that it can.
    FailsOnlyToParse,
    EarnsAll,
    /// The checker accepts junk, though its message shows that it saw the difference.
    IsNoticedYetEarnsAll,
    /// The checker fails outputs of another form or range, and only remarks on other wrong ones.
    NearMissIsNoticedYetEarnsAll,
    /// Other junk loses points, but to print nothing never does.
    SilenceEarnsAll,
    /// Other junk loses points, but a line of nonsense never does.
    NonsenseEarnsAll,
}

/// What junk has met on the cases that it was tried on.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Tally {
    /// Some junk lost points, and not only because a checker could not parse it.
    is_rejected: bool,
    is_noticed: bool,
    /// A near miss is junk that is likely to pass a checker's tests of form and range.
    near_miss_loses: bool,
    near_miss_is_noticed: bool,
    nonsense_loses: bool,
    silence_loses: bool,
    /// Some answer is not blank. Where all are, an empty output may be right.
    expects_output: bool,
}

impl Tally {
    const ALL_LOSE: Self = Self {
        is_rejected: true,
        is_noticed: false,
        near_miss_loses: true,
        near_miss_is_noticed: false,
        nonsense_loses: true,
        silence_loses: true,
        expects_output: true,
    };

    fn is_complete(self) -> bool {
        self.is_rejected && self.nonsense_loses && self.silence_loses && !self.excuses_near_misses()
    }

    fn excuses_near_misses(self) -> bool {
        self.near_miss_is_noticed && !self.near_miss_loses
    }

    fn fate(self, objective: Option<Objective>) -> JunkFate {
        // Under raw scores, an output that does nothing may be valid and as good as the answer.
        if self.is_rejected && objective.is_some() {
            JunkFate::LosesPoints
        } else if !self.is_rejected && self.is_noticed {
            JunkFate::IsNoticedYetEarnsAll
        } else if !self.is_rejected && !self.nonsense_loses && !self.silence_loses {
            JunkFate::EarnsAll
        } else if self.expects_output && !self.silence_loses {
            JunkFate::SilenceEarnsAll
        } else if !self.is_rejected && (self.nonsense_loses || objective.is_some()) {
            JunkFate::FailsOnlyToParse
        } else if !self.nonsense_loses {
            JunkFate::NonsenseEarnsAll
        } else if self.excuses_near_misses() {
            JunkFate::NearMissIsNoticedYetEarnsAll
        } else {
            JunkFate::LosesPoints
        }
    }
}

/// Where junk comes from.
pub enum Junk {
    /// Outputs, which the checker is asked about.
    Outputs,
    /// Two programs that a tool talks to: one says nonsense, and one nothing.
    Talkers,
    /// A program that is run as a submission.
    Program(Box<Program>),
}

/// A program that runs `speech` and then listens, so that no closed pipe ends its partner.
pub fn talker(task: &Task, speech: &str) -> Program {
    let has_fifos = matches!(task, Task::Communication(task) if task.channel == Channel::Fifo);
    let opening = if has_fifos { r#"exec < "$1" > "$2"; "# } else { "" };
    let line = format!("{opening}trap '' PIPE; {speech} exec >&-; cat > /dev/null; exit 0");
    Program::new("junk", Source::Command(line))
}

fn as_fault(failure: BuildFailure) -> Fault {
    Fault::Machine(failure.message().into())
}

/// Whether `junk` earned less than a `right` output does.
fn loses_points(junk: &Outcome, right: Option<&Outcome>, objective: Option<Objective>) -> bool {
    match (junk.credit, right.and_then(Outcome::points)) {
        _ if !junk.earns_anything => true,
        (None, _) => false,
        (Some(Credit::Share(share)), _) => share < 1.0,
        (Some(Credit::Points(_)), None) => true,
        (Some(Credit::Points(points)), Some(whole)) if objective == Some(Objective::Min) => {
            points != whole
        }
        (Some(Credit::Points(points)), Some(whole)) => points < whole || points <= 0.0,
    }
}

/// Whether two messages differ by more than the numbers that they quote.
fn tell_apart(one: &str, other: &str) -> bool {
    let letters = |text: &str| text.chars().filter(|c| c.is_alphabetic()).collect::<String>();
    lone_share(one.as_bytes()) != lone_share(other.as_bytes()) || letters(one) != letters(other)
}

/// The answer with each digit changed, or if it has none, another of the problem's answers.
fn near_miss(controls: &Controls, answer: &[u8]) -> Result<Option<Vec<u8>>, Fault> {
    if answer.iter().any(u8::is_ascii_digit) {
        return Ok(misspellings_with_same_signs(answer).into_iter().next());
    }
    for path in controls.cases.iter().filter_map(|case| case.answer.path()).take(OTHER_ANSWERS) {
        if let Some(other) = read_if_small(path)?
            && other.trim_ascii() != answer.trim_ascii()
        {
            return Ok(Some(other));
        }
    }
    Ok(None)
}

/// Tries on one case the kinds of junk that have yet to lose points.
fn try_outputs(
    controls: &Controls,
    case: &Case,
    right: Option<&Outcome>,
    mut tally: Tally,
) -> Result<Tally, Fault> {
    let objective = controls.prepared.problem.rules.objective;
    let (mut parsable, mut near, mut wants_numbers) = (Vec::new(), None, false);
    if let Some(path) = case.answer.path() {
        let answer = read_if_small(path)?;
        tally.expects_output |= answer.as_ref().is_none_or(|text| !text.trim_ascii().is_empty());
        wants_numbers = objective.is_none() && answer.as_deref().is_some_and(is_only_numbers);
        if let Some(answer) = answer {
            // A minus would fail many a checker's test of form, which proves nothing.
            parsable = misspellings_with_same_signs(&answer);
            if objective.is_none() {
                near = near_miss(controls, &answer)?;
            }
        }
    }
    for output in near.iter().chain(parsable.iter().filter(|one| near.as_ref() != Some(one))) {
        let is_near = near.as_ref() == Some(output);
        if tally.is_rejected && (tally.near_miss_loses || !is_near) {
            break;
        }
        let outcome = controls.check(case, Some(output))?;
        // A checker that hangs is not waited for again.
        if outcome.manner == Manner::PassedLimit {
            return Ok(Tally::ALL_LOSE);
        }
        let loses = loses_points(&outcome, right, objective);
        let is_noticed = right.is_some_and(|right| tell_apart(&right.message, &outcome.message));
        tally.is_rejected |= loses;
        tally.is_noticed |= is_noticed;
        tally.near_miss_loses |= is_near && loses;
        tally.near_miss_is_noticed |= is_near && is_noticed;
    }
    for (output, has_lost) in [(TEXT, &mut tally.nonsense_loses), (b"", &mut tally.silence_loses)] {
        if *has_lost && tally.is_rejected {
            continue;
        }
        let outcome = controls.check(case, Some(output))?;
        if loses_points(&outcome, right, objective) {
            *has_lost = true;
            let only_fails_to_parse = outcome.manner == Manner::Crashed || wants_numbers;
            tally.is_rejected |= !only_fails_to_parse || parsable.is_empty();
        }
    }
    Ok(tally)
}

/// Whether the program loses points on any case.
fn try_program(
    controls: &Controls,
    program: &Program,
    right: &[Option<Outcome>],
) -> Result<bool, Fault> {
    let request = BuildRequest::submission(program, &controls.prepared.problem);
    let digest = controls.judge.builder.request_digest(request).map_err(as_fault)?;
    controls.remembered(&("junk program loses", digest), || {
        let error = match build_and_run(controls, program, right)? {
            Ok(loses) => return Ok(loses),
            Err(error) => error,
        };
        // That an empty source does not link says nothing of what the grader does with a result.
        let Some(grader) = controls.judge.builder.grader_of(request).map_err(as_fault)? else {
            return Ok(true);
        };
        let row = &controls.judge.settings.languages[&grader.language];
        let (stubs, folder) = (grader.stubs(&error, row), TempDir::new()?);
        for stub in &stubs {
            let path = folder.path().join("empty").with_extension(&grader.extension);
            fs::write(&path, stub)?;
            let stub = Program { source: Source::Path(path), ..program.clone() };
            if build_and_run(controls, &stub, right)?.unwrap_or(true) {
                return Ok(true);
            }
        }
        Ok(stubs.is_empty())
    })
}

/// Whether the program loses points on any case, or else its compile error.
fn build_and_run(
    controls: &Controls,
    program: &Program,
    right: &[Option<Outcome>],
) -> Result<Result<bool, String>, Fault> {
    let (builder, problem) = (&controls.judge.builder, &controls.prepared.problem);
    let request = BuildRequest::submission(program, problem);
    let runnable = match builder.build(request, BuildProfile::Release) {
        Ok(runnable) => runnable,
        Err(failure @ BuildFailure::Rejected(_)) => return Ok(Err(failure.message().into())),
        Err(BuildFailure::Fault(fault)) => return Err(fault),
        Err(failure) => return Err(as_fault(failure)),
    };
    Ok(Ok(controls.cases.iter().enumerate().any(|(at, case)| {
        let right = right.get(at).and_then(Option::as_ref);
        loses_points(&controls.run(&runnable, case), right, problem.rules.objective)
    })))
}

/// Adds to the `tally` one case after another, until each kind of junk has lost points. `right` is
/// what a right output earns on each of the first cases, where that is known.
fn try_cases(
    controls: &Controls,
    junk: &Junk,
    right: &[Option<Outcome>],
    mut tally: Tally,
) -> Result<Tally, Fault> {
    match junk {
        Junk::Outputs => controls.remembered(&("junk outputs", tally), move || {
            for (at, case) in controls.cases.iter().enumerate() {
                tally = try_outputs(controls, case, right.get(at).and_then(Option::as_ref), tally)?;
                if tally.is_complete() {
                    break;
                }
            }
            Ok(tally)
        }),
        Junk::Talkers => {
            let task = &controls.prepared.problem.rules.task;
            let loses = |speech| try_program(controls, &talker(task, speech), right);
            tally.nonsense_loses =
                tally.nonsense_loses || loses("yes -- -987654321 | head -n 200;")?;
            tally.silence_loses = tally.silence_loses || loses("")?;
            let has_raw_scores = controls.prepared.problem.rules.objective.is_some();
            let is_rejected = tally.nonsense_loses || (tally.silence_loses && !has_raw_scores);
            Ok(Tally { is_rejected, expects_output: true, ..tally })
        }
        Junk::Program(program) if try_program(controls, program, right)? => Ok(Tally::ALL_LOSE),
        Junk::Program(_) => Ok(tally),
    }
}

/// Gives nothing if junk lost no points, but could not be tried on all of the problem's cases.
pub fn try_junk(
    controls: &Controls,
    junk: &Junk,
    right: &[Option<Outcome>],
) -> Result<Option<JunkFate>, Fault> {
    let Controls { judge, prepared, .. } = controls;
    let (objective, unchosen) =
        (prepared.problem.rules.objective, &prepared.problem.unchosen_cases);
    let tally = try_cases(controls, junk, right, Tally::default())?;
    let fate = tally.fate(objective);
    if fate == JunkFate::LosesPoints || unchosen.is_empty() {
        return Ok(Some(fate));
    }
    // The chosen cases may be just those on which any output is right.
    let others = Controls::new(judge, prepared, unchosen)?;
    let fate = try_cases(&others, junk, &[], tally)?.fate(objective);
    if fate == JunkFate::LosesPoints {
        others.keep()?;
    } else if unchosen.iter().flat_map(Case::files).any(|file| file.recipe().is_some()) {
        return Ok(None);
    }
    Ok(Some(fate))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_quoted_number_is_no_sign_that_junk_was_noticed() {
        assert!(!tell_apart("ok, 12 moves", "ok, -712 moves"));
        assert!(tell_apart("Correct", "Wrong") && tell_apart("1.0", "0.0"));
    }
}
