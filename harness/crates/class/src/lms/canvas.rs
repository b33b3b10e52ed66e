//! Canvas: the zip of an assignment's submissions, and the export of the course's gradebook.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::LazyLock;

use anyhow::{Result, bail};
use judge_languages::split_copy_number;
use regex_lite::Regex;

use super::download::{Download, LmsEntry, UploadName, pattern};
use super::rules::{DownloadRules, Lms, SheetRules};
use super::sheet::{AssignmentColumn, ColumnRequest, ExportedSheet, MarkColumn, in_brackets};
use crate::course::Course;
use crate::names;
use crate::spreadsheet::{SheetRow, is_digits, number};

pub const LMS: Lms = Lms {
    download: DownloadRules {
        read_name,
        is_name_distinctive: false,
        read: read_download,
        ..DownloadRules::DEFAULT
    },
    sheet: Some(SheetRules {
        is_header,
        id_column: |header, _| header.column_titled(&["id"]),
        other_id_titles: &["sisuserid", "sisloginid", "integrationid"],
        // They hold the points possible, and whether marks are posted.
        has_rows_above_students: true,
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

/// Canvas adds `-1` to a name that is handed in again, which would break any import of the file.
/// `all_files` are the names of all of the student's files.
fn original_name(file: &str, all_files: &[String], course: &Course) -> String {
    let stem = names::stem(file);
    let (original, number) = split_copy_number(stem);
    // `sum-2.py` is for the problem `sum2`, unless another file is for that and `sum` is a problem too.
    let is_for = |problem: &String| {
        let has_other_file =
            all_files.iter().any(|other| other != file && names::is_called(other, problem));
        names::is_called(file, problem)
            && (stem.eq_ignore_ascii_case(problem)
                || !(has_other_file && course.names_a_problem(original)))
    };
    if number == 0 || course.problem_names().any(is_for) {
        file.into()
    } else {
        format!("{original}{}", &file[stem.len()..])
    }
}

fn read_download(download: &Download) -> Result<Vec<LmsEntry>> {
    let files = download.named_files(read_name);
    if are_lookalikes(&files, download.course) {
        return Ok(Vec::new());
    }
    let mut by_student = HashMap::<_, Vec<_>>::new();
    for (path, name) in files {
        let student = (name.student.clone(), name.id.clone());
        by_student.entry(student).or_default().push(name.into_entry(path));
    }
    for entries in by_student.values_mut() {
        let all_files: Vec<_> = entries.iter().filter_map(|entry| entry.own_name.clone()).collect();
        for name in entries.iter_mut().filter_map(|entry| entry.own_name.as_mut()) {
            *name = original_name(name, &all_files, download.course);
        }
    }
    Ok(by_student.into_values().flatten().collect())
}

/// The columns with titles like `Lab 1 (123)`, where the number is Canvas's own for the assignment.
fn assignments(header: &SheetRow) -> Vec<AssignmentColumn<'_>> {
    let mut columns = Vec::new();
    for (index, title) in header.cells.iter().enumerate() {
        if in_brackets(title).is_some_and(is_digits) {
            let name = title.rsplit_once('(').map_or(title.as_str(), |(name, _)| name).trim();
            columns.push(AssignmentColumn { index, name });
        }
    }
    columns
}

fn is_header(header: &SheetRow) -> bool {
    let has = |title| header.column_titled(&[title]).is_some();
    !assignments(header).is_empty()
        || has("sisuserid")
        || has("sisloginid")
        || (has("student") && has("section"))
}

fn points_possible(sheet: &ExportedSheet, column: usize) -> Result<Option<f64>> {
    let rows = sheet.above_students;
    let points = rows.iter().find_map(|row| number(row.get(column)));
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
    let title = sheet.header.get(index).into();
    Ok(Some(MarkColumn { index, title, max: points_possible(sheet, index)?, comments: None }))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::test_support::{course, download, listed, mark_column, name_parts, roster, seeded};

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
