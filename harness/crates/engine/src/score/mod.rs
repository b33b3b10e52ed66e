//! Adds the results of cases up to a verdict and a score.

mod group_grader;

use std::collections::HashSet;

use judge_base::Fault;
use judge_model::{
    Case, CaseResult, Credit, CustomGrader, Group, GroupGrader, Member, ScorePolicy, ScoringRule,
    SubtaskResult, Verdict, VerdictMode,
};

pub use self::group_grader::{GroupGraderRunner, GroupResult};
use crate::check::share_of;

/// The order in which a group grader blames errors.
const WORST_FIRST: [Verdict; 5] =
    [Verdict::Je, Verdict::Re, Verdict::Mle, Verdict::Tle, Verdict::Ole];

pub struct TotalScore {
    pub verdict: Verdict,
    /// The verdict that the problem's groups give, which may forgive a failed case.
    pub group_verdict: Verdict,
    pub score: f64,
    pub max_score: f64,
    pub subtasks: Vec<SubtaskResult>,
    /// Set if a group grader failed, which makes the verdict JE.
    pub fault: Option<Fault>,
}

/// Runs a package's own group grader on its members' results.
pub type RunGroupGrader<'a> =
    &'a dyn Fn(&CustomGrader, &[GroupResult]) -> Result<GroupResult, Fault>;

/// What is gathered while the groups are scored.
struct GroupTally<'a> {
    /// The results of the groups that reports show.
    subtasks: Vec<SubtaskResult>,
    /// The names of those that are passed whole.
    passed: HashSet<&'a str>,
    run_group_grader: RunGroupGrader<'a>,
    fault: Option<Fault>,
}

impl<'a> GroupTally<'a> {
    fn add(&mut self, group: &'a Group, verdict: Verdict, score: f64) {
        if verdict == Verdict::Ac {
            self.passed.insert(&group.name);
        }
        let failed = group.requires.iter().filter(|name| !self.passed.contains(name.as_str()));
        self.subtasks.push(SubtaskResult {
            name: group.name.clone(),
            verdict,
            score,
            max_score: group.max_score,
            failed_requirements: failed.cloned().collect(),
        });
    }
}

/// The first verdict that is a failure. If there is none but some cases did not run, it is SKIP.
fn first_failure(verdicts: impl Iterator<Item = Verdict>) -> Verdict {
    let mut so_far = Verdict::Ac;
    for verdict in verdicts {
        if verdict.is_failure() {
            return verdict;
        } else if verdict == Verdict::Skip {
            so_far = verdict;
        }
    }
    so_far
}

fn earned(result: &CaseResult, points: f64) -> Option<f64> {
    match result.credit {
        Some(Credit::Share(share)) => Some(share * points),
        Some(Credit::Points(given)) => Some(given),
        None if result.verdict == Verdict::Ac => Some(points),
        None => None,
    }
}

/// The verdict of Kattis's built-in group grader. If it stops at a failure, the later `members` are dropped.
fn built_in_verdict(grader: GroupGrader, members: &mut Vec<(Verdict, f64)>) -> Verdict {
    let failed_at = members.iter().position(|member| member.0 != Verdict::Ac);
    if grader.stops
        && let Some(at) = failed_at
    {
        members.truncate(at + 1);
    }
    let has = |verdict| members.iter().any(|member| member.0 == verdict);
    let first = first_failure(members.iter().map(|member| member.0));
    match grader.verdict_mode {
        _ if grader.any_accepted && has(Verdict::Ac) => Verdict::Ac,
        VerdictMode::AlwaysAccept => Verdict::Ac,
        VerdictMode::First => first,
        VerdictMode::Worst => {
            WORST_FIRST.into_iter().find(|verdict| has(*verdict)).unwrap_or(first)
        }
    }
}

