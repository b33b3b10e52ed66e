//! Blackboard: the zip of an assignment's files, and the download of the Grade Center.
//!
//! Both know a student by their user name. The zip holds every attempt, each with a receipt. Neither
//! says whether work is late, nor who is in a group.
//!
//! Blackboard's source is closed. The sheet follows its manual's "Uploading or Downloading Grade Center
//! Items for Working Offline", and the receipt follows the sample in `timdrysdale/gradex-cli`.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::LazyLock;

use anyhow::{Result, bail, ensure};
use judge_base::{Size, clean};
use judge_model::StudentInfo;
use regex_lite::Regex;

use super::download::{Download, LmsEntry, UploadName, pattern};
use super::rules::{DownloadRules, Lms, SheetRules};
use super::sheet::{AssignmentColumn, ColumnRequest, ExportedSheet, MarkColumn, RowMatch};
use crate::cells::{decimal_sign, grouped_number, is_digits};
use crate::names::{self, fold};
use crate::spreadsheet::SheetRow;

pub const LMS: Lms = Lms {
    download: DownloadRules {
        read_name,
        assignment,
        typed_files: &[TYPED_TEXT],
        read: read_download,
        ..DownloadRules::DEFAULT
    },
    // In any language, the sheet starts with the last name, the first name and the user name.
    sheet: Some(SheetRules {
        is_header,
        id_column: |header, _| header.column_titled(&["username"]).or(Some(2)),
        name_columns: |_, _, _| vec![1, 0],
        calls_students_by_id: true,
        match_download,
        mark_column,
        awaits_mark,
        ..SheetRules::DEFAULT
    }),
    ..Lms::with_key("blackboard")
};

/// What a receipt is called when it holds all that a student handed in.
const TYPED_TEXT: &str = "submission-text.txt";
/// How the lines start that an English receipt has below its head, if the student typed nothing.
const STOCK_LINES: &[&str] = &[
    "Submission Field:",
    "There is no student submission text",
    "Comments:",
    "There are no student comments",
    "Files:",
    "No files were attached",
];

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

fn assignment(student: &StudentInfo) -> Option<String> {
    let start = read_name(&student.download_entry)?.student;
    Some(start.strip_suffix(&student.id)?.into())
}

struct Receipt {
    /// It is empty for a group.
    full_name: String,
    /// The user's name, or the group's.
    user_name: String,
    /// The name that each file was handed in under, by its name in the download.
    own_names: HashMap<String, String>,
    /// Whether it has lines that the student may have typed.
    has_text: bool,
}

