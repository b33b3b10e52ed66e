//! Reads the verdict of a checker or interactor in testlib's protocol.
//!
//! The exit code decides. Only a code that announces a score lets the tool's words be read as one,
//! and even then the words may quote the submission, so a quoted score never wins.

use judge_model::{Credit, Objective, ScorePolicy, Verdict};

use super::protocols::{number, raw_scored, scored, share_of};
use crate::judgement::Judgement;

/// The exit code that announces `points P`.
pub const POINTS: i32 = 7;
/// Built for TESTSYS, testlib adds this to the exit code of a partial result.
const TESTSYS_OFFSET: i32 = 50;

/// What a tool that has ended left behind.
pub struct TestlibReply<'a> {
    pub code: i32,
    /// All that is known of what the tool printed.
    pub printed: &'a str,
    /// The start of that, for showing.
    pub message: String,
    /// Whether the submission's output holds these words.
    pub is_quoted: &'a dyn Fn(&str) -> bool,
    /// The scale of its points, on a case that has none of its own.
    pub full_score: Option<f64>,
}

/// What testlib's `quitpi` prints in place of a number of points.
pub fn points_info(printed: &str) -> Option<&str> {
    let rest = printed.lines().find_map(|line| line.strip_prefix("points points_info="))?;
    rest.split(' ').next()
}

/// The number in a message that starts with `points P`.
pub fn leading_points(printed: &str) -> Option<f64> {
    number(printed.lines().next()?.strip_prefix("points ")?)
}

impl TestlibReply<'_> {
    /// The numbers that follow `prefix` at the start of a line, each with the words that state it.
    fn stated<'a>(&'a self, prefix: &'a str) -> impl Iterator<Item = (f64, &'a str)> {
        self.printed.lines().filter_map(move |line| {
            let rest = line.strip_prefix(prefix)?.trim_start();
            let digits = rest.split([' ', '\t', ')']).next()?;
            Some((number(digits)?, &line[..line.len() - rest.len() + digits.len()]))
        })
    }

    /// Testlib's `_pc(N)` prints `partially correct (N)` and exits with N.
    fn percentage(&self) -> Option<f64> {
        let is_verdict = matches!(self.code, 0..=4 | POINTS | 8);
        self.stated("partially correct (").find_map(|(percent, words)| {
            let matches_code =
                [0, TESTSYS_OFFSET].iter().any(|offset| f64::from(self.code - offset) == percent);
            let is_own = self.printed.starts_with(words) && !(self.is_quoted)(words);
            let counts = if is_verdict {
                is_own && (matches_code || matches!(self.code, 0 | POINTS))
            } else {
                matches_code || is_own
            };
            counts.then_some(percent)
        })
    }

    fn points(&self, objective: Objective) -> Option<f64> {
        let bare = self.stated("").next().filter(|(_, words)| self.printed.starts_with(words));
        let mut stated: Vec<_> = self.stated("points").collect();
        // A number that starts the message is the score, unless the tool itself also said "points".
        if stated.iter().all(|(_, words)| (self.is_quoted)(words)) {
            stated.extend(bare);
        }
        worst(stated.into_iter().map(|(points, _)| points), objective)
    }

    /// Like [`Self::judgement`], where points are a raw score. A tool that exits with 0 may give
    /// one as `Score = N`.
    pub fn raw_score(
        self,
        stdout: &str,
        objective: Objective,
    ) -> Option<Result<Judgement, String>> {
        if self.code == POINTS {
            return Some(Ok(raw_scored(self.points(objective)?, self.message)));
        }
        let both = if stdout == self.printed {
            stdout.to_owned()
        } else {
            format!("{}\n{stdout}", self.printed)
        };
        let lines = || both.lines().map(str::trim).filter(|line| !line.is_empty());
        let stated = || {
            lines().filter_map(|line| {
                number(line.strip_prefix("Score")?.trim_start().strip_prefix(['=', ':'])?)
            })
        };
        if self.code != 0 {
            return self.judgement(ScorePolicy::Unbounded);
        }
        match worst(stated(), objective) {
            // AtCoder's scorers reject an output with a score of 0 and a reason.
            Some(_) if stated().any(|score| score == 0.0) && lines().count() > 1 => {
                Some(Ok(Judgement::new(Verdict::Wa, self.message)))
            }
            Some(score) => Some(Ok(raw_scored(score, self.message))),
            None => self.judgement(ScorePolicy::Unbounded),
        }
    }

    /// Gives nothing if the exit code is no verdict, and an error if the score cannot be used.
    pub fn judgement(self, policy: ScorePolicy) -> Option<Result<Judgement, String>> {
        if let Some(percent) = self.percentage() {
            return Some(Ok(scored(
                Credit::Share((percent / 100.0).clamp(0.0, 1.0)),
                self.message,
            )));
        }
        let verdict = match self.code {
            0 => Verdict::Ac,
            1 => Verdict::Wa,
            2 | 4 | 8 => Verdict::Pe,
            POINTS => {
                let points = self.points(Objective::Max).filter(|points| *points >= 0.0)?;
                return Some(
                    credit(points, policy, self.full_score)
                        .map(|credit| scored(credit, self.message)),
                );
            }
            _ => return None,
        };
        Some(Ok(Judgement::new(verdict, self.message)))
    }
}

