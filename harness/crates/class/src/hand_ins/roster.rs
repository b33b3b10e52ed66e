//! The list of a class: a Moodle grading worksheet, a Canvas or Blackboard export, or a plain list.
//!
//! Headers are in the site's language, so each kind is known by the shape of its cells, and by its
//! English headers only where that is not enough.

use std::collections::HashSet;
use std::path::Path;

use anyhow::{Result, ensure};
use judge_base::text;
use judge_model::{Lms, StudentInfo};

use super::fold;
use super::spreadsheet::{HEADER_ROWS, SheetRow, Spreadsheet};

// These headers are folded, as by `fold`.
const NAME: &[&str] = &[
    "name",
    "fullname",
    "student",
    "studentname",
    "students",
    "names",
    "nom",
    "nombre",
    "nome",
    "naam",
    "фио",
    "姓名",
    "氏名",
];
const FIRST_NAME: &[&str] =
    &["firstname", "givenname", "first", "vorname", "prenom", "voornaam", "имя"];
const LAST_NAME: &[&str] = &[
    "lastname",
    "surname",
    "familyname",
    "last",
    "nachname",
    "apellidos",
    "apellido",
    "achternaam",
    "cognome",
    "фамилия",
];
const ID: &[&str] = &[
    "username",
    "login",
    "id",
    "studentid",
    "userid",
    "sid",
    "idnumber",
    "studentnumber",
    "number",
    "matrikelnummer",
    "学号",
];
/// Columns of IDs that a sheet may have beside the one that its downloads use.
const OTHER_ID: &[&str] = &["sisuserid", "sisloginid", "integrationid", "idnummer", "matrikel"];
const EMAIL: &[&str] = &["email", "emailaddress"];

pub struct Roster {
    pub sheet: Spreadsheet,
    /// If unset, the roster is a plain list.
    pub lms: Option<Lms>,
    /// The index of the header's row. Only a plain list may lack one.
    pub header: Option<usize>,
    pub entries: Vec<RosterEntry>,
    pub notes: Vec<String>,
}

pub struct RosterEntry {
    /// The index of the student's row in the sheet.
    pub row: usize,
    /// `name` is what a download would call the student, and may be shared with a namesake.
    pub student: StudentInfo,
}

/// The column whose header is the earliest of `titles` that the row has.
pub fn column_titled(header: &SheetRow, titles: &[&str]) -> Option<usize> {
    let folded: Vec<_> = header.cells.iter().map(|cell| fold(cell)).collect();
    titles.iter().find_map(|title| folded.iter().position(|cell| cell == title))
}

