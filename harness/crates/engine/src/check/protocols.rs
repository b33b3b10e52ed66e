//! Reads the verdict of a checker or interactor, in the Kattis and CMS protocols.

use std::io::Read;
use std::path::Path;

use judge_base::text;
use judge_model::{Credit, Verdict};

use crate::judgement::Judgement;

/// How much of a tool's message is shown.
pub const MESSAGE_LINES: usize = 8;

/// Less than the whole share is not an accepted answer, but it keeps its credit.
pub fn scored(credit: Credit, message: String) -> Judgement {
    let is_whole = match credit {
        Credit::Share(share) => share >= 1.0,
        Credit::Points(points) => points > 0.0,
    };
    let verdict = if is_whole { Verdict::Ac } else { Verdict::Wa };
    Judgement { credit: Some(credit), ..Judgement::new(verdict, message) }
}

/// Gives an error, worded to follow the tool's name, if the `points` are more than the `whole`.
pub fn share_of(points: f64, whole: f64) -> Result<Credit, String> {
    if !(0.0..=whole + 1e-6).contains(&points) {
        return Err(format!(
            "gave {points} points out of {whole}; give its scale with --full-score N or, if they \
             are a raw score, say which way is better with --objective min or --objective max"
        ));
    }
    Ok(Credit::Share((points / whole).min(1.0)))
}

/// An output that earned a raw score is accepted, however poor the score.
pub fn raw_scored(score: f64, message: String) -> Judgement {
    Judgement { credit: Some(Credit::Points(score)), ..Judgement::new(Verdict::Ac, message) }
}

/// The first word of `text`, if it is a finite number.
pub fn number(text: &str) -> Option<f64> {
    text.split_whitespace().next()?.parse().ok().filter(|number: &f64| number.is_finite())
}

fn read_feedback(folder: &Path, name: &str) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    judge_sandbox::open_untrusted(&folder.join(name))?
        .take(1 << 16)
        .read_to_end(&mut bytes)
        .ok()?;
    Some(bytes)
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
        // Whether a rejected output keeps its points is up to the case's `ScorePolicy`.
        (Some(Some(points)), None) => Some(Credit::Points(points)),
        // An earlier pass may have left the score file.
        _ if verdict != Verdict::Ac => None,
        (None, Some(Some(share))) if (0.0..=1.0).contains(&share) => Some(Credit::Share(share)),
        _ => {
            return Some(Err(
                "must write one number, to score.txt or (from 0 to 1) to score_multiplier.txt"
                    .into(),
            ));
        }
    };
    let [_, for_team] = messages;
    let for_contestant = text::head(&for_team.unwrap_or_default(), MESSAGE_LINES);
    Some(Ok(Judgement { credit, for_contestant, ..Judgement::new(verdict, message) }))
}

/// The number that is alone on the first line of what a tool printed.
pub fn lone_number(stdout: &[u8]) -> Option<f64> {
    let line = stdout.trim_ascii_start().split(|&byte| byte == b'\n').next()?;
    str::from_utf8(line).ok()?.trim().parse().ok()
}

/// The score, if the first line of what a tool printed is one as CMS's checkers give it.
pub fn lone_share(stdout: &[u8]) -> Option<f64> {
    lone_number(stdout).filter(|share| (0.0..=1.0).contains(share))
}

/// Gives an error if the checker printed no score.
pub fn cms(stdout: &[u8], stderr: &[u8]) -> Result<Judgement, String> {
    let share =
        number(&String::from_utf8_lossy(stdout)).filter(|share| (0.0..=1.0).contains(share));
    let share = share.ok_or_else(|| {
        format!("must print a score from 0 to 1, but printed {:?}", text::head(stdout, 1))
    })?;
    let first_line = stderr.split(|&byte| byte == b'\n').next().unwrap_or_default();
    let mut message: String = match text::head(first_line, 1).as_str() {
        "translate:success" => "the output is right".into(),
        "translate:partial" => "the output is partly right".into(),
        "translate:wrong" => "the output is wrong".into(),
        other => other.to_owned(),
    };
    // CMS shows these lines to its administrators, and whoever has the package is one.
    for line in stderr.split(|&byte| byte == b'\n').skip(1).take(8) {
        if let Some(private) = line.strip_prefix(b"ADMIN_MESSAGE:") {
            message += &format!(": {}", text::head(private.trim_ascii(), 1));
        }
    }
    Ok(scored(Credit::Share(share), message))
}

/// Like [`cms`], where any number is a score.
pub fn cms_raw_score(stdout: &[u8], message: String) -> Result<Judgement, String> {
    let score = number(&String::from_utf8_lossy(stdout)).ok_or("must print a score")?;
    Ok(raw_scored(score, message))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(judgement: Result<Judgement, String>) -> String {
        judgement.map_or("error".into(), |Judgement { verdict, message, credit, .. }| {
            format!("{verdict} {credit:?} {message}")
        })
    }

    #[test]
    fn a_kattis_validator_scores_in_its_feedback_folder() {
        for (code, files, expected) in [
            (42, &[][..], "AC None said"),
            (43, &[("judgemessage.txt", ""), ("teammessage.txt", "no")], "WA None no"),
            (42, &[("score.txt", "12.5\n")], "AC Some(Points(12.5)) said"),
            (43, &[("score.txt", "12.5")], "WA Some(Points(12.5)) said"),
            (42, &[("score_multiplier.txt", "0.5")], "AC Some(Share(0.5)) said"),
            (42, &[("score_multiplier.txt", "2")], "error"),
            (42, &[("score.txt", "inf")], "error"),
            (42, &[("score.txt", "1"), ("score_multiplier.txt", "1")], "error"),
        ] {
            let folder = tempfile::tempdir().unwrap();
            for (name, text) in files {
                std::fs::write(folder.path().join(name), text).unwrap();
            }
            assert_eq!(shown(kattis(code, "said".into(), folder.path()).unwrap()), expected);
        }
        assert!(kattis(0, String::new(), "".as_ref()).is_none());
    }

    #[test]
    fn any_points_at_all_are_accepted() {
        let verdicts =
            [0.0, 0.5].map(|points| scored(Credit::Points(points), String::new()).verdict);
        assert_eq!(verdicts, [Verdict::Wa, Verdict::Ac]);
    }

    #[test]
    fn a_cms_checker_prints_a_share() {
        assert_eq!(
            shown(cms(b"1.0\n", b"translate:success\n")),
            "AC Some(Share(1.0)) the output is right"
        );
        assert_eq!(
            shown(cms(b"0.3", b"translate:partial")),
            "WA Some(Share(0.3)) the output is partly right"
        );
        assert_eq!(shown(cms(b"0", b"translate:wrong")), "WA Some(Share(0.0)) the output is wrong");
        assert_eq!(shown(cms(b"0", b"own words\nmore")), "WA Some(Share(0.0)) own words");
        assert_eq!(
            shown(cms(b"0", b"no\nADMIN_MESSAGE: 3, not 4")),
            "WA Some(Share(0.0)) no: 3, not 4"
        );
        assert_eq!(shown(cms(b"1.5", b"")), "error");
        assert_eq!(shown(cms_raw_score(b"-1.5", "m".into())), "AC Some(Points(-1.5)) m");
        assert_eq!(shown(cms_raw_score(b"none", "m".into())), "error");
    }
}
