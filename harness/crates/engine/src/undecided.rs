//! Which of its later cases a submission still has to run once it has failed one.
//!
//! An olympiad's jury says what each wrong solution gets on each subtask. To run such a solution on
//! every case would wait out hundreds of time limits, though one failure decides most subtasks.

use std::sync::Mutex;

use judge_base::lock;
use judge_model::{
    CaseResult, Credit, Expectation, Group, Member, Requirement, ScoringRule, TestSet,
};

/// A part of a submission's result, which some of its cases decide together.
enum ResultPart<'a> {
    /// The verdict and score of a group.
    Group(&'a Group),
    /// Whether a requirement on verdicts and messages is met.
    Requirement(&'a Requirement),
    /// The score of a problem with no groups, to which every case adds.
    Score,
}

impl ResultPart<'_> {
    /// Whether this `result` fixes the part, whatever the cases after it get.
    fn is_decided_by(&self, result: &CaseResult) -> bool {
        match self {
            Self::Group(_) if !result.verdict.is_failure() => false,
            Self::Group(Group { grader: Some(grader), .. }) => grader.stops,
            Self::Group(group) => match group.rule {
                ScoringRule::AllOrNothing => true,
                ScoringRule::Min | ScoringRule::Product => {
                    matches!(result.credit, None | Some(Credit::Share(0.0) | Credit::Points(0.0)))
                }
                ScoringRule::Sum | ScoringRule::Max | ScoringRule::Average => false,
            },
            Self::Requirement(Requirement {
                permitted, required, partly_right, message, ..
            }) => {
                permitted.is_empty()
                    && !partly_right
                    && (required.is_empty() || required.contains(&result.verdict))
                    && message.as_ref().is_none_or(|text| result.message.contains(text))
            }
            Self::Score => false,
        }
    }
}

/// One run that counts towards one part. A group need not list its cases in the order in which they
/// run, so the run's position in both orders is kept.
#[derive(Clone, Copy)]
struct Contribution {
    part: usize,
    /// Its place among the members of the part.
    place: usize,
    /// The index of the case that is run.
    run: usize,
}

/// The parts of one submission's result, and which runs have decided each.
pub struct UndecidedParts<'a> {
    tests: &'a TestSet,
    parts: Vec<ResultPart<'a>>,
    /// For each case, the parts that its run counts towards.
    contributions: Vec<Vec<Contribution>>,
    /// For each part, the runs that have decided it so far.
    decided_by: Mutex<Vec<Vec<Contribution>>>,
}

impl<'a> UndecidedParts<'a> {
    /// If `expectation` asks only for an overall verdict, the first failure decides everything.
    pub fn new(tests: &'a TestSet, expectation: &'a Expectation) -> Self {
        let (parts, decided_by) = Default::default();
        let mut undecided = Self { tests, parts, contributions: Vec::new(), decided_by };
        if !expectation.looks_past_first_failure() {
            return undecided;
        }
        undecided.contributions.resize(tests.cases.len(), Vec::new());
        let every_case = || (0..tests.cases.len()).map(|index| (index, index));
        let asks_for_score =
            expectation.partial || expectation.requirements.iter().any(|one| one.score.is_some());
        match &tests.scoring {
            Some(root) => undecided.add_groups(root),
            None if asks_for_score => undecided.add(ResultPart::Score, every_case()),
            None => {}
        }
        for requirement in &expectation.requirements {
            let covered =
                every_case().filter(|&(_, index)| requirement.covers(&tests.cases[index].name));
            // Order does not matter to a requirement, so a shared run takes the place of its first case.
            let places = covered.map(|(_, index)| (tests.run_of(index), index));
            undecided.add(ResultPart::Requirement(requirement), places);
        }
        undecided
    }

    /// Each of the `cases` is its place in the part and its index among the tests.
    fn add(&mut self, added: ResultPart<'a>, cases: impl Iterator<Item = (usize, usize)>) {
        let part = self.parts.len();
        self.parts.push(added);
        lock(&self.decided_by).push(Vec::new());
        for (place, index) in cases {
            let run = self.tests.run_of(index);
            self.contributions[run].push(Contribution { part, place, run });
        }
    }

    fn add_groups(&mut self, group: &'a Group) {
        let mut cases = Vec::new();
        for (place, member) in group.members.iter().enumerate() {
            match member {
                Member::Case { index, .. } => cases.push((place, *index)),
                Member::Group(inner) => self.add_groups(inner),
            }
        }
        self.add(ResultPart::Group(group), cases.into_iter());
    }

