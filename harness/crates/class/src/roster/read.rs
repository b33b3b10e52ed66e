//! Finds the header of a roster, the columns that say who a student is, and the students.

use std::path::Path;

use anyhow::{Result, ensure};
use judge_base::text;
use judge_model::StudentInfo;

use crate::cells::is_digits;
use crate::lms::{self, ExportedSheet, RowStatus, SheetOrigin};
use crate::names::fold;
use crate::spreadsheet::{HEADER_ROWS, SheetRow, Spreadsheet, filled_cells, is_varied};

// These titles are folded, as by `fold`.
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
const OTHER_ID: &str = "user uid netid loginid loginname account github githubusername studentno \
    matriculationnumber registrationnumber candidatenumber rollnumber rollno idnummer matrikel matrikelnr \
    anmeldename benutzername kennung identifiant nomdutilisateur numerodidentification usuario \
    nombredeusuario numerodeid matricula matricola логин";
const EMAIL: &[&str] = &["email", "emailaddress"];

pub struct Roster {
    pub(crate) sheet: Spreadsheet,
    /// If unset, the roster is a plain list.
    pub(crate) origin: Option<SheetOrigin>,
    /// The index of the header's row. Only a plain list may lack one.
    pub(crate) header: Option<usize>,
    /// There is at least one.
    pub(crate) entries: Vec<RosterEntry>,
    pub(crate) notes: Vec<String>,
}

pub struct RosterEntry {
    /// The index of the student's row in the sheet.
    pub row: usize,
    /// `name` is what a download would call the student, and may be shared with a namesake.
    pub student: StudentInfo,
    pub status: RowStatus,
}

pub(super) fn has_digit(cell: &str) -> bool {
    cell.contains(|c: char| c.is_ascii_digit())
}

fn is_address(cell: &str) -> bool {
    cell.contains('@') && !cell.contains(' ')
}

fn could_be_id_or_address(cell: &str) -> bool {
    has_digit(cell) || cell.contains('@')
}

/// The header of a plain list. It is the first row with a known title, or else the first full row,
/// if that has a word above a column of IDs or addresses.
fn plain_header(rows: &[SheetRow]) -> Option<usize> {
    let usual_width = rows[rows.len() / 2].filled();
    let full_rows: Vec<_> = (0..rows.len().min(HEADER_ROWS))
        .filter(|&at| rows[at].filled() >= usual_width.min(2))
        .collect();
    let titles = [NAME, FIRST_NAME, LAST_NAME, ID, EMAIL].concat();
    if let Some(&at) = full_rows.iter().find(|&&at| rows[at].column_titled(&titles).is_some()) {
        return Some(at);
    }
    let &at = full_rows.first()?;
    let (first, below) = (&rows[at], &rows[at + 1..]);
    let is_title = |column| {
        !could_be_id_or_address(first.get(column))
            && below.iter().all(|row| could_be_id_or_address(row.get(column)))
    };
    (!below.is_empty() && (0..first.cells.len()).any(is_title)).then_some(at)
}

/// Which columns say who a student is.
struct IdentityColumns {
    id: Option<usize>,
    email: Option<usize>,
    /// The parts of the name, the given name first.
    name: Vec<usize>,
}

/// The columns in which most rows differ, and every cell is empty or `fits`.
fn varied_columns(body: &[SheetRow], fits: fn(&str) -> bool) -> impl Iterator<Item = usize> {
    let width = body.iter().map(|row| row.cells.len()).max().unwrap_or(0);
    (0..width.min(100))
        .filter(move |&column| is_varied(body, column) && filled_cells(body, column).all(fits))
}

fn identity_columns(
    origin: Option<SheetOrigin>,
    header: Option<&SheetRow>,
    body: &[SheetRow],
) -> IdentityColumns {
    let titled = |titles| header?.column_titled(titles);
    let id = match origin {
        Some(origin) => Some(origin.id_column),
        None => titled(ID)
            .or_else(|| varied_columns(body, |cell| has_digit(cell) && !cell.contains('@')).next()),
    };
    let name = match (titled(FIRST_NAME), titled(LAST_NAME), titled(NAME)) {
        // Beside one part of the name, a column called `name` is the other part.
        (Some(first), Some(last), _)
        | (Some(first), None, Some(last))
        | (None, Some(last), Some(first)) => vec![first, last],
        (None, None, Some(name)) => vec![name],
        _ => match origin.zip(header) {
            Some((origin, header)) => (origin.rules.name_columns)(header, body, origin.id_column),
            None => varied_columns(body, |cell| !could_be_id_or_address(cell)).take(2).collect(),
        },
    };
    let email = titled(EMAIL).or_else(|| {
        body.iter().filter_map(|row| row.cells.iter().position(|cell| is_address(cell))).min()
    });
    IdentityColumns { id, email, name }
}

