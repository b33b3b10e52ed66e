//! The half of a proof in which junk must lose points.

use judge_base::{Fault, Size, read};
use judge_model::{Case, Channel, Credit, Objective, Program, Source, Task};
use serde::{Deserialize, Serialize};

use super::controls::{Controls, Outcome};
use crate::check::{Manner, lone_share};
use crate::{BuildFailure, BuildProfile, BuildRequest};

pub const TEXT: &[u8] = b"~junk? {not} -data- 7q;\n";
/// A larger answer is not made into junk.
const MAX_ANSWER: Size = Size::mib(1);

/// What a tool makes of junk.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum JunkFate {
    LosesPoints,
    /// The checker crashes on what it cannot parse, and accepts all that it can.
    FailsOnlyToParse,
    EarnsAll,
    /// The checker accepts junk, though its message shows that it saw the difference.
    IsNoticedYetEarnsAll,
}

/// Where junk comes from.
pub enum Junk {
    /// Outputs, which the checker is asked about.
    Outputs,
    /// A program that is run as a submission.
    Program(Box<Program>),
}

impl Junk {
    /// A program that talks nonsense and then listens, so that no closed pipe ends its partner.
    pub fn talker(task: &Task) -> Self {
        let has_fifos = matches!(task, Task::Communication(task) if task.channel == Channel::Fifo);
        let opening = if has_fifos { r#"exec < "$1" > "$2"; "# } else { "" };
        let line = format!(
            "{opening}trap '' PIPE; yes -- -987654321 | head -n 200; exec >&-; cat > /dev/null; exit 0"
        );
        Self::Program(Program::new("junk", Source::Command(line)).into())
    }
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

/// Wrong outputs in the answer's own form, which a checker can parse.
fn misspellings(answer: &[u8]) -> Vec<Vec<u8>> {
    let mut variants = Vec::new();
    if answer.iter().any(u8::is_ascii_digit) {
        let with_digits = |change: &dyn Fn(&[u8]) -> Vec<u8>| {
            let runs = answer.chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
            let changed =
                runs.map(|run| if run[0].is_ascii_digit() { change(run) } else { run.to_vec() });
            changed.collect::<Vec<_>>().concat()
        };
        let next = |digit: &u8| if *digit == b'9' { b'1' } else { digit + 1 };
        variants.push(with_digits(&|digits| digits.iter().map(next).collect()));
        variants.push(with_digits(&|_| b"0".to_vec()));
        variants.push(with_digits(&|digits| [b"-7", digits].concat()));
    } else {
        let next = |byte: &u8| match byte {
            b'z' | b'Z' => byte - 25,
            _ if byte.is_ascii_alphabetic() => byte + 1,
            _ => *byte,
        };
        variants.push(answer.iter().map(next).collect());
    }
    variants.retain(|variant| variant != answer);
    variants
}

/// Whether two messages differ by more than the numbers that they quote.
fn tell_apart(one: &str, other: &str) -> bool {
    let letters = |text: &str| text.chars().filter(|c| c.is_alphabetic()).collect::<String>();
    lone_share(one.as_bytes()) != lone_share(other.as_bytes()) || letters(one) != letters(other)
}

fn try_outputs(
    controls: &Controls,
    case: &Case,
    right: Option<&Outcome>,
) -> Result<JunkFate, Fault> {
    let objective = controls.prepared.problem.rules.objective;
    let mut parsable = Vec::new();
    if let Some(path) = case.answer.path() {
        let answer = read::start(path, MAX_ANSWER.0)?;
        if (answer.len() as u64) < MAX_ANSWER.0 {
            parsable = misspellings(&answer);
        }
    }
    let mut fate = JunkFate::EarnsAll;
    for output in &parsable {
        let outcome = controls.check(case, Some(output))?;
        if loses_points(&outcome, right, objective) {
            return Ok(JunkFate::LosesPoints);
        } else if right.is_some_and(|right| tell_apart(&right.message, &outcome.message)) {
            fate = JunkFate::IsNoticedYetEarnsAll;
        }
    }
    for output in [TEXT, b""] {
        let outcome = controls.check(case, Some(output))?;
        if !loses_points(&outcome, right, objective) {
            continue;
        } else if outcome.manner != Manner::Crashed || parsable.is_empty() {
            return Ok(JunkFate::LosesPoints);
        } else if fate == JunkFate::EarnsAll {
            fate = JunkFate::FailsOnlyToParse;
        }
    }
    Ok(fate)
}

/// Tries junk on one case after another until it loses points. `right` is what a right output
/// earns on each of the first cases, where that is known.
fn try_cases(
    controls: &Controls,
    junk: &Junk,
    right: &[Option<Outcome>],
) -> Result<JunkFate, Fault> {
    let (builder, problem) = (&controls.judge.builder, &controls.prepared.problem);
    let right = |at: usize| right.get(at).and_then(Option::as_ref);
    let Junk::Program(program) = junk else {
        return controls.remembered(&"junk outputs", || {
            let mut fates = Vec::new();
            for (at, case) in controls.cases.iter().enumerate() {
                match try_outputs(controls, case, right(at))? {
                    JunkFate::LosesPoints => return Ok(JunkFate::LosesPoints),
                    fate => fates.push(fate),
                }
            }
            Ok(overall(&fates))
        });
    };
    let request = BuildRequest::submission(program, problem);
    let as_fault = |failure: BuildFailure| Fault::Machine(failure.message().into());
    let digest = builder.request_digest(request).map_err(as_fault)?;
    controls.remembered(&("junk program", digest), || {
        let runnable = match builder.build(request, BuildProfile::Release) {
            Ok(runnable) => runnable,
            Err(BuildFailure::Rejected(_)) => return Ok(JunkFate::LosesPoints),
            Err(BuildFailure::Fault(fault)) => return Err(fault),
            Err(failure) => return Err(as_fault(failure)),
        };
        for (at, case) in controls.cases.iter().enumerate() {
            if loses_points(&controls.run(&runnable, case), right(at), problem.rules.objective) {
                return Ok(JunkFate::LosesPoints);
            }
        }
        Ok(JunkFate::EarnsAll)
    })
}

/// The fate of junk on a problem, from its fates on the cases.
fn overall(fates: &[JunkFate]) -> JunkFate {
    let by_weight =
        [JunkFate::LosesPoints, JunkFate::IsNoticedYetEarnsAll, JunkFate::FailsOnlyToParse];
    by_weight.into_iter().find(|fate| fates.contains(fate)).unwrap_or(JunkFate::EarnsAll)
}

/// Gives nothing if junk lost no points, but could not be tried on all of the problem's cases.
pub fn try_junk(
    controls: &Controls,
    junk: &Junk,
    right: &[Option<Outcome>],
) -> Result<Option<JunkFate>, Fault> {
    let Controls { judge, prepared, .. } = controls;
    let (fate, unchosen) = (try_cases(controls, junk, right)?, &prepared.problem.unchosen_cases);
    if fate == JunkFate::LosesPoints || unchosen.is_empty() {
        return Ok(Some(fate));
    }
    // The chosen cases may be just those on which any output is right.
    let others = Controls::new(judge, prepared, unchosen)?;
    let fate = overall(&[fate, try_cases(&others, junk, &[])?]);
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
    fn junk_keeps_the_answers_form_and_never_is_the_answer() {
        let junk = |answer: &str| {
            let variants = misspellings(answer.as_bytes()).into_iter();
            variants.map(|bytes| String::from_utf8(bytes).unwrap()).collect::<Vec<_>>()
        };
        assert_eq!(junk("YES 19\n0"), ["YES 21\n1", "YES 0\n0", "YES -719\n-70"]);
        assert_eq!(junk("0"), ["1", "-70"]);
        assert_eq!(junk("Za z"), ["Ab a"]);
        assert!(junk("#.\n").is_empty());
    }

    #[test]
    fn a_quoted_number_is_no_sign_that_junk_was_noticed() {
        assert!(!tell_apart("ok, 12 moves", "ok, -712 moves"));
        assert!(tell_apart("Correct", "Wrong") && tell_apart("1.0", "0.0"));
    }
}
