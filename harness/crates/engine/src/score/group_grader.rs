//! Runs a Kattis package's *group grader*: a program that turns the results of a group's members into
//! the group's. Elsewhere, "grader" alone means a problem's own `main` for submissions.

use std::collections::HashMap;
use std::fs;
use std::sync::{Arc, Mutex};

use judge_base::{Fault, TempDir, lock, text};
use judge_model::{CustomGrader, Verdict};

use crate::{Runnable, ToolCall, Workers};

/// A verdict and a score.
pub type GroupResult = (Verdict, f64);

pub struct GroupGraderRunner {
    workers: Arc<Workers>,
    /// What a group grader said for some arguments and input, since many submissions get the same results.
    known: Mutex<HashMap<(Vec<String>, String), GroupResult>>,
}

/// The format has only four verdicts.
fn code(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Ac => "AC",
        Verdict::Wa | Verdict::Pe => "WA",
        Verdict::Tle => "TLE",
        _ => "RTE",
    }
}

fn parse(printed: &str) -> Option<GroupResult> {
    let [verdict, score] = printed.split_whitespace().collect::<Vec<_>>()[..] else { return None };
    let verdict = [Verdict::Ac, Verdict::Wa, Verdict::Tle, Verdict::Re]
        .into_iter()
        .find(|known| code(*known) == verdict)?;
    Some((verdict, score.parse().ok().filter(|score: &f64| score.is_finite())?))
}

impl GroupGraderRunner {
    pub fn new(workers: Arc<Workers>) -> Self {
        Self { workers, known: Mutex::default() }
    }

    pub fn run(
        &self,
        grader: &CustomGrader,
        runnable: &Runnable,
        members: &[GroupResult],
    ) -> Result<GroupResult, Fault> {
        let lines = members.iter().map(|(verdict, score)| format!("{} {score}\n", code(*verdict)));
        let key = (grader.args.clone(), lines.collect::<String>());
        if let Some(graded) = lock(&self.known).get(&key) {
            return Ok(*graded);
        }
        let scratch = TempDir::new()?;
        let (input, mut printed) = (scratch.path().join("results"), Vec::new());
        fs::write(&input, &key.1)?;
        let outcome = ToolCall { input: Some(&input), ..ToolCall::new(runnable, &grader.args) }
            .run(&self.workers, &mut printed)?;
        let graded = match outcome.exit_code {
            Some(0) => parse(&String::from_utf8_lossy(&printed)).ok_or_else(|| {
                format!(
                    "must print a verdict and a score, but printed {:?}",
                    text::head(&printed, 2)
                )
            }),
            _ => Err(outcome.description),
        };
        let graded = graded.map_err(|what| {
            Fault::Problem(format!("the grader {} {what}", grader.program.label))
        })?;
        lock(&self.known).insert(key, graded);
        Ok(graded)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reply_is_one_verdict_and_one_finite_score() {
        assert_eq!(parse("AC 12.5\n"), Some((Verdict::Ac, 12.5)));
        assert_eq!(parse(" RTE\n0"), Some((Verdict::Re, 0.0)));
        for reply in ["", "AC", "AC 1 2", "MLE 0", "ac 1", "AC nan", "AC inf"] {
            assert_eq!(parse(reply), None, "{reply}");
        }
    }
}
