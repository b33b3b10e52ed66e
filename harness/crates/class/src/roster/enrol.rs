//! Matches the students of a download with the rows of a roster, and adds those who handed in nothing.

use std::collections::{HashMap, HashSet};

use anyhow::{Result, bail, ensure};
use judge_base::text;
use judge_model::StudentInfo;

use super::index::StudentIndex;
use super::read::{Roster, RosterEntry};
use crate::lms;
use crate::names::fold;

/// A roster whose rows are each tied to a student of the class.
pub struct Enrolment {
    pub roster: Roster,
    /// For each entry of the roster, the name of the student whose marks it gets.
    names: Vec<String>,
    pub(crate) notes: Vec<String>,
}

impl Enrolment {
    /// Each entry of the roster, with the name of the student whose marks it gets.
    pub(crate) fn entries(&self) -> impl Iterator<Item = (&RosterEntry, &str)> {
        self.roster.entries.iter().zip(self.names.iter().map(String::as_str))
    }

    /// An index of the enrolled `students`, which also knows them by their rows. An ID there is as sure
    /// as the download's, so a number that is one student's here and another's there fits both.
    pub(crate) fn index(&self, students: &[StudentInfo]) -> StudentIndex {
        let mut index = StudentIndex::of(students.iter());
        let places: HashMap<_, _> =
            students.iter().map(|student| &*student.name).zip(0..).collect();
        let id_columns = self.roster.id_columns();
        for (entry, name) in self.entries() {
            let row = self.roster.row_of(entry);
            for &column in &id_columns {
                index.add_id(row.get(column), places[name]);
            }
            index.add_cells(&row.cells, places[name]);
        }
        index
    }
}

/// Finds the indices of the roster's entries for a hand-in.
struct RosterMatcher<'a> {
    roster: &'a Roster,
    index: StudentIndex,
}

impl<'a> RosterMatcher<'a> {
    fn new(roster: &'a Roster) -> Self {
        let mut index = StudentIndex::of(roster.entries.iter().map(|entry| &entry.student));
        for (at, entry) in roster.entries.iter().enumerate() {
            index.add_cells(&roster.row_of(entry).cells, at);
        }
        Self { roster, index }
    }

    /// Whether the student's ID and the roster come from the same LMS.
    fn shares_ids(&self, student: &StudentInfo) -> bool {
        self.roster.origin.is_some_and(|origin| student.lms.as_deref() == Some(origin.key))
    }

    /// The members of the team that has this name.
    fn team(&self, name: &str) -> Vec<usize> {
        if !self.roster.origin.is_some_and(|origin| origin.rules.lists_teams) {
            return Vec::new();
        }
        let is_own_name =
            |at: usize| fold(&self.roster.entries[at].student.full_name) == fold(name);
        self.index.with_cell(name).iter().copied().filter(|&at| !is_own_name(at)).collect()
    }

    fn with_id(&self, id: &str) -> Vec<usize> {
        let id_at = |at: usize| self.roster.entries[at].student.id.as_str();
        let is_same = |&at: &usize| {
            id_at(at).trim_start_matches('0').eq_ignore_ascii_case(id.trim_start_matches('0'))
        };
        let mut found: Vec<_> = (0..self.roster.entries.len()).filter(is_same).collect();
        if found.len() > 1 {
            found.retain(|&at| id_at(at) == id);
        }
        found
    }

    fn individual(&self, student: &StudentInfo) -> Result<Vec<usize>> {
        if self.shares_ids(student) {
            // A name is no fallback here: it would accept the sheet of another assignment or course.
            return Ok(self.with_id(&student.id));
        }
        let is_id_useless = lms::of(student).is_some_and(|lms| lms.has_ids_per_assignment);
        let id = if is_id_useless { "" } else { &student.id };
        let found = self.index.find(&[id, &student.email, &student.name, &student.full_name]);
        if let [first, second, ..] = found[..] {
            let [first, second] =
                [first, second].map(|at| self.roster.row_of(&self.roster.entries[at]).line);
            bail!(
                "{} could be the student on line {first} or on line {second} of {}; name the hand-in by an ID",
                student.name,
                self.roster.sheet.path.display()
            );
        }
        Ok(found.to_vec())
    }

    /// Finds the entries that get the marks of `student`, and fills in what the roster knows of them.
    fn identify(&self, student: &mut StudentInfo) -> Result<Vec<usize>> {
        let members = self.team(&student.name);
        if !members.is_empty() {
            if self.shares_ids(student) {
                // The number is the team's, and would send feedback to whichever student has it too.
                (student.lms, student.id) = (None, String::new());
            }
            return Ok(members);
        }
        let found = self.individual(student)?;
        if let Some(&at) = found.first() {
            let listed = self.roster.entries[at].student.clone();
            student.full_name = listed.full_name;
            // Either address may be empty, and an empty one sorts first.
            student.email = listed.email.max(student.email.clone());
            if student.lms.is_none() {
                (student.lms, student.id) = (listed.lms, listed.id);
            }
        }
        Ok(found)
    }
}

