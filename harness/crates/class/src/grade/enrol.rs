//! Matches the students of a download with the rows of a roster, and adds those who handed in nothing.

use std::collections::{HashMap, HashSet};

use anyhow::{Result, bail, ensure};
use judge_base::text;
use judge_model::{CaseResult, Lms, StudentInfo, SubmissionResult, SubtaskResult, Verdict};

use crate::hand_ins::{Roster, fold};

/// The ways in which a key can stand for a student, the surest first.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum KeyKind {
    /// An ID, a name or an address, to the letter.
    Exact,
    /// The same without letter case, accents and punctuation, and with a name's words in any rotation.
    Folded,
    /// Any other cell of a roster's row, such as a login, or an address up to its `@`.
    Other,
    /// A number without its leading zeros, which a spreadsheet may have dropped.
    Number,
}

/// Finds students by anything that a person might call them.
#[derive(Default)]
pub struct StudentIndex(HashMap<(KeyKind, String), Vec<usize>>);

fn without_zeros(key: &str) -> String {
    let is_number = key.bytes().all(|byte| byte.is_ascii_digit());
    if is_number { key.trim_start_matches('0').into() } else { String::new() }
}

impl StudentIndex {
    pub fn of<'a>(students: impl Iterator<Item = &'a StudentInfo>) -> Self {
        let mut index = Self::default();
        for (at, StudentInfo { name, full_name, id, email, .. }) in students.enumerate() {
            for key in [name, full_name, id, email] {
                index.add(KeyKind::Exact, key.clone(), at);
                index.add(KeyKind::Folded, fold(key), at);
                index.add(KeyKind::Number, without_zeros(key), at);
            }
            // `Ann Lee`, `Lee, Ann` and Canvas's `leeann` are one person.
            for name in [name, full_name] {
                let mut words: Vec<_> = name.split([' ', ',', '_']).take(10).map(fold).collect();
                for _ in 0..words.len() {
                    words.rotate_left(1);
                    index.add(KeyKind::Folded, words.concat(), at);
                }
            }
            index.add(KeyKind::Other, fold(email.split('@').next().unwrap_or_default()), at);
        }
        index
    }

    /// Lets the cells of each student's row in the roster stand for them. An ID there is as sure as
    /// the download's, so a number that is one student's here and another's there fits both.
    pub fn add_roster(&mut self, students: &[StudentInfo], roster: &Roster, enrolment: &Enrolment) {
        let places: HashMap<_, _> = students.iter().map(|student| &student.name).zip(0..).collect();
        let id_columns = roster.id_columns();
        for (entry, name) in roster.entries.iter().zip(&enrolment.names) {
            let (row, at) = (&roster.sheet.rows[entry.row], places[name]);
            for id in id_columns.iter().map(|&column| row.get(column)) {
                self.add(KeyKind::Exact, id.into(), at);
                self.add(KeyKind::Number, without_zeros(id), at);
            }
            self.add_cells(&row.cells, at);
        }
    }

    fn add_cells(&mut self, cells: &[String], student: usize) {
        // A short number is more likely a mark than anyone's ID.
        let cells = cells.iter().filter(|cell| {
            cell.len() > 6
                || cell.contains(char::is_alphabetic)
                || !cell.contains(['.', ',']) && cell.len() > 3
        });
        cells.for_each(|cell| self.add(KeyKind::Other, fold(cell), student));
    }

    fn add(&mut self, kind: KeyKind, key: String, student: usize) {
        if !key.is_empty() {
            let students = self.0.entry((kind, key)).or_default();
            students.extend((students.last() != Some(&student)).then_some(student));
        }
    }

    /// The indices of the students whom the surest match of any of `keys` fits.
    pub fn find(&self, keys: &[&str]) -> &[usize] {
        let kinds = [KeyKind::Exact, KeyKind::Folded, KeyKind::Other, KeyKind::Number];
        let lookup = |kind, key: &str| {
            let key = match kind {
                KeyKind::Exact => key.into(),
                KeyKind::Folded | KeyKind::Other => fold(key),
                KeyKind::Number => without_zeros(key),
            };
            self.0.get(&(kind, key))
        };
        keys.iter()
            .find_map(|key| kinds.iter().find_map(|&kind| lookup(kind, key)))
            .map_or(&[], Vec::as_slice)
    }
}

pub struct Enrolment {
    /// For each entry of the roster, the name of the student whose marks it gets.
    pub names: Vec<String>,
    pub notes: Vec<String>,
}

/// Finds the roster's entries for a student.
struct RosterMatcher<'a> {
    roster: &'a Roster,
    index: StudentIndex,
}

impl<'a> RosterMatcher<'a> {
    fn new(roster: &'a Roster) -> Self {
        let mut index = StudentIndex::of(roster.entries.iter().map(|entry| &entry.student));
        for (at, entry) in roster.entries.iter().enumerate() {
            index.add_cells(&roster.sheet.rows[entry.row].cells, at);
        }
        Self { roster, index }
    }

    /// Moodle names a team's work after its group, which the worksheet gives in each member's row.
    fn team(&self, student: &StudentInfo) -> Vec<usize> {
        let name = fold(&student.name);
        let rows = self.index.0.get(&(KeyKind::Other, name.clone())).into_iter().flatten().copied();
        let is_member = |at: &usize| fold(&self.roster.entries[*at].student.full_name) != name;
        rows.filter(|_| self.roster.lms == Some(Lms::Moodle)).filter(is_member).collect()
    }

