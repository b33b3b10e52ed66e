//! Brightspace: the zip of an assignment's submissions, the export of the course's grades, and the zip of feedback.
//!
//! The zip may hold every attempt. Its user numbers are not in the export, so students are matched by
//! name. Neither says whether work is late.
//!
//! Brightspace's source is closed. The sheet follows D2L's article "Importing grades", and the zip
//! follows what `squell/bb-scripts` reads (`bsunzip.sh` and `identify.sh`).
//! *Add Feedback Files* asks for a zip in the form of the download.

use std::collections::HashMap;
use std::sync::LazyLock;

use anyhow::{Result, ensure};
use judge_model::StudentInfo;
use regex_lite::Regex;

use super::download::{Download, LmsEntry, UploadName, pattern};
use super::rules::{DownloadRules, Lms, SheetRules};
use super::sheet::{
    AssignmentColumn, ColumnRequest, ExportedSheet, MarkColumn, RowMatch, name_in_download,
};
use crate::cells::{decimal_sign, is_digits, number};
use crate::names::{self, fold};
use crate::spreadsheet::SheetRow;

pub const LMS: Lms = Lms {
    has_private_ids: true,
    download: DownloadRules { read_name, read: read_download, ..DownloadRules::DEFAULT },
    sheet: Some(SheetRules {
        is_header,
        id_column,
        // The export puts `#` before an ID, which keeps a spreadsheet from dropping its zeros.
        id_in_cell: |cell| Some(cell.trim_start_matches('#')),
        other_id_titles: &["orgdefinedid"],
        name_columns: |_, _, id| vec![id],
        match_download,
        mark_column,
        ..SheetRules::DEFAULT
    }),
    feedback_path,
    ..Lms::with_key("brightspace")
};

/// How each month's name starts in English, French, Spanish, Portuguese, Dutch and German, folded.
const MONTHS: [&str; 12] = [
    "jan ene",
    "feb fev",
    "mar maa mrt",
    "apr avr abr",
    "may mai mei",
    "jun juin",
    "jul juil",
    "aug aou ago",
    "sep set",
    "oct okt out",
    "nov",
    "dec dic dez",
];
const POINTS_GRADE: &str = " Points Grade";

/// `101-55 - Ann Lee - Jan 30, 2031 900 AM - a.py`, or a folder's name, which ends after the time.
/// 101 is the user's or the group's number. Their ID or group may come before the student's name.
static NAME: LazyLock<Regex> = LazyLock::new(|| {
    let date = r"(?<day>[^-]*?)(?<year>(?:19|20)\d\d)(?<month_and_day>-\d\d-\d\d)?";
    let time = r"[^-\d]+(?<hour>\d\d?)[ :_.h]*(?<minute>\d\d)(?<half>[^-\d]*?)";
    pattern(&format!(
        r"(?s)^(?<id>\d+)-\d+ - (?<student>.+?) ?- (?<when>{date}{time})(?: - (?<file>.+))?$"
    ))
});

/// A number that is larger for a later time, if the date in the name is in a form that is known here.
fn time_of(name: &str) -> Option<u64> {
    let found = NAME.captures(name)?;
    let digits = |text: &str| text.replace(|c: char| !c.is_ascii_digit(), "").parse::<u64>().ok();
    let month_and_day = match found.name("month_and_day") {
        Some(numbers) => digits(numbers.as_str())?,
        None => {
            let words: Vec<_> = found["day"].split(' ').map(fold).collect();
            let is_named = |starts: &&str| {
                starts.split(' ').any(|start| words.iter().any(|word| word.starts_with(start)))
            };
            let month = MONTHS.iter().position(is_named)? as u64 + 1;
            100 * month + digits(&found["day"]).filter(|day| *day <= 31)?
        }
    };
    let hour = match &*fold(&found["half"]) {
        "am" => digits(&found["hour"])? % 12,
        "pm" => digits(&found["hour"])? % 12 + 12,
        "" | "h" | "uur" | "uhr" => digits(&found["hour"])?,
        _ => return None,
    };
    let day = digits(&found["year"])? * 10_000 + month_and_day;
    Some(day * 10_000 + hour * 100 + digits(&found["minute"])?)
}