/// `grade` in `Last modified (grade)`, and `123` in `Homework (123)`.
pub fn in_brackets(title: &str) -> Option<&str> {
    Some(title.strip_suffix([')', '）'])?.rsplit_once(['(', '（'])?.1)
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Whether a header is that of a column of marks, which ends with the number that the system gave it.
pub fn is_assignment(lms: Lms, title: &str) -> bool {
    match lms {
        Lms::Blackboard => title.rsplit_once('|').is_some_and(|(_, number)| is_digits(number)),
        _ => in_brackets(title).is_some_and(is_digits),
    }
}

/// `41` in `Participant 41`.
fn participant_number(cell: &str) -> Option<&str> {
    let word = cell.trim_end_matches(|c: char| c.is_ascii_digit());
    let is_word =
        word.contains(char::is_alphabetic) && !word.contains(|c: char| c.is_ascii_digit());
    Some(&cell[word.len()..]).filter(|number| is_word && !number.is_empty())
}

/// The system that exported a sheet with this header, and the column of the IDs in its downloads.
fn lms_of(header: &SheetRow, body: &[SheetRow]) -> Option<(Lms, usize)> {
    let has_assignment = |lms| header.cells.iter().any(|title| is_assignment(lms, title));
    let titled = |titles: &[&str]| column_titled(header, titles);
    let mostly = |holds: &dyn Fn(&SheetRow) -> bool| {
        2 * body.iter().filter(|row| holds(row)).count() >= body.len().max(1)
    };
    let is_moodle = titled(&["identifier"]).is_some()
        || header.cells.iter().filter_map(|title| in_brackets(title)).count() > 1;
    let participants = (0..header.cells.len().min(10))
        .find(|&column| mostly(&|row| participant_number(row.get(column)).is_some()));
    if header.filled() < 2 {
        None
    } else if has_assignment(Lms::Blackboard)
        || titled(&["lastaccess"]).and(titled(&["availability"])).is_some()
    {
        Some((Lms::Blackboard, titled(&["username"]).unwrap_or(2)))
    } else if has_assignment(Lms::Canvas)
        || titled(&["sisuserid", "sisloginid"]).is_some()
        || titled(&["section"]).and(titled(&["student"])).is_some()
    {
        Some((Lms::Canvas, titled(&["id"])?))
    } else {
        Some((Lms::Moodle, participants.filter(|_| is_moodle)?))
    }
}

/// The header of a plain list: a row with a known title, or the first full row if it lacks the digits or the `@` of those below.
fn plain_header(rows: &[SheetRow]) -> Option<usize> {
    let usual_width = rows[rows.len() / 2].filled();
    let titles = [NAME, FIRST_NAME, LAST_NAME, ID, EMAIL].concat();
    let mut candidates = rows
        .iter()
        .enumerate()
        .take(HEADER_ROWS)
        .filter(|(_, row)| row.filled() >= usual_width.min(2));
    let titled = candidates.clone().find(|(_, row)| column_titled(row, &titles).is_some());
    let is_code = |cell: &str| cell.contains(|c: char| c.is_ascii_digit() || c == '@');
    let stands_out = |(at, row): &(usize, &SheetRow)| {
        let differs = |column| {
            !is_code(row.get(column))
                && rows[at + 1..].iter().all(|below| is_code(below.get(column)))
        };
        at + 1 < rows.len() && (0..row.cells.len()).any(differs)
    };
    titled.or(candidates.next().filter(stands_out)).map(|(at, _)| at)
}

/// Which columns say who a student is.
struct IdentityColumns {
    id: Option<usize>,
    /// The parts of the name, the given name first.
    name: Vec<usize>,
}

fn identity_columns(
    lms: Option<(Lms, usize)>,
    header: Option<&SheetRow>,
    body: &[SheetRow],
) -> IdentityColumns {
    let titled = |titles| column_titled(header?, titles);
    let values =
        |column: usize| body.iter().map(move |row| row.get(column)).filter(|cell| !cell.is_empty());
    let is_varied = |column: usize| 2 * values(column).collect::<HashSet<_>>().len() > body.len();
    let has_digit = |cell: &str| cell.contains(|c: char| c.is_ascii_digit());
    let varied = || {
        (0..body.iter().map(|row| row.cells.len()).max().unwrap_or(0).min(100))
            .filter(|&column| is_varied(column))
    };
    let id = lms.map(|(_, column)| column).or(titled(ID)).or_else(|| {
        varied().find(|&column| values(column).all(|cell| has_digit(cell) && !cell.contains('@')))
    });
    let name = match (titled(FIRST_NAME), titled(LAST_NAME), titled(NAME), lms) {
        (Some(first), Some(last), ..)
        | (Some(first), None, Some(last), _)
        | (None, Some(last), Some(first), _) => vec![first, last],
        (_, _, Some(name), _) => vec![name],
        (.., Some((Lms::Blackboard, _))) => vec![1, 0],
        (.., Some((Lms::Canvas, _))) => vec![0],
        // With anonymous marking, the next column is the status.
        (.., Some((_, id))) => {
            vec![id + usize::from(is_varied(id + 1) && titled(&["status"]) != Some(id + 1))]
        }
        _ => varied()
            .filter(|&column| values(column).all(|cell| !has_digit(cell) && !cell.contains('@')))
            .take(2)
            .collect(),
    };
    IdentityColumns { id, name }
}

/// The student in a row, unless the row lacks what every student's has.
fn student_in(row: &SheetRow, lms: Option<Lms>, columns: &IdentityColumns) -> Option<StudentInfo> {
    let id = columns.id.map_or("", |column| row.get(column));
    let id = if lms == Some(Lms::Moodle) { participant_number(id)? } else { id };
    // A data tool that took the ID for a number saves 41 as 41.0.
    let id = id.strip_suffix(".0").filter(|id| is_digits(id)).unwrap_or(id);
    let parts: Vec<_> = columns.name.iter().map(|&column| row.get(column)).collect();
    let full_name = parts.join(" ").trim().to_owned();
    let email = row
        .cells
        .iter()
        .find(|cell| cell.contains('@') && !cell.contains(' '))
        .cloned()
        .unwrap_or_default();
    let usual = if lms == Some(Lms::Blackboard) { id } else { &full_name };
    let name =
        [usual, id, &email, row.get(0)].into_iter().find(|name| !name.is_empty())?.to_owned();
    (lms.is_none() || !id.is_empty()).then(|| StudentInfo {
        name,
        full_name,
        lms,
        id: id.into(),
        email,
        ..StudentInfo::default()
    })
}

impl Roster {
    /// The columns whose headers say that they hold an ID, such as the school's own student number.
    pub fn id_columns(&self) -> Vec<usize> {
        let titles = self.header.iter().flat_map(|&at| &self.sheet.rows[at].cells);
        let is_id = |title: &str| ID.contains(&title) || OTHER_ID.contains(&title);
        titles.enumerate().filter(|(_, title)| is_id(&fold(title))).map(|(at, _)| at).collect()
    }

    pub fn read(path: &Path) -> Result<Self> {
        let sheet = Spreadsheet::read(path)?;
        let rows = &sheet.rows;
        let of_lms = (0..rows.len().min(HEADER_ROWS))
            .find_map(|at| Some((at, lms_of(&rows[at], &rows[at + 1..])?)));
        let header = of_lms.map(|(at, _)| at).or_else(|| plain_header(rows));
        let (first, lms) = (header.map_or(0, |at| at + 1), of_lms.map(|(_, (lms, _))| lms));
        let columns = identity_columns(
            of_lms.map(|(_, found)| found),
            header.map(|at| &rows[at]),
            &rows[first..],
        );
        let (mut entries, mut skipped) = (Vec::new(), Vec::new());
        for (at, row) in rows.iter().enumerate().skip(first) {
            let is_header_again = header.is_some_and(|header| rows[header].cells == row.cells);
            match student_in(row, lms, &columns).filter(|_| !is_header_again) {
                Some(student) => entries.push(RosterEntry { row: at, student }),
                // Canvas puts the points possible, and whether marks are posted, above the students.
                None if lms == Some(Lms::Canvas) && entries.is_empty() => {}
                None => skipped.push(row.line.to_string()),
            }
        }
        ensure!(!entries.is_empty(), "found no students in the roster {}", path.display());
        let note =
            format!("{} names no student on line {}", path.display(), text::some_of(&skipped, 60));
        let notes = Vec::from_iter((!skipped.is_empty()).then_some(note));
        Ok(Self { sheet, lms, header, entries, notes })
    }
}
