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

mod columns;
mod participants;
mod status;

use std::sync::LazyLock;

use anyhow::Result;
use judge_model::StudentInfo;
use regex_lite::Regex;

use super::download::{Download, LmsEntry, UploadName, pattern};
use super::rules::{DownloadRules, Lms, SheetRules};
use super::sheet::in_brackets;
use crate::cells::is_digits;
use crate::spreadsheet::SheetRow;

pub const LMS: Lms = Lms {
    has_private_ids: true,
    download: DownloadRules {
        read_name,
        is_teachers_file: |name| name.contains("_assignfeedback_"),
        typed_files: &["onlinetext.html"],
        // Older versions give each member a folder, with the team's name and a dash before their own.
        team: |student| Some(student.name.rsplit_once('-')?.0),
        read: read_download,
        ..DownloadRules::DEFAULT
    },
    sheet: Some(SheetRules {
        is_header,
        is_header_distinctive: false,
        id_column: participants::id_column,
        id_in_cell: participants::participant_number,
        name_columns: participants::name_columns,
        match_download: participants::match_download,
        statuses: status::statuses,
        notes: columns::notes,
        mark_column: columns::mark_column,
        drops_marks_out_of_range: true,
        ..SheetRules::DEFAULT
    }),
    feedback_path,
    ..Lms::with_key("moodle")
};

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
/// The export of a course's gradebook is a plain list, in which many titles end in `(Real)`.
fn is_header(header: &SheetRow) -> bool {
    let words: Vec<_> = header.cells.iter().filter_map(|title| in_brackets(title)).collect();
    header.column_titled(&["identifier"]).is_some()
        || matches!(&words[..], [others @ .., last] if !others.is_empty() && !others.contains(last))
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
        let typed = GERMAN.replace("(Abgabe);", "(Abgabe);Text;").replace(";-;-;", ";-;;-;");
        assert_eq!(mark_column(&typed, None), Ok((2, Some(15.0), Some(7))));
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
    fn the_status_says_how_late_the_work_is_or_leaves_it_unclear() {
        for (status, expected) in [
            ("Submitted for grading - Graded -  - ", "on time"),
            ("Submitted - Extension granted until: Monday 6 January 2031 9:00 AM", "on time"),
            ("Submitted for grading - 2 days 3 hours early", "on time"),
            ("Submitted for grading – 5 hours late", "1"),
            ("Submitted for grading - 12 mins 3 secs late", "1"),
            ("Submitted for grading - 1 day late - Graded", "1"),
            ("Submitted for grading - 2 days 3 hours late -  - ", "3"),
            ("Submitted - 2 days late - Extension granted until: 6 January 2031", "2"),
            ("Submitted for grading - 1 year 2 days late", "late"),
            ("Zur Bewertung abgegeben - 2 Tage 1 Stunde zu spät", "3"),
            ("Remis pour évaluation - En retard de 1 jour 2 heures", "2"),
            ("Submetido para avaliação - '2 dias 3 horas' atrasado", "3"),
            ("Ingestuurd om te beoordelen - 3 uren 5 min laat", "1"),
            ("已提交 - 3 小时 5 分钟之后", "1"),
            ("Zur Bewertung abgegeben - 2 Tage zu früh", "unclear"),
            ("Lähetetty - 2 päivää myöhässä", "unclear"),
            ("No submission - Assignment is overdue by: 3 days", "unclear"),
        ] {
            let text = worksheet(&[&format!("Ann,{status},")]).replace("Status", "Tila");
            let found = roster(&text).entries[0].status;
            let found = match found.days_late {
                Some(days) => &days.to_string(),
                None if found.is_lateness_unclear => "unclear",
                None if found.is_late == Some(true) => "late",
                None => "on time",
            };
            assert_eq!(found, expected, "{status}");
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
        let bonus = filled(&text, "Ann,,,,9 of 20");
        assert_eq!(imported(&bonus.text(), '.')[0], Some(10.0));
        assert_eq!(bonus.limited, ["Ann (12)"]);
    }

    #[test]
    fn a_worksheet_in_another_order_keeps_its_locked_rows_and_its_other_cells() {
        let english = "Identifier,Full name,Grade can be changed,Last modified (grade),Grade,\
            Last modified (submission),Status,Maximum grade";
        let german =
            "ID,Name,Änderbar,Geändert (Bewertung),Bewertung,Bestwertung,Geändert (Abgabe),Status";
        for (header, rows, mark) in [
            (
                english,
                "Participant 1,Ann,Yes,-,@,Monday,x,10\nParticipant 2,Bo,No,-,,-,x,10\nParticipant 3,Cy,Yes,-,,Monday,x,10",
                "7.5",
            ),
            (
                german,
                "Teilnehmer1,Ann,Ja,-,@,20,Montag,x\nTeilnehmer2,Bo,Nein,-,,20,-,x\nTeilnehmer3,Cy,Ja,-,,20,Montag,x",
                "15",
            ),
        ] {
            let text = |mark| format!("{header}\n{}", rows.replace('@', mark));
            let filled = filled(&text(""), "");
            assert_eq!(filled.text(), text(mark));
            assert_eq!(
                filled.left,
                ["Bo (locked)", "Cy (the sheet shows a hand-in that the download lacks)"]
            );
        }
        let moved =
            GERMAN.replace("Bestwertung;", "Status;Bestwertung;").replace("15,00", "x;15,00");
        assert!(mark_column(&moved, None).unwrap_err().contains("in Moodle's order"));
    }

    #[test]
    fn a_student_whose_extension_may_still_run_gets_no_zero() {
        let extension = "Extension granted until: 6 January 2031";
        let text = worksheet(&[
            "Ann,Submitted,",
            &format!("Bo,No submission - {extension},"),
            &format!("Cy,No submission - Assignment is overdue by: 1 day - {extension},"),
        ]);
        assert_eq!(imported(&filled(&text, "").text(), '.'), [Some(7.5), None, Some(0.0)]);
        let german =
            text.replace("Extension granted until", "Verlängert bis").replace("overdue", "fällig");
        assert_eq!(imported(&filled(&german, "").text(), '.'), [Some(7.5), None, Some(0.0)]);
        let overridden = worksheet(&[
            "Ann,Submitted,6 January 2031 9:00 AM",
            "Bo,No submission,20 January 2031 9:00 AM",
            "Cy,No submission - Assignment is overdue by: 1 day,6 January 2031 9:00 AM",
        ]);
        let upload = filled(&overridden.replace("Group", "Due date"), "").text();
        assert_eq!(imported(&upload, '.'), [Some(7.5), None, Some(0.0)]);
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
