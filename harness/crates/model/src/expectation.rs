//! What must become of a submission.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::{Case, CaseResult, Credit, SubmissionResult, Verdict, show_score};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Expectation {
    /// The overall verdicts that satisfy it. If the list is empty, any verdict does.
    pub verdicts: Vec<Verdict>,
    /// Whether the overall verdict is the one that the problem's groups give.
    pub by_groups: bool,
    /// Whether the score must fall short of the maximum.
    pub partial: bool,
    pub requirements: Vec<Requirement>,
}

/// What must hold on all the cases, or on some.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Requirement {
    /// A group, case or glob, and the cases that it stands for. If unset, all cases count.
    pub scope: Option<(String, BTreeSet<Arc<str>>)>,
    /// Every case gets one of these, if there are any.
    pub permitted: Vec<Verdict>,
    /// Some case gets one of these, if there are any.
    pub required: Vec<Verdict>,
    /// Whether some case must earn only a part of its points, and none may earn nothing.
    pub partly_right: bool,
    /// The lowest and the highest score that are allowed.
    pub score: Option<(f64, f64)>,
    /// Some case's message holds this.
    pub message: Option<String>,
}

fn either(verdicts: &[Verdict]) -> String {
    verdicts.iter().map(|verdict| verdict.code()).collect::<Vec<_>>().join(" or ")
}

impl Requirement {
    pub fn covers(&self, case: &str) -> bool {
        self.scope.as_ref().is_none_or(|(_, names)| names.contains(case))
    }

    fn unmet(&self, graded: &SubmissionResult) -> Option<String> {
        let cases = || graded.cases.iter().filter(|case| self.covers(&case.name));
        let place = self.scope.as_ref().map(|(name, _)| format!(" in {name}")).unwrap_or_default();
        // With `--case`, a whole scope may be left out, and then nothing is asked of it.
        cases().next()?;

        let is_barred = |case: &&CaseResult| {
            !(self.permitted.is_empty()
                || case.verdict == Verdict::Skip
                || self.permitted.contains(&case.verdict))
        };
        if let Some(case) = cases().find(is_barred) {
            let permitted = either(&self.permitted);
            return Some(format!(
                "got {} on {}, which permits {permitted}",
                case.verdict, case.name
            ));
        }
        if !self.required.is_empty() && !cases().any(|case| self.required.contains(&case.verdict)) {
            return Some(format!("never got {}{place}", either(&self.required)));
        }
        if self.partly_right {
            let mut failed = cases().filter(|case| case.verdict.is_failure()).peekable();
            if failed.peek().is_none() {
                return Some(format!("never got a partial score{place}"));
            }
            let has_credit = |case: &CaseResult| matches!(case.credit, Some(Credit::Share(share)) if share > 0.0);
            if let Some(case) = failed.find(|case| !has_credit(case)) {
                return Some(format!("got no points on {}, not a partial score", case.name));
            }
        }
        if let Some(text) = &self.message
            && !cases().any(|case| case.message.contains(text))
        {
            return Some(format!("never drew the message {text:?}{place}"));
        }
        let (low, high) = self.score?;
        let score = match &self.scope {
            Some((name, _)) if name != "secret" => {
                graded.subtasks.iter().find(|subtask| subtask.name == *name)?.score
            }
            _ => graded.score,
        };
        // The scores are shown in full, as rounded ones could seem to agree.
        if (low - 1e-6..=high + 1e-6).contains(&score) {
            None
        } else if low == high {
            Some(format!("scored {score}{place}, not {low}"))
        } else {
            Some(format!("scored {score}{place}, outside {low} to {high}"))
        }
    }
}

impl Expectation {
    pub fn one_of(verdicts: &[Verdict]) -> Self {
        Self { verdicts: verdicts.to_vec(), ..Self::default() }
    }

    pub fn accepted() -> Self {
        Self::one_of(&[Verdict::Ac])
    }

    /// Asks for the `requirements` and no overall verdict, unless they demand AC on all the `cases`.
    pub fn meeting(requirements: Vec<Requirement>, cases: &[Case]) -> Self {
        let strict = || requirements.iter().filter(|one| one.permitted == [Verdict::Ac]);
        let must_pass = |case: &Case| strict().any(|one| one.covers(&case.name));
        if strict().count() == requirements.len() && cases.iter().all(must_pass) {
            Self::accepted()
        } else {
            Self { requirements, ..Self::default() }
        }
    }

    /// What a folder of `submissions/` asks of its programs, by its Kattis name.
    pub fn for_folder(name: &str) -> Option<Self> {
        use Verdict::*;
        Some(Self::one_of(match name {
            "accepted" => &[Ac],
            "partially_accepted" => return Some(Self { partial: true, ..Self::default() }),
            "wrong_answer" => &[Wa, Pe],
            "presentation_error" => &[Pe],
            "time_limit_exceeded" => &[Tle],
            "memory_limit_exceeded" => &[Mle],
            "output_limit_exceeded" => &[Ole],
            // Kattis has no verdict for memory, and files such programs here.
            "run_time_error" => &[Re, Mle],
            "compile_error" => &[Ce],
            "brute_force" => &[Tle, Re, Mle],
            "rejected" => &[Wa, Pe, Tle, Mle, Ole, Re],
            _ => return None,
        }))
    }