/// The student's name, with their ID or a number added if it is taken.
fn free_name(student: &StudentInfo, taken: &HashSet<String>) -> String {
    let mut name = student.name.clone();
    if taken.contains(&name) && !student.id.is_empty() {
        name = format!("{} ({})", student.name, student.id);
    }
    let mut number = 1;
    while taken.contains(&name) {
        number += 1;
        name = format!("{} ({number})", student.name);
    }
    name
}

/// Fills in what the roster knows of `students`, and adds those whom only the roster has.
pub fn enrol(students: &mut Vec<StudentInfo>, roster: Roster) -> Result<Enrolment> {
    let (matcher, file) = (RosterMatcher::new(&roster), roster.sheet.path.display());
    let (mut matched, mut unmatched) = (HashMap::new(), Vec::new());
    for student in students.iter_mut() {
        let found = matcher.identify(student)?;
        if found.is_empty() && !student.absent {
            unmatched.push(student.name.clone());
        }
        for at in found {
            if let Some(other) = matched.insert(at, student.name.clone()) {
                let place = roster.sheet.place(roster.row_of(&roster.entries[at]));
                bail!(
                    "the hand-ins {other} and {} both belong to {place}; put them in one folder",
                    student.name
                );
            }
        }
    }
    ensure!(
        !matched.is_empty(),
        "none of the hand-ins ({}) matches a student of {file}; is it the roster of this assignment?",
        text::some_of(&unmatched, 100)
    );

    let mut taken: HashSet<_> = students.iter().map(|student| student.name.clone()).collect();
    let mut names = Vec::new();
    for (at, RosterEntry { student: listed, .. }) in roster.entries.iter().enumerate() {
        if let Some(name) = matched.remove(&at) {
            names.push(name);
            continue;
        }
        let name = free_name(listed, &taken);
        taken.insert(name.clone());
        students.push(StudentInfo { name: name.clone(), absent: true, ..listed.clone() });
        names.push(name);
    }
    let mut notes = roster.notes.clone();
    if !unmatched.is_empty() {
        notes.push(format!("graded, but matching nobody in {file}: {}", unmatched.join(", ")));
    }
    Ok(Enrolment { roster, names, notes })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::test_support::roster;

    const LIST: &str =
        "name,id,email\nAnn Lée,007,al@example.org\nBo Ng,8,bo@example.org\nBo Ng,9,";
    const WORKSHEET: &str = "Identifier,Full name,Group\nParticipant 1,Ann,Red\nParticipant 2,Bo,Red\nParticipant 3,Cy,";

    /// Whose marks each row gets, or the error. A hand-in is written `LMS/ID/NAME`, or just `NAME`.
    fn enrolled(list: &str, hand_ins: &[&str]) -> String {
        let student = |text: &&str| match text.split('/').collect::<Vec<_>>()[..] {
            [lms, id, name] => {
                StudentInfo { lms: Some(lms.into()), id: id.into(), ..StudentInfo::named(name) }
            }
            _ => StudentInfo::named(*text),
        };
        match enrol(&mut hand_ins.iter().map(student).collect(), roster(list)) {
            Ok(enrolment) => [enrolment.names, enrolment.notes].concat().join("; "),
            Err(error) => error.to_string(),
        }
    }

    #[test]
    fn a_hand_in_is_known_by_an_id_a_name_in_either_order_or_an_address() {
        for name in ["007", "7", "lee_ann", "ANN LEE", "al@example.org", "al"] {
            assert_eq!(enrolled(LIST, &[name]), format!("{name}; Bo Ng; Bo Ng (9)"));
        }
    }

    #[test]
    fn an_id_counts_only_where_it_means_the_same() {
        assert_eq!(enrolled(WORKSHEET, &["moodle/3/Ann"]), "Ann (1); Bo; Ann");
        assert_eq!(enrolled(LIST, &["canvas/8/x"]), "Ann Lée; x; Bo Ng");
        assert_eq!(enrolled(LIST, &["moodle/8/Ann Lee"]), "Ann Lee; Bo Ng; Bo Ng (9)");
    }

    #[test]
    fn each_member_gets_the_marks_of_a_team() {
        assert_eq!(enrolled(WORKSHEET, &["moodle/3/Red"]), "Red; Red; Cy");
    }

    #[test]
    fn a_doubtful_match_is_refused_and_a_stranger_is_named() {
        for (list, hand_ins, expected) in [
            (LIST, &["Bo Ng"][..], "on line 3 or on line 4"),
            (LIST, &["007", "al"], "007 and al both belong to sheet.csv, line 2"),
            (WORKSHEET, &["moodle/9/Ann"], "is it the roster of this assignment?"),
            (LIST, &["007", "Di"], "matching nobody in sheet.csv: Di"),
        ] {
            let outcome = enrolled(list, hand_ins);
            assert!(outcome.contains(expected), "{outcome}");
        }
    }
}
