//! Moodle: the zip of an assignment's submissions, its grading worksheet, and its zip of feedback.
//!
//! All three know a student by a participant number, which belongs to the one assignment. In a team
//! assignment the two zips have the group's ID in its place, which the worksheet does not show.
//!
//! It follows these files of `mod/assign` in `moodle/moodle`:
//!
//! | File | Does |
//! |---|---|
//! | `classes/downloader.php` | names the entries of the download |
//! | `gradingtable.php` | writes the worksheet; its `col_status` says how late the work is |
//! | `feedback/offline/importgradeslib.php` and `locallib.php` | take the worksheet back |
//! | `feedback/file/importziplib.php` | takes the zip of feedback |

use std::sync::LazyLock;

use anyhow::{Result, bail};
use judge_base::text;
use judge_model::StudentInfo;
use regex_lite::Regex;
use unicode_normalization::UnicodeNormalization;

use super::download::{Download, LmsEntry, UploadName, pattern};
use super::rules::{DownloadRules, Lms, SheetRules};
use super::sheet::{
    ColumnRequest, ExportedSheet, MarkColumn, RowMatch, RowStatus, in_brackets, name_in_download,
};
use crate::cells::{is_digits, number, yes_or_no};
use crate::names::fold;
use crate::spreadsheet::{SheetRow, is_varied};

pub const LMS: Lms = Lms {
    has_private_ids: true,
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
        match_download,
        statuses,
        notes,
        mark_column,
        drops_marks_out_of_range: true,
        ..SheetRules::DEFAULT
    }),
    feedback_path,
    ..Lms::with_key("moodle")
};

// These are folded, as by `fold`. A site's language packs may have others.
const STATUS_TITLES: &[&str] =
    &["status", "statut", "estado", "estat", "stato", "durum", "статус", "状态", "ステータス"];
/// How the words for a day start, and those for an hour, a minute and a second.
const DAY_WORDS: &str = "day tag jour dia dies giorn dag gun dzie dn ngay дн ден 天 日";
const SHORTER_WORDS: &str = "hour stund heure hor or uur uren saat godz tim gio час 小 時 min dakika мин 分 sec sek seg сек 秒";

/// Reads `Ann Lee_41_assignsubmission_file_a.py`, or a folder's name, which ends before `a.py`.
/// The team of those who are in no group has no number.
fn read_name(name: &str) -> Option<UploadName> {
    static PATTERN: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"(?s)^(?<student>.+?)(?:_(?<id>\d+))?_assignsubmission_[a-z]+_?(?<file>.*)$")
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

