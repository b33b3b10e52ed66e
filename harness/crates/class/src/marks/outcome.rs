//! How changes to one mark combine, and what they make of it.

use anyhow::{Result, bail};
use judge_model::{Adjustment, show_score};

use super::adjustments::{Amount, Lateness, MarkChange, Penalty};

/// A mark on one problem, or a total, that is about to be adjusted.
#[derive(Clone, Copy, Default)]
pub struct Mark {
    pub judged: f64,
    /// For a total, this includes the adjustments of its problems.
    pub so_far: f64,
    pub worth: f64,
    /// Whether any of it is for work that the judge tried, or that the teacher marked for this student.
    pub has_work: bool,
}

/// `own`, with its gaps filled from `general`.
pub fn merged(own: MarkChange, general: MarkChange) -> MarkChange {
    let comments: Vec<_> =
        [general.comment, own.comment].into_iter().filter(|one| !one.is_empty()).collect();
    MarkChange {
        mark: own.mark.or(general.mark),
        // A mark of the student's own overrules an excusal of the class.
        excused: if own.mark.is_some() { own.excused } else { own.excused.or(general.excused) },
        file: own.file.or(general.file),
        lateness: own.lateness.or(general.lateness),
        penalty: own.penalty.or(general.penalty),
        bonuses: [general.bonuses, own.bonuses].concat(),
        comment: comments.join("; "),
    }
}

pub fn set_the_same_thing(a: &MarkChange, b: &MarkChange) -> bool {
    let sets_mark = |change: &MarkChange| change.mark.is_some() || change.excused == Some(true);
    (sets_mark(a) && sets_mark(b))
        || (a.file.is_some() && b.file.is_some())
        || (a.lateness.is_some() && b.lateness.is_some())
        || (a.penalty.is_some() && b.penalty.is_some())
        || (!a.bonuses.is_empty() && !b.bonuses.is_empty())
}

fn days_late(change: &MarkChange) -> Result<f64> {
    match change.lateness {
        Some(Lateness::Days(days)) => Ok(days),
        Some(Lateness::OnTime) => Ok(0.0),
        _ => bail!("the penalty is by the day, so give the number of days under `late`"),
    }
}

/// The outcome of `change`, and of the class's penalty for being late.
pub fn adjusted(
    change: &MarkChange,
    late_penalty: Option<Penalty>,
    mark: Mark,
) -> Result<Adjustment> {
    let excused = change.excused == Some(true);
    let (mut score, mut reasons) = (mark.so_far, Vec::new());
    if excused {
        score = 0.0;
        reasons.push("excused".into());
    } else if let Some(given) = change.mark {
        score = given.of(mark.worth, mark.worth);
        reasons.push("marked by hand".into());
    }
    if let Some(lateness) = change.lateness {
        reasons.push(match lateness {
            Lateness::OnTime => "not counted as late".into(),
            Lateness::Late => "late".into(),
            Lateness::Days(1.0) => "1 day late".into(),
            Lateness::Days(days) => format!("{} days late", show_score(days)),
        });
    }
    let penalties = if excused { [None; 2] } else { [late_penalty, change.penalty] };
    let mut amounts = Vec::new();
    for Penalty { amount, is_daily, cap } in penalties.into_iter().flatten() {
        let (times, period) = if is_daily { (days_late(change)?, " a day") } else { (1.0, "") };
        let points = |amount: Amount| amount.of(score, mark.worth);
        let taken = (times * points(amount)).min(cap.map_or(f64::INFINITY, points));
        if taken > 0.0 && score > 0.0 {
            amounts.extend([amount].into_iter().chain(cap));
        }
        // A penalty stops at 0, and does not raise a score that is already below it.
        score = (score - taken.max(0.0)).max(score.min(0.0));
        let limit = cap.map(|cap| format!(", at most {cap}")).unwrap_or_default();
        reasons.push(format!("{amount} off{period}{limit}"));
    }
    if !excused {
        for bonus in &change.bonuses {
            score += bonus.of(mark.worth, mark.worth);
            amounts.push(*bonus);
            reasons.push(format!("a bonus of {bonus}"));
        }
    }
    if !change.comment.is_empty() {
        reasons.push(change.comment.clone());
    }
    Ok(Adjustment {
        judged_score: mark.judged,
        final_score: score,
        reason: reasons.join("; "),
        by_hand: change.mark.is_some() && !excused,
        given_points: match change.mark {
            Some(Amount::Points(points)) if !excused => Some(points),
            _ => None,
        },
        in_points: amounts.into_iter().any(Amount::is_bare_points),
        excused,
    })
}
