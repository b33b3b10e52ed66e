//! Canvas: the zip of an assignment's submissions, and the export of the course's gradebook.
//!
//! It follows these files of `instructure/canvas-lms`:
//!
//! | File | Does |
//! |---|---|
//! | `lib/content_zipper.rb` | names the files of the download, which holds only the latest attempts |
//! | `app/models/attachment.rb`, `make_unique_filename` | renames a file whose name was used before |
//! | the assignment's `representatives` and `grade_student` | put a group's work under its name and one member's ID, and give any member's mark to all |
//! | `lib/gradebook_exporter.rb` and `gradebook_importer.rb` | write the export, and take it back |

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::LazyLock;

use anyhow::{Result, bail, ensure};
use judge_languages::split_copy_number;
use judge_model::StudentInfo;
use regex_lite::Regex;

use super::download::{Download, LmsEntry, UploadName, pattern};
use super::rules::{DownloadRules, Lms, SheetRules};
use super::sheet::{
    AssignmentColumn, ColumnRequest, ExportedSheet, MarkColumn, RowMatch, in_brackets,
    name_in_download,
};
use crate::cells::{grouped_number, is_digits, number};
use crate::course::Course;
use crate::names::{self, fold};
use crate::spreadsheet::SheetRow;

pub const LMS: Lms = Lms {
    download: DownloadRules {
        read_name,
        is_name_distinctive: false,
        typed_files: &["text.html", "link.html"],
        read: read_download,
        ..DownloadRules::DEFAULT
    },
    sheet: Some(SheetRules {
        is_header,
        id_column: |header, _| header.column_titled(&["id"]),
        other_id_titles: &["sisuserid", "sisloginid", "integrationid"],
        // They hold the points possible, and whether marks are posted.
        has_rows_above_students: true,
        // It is the teacher in Student View.
        dummy_names: &["studenttest", "teststudent"],
        match_download,
        mark_column,
        excused_mark: Some("EX"),
        ..SheetRules::DEFAULT
    }),
    ..Lms::with_key("canvas")
};

/// Reads `leeann_LATE_41_907_a.py`, `leeann_41_text.html` for what was typed into a form, and
/// `LATE_anon_Ab3dE_907_a.py` for anonymous marking.
fn read_name(name: &str) -> Option<UploadName> {
    static PATTERNS: LazyLock<[Regex; 2]> = LazyLock::new(|| {
        let end = r"_(?:(?<sequence>\d+)_(?<file>.+)|(?:text|link)\.html)$";
        [
            r"(?s)^(?<late>LATE_)?(?<student>anon_(?<id>[A-Za-z0-9]{5}))",
            r"(?s)^(?<student>.+?)_(?<late>(?i:late)_)?(?<id>\d+)",
        ]
        .map(|start| pattern(&format!("{start}{end}")))
    });
    let mut found = PATTERNS.iter().find_map(|pattern| UploadName::read(pattern, name))?;
    if found.file.is_empty() {
        // What was typed has no upload's number, and its file is the last part of the name.
        found.file = name.rsplit('_').next()?.into();
    }
    Some(found)
}

/// Names like `hw_1_2031_ann.py` only look like Canvas's: they all start alike, and end in a student's name.
fn are_lookalikes(files: &[(&Path, UploadName)], course: &Course) -> bool {
    let is_named_as_work = |name: &UploadName| {
        let stem = split_copy_number(names::stem(&name.file)).0;
        course.names_a_problem(stem) || names::is_called(stem, "main")
    };
    let students: HashSet<_> = files.iter().map(|(_, name)| &name.student).collect();
    files.len() > 1 && students.len() == 1 && !files.iter().any(|(_, name)| is_named_as_work(name))
}

/// The other reading of `team_1_41_907_a.py`: the work of `team_1`, and not `907_a.py` by user 1.
fn as_numbered_team(name: &UploadName) -> Option<UploadName> {
    let (upload, file) = name.file.split_once('_')?;
    if name.late || !is_digits(&name.id) || !is_digits(upload) || file.is_empty() {
        return None;
    }
    Some(UploadName {
        student: format!("{}_{}", name.student, name.id),
        id: name.sequence.to_string(),
        file: file.into(),
        late: false,
        sequence: upload.parse().ok()?,
    })
}