fn match_download(sheet: &ExportedSheet, hand_ins: &[&StudentInfo]) -> Result<Vec<RowMatch>> {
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

/// Each number with its unit in `Submitted for grading - 2 days 3 hours late - Graded`. In any
/// language, the only other part of a handed-in work's status that has digits is an extension's date.
fn time_late(status: &str) -> Vec<(u32, String)> {
    static AMOUNT: LazyLock<Regex> = LazyLock::new(|| pattern(r"(\d+)\s*([^\d\s]+)"));
    let has_year = |part: &&str| part.split(|c: char| !c.is_ascii_digit()).any(|run| run.len() > 3);
    // A word processor or a spreadsheet may have lengthened the dashes.
    let status = status.replace(['–', '—'], "-");
    let parts = status.split(" - ").skip(1).filter(|part| !has_year(part));
    let amounts = parts.flat_map(|part| AMOUNT.captures_iter(part));
    amounts.filter_map(|found| Some((found[1].parse().ok()?, fold(&found[2])))).collect()
}

/// Moodle states the largest unit and the next. It is `None` if the first is not known here.
fn days_begun(time: &[(u32, String)]) -> Option<u32> {
    let (count, unit) = time.first()?;
    let is_among = |words: &str| words.split(' ').any(|word| unit.starts_with(word));
    if is_among(DAY_WORDS) {
        Some(count + u32::from(time.len() > 1))
    } else if is_among(SHORTER_WORDS) {
        Some(1)
    } else {
        None
    }
}

fn statuses(sheet: &ExportedSheet) -> Result<Vec<RowStatus>> {
    let grades = grade_column(sheet).unwrap_or(0);
    let states_lateness =
        |&column: &usize| sheet.cells(column).any(|cell| !time_late(cell).is_empty());
    let status =
        sheet.header.column_titled(STATUS_TITLES).or_else(|| (0..grades).find(states_lateness));
    // `Grade can be changed` comes just before `Last modified (submission)`.
    let dates: Vec<_> = (grades..sheet.header.cells.len())
        .filter(|&column| in_brackets(sheet.header.get(column)).is_some())
        .collect();
    let submitted = if dates.len() > 1 { Some(dates[0]) } else { None };
    let changeable = submitted.and_then(|column| column.checked_sub(1));
    let read = |row: &&SheetRow| {
        let cell = |column: Option<usize>| column.map_or("", |column| row.get(column));
        let time = time_late(cell(status));
        RowStatus {
            has_handed_in: !matches!(cell(submitted), "" | "-"),
            is_late: status.map(|_| !time.is_empty()),
            days_late: days_begun(&time),
            is_locked: !is_digits(cell(changeable)) && yes_or_no(cell(changeable)) == Some(false),
        }
    };
    Ok(sheet.students.iter().map(read).collect())
}

fn notes(sheet: &ExportedSheet) -> Vec<String> {
    if last_modified_column(sheet.header).is_some() {
        return Vec::new();
    }
    let file = sheet.file.path.display();
    vec![format!(
        "{file} lacks the column `Last modified (grade)`, without which Moodle refuses it"
    )]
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
    let by_shape = || {
        let fitting: Vec<_> = (0..header.cells.len() - 1).filter(is_before_maximum).collect();
        if let [column] = fitting[..] { Some(column) } else { None }
    };
    header.column_titled(&["grade"]).or_else(by_local_word).or_else(by_shape)
}

fn maximum_column(header: &SheetRow, grades: usize) -> usize {
    header.column_titled(&["maximumgrade"]).unwrap_or(grades + 1)
}

fn maximum_grade(sheet: &ExportedSheet, grades: usize) -> Result<Option<f64>> {
    let column = maximum_column(sheet.header, grades);
    let is_titled = sheet.header.column_titled(&["maximumgrade"]).is_some();
    let max = shared_number(sheet, column);
    // Marks on the wrong scale would be uploaded without a word from Moodle.
    if max.is_none() && (is_titled || sheet.cells(column).any(|cell| number(cell).is_some())) {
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
                let titles: Vec<_> = header.cells.iter().map(|one| text::shell_word(one)).collect();
                bail!(
                    "cannot tell which column of {file} takes the marks; name it with --column, as one of {}",
                    text::some_of(&titles, 400)
                )
            }
        },
    };
    // A scale stands where the maximum would, with a line for each of its words.
    if header.column_titled(&["scale"]).is_some()
        || sheet.cells(index + 1).all(|cell| cell.contains('\n'))
    {
        bail!("{file} is marked on a scale of words, and the judge gives points");
    }
    let after_dates = last_modified_column(header)
        .map(|column| column + 1)
        .filter(|&column| column > index && !header.get(column).is_empty());
    let max = maximum_grade(sheet, index)?;
    // Moodle never sets thousands apart, so even `10,000` shows a decimal comma.
    let mut numbers = sheet.cells(index).chain(sheet.cells(maximum_column(header, index)));
    let has_comma = numbers.any(|cell| cell.contains(',') && number(cell).is_some());
    Ok(Some(MarkColumn {
        index,
        title: header.get(index).into(),
        max,
        decimal_sign: if has_comma { ',' } else { '.' },
        comments: header.column_titled(&["feedbackcomments"]).or(after_dates),
    }))
}