/// A tool may quote the submission in any form, so of several scores only the worst can be trusted.
fn worst(scores: impl Iterator<Item = f64>, objective: Objective) -> Option<f64> {
    scores.max_by(|a, b| objective.best_first(*a, *b))
}

/// Testlib gives points no scale, so any above 0 need a full score that was stated or measured.
fn credit(points: f64, policy: ScorePolicy, full_score: Option<f64>) -> Result<Credit, String> {
    match (policy, full_score) {
        (ScorePolicy::Unbounded, _) => Ok(Credit::Points(points)),
        (ScorePolicy::OutOf(whole), _) | (_, Some(whole)) => share_of(points, whole),
        _ if points == 0.0 => Ok(Credit::Share(0.0)),
        _ => Err(format!(
            "gave {points} points, but no answer or reference gets points that show what they are \
             out of; say so with --full-score N or the key `full_score`, which is 1 if they are a \
             fraction. If they are a raw score, give --objective"
        )),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read_as(policy: ScorePolicy, code: i32, printed: &str, output: &str) -> String {
        let reply = TestlibReply {
            code,
            printed,
            message: String::new(),
            is_quoted: &|words| output.contains(words),
            full_score: Some(1.0),
        };
        match reply.judgement(policy) {
            None => "crash".into(),
            Some(Err(_)) => "bad score".into(),
            Some(Ok(Judgement { verdict, credit: Some(Credit::Share(share)), .. })) => {
                format!("{verdict} {share}")
            }
            Some(Ok(judgement)) => judgement.verdict.to_string(),
        }
    }

    #[test]
    fn the_exit_code_comes_first() {
        for (code, printed, expected) in [
            (0, "ok", "AC"),
            (1, "wrong answer\npoints 1", "WA"),
            (1, "partially correct (100)", "WA"),
            (1, "partially correct (1) nearly", "WA 0.01"),
            (2, "", "PE"),
            (4, "", "PE"),
            (8, "", "PE"),
            (3, "FAIL\npartially correct (3)", "crash"),
            (0, "partially correct (0)", "WA 0"),
            (0, "partially correct (40)", "WA 0.4"),
            (40, "debug\npartially correct (40)", "WA 0.4"),
            (90, "debug\npartially correct (40)", "WA 0.4"),
            (16, "partially correct (200)", "AC 1"),
            (41, "debug\npartially correct (40)", "crash"),
            (7, "points 0.25 meh", "WA 0.25"),
            (7, "0.5 bare", "WA 0.5"),
            (7, "debug\n0.5", "crash"),
            (7, "3 moves\npoints 0.5", "WA 0.5"),
            (7, "points 1", "AC 1"),
            (7, "points 50", "bad score"),
            (7, "points 0", "WA 0"),
            (7, "points -1", "crash"),
            (7, "points nan", "crash"),
        ] {
            assert_eq!(read_as(ScorePolicy::Free, code, printed, ""), expected, "{code} {printed}");
        }
        assert_eq!(read_as(ScorePolicy::OutOf(8.0), 7, "points 2", ""), "WA 0.25");
    }

    #[test]
    fn one_point_is_read_on_the_scale_that_is_known() {
        let one_point = |full_score| credit(1.0, ScorePolicy::Free, full_score).ok();
        assert_eq!(one_point(Some(100.0)), Some(Credit::Share(0.01)));
        assert_eq!(one_point(Some(1.0)), Some(Credit::Share(1.0)));
        assert_eq!(one_point(None), None);
    }

    #[test]
    fn a_quoted_raw_score_never_helps() {
        let printed = "Score = 9\nScore = 5\nScore = 7";
        let score = |objective| {
            let reply = TestlibReply {
                code: 0,
                printed,
                message: String::new(),
                is_quoted: &|_| false,
                full_score: None,
            };
            reply.raw_score(printed, objective).unwrap().unwrap().credit
        };
        assert_eq!(
            [Objective::Min, Objective::Max].map(score),
            [9.0, 5.0].map(|points| Some(Credit::Points(points)))
        );
    }

    #[test]
    fn quoted_words_are_no_score() {
        for (code, printed, output, expected) in [
            (0, "partially correct (10)", "partially correct (10)", "AC"),
            (1, "partially correct (1)", "partially correct (1)", "WA"),
            (1, "found x\npartially correct (1)", "", "WA"),
            (7, "points 0.1 for x\npoints 1", "x\npoints 1", "WA 0.1"),
            (7, "points 1\npoints 0.1", "points 1", "WA 0.1"),
            (7, "points 0.1\npoints 1", "points 0.1\npoints 1", "WA 0.1"),
            (7, "0.1 for x\npoints 1", "x\npoints 1", "WA 0.1"),
            (7, "points 0.1\npartially correct (7)", "partially correct (7)", "WA 0.1"),
            (7, "points 0.5", "points 0.5", "WA 0.5"),
            (7, "points 0.1\npoints 1", "POINTS  1", "WA 0.1"),
            (7, "points 0.1\npoints 1", "points 0.1\nPOINTS 1", "WA 0.1"),
        ] {
            assert_eq!(read_as(ScorePolicy::Free, code, printed, output), expected, "{printed}");
        }
    }
}
