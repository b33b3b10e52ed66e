//! Applies the teacher's adjustments to judged marks. They are applied afresh to every report, and
//! never reach a journal, which is why they last through a regrade.

use std::collections::HashMap;

use anyhow::{Context, Result, bail, ensure};
use judge_base::text;
use judge_model::{Adjustment, Report, StudentInfo, SubmissionResult, show_score};

use super::enrol::{Enrolment, StudentIndex};
use crate::hand_ins::adjustments::{AdjustmentFile, AdjustmentRow, Lateness, MarkChange, Penalty};
use crate::hand_ins::{Roster, fold};

/// A student's name, or `None` for the whole class; and a problem's, or `None` for the total.
type AdjustmentTarget = (Option<String>, Option<String>);

/// The rows of an adjustments file, each tied to its student and problem.
pub struct AdjustmentPlan {
    /// What is asked for each target, and the place of the last row that asked.
    changes: HashMap<AdjustmentTarget, (MarkChange, String)>,
    /// The class's rows with a penalty, which are only for those who are late.
    late_policies: HashMap<AdjustmentTarget, (MarkChange, String)>,
    pub notes: Vec<String>,
}

/// A student's file that the teacher chose for a problem.
pub struct FileChoice<'a> {
    pub student: &'a str,
    pub problem: &'a str,
    pub file: &'a str,
    /// The file and the line of the adjustment, for messages.
    pub place: &'a str,
}

/// `own`, with its gaps filled from `general`.
fn over(own: MarkChange, general: MarkChange) -> MarkChange {
    let comments: Vec<_> =
        [general.comment, own.comment].into_iter().filter(|one| !one.is_empty()).collect();
    MarkChange {
        mark: own.mark.or(general.mark),
        excused: own.excused.or(general.excused.filter(|_| own.mark.is_none())),
        file: own.file.or(general.file),
        lateness: own.lateness.or(general.lateness),
        penalty: own.penalty.or(general.penalty),
        comment: comments.join("; "),
    }
}

fn conflict(a: &MarkChange, b: &MarkChange) -> bool {
    let settles = |change: &MarkChange| change.mark.is_some() || change.excused == Some(true);
    let given = |change: &MarkChange| {
        [
            settles(change),
            change.file.is_some(),
            change.lateness.is_some(),
            change.penalty.is_some(),
        ]
    };
    given(a).into_iter().zip(given(b)).any(|(a, b)| a && b)
}

fn find_student<'a>(
    typed: &str,
    students: &'a [StudentInfo],
    index: &StudentIndex,
) -> Result<&'a StudentInfo> {
    let names = || students.iter().map(|student| student.name.as_str());
    match (students.iter().find(|student| student.name == typed), index.find(&[typed])) {
        (Some(student), _) => Ok(student),
        (None, &[at]) => Ok(&students[at]),
        (None, []) => bail!(
            "there is no student `{typed}` in the class or its roster{}",
            text::suggestion(typed, names())
        ),
        (None, several) => {
            let names: Vec<_> = several.iter().map(|&at| &students[at].name).collect();
            bail!("`{typed}` could be any of {}", text::some_of(&names, 200))
        }
    }
}

/// The outcome of `change` for work that was judged at `judged`, stands at `score` and is worth `most`.
fn adjusted(
    change: &MarkChange,
    late_penalty: Option<Penalty>,
    [judged, score, most]: [f64; 3],
) -> Result<Adjustment> {
    let (excused, mut reasons) = (change.excused == Some(true), Vec::new());
    let mut score = if excused { 0.0 } else { change.mark.map_or(score, |mark| mark.of(most)) };
    reasons.extend(excused.then(|| "excused".into()));
    reasons.extend(change.mark.filter(|_| !excused).map(|_| "marked by hand".into()));
    reasons.extend(change.lateness.map(|lateness| match lateness {
        Lateness::OnTime => "not counted as late".into(),
        Lateness::Late => "late".into(),
        Lateness::Days(1.0) => "1 day late".into(),
        Lateness::Days(days) => format!("{} days late", show_score(days)),
    }));
    for penalty in [late_penalty, change.penalty].into_iter().flatten().filter(|_| !excused) {
        let times = match change.lateness {
            _ if !penalty.is_daily => 1.0,
            Some(Lateness::Days(days)) => days,
            Some(Lateness::OnTime) => 0.0,
            _ => bail!("the penalty is by the day, so give the number of days under `late`"),
        };
        score = (score - times * penalty.amount.of(score)).max(score.min(0.0));
        reasons.push(format!(
            "{} off{}",
            penalty.amount,
            if penalty.is_daily { " a day" } else { "" }
        ));
    }
    reasons.extend((!change.comment.is_empty()).then(|| change.comment.clone()));
    Ok(Adjustment {
        judged_score: judged,
        final_score: score,
        reason: reasons.join("; "),
        by_hand: change.mark.is_some() && !excused,
        excused,
    })
}

