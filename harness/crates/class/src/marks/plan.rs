//! Finds which of the teacher's adjustments fall on each mark. They are applied afresh to every report, and
//! never reach a journal, which is why they last through a regrade.

use std::collections::{HashMap, HashSet};

use anyhow::{Context, Result, bail, ensure};
use judge_base::text;
use judge_model::{Adjustment, StudentInfo, SubmissionResult, Verdict, show_score};

use super::adjustments::{AdjustmentFile, AdjustmentRow, Amount, Lateness, MarkChange};
use super::column::AssignmentNames;
use super::outcome::{Mark, adjusted, merged, set_the_same_thing};
use crate::names::fold;
use crate::roster::{Enrolment, StudentIndex};

/// A student's name, or `None` for the whole class; and a problem's, or `None` for the total.
type AdjustmentTarget = (Option<String>, Option<String>);

/// All that the rows ask for one target.
#[derive(Default)]
struct PlannedChange {
    change: MarkChange,
    /// The file and the line of the last such row, for messages.
    place: String,
}

/// The rows of an adjustments file, each tied to its student and problem.
pub struct AdjustmentPlan {
    changes: HashMap<AdjustmentTarget, PlannedChange>,
    /// The class's rows with a penalty, which are only for those who are late.
    late_policies: HashMap<AdjustmentTarget, PlannedChange>,
    /// The problems that have results.
    graded: Vec<String>,
    notes: Vec<String>,
}

/// A student's file that the teacher chose for a problem.
pub struct FileChoice<'a> {
    pub student: &'a str,
    pub problem: &'a str,
    pub file: &'a str,
    /// The file and the line of the adjustment, for messages.
    pub place: &'a str,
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
            let mut names: Vec<_> = several.iter().map(|&at| &students[at].name).collect();
            names.sort();
            names.dedup();
            bail!("`{typed}` could be any of {}", text::some_of(&names, 200))
        }
    }
}

fn find_problem<'a>(typed: &str, known: &'a [String]) -> Result<&'a String> {
    let exact = known.iter().find(|name| *name == typed);
    exact.or_else(|| known.iter().find(|name| fold(name) == fold(typed))).with_context(|| {
        let suggestion = text::suggestion(typed, known.iter().map(String::as_str));
        format!("there is no problem `{typed}`{suggestion}; leave the cell empty for the total")
    })
}

/// How late the download or the roster says that a late student is.
fn lateness_in_lms(student: &StudentInfo) -> Lateness {
    student.days_late.map_or(Lateness::Late, |days| Lateness::Days(days.into()))
}

impl AdjustmentPlan {
    pub(crate) fn new(
        file: &AdjustmentFile,
        students: &[StudentInfo],
        enrolment: Option<&Enrolment>,
        names: AssignmentNames,
    ) -> Result<Self> {
        let index = match enrolment {
            Some(enrolment) => enrolment.index(students),
            None => StudentIndex::of(students.iter()),
        };
        let mut plan = Self {
            changes: HashMap::new(),
            late_policies: HashMap::new(),
            graded: names.graded.to_vec(),
            notes: file.notes.clone(),
        };
        for row in &file.rows {
            let place = || row.place.clone();
            let student = match &row.student {
                Some(typed) => Some(find_student(typed, students, &index).with_context(place)?),
                None => None,
            };
            plan.add(row, student, names.known).with_context(place)?;
            if let (Some(typed), Some(enrolment)) = (&row.student, enrolment)
                && let Some(team) = enrolment.team_of(typed)
            {
                plan.notes.push(format!("{} names {typed}, so it is for all of {team}", row.place));
            }
        }
        plan.note_teammates(students);
        plan.check_policies_do_not_overlap()?;
        plan.check_lateness_is_known(students)?;
        plan.check_waivers(students)?;
        let names_late_work = |row: &AdjustmentRow| {
            row.student.is_some() && row.change.lateness.is_some_and(|one| one != Lateness::OnTime)
        };
        let is_anyone_late =
            students.iter().any(|student| student.late) || file.rows.iter().any(names_late_work);
        if let Some(place) = plan.late_policies.values().map(|policy| &policy.place).min()
            && !is_anyone_late
        {
            ensure!(
                students.iter().any(|student| student.lateness_stated),
                "{place} is a late policy, but nothing says whose work is late; give their days under `late`, or a --roster that states them, or remove the row if nobody is late"
            );
            plan.notes.push(format!(
                "{place} is a late policy, and falls on nobody: neither the download, the roster nor a `late` cell shows late work"
            ));
        }
        // A penalty that cannot be worked out is better refused before the grading than after it.
        for student in students {
            for problem in plan.graded.iter().map(|problem| Some(&**problem)).chain([None]) {
                plan.adjustment(student, problem, Mark::default())?;
            }
        }
        Ok(plan)
    }

