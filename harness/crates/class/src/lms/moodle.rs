//! Moodle: the zip of an assignment's submissions, its grading worksheet, and its zip of feedback.
//!
//! All three know a student by a participant number, which belongs to the one assignment.

use std::sync::LazyLock;

use anyhow::{Result, bail};
use judge_model::StudentInfo;
use regex_lite::Regex;

use super::download::{Download, LmsEntry, UploadName, pattern};
use super::rules::{DownloadRules, Lms, SheetRules};
use super::sheet::{ColumnRequest, ExportedSheet, MarkColumn, in_brackets};
use crate::names::fold;
use crate::spreadsheet::{SheetRow, is_varied, number};

pub const LMS: Lms = Lms {
    has_ids_per_assignment: true,
    download: DownloadRules {
        read_name,
        is_teachers_file: |name| name.contains("_assignfeedback_"),
        read: read_download,
        ..DownloadRules::DEFAULT
    },
    sheet: Some(SheetRules {
        is_header,
        is_header_distinctive: false,
        id_column,
        id_in_cell: participant_number,
        name_columns,
        lists_teams: true,
        mark_column,
        ..SheetRules::DEFAULT
    }),
    feedback_path: Some(feedback_path),
    ..Lms::with_key("moodle")
};

/// Reads `Ann Lee_41_assignsubmission_file_a.py`, or a folder's name, which ends before `a.py`.
fn read_name(name: &str) -> Option<UploadName> {
    static PATTERN: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"(?s)^(?<student>.+?)_(?<id>\d+)_assignsubmission_[a-z]+_?(?<file>.*)$")
    });
    UploadName::read(&PATTERN, name)
}

fn read_download(download: &Download) -> Result<Vec<LmsEntry>> {
    Ok(download.named(read_name).into_iter().map(|(path, name)| name.into_entry(path)).collect())
}

/// In any language, a worksheet has both `Last modified (submission)` and `Last modified (grade)`.
fn is_header(header: &SheetRow) -> bool {
    header.column_titled(&["identifier"]).is_some()
        || header.cells.iter().filter_map(|title| in_brackets(title)).count() > 1
}

/// `41` in `Participant 41`.
fn participant_number(cell: &str) -> Option<&str> {
    let word = cell.trim_end_matches(|c: char| c.is_ascii_digit());
    let number = &cell[word.len()..];
    let is_word =
        word.contains(char::is_alphabetic) && !word.contains(|c: char| c.is_ascii_digit());
    (is_word && !number.is_empty()).then_some(number)
}

/// The first column in which at least half of the rows have a participant's number.
fn id_column(header: &SheetRow, body: &[SheetRow]) -> Option<usize> {
    (0..header.cells.len().min(10)).find(|&column| {
        let participants = body.iter().filter_map(|row| participant_number(row.get(column)));
        2 * participants.count() >= body.len().max(1)
    })
}

/// The name follows the participant's number. With anonymous marking the status does, and the
/// number must serve as a name.
fn name_columns(header: &SheetRow, body: &[SheetRow], id: usize) -> Vec<usize> {
    let has_names = is_varied(body, id + 1) && header.column_titled(&["status"]) != Some(id + 1);
    vec![if has_names { id + 1 } else { id }]
}

/// The number that every student has in this column, if they all have the same.
fn shared_number(sheet: &ExportedSheet, column: usize) -> Option<f64> {
    let first = number(sheet.cells(column).next()?)?;
    sheet.cells(column).all(|cell| number(cell) == Some(first)).then_some(first)
}

/// The column `Last modified (grade)`, which is the last with brackets in its title.
fn last_modified_column(header: &SheetRow) -> Option<usize> {
    header.cells.iter().rposition(|title| in_brackets(title).is_some())
}

/// Finds `Grade` by its English title, by the word in `Last modified (grade)`, or by the maximum beside it.
fn grade_column(sheet: &ExportedSheet) -> Option<usize> {
    let header = sheet.header;
    let by_local_word = || {
        let word = in_brackets(header.get(last_modified_column(header)?))?;
        header.column_titled(&[&fold(word)])
    };
    let is_before_maximum = |&column: &usize| {
        shared_number(sheet, column + 1).is_some()
            && sheet.cells(column).all(|cell| cell.is_empty() || number(cell).is_some())
    };
    header
        .column_titled(&["grade"])
        .or_else(by_local_word)
        .or_else(|| (0..header.cells.len() - 1).rfind(is_before_maximum))
}

