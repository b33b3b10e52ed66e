//! Tries a submission on one new input, and shrinks an input that it fails.

use std::fs;
use std::time::{Duration, Instant};

use anyhow::Result;
use judge_base::Time;
use judge_engine::{RunOptions, Runnable, time_limit};
use judge_languages::messages::crash_kind;
use judge_model::{CaseResult, Verdict};

use crate::oracle::{CLEARLY_SLOW, Oracle, TrialCase, UnusableInput};
use crate::shrink::{Shrinker, Shrunk};

/// An input of more bytes than this is reported as it is.
const MAX_SHRINKABLE: u64 = 32 << 20;

pub struct StressTester<'a> {
    pub oracle: &'a Oracle<'a>,
    pub submission: &'a Runnable,
}

/// An input that the submission fails, with the reference's answer.
pub struct FailingCase {
    pub trial: TrialCase,
    pub result: CaseResult,
}

pub struct ShrunkFailure {
    /// Unset if no smaller input fails.
    pub smaller: Option<FailingCase>,
    /// False if the time ran out first.
    pub is_finished: bool,
    /// How many different inputs the format was learned from, if it could be learned.
    pub learned_from: Option<usize>,
}

pub enum TrialOutcome {
    Passed,
    Failed(Box<FailingCase>),
    Unusable(UnusableInput),
}

/// What must stay the same while the input shrinks: the verdict and, for a crash, its kind.
fn failure_signature(result: &CaseResult) -> (Verdict, String) {
    if result.verdict != Verdict::Re {
        return (result.verdict, String::new());
    }
    let stderr = result.detail.as_ref().map_or("", |detail| &detail.stderr);
    let exception = crash_kind(stderr);
    let words: String = [result.message.lines().next(), exception].into_iter().flatten().collect();
    (result.verdict, words.replace(|c: char| c.is_ascii_digit(), ""))
}

impl StressTester<'_> {
    /// The reference gets `reference_time` for its answer.
    pub fn try_input(&self, draft: TrialCase, reference_time: Time) -> Result<TrialOutcome> {
        let Oracle { judge, prepared, .. } = self.oracle;
        let trial = match self.oracle.answer(draft, reference_time)? {
            Ok(trial) => trial,
            Err(unusable) => return Ok(TrialOutcome::Unusable(unusable)),
        };
        let options = RunOptions { overrun: CLEARLY_SLOW, ..RunOptions::default() };
        let result = judge.runner.run_case(prepared, self.submission, &trial.case, options);
        if result.verdict == Verdict::Ac {
            return Ok(TrialOutcome::Passed);
        }
        if let Err(unusable) = self.oracle.check_own_answer(&trial) {
            return Ok(TrialOutcome::Unusable(unusable));
        }
        if result.verdict == Verdict::Je {
            return Ok(TrialOutcome::Unusable(UnusableInput::new(result.message)));
        }
        Ok(TrialOutcome::Failed(Box::new(FailingCase { trial, result })))
    }

    /// Whether the failure is a TLE so near the limit that another run might pass.
    pub fn is_borderline(&self, failure: &FailingCase) -> bool {
        let limits = &self.oracle.prepared.problem.rules.limits;
        let limit = time_limit(limits, self.submission).millis();
        failure.result.verdict == Verdict::Tle
            && (limit..CLEARLY_SLOW * limit).contains(&failure.result.cpu_ms)
    }

    /// The format is learned from the generator's `examples`, and from the `stored` cases' inputs.
    pub fn shrink(
        &self,
        first: &FailingCase,
        examples: &[Vec<u8>],
        stored: &[Vec<u8>],
        deadline: Instant,
        improved: &(dyn Fn(&[u8]) + Sync),
    ) -> Result<ShrunkFailure> {
        if first.trial.input.metadata()?.len() > MAX_SHRINKABLE {
            return Ok(ShrunkFailure { smaller: None, is_finished: false, learned_from: None });
        }
        // A smaller input on which the reference takes four times as long is a malformed one.
        let reference_time = Time(Duration::from_secs_f64(4.0 * first.trial.reference_ms / 1000.0))
            .max(self.oracle.prepared.problem.rules.limits.time);
        let signature = failure_signature(&first.result);
        let same_failure = |bytes: &[u8]| -> Result<Option<FailingCase>> {
            let draft = self.oracle.draft(bytes)?;
            let TrialOutcome::Failed(failure) = self.try_input(draft, reference_time)? else {
                return Ok(None);
            };
            let is_same =
                !self.is_borderline(&failure) && failure_signature(&failure.result) == signature;
            Ok(is_same.then_some(*failure))
        };
        let shrinker = Shrinker {
            still_fails: &|bytes| Ok(same_failure(bytes)?.is_some()),
            improved,
            has_validator: !self.oracle.validators.is_empty(),
            deadline,
        };
        let original = fs::read(&first.trial.input)?;
        let Shrunk { input, is_finished, learned_from } =
            self.oracle.judge.workers.install(|| shrinker.shrink(&original, examples, stored))?;
        // A program that fails only now and then may pass this time.
        let smaller = if input == original { None } else { same_failure(&input)? };
        Ok(ShrunkFailure { smaller, is_finished, learned_from })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn crash(message: &str, stderr: &str) -> (Verdict, String) {
        let mut result = CaseResult::unrun("1".into(), Verdict::Re, message.into());
        result.detail.get_or_insert_default().stderr = stderr.into();
        failure_signature(&result)
    }

    #[test]
    fn crashes_are_the_same_if_only_their_numbers_and_details_differ() {
        let python = |last_line| crash("exit code 1", &format!("Traceback\n{last_line}\n"));
        assert_eq!(python("KeyError: 7"), python("KeyError: 'a'"));
        assert_ne!(python("KeyError: 7"), python("EOFError: 7"));
        assert_ne!(crash("SIGSEGV", ""), crash("SIGFPE", ""));
    }

    #[test]
    fn any_two_wrong_answers_are_the_same_failure() {
        let wrong = |message: &str| {
            failure_signature(&CaseResult::unrun("1".into(), Verdict::Wa, message.into()))
        };
        assert_eq!(wrong("expected YES"), wrong("expected NO"));
    }
}