fn read_name(name: &str) -> Option<UploadName> {
    Some(UploadName { sequence: time_of(name).unwrap_or(0), ..UploadName::read(&NAME, name)? })
}

fn read_download(download: &Download) -> Result<Vec<LmsEntry>> {
    let mut by_id = HashMap::<_, Vec<_>>::new();
    for (path, name) in download.named(read_name) {
        by_id.entry(name.id.clone()).or_default().push((path, name));
    }
    let when = |path| NAME.captures(&names::of(path)).map(|found| found["when"].to_owned());
    let mut entries = Vec::new();
    for uploads in by_id.into_values() {
        let (first_path, mut student) = (uploads[0].0, uploads[0].1.student.clone());
        // Different members of a group may have handed in.
        if uploads.iter().any(|(_, name)| name.student != student) {
            student = student.split(" - ").next().unwrap_or_default().into();
        }
        let has_attempts = uploads.iter().any(|(path, _)| when(path) != when(first_path));
        for (path, name) in uploads {
            ensure!(
                name.sequence > 0 || !has_attempts,
                "cannot read the date in {}, so cannot tell which attempt is the last; download it in English, or remove the earlier attempts",
                names::of(path)
            );
            let name = UploadName { student: student.clone(), ..name };
            entries.push(LmsEntry { attempt: name.sequence, ..name.into_entry(path) });
        }
    }
    Ok(entries)
}

/// `10` in `Lab 1 Points Grade <Numeric MaxPoints:10 Weight:5>`. In any language it is the first value.
fn max_points(title: &str) -> Option<&str> {
    let (_, settings) = title.strip_suffix('>')?.rsplit_once('<')?;
    settings.split_once(':')?.1.split_whitespace().next().filter(|cell| number(cell).is_some())
}

fn is_header(header: &SheetRow) -> bool {
    header.column_titled(&["endoflineindicator", "orgdefinedid"]).is_some()
        || header.cells.iter().any(|title| max_points(title).is_some())
}

fn id_column(header: &SheetRow, body: &[SheetRow]) -> Option<usize> {
    // A site may give its users no ID of its own.
    let is_full = |column: &usize| body.iter().all(|row| !matches!(row.get(*column), "" | "#"));
    let titled = ["orgdefinedid", "username"].map(|title| header.column_titled(&[title]));
    titled.into_iter().flatten().find(is_full).or(Some(0))
}

fn match_download(sheet: &ExportedSheet, hand_ins: &[&StudentInfo]) -> Result<Vec<RowMatch>> {
    let matched = |one: &&StudentInfo| {
        let name = name_in_download(one);
        let (first, person) = name.rsplit_once(" - ").unwrap_or((name, name));
        // An ID, or a group in the column of its category, is surer than a name.
        let holds = |row: &SheetRow, listed: &StudentInfo, column: usize| {
            // A grade item, whose title has its type in angle brackets, may hold anyone's name.
            row.get(column).trim_start_matches('#') == first
                && !sheet.header.get(column).contains('<')
                && !listed.full_name.contains(first)
        };
        let (mut holders, mut title) = (Vec::new(), "");
        for (column, other_title) in sheet.header.cells.iter().enumerate() {
            let found = sheet.find(|row, listed| holds(row, listed, column));
            if found.is_empty() {
                continue;
            }
            // Each category of groups may have a `Group 1`.
            ensure!(
                holders.is_empty() || holders == found,
                "{} has `{first}` under both `{title}` and `{other_title}`; remove the column that is not this assignment's",
                sheet.file.path.display()
            );
            (holders, title) = (found, other_title);
        }
        let namesakes = sheet.find(|_, listed| fold(&listed.full_name) == fold(person));
        Ok(match (&holders[..], &namesakes[..]) {
            (&[at], _) => RowMatch::Student(at),
            ([_, ..], _) => RowMatch::Team(holders),
            ([], &[at]) if first == name => RowMatch::Student(at),
            ([], &[at]) => RowMatch::Member(at),
            ([], []) => RowMatch::ByName,
            ([], _) => RowMatch::Unplaced,
        })
    };
    hand_ins.iter().map(matched).collect()
}