    /// Where a download gives each member the team's work, each has marks of their own.
    fn note_teammates(&mut self, students: &[StudentInfo]) {
        let named: HashSet<_> = self.changes.keys().filter_map(|(name, _)| name.as_ref()).collect();
        for student in students.iter().filter(|one| named.contains(&one.name)) {
            let is_left_out = |other: &&StudentInfo| {
                other.download_entry == student.download_entry && !named.contains(&other.name)
            };
            let others: Vec<_> = students.iter().filter(is_left_out).map(|one| &one.name).collect();
            if !student.download_entry.is_empty() && !others.is_empty() {
                self.notes.push(format!(
                    "the adjustments for {} are not for the rest of their team: {}",
                    student.name,
                    text::some_of(&others, 200)
                ));
            }
        }
    }

    /// A problem's policy could be meant to replace the total's, or to come on top of it.
    fn check_policies_do_not_overlap(&self) -> Result<()> {
        let Some(total) = self.late_policies.get(&(None, None)) else { return Ok(()) };
        let places = self.late_policies.values().map(|policy| &policy.place);
        if let Some(place) = places.filter(|place| **place != total.place).min() {
            bail!(
                "{place} is a late policy for one problem, and {} for the total; keep only the total's, or give each problem its own",
                total.place
            );
        }
        Ok(())
    }

    /// A late policy needs to know of every student whether they are late.
    fn check_lateness_is_known(&self, students: &[StudentInfo]) -> Result<()> {
        let Some(place) = self.late_policies.values().map(|policy| &policy.place).min() else {
            return Ok(());
        };
        let is_unknown = |student: &&StudentInfo| {
            let mut subjects = self.graded.iter().map(|problem| Some(&**problem)).chain([None]);
            student.lateness_unclear
                && subjects.all(|one| self.stated_lateness(student, one).is_none())
        };
        let names: Vec<_> = students.iter().filter(is_unknown).map(|one| &one.name).collect();
        ensure!(
            names.is_empty(),
            "{place} is a late policy, but the roster does not clearly say whether the work of {} is late; give each a number of days or `no` under `late`, or download the roster again if it is older than the work",
            text::some_of(&names, 2000)
        );
        Ok(())
    }

    /// Points off the total would be taken from each problem that is still late, so a waiver would cost more.
    fn check_waivers(&self, students: &[StudentInfo]) -> Result<()> {
        let Some(policy) = self.late_policies.get(&(None, None)) else { return Ok(()) };
        let amounts = policy.change.penalty.iter().flat_map(|one| [Some(one.amount), one.cap]);
        if !amounts.flatten().any(Amount::is_bare_points) {
            return Ok(());
        }
        for student in students {
            let late = self.graded.iter().filter_map(|one| self.unwaived_lateness(student, one));
            ensure!(
                late.count() < 2,
                "{} takes points off the total, but {} is late for only some problems; write it as a share, such as 10% or `1 of 10`",
                policy.place,
                student.name
            );
        }
        Ok(())
    }

    fn add(
        &mut self,
        row: &AdjustmentRow,
        student: Option<&StudentInfo>,
        known: &[String],
    ) -> Result<()> {
        let problem = match &row.problem {
            Some(typed) => Some(find_problem(typed, known)?),
            None if row.change.file.is_some() => {
                ensure!(self.graded.len() == 1, "say which problem the file is for");
                self.graded.first()
            }
            None => None,
        };
        if let Some(problem) = problem
            && !self.graded.contains(problem)
        {
            self.notes.push(format!("{} is for {problem}, which is not being graded", row.place));
            return Ok(());
        }
        let target = (student.map(|student| student.name.clone()), problem.cloned());
        let is_policy = student.is_none() && row.change.penalty.is_some();
        let changes = if is_policy { &mut self.late_policies } else { &mut self.changes };
        let earlier = changes.remove(&target).unwrap_or_default();
        ensure!(
            !set_the_same_thing(&earlier.change, &row.change),
            "it sets again what {} has set",
            earlier.place
        );
        let change = merged(row.change.clone(), earlier.change);
        changes.insert(target, PlannedChange { change, place: row.place.clone() });
        Ok(())
    }