/// Settles the names that can be read in two ways. Canvas numbers all uploads in one series, so those
/// of one assignment lie close together, and no two are alike.
fn find_numbered_teams(files: &mut [(&Path, UploadName)]) {
    let teams: Vec<_> = files.iter().map(|(_, name)| as_numbered_team(name)).collect();
    let clear = files.iter().zip(&teams).filter(|(_, team)| team.is_none());
    let clear_upload = clear.map(|((_, name), _)| name.sequence).max().filter(|&last| last > 0);
    let uploads: HashSet<_> = teams.iter().flatten().map(|team| team.sequence).collect();
    let are_distinct = uploads.len() == teams.iter().flatten().count();
    let starts_alike = files.windows(2).all(|pair| pair[0].1.student == pair[1].1.student);
    let has_several_numbers = files.windows(2).any(|pair| pair[0].1.id != pair[1].1.id);
    for ((_, name), team) in files.iter_mut().zip(teams) {
        let Some(team) = team else { continue };
        let is_team = match clear_upload {
            Some(upload) => team.sequence.abs_diff(upload) < name.sequence.abs_diff(upload),
            // Only a site's very first users have an ID of one digit.
            None => are_distinct && (name.id.len() == 1 || (starts_alike && has_several_numbers)),
        };
        if is_team {
            *name = team;
        }
    }
}

/// A file's name without the `-1` to `-7`, or else the UUID, that Canvas adds to a name that the
/// student has used before. It would break any import of the file.
fn without_suffix(file: &str) -> String {
    static RENAMED: LazyLock<Regex> = LazyLock::new(|| {
        let uuid = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}";
        pattern(&format!(r"(?s)^(.+)-(?:[1-7]|{uuid})((?:\.[A-Za-z][A-Za-z0-9]*)*|\.[0-9]\w*)$"))
    });
    RENAMED.replace(file, "$1$2").into()
}

/// The name that the student gave a file. `all_files` are the names of all of their files.
fn original_name(file: &str, all_files: &[String], course: &Course) -> String {
    let (original, others) = (without_suffix(file), || all_files.iter().filter(|one| *one != file));
    // `sum-2.py` is for the problem `sum2`, unless another file is for that and `sum` is a problem too.
    let is_for = |problem: &String| {
        let has_other_file = others().any(|other| names::is_called(other, problem));
        names::is_called(file, problem)
            && (names::stem(file).eq_ignore_ascii_case(problem)
                || !(has_other_file && course.names_a_problem(&original)))
    };
    // The files are all of one attempt, so `part-1.py` and `part-2.py` are two, and neither is `part.py`.
    let is_shared = others().any(|other| without_suffix(other) == original);
    if is_shared || course.problem_names().any(is_for) { file.into() } else { original }
}

fn read_download(download: &Download) -> Result<Vec<LmsEntry>> {
    let mut files = download.named_files(read_name);
    find_numbered_teams(&mut files);
    if are_lookalikes(&files, download.course) {
        return Ok(Vec::new());
    }
    let mut by_attempt = HashMap::<_, Vec<_>>::new();
    for (path, name) in files {
        // Files that are late and files that are not come from two downloads, and so from two attempts.
        let attempt = (name.student.clone(), name.id.clone(), name.late);
        let mut entry = name.into_entry(path);
        for student in &mut entry.students {
            student.lateness_stated = true;
        }
        by_attempt.entry(attempt).or_default().push(entry);
    }
    for entries in by_attempt.values_mut() {
        let all_files: Vec<_> = entries.iter().filter_map(|entry| entry.own_name.clone()).collect();
        for name in entries.iter_mut().filter_map(|entry| entry.own_name.as_mut()) {
            *name = original_name(name, &all_files, download.course);
        }
    }
    Ok(by_attempt.into_values().flatten().collect())
}