impl AdjustmentPlan {
    /// `graded` are the problems with results, and `known` all that a row may name.
    pub fn new(
        file: &AdjustmentFile,
        students: &[StudentInfo],
        roster: Option<&(Roster, Enrolment)>,
        graded: &[String],
        known: &[String],
    ) -> Result<Self> {
        let mut index = StudentIndex::of(students.iter());
        if let Some((roster, enrolment)) = roster {
            index.add_roster(students, roster, enrolment);
        }
        let mut plan = Self {
            changes: HashMap::new(),
            late_policies: HashMap::new(),
            notes: file.notes.clone(),
        };
        for row in &file.rows {
            let student = row.student.as_ref().map(|typed| find_student(typed, students, &index));
            let student = student.transpose().with_context(|| row.place.clone())?;
            plan.add(row, student, graded, known).with_context(|| row.place.clone())?;
        }
        // A penalty that cannot be worked out is better refused before the grading than after it.
        for student in students {
            for problem in graded.iter().map(|problem| Some(&**problem)).chain([None]) {
                plan.adjustment(student, problem, graded, [0.0; 3])?;
            }
        }
        Ok(plan)
    }

    fn add(
        &mut self,
        row: &AdjustmentRow,
        student: Option<&StudentInfo>,
        graded: &[String],
        known: &[String],
    ) -> Result<()> {
        let find_problem = |typed: &String| {
            let found = known
                .iter()
                .find(|name| *name == typed)
                .or(known.iter().find(|name| fold(name) == fold(typed)));
            let suggestion = || text::suggestion(typed, known.iter().map(String::as_str));
            found.with_context(|| {
                format!(
                    "there is no problem `{typed}`{}; leave the cell empty for the total",
                    suggestion()
                )
            })
        };
        let mut problem = row.problem.as_ref().map(find_problem).transpose()?;
        if row.change.file.is_some() && problem.is_none() {
            ensure!(graded.len() == 1, "say which problem the file is for");
            problem = graded.first();
        }
        if let Some(problem) = problem.filter(|problem| !graded.contains(problem)) {
            self.notes.push(format!("{} is for {problem}, which is not being graded", row.place));
            return Ok(());
        }
        let target = (student.map(|student| student.name.clone()), problem.cloned());
        let is_policy = student.is_none() && row.change.penalty.is_some();
        let changes = if is_policy { &mut self.late_policies } else { &mut self.changes };
        let (earlier, place) = changes.remove(&target).unwrap_or_default();
        ensure!(!conflict(&earlier, &row.change), "it sets again what {place} has set");
        changes.insert(target, (over(row.change.clone(), earlier), row.place.clone()));
        Ok(())
    }