    /// Relaxes it for a run on some of the cases, which may lack the one that must fail.
    pub fn allow_for_fewer_cases(&mut self) {
        // A required score or message is dropped even from an accepted one, as it may come from a case that is left out.
        let kept = if self.is_accepted() { Verdict::Ac } else { Verdict::Ce };
        self.verdicts.retain(|verdict| *verdict == kept);
        *self = Self::one_of(&self.verdicts);
    }

    pub fn describe(&self) -> String {
        if self.partial {
            "a partial score".into()
        } else if !self.verdicts.is_empty() {
            either(&self.verdicts)
        } else if self.requirements.is_empty() {
            "any verdict".into()
        } else {
            "what its package says".into()
        }
    }

    pub fn is_accepted(&self) -> bool {
        self.verdicts == [Verdict::Ac] && !self.partial
    }

    /// Whether the submission must be too slow on some case.
    pub fn is_slow(&self) -> bool {
        self.verdicts == [Verdict::Tle]
            || self.requirements.iter().any(|requirement| requirement.required == [Verdict::Tle])
    }

    /// Whether cases after the first failure can decide if the expectation is met.
    pub fn looks_past_first_failure(&self) -> bool {
        self.by_groups || self.partial || !self.requirements.is_empty()
    }

    /// Says why the expectation is not met, if it is not. `of_groups` is the verdict that the problem's groups give.
    pub fn unmet(&self, graded: &SubmissionResult, of_groups: Verdict) -> Option<String> {
        let never_ran = matches!(graded.verdict, Verdict::Ce | Verdict::Je | Verdict::Skip);
        let verdict = if self.by_groups && !never_ran { of_groups } else { graded.verdict };
        match (&self.verdicts[..], verdict) {
            ([], Verdict::Ce) => return Some("does not compile".into()),
            ([], _) if never_ran => return Some("was not judged".into()),
            ([], _) => {}
            (verdicts, _) if verdicts.contains(&verdict) => {}
            _ => return Some(format!("got {verdict}, not {}", self.describe())),
        }
        let earned_nothing = self.verdicts.is_empty() && graded.score <= 0.0;
        if self.partial
            && (earned_nothing || (graded.max_score > 0.0 && graded.score >= graded.max_score))
        {
            return Some(format!("scored {}, not a partial score", show_score(graded.score)));
        }
        self.requirements.iter().find_map(|requirement| requirement.unmet(graded))
    }
}

#[cfg(test)]
mod tests {
    use Verdict::*;

    use super::*;

    /// A result out of 100, whose cases are called 1, 2 and so on.
    fn result(verdicts: &[Verdict], score: f64) -> SubmissionResult {
        let case = |(at, &verdict): (usize, _)| {
            CaseResult::unrun((at + 1).to_string().into(), verdict, String::new())
        };
        let verdict = verdicts.iter().copied().find(|verdict| verdict.is_failure()).unwrap_or(Ac);
        let cases = verdicts.iter().enumerate().map(case).collect();
        SubmissionResult { cases, score, max_score: 100.0, ..SubmissionResult::new("p", verdict) }
    }

    #[test]
    fn a_folder_asks_for_its_verdicts() {
        let unmet = |folder, verdicts: &[Verdict], score| {
            Expectation::for_folder(folder).unwrap().unmet(&result(verdicts, score), Ac)
        };
        assert_eq!(unmet("run_time_error", &[Ac, Mle], 0.0), None);
        assert_eq!(unmet("wrong_answer", &[Tle, Wa], 0.0).unwrap(), "got TLE, not WA or PE");
        assert_eq!(unmet("partially_accepted", &[Ac, Wa], 40.0), None);
        assert_eq!(
            unmet("partially_accepted", &[Wa], 0.0).unwrap(),
            "scored 0, not a partial score"
        );
        assert_eq!(
            unmet("partially_accepted", &[Ac], 100.0).unwrap(),
            "scored 100, not a partial score"
        );
    }

    #[test]
    fn a_requirement_looks_only_at_its_own_cases() {
        let scope = Some(("large".to_owned(), BTreeSet::from(["2".into(), "3".into()])));
        let slow = Requirement {
            scope,
            permitted: vec![Ac, Tle],
            required: vec![Tle],
            ..Requirement::default()
        };
        assert_eq!(slow.unmet(&result(&[Wa, Ac, Tle], 0.0)), None);
        assert_eq!(slow.unmet(&result(&[Tle, Ac, Ac], 0.0)).unwrap(), "never got TLE in large");
        assert_eq!(
            slow.unmet(&result(&[Ac, Re, Tle], 0.0)).unwrap(),
            "got RE on 2, which permits AC or TLE"
        );
        assert_eq!(slow.unmet(&result(&[Wa], 0.0)), None);
    }
}