/// The student in a row, unless the row lacks what every student's has.
fn student_in(
    row: &SheetRow,
    origin: Option<SheetOrigin>,
    columns: &IdentityColumns,
) -> Option<StudentInfo> {
    let mut id = columns.id.map_or("", |column| row.get(column));
    if let Some(origin) = origin {
        id = (origin.rules.id_in_cell)(id).filter(|id| !id.is_empty())?;
    }
    // A data tool that took the ID for a number saves 41 as 41.0.
    let id = id.strip_suffix(".0").filter(|id| is_digits(id)).unwrap_or(id);
    let parts: Vec<_> = columns.name.iter().map(|&column| row.get(column)).collect();
    let full_name = parts.join(" ").trim().to_owned();
    let email = columns.email.map(|column| row.get(column)).filter(|cell| is_address(cell));
    let email = email.unwrap_or_default().to_owned();
    let name = if origin.is_some_and(|origin| origin.rules.calls_students_by_id) {
        id
    } else {
        [&full_name, id, &email, row.get(0)].into_iter().find(|name| !name.is_empty())?
    };
    Some(StudentInfo {
        name: name.into(),
        full_name,
        lms: origin.map(|origin| origin.key.into()),
        id: id.into(),
        email,
        ..StudentInfo::default()
    })
}

impl Roster {
    pub fn read(path: &Path) -> Result<Self> {
        Self::from_sheet(Spreadsheet::read(path)?)
    }

    pub(crate) fn from_sheet(sheet: Spreadsheet) -> Result<Self> {
        let (rows, file) = (&sheet.rows, sheet.path.display());
        let recognised = (0..rows.len().min(HEADER_ROWS))
            .find_map(|at| Some((at, lms::recognise_sheet(&rows[at], &rows[at + 1..])?)));
        let (header, origin) = match recognised {
            Some((at, origin)) => (Some(at), Some(origin)),
            None => (plain_header(rows), None),
        };
        let (header_row, first) = (header.map(|at| &rows[at]), header.map_or(0, |at| at + 1));
        let columns = identity_columns(origin, header_row, &rows[first..]);
        let has_rows_above = origin.is_some_and(|origin| origin.rules.has_rows_above_students);
        let (mut entries, mut skipped_lines) = (Vec::new(), Vec::new());
        for (at, row) in rows.iter().enumerate().skip(first) {
            let repeats_header = header_row.is_some_and(|header| header.cells == row.cells);
            if !repeats_header && let Some(student) = student_in(row, origin, &columns) {
                entries.push(RosterEntry { row: at, student, status: RowStatus::default() });
            } else if !(has_rows_above && entries.is_empty()) {
                skipped_lines.push(row.line.to_string());
            }
        }
        ensure!(!entries.is_empty(), "found no students in the roster {file}");
        let mut notes = Vec::new();
        if !skipped_lines.is_empty() {
            notes.push(format!(
                "{file} names no student on line {}",
                text::some_of(&skipped_lines, 60)
            ));
        }
        let mut roster = Self { sheet, origin, header, entries, notes };
        if let (Some(origin), Some(exported)) = (origin, roster.as_exported()) {
            let notes = (origin.rules.notes)(&exported);
            let statuses = (origin.rules.statuses)(&exported)?;
            roster.notes.extend(notes);
            for (entry, status) in roster.entries.iter_mut().zip(statuses) {
                entry.status = status;
            }
        }
        Ok(roster)
    }

    /// Whether the filled-in sheet goes back into an LMS.
    pub(crate) fn is_imported(&self) -> bool {
        self.origin.is_some_and(|origin| origin.rules.is_imported)
    }

    /// Whether a file that starts with these bytes is this roster, or a filled-in copy of it.
    pub fn is_copy(&self, start: &[u8]) -> bool {
        start.starts_with(&self.sheet.opening())
    }

    pub(crate) fn header_row(&self) -> Option<&SheetRow> {
        self.header.map(|at| &self.sheet.rows[at])
    }

    pub(crate) fn row_of(&self, entry: &RosterEntry) -> &SheetRow {
        &self.sheet.rows[entry.row]
    }

    /// The roster as the rules of an LMS look at it, if it has a header.
    pub(crate) fn as_exported(&self) -> Option<ExportedSheet<'_>> {
        let (rows, header) = (&self.sheet.rows, self.header?);
        Some(ExportedSheet {
            file: &self.sheet,
            header: &rows[header],
            above_students: &rows[header + 1..self.entries[0].row],
            students: self.entries.iter().map(|entry| self.row_of(entry)).collect(),
            listed: self.entries.iter().map(|entry| &entry.student).collect(),
        })
    }

    /// The columns whose titles say that they hold an ID, such as the school's own student number.
    pub(crate) fn id_columns(&self) -> Vec<usize> {
        let Some(header) = self.header_row() else { return Vec::new() };
        let is_id = |title: &str| {
            ID.contains(&title)
                || OTHER_ID.split(' ').any(|one| one == title)
                || lms::is_id_title(title)
        };
        (0..header.cells.len()).filter(|&column| is_id(&fold(header.get(column)))).collect()
    }
}

#[cfg(test)]
mod tests {
    use crate::test_support::{listed, roster};

    #[test]
    fn a_plain_list_is_read_with_known_titles_other_titles_or_none() {
        for list in [
            "Surname,First name,Student ID\nLee,Ann,007\nNg,Bo,8",
            "Class 1b\nName;Vorname;Matrikelnummer\nLee;Ann;007\nNg;Bo;8.0",
            "Nr.,Élève\n007,Ann Lee\n8,Bo Ng",
            "Ann,Lee,007\nBo,Ng,8",
        ] {
            assert_eq!(listed(list), ["/007/Ann Lee", "/8/Bo Ng"], "{list}");
        }
    }

    #[test]
    fn a_row_that_is_no_student_is_noted() {
        let roster = roster("name,id\nAnn,1\nname,id\nBo,2");
        assert_eq!(roster.entries.len(), 2);
        assert_eq!(roster.notes, ["sheet.csv names no student on line 3"]);
    }
}
