//! Reads the verdict of a checker or interactor, in the testlib, Kattis and CMS protocols.

use std::io::Read;
use std::path::Path;

use super::Judgement;
use crate::model::{Credit, ScorePolicy, Verdict, text};
use crate::process;

/// How much of a tool's message is shown.
pub const MESSAGE_LINES: usize = 8;

/// Less than the whole share is not an accepted answer, but it keeps its credit.
fn scored(credit: Credit, message: String) -> Judgement {
    let is_whole = match credit {
        Credit::Share(share) => share >= 1.0,
        Credit::Points(points) => points > 0.0,
    };
    let verdict = if is_whole { Verdict::Ac } else { Verdict::Wa };
    Judgement { credit: Some(credit), ..Judgement::new(verdict, message) }
}

fn number(text: &str) -> Option<f64> {
    text.split_whitespace().next()?.parse().ok().filter(|number: &f64| number.is_finite())
}

fn read_feedback(folder: &Path, name: &str) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    process::open_untrusted(&folder.join(name))?.take(1 << 16).read_to_end(&mut bytes).ok()?;
    Some(bytes)
}

/// Gives nothing if the exit code is no verdict. `said` is the start of what the tool printed.
pub fn testlib(
    code: i32,
    said: String,
    stderr_tail: &[u8],
    scores: ScorePolicy,
) -> Option<Judgement> {
    let stderr_tail = String::from_utf8_lossy(stderr_tail);
    let after = |start| {
        said.strip_prefix(start)
            .or_else(|| stderr_tail.lines().rev().find_map(|line| line.strip_prefix(start)))
    };
    if let Some(rest) = after("partially correct (") {
        let percent = number(&rest.replace(')', " "))?;
        return Some(scored(Credit::Share((percent / 100.0).clamp(0.0, 1.0)), said));
    }
    let verdict = match code {
        0 => Verdict::Ac,
        1 => Verdict::Wa,
        2 | 4 | 8 => Verdict::Pe,
        7 => {
            let points =
                number(after("points").unwrap_or(&said)).filter(|points| *points >= 0.0)?;
            // Testlib leaves the scale to the judge: unless the problem says, a fraction, or above 1 a percentage.
            let whole = match scores {
                ScorePolicy::OutOf(whole) => whole,
                _ if points > 1.0 => 100.0,
                _ => 1.0,
            };
            let share = (points / whole).min(1.0);
            return Some(scored(Credit::Share(share), said));
        }
        _ => return None,
    };
    Some(Judgement::new(verdict, said))
}

/// Gives nothing if the exit code is no verdict, and an error if the tool wrote a bad score.
pub fn kattis(code: i32, said: String, feedback: &Path) -> Option<Result<Judgement, String>> {
    let verdict = match code {
        42 => Verdict::Ac,
        43 => Verdict::Wa,
        _ => return None,
    };
    let messages =
        ["judgemessage.txt", "teammessage.txt"].map(|name| read_feedback(feedback, name));
    let message = messages
        .iter()
        .flatten()
        .find(|bytes| !bytes.is_empty())
        .map_or(said, |bytes| text::head(bytes, MESSAGE_LINES));
    let [points, share] = ["score.txt", "score_multiplier.txt"].map(|name| {
        read_feedback(feedback, name).map(|bytes| number(&String::from_utf8_lossy(&bytes)))
    });
    let credit = match (points, share) {
        (None, None) => None,
        // An earlier pass may have left the score file.
        _ if verdict != Verdict::Ac => None,
        (Some(Some(points)), None) => Some(Credit::Points(points)),
        (None, Some(Some(share))) if (0.0..=1.0).contains(&share) => Some(Credit::Share(share)),
        _ => {
            return Some(Err(
                "must write one number, to score.txt or (from 0 to 1) to score_multiplier.txt"
                    .into(),
            ));
        }
    };
    Some(Ok(Judgement { credit, ..Judgement::new(verdict, message) }))
}

/// Gives an error if the checker printed no score.
pub fn cms(stdout: &[u8], stderr: &[u8]) -> Result<Judgement, String> {
    let share =
        number(&String::from_utf8_lossy(stdout)).filter(|share| (0.0..=1.0).contains(share));
    let share = share.ok_or_else(|| {
        format!("must print a score from 0 to 1, but printed {:?}", text::head(stdout, 1))
    })?;
    let message = match text::head(
        stderr.split(|&byte| byte == b'\n').next().unwrap_or_default(),
        1,
    )
    .as_str()
    {
        "translate:success" => "the output is right".into(),
        "translate:partial" => "the output is partly right".into(),
        "translate:wrong" => "the output is wrong".into(),
        other => other.to_owned(),
    };
    Ok(scored(Credit::Share(share), message))
}
