use judge_model::Verdict::*;

use super::*;

fn total(scoring: Option<&Group>, results: &[CaseResult]) -> TotalScore {
    super::total(scoring, results, &|_, _| unreachable!("these groups have no custom grader"))
}

fn result(verdict: Verdict, credit: Option<Credit>) -> CaseResult {
    CaseResult { credit, ..CaseResult::unrun("case".into(), verdict, String::new()) }
}

fn results(verdicts: &[Verdict]) -> Vec<CaseResult> {
    verdicts.iter().map(|verdict| result(*verdict, None)).collect()
}

/// A group of the cases at `indices`, each of which is worth 10.
fn group(name: &str, indices: std::ops::Range<usize>, rule: ScoringRule) -> Group {
    Group::new(
        name,
        indices.map(|index| Member::Case { index, points: 10.0 }).collect(),
        rule,
        30.0,
    )
}

fn root(groups: Vec<Group>) -> Group {
    Group::new("", groups.into_iter().map(Member::Group).collect(), ScoringRule::Sum, 60.0)
}

#[test]
fn with_no_subtasks_the_score_is_the_percentage_earned() {
    let score = |results: &[CaseResult]| total(None, results).score;
    assert_eq!(score(&results(&[Ac, Ac, Ac])), 100.0);
    assert_eq!(score(&results(&[Ac, Wa, Skip])), 33.333333);
    assert_eq!(
        score(&[result(Wa, Some(Credit::Share(0.5))), result(Ac, Some(Credit::Points(7.0)))]),
        75.0
    );
    assert_eq!(score(&[]), 0.0);
}

#[test]
fn the_verdict_is_the_first_failure() {
    let verdict = |verdicts: &[Verdict]| total(None, &results(verdicts)).verdict;
    assert_eq!(
        [verdict(&[Ac, Skip, Tle, Wa]), verdict(&[Ac, Skip]), verdict(&[Ac])],
        [Tle, Skip, Ac]
    );
}

#[test]
fn each_rule_combines_its_cases() {
    let cases = [
        result(Ac, None),
        result(Wa, Some(Credit::Share(0.5))),
        result(Ac, Some(Credit::Points(3.0))),
    ];
    for (rule, score) in [
        (ScoringRule::AllOrNothing, 0.0),
        (ScoringRule::Sum, 18.0),
        (ScoringRule::Min, 3.0),
        (ScoringRule::Max, 10.0),
        (ScoringRule::Average, 6.0),
    ] {
        assert_eq!(total(Some(&group("", 0..3, rule)), &cases).score, score, "{rule:?}");
    }
    assert_eq!(total(Some(&group("", 0..1, ScoringRule::AllOrNothing)), &cases).score, 30.0);
}

#[test]
fn a_subtask_scores_only_if_those_it_requires_pass() {
    let late =
        Group { requires: vec!["early".into()], ..group("late", 1..2, ScoringRule::AllOrNothing) };
    let scoring = root(vec![
        group("other", 2..3, ScoringRule::Sum),
        root(vec![group("early", 0..1, ScoringRule::Sum)]),
        late,
    ]);
    let subtasks = |verdicts: &[Verdict]| -> Vec<_> {
        total(Some(&scoring), &results(verdicts))
            .subtasks
            .iter()
            .map(|one| (one.verdict, one.score))
            .collect()
    };
    assert_eq!(subtasks(&[Ac, Ac, Wa]), [(Wa, 0.0), (Ac, 10.0), (Ac, 30.0)]);
    assert_eq!(subtasks(&[Wa, Ac, Ac]), [(Ac, 10.0), (Wa, 0.0), (Skip, 0.0)]);
    assert_eq!(subtasks(&[Wa, Re, Ac]), [(Ac, 10.0), (Wa, 0.0), (Re, 0.0)]);
}

#[test]
fn a_kattis_grader_follows_its_flags() {
    let cases = results(&[Ac, Wa, Tle, Ac]);
    for (verdict_mode, any_accepted, stops, expected) in [
        (VerdictMode::First, false, false, (Wa, 0.0)),
        (VerdictMode::Worst, false, false, (Tle, 0.0)),
        (VerdictMode::Worst, false, true, (Wa, 0.0)),
        (VerdictMode::Worst, true, false, (Ac, 22.0)),
        (VerdictMode::AlwaysAccept, false, true, (Ac, 11.0)),
    ] {
        let grader = Some(GroupGrader { verdict_mode, any_accepted, stops, failed_points: 1.0 });
        let total = total(Some(&Group { grader, ..group("", 0..4, ScoringRule::Sum) }), &cases);
        assert_eq!((total.group_verdict, total.score), expected);
    }
}

#[test]
fn a_checkers_score_is_held_to_the_cases_policy() {
    let points = |points| Some(Credit::Points(points));
    for (policy, verdict, credit, expected) in [
        (ScorePolicy::Free, Ac, points(99.0), (Ac, points(99.0))),
        (ScorePolicy::Free, Wa, points(9.0), (Wa, None)),
        (ScorePolicy::KeptIfRejected, Wa, points(9.0), (Wa, points(9.0))),
        (ScorePolicy::Ignored, Ac, points(1.0), (Ac, None)),
        (ScorePolicy::Refused, Ac, points(1.0), (Je, None)),
        (ScorePolicy::Refused, Ac, None, (Ac, None)),
        (ScorePolicy::AtMost(5.0), Ac, points(5.0), (Ac, points(5.0))),
        (ScorePolicy::AtMost(5.0), Ac, points(5.1), (Je, None)),
        (ScorePolicy::AtMost(5.0), Ac, points(-1.0), (Je, None)),
        (ScorePolicy::Required, Ac, None, (Je, None)),
        (ScorePolicy::Required, Wa, None, (Wa, None)),
    ] {
        let mut result = result(verdict, credit);
        enforce_policy(&mut result, policy);
        assert_eq!((result.verdict, result.credit), expected, "{policy:?} {credit:?}");
    }
}