fn maximum_grade(sheet: &ExportedSheet, grades: usize) -> Result<Option<f64>> {
    let titled = sheet.header.column_titled(&["maximumgrade"]);
    let column = titled.unwrap_or(grades + 1);
    let max = shared_number(sheet, column);
    // Marks on the wrong scale would be uploaded without a word from Moodle.
    if max.is_none() && (titled.is_some() || sheet.cells(column).any(|cell| number(cell).is_some()))
    {
        bail!(
            "the column `{}` of {} must hold the same number for every student, as the marks are scaled to it",
            sheet.header.get(column),
            sheet.file.path.display()
        );
    }
    Ok(max)
}

/// A worksheet ends with `Grade`, `Maximum Grade`, some dates, `Last modified (grade)` and the comments.
fn mark_column(sheet: &ExportedSheet, request: &ColumnRequest) -> Result<Option<MarkColumn>> {
    let (header, file) = (sheet.header, sheet.file.path.display());
    let index = match request.title {
        Some(title) => match header.column_titled(&[&fold(title)]) {
            Some(index) => index,
            None => bail!("{file} has no column called {title}"),
        },
        None => match grade_column(sheet) {
            Some(index) => index,
            None => {
                bail!("cannot tell which column of {file} takes the marks; name it with --column")
            }
        },
    };
    if header.column_titled(&["scale"]).is_some() {
        bail!("{file} is marked on a scale of words, and the judge gives points");
    }
    let after_dates = last_modified_column(header)
        .map(|column| column + 1)
        .filter(|&column| column > index && !header.get(column).is_empty());
    Ok(Some(MarkColumn {
        index,
        title: header.get(index).into(),
        max: maximum_grade(sheet, index)?,
        comments: header.column_titled(&["feedbackcomments"]).or(after_dates),
    }))
}

/// Moodle takes the student's number from the second part of the folder's name, split at underscores.
fn feedback_path(name: &str, student: &StudentInfo) -> String {
    let id: String = student.id.chars().filter(char::is_ascii_digit).collect();
    format!("{}_{id}_assignsubmission_file_/feedback.txt", name.replace('_', " "))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::test_support::{listed, mark_column, name_parts, seeded};

    const GERMAN: &str = "ID;Vollständiger Name;Bewertung;Bestwertung;Geändert (Abgabe);Geändert (Bewertung);Feedback\n\
        Teilnehmer/in12;Al Li;;15,00;-;-;\nTeilnehmer/in13;Bo Ng;7,50;15,00;-;-;";

    #[test]
    fn a_worksheet_gives_participants_in_any_language_and_when_anonymous() {
        assert_eq!(listed(GERMAN), ["moodle/12/Al Li", "moodle/13/Bo Ng"]);
        assert_eq!(
            listed("Identifier,Status,Grade\nParticipant 5,Submitted,\nParticipant 6,Draft,"),
            ["moodle/5/Participant 5", "moodle/6/Participant 6"]
        );
    }

    #[test]
    fn the_grade_column_is_found_with_its_maximum_and_comments() {
        assert_eq!(mark_column(GERMAN, None), Ok((2, Some(15.0), Some(6))));
        let by_shape = GERMAN.replace("(Bewertung)", "(Note)");
        assert_eq!(mark_column(&by_shape, None), Ok((2, Some(15.0), Some(6))));
        assert_eq!(mark_column("Identifier,Grade\nParticipant 5,", None), Ok((1, None, None)));
    }

    #[test]
    fn a_worksheet_with_no_sure_column_or_scale_is_refused() {
        for (sheet, title, complaint) in [
            (&*GERMAN.replacen("15,00", "20,00", 1), None, "`Bestwertung`"),
            (GERMAN, Some("Note"), "no column called Note"),
            ("Identifier,Grade,Scale\nParticipant 5,,Good", None, "a scale of words"),
            ("Identifier,Status\nParticipant 5,Draft", None, "name it with --column"),
        ] {
            let error = mark_column(sheet, title).unwrap_err();
            assert!(error.contains(complaint), "{error}");
        }
    }

    #[test]
    fn the_number_is_the_second_part_of_a_feedback_folder() {
        let student = StudentInfo { id: "41".into(), ..StudentInfo::default() };
        assert_eq!(
            feedback_path("Ann_Lee", &student),
            "Ann Lee_41_assignsubmission_file_/feedback.txt"
        );
    }

    proptest! {
        #![proptest_config(seeded(1000))]

        #[test]
        fn a_name_gives_back_its_parts((student, id, file) in name_parts()) {
            let found = read_name(&format!("{student}_{id}_assignsubmission_file_{file}"));
            prop_assert_eq!(found, Some(UploadName { student, id, file, ..UploadName::default() }));
        }
    }
}