    /// The choices in the order of their students and problems.
    pub fn file_choices(&self) -> Vec<FileChoice<'_>> {
        let choices = self.changes.iter().filter_map(|((student, problem), (change, place))| {
            Some(FileChoice {
                student: student.as_ref()?,
                problem: problem.as_ref()?,
                file: change.file.as_ref()?,
                place,
            })
        });
        let mut choices: Vec<_> = choices.collect();
        choices.sort_by_key(|choice| (choice.student, choice.problem));
        choices
    }

    fn change(
        &self,
        student: Option<&str>,
        problem: Option<&str>,
    ) -> Option<&(MarkChange, String)> {
        self.changes.get(&(student.map(Into::into), problem.map(Into::into)))
    }

    /// What becomes of one mark, given as its judged score, its score so far and its maximum.
    fn adjustment(
        &self,
        student: &StudentInfo,
        problem: Option<&str>,
        graded: &[String],
        marks: [f64; 3],
    ) -> Result<Option<Adjustment>> {
        let name = Some(&*student.name);
        let lateness_of = |problem: Option<&str>| self.change(name, problem)?.0.lateness;
        // Lateness that is given problem by problem takes the place of the download's mark on the whole.
        let is_itemised = graded.iter().any(|problem| lateness_of(Some(problem)).is_some());
        let of_whole =
            lateness_of(None).or((student.late && !is_itemised).then_some(Lateness::Late));
        let lateness = lateness_of(problem).or(of_whole);
        let is_late = lateness.is_some_and(|lateness| lateness != Lateness::OnTime);

        let is_late_alone =
            problem.is_some() && lateness_of(problem).is_some() && of_whole.is_none();
        let policy_for =
            |problem: Option<&str>| self.late_policies.get(&(None, problem.map(Into::into)));
        let policy =
            policy_for(problem).or(policy_for(None).filter(|_| is_late_alone)).filter(|_| is_late);
        let (own, general) = (self.change(name, problem), self.change(None, problem));
        let Some((_, place)) = own.or(policy).or(general) else { return Ok(None) };
        let waived =
            graded.iter().find(|problem| lateness_of(Some(problem)) == Some(Lateness::OnTime));
        if let (Some(waived), Some(_), None) = (waived, policy, problem) {
            bail!(
                "{place}: {} is late as a whole but not for {waived}; give their lateness problem by problem",
                student.name
            );
        }
        let [own, mut policy, general] = [own, policy, general]
            .map(|found| found.map(|(change, _)| change.clone()).unwrap_or_default());
        // A student's own rate by the day can only be meant to replace the class's.
        let late_penalty =
            policy.penalty.take().filter(|_| !own.penalty.is_some_and(|own| own.is_daily));
        let mut change = over(own, over(policy, general));
        change.lateness =
            change.lateness.or(lateness.filter(|_| change.penalty.or(late_penalty).is_some()));
        let adjustment = adjusted(&change, late_penalty, marks)
            .with_context(|| format!("{place}: for {}", student.name))?;
        Ok((!adjustment.reason.is_empty()).then_some(adjustment))
    }

    /// Replaces any earlier adjustments in the report, and gives notes on marks that look like slips.
    pub fn apply(&self, students: &mut [StudentInfo], report: &mut Report) -> Result<Vec<String>> {
        let problems: Vec<_> = report.problems.iter().map(|problem| problem.name.clone()).collect();
        let (mut results, mut notes) =
            (HashMap::<_, Vec<&mut SubmissionResult>>::new(), Vec::new());
        report
            .results
            .iter_mut()
            .for_each(|graded| results.entry(graded.who().to_owned()).or_default().push(graded));
        for student in students {
            let mut results = results.remove(&student.name).unwrap_or_default();
            let mut adjust = |problem: Option<&str>, [judged, score, most]: [f64; 3]| {
                let adjustment =
                    self.adjustment(student, problem, &problems, [judged, score, most])?;
                if let Some(over) = adjustment
                    .as_ref()
                    .filter(|one| one.by_hand && one.final_score > most && most > 0.0)
                {
                    let [mark, most] = [over.final_score, most].map(show_score);
                    notes.push(format!(
                        "{} gets {mark} by hand for {}, which is worth {most}",
                        student.name,
                        problem.unwrap_or("the whole")
                    ));
                }
                anyhow::Ok(adjustment)
            };
            for graded in &mut results {
                let judged = graded.judged_score();
                graded.adjustment =
                    adjust(Some(&graded.problem), [judged, judged, graded.max_score])?;
                graded.score = graded.adjustment.as_ref().map_or(judged, |one| one.final_score);
            }
            let counted = || results.iter().filter(|graded| !graded.is_excused());
            let judged = results.iter().map(|graded| graded.judged_score()).sum();
            let [score, most] = counted().fold([0.0; 2], |[score, most], graded| {
                [score + graded.score, most + graded.max_score]
            });
            let from_problems =
                results.iter().any(|graded| graded.adjustment.is_some()).then(|| Adjustment {
                    judged_score: judged,
                    final_score: score,
                    ..Adjustment::default()
                });
            let mut adjustment = adjust(None, [judged, score, most])?.or(from_problems);
            if let Some(adjustment) = adjustment.as_mut().filter(|one| !one.by_hand) {
                adjustment.excused |= counted().next().is_none();
            }
            student.adjustment = adjustment;
        }
        Ok(notes)
    }
}
