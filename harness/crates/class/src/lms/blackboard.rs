//! Blackboard: the zip of an assignment's files, and the download of the Grade Center.
//!
//! Both know a student by their user name. The zip holds every attempt, each with a receipt.

use std::path::Path;
use std::sync::LazyLock;

use anyhow::Result;
use judge_base::{Size, clean};
use regex_lite::Regex;

use super::download::{Download, LmsEntry, UploadName, pattern};
use super::rules::{DownloadRules, Lms, SheetRules};
use super::sheet::{AssignmentColumn, ColumnRequest, ExportedSheet, MarkColumn};
use crate::spreadsheet::{SheetRow, is_digits, number};

pub const LMS: Lms = Lms {
    download: DownloadRules { read_name, read: read_download, ..DownloadRules::DEFAULT },
    // In any language, the sheet starts with the last name, the first name and the user name.
    sheet: Some(SheetRules {
        is_header,
        id_column: |header, _| header.column_titled(&["username"]).or(Some(2)),
        name_columns: |_, _, _| vec![1, 0],
        calls_students_by_id: true,
        mark_column,
        ..SheetRules::DEFAULT
    }),
    ..Lms::with_key("blackboard")
};

/// Reads `Lab 1_alee_attempt_2031-01-30-09-00-00_a.py`. The word `attempt` is in the site's language.
/// `student` is `Lab 1_alee`: either part may hold underscores, so one name cannot show where the title ends.
fn read_name(name: &str) -> Option<UploadName> {
    static PATTERN: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"(?s)^(?<student>.+?_.+?)_[^_\d]+_(?<sequence>\d{4}(?:-\d\d){5})(?:_(?<file>.+)|\.txt)$",
        )
    });
    UploadName::read(&PATTERN, name)
}

struct Receipt {
    full_name: String,
    user_name: String,
}

/// Reads the first line of a receipt, which is like `Name: Ann Lee (alee)`.
fn read_receipt(path: &Path) -> Option<Receipt> {
    let text = clean::read_text(path, Size::mib(1)).ok()?;
    let (_, person) = text.lines().next()?.split_once([':', '：'])?;
    let (full_name, user_name) = person.trim().strip_suffix(')')?.rsplit_once('(')?;
    Some(Receipt { full_name: full_name.trim().into(), user_name: user_name.into() })
}

/// The longest start that all of the names share, which ends with an underscore and is no whole name.
fn shared_start<'a>(names: &[&'a str]) -> &'a str {
    let Some(first) = names.first() else { return "" };
    let mut starts = first.rmatch_indices('_').map(|(at, _)| &first[..=at]);
    let is_shared =
        |start: &&str| names.iter().all(|name| name.len() > start.len() && name.starts_with(start));
    starts.find(is_shared).unwrap_or_default()
}

/// The assignment's title with the underscore after it. A receipt is the surest guide, as it has the user name.
fn title(files: &[(&Path, UploadName)]) -> String {
    for (path, name) in files {
        if name.file.is_empty()
            && let Some(receipt) = read_receipt(path)
            && let Some(title) = name.student.strip_suffix(&receipt.user_name)
            && title.ends_with('_')
        {
            return title.into();
        }
    }
    let names: Vec<_> = files.iter().map(|(_, name)| name.student.as_str()).collect();
    shared_start(&names).into()
}

fn read_download(download: &Download) -> Result<Vec<LmsEntry>> {
    let files = download.named_files(read_name);
    let title = title(&files);
    let mut entries = Vec::new();
    for (path, mut name) in files {
        name.student = name.student.strip_prefix(&title).unwrap_or(&name.student).into();
        name.id = name.student.clone();
        let (is_receipt, attempt) = (name.file.is_empty(), name.sequence);
        let mut entry = LmsEntry { is_receipt, attempt, ..name.into_entry(path) };
        if is_receipt && let Some(receipt) = read_receipt(path) {
            entry.students[0].full_name = receipt.full_name;
        }
        entries.push(entry);
    }
    Ok(entries)
}

/// Whether a title is like `Lab 1 [Total Pts: 10 Score] |456`, where the number is Blackboard's own.
fn is_grade_title(title: &str) -> bool {
    title.rsplit_once('|').is_some_and(|(_, number)| is_digits(number))
}

fn is_header(header: &SheetRow) -> bool {
    let has = |title| header.column_titled(&[title]).is_some();
    header.cells.iter().any(|title| is_grade_title(title))
        || (has("lastaccess") && has("availability"))
}