/// The columns that the importer takes points from. In another language they cannot be told from those
/// of weighted grades, so all are offered.
fn assignments(header: &SheetRow) -> Vec<AssignmentColumn<'_>> {
    let is_english = header.column_titled(&["endoflineindicator"]).is_some()
        || header.cells.iter().any(|title| title.contains(POINTS_GRADE));
    let mut columns = Vec::new();
    for (index, title) in header.cells.iter().enumerate() {
        if let Some((name, _)) = title.rsplit_once(POINTS_GRADE) {
            columns.push(AssignmentColumn { index, name });
        } else if !is_english
            && max_points(title).is_some()
            && let Some((name, _)) = title.rsplit_once('<')
        {
            columns.push(AssignmentColumn { index, name: name.trim() });
        }
    }
    columns
}

fn mark_column(sheet: &ExportedSheet, request: &ColumnRequest) -> Result<Option<MarkColumn>> {
    let assignments = assignments(sheet.header);
    ensure!(
        !assignments.is_empty(),
        "{} has no column of points; export the assignment's grade item with `Points grade` ticked",
        sheet.file.path.display()
    );
    // The zip is called like `Lab 1 Download Jan 30, 2031 900 AM`.
    let hints = request.hints.iter().filter_map(|hint| hint.split(" Download ").next());
    let request = ColumnRequest { title: request.title, hints: hints.map(Into::into).collect() };
    let index = sheet.choose_assignment(&assignments, &request)?;
    let (title, indices) = (sheet.header.get(index), assignments.iter().map(|column| column.index));
    let sign = sheet.decimal_sign([index].into_iter().chain(indices));
    Ok(Some(MarkColumn {
        index,
        title: title.into(),
        max: max_points(title).and_then(number),
        decimal_sign: sign.or(decimal_sign(max_points(title))).unwrap_or('.'),
        comments: None,
    }))
}

