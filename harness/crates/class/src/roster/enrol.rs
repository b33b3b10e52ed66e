//! Matches the students of a download with the rows of a roster, and adds those who handed in nothing.

use std::collections::{HashMap, HashSet};

use anyhow::{Result, bail, ensure};
use judge_base::text;
use judge_model::StudentInfo;

use super::index::StudentIndex;
use super::read::{Roster, RosterEntry, has_digit};
use crate::lms::{self, RowMatch, RowStatus};
use crate::names::{fold, spelling};

/// What teachers call the rows of a list that sum it up, folded. `Max` and `Min` are also people's names.
const SUMMARY_NAMES: &str = "average avg mean median total totals sum count maximum minimum highest \
    lowest stdev stddev standarddeviation classaverage classmean averagemark averagegrade averagescore \
    pointspossible maxpoints maxmarks maxscore outof weight durchschnitt mittelwert summe gesamt moyenne \
    mediane promedio media mediana totale gemiddelde totaal среднее итого 平均 平均分 合计 合計";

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

    /// The team whose marks the student called `typed` gets, if they are one of several who do.
    pub(crate) fn team_of(&self, typed: &str) -> Option<&str> {
        let &[at] = RosterMatcher::new(&self.roster).index.find(&[typed]) else { return None };
        let name = &self.names[at];
        let is_shared = self.names.iter().filter(|other| *other == name).count() > 1;
        (is_shared && name != typed).then_some(name)
    }

    /// An index of the enrolled `students`, which also knows them by their rows. An ID there is as sure
    /// as the download's, so a number that is one student's here and another's there fits both.
    pub(crate) fn index(&self, students: &[StudentInfo]) -> StudentIndex {
        let mut index = StudentIndex::of(students.iter());
        let places: HashMap<_, _> =
            students.iter().map(|student| &*student.name).zip(0..).collect();
        let id_columns = self.roster.id_columns();
        for (entry, name) in self.entries() {
            // A team goes by all that its members go by.
            if students[places[name]].full_name != entry.student.full_name {
                index.add_student(&entry.student, places[name]);
            }
            let row = self.roster.row_of(entry);
            for &column in &id_columns {
                index.add_id(row.get(column), places[name]);
                index.add_cell(row.get(column), places[name]);
            }
            // The teacher may type a number from any column. No name has a digit.
            for cell in row.cells.iter().filter(|cell| has_digit(cell)) {
                index.add_cell(cell, places[name]);
            }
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
        // Only a column's title can say that it is the student's own, and not a partner's or a tutor's.
        for column in roster.id_columns() {
            for (at, entry) in roster.entries.iter().enumerate() {
                index.add_cell(roster.row_of(entry).get(column), at);
            }
        }
        Self { roster, index }
    }

    /// The members of the team with this name, in a list that has a column of teams.
    fn team(&self, name: &str) -> Vec<usize> {
        let header = self.roster.header_row();
        let Some(column) = header.and_then(|header| header.column_titled(&["group", "team"]))
        else {
            return Vec::new();
        };
        let is_member = |&at: &usize| {
            let team = self.roster.row_of(&self.roster.entries[at]).get(column);
            !team.is_empty() && spelling(team) == spelling(name)
        };
        (0..self.roster.entries.len()).filter(is_member).collect()
    }

    fn by_name(&self, student: &StudentInfo) -> Result<RowMatch> {
        let is_id_useless = lms::of(student).is_some_and(|lms| lms.has_private_ids);
        let id = if is_id_useless { "" } else { &student.id };
        let found = self.index.find(&[id, &student.email, &student.name, &student.full_name]);
        let members = self.team(&student.name);
        // A hand-in called `2` may be a team's or a student's, and only the first can be shared.
        if !members.is_empty() && found.iter().all(|at| members.contains(at)) {
            return Ok(RowMatch::Team(members));
        }
        // An LMS's own ID may be another student's number in this list by chance.
        let mut found = found.to_vec();
        if let &[named] = self.index.find(&[&student.name])
            && student.lms.is_some()
            && student.email.is_empty()
            && !found.contains(&named)
        {
            found.push(named);
        }
        match *found {
            [] => Ok(RowMatch::Unplaced),
            [at] => Ok(RowMatch::Student(at)),
            [first, second, ..] => {
                let [first, second] =
                    [first, second].map(|at| self.roster.row_of(&self.roster.entries[at]).line);
                bail!(
                    "{} could be the student on line {first} or on line {second} of {}; name the hand-in by an ID",
                    student.name,
                    self.roster.sheet.path.display()
                )
            }
        }
    }

    /// Whose work each student's is. The LMS that wrote the roster decides for its own download.
    fn match_all(&self, students: &[StudentInfo]) -> Result<Vec<RowMatch>> {
        let mut matches = vec![RowMatch::ByName; students.len()];
        if let (Some(origin), Some(sheet)) = (self.roster.origin, self.roster.as_exported()) {
            let (mut places, mut hand_ins) = (Vec::new(), Vec::new());
            for (at, student) in students.iter().enumerate() {
                if student.lms.as_deref() != Some(origin.key) {
                    continue;
                }
                if student.absent {
                    // Saved results hold those whom a roster added, with the ID that it gave them.
                    let row = sheet.with_id(&student.id);
                    matches[at] = row.map_or(RowMatch::Stranger, RowMatch::Student);
                } else {
                    places.push(at);
                    hand_ins.push(student);
                }
            }
            let found = (origin.rules.match_download)(&sheet, &hand_ins)?;
            for (at, found) in places.into_iter().zip(found) {
                matches[at] = found;
            }
        }
        for (student, found) in students.iter().zip(&mut matches) {
            if *found == RowMatch::ByName {
                *found = self.by_name(student)?;
            }
        }
        Ok(matches)
    }
}