/// Whether `leeann` is made of the words of `Lee, Ann`. If it is not, it is a group's name.
fn is_own_name(in_download: &str, full_name: &str) -> bool {
    let mut words: Vec<_> = full_name.split([' ', ',']).map(fold).collect();
    words.sort_by_key(|word| std::cmp::Reverse(word.len()));
    words.iter().fold(fold(in_download), |rest, word| rest.replacen(word, "", 1)).is_empty()
        || fold(in_download) == fold(full_name)
}

fn match_download(sheet: &ExportedSheet, hand_ins: &[&StudentInfo]) -> Result<Vec<RowMatch>> {
    ensure!(
        hand_ins.iter().all(|one| one.name != format!("anon_{}", one.id)),
        "the download is anonymous, and {} does not say whose each work is; Canvas takes no marks from a sheet until it shows the names, so leave out --roster",
        sheet.file.path.display()
    );
    Ok(hand_ins.iter().map(|one| owner(sheet, one)).collect())
}

/// Where a file's name can be read in two ways, the sheet's IDs and names decide whose the work is.
fn owner(sheet: &ExportedSheet, hand_in: &StudentInfo) -> RowMatch {
    let mut readings = vec![(name_in_download(hand_in).to_owned(), hand_in.id.clone())];
    if let Some(first) = read_name(&hand_in.download_entry)
        && let Some(second) = as_numbered_team(&first)
    {
        readings = vec![(first.student, first.id), (second.student, second.id)];
    }
    let mut members = Vec::new();
    for (name, id) in readings {
        let Some(at) = sheet.with_id(&id) else { continue };
        if is_own_name(&name, &sheet.listed[at].full_name) {
            return RowMatch::Student(at);
        }
        members.push(at);
    }
    match members[..] {
        [] => RowMatch::Stranger,
        [at] => RowMatch::Member(at),
        _ => RowMatch::Unplaced,
    }
}

/// The columns with titles like `Lab 1 (123)`, where the number is Canvas's own for the assignment.
fn assignments(header: &SheetRow) -> Vec<AssignmentColumn<'_>> {
    let mut columns = Vec::new();
    for (index, title) in header.cells.iter().enumerate() {
        // A total's title ends with that of its grading period, which may be a year.
        let is_total = ["Current", "Final", "Override"].iter().any(|when| {
            ["Score", "Points", "Grade"]
                .iter()
                .any(|what| title.contains(&format!("{when} {what}")))
        });
        if in_brackets(title).is_some_and(is_digits) && !is_total {
            let name =
                title.rsplit_once(['(', '（']).map_or(title.as_str(), |(name, _)| name).trim();
            columns.push(AssignmentColumn { index, name });
        }
    }
    columns
}

fn is_header(header: &SheetRow) -> bool {
    let has = |title| header.column_titled(&[title]).is_some();
    // A teacher's own list may have a maximum in those brackets.
    let is_list = has("name") || has("fullname") || has("studentname");
    (!assignments(header).is_empty() && !is_list)
        || has("sisuserid")
        || has("sisloginid")
        || (has("student") && has("section"))
}

fn points_possible(sheet: &ExportedSheet, column: usize) -> Result<Option<f64>> {
    let rows = sheet.above_students;
    // The importer takes the last point or comma for the decimal sign.
    let read = |cell| number(cell).or_else(|| grouped_number(cell, '.'));
    let points = rows.iter().find_map(|row| read(row.get(column)));
    if points.is_none()
        && let Some(row) = rows.iter().find(|row| row.column_titled(&["pointspossible"]).is_some())
        && !row.get(column).is_empty()
    {
        let place = sheet.file.place(row);
        bail!("{place}: the points possible, `{}`, are not a number", row.get(column));
    }
    Ok(points)
}

