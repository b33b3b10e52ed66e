//! The verdict on one run, with what explains it.

use judge_model::{Credit, NearMiss, Verdict};

/// What a submission earned by its own doing. A failure of the checker or the machine is a [`Fault`] instead.
#[derive(Clone, Debug)]
pub struct Judgement {
    pub verdict: Verdict,
    pub message: String,
    pub credit: Option<Credit>,
    /// The answer and the output, near where they differ.
    pub excerpts: Option<(String, String)>,
    /// The line of the answer at which they differ, counted from 1.
    pub answer_line: Option<u64>,
    pub near_miss: Option<NearMiss>,
    /// What a tool of the problem's said that its protocol means for the contestant.
    pub for_contestant: String,
    /// See [`judge_model::CaseResult::prompt_readings`].
    pub prompt_readings: u32,
    /// Whether the output shows no read, and would earn something if some of its words were prompts.
    pub may_have_prompts: bool,
    /// See [`judge_model::CaseResult::checker_crashed`].
    pub checker_crashed: bool,
    /// See [`judge_model::CaseResult::has_shared_values`].
    pub has_shared_values: bool,
}

impl Judgement {
    pub fn new(verdict: Verdict, message: String) -> Self {
        Self {
            verdict,
            message,
            credit: None,
            excerpts: None,
            answer_line: None,
            near_miss: None,
            for_contestant: String::new(),
            prompt_readings: 0,
            may_have_prompts: false,
            checker_crashed: false,
            has_shared_values: false,
        }
    }

    /// Orders the judgements on one output.
    pub fn worth(&self) -> (bool, f64) {
        let is_accepted = self.verdict == Verdict::Ac;
        match self.credit {
            Some(Credit::Share(earned) | Credit::Points(earned)) => (is_accepted, earned),
            None => (is_accepted, if is_accepted { f64::INFINITY } else { 0.0 }),
        }
    }

    pub fn earns_anything(&self) -> bool {
        self.worth() > (false, 0.0)
    }

    pub fn accepted() -> Self {
        Self::new(Verdict::Ac, String::new())
    }
}