    /// The choices in the order of their students and problems.
    pub fn file_choices(&self) -> Vec<FileChoice<'_>> {
        let mut choices = Vec::new();
        for (target, PlannedChange { change, place }) in &self.changes {
            if let ((Some(student), Some(problem)), Some(file)) = (target, &change.file) {
                choices.push(FileChoice { student, problem, file, place });
            }
        }
        choices.sort_by_key(|choice| (choice.student, choice.problem));
        choices
    }

    fn change(&self, student: Option<&str>, problem: Option<&str>) -> Option<&PlannedChange> {
        self.changes.get(&(student.map(Into::into), problem.map(Into::into)))
    }

    /// The lateness in the student's own row for a problem, or for the total.
    fn stated_lateness(&self, student: &StudentInfo, problem: Option<&str>) -> Option<Lateness> {
        match self.change(Some(&student.name), problem)?.change.lateness? {
            Lateness::Late => Some(lateness_in_lms(student)),
            lateness => Some(lateness),
        }
    }

    /// How late the student's work is as a whole. What the LMS says counts only if no row says anything.
    fn overall_lateness(&self, student: &StudentInfo) -> Option<Lateness> {
        let stated = self.stated_lateness(student, None);
        let is_stated_for =
            |problem: &String| self.stated_lateness(student, Some(problem)).is_some();
        if stated.is_none() && student.late && !self.graded.iter().any(is_stated_for) {
            return Some(lateness_in_lms(student));
        }
        stated
    }

    /// What the LMS says of a problem that has no `late` cell, if the others' cells only waive lateness.
    fn unwaived_lateness(&self, student: &StudentInfo, problem: &str) -> Option<Lateness> {
        let stated = |problem: &str| self.stated_lateness(student, Some(problem));
        let only_waives =
            self.graded.iter().filter_map(|one| stated(one)).all(|one| one == Lateness::OnTime);
        let is_unstated = stated(problem).or(self.overall_lateness(student)).is_none();
        if student.late && only_waives && is_unstated {
            Some(lateness_in_lms(student))
        } else {
            None
        }
    }

    /// The class's late policy for a mark of a student who is late with it.
    fn late_policy(&self, student: &StudentInfo, problem: Option<&str>) -> Option<&PlannedChange> {
        let policy_for =
            |problem: Option<&str>| self.late_policies.get(&(None, problem.map(Into::into)));
        if self.overall_lateness(student).is_some_and(|one| one != Lateness::OnTime) {
            policy_for(problem)
        } else {
            // Only this problem is late, so the policy for the total falls on it and not on the total.
            policy_for(problem).or(policy_for(None))
        }
    }

    /// What becomes of the student's mark on a problem, or of their total.
    fn adjustment(
        &self,
        student: &StudentInfo,
        problem: Option<&str>,
        mark: Mark,
    ) -> Result<Option<Adjustment>> {
        let lateness = (self.stated_lateness(student, problem).or(self.overall_lateness(student)))
            .or_else(|| self.unwaived_lateness(student, problem?));
        let policy = match lateness {
            None | Some(Lateness::OnTime) => None,
            Some(_) => self.late_policy(student, problem),
        };
        let (own, general) =
            (self.change(Some(&student.name), problem), self.change(None, problem));
        let Some(PlannedChange { place, .. }) = own.or(policy).or(general) else { return Ok(None) };
        let differs = |problem: &&String| {
            self.stated_lateness(student, Some(problem)).is_some_and(|one| Some(one) != lateness)
        };
        if problem.is_none()
            && policy.is_some()
            && let Some(other) = self.graded.iter().find(differs)
        {
            bail!(
                "{place}: {} has one lateness for the total and another for {other}; give their lateness problem by problem",
                student.name
            );
        }
        let has_own_rate = |problem: Option<&str>| {
            let penalty =
                self.change(Some(&student.name), problem).and_then(|one| one.change.penalty);
            penalty.is_some_and(|penalty| penalty.is_daily)
        };
        let with_own_rate = self.graded.iter().filter(|one| has_own_rate(Some(one))).count();
        // A student's own rate by the day can only be meant to replace the class's.
        let is_replaced = has_own_rate(problem)
            || has_own_rate(None)
            || (with_own_rate > 0 && with_own_rate == self.graded.len());
        ensure!(
            problem.is_some() || policy.is_none() || is_replaced || with_own_rate == 0,
            "{place}: {} is late as a whole but has their own rate for only some problems; give their lateness problem by problem",
            student.name
        );
        let [own, mut policy, mut general] = [own, policy, general]
            .map(|planned| planned.map(|planned| planned.change.clone()).unwrap_or_default());
        let mut late_penalty = policy.penalty.take();
        if is_replaced {
            late_penalty = None;
        }
        if !mark.has_work && own.mark.is_none() {
            general.bonuses.clear();
        }
        let mut change = merged(own, merged(policy, general));
        if change.penalty.is_some() || late_penalty.is_some() {
            change.lateness =
                self.stated_lateness(student, problem).or(change.lateness).or(lateness);
        }
        let adjustment = adjusted(&change, late_penalty, mark)
            .with_context(|| format!("{place}: for {}", student.name))?;
        Ok((!adjustment.reason.is_empty()).then_some(adjustment))
    }

    /// Adjusts each of a student's results, and then their total.
    fn apply_to_student(
        &self,
        student: &mut StudentInfo,
        results: Vec<&mut SubmissionResult>,
        notes: &mut Vec<String>,
    ) -> Result<()> {
        let is_marked = |problem: &str| {
            let own = self.change(Some(&student.name), Some(problem));
            own.is_some_and(|own| own.change.mark.is_some())
        };
        let mut adjust = |problem: Option<&str>, mark: Mark| {
            let adjustment = self.adjustment(student, problem, mark)?;
            if let Some(Adjustment { by_hand: true, final_score, .. }) = adjustment
                && final_score > mark.worth
                && mark.worth > 0.0
            {
                let [given, worth] = [final_score, mark.worth].map(show_score);
                let (name, subject) = (&student.name, problem.unwrap_or("the whole"));
                notes.push(format!(
                    "{name} gets {given} by hand for {subject}, which is worth {worth}"
                ));
            }
            anyhow::Ok(adjustment)
        };
        let (mut total, mut is_any_adjusted, mut is_all_excused) = (Mark::default(), false, true);
        for graded in results {
            let (judged, worth) = (graded.judged_score(), graded.max_score);
            let has_work = graded.verdict != Verdict::Skip || is_marked(&graded.problem);
            graded.adjustment =
                adjust(Some(&graded.problem), Mark { judged, so_far: judged, worth, has_work })?;
            graded.score = graded.adjustment.as_ref().map_or(judged, |one| one.final_score);
            is_any_adjusted |= graded.adjustment.is_some();
            total.judged += judged;
            if !graded.is_excused() {
                total.so_far += graded.score;
                total.worth += worth;
                total.has_work |= has_work;
                is_all_excused = false;
            }
        }
        let mut adjustment = adjust(None, total)?;
        if adjustment.is_none() && is_any_adjusted {
            let (judged_score, final_score) = (total.judged, total.so_far);
            adjustment = Some(Adjustment { judged_score, final_score, ..Adjustment::default() });
        }
        if let Some(adjustment) = &mut adjustment {
            adjustment.excused |= is_all_excused && !adjustment.by_hand;
        }
        student.adjustment = adjustment;
        Ok(())
    }

    /// Replaces any earlier adjustments. Gives the notes on the file, and on marks that look like slips.
    pub(super) fn apply(
        &self,
        students: &mut [StudentInfo],
        results: &mut [SubmissionResult],
    ) -> Result<Vec<String>> {
        let mut by_student = HashMap::<_, Vec<_>>::new();
        for graded in results {
            by_student.entry(graded.who().to_owned()).or_default().push(graded);
        }
        let mut notes = self.notes.clone();
        for student in students {
            let results = by_student.remove(&student.name).unwrap_or_default();
            self.apply_to_student(student, results, &mut notes)?;
        }
        Ok(notes)
    }
}