    fn contributions_of(&self, run: usize) -> impl Iterator<Item = &Contribution> {
        self.contributions.get(run).into_iter().flatten()
    }

    pub fn record(&self, run: usize, result: &CaseResult) {
        for contribution in self.contributions_of(run) {
            if self.parts[contribution.part].is_decided_by(result) {
                lock(&self.decided_by)[contribution.part].push(*contribution);
            }
        }
    }

    /// Whether the run counts towards a part that no earlier run has decided. Later runs are
    /// ignored, so that the report does not depend on the order in which the workers finished.
    pub fn needs(&self, run: usize) -> bool {
        self.contributions_of(run).any(|contribution| {
            let is_earlier = |other: &Contribution| {
                other.run < contribution.run && other.place < contribution.place
            };
            !lock(&self.decided_by)[contribution.part].iter().any(is_earlier)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::score;
    use judge_model::Verdict::{self, *};
    use judge_model::{Case, CaseFile, GroupGrader, VerdictMode};

    const OUTCOMES: [(Verdict, Option<Credit>); 4] =
        [(Ac, None), (Wa, None), (Wa, Some(Credit::Share(0.5))), (Tle, None)];

    /// Five runs in two overlapping groups. The second lists a shared run out of order.
    fn tests(rule: ScoringRule, grader: Option<GroupGrader>) -> TestSet {
        let missing = || CaseFile::Missing(String::new());
        let case = |index: usize| Case {
            same_as: (index == 5).then_some(1),
            ..Case::new(&index.to_string(), missing(), missing())
        };
        let group = |indexes: &[usize]| {
            let members = indexes.iter().map(|&index| Member::Case { index, points: 10.0 });
            Member::Group(Group { grader, ..Group::new("", members.collect(), rule, 10.0) })
        };
        let groups = vec![group(&[0, 1, 2]), group(&[2, 3, 5, 4])];
        TestSet {
            cases: (0..6).map(case).collect(),
            scoring: Some(Group::new("", groups, ScoringRule::Sum, 20.0)),
        }
    }

    /// The results of the cases, where each run is given the outcome that a digit of `code` picks.
    fn results(
        tests: &TestSet,
        code: usize,
        undecided: Option<&UndecidedParts>,
    ) -> Vec<CaseResult> {
        let mut results = Vec::<CaseResult>::new();
        for run in 0..5 {
            let has_failed = results.iter().any(|result| result.verdict.is_failure());
            let (verdict, credit) = match undecided {
                Some(undecided) if has_failed && !undecided.needs(run) => (Skip, None),
                _ => OUTCOMES[code >> (2 * run) & 3],
            };
            let name = tests.cases[run].name.clone();
            results.push(CaseResult { credit, ..CaseResult::unrun(name, verdict, String::new()) });
            if let Some(undecided) = undecided {
                undecided.record(run, &results[run]);
            }
        }
        results.push(results[1].clone());
        results
    }

    #[test]
    fn skipping_cases_changes_no_verdict_score_or_requirement() {
        use ScoringRule::*;
        let kattis = |stops| {
            let verdict_mode = VerdictMode::Worst;
            Some(GroupGrader { verdict_mode, any_accepted: false, stops, failed_points: 0.0 })
        };
        let scope = Some(("late".into(), ["3", "4", "5"].map(Into::into).into()));
        let slow = Requirement { scope, required: vec![Tle], ..Requirement::default() };
        let expectation = Expectation { requirements: vec![slow], ..Expectation::default() };
        for (rule, grader, skips) in [
            (AllOrNothing, None, true),
            (Min, None, true),
            (Product, None, true),
            (Sum, None, false),
            (Sum, kattis(true), true),
            (Min, kattis(false), false),
        ] {
            let tests = tests(rule, grader);
            let summary = |results: &[CaseResult]| {
                let total = score::total(tests.scoring.as_ref(), results, &|_, _| unreachable!());
                let groups = total.subtasks.iter().map(|group| (group.verdict, group.score));
                let is_slow = results[3..].iter().any(|result| result.verdict == Tle);
                (total.verdict, total.score, groups.collect::<Vec<_>>(), is_slow)
            };
            let mut has_skipped = false;
            for code in 0..1 << 10 {
                let some = results(&tests, code, Some(&UndecidedParts::new(&tests, &expectation)));
                assert_eq!(
                    summary(&some),
                    summary(&results(&tests, code, None)),
                    "{rule:?} {code}"
                );
                has_skipped |= some.iter().any(|result| result.verdict == Skip);
            }
            assert_eq!(has_skipped, skips, "{rule:?}");
        }
    }
}