/// A receipt starts like `Name: Ann Lee (alee)`. It ends with two indented lines for each file, which
/// give its own name and then the one in the download, where spaces and other signs may be spelled out.
fn read_receipt(path: &Path) -> Option<Receipt> {
    let text = clean::read_text(path, Size::mib(1)).ok()?;
    let value = |line: &str| Some(line.split_once([':', '：'])?.1.trim().to_owned());
    let person = value(text.lines().next()?)?;
    let (full_name, user_name) =
        person.strip_suffix(')').and_then(|rest| rest.rsplit_once('(')).unwrap_or(("", &person));
    let indented: Vec<_> =
        text.lines().filter(|line| line.starts_with('\t')).filter_map(value).collect();
    let is_typed =
        |line: &str| !line.is_empty() && !STOCK_LINES.iter().any(|stock| line.starts_with(stock));
    Some(Receipt {
        has_text: text.lines().map(str::trim).skip_while(|line| !line.is_empty()).any(is_typed),
        full_name: full_name.trim().into(),
        user_name: user_name.into(),
        own_names: indented.windows(2).map(|pair| (pair[1].clone(), pair[0].clone())).collect(),
    })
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
fn title(files: &[(&Path, UploadName)], receipts: &HashMap<(String, u64), Receipt>) -> String {
    for (_, name) in files {
        if let Some(receipt) = receipts.get(&(name.student.clone(), name.sequence))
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
    let mut receipts = HashMap::new();
    for (path, name) in files.iter().filter(|(_, name)| name.file.is_empty()) {
        if let Some(receipt) = read_receipt(path) {
            receipts.insert((name.student.clone(), name.sequence), receipt);
        }
    }
    let title = title(&files, &receipts);
    let with_files = files.iter().filter(|(_, name)| !name.file.is_empty());
    let with_files: HashSet<_> = with_files.map(|(_, name)| name.student.clone()).collect();
    let mut entries = Vec::new();
    for (path, mut name) in files {
        let receipt = receipts.get(&(name.student.clone(), name.sequence));
        if !with_files.contains(&name.student) && receipt.is_some_and(|one| one.has_text) {
            name.file = TYPED_TEXT.into();
        }
        let (is_receipt, attempt) = (name.file.is_empty(), name.sequence);
        name.student = name.student.strip_prefix(&title).unwrap_or(&name.student).into();
        name.id = name.student.clone();
        if let Some(own) = receipt.and_then(|receipt| receipt.own_names.get(&names::of(path))) {
            // Some browsers send the whole path.
            name.file = own.rsplit(['/', '\\']).next().unwrap_or(own).into();
        }
        let mut entry = LmsEntry { is_receipt, attempt, ..name.into_entry(path) };
        if let Some(receipt) = receipt {
            entry.students[0].full_name = receipt.full_name.clone();
        }
        entries.push(entry);
    }
    Ok(entries)
}

/// Work under no user name of the sheet may be a group's, unless its receipt names a person.
fn match_download(sheet: &ExportedSheet, hand_ins: &[&StudentInfo]) -> Result<Vec<RowMatch>> {
    let matched = |one: &&StudentInfo| match sheet.with_id(&one.id) {
        Some(at) => RowMatch::Student(at),
        None if one.full_name.is_empty() => RowMatch::Unplaced,
        None => RowMatch::Stranger,
    };
    Ok(hand_ins.iter().map(matched).collect())
}

/// The mark of an earlier attempt may follow in brackets.
fn awaits_mark(cell: &str) -> bool {
    ["needsgrading", "needsmarking", "inprogress"].iter().any(|words| fold(cell).starts_with(words))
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

/// `10` in `Lab 1 [Total Pts: 10 Score] |456`. A column that Blackboard calculates says `up to 10`.
fn total_points(title: &str) -> Option<&str> {
    let (_, rest) = title.rsplit_once('[')?.1.split_once([':', '：'])?;
    let end = rest.find(|c: char| c.is_alphabetic() || c == ']').unwrap_or(rest.len());
    Some(rest[..end].trim()).filter(|points| !points.is_empty())
}

fn assignments(header: &SheetRow) -> Vec<AssignmentColumn<'_>> {
    let mut columns = Vec::new();
    for (index, title) in header.cells.iter().enumerate() {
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
    let file = sheet.file.path.display();
    ensure!(
        !title.contains(" Percentage]"),
        "the column `{title}` of {file} shows percentages; make its primary display Score, and download it again"
    );
    let (points, indices) = (total_points(title), assignments.iter().map(|column| column.index));
    let shown_sign =
        sheet.decimal_sign([index].into_iter().chain(indices)).or(decimal_sign(points));
    let sign = shown_sign.or(title.contains("[Total Pts").then_some('.'));
    let mut max = None;
    if let Some(points) = points {
        // Blackboard sets thousands apart, so `1,000` is one or a thousand by the site's language.
        let [one_way, other_way] =
            ['.', ','].map(|way| grouped_number(points, sign.unwrap_or(way)));
        if one_way.is_none() || one_way != other_way {
            bail!(
                "cannot tell how much `{points}` is in the title `{title}` of {file}; write it there as plain digits"
            );
        }
        max = one_way;
    }
    let decimal_sign = sign.unwrap_or('.');
    Ok(Some(MarkColumn { index, title: title.into(), max, decimal_sign, comments }))
}

#[cfg(test)]
mod tests {
    use judge_base::TempDir;
    use proptest::prelude::*;

    use super::*;
    use crate::test_support::{
        awkward_name, download, enrolled, filled, identity, listed, mark_column, name_parts,
        roster, seeded,
    };

    const SHEET: &str = "Achternaam,Roepnaam,Gebruiker,Total [Total Pts: up to 10 Score] |1,\
        Essay [Total Pts: 10 Score] |2,Feedback to Learner\nLee,Ann,alee,,,";

    #[test]
    fn a_sheet_gives_user_names_and_no_calculated_column_takes_marks() {
        assert_eq!(listed(SHEET), ["blackboard/alee/alee"]);
        assert_eq!(roster(SHEET).entries[0].student.full_name, "Ann Lee");
        assert_eq!(mark_column(SHEET, Some("Essay")), Ok((4, Some(10.0), Some(5))));
        let two = SHEET.replace("Total [Total Pts: up to 10", "Lab 1 [Total Pts: 5");
        assert_eq!(mark_column(&two, None), Ok((3, Some(5.0), None)));
    }

    #[test]
    fn a_receipt_shows_where_the_title_ends_and_gives_the_full_name() {
        let folder = TempDir::new().unwrap();
        let names = [
            "Lab_1_a_lee_attempt_2031-01-30-09-00-00.txt",
            "Lab_1_a_lee_attempt_2031-01-30-09-00-00_a20b.py",
        ];
        let text = "Name: Ann Lee (a_lee)\n\nFiles:\n\tOriginal filename: a b.py\n\tFilename: ";
        std::fs::write(folder.path().join(names[0]), format!("{text}{}\n", names[1])).unwrap();
        let [Some(receipt), Some(work)] = &download(folder.path(), &names)[..] else { panic!() };
        assert_eq!((receipt.is_receipt, &*receipt.students[0].full_name), (true, "Ann Lee"));
        assert_eq!(identity(&work.students[0]), "blackboard/a_lee/a_lee");
        assert_eq!((work.is_receipt, work.attempt), (false, 20_310_130_090_000));
        assert_eq!(work.own_name.as_deref(), Some("a b.py"));
    }

    #[test]
    fn thousands_are_read_as_the_sheets_language_and_marks_show() {
        let max = |title: &str, mark: &str| {
            let sheet =
                format!("Last;First;Username;Lab 1 [{title} Score] |2\nLee;Ann;alee;{mark}");
            mark_column(&sheet, None).map(|(_, max, _)| max.unwrap())
        };
        assert_eq!(max("Total Pts: 1,499", ""), Ok(1499.0));
        assert_eq!(max("Total Pts: 1.499", ""), Ok(1.499));
        assert_eq!(max("Punkte: 1.499", "7,50"), Ok(1499.0));
        assert_eq!(max("Points: 1 499,5", ""), Ok(1499.5));
        assert!(max("Punkte: 1.499", "").unwrap_err().contains("plain digits"));
    }

    #[test]
    fn the_upload_keeps_user_names_column_numbers_and_quotes_and_replaces_only_blackboards_words() {
        let download = |ann: &str| {
            format!(
                "\"Last Name\",\"First Name\",\"Username\",\"Lab 1 [Total Pts: 10 Score] |2\"\n\
                 \"\",\"Ann\",\"a1\",\"{ann}\"\n\"\",\"Bo\",\"b2\",\"Needs Grading\"\n\"\",\"Cy\",\"c3\",\"Exempt\"\n"
            )
        };
        assert_eq!(filled(&download("Needs Grading(4.00)"), "").text(), download("7.5"));
        let group = enrolled(&download(""), &["blackboard/a1/a1", "blackboard/Red/Red"]);
        assert!(group.starts_with("a1; b2?; c3?"), "{group}");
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