/// The importer needs the two numbers of the download, and any name after them. So a student who
/// handed in nothing can get no file.
fn feedback_path(name: &str, student: &StudentInfo) -> Option<String> {
    let (numbers, _) = student.download_entry.split_once(" - ")?;
    if !numbers.split('-').all(is_digits) {
        return None;
    }
    Some(format!("{numbers} - {name}/feedback.txt"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::test_support::{course, download, enrolled, filled, identity, listed, mark_column};

    const EXPORT: &str = "OrgDefinedId,Username,Last Name,First Name,Pairs,\
        Lab 1 Points Grade <Numeric MaxPoints:10 Weight:5>,Lab 1 Weighted Grade <Numeric MaxPoints:10 Weight:5>,\
        End-of-Line Indicator\n#007,#al,,Ann,Red,,,#\n#008,#bn,Ng,Bo,Red,,,#\n#009,#bn2,Ng,Bo,Blue,,,#\n";

    #[test]
    fn a_name_gives_the_student_the_file_and_the_time_in_any_common_form() {
        for (when, time) in [
            ("Jan 30, 2031 900 AM", 203_101_300_900),
            ("Jan 30, 2031 1215 AM", 203_101_300_015),
            ("Jan 30, 2031 10:15 PM", 203_101_302_215),
            ("3 September 2031 1215 PM", 203_109_031_215),
            ("3 juil. 2031 22 h 15", 203_107_032_215),
            ("3 de mayo de 2031 310 p. m.", 203_105_031_510),
            ("2031-01-30 2215", 203_101_302_215),
            ("30 tammikuu 2031 2215", 0),
        ] {
            for file in ["", "a - 2031 10.py"] {
                let end = if file.is_empty() { String::new() } else { format!(" - {file}") };
                let found = read_name(&format!("101-55 - Ann Lee-Ng - {when}{end}")).unwrap();
                let parts = (&*found.student, &*found.id, &*found.file, found.sequence);
                assert_eq!(parts, ("Ann Lee-Ng", "101", file, time), "{when}");
            }
        }
    }

    #[test]
    fn a_groups_attempts_are_one_hand_in_and_must_have_an_order() {
        let names =
            ["7-55 - Red - Bo - Feb 1, 2031 100 AM", "7-55 - Red - Ann - Jan 9, 2031 900 PM"];
        let [Some(last), Some(first)] = &download("class".as_ref(), &names)[..] else { panic!() };
        assert_eq!([last, first].map(|one| identity(&one.students[0])), ["brightspace/7/Red"; 2]);
        assert!(last.attempt > first.attempt);
        let entries = ["7-55 - Bo - 1 helmi 2031 0100", "7-55 - Bo - 9 tammi 2031 2100"];
        let download = Download {
            folder: "class".as_ref(),
            entries: entries.iter().map(AsRef::as_ref).collect(),
            course: &course(&["sum"]),
        };
        assert!(read_download(&download).is_err_and(|error| error.to_string().contains("attempt")));
    }

    #[test]
    fn work_is_matched_by_an_id_a_group_or_a_name_that_only_one_student_has() {
        assert_eq!(listed(EXPORT)[1], "brightspace/008/Bo Ng");
        for (hand_ins, expected) in [
            (&["brightspace/8/Ann"][..], "Ann; Bo Ng; Bo Ng (009)"),
            (&["brightspace/1/009 - Bo Ng"], "Ann; Bo Ng; 009 - Bo Ng"),
            (&["brightspace/1/Red - Ann"], "Red - Ann; Red - Ann; Bo Ng"),
            (&["brightspace/1/Pink - Ann"], "Pink - Ann; Bo Ng?; Bo Ng (009)?"),
            (
                &["brightspace/1/Ann", "brightspace/2/Bo Ng"],
                "Ann; Bo Ng (008)?; Bo Ng (009)?; graded",
            ),
        ] {
            let outcome = enrolled(EXPORT, hand_ins);
            assert!(outcome.starts_with(expected), "{outcome}");
        }
        let categories = "OrgDefinedId,Name,Labs,Pairs\n#1,Ann,G1,G1\n#2,Bo,G2,G1\n#3,Cy,G1,G2";
        let error = enrolled(categories, &["brightspace/1/G1 - Ann"]);
        assert!(error.contains("`G1` under both `Labs` and `Pairs`"), "{error}");
        let partners = EXPORT.replace("Pairs", "Partner <Text>").replace("Blue", "Ann");
        assert_eq!(enrolled(&partners, &["brightspace/1/Ann"]), "Ann; Bo Ng; Bo Ng (009)");
    }

    #[test]
    fn the_upload_has_points_under_points_grade_and_keeps_the_keys_and_line_ends() {
        assert_eq!(mark_column(EXPORT, None), Ok((5, Some(10.0), None)));
        let expected = EXPORT.replacen(",,,#", ",7.5,,#", 1).replace(",,,#", ",0,,#");
        assert_eq!(filled(EXPORT, "").text(), expected);
        let no_points = EXPORT.replace(" Points Grade", " Scheme Symbol");
        assert!(mark_column(&no_points, None).unwrap_err().contains("Points grade"));
        let french = "Code;Nom;Prénom;Lab 1 <Numérique Points max:12,5>;Fin\n#007;;Ann;;#";
        assert!(filled(french, "").text().ends_with("#007;;Ann;9,38;#"));
    }
}