    fn entries(&self, student: &StudentInfo) -> Result<Vec<usize>> {
        let entries = &self.roster.entries;
        if student.lms.is_some() && student.lms == self.roster.lms {
            // A name is no fallback here: it would accept the sheet of another assignment or course.
            let same_id = |at: &usize| {
                entries[*at]
                    .student
                    .id
                    .trim_start_matches('0')
                    .eq_ignore_ascii_case(student.id.trim_start_matches('0'))
            };
            let mut found: Vec<_> = (0..entries.len()).filter(same_id).collect();
            if found.len() > 1 {
                found.retain(|&at| entries[at].student.id == student.id);
            }
            return Ok(found);
        }
        // Moodle's number belongs to one assignment, and means nothing in any other list.
        let id = if student.lms == Some(Lms::Moodle) { "" } else { &student.id };
        let found = self.index.find(&[id, &student.email, &student.name, &student.full_name]);
        if let [first, second, ..] = found[..] {
            let [first, second] =
                [first, second].map(|at| self.roster.sheet.rows[entries[at].row].line);
            bail!(
                "{} could be the student on line {first} or on line {second} of {}; name the hand-in by an ID",
                student.name,
                self.roster.sheet.path.display()
            );
        }
        Ok(found.to_vec())
    }
}

/// Fills in what the roster knows of `students`, and adds those whom only the roster has.
pub fn enrol(students: &mut Vec<StudentInfo>, roster: &Roster) -> Result<Enrolment> {
    let (matcher, file) = (RosterMatcher::new(roster), roster.sheet.path.display());
    let (mut names, mut unmatched) = (vec![None::<String>; roster.entries.len()], Vec::new());
    for student in students.iter_mut() {
        let mut found = matcher.team(student);
        if !found.is_empty() && student.lms == Some(Lms::Moodle) {
            // The number is the group's, and would send feedback to whichever participant has it.
            (student.lms, student.id) = (None, String::new());
        } else if found.is_empty() {
            found = matcher.entries(student)?;
            if let Some(listed) = found.first().map(|&at| roster.entries[at].student.clone()) {
                student.full_name = listed.full_name;
                student.email = listed.email.max(student.email.clone());
                if student.lms.is_none() {
                    (student.lms, student.id) = (listed.lms, listed.id);
                }
            }
        }
        unmatched.extend((found.is_empty() && !student.absent).then(|| student.name.clone()));
        for at in found {
            if let Some(other) = names[at].replace(student.name.clone()) {
                let place = roster.sheet.place(&roster.sheet.rows[roster.entries[at].row]);
                bail!(
                    "the hand-ins {other} and {} both belong to {place}; put them in one folder",
                    student.name
                );
            }
        }
    }
    ensure!(
        names.iter().any(Option::is_some),
        "none of the hand-ins ({}) matches a student of {file}; is it the roster of this assignment?",
        text::some_of(&unmatched, 100)
    );

    let mut taken: HashSet<_> = students.iter().map(|student| student.name.clone()).collect();
    let mut add_absent = |listed: &StudentInfo| {
        let with_id = (!listed.id.is_empty()).then(|| format!("{} ({})", listed.name, listed.id));
        let numbered = (2u64..).map(|number| format!("{} ({number})", listed.name));
        let mut choices = [listed.name.clone()].into_iter().chain(with_id).chain(numbered);
        let name =
            choices.find(|name| taken.insert(name.clone())).expect("the names never run out");
        students.push(StudentInfo { name: name.clone(), absent: true, ..listed.clone() });
        name
    };
    let names = names
        .into_iter()
        .zip(&roster.entries)
        .map(|(name, entry)| name.unwrap_or_else(|| add_absent(&entry.student)))
        .collect();
    let mut notes = roster.notes.clone();
    notes.extend(
        (!unmatched.is_empty())
            .then(|| format!("graded, but matching nobody in {file}: {}", unmatched.join(", "))),
    );
    Ok(Enrolment { names, notes })
}

/// The result of a student who handed in nothing. Of a `classmate`'s, it takes only what describes the problem.
fn absent_result(student: &StudentInfo, classmate: &SubmissionResult) -> SubmissionResult {
    let subtask = |own: &SubtaskResult| SubtaskResult {
        name: own.name.clone(),
        verdict: Verdict::Skip,
        score: 0.0,
        max_score: own.max_score,
        failed_requirements: Vec::new(),
    };
    let case = |own: &CaseResult| CaseResult {
        sample: own.sample,
        ..CaseResult::unrun(own.name.clone(), Verdict::Skip, String::new())
    };
    SubmissionResult {
        student: Some(student.name.clone()),
        message: "missing: nothing was handed in".into(),
        max_score: classmate.max_score,
        limits: classmate.limits,
        subtasks: classmate.subtasks.iter().map(subtask).collect(),
        cases: classmate.cases.iter().map(case).collect(),
        ..SubmissionResult::new(&classmate.problem, Verdict::Skip)
    }
}

/// Gives a result on every problem to each of the `students` who has none.
pub fn add_absent_results(students: &[StudentInfo], results: &mut Vec<SubmissionResult>) {
    let graded: HashSet<_> = results.iter().map(SubmissionResult::who).collect();
    let mut problems = HashSet::new();
    let one_of_each: Vec<_> =
        results.iter().filter(|graded| problems.insert(&graded.problem)).collect();
    let absent = students.iter().filter(|student| !graded.contains(&*student.name));
    let added: Vec<_> = absent
        .flat_map(|student| one_of_each.iter().map(|classmate| absent_result(student, classmate)))
        .collect();
    results.extend(added);
}