/// Gives the verdict and score of a group. Each group in it that holds no others is added to the `tally`.
fn score_group<'a>(
    group: &'a Group,
    results: &[CaseResult],
    tally: &mut GroupTally<'a>,
) -> (Verdict, f64) {
    let failed_points = group.grader.map_or(0.0, |grader| grader.failed_points);
    let member_result = |member: &'a Member| match member {
        Member::Case { index, points } => {
            (results[*index].verdict, earned(&results[*index], *points).unwrap_or(failed_points))
        }
        Member::Group(inner) => {
            let count_before = tally.subtasks.len();
            let (verdict, score) = score_group(inner, results, tally);
            // Where a group grader only converts one group's score, the converted one is shown.
            if inner.custom_grader.is_some() && inner.members.len() == 1 {
                tally.subtasks.truncate(count_before);
            }
            if tally.subtasks.len() == count_before {
                tally.add(inner, verdict, score);
            }
            (verdict, score)
        }
    };
    let mut members: Vec<_> = group.members.iter().map(member_result).collect();
    let verdict = match group.grader {
        Some(grader) => built_in_verdict(grader, &mut members),
        None => first_failure(members.iter().map(|member| member.0)),
    };
    if let Some(grader) = &group.custom_grader {
        // A group grader is not asked about results that do not exist.
        if let Some(unjudged) =
            members.iter().find(|member| matches!(member.0, Verdict::Skip | Verdict::Je))
        {
            return (unjudged.0, 0.0);
        }
        return match (tally.run_group_grader)(grader, &members) {
            Ok((Verdict::Ac, score)) => (Verdict::Ac, round_off(score)),
            Ok((verdict, _)) => (verdict, failed_points),
            Err(fault) => {
                tally.fault.get_or_insert(fault);
                (Verdict::Je, 0.0)
            }
        };
    }
    if !group.requires.iter().all(|name| tally.passed.contains(name.as_str())) {
        return (if verdict == Verdict::Ac { Verdict::Skip } else { verdict }, 0.0);
    }
    let is_scored = |member: &Member| matches!(member, Member::Case { index, .. } if results[*index].credit.is_some());
    if let Some(score) = group.score_if_unscored
        && !group.members.iter().any(is_scored)
    {
        return (verdict, if verdict == Verdict::Ac { score } else { 0.0 });
    }
    let score = match group.rule {
        ScoringRule::AllOrNothing if verdict == Verdict::Ac => group.max_score,
        ScoringRule::AllOrNothing => 0.0,
        ScoringRule::Product if group.max_score > 0.0 => {
            members.iter().fold(group.max_score, |score, member| score * member.1 / group.max_score)
        }
        rule => rule.combine(members.iter().map(|member| member.1)),
    };
    let scale = group.decimals.map(|places| 10_f64.powi(places.into()));
    let score = scale.map_or(score, |scale| (score * scale).round_ties_even() / scale);
    (verdict, round_off(score))
}

/// Rounds to a millionth, so that three thirds make a whole. Adding zero turns -0 into 0.
fn round_off(score: f64) -> f64 {
    if score.abs() < 1e9 { (score * 1e6).round() / 1e6 + 0.0 } else { score }
}

/// Holds a checker's score to what the case allows. Cases that share a run may differ in that.
pub fn enforce_policy(result: &mut CaseResult, scores: ScorePolicy) {
    let fault = match (scores, result.credit) {
        (ScorePolicy::Ignored, _) => return result.credit = None,
        (ScorePolicy::KeptIfRejected, _) => return,
        (_, Some(Credit::Points(_))) if result.verdict != Verdict::Ac => {
            return result.credit = None;
        }
        (ScorePolicy::Refused, Some(_)) => "gave a score to a case that is all or nothing".into(),
        (ScorePolicy::AtMost(most), Some(Credit::Points(points)))
            if !(0.0..=most + 1e-6).contains(&points) =>
        {
            format!("gave {points} points to a case that is worth {most}")
        }
        (ScorePolicy::OutOf(whole), Some(Credit::Points(points))) => {
            match share_of(points, whole) {
                Ok(share) => return result.credit = Some(share),
                Err(what) => what,
            }
        }
        (ScorePolicy::Required, None | Some(Credit::Share(_))) if result.verdict == Verdict::Ac => {
            "accepted the output, but wrote no score.txt".into()
        }
        _ => return,
    };
    (result.verdict, result.message, result.credit) =
        (Verdict::Je, format!("the checker {fault}"), None);
}

/// With no `scoring`, every case is worth the same, out of 100.
pub fn total<'a>(
    scoring: Option<&'a Group>,
    results: &[CaseResult],
    run_group_grader: RunGroupGrader<'a>,
) -> TotalScore {
    let verdict = first_failure(results.iter().map(|result| result.verdict));
    let Some(root) = scoring else {
        let share = |result| earned(result, 1.0).unwrap_or(0.0).clamp(0.0, 1.0);
        let score =
            round_off(100.0 * results.iter().map(share).sum::<f64>() / results.len().max(1) as f64);
        return TotalScore {
            verdict,
            group_verdict: verdict,
            score,
            max_score: 100.0,
            subtasks: Vec::new(),
            fault: None,
        };
    };
    let mut tally =
        GroupTally { subtasks: Vec::new(), passed: HashSet::new(), run_group_grader, fault: None };
    let (group_verdict, score) = score_group(root, results, &mut tally);
    let GroupTally { subtasks, fault, .. } = tally;
    let verdict = if fault.is_some() { Verdict::Je } else { verdict };
    // Kattis gives no score to a submission that its group graders reject.
    let score = if root.grader.is_some() && group_verdict != Verdict::Ac { 0.0 } else { score };
    TotalScore { verdict, group_verdict, score, max_score: root.max_score, subtasks, fault }
}

impl TotalScore {
    /// Where a checker gave points that have no maximum, their sum takes the place of the percentage passed.
    pub fn with_unbounded_points(self, cases: &[Case], results: &[CaseResult]) -> Self {
        let points = cases.iter().zip(results).filter_map(|(case, result)| {
            match (case.options().scores, result.credit) {
                (ScorePolicy::Unbounded, Some(Credit::Points(points))) => Some(points),
                _ => None,
            }
        });
        match points.reduce(|sum, points| sum + points) {
            Some(sum) => Self { score: round_off(sum), max_score: 0.0, ..self },
            None => self,
        }
    }
}

#[cfg(test)]
mod tests;