/// The indices of the entries that get a hand-in's marks.
fn entries_of(found: &RowMatch) -> &[usize] {
    match found {
        RowMatch::Student(at) | RowMatch::Member(at) => std::slice::from_ref(at),
        RowMatch::Team(members) => members,
        RowMatch::Stranger | RowMatch::Unplaced | RowMatch::ByName => &[],
    }
}

/// Fills in what the roster knows of a student who handed in work.
fn fill_in(student: &mut StudentInfo, found: &RowMatch, roster: &Roster) {
    if let RowMatch::Student(at) = *found {
        let listed = roster.entries[at].student.clone();
        student.full_name = listed.full_name;
        // Either address may be empty, and an empty one sorts first.
        student.email = listed.email.max(student.email.clone());
        if student.lms.is_none() {
            (student.lms, student.id) = (listed.lms, listed.id);
        }
    }
    // An extension for one member of a team counts for all.
    let statuses = entries_of(found).iter().map(|&at| roster.entries[at].status);
    let lateness = |one: &RowStatus| (one.is_late, one.days_late, one.is_lateness_unclear);
    if let Some(least) = statuses.min_by_key(lateness)
        && !student.absent
    {
        student.lateness_unclear = least.is_lateness_unclear;
        if let Some(is_late) = least.is_late {
            (student.late, student.days_late) = (is_late, least.days_late);
            student.lateness_stated = true;
        }
    }
}

