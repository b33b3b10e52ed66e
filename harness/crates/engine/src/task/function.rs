//! The submission is a function. A driver, which the builder adds, calls it with the input's lines
//! as JSON arguments, and prints the result as JSON.

use std::fs;

use judge_base::{Fault, clean, encoding, text};
use judge_model::Verdict;
use judge_sandbox::Launcher;

use super::ordinary;
use crate::case_run::{CaseRun, Pass};
use crate::check::json;

const SHOWN_CHARS: usize = 100;
/// How a driver starts the last line of standard error when it has something to explain.
const NOTE: &[u8] = b"\njudge: ";

/// The call as it would be written. An argument that is not JSON is the problem's fault.
fn describe_call(run: &CaseRun, name: &str) -> Result<String, Fault> {
    let input = clean::bytes(&fs::read(run.input)?);
    let mut arguments = Vec::new();
    for (number, line) in (1..).zip(input.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii)) {
        if line.is_empty() {
            continue;
        }
        if let Some(flaw) = json::flaw(line) {
            return Err(Fault::Problem(format!(
                "each line of the input is one argument of {name}, but line {number} {flaw}"
            )));
        }
        arguments.push(text::clip(&encoding::decode(line), SHOWN_CHARS));
    }
    Ok(format!("{name}({})", text::inline(text::clip(&arguments.join(", "), 2 * SHOWN_CHARS))))
}

/// Takes the driver's note off the end of standard error. The submission could write one itself,
/// so it is only ever shown.
fn take_note(stderr: &mut Vec<u8>) -> Option<String> {
    let start = memchr::memmem::rfind(stderr, NOTE)?;
    let note = stderr[start + NOTE.len()..].trim_ascii_end();
    if note.contains(&b'\n') {
        return None;
    }
    let note = text::clip(&text::inline(note), 300);
    stderr.truncate(start);
    Some(note)
}

pub fn run(run: &CaseRun, name: &str, launcher: &mut Launcher) -> Result<Vec<Pass>, Fault> {
    let call = describe_call(run, name)?;
    let mut passes = ordinary::run(&CaseRun { cleans_input: true, ..*run }, launcher)?;
    for Pass { judgement, finished, .. } in &mut passes {
        let Ok(judgement) = judgement else { continue };
        // A recorded result becomes an answer, or is compared with others.
        if let Some(recorded) = run.record
            && judgement.verdict == Verdict::Ac
        {
            let result = fs::read(recorded)?;
            if json::flaw(&result).is_some() {
                judgement.verdict = Verdict::Wa;
                judgement.message = format!("returned no JSON value: {}", text::head(&result, 1));
            }
        }
        if judgement.verdict != Verdict::Ac {
            judgement.message = format!("{call}: {}", judgement.message);
            if let Some(note) = take_note(&mut finished.stderr.tail) {
                judgement.message += &format!("\n{note}");
            }
        }
    }
    Ok(passes)
}