#[cfg(test)]
mod tests {
    use judge_model::{Gradebook, GradebookRow, ReportKind};

    use super::*;
    use crate::test_support::{report, sheet};

    /// The totals of ann and bo, and then any notes. Each was judged at 10 and 5, and the download says that bo is late.
    fn totals(rows: &str) -> Result<String> {
        let mut report = report(&[("ann", &[10.0, 5.0]), ("bo", &[10.0, 5.0])]);
        let mut students = report.students().to_vec();
        students[1].late = true;
        let known = ["a", "b", "c"].map(String::from);
        let names = AssignmentNames { graded: &known[..2], known: &known, class: None };
        let file = AdjustmentFile::from_sheet(&sheet(&format!(
            "student,problem,mark,late,penalty,bonus\n{rows}"
        )))?;
        let plan = AdjustmentPlan::new(&file, &students, None, names)?;
        let notes = plan.apply(&mut students, &mut report.results)?;
        report.kind = ReportKind::Class { students, shard: None };
        let total = |row: &GradebookRow| {
            if row.is_excused() { "EX".into() } else { show_score(row.total()) }
        };
        Ok(Gradebook::of(&report).rows.iter().map(total).chain(notes).collect::<Vec<_>>().join(" "))
    }

    #[test]
    fn problems_are_adjusted_first_and_then_the_total() {
        for (rows, expected) in [
            ("ann,b,80%", "18 15"),
            ("ann,b,8\nann,,,,50%", "9 15"),
            ("ann,a,EX\nann,,80%", "8 15"),
            ("ann,a,EX\nann,b,EX", "EX 15"),
            ("*,b,EX\nann,b,7", "17 10"),
            ("ann,b,,,7", "10 15"),
            ("*,,,,,1\nann,,,,,+10%", "18 16"),
            ("ann,b,,,100%,2\nbo,a,EX,,,2", "12 5"),
            ("ann,b,50", "60 15 ann gets 50 by hand for b, which is worth 10"),
            ("ann,c,1", "15 15 sheet.csv, line 2 is for c, which is not being graded"),
        ] {
            assert_eq!(totals(rows).unwrap(), expected, "{rows}");
        }
    }