/// `10` in `Lab 1 [Total Pts: 10 Score] |456`.
fn total_points(title: &str) -> Option<f64> {
    let (_, points) = title.rsplit_once('[')?.1.split_once([':', '：'])?;
    number(points.trim_start().split([' ', ']']).next()?)
}

fn assignments(header: &SheetRow) -> Vec<AssignmentColumn<'_>> {
    let mut columns = Vec::new();
    for (index, title) in header.cells.iter().enumerate() {
        // A column that Blackboard calculates says `up to 10`.
        let is_calculated = title.contains('[') && total_points(title).is_none();
        if is_grade_title(title) && !is_calculated {
            let end = title.rfind('[').or(title.rfind('|')).unwrap_or(title.len());
            columns.push(AssignmentColumn { index, name: title[..end].trim() });
        }
    }
    columns
}

fn mark_column(sheet: &ExportedSheet, request: &ColumnRequest) -> Result<Option<MarkColumn>> {
    let assignments = assignments(sheet.header);
    let comments = match assignments.len() {
        0 => return Ok(None),
        1 => sheet.header.column_titled(&["feedbacktolearner"]),
        // The sheet does not say which assignment such a column would be for.
        _ => None,
    };
    let index = sheet.choose_assignment(&assignments, request)?;
    let title = sheet.header.get(index);
    Ok(Some(MarkColumn { index, title: title.into(), max: total_points(title), comments }))
}

#[cfg(test)]
mod tests {
    use judge_base::TempDir;
    use proptest::prelude::*;

    use super::*;
    use crate::test_support::{
        awkward_name, download, identity, listed, mark_column, name_parts, roster, seeded,
    };

    const SHEET: &str = "Achternaam,Roepnaam,Gebruiker,Total [Total Pts: up to 10 Score] |1,\
        Essay [Total Pts: 10 Score] |2,Feedback to Learner\nLee,Ann,alee,,,";

    #[test]
    fn a_sheet_gives_user_names_and_no_calculated_column_takes_marks() {
        assert_eq!(listed(SHEET), ["blackboard/alee/alee"]);
        assert_eq!(roster(SHEET).entries[0].student.full_name, "Ann Lee");
        assert_eq!(mark_column(SHEET, None), Ok((4, Some(10.0), Some(5))));
        let two = SHEET.replace("Total [Total Pts: up to 10", "Lab 1 [Total Pts: 5");
        assert_eq!(mark_column(&two, None), Ok((3, Some(5.0), None)));
    }

    #[test]
    fn a_receipt_shows_where_the_title_ends_and_gives_the_full_name() {
        let folder = TempDir::new().unwrap();
        let names = [
            "Lab_1_a_lee_attempt_2031-01-30-09-00-00.txt",
            "Lab_1_a_lee_attempt_2031-01-30-09-00-00_a.py",
        ];
        std::fs::write(folder.path().join(names[0]), "Name: Ann Lee (a_lee)\n").unwrap();
        let [Some(receipt), Some(work)] = &download(folder.path(), &names)[..] else { panic!() };
        assert_eq!((receipt.is_receipt, &*receipt.students[0].full_name), (true, "Ann Lee"));
        assert_eq!(identity(&work.students[0]), "blackboard/a_lee/a_lee");
        assert_eq!((work.is_receipt, work.attempt), (false, 20_310_130_090_000));
    }

    #[test]
    fn without_a_receipt_the_title_is_what_the_names_share() {
        assert_eq!(shared_start(&["Lab_1_a_lee", "Lab_1_bo"]), "Lab_1_");
        assert_eq!(shared_start(&["Lab_ann", "Quiz_ann"]), "");
    }

    proptest! {
        #![proptest_config(seeded(1000))]

        #[test]
        fn a_name_gives_back_its_parts((student, _, file) in name_parts()) {
            let student = format!("Lab_1_{student}");
            let found = read_name(&format!("{student}_poging_2031-01-30-09-00-00_{file}"));
            let sequence = 20_310_130_090_000;
            prop_assert_eq!(found, Some(UploadName { student, file, sequence, ..UploadName::default() }));
        }

        #[test]
        fn a_shared_start_starts_every_name(one in awkward_name(), other in awkward_name()) {
            let start = shared_start(&[&one, &other]);
            prop_assert!(one.starts_with(start) && other.starts_with(start));
        }
    }
}
