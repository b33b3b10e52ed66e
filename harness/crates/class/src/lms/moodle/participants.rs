//! Who each row of a worksheet is, and whose work each folder of the download is.

use anyhow::Result;
use judge_model::StudentInfo;
use unicode_normalization::UnicodeNormalization;

use super::columns::{STATUS_TITLES, grade_column, last_modified_column};
use crate::cells::number;
use crate::lms::sheet::{ExportedSheet, RowMatch, name_in_download};
use crate::names::fold;
use crate::spreadsheet::{SheetRow, is_varied};

/// `41` in `Participant 41`.
pub fn participant_number(cell: &str) -> Option<&str> {
    let word = cell.trim_end_matches(|c: char| c.is_ascii_digit());
    let number = &cell[word.len()..];
    let is_word =
        word.contains(char::is_alphabetic) && !word.contains(|c: char| c.is_ascii_digit());
    (is_word && !number.is_empty()).then_some(number)
}

/// The first column in which at least half of the rows have a participant's number.
pub fn id_column(header: &SheetRow, body: &[SheetRow]) -> Option<usize> {
    // A teacher's list may have logins like `s01` and titles with brackets, but under those it has
    // marks or nothing, where Moodle writes a date or a dash.
    if header.column_titled(&["identifier"]).is_none() {
        let column = last_modified_column(header)?;
        let is_date = |cell: &&str| !cell.is_empty() && number(cell).is_none();
        if 2 * body.iter().map(|row| row.get(column)).filter(is_date).count() <= body.len() {
            return None;
        }
    }
    (0..header.cells.len().min(10)).find(|&column| {
        let participants = body.iter().filter_map(|row| participant_number(row.get(column)));
        2 * participants.count() >= body.len().max(1)
    })
}

/// The name follows the participant's number. With anonymous marking the status does, and the
/// number must serve as a name.
pub fn name_columns(header: &SheetRow, body: &[SheetRow], id: usize) -> Vec<usize> {
    let has_names = is_varied(body, id + 1) && header.column_titled(STATUS_TITLES) != Some(id + 1);
    vec![if has_names { id + 1 } else { id }]
}

/// A group's name as a folder has it. `Team 1.1` and `Team 11` must stay apart, so it is not folded.
fn as_in_folder(name: &str) -> String {
    let name = name.replace("amp;", "").replace('_', " ");
    name.nfc().filter(|&c| !"&<>\"`|':\\/".contains(c)).collect::<String>().trim().into()
}

/// Whether a hand-in has both the number and the name of this student, or else the word that stands
/// for every name under anonymous marking. Older versions put the team's name before either.
fn is_named_after(sheet: &ExportedSheet, at: usize, hand_in: &StudentInfo) -> bool {
    let (listed, name) = (sheet.listed[at], fold(name_in_download(hand_in)));
    let cells = sheet.students[at].cells.iter();
    let identifier = cells.filter(|cell| participant_number(cell) == Some(&listed.id));
    let words = identifier.map(|cell| cell.trim_end_matches(|c: char| c.is_ascii_digit()));
    words.chain([&*listed.full_name]).map(fold).any(|own| !own.is_empty() && name.ends_with(&own))
}

/// The column of the teams: by its English title, or as the one that names the most of `hand_ins`.
fn team_column(sheet: &ExportedSheet, hand_ins: &[&StudentInfo]) -> Option<usize> {
    let names: Vec<_> = hand_ins.iter().map(|one| as_in_folder(name_in_download(one))).collect();
    let named = |column: usize| {
        let rows = sheet.students.iter().zip(&sheet.listed);
        let cells = rows.map(|(row, listed)| (row.get(column), listed));
        cells
            .filter(|(cell, listed)| {
                *cell != listed.full_name && names.contains(&as_in_folder(cell))
            })
            .count()
    };
    let before_grades = 0..grade_column(sheet).unwrap_or(sheet.header.cells.len());
    let (count, column) = before_grades.map(|column| (named(column), column)).max()?;
    if count > 0 { Some(column) } else { sheet.header.column_titled(&["group"]) }
}

pub fn match_download(sheet: &ExportedSheet, hand_ins: &[&StudentInfo]) -> Result<Vec<RowMatch>> {
    let own_row =
        |one: &StudentInfo| sheet.with_id(&one.id).filter(|&at| is_named_after(sheet, at, one));
    let others: Vec<_> = hand_ins.iter().copied().filter(|one| own_row(one).is_none()).collect();
    let teams = team_column(sheet, &others);
    // A number counts alone only where it is sure to be a participant's, and not a group's.
    let is_anonymous = others.len() > 1
        && others.iter().all(|one| name_in_download(one) == name_in_download(others[0]));
    let is_name = |name: &str| participant_number(name).is_none() && !name.contains('@');
    let has_names = sheet.listed.iter().any(|listed| is_name(&listed.full_name));
    let are_participants = others.len() < hand_ins.len() || is_anonymous || !has_names;
    let matched = |one: &&StudentInfo| {
        if let Some(column) = teams {
            let name = as_in_folder(name_in_download(one));
            let members = sheet.find(|row, _| as_in_folder(row.get(column)) == name);
            if !members.is_empty() {
                return RowMatch::Team(members);
            }
        }
        match own_row(one) {
            Some(at) => RowMatch::Student(at),
            None if teams.is_some() || !are_participants => RowMatch::Unplaced,
            None => sheet.with_id(&one.id).map_or(RowMatch::Stranger, RowMatch::Student),
        }
    };
    Ok(hand_ins.iter().map(matched).collect())
}