fn mark_column(sheet: &ExportedSheet, request: &ColumnRequest) -> Result<Option<MarkColumn>> {
    let assignments = assignments(sheet.header);
    if assignments.is_empty() {
        return Ok(None);
    }
    let index = sheet.choose_assignment(&assignments, request)?;
    let columns = [index].into_iter().chain(assignments.iter().map(|column| column.index));
    Ok(Some(MarkColumn {
        index,
        title: sheet.header.get(index).into(),
        max: points_possible(sheet, index)?,
        decimal_sign: sheet.decimal_sign(columns).unwrap_or('.'),
        comments: None,
    }))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::test_support::{
        course, download, enrolled, filled, identity, listed, mark_column, name_parts, roster,
        seeded, sheet,
    };

    const EXPORT: &str = "Student,ID,SIS User ID,Quiz (7),Lab 1 (8)\n,,,Manual Posting,\n\
        Points Possible,,,5.00,20.00\n\"Lee, Ann\",41,007,4.00,";

    #[test]
    fn an_export_gives_its_students_and_the_points_possible() {
        assert_eq!(listed(EXPORT), ["canvas/41/Lee, Ann"]);
        assert_eq!(roster(EXPORT).notes, [""; 0]);
        assert_eq!(mark_column(EXPORT, None), Ok((4, Some(20.0), None)));
        assert_eq!(mark_column(EXPORT, Some("Quiz")), Ok((3, Some(5.0), None)));
        assert!(
            mark_column(&EXPORT.replace("20.00", "#REF!"), None).unwrap_err().contains("line 3")
        );
    }

    #[test]
    fn a_file_that_is_handed_in_again_gets_its_first_name_back() {
        for (problems, file, all_files, expected) in [
            (&["sum"][..], "util-1.py", &["util-1.py"][..], "util.py"),
            (&["sum"], "util-1.tar.gz", &["util-1.tar.gz"], "util.tar.gz"),
            (&["sum"], "Makefile-7", &[], "Makefile"),
            (&["sum"], "a-7a1b8c1e-9d4a-4e6b-8a57-123456789012.py", &[], "a.py"),
            (&["sum"], "lab-10.py", &[], "lab-10.py"),
            (&["sum"], "part-1.py", &["part-1.py", "part-2.py"], "part-1.py"),
            (&["sum", "sum2"], "sum-2.py", &["sum-2.py"], "sum-2.py"),
            (&["sum", "sum2"], "sum-2.py", &["sum-2.py", "sum2.py"], "sum.py"),
            (&["sum", "sum-2"], "sum-2.py", &["sum-2.py", "sum2.py"], "sum-2.py"),
        ] {
            let all_files: Vec<_> = all_files.iter().map(|name| name.to_string()).collect();
            assert_eq!(
                original_name(file, &all_files, &course(problems)),
                expected,
                "{all_files:?}"
            );
        }
    }

    #[test]
    fn a_download_is_told_from_names_that_only_look_like_one() {
        let own_names = |names: &[&str]| -> Vec<_> {
            download("class".as_ref(), names)
                .into_iter()
                .flatten()
                .flat_map(|one| one.own_name)
                .collect()
        };
        assert_eq!(own_names(&["hw_1_2031_ann.py", "hw_1_2031_bob.py"]), [""; 0]);
        assert_eq!(own_names(&["ann_1_20_sum-1.py", "ann_1_text.html"]), ["sum.py", "text.html"]);
    }

    #[test]
    fn a_groups_name_may_end_in_a_number_and_a_files_may_start_with_one() {
        for (names, expected) in [
            (["team_11_41_907_sum.py", "team_12_43_908_sum.py"], "canvas/41/team_11 sum.py"),
            (["red_1_41_907_sum.py", "blue_2_43_908_sum.py"], "canvas/41/red_1 sum.py"),
            (["red_12_41_907_sum.py", "blue_43_908_sum.py"], "canvas/41/red_12 sum.py"),
            (["red_1_LATE_41_907_sum.py", "blue_43_908_sum.py"], "canvas/41/red_1 sum.py"),
            (["ann_41_907_1_sum.py", "bo_42_908_1_sum.py"], "canvas/41/ann 1_sum.py"),
            (["ann_41_907_2031_sum.py", "bo_42_908_sum.py"], "canvas/41/ann 2031_sum.py"),
            (["ann_41_907_7001_sum.py", "bo_42_908_7002_sum.py"], "canvas/41/ann 7001_sum.py"),
        ] {
            let entry = download("class".as_ref(), &names).remove(0).unwrap();
            let found = format!("{} {}", identity(&entry.students[0]), entry.own_name.unwrap());
            assert_eq!(found, expected);
        }
    }

    #[test]
    fn the_sheet_decides_whose_a_name_with_two_readings_is() {
        let list = roster(&format!("{EXPORT}\n\"Ng, Bo\",42,008,,"));
        for (name, expected) in [
            ("red_12_42_907_sum.py", RowMatch::Member(1)),
            ("red_41_907_5_sum.py", RowMatch::Member(0)),
            ("leeann_41_42_907_sum.py", RowMatch::Student(0)),
            ("red_41_42_907_sum.py", RowMatch::Unplaced),
            ("red_12_13_907_sum.py", RowMatch::Stranger),
        ] {
            let entry = download("class".as_ref(), &[name]).remove(0).unwrap();
            assert_eq!(owner(&list.as_exported().unwrap(), &entry.students[0]), expected, "{name}");
        }
    }

    #[test]
    fn no_other_student_is_sure_to_be_absent_beside_a_groups_work() {
        let export = format!("{EXPORT}\n\"Ng, Bo\",42,008,,");
        assert_eq!(enrolled(&export, &["canvas/41/leeann"]), "leeann; Ng, Bo");
        assert_eq!(enrolled(&export, &["canvas/41/annlee"]), "annlee; Ng, Bo");
        assert_eq!(enrolled(&export, &["canvas/41/group1"]), "group1; Ng, Bo?");
        assert!(enrolled(&export, &["canvas/Ab3dE/anon_Ab3dE"]).contains("is anonymous"));
    }

    /// What `GradebookImporter` reads in the last column, where the last point or comma is the decimal sign.
    fn imported(upload: &str) -> Vec<String> {
        let rows = sheet(upload).rows;
        assert!(rows[0].get(0).contains("Student") && rows[0].get(1).contains("ID"));
        let read = |row: &SheetRow| {
            assert_eq!(row.cells.len(), rows[0].cells.len());
            let cell = &row.cells[row.cells.len() - 1];
            match cell.rsplit_once([',', '.']) {
                Some((whole, rest)) => format!("{}.{rest}", whole.replace([',', '.'], "")),
                None => cell.clone(),
            }
        };
        rows[1..].iter().map(read).collect()
    }

    #[test]
    fn the_importer_reads_each_mark_as_it_was_meant() {
        for (separator, points) in [(',', "\"2,002.00\""), (';', "2.002,00")] {
            let export = "Student|ID|Section|Final Score (2031)|Lab 1 (8)\nPoints Possible||||@\n\
                Ann|1|A||\nBo|2|A||EX\nCy|3|A||N/A\nDi|4|A||";
            let export = export.replace('|', &separator.to_string()).replace('@', points);
            let upload = filled(&export, "Bo,,5\nDi,,EX").text();
            assert_eq!(imported(&upload), ["2002.00", "1501.5", "EX", "N/A", "EX"]);
        }
    }

    proptest! {
        #![proptest_config(seeded(1000))]

        #[test]
        fn a_name_gives_back_its_parts((student, id, file) in name_parts(), late: bool) {
            let flag = if late { "LATE_" } else { "" };
            let expected = |student: &str, id: &str| {
                Some(UploadName { student: student.into(), id: id.into(), file: file.clone(), late, sequence: 907 })
            };
            prop_assert_eq!(read_name(&format!("{student}_{flag}{id}_907_{file}")), expected(&student, &id));
            prop_assert_eq!(read_name(&format!("{flag}anon_Ab3dE_907_{file}")), expected("anon_Ab3dE", "Ab3dE"));
        }
    }
}