/// Why a student with no work in the download may have handed in all the same, or nothing.
fn doubt(entry: &RosterEntry, hand_ins: &[&RowMatch]) -> &'static str {
    if hand_ins.iter().any(|found| matches!(found, RowMatch::Member(_))) {
        "a group's work is filed under one member, and may be theirs too"
    } else if hand_ins.contains(&&RowMatch::Unplaced) {
        "some work matches nobody on the roster, and may be theirs"
    } else if entry.status.has_handed_in {
        "the sheet shows a hand-in that the download lacks"
    } else if entry.status.has_extension {
        "the sheet shows an extension or a due date that may not have passed"
    } else {
        ""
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

/// Where the rows start that end a list and have no ID, if all above them have one.
fn first_closing_row(roster: &Roster, with_work: &HashSet<usize>) -> Option<usize> {
    let has_id = |entry: &&RosterEntry| !entry.student.id.is_empty();
    let with_ids = roster.entries.iter().take_while(has_id).count();
    let closing = &roster.entries[with_ids..];
    let has_work = with_work.iter().any(|&at| at >= with_ids);
    let is_student = |entry: &RosterEntry| has_id(&entry) || !entry.student.email.is_empty();
    // Numbers under no known title may be earlier marks, which a student can lack.
    let are_ids_sure = !roster.id_columns().is_empty() && closing.len() <= with_ids;
    (are_ids_sure && !has_work && !closing.iter().any(is_student)).then_some(with_ids)
}

/// Drops the rows that have no work and are no student's, such as `Average`, so that they get no 0.
/// Says whether there were any.
fn drop_other_rows(roster: &mut Roster, matches: &[RowMatch]) -> bool {
    let with_work: HashSet<_> = matches.iter().flat_map(entries_of).copied().collect();
    let closing = first_closing_row(roster, &with_work).unwrap_or(usize::MAX);
    let is_other = |&at: &usize| {
        let name = fold(&roster.entries[at].student.name);
        let is_named_so = match roster.origin {
            Some(origin) => origin.rules.dummy_names.contains(&&*name),
            None => SUMMARY_NAMES.split(' ').any(|one| one == name),
        };
        at >= closing || (is_named_so && !with_work.contains(&at))
    };
    let others: Vec<_> = (0..roster.entries.len()).filter(is_other).collect();
    if others.is_empty() || with_work.is_empty() {
        return false;
    }
    let names: Vec<_> = others.iter().map(|&at| &roster.entries[at].student.name).collect();
    roster.notes.push(format!(
        "{} has rows with no work that are taken for no student's: {}",
        roster.sheet.path.display(),
        text::some_of(&names, 100)
    ));
    for at in others.into_iter().rev() {
        roster.entries.remove(at);
    }
    true
}

/// Fills in what the roster knows of `students`, and adds those whom only the roster has.
pub fn enrol(students: &mut Vec<StudentInfo>, mut roster: Roster) -> Result<Enrolment> {
    let mut matches = RosterMatcher::new(&roster).match_all(students)?;
    if drop_other_rows(&mut roster, &matches) {
        matches = RosterMatcher::new(&roster).match_all(students)?;
    }
    let file = roster.sheet.path.display();
    let (mut owners, mut hand_ins, mut unmatched) = (HashMap::new(), Vec::new(), Vec::new());
    for (place, found) in matches.iter().enumerate() {
        fill_in(&mut students[place], found, &roster);
        let student = &students[place];
        if !student.absent {
            hand_ins.push(found);
            if entries_of(found).is_empty() {
                unmatched.push(student.name.clone());
            }
        }
        for &at in entries_of(found) {
            if let Some(other) = owners.insert(at, place) {
                let row = roster.sheet.place(roster.row_of(&roster.entries[at]));
                bail!(
                    "the hand-ins {} and {} both belong to {row}; put them in one folder",
                    students[other].name,
                    student.name
                );
            }
        }
    }
    ensure!(
        !owners.is_empty(),
        "none of the hand-ins ({}) matches a student of {file}; is it the roster of this assignment, and has its column of IDs a title such as `id` or `login`?",
        text::some_of(&unmatched, 100)
    );

    let has_teams = hand_ins.iter().any(|found| matches!(found, RowMatch::Team(_)));
    let mut taken: HashSet<_> = students.iter().map(|student| student.name.clone()).collect();
    let (mut names, id_columns) = (Vec::new(), roster.id_columns());
    for (at, entry) in roster.entries.iter().enumerate() {
        let place = *owners.entry(at).or_insert_with(|| {
            let name = free_name(&entry.student, &taken);
            taken.insert(name.clone());
            students.push(StudentInfo { name, absent: true, ..entry.student.clone() });
            students.len() - 1
        });
        let student = &mut students[place];
        let (row, listed) = (roster.row_of(entry), &entry.student);
        let ids = id_columns.iter().map(|&column| row.get(column).trim_start_matches('#'));
        for name in ids.chain([&*listed.full_name, &listed.email]) {
            let own = [&student.name, &student.full_name, &student.id, &student.email];
            if !name.is_empty()
                && !own.into_iter().chain(&student.other_names).any(|own| own == name)
            {
                student.other_names.push(name.into());
            }
        }
        if student.absent {
            student.doubt = doubt(entry, &hand_ins).into();
            if has_teams {
                // The LMS would take their number for a team's, and give that team their feedback.
                student.lms = None;
            }
        }
        names.push(student.name.clone());
    }
    let mut notes = roster.notes.clone();
    if !unmatched.is_empty() {
        notes.push(format!("graded, but matching nobody in {file}: {}", unmatched.join(", ")));
    }
    Ok(Enrolment { roster, names, notes })
}

#[cfg(test)]
mod tests {
    use crate::test_support::enrolled;

    const LIST: &str =
        "name,id,email\nAnn Lée,007,al@example.org\nBo Ng,8,bo@example.org\nBo Ng,9,";
    const WORKSHEET: &str = "Identifier,Full name,Group,Last modified (grade)\nParticipant 1,Ann,Red\nParticipant 2,Bo,Red\nParticipant 3,Cy,";

    #[test]
    fn a_hand_in_is_known_by_an_id_a_name_in_either_order_or_an_address() {
        for name in ["007", "7", "lee_ann", "ANN LEE", "al@example.org", "al"] {
            assert_eq!(enrolled(LIST, &[name]), format!("{name}; Bo Ng; Bo Ng (9)"));
        }
    }

    #[test]
    fn an_id_counts_only_where_it_means_the_same() {
        assert_eq!(enrolled(WORKSHEET, &["moodle/3/Cy"]), "Ann; Bo; Cy");
        assert_eq!(enrolled(LIST, &["canvas/8/x"]), "Ann Lée; x; Bo Ng");
        assert_eq!(enrolled(LIST, &["moodle/8/Ann Lee"]), "Ann Lee; Bo Ng; Bo Ng (9)");
    }

    #[test]
    fn an_id_and_a_name_that_are_of_two_students_are_refused() {
        let error = enrolled("id,name\n1,Bo Li\n2,Ann Lee", &["canvas/1/leeann"]);
        assert!(error.starts_with("leeann could be the student on line 2 or on line 3"), "{error}");
    }

    #[test]
    fn the_name_of_a_partner_or_a_tutor_does_not_stand_for_a_student() {
        for other in ["Bob Wu", "bobwu", "BOB", "王伟", "bw12", "bob@example.org"] {
            let list = format!(
                "name,id,partner,netid,email\nAnn Lee,1,{other},al,\nBob J. Wu,2,Cy,bw,\nCy,3,,c,"
            );
            let outcome = enrolled(&list, &[other, "Cy"]);
            assert!(outcome.starts_with("Ann Lee?; Bob J. Wu?; Cy; graded, but"), "{outcome}");
            assert_eq!(enrolled(&list, &["bw"]), "Ann Lee; bw; Cy");
        }
    }

    #[test]
    fn a_last_row_with_no_id_is_a_student_only_if_it_has_work() {
        let list = "name,id\nAnn,1\nBo,2\nAlle,";
        let outcome = enrolled(list, &["Ann"]);
        assert!(outcome.starts_with("Ann; Bo; sheet.csv has rows") && outcome.ends_with("Alle"));
        assert_eq!(enrolled(list, &["Alle"]), "Ann; Bo; Alle");
        assert_eq!(enrolled(&format!("{list}\nCy,3"), &["Ann"]), "Ann; Bo; Alle; Cy");
        assert_eq!(enrolled(&list.replace("id", "quiz"), &["Ann"]), "Ann; Bo; Alle");
    }

    #[test]
    fn a_summary_and_canvass_test_student_get_no_mark_without_work() {
        let outcome = enrolled("name,quiz\nOut of,5\nAnn,4\nMax,5\nAverage,4.5", &["Ann"]);
        assert!(outcome.starts_with("Ann; Max; sheet.csv has rows"), "{outcome}");
        let export = "Student,ID,Section\nAnn,1,A\n\"Student, Test\",2,A";
        assert!(enrolled(export, &["canvas/1/ann"]).starts_with("ann; sheet.csv has rows"));
        assert_eq!(enrolled(export, &["canvas/2/studenttest"]), "Ann; studenttest");
    }

    #[test]
    fn each_member_gets_the_marks_of_a_team() {
        assert_eq!(enrolled(WORKSHEET, &["moodle/3/Red"]), "Red; Red; Cy");
        let list = "name,team\nAnn,Red 1\nBo,Red 1\nCy,Red 11";
        assert_eq!(enrolled(list, &["red_1"]), "red_1; red_1; Cy");
    }

    #[test]
    fn a_doubtful_match_is_refused_and_a_stranger_is_named() {
        for (list, hand_ins, expected) in [
            (LIST, &["Bo Ng"][..], "on line 3 or on line 4"),
            (LIST, &["007", "al"], "007 and al both belong to sheet.csv, line 2"),
            (WORKSHEET, &["moodle/9/Ann"], "is it the roster of this assignment"),
            (LIST, &["007", "Di"], "007; Bo Ng?; Bo Ng (9)?; graded, but matching nobody"),
        ] {
            let outcome = enrolled(list, hand_ins);
            assert!(outcome.contains(expected), "{outcome}");
        }
    }
}