/// Moodle takes the participant's or the group's number from the second part of the folder's name,
/// split at underscores.
fn feedback_path(name: &str, student: &StudentInfo) -> Option<String> {
    if !is_digits(&student.id) {
        return None;
    }
    Some(format!("{}_{}_assignsubmission_file_/feedback.txt", name.replace('_', " "), student.id))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::lms;
    use crate::marks::ClassList;
    use crate::test_support::{
        enrolled, filled, listed, mark_column, name_parts, roster, seeded, sheet, student,
    };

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

    /// A worksheet with all of Moodle's columns. Each row is a name, a status, a team and what follows.
    fn worksheet(rows: &[&str]) -> String {
        let mut text =
            "Identifier,Full name,Status,Group,Grade,Maximum grade,Grade can be changed,\
            Last modified (submission),Last modified (grade),Feedback comments\n"
                .to_owned();
        for (number, row) in (1..).zip(rows) {
            let rest = if row.split(',').count() > 3 { "" } else { ",,10.00,Yes,-,-," };
            text += &format!("Participant {number},{row}{rest}\n");
        }
        text
    }

    /// The mark that `process_import_grades` stores for each row, on a site with this decimal sign.
    fn imported(upload: &str, decimal_sign: char) -> Vec<Option<f64>> {
        let rows = sheet(upload).rows;
        let column = |title| rows[0].cells.iter().position(|cell| cell == title).unwrap();
        let [grade, ..] = ["Grade", "Identifier", "Last modified (grade)"].map(column);
        let stored = |row: &SheetRow| {
            assert_eq!(row.cells.len(), rows[0].cells.len());
            let mark: f64 = row.get(grade).replace(decimal_sign, ".").parse().ok()?;
            (0.0..=10.0).contains(&mark).then_some(mark)
        };
        rows[1..].iter().map(stored).collect()
    }

    #[test]
    fn a_groups_id_is_never_taken_for_a_participants_number() {
        let teams = worksheet(&["Ann,,1.1", "Bo,,11", "Cy,,1.1", "Di,,R&D_x", "Ed,,Default group"]);
        let hand_ins =
            ["moodle/2/1.1", "moodle/3/11", "moodle/1/Ramp;D x", "moodle//Default group"];
        for teams in [teams.clone(), teams.replace("Group", "Gruppe")] {
            assert_eq!(enrolled(&teams, &hand_ins), "1.1; 11; 1.1; Ramp;D x; Default group");
            let renamed = enrolled(&teams, &["moodle/9/11", "moodle/1/Gone"]);
            assert!(renamed.starts_with("Ann?; 11; Cy?; Di?; Ed?; graded, but"), "{renamed}");
        }
        let no_teams = "Identifier,Full name,Grade\nParticipant 1,Ann,\nParticipant 2,Bo,";
        assert!(enrolled(no_teams, &["moodle/2/Red"]).starts_with("none of the hand-ins"));
    }

    #[test]
    fn a_participant_is_known_by_number_when_renamed_anonymous_or_in_an_older_teams_folder() {
        let people = worksheet(&["Ann,,Red", "Bo,,Red"]);
        let older = ["moodle/1/Red-Ann", "moodle/2/Red-Participant"];
        assert_eq!(enrolled(&people, &older), "Red-Ann; Red-Participant");
        let people = people.replace("Group", "Marker");
        assert_eq!(enrolled(&people, &["moodle/1/Ann", "moodle/2/Rob"]), "Ann; Rob");
        assert_eq!(enrolled(&people, &["moodle/2/X (2)", "moodle/1/X (1)"]), "X (1); X (2)");
        let nameless = "Identifier,Grade,Last modified (grade)\nParticipant 1,,-";
        assert_eq!(enrolled(nameless, &["moodle/1/Ann"]), "Ann");
    }

    #[test]
    fn the_status_says_how_late_the_work_is_in_any_language() {
        for (status, is_late, days_late) in [
            ("Submitted for grading - Graded -  - ", false, None),
            ("Submitted - Extension granted until: Monday 6 January 2031 9:00 AM", false, None),
            ("Submitted for grading – 5 hours late", true, Some(1)),
            ("Submitted for grading - 12 mins 3 secs late", true, Some(1)),
            ("Submitted for grading - 1 day late - Graded", true, Some(1)),
            ("Submitted for grading - 2 days 3 hours late -  - ", true, Some(3)),
            ("Zur Bewertung abgegeben - 2 Tage 1 Stunde später", true, Some(3)),
            ("已提交 - 3 小时 5 分钟之后", true, Some(1)),
            ("Lähetetty - 2 päivää myöhässä", true, None),
        ] {
            let text = worksheet(&[&format!("Ann,{status},")]).replace("Status", "Tila");
            let found = roster(&text).entries[0].status;
            let found = (found.is_late == Some(true), found.days_late);
            assert_eq!(found, (is_late, days_late), "{status}");
        }
    }

    #[test]
    fn the_importer_takes_every_mark_that_is_written() {
        let text = worksheet(&[
            "Ann,Submitted - 1 day 2 hours late,\"1,2\",,10.00,Yes,-,-,",
            "Bo,No submission - Assignment is overdue by: 3 days,",
            "Cy,Submitted,,,10.00,Yes,Monday,-,",
            "Di,No submission,,,10.00,No,-,-,",
        ]);
        let late = filled(&text, "*,,,10%/day");
        assert_eq!(imported(&late.text(), '.'), [Some(6.0), Some(0.0), None, None]);
        assert!(late.left[0].starts_with("Cy (the sheet shows") && late.left[1] == "Di (locked)");
        let german = filled(&text.replace("10.00", "\"10,000\""), "");
        assert!(german.text().contains("\"7,5\""));
        assert_eq!(imported(&german.text(), ',')[0], Some(7.5));
        let bonus = filled(&text, "Ann,,,,9");
        assert_eq!(imported(&bonus.text(), '.')[0], Some(10.0));
        assert_eq!(bonus.limited, ["Ann (12)"]);
    }

    #[test]
    fn a_worksheet_that_the_importer_would_refuse_is_noted() {
        assert_eq!(roster(&worksheet(&["Ann,,"])).notes, [""; 0]);
        assert!(roster("Identifier,Grade\nParticipant 5,").notes[0].contains("Moodle refuses"));
    }

    #[test]
    fn feedback_goes_under_a_number_that_the_importer_maps_to_its_owners() {
        let paths = |hand_in: &str| {
            let list = roster(&worksheet(&["Ann,,Red_1", "Bo,,Blue"]));
            let class = ClassList::new(vec![student(hand_in)], Some(list)).unwrap();
            let path = |one: &StudentInfo| (lms::of(one)?.feedback_path)(&one.name, one);
            class.students.iter().filter_map(path).collect::<Vec<_>>()
        };
        // Bo's number would be taken for a group's.
        assert_eq!(paths("moodle/7/Red_1"), ["Red 1_7_assignsubmission_file_/feedback.txt"]);
        assert_eq!(paths("moodle//Blue"), [""; 0]);
        assert_eq!(paths("moodle/1/Ann")[1], "Bo_2_assignsubmission_file_/feedback.txt");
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