    #[test]
    fn the_late_policy_falls_once_and_only_on_late_work() {
        for (rows, expected) in [
            ("*,,,,20%", "15 12"),
            ("*,,,,20%\nbo,,,no", "15 15"),
            ("*,,,,20%\nbo,b,,yes", "15 14"),
            ("*,,,,20%\nbo,b,,no", "15 13"),
            ("*,,,,20%\nbo,a,,no\nbo,b,,no", "15 15"),
            ("*,a,,,20%\n*,b,,,20%\nbo,a,,no", "15 14"),
            ("*,,,,1 of 10/day max 2 of 10\nann,,,1\nbo,,,7", "13 11"),
            ("*,a,,,20%", "15 13"),
            ("*,,,,10%/day\nbo,,,no\nbo,a,,2", "15 13"),
            ("*,,,yes,10%/day\nbo,,,2", "15 12"),
            ("*,,,,20%\nbo,,,,1", "15 11"),
            ("*,,,,2/day\nann,,,1\nbo,,,3,1/day", "13 12"),
            ("*,a,,,2/day\nbo,,,3,1/day", "15 12"),
            ("*,,,,2/day\nbo,,,3\nbo,a,,,1/day\nbo,b,,,0/day", "15 12"),
            ("*,,,,2/day\nbo,a,,3,1/day\nbo,b,,1", "15 10"),
            ("*,,,,10%/day max 40%\nann,,,2\nbo,,,7", "12 9"),
            ("*,,,,2/day max 5\nann,,,2\nbo,,,7", "11 10"),
        ] {
            assert_eq!(totals(rows).unwrap(), expected, "{rows}");
        }
    }

    #[test]
    fn rows_that_cannot_all_hold_are_refused() {
        for (rows, complaint) in [
            ("ann,a,1\nANN,A,EX", "line 3: it sets again what sheet.csv, line 2 has set"),
            ("*,,,,1,2", "bonus in another row"),
            ("*,,,,2/day\nbo,,,3\nbo,a,,,1/day", "their own rate for only some problems"),
            ("*,,,,1/day", "for bo: the penalty is by the day"),
            ("*,,,,1\nann,,,2\nann,a,,no", "for the total and another for a"),
            ("*,,,,1/day\nbo,,,1\nbo,a,,3", "for the total and another for a"),
            ("*,,,,10%\n*,a,,,50%", "line 3 is a late policy for one problem"),
            ("*,,,,10%\n*,b,,no", "`late` is for one student"),
            ("*,,,2,10%/day", "`late` is for one student"),
        ] {
            let error = format!("{:#}", totals(rows).unwrap_err());
            assert!(error.contains(complaint), "{error}");
        }
    }
}
